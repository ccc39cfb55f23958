//! Deciding what to do with files that are opened together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Lesson, Scene};
use crate::Result;
use crate::error::require;
use crate::files::{self, Listing, ReadOptions, Source};
use crate::jobs::{Plan, SweepFolder};
use crate::settings::Settings;

/// What the window is to show for some files that are opened together.
#[derive(Debug, Clone, Default)]
pub struct Opening {
    /// The run to show.
    pub plan: Plan,
    /// The scene, if one of the files was a scene.
    pub scene: Option<Scene>,
    /// The lesson, if the only file was a lesson.
    pub lesson: Option<Lesson>,
    /// The sweep's folder, if the only path was a sweep.
    pub sweep: Option<PathBuf>,
    /// The labelled set, if the files were opened for classification.
    pub labelled: Option<Source>,
    /// A note for the user, for example that some files were skipped.
    pub note: Option<String>,
}

impl From<Plan> for Opening {
    fn from(plan: Plan) -> Self {
        Self { plan, ..Self::default() }
    }
}

impl Opening {
    /// Whether all the paths are data: none is a model, a scene, a lesson or a sweep.
    pub(crate) fn is_data(paths: &[PathBuf]) -> bool {
        !paths.iter().any(|path| {
            Scene::is_at(path) || files::extension(path) == "toml" || SweepFolder::at(path).is_some()
        })
    }

    /// Like [`of`](Self::of), but data is opened as a labelled set. If several data files are given, the folder that
    /// holds the first is opened.
    pub fn for_classifying(paths: &[PathBuf], reading: &ReadOptions, settings: &Settings) -> Result<Self> {
        let path = match paths {
            [only] if Self::is_data(paths) => only,
            [first, ..] if Self::is_data(paths) => {
                first.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new("."))
            }
            _ => return Self::of(paths, reading, settings),
        };
        Ok(Self { labelled: Some(Source::named(path, reading)?), ..Self::of(&[], reading, settings)? })
    }

    /// Decides what to show for `paths`.
    ///
    /// A model or a scene resumes its run, on any data files that are opened with it. Data files alone start a new run
    /// with `settings`. If a saved run's data no longer exists, a run on image patches continues on the bundled
    /// photographs, and any other run is an error.
    pub fn of(paths: &[PathBuf], reading: &ReadOptions, settings: &Settings) -> Result<Self> {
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
        let listing = Listing::of(&data, reading)?;
        let scene = scenes.first().map(|path| Scene::read(path)).transpose()?;
        let mut note = listing.note();
        let mut plan = match &scene {
            Some(scene) => Plan::continuing(Arc::clone(&scene.runs[0])),
            None => Plan { settings: settings.clone(), ..Plan::default() },
        };
        plan.sources = Source::reread(&plan.sources, reading);
        let missing = plan.sources.iter().filter_map(Source::path).find(|path| !path.exists());
        if !data.is_empty() {
            plan.sources = listing.sources;
        } else if let Some(missing) = missing {
            let problem = format!("its data, {}, is gone", missing.display());
            let is_of_images =
                plan.saved().and_then(|saved| saved.model.shape).is_some_and(|shape| shape.height > 1);
            require!(
                is_of_images,
                "{}: {problem}: put the data beside this file, or open the two together",
                scenes[0].display()
            );
            plan.sources = Source::default_samples();
            note = Some(format!("{problem}, so the run continues on the bundled photographs"));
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
