//! Writing codes.

use std::io::{self, Seek, Write};
use std::path::Path;

use super::{atomic, npy, npz};
use crate::model::Codes;
use crate::{Error, Result};

/// The formats that codes are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CodesFormat {
    /// Sparse, for `scipy.sparse.load_npz`.
    Npz,
    /// Dense.
    Npy,
    /// Dense, with no header.
    Csv,
}

impl CodesFormat {
    /// The format that the extension of `path` asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match super::extension(path).as_str() {
            "npz" => Ok(Self::Npz),
            "npy" => Ok(Self::Npy),
            "csv" => Ok(Self::Csv),
            _ => Err(Error::in_file(
                path,
                "codes are written as .npz (sparse), .npy or .csv: end --out in one of these",
            )),
        }
    }

    /// Writes `codes` to `path`.
    pub fn write(self, path: &Path, codes: &Codes) -> Result<()> {
        let (signals, atoms) = codes.shape();
        atomic::write(path, |out| match self {
            Self::Npz => write_sparse(out, codes),
            Self::Npy => {
                npy::write_header::<f32>(&mut *out, &[signals, atoms])?;
                for_dense_rows(codes, |row| out.write_all(bytemuck::cast_slice(row)))
            }
            Self::Csv => for_dense_rows(codes, |row| {
                for (atom, value) in row.iter().enumerate() {
                    if *value == 0.0 { out.write_all(b"0") } else { write!(out, "{value:?}") }?;
                    out.write_all(if atom + 1 == atoms { b"\n" } else { b"," })?;
                }
                Ok(())
            }),
        })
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
    let ((signals, atoms), mut archive) = (codes.shape(), npz::Writer::new(out));
    let row_starts: Vec<i64> = codes.row_starts.iter().map(|&start| start as i64).collect();
    npy::write(archive.entry("data")?, &[codes.nonzeros()], &codes.values)?;
    npy::write::<i32>(archive.entry("indices")?, &[codes.nonzeros()], bytemuck::cast_slice(&codes.atoms))?;
    npy::write(archive.entry("indptr")?, &[signals + 1], &row_starts)?;
    npy::write(archive.entry("shape")?, &[2], &[signals as i64, atoms as i64])?;
    npy::write_text(archive.entry("format")?, "csr")?;
    archive.finish().map(drop)
}
