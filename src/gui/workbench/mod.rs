//! The state that all the tabs share, and the exchange of requests and results with the workers.

mod actions;
mod what_if;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use self::actions::Playback;
use super::classify::ClassifyState;
use super::compare::CompareState;
use super::inspect::InspectState;
use super::lessons::LessonsState;
use super::tune::pins::Pins;
use super::tune::{Activity, TuneState};
use super::widgets;
use crate::catalogue;
use crate::coding::{METHOD, Method};
use crate::data::PATCH;
use crate::documents::Stage;
use crate::files::Source;
use crate::jobs::{Plan, Record};
use crate::settings::{Settings, Spec, Typed, Value, choices};
use crate::worker::{
    ClassifyingService, Event, InView, Inspection, InspectionService, Panes, PreviewPriority, PreviewService,
    Snapshot, TrainingRequest, TrainingService, TuningService, WhatIf, WhatIfRequest, WhatIfService, Worker,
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
        /// Read a lesson beside the view that it sets up.
        Lessons = "lessons",
    }
}

/// A message above the tab, which stays until it is dismissed or replaced.
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// If the data was refused until the user decides how to treat it, the label of each choice and the run
    /// that it starts.
    pub offers: Vec<(String, Plan)>,
}

/// The state that the views read: the live run, what each tab has set up, and the latest results of the
/// workers.
pub struct Workbench {
    pub tab: Tab,
    /// The state that the training run should be in.
    pub request: TrainingRequest,
    /// The latest state that the training worker has reported.
    pub snapshot: Option<Snapshot>,
    /// Counts the snapshots, so that views know when to renew their textures.
    pub snapshots_seen: u64,
    /// The run that the live one replaced, with the number by which the worker may still have it.
    pub previous_run: Option<(u64, Arc<Record>)>,
    /// The number of a run that was opened from a scene. The scene brings its own previous run, which must not
    /// be replaced when this run's first snapshot arrives.
    run_of_scene: u64,
    /// Whether the plots cover the whole run, and not only its present regime.
    pub shows_whole_run: bool,
    /// What other settings would give on the present atoms.
    what_if: WhatIf,
    last_what_if_request: Option<WhatIfRequest>,
    pub compare_state: CompareState,
    pub panes: Option<Panes>,
    pub in_view: InView,
    pub inspect_state: InspectState,
    pub inspection: Option<Inspection>,
    pub tune_state: TuneState,
    pub classify_state: ClassifyState,
    pub pins: Pins,
    pub lessons_state: LessonsState,
    pub notice: Option<Notice>,
    runs_started: u64,
    /// Whether `request` has changed since it was last sent.
    is_request_new: bool,
    training: Worker<TrainingService>,
    what_if_worker: Worker<WhatIfService>,
    preview: Worker<PreviewService>,
    inspector: Worker<InspectionService>,
    tuning: Worker<TuningService>,
    classifying: Worker<ClassifyingService>,
    /// Whether training was last told to wait. It waits so that the dictionary does not change while it is
    /// being inspected, and so that a sweep or a study has the cores to itself.
    is_held: bool,
}

impl Workbench {
    pub fn new(context: &egui::Context) -> Result<Self> {
        let preview_priority = PreviewPriority::default();
        let in_view = InView::default();
        let wake = |context: egui::Context| move || repaint_once(&context);
        let request = TrainingRequest::default();
        Ok(Self {
            tab: Tab::Train,
            request,
            snapshot: None,
            snapshots_seen: 0,
            previous_run: None,
            run_of_scene: 0,
            shows_whole_run: false,
            what_if: WhatIf::default(),
            last_what_if_request: None,
            compare_state: CompareState::default(),
            panes: None,
            in_view: in_view.clone(),
            inspect_state: InspectState::default(),
            inspection: None,
            tune_state: TuneState::default(),
            classify_state: ClassifyState::default(),
            pins: Pins::default(),
            lessons_state: LessonsState::default(),
            is_held: false,
            notice: None,
            runs_started: 0,
            is_request_new: false,
            training: Worker::spawn(
                TrainingService::new(Arc::clone(&preview_priority)),
                wake(context.clone()),
            )?,
            preview: Worker::spawn(PreviewService::new(preview_priority, in_view), wake(context.clone()))?,
            what_if_worker: Worker::spawn(WhatIfService::default(), wake(context.clone()))?,
            tuning: Worker::spawn(TuningService::default(), wake(context.clone()))?,
            classifying: Worker::spawn(ClassifyingService::default(), wake(context.clone()))?,
            inspector: Worker::spawn(InspectionService::default(), wake(context.clone()))?,
        })
    }

    /// Returns the settings of the step that is shown, which are earlier ones while the run is rewound.
    pub fn settings(&self) -> &Settings {
        self.snapshot
            .as_ref()
            .filter(|_| self.is_rewound())
            .map_or(&self.request.plan.settings, |snapshot| &snapshot.model().settings)
    }

    /// Returns which view of the live run fills the window. It is `None` in the Tune and Classify tabs, and for
    /// the list of lessons.
    pub fn stage(&self) -> Option<Stage> {
        match self.tab {
            Tab::Train => Some(Stage::Train),
            Tab::Compare => Some(Stage::Compare),
            Tab::Inspect => Some(if self.inspect_state.shows_plane { Stage::Plane } else { Stage::Inspect }),
            Tab::Tune | Tab::Classify => None,
            Tab::Lessons => self.lessons_state.page().map(|(_, page)| page.show),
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

    /// Returns whether the run has reached the requested step, or has failed and can get no further.
    pub fn has_reached_goal(&self) -> bool {
        let is_there = |snapshot: &Snapshot| {
            self.request.goal.is_none_or(|goal| goal.max(snapshot.first_step) == snapshot.steps())
                || snapshot.failure.is_some()
        };
        !self.is_loading() && self.snapshot.as_ref().is_some_and(is_there)
    }

    /// Returns the current settings, without those that suit only the current data. For example, the window
    /// length of a long signal would not suit images as a patch size.
    pub fn settings_for_other_data(&self) -> Settings {
        let mut settings = self.settings().clone();
        if self
            .snapshot
            .as_ref()
            .is_some_and(|snapshot| snapshot.model().shape.is_none_or(|shape| shape.height == 1))
        {
            settings.reset(&PATCH.spec);
        }
        // How the user chose to treat the faults of one data set, such as outliers, does not carry over to the
        // next.
        for spec in catalogue::safeguards() {
            settings.reset(spec);
        }
        settings
    }

    /// Returns the input files of all the runs and tabs, which an export must never overwrite.
    pub fn files_in_use(&self) -> Vec<PathBuf> {
        let runs = self
            .snapshot
            .iter()
            .map(|snapshot| &snapshot.record)
            .chain(self.previous_run.iter().map(|(_, record)| record))
            .chain(self.pins.all.iter().map(|pin| &pin.record));
        let sources =
            runs.flat_map(|record| record.saved.sources.iter().chain(&record.saved.provenance.first_atoms));
        sources
            .chain(self.compare_state.sources())
            .chain([&self.classify_state.source])
            .filter_map(Source::path)
            .map(PathBuf::from)
            .collect()
    }

    /// Returns whether a run has been requested whose first snapshot has not arrived yet.
    pub fn is_loading(&self) -> bool {
        self.snapshot.as_ref().is_none_or(|snapshot| snapshot.run != self.request.run)
    }

    /// Collects the workers' outputs and events, and returns whether there is a new snapshot of the run.
    pub fn collect(&mut self) -> bool {
        let snapshot = self.training.newest();
        let has_moved = snapshot.is_some();
        if let Some(snapshot) = snapshot {
            self.receive(snapshot);
        }
        self.panes = self.preview.newest().or(self.panes.take());
        if let Some(what_if) = self.what_if_worker.newest() {
            self.what_if = what_if;
        }
        self.inspection = self.inspector.newest().or(self.inspection.take());
        if let Some(answer) = self.tuning.newest()
            && let Err(error) = self.tune_state.receive(answer)
        {
            self.report(error);
        }
        if let Some(answer) = self.classifying.newest() {
            self.classify_state.receive(answer);
        }
        let workers = [
            self.training.events(),
            self.what_if_worker.events(),
            self.preview.events(),
            self.inspector.events(),
        ];
        for event in workers.into_iter().chain([self.tuning.events(), self.classifying.events()]).flatten() {
            match event {
                Event::Failed(error) => self.report(error),
                Event::Refused(run, error) => {
                    let offers = offers(&error, &self.request.plan);
                    match &self.snapshot {
                        _ if run != self.request.run => continue,
                        Some(snapshot) => self
                            .request
                            .switch_to(snapshot.run, Plan::continuing(Arc::clone(&snapshot.latest))),
                        // There is no earlier run to go back to, so the default run starts.
                        None => self.start(Plan::default()),
                    }
                    self.notice = Some(Notice { text: error.to_string(), is_error: true, offers });
                    self.is_request_new = true;
                }
            }
        }
        has_moved
    }

    fn receive(&mut self, snapshot: Snapshot) {
        if self.snapshot.as_ref().is_none_or(|old| old.run != snapshot.run) {
            let is_of_scene = self.run_of_scene == snapshot.run;
            self.run_of_scene = 0;
            if let Some(old) = self.snapshot.take().filter(|_| !is_of_scene) {
                self.previous_run = Some((old.run, old.latest));
            }
            if self.notice.is_none() && !snapshot.loaded.warnings.is_empty() {
                self.tell(snapshot.loaded.warnings.join("\n"));
            }
        }
        if snapshot.run == self.request.run {
            // The data or a file of atoms can fix the patch size or the number of atoms, so the request takes
            // those settings from the run.
            self.request.plan.settings = self
                .request
                .plan
                .settings
                .clone()
                .overlaid(&snapshot.model().settings.only(&catalogue::shape()));
        }
        self.snapshot = Some(snapshot);
        self.snapshots_seen += 1;
    }

    /// Starts a run of `plan`. A saved model starts paused, so that it does not change while it is being looked
    /// at.
    pub fn open(&mut self, plan: Plan) {
        self.request.playing = plan.saved().is_none();
        self.start(plan);
    }

    /// Makes `record` the previous run of the run that has just been opened from a scene.
    pub fn offer_as_previous(&mut self, record: Arc<Record>) {
        self.runs_started += 1;
        self.previous_run = Some((self.runs_started, record));
        self.run_of_scene = self.request.run;
    }

    /// Sends each worker a new request, if what is wanted from it has changed.
    pub fn send_requests(&mut self) {
        let stage = self.stage();
        let settings = self.settings().clone();
        let is_timing = matches!(self.tab, Tab::Tune | Tab::Classify)
            || matches!(self.tune_state.activity, Activity::Sweeping | Activity::Searching);
        let is_held = is_timing || matches!(stage, Some(Stage::Inspect | Stage::Plane));
        if self.is_request_new || self.is_held != is_held {
            self.is_request_new = false;
            self.is_held = is_held;
            self.training.request(TrainingRequest {
                playing: self.request.playing && !is_held,
                ..self.request.clone()
            });
        }
        self.ask_what_if();
        let live = self.snapshot.as_ref().filter(|_| self.tab != Tab::Lessons || self.has_reached_goal());
        if let Some(request) = self.compare_state.next_request(
            live.filter(|_| stage == Some(Stage::Compare)),
            &settings,
            self.panes.as_ref(),
        ) {
            self.preview.request(request);
        }
        if let Some(live) = live.filter(|_| stage == Some(Stage::Inspect))
            && let Some(request) =
                self.inspect_state.next_request(live, &settings, self.compare_state.image(live))
        {
            self.inspector.request(request);
        }
        if let Some(live) = live.filter(|_| self.tab == Tab::Tune) {
            if !self.is_loading() {
                self.tune_state.start_if_empty(live, &settings);
            }
            self.tune_state.keep_estimating(live, &settings);
        }
        if let Some(request) = self.classify_state.next_request(self.tab == Tab::Classify) {
            self.classifying.request(request);
        }
        if let Some(request) = self.tune_state.unsent.take() {
            self.tuning.request(request);
        }
    }
}

/// Asks for one repaint. egui paints twice for a request with no delay, which under software rendering takes
/// the cores from the workers.
fn repaint_once(context: &egui::Context) {
    context.request_repaint_after(Duration::from_millis(1));
}

/// Returns a copy of `settings` in which `spec` is set to `value`, or is reset if that is `None`.
pub fn with_setting(settings: &Settings, spec: &'static Spec, value: Option<Value>) -> Result<Settings> {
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

/// If `error` asks the user to make a choice, returns each option's label and the refused `plan` with that
/// option set.
fn offers(error: &Error, plan: &Plan) -> Vec<(String, Plan)> {
    let Error::NeedsDecision { setting, choices, .. } = error else { return Vec::new() };
    let offer = |&(value, _): &(&'static str, &str)| {
        let settings = with_setting(&plan.settings, setting, Some(Value::Choice(value))).ok()?;
        Some((widgets::capitalized(value), Plan { settings, ..plan.clone() }))
    };
    choices.iter().filter_map(offer).collect()
}
