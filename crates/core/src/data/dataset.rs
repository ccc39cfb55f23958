//! Preprocessed signals, ready to learn from.

use std::sync::Arc;

use ndarray::{Array2, ArrayRef2, ArrayView2, s};

use super::preprocessing::FitContext;
use super::{
    BALANCE_COLUMNS, HOLD_OUT, OUTLIERS, Outliers, PREPARE, PatchShape, Pool, Preprocess, Preprocessing,
};
use crate::error::ensure;
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Error, Result};

/// Whether atoms must not be negative. It is declared here because it decides the automatic preprocessing.
pub static NON_NEGATIVE_ATOMS: Setting<bool> = Setting::new(Spec {
    key: "non-negative-atoms",
    symbol: "",
    name: "non-negative atoms",
    meaning: "Allow no negative value in an atom, as for spectra. With non-negative codes too, this is sparse non-negative matrix factorisation. The automatic preprocessing then centres nothing.",
    range: Range::Switch,
    default: Value::Switch(false),
});

/// Preprocessed training and held-out signals, one in each row, in a random order.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The signals that are learned from.
    pub training: Array2<f32>,
    /// The signals that are only scored. There may be none.
    pub held_out: Array2<f32>,
    /// The preprocessing that was applied to both sets.
    pub preprocessing: Preprocessing,
    /// The shape of a patch, or `None` if the signals are the rows of a table.
    pub shape: Option<PatchShape>,
    /// Where each sample of a signal lies, if the table's header said so.
    pub axis: Option<Arc<[f64]>>,
}

impl Dataset {
    /// The rows of an n×d table, preprocessed as `settings` say. None is held out unless they choose a share.
    pub fn from_table(table: &ArrayRef2<f32>, settings: &Settings) -> Result<Self> {
        let settings = Settings::default().with(&HOLD_OUT, 0.0)?.overlaid(settings);
        Self::fit(Pool::from_table(table, 0, &settings)?, &settings)
    }

    /// Fits the preprocessing that `settings` name to the pool's training signals.
    pub fn fit(pool: Pool, settings: &Settings) -> Result<Self> {
        let Pool { mut training, mut held_out, shape, heading, range, .. } = pool;
        ensure!(
            !training.is_empty(),
            Error::SettingTooLarge {
                problem: "nothing is left to learn from".into(),
                setting: &HOLD_OUT.spec
            }
        );
        if shape.is_none() && settings.get(&PREPARE).is_none() && settings.get(&BALANCE_COLUMNS) {
            heading.check_for_dominant_column(&training)?;
        }
        let kind = match shape {
            Some(shape) => Preprocess::for_patches(shape, settings),
            None => heading.preprocessing(&training, settings),
        };
        let context = FitContext {
            is_colour: shape.is_some_and(|shape| shape.channels == 3),
            origin: heading.origin.as_deref(),
            range,
            counts_blanks: settings.get(&OUTLIERS) == Some(Outliers::Keep),
        };
        let preprocessing = Preprocessing::fit_in(context, kind, &mut training)?;
        preprocessing.apply_after(heading.origin.as_deref(), &mut held_out);
        Ok(Self { training, held_out, preprocessing, shape, axis: heading.axis })
    }

    /// Preprocesses a pool in the way that a model's data was.
    pub fn preprocessed_as(pool: Pool, preprocessing: &Preprocessing) -> Self {
        let Pool { mut training, mut held_out, shape, heading, range, .. } = pool;
        let suited = range.map_or(preprocessing.clone(), |range| preprocessing.for_range(range));
        suited.apply_after(heading.origin.as_deref(), &mut training);
        suited.apply_after(heading.origin.as_deref(), &mut held_out);
        Self { training, held_out, preprocessing: preprocessing.clone(), shape, axis: heading.axis }
    }

    /// The root mean square of the preprocessed samples.
    pub fn sample_rms(&self) -> f32 {
        self.preprocessing.sample_rms.unwrap_or_else(|| super::root_mean_square(self.training.view()))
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
