//! The few vector kernels, and the rule that keeps threaded sums repeatable.

mod adam;
mod blocks;
mod dense;
mod kernels;
mod lanes;
mod panels;
mod storage;
mod summary;

pub use adam::Adam;
pub use blocks::{block_length, map_blocks, map_row_blocks};
pub use dense::{Factor, eigenvectors, parallel_product, product, spectral_functions};
pub use kernels::{
    Start, add_scaled, combine, combine_in_order, dot, dots, energy, first_not_finite, largest_magnitude,
    normalize, sum, unit_rows,
};
pub(crate) use lanes::vectorized;
pub use lanes::{Argmax, INSTRUCTIONS, Lanes, Vector, outlined, vector_count};
pub use panels::Panels;
pub use storage::{Buffer, PADDING, Rows, padded, row, row_mut};
pub use summary::{best, checksum, column_moments};
