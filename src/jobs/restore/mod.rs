//! Rebuilding, denoising and inpainting an image from the codes of its patches.

mod comparison;
mod conditioning;
mod crop;
mod defaults;
mod outcome;
mod passes;
mod patch_coder;
mod problem;
mod rebuild;
mod residual;
mod trials;

pub use comparison::{Atoms, Comparison, Entrant};
pub use crop::Crop;
pub use outcome::Outcome;
pub use patch_coder::K_OR_ZERO;
pub use problem::{Degradation, Problem, Task};
