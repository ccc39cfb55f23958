//! Saving the window's state as a scene, and restoring it.
//!
//! The JSON keys here, and the serialised field names of the structs that are stored under them, are part of
//! the scene file format and must not change.

use std::sync::Arc;

use egui::Theme;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::App;
use super::compare::CompareState;
use super::tune::pins::{Pin, Pins};
use super::workbench::Tab;
use super::{classify, tune};
use crate::documents::{Lesson, Opening, Scene};
use crate::files::{SavedModel, Source};
use crate::jobs::Record;
use crate::{Error, Result};

impl App {
    /// Captures the window's state, or returns `None` if no run has started yet.
    pub(super) fn scene(&self) -> Option<Scene> {
        let workbench = &self.workbench;
        let mut runs = vec![Arc::clone(&workbench.snapshot.as_ref()?.latest)];
        let mut place = |record: Arc<Record>| {
            runs.push(record);
            runs.len() - 1
        };
        let view = json!({
            "tab": workbench.tab,
            "is_light": self.context.theme() == Theme::Light,
            "zoom": self.presenting.unwrap_or(self.context.zoom_factor()),
            "shows_whole_run": workbench.shows_whole_run,
            "previous_run": workbench.previous_run.as_ref().map(|(_, record)| place(Arc::clone(record))),
            "setup": workbench.compare_state,
            "saved_dictionary": workbench.compare_state.saved.as_ref().map(|(name, model)| (name, place(Arc::new(SavedModel::from(model.clone()).into())))),
            "rewound_to": workbench.request.goal.filter(|_| workbench.is_rewound()),
            "is_slow": workbench.request.is_slow,
            "wants_baselines": workbench.request.wants_baselines,
            "study": workbench.inspect_state,
            "page": workbench.lessons_state.place,
            "own_lesson": workbench.lessons_state.own.as_ref().map(Source::file),
            "pins": workbench.pins.all.iter().map(|pin| (&pin.name, place(Arc::clone(&pin.record)))).collect::<Vec<_>>(),
            "tuner": workbench.tune_state,
            "sweep": workbench.tune_state.results.as_deref(),
            "look": self.disk.look,
            "tune": self.tune,
            "classify": workbench.classify_state,
            "train": self.train,
            "compare": self.compare,
        });
        Some(Scene { runs, view })
    }

    /// Opens labelled data, a sweep or a lesson in its tab. For anything else it starts the run, and then
    /// restores the window's state from the scene if there is one.
    pub(super) fn open(&mut self, Opening { plan, scene, lesson, sweep, labelled, note }: Opening) {
        if let Some(source) = labelled {
            self.workbench.show(Tab::Classify);
            return self.workbench.edit_classify(classify::Edit::Data(source));
        }
        if let Some(folder) = sweep {
            self.workbench.show(Tab::Tune);
            return self.workbench.edit_tune(tune::Edit::Watch(folder));
        }
        if let Some(lesson) = lesson {
            let place = self.workbench.lessons_state.add_own(lesson);
            return self.turn_to(Some(place));
        }
        if scene.is_some() {
            let outgoing = self.scene();
            self.disk.autosave.start_new_file(outgoing);
        }
        self.workbench.open(plan);
        if let Some(Err(error)) = scene.map(|scene| self.arrange(&scene)) {
            self.workbench.report(error);
        }
        if let Some(note) = note {
            self.workbench.tell(note);
        }
    }

    /// Restores the state of every tab from `scene`.
    fn arrange(&mut self, Scene { runs, view }: &Scene) -> Result<()> {
        let workbench = &mut self.workbench;
        let run = |index: usize| runs.get(index).cloned();
        workbench.tab = field(view, "tab")?.unwrap_or(workbench.tab);
        if let Some(is_light) = field(view, "is_light")? {
            self.context.set_theme(if is_light { Theme::Light } else { Theme::Dark });
        }
        self.context
            .set_zoom_factor(field(view, "zoom")?.unwrap_or(self.context.zoom_factor()).clamp(0.2, 5.0));
        workbench.shows_whole_run = field(view, "shows_whole_run")?.unwrap_or(true);
        if let Some(record) = field(view, "previous_run")?.and_then(run) {
            workbench.offer_as_previous(record);
        }
        let saved = field(view, "saved_dictionary")?
            .and_then(|(name, index)| Some((name, run(index)?.saved.model.clone())));
        workbench.compare_state.replace(field::<CompareState>(view, "setup")?.unwrap_or_default(), saved);
        let train = field(view, "train")?.unwrap_or_default();
        let compare = field(view, "compare")?.unwrap_or_default();
        self.disk.look = field(view, "look")?.unwrap_or_default();
        self.train = train;
        self.compare = compare;
        let pins: Vec<(String, usize)> = field(view, "pins")?.unwrap_or_default();
        workbench.pins = Pins {
            all: pins
                .into_iter()
                .filter_map(|(name, index)| Some(Pin { name, record: run(index)? }))
                .collect(),
            deleted: Vec::new(),
        };
        workbench.tune_state.replace(field(view, "tuner")?.unwrap_or_default());
        workbench.tune_state.results = field(view, "sweep")?.map(Arc::new);
        self.tune = field(view, "tune")?.unwrap_or_default();
        workbench.classify_state.replace(field(view, "classify")?.unwrap_or_default());
        workbench.request.goal = field(view, "rewound_to")?;
        workbench.request.is_slow = field(view, "is_slow")?.unwrap_or_default();
        workbench.request.wants_baselines = field(view, "wants_baselines")?.unwrap_or_default();
        workbench.inspect_state.replace(field(view, "study")?.unwrap_or_default());
        if let Some(path) = field::<Source>(view, "own_lesson")?.as_ref().and_then(Source::path) {
            workbench.lessons_state.add_own(Lesson::open(path)?);
        }
        workbench.lessons_state.place = field(view, "page")?;
        Ok(())
    }
}

/// Reads one key of a scene's view. It is `None` if the key is missing, as in a scene that a command wrote.
fn field<T: DeserializeOwned>(view: &Json, key: &str) -> Result<Option<T>> {
    serde_json::from_value(view[key].clone()).map_err(|error| {
        Error::Input(format!("the scene's run is open, but its `{key}` cannot be read: {error}"))
    })
}
