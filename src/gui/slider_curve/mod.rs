//! The curve over a slider, which shows what each of its values would give on the present atoms.

mod note;

use egui::{Align2, CursorIcon, Label, Mesh, Pos2, Rect, Response, RichText, Sense, Shape, Ui, pos2, vec2};

use super::theme::{self, Palette, SMALL};
use super::{slider, widgets};
use crate::coding::{ALPHA, LAMBDA};
use crate::jobs::{Sensitivity, Span, Tried};
use crate::numbers::{change, figure};
use crate::settings::Value;

pub const HEIGHT: f32 = 36.0;
/// Where a setting has an optimum, an error that is this share above the lowest is drawn halfway up. A few percent then
/// show, and far larger errors still fit.
const HALFWAY: f64 = 0.12;
/// A curve is drawn on a scale that spans at least this ratio, so that noise does not look like a trend.
const LEAST_RATIO: f64 = 1.04;
/// The numbers of non-zeros that are labelled along their curve.
const ROUND_NONZEROS: [f64; 5] = [1.0, 5.0, 10.0, 20.0, 50.0];
/// A click goes to a labelled value if it is within this many points of it.
const SNAP: f32 = 7.0;

/// A curve and the place where it is drawn.
struct Canvas<'a> {
    curve: &'a Sensitivity,
    span: Span,
    rect: Rect,
    slider: Rect,
    palette: &'static Palette,
}

/// Draws `curve` in `rect`, above its `slider`, and a note below that. `now` is the setting's value, with the number
/// that it stands for if it has one. Returns a value that the user clicked.
pub fn show(
    ui: &mut Ui,
    rect: Rect,
    slider: &Response,
    span: Span,
    curve: Option<&Sensitivity>,
    now: (Value, Option<f64>),
) -> Option<Value> {
    let (_, below) = ui.allocate_space(vec2(ui.available_width(), 14.0));
    // The curve reaches down to the slider's rail.
    let rect = Rect::from_x_y_ranges(rect.x_range(), rect.top() + 3.0..=slider.rect.center().y - 4.0);
    let canvas = Canvas { curve: curve?, span, rect, slider: slider.rect, palette: Palette::of(ui) };
    let present = canvas.curve.at(now.0);
    canvas.paint_errors(ui, present, now.1);
    canvas.paint_limits(ui);
    let mut labelled = canvas.paint_nonzeros(ui);
    labelled.extend(
        canvas.curve.best().into_iter().chain(canvas.curve.largest_stable()).map(|tried| tried.value),
    );
    canvas.point_at(ui, present, &labelled).or(canvas.note(ui, below, present))
}

/// The lowest and the highest of the finite `values`. Both are above zero, so that a scale can be built on them.
fn ends(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let finite = values.filter(|value| value.is_finite()).map(|value| value.max(1e-300));
    finite.fold([1e300, 1e-300], |[low, high], value| [value.min(low), value.max(high)])
}

impl Canvas<'_> {
    fn x(&self, number: f64) -> f32 {
        slider::x(self.slider, self.span.share(number) as f32)
    }

    /// The y of `value` between `low` and `high`, on the scale that `bend` gives.
    fn y(&self, value: f64, [low, high]: [f64; 2], bend: impl Fn(f64) -> f64) -> f32 {
        let [value, low, high] = [value, low, high.max(LEAST_RATIO * low)].map(bend);
        let share = ((value - low) / (high - low).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        egui::lerp(self.rect.bottom() - 5.0..=self.rect.top(), share as f32)
    }

    /// The values that were tried, in runs that all diverged or all did not.
    fn runs(&self, diverged: bool) -> impl Iterator<Item = &[Tried]> {
        let runs = self.curve.tried.chunk_by(|one, next| one.error.is_finite() == next.error.is_finite());
        runs.filter(move |run| run[0].error.is_finite() != diverged)
    }

    fn shows_nonzeros(&self) -> bool {
        [&LAMBDA.spec, &ALPHA.spec].contains(&self.curve.spec)
    }

    fn paint_errors(&self, ui: &Ui, present: Option<Tried>, number: Option<f64>) {
        let ends @ [low, high] =
            ends(self.curve.tried.iter().chain(&self.curve.auto).map(|tried| tried.error));
        let y = |error: f64| match self.curve.has_optimum() {
            true => self.y(error, ends, |error| -1.0 / (error - low + HALFWAY * low)),
            // A plain logarithm would let a code that is nearly exact squeeze the rest of the curve against the top.
            false => self.y(error, ends, |error| (error + 0.02 * high).ln()),
        };
        let place = |tried: &Tried| pos2(self.x(tried.number()), y(tried.error));
        let (painter, palette) = (ui.painter(), self.palette);
        for run in self.runs(false) {
            let points: Vec<Pos2> = run.iter().map(place).collect();
            let mut area = Mesh::default();
            for corner in points.iter().flat_map(|&point| [point, pos2(point.x, self.rect.bottom())]) {
                area.colored_vertex(corner, palette.accent.gamma_multiply(0.14));
            }
            (2..area.vertices.len() as u32).for_each(|last| area.add_triangle(last - 2, last - 1, last));
            painter.add(area);
            painter.add(Shape::line(points, (1.3, palette.accent)));
        }
        if let Some(best) = self.curve.best() {
            painter.circle_filled(place(&best), 4.0, palette.fit);
        }
        match (present.filter(|present| present.error.is_finite()), number) {
            (Some(present), Some(number)) => {
                painter.circle_filled(pos2(self.x(number), y(present.error)), 3.0, palette.text);
            }
            // The line search has no one value, so its error is a level.
            (Some(auto), None) => {
                let ends = [self.rect.left(), self.rect.right()].map(|x| pos2(x, y(auto.error)));
                painter.add(Shape::dashed_line(&ends, (1.0, palette.text), 3.0, 3.0));
            }
            (None, _) => {}
        }
    }

    /// Tints the values at which steps overshoot, and those at which the coder diverges.
    fn paint_limits(&self, ui: &mut Ui) {
        let rail = self.rect.bottom() - 1.0;
        if let Some(stable) = self.curve.largest_stable() {
            ui.painter().hline(
                self.x(stable.number())..=self.rect.right(),
                rail,
                (2.0, self.palette.penalty),
            );
        }
        let colour = self.palette.error;
        for (index, run) in self.runs(true).enumerate() {
            let [from, to] = [run[0], run[run.len() - 1]].map(|tried| self.x(tried.number()));
            let region = Rect::from_x_y_ranges(from..=to + 7.0, self.rect.y_range());
            ui.painter().rect_filled(region, 0.0, colour.gamma_multiply(0.12));
            ui.painter().hline(region.x_range(), rail, (2.0, colour));
            if index == 0 {
                let left = (region.right() - 48.0).max(self.rect.left());
                let name = Rect::from_min_size(pos2(left, region.top() + 8.0), vec2(48.0, 14.0));
                ui.place(
                    name,
                    Label::new(RichText::new("diverges").size(SMALL).color(colour))
                        .selectable(false)
                        .extend(),
                );
            }
        }
    }

    /// Draws the curve of the non-zeros, and returns the values at which round numbers of them are labelled.
    fn paint_nonzeros(&self, ui: &Ui) -> Vec<Value> {
        if !self.shows_nonzeros() {
            return Vec::new();
        }
        let colour = self.palette.penalty;
        let ends = ends(self.curve.tried.iter().map(|tried| tried.nonzeros));
        let place = |number, nonzeros: f64| pos2(self.x(number), self.y(nonzeros, ends, f64::ln_1p));
        let points = self.curve.tried.iter().map(|tried| place(tried.number(), tried.nonzeros));
        ui.painter().add(Shape::line(points.collect(), (1.3, colour)));
        let mut labelled = Vec::<(Value, f32)>::new();
        for nonzeros in ROUND_NONZEROS {
            let Some(value) = self.curve.value_for_nonzeros(nonzeros) else { continue };
            let point = place(value.as_f64().unwrap_or_default(), nonzeros);
            if labelled.iter().all(|(_, x)| (x - point.x).abs() > 15.0) {
                // A label goes on the side of its curve that has more room.
                let is_high = point.y < self.rect.bottom() - 15.0;
                let (anchor, shift) =
                    if is_high { (Align2::CENTER_TOP, 2.0) } else { (Align2::CENTER_BOTTOM, -2.0) };
                ui.painter().circle_filled(point, 2.5, colour);
                ui.painter().text(point + vec2(0.0, shift), anchor, nonzeros, theme::regular(SMALL), colour);
                labelled.push((value, point.x));
            }
        }
        labelled.into_iter().map(|(value, _)| value).collect()
    }

    /// Describes the value under the pointer, and returns it if it is clicked.
    fn point_at(&self, ui: &Ui, present: Option<Tried>, labelled: &[Value]) -> Option<Value> {
        let area = self.rect.with_max_y(self.slider.top());
        let response = ui
            .interact(area, ui.scope_id().with("curve"), Sense::CLICK)
            .on_hover_cursor(CursorIcon::PointingHand);
        let pointer = response.hover_pos()?;
        let x = |value: &Value| self.x(value.as_f64().unwrap_or_default());
        let rail = slider::x(self.slider, 0.0)..=slider::x(self.slider, 1.0);
        let value = labelled.iter().copied().find(|value| (x(value) - pointer.x).abs() < SNAP);
        let value = value.unwrap_or(self.span.at(egui::remap_clamp(pointer.x, rail, 0.0..=1.0).into()));
        let tried = self.curve.at(value)?;
        ui.painter().vline(x(&value), self.rect.y_range(), (1.0, self.palette.weak));
        let result = match present.filter(|present| present.error.is_finite()) {
            _ if !tried.error.is_finite() => "diverges".to_owned(),
            Some(present) => format!("error {}, {}", figure(tried.error), change(present.error, tried.error)),
            None => format!("error {}", figure(tried.error)),
        };
        let nonzeros = if self.shows_nonzeros() {
            format!(" · {:.1} non-zeros", tried.nonzeros)
        } else {
            String::new()
        };
        widgets::tooltip_at_pointer(ui, &response, |ui| {
            ui.add(
                Label::new(format!("{} {value}: {result}{nonzeros}", self.curve.spec.short_name())).extend(),
            );
        });
        response.clicked().then_some(value)
    }
}
