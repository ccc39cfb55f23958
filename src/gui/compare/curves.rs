//! What each coder's error costs: in non-zeros, and in time.

use egui::{Rect, Ui};

use super::Scene;
use crate::experiment::Outcome;
use crate::gui::chart::{Chart, Curve, Scale};
use crate::gui::widgets;

pub fn show(ui: &mut Ui, rect: Rect, scene: &Scene<'_>, k: Option<usize>) {
    type Points = fn(&Outcome) -> &Vec<[f64; 2]>;
    let marks = Vec::from_iter(k.map(|k| (k as f64, format!("k = {k}"))));
    let plots: [(&str, &str, &str, Scale, Points, &[_]); 2] = [
        (
            "Error against non-zeros",
            "The MSE of a sample of single patches, before overlaps are averaged. In inpainting, of the missing pixels alone",
            "non-zeros",
            Scale::FromZero,
            |outcome| &outcome.error_by_nonzeros,
            &marks,
        ),
        (
            "Error against time",
            "The MSE of the whole picture, as more and more overlapping patches are coded",
            "seconds",
            Scale::Logarithmic,
            |outcome| &outcome.error_by_time,
            &[],
        ),
    ];
    for (rect, (title, meaning, x_name, x_scale, points, marks)) in widgets::columns(rect, 2).zip(plots) {
        let curves = scene.contestants.iter().map(|contestant| Curve {
            name: &contestant.name,
            colour: contestant.colour,
            is_dashed: contestant.is_repeat,
            points: contestant.outcome().map(points).cloned().unwrap_or_default(),
        });
        let curves: Vec<_> = curves.collect();
        let chart = Chart {
            curves: &curves,
            band: Vec::new(),
            marks,
            x_name,
            x_range: None,
            x_scale,
            y_scale: Scale::Logarithmic,
        };
        widgets::card(ui, rect, title, |ui| {
            widgets::header(ui, None, title, |ui| chart.legend(ui)).on_hover_text(meaning);
            chart.show(ui);
        });
    }
}
