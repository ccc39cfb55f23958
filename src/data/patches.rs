//! Cutting a picture into patches, and adding patches back up.

use ndarray::{Array2, Array3, ArrayView2, Zip, s};

use super::Picture;
use crate::Result;
use crate::error::require;
use crate::linalg;
use crate::model::MAX_SIGNAL_LENGTH;
use crate::settings::{Range, Setting, Settings, Spec, Value};

/// The length of a long signal's windows, unless one is chosen.
const WINDOW: usize = 64;
const ROWS_EXAMINED: usize = 100;

/// The side of a patch.
pub static PATCH: Setting<usize> = Setting::new(Spec {
    key: "patch",
    symbol: "",
    name: "patch size",
    meaning: "The side of the square patches cut from pictures, or the length of the windows cut from a long signal, for which the default is 64.",
    range: Range::Count { allowed: [1, MAX_SIGNAL_LENGTH], usual: [4, 32] },
    default: Value::Count(8),
});

/// The distance between the patches of a picture that is coded.
pub static STRIDE: Setting<usize> = Setting::new(Spec {
    key: "stride",
    symbol: "",
    name: "stride",
    meaning: "The distance between the patches of a picture that is coded. Overlaps are averaged, so 1 is best and slowest.",
    range: Range::Count { allowed: [1, MAX_SIGNAL_LENGTH], usual: [1, 8] },
    default: Value::Count(1),
});

/// The row and column of a patch's first pixel.
pub type Position = [usize; 2];

/// How a signal's samples are laid out: row by row, and within a pixel by channel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct PatchShape {
    /// 1 for a window of a long signal.
    pub height: usize,
    /// In pixels.
    pub width: usize,
    /// 1 for grey, 3 for colour.
    pub channels: usize,
}

impl PatchShape {
    /// Patches of this `side` for a picture, or windows of that length for a long signal.
    pub(crate) fn for_picture(picture: &Picture, side: usize) -> Self {
        Self {
            height: if picture.height() == 1 { 1 } else { side },
            width: side,
            channels: picture.channels(),
        }
    }

    /// The grey or colour square with `length` samples, if there is one.
    pub(crate) fn square(length: usize) -> Option<Self> {
        let square = |channels: usize| Self {
            height: (length / channels).isqrt(),
            width: (length / channels).isqrt(),
            channels,
        };
        [square(1), square(3)].into_iter().find(|shape| shape.length() == length)
    }

    /// The picture that an array with these extents is, if it is one.
    pub(crate) fn of_axes(extents: &[usize]) -> Option<Self> {
        match *extents {
            [height @ (2..), width @ (2..), channels @ (1 | 3)] => Some(Self { height, width, channels }),
            [height @ (2..), width @ (2..)] | [1, height @ (2..), width @ (2..)] => {
                Some(Self { height, width, channels: 1 })
            }
            _ => None,
        }
    }

    /// The patches that `settings` ask for. A long signal's windows are longer by default.
    pub(crate) fn chosen(picture: &Picture, settings: &Settings) -> Self {
        let is_long =
            picture.height() == 1 && picture.width() >= 4 * WINDOW && !settings.is_chosen(&PATCH.spec);
        Self::for_picture(picture, if is_long { WINDOW } else { settings.get(&PATCH) })
    }

    /// The pictures that the rows of a table are, if they look like any: in a picture, a sample
    /// is more like the one below it than like one half a row away.
    pub fn of_rows(rows: ArrayView2<'_, f32>) -> Option<Self> {
        let (rows, length) = (rows.slice(s![..rows.nrows().min(ROWS_EXAMINED), ..]), rows.ncols());
        let change = |lag: usize| {
            let pairs = Zip::from(rows.slice(s![.., lag..])).and(rows.slice(s![.., ..length - lag]));
            pairs.fold(0.0, |sum, one, other| sum + f64::from(one - other).powi(2)) / (length - lag) as f64
        };
        let shapes = [1, 3].into_iter().flat_map(|channels| {
            (4..=(2 * length).isqrt()).map(move |width| Self {
                height: length / channels / width,
                width,
                channels,
            })
        });
        let shapes = shapes.filter(|shape| {
            shape.length() == length
                && (shape.width.div_ceil(2).max(4)..=2 * shape.width).contains(&shape.height)
        });
        let dips = shapes.map(|shape @ Self { width, channels, .. }| {
            let [near, below, far] =
                [width / 2, width, width + width / 2].map(|pixels| change(pixels * channels));
            (below / near.min(far), shape)
        });
        dips.filter(|(dip, _)| *dip < 0.85)
            .min_by(|one, other| one.0.total_cmp(&other.0))
            .map(|(_, shape)| shape)
    }

    /// The number of samples.
    pub fn length(self) -> usize {
        self.height * self.width * self.channels
    }

    /// The rows and columns of the last position in `picture`. Fails if the patch does not fit.
    pub(crate) fn last_position(self, picture: &Picture) -> Result<Position> {
        let (height, width) = (picture.height(), picture.width());
        require!(
            self.height <= height && self.width <= width,
            "at {width}×{height} it is smaller than a {}×{} patch: use a smaller --patch",
            self.width,
            self.height
        );
        Ok([height - self.height, width - self.width])
    }

    /// The rows and the columns of patches `stride` apart. Where they leave no gaps, one more
    /// touches the far edge, so that every pixel is covered.
    pub fn grid(self, picture: &Picture, stride: usize) -> Result<[Vec<usize>; 2]> {
        let [bottom, right] = self.last_position(picture)?;
        let steps = |last: usize, side: usize| {
            let at_edge = (stride <= side && !last.is_multiple_of(stride)).then_some(last);
            (0..=last).step_by(stride).chain(at_edge).collect()
        };
        Ok([steps(bottom, self.height), steps(right, self.width)])
    }

    /// The patches at `positions`, one a row. The picture has this shape's channels.
    pub fn cut(self, picture: &Picture, positions: &[Position]) -> Array2<f32> {
        let (span, line) = (self.width * self.channels, picture.width() * self.channels);
        let mut patches = Array2::zeros((positions.len(), self.length()));
        linalg::map_row_blocks(patches.view_mut(), 1024, |rows, mut out| {
            let patches = out.as_slice_mut().expect("stored by rows").chunks_exact_mut(self.length());
            for (patch, [top, left]) in patches.zip(&positions[rows]) {
                let source = &picture.flat()[top * line + left * self.channels..];
                for (to, from) in patch.chunks_exact_mut(span).zip(source.chunks(line)) {
                    to.copy_from_slice(&from[..span]);
                }
            }
        });
        patches
    }

    /// Adds each patch, times its weight, onto `sums` at its position.
    pub(crate) fn add_onto(
        self,
        sums: &mut Array3<f32>,
        patches: ArrayView2<'_, f32>,
        weights: &[f32],
        positions: &[Position],
    ) {
        let (span, line) = (self.width * self.channels, sums.dim().1 * self.channels);
        let sums = sums.as_slice_mut().expect("stored by rows");
        let patches = patches.to_slice().expect("stored by rows").chunks_exact(self.length());
        for ((patch, weight), [top, left]) in patches.zip(weights).zip(positions) {
            let target = &mut sums[top * line + left * self.channels..];
            for (from, to) in patch.chunks_exact(span).zip(target.chunks_mut(line)) {
                to.iter_mut().zip(from).for_each(|(sum, sample)| *sum += weight * sample);
            }
        }
    }
}
