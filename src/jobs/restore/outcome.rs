//! An entrant's result, with its maps and scores.

use super::Problem;
use crate::Result;
use crate::coding::Method;
use crate::data::{Cells, Image, Quality};

/// How an entrant has done so far.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The coder.
    pub method: Method,
    /// The result, clipped.
    pub picture: Image,
    /// Each pixel's distance from the truth, or from what was observed if that is not known. Above
    /// four megapixels, this map and the next have one value for each small square of pixels.
    pub errors: Image,
    /// For each pixel, the mean non-zeros of the patches that cover it.
    pub nonzero_map: Image,
    /// The scores of `image`, if the truth is known.
    pub quality: Option<Quality>,
    /// In a patch's code.
    pub mean_nonzeros: f64,
    /// The λ that was used, for an L1 method.
    pub lambda: Option<f32>,
    /// Time spent on this entrant, any learning included, without scoring.
    pub seconds: f64,
    /// Seconds, and the mean squared error of a sample, each time the patches coded had doubled.
    pub error_by_time: Vec<[f64; 2]>,
    /// Mean non-zeros, and the same error for single patches before any averaging, in order.
    pub error_by_nonzeros: Vec<[f64; 2]>,
    /// What did not go as planned, a sentence each.
    pub warnings: Vec<String>,
}

impl Problem {
    /// The [`Outcome::errors`] of a `result`.
    pub(super) fn errors(&self, result: &Image) -> Result<Image> {
        let reference = self.truth.as_ref().unwrap_or(&self.observed).flat();
        let (samples, channels) = (result.flat(), result.channels());
        Cells::of(result).means(1, |pixel, _| {
            let errors =
                (pixel * channels..(pixel + 1) * channels).map(|at| (samples[at] - reference[at]).abs());
            errors.sum::<f32>() / channels as f32
        })
    }
}
