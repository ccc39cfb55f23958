//! The state that every tab shares, and its traffic with the workers.

mod steering;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use self::steering::Transport;
use super::classify::Bench;
use super::compare::Setup;
use super::inspect::Study;
use super::lessons::Course;
use super::tune::pins::Pins;
use super::tune::{Activity, Tuner};
use super::widgets;
use crate::catalogue;
use crate::coding::{METHOD, Method};
use crate::data::PATCH;
use crate::documents::Stage;
use crate::files::Source;
use crate::jobs::{Plan, Record};
use crate::settings::{Settings, Spec, Typed, Value, choices};
use crate::worker::{
    ClassifyingService, Event, Inspection, InspectionService, Panes, PreviewService, RightOfWay, Snapshot,
    TrainingRequest, TrainingService, TuningService, Worker,
};
use crate::{Error, Result};

choices! {
    /// The window's screens.
    Tab {
        /// Watch a dictionary being learned.
        Train = "train",
        /// Rebuild an image with several coders.
        Compare = "compare",
        /// Step through a coder.
        Inspect = "inspect",
        /// Sweep, search, and compare pinned runs.
        Tune = "tune",
        /// Tell labelled examples apart by their sparse features.
        Classify = "classify",
        /// Pages of text beside any of those.
        Lessons = "lessons",
    }
}

/// A message above the tab, until it is dismissed or overtaken.
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// For data that was refused until the user judges it: each button's words, and the run that it starts.
    pub offers: Vec<(String, Plan)>,
}

pub struct Workbench {
    pub tab: Tab,
    pub request: TrainingRequest,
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
    pub study: Study,
    pub inspection: Option<Inspection>,
    pub tuner: Tuner,
    pub bench: Bench,
    pub pins: Pins,
    pub course: Course,
    pub notice: Option<Notice>,
    runs_started: u64,
    is_request_new: bool,
    training: Worker<TrainingService>,
    preview: Worker<PreviewService>,
    inspector: Worker<InspectionService>,
    tuning: Worker<TuningService>,
    classifying: Worker<ClassifyingService>,
    /// Whether the run was last told to wait, so that a dictionary holds still under inspection
    /// and a sweep has the cores to itself.
    is_held: bool,
}

impl Workbench {
    pub fn new(context: &egui::Context) -> Result<Self> {
        let (right_of_way, wake) =
            (RightOfWay::default(), |context: egui::Context| move || repaint_once(&context));
        let request = TrainingRequest::default();
        Ok(Self {
            tab: Tab::Train,
            request,
            snapshot: None,
            snapshots_seen: 0,
            previous_run: None,
            run_of_scene: 0,
            shows_whole_run: false,
            setup: Setup::default(),
            panes: None,
            study: Study::default(),
            inspection: None,
            tuner: Tuner::default(),
            bench: Bench::default(),
            pins: Pins::default(),
            course: Course::default(),
            is_held: false,
            notice: None,
            runs_started: 0,
            is_request_new: false,
            training: Worker::spawn(TrainingService::new(Arc::clone(&right_of_way)), wake(context.clone()))?,
            preview: Worker::spawn(PreviewService::new(right_of_way), wake(context.clone()))?,
            tuning: Worker::spawn(TuningService::default(), wake(context.clone()))?,
            classifying: Worker::spawn(ClassifyingService::default(), wake(context.clone()))?,
            inspector: Worker::spawn(InspectionService::default(), wake(context.clone()))?,
        })
    }

    /// Those of the step on show.
    pub fn settings(&self) -> &Settings {
        self.snapshot
            .as_ref()
            .filter(|_| self.is_rewound())
            .map_or(&self.request.plan.settings, |snapshot| &snapshot.model().settings)
    }

    /// What fills the window; `None` is the Tune or the Classify tab, or the lessons' contents.
    pub fn stage(&self) -> Option<Stage> {
        match self.tab {
            Tab::Train => Some(Stage::Train),
            Tab::Compare => Some(Stage::Compare),
            Tab::Inspect => Some(if self.study.shows_plane { Stage::Plane } else { Stage::Inspect }),
            Tab::Tune | Tab::Classify => None,
            Tab::Lessons => self.course.page().map(|(_, page)| page.show),
        }
    }

    pub fn is_rewound(&self) -> bool {
        let latest = self
            .snapshot
            .as_ref()
            .filter(|_| !self.is_loading())
            .map(|snapshot| snapshot.latest.saved.progress.steps);
        self.request.goal.zip(latest).is_some_and(|(goal, latest)| goal < latest)
    }

    /// Whether the run is at the step that it was sent to, or can get no further.
    pub fn has_arrived(&self) -> bool {
        let is_there = |snapshot: &Snapshot| {
            self.request.goal.is_none_or(|goal| goal.max(snapshot.first_step) == snapshot.steps())
                || snapshot.trouble.is_some()
        };
        !self.is_loading() && self.snapshot.as_ref().is_some_and(is_there)
    }

    /// The same, but for a length of window, which would not suit images.
    pub fn settings_for_other_data(&self) -> Settings {
        let mut settings = self.settings().clone();
        if self
            .snapshot
            .as_ref()
            .is_some_and(|snapshot| snapshot.model().shape.is_none_or(|shape| shape.height == 1))
        {
            settings.reset(&PATCH.spec);
        }
        // What was decided about the faults of one data set says nothing of the next.
        catalogue::safeguards().into_iter().for_each(|spec| settings.reset(spec));
        settings
    }

    /// What must never be written over.
    pub fn files_in_use(&self) -> Vec<PathBuf> {
        let runs = self
            .snapshot
            .iter()
            .map(|snapshot| &snapshot.record)
            .chain(self.previous_run.iter().map(|(_, record)| record))
            .chain(self.pins.all.iter().map(|pin| &pin.record));
        let sources =
            runs.flat_map(|record| record.saved.sources.iter().chain(&record.saved.lineage.first_atoms));
        sources
            .chain(self.setup.sources())
            .chain([&self.bench.source])
            .filter_map(Source::path)
            .map(PathBuf::from)
            .collect()
    }

    /// Whether a new run has been asked for and has not shown itself yet.
    pub fn is_loading(&self) -> bool {
        self.snapshot.as_ref().is_none_or(|snapshot| snapshot.run != self.request.run)
    }

    /// Takes in what the workers have sent, and returns whether the run has moved.
    pub fn collect(&mut self) -> bool {
        let has_moved = self.training.newest().map(|snapshot| self.take(snapshot)).is_some();
        self.panes = self.preview.newest().or(self.panes.take());
        self.inspection = self.inspector.newest().or(self.inspection.take());
        if let Some(Err(error)) = self.tuning.newest().map(|answer| self.tuner.take(answer)) {
            self.report(error);
        }
        self.classifying.newest().into_iter().for_each(|answer| self.bench.take(answer));
        let workers = [self.training.events(), self.preview.events(), self.inspector.events()];
        for event in workers.into_iter().chain([self.tuning.events(), self.classifying.events()]).flatten() {
            match event {
                Event::Failed(error) => self.report(error),
                Event::Refused(run, error) => {
                    let offers = offers(&error, &self.request.plan);
                    match &self.snapshot {
                        _ if run != self.request.run => continue,
                        Some(snapshot) => {
                            self.request.switch_to(snapshot.run, Plan::going_on(Arc::clone(&snapshot.latest)))
                        }
                        // There is nothing to go back to.
                        None => self.start(Plan::default()),
                    }
                    self.notice = Some(Notice { text: error.to_string(), is_error: true, offers });
                    self.is_request_new = true;
                }
            }
        }
        has_moved
    }

    fn take(&mut self, snapshot: Snapshot) {
        if self.snapshot.as_ref().is_none_or(|old| old.run != snapshot.run) {
            let is_of_scene = std::mem::take(&mut self.run_of_scene) == snapshot.run;
            if let Some(old) = self.snapshot.take().filter(|_| !is_of_scene) {
                self.previous_run = Some((old.run, old.latest));
            }
            if self.notice.is_none() && !snapshot.loaded.warnings.is_empty() {
                self.tell(snapshot.loaded.warnings.join("\n"));
            }
        }
        if snapshot.run == self.request.run {
            // The data or a file of atoms decides some of the shape.
            self.request.plan.settings = self
                .request
                .plan
                .settings
                .clone()
                .overlaid(&snapshot.model().settings.only(&catalogue::shape()));
        }
        (self.snapshot, self.snapshots_seen) = (Some(snapshot), self.snapshots_seen + 1);
    }

    /// A model that is opened to be looked at should not start to change.
    pub fn open(&mut self, plan: Plan) {
        self.request.playing = plan.saved().is_none();
        self.start(plan);
    }

    /// For the run that has just been opened.
    pub fn offer_as_previous(&mut self, record: Arc<Record>) {
        self.runs_started += 1;
        (self.previous_run, self.run_of_scene) = (Some((self.runs_started, record)), self.request.run);
    }

    pub fn send_requests(&mut self) {
        let (stage, settings) = (self.stage(), self.settings().clone());
        let is_timing = matches!(self.tab, Tab::Tune | Tab::Classify)
            || matches!(self.tuner.activity, Activity::Sweeping | Activity::Searching);
        let is_held = is_timing || matches!(stage, Some(Stage::Inspect | Stage::Plane));
        if std::mem::take(&mut self.is_request_new)
            | (std::mem::replace(&mut self.is_held, is_held) != is_held)
        {
            self.training.request(TrainingRequest {
                playing: self.request.playing && !is_held,
                ..self.request.clone()
            });
        }
        let live = self.snapshot.as_ref().filter(|_| self.tab != Tab::Lessons || self.has_arrived());
        if let Some(request) = self.setup.next_request(
            live.filter(|_| stage == Some(Stage::Compare)),
            &settings,
            self.panes.as_ref(),
        ) {
            self.preview.request(request);
        }
        if let Some(live) = live.filter(|_| stage == Some(Stage::Inspect))
            && let Some(request) = self.study.next_request(live, &settings, self.setup.image(live))
        {
            self.inspector.request(request);
        }
        if let Some(live) = live.filter(|_| self.tab == Tab::Tune) {
            self.tuner.keep_estimating(live, &settings);
        }
        self.bench
            .next_request(self.tab == Tab::Classify)
            .into_iter()
            .for_each(|request| self.classifying.request(request));
        self.tuner.unsent.take().into_iter().for_each(|request| self.tuning.request(request));
    }
}

/// egui paints twice for a request with no delay, which under software rendering starves the workers.
fn repaint_once(context: &egui::Context) {
    context.request_repaint_after(Duration::from_millis(1));
}

/// `settings` with one of them set, or with `None` reset.
pub fn changed(settings: &Settings, spec: &'static Spec, value: Option<Value>) -> Result<Settings> {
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

/// The ways to settle what `error` leaves to the user, each as a version of the refused `plan`.
fn offers(error: &Error, plan: &Plan) -> Vec<(String, Plan)> {
    let Error::Unsettled { setting, choices, .. } = error else { return Vec::new() };
    let offer = |&(value, _): &(&'static str, &str)| {
        let settings = changed(&plan.settings, setting, Some(Value::Choice(value))).ok()?;
        Some((widgets::capitalized(value), Plan { settings, ..plan.clone() }))
    };
    choices.iter().filter_map(offer).collect()
}
