//! The Train tab: the live atoms beside the run's curves.

mod dictionary;
mod plots;
mod sidebar;

use egui::{Rect, Ui};

use self::dictionary::DictionaryView;
use super::action::{Action, Actions};
use super::glimpse::Strip;
use super::theme::Palette;
use super::widgets::{self, GAP};
use super::workbench::Workbench;
use crate::Error;
use crate::coding::{ETA, LAMBDA};
use crate::experiment::{Curves, Export};
use crate::settings::{Spec, Value};
use crate::worker::Snapshot;

const RECENT_SECONDS: f64 = 15.0;

#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct TrainTab {
    dictionary: DictionaryView,
    counts_violations: bool,
    /// With the run that it is of.
    #[serde(skip)]
    strip: (u64, Strip),
}

impl TrainTab {
    pub fn sidebar(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        if let Some(snapshot) = workbench.snapshot.as_ref().filter(|snapshot| snapshot.run != self.strip.0) {
            self.strip = (snapshot.run, Strip::new(ui.ctx(), &snapshot.loaded.glimpses));
        }
        sidebar::show(ui, &self.strip.1, workbench, actions);
    }

    /// The plots are of the whole run, with the violations as they are shown.
    pub fn exports(&self, snapshot: &Snapshot) -> Vec<Export> {
        let as_shown = |export| match (export, Curves::of(&snapshot.record.past.history, f64::INFINITY)) {
            (Export::Plot(name, _), Some(curves)) if name == "optimality" => {
                Export::Plot(name, curves.optimality(self.counts_violations))
            }
            (other, _) => other,
        };
        Export::of_run(&snapshot.record).into_iter().map(as_shown).collect()
    }

    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        let Some(snapshot) = &workbench.snapshot else { return };
        trouble(ui, snapshot, actions);
        let whole = ui.available_rect_before_wrap();
        // The sheet is square, and the plots take what it leaves.
        let split = whole.left()
            + (whole.height() - dictionary::HEIGHT_BESIDE_SHEET)
                .clamp(0.42 * whole.width(), 0.6 * whole.width());
        widgets::card(ui, whole.with_max_x(split), "dictionary", |ui| {
            self.dictionary.show(ui, snapshot, workbench.snapshots_seen)
        });
        let seconds = if workbench.shows_whole_run { f64::INFINITY } else { RECENT_SECONDS };
        if let Some(curves) = Curves::of(&snapshot.record.past.history, seconds) {
            plots::show(ui, Rect::with_min_x(whole, split + GAP), &curves, &mut self.counts_violations);
        }
    }
}

/// Says why the run has stopped or is getting nowhere, with the mend one click away.
fn trouble(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Actions) {
    let (text, mend): (String, Option<(&'static Spec, Value)>) = match (&snapshot.trouble, &snapshot.probe) {
        (Some(error), _) => {
            let mend = if let Error::Diverged { setting, safe, .. } = error {
                Some((*setting, *safe))
            } else {
                None
            };
            (format!("{error}. The run has stopped, and keeps its last good dictionary."), mend)
        }
        (None, Some(probe)) if !probe.warnings.is_empty() => {
            let remarks = &probe.remarks;
            let mend = (remarks.overshot > 0)
                .then_some(&ETA.spec)
                .or((remarks.empty == remarks.signals).then_some(&LAMBDA.spec));
            (format!("{}.", probe.warnings[0]), mend.map(|spec| (spec, Value::Auto)))
        }
        _ => return,
    };
    let palette = Palette::of(ui);
    widgets::banner(
        ui,
        if snapshot.trouble.is_some() { palette.trouble } else { palette.penalty },
        &text,
        |ui| {
            if let Some((spec, value)) = mend
                && widgets::toggle(ui, true, &format!("Set {} to {value}", spec.short_name())).clicked()
            {
                actions.push(Action::Set(spec, Some(value)));
            }
        },
    );
}
