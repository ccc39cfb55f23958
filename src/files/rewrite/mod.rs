//! Rewriting a file with restored contents. Images, arrays and sound are read a page at a time, and written
//! back with the sample type, the shape and the metadata that they came with.

mod array;
mod images;
mod output;
mod page;

use std::io::{Seek, Write};
use std::path::Path;
use std::sync::Arc;

use self::array::Array;
use self::output::Output;
pub use self::page::Page;
use crate::data::Image;
use crate::files::image::{Pages, Pixels};
use crate::files::source::Source;
use crate::{Error, Result};

/// Pages with fewer pixels than this are restored several at a time, so that there are enough patches to
/// learn from.
const PIXELS_TOGETHER: usize = 1 << 16;

enum Contents {
    Images(Box<Pages>),
    Array(Box<Array>),
}

/// A file that is open for restoring. It has one or more pages, each of which is an image or a long signal,
/// such as one channel of a recording.
pub struct RestorableFile {
    source: Source,
    contents: Contents,
}

impl RestorableFile {
    /// Opens an image, a stack, an array or a recording.
    pub fn read(source: &Source) -> Result<Self> {
        let contents = match source.is_table() {
            true => Contents::Array(Box::new(Array::read(source)?)),
            false => Contents::Images(Box::new(Pages::open(source)?)),
        };
        Ok(Self { source: source.clone(), contents })
    }

    /// How many pages it has.
    pub fn page_count(&self) -> usize {
        match &self.contents {
            Contents::Images(pages) => pages.len(),
            Contents::Array(array) => array.page_count(),
        }
    }

    /// A sentence for each part of the file that was skipped or changed in reading.
    pub fn warnings(&self) -> &[String] {
        match &self.contents {
            Contents::Images(pages) => &pages.warnings,
            Contents::Array(array) => &array.warnings,
        }
    }

    pub(super) fn pixels(&mut self, index: usize) -> Result<Pixels> {
        match &mut self.contents {
            Contents::Images(pages) => pages.pixels(index),
            Contents::Array(array) => Ok(array.page(index)),
        }
    }

    /// Reads the page with this `index`, from 0.
    pub fn page(&mut self, index: usize) -> Result<Page> {
        Page::new(self.pixels(index)?, index).map_err(|error| self.source.blame(error))
    }

    /// Reads the page with this `index` as a mask, in which white pixels are marked and transparent ones are
    /// not.
    pub fn mask(&mut self, index: usize) -> Result<Image> {
        self.pixels(index)?.as_mask().map_err(|error| self.source.blame(error))
    }

    /// Writes the file to `path`, with each page replaced by what `restore` returns for it. `restore` is
    /// given one page or a few at a time. If the format of `path` cannot hold the result, this fails before
    /// `restore` is called.
    pub fn rewrite(self, path: &Path, restore: impl FnMut(&[Page]) -> Result<Vec<Arc<Image>>>) -> Result<()> {
        self.rewrite_into(Output { name: path, writer: None }, restore)
    }

    /// Writes it to `out`, as [`rewrite`](Self::rewrite) does to a file. The extension of `name` decides the format.
    pub fn rewrite_to(
        self,
        mut out: impl Write + Seek,
        name: &str,
        restore: impl FnMut(&[Page]) -> Result<Vec<Arc<Image>>>,
    ) -> Result<()> {
        self.rewrite_into(Output { name: Path::new(name), writer: Some(&mut out) }, restore)
    }

    fn rewrite_into(
        mut self,
        output: Output<'_>,
        mut restore: impl FnMut(&[Page]) -> Result<Vec<Arc<Image>>>,
    ) -> Result<()> {
        let count = self.page_count();
        let first = self.page(0)?;
        match &self.contents {
            Contents::Images(_) => images::check_format(output.name, first.pixels(), count)?,
            Contents::Array(array) => array.check_format(output.name)?,
        }
        let together = PIXELS_TOGETHER.div_ceil(first.image.height() * first.image.width());
        let mut first = Some(first);
        let mut restored = |start: usize, read: &mut dyn FnMut(usize) -> Result<Pixels>| {
            let mut pages = Vec::from_iter(first.take());
            for index in start + pages.len()..count.min(start + together) {
                pages.push(Page::new(read(index)?, index).map_err(|error| self.source.blame(error))?);
            }
            let images = restore(&pages)?;
            assert_eq!(images.len(), pages.len(), "an image for each page");
            Ok(pages.into_iter().zip(images).map(|(page, image)| page.with(&image)).collect::<Vec<_>>())
        };
        match self.contents {
            Contents::Images(mut pages) => {
                let metadata: Vec<_> = (0..count).map(|index| pages.metadata(index)).collect();
                images::write(output, &metadata, |start| restored(start, &mut |index| pages.pixels(index)))
            }
            Contents::Array(mut array) => {
                for start in (0..count).step_by(together) {
                    let pages = restored(start, &mut |index| Ok(array.page(index)))?;
                    (start..).zip(pages).for_each(|(index, pixels)| array.replace(index, &pixels));
                }
                array.write(output)
            }
        }
    }

    /// Fails unless the file has exactly one page, because otherwise the user must say which is meant.
    pub(super) fn check_single(&self) -> Result<()> {
        let count = self.page_count();
        let flag = if self.source.is_table() { "--columns" } else { "--page" };
        let problem =
            format!("it holds {count} images or signals, and one is needed here: pick one with {flag}");
        if count == 1 { Ok(()) } else { Err(self.source.blame(Error::Input(problem))) }
    }
}
