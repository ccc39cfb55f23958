//! The jobs that the window and the commands share. Each advances a step at a time.

mod encoding;
mod loading;
mod measurement;
mod plan;
mod preset;
mod restore;
mod stopping;
mod tiles;
mod training;

pub use encoding::Encoding;
pub use loading::Preview;
pub use measurement::{AtomDetail, Measurement, Probe};
pub use plan::{Origin, Plan};
pub use preset::Preset;
pub use restore::{Atoms, Comparison, DROPPED, Damage, ERROR_SCALE, Entrant, NOISE, Outcome, Problem, Task};
pub use stopping::{Limit, Stopping};
pub use tiles::Tiles;
pub use training::Training;
