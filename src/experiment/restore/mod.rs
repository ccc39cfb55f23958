//! Rebuilding, denoising and inpainting a picture from the codes of its patches.

mod comparison;
mod patch_coder;
mod problem;
mod rebuild;
mod recipe;

pub use comparison::{Atoms, Comparison, ERROR_SCALE, Entrant, Outcome};
pub use problem::{DROPPED, Damage, NOISE, Problem, Task};
