//! A strip of thumbnails that shows what some data looks like.

use egui::{Color32, ColorImage, Context, Rect, Role, Sense, TextureHandle, Ui, WidgetInfo, vec2};

use super::sheet::Sheet;
use super::theme::Palette;
use super::widgets;
use crate::data::{Image, Thumbnail};
use crate::files::to_byte;

const GAP: f32 = 4.0;

/// What a thumbnail is drawn with.
enum Drawable {
    Image(TextureHandle),
    Signals(Sheet),
}

/// Uploads a reduced copy of an image. Unlike the window's other textures it is smoothed, since its pixels are
/// not the data's own.
pub fn texture(context: &Context, image: &Image) -> TextureHandle {
    let bytes: Vec<u8> =
        image.with_channels(3).flat().iter().map(|&sample| to_byte(sample, [0.0, 1.0])).collect();
    context.load_texture(
        "overview",
        ColorImage::from_rgb([image.width(), image.height()], &bytes),
        Default::default(),
    )
}

/// Named thumbnails, with their textures uploaded and ready to draw.
#[derive(Default)]
pub struct ThumbnailStrip(Vec<(String, Thumbnail, Drawable)>);

impl ThumbnailStrip {
    pub fn new(context: &Context, thumbnails: &[(String, Thumbnail)]) -> Self {
        let shown = |thumbnail: &Thumbnail| match thumbnail {
            Thumbnail::Image(image) => Drawable::Image(texture(context, image)),
            Thumbnail::Signal(_) => Drawable::Signals(Sheet::new(context, None)),
            Thumbnail::Rows(rows, layout) => Drawable::Signals(Sheet::of(context, rows.rows(), *layout)),
        };
        Self(
            thumbnails
                .iter()
                .map(|(name, thumbnail)| (name.clone(), thumbnail.clone(), shown(thumbnail)))
                .collect(),
        )
    }

    /// Fills the width with `lines` rows of `across` squares. A long signal is drawn over the whole area.
    pub fn show(&self, ui: &mut Ui, across: usize, lines: usize) {
        let palette = Palette::of(ui);
        let pitch = (ui.available_width() + GAP) / across as f32;
        let (whole, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), pitch * lines as f32 - GAP), Sense::hover());
        let square = |place: usize| {
            Rect::from_min_size(
                whole.min + pitch * vec2((place % across) as f32, (place / across) as f32),
                vec2(pitch - GAP, pitch - GAP),
            )
        };
        for (index, (name, thumbnail, shown)) in self.0.iter().enumerate().take(across * lines) {
            let rect =
                if matches!(shown, Drawable::Image(_)) && self.0.len() > 1 { square(index) } else { whole };
            match (thumbnail, shown) {
                (_, Drawable::Image(texture)) => {
                    let middle = Rect::from_center_size(
                        widgets::WHOLE_TEXTURE.center(),
                        egui::Vec2::splat(texture.resolution_vec2().min_elem()) / texture.resolution_vec2(),
                    );
                    ui.painter().image(
                        texture.id(),
                        rect.with_max_x(rect.left() + rect.height()),
                        middle,
                        Color32::WHITE,
                    );
                }
                _ if index > 0 => continue,
                (Thumbnail::Signal(signal), Drawable::Signals(sheet)) => {
                    sheet.paint(ui.painter(), palette, whole, 0, signal.view())
                }
                (Thumbnail::Rows(rows, _), Drawable::Signals(sheet)) => {
                    for (place, row) in rows.rows().into_iter().enumerate().take(across * lines) {
                        sheet.paint(ui.painter(), palette, square(place), place, row);
                    }
                }
                (Thumbnail::Image(_), Drawable::Signals(_)) => {}
            }
            let response = ui
                .interact(rect, ui.scope_id().with(("thumbnail", index)), Sense::hover())
                .on_hover_text(name);
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
        }
    }
}
