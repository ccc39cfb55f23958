//! The live crop: a sample of the data beside what its codes give back.

use std::sync::Arc;

use egui::{Align2, Color32, ColorImage, Context, Rect, TextureHandle, Ui, vec2};

use crate::data::Image;
use crate::figures::{Axis, Curve, Ink, Plot, Scale, heat_colour};
use crate::files::to_byte;
use crate::gui::theme::{self, Palette, SMALL};
use crate::gui::{chart, widgets};
use crate::jobs::Rebuilt;
use crate::learning::Model;
use crate::reports::Compared;
use crate::worker::WhatIf;
use crate::{Error, numbers};

const CAPTION_HEIGHT: f32 = 16.0;

/// The textures of the original, the reconstruction and the error, with what they were made from.
#[derive(Default)]
pub struct SampleView(Option<(Arc<Rebuilt>, [TextureHandle; 3])>);

impl SampleView {
    pub fn show(&mut self, ui: &mut Ui, model: &Model, what_if: Option<&WhatIf>) {
        let title = if model.layout().is_some() { "On an image" } else { "On a signal" };
        let (sample, before) = match what_if.and_then(|what_if| what_if.sample.as_ref()) {
            Some(Ok(sample)) => sample,
            other => {
                widgets::header(ui, None, title, |_| {});
                match other {
                    Some(Err(Error::Diverged { .. })) => {
                        ui.weak("The coder diverges, so there is nothing to show.")
                    }
                    Some(Err(error)) => ui.weak(widgets::sentence(&error.to_string())),
                    _ => ui.weak("Coding…"),
                };
                return;
            }
        };
        let score = |ui: &mut Ui| {
            let meaning = if model.shape.is_some() {
                "PSNR of this crop"
            } else {
                "Signal-to-noise ratio of this signal"
            };
            widgets::headline(ui, numbers::decibels(sample.decibels)).on_hover_text(meaning);
            if let Some(before) = before {
                widgets::aside(ui, format!("was {}", numbers::decibels(*before)))
                    .on_hover_text("With the settings before the last change");
            }
        };
        if sample.original.height() == 1 {
            chart::titled(ui, &plot(title, sample, model), score);
            return;
        }
        widgets::header(ui, None, title, score);
        self.0.take_if(|(known, _)| !Arc::ptr_eq(known, sample));
        let (_, textures) = self.0.get_or_insert_with(|| (Arc::clone(sample), textures(ui.ctx(), sample)));
        let space = ui.available_rect_before_wrap().translate(vec2(0.0, -3.0));
        let pixels = textures[0].resolution_vec2();
        let size = pixels
            * (vec2((space.width() - 16.0) / 3.0, space.height() + 3.0 - CAPTION_HEIGHT) / pixels)
                .min_elem()
                .max(0.0);
        for (place, (texture, name)) in (-1..).zip(textures.iter().zip(["original", "rebuilt", "error"])) {
            let middle = space.center_top() + vec2(place as f32 * (size.x + 8.0), size.y / 2.0);
            let rect = Rect::from_center_size(middle, size);
            ui.painter().image(texture.id(), rect, widgets::WHOLE_TEXTURE, Color32::WHITE);
            let caption = rect.center_bottom() + vec2(0.0, 3.0);
            ui.painter().text(caption, Align2::CENTER_TOP, name, theme::regular(SMALL), Palette::of(ui).weak);
        }
    }
}

fn plot(title: &str, sample: &Rebuilt, model: &Model) -> Plot {
    let across = match model.shape {
        Some(_) => Axis::counting("sample", 0, sample.original.width() - 1),
        None => Plot::axis_of(model),
    };
    let curves = [("rebuilt", Ink::Blue, &sample.rebuilt), ("original", Ink::Grey, &sample.original)]
        .map(|(name, ink, signal)| Curve::new(name, ink, Plot::points_along(model, signal.flat())));
    Plot::new(title, [across, Axis::new("value", Scale::Linear)], curves)
}

fn textures(context: &Context, Rebuilt { original, rebuilt, levels, .. }: &Rebuilt) -> [TextureHandle; 3] {
    let plain = |image: &Image| {
        Vec::from_iter(image.with_channels(3).flat().iter().map(|&sample| to_byte(sample, *levels)))
    };
    let largest = Compared::ERROR_SCALE * (levels[1] - levels[0]);
    let errors = (&rebuilt.samples() - &original.samples())
        .abs()
        .mean_axis(ndarray::Axis(2))
        .expect("it has a channel");
    let errors = errors.iter().flat_map(|error| heat_colour(error / largest)).collect();
    [plain(original), plain(rebuilt), errors].map(|bytes| {
        widgets::texture(context, ColorImage::from_rgb([original.width(), original.height()], &bytes))
    })
}
