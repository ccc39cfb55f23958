//! What coding gives back.

use std::time::Duration;

use super::Score;
use super::solver::Verdict;
use crate::model::Codes;

/// Codes, and what a user should know about how they came out.
#[derive(Debug, Clone)]
pub struct Coded {
    /// A row a signal.
    pub codes: Codes,
    /// Counts of the signals that did not go as planned.
    pub remarks: Remarks,
}

/// Counts of the signals that did not go as planned.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Remarks {
    /// All the signals coded.
    pub signals: usize,
    /// Those where the coder stopped short of its tolerance or error bound.
    pub short: usize,
    /// Those where one of FSA's fixed steps raised the loss.
    pub overshot: usize,
    /// Those whose code is all zero.
    pub empty: usize,
    /// For an L1 method: the λ below which some of those would not be zero.
    pub largest_useful_lambda: f32,
    /// The sum of ‖x − Dz‖² − ‖x‖² before any refit, for a fixed step.
    pub(super) error_added: f64,
}

impl Remarks {
    pub(super) fn note(&mut self, verdict: Verdict) {
        self.signals += 1;
        self.short += usize::from(verdict == Verdict::Short);
        self.overshot += usize::from(verdict == Verdict::Overshot);
    }

    /// Adds the counts of more signals.
    pub(crate) fn add(&mut self, more: &Self) {
        self.signals += more.signals;
        self.short += more.short;
        self.overshot += more.overshot;
        self.empty += more.empty;
        self.largest_useful_lambda = self.largest_useful_lambda.max(more.largest_useful_lambda);
        self.error_added += more.error_added;
    }
}

/// Codes with their score, and the time that all the threads together spent on each.
pub(crate) struct Scored {
    pub coded: Coded,
    pub score: Score,
    pub coding: Duration,
    pub scoring: Duration,
}
