//! The result of one coder on a restoration problem, with its maps and scores.

use super::Problem;
use crate::Result;
use crate::coding::Method;
use crate::data::{Cells, Image, Quality};

/// The result of an [`Entrant`](super::Entrant) so far.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The coder.
    pub method: Method,
    /// The reconstructed image, clipped to the problem's range.
    #[doc(alias = "image")]
    pub picture: Image,
    /// Each pixel's absolute difference from the true image, or from the observed image if the true one is not known.
    /// Above four megapixels, this map and `nonzero_map` have one value for each small square of pixels.
    pub errors: Image,
    /// For each pixel, the mean non-zeros of the patches that cover it.
    pub nonzero_map: Image,
    /// The PSNR, SSIM and MSE of `picture`, if the true image is known.
    pub quality: Option<Quality>,
    /// The mean number of non-zeros in a patch's code.
    pub mean_nonzeros: f64,
    /// The λ that was used, for an L1 method.
    pub lambda: Option<f32>,
    /// The time spent on learning and coding, not counting the time spent on scoring.
    pub seconds: f64,
    /// The curve of error against time. Each point is the seconds so far and the mean squared error of a sample, taken
    /// each time the number of passes doubled.
    pub error_by_time: Vec<[f64; 2]>,
    /// The curve of error against sparsity. Each point is the mean non-zeros and the mean squared error of a sample,
    /// for single patches before any averaging.
    pub error_by_nonzeros: Vec<[f64; 2]>,
    /// Warnings for the user.
    pub warnings: Vec<String>,
}

impl Problem {
    /// The [`Outcome::errors`] of a `result`.
    pub(super) fn errors(&self, result: &Image) -> Result<Image> {
        let reference = self.truth.as_ref().unwrap_or(&self.observed).flat();
        let samples = result.flat();
        let channels = result.channels();
        Cells::of(result).means(1, |pixel, _| {
            let errors =
                (pixel * channels..(pixel + 1) * channels).map(|at| (samples[at] - reference[at]).abs());
            errors.sum::<f32>() / channels as f32
        })
    }
}
