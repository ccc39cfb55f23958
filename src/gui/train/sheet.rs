//! Drawing atoms and patches: as tiles if they are pictures, and otherwise as curves.

use egui::{Color32, ColorImage, Context, Painter, Rect, Shape, TextureHandle, pos2, vec2};
use ndarray::ArrayView1;

use crate::experiment::Tiles;
use crate::gui::theme::Palette;
use crate::gui::widgets;

pub struct Sheet {
    /// The texture, and the tiles across it.
    tiles: Option<(TextureHandle, usize)>,
}

impl Sheet {
    pub fn new(context: &Context, tiles: Option<&Tiles>) -> Self {
        let upload = |tiles: &Tiles| {
            widgets::texture(context, ColorImage::from_rgb([tiles.columns * tiles.side; 2], &tiles.pixels))
        };
        Self { tiles: tiles.map(|tiles| (upload(tiles), tiles.columns)) }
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
        painter.rect_filled(rect, 2.0, palette.page);
        let (peak, inside) =
            (signal.fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs())), rect.shrink(2.0));
        let last = (signal.len() - 1).max(1) as f32;
        let samples =
            signal.iter().enumerate().step_by((signal.len() / rect.width().max(1.0) as usize).max(1));
        let points =
            samples.map(|(at, sample)| inside.lerp_inside(vec2(at as f32 / last, 0.5 - 0.5 * sample / peak)));
        painter.add(Shape::line(points.collect(), (1.2, palette.accent)));
    }
}
