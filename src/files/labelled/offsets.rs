//! Converting examples to single precision without losing the detail of a column that has a large offset.

use ndarray::{Array2, ArrayView1};

/// A column whose offset is this many times its spread would keep under three digits of that spread in single
/// precision.
const LARGE_OFFSET: f64 = 1e4;
const ROWS_EXAMINED: usize = 255;

/// The offset that is subtracted from each column, which is 0 for most. Shifting a column does not affect any
/// classifier, as long as the training and the test examples are shifted alike.
#[derive(Default)]
pub struct Offsets(Vec<f64>);

impl Offsets {
    /// Subtracts the offsets and converts to single precision. The offsets are measured on the first table
    /// that is given, and reused for later ones.
    pub fn narrow(&mut self, table: &Array2<f64>) -> Array2<f32> {
        if self.0.is_empty() {
            self.0 = table.columns().into_iter().map(large_offset).collect();
        }
        let offsets = |column: usize| self.0.get(column).copied().unwrap_or_default();
        Array2::from_shape_fn(table.dim(), |(row, column)| (table[[row, column]] - offsets(column)) as f32)
    }
}

/// The column's median if that is large beside its interquartile range, and otherwise 0.
fn large_offset(column: ArrayView1<'_, f64>) -> f64 {
    let mut cells: Vec<f64> = column.iter().take(ROWS_EXAMINED).copied().collect();
    cells.sort_unstable_by(f64::total_cmp);
    let [low, median, high] =
        [1, 2, 3].map(|quarters| cells.get(cells.len() * quarters / 4).copied().unwrap_or_default());
    // A column that is mostly one value, as the white border of an image is, loses nothing.
    if high > low && median.abs() > LARGE_OFFSET * (high - low) { median } else { 0.0 }
}
