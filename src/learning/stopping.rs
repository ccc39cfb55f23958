//! When a run that nobody is watching should end.

use std::time::Instant;

use super::Trainer;
use crate::{Cancel, Error, Result};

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

/// The seconds past a time limit for which a step that is under way may go on.
const OVERTIME: f64 = 0.2;

/// How long to train.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    /// This many more steps.
    Steps(usize),
    /// Until it has seen each signal this many times.
    Passes(usize),
    /// Until this much time has passed.
    Seconds(f64),
    /// Until the objective levels off.
    LevelledOff,
}

/// Follows a run towards its [`Limit`].
#[derive(Debug)]
pub struct Stopping {
    limit: Limit,
    started: Instant,
    first_step: usize,
    next_check: usize,
    checks: usize,
    checks_without_gain: usize,
    best_objective: f64,
}

impl Stopping {
    /// Counts from now, and from where `trainer` is.
    pub fn new(limit: Limit, trainer: &Trainer) -> Self {
        let progress = trainer.progress();
        Self {
            limit,
            started: Instant::now(),
            first_step: progress.steps,
            next_check: progress.signals_seen + FIRST_CHECK.min(50 * trainer.data().training.nrows()),
            checks: 0,
            checks_without_gain: 0,
            best_objective: f64::INFINITY,
        }
    }

    /// After a change of settings, earlier objectives are no longer comparable.
    pub(crate) fn forget_objective(&mut self) {
        (self.best_objective, self.checks_without_gain) = (f64::INFINITY, 0);
    }

    /// The time so far.
    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Runs `work`, such as a step, and abandons it without an error if it runs well past a limit in seconds.
    pub fn in_time(&self, cancel: &Cancel, work: impl FnOnce(&Cancel) -> Result<()>) -> Result<()> {
        let Limit::Seconds(seconds) = self.limit else { return work(cancel) };
        match work(&cancel.within(seconds + OVERTIME - self.seconds())) {
            Err(Error::Cancelled) => cancel.check(),
            ended => ended,
        }
    }

    /// The share of the way that is done, which is 1 at the end. Ask before every step.
    pub fn share_done(&mut self, trainer: &Trainer, cancel: &Cancel) -> Result<f64> {
        let progress = trainer.progress();
        let share = |done: f64, all: f64| if done < all { done / all } else { 1.0 };
        match self.limit {
            Limit::Steps(steps) => return Ok(share((progress.steps - self.first_step) as f64, steps as f64)),
            Limit::Passes(passes) => {
                return Ok(share(
                    progress.signals_seen as f64,
                    (passes * trainer.data().training.nrows()) as f64,
                ));
            }
            Limit::Seconds(seconds) => return Ok(share(self.seconds(), seconds)),
            Limit::LevelledOff => {}
        }
        if progress.signals_seen >= self.next_check {
            let (coder, signals) = (trainer.coder()?, trainer.data().some_training(SIGNALS_CHECKED));
            let objective = coder.score(signals, &coder.encode_until(signals, cancel)?.codes)?.objective();
            let has_gained = objective < self.best_objective * (1.0 - LEVEL);
            self.checks_without_gain = if has_gained { 0 } else { self.checks_without_gain + 1 };
            self.best_objective = self.best_objective.min(objective);
            let longest_wait = MOST_PASSES_BETWEEN_CHECKS * trainer.data().training.nrows();
            self.next_check = progress.signals_seen + (progress.signals_seen / 4).min(longest_wait);
            self.checks += 1;
        }
        Ok(if self.checks_without_gain == CHECKS_WITHOUT_GAIN {
            1.0
        } else {
            share(self.checks as f64, MOST_CHECKS as f64)
        })
    }
}
