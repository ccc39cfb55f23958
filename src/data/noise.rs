//! Adding Gaussian noise to a picture, and estimating how much it has.

use ndarray::{Array2, Axis};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{PatchShape, Picture, Purpose};
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Result, linalg};

/// The noise that is added for an experiment.
pub static NOISE: Setting<f32> = Setting::new(Spec {
    key: "noise",
    symbol: "σ",
    name: "noise added",
    meaning: "The standard deviation of the noise added, where white is 255. At 0 the picture is taken to be noisy already, and σ is estimated.",
    range: Range::Number { allowed: [0.0, 1000.0], usual: [0.0, 75.0] },
    default: Value::Number(25.0),
});

const PATCHES_EXAMINED: usize = 40_000;

impl Picture {
    /// With independent noise of this standard deviation on each sample, not clipped.
    pub fn with_noise(&self, sigma: f32, settings: &Settings) -> Result<Self> {
        let mut generator = Purpose::Noise.generator(settings, 0);
        Self::new(self.samples().mapv(|sample| sample + sigma * generator.sample::<f32, _>(StandardNormal)))
    }

    /// The standard deviation of its noise (Chen, Zhu and Heng 2015). The picture lives in the few
    /// largest eigenvalues of its patches' covariance. The rest are noise, and are told by their
    /// mean being their median.
    pub fn estimate_noise(&self) -> Result<f32> {
        let side =
            if self.height() == 1 { 32 } else { if self.channels() == 1 { 8 } else { 6 }.min(self.height()) };
        let shape = PatchShape::for_picture(self, side.min(self.width()));
        let [bottom, right] = shape.last_position(self)?;
        let (across, count) = (right + 1, (bottom + 1) * (right + 1));
        let positions: Vec<_> = (0..count)
            .step_by((count / PATCHES_EXAMINED) | 1)
            .map(|index| [index / across, index % across])
            .collect();
        let mut patches = shape.cut(self, &positions).mapv(f64::from);
        patches -= &patches.mean_axis(Axis(0)).expect("there is a patch");
        let mut covariance = Array2::zeros((shape.length(), shape.length()));
        linalg::product(covariance.view_mut(), patches.t(), patches.view());
        let ascending = linalg::eigenvalues(covariance.view());
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let mut lowest = (1..=ascending.len()).rev().map(|count| &ascending[..count]);
        let noise = lowest.find(|values| mean(values) <= values[values.len() / 2]).map_or(0.0, mean);
        Ok((noise.max(0.0) / positions.len() as f64).sqrt() as f32)
    }
}
