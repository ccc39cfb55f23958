//! A long signal and its results, as overlaid curves.

use std::ops::Range;

use egui::{Rect, Ui};

use super::ViewData;
use crate::gui::chart::{self, View};
use crate::gui::widgets::{self, GAP};
use crate::reports::Compared;

const FIGURES_HEIGHT: f32 = 100.0;

/// Draws the scores and the curves. `span` is kept equal to the samples in view, and sets them unless `is_zoom_known`.
pub fn show(
    ui: &mut Ui,
    rect: Rect,
    data: &ViewData<'_>,
    span: &mut Option<Range<usize>>,
    is_zoom_known: &mut bool,
) {
    let (figures, curves) = rect.split_top_bottom_at_y(rect.top() + FIGURES_HEIGHT);
    for (index, (rect, summary)) in
        widgets::columns(figures, data.summaries.len()).zip(&data.summaries).enumerate()
    {
        widgets::card(ui, rect, index, |ui| summary.figures(ui));
    }
    widgets::card(ui, curves.with_min_y(curves.top() + GAP), "signal", |ui| {
        let length = data.problem.observed.width();
        let first_span = 0..length.min(Compared::SAMPLES_IN_VIEW);
        // Only the samples in view are plotted, since a recording may have millions.
        let empty = data.compared.overlaid(0..1);
        let mut view = View::of(ui.ctx(), &empty);
        if !std::mem::replace(is_zoom_known, true) {
            view.limits[0] = span
                .take()
                .filter(|span| *span != first_span)
                .map(|span| [span.start, span.end].map(|end| end as f64));
            view.clone().store(ui.ctx(), &empty);
        }
        let in_view = view.limits[0].map_or(first_span, |[from, to]| {
            let first = (from as usize).min(length - 1);
            first..((to + 2.0) as usize).clamp(first + 1, length)
        });
        let plot = data.compared.overlaid(span.insert(in_view).clone());
        chart::header(ui, &plot, |ui| {
            if data.problem.outliers() > 0 {
                widgets::aside(ui, data.describe_image());
            }
        });
        chart::show_zooming(ui, &plot, [true, false]);
    });
}
