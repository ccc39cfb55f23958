//! Sparse filtering (Ngiam et al. 2011).
//!
//! The magnitudes |Wx| are normalised twice: each filter's to unit length over the patches, and then each patch's to
//! unit length over the filters. W minimises the sum of the results. It is learned here by Adam on mini-batches, where
//! the paper uses L-BFGS on all the patches.

mod objective;

use ndarray::{Array2, ArrayView2, Axis, s};

use self::objective::{filtered, gradient, normalized, soft_abs};
use crate::Result;
use crate::classify::adam::Adam;
use crate::data::Dataset;
use crate::learning::{START, Start, initial_atoms};
use crate::settings::Settings;

const STEPS: usize = 300;
const BATCH: usize = 1024;
/// Adam's initial learning rate, which suits weights that start with unit variance.
const LEARNING_RATE: f32 = 0.05;

pub struct Filters {
    /// The filters W, one in each row, scaled so that each one's responses to the training patches have the same
    /// energy.
    pub weights: Array2<f32>,
}

impl Filters {
    pub fn learn(patches: &Dataset, settings: &Settings, report: &dyn Fn(f64) -> Result<()>) -> Result<Self> {
        let mut adam = Adam::new(initial_atoms(patches, &settings.clone().with(&START, Start::Noise)?)?);
        let batches = patches.training.nrows() / BATCH;
        for step in 0..STEPS {
            let share = step as f32 / STEPS as f32;
            report(share.into())?;
            let batch = if batches == 0 {
                patches.training.view()
            } else {
                patches.training.slice(s![step % batches * BATCH.., ..]).slice_move(s![..BATCH, ..])
            };
            adam.step(gradient(&adam.weights, batch).view(), LEARNING_RATE * (1.0 - share));
        }
        let (_, lengths) =
            normalized(soft_abs(&filtered(&adam.weights, patches.some_training(16 * BATCH))), Axis(0));
        Ok(Self { weights: adam.weights / lengths.t() * (16.0 * BATCH as f32).sqrt() })
    }

    pub fn respond(&self, patches: ArrayView2<'_, f32>) -> Array2<f32> {
        normalized(soft_abs(&filtered(&self.weights, patches)), Axis(1)).0
    }
}
