//! The look of a slider. An invisible egui slider handles the pointer and the keys, and ours is painted over
//! it.

use egui::{Align2, Color32, Rect, Response, Slider, Ui, pos2};

use super::theme::{self, Palette, SMALL};

const HANDLE_RADIUS: f32 = 6.0;

/// Adds `slider` across the remaining width, where it takes input but is not drawn.
pub fn add_invisible(ui: &mut Ui, slider: Slider<'_>) -> Response {
    let scope = ui.scope(|ui| {
        ui.spacing_mut().slider_width = ui.available_width();
        ui.set_opacity(0.0);
        ui.add(slider.show_value(false).handle_shape(egui::style::HandleShape::Circle))
    });
    scope.inner
}

/// Returns the x coordinate of the handle when it is the fraction `share` of the way along.
pub fn x(rect: Rect, share: f32) -> f32 {
    egui::lerp(rect.x_range().shrink(rect.height() / 2.5), share)
}

fn rail(ui: &Ui, rect: Rect, from: f32, to: f32, colour: Color32) {
    ui.painter().rect_filled(
        Rect::from_x_y_ranges(from..=to, rect.center().y - 2.0..=rect.center().y + 2.0),
        2.0,
        colour,
    );
}

/// Paints a slider with its handle the fraction `share` of the way along.
pub fn paint_slider(ui: &Ui, slider: &Response, share: f32, is_faint: bool) {
    let palette = Palette::of(ui);
    let rect = slider.rect;
    rail(ui, rect, rect.left(), rect.right(), palette.border);
    rail(
        ui,
        rect,
        rect.left(),
        x(rect, share),
        palette.accent.gamma_multiply(if is_faint { 0.45 } else { 1.0 }),
    );
    let is_lit = slider.hovered() || slider.dragged() || slider.has_focus();
    ui.painter().circle(
        pos2(x(rect, share), rect.center().y),
        HANDLE_RADIUS,
        palette.text,
        (if is_lit { 2.0 } else { 0.0 }, palette.accent),
    );
}

/// Tints the rail beyond the fraction `share`, where the setting is unsafe, and writes `note` below that limit.
pub fn mark_limit(ui: &mut Ui, slider: &Response, share: f32, note: &str) {
    let palette = Palette::of(ui);
    let rect = slider.rect;
    let at = x(slider.rect, share);
    rail(ui, rect, at, rect.right(), palette.error.gamma_multiply(0.45));
    ui.painter().vline(at, rect.center().y - 5.0..=rect.center().y + 5.0, (1.5, palette.error));
    let anchor = Align2([
        if share < 0.25 {
            egui::Align::Min
        } else if share > 0.75 {
            egui::Align::Max
        } else {
            egui::Align::Center
        },
        egui::Align::Min,
    ]);
    ui.painter().text(pos2(at, rect.bottom() - 1.0), anchor, note, theme::regular(SMALL), palette.weak);
    ui.add_space(10.0);
}
