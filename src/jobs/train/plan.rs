//! What a run is to be, before anything is read.

use std::sync::Arc;

use super::Record;
use crate::catalogue;
use crate::files::{Saved, Source};
use crate::settings::{Settings, Spec};

/// Where a run's first atoms come from.
#[derive(Debug, Clone)]
pub enum Origin {
    /// The `start` setting.
    Fresh,
    /// A model's atoms or a bare table of them, and nothing else of that file.
    Atoms(Source),
    /// An earlier run, which goes on where it stopped.
    Resumed(Arc<Record>),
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
        Self::going_on(Arc::new(saved.into()))
    }

    /// The same for a run with a past.
    pub fn going_on(record: Arc<Record>) -> Self {
        let Saved { sources, model, .. } = &record.saved;
        Self { sources: sources.clone(), settings: model.settings.clone(), origin: Origin::Resumed(record) }
    }

    /// The same run from its beginning.
    pub fn afresh(&self) -> Self {
        let first_atoms =
            |saved: &Saved| saved.lineage.first_atoms.clone().map_or(Origin::Fresh, Origin::Atoms);
        Self { origin: self.saved().map_or_else(|| self.origin.clone(), first_atoms), ..self.clone() }
    }

    /// The run that it resumes.
    pub fn saved(&self) -> Option<&Saved> {
        match &self.origin {
            Origin::Resumed(record) => Some(&record.saved),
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
