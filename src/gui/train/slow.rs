//! The slow-motion card, which shows the last half of a training step: the coding or the dictionary update.

use egui::{Rect, RichText, Sense, Ui, vec2};
use ndarray::{Array2, s};

use crate::gui::sheet::Sheet;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::numbers::{count, figure};
use crate::worker::Snapshot;

/// How many signals or atoms are shown in each row.
const ACROSS: usize = 8;

pub fn show(ui: &mut Ui, snapshot: &Snapshot) {
    let Some(half) = &snapshot.half else {
        widgets::header(ui, None, "Slow motion", |_| {});
        ui.label("Step or Play now takes half a step at a time: first the coding, and then the update.");
        return;
    };
    let (title, words) = match half.errors {
        (error, None) => (
            "1. Code a batch",
            format!(
                "With the atoms fixed, {} signals are coded. Their mean error is {}.",
                count(half.count),
                figure(error)
            ),
        ),
        (before, Some(after)) => (
            "2. Move the atoms",
            format!(
                "With those codes fixed, the atoms move, and the batch's error goes from {} to {}.",
                figure(before),
                figure(after)
            ),
        ),
    };
    widgets::header(ui, None, title, |ui| {
        widgets::aside(ui, "of the two halves of a step");
    });
    ui.label(RichText::new(words).size(14.0));
    // For two-dimensional signals, the scatter plot shows the batch instead.
    if half.signals.ncols() == 2 {
        return;
    }
    let residual = &half.signals - &half.rebuilt;
    let peak = half
        .signals
        .slice(s![..ACROSS.min(half.count), ..])
        .fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()));
    let mut rows: Vec<(&str, &Array2<f32>, Option<f32>)> = vec![
        ("Some of the batch", &half.signals, Some(peak)),
        ("Their reconstructions", &half.rebuilt, Some(peak)),
        ("Residual", &residual, Some(peak)),
    ];
    rows.extend(half.moved.iter().flat_map(|[old, new]| {
        [("The atoms that turned most, before", old, None), ("And after", new, None)]
    }));
    let side = (ui.available_height() / 5.0 - 30.0).min(ui.available_width() / ACROSS as f32 - 4.0).max(8.0);
    ui.spacing_mut().item_spacing.y = 4.0;
    for (name, signals, peak) in rows {
        ui.weak(name);
        let (strip, _) = ui.allocate_exact_size(vec2(ui.available_width(), side + 4.0), Sense::hover());
        let some = || signals.rows().into_iter().take(ACROSS);
        let layout = snapshot.model().layout();
        let sheet = peak.map_or_else(
            || Sheet::of(ui.ctx(), some(), layout),
            |peak| Sheet::on_one_scale(ui.ctx(), some(), layout, peak),
        );
        for (index, signal) in some().enumerate() {
            let rect =
                Rect::from_min_size(strip.min + vec2(index as f32 * (side + 4.0), 0.0), vec2(side, side));
            sheet.paint(ui.painter(), Palette::of(ui), rect, index, signal);
        }
    }
}
