//! An image viewer whose zoom and pan are shared by all the images that it draws.

use std::collections::HashMap;

use egui::{
    Color32, ColorImage, CursorIcon, Id, Pos2, Rect, Response, Role, Sense, TextureHandle, Ui, Vec2,
    WidgetInfo, pos2, vec2,
};

use crate::data::{Image, Mask, Region, Stroke};
use crate::figures::heat_colour;
use crate::files::to_byte;
use crate::gui::theme::{HOLE, Palette};
use crate::gui::widgets;

/// The limit of the zoom, as the most screen points that one pixel may cover.
const MAX_POINTS_PER_PIXEL: f32 = 64.0;
/// Crops begin and end on multiples of this many texels, so that a small pan needs no new texture.
const CROP_GRID: usize = 64;
/// The most texels along a side of the visible area. With its margins, a crop then fits within the smallest
/// texture size that graphics drivers allow.
const MOST_TEXELS: f32 = 1900.0;

/// How samples become colours.
#[derive(Clone, Copy, PartialEq)]
pub enum ColourScale {
    /// Shows the samples as they are, with these two values as black and white.
    Plain([f32; 2]),
    /// Shows the samples as a heat map from zero to this value.
    Heat(f32),
}

/// An image to draw, and how to colour it.
pub struct Layer<'a> {
    pub name: String,
    pub image: &'a Image,
    /// The missing pixels, which are drawn in a colour of their own.
    pub holes: Option<&'a Mask>,
    /// A number that changes whenever the image does, so that its texture is renewed.
    pub version: u64,
    pub colour_scale: ColourScale,
}

impl Layer<'_> {
    fn size(&self) -> Vec2 {
        vec2(self.image.width() as f32, self.image.height() as f32)
    }
}

/// The part of an image that is uploaded as a texture, sampled at every `step`th pixel. A large image would not
/// fit in a texture whole.
#[derive(Clone, Copy, PartialEq)]
struct Crop {
    first: [usize; 2],
    texels: [usize; 2],
    step: usize,
}

/// The zoom and the pan that all the panes share, with the cached texture of each image.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Viewer {
    /// The magnification, where 1 fits the whole image.
    zoom: f32,
    /// The point at the centre of the view, as fractions of the image's width and height.
    centre: [f32; 2],
    #[serde(skip)]
    textures: HashMap<Id, ((u64, Crop, ColourScale), TextureHandle)>,
    /// The points of the stroke that is being painted, in image pixels.
    #[serde(skip)]
    current_stroke: Vec<Pos2>,
    /// The point that the user has just right-clicked to inspect, as fractions of the width and height.
    #[serde(skip)]
    pub picked: Option<[f32; 2]>,
    /// The part of the image that was last drawn.
    #[serde(skip)]
    pub in_view: Region,
}

impl Default for Viewer {
    fn default() -> Self {
        Self {
            zoom: 1.0,
            centre: [0.5; 2],
            textures: HashMap::new(),
            current_stroke: Vec::new(),
            picked: None,
            in_view: Region::WHOLE,
        }
    }
}

impl Viewer {
    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    pub fn show_whole(&mut self) {
        self.zoom = 1.0;
    }

    /// Shows `layer` in `rect`, where dragging pans.
    pub fn show(&mut self, ui: &mut Ui, rect: Rect, layer: &Layer<'_>) {
        let response = interact(ui, rect, layer).on_hover_and_drag_cursor(CursorIcon::Grab);
        if response.double_clicked() {
            self.show_whole();
        }
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.secondary_clicked()) {
            let (origin, scale) = self.placement(rect, layer);
            self.picked = Some(
                ((pointer - origin) / (layer.size() * scale)).clamp(Vec2::ZERO, Vec2::splat(1.0)).into(),
            );
        }
        self.pan_and_zoom(&response, layer, response.drag_delta());
        self.draw(ui, rect, rect, layer);
    }

    /// Shows `layer` in `rect`, where dragging paints the mask. Returns a stroke's segments once it has ended.
    pub fn paint_on(&mut self, ui: &mut Ui, rect: Rect, layer: &Layer<'_>, width: f32) -> Vec<Stroke> {
        let response = interact(ui, rect, layer).on_hover_and_drag_cursor(CursorIcon::Crosshair);
        self.pan_and_zoom(&response, layer, Vec2::ZERO);
        self.draw(ui, rect, rect, layer);
        let (origin, scale) = self.placement(rect, layer);
        let painter = ui.painter_at(rect);
        self.current_stroke
            .extend(response.interact_pointer_pos().map(|pointer| ((pointer - origin) / scale).to_pos2()));
        self.current_stroke.dedup();
        let on_screen: Vec<Pos2> =
            self.current_stroke.iter().map(|pixel| origin + pixel.to_vec2() * scale).collect();
        for (index, &point) in on_screen.iter().enumerate() {
            painter.circle_filled(point, width * scale / 2.0, HOLE);
            painter.line_segment([on_screen[index.saturating_sub(1)], point], (width * scale, HOLE));
        }
        if let Some(pointer) = response.hover_pos() {
            painter.circle_stroke(pointer, width * scale / 2.0, (1.0, HOLE));
        }
        if response.is_pointer_button_down_on() {
            return Vec::new();
        }
        let points = std::mem::take(&mut self.current_stroke);
        let piece = |index: usize| Stroke {
            ends: [points[index.saturating_sub(1)].into(), points[index].into()],
            radius: width / 2.0,
        };
        (0..points.len()).map(piece).collect()
    }

    /// Returns the screen position of the image's top left corner, and the screen points that one pixel covers.
    fn placement(&self, rect: Rect, layer: &Layer<'_>) -> (Pos2, f32) {
        let scale = whole_scale(rect, layer) * self.zoom;
        (rect.center() - Vec2::from(self.centre) * layer.size() * scale, scale)
    }

    /// Pans by `pan` screen points, applies any scrolling as a zoom, and keeps the image in view.
    fn pan_and_zoom(&mut self, response: &Response, layer: &Layer<'_>, pan: Vec2) {
        let scale = whole_scale(response.rect, layer);
        let whole_size = layer.size() * scale;
        let mut centre = Pos2::from(self.centre) - pan / (whole_size * self.zoom);
        if let Some(pointer) = response.hover_pos() {
            let factor =
                response.ctx.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
            let zoom = (self.zoom * factor).clamp(1.0, (MAX_POINTS_PER_PIXEL / scale).max(1.0));
            // The centre moves so that the point under the pointer stays where it is.
            let offset = (pointer - response.rect.center()) / whole_size;
            centre = centre + offset / self.zoom - offset / zoom;
            self.zoom = zoom;
        }
        let margin =
            (0.5 * response.rect.size() / (whole_size * self.zoom)).clamp(Vec2::ZERO, Vec2::splat(0.5));
        self.centre = centre.clamp(margin.to_pos2(), pos2(1.0, 1.0) - margin).into();
    }

    /// Paints the part of `layer` that falls in `clip`, when it is placed in `rect`.
    pub fn draw(&mut self, ui: &Ui, rect: Rect, clip: Rect, layer: &Layer<'_>) {
        if !rect.is_positive() {
            return;
        }
        let (origin, scale) = self.placement(rect, layer);
        let size = layer.size();
        let share =
            |corner: Pos2| ((corner - origin) / (size * scale)).clamp(Vec2::ZERO, Vec2::splat(1.0)).into();
        self.in_view = if self.zoom > 1.0 {
            Region { from: share(rect.min), to: share(rect.max) }
        } else {
            Region::WHOLE
        };
        let fitting = ((rect.size() / scale).min(size).max_elem() / MOST_TEXELS).ceil();
        let step = (1.0 / (scale * ui.pixels_per_point())).floor().max(fitting).max(1.0) as usize;
        let span = |axis: usize| {
            let pixel = |screen: f32| ((screen - origin[axis]) / scale).clamp(0.0, size[axis] - 1.0) as usize;
            let first = pixel(rect.min[axis]) / (CROP_GRID * step) * (CROP_GRID * step);
            let end = (pixel(rect.max[axis]) + 1).next_multiple_of(CROP_GRID * step).min(size[axis] as usize);
            (first, (end - first).div_ceil(step))
        };
        let across = span(0);
        let down = span(1);
        let crop = Crop { first: [across.0, down.0], texels: [across.1, down.1], step };
        let id = Id::unique(&layer.name);
        let key = (layer.version, crop, layer.colour_scale);
        if self.textures.get(&id).is_none_or(|(known, _)| *known != key) {
            self.textures.insert(id, (key, widgets::texture(ui.ctx(), render(layer, crop))));
        }
        let on_screen = |pixels: [usize; 2]| vec2(pixels[0] as f32, pixels[1] as f32) * scale;
        let place = Rect::from_min_size(origin + on_screen(crop.first), on_screen(crop.texels) * step as f32);
        ui.painter().rect_filled(clip, 0.0, Palette::of(ui).panel);
        ui.painter_at(clip).image(self.textures[&id].1.id(), place, widgets::WHOLE_TEXTURE, Color32::WHITE);
    }
}

fn interact(ui: &Ui, rect: Rect, layer: &Layer<'_>) -> Response {
    // The id does not depend on the layer's name, so that a drag continues when the flicker view swaps images.
    let response = ui.interact(
        rect,
        ui.scope_id().with(matches!(layer.colour_scale, ColourScale::Heat(_))),
        Sense::click_and_drag(),
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &layer.name));
    response
}

/// Returns the screen points that one pixel covers when the whole image just fits in `rect`.
fn whole_scale(rect: Rect, layer: &Layer<'_>) -> f32 {
    (rect.size() / layer.size()).min_elem().max(1e-9)
}

fn render(layer: &Layer<'_>, crop: Crop) -> ColorImage {
    let samples = layer.image.flat();
    let channels = layer.image.channels();
    let width = layer.image.width();
    let mut pixels = Vec::with_capacity(crop.texels[0] * crop.texels[1]);
    for row in (0..crop.texels[1]).map(|texel| crop.first[1] + texel * crop.step) {
        pixels.extend((0..crop.texels[0]).map(|texel| crop.first[0] + texel * crop.step).map(|column| {
            let pixel = &samples[(row * width + column) * channels..];
            let [red, green, blue] = match layer.colour_scale {
                _ if layer.holes.is_some_and(|holes| holes.missing()[[row, column]]) => return HOLE,
                ColourScale::Plain(range) if channels == 1 => [to_byte(pixel[0], range); 3],
                ColourScale::Plain(range) => [0, 1, 2].map(|channel| to_byte(pixel[channel], range)),
                ColourScale::Heat(top) => heat_colour(pixel[0] / top),
            };
            Color32::from_rgb(red, green, blue)
        }));
    }
    ColorImage::new(crop.texels, pixels)
}
