//! What coding gives back.

use std::ops::Deref;

use super::Score;
use super::finishing::Solution;
use super::solver::Termination;
use crate::data::Removed;
use crate::dictionary::Codes;

/// Sparse codes, with how the coding went. It dereferences to the codes.
#[derive(Debug, Clone)]
pub struct Encoded {
    /// A row for each signal.
    pub codes: Codes,
    /// Counts of the signals that did not go as planned.
    pub diagnostics: Diagnostics,
    /// The mean and the scale that preprocessing took from each signal, which
    /// [`Model::decode`](crate::Model::decode) puts back.
    pub removed: Removed,
}

impl Encoded {
    pub(crate) fn empty(atom_count: usize) -> Self {
        Self {
            codes: Codes::empty(atom_count),
            diagnostics: Diagnostics::default(),
            removed: Removed::default(),
        }
    }
}

impl Deref for Encoded {
    type Target = Codes;

    fn deref(&self) -> &Codes {
        &self.codes
    }
}

/// Counts of the signals that did not go as planned.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Diagnostics {
    /// The number of signals coded.
    pub signals: usize,
    /// The number of signals on which the coder stopped short of its tolerance or error bound.
    pub not_converged: usize,
    /// The number of signals on which one of FSA's fixed steps raised the loss.
    pub overshot: usize,
    /// The number of signals whose code is all zero.
    pub empty: usize,
    /// For an L1 method, the λ below which at least one of the all-zero codes would have a non-zero.
    #[doc(alias = "lambda_max")]
    pub largest_useful_lambda: f32,
    /// The sum of ‖x − Dz‖² − ‖x‖² before any refit. It is measured only for FSA with a fixed step, where a
    /// positive sum means divergence.
    pub(super) error_added: f64,
}

impl Diagnostics {
    /// Counts one signal. `useful_lambda` is asked only if its code is all zero.
    #[inline(always)]
    pub(super) fn note(&mut self, solution: &Solution, useful_lambda: impl FnOnce() -> f32) {
        self.signals += 1;
        self.not_converged += usize::from(solution.termination == Termination::NotConverged);
        self.overshot += usize::from(solution.termination == Termination::Overshot);
        self.error_added += solution.error_added;
        if solution.code.iter().all(|&(_, value)| value == 0.0) {
            self.empty += 1;
            self.largest_useful_lambda = self.largest_useful_lambda.max(useful_lambda());
        }
    }

    /// Adds the counts of more signals.
    pub fn add(&mut self, more: &Self) {
        self.signals += more.signals;
        self.not_converged += more.not_converged;
        self.overshot += more.overshot;
        self.empty += more.empty;
        self.largest_useful_lambda = self.largest_useful_lambda.max(more.largest_useful_lambda);
        self.error_added += more.error_added;
    }
}

/// What [`Coder::encode_and_score`](super::Coder::encode_and_score) gives.
#[derive(Debug, Clone)]
pub struct Scored {
    /// The codes.
    pub encoded: Encoded,
    /// Their objective and optimality.
    pub score: Score,
}
