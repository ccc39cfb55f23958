//! Drawing atoms and signals: as tiles if they are images, and otherwise as curves.

use std::sync::Arc;

use egui::{Color32, ColorImage, Context, Mesh, Painter, Pos2, Rect, Shape, TextureHandle, Ui, Vec2, vec2};
use ndarray::{ArrayView1, ArrayView2};

use super::theme::Palette;
use super::widgets;
use crate::data::PatchShape;
use crate::figures::{Tiles, waveform};
use crate::learning::Model;

/// Curves narrower than this many points are drawn without anti-aliasing. Such small ones come in thousands,
/// and anti-aliasing them would take longer than a frame.
const SMALLEST_SMOOTH: f32 = 18.0;

/// Draws any of a set of atoms or signals. Image patches are uploaded once, as tiles of a single texture.
pub struct Sheet {
    /// The texture and the number of tiles across it, or `None` if the signals are drawn as curves.
    tiles: Option<(TextureHandle, usize)>,
    /// The amplitude at the top of every curve's box, or `None` if each curve is scaled to its own peak.
    peak: Option<f32>,
    /// The x coordinate of each sample of a curve, or `None` if the samples are evenly spaced.
    axis: Option<Arc<[f64]>>,
}

impl Sheet {
    pub fn new(context: &Context, tiles: Option<&Tiles>) -> Self {
        let upload = |tiles: &Tiles| {
            widgets::texture(context, ColorImage::from_rgb([tiles.columns * tiles.side; 2], &tiles.pixels))
        };
        Self { tiles: tiles.map(|tiles| (upload(tiles), tiles.columns)), peak: None, axis: None }
    }

    /// Makes the curves use the model's x axis, such as wavelengths, if it has one.
    pub fn along(self, model: &Model) -> Self {
        Self { axis: model.axis.clone(), ..self }
    }

    /// Makes a sheet in which each signal has its own scale. The tiles are computed on the calling thread.
    pub fn of<'a>(
        context: &Context,
        signals: impl IntoIterator<Item = ArrayView1<'a, f32>>,
        layout: Option<PatchShape>,
    ) -> Self {
        Self::new(context, layout.map(|shape| Tiles::of(&Vec::from_iter(signals), shape, None)).as_ref())
    }

    /// Makes a sheet in which all the signals share the scale ±`peak`, so that their sizes can be compared.
    pub fn on_one_scale<'a>(
        context: &Context,
        signals: impl IntoIterator<Item = ArrayView1<'a, f32>>,
        layout: Option<PatchShape>,
        peak: f32,
    ) -> Self {
        let tiles = layout.map(|shape| Tiles::of(&Vec::from_iter(signals), shape, Some(peak)));
        Self { peak: Some(peak), ..Self::new(context, tiles.as_ref()) }
    }

    /// Draws all the `signals` that the sheet was made from, in a grid that fills `space`.
    pub fn paint_all(&self, ui: &Ui, space: Rect, signals: ArrayView2<'_, f32>) {
        let (columns, pitch) = widgets::best_grid(space, signals.nrows());
        let corner = space.center_top() - vec2(columns as f32 * pitch / 2.0, 0.0);
        let place = |index: usize| {
            let min = corner + pitch * vec2((index % columns) as f32, (index / columns) as f32);
            (Rect::from_min_size(min, vec2(pitch - 1.0, pitch - 1.0)), index, signals.row(index))
        };
        self.paint_each(
            ui.painter(),
            Palette::of(ui),
            (0..signals.nrows()).filter(|_| pitch > 2.0).map(place),
        );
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
        self.paint_each(painter, palette, [(rect, index, signal)]);
    }

    /// Draws many signals, each given with its rectangle and its index. Tiles and small curves share one mesh.
    pub fn paint_each<'a>(
        &self,
        painter: &Painter,
        palette: &Palette,
        placed: impl IntoIterator<Item = (Rect, usize, ArrayView1<'a, f32>)>,
    ) {
        let mut mesh =
            self.tiles.as_ref().map_or_else(Mesh::default, |(texture, _)| Mesh::with_texture(texture.id()));
        for (rect, index, signal) in placed {
            let curve = |most: f32, margin: f32| {
                waveform(signal.view(), self.axis.as_deref(), most as usize, self.peak)
                    .map(move |point| rect.shrink(margin).lerp_inside(Vec2::from(point)))
            };
            if let Some((_, columns)) = self.tiles {
                let side = Vec2::splat(1.0 / columns as f32);
                let corner = vec2((index % columns) as f32, (index / columns) as f32) * side;
                mesh.add_rect_with_uv(rect, Rect::from_min_size(corner.to_pos2(), side), Color32::WHITE);
            } else if rect.width() < SMALLEST_SMOOTH {
                mesh.add_colored_rect(rect, palette.page);
                add_ribbon(&mut mesh, curve(rect.width(), 1.0), palette.accent);
            } else {
                painter.rect_filled(rect, 2.0, palette.page);
                painter.add(Shape::line(curve(2.0 * rect.width(), 2.0).collect(), (1.2, palette.accent)));
            }
        }
        painter.add(mesh);
    }
}

/// Adds a line that runs from left to right to `mesh`, as a strip of triangles with no anti-aliasing.
fn add_ribbon(mesh: &mut Mesh, points: impl Iterator<Item = Pos2>, colour: Color32) {
    let first = mesh.vertices.len() as u32;
    for middle in points {
        mesh.colored_vertex(middle - vec2(0.0, 0.7), colour);
        mesh.colored_vertex(middle + vec2(0.0, 0.7), colour);
    }
    (first + 2..mesh.vertices.len() as u32).for_each(|last| mesh.add_triangle(last - 2, last - 1, last));
}
