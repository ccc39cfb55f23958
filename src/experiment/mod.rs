//! The jobs that the window and the commands share. Each advances a step at a time.

mod comparison;
mod encoding;
mod loading;
mod measurement;
mod plan;
mod preset;
mod rebuild;
mod stopping;
mod tiles;
mod training;

pub use comparison::{Comparison, ERROR_SCALE, Entrant, Outcome};
pub use encoding::Encoding;
pub use loading::Preview;
pub use measurement::{AtomDetail, Measurement, Probe};
pub use plan::{Origin, Plan};
pub use preset::Preset;
pub use stopping::{Limit, Stopping};
pub use tiles::Tiles;
pub use training::Training;
