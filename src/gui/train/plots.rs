//! The four curves of a run.

use egui::{Color32, Id, Rect, Ui};

use crate::coding::{METHOD, Method, Violations};
use crate::experiment::Measurement;
use crate::gui::chart::{Chart, Curve, Scale};
use crate::gui::theme::Palette;
use crate::gui::{numbers, widgets};
use crate::settings::{Typed, Value};
use crate::worker::{History, Mark, Snapshot};

const RECENT_SECONDS: f64 = 15.0;

/// The part of a run that is on show.
struct Span<'a> {
    points: Vec<&'a Measurement>,
    now: &'a Measurement,
    /// With their labels, and without.
    labelled_marks: Vec<(f64, String)>,
    marks: Vec<(f64, String)>,
}

impl<'a> Span<'a> {
    fn of(history: &'a History, whole_run: bool) -> Option<Self> {
        let (seconds, now) = history.points.last()?;
        let first = if whole_run {
            0
        } else {
            history.points.partition_point(|(then, _)| *then < seconds - RECENT_SECONDS).saturating_sub(1)
        };
        let points: Vec<_> = history.points[first..].iter().map(|(_, point)| point).collect();
        let marks = history.marks.iter().filter(|mark| mark.step >= points[0].step);
        let labelled_marks: Vec<_> = marks.map(|mark| (mark.step as f64, label(mark))).collect();
        Some(Self {
            marks: labelled_marks.iter().map(|(step, _)| (*step, String::new())).collect(),
            labelled_marks,
            points,
            now,
        })
    }

    fn curve(
        &self,
        name: &'static str,
        colour: Color32,
        value: impl Fn(&Measurement) -> Option<f64>,
    ) -> Option<Curve<'static>> {
        let points: Vec<_> =
            self.points.iter().map(|point| [point.step as f64, value(point).unwrap_or(f64::NAN)]).collect();
        points.iter().any(|[_, y]| !y.is_nan()).then_some(Curve { name, colour, is_dashed: false, points })
    }

    fn chart(&'a self, curves: &'a [Curve<'a>], y_scale: Scale) -> Chart<'a> {
        let first = self.points[0].step;
        let x_range = first as f64..=self.now.step.max(first + 5) as f64;
        Chart {
            curves,
            band: Vec::new(),
            marks: &self.marks,
            x_name: "step",
            x_range: Some(x_range),
            x_scale: Scale::Linear,
            y_scale,
        }
    }
}

fn label(mark: &Mark) -> String {
    let method = |value: Value| Method::from_value(value).label();
    if *mark.spec == METHOD.spec {
        format!("{} → {}", method(mark.from), method(mark.to))
    } else {
        format!("{} {} → {}", mark.spec.short_name(), mark.from, mark.to)
    }
}

pub fn show(ui: &mut Ui, rect: Rect, snapshot: &Snapshot, whole_run: bool) {
    let Some(span) = Span::of(&snapshot.history, whole_run) else { return };
    for (index, (rect, plot)) in
        widgets::rows(rect, 4).zip([objective, sparsity, optimality, held_out_error]).enumerate()
    {
        widgets::card(ui, rect, index, |ui| plot(ui, &span));
    }
}

fn objective(ui: &mut Ui, span: &Span<'_>) {
    let palette = Palette::of(ui);
    let curves = [
        span.curve("total", palette.accent, |point| point.method.is_l1().then(|| point.score.objective())),
        span.curve("fit", palette.fit, |point| Some(0.5 * point.score.mse())),
        span.curve("penalty", palette.penalty, |point| {
            point.method.is_l1().then(|| point.score.mean(point.score.penalty))
        }),
        span.curve("encoder", palette.encoder, |point| {
            (point.method == Method::Fase).then(|| point.score.mean(point.score.encoder_term))
        }),
    ];
    let curves: Vec<_> = curves.into_iter().flatten().collect();
    let chart = Chart { marks: &span.labelled_marks, ..span.chart(&curves, Scale::FromZero) };
    widgets::header(ui, None, "Objective", |ui| {
        widgets::headline(ui, numbers::figure(span.now.score.objective()))
            .on_hover_text("The mean over a fixed sample of the training signals");
        chart.legend(ui);
    });
    chart.show(ui);
}

fn sparsity(ui: &mut Ui, span: &Span<'_>) {
    let curves = Vec::from_iter(
        span.curve("non-zeros", Palette::of(ui).accent, |point| Some(point.score.mean_nonzeros())),
    );
    let band = span
        .points
        .iter()
        .map(|point| [point.step, point.spread[0], point.spread[1]].map(|count| count as f64));
    widgets::header(ui, None, "Sparsity", |ui| {
        widgets::headline(ui, format!("{:.1}", span.now.score.mean_nonzeros()));
        widgets::aside(ui, "non-zeros a code, mean and 10–90%");
    });
    Chart { band: band.collect(), ..span.chart(&curves, Scale::FromZero) }.show(ui);
}

/// Only the stretches coded by a method of the present kind, since the two kinds measure different things.
fn optimality(ui: &mut Ui, span: &Span<'_>) {
    let (palette, method, id) = (Palette::of(ui), span.now.method, Id::unique("counts violations"));
    let mut counts = method.is_l1() && ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let size = |point: &Measurement, violations: Violations| {
        // An exact zero has no place on a logarithmic axis, so it is drawn as rounding noise would be.
        if counts {
            point.score.mean(violations.count as f64)
        } else {
            f64::from(violations.largest).max(1e-8 * point.score.mse().sqrt())
        }
    };
    let before = if matches!(method, Method::Fase | Method::Smo) { "before SMO" } else { "before" };
    let curves = [
        span.curve(before, palette.penalty, |point| {
            point.violations_at_start.filter(|_| method.is_l1()).map(|start| size(point, start))
        }),
        span.curve("after", palette.accent, |point| {
            (point.method.is_l1() == method.is_l1()).then(|| size(point, point.score.violations))
        }),
    ];
    let (curves, now) = (
        Vec::from_iter(curves.into_iter().flatten()),
        numbers::figure(size(span.now, span.now.score.violations)),
    );
    let chart = span.chart(&curves, if counts { Scale::FromZero } else { Scale::Logarithmic });
    if method.is_l1() {
        widgets::header(ui, None, "KKT violations", |ui| {
            widgets::headline(ui, now).on_hover_text(
                "What the coder leaves. Before is at the encoder's guess for FASE, and otherwise at zero.",
            );
            ui.spacing_mut().button_padding = egui::vec2(6.0, 2.0);
            ui.menu_button(if counts { "how many ▾" } else { "largest ▾" }, |ui| {
                ui.selectable_value(&mut counts, false, "The largest violation");
                ui.selectable_value(&mut counts, true, "How many a signal are above the tolerance");
            });
            chart.legend(ui);
        });
        ui.data_mut(|data| data.insert_temp(id, counts));
    } else {
        widgets::header(ui, None, "Gradient left on the support", |ui| {
            widgets::headline(ui, now).on_hover_text("A fixed-k code has no KKT conditions. This is near zero when it is the least-squares fit on its atoms.");
            widgets::aside(ui, "largest");
        });
    }
    chart.show(ui);
}

fn held_out_error(ui: &mut Ui, span: &Span<'_>) {
    let curves =
        Vec::from_iter(span.curve("held-out error", Palette::of(ui).accent, |point| point.held_out_mse));
    widgets::header(ui, None, "Held-out error", |ui| {
        let Some(error) = span.now.held_out_mse else {
            return drop(widgets::aside(ui, "nothing is held out"));
        };
        widgets::headline(ui, numbers::figure(error));
        widgets::aside(ui, "mean ‖x − Dz‖², never trained on");
    });
    span.chart(&curves, Scale::Linear).show(ui);
}
