//! Small previews of images, long signals and tables.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::{Image, PatchShape};

const LONGEST_SIDE: usize = 200;
const MOST_SAMPLES: usize = 1500;

/// A preview that shows enough of some data to recognise it.
#[derive(Debug, Clone)]
pub enum Thumbnail {
    /// A reduced image, with black at 0 and white at 1.
    Image(Image),
    /// The start of a long signal, with its mean subtracted.
    Signal(Array1<f32>),
    /// The first rows of a table, each with its mean subtracted, and their shape as images if they appear to be images.
    Rows(Array2<f32>, Option<PatchShape>),
}

impl Thumbnail {
    /// The most rows of a table that a thumbnail shows.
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
