//! A table of signals in any format, which is read whole or some rows at a time.
//!
//! `read` picks the reader for a file's format, and `write` holds the formats that can be written. The
//! readers themselves are in the modules beside this one, such as `csv` and `npy`.

mod axes;
mod choose_array;
mod labels;
mod read;
mod write;

use std::io::{self, Seek, SeekFrom};

use ndarray::{Array2, ArrayViewMut2, Axis, Ix2, Zip, aview1, s};

pub(super) use self::labels::read_with_labels;
use self::read::open_rows;
pub(super) use self::read::{arrays_in, texts_in};
pub use self::write::TableFormat;
use crate::data::PatchShape;
use crate::files::extensions::flags_for;
use crate::files::limits::check_count_of;
use crate::files::npy;
use crate::files::source::{Bytes, Source};
use crate::files::table_info::{Needs, TableInfo};
use crate::files::values::{Real, Values, in_either_precision};
use crate::{Error, Result, linalg};

const ROWS_FOR_MEDIANS: usize = 1001;
/// How many values at a time are held in double precision while an offset is subtracted from them.
const VALUES_PER_BLOCK: usize = 1 << 16;

enum Rows {
    /// A .npy file that is stored row by row, and so is never held whole, with its numbers of rows and
    /// columns.
    Streamed(npy::Reader<Box<dyn Bytes>>, (usize, usize)),
    InMemory(Values<Ix2>),
}

impl Rows {
    /// Fills `out` with the rows from `first` on. If the table is streamed, these must be the next rows in
    /// the file.
    fn fill<T: Real>(&mut self, first: usize, mut out: ArrayViewMut2<'_, T>) -> io::Result<()> {
        match self {
            Self::Streamed(reader, _) => reader.read(out.as_slice_mut().expect("stored by rows"))?,
            Self::InMemory(table) => in_either_precision!(table, table => {
                let rows = table.slice(s![first..first + out.nrows(), ..]);
                out.zip_mut_with(&rows, |out, &value| *out = T::nearest(Into::into(value)));
            }),
        }
        Ok(())
    }

    /// Fills `out` as [`fill`](Self::fill) does, but leaves the rows to be read again.
    fn peek(&mut self, first: usize, mut out: ArrayViewMut2<'_, f64>) -> io::Result<()> {
        let Self::Streamed(reader, _) = self else { return self.fill(first, out) };
        let place = reader.source.stream_position()?;
        reader.read(out.as_slice_mut().expect("stored by rows"))?;
        reader.source.seek(SeekFrom::Start(place)).map(drop)
    }
}

/// An open table, one signal a row.
pub struct Table {
    source: Source,
    rows: Rows,
    next_row: usize,
    /// The offset that is subtracted from each column as it is read.
    origin: Option<Vec<f64>>,
    /// How the file was interpreted.
    pub info: TableInfo,
}

impl Table {
    /// Opens a table in the format that its extension names.
    pub fn open(source: &Source) -> Result<Self> {
        Self::open_for(source, Needs::default())
    }

    /// Opens a table that may have missing values. An empty cell or a NaN in a text file is not an error, and
    /// [`read_precisely`](Self::read_precisely) returns it as NaN.
    pub fn open_with_gaps(source: &Source) -> Result<Self> {
        Self::open_for(source, Needs { gaps: true, ..Needs::default() })
    }

    pub(super) fn open_for(source: &Source, needs: Needs) -> Result<Self> {
        let mut info = TableInfo::default();
        let rows = open_rows(source, needs, &mut info).map_err(|error| source.blame(error))?;
        info.warnings.extend(source.reading().unused(&flags_for(source.file_name())));
        Ok(Self { source: source.clone(), rows, next_row: 0, origin: None, info })
    }

    /// The numbers of rows and columns. An array with one axis is one row.
    pub fn shape(&self) -> (usize, usize) {
        match &self.rows {
            Rows::Streamed(_, shape) => *shape,
            Rows::InMemory(table) => in_either_precision!(table, table => table.dim()),
        }
    }

    /// The shape of the image, if the table is a single image and not a stack of them.
    pub fn only_image(&self) -> Option<PatchShape> {
        self.info.image.filter(|image| self.shape() == (1, image.length()))
    }

    /// The median of each column as it is stored, over the next thousand or so rows, which are left unread.
    pub fn column_medians(&mut self) -> Result<Vec<f64>> {
        let (count, columns) = self.shape();
        let mut rows = Array2::zeros(((count - self.next_row).min(ROWS_FOR_MEDIANS), columns));
        self.rows.peek(self.next_row, rows.view_mut()).map_err(|error| self.blame(error))?;
        Ok(rows.columns().into_iter().map(|column| median(column.iter().copied())).collect())
    }

    /// Subtracts `origin`, one value for each column, from all rows that are read from now on. That is done
    /// in double precision, so that a large offset does not cost a column its detail.
    ///
    /// # Panics
    /// If `origin` does not have one value for each column.
    pub fn subtract(&mut self, origin: &[f64]) {
        assert_eq!(origin.len(), self.shape().1, "an origin for each column");
        self.origin = Some(origin.to_vec());
    }

    /// Reads up to `most` more rows. At the end of the table the result has no rows.
    pub fn next_rows(&mut self, most: usize) -> Result<Array2<f32>> {
        let first = self.next_row;
        let rows = self.take(most)?;
        self.check_finite(rows, first)
    }

    /// Reads all the remaining rows.
    pub fn read_all(mut self) -> Result<Array2<f32>> {
        if let (Rows::InMemory(Values::Single(table)), 0, None) =
            (&mut self.rows, self.next_row, &self.origin)
            && table.is_standard_layout()
        {
            let table = std::mem::take(table);
            return self.check_finite(table, 0);
        }
        self.next_rows(usize::MAX)
    }

    /// Reads all the remaining rows in double precision. NaN is allowed, but infinity is an error.
    pub fn read_precisely(mut self) -> Result<Array2<f64>> {
        let first = self.next_row;
        let rows: Array2<f64> = self.take(usize::MAX)?;
        match rows.iter().position(|&value| (value as f32).is_infinite()) {
            Some(at) => Err(self.not_finite(first + at / rows.ncols(), at % rows.ncols(), false)),
            None => Ok(rows),
        }
    }

    /// Reads the whole table in double precision. Both NaN and infinity are errors.
    pub(super) fn read_precisely_without_gaps(mut self) -> Result<Array2<f64>> {
        let rows: Array2<f64> = self.take(usize::MAX)?;
        match rows.iter().enumerate().find(|(_, value)| !(**value as f32).is_finite()) {
            Some((at, value)) => Err(self.not_finite(at / rows.ncols(), at % rows.ncols(), value.is_nan())),
            None => Ok(rows),
        }
    }

    /// Reads a table of a single row or column, and subtracts its median.
    pub(super) fn into_centered_signal(mut self) -> Result<Array2<f32>> {
        let signal: Array2<f64> = self.take(usize::MAX)?;
        let origin = median(signal.iter().copied());
        self.check_finite(signal.mapv(|value| (value - origin) as f32), 0)
    }

    /// Turns a table of a single column into one of a single row.
    pub(super) fn into_one_row(mut self) -> Result<Self> {
        let column: Array2<f64> = self.take(usize::MAX)?;
        self.check_finite(column.mapv(f32::nearest), 0)?;
        self.info.transpose(column.len());
        self.info.axis = None;
        Ok(Self { rows: Rows::InMemory(Values::Double(column.reversed_axes())), next_row: 0, ..self })
    }

    /// Reads up to `most` more rows and subtracts the origin, without checking that the values are finite.
    fn take<T: Real>(&mut self, most: usize) -> Result<Array2<T>> {
        let first = self.next_row;
        let (count, columns) = self.shape();
        self.next_row = count.min(first.saturating_add(most));
        let shape = (self.next_row - first, columns);
        check_count_of::<T>(shape.0 * columns).map_err(|error| self.blame(error))?;
        let mut rows = Array2::from_elem(shape, T::default());
        let Some(origin) = &self.origin else {
            self.rows.fill(first, rows.view_mut()).map_err(|error| self.blame(error))?;
            return Ok(rows);
        };
        let step = VALUES_PER_BLOCK.div_ceil(columns);
        for (out, first) in rows.axis_chunks_iter_mut(Axis(0), step).zip((first..).step_by(step)) {
            let mut block = Array2::<f64>::zeros(out.dim());
            self.rows.fill(first, block.view_mut()).map_err(|error| self.blame(error))?;
            Zip::from(out)
                .and(&block)
                .and_broadcast(aview1(origin))
                .for_each(|out, value, origin| *out = T::nearest(value - origin));
        }
        Ok(rows)
    }

    fn blame(&self, problem: impl ToString) -> Error {
        self.source.blame(Error::input(problem))
    }

    fn check_finite(&self, rows: Array2<f32>, first: usize) -> Result<Array2<f32>> {
        let values = rows.as_slice().expect("stored by rows");
        match linalg::first_not_finite(values) {
            Some(at) => {
                Err(self.not_finite(first + at / rows.ncols(), at % rows.ncols(), values[at].is_nan()))
            }
            None => Ok(rows),
        }
    }

    fn not_finite(&self, row: usize, column: usize, is_nan: bool) -> Error {
        let (row, column) = if self.source.reading().transpose { (column, row) } else { (row, column) };
        let value = if is_nan { "NaN" } else { "infinite, or beyond 3e38" };
        self.blame(format_args!("row {}, column {} is {value}: remove or replace it", row + 1, column + 1))
    }
}

/// The median of the finite values, or 0 if there are none. Of two middle values it takes the upper.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.filter(|value| value.is_finite()).collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}
