//! The Classify tab: how well each coder's features tell labelled examples apart.

mod confusion;
mod gallery;
mod sidebar;
mod state;

use std::sync::Arc;

use egui::{Rect, Ui};

use self::confusion::Matrix;
use self::gallery::{Atoms, Mistakes};
pub use self::sidebar::show as sidebar;
pub use self::state::{ClassifyState, Edit};
use super::action::{Action, Actions};
use super::chart;
use super::theme::Palette;
use super::widgets::{self, GAP};
use crate::Error;
use crate::classify::features::Features;
use crate::export::Export;
use crate::figures::Ink;
use crate::jobs::{Study, Trial};
use crate::numbers::{count, duration};

/// The width that a coder's name and its four accuracies need, in points.
const ROW_WIDTH: f32 = 250.0;

/// The matrix and the galleries of one trial, cached so that they are not rebuilt in every frame.
struct Figures {
    trial: Arc<Trial>,
    matrix: Matrix,
    atoms: Atoms,
    mistakes: Option<Mistakes>,
}

/// The view of the Classify tab. It holds only what is cached for drawing.
#[derive(Default)]
pub struct ClassifyTab {
    figures: Option<Figures>,
}

impl ClassifyTab {
    pub fn exports(classify_state: &ClassifyState) -> Vec<Export> {
        let Some(((_, trial), data)) = classify_state.trial().zip(classify_state.data()) else {
            return Vec::new();
        };
        [
            vec![Export::Plot("accuracy".to_owned(), Study::plot(&classify_state.results.trials))],
            trial.exports(data),
        ]
        .concat()
    }

    pub fn show(&mut self, ui: &mut Ui, classify_state: &ClassifyState, actions: &mut Actions) {
        failure(ui, classify_state, actions);
        let whole = ui.available_rect_before_wrap();
        let Some(((place, trial), data)) = classify_state.trial().zip(classify_state.data()) else {
            let words = match (classify_state.is_running(), classify_state.data()) {
                (true, None) => "Reading the data…",
                (true, Some(_)) => "Learning the features…",
                (false, _) => "There are no results yet.",
            };
            return widgets::card(ui, whole, "empty", |ui| {
                ui.centered_and_justified(|ui| ui.weak(words));
            });
        };
        self.figures.take_if(|figures| !Arc::ptr_eq(&figures.trial, trial));
        let figures = self.figures.get_or_insert_with(|| Figures {
            trial: Arc::clone(trial),
            matrix: Matrix::of(&trial.confusion),
            atoms: Atoms::of(ui.ctx(), trial, data),
            mistakes: None,
        });
        figures.mistakes.take_if(|mistakes| mistakes.cell != classify_state.cell);
        let mistakes =
            figures.mistakes.get_or_insert_with(|| Mistakes::of(ui.ctx(), trial, data, classify_state.cell));

        let (left, right) = whole.split_left_right_at_fraction(0.58);
        let halves = |column: Rect, share: f32| {
            let (above, below) = column.split_top_bottom_at_fraction(share);
            (above, below.with_min_y(below.top() + GAP))
        };
        let share = if has_curves(classify_state) { 0.54 } else { 104.0 / left.height().max(200.0) };
        let (results, atoms) = halves(left, share);
        let (matrix, gallery) = halves(right.with_min_x(right.left() + GAP), 0.54);
        widgets::card(ui, results, "accuracy", |ui| accuracy(ui, classify_state, place, actions));
        widgets::card(ui, atoms, "atoms", |ui| figures.atoms.show(ui));
        widgets::card(ui, matrix, "confusion", |ui| {
            widgets::header(ui, None, "Confusion", |ui| {
                widgets::headline(ui, percent(trial));
                widgets::aside(ui, format!("{} · {}", trial.recipe.label(), trial.recipe.classifier.label()));
            });
            let clicked = figures.matrix.show(ui, &data.classes, classify_state.cell);
            actions.extend(clicked.map(|cell| {
                Action::Classify(Edit::Cell((Some(cell) != classify_state.cell).then_some(cell)))
            }));
        });
        widgets::card(ui, gallery, "mistakes", |ui| mistakes.show(ui, data, actions));
    }
}

fn has_curves(classify_state: &ClassifyState) -> bool {
    classify_state.results.trials.iter().any(|trial| trial.recipe.coder().is_some())
}

fn percent(trial: &Trial) -> String {
    format!("{:.1}%", 100.0 * (1.0 - trial.confusion.error()))
}

/// Shows why the study ended early, if it did. If the file can be read in several ways, each gets a button.
fn failure(ui: &mut Ui, classify_state: &ClassifyState, actions: &mut Actions) {
    let Some(error) = &classify_state.results.failure else { return };
    let (text, flag, choices) = match error {
        Error::Ambiguous { problem, flag, choices } => {
            (format!("{problem}. Which is meant?"), flag.as_str(), &choices[..])
        }
        other => (other.to_string().replace(" --", " "), "", &[][..]),
    };
    widgets::banner(ui, Palette::of(ui).error, &text, |ui| {
        for choice in choices.iter().take(6).rev() {
            if ui.button(widgets::shortened(choice, 16)).clicked() {
                let mut reading = classify_state.source.reading();
                reading.answer(flag, choice);
                actions.push(Action::Classify(Edit::Data(classify_state.source.read_as(reading))));
            }
        }
    });
}

/// Draws the plot of accuracy and, for each coder, a row of buttons that pick the trial to show.
fn accuracy(ui: &mut Ui, classify_state: &ClassifyState, shown: usize, actions: &mut Actions) {
    let trials = &classify_state.results.trials;
    let palette = Palette::of(ui);
    let has_curves = has_curves(classify_state);
    let plot = Study::plot(trials);
    let title = if has_curves { &plot.title } else { "Accuracy" };
    widgets::header(ui, None, title, |ui| {
        widgets::aside(ui, "percent correct on the test set · click one for details");
    });
    let mut rows: Vec<(&str, Ink, Vec<usize>)> = Vec::new();
    for (place, trial) in trials.iter().enumerate() {
        let coder = trial.recipe.coder();
        let features = trial.recipe.features;
        let name = coder.map_or(features.label(), |coder| coder.label());
        match rows.iter_mut().find(|(other, ..)| *other == name) {
            Some((.., places)) => places.push(place),
            None => rows.push((
                name,
                coder.map_or(if features == Features::Pixels { Ink::Grey } else { Ink::Blue }, Ink::Of),
                vec![place],
            )),
        }
    }
    let space = ui.available_rect_before_wrap();
    let across = (space.width() / ROW_WIDTH).clamp(1.0, 2.0) as usize;
    let height = 26.0 * rows.len().div_ceil(across) as f32;
    // The buttons show the same numbers as the plot, so the plot is left out when there is no room for both.
    let has_plot = has_curves && space.height() > height + 90.0;
    let (chart, list) =
        space.split_top_bottom_at_y(if has_plot { space.bottom() - height } else { space.top() });
    if has_plot {
        chart::show(
            &mut ui.new_child(egui::UiBuilder::new().max_rect(chart.with_max_y(chart.bottom() - 6.0))),
            &plot,
        );
    }
    let columns: Vec<_> = widgets::columns(list, if has_curves { across } else { 1 }).collect();
    for (index, (name, ink, places)) in rows.iter().enumerate() {
        let column = columns[index % columns.len()];
        let rect = Rect::from_min_size(
            column.min + egui::vec2(0.0, 26.0 * (index / columns.len()) as f32),
            egui::vec2(column.width(), 22.0),
        );
        let mut ui = ui.new_child(
            egui::UiBuilder::new()
                .id_salt(name)
                .max_rect(rect)
                .layout(egui::Layout::left_to_right(egui::Align::Center)),
        );
        ui.spacing_mut().button_padding = egui::vec2(5.0, 2.0);
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().interact_size.y = 22.0;
        widgets::dot(&mut ui, palette.ink(*ink));
        let taken = widgets::aside(&mut ui, *name).rect.width();
        ui.add_space((if has_curves { 52.0 } else { 120.0 } - taken).max(0.0));
        for &place in places {
            let trial = &trials[place];
            let button = widgets::toggle(&mut ui, place == shown, percent(trial).trim_end_matches('%'));
            button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, trial.recipe.label()));
            let hint = format!(
                "{} · {} features · {}",
                trial.recipe.label(),
                count(trial.feature_count),
                duration(trial.seconds)
            );
            actions
                .extend(button.on_hover_text(hint).clicked().then_some(Action::Classify(Edit::Trial(place))));
        }
    }
}
