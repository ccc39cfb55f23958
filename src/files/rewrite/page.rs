//! Converting one page to single precision for restoring, and back to its stored sample type.

use std::sync::Arc;

use ndarray::Axis;

use crate::Result;
use crate::data::{Extent, Image, Mask};
use crate::files::image::Pixels;

/// Contrasts outside these would overflow or vanish when they are squared in single precision.
const SAFE_CONTRASTS: std::ops::Range<f64> = 1e-15..1e15;

/// A page of an [`RestorableFile`](super::RestorableFile).
pub struct Page {
    /// The page's index in the file, from 0.
    pub index: usize,
    /// The page's colours, without any alpha. A large offset has been subtracted in double precision, so that
    /// it does not cost the image its detail.
    pub image: Arc<Image>,
    /// The pixels that hold NaN, if there are any. They are 0 in `image`.
    pub gaps: Option<Mask>,
    pixels: Pixels,
    /// The stored value that stands for 0 in `image`.
    zero: f64,
    /// The stored difference that stands for a difference of 1 in `image`.
    unit: f64,
}

impl Page {
    pub(super) fn new(pixels: Pixels, index: usize) -> Result<Self> {
        let channels = pixels.channels();
        let [height, width, samples] = pixels.shape;
        let [mut zero, mut unit] = pixels.depth.scale();
        if !pixels.depth.fits_single() {
            let extent = Extent::of(height * width * channels, |at| {
                pixels.get(at / channels * samples + at % channels)
            });
            let contrast = extent.central[1] - extent.central[0];
            zero += extent.offset();
            unit = if contrast > 0.0 && !SAFE_CONTRASTS.contains(&contrast) { contrast } else { unit };
        }
        let mut samples =
            pixels.map(channels, |stored| (((stored - zero) / unit) as f32).clamp(f32::MIN, f32::MAX));
        let mut gaps = None;
        if samples.iter().any(|sample| sample.is_nan()) {
            gaps = Some(Mask::from(
                samples.map_axis(Axis(2), |pixel| pixel.iter().any(|sample| sample.is_nan())),
            ));
            samples.mapv_inplace(|sample| if sample.is_nan() { 0.0 } else { sample });
        }
        Ok(Self { index, image: Arc::new(Image::new(samples)?), gaps, pixels, zero, unit })
    }

    /// What the file stores for a difference of 1 in `image`: 255, 65,535, or 1 for floats.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// The offset that was subtracted, in the units of `image`.
    pub(in crate::files) fn origin(&self) -> f64 {
        (self.zero - self.pixels.depth.scale()[0]) / self.unit
    }

    pub(super) fn pixels(&self) -> &Pixels {
        &self.pixels
    }

    /// Returns the stored samples, updated wherever `restored` differs from `image`. The others keep every
    /// bit.
    pub(super) fn with(self, restored: &Image) -> Pixels {
        assert_eq!(restored.shape(), self.image.shape(), "a restored page keeps its shape");
        let mut pixels = self.pixels;
        let channels = restored.channels();
        let pairs = restored.flat().chunks_exact(channels).zip(self.image.flat().chunks_exact(channels));
        for (first, (after, before)) in (0..).step_by(pixels.shape[2]).zip(pairs) {
            for colour in 0..pixels.colours {
                // Grey that was saved as colour goes back into all three.
                let channel = colour.min(channels - 1);
                if after[channel] != before[channel] || pixels.get(first + colour).is_nan() {
                    pixels.set(first + colour, f64::from(after[channel]) * self.unit + self.zero);
                }
            }
        }
        pixels
    }
}
