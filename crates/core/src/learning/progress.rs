//! How far a run has come.

use super::{AtomUsage, Statistics};
use crate::settings::Settings;

/// The settings that were in force from a step on.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// How many steps had been taken.
    pub step: usize,
    /// All the settings, not only those that changed.
    pub settings: Settings,
}

/// The state of a run besides its model. From this, its [`Model`](crate::Model) and its data, a run resumes exactly
/// as if it had never stopped.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Progress {
    /// Steps taken.
    pub steps: usize,
    /// Signals coded in those steps.
    pub signals_seen: usize,
    /// How much each atom is used.
    #[serde(rename = "upkeep")]
    pub atom_usage: AtomUsage,
    /// The `online` update's memory of earlier batches.
    #[serde(skip)]
    pub statistics: Option<Statistics>,
    /// The number of signals behind `statistics`, which sets how fast they fade.
    pub memory_age: usize,
    /// The first settings and each change to them, enough to replay the run.
    #[serde(skip)]
    pub changes: Vec<Change>,
}
