//! What all figures share: the formats that they are written in, and the choice of their size, type and title.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::drawing::{Drawing, TEXT};
use crate::Result;
use crate::error::require;
use crate::files::{atomic, extension, write_csv_to};

/// A figure that is smaller than this many times its type size has no room for its labels.
const SMALLEST_IN_TYPE_SIZES: [f64; 2] = [20.0, 13.0];

/// A format in which a [`Figure`] can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FigureFormat {
    /// Vector graphics, whose labels stay text.
    Svg,
    /// Vector graphics on one page, whose labels are outlines and so need no fonts.
    Pdf,
    /// An image that is sharp enough for print.
    Png,
    /// The numbers that the figure shows, with a header.
    Csv,
}

impl FigureFormat {
    /// The format that the extension of `path` names. Any other extension gives PNG.
    pub fn of(path: &Path) -> Self {
        match extension(path).as_str() {
            "svg" => Self::Svg,
            "pdf" => Self::Pdf,
            "csv" => Self::Csv,
            _ => Self::Png,
        }
    }
}

/// The size, the type size and the title of a figure. Lengths are in points, of which an inch has 72. Whatever is
/// `None` is left to the figure.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    /// The width and the height.
    pub size: Option<[f64; 2]>,
    /// The size of the labels. The title is a little larger.
    pub type_size: Option<f64>,
    /// A title in place of the figure's own. An empty one leaves the title out.
    pub title: Option<String>,
}

impl Look {
    /// The widths and heights that are allowed.
    pub const SIDES: RangeInclusive<f64> = 72.0..=2000.0;
    /// The type sizes that are allowed.
    pub const TYPE_SIZES: RangeInclusive<f64> = 4.0..=30.0;
    /// The type size unless another is chosen.
    pub const USUAL_TYPE_SIZE: f64 = TEXT;

    /// Fails if a length is out of range, or if the type is too large for the figure.
    pub fn check(&self) -> Result<()> {
        let type_size = self.type_size.unwrap_or(TEXT);
        require!(
            Self::TYPE_SIZES.contains(&type_size),
            "a figure's type size must be from {} to {} points",
            Self::TYPE_SIZES.start(),
            Self::TYPE_SIZES.end()
        );
        let Some([width, height]) = self.size else { return Ok(()) };
        require!(
            Self::SIDES.contains(&width) && Self::SIDES.contains(&height),
            "a figure's width and height must be from {} to {} points",
            Self::SIDES.start(),
            Self::SIDES.end()
        );
        let largest = (width / SMALLEST_IN_TYPE_SIZES[0]).min(height / SMALLEST_IN_TYPE_SIZES[1]);
        require!(
            type_size <= largest,
            "type of {type_size} points is too large for a figure of {width}×{height}: give a type size of at most {}",
            largest.floor()
        );
        Ok(())
    }

    /// The points that one unit of a [`Drawing`] covers.
    pub(super) fn scale(&self) -> f64 {
        self.type_size.map_or(1.0, |size| size / TEXT)
    }

    /// The chosen size, in the units of a [`Drawing`].
    pub(super) fn size_in_units(&self) -> Option<[f64; 2]> {
        self.size.map(|size| size.map(|side| side / self.scale()))
    }

    pub(super) fn title_or<'a>(&'a self, own: &'a str) -> &'a str {
        self.title.as_deref().unwrap_or(own)
    }
}

/// Something that can be written as SVG, PDF or PNG, or as a CSV of its numbers.
pub trait Figure {
    /// Lays the figure out.
    #[doc(hidden)]
    fn drawing(&self, look: &Look) -> Drawing;

    /// The numbers that the figure shows: a header, and then the rows.
    fn numbers(&self) -> impl Iterator<Item = Vec<String>>;

    /// Writes it to a file, in the format that the extension of `path` names.
    fn write(&self, path: &Path, look: &Look) -> Result<()> {
        look.check()?;
        atomic::write(path, |out| self.write_to(out, FigureFormat::of(path), look))
    }

    /// Writes it to `out` in this `format`.
    fn write_to(&self, mut out: impl Write, format: FigureFormat, look: &Look) -> io::Result<()> {
        look.check().map_err(io::Error::other)?;
        match format {
            FigureFormat::Svg => self.drawing(look).write_svg(out),
            FigureFormat::Pdf => out.write_all(&self.drawing(look).pdf()),
            FigureFormat::Png => self.drawing(look).write_png(out),
            FigureFormat::Csv => write_csv_to(out, self.numbers()),
        }
    }
}
