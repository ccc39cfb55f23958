//! Rebuilding, denoising and inpainting an image from the codes of its patches.

mod comparison;
mod conditioning;
mod outcome;
mod part;
mod patch_coder;
mod problem;
mod rebuild;
mod recipe;
mod residual;

pub use comparison::{Atoms, Comparison, Entrant};
pub use outcome::Outcome;
pub use part::Part;
pub use problem::{Damage, Problem, Task};
