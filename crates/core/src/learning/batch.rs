//! What one dictionary update learns from.

use ndarray::{Array2, ArrayRef2};

use super::accumulation::Sums;
use crate::Cancel;
use crate::model::{Codes, Dictionary};

/// A batch of signals, coded with `dictionary`.
pub(super) struct Batch<'a> {
    pub dictionary: &'a Dictionary,
    pub content: Content<'a>,
    /// Sums are taken in units of this, so that tiny or huge data does not leave the range of `f32`.
    pub sample_rms: f32,
    /// Whether no atom may have a negative sample.
    pub is_non_negative: bool,
    pub cancel: &'a Cancel,
}

pub(super) enum Content<'a> {
    /// The signals themselves. An update then adds them straight into its running sums.
    Signals(CodedSignals<'a>),
    /// Sums that were accumulated earlier, perhaps over several shards.
    Sums(&'a Sums),
}

pub(super) struct CodedSignals<'a> {
    /// The signals, one in each row, stored by rows.
    pub signals: &'a ArrayRef2<f32>,
    pub codes: &'a Codes,
    /// `codes`, transposed: for each atom, the signals that use it.
    pub uses: Codes,
}

impl<'a> CodedSignals<'a> {
    pub fn new(signals: &'a ArrayRef2<f32>, codes: &'a Codes) -> Self {
        Self { signals, codes, uses: codes.by_atom() }
    }
}

impl Batch<'_> {
    /// The number of signals.
    pub fn len(&self) -> usize {
        match &self.content {
            Content::Signals(coded) => coded.signals.nrows(),
            Content::Sums(sums) => sums.signals,
        }
    }

    /// Clips an atom's negative samples to zero, if atoms must be non-negative.
    #[inline(always)]
    pub fn constrain(&self, atom: &mut [f32]) {
        if self.is_non_negative {
            atom.iter_mut().for_each(|sample| *sample = sample.max(0.0));
        }
    }

    /// x − Dz for each of the `coded` signals, in units of `sample_rms`.
    pub fn residuals(&self, coded: &CodedSignals<'_>) -> Array2<f32> {
        let mut residuals = self.dictionary.rebuild(coded.codes);
        residuals
            .zip_mut_with(coded.signals, |rebuilt, sample| *rebuilt = (sample - *rebuilt) / self.sample_rms);
        residuals
    }
}
