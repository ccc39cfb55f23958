//! All that the window shows: its runs, and how it is set up.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::run::Checkpoint;
use super::{History, Lesson, Past, Plan, Record, SweepFolder};
use crate::catalogue::{self, Defaults};
use crate::error::require;
use crate::files::{self, Listing, Reading, Saved, Source};
use crate::settings::Settings;
use crate::{Error, Result};

/// The memory that the moments stored of one run may take. A scene is saved often, so it must stay small.
const BYTES_OF_CHECKPOINTS: usize = 12 << 20;

/// The window's settings that stand alone. Those of panes and coders lie over the run's, which keeps its own defaults.
const SETTINGS_IN_VIEW: [&str; 3] =
    ["/study/plane/settings", "/sweep/grid/settings", "/classify/study/settings"];

/// What a scene file holds.
#[derive(Debug, Clone)]
pub struct Scene {
    /// The first is the one on show. The view says what the others are.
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

/// Its models follow those of the run before: one for each moment, and then the run as it stands.
#[derive(Serialize, Deserialize)]
struct StoredRun {
    history: History,
    seconds: f64,
    /// The seconds of each.
    moments: Vec<f64>,
}

impl Scene {
    /// One run, as the window first shows it.
    pub fn of(record: Arc<Record>) -> Self {
        Self { runs: vec![record], view: Json::Null }
    }

    /// Whether `path` is a scene or a model, as against data.
    pub(crate) fn is_at(path: &Path) -> bool {
        files::is_scene(path) || files::is_model(path)
    }

    /// Reads a scene, or a model as the scene of its run.
    pub fn read(path: &Path) -> Result<Self> {
        if !files::is_scene(path) {
            return Ok(Self::of(Arc::new(files::read_model(path)?.into())));
        }
        let (models, Stored { runs, mut view, defaults }) = files::read_scene(path)?;
        for place in SETTINGS_IN_VIEW {
            // What cannot be read is left for the window to report.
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
            let mut past = Past { history, seconds, ..Past::default() };
            let moment =
                |(seconds, Saved { model, progress, .. })| Arc::new(Checkpoint { model, progress, seconds });
            past.checkpoints.0 = moments.into_iter().zip(&mut models).map(moment).collect();
            Arc::new(Record { saved: models.next().expect("they were counted"), past })
        };
        Ok(Self { runs: runs.into_iter().map(record).collect(), view })
    }

    /// Writes it. The old file stays whole until the new one is on the disk.
    pub fn write(&self, path: &Path) -> Result<()> {
        let (mut models, mut runs) = (Vec::new(), Vec::new());
        for (index, Record { saved, past }) in self.runs.iter().map(Arc::as_ref).enumerate() {
            let mut checkpoints = past.checkpoints.clone();
            checkpoints.0.retain(|moment| moment.progress.steps < saved.progress.steps);
            checkpoints.thin_to(if index == 0 { BYTES_OF_CHECKPOINTS } else { 0 });
            models.extend(
                checkpoints
                    .0
                    .iter()
                    .map(|moment| Saved { progress: moment.progress.clone(), ..moment.model.clone().into() }),
            );
            models.push(saved.clone());
            let moments = checkpoints.0.iter().map(|moment| moment.seconds).collect();
            runs.push(StoredRun { history: past.history.clone(), seconds: past.seconds, moments });
        }
        files::write_scene(
            path,
            &models,
            &Stored { runs, view: self.view.clone(), defaults: Defaults::current() },
        )
    }
}

/// What some files that are opened together come to.
#[derive(Debug, Clone, Default)]
pub struct Opening {
    /// The run to show.
    pub plan: Plan,
    /// If a scene was among them.
    pub scene: Option<Scene>,
    /// If a lesson was, and nothing else.
    pub lesson: Option<Lesson>,
    /// If a sweep's folder was, and nothing else.
    pub sweep: Option<PathBuf>,
    /// If they were opened as labelled data.
    pub labelled: Option<Source>,
    /// What the user should know.
    pub note: Option<String>,
}

impl From<Plan> for Opening {
    fn from(plan: Plan) -> Self {
        Self { plan, ..Self::default() }
    }
}

impl Opening {
    /// Whether none of these is a model, a scene, a lesson or a sweep.
    pub(crate) fn is_data(paths: &[PathBuf]) -> bool {
        !paths.iter().any(|path| {
            Scene::is_at(path) || files::extension(path) == "toml" || SweepFolder::at(path).is_some()
        })
    }

    /// As [`of`](Self::of), but data is taken to be labelled. Several files of one set stand for their folder.
    pub fn for_classifying(paths: &[PathBuf], reading: &Reading, settings: &Settings) -> Result<Self> {
        let path = match paths {
            [only] if Self::is_data(paths) => only,
            [first, ..] if Self::is_data(paths) => {
                first.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
            }
            _ => return Self::of(paths, reading, settings),
        };
        Ok(Self { labelled: Some(Source::named(path, reading)?), ..Self::of(&[], reading, settings)? })
    }

    /// A model or a scene goes on, with any data among the files, and data alone starts a run with
    /// `settings`. A run on patches whose images are gone gets the samples.
    pub fn of(paths: &[PathBuf], reading: &Reading, settings: &Settings) -> Result<Self> {
        if let [only] = paths
            && files::extension(only) == "toml"
        {
            return Ok(Self { lesson: Some(Lesson::open(only)?), ..Self::default() });
        }
        if let [only] = paths
            && let Some(folder) = SweepFolder::at(only)
        {
            return Ok(Self { sweep: Some(folder.to_owned()), ..Self::default() });
        }
        let (scenes, data): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| Scene::is_at(path));
        require!(
            scenes.len() < 2,
            "{} of these files are models or scenes: open one at a time",
            scenes.len()
        );
        let (listing, scene) =
            (Listing::of(&data, reading)?, scenes.first().map(|path| Scene::read(path)).transpose()?);
        let mut note = listing.note();
        let mut plan = match &scene {
            Some(scene) => Plan::going_on(Arc::clone(&scene.runs[0])),
            None => Plan { settings: settings.clone(), ..Plan::default() },
        };
        plan.sources = Source::reread(&plan.sources, reading);
        let gone = plan.sources.iter().filter_map(Source::path).find(|path| !path.exists());
        if !data.is_empty() {
            plan.sources = listing.sources;
        } else if let Some(gone) = gone {
            let problem = format!("its data, {}, is gone", gone.display());
            let is_of_images =
                plan.saved().and_then(|saved| saved.model.shape).is_some_and(|shape| shape.height > 1);
            require!(
                is_of_images,
                "{}: {problem}: put that beside it, or open the two together",
                scenes[0].display()
            );
            (plan.sources, note) = (
                Source::default_samples(),
                Some(format!("{problem}, so it has the bundled photographs instead")),
            );
        }
        Ok(Self {
            plan,
            scene: scene.filter(|_| files::is_scene(&scenes[0])),
            lesson: None,
            sweep: None,
            labelled: None,
            note,
        })
    }
}
