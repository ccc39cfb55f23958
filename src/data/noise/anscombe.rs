//! The generalised Anscombe transform, which gives Poisson-Gaussian noise one variance at every brightness.
//!
//! Where a sample x has the variance a·x + b, u = (a·x + b)/a² is a count whose variance is its mean,
//! and 2√(u + 3/8) has a variance of about 1. Below u = 0 both directions go on as straight lines,
//! so that nothing is lost of samples that are darker than the noise model allows.

/// The transform of a count of 0, 2√(3/8), and its slope there.
const AT_ZERO: f32 = 1.224_744_9;
const SLOPE_AT_ZERO: f32 = 2.0 / AT_ZERO;

/// The transform for one noise model, scaled so that the noise has a chosen deviation after it.
#[derive(Debug, Clone, Copy)]
pub struct Anscombe {
    /// The gain a, which is what one photon adds to a sample.
    gain: f64,
    /// The sample value −b/a, at which the variance would be zero.
    origin: f64,
    sigma: f64,
}

impl Anscombe {
    /// The transform for noise of variance `gain` · x + `intercept`, scaled so that the variance after it is `sigma`².
    pub(super) fn new(gain: f64, intercept: f64, sigma: f64) -> Self {
        Self { gain, origin: -intercept / gain, sigma }
    }

    /// What one photon adds to a sample.
    pub fn gain(&self) -> f64 {
        self.gain
    }

    /// The noise's standard deviation after the transform.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    /// Transforms a noisy sample.
    #[inline(always)]
    pub fn forward(&self, sample: f32) -> f32 {
        let count = (sample - self.origin as f32) * self.gain.recip() as f32;
        self.sigma as f32 * (2.0 * (count.max(0.0) + 0.375).sqrt() + SLOPE_AT_ZERO * count.min(0.0))
    }

    /// Maps a denoised value back to the image's units. The algebraic inverse is biased towards dark values, so this
    /// uses Mäkitalo and Foi's (2013) closed-form approximation of the exact unbiased inverse.
    pub fn inverse(&self, denoised: f32) -> f32 {
        let value = f64::from(denoised) / self.sigma;
        let count = if value < AT_ZERO.into() {
            (value - f64::from(AT_ZERO)) / f64::from(SLOPE_AT_ZERO)
        } else {
            let root = 1.5_f64.sqrt();
            value.powi(2) / 4.0 + root / 4.0 / value - 11.0 / 8.0 / value.powi(2)
                + 5.0 / 8.0 * root / value.powi(3)
                - 0.125
        };
        (self.origin + self.gain * count) as f32
    }
}
