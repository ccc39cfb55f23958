//! Where bytes come from. The readers get their bytes from a [`Source`], and do not open files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::data::{Image, Planted};
use crate::error::require;
use crate::files::extensions::flags_for;
use crate::files::extensions::is_table;
use crate::files::reading::ReadOptions;
use crate::files::samples::SAMPLES;
use crate::files::samples::Sample;
use crate::{Error, Result};

/// What stands before a sample's name where a path is expected, as in `sample:camera`.
pub(crate) const SAMPLE_PREFIX: &str = "sample:";

/// Where an image, a table or a model comes from. Nothing is read until it is opened.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// Data that is bundled with the program. A bundled photograph is read in grey.
    Sample(Sample),
    /// An image that is already decoded. A model does not record it.
    Image(Arc<Image>),
    /// A file on disk, and how to read it.
    File(PathBuf, ReadOptions),
    /// A file that is held in memory, and how to read it. A model does not record it. See [`Source::memory`].
    Memory(MemoryFile, ReadOptions),
}

/// A file that is only a name and bytes, such as one that was dropped on a web page. Clones share the bytes.
#[derive(Clone, PartialEq, Eq)]
pub struct MemoryFile {
    name: String,
    bytes: Arc<[u8]>,
}

impl std::fmt::Debug for MemoryFile {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} ({} bytes)", self.name, self.bytes.len())
    }
}

/// The bytes of a source without a buffer, for a reader that jumps about in them.
pub(super) trait Unbuffered: Read + Seek + Send {}
impl<T: Read + Seek + Send> Unbuffered for T {}

/// The buffered bytes of a source.
pub(super) trait Bytes: BufRead + Seek + Send {}
impl<T: BufRead + Seek + Send> Bytes for T {}

impl Source {
    /// The photographs that are used when no data is given.
    pub fn default_samples() -> Vec<Self> {
        SAMPLES[..5].iter().copied().map(Self::Sample).collect()
    }

    /// A file on disk, with the default reading options.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::File(path.into(), ReadOptions::default())
    }

    /// A file that is held in memory. The extension of its `name` decides its format, as it does on disk.
    ///
    /// ```
    /// use atomscope::files::{Source, Table};
    ///
    /// let source = Source::memory("signals.csv", "1.5,2,7\n4,0.5,6\n".as_bytes());
    /// assert_eq!(Table::open(&source)?.shape(), (2, 3));
    /// # Ok::<(), atomscope::Error>(())
    /// ```
    pub fn memory(name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self::Memory(MemoryFile { name: name.into(), bytes: bytes.into() }, ReadOptions::default())
    }

    /// The file at `path`, or the sample that it names as `sample:NAME`.
    pub fn named(path: &Path, reading: &ReadOptions) -> Result<Self> {
        let Some(name) = path.to_str().and_then(|text| text.strip_prefix(SAMPLE_PREFIX)) else {
            path.metadata().map_err(|error| Error::in_file(path, error))?;
            return Ok(Self::File(path.to_owned(), reading.clone()));
        };
        Sample::named(name).map(Self::Sample).ok_or_else(|| {
            let names: Vec<_> = Sample::all().map(|sample| sample.name).collect();
            Error::in_file(path, format_args!("there is no such sample: give one of {}", names.join(", ")))
        })
    }

    /// The path, if this is a file on disk.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Sample(_) | Self::Image(_) | Self::Memory(..) => None,
            Self::File(path, _) => Some(path),
        }
    }

    /// The known atoms that it is generated from, if it is a synthetic sample.
    pub fn planted(&self) -> Option<Planted> {
        if let Self::Sample(sample) = self { sample.planted } else { None }
    }

    /// The options with which it is read.
    pub fn reading(&self) -> ReadOptions {
        match self {
            Self::File(_, reading) | Self::Memory(_, reading) => reading.clone(),
            Self::Sample(_) | Self::Image(_) => ReadOptions::default(),
        }
    }

    /// The same file with other reading options. A sample or a decoded image has no options, and is returned
    /// unchanged.
    pub fn read_as(&self, reading: ReadOptions) -> Self {
        match self {
            Self::File(path, _) => Self::File(path.clone(), reading),
            Self::Memory(file, _) => Self::Memory(file.clone(), reading),
            Self::Sample(_) | Self::Image(_) => self.clone(),
        }
    }

    /// Whether a model or a scene can record it, and so find it again later.
    pub(super) fn can_be_recorded(&self) -> bool {
        matches!(self, Self::Sample(_) | Self::File(..))
    }

    /// The `sources` of a saved run, with the `reading` options that the user now gives. If the user gives
    /// none, each source keeps the options that were saved with it.
    pub(crate) fn reread(sources: &[Self], reading: &ReadOptions) -> Vec<Self> {
        sources
            .iter()
            .map(|source| {
                if *reading == ReadOptions::default() {
                    source.clone()
                } else {
                    source.read_as(reading.clone())
                }
            })
            .collect()
    }

    /// A short name for menus.
    pub fn name(&self) -> String {
        match self {
            Self::Sample(sample) => sample.name.to_owned(),
            Self::Image(_) => "the image".to_owned(),
            Self::File(_, ReadOptions { page, .. }) | Self::Memory(_, ReadOptions { page, .. }) => {
                let page = page.map_or(String::new(), |page| format!(", page {page}"));
                format!("{}{page}", self.file_name().file_name().unwrap_or_default().display())
            }
        }
    }

    /// Puts this source's name in front of `error`, if that is an error about input.
    pub(crate) fn blame(&self, error: impl Into<Error>) -> Error {
        match self {
            Self::File(..) | Self::Memory(..) => error.into().about(self.file_name()),
            Self::Sample(_) | Self::Image(_) => error.into().about(Path::new(&self.name())),
        }
    }

    /// Whether its name is that of a table. Once opened, it may still turn out to be one long signal or an
    /// image.
    pub(crate) fn is_table(&self) -> bool {
        is_table(self.file_name())
    }

    /// The names of the flags that say how a table of its format is read.
    pub fn choices(&self) -> Vec<&'static str> {
        flags_for(self.file_name())
    }

    /// The name whose extension decides its format. Only for a file on disk is it a path that can be opened.
    pub(super) fn file_name(&self) -> &Path {
        match self {
            Self::Sample(sample) => Path::new(sample.file),
            Self::Image(_) => Path::new(""),
            Self::File(path, _) => path,
            Self::Memory(file, _) => Path::new(&file.name),
        }
    }

    /// Opens it to be read in order, and also returns its size in bytes.
    pub(super) fn bytes(&self) -> Result<(Box<dyn Bytes>, u64)> {
        match self {
            Self::Sample(sample) => Ok((Box::new(Cursor::new(sample.bytes)), sample.bytes.len() as u64)),
            Self::Memory(file, _) => {
                require!(!file.bytes.is_empty(), "{EMPTY}");
                Ok((Box::new(Cursor::new(Arc::clone(&file.bytes))), file.bytes.len() as u64))
            }
            Self::File(..) | Self::Image(_) => {
                let (file, size) = open_file(self.file_name())?;
                Ok((Box::new(BufReader::with_capacity(1 << 16, file)), size))
            }
        }
    }

    /// Opens it for many small reads at scattered places, each of which would refill a buffer for nothing.
    pub(super) fn unbuffered(&self) -> Result<Box<dyn Unbuffered>> {
        match self.path() {
            Some(path) => Ok(Box::new(open_file(path)?.0)),
            None => Ok(Box::new(self.bytes()?.0)),
        }
    }

    /// Its bytes without a copy, if it is a file in memory.
    pub(super) fn shared_bytes(&self) -> Option<Arc<[u8]>> {
        if let Self::Memory(file, _) = self { Some(Arc::clone(&file.bytes)) } else { None }
    }

    /// All the bytes of a small file, such as one of settings. Unlike data, it may be empty or a pipe.
    pub(super) fn contents(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Sample(sample) => Ok(sample.bytes.into()),
            Self::Memory(file, _) => Ok(Cow::Borrowed(&file.bytes)),
            Self::File(..) | Self::Image(_) => {
                std::fs::read(self.file_name()).map(Cow::Owned).map_err(Error::input)
            }
        }
    }
}

const EMPTY: &str = "it is empty: save or copy it again";

/// Opens a regular file that is not empty, and also returns its size in bytes.
fn open_file(path: &Path) -> Result<(File, u64)> {
    let metadata = path.metadata().map_err(Error::input)?;
    require!(metadata.is_file(), "it is not a file: give the path of one");
    require!(metadata.len() > 0, "{EMPTY}");
    Ok((File::open(path).map_err(Error::input)?, metadata.len()))
}

/// How a model or a scene records a source, in JSON.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Record {
    Sample {
        sample: String,
    },
    File {
        path: String,
        #[serde(flatten)]
        reading: ReadOptions,
    },
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let record = match self {
            Self::Sample(sample) => Record::Sample { sample: sample.name.to_owned() },
            Self::Image(_) => return Err(ser::Error::custom("an image in memory has no path to record")),
            Self::Memory(..) => return Err(ser::Error::custom("a file in memory has no path to record")),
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
