//! Where data comes from, and what it turns out to be.

use std::fs::{self, File};
use std::io::{BufReader, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::Axis;

use super::picture::Pixels;
use super::{PICTURE_EXTENSIONS, SAMPLES, Sample, Table, extension, picture};
use crate::data::Picture;
use crate::{Error, Result};

/// One picture or table, not yet read.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// A bundled photograph, always read in grey.
    Sample(Sample),
    /// A picture that is already in memory. A model does not record it.
    Picture(Arc<Picture>),
    /// A file. With `transpose`, a table's columns are its signals.
    File {
        /// Where it is.
        path: PathBuf,
        /// Whether a table's columns are its signals.
        transpose: bool,
    },
}

/// What a [`Source`] holds.
pub enum Input {
    /// A picture, or a long signal as a picture of one row.
    Picture(Arc<Picture>),
    /// Signals, one a row.
    Table(Box<Table>),
}

impl Source {
    /// The photographs that are used when no data is given.
    pub fn default_samples() -> Vec<Self> {
        SAMPLES[..5].iter().copied().map(Self::Sample).collect()
    }

    /// A file, read as it is.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::File { path: path.into(), transpose: false }
    }

    /// These files, with each folder among them standing for the pictures in it, by name.
    pub fn list(paths: &[PathBuf], transpose: bool) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        for path in paths {
            files.extend(if path.is_dir() { pictures_in(path)? } else { vec![path.clone()] });
        }
        Ok(files.into_iter().map(|path| Self::File { path, transpose }).collect())
    }

    /// The file, if it is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Sample(_) | Self::Picture(_) => None,
            Self::File { path, .. } => Some(path),
        }
    }

    /// A short name for menus.
    pub fn name(&self) -> String {
        match self {
            Self::Sample(sample) => sample.name.to_owned(),
            Self::Picture(_) => "the picture".to_owned(),
            Self::File { path, .. } => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    /// `error`, with this source named first if it is about input.
    pub fn blame(&self, error: Error) -> Error {
        match error {
            Error::Input(problem) => Error::in_file(self.path().unwrap_or(Path::new(&self.name())), problem),
            other => other,
        }
    }

    /// Reads it. A single row or column is a long signal, unless it has `signal_length` samples,
    /// or is a column and signals have one sample.
    pub fn open(&self, signal_length: Option<usize>) -> Result<Input> {
        let picture = match self {
            Self::Picture(picture) => return Ok(Input::Picture(Arc::clone(picture))),
            Self::Sample(sample) => picture::decode(Cursor::new(sample.bytes))
                .map(|picture| picture.with_channels(1).into_owned()),
            Self::File { path, transpose } if is_table(path) => {
                let table = Table::open(path, *transpose)?;
                let (rows, columns) = table.shape();
                if rows.min(columns) > 1 || signal_length == Some(columns) {
                    return Ok(Input::Table(Box::new(table)));
                } else if columns == 1 && signal_length == Some(rows) {
                    return Ok(Input::Table(Box::new(Table::open(path, !transpose)?)));
                }
                let samples = table.read_all()?.into_flat();
                Picture::new(samples.insert_axis(Axis(0)).insert_axis(Axis(2)))
            }
            Self::File { path, .. } => picture::decode(open(path)?),
        };
        picture.map(Arc::new).map(Input::Picture).map_err(|error| self.blame(error))
    }

    /// Reads it as a mask: what is transparent is not marked, as on a layer that was painted on.
    pub fn open_mask(&self) -> Result<Arc<Picture>> {
        let Some(path) = self.path().filter(|path| !is_table(path)) else { return self.open_picture() };
        let mask = picture::decode_image(open(path)?)
            .and_then(|image| Pixels::of(&image).composited_on(0.0).into_picture());
        mask.map(Arc::new).map_err(|error| self.blame(error))
    }

    /// Reads it, and fails if it is a table.
    pub fn open_picture(&self) -> Result<Arc<Picture>> {
        match self.open(None)? {
            Input::Picture(picture) => Ok(picture),
            Input::Table(_) => {
                Err(self.blame(Error::Input("it is a table, and a picture is needed here".into())))
            }
        }
    }
}

pub(super) fn is_table(path: &Path) -> bool {
    matches!(extension(path).as_str(), "npy" | "npz")
}

pub(super) fn open(path: &Path) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).map_err(|error| Error::in_file(path, error))
}

fn pictures_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|error| Error::in_file(folder, error))?;
    let visible = entries.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let paths = visible.map(|entry| entry.path());
    let mut pictures: Vec<_> =
        paths.filter(|path| PICTURE_EXTENSIONS.contains(&extension(path).as_str())).collect();
    if pictures.is_empty() {
        return Err(Error::in_file(folder, "there are no pictures in this folder"));
    }
    pictures.sort();
    Ok(pictures)
}
