//! What each action and command does to the workbench.

use std::sync::Arc;

use super::{Notice, Tab, Workbench, changed};
use crate::catalogue;
use crate::coding::{K, METHOD, Method};
use crate::data::{PATCH, SEED};
use crate::gui::action::Action;
use crate::gui::command::Command;
use crate::gui::compare::Edit;
use crate::gui::inspect;
use crate::jobs::{Origin, Plan, Stage};
use crate::learning::{ATOMS, Change};
use crate::settings::{Settings, Spec, Typed, Value};
use crate::worker::{Inspection, Snapshot};

impl Workbench {
    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Show(tab) => {
                self.notice.take_if(|notice| !notice.is_error && tab != self.tab);
                self.tab = tab;
            }
            Action::Set(spec, value) => self.set(spec, value),
            Action::UsePreset(preset) => {
                let kept = self.settings().only(&[&SEED.spec]);
                self.change_settings(preset.map_or(kept.clone(), |preset| kept.overlaid(&preset.settings())));
            }
            Action::LearnFrom(sources) => {
                let mut settings = self.settings_for_other_data();
                if sources[0].planted().is_some() || self.request.plan.sources[0].planted().is_some() {
                    settings.reset(&ATOMS.spec);
                }
                if sources[0].is_table() {
                    settings.reset(&PATCH.spec);
                }
                self.open(Plan { sources, origin: Origin::Fresh, settings });
            }
            Action::StartFrom(source) => {
                let mut plan = Plan { origin: Origin::Atoms(source), ..self.request.plan.clone() };
                [&ATOMS.spec, &PATCH.spec].into_iter().for_each(|spec| plan.settings.reset(spec));
                self.start(plan);
            }
            Action::Report(error) => {
                self.notice = Some(Notice { text: error.to_string(), is_error: true, offers: Vec::new() })
            }
            Action::Tell(text) => self.notice = Some(Notice { text, is_error: false, offers: Vec::new() }),
            Action::DismissNotice => self.notice = None,
            Action::ShowWholeRun(whole) => self.shows_whole_run = whole,
            Action::Rewind(step) => {
                (self.request.goal, self.request.playing, self.is_request_new) = (Some(step), false, true)
            }
            Action::Tune(edit) => {
                let settings = self.settings().clone();
                if let Err(error) = self.tuner.edit(edit, self.snapshot.as_ref(), &settings) {
                    self.apply(Action::Report(error));
                }
            }
            Action::Classify(edit) => {
                if let Err(error) = self.bench.edit(edit) {
                    self.apply(Action::Report(error));
                }
            }
            Action::Pins(edit) => self.pins.edit(edit),
            Action::Restore(index) => {
                if let Some(record) = self.pins.all.get(index).map(|pin| Arc::clone(&pin.record)) {
                    self.open(Plan::going_on(record));
                    self.tab = Tab::Train;
                }
            }
            Action::Adopt(adopted) => {
                let (old, new) = (
                    self.settings().clone(),
                    adopted.get(&METHOD).chosen_in(self.settings()).overlaid(&adopted),
                );
                let changed = old.differences(&new, &catalogue::in_training(&new, false));
                let words: Vec<_> =
                    changed.iter().map(|spec| format!("{} {}", spec.short_name(), new.value(spec))).collect();
                self.change_settings(new);
                self.apply(Action::Tell(if words.is_empty() {
                    "The run has those settings already.".to_owned()
                } else {
                    format!("The run now has {}.", words.join(", "))
                }));
            }
            Action::Follow(spot) => {
                self.tab = Tab::Inspect;
                self.apply(Action::Inspect(inspect::Edit::Spot(spot)));
            }
            Action::Inspect(edit) => {
                if let Err(error) =
                    self.study.edit(edit, self.inspection.as_ref().map_or(0, Inspection::last))
                {
                    self.apply(Action::Report(error));
                }
            }
            Action::Compare(edit) => {
                if let Err(error) = self.setup.edit(edit) {
                    self.apply(Action::Report(error));
                }
            }
            Action::Command(_) | Action::Disk(_) | Action::Open(_) | Action::Page(_) => {
                unreachable!("the app handles these")
            }
        }
    }

    pub fn obey(&mut self, command: Command) {
        match command {
            Command::PlayOrPause | Command::Step | Command::Back if self.stage() == Some(Stage::Inspect) => {
                let last = self.inspection.as_ref().map_or(0, Inspection::last);
                // From the end, forward is round to the start.
                let (at, plays) =
                    (self.study.step_within(last), command == Command::PlayOrPause && !self.study.is_playing);
                let step = match command {
                    Command::Back => at.saturating_sub(1),
                    _ if at == last => 0,
                    _ => at + usize::from(command == Command::Step),
                };
                self.apply(Action::Inspect(inspect::Edit::Go(step, plays)));
            }
            // Going forward again loses nothing, so it need not begin a new run.
            Command::Step if self.is_rewound() && !self.request.is_slow => {
                self.apply(Action::Rewind(self.request.goal.unwrap_or(0) + 1))
            }
            Command::PlayOrPause | Command::Step => {
                self.go_on_from_here();
                self.request.playing = command == Command::PlayOrPause && !self.request.playing;
                self.request.single_steps.end += u64::from(command == Command::Step);
            }
            Command::Back => {
                let at = self.request.goal.or(self.snapshot.as_ref().map(Snapshot::steps));
                self.apply(Action::Rewind(at.unwrap_or(0).saturating_sub(1)));
            }
            Command::SlowMotion => {
                (self.request.is_slow, self.is_request_new) = (!self.request.is_slow, true)
            }
            Command::Baselines => {
                (self.request.wants_baselines, self.is_request_new) = (!self.request.wants_baselines, true)
            }
            Command::Pin => {
                if let Some(name) = self
                    .snapshot
                    .as_ref()
                    .map(|snapshot| self.pins.add(&snapshot.record).to_owned())
                    .filter(|_| self.tab != Tab::Tune)
                {
                    self.apply(Action::Tell(format!(
                        "Pinned as {name}. Its curves are dashed, and the Tune tab lists it."
                    )));
                }
            }
            Command::Restart => self.restart(self.settings().clone()),
            Command::NewSeed => {
                self.set(&SEED.spec, Some(Value::Count(self.settings().get(&SEED).wrapping_add(1))))
            }
            Command::PreviousRun => {
                if let Some((number, record)) = self.previous_run.clone() {
                    self.request.switch_to(number, Plan::going_on(record));
                    self.is_request_new = true;
                }
            }
            Command::SwitchMethod => {
                let other = if self.settings().get(&METHOD).is_l1() { Method::Fsa } else { Method::Fase };
                self.set(&METHOD.spec, Some(Method::to_value(other)));
            }
            _ => unreachable!("the app obeys the rest"),
        }
    }

    fn set(&mut self, spec: &'static Spec, value: Option<Value>) {
        match changed(self.settings(), spec, value) {
            Ok(settings) => self.change_settings(settings),
            Err(error) => self.apply(Action::Report(error)),
        }
    }

    fn change_settings(&mut self, mut settings: Settings) {
        if settings.is_chosen(&K.spec) && settings.get(&K) > settings.get(&ATOMS) {
            settings = settings.clone().with(&K, settings.get(&ATOMS)).unwrap_or(settings);
        }
        if settings.differences(self.settings(), &catalogue::shape()).is_empty() {
            if self.is_rewound() {
                self.go_on_from_here();
            }
            (self.request.plan.settings, self.is_request_new) = (settings, true);
        } else {
            self.request.plan.origin = Origin::Fresh;
            self.restart(settings);
        }
    }

    /// A rewound run goes on as a new one, so that what it had done later stays at hand.
    fn go_on_from_here(&mut self) {
        match self.snapshot.as_ref().filter(|_| self.is_rewound()) {
            Some(snapshot) => self.start(Plan::going_on(Arc::clone(&snapshot.record))),
            None => (self.request.goal, self.is_request_new) = (None, true),
        }
    }

    /// Has a fresh run of `plan` at this step, or with none playing; the one on show, if that will do.
    pub fn run_to(&mut self, plan: Plan, steps: Option<usize>) {
        let acts_alike = |snapshot: &Snapshot| {
            let (saved, in_use) = (&snapshot.latest.saved, plan.settings_in_use());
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
        (self.request.goal, self.request.playing, self.is_request_new) = (steps, steps.is_none(), true);
        self.study.ask_again();
    }

    fn restart(&mut self, settings: Settings) {
        self.start(Plan { settings, ..self.request.plan.afresh() });
    }

    pub(super) fn start(&mut self, plan: Plan) {
        if plan.sources != self.request.plan.sources {
            self.apply(Action::Compare(Edit::Image(None)));
        }
        self.notice = None;
        self.runs_started += 1;
        self.request.switch_to(self.runs_started, plan);
        self.is_request_new = true;
    }
}
