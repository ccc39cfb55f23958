//! The result of one coder on a restoration problem, with its maps and scores.

use super::Problem;
use super::patch_coder::PatchCoder;
use crate::coding::Method;
use crate::data::{Cells, Image, Quality};
use crate::learning::Model;
use crate::model::Codes;
use crate::settings::Settings;
use crate::{Cancel, Result};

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
    /// For a coder that shrinks and was not refitted, the PSNR that a refit on the same atoms gives. It is known only
    /// if the job was asked for it.
    pub psnr_refitted: Option<f64>,
    /// The mean number of non-zeros that a patch takes, over all its [`codes_per_patch`](Self::codes_per_patch).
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
    /// The same curve after a refit, for a coder that shrinks.
    pub refitted_error_by_nonzeros: Vec<[f64; 2]>,
    /// Warnings for the user.
    pub warnings: Vec<String>,
    pub(super) coder: PatchCoder,
}

impl Outcome {
    /// The model whose atoms were used.
    pub fn model(&self) -> &Model {
        &self.coder.model
    }

    /// The coder's settings, with a λ that was matched to k filled in.
    pub fn settings(&self) -> &Settings {
        &self.coder.settings
    }

    /// The distance between the patches.
    pub fn stride(&self) -> usize {
        self.coder.stride()
    }

    /// This is 3 when grey atoms code each channel of a colour image separately, and otherwise 1.
    pub fn codes_per_patch(&self) -> usize {
        self.coder.planes()
    }

    /// Codes every patch again, and returns the codes that the image was rebuilt from. The patches go row by row, and
    /// each has [`codes_per_patch`](Self::codes_per_patch) rows of codes: red, green and blue if there are three.
    pub fn codes(&self, cancel: &Cancel) -> Result<Codes> {
        self.coder.all_codes(cancel)
    }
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
