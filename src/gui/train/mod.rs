//! The Train tab: the live atoms beside the run's curves.

mod dictionary;
mod plots;
mod sheet;
mod sidebar;

use egui::{Rect, Ui};

use self::dictionary::DictionaryView;
use self::sidebar::Thumbnails;
use super::action::{Action, Actions};
use super::theme::Palette;
use super::widgets::{self, GAP};
use super::workbench::Workbench;
use crate::Error;
use crate::coding::{ETA, LAMBDA};
use crate::settings::{Spec, Value};
use crate::worker::Snapshot;

#[derive(Default)]
pub struct TrainTab {
    dictionary: DictionaryView,
    thumbnails: Thumbnails,
}

impl TrainTab {
    pub fn sidebar(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        sidebar::show(ui, &mut self.thumbnails, workbench, actions);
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
        plots::show(ui, Rect::with_min_x(whole, split + GAP), snapshot, workbench.shows_whole_run);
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
