//! Where bytes come from. This is the one place where an input file is opened.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::data::{Image, Planted};
use crate::error::require;
use crate::files::extensions::flags_for;
use crate::files::extensions::is_table;
use crate::files::reading::Reading;
use crate::files::samples::SAMPLES;
use crate::files::samples::Sample;
use crate::{Error, Result};

/// How a sample is named where a path is expected.
pub(crate) const SAMPLE_PREFIX: &str = "sample:";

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

    /// The file at `path`, or the sample that it names as `sample:NAME`.
    pub fn named(path: &Path, reading: &Reading) -> Result<Self> {
        let Some(name) = path.to_str().and_then(|text| text.strip_prefix(SAMPLE_PREFIX)) else {
            path.metadata().map_err(|error| Error::in_file(path, error))?;
            return Ok(Self::File(path.to_owned(), reading.clone()));
        };
        Sample::named(name).map(Self::Sample).ok_or_else(|| {
            let names: Vec<_> = Sample::all().map(|sample| sample.name).collect();
            Error::in_file(path, format_args!("there is no such sample: give one of {}", names.join(", ")))
        })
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
        is_table(self.file_name())
    }

    /// The names of the flags that say how a table of its format is read.
    pub fn choices(&self) -> Vec<&'static str> {
        flags_for(self.file_name())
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
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Record {
    Sample {
        sample: String,
    },
    File {
        path: String,
        #[serde(flatten)]
        reading: Reading,
    },
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let record = match self {
            Self::Sample(sample) => Record::Sample { sample: sample.name.to_owned() },
            Self::Image(_) => return Err(ser::Error::custom("an image in memory has no place to record")),
            Self::File(path, reading) => {
                let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
                Record::File { path: path.to_string_lossy().into_owned(), reading: reading.clone() }
            }
        };
        record.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        match Record::deserialize(deserializer)? {
            Record::Sample { sample } => Sample::named(&sample)
                .map(Self::Sample)
                .ok_or_else(|| de::Error::custom(format!("there is no sample `{sample}`: update Atomscope"))),
            Record::File { path, reading } => Ok(Self::File(path.into(), reading)),
        }
    }
}
