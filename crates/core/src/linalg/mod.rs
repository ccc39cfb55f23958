//! Linear algebra: vector kernels, matrix products, and threading whose results do not depend on the number of
//! threads.

mod blocks;
mod dense;
mod kernels;
mod lanes;
mod panels;
mod storage;
mod summary;

pub use crate::vectorized;
pub use blocks::{block_length, map_blocks, map_row_blocks};
pub(crate) use dense::{Cholesky, spectral_functions};
pub use dense::{eigenvectors, parallel_product, product};
pub(crate) use kernels::{Start, combine, combine_in_order, dots, largest_magnitude};
pub use kernels::{add_scaled, dot, energy, first_not_finite, normalize, sum, unit_rows};
pub(crate) use lanes::{Argmax, Lanes, PackedArgmax, Vector, vector_count};
pub use lanes::{INSTRUCTIONS, outlined};
pub(crate) use panels::Panels;
pub(crate) use storage::{Buffer, PADDING, Rows, padded};
pub use storage::{row, row_mut};
pub use summary::{argmax, checksum, column_moments};
