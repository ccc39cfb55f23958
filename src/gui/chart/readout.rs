//! The values that a plot shows under the pointer.

use egui::{Pos2, Response, Ui};
use egui_plot::PlotTransform;

use crate::figures::{Curve, Plot, Style};
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::settings::Value;

const MOST_CURVES: usize = 8;
/// A mark is named if the pointer is within this many points of it.
const NEAR_A_MARK: f32 = 8.0;

/// Finds the point nearest to the pointer, and lists the value of every curve that has a point at its x.
pub fn show(ui: &Ui, plot: &Plot, transform: &PlotTransform, response: &Response) {
    let Some(pointer) = response.hover_pos().filter(|_| !response.dragged()) else { return };
    let palette = Palette::of(ui);
    let frame = *transform.frame();
    let on_screen = |point: [f64; 2]| transform.position_from_point(&plot.place(point).into());
    // Along a line, the pointer's x alone picks the point, so that it need not be held on the line.
    let distance = |curve: &Curve, place: Pos2| {
        let away = place - pointer;
        away.x.hypot(if curve.style == Style::Dots { away.y } else { 0.02 * away.y })
    };
    let nearest_of = |curve: &'_ Curve| {
        let points = curve.points.iter().filter(|[x, _]| plot.axes[0].shows(*x));
        let measured = points.map(|&point| (distance(curve, on_screen(point)), point));
        measured.filter(|(distance, _)| distance.is_finite()).min_by(|one, other| one.0.total_cmp(&other.0))
    };
    let mut nearest: Vec<_> =
        plot.curves.iter().filter_map(|curve| Some((curve, nearest_of(curve)?))).collect();
    nearest.sort_by(|(_, one), (_, other)| one.0.total_cmp(&other.0));
    let Some(&(_, (_, anchor @ [x, _]))) = nearest.first() else { return };
    nearest.retain(|(_, (_, point))| point[0] == x);
    nearest.truncate(MOST_CURVES);
    nearest.sort_by(|(_, (_, one)), (_, (_, other))| other[1].total_cmp(&one[1]));
    nearest.dedup_by(|(later, (_, point)), (_, (_, same))| later.name.is_empty() && point == same);

    let painter = ui.painter_at(frame);
    painter.vline(on_screen(anchor).x, frame.y_range(), (1.0, palette.border));
    for (curve, (_, point)) in &nearest {
        painter.circle(on_screen(*point), 3.5, palette.ink(curve.ink), (1.0, palette.panel));
    }
    widgets::tooltip_at_pointer(ui, response, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 14.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.weak(format!("{} {}", plot.axes[0].name, plot.axes[0].describe(x)));
        for (curve, (_, [_, y])) in &nearest {
            ui.horizontal(|ui| {
                widgets::dot(ui, palette.ink(curve.ink));
                let name = if plot.legend().is_empty() { &plot.axes[1].name } else { &curve.name };
                ui.label(format!("{name}  {}", Value::rounded(*y as f32, 4)));
            });
        }
        let is_near = |(x, label): &&(f64, String)| {
            !label.is_empty() && (on_screen([*x, 1.0]).x - pointer.x).abs() < NEAR_A_MARK
        };
        for (_, label) in plot.marks.iter().filter(is_near).take(MOST_CURVES) {
            ui.label(format!("Mark: {label}"));
        }
    });
}
