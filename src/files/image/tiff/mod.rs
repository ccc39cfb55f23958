//! Reading and writing TIFF files, a page at a time.
//!
//! A file is a list of image file directories (IFDs). A directory holds one image, or the slices of a volume.
//! An image is usually one page, but some programs store several grey pages as the bands of one image.

mod blocks;
mod bytes;
mod colour;
mod description;
mod metadata;
mod write;

use std::ops::Range;

use ndarray::{Axis, s};
use tiff_reader::constants::TAG_NEW_SUBFILE_TYPE;
use tiff_reader::{Ifd, OpenOptions, ParseBudgets, TiffError, TiffFile};

use self::blocks::Slices;
use self::description::Bands;
pub use self::metadata::Metadata;
pub use self::write::Writer;
use super::pixels::Pixels;
use super::unreadable;
use crate::files::errors::CUT_SHORT;
use crate::files::source::Source;
use crate::{Error, Result};

/// The bits of a directory's subfile type that mark it as a thumbnail, a smaller level of a pyramid, or a
/// mask.
const NOT_A_PAGE: u32 = 0b101;
const ORIENTATION: u16 = 274;

/// A directory, and how its pages are stored.
struct Directory {
    index: usize,
    pages: Range<usize>,
    slices: Slices,
    /// The number of pages in each image. It is 1, unless each sample of a pixel belongs to a different page.
    bands: usize,
}

pub struct Stack {
    file: TiffFile,
    directories: Vec<Directory>,
    /// The last image read that had several bands, with the number of its first page. It is kept so that it
    /// is decoded only once for all its pages.
    banded: Option<(usize, Pixels)>,
    /// A warning that says which way the file was read, if it could be read in two ways.
    pub warning: Option<&'static str>,
}

fn explain(error: TiffError) -> Error {
    use TiffError::*;
    match error {
        UnsupportedCompression(_) | UnsupportedBitsPerSample(_) | UnsupportedSampleFormat(_) => {
            Error::Input(format!(
                "this kind of TIFF is not read ({error}): save it with 8, 16 or 32 bits, uncompressed or deflated"
            ))
        }
        Truncated { .. } | OffsetOutOfBounds { .. } => Error::input(CUT_SHORT),
        other => unreadable(other),
    }
}

fn number(ifd: &Ifd, tag: u16) -> Option<u32> {
    ifd.tag(tag)?.value.as_u32()
}

impl Stack {
    /// Reads the directories. `axes` is the value of `--axes`, which overrides the file on whether its bands
    /// are colours or pages.
    pub fn open(source: &Source, axes: Option<&str>) -> Result<Self> {
        let options = OpenOptions {
            block_cache_bytes: 0,
            // tiff-reader needs no limit of its own, since each image's size is checked before it is decoded.
            decode_output_bytes: usize::MAX,
            parse_budgets: ParseBudgets { max_ifds: 10_000_000, ..ParseBudgets::default() },
            ..OpenOptions::default()
        };
        let file = bytes::of(source)
            .and_then(|bytes| TiffFile::from_source_with_options(bytes, options))
            .map_err(explain)?;
        let description = description::text(file.ifd(0).map_err(explain)?);
        let is_page =
            |&index: &usize| number(&file.ifds()[index], TAG_NEW_SUBFILE_TYPE).unwrap_or(0) & NOT_A_PAGE == 0;
        let mut listed: Vec<usize> = (0..file.ifd_count()).filter(is_page).collect();
        if listed.is_empty() {
            listed.push(0);
        }
        let mut directories = Vec::<Directory>::new();
        let mut warning = None;
        let described = description::StackDescription::of(description);
        for &index in &listed {
            let ifd = &file.ifds()[index];
            let kind = described.bands(ifd, listed.len(), axes);
            warning = warning.or(kind.warning);
            let bands = if let Bands { are_pages: true, .. } = kind {
                ifd.samples_per_pixel().max(1).into()
            } else {
                1
            };
            let slices = Slices::of(&file, ifd, described.images(ifd, bands), listed.len())?;
            let first = directories.last().map_or(0, |last| last.pages.end);
            directories.push(Directory {
                index,
                pages: first..first + slices.count() * bands,
                slices,
                bands,
            });
        }
        Ok(Self { file, directories, banded: None, warning })
    }

    pub fn page_count(&self) -> usize {
        self.directories.last().map_or(0, |last| last.pages.end)
    }

    fn directory(&self, page: usize) -> &Directory {
        &self.directories[self.directories.partition_point(|directory| directory.pages.end <= page)]
    }

    pub fn page(&mut self, page: usize) -> Result<Pixels> {
        let directory = self.directory(page);
        let slice = (page - directory.pages.start) / directory.bands;
        let band = (page - directory.pages.start) % directory.bands;
        if directory.bands == 1 {
            return self.image(directory, slice);
        }
        if self.banded.as_ref().is_none_or(|(first, _)| *first != page - band) {
            self.banded = Some((page - band, self.image(directory, slice)?));
        }
        let (_, image) = self.banded.as_ref().expect("it was just read");
        Ok(image.with_samples(image.view().slice(s![.., .., band..=band, ..])))
    }

    fn image(&self, directory: &Directory, slice: usize) -> Result<Pixels> {
        let ifd = &self.file.ifds()[directory.index];
        let stored = directory.slices.read(&self.file, ifd, slice)?;
        let is_imagej = description::is_imagej(description::text(&self.file.ifds()[0]));
        let pixels = colour::interpret(stored, ifd, directory.bands > 1, is_imagej)?;
        Ok(oriented(pixels, number(ifd, ORIENTATION).unwrap_or(1)))
    }

    /// The metadata to write with `page`. `alone` says that the page is written without the rest of its
    /// stack.
    pub fn metadata(&self, page: usize, alone: bool) -> Metadata {
        let directory = self.directory(page);
        let first = &self.file.ifds()[0];
        let ifd = &self.file.ifds()[directory.index];
        let mut metadata = Metadata::of(
            ifd,
            self.file.byte_order(),
            directory.bands,
            description::is_imagej(description::text(first)),
        );
        if alone && self.page_count() > 1 {
            metadata.leave_stack(description::text(first));
        } else if page >= directory.pages.start + directory.bands {
            metadata.drop_description();
        }
        metadata
    }
}

/// Turns an image that has this EXIF `orientation` upright.
fn oriented(pixels: Pixels, orientation: u32) -> Pixels {
    if !(2..=8).contains(&orientation) {
        return pixels;
    }
    let mut samples = pixels.view();
    if orientation >= 5 {
        samples.swap_axes(0, 1);
    }
    for (axis, flipped) in [(0, [3, 4, 7, 8]), (1, [2, 3, 6, 7])] {
        if flipped.contains(&orientation) {
            samples.invert_axis(Axis(axis));
        }
    }
    pixels.with_samples(samples)
}
