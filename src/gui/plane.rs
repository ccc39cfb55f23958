//! Drawing in a plane with equal scales on both axes, and y upward.

use egui::{Align2, Painter, Pos2, Rect, Sense, Shape, Ui, Vec2, vec2};

use super::theme::{self, BODY, Palette};
use crate::figures::Ink;
use crate::numbers;

/// A painter that takes coordinates in the plane and maps them to the screen.
pub struct Canvas {
    pub painter: Painter,
    palette: &'static Palette,
    origin: Pos2,
    /// The screen points for one unit along each axis. The y scale is negative, since screen y runs downward.
    scale: Vec2,
}

impl Canvas {
    /// Draws the axes, with `middle` in the middle of `rect` and `reach` units to its nearest edge. The user can then
    /// scroll to zoom, drag to pan, and double-click to go back.
    pub fn new(ui: &Ui, rect: Rect, reach: f32, middle: Vec2) -> Self {
        let response = ui.interact(rect, ui.scope_id().with("plane"), Sense::CLICK | Sense::DRAG);
        let unzoomed = vec2(1.0, -1.0) * rect.size().min_elem().max(1.0) / (2.0 * reach);
        let kept = ui.data(|data| data.get_temp(response.id)).filter(|_| !response.double_clicked());
        let (mut zoom, mut shift): (f32, Vec2) = kept.unwrap_or((1.0, Vec2::ZERO));
        shift -= response.drag_delta() / (zoom * unzoomed);
        if let Some(pointer) = response.hover_pos() {
            let offset = (pointer - rect.center()) / unzoomed;
            let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
            shift += offset / zoom;
            zoom = (zoom * factor).clamp(0.25, 50.0);
            shift -= offset / zoom;
            let [x, y] = [0, 1].map(|axis| numbers::figure((middle + shift + offset / zoom)[axis].into()));
            response.clone().on_hover_text_at_pointer(format!("({x}, {y})"));
        }
        ui.data_mut(|data| data.insert_temp(response.id, (zoom, shift)));
        let (scale, middle) = (zoom * unzoomed, middle + shift);
        let palette = Palette::of(ui);
        let canvas =
            Self { painter: ui.painter_at(rect), palette, origin: rect.center() - middle * scale, scale };
        canvas.painter.hline(rect.x_range(), canvas.origin.y, (1.0, palette.border));
        canvas.painter.vline(canvas.origin.x, rect.y_range(), (1.0, palette.border));
        canvas
    }

    pub fn name_axes(&self, [across, up]: [&str; 2]) {
        let rect = self.painter.clip_rect();
        let ends = [
            (Pos2::new(rect.right() - 4.0, self.origin.y - 4.0), Align2::RIGHT_BOTTOM, across),
            (Pos2::new(self.origin.x + 6.0, rect.top() + 4.0), Align2::LEFT_TOP, up),
        ];
        for (place, anchor, name) in ends {
            self.painter.text(place, anchor, name, theme::regular(BODY + 2.0), self.palette.weak);
        }
    }

    /// Converts a point of the plane to a position on the screen.
    pub fn place(&self, point: Vec2) -> Pos2 {
        self.origin + point * self.scale
    }

    /// Converts a position on the screen to a point of the plane, after clamping it to the canvas.
    pub fn point(&self, place: Pos2) -> Vec2 {
        (self.painter.clip_rect().shrink(12.0).clamp(place) - self.origin) / self.scale
    }

    pub fn circle(&self, radius: f32) {
        self.painter.circle_stroke(self.origin, radius * self.scale.x, (1.0, self.palette.border));
    }

    pub fn line(&self, points: impl IntoIterator<Item = Vec2>, width: f32, ink: Ink) {
        let mut places: Vec<_> = points.into_iter().map(|point| self.place(point)).collect();
        places.dedup_by(|one, other| one.distance(*other) < 0.5);
        self.painter.add(Shape::line(places, (width, self.palette.ink(ink))));
    }

    pub fn dashes(&self, ends: [Vec2; 2], ink: Ink) {
        self.painter.add(Shape::dashed_line(
            &ends.map(|end| self.place(end)),
            (1.5, self.palette.ink(ink)),
            5.0,
            4.0,
        ));
    }

    pub fn dot(&self, point: Vec2, radius: f32, ink: Ink) {
        self.painter.circle_filled(self.place(point), radius, self.palette.ink(ink));
    }

    /// Writes `text` beside `point`, with its `anchor` towards the point, and keeps it inside the canvas.
    pub fn label(&self, point: Vec2, anchor: Align2, text: &str, ink: Ink) {
        let galley =
            self.painter.layout_no_wrap(text.to_owned(), theme::regular(BODY), self.palette.ink(ink));
        let rect = anchor.anchor_size(self.place(point) - 11.0 * anchor.to_sign(), galley.size());
        let room = self.painter.clip_rect();
        if room.contains(self.place(point)) {
            self.painter.galley(
                rect.min.min(room.max - rect.size()).max(room.min),
                galley,
                self.palette.text,
            );
        }
    }
}
