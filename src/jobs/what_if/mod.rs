//! What other settings would give on a run's present atoms, for tuning by eye.

mod descent;
mod sample;
mod sensitivity;

pub use descent::Descent;
pub use sample::{Rebuilt, Sample};
pub use sensitivity::{Sensitivity, Span, Tried};
