//! One page in single precision, and the way back to its stored samples.

use std::sync::Arc;

use ndarray::Axis;

use crate::Result;
use crate::data::{Extent, Image, Mask};
use crate::files::image::Pixels;

/// Contrasts outside these would overflow or vanish when they are squared in single precision.
const SAFE_CONTRASTS: std::ops::Range<f64> = 1e-15..1e15;

/// A page of an [`Editable`](super::Editable).
pub struct Page {
    /// Its place in the file, from 0.
    pub index: usize,
    /// Its colours, not composited. A large offset is taken off before any digit is lost.
    pub image: Arc<Image>,
    /// The pixels that hold NaN, if there are any. They are 0 in `image`.
    pub gaps: Option<Mask>,
    pixels: Pixels,
    /// What is stored for 0, and how much more for 1.
    zero: f64,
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

    /// The offset that was taken off, in the units of `image`.
    pub(in crate::files) fn origin(&self) -> f64 {
        (self.zero - self.pixels.depth.scale()[0]) / self.unit
    }

    pub(super) fn pixels(&self) -> &Pixels {
        &self.pixels
    }

    /// Its stored samples, with those replaced that differ in `restored`. The rest keep every bit.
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
