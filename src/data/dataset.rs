//! Prepared signals, ready to learn from.

use ndarray::{Array2, ArrayView2, s};

use super::{PREPARE, PatchShape, Pool, Preparation, Prepare};
use crate::Result;
use crate::settings::Settings;

/// Training and held-out signals, prepared, one a row, in a random order.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// What is learned from.
    pub training: Array2<f32>,
    /// What is only scored. May be empty.
    pub held_out: Array2<f32>,
    /// What was done to both.
    pub preparation: Preparation,
    /// `None` for the rows of a table.
    pub shape: Option<PatchShape>,
}

impl Dataset {
    /// The rows of an n×d table, split and prepared as `settings` say.
    pub fn from_table(table: &Array2<f32>, settings: &Settings) -> Result<Self> {
        Self::fit(Pool::from_table(table, 0, settings)?, settings)
    }

    /// Fits the preparation that `settings` name to the pool's training signals.
    pub fn fit(mut pool: Pool, settings: &Settings) -> Result<Self> {
        let kind = settings.get(&PREPARE).unwrap_or(match pool.shape {
            None => Prepare::None,
            Some(PatchShape { height: 1, .. }) => Prepare::Center,
            Some(_) => Prepare::Contrast,
        });
        let preparation =
            Preparation::fit(kind, pool.shape.is_some_and(|shape| shape.channels == 3), &mut pool.training)?;
        preparation.apply(&mut pool.held_out);
        Ok(Self { training: pool.training, held_out: pool.held_out, preparation, shape: pool.shape })
    }

    /// Prepares a pool in the way that a model's data was.
    pub fn prepared_as(mut pool: Pool, preparation: &Preparation) -> Self {
        preparation.apply(&mut pool.training);
        preparation.apply(&mut pool.held_out);
        Self {
            training: pool.training,
            held_out: pool.held_out,
            preparation: preparation.clone(),
            shape: pool.shape,
        }
    }

    /// The root mean square of the prepared samples.
    pub fn sample_rms(&self) -> f32 {
        self.preparation.sample_rms.unwrap_or_else(|| super::root_mean_square(self.training.view()))
    }

    /// Up to `most` training signals, the same ones each time.
    pub fn some_training(&self, most: usize) -> ArrayView2<'_, f32> {
        self.training.slice(s![..most.min(self.training.nrows()), ..])
    }

    /// Up to `most` held-out signals, or training signals if none are held out.
    pub fn some_held_out(&self, most: usize) -> ArrayView2<'_, f32> {
        match self.held_out.nrows() {
            0 => self.some_training(most),
            rows => self.held_out.slice(s![..most.min(rows), ..]),
        }
    }
}
