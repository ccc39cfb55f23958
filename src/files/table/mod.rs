//! A table of signals in any format, read whole or some rows at a time.

mod arrays;
mod binary;
mod labels;
mod text;
mod write;

use std::path::Path;

use ndarray::{Array2, ArrayD, Axis, s};

pub(super) use self::arrays::Stored;
pub(super) use self::binary::{Cifar, idx as read_idx};
pub(super) use self::labels::{LABEL_NAMES, LabelColumn, read_with_labels};
pub use self::write::{TableFormat, write_csv};
use super::input::Bytes;
use super::npz::Archive;
use super::{Reading, Source, extension, mat, npy};
use crate::data::PatchShape;
use crate::{Error, Result, linalg};

/// The kinds of table that are read. MNIST's files often have no extension, and end in `ubyte`.
pub const TABLE_EXTENSIONS: &[&str] =
    &["npy", "npz", "mat", "csv", "tsv", "txt", "dat", "tab", "wav", "idx", "gz", "bin", "idx3-ubyte"];

pub(super) fn is_table(path: &Path) -> bool {
    TABLE_EXTENSIONS.contains(&extension(path).as_str())
        || path.as_os_str().to_string_lossy().to_ascii_lowercase().ends_with("ubyte")
}

fn is_text(path: &Path) -> bool {
    matches!(extension(path).as_str(), "csv" | "tsv" | "txt" | "dat" | "tab")
}

/// How a table was understood, and what else its file offers.
#[derive(Debug, Clone, Default)]
pub struct Account {
    /// Its format and how that was read, a sentence each.
    pub notes: Vec<String>,
    /// The same, for columns or channels that are not read as they stand.
    pub warnings: Vec<String>,
    /// The arrays that [`Reading::array`] may name.
    pub arrays: Vec<String>,
    /// The header's name for each column.
    pub columns: Vec<String>,
    /// How a row is laid out, if the file holds a stack of pictures.
    pub picture: Option<PatchShape>,
}

enum Rows {
    /// Stored row by row, so never held whole.
    OnDisk(npy::Reader<Box<dyn Bytes>>, (usize, usize)),
    InMemory(Array2<f32>),
}

/// An open table, one signal a row.
pub struct Table {
    source: Source,
    rows: Rows,
    next_row: usize,
    /// How it was understood.
    pub account: Account,
}

impl Table {
    /// Opens a table in the format that its extension names.
    pub fn open(source: &Source) -> Result<Self> {
        let mut account = Account::default();
        let rows = open_rows(source, &source.reading(), &mut account).map_err(|error| source.blame(error))?;
        let own = if !account.arrays.is_empty() {
            "array"
        } else if is_text(source.file_name()) {
            "decimal"
        } else {
            "columns"
        };
        account.warnings.extend(source.reading().unused(&["transpose", "columns", own]));
        Ok(Self { source: source.clone(), rows, next_row: 0, account })
    }

    /// The numbers of rows and columns. An array with one axis is one row.
    pub fn shape(&self) -> (usize, usize) {
        match &self.rows {
            Rows::OnDisk(_, shape) => *shape,
            Rows::InMemory(table) => table.dim(),
        }
    }

    /// Up to `most` more rows; none at the end.
    pub fn next_rows(&mut self, most: usize) -> Result<Array2<f32>> {
        let (first, (count, columns)) = (self.next_row, self.shape());
        self.next_row = count.min(first.saturating_add(most));
        let mut rows = Array2::zeros((self.next_row - first, columns));
        match &mut self.rows {
            Rows::InMemory(table) => rows.assign(&table.slice(s![first..self.next_row, ..])),
            Rows::OnDisk(reader, _) => reader
                .read(rows.as_slice_mut().expect("stored by rows"))
                .map_err(|error| self.source.blame(Error::input(error)))?,
        }
        self.check_finite(rows, first)
    }

    /// All the rows.
    pub fn read_all(mut self) -> Result<Array2<f32>> {
        let (count, columns) = self.shape();
        if let Rows::InMemory(table) = &mut self.rows
            && table.is_standard_layout()
        {
            let table = std::mem::take(table);
            return self.check_finite(table, 0);
        }
        npy::check_count(count * columns).map_err(|error| self.source.blame(Error::input(error)))?;
        self.next_rows(usize::MAX)
    }

    /// A single column, laid on its side.
    pub(super) fn into_one_row(self) -> Result<Self> {
        let (source, account) = (self.source.clone(), self.account.clone());
        Ok(Self { rows: Rows::InMemory(self.read_all()?.reversed_axes()), source, next_row: 0, account })
    }

    fn check_finite(&self, rows: Array2<f32>, first: usize) -> Result<Array2<f32>> {
        let Some(at) = linalg::first_not_finite(rows.as_slice().expect("stored by rows")) else {
            return Ok(rows);
        };
        let (row, column) = (at / rows.ncols(), at % rows.ncols());
        let value = if rows[[row, column]].is_nan() { "NaN" } else { "infinite, or beyond 3e38" };
        let (row, column) =
            if self.source.reading().transpose { (column, first + row) } else { (first + row, column) };
        let problem = format!("row {}, column {} is {value}: remove or replace it", row + 1, column + 1);
        Err(self.source.blame(Error::Input(problem)))
    }
}

fn open_rows(source: &Source, reading: &Reading, account: &mut Account) -> Result<Rows> {
    if let Some(planted) = source.planted() {
        account.notes.push(format!(
            "each is {} of {} known atoms, and a little noise",
            planted.nonzeros(),
            planted.atoms().nrows()
        ));
        return Ok(Rows::InMemory(planted.signals()));
    }
    let (bytes, size) = source.bytes()?;
    let array: ArrayD<f32> = match extension(source.file_name()).as_str() {
        "npy" => {
            let reader = npy::Reader::new(bytes, size).map_err(Error::input)?;
            account.notes.push(format!("a NumPy array of type {}", reader.kind));
            if let [rows @ (1..), columns @ (1..)] = reader.shape[..]
                && reader.by_columns == reading.transpose
                && reading.columns.is_none()
            {
                return Ok(Rows::OnDisk(
                    reader,
                    if reading.transpose { (columns, rows) } else { (rows, columns) },
                ));
            }
            reader.read_all().map_err(Error::input)?
        }
        "npz" => arrays::choose(Archive::new(bytes).and_then(Archive::into_arrays), reading, account)?,
        "mat" => arrays::choose(mat::arrays(source.file_name(), bytes), reading, account)?,
        "wav" => binary::wav(bytes, reading, account)?,
        "bin" => {
            account.notes.push("a CIFAR batch, without its labels".to_owned());
            Cifar::read(bytes, size)?.pictures()
        }
        _ if is_text(source.file_name()) => {
            return Ok(oriented(text::read(bytes, size, reading, false, account)?.0, reading));
        }
        _ if source.is_table() => binary::idx(bytes, account)?,
        _ => return Err(Error::input("a table is needed here: give .npy, .npz, .mat, .csv, .tsv or .txt")),
    };
    let mut table = arrays::flattened(array, account)?;
    if let Some(columns) = reading.chosen_columns(table.ncols(), &[])? {
        (table, account.picture) = (table.select(Axis(1), &columns), None);
    }
    Ok(oriented(table, reading))
}

fn oriented(table: Array2<f32>, reading: &Reading) -> Rows {
    Rows::InMemory(if reading.transpose { table.reversed_axes() } else { table })
}
