//! What each action and command does to the workbench.

use std::sync::Arc;

use super::{Notice, Tab, Workbench, with_setting};
use crate::catalogue::{self, Preset};
use crate::coding::{K, METHOD, Method};
use crate::data::{PATCH, SEED};
use crate::documents::Stage;
use crate::files::Source;
use crate::gui::compare::Edit;
use crate::gui::{classify, inspect, tune};
use crate::jobs::{Origin, Plan, SignalLocation};
use crate::learning::{ATOMS, Change};
use crate::settings::{Settings, Spec, Typed, Value};
use crate::worker::{Inspection, Snapshot};
use crate::{Error, Result};

/// The playback buttons, which move through the steps of a run or of a trace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Playback {
    PlayOrPause,
    Step,
    Back,
}

impl Workbench {
    pub fn show(&mut self, tab: Tab) {
        self.notice.take_if(|notice| !notice.is_error && tab != self.tab);
        self.tab = tab;
    }

    pub fn report(&mut self, error: Error) {
        self.notice = Some(Notice { text: error.to_string(), is_error: true, offers: Vec::new() });
    }

    pub fn tell(&mut self, text: String) {
        self.notice = Some(Notice { text, is_error: false, offers: Vec::new() });
    }

    fn report_failure(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.report(error);
        }
    }

    /// Resets every setting but the seed, to the preset's value or else to the default.
    pub fn use_preset(&mut self, preset: Option<Preset>) {
        let kept = self.settings().only(&[&SEED.spec]);
        self.change_settings(preset.map_or(kept.clone(), |preset| kept.overlaid(&preset.settings())));
    }

    /// Starts a new run on `sources`, and resets the settings that would not suit them.
    pub fn learn_from(&mut self, sources: Vec<Source>) {
        let mut settings = self.settings_for_other_data();
        if sources[0].planted().is_some() || self.request.plan.sources[0].planted().is_some() {
            settings.reset(&ATOMS.spec);
        }
        if sources[0].is_table() {
            settings.reset(&PATCH.spec);
        }
        self.open(Plan { sources, origin: Origin::Fresh, settings });
    }

    /// Starts a new run on the same data from the given atoms, which fix their own number and size.
    pub fn start_from(&mut self, atoms: Source) {
        let mut plan = Plan { origin: Origin::Atoms(atoms), ..self.request.plan.clone() };
        for spec in [&ATOMS.spec, &PATCH.spec] {
            plan.settings.reset(spec);
        }
        self.start(plan);
    }

    pub fn rewind(&mut self, step: usize) {
        self.request.goal = Some(step);
        self.request.playing = false;
        self.is_request_new = true;
    }

    pub fn edit_compare(&mut self, edit: Edit) {
        let outcome = self.compare_state.edit(edit);
        self.report_failure(outcome);
    }

    pub fn edit_inspect(&mut self, edit: inspect::Edit) {
        let outcome = self.inspect_state.edit(edit, self.last_traced_step());
        self.report_failure(outcome);
    }

    pub fn edit_tune(&mut self, edit: tune::Edit) {
        let settings = self.settings().clone();
        let outcome = self.tune_state.edit(edit, self.snapshot.as_ref(), &settings);
        self.report_failure(outcome);
    }

    pub fn edit_classify(&mut self, edit: classify::Edit) {
        let outcome = self.classify_state.edit(edit);
        self.report_failure(outcome);
    }

    /// Makes a pinned run the live one.
    pub fn restore_pin(&mut self, index: usize) {
        if let Some(record) = self.pins.all.get(index).map(|pin| Arc::clone(&pin.record)) {
            self.open(Plan::continuing(record));
            self.tab = Tab::Train;
        }
    }

    /// Applies the settings that a sweep or a search has found to the live run, and says which ones changed.
    pub fn adopt(&mut self, adopted: &Settings) {
        let new = adopted.get(&METHOD).chosen_in(self.settings()).overlaid(adopted);
        let changed = self.settings().differences(&new, &catalogue::in_training(&new, false));
        let words: Vec<_> =
            changed.iter().map(|spec| format!("{} {}", spec.short_name(), new.value(spec))).collect();
        self.change_settings(new);
        self.tell(if words.is_empty() {
            "The run has those settings already.".to_owned()
        } else {
            format!("The run now has {}.", words.join(", "))
        });
    }

    /// Shows a patch or a training signal in the Inspect tab.
    pub fn follow(&mut self, spot: SignalLocation) {
        self.tab = Tab::Inspect;
        self.edit_inspect(inspect::Edit::SignalLocation(spot));
    }

    fn last_traced_step(&self) -> usize {
        self.inspection.as_ref().map_or(0, Inspection::last)
    }

    /// Plays or steps the coder that is being inspected, and otherwise the training run.
    pub fn playback(&mut self, playback: Playback) {
        if self.stage() == Some(Stage::Inspect) {
            return self.playback_of_trace(playback);
        }
        match playback {
            // Stepping forward through a rewound run only replays it, so it need not start a new run.
            Playback::Step if self.is_rewound() && !self.request.is_slow => {
                self.rewind(self.request.goal.unwrap_or(0) + 1)
            }
            Playback::Step => {
                self.continue_from_shown_step();
                self.request.playing = false;
                self.request.single_steps.end += 1;
            }
            Playback::PlayOrPause => {
                self.continue_from_shown_step();
                self.request.playing = !self.request.playing;
            }
            Playback::Back => {
                let at = self.request.goal.or(self.snapshot.as_ref().map(Snapshot::steps));
                self.rewind(at.unwrap_or(0).saturating_sub(1));
            }
        }
    }

    fn playback_of_trace(&mut self, playback: Playback) {
        let last = self.last_traced_step();
        let at = self.inspect_state.step_within(last);
        let step = match playback {
            Playback::Back => at.saturating_sub(1),
            // Going forward from the last step starts again.
            Playback::Step | Playback::PlayOrPause if at == last => 0,
            Playback::Step => at + 1,
            Playback::PlayOrPause => at,
        };
        let plays = playback == Playback::PlayOrPause && !self.inspect_state.is_playing;
        self.edit_inspect(inspect::Edit::Go(step, plays));
    }

    pub fn toggle_slow_motion(&mut self) {
        self.request.is_slow ^= true;
        self.is_request_new = true;
    }

    pub fn toggle_baselines(&mut self) {
        self.request.wants_baselines ^= true;
        self.is_request_new = true;
    }

    pub fn pin_run(&mut self) {
        let Some(snapshot) = &self.snapshot else { return };
        let name = self.pins.add(&snapshot.record).to_owned();
        if self.tab != Tab::Tune {
            self.tell(format!("Pinned as {name}. Its curves are dashed, and the Tune tab lists it."));
        }
    }

    pub fn take_next_seed(&mut self) {
        self.set(&SEED.spec, Some(Value::Count(self.settings().get(&SEED).wrapping_add(1))));
    }

    pub fn return_to_previous_run(&mut self) {
        if let Some((number, record)) = self.previous_run.clone() {
            self.request.switch_to(number, Plan::continuing(record));
            self.is_request_new = true;
        }
    }

    /// Switches between L1 coding with FASE and L0 coding with FSA.
    pub fn switch_method(&mut self) {
        let other = if self.settings().get(&METHOD).is_l1() { Method::Fsa } else { Method::Fase };
        self.set(&METHOD.spec, Some(Method::to_value(other)));
    }

    pub fn set(&mut self, spec: &'static Spec, value: Option<Value>) {
        match with_setting(self.settings(), spec, value) {
            Ok(settings) => self.change_settings(settings),
            Err(error) => self.report(error),
        }
    }

    /// Applies `settings` to the live run, or restarts it if they change its shape, such as the number of
    /// atoms.
    fn change_settings(&mut self, mut settings: Settings) {
        if settings.is_chosen(&K.spec) && settings.get(&K) > settings.get(&ATOMS) {
            settings = settings.clone().with(&K, settings.get(&ATOMS)).unwrap_or(settings);
        }
        if settings.differences(self.settings(), &catalogue::shape()).is_empty() {
            if self.is_rewound() {
                self.continue_from_shown_step();
            }
            self.request.plan.settings = settings;
            self.is_request_new = true;
        } else {
            self.request.plan.origin = Origin::Fresh;
            self.restart(settings);
        }
    }

    /// Drops the goal, so that training continues from the step that is shown. A rewound run continues as a new
    /// run, so that its later steps are kept as the previous run.
    fn continue_from_shown_step(&mut self) {
        match self.snapshot.as_ref().filter(|_| self.is_rewound()) {
            Some(snapshot) => self.start(Plan::continuing(Arc::clone(&snapshot.record))),
            None => {
                self.request.goal = None;
                self.is_request_new = true;
            }
        }
    }

    /// Brings a run of `plan` to the step `steps`, or leaves it playing if that is `None`. The live run is
    /// reused if it has the same data and settings and has not passed that step.
    pub fn run_to(&mut self, plan: Plan, steps: Option<usize>) {
        let acts_alike = |snapshot: &Snapshot| {
            let saved = &snapshot.latest.saved;
            let in_use = plan.settings_in_use();
            let is_alike = |change: &Change| change.settings.differences(&plan.settings, &in_use).is_empty();
            saved.sources == plan.sources
                && steps.is_some_and(|goal| saved.progress.steps <= goal)
                && saved.progress.changes.iter().all(is_alike)
        };
        if !self.is_loading() && self.snapshot.as_ref().is_some_and(acts_alike) {
            self.request.plan = plan;
        } else {
            self.start(plan);
        }
        self.request.goal = steps;
        self.request.playing = steps.is_none();
        self.is_request_new = true;
        self.inspect_state.ask_again();
    }

    pub fn restart(&mut self, settings: Settings) {
        self.start(Plan { settings, ..self.request.plan.restarted() });
    }

    pub(super) fn start(&mut self, plan: Plan) {
        if plan.sources != self.request.plan.sources {
            self.edit_compare(Edit::Image(None));
        }
        self.notice = None;
        self.runs_started += 1;
        self.request.switch_to(self.runs_started, plan);
        self.is_request_new = true;
    }
}
