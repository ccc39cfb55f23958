//! Drawing atoms and signals: as tiles if they are pictures, and otherwise as curves.

use egui::{Color32, ColorImage, Context, Mesh, Painter, Rect, Shape, TextureHandle, Ui, pos2, vec2};
use ndarray::{ArrayView1, ArrayView2};

use super::theme::Palette;
use super::widgets;
use crate::data::PatchShape;
use crate::files::figure::{Tiles, waveform};

/// Curves smaller than this come in thousands, and smoothing them would take longer than a frame.
const SMALLEST_SMOOTH: f32 = 18.0;

pub struct Sheet {
    /// The texture, and the tiles across it.
    tiles: Option<(TextureHandle, usize)>,
    /// What the curves share as their top, unless each has its own.
    peak: Option<f32>,
}

impl Sheet {
    pub fn new(context: &Context, tiles: Option<&Tiles>) -> Self {
        let upload = |tiles: &Tiles| {
            widgets::texture(context, ColorImage::from_rgb([tiles.columns * tiles.side; 2], &tiles.pixels))
        };
        Self { tiles: tiles.map(|tiles| (upload(tiles), tiles.columns)), peak: None }
    }

    /// For a few signals.
    pub fn of<'a>(
        context: &Context,
        signals: impl IntoIterator<Item = ArrayView1<'a, f32>>,
        layout: Option<PatchShape>,
    ) -> Self {
        Self::new(context, layout.map(|shape| Tiles::of(&Vec::from_iter(signals), shape, None)).as_ref())
    }

    pub fn on_one_scale<'a>(
        context: &Context,
        signals: impl IntoIterator<Item = ArrayView1<'a, f32>>,
        layout: Option<PatchShape>,
        peak: f32,
    ) -> Self {
        let tiles = layout.map(|shape| Tiles::of(&Vec::from_iter(signals), shape, Some(peak)));
        Self { peak: Some(peak), ..Self::new(context, tiles.as_ref()) }
    }

    /// All the `signals` that it was made of, in a grid that fills `space`.
    pub fn paint_all(&self, ui: &Ui, space: Rect, signals: ArrayView2<'_, f32>) {
        let (columns, pitch) = widgets::roomiest_grid(space, signals.nrows());
        let corner = space.center_top() - vec2(columns as f32 * pitch / 2.0, 0.0);
        for (index, signal) in signals.rows().into_iter().enumerate().filter(|_| pitch > 2.0) {
            let rect = Rect::from_min_size(
                corner + pitch * vec2((index % columns) as f32, (index / columns) as f32),
                vec2(pitch - 1.0, pitch - 1.0),
            );
            self.paint(ui.painter(), Palette::of(ui), rect, index, signal);
        }
    }

    /// Draws the signal with this `index`.
    pub fn paint(
        &self,
        painter: &Painter,
        palette: &Palette,
        rect: Rect,
        index: usize,
        signal: ArrayView1<'_, f32>,
    ) {
        if let Some((texture, columns)) = &self.tiles {
            let side = 1.0 / *columns as f32;
            let part = Rect::from_min_size(
                pos2((index % columns) as f32, (index / columns) as f32) * side,
                vec2(side, side),
            );
            painter.image(texture.id(), rect, part, Color32::WHITE);
            return;
        }
        if rect.width() < SMALLEST_SMOOTH {
            painter.add(self.small_curve(palette, rect, signal));
            return;
        }
        painter.rect_filled(rect, 2.0, palette.page);
        let points = waveform(signal, 2 * rect.width() as usize, self.peak)
            .map(|point| rect.shrink(2.0).lerp_inside(egui::Vec2::from(point)));
        painter.add(Shape::line(points.collect(), (1.2, palette.accent)));
    }

    /// A ribbon with no smoothing.
    fn small_curve(&self, palette: &Palette, rect: Rect, signal: ArrayView1<'_, f32>) -> Mesh {
        let (mut mesh, most) = (Mesh::default(), rect.width() as usize);
        mesh.reserve_vertices(4 * most + 4);
        mesh.reserve_triangles(4 * most + 2);
        mesh.add_colored_rect(rect, palette.page);
        for point in waveform(signal, most, self.peak) {
            let middle = rect.shrink(1.0).lerp_inside(egui::Vec2::from(point));
            [-0.7, 0.7]
                .into_iter()
                .for_each(|side| mesh.colored_vertex(middle + vec2(0.0, side), palette.accent));
        }
        (6..mesh.vertices.len() as u32).for_each(|last| mesh.add_triangle(last - 2, last - 1, last));
        mesh
    }
}
