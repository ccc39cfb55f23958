//! A plot's legend, in which a click hides or shows a curve.

use egui::{Align2, CursorIcon, Role, Sense, Shape, Ui, WidgetInfo, vec2};

use super::View;
use crate::figures::{Curve, Plot, Style};
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;

const TEXT: f32 = 12.0;
/// The width of the sample of a curve's line, with the gap after it.
const SAMPLE: f32 = 17.0;

fn name(plot: &Plot, curve: &Curve) -> String {
    // If the title ends with a setting, as in "Learning, by η", the names of the curves need not repeat it.
    let said = format!("{} ", plot.title.rsplit(' ').next().unwrap_or_default());
    widgets::shortened(curve.name.strip_prefix(&said).unwrap_or(&curve.name), 40)
}

/// The width that the legend takes on one line.
pub fn width(ui: &Ui, plot: &Plot) -> f32 {
    let entry =
        |curve| SAMPLE + widgets::text_width(ui, &name(plot, curve), TEXT) + ui.spacing().item_spacing.x;
    plot.legend().into_iter().map(entry).sum()
}

/// Draws an entry for each named curve. They read from left to right, whichever way the layout runs.
pub fn legend(ui: &mut Ui, plot: &Plot) {
    let palette = Palette::of(ui);
    let mut view = View::of(ui.ctx(), plot);
    let mut curves = plot.legend();
    // A curve that is no longer listed could never be shown again.
    view.clicked.retain(|name, _| curves.iter().any(|curve| curve.name == *name));
    if ui.layout().prefer_right_to_left() {
        curves.reverse();
    }
    for curve in curves {
        let name = name(plot, curve);
        let size = vec2(SAMPLE + widgets::text_width(ui, &name, TEXT), 16.0);
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &name));
        let is_hidden = view.hides(curve);
        let [ink, text] = [palette.ink(curve.ink), palette.weak]
            .map(|colour| colour.gamma_multiply(if is_hidden { 0.35 } else { 1.0 }));
        let ends = [rect.left_center(), rect.left_center() + vec2(SAMPLE - 5.0, 0.0)];
        let painter = ui.painter();
        match curve.style {
            Style::Line | Style::Bars => painter.line_segment(ends, (3.0, ink)),
            Style::Dashed => painter.add(Shape::dashed_line(&ends, (2.0, ink), 4.5, 3.0)),
            Style::Dots => painter.circle_filled(ends[1] - vec2(4.0, 0.0), 3.5, ink),
        };
        painter.text(
            rect.left_center() + vec2(SAMPLE, 0.0),
            Align2::LEFT_CENTER,
            name,
            theme::regular(TEXT),
            text,
        );
        if response
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_text("Click to hide or show it")
            .clicked()
        {
            view.clicked.insert(curve.name.clone(), !is_hidden);
        }
    }
    view.store(ui.ctx(), plot);
}
