//! Estimating the noise in an image.

mod anscombe;
mod estimate;
mod patches;

pub(crate) use self::anscombe::Anscombe;
pub(crate) use self::estimate::Noise;
use super::Image;
use crate::Result;
use crate::settings::{Range, Setting, Spec, Value};

/// The noise that is added for an experiment.
pub static NOISE: Setting<f32> = Setting::new(Spec {
    key: "noise",
    symbol: "σ",
    name: "noise added",
    meaning: "The standard deviation of the noise added, where white is 255. At 0 the image is taken to be noisy already, and σ is estimated.",
    range: Range::Number { allowed: [0.0, 1000.0], usual: [0.0, 75.0] },
    default: Value::Number(25.0),
});

/// Estimates the standard deviation of an image's noise. For photon noise, it is the value at the mean brightness.
pub fn estimate_noise(image: &Image) -> Result<f32> {
    Noise::of(image, &image.extent()).map(|noise| noise.sigma)
}
