//! A run apart from its data: what a scene stores, and what is exported.

use super::History;
use super::checkpoints::Checkpoints;
use crate::files::Saved;

/// What is kept of a run's past.
#[derive(Debug, Clone, Default)]
pub struct Past {
    /// Its curves.
    pub history: History,
    pub(crate) checkpoints: Checkpoints,
    /// Spent in training, without measuring.
    pub seconds: f64,
}

/// A run as it stands, and how it got there.
#[derive(Debug, Clone)]
pub struct Record {
    /// All that it takes to go on.
    pub saved: Saved,
    /// Empty for a run that was read from a model.
    pub past: Past,
}

impl Record {
    /// The same with its curves, but with no moments to go back to, which take the memory.
    pub fn without_checkpoints(&self) -> Self {
        Self {
            saved: self.saved.clone(),
            past: Past { checkpoints: Checkpoints::default(), ..self.past.clone() },
        }
    }
}

impl From<Saved> for Record {
    fn from(saved: Saved) -> Self {
        Self { saved, past: Past::default() }
    }
}
