//! A long signal and its results, as overlaid curves.

use std::ops::Range;

use egui::{Rect, Ui};
use egui_plot::{Legend, Plot};

use super::ViewData;
use crate::gui::chart;
use crate::gui::theme::Palette;
use crate::gui::widgets::{self, GAP};
use crate::reports::Compared;

const FIGURES_HEIGHT: f32 = 84.0;

pub fn show(ui: &mut Ui, rect: Rect, data: &ViewData<'_>, span: &mut Option<Range<usize>>) {
    let (figures, curves) = rect.split_top_bottom_at_y(rect.top() + FIGURES_HEIGHT);
    for (index, (rect, summary)) in
        widgets::columns(figures, data.summaries.len()).zip(&data.summaries).enumerate()
    {
        widgets::card(ui, rect, index, |ui| summary.figures(ui));
    }
    widgets::card(ui, curves.with_min_y(curves.top() + GAP), "signal", |ui| {
        let palette = Palette::of(ui);
        let width = ui.available_width();
        let length = data.problem.observed.width();
        widgets::header(ui, None, &data.describe_image(), |ui| {
            widgets::aside(ui, "Drag to pan, Ctrl and scroll to zoom, and click a name to hide it");
        });
        let plot = Plot::new(("signal", &data.panes.name))
            .legend(Legend::default())
            .show_background(false)
            .grid_color(palette.border);
        let plot = plot
            .allow_zoom([true, false])
            .allow_drag([true, false])
            .allow_scroll([true, false])
            .allow_boxed_zoom(false);
        let first_span = span
            .clone()
            .filter(|span| span.end <= length)
            .unwrap_or(0..length.min(Compared::SAMPLES_IN_VIEW));
        plot.default_x_bounds(first_span.start as f64, first_span.end.max(first_span.start + 1) as f64)
            .auto_bounds([false, true])
            .show(ui, |canvas| {
                let bounds = canvas.plot_bounds().range_x();
                let first = (*bounds.start() as usize).min(length - 1);
                let overlaid = data.compared.overlaid(
                    span.insert(first..(bounds.end().ceil() as usize).clamp(first + 1, length)).clone(),
                );
                overlaid
                    .curves
                    .iter()
                    .rev()
                    .for_each(|curve| chart::draw(canvas, &overlaid, curve, palette, width));
            });
    });
}
