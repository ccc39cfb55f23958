//! Cutting an image into patches, and adding patches back up.

use ndarray::{Array2, Array3, ArrayView1, ArrayView2, Axis, Zip, s};

use super::Image;
use crate::dictionary::MAX_SIGNAL_LENGTH;
use crate::error::ensure;
use crate::linalg;
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Error, Result};

/// The length of a long signal's windows, unless one is chosen.
const WINDOW: usize = 64;
const ROWS_EXAMINED: usize = 100;

/// The side of a patch.
pub static PATCH: Setting<usize> = Setting::new(Spec {
    key: "patch",
    symbol: "",
    name: "patch size",
    meaning: "The side of the square patches cut from images, or the length of the windows cut from a long signal, for which the default is 64.",
    range: Range::Count { allowed: [1, MAX_SIGNAL_LENGTH], usual: [4, 32] },
    default: Value::Count(8),
});

/// The distance between the patches of an image that is coded.
pub static STRIDE: Setting<usize> = Setting::new(Spec {
    key: "stride",
    symbol: "",
    name: "stride",
    meaning: "The distance between the patches of an image that is coded. Overlaps are averaged, so 1 is best and slowest.",
    range: Range::Count { allowed: [1, MAX_SIGNAL_LENGTH], usual: [1, 8] },
    default: Value::Count(1),
});

/// The row and column of a patch's first pixel.
pub type Position = [usize; 2];

/// How a signal's samples are laid out: row by row, and within a pixel by channel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct PatchShape {
    /// The height in pixels, which is 1 for a window of a long signal.
    pub height: usize,
    /// The width in pixels.
    pub width: usize,
    /// 1 for grey, 3 for colour.
    pub channels: usize,
}

impl PatchShape {
    /// Patches of this `side` for an image, or windows of that length for a long signal.
    pub fn for_image(image: &Image, side: usize) -> Self {
        Self { height: if image.height() == 1 { 1 } else { side }, width: side, channels: image.channels() }
    }

    /// The grey or colour square with `length` samples, if there is one.
    pub fn square(length: usize) -> Option<Self> {
        let square = |channels: usize| Self {
            height: (length / channels).isqrt(),
            width: (length / channels).isqrt(),
            channels,
        };
        [square(1), square(3)].into_iter().find(|shape| shape.length() == length)
    }

    /// The shape of the image that an array with these extents holds, if it can be one.
    pub fn of_axes(extents: &[usize]) -> Option<Self> {
        match *extents {
            [height @ (2..), width @ (2..), channels @ (1 | 3)] => Some(Self { height, width, channels }),
            [height @ (2..), width @ (2..)] | [1, height @ (2..), width @ (2..)] => {
                Some(Self { height, width, channels: 1 })
            }
            _ => None,
        }
    }

    /// The patches that `settings` ask for. A long signal's windows are longer by default.
    pub fn chosen(image: &Image, settings: &Settings) -> Self {
        let is_long = image.height() == 1 && image.width() >= 4 * WINDOW && !settings.is_chosen(&PATCH.spec);
        Self::for_image(image, if is_long { WINDOW } else { settings.get(&PATCH) })
    }

    /// Guesses the shape of the images, if the rows of a table look like flattened images. In an image, a sample is
    /// more like the one below it than like one half a row away.
    pub fn of_rows(rows: ArrayView2<'_, f32>) -> Option<Self> {
        let length = rows.ncols();
        let rows = rows.slice(s![..rows.nrows().min(ROWS_EXAMINED), ..]);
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

    /// Returns a shape with the same proportions, whose longer side is `side`.
    pub fn scaled_to(self, side: usize) -> Self {
        let scaled =
            |extent: usize| (extent as f32 * side as f32 / self.height.max(self.width) as f32).round();
        Self {
            height: scaled(self.height).max(1.0) as usize,
            width: scaled(self.width).max(1.0) as usize,
            ..self
        }
    }

    /// Flips each of `signals`, which are images of this shape, from left to right.
    pub fn mirrored(self, signals: ArrayView2<'_, f32>) -> Array2<f32> {
        let images = signals.to_shape((signals.nrows(), self.height, self.width, self.channels));
        let mut images = images.expect("a sample for each place");
        images.invert_axis(Axis(2));
        images.to_shape(signals.dim()).expect("as many samples").into_owned()
    }

    /// The image whose samples, in this layout, are `row`. Panics unless they fill it and are finite.
    pub fn image(self, row: ArrayView1<'_, f32>) -> Image {
        let samples = Array3::from_shape_vec((self.height, self.width, self.channels), row.to_vec());
        Image::new(samples.expect("a sample for each place")).expect("finite samples")
    }

    /// The number of samples.
    pub fn length(self) -> usize {
        self.height * self.width * self.channels
    }

    /// The rows and columns of the last position in `image`. Fails if the patch does not fit.
    pub fn last_position(self, image: &Image) -> Result<Position> {
        let (height, width) = (image.height(), image.width());
        ensure!(
            self.height <= height && self.width <= width,
            Error::SettingTooLarge {
                problem: format!(
                    "at {width}×{height} it is smaller than a {}×{} patch",
                    self.width, self.height
                ),
                setting: &PATCH.spec
            }
        );
        Ok([height - self.height, width - self.width])
    }

    /// The rows and the columns of patches `stride` apart. Where they leave no gaps, one more
    /// touches the far edge, so that every pixel is covered.
    pub fn grid(self, image: &Image, stride: usize) -> Result<[Vec<usize>; 2]> {
        let [bottom, right] = self.last_position(image)?;
        let steps = |last: usize, side: usize| {
            let at_edge = (stride <= side && !last.is_multiple_of(stride)).then_some(last);
            (0..=last).step_by(stride).chain(at_edge).collect()
        };
        Ok([steps(bottom, self.height), steps(right, self.width)])
    }

    /// The patches at `positions`, one a row. The image has this shape's channels.
    #[doc(alias = "extract_patches", alias = "im2col")]
    pub fn cut(self, image: &Image, positions: &[Position]) -> Array2<f32> {
        let span = self.width * self.channels;
        let line = image.width() * self.channels;
        let mut patches = Array2::zeros((positions.len(), self.length()));
        linalg::map_row_blocks(patches.view_mut(), 1024, |rows, mut out| {
            let patches = out.as_slice_mut().expect("stored by rows").chunks_exact_mut(self.length());
            for (patch, [top, left]) in patches.zip(&positions[rows]) {
                let source = &image.flat()[top * line + left * self.channels..];
                for (to, from) in patch.chunks_exact_mut(span).zip(source.chunks(line)) {
                    to.copy_from_slice(&from[..span]);
                }
            }
        });
        patches
    }

    /// Adds each patch, times its weight, onto `sums` at its position.
    #[doc(alias = "overlap-add", alias = "col2im")]
    pub fn add_onto(
        self,
        sums: &mut Array3<f32>,
        patches: ArrayView2<'_, f32>,
        weights: &[f32],
        positions: &[Position],
    ) {
        let span = self.width * self.channels;
        let line = sums.dim().1 * self.channels;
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
