//! Tuning: sweeps over settings, and searches for one.

mod find;
mod folder;
mod results;
mod runner;
mod sweep;
mod sweeping;
mod varied;

pub(super) use find::lambda_for;
pub use find::{Goal, Search, SearchResult};
pub use folder::SweepFolder;
pub use results::{Cell, Group, Results, Status};
pub use runner::Runner;
pub(super) use runner::code_and_score;
pub use sweep::{Grid, Sweep};
pub use sweeping::Sweeping;
pub use varied::{Steps, Varied};
