//! What a run is to be, before anything is read.

use std::path::PathBuf;
use std::sync::Arc;

use crate::error::require;
use crate::files::{self, Saved, Source};
use crate::learning::catalogue;
use crate::settings::{Settings, Spec};
use crate::{Error, Result};

/// Where a run's first atoms come from.
#[derive(Debug, Clone)]
pub enum Origin {
    /// The `start` setting.
    Fresh,
    /// A model's atoms or a bare table of them, and nothing else of that file.
    Atoms(PathBuf),
    /// A saved run, which goes on where it stopped.
    Resumed(Arc<Saved>),
}

/// A run's data, start and settings. By default it learns from the bundled photographs.
#[derive(Debug, Clone)]
pub struct Plan {
    /// What it learns from.
    pub sources: Vec<Source>,
    /// Where it starts.
    pub origin: Origin,
    /// How it learns.
    pub settings: Settings,
}

impl Default for Plan {
    fn default() -> Self {
        Self { sources: Source::default_samples(), origin: Origin::Fresh, settings: Settings::default() }
    }
}

impl Plan {
    /// A saved run, with its own data and settings.
    pub fn resuming(saved: Saved) -> Self {
        Self {
            sources: saved.sources.clone(),
            settings: saved.model.settings.clone(),
            origin: Origin::Resumed(Arc::new(saved)),
        }
    }

    /// What opening these files means: a model goes on, with any data among them, and data alone
    /// starts a run with `settings`. A model of patches whose data is gone gets the samples.
    pub fn opening(paths: &[PathBuf], settings: &Settings) -> Result<Self> {
        for path in paths {
            path.metadata().map_err(|error| Error::in_file(path, error))?;
        }
        let (models, data): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| files::is_model(path));
        require!(models.len() < 2, "{} of these files are models: open one at a time", models.len());
        let mut plan = match models.first() {
            Some(path) => Self::resuming(files::read_model(path)?),
            None => Self { settings: settings.clone(), ..Self::default() },
        };
        let is_gone = plan.sources.iter().filter_map(Source::path).any(|path| !path.exists());
        if !data.is_empty() {
            plan.sources = Source::list(&data, false)?;
        } else if is_gone
            && plan.saved().and_then(|saved| saved.model.shape).is_some_and(|shape| shape.height > 1)
        {
            plan.sources = Source::default_samples();
        }
        Ok(plan)
    }

    /// The run that it resumes.
    pub fn saved(&self) -> Option<&Saved> {
        match &self.origin {
            Origin::Resumed(saved) => Some(saved),
            Origin::Fresh | Origin::Atoms(_) => None,
        }
    }

    /// The settings that act on this run.
    pub fn settings_in_use(&self) -> Vec<&'static Spec> {
        catalogue::in_training(
            &self.settings,
            self.saved().is_some_and(|saved| saved.model.encoder.is_some()),
        )
    }
}
