//! From the paths that a user names to the sources that they stand for.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{PICTURE_EXTENSIONS, Reading, Sample, Source, extension};
use crate::{Error, Result};

/// How a sample is named where a path is expected.
pub(crate) const SAMPLE_PREFIX: &str = "sample:";

/// What some files, folders and `sample:NAME`s hold.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    /// Each once, since a file that is read twice would leak into the held-out data.
    pub sources: Vec<Source>,
    /// How many other things the folders hold.
    pub skipped: usize,
}

impl Listing {
    /// A folder stands for its pictures and .wav files, by name. If it has none, it stands for
    /// those of its folders.
    pub fn of(paths: &[PathBuf], reading: &Reading) -> Result<Self> {
        let mut listing = Self::default();
        for path in paths {
            let before = listing.sources.len();
            if path.is_dir() {
                listing.add_folder(path, reading)?;
            } else {
                listing.sources.push(Source::named(path, reading)?);
            }
            if listing.sources.len() == before {
                return Err(Error::in_file(
                    path,
                    "this folder has no pictures or .wav files: name a table itself",
                ));
            }
        }
        let mut seen = HashSet::new();
        let identity =
            |source: &Source| fs::canonicalize(source.file_name()).unwrap_or(source.file_name().into());
        listing.sources.retain(|source| seen.insert(identity(source)));
        Ok(listing)
    }

    pub(super) fn add_folder(&mut self, folder: &Path, reading: &Reading) -> Result<()> {
        let is_data = |path: &PathBuf| {
            let extension = extension(path);
            (extension == "wav" || PICTURE_EXTENSIONS.contains(&extension.as_str())) && !path.is_dir()
        };
        let (data, others): (Vec<_>, Vec<_>) = visible_entries(folder)?.into_iter().partition(is_data);
        for other in &others {
            // A link could lead round in a circle.
            if data.is_empty() && other.is_dir() && !other.is_symlink() {
                self.add_folder(other, reading)?;
            } else {
                self.skipped += 1;
            }
        }
        self.sources.extend(data.into_iter().map(|path| Source::File(path, reading.clone())));
        Ok(())
    }

    /// A sentence about what was skipped, if anything was.
    pub fn note(&self) -> Option<String> {
        match self.skipped {
            0 => None,
            1 => Some("skipped 1 file that is not a picture".to_owned()),
            many => Some(format!("skipped {many} files that are not pictures")),
        }
    }
}

/// By name. macOS adds a folder of its own to an archive, which counts as hidden.
pub(crate) fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|error| Error::in_file(folder, error))?;
    let is_visible = |name: &str| !name.starts_with('.') && name != "__MACOSX";
    let visible = entries.flatten().filter(|entry| is_visible(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

impl Source {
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
}
