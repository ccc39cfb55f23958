//! Plots and sentences about what the jobs have computed. The window shows them, and exports write them.

mod classification;
mod comparison;
mod descent;
mod fairness;
mod sweep;
mod trace_plots;
mod trace_sentences;
mod training;

pub use comparison::Compared;
pub use fairness::{Label, differences};
pub use training::Curves;
