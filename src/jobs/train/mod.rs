//! A training run: its plan, its data, its history, and the job that steps it.

mod checkpoints;
mod fitting;
mod history;
mod loading;
mod measurement;
mod plan;
mod record;
mod rewind;
mod settings_change;
mod slow;
mod training;

pub use checkpoints::Checkpoint;
pub use fitting::Fitting;
pub use history::{LearningCurves, Mark};
pub use loading::DataSummary;
pub use measurement::{AtomDetail, Measurement, Probe};
pub use plan::{Origin, Plan};
pub use record::{Record, RunHistory};
pub use settings_change::SettingsChange;
pub use slow::HalfStep;
pub use training::Training;
