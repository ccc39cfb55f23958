//! A table of signals in a .npy or .npz file, read whole or some rows at a time.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use ndarray::{Array2, ArrayD, s};

use super::npy::{self, invalid};
use super::npz::Archive;
use crate::{Error, Result, linalg};

enum Rows {
    /// Stored row by row, so never held whole.
    OnDisk(npy::Reader<BufReader<File>>),
    InMemory(Array2<f32>),
}

/// An open table, one signal a row.
pub struct Table {
    path: PathBuf,
    transpose: bool,
    rows: Rows,
    shape: (usize, usize),
    next_row: usize,
}

impl Table {
    /// Opens a .npy file, or a .npz that holds one array. With `transpose`, its columns are the rows.
    pub fn open(path: &Path, transpose: bool) -> Result<Self> {
        let (rows, shape) = open_rows(path, transpose).map_err(|error| Error::in_file(path, error))?;
        Ok(Self { path: path.to_owned(), transpose, rows, shape, next_row: 0 })
    }

    /// The numbers of rows and columns. An array with one axis is one row.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// Up to `most` more rows; none at the end.
    pub fn next_rows(&mut self, most: usize) -> Result<Array2<f32>> {
        let (first, columns) = (self.next_row, self.shape.1);
        self.next_row = self.shape.0.min(first.saturating_add(most));
        let mut rows = Array2::zeros((self.next_row - first, columns));
        match &mut self.rows {
            Rows::InMemory(table) => rows.assign(&table.slice(s![first..self.next_row, ..])),
            Rows::OnDisk(reader) => {
                reader
                    .read(rows.as_slice_mut().expect("stored by rows"))
                    .map_err(|error| Error::in_file(&self.path, error))?;
            }
        }
        if let Some(at) = linalg::first_not_finite(rows.as_slice().expect("stored by rows")) {
            let (row, column) = (at / columns, at % columns);
            let value = rows[[row, column]];
            let (row, column) = if self.transpose { (column, first + row) } else { (first + row, column) };
            let problem = format!("row {}, column {} is {value}: remove or replace it", row + 1, column + 1);
            return Err(Error::in_file(&self.path, problem));
        }
        Ok(rows)
    }

    /// All the rows.
    pub fn read_all(mut self) -> Result<Array2<f32>> {
        npy::check_count(self.shape.0 * self.shape.1).map_err(|error| Error::in_file(&self.path, error))?;
        self.next_rows(usize::MAX)
    }
}

fn open_rows(path: &Path, transpose: bool) -> io::Result<(Rows, (usize, usize))> {
    let array: ArrayD<f32> = if super::extension(path) == "npz" {
        let mut archive = Archive::open(path)?;
        match archive.names().as_slice() {
            [only] => archive.array(only)?,
            names => {
                return Err(invalid(format!(
                    "it holds the arrays {names:?}: save the table alone with numpy.save"
                )));
            }
        }
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let reader = npy::Reader::new(BufReader::new(file), size)?;
        let (rows, columns) = table_shape(&reader.shape)?;
        if reader.by_columns == transpose {
            return Ok((Rows::OnDisk(reader), if transpose { (columns, rows) } else { (rows, columns) }));
        }
        reader.read_all()?
    };
    let shape = table_shape(array.shape())?;
    let table = match array.ndim() {
        2 => array.into_dimensionality(),
        _ => array.into_shape_with_order(shape),
    };
    let table = if transpose { table.map_err(invalid)?.reversed_axes() } else { table.map_err(invalid)? };
    let shape = table.dim();
    Ok((Rows::InMemory(table), shape))
}

fn table_shape(shape: &[usize]) -> io::Result<(usize, usize)> {
    match *shape {
        _ if shape.contains(&0) => Err(invalid("the table is empty")),
        [columns] => Ok((1, columns)),
        [rows, columns] => Ok((rows, columns)),
        _ => Err(invalid(format!("its shape is {shape:?}: reshape it to one signal a row"))),
    }
}
