//! Which pixels of an image are missing, and a smooth first guess at them.

use ndarray::{Array2, Array3, Axis, NewAxis, Zip, s};
use rand::RngExt;

use super::{Extent, Image, Purpose};
use crate::Result;
use crate::error::require;
use crate::settings::{Range, Setting, Settings, Spec, Value};

/// The share of pixels that is dropped for an experiment.
pub static DROPPED: Setting<f32> = Setting::new(Spec {
    key: "dropped",
    symbol: "",
    name: "share dropped at random",
    meaning: "The share of the pixels that goes missing at random, besides those painted over.",
    range: Range::Number { allowed: [0.0, 0.99], usual: [0.0, 0.9] },
    default: Value::Number(0.5),
});

/// The width of the strokes that paint pixels out.
pub static BRUSH: Setting<usize> = Setting::new(Spec {
    key: "brush",
    symbol: "",
    name: "brush width",
    meaning: "The width of the brush, in pixels. Drag over the first pane to mark pixels as missing.",
    range: Range::Count { allowed: [1, 1000], usual: [1, 64] },
    default: Value::Count(6),
});

/// The rounds of averaging at each scale of the smooth fill.
const SMOOTHING_ROUNDS: usize = 6;

/// A straight piece of a brush stroke, in pixels from the image's top left corner.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Stroke {
    /// The x and y coordinates of the two ends.
    pub ends: [[f32; 2]; 2],
    /// Half the thickness of the stroke.
    pub radius: f32,
}

/// Height × width flags, true where a pixel is missing.
#[derive(Debug, Clone, PartialEq)]
pub struct Mask(Array2<bool>);

impl From<Array2<bool>> for Mask {
    fn from(missing: Array2<bool>) -> Self {
        Self(missing.as_standard_layout().into_owned())
    }
}

impl Mask {
    /// A mask of the size of `image`, with no pixel missing.
    pub fn empty(image: &Image) -> Self {
        Self::of_size([image.height(), image.width()])
    }

    pub(crate) fn of_size(size: [usize; 2]) -> Self {
        Self(Array2::from_elem(size, false))
    }

    /// The flags, which are true where a pixel is missing.
    pub fn missing(&self) -> &Array2<bool> {
        &self.0
    }

    /// The row and column of the first pixel that is missing.
    pub(crate) fn first_missing(&self) -> Option<(usize, usize)> {
        self.0.indexed_iter().find_map(|(place, &missing)| missing.then_some(place))
    }

    /// Marks as missing the pixels that are nearer white than black in `drawing`. If the whole drawing is dark, as when
    /// flags of 0 and 1 are saved out of 255, its brightest value counts as white.
    pub fn add_white(&mut self, drawing: &Image) -> Result<()> {
        let (height, width) = self.0.dim();
        let grey = drawing.with_channels(1);
        require!(
            (grey.height(), grey.width()) == (height, width),
            "the mask is {}×{}, but the image is {width}×{height}: they must be the same size",
            grey.width(),
            grey.height()
        );
        let brightest = grey.flat().iter().copied().fold(0.0, f32::max);
        let threshold = if brightest < 0.5 { brightest / 2.0 } else { 0.5 };
        self.0.iter_mut().zip(grey.flat()).for_each(|(missing, &level)| *missing |= level > threshold);
        Ok(())
    }

    /// A copy of `image` with its missing pixels set to `level`.
    pub(crate) fn blanked(&self, image: &Image, level: f32) -> Image {
        let sample = |(row, column, channel)| {
            if self.0[[row, column]] { level } else { image.samples()[[row, column, channel]] }
        };
        Image::new(Array3::from_shape_fn(image.samples().dim(), sample)).expect("an image's own samples")
    }

    /// Marks each pixel as missing with probability `share`. For a fixed seed, a larger share drops the same pixels and
    /// more.
    pub fn drop_at_random(&mut self, share: f32, settings: &Settings) {
        let mut generator = Purpose::Mask.generator(settings, 0);
        self.0.iter_mut().for_each(|missing| *missing |= generator.random::<f32>() < share);
    }

    /// Marks as missing the pixels whose centres lie under the stroke.
    pub fn paint(&mut self, &Stroke { ends: [from, to], radius }: &Stroke) {
        let (height, width) = self.0.dim();
        let span = |axis: usize, size: usize| {
            (from[axis].min(to[axis]) - radius) as usize
                ..size.min((from[axis].max(to[axis]) + radius + 1.0) as usize)
        };
        let along = [to[0] - from[0], to[1] - from[1]];
        let squared_length = (along[0] * along[0] + along[1] * along[1]).max(f32::MIN_POSITIVE);
        for row in span(1, height) {
            for column in span(0, width) {
                let offset = [column as f32 + 0.5 - from[0], row as f32 + 0.5 - from[1]];
                let share = ((offset[0] * along[0] + offset[1] * along[1]) / squared_length).clamp(0.0, 1.0);
                self.0[[row, column]] |=
                    (offset[0] - share * along[0]).hypot(offset[1] - share * along[1]) <= radius;
            }
        }
    }

    /// The range of values of the samples of `image` that are not missing.
    pub(crate) fn extent_of_known(&self, image: &Image) -> Extent {
        let samples = image.flat();
        let missing = self.0.as_slice().expect("stored by rows");
        let channels = image.channels();
        Extent::of_pixels(samples.len(), |index| {
            if missing[index / channels] { f64::NAN } else { samples[index].into() }
        })
    }

    /// A copy of `image` whose missing pixels are filled in smoothly from the rest. Their old values do not affect the
    /// result. Outliers spread only into holes that are mostly surrounded by outliers.
    pub(crate) fn fill_smoothly(&self, image: &Image, extent: &Extent) -> Result<Image> {
        require!(
            self.0.iter().any(|missing| !missing),
            "every pixel is missing: white in a mask marks what is missing, so perhaps it is inverted"
        );
        let filled = |mut samples: Array3<f32>, missing: &Array2<bool>| {
            fill(&mut samples, missing);
            samples
        };
        let mut samples = filled(image.samples().mapv(|sample| extent.clamped(sample)), &self.0);
        if extent.outliers > 0 {
            let is_outlier = image.samples().mapv(|sample| extent.is_outlier(sample));
            let share_around = filled(is_outlier.mapv(f32::from), &self.0);
            let is_ordinary =
                is_outlier.map_axis(Axis(2), |pixel| pixel.iter().all(|is_outlier| !is_outlier));
            // The samples are divided by 16, so that sums of very large outliers cannot overflow.
            let outliers = filled(&image.samples() / 16.0, &(is_ordinary | &self.0));
            Zip::from(&mut samples).and(&share_around).and(&outliers).for_each(|sample, &share, &outlier| {
                *sample = if share > 0.5 { (16.0 * outlier).clamp(f32::MIN, f32::MAX) } else { *sample };
            });
        }
        Ok(Image::new(samples)?)
    }

    /// Puts the known pixels of `original` back into `image`.
    pub(crate) fn restore_known(&self, image: &mut Array3<f32>, original: &Image) {
        let missing = self.0.view().insert_axis(Axis(2));
        Zip::from(image).and(original.samples()).and_broadcast(missing).for_each(
            |sample, &known, &missing| {
                *sample = if missing { *sample } else { known };
            },
        );
    }
}

/// Fills the holes from a copy of half the size, which is filled recursively, and then smooths them. Working from
/// coarse to fine keeps the time proportional to the number of pixels, however large a hole is.
fn fill(samples: &mut Array3<f32>, missing: &Array2<bool>) {
    let holes: Vec<_> = missing.indexed_iter().filter(|(_, missing)| **missing).map(|(at, _)| at).collect();
    if holes.is_empty() {
        return;
    }
    let (height, width, channels) = samples.dim();
    let half = (height.div_ceil(2), width.div_ceil(2));
    let mut coarse = Array3::zeros((half.0, half.1, channels));
    let mut known = Array2::<f32>::zeros(half);
    for ((row, column), _) in missing.indexed_iter().filter(|(_, missing)| !**missing) {
        known[[row / 2, column / 2]] += 1.0;
        (0..channels)
            .for_each(|channel| coarse[[row / 2, column / 2, channel]] += samples[[row, column, channel]]);
    }
    coarse /= &known.mapv(|count| count.max(1.0)).slice(s![.., .., NewAxis]);
    fill(&mut coarse, &known.mapv(|count| count == 0.0));
    for round in 0..=SMOOTHING_ROUNDS {
        for &(row, column) in &holes {
            let (up, down, left, right) = (
                row.saturating_sub(1),
                (row + 1).min(height - 1),
                column.saturating_sub(1),
                (column + 1).min(width - 1),
            );
            for channel in 0..channels {
                let around = [(up, column), (down, column), (row, left), (row, right)]
                    .map(|(row, column)| samples[[row, column, channel]]);
                samples[[row, column, channel]] = if round == 0 {
                    coarse[[row / 2, column / 2, channel]]
                } else {
                    around.iter().sum::<f32>() / 4.0
                };
            }
        }
    }
}
