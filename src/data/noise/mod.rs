//! Adding Gaussian noise to a picture, and finding what noise it has.

mod anscombe;
mod estimate;
mod patches;

use rand::RngExt;
use rand_distr::StandardNormal;

pub(crate) use self::anscombe::Anscombe;
pub(crate) use self::estimate::Noise;
use super::{Picture, Purpose};
use crate::Result;
use crate::settings::{Range, Setting, Settings, Spec, Value};

/// The noise that is added for an experiment.
pub static NOISE: Setting<f32> = Setting::new(Spec {
    key: "noise",
    symbol: "σ",
    name: "noise added",
    meaning: "The standard deviation of the noise added, where white is 255. At 0 the picture is taken to be noisy already, and σ is estimated.",
    range: Range::Number { allowed: [0.0, 1000.0], usual: [0.0, 75.0] },
    default: Value::Number(25.0),
});

impl Picture {
    /// With independent noise of this standard deviation on each sample, not clipped.
    pub fn with_noise(&self, sigma: f32, settings: &Settings) -> Result<Self> {
        let mut generator = Purpose::Noise.generator(settings, 0);
        Self::new(self.samples().mapv(|sample| sample + sigma * generator.sample::<f32, _>(StandardNormal)))
    }

    /// The standard deviation of its noise: for photon noise, that at its mean brightness.
    pub fn estimate_noise(&self) -> Result<f32> {
        Noise::of(self, &self.extent()).map(|noise| noise.sigma)
    }
}
