//! The formats in which a plot or a heat map is written.

use std::path::Path;

use crate::files::extension;

/// A format in which a [`Plot`](super::Plot) or a [`HeatMap`](super::HeatMap) can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FigureFormat {
    /// Vector graphics, whose labels stay text.
    Svg,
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
            "csv" => Self::Csv,
            _ => Self::Png,
        }
    }
}
