//! Pictures under one shared zoom and pan.

use std::collections::HashMap;

use egui::{Color32, ColorImage, Pos2, Rect, Role, Sense, TextureHandle, Ui, Vec2, WidgetInfo, pos2, vec2};

use crate::data::Picture;
use crate::files::{error_colour, to_byte};
use crate::gui::theme::Palette;
use crate::gui::widgets;

/// The most screen points that one pixel may cover.
const CLOSEST: f32 = 64.0;
/// Crops begin and end on multiples of this many texels, so that a small pan needs no new texture.
const CROP_GRID: usize = 128;

/// How samples become colours.
#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    /// Between this black and white.
    Plain([f32; 2]),
    /// On the error scale, up to this.
    Errors(f32),
}

/// Every `step`th pixel of a part of a picture. A large picture would not fit in a texture whole.
#[derive(Clone, Copy, PartialEq)]
struct Crop {
    first: [usize; 2],
    texels: [usize; 2],
    step: usize,
}

pub struct Viewer {
    /// 1 shows the whole picture.
    zoom: f32,
    /// The point in the middle, as shares of the picture's width and height.
    centre: Pos2,
    textures: HashMap<egui::Id, ((u64, Crop, Tone), TextureHandle)>,
}

impl Default for Viewer {
    fn default() -> Self {
        Self { zoom: 1.0, centre: pos2(0.5, 0.5), textures: HashMap::new() }
    }
}

impl Viewer {
    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    pub fn show_whole(&mut self) {
        self.zoom = 1.0;
    }

    /// Shows `picture` in `rect`. `version` must change whenever the picture does.
    pub fn show(&mut self, ui: &mut Ui, rect: Rect, name: &str, picture: &Picture, version: u64, tone: Tone) {
        let (id, size) = (ui.scope_id().with(name), vec2(picture.width() as f32, picture.height() as f32));
        let response =
            ui.interact(rect, id, Sense::click_and_drag()).on_hover_and_drag_cursor(egui::CursorIcon::Grab);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
        let whole_scale = (rect.size() / size).min_elem();
        if whole_scale <= 0.0 {
            return;
        }
        self.steer(&response, size * whole_scale, (CLOSEST / whole_scale).max(1.0));

        let scale = whole_scale * self.zoom;
        let origin = rect.center() - self.centre.to_vec2() * size * scale;
        let step = (1.0 / (scale * ui.pixels_per_point())).floor().max(1.0) as usize;
        let step = step.max((rect.size().max_elem() / scale / 1700.0).ceil() as usize);
        let span = |axis: usize| {
            let pixel = |screen: f32| ((screen - origin[axis]) / scale).clamp(0.0, size[axis]) as usize;
            let first = pixel(rect.min[axis]) / (CROP_GRID * step) * (CROP_GRID * step);
            (
                first,
                ((pixel(rect.max[axis]) + 1).next_multiple_of(CROP_GRID * step).min(size[axis] as usize)
                    - first)
                    .div_ceil(step),
            )
        };
        let (across, down) = (span(0), span(1));
        let crop = Crop { first: [across.0, down.0], texels: [across.1, down.1], step };
        let key = (version, crop, tone);
        if self.textures.get(&id).is_none_or(|(known, _)| *known != key) {
            self.textures.insert(id, (key, widgets::texture(ui.ctx(), render(picture, crop, tone))));
        }
        let on_screen = |pixels: [usize; 2], factor: usize| {
            vec2(pixels[0] as f32, pixels[1] as f32) * factor as f32 * scale
        };
        let place = Rect::from_min_size(origin + on_screen(crop.first, 1), on_screen(crop.texels, step));
        ui.painter().rect_filled(rect, 0.0, Palette::of(ui).page);
        ui.painter_at(rect).image(self.textures[&id].1.id(), place, widgets::WHOLE, Color32::WHITE);
    }

    /// `whole_size` is the picture's size on screen at a zoom of 1.
    fn steer(&mut self, response: &egui::Response, whole_size: Vec2, most_zoom: f32) {
        if response.double_clicked() {
            self.show_whole();
        }
        self.centre -= response.drag_delta() / (whole_size * self.zoom);
        if let Some(pointer) = response.hover_pos() {
            let factor =
                response.ctx.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
            let (zoom, offset) =
                ((self.zoom * factor).clamp(1.0, most_zoom), (pointer - response.rect.center()) / whole_size);
            // The point under the pointer stays there.
            self.centre += offset / self.zoom - offset / zoom;
            self.zoom = zoom;
        }
        let margin = (0.5 * response.rect.size() / (whole_size * self.zoom)).min(Vec2::splat(0.5));
        self.centre = self.centre.clamp(margin.to_pos2(), pos2(1.0, 1.0) - margin);
    }
}

fn render(picture: &Picture, crop: Crop, tone: Tone) -> ColorImage {
    let (samples, channels) = (picture.flat(), picture.channels());
    let mut pixels = Vec::with_capacity(crop.texels[0] * crop.texels[1]);
    for row in (crop.first[1]..).step_by(crop.step).take(crop.texels[1]) {
        let row = samples[(row * picture.width() + crop.first[0]) * channels..].chunks(crop.step * channels);
        pixels.extend(row.take(crop.texels[0]).map(|pixel| {
            let [red, green, blue] = match tone {
                Tone::Plain(range) if channels == 1 => [to_byte(pixel[0], range); 3],
                Tone::Plain(range) => [0, 1, 2].map(|channel| to_byte(pixel[channel], range)),
                Tone::Errors(top) => error_colour(pixel[0] / top),
            };
            Color32::from_rgb(red, green, blue)
        }));
    }
    ColorImage::new(crop.texels, pixels)
}
