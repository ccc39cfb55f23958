//! The state that every tab shares, and what each action does to it.

use std::sync::Arc;
use std::time::Duration;

use super::action::Action;
use super::command::Command;
use super::compare::{Edit, Setup};
use super::dialogs::{Dialogs, Purpose};
use crate::Result;
use crate::coding::{K, METHOD, Method};
use crate::data::SEED;
use crate::experiment::{Origin, Plan};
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
    pub previous_run: Option<(u64, Plan)>,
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
    pub fn new(context: &egui::Context, plan: Plan) -> Result<Self> {
        let (right_of_way, wake) =
            (RightOfWay::default(), |context: egui::Context| move || repaint_once(&context));
        let wish = TrainingWish {
            run: 0,
            plan: plan.clone(),
            playing: true,
            single_steps: 0,
            saves: 0,
            save_as: Default::default(),
        };
        let mut workbench = Self {
            tab: Tab::Train,
            wish,
            snapshot: None,
            snapshots_seen: 0,
            previous_run: None,
            shows_whole_run: false,
            setup: Setup::default(),
            panes: None,
            notice: None,
            runs_started: 0,
            is_wish_new: false,
            training: Worker::spawn(TrainingJob::new(Arc::clone(&right_of_way)), wake(context.clone()))?,
            preview: Worker::spawn(PreviewJob::new(right_of_way), wake(context.clone()))?,
        };
        workbench.apply(Action::Start(plan));
        workbench.send_wishes();
        Ok(workbench)
    }

    pub fn settings(&self) -> &Settings {
        &self.wish.plan.settings
    }

    /// Whether a new run has been asked for and has not shown itself yet.
    pub fn is_loading(&self) -> bool {
        self.snapshot.as_ref().is_none_or(|snapshot| snapshot.run != self.wish.run)
    }

    /// Takes in what the workers have sent.
    pub fn collect(&mut self) {
        if let Some(snapshot) = self.training.newest() {
            if let Some(old) = self.snapshot.take().filter(|old| old.run != snapshot.run) {
                self.previous_run = Some((old.run, old.plan));
            }
            if snapshot.run == self.wish.run {
                // A start from a file decides some of the shape.
                self.wish.plan.settings =
                    self.settings().clone().overlaid(&snapshot.plan.settings.only(&catalogue::shape()));
            }
            (self.snapshot, self.snapshots_seen) = (Some(snapshot), self.snapshots_seen + 1);
        }
        self.panes = self.preview.newest().or(self.panes.take());
        for news in self.training.news().into_iter().chain(self.preview.news()) {
            match news {
                News::Done(text) => self.notice = Some(Notice { text, is_error: false }),
                News::Failed(error) => self.apply(Action::Report(error)),
                News::Refused(run, error) => {
                    match &self.snapshot {
                        _ if run != self.wish.run => continue,
                        Some(snapshot) => {
                            (self.wish.run, self.wish.plan) = (snapshot.run, snapshot.plan.clone())
                        }
                        // There is nothing to go back to.
                        None => self.start(Plan::default()),
                    }
                    self.apply(Action::Report(error));
                    self.is_wish_new = true;
                }
            }
        }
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
            Action::Start(plan) => {
                // A model that is opened to be looked at should not start to change.
                self.wish.playing = plan.saved().is_none();
                self.start(plan);
            }
            Action::LearnFrom(sources) => self.apply(Action::Start(Plan {
                sources,
                origin: Origin::Fresh,
                settings: self.settings().clone(),
            })),
            Action::StartFrom(path) => {
                let mut plan = Plan { origin: Origin::Atoms(path), ..self.wish.plan.clone() };
                [&ATOMS.spec, &crate::data::PATCH.spec]
                    .into_iter()
                    .for_each(|spec| plan.settings.reset(spec));
                self.start(plan);
            }
            Action::Save(path) => {
                (self.wish.save_as, self.wish.saves, self.is_wish_new) = (path, self.wish.saves + 1, true)
            }
            Action::Report(error) => self.notice = Some(Notice { text: error.to_string(), is_error: true }),
            Action::DismissNotice => self.notice = None,
            Action::ShowWholeRun(whole) => self.shows_whole_run = whole,
            Action::Compare(edit) => {
                if let Err(error) = self.setup.edit(edit) {
                    self.apply(Action::Report(error));
                }
            }
            Action::Command(_) | Action::Open(_) => {
                unreachable!("these need the dialogs, so the app handles them")
            }
        }
    }

    pub fn obey(&mut self, command: Command, context: &egui::Context, dialogs: &mut Dialogs) {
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
                if let Some(previous) = self.previous_run.clone() {
                    ((self.wish.run, self.wish.plan), self.is_wish_new) = (previous, true);
                }
            }
            Command::SwitchMethod => {
                let other = if self.settings().get(&METHOD).is_l1() { Method::Fsa } else { Method::Fase };
                self.set(&METHOD.spec, Some(Method::to_value(other)));
            }
            Command::Open => dialogs.pick(Purpose::Open, context),
            Command::OpenPath => dialogs.ask(Purpose::Open),
            Command::StartFrom => dialogs.pick(Purpose::StartFrom, context),
            Command::Save => dialogs.pick(Purpose::Save, context),
            Command::OpenMask => dialogs.pick(Purpose::Mask, context),
            Command::OpenDictionary => dialogs.pick(Purpose::Dictionary, context),
            Command::SaveAtPath => dialogs.ask(Purpose::Save),
            Command::SwitchTheme => context.set_theme(if context.theme() == egui::Theme::Dark {
                egui::Theme::Light
            } else {
                egui::Theme::Dark
            }),
            Command::Quit => context.send_viewport_cmd(egui::ViewportCommand::Close),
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
        let origin =
            if self.wish.plan.saved().is_some() { Origin::Fresh } else { self.wish.plan.origin.clone() };
        self.start(Plan { sources: self.wish.plan.sources.clone(), origin, settings });
    }

    fn start(&mut self, plan: Plan) {
        if plan.sources != self.wish.plan.sources {
            self.apply(Action::Compare(Edit::Picture(None)));
        }
        let has_other_data = plan.saved().is_some_and(|saved| saved.sources != plan.sources);
        let text = "This model goes on with other data than it learned from.".to_owned();
        self.notice = has_other_data.then_some(Notice { text, is_error: false });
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
