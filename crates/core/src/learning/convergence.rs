//! Telling when training has converged.

use super::Trainer;
use crate::{Cancel, Result};

/// A check counts as a gain if the objective is below its best so far by at least this share. Checks are spaced so
/// that each follows a quarter more training.
const LEAST_GAIN: f64 = 0.003;
/// Training has converged after this many checks in a row without a gain.
const CHECKS_WITHOUT_GAIN: usize = 2;
/// The number of training signals on which the objective is measured.
const SIGNALS_CHECKED: usize = 2048;
/// The first check comes after this many signals, or after 50 passes if that is sooner. Any earlier, noise could be
/// mistaken for convergence.
const FIRST_CHECK: usize = 20_000;
/// The most passes over the data between checks. On a small table, a quarter more training soon means hundreds of
/// passes, over which even very slow progress would count as a gain.
const MOST_PASSES_BETWEEN_CHECKS: usize = 20;
/// Training stops after this many checks, whether or not it has converged.
const MOST_CHECKS: usize = 30;

/// Follows a run's objective on a fixed sample of its training signals, until that levels off.
#[derive(Debug, Clone)]
#[doc(alias = "early stopping")]
pub struct Convergence {
    /// The number of signals that the run will have seen at the next check.
    next_check: usize,
    checks: usize,
    checks_without_gain: usize,
    best_objective: f64,
}

impl Convergence {
    /// Begins to follow `trainer` from its present step.
    pub fn new(trainer: &Trainer) -> Self {
        let first_wait = FIRST_CHECK.min(50 * trainer.data().training.nrows());
        let next_check = trainer.progress().signals_seen + first_wait;
        Self { next_check, checks: 0, checks_without_gain: 0, best_objective: f64::INFINITY }
    }

    /// Call this after a change of settings, since earlier objectives are then no longer comparable.
    pub fn forget_objective(&mut self) {
        self.best_objective = f64::INFINITY;
        self.checks_without_gain = 0;
    }

    /// Checks the objective if a check is due. Returns the share of the most checks allowed that has been made, or
    /// 1 once the objective has levelled off. Call it before every step.
    pub fn share_done(&mut self, trainer: &Trainer, cancel: &Cancel) -> Result<f64> {
        let signals_seen = trainer.progress().signals_seen;
        if signals_seen >= self.next_check {
            let coder = trainer.coder()?;
            let signals = trainer.data().some_training(SIGNALS_CHECKED);
            let objective = coder.score(signals, &coder.encode_until(signals, cancel)?.codes)?.objective();
            let has_gained = objective < self.best_objective * (1.0 - LEAST_GAIN);
            self.checks_without_gain = if has_gained { 0 } else { self.checks_without_gain + 1 };
            self.best_objective = self.best_objective.min(objective);
            let longest_wait = MOST_PASSES_BETWEEN_CHECKS * trainer.data().training.nrows();
            self.next_check = signals_seen + (signals_seen / 4).min(longest_wait);
            self.checks += 1;
        }
        let has_levelled_off = self.checks_without_gain == CHECKS_WITHOUT_GAIN;
        Ok(if has_levelled_off { 1.0 } else { (self.checks as f64 / MOST_CHECKS as f64).min(1.0) })
    }
}
