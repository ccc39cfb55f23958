//! Opening a source to find out whether it holds images or a table.

use std::sync::Arc;

use ndarray::{Array2, Axis};

use crate::data::{Image, PatchShape};
use crate::files::image::Pages;
use crate::files::rewrite::RestorableFile;
use crate::files::source::Source;
use crate::files::table::Table;
use crate::files::table_info::Needs;
use crate::{Error, Result};

/// What a [`Source`] holds.
pub enum Input {
    /// An image, the pages of a stack, or a long signal as an image of one row.
    Images(Box<Pages>),
    /// A table with one signal in each row.
    Table(Box<Table>),
}

impl Input {
    /// A sentence for each part of the file that was skipped or changed in reading.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Images(pages) => &pages.warnings,
            Self::Table(table) => &table.info.warnings,
        }
    }
}

impl Source {
    /// Opens it as images or as a table.
    ///
    /// A table with a single row or column is read as a long signal, unless it has `signal_length` samples,
    /// in which case it is a table of one signal. If `signal_length` is 1, each row of a single column is a
    /// signal. An array whose axes are those of one image is read as that image.
    pub fn open(&self, signal_length: Option<usize>) -> Result<Input> {
        self.open_with(signal_length, Table::read_all)
    }

    /// Opens it as [`open`](Self::open) does, but subtracts the median from a long signal. That is done in
    /// double precision, so that a large offset does not cost the signal its detail.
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
        let warnings = table.info.warnings.clone();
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
    #[doc(alias = "open_image")]
    pub fn open_picture(&self) -> Result<Arc<Image>> {
        match self.open(None)? {
            Input::Images(pages) => pages.into_only(),
            Input::Table(_) => self.open_array_as_image(),
        }
    }

    /// Reads it as a mask, in which white pixels are marked. Transparent pixels are not marked, so a layer
    /// that was painted on in an image editor works as a mask.
    pub fn open_mask(&self) -> Result<Arc<Image>> {
        let mut file = RestorableFile::read(self)?;
        file.check_single()?;
        file.mask(0).map(Arc::new)
    }

    /// Reads one image as [`open_picture`](Self::open_picture) does, but subtracts any offset so large that
    /// single precision would lose the detail. Also returns that offset, which is usually 0.
    pub(crate) fn open_image_and_origin(&self) -> Result<(Arc<Image>, f64)> {
        let image = self.open_picture()?;
        if image.extent().offset() == 0.0 {
            return Ok((image, 0.0));
        }
        let mut file = RestorableFile::read(self)?;
        let page = file.page(0)?;
        let is_centred = file.page_count() == 1 && page.origin() != 0.0;
        Ok(if is_centred { (Arc::clone(&page.image), page.origin()) } else { (image, 0.0) })
    }

    /// Reads a table that holds one image, in the table's own units.
    fn open_array_as_image(&self) -> Result<Arc<Image>> {
        let mut file = RestorableFile::read(self)?;
        file.check_single()?;
        file.pixels(0)?.composited_on(1.0).map(Arc::new).map_err(|error| self.blame(error))
    }
}
