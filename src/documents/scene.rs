//! Scenes, which save everything that the window shows: its runs, and the state of its views.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::catalogue::{self, Defaults};
use crate::error::require;
use crate::files::{self, SavedModel};
use crate::jobs::{Checkpoint, LearningCurves, Record, RunHistory};
use crate::{Error, Result};

/// The most bytes of checkpoints that a scene stores for the current run. A scene is saved often, so it must stay
/// small.
const BYTES_OF_CHECKPOINTS: usize = 12 << 20;

/// JSON pointers to the settings in the view that need the scene's stored defaults. The settings of panes and coders do
/// not, because they override those of a run, which stores its own defaults.
const SETTINGS_IN_VIEW: [&str; 3] =
    ["/study/plane/settings", "/sweep/grid/settings", "/classify/study/settings"];

/// What a scene file holds.
#[derive(Debug, Clone)]
pub struct Scene {
    /// The runs. The first is the current one, and `view` says what the others are for.
    pub runs: Vec<Arc<Record>>,
    /// The window's own state; null for a scene that a command wrote.
    pub view: Json,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    runs: Vec<StoredRun>,
    view: Json,
    #[serde(default = "Defaults::version_1")]
    defaults: Defaults,
}

/// One run's entry in a scene file. The file's list of models holds each run in turn: first its checkpoints, and then
/// its current state.
#[derive(Serialize, Deserialize)]
struct StoredRun {
    history: LearningCurves,
    seconds: f64,
    /// The training time at each checkpoint. The field's name is part of the file format.
    moments: Vec<f64>,
}

impl Scene {
    /// A scene that holds one run, with the window's default view.
    pub fn of(record: Arc<Record>) -> Self {
        Self { runs: vec![record], view: Json::Null }
    }

    /// Whether `path` is a scene or a model, and not data.
    pub(crate) fn is_at(path: &Path) -> bool {
        files::is_scene(path) || files::is_model(path)
    }

    /// Reads a scene. A model file is read as a scene with one run.
    pub fn read(path: &Path) -> Result<Self> {
        if !files::is_scene(path) {
            return Ok(Self::of(Arc::new(files::read_model(path)?.into())));
        }
        let (models, Stored { runs, mut view, defaults }) = files::read_scene(path)?;
        for place in SETTINGS_IN_VIEW {
            // Settings that cannot be parsed are left as they are, for the window to report.
            if let Some(stored) = view.pointer_mut(place)
                && let Ok(catalogue::Stored(chosen)) = catalogue::Stored::deserialize(&*stored)
            {
                *stored = json!(defaults.kept_in(&chosen));
            }
        }
        let is_whole =
            !runs.is_empty() && models.len() == runs.iter().map(|run| run.moments.len() + 1).sum::<usize>();
        require!(is_whole, "{}", Error::in_file(path, "a part of it is missing: copy it again"));
        let mut models = models.into_iter();
        let record = |StoredRun { history, seconds, moments }| {
            let mut past = RunHistory { history, seconds, ..RunHistory::default() };
            let checkpoint = |(seconds, SavedModel { model, progress, .. })| {
                Arc::new(Checkpoint { model, progress, seconds })
            };
            past.checkpoints.0 = moments.into_iter().zip(&mut models).map(checkpoint).collect();
            Arc::new(Record { saved: models.next().expect("they were counted"), past })
        };
        Ok(Self { runs: runs.into_iter().map(record).collect(), view })
    }

    /// Writes the scene. Any old file stays intact until the new one is completely on the disk.
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut models = Vec::new();
        let mut runs = Vec::new();
        for (index, Record { saved, past }) in self.runs.iter().map(Arc::as_ref).enumerate() {
            let mut checkpoints = past.checkpoints.clone();
            checkpoints.0.retain(|checkpoint| checkpoint.progress.steps < saved.progress.steps);
            checkpoints.thin_to(if index == 0 { BYTES_OF_CHECKPOINTS } else { 0 });
            models.extend(checkpoints.0.iter().map(|checkpoint| SavedModel {
                progress: checkpoint.progress.clone(),
                ..checkpoint.model.clone().into()
            }));
            models.push(saved.clone());
            let moments = checkpoints.0.iter().map(|checkpoint| checkpoint.seconds).collect();
            runs.push(StoredRun { history: past.history.clone(), seconds: past.seconds, moments });
        }
        files::write_scene(
            path,
            &models,
            &Stored { runs, view: self.view.clone(), defaults: Defaults::current() },
        )
    }
}
