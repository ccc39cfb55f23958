//! Telling when training has converged.

use super::Trainer;
use crate::{Cancel, Result};

/// The objective has levelled off when a quarter more training lowers it by less than this share,
/// twice running.
const LEVEL: f64 = 0.003;
const CHECKS_WITHOUT_GAIN: usize = 2;
const SIGNALS_CHECKED: usize = 2048;
/// Sooner than this many signals, or 50 passes over fewer, noise could pass for levelling off.
const FIRST_CHECK: usize = 20_000;
/// On a small table, a quarter more training soon means hundreds of passes, over which any crawl would count as a gain.
const MOST_PASSES_BETWEEN_CHECKS: usize = 20;
const MOST_CHECKS: usize = 30;

/// Follows a run's objective on a fixed sample of its training signals, until that levels off.
#[derive(Debug, Clone)]
pub struct Convergence {
    /// The number of signals that the run will have seen at the next check.
    next_check: usize,
    checks: usize,
    checks_without_gain: usize,
    best_objective: f64,
}

impl Convergence {
    /// Counts from where `trainer` is.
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

    /// The share of the checks that is done, or 1 once the objective has levelled off. Ask before every step.
    pub fn share_done(&mut self, trainer: &Trainer, cancel: &Cancel) -> Result<f64> {
        let signals_seen = trainer.progress().signals_seen;
        if signals_seen >= self.next_check {
            let (coder, signals) = (trainer.coder()?, trainer.data().some_training(SIGNALS_CHECKED));
            let objective = coder.score(signals, &coder.encode_until(signals, cancel)?.codes)?.objective();
            let has_gained = objective < self.best_objective * (1.0 - LEVEL);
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
