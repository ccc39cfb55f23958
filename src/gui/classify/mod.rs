//! The Classify tab: how well each coder's features tell labelled examples apart.

mod accuracy;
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
use super::theme::Palette;
use super::widgets::{self, GAP};
use crate::Error;
use crate::export::Export;
use crate::jobs::{Study, Trial};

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
        let share = if has_curves(classify_state) { 0.54 } else { 124.0 / left.height().max(200.0) };
        let (results, atoms) = halves(left, share);
        let (matrix, gallery) = halves(right.with_min_x(right.left() + GAP), 0.54);
        widgets::card(ui, results, "accuracy", |ui| accuracy::show(ui, classify_state, place, actions));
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
