//! The Train tab: the live atoms beside the run's curves.

mod cloud;
mod dictionary;
mod plots;
mod sidebar;
mod slow;

use egui::{Rect, Ui, vec2};
use ndarray::{Array2, Axis};

use self::dictionary::DictionaryView;
use super::action::{Action, Actions};
use super::sheet::Sheet;
use super::theme::Palette;
use super::thumbnail::ThumbnailStrip;
use super::tune::pins::Pins;
use super::widgets::{self, GAP};
use super::workbench::Workbench;
use crate::Error;
use crate::coding::{ETA, LAMBDA};
use crate::data::Recovery;
use crate::export::Export;
use crate::reports::Curves;
use crate::settings::{Spec, Value};
use crate::worker::Snapshot;

/// The width that is kept for the plots beside the dictionary, in points.
const ROOM_FOR_PLOTS: f32 = 385.0;
/// How many seconds of training the plots show, unless the whole run is asked for.
const RECENT_SECONDS: f64 = 15.0;

/// The view of the Train tab.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct TrainTab {
    dictionary: DictionaryView,
    /// Whether the optimality plot shows the number of KKT violations, and not the largest one.
    counts_violations: bool,
    /// The thumbnails of the data, with the number of the run that they belong to.
    #[serde(skip)]
    strip: (u64, ThumbnailStrip),
}

impl TrainTab {
    pub fn sidebar(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        if let Some(snapshot) = workbench.snapshot.as_ref().filter(|snapshot| snapshot.run != self.strip.0) {
            self.strip = (snapshot.run, ThumbnailStrip::new(ui.ctx(), &snapshot.loaded.thumbnails));
        }
        sidebar::show(ui, &self.strip.1, workbench, actions);
    }

    /// Returns the run's exports. The plots have the same curves as on screen, but always cover the whole run.
    pub fn exports(&self, snapshot: &Snapshot, pins: &Pins) -> Vec<Export> {
        let mut exports = Export::of_run(&snapshot.record);
        if let Some(curves) = Curves::of(&snapshot.record.past.history, f64::INFINITY) {
            exports.retain(|export| !matches!(export, Export::Plot(..)));
            exports.extend(
                plots::Sources { curves, baselines: &snapshot.baselines, pins }
                    .exports(self.counts_violations),
            );
        }
        exports
    }

    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        let Some(snapshot) = &workbench.snapshot else { return };
        problem_banner(ui, snapshot, actions);
        let whole = ui.available_rect_before_wrap();
        // The grid of atoms is square, and the plots take the remaining width.
        let split = whole.left()
            + (whole.height() - dictionary::HEIGHT_WITHOUT_GRID)
                .min(whole.width() - ROOM_FOR_PLOTS)
                .clamp(0.42 * whole.width(), 0.6 * whole.width());
        widgets::card(ui, whole.with_max_x(split), "dictionary", |ui| {
            match snapshot.model().dictionary.signal_length() {
                2 => cloud::show(ui, snapshot),
                _ => self.dictionary.show(ui, snapshot, workbench.snapshots_seen, actions),
            }
        });
        let mut beside = whole.with_min_x(split + GAP);
        if workbench.request.is_slow {
            let card = if snapshot.model().dictionary.signal_length() == 2 {
                beside.with_max_y(beside.top() + 112.0)
            } else {
                beside
            };
            widgets::card(ui, card, "slow", |ui| slow::show(ui, snapshot));
            beside.min.y = card.bottom() + GAP;
        } else if let Some(planted) = snapshot.planted.as_ref().filter(|planted| planted.ncols() > 2) {
            let card = beside.with_max_y(beside.top() + 0.3 * beside.height());
            widgets::card(ui, card, "planted", |ui| planted_atoms(ui, planted, snapshot));
            beside.min.y = card.bottom() + GAP;
        }
        let seconds = if workbench.shows_whole_run || !workbench.pins.all.is_empty() {
            f64::INFINITY
        } else {
            RECENT_SECONDS
        };
        if let Some(curves) = Curves::of(&snapshot.record.past.history, seconds) {
            plots::show(
                ui,
                beside,
                &plots::Sources { curves, baselines: &snapshot.baselines, pins: &workbench.pins },
                &mut self.counts_violations,
            );
        }
    }
}

/// Draws the true atoms of synthetic data, and outlines those that the run has recovered.
fn planted_atoms(ui: &mut Ui, planted: &Array2<f32>, snapshot: &Snapshot) {
    widgets::header(ui, None, "Planted atoms", |ui| {
        widgets::aside(ui, "framed once found");
    });
    let space = ui.available_rect_before_wrap();
    let count = planted.nrows();
    let palette = Palette::of(ui);
    let (columns, pitch) = widgets::best_grid(space, count);
    let sheet = Sheet::of(ui.ctx(), planted.rows(), snapshot.model().layout());
    for (index, atom) in planted.axis_chunks_iter(Axis(0), 1).enumerate() {
        let rect = Rect::from_min_size(
            space.min + pitch * vec2((index % columns) as f32, (index / columns) as f32),
            vec2(pitch, pitch),
        )
        .shrink(2.0);
        sheet.paint(ui.painter(), palette, rect, index, atom.row(0));
        if Recovery::of(snapshot.model().dictionary.atoms(), atom).found > 0 {
            ui.painter().rect_stroke(rect, 1.0, (2.0, palette.accent), egui::StrokeKind::Middle);
        }
    }
}

/// Explains why the run has stopped or is making no progress, with a button that applies the fix if one is
/// known.
fn problem_banner(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Actions) {
    let (text, fix): (String, Option<(&'static Spec, Value)>) = match (&snapshot.failure, &snapshot.probe) {
        (Some(error), _) => {
            let fix = if let Error::Diverged { setting, safe, .. } = error {
                Some((*setting, *safe))
            } else {
                None
            };
            (format!("{error}. The run has stopped, and keeps its last good dictionary."), fix)
        }
        (None, Some(probe)) if !probe.warnings.is_empty() => {
            let diagnostics = &probe.diagnostics;
            let fix = (diagnostics.overshot > 0)
                .then_some(&ETA.spec)
                .or((diagnostics.empty == diagnostics.signals).then_some(&LAMBDA.spec));
            (format!("{}.", probe.warnings[0]), fix.map(|spec| (spec, Value::Auto)))
        }
        _ => return,
    };
    let palette = Palette::of(ui);
    widgets::banner(
        ui,
        if snapshot.failure.is_some() { palette.error } else { palette.penalty },
        &text,
        |ui| {
            if let Some((spec, value)) = fix
                && widgets::toggle(ui, true, &format!("Set {} to {value}", spec.short_name())).clicked()
            {
                actions.push(Action::Set(spec, Some(value)));
            }
        },
    );
}
