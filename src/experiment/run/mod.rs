//! A run of training: its plan, its data, and what is kept of its past.

mod checkpoints;
mod curves;
mod history;
mod loading;
mod measurement;
mod plan;
mod record;
mod reel;
mod rewind;
mod slow;
mod steering;
mod training;

pub use checkpoints::Checkpoints;
pub use curves::Curves;
pub use history::{History, Mark};
pub use loading::Loaded;
pub use measurement::{Measurement, Probe};
pub use plan::{Origin, Plan};
pub use record::{Past, Record};
pub(super) use reel::Moment;
pub use slow::HalfStep;
pub use steering::Steering;
pub use training::Training;
