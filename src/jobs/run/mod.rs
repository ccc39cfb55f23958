//! A run of training: its plan, its data, and what is kept of its past.

mod checkpoint_file;
mod checkpoints;
mod curves;
mod history;
mod loading;
mod measurement;
mod plan;
mod record;
mod rewind;
mod slow;
mod steering;
mod training;

pub use checkpoint_file::CheckpointFile;
pub(super) use checkpoints::Checkpoint;
pub use curves::Curves;
pub use history::{History, Mark};
pub use loading::Loaded;
pub use measurement::{Measurement, Probe};
pub use plan::{Origin, Plan};
pub use record::{Past, Record};
pub use slow::HalfStep;
pub use steering::Steering;
pub use training::Training;
