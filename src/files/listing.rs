//! Expanding the files, folders and sample names that a user gives into a list of sources.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::files::extensions::{IMAGE_EXTENSIONS, SOUND_EXTENSIONS, extension};
use crate::files::figure_mark::is_figure;
use crate::files::reading::ReadOptions;
use crate::files::source::Source;
use crate::numbers::plural;
use crate::{Error, Result};

/// An image with a shorter side than this holds no patch of the usual size.
const SMALLEST_SIDE: u32 = 8;
/// A file of more bytes than this cannot be a thumbnail, and so is not opened to check.
const LARGEST_THUMBNAIL: u64 = 1 << 15;
/// How many skipped files of each kind a note lists by name.
const MOST_NAMED: usize = 3;

/// The sources that some files, folders and `sample:NAME` arguments stand for, and what was skipped.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    /// The sources, without duplicates, since a file that is read twice would leak into the held-out data.
    pub sources: Vec<Source>,
    /// How many entries of the folders were skipped, including the figures and the thumbnails.
    pub skipped: usize,
    /// The skipped files that are figures which Atomscope drew.
    pub figures: Vec<PathBuf>,
    /// The skipped files that are tiny images among larger ones.
    pub thumbnails: Vec<PathBuf>,
}

impl Listing {
    /// Expands `paths`. A folder stands for its images and sound files, sorted by name. If it has none, it
    /// stands for those in its subfolders.
    pub fn of(paths: &[PathBuf], reading: &ReadOptions) -> Result<Self> {
        let mut listing = Self::default();
        for path in paths {
            let before = listing.sources.len();
            if path.is_dir() {
                listing.add_folder(path, reading)?;
            } else {
                listing.sources.push(Source::named(path, reading)?);
            }
            if listing.sources.len() == before {
                let besides =
                    if listing.figures.is_empty() { "" } else { " besides Atomscope's own figures" };
                return Err(Error::in_file(
                    path,
                    format_args!(
                        "this folder has no images or .wav or .flac files{besides}: to read a table, give the path of its file"
                    ),
                ));
            }
        }
        let mut seen = HashSet::new();
        let identity =
            |source: &Source| fs::canonicalize(source.file_name()).unwrap_or(source.file_name().into());
        listing.sources.retain(|source| seen.insert(identity(source)));
        Ok(listing)
    }

    pub(super) fn add_folder(&mut self, folder: &Path, reading: &ReadOptions) -> Result<()> {
        let is_data = |path: &PathBuf| {
            let extension = extension(path);
            [IMAGE_EXTENSIONS, SOUND_EXTENSIONS].iter().any(|known| known.contains(&extension.as_str()))
                && !path.is_dir()
        };
        let (data, others): (Vec<_>, Vec<_>) = visible_entries(folder)?.into_iter().partition(is_data);
        let (figures, data): (Vec<_>, Vec<_>) = data.into_par_iter().partition(|path| is_figure(path));
        let (mut thumbnails, mut data): (Vec<_>, Vec<_>) =
            data.into_par_iter().partition(|path| is_tiny(path));
        if thumbnails.len() > data.len() {
            data.append(&mut thumbnails);
            data.sort();
        }
        self.skipped += figures.len() + thumbnails.len();
        self.figures.extend(figures);
        self.thumbnails.extend(thumbnails);
        for other in &others {
            // Links to folders are not followed, because they could form a cycle.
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
        let others = match self.skipped - self.figures.len() - self.thumbnails.len() {
            0 => None,
            1 => Some("1 file that is not an image".to_owned()),
            many => Some(format!("{many} files that are not images")),
        };
        let kinds = [others, named(&self.thumbnails, "thumbnail"), named(&self.figures, "exported figure")];
        let kinds: Vec<_> = kinds.into_iter().flatten().collect();
        (!kinds.is_empty()).then(|| format!("skipped {}", kinds.join(", and ")))
    }
}

fn is_tiny(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() <= LARGEST_THUMBNAIL)
        && image::image_dimensions(path).is_ok_and(|(width, height)| width.min(height) < SMALLEST_SIDE)
}

/// Counts `paths` and names the first few, as in "2 thumbnails (a.png, b.png)". Returns `None` if there are
/// none.
fn named(paths: &[PathBuf], noun: &str) -> Option<String> {
    let names: Vec<_> = paths.iter().take(MOST_NAMED).map(|path| Source::file(path).name()).collect();
    let more = if paths.len() > names.len() { ", …" } else { "" };
    (!paths.is_empty()).then(|| format!("{} ({}{more})", plural(paths.len(), noun), names.join(", ")))
}

/// The entries of a folder that are not hidden, sorted by name. The `__MACOSX` folder that macOS adds to
/// archives counts as hidden.
pub(crate) fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|error| Error::in_file(folder, error))?;
    let is_visible = |name: &str| !name.starts_with('.') && name != "__MACOSX";
    let visible = entries.flatten().filter(|entry| is_visible(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}
