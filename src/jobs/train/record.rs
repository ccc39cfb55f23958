//! The state of a run without its data. This is what a scene stores, and what exports are made from.

use super::LearningCurves;
use super::checkpoints::Checkpoints;
use crate::files::SavedModel;

/// A run's history: its learning curves, its checkpoints and the time that it has taken.
#[derive(Debug, Clone, Default)]
pub struct RunHistory {
    /// The learning curves and their marks.
    pub history: LearningCurves,
    pub(crate) checkpoints: Checkpoints,
    /// The time spent training, not counting the time spent on measurements.
    pub seconds: f64,
}

/// A run's current state and its history.
#[derive(Debug, Clone)]
pub struct Record {
    /// Everything that is needed to resume the run.
    pub saved: SavedModel,
    /// The run's history. It is empty for a run that was read from a model file.
    pub past: RunHistory,
}

impl Record {
    /// A copy that keeps the learning curves but drops the checkpoints, which take most of the memory.
    pub fn without_checkpoints(&self) -> Self {
        Self {
            saved: self.saved.clone(),
            past: RunHistory { checkpoints: Checkpoints::default(), ..self.past.clone() },
        }
    }
}

impl From<SavedModel> for Record {
    fn from(saved: SavedModel) -> Self {
        Self { saved, past: RunHistory::default() }
    }
}
