//! Statistics of a batch that add up over shards of the data: accumulate on each, merge, and apply once.

use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::batch::{Batch, CodedSignals, Content};
use super::encoder::EncoderGradient;
use super::replacement::{UseCounts, WorstResiduals};
use super::{Statistics, UPDATE, Update};
use crate::coding::{Diagnostics, Encoded};
use crate::data::Preprocessing;
use crate::error::ensure;
use crate::model::{Codes, Model};
use crate::settings::Settings;
use crate::{Error, Result, linalg};

/// All that one dictionary update needs to know of some signals, from [`Trainer::accumulate`](super::Trainer::accumulate).
///
/// Its size does not grow with the number of signals, except for K-SVD. That update refits each signal's
/// coefficients as it goes, so its statistics keep the signals and their codes.
#[derive(Debug, Clone)]
pub struct BatchStatistics {
    /// How the coding of those signals went.
    pub diagnostics: Diagnostics,
    origin: Origin,
    kept: Kept,
}

/// What is kept of the signals: their sums or, for K-SVD, the signals and codes themselves.
#[derive(Debug, Clone)]
enum Kept {
    Sums(Box<Sums>),
    Signals(Array2<f32>, Codes),
}

/// A batch reduced to what the updates, the encoder and atom replacement use.
#[derive(Debug, Clone)]
pub(super) struct Sums {
    pub signals: usize,
    pub statistics: Statistics,
    pub encoder_gradient: Option<EncoderGradient>,
    pub use_counts: UseCounts,
    pub worst_residuals: WorstResiduals,
}

impl Sums {
    fn of(batch: &Batch<'_>, model: &Model) -> Result<Self> {
        let gradient =
            model.encoder.as_ref().map(|encoder| EncoderGradient::of(batch, encoder, &model.settings));
        Ok(Self {
            signals: batch.len(),
            statistics: Statistics::of(batch)?,
            encoder_gradient: gradient.transpose()?,
            use_counts: UseCounts::of(batch),
            worst_residuals: WorstResiduals::of(batch, model.dictionary.atom_count()),
        })
    }

    fn merge(&mut self, other: &Self) {
        self.signals += other.signals;
        // The matrices are means, so each side counts by its share of the signals.
        let share = other.signals as f32 / self.signals as f32;
        self.statistics.mix(&other.statistics, share);
        if let Some((own, other)) = self.encoder_gradient.as_mut().zip(other.encoder_gradient.as_ref()) {
            own.mix(other, share);
        }
        self.use_counts.add(&other.use_counts);
        self.worst_residuals.merge(&other.worst_residuals, self.statistics.code_products.nrows());
    }
}

/// The state of the model that statistics were accumulated with. Sums from two different states do not add up.
#[derive(Debug, Clone, PartialEq)]
struct Origin {
    /// A checksum of the atoms and the encoder's weights.
    parameters: u32,
    preprocessing: Arc<Preprocessing>,
    settings: Settings,
}

impl Origin {
    fn of(model: &Model) -> Self {
        let weights = model.encoder.as_ref().and_then(|encoder| encoder.weights.as_slice());
        Self {
            parameters: linalg::checksum(model.dictionary.atoms().to_slice().into_iter().chain(weights)),
            preprocessing: Arc::clone(&model.preprocessing),
            settings: model.settings.clone(),
        }
    }
}

impl BatchStatistics {
    /// Reduces `batch`, which must hold the codes in `encoded` and their signals.
    pub(super) fn of(batch: &Batch<'_>, encoded: &Encoded, model: &Model) -> Result<Self> {
        let kept = match &batch.content {
            Content::Signals(coded) if model.settings.get(&UPDATE) == Update::Ksvd => {
                Kept::Signals(coded.signals.to_owned(), coded.codes.clone())
            }
            _ => Kept::Sums(Box::new(Sums::of(batch, model)?)),
        };
        Ok(Self { diagnostics: encoded.diagnostics, origin: Origin::of(model), kept })
    }

    /// Adds the statistics of more signals. Fails unless both were accumulated with the same model.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        ensure!(self.origin == other.origin, Error::StaleStatistics);
        match (&mut self.kept, &other.kept) {
            (Kept::Sums(sums), Kept::Sums(more)) => sums.merge(more),
            (Kept::Signals(signals, codes), Kept::Signals(more_signals, more_codes)) => {
                signals.append(Axis(0), more_signals.view()).map_err(|_| Error::StaleStatistics)?;
                codes.append(more_codes);
            }
            _ => return Err(Error::StaleStatistics),
        }
        self.diagnostics.add(&other.diagnostics);
        Ok(())
    }

    /// Gives the statistics in the form that an update takes. Fails unless they were accumulated with `model` as it
    /// now is.
    pub(super) fn content_for(&self, model: &Model) -> Result<Content<'_>> {
        ensure!(self.origin == Origin::of(model), Error::StaleStatistics);
        Ok(match &self.kept {
            Kept::Sums(sums) => Content::Sums(sums),
            Kept::Signals(signals, codes) => Content::Signals(CodedSignals::new(signals, codes)),
        })
    }
}
