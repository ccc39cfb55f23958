//! The description of a training run, before any data is read.

use std::sync::Arc;

use super::Record;
use crate::catalogue;
use crate::files::{SavedModel, Source};
use crate::settings::{Settings, Spec};

/// Where a run's initial atoms come from.
#[derive(Debug, Clone)]
pub enum Origin {
    /// They are made as the `start` setting says.
    Fresh,
    /// They are read from a model or a table of atoms. Nothing else in that file is used.
    Atoms(Source),
    /// They are those of an earlier run, which resumes where it stopped.
    Resumed(Arc<Record>),
}

/// A run's data, initial atoms and settings. The default plan learns from the bundled photographs.
#[derive(Debug, Clone)]
pub struct Plan {
    /// The data to learn from.
    pub sources: Vec<Source>,
    /// Where the initial atoms come from.
    pub origin: Origin,
    /// The settings of the preprocessing, the coder and the dictionary update.
    pub settings: Settings,
}

impl Default for Plan {
    fn default() -> Self {
        Self { sources: Source::default_samples(), origin: Origin::Fresh, settings: Settings::default() }
    }
}

impl Plan {
    /// A plan that resumes a saved run, with that run's own data and settings.
    pub fn resuming(saved: SavedModel) -> Self {
        Self::continuing(Arc::new(saved.into()))
    }

    /// Like [`resuming`](Self::resuming), but the run also keeps its history.
    pub fn continuing(record: Arc<Record>) -> Self {
        let SavedModel { sources, model, .. } = &record.saved;
        Self { sources: sources.clone(), settings: model.settings.clone(), origin: Origin::Resumed(record) }
    }

    /// A plan that starts the same run again from its first step.
    pub fn restarted(&self) -> Self {
        let first_atoms =
            |saved: &SavedModel| saved.provenance.first_atoms.clone().map_or(Origin::Fresh, Origin::Atoms);
        Self { origin: self.saved().map_or_else(|| self.origin.clone(), first_atoms), ..self.clone() }
    }

    /// The saved run that this plan resumes, if it resumes one.
    pub fn saved(&self) -> Option<&SavedModel> {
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
