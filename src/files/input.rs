//! Where data comes from, and what it turns out to be.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::image::Pages;
use super::table::Needs;
use super::{Reading, SAMPLES, Sample, Table, table};
use crate::data::{Image, PatchShape, Planted};
use crate::error::require;
use crate::{Error, Result};

/// One image or table, not yet read.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// Bundled data. A photograph is read in grey.
    Sample(Sample),
    /// An image that is already in memory. A model does not record it.
    Image(Arc<Image>),
    /// A file, and how to read it.
    File(PathBuf, Reading),
}

/// What a [`Source`] holds.
pub enum Input {
    /// An image, the pages of a stack, or a long signal as an image of one row.
    Images(Box<Pages>),
    /// Signals, one a row.
    Table(Box<Table>),
}

impl Input {
    /// What was not read as it stands, a sentence each.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Images(pages) => &pages.warnings,
            Self::Table(table) => &table.account.warnings,
        }
    }
}

/// The bytes of a file or a sample.
pub(super) trait Bytes: BufRead + Seek + Send {}
impl<T: BufRead + Seek + Send> Bytes for T {}

impl Source {
    /// The photographs that are used when no data is given.
    pub fn default_samples() -> Vec<Self> {
        SAMPLES[..5].iter().copied().map(Self::Sample).collect()
    }

    /// A file, read as it is.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::File(path.into(), Reading::default())
    }

    /// The file, if it is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Sample(_) | Self::Image(_) => None,
            Self::File(path, _) => Some(path),
        }
    }

    /// What it is made from, if its true atoms are known.
    pub fn planted(&self) -> Option<Planted> {
        if let Self::Sample(sample) = self { sample.planted } else { None }
    }

    /// How it is read.
    pub fn reading(&self) -> Reading {
        if let Self::File(_, reading) = self { reading.clone() } else { Reading::default() }
    }

    /// The same file, read in another way.
    pub(crate) fn read_as(&self, reading: Reading) -> Self {
        self.path().map_or_else(|| self.clone(), |path| Self::File(path.to_owned(), reading))
    }

    /// A stored run's `sources`, read as the user now says, if anything was said.
    pub(crate) fn reread(sources: &[Self], reading: &Reading) -> Vec<Self> {
        sources
            .iter()
            .map(|source| {
                if *reading == Reading::default() { source.clone() } else { source.read_as(reading.clone()) }
            })
            .collect()
    }

    /// A short name for menus.
    pub fn name(&self) -> String {
        match self {
            Self::Sample(sample) => sample.name.to_owned(),
            Self::Image(_) => "the image".to_owned(),
            Self::File(path, Reading { page, .. }) => {
                let page = page.map_or(String::new(), |page| format!(", page {page}"));
                format!("{}{page}", path.file_name().unwrap_or_default().display())
            }
        }
    }

    /// `error`, with this source named first if it is about input.
    pub(crate) fn blame(&self, error: impl Into<Error>) -> Error {
        error.into().about(self.path().unwrap_or(Path::new(&self.name())))
    }

    /// Whether its name is that of a table, which may yet turn out to be one long signal.
    pub(crate) fn is_table(&self) -> bool {
        table::is_table(self.file_name())
    }

    /// The names of the flags that say how a table of its format is read.
    pub fn choices(&self) -> Vec<&'static str> {
        table::choices_of(self.file_name())
    }

    pub(super) fn file_name(&self) -> &Path {
        if let Self::Sample(sample) = self {
            Path::new(sample.file)
        } else {
            self.path().unwrap_or(Path::new(""))
        }
    }

    /// Its bytes, and how many there are.
    pub(super) fn bytes(&self) -> Result<(Box<dyn Bytes>, u64)> {
        if let Self::Sample(sample) = self {
            return Ok((Box::new(Cursor::new(sample.bytes)), sample.bytes.len() as u64));
        }
        let facts = self.file_name().metadata().map_err(Error::input)?;
        require!(facts.is_file(), "it is not a file: name one");
        require!(facts.len() > 0, "it is empty: save or copy it again");
        let file = File::open(self.file_name()).map_err(Error::input)?;
        Ok((Box::new(BufReader::with_capacity(1 << 16, file)), facts.len()))
    }

    /// Opens it. A single row or column is a long signal, unless it has `signal_length` samples: it
    /// is then one signal. So is each row of a column, if signals have one sample. An array whose axes
    /// are those of one image is that image.
    pub fn open(&self, signal_length: Option<usize>) -> Result<Input> {
        self.open_with(signal_length, Table::read_all)
    }

    /// The same, but a long signal comes less its median, which is taken off before any digit is lost.
    pub fn open_centered(&self, signal_length: Option<usize>) -> Result<Input> {
        self.open_with(signal_length, Table::into_centered_signal)
    }

    fn open_with(
        &self,
        signal_length: Option<usize>,
        read_signal: fn(Table) -> Result<Array2<f32>>,
    ) -> Result<Input> {
        if !self.is_table() {
            return Pages::open(self).map(|pages| Input::Images(Box::new(pages)));
        }
        let table = Table::open_for(self, Needs { length: signal_length, ..Needs::default() })?;
        let (rows, columns) = table.shape();
        if rows.min(columns) > 1 || signal_length == Some(columns) {
            return Ok(Input::Table(Box::new(table)));
        }
        let warnings = table.account.warnings.clone();
        let samples = match table.only_image() {
            Some(PatchShape { height, width, channels }) => {
                table.read_all()?.into_shape_with_order((height, width, channels)).map_err(Error::input)?
            }
            None if signal_length == Some(rows) => return Ok(Input::Table(Box::new(table.into_one_row()?))),
            None => read_signal(table)?.into_flat().insert_axis(Axis(0)).insert_axis(Axis(2)),
        };
        Ok(Input::Images(Box::new(Pages::of(Arc::new(Image::new(samples)?), warnings))))
    }

    /// Reads one image or long signal, and fails if it holds several.
    pub fn open_picture(&self) -> Result<Arc<Image>> {
        match self.open(None)? {
            Input::Images(pages) => pages.into_only(),
            Input::Table(_) => self.open_array_as_image(),
        }
    }
}
