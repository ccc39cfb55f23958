//! Writing arrays and sparse codes in the table format that a file name asks for.

use std::io::{self, Seek, Write};
use std::path::Path;

use ndarray::{ArrayRef, Dimension};

use crate::files::csv::write_row;
use crate::files::errors::invalid;
use crate::files::extensions::extension;
use crate::files::values::{Real, SampleType};
use crate::files::{atomic, mat, npy, npz};
use crate::model::Codes;
use crate::{Error, Result};

/// The formats that arrays and codes are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableFormat {
    /// NumPy's .npz with one named array. Codes are written as `scipy.sparse.load_npz` expects them.
    Npz,
    /// NumPy's .npy, which is always dense.
    Npy,
    /// Dense text with this separator, and with no header.
    Text(u8),
    /// MATLAB's .mat with one variable in double precision. Codes are written as a sparse matrix.
    Mat,
}

impl TableFormat {
    /// The format that the extension of `path` asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "npz" => Ok(Self::Npz),
            "npy" => Ok(Self::Npy),
            "csv" => Ok(Self::Text(b',')),
            "tsv" | "txt" => Ok(Self::Text(b'\t')),
            "mat" => Ok(Self::Mat),
            _ => Err(Error::in_file(
                path,
                "a table is written as .npz, .npy, .mat, .csv or .tsv: end its name in one of these",
            )),
        }
    }

    /// Writes `array` to a file, under this `name` if the format has names. Text holds at most two axes.
    pub fn write<D: Dimension>(self, path: &Path, name: &str, array: &ArrayRef<f32, D>) -> Result<()> {
        atomic::write(path, |out| self.write_to(out, name, array))
    }

    /// Writes `array` to `out`, as [`write`](Self::write) does to a file.
    pub fn write_to<D: Dimension>(
        self,
        out: impl Write + Seek,
        name: &str,
        array: &ArrayRef<f32, D>,
    ) -> io::Result<()> {
        self.write_values(out, name, array, SampleType::Float(32))
    }

    /// Writes an array of double precision to a file. Text and .mat keep every digit. NumPy's formats hold the nearest
    /// values of the `sample_type`, except that half precision is widened to single, and booleans to bytes.
    pub fn write_precisely<D: Dimension>(
        self,
        path: &Path,
        name: &str,
        array: &ArrayRef<f64, D>,
        sample_type: SampleType,
    ) -> Result<()> {
        atomic::write(path, |out| self.write_precisely_to(out, name, array, sample_type))
    }

    /// Writes `array` to `out`, as [`write_precisely`](Self::write_precisely) does to a file.
    pub fn write_precisely_to<D: Dimension>(
        self,
        out: impl Write + Seek,
        name: &str,
        array: &ArrayRef<f64, D>,
        sample_type: SampleType,
    ) -> io::Result<()> {
        self.write_values(out, name, array, sample_type)
    }

    fn write_values<T: Real, D: Dimension>(
        self,
        mut out: impl Write + Seek,
        name: &str,
        array: &ArrayRef<T, D>,
        sample_type: SampleType,
    ) -> io::Result<()> {
        if matches!(self, Self::Text(_)) && array.ndim() > 2 {
            return Err(invalid("text cannot hold an array of more than two axes: end its name in .npy"));
        }
        let columns = array.shape().get(1).copied().unwrap_or(1);
        let array = array.as_standard_layout();
        let values = array.as_slice().expect("stored by rows");
        match self {
            Self::Npy => npy::write_as(out, array.shape(), values, sample_type),
            Self::Npz => {
                let mut archive = npz::Writer::new(out);
                npy::write_as(archive.entry(name)?, array.shape(), values, sample_type)?;
                archive.finish().map(drop)
            }
            Self::Text(separator) => {
                values.chunks(columns).try_for_each(|row| write_row(&mut out, row, separator))
            }
            Self::Mat => mat::write_dense(out, name, array.view().into_dyn()),
        }
    }

    /// Writes `codes` to a file, one signal a row. They stay sparse in .npz and .mat, and are dense in the other formats.
    pub fn write_codes(self, path: &Path, codes: &Codes) -> Result<()> {
        atomic::write(path, |out| self.write_codes_to(out, codes))
    }

    /// Writes `codes` to `out`, as [`write_codes`](Self::write_codes) does to a file.
    pub fn write_codes_to(self, mut out: impl Write + Seek, codes: &Codes) -> io::Result<()> {
        match self {
            Self::Npz => write_sparse(out, codes),
            Self::Npy => {
                npy::write_header::<f32>(&mut out, &<[_; 2]>::from(codes.shape()))?;
                for_dense_rows(codes, |row| out.write_all(bytemuck::cast_slice(row)))
            }
            Self::Text(separator) => for_dense_rows(codes, |row| write_row(&mut out, row, separator)),
            Self::Mat => mat::write_sparse(out, "codes", codes),
        }
    }
}

fn for_dense_rows(codes: &Codes, mut write: impl FnMut(&[f32]) -> io::Result<()>) -> io::Result<()> {
    let mut row = vec![0.0; codes.shape().1];
    codes.rows().try_for_each(|code| {
        row.fill(0.0);
        code.entries().for_each(|(atom, value)| row[atom] = value);
        write(&row)
    })
}

fn write_sparse(out: impl Write + Seek, codes: &Codes) -> io::Result<()> {
    let (signals, atoms) = codes.shape();
    let mut archive = npz::Writer::new(out);
    let (row_starts, indices, values) = codes.as_csr();
    let row_starts: Vec<i64> = row_starts.iter().map(|&start| start as i64).collect();
    npy::write(archive.entry("data")?, &[codes.nonzeros()], values)?;
    npy::write::<i32>(archive.entry("indices")?, &[codes.nonzeros()], bytemuck::cast_slice(indices))?;
    npy::write(archive.entry("indptr")?, &[signals + 1], &row_starts)?;
    npy::write(archive.entry("shape")?, &[2], &[signals as i64, atoms as i64])?;
    npy::write_text(archive.entry("format")?, "csr")?;
    archive.finish().map(drop)
}
