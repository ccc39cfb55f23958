//! The state that every tab shares, and what each action does to it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::action::Action;
use super::command::Command;
use super::compare::{Edit, Setup};
use crate::Result;
use crate::coding::{K, METHOD, Method};
use crate::data::{PATCH, SEED};
use crate::experiment::{Origin, Plan, Record};
use crate::files::Source;
use crate::learning::{ATOMS, catalogue};
use crate::settings::{Settings, Spec, Typed, Value, choices};
use crate::worker::{News, Panes, PreviewJob, RightOfWay, Snapshot, TrainingJob, TrainingWish, Worker};

choices! {
    /// The window's screens.
    Tab {
        /// Watch a dictionary being learned.
        Train = "train",
        /// Rebuild a picture with several coders.
        Compare = "compare",
    }
}

/// A message above the tab, until it is dismissed or overtaken.
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

pub struct Workbench {
    pub tab: Tab,
    pub wish: TrainingWish,
    pub snapshot: Option<Snapshot>,
    /// Counts the snapshots, so that views know when to renew their textures.
    pub snapshots_seen: u64,
    /// With its number, which the worker may still know.
    pub previous_run: Option<(u64, Arc<Record>)>,
    /// The run that a scene opened, whose own previous run stands.
    run_of_scene: u64,
    pub shows_whole_run: bool,
    pub setup: Setup,
    pub panes: Option<Panes>,
    pub notice: Option<Notice>,
    runs_started: u64,
    is_wish_new: bool,
    training: Worker<TrainingJob>,
    preview: Worker<PreviewJob>,
}

impl Workbench {
    pub fn new(context: &egui::Context) -> Result<Self> {
        let (right_of_way, wake) =
            (RightOfWay::default(), |context: egui::Context| move || repaint_once(&context));
        let wish = TrainingWish { run: 0, plan: Plan::default(), playing: true, single_steps: 0 };
        Ok(Self {
            tab: Tab::Train,
            wish,
            snapshot: None,
            snapshots_seen: 0,
            previous_run: None,
            run_of_scene: 0,
            shows_whole_run: false,
            setup: Setup::default(),
            panes: None,
            notice: None,
            runs_started: 0,
            is_wish_new: false,
            training: Worker::spawn(TrainingJob::new(Arc::clone(&right_of_way)), wake(context.clone()))?,
            preview: Worker::spawn(PreviewJob::new(right_of_way), wake(context.clone()))?,
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.wish.plan.settings
    }

    /// The same, but for a length of window, which would not suit pictures.
    pub fn settings_for_other_data(&self) -> Settings {
        let mut settings = self.settings().clone();
        if self
            .snapshot
            .as_ref()
            .is_some_and(|snapshot| snapshot.model().shape.is_none_or(|shape| shape.height == 1))
        {
            settings.reset(&PATCH.spec);
        }
        settings
    }

    /// What must never be written over.
    pub fn files_in_use(&self) -> Vec<PathBuf> {
        let runs = self
            .snapshot
            .iter()
            .map(|snapshot| &snapshot.record)
            .chain(self.previous_run.iter().map(|(_, record)| record));
        let sources =
            runs.flat_map(|record| record.saved.sources.iter().chain(&record.saved.lineage.first_atoms));
        sources.chain(self.setup.sources()).filter_map(Source::path).map(PathBuf::from).collect()
    }

    /// Whether a new run has been asked for and has not shown itself yet.
    pub fn is_loading(&self) -> bool {
        self.snapshot.as_ref().is_none_or(|snapshot| snapshot.run != self.wish.run)
    }

    /// Takes in what the workers have sent, and returns whether the run has moved.
    pub fn collect(&mut self) -> bool {
        let has_moved = self.training.newest().map(|snapshot| self.take(snapshot)).is_some();
        self.panes = self.preview.newest().or(self.panes.take());
        for news in self.training.news().into_iter().chain(self.preview.news()) {
            match news {
                News::Failed(error) => self.apply(Action::Report(error)),
                News::Refused(run, error) => {
                    match &self.snapshot {
                        _ if run != self.wish.run => continue,
                        Some(snapshot) => {
                            (self.wish.run, self.wish.plan) =
                                (snapshot.run, Plan::going_on(Arc::clone(&snapshot.record)))
                        }
                        // There is nothing to go back to.
                        None => self.start(Plan::default()),
                    }
                    self.apply(Action::Report(error));
                    self.is_wish_new = true;
                }
            }
        }
        has_moved
    }

    fn take(&mut self, snapshot: Snapshot) {
        if self.snapshot.as_ref().is_none_or(|old| old.run != snapshot.run) {
            let is_of_scene = std::mem::take(&mut self.run_of_scene) == snapshot.run;
            if let Some(old) = self.snapshot.take().filter(|_| !is_of_scene) {
                self.previous_run = Some((old.run, old.record));
            }
            if self.notice.is_none() && !snapshot.loaded.warnings.is_empty() {
                self.apply(Action::Tell(snapshot.loaded.warnings.join("\n")));
            }
        }
        if snapshot.run == self.wish.run {
            // The data or a file of atoms decides some of the shape.
            self.wish.plan.settings =
                self.settings().clone().overlaid(&snapshot.model().settings.only(&catalogue::shape()));
        }
        (self.snapshot, self.snapshots_seen) = (Some(snapshot), self.snapshots_seen + 1);
    }

    /// A model that is opened to be looked at should not start to change.
    pub fn open(&mut self, plan: Plan) {
        self.wish.playing = plan.saved().is_none();
        self.start(plan);
    }

    /// For the run that has just been opened.
    pub fn offer_as_previous(&mut self, record: Arc<Record>) {
        self.runs_started += 1;
        (self.previous_run, self.run_of_scene) = (Some((self.runs_started, record)), self.wish.run);
    }

    pub fn send_wishes(&mut self) {
        if std::mem::take(&mut self.is_wish_new) {
            self.training.wish(self.wish.clone());
        }
        let live = self.snapshot.as_ref().filter(|_| self.tab == Tab::Compare);
        if let Some(wish) = self.setup.next_wish(live, &self.wish.plan.settings, self.panes.as_ref()) {
            self.preview.wish(wish);
        }
    }

    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Show(tab) => self.tab = tab,
            Action::Set(spec, value) => self.set(spec, value),
            Action::UsePreset(preset) => {
                let kept = self.settings().only(&[&SEED.spec]);
                self.change_settings(preset.map_or(kept.clone(), |preset| kept.overlaid(&preset.settings())));
            }
            Action::LearnFrom(sources) => {
                let mut settings = self.settings_for_other_data();
                if sources[0].is_table() {
                    settings.reset(&PATCH.spec);
                }
                self.open(Plan { sources, origin: Origin::Fresh, settings });
            }
            Action::StartFrom(source) => {
                let mut plan = Plan { origin: Origin::Atoms(source), ..self.wish.plan.clone() };
                [&ATOMS.spec, &PATCH.spec].into_iter().for_each(|spec| plan.settings.reset(spec));
                self.start(plan);
            }
            Action::Report(error) => self.notice = Some(Notice { text: error.to_string(), is_error: true }),
            Action::Tell(text) => self.notice = Some(Notice { text, is_error: false }),
            Action::DismissNotice => self.notice = None,
            Action::ShowWholeRun(whole) => self.shows_whole_run = whole,
            Action::Compare(edit) => {
                if let Err(error) = self.setup.edit(edit) {
                    self.apply(Action::Report(error));
                }
            }
            Action::Command(_) | Action::Disk(_) | Action::Open(_) => {
                unreachable!("the app handles these")
            }
        }
    }

    pub fn obey(&mut self, command: Command) {
        match command {
            Command::PlayOrPause => (self.wish.playing, self.is_wish_new) = (!self.wish.playing, true),
            Command::Step => {
                (self.wish.playing, self.wish.single_steps, self.is_wish_new) =
                    (false, self.wish.single_steps + 1, true)
            }
            Command::Restart => self.restart(self.settings().clone()),
            Command::NewSeed => {
                self.set(&SEED.spec, Some(Value::Count(self.settings().get(&SEED).wrapping_add(1))))
            }
            Command::PreviousRun => {
                if let Some((number, record)) = self.previous_run.clone() {
                    (self.wish.run, self.wish.plan, self.is_wish_new) =
                        (number, Plan::going_on(record), true);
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
        if catalogue::differences(catalogue::shape(), &settings, self.settings()).is_empty() {
            (self.wish.plan.settings, self.is_wish_new) = (settings, true);
        } else {
            self.wish.plan.origin = Origin::Fresh;
            self.restart(settings);
        }
    }

    fn restart(&mut self, settings: Settings) {
        self.start(Plan { settings, ..self.wish.plan.afresh() });
    }

    fn start(&mut self, plan: Plan) {
        if plan.sources != self.wish.plan.sources {
            self.apply(Action::Compare(Edit::Picture(None)));
        }
        self.notice = None;
        self.runs_started += 1;
        (self.wish.run, self.wish.plan, self.is_wish_new) = (self.runs_started, plan, true);
    }
}

/// egui paints twice for a request with no delay, which under software rendering starves the workers.
fn repaint_once(context: &egui::Context) {
    context.request_repaint_after(Duration::from_millis(1));
}

/// `settings` with one of them set, or with `None` reset.
pub fn changed(settings: &Settings, spec: &Spec, value: Option<Value>) -> Result<Settings> {
    let mut settings = settings.clone();
    match value {
        Some(method) if *spec == METHOD.spec => {
            settings = Method::from_value(spec.check(method)?).chosen_in(&settings)
        }
        Some(value) => settings.set(spec, value)?,
        None => settings.reset(spec),
    }
    Ok(settings)
}
