//! Prepared signals, ready to learn from.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, s};

use super::preparation::Circumstances;
use super::{BALANCE_COLUMNS, OUTLIERS, Outliers, PREPARE, PatchShape, Pool, Preparation, Prepare};
use crate::Result;
use crate::error::require;
use crate::settings::{Range, Setting, Settings, Spec, Value};

/// Whether atoms must not be negative. It is declared here because it decides the automatic preparation.
pub static NON_NEGATIVE_ATOMS: Setting<bool> = Setting::new(Spec {
    key: "non-negative-atoms",
    symbol: "",
    name: "non-negative atoms",
    meaning: "Allow no negative value in an atom, as for spectra. With non-negative codes too, this is sparse non-negative matrix factorisation. The automatic preparation then centres nothing.",
    range: Range::Switch,
    default: Value::Switch(false),
});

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
    /// Where each sample of a signal lies, if the table's header said so.
    pub axis: Option<Arc<[f64]>>,
}

impl Dataset {
    /// The rows of an n×d table, split and prepared as `settings` say.
    pub fn from_table(table: &Array2<f32>, settings: &Settings) -> Result<Self> {
        Self::fit(Pool::from_table(table, 0, settings)?, settings)
    }

    /// Fits the preparation that `settings` name to the pool's training signals.
    pub fn fit(pool: Pool, settings: &Settings) -> Result<Self> {
        let Pool { mut training, mut held_out, shape, heading, range, .. } = pool;
        require!(!training.is_empty(), "nothing is left to learn from: give a smaller --hold-out");
        if shape.is_none() && settings.get(&PREPARE).is_none() && settings.get(&BALANCE_COLUMNS) {
            heading.check_for_intruder(&training)?;
        }
        let kind = match shape {
            Some(shape) => Prepare::for_patches(shape, settings),
            None => heading.preparation(&training, settings),
        };
        let circumstances = Circumstances {
            is_colour: shape.is_some_and(|shape| shape.channels == 3),
            origin: heading.origin.as_deref(),
            range,
            counts_blanks: settings.get(&OUTLIERS) == Some(Outliers::Keep),
        };
        let preparation = Preparation::fit_in(circumstances, kind, &mut training)?;
        preparation.apply_after(heading.origin.as_deref(), &mut held_out);
        Ok(Self { training, held_out, preparation, shape, axis: heading.axis })
    }

    /// Prepares a pool in the way that a model's data was.
    pub fn prepared_as(pool: Pool, preparation: &Preparation) -> Self {
        let Pool { mut training, mut held_out, shape, heading, range, .. } = pool;
        let suited = range.map_or(preparation.clone(), |range| preparation.for_range(range));
        suited.apply_after(heading.origin.as_deref(), &mut training);
        suited.apply_after(heading.origin.as_deref(), &mut held_out);
        Self { training, held_out, preparation: preparation.clone(), shape, axis: heading.axis }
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
