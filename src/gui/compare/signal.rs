//! A long signal and its results, as overlaid curves.

use egui::{Rect, Ui};
use egui_plot::{Legend, Line, Plot};

use super::Scene;
use crate::gui::theme::Palette;
use crate::gui::widgets::{self, GAP};

const FIGURES_HEIGHT: f32 = 84.0;
/// At first this many samples show, so that the curves can be told apart.
const FIRST_SPAN: usize = 1000;

pub fn show(ui: &mut Ui, rect: Rect, scene: &Scene<'_>) {
    let (figures, curves) = rect.split_top_bottom_at_y(rect.top() + FIGURES_HEIGHT);
    for (index, (rect, contestant)) in
        widgets::columns(figures, scene.contestants.len()).zip(&scene.contestants).enumerate()
    {
        widgets::card(ui, rect, index, |ui| contestant.figures(ui));
    }
    widgets::card(ui, curves.with_min_y(curves.top() + GAP), "signal", |ui| {
        let (palette, given, columns) = (Palette::of(ui), scene.given(), ui.available_width() as usize);
        let length = given.picture.width();
        widgets::header(ui, None, &scene.panes.name, |ui| {
            drop(widgets::aside(ui, "Drag to pan, Ctrl and scroll to zoom, and click a name to hide it"))
        });
        let plot = Plot::new(("signal", &scene.panes.name))
            .legend(Legend::default())
            .show_background(false)
            .grid_color(palette.border);
        let plot = plot
            .allow_zoom([true, false])
            .allow_drag([true, false])
            .allow_scroll([true, false])
            .allow_boxed_zoom(false);
        plot.default_x_bounds(0.0, length.min(FIRST_SPAN) as f64).auto_bounds([false, true]).show(
            ui,
            |plot| {
                let bounds = plot.plot_bounds().range_x();
                let first = (*bounds.start() as usize).min(length - 1);
                let visible = first..(*bounds.end() as usize + 2).clamp(first + 1, length);
                let results = scene
                    .contestants
                    .iter()
                    .filter_map(|one| Some((one.name.as_str(), one.colour, &one.outcome()?.picture)));
                for (name, colour, picture) in
                    [(given.name.as_str(), palette.weak, given.picture)].into_iter().chain(results)
                {
                    plot.line(
                        Line::new(name, outline(&picture.flat()[visible.clone()], first, columns))
                            .color(colour)
                            .width(1.4),
                    );
                }
            },
        );
    });
}

/// The lowest and highest sample in each column of the screen, so that no peak is lost.
fn outline(samples: &[f32], first: usize, columns: usize) -> Vec<[f64; 2]> {
    let each = samples.len().div_ceil(columns.max(1));
    let mut points: Vec<[f64; 2]> = samples
        .chunks(each)
        .enumerate()
        .flat_map(|(column, some)| {
            [f32::min, f32::max].map(|extreme| {
                [(first + column * each) as f64, some.iter().copied().fold(some[0], extreme).into()]
            })
        })
        .collect();
    points.dedup();
    points
}
