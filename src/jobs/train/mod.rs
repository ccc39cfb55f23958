//! A training run: its plan, its data, its history, and the job that steps it.

mod checkpoints;
mod fitting;
mod history;
mod loading;
mod measurement;
mod plan;
mod record;
mod rewind;
mod slow;
mod steering;
mod training;

pub use checkpoints::Checkpoint;
pub use fitting::Fitting;
pub use history::{History, Mark};
pub use loading::Loaded;
pub use measurement::{AtomDetail, Measurement, Probe};
pub use plan::{Origin, Plan};
pub use record::{Past, Record};
pub use slow::HalfStep;
pub use steering::Steering;
pub use training::Training;
