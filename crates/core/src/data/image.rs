//! An image in memory.

use std::borrow::Cow;

use ndarray::{Array3, ArrayView3};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Extent, PatchShape, Purpose};
use crate::error::ensure;
use crate::settings::Settings;
use crate::{Error, Result, linalg};

/// The weights of red, green and blue in grey (Rec. 709).
const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

/// Height × width × 1 or 3 finite samples, usually within 0..1. A long signal is one row high.
#[derive(Debug, Clone, PartialEq)]
pub struct Image(Array3<f32>);

impl Image {
    /// Takes a height × width × channels array.
    pub fn new(samples: Array3<f32>) -> Result<Self> {
        let (height, width, channels) = samples.dim();
        ensure!(
            channels == 1 || channels == 3,
            Error::Shape(format!("an image has 1 or 3 channels, not {channels}"))
        );
        ensure!(height > 0 && width > 0, Error::Shape("the image is empty".into()));
        let samples =
            if samples.is_standard_layout() { samples } else { samples.as_standard_layout().into_owned() };
        let image = Self(samples);
        if let Some(pixel) = linalg::first_not_finite(image.flat()).map(|at| at / channels) {
            let (row, column) = (pixel / width + 1, pixel % width + 1);
            return Err(Error::NotFinite(format!("row {row}, column {column} is not a finite number")));
        }
        Ok(image)
    }

    /// The samples, height × width × channels.
    pub fn samples(&self) -> ArrayView3<'_, f32> {
        self.0.view()
    }

    /// The samples, row by row and pixel by pixel.
    pub fn flat(&self) -> &[f32] {
        self.0.as_slice().expect("stored by rows")
    }

    /// Its height in pixels.
    pub fn height(&self) -> usize {
        self.0.dim().0
    }

    /// Its width in pixels.
    pub fn width(&self) -> usize {
        self.0.dim().1
    }

    /// 1 for grey, 3 for colour.
    pub fn channels(&self) -> usize {
        self.0.dim().2
    }

    /// Its height, width and channels.
    pub fn shape(&self) -> PatchShape {
        PatchShape { height: self.height(), width: self.width(), channels: self.channels() }
    }

    /// Returns a copy with independent Gaussian noise of standard deviation `sigma` added to each sample, not
    /// clipped. The noise follows from the seed in `settings`.
    pub fn with_noise(&self, sigma: f32, settings: &Settings) -> Result<Self> {
        let mut generator = Purpose::Noise.generator(settings, 0);
        Self::new(self.samples().mapv(|sample| sample + sigma * generator.sample::<f32, _>(StandardNormal)))
    }

    /// Gives up its height × width × channels array.
    pub fn into_samples(self) -> Array3<f32> {
        self.0
    }

    /// Robust bounds on its samples.
    pub fn extent(&self) -> Extent {
        let samples = self.flat();
        Extent::of(samples.len(), |index| samples[index].into())
    }

    /// Like [`extent`](Self::extent), but every isolated hot pixel counts as an outlier.
    pub fn pixel_extent(&self) -> Extent {
        let samples = self.flat();
        Extent::of_pixels(samples.len(), |index| samples[index].into())
    }

    /// The sample values that stand for black and white. They are 0 and 1, widened if the samples go beyond those.
    /// Samples in units of their own, such as those on a large offset, get their own bounds. Far outliers do not
    /// count.
    pub fn range(&self) -> [f32; 2] {
        self.pixel_extent().range()
    }

    /// What to show as black and white: its [`range`](Self::range), unless it uses little of that, as a
    /// 12-bit image in a 16-bit file does. A few hot pixels do not count.
    pub fn levels(&self) -> [f32; 2] {
        self.pixel_extent().levels()
    }

    /// Converts the image to grey (1 channel) or colour (3).
    pub fn with_channels(&self, channels: usize) -> Cow<'_, Self> {
        if channels == self.channels() {
            return Cow::Borrowed(self);
        }
        let shape = (self.height(), self.width(), channels);
        let samples = convert_channels(self.flat(), channels);
        Cow::Owned(Self(Array3::from_shape_vec(shape, samples).expect("a sample for each place")))
    }

    /// Makes a thumbnail, averaged down to at most `side` pixels on a side, with the [`levels`](Self::levels)
    /// mapped to 0 and 1.
    #[doc(alias = "thumbnail")]
    pub fn overview(&self, side: usize) -> Self {
        let extents = [self.height(), self.width()];
        let [black, white] = self.levels();
        let longer = extents[0].max(extents[1]);
        let sizes = extents.map(|extent| (extent * side.min(longer)).div_ceil(longer));
        // Sixteen samples for each output pixel are enough, however large the image is.
        let place =
            |axis: usize, pixel: usize, part: usize| (4 * pixel + part) * extents[axis] / (4 * sizes[axis]);
        Self(Array3::from_shape_fn((sizes[0], sizes[1], self.channels()), |(row, column, channel)| {
            let parts = (0..16)
                .map(|part| self.0[[place(0, row, part / 4), place(1, column, part % 4), channel]] / 16.0);
            let share = (parts.sum::<f32>() - black) / (white - black);
            if share > 0.0 { share.min(1.0) } else { 0.0 }
        }))
    }
}

/// Colour pixels to grey (1), or grey pixels to colour (3).
pub(super) fn convert_channels(samples: &[f32], channels: usize) -> Vec<f32> {
    if channels == 1 {
        let pixels = samples.as_chunks::<3>().0.iter();
        pixels.map(|[red, green, blue]| LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue).collect()
    } else {
        samples.iter().flat_map(|&grey| [grey; 3]).collect()
    }
}
