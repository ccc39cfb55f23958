//! What the readers of tables report about a file, and what they are told in advance.

use std::collections::HashMap;

use ndarray::{Array2, ArrayD};

use crate::data::PatchShape;
use crate::files::values::SampleType;

/// A row with more samples than this is a recording. No message names its columns, so they get no labels.
const MOST_LABELLED_COLUMNS: usize = 1 << 20;

/// How a table was interpreted, and which other arrays and columns its file offers.
#[derive(Debug, Clone, Default)]
pub struct TableInfo {
    /// Its format and how that was read, as phrases to show to the user.
    pub notes: Vec<String>,
    /// A sentence for each part of the file that was skipped or changed, such as a column that was left out.
    pub warnings: Vec<String>,
    /// The arrays that [`ReadOptions::array`](crate::files::ReadOptions::array) may name.
    pub arrays: Vec<String>,
    /// The header's name for each column of the file.
    pub columns: Vec<String>,
    /// How a row is laid out, if the file holds a stack of images.
    pub image: Option<PatchShape>,
    /// The array's shape as it is stored, less any columns that are not read.
    pub shape: Vec<usize>,
    /// The type of the stored numbers.
    pub sample_type: SampleType,
    /// The x coordinate of each column that was read, if the header is made of numbers such as wavelengths.
    pub axis: Option<Vec<f64>>,
    /// For each column that was read, a name that `--columns` accepts: the header's, or else its
    /// number from 1 in the file. With `--transpose` they are the numbers of the file's rows. Rows
    /// of over a million samples have none.
    pub column_labels: Vec<String>,
    /// The axes of the stored array in the order in which the table's values run through them, from the
    /// slowest to the fastest.
    pub(super) order: Vec<usize>,
}

impl TableInfo {
    /// Rearranges a `table` that has the shape that was read into the [`shape`](Self::shape) that its file
    /// has.
    pub fn as_stored<T: Clone>(&self, table: Array2<T>) -> ArrayD<T> {
        let extents: Vec<_> = self.order.iter().map(|&axis| self.shape[axis]).collect();
        let mut inverse: Vec<_> = (0..self.order.len()).collect();
        inverse.sort_by_key(|&place| self.order[place]);
        table.into_shape_clone(extents).expect("as many values as were read").permuted_axes(inverse)
    }

    /// Records the `shape` of the stored array, whose axes have not been reordered.
    pub(super) fn set_shape(&mut self, shape: &[usize]) {
        self.shape = shape.to_vec();
        self.order = (0..shape.len()).collect();
    }

    /// Fills in `column_labels` for the columns that were `read`, which are given by their indices in the
    /// file.
    pub(super) fn label_columns(&mut self, read: impl ExactSizeIterator<Item = usize>) {
        let mut uses = HashMap::<String, usize>::new();
        self.columns.iter().for_each(|name| *uses.entry(name.to_lowercase()).or_default() += 1);
        let is_usable = |name: &&String| {
            name.contains(char::is_alphabetic)
                && !name.contains(',')
                && !name.eq_ignore_ascii_case("all")
                && uses[&name.to_lowercase()] == 1
        };
        let label = |column: usize| {
            self.columns.get(column).filter(is_usable).cloned().unwrap_or_else(|| (column + 1).to_string())
        };
        let is_labelled = read.len() <= MOST_LABELLED_COLUMNS;
        self.column_labels = if is_labelled { read.map(label).collect() } else { Vec::new() };
    }

    /// Records that the rows became the columns, of which there are now `count`.
    pub(super) fn transpose(&mut self, count: usize) {
        if count > 1 && self.order.len() > 1 {
            self.order.rotate_left(1);
        }
        let header = std::mem::take(&mut self.columns);
        self.label_columns(0..count);
        self.columns = header;
    }
}

/// What the caller knows or needs of a table, besides the options that the user chose.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Needs {
    /// Whether a missing number is read as NaN. Otherwise it is an error.
    pub gaps: bool,
    /// Whether the columns that could be labels are kept as text too.
    pub labels: bool,
    /// The length of the dictionary's atoms. Where a file can be read in several ways, the way that gives
    /// signals of this length wins, so that a model sees its data as it did in training.
    pub length: Option<usize>,
    /// The number of labels that are stored beside the table. The way of reading that gives this many rows
    /// wins.
    pub count: Option<usize>,
}
