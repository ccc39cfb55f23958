//! A small view of some data.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::{Image, PatchShape};

const LONGEST_SIDE: usize = 200;
const MOST_SAMPLES: usize = 1500;

/// Enough of some data to recognise it by.
#[derive(Debug, Clone)]
pub enum Thumbnail {
    /// An image, small, with black at 0 and white at 1.
    Image(Image),
    /// How a long signal begins, less its mean.
    Signal(Array1<f32>),
    /// A table's first rows, each less its mean, and the images that they are, if they look like any.
    Rows(Array2<f32>, Option<PatchShape>),
}

impl Thumbnail {
    /// The most rows of a table that it shows.
    pub(crate) const MOST_ROWS: usize = 24;

    pub(crate) fn of_image(image: &Image) -> Self {
        if image.height() == 1 {
            return Self::of_rows(image.samples().index_axis(Axis(2), 0));
        }
        Self::Image(image.overview(LONGEST_SIDE))
    }

    pub(crate) fn of_rows(rows: ArrayView2<'_, f32>) -> Self {
        let centred = |rows: ArrayView2<'_, f32>| {
            &rows - &rows.mean_axis(Axis(1)).expect("a row has a sample").insert_axis(Axis(1))
        };
        match rows.dim() {
            (1, length) => Self::Signal(centred(rows.slice(s![.., ..length.min(MOST_SAMPLES)])).into_flat()),
            (_, 1) => Self::of_rows(rows.t()),
            (count, _) => Self::Rows(
                centred(rows.slice(s![..count.min(Self::MOST_ROWS), ..])),
                PatchShape::of_rows(rows),
            ),
        }
    }
}
