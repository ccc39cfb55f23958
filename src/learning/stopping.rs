//! Stopping rules for training: a number of steps, passes or seconds, or convergence of the objective.

use std::time::Instant;

use super::{Convergence, Trainer};
use crate::deadline::Deadline;
use crate::{Cancel, Error, Result};

/// How many seconds past a time limit a step may run before it is cancelled.
const OVERTIME: f64 = 0.2;

/// How long to train.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    /// For this many more steps.
    Steps(usize),
    /// Until the run has seen each signal this many times.
    Passes(usize),
    /// For this many seconds.
    Seconds(f64),
    /// Until the objective levels off.
    LevelledOff,
}

/// Tracks a run's progress towards its [`Limit`].
#[derive(Debug)]
pub struct Stopping {
    limit: Limit,
    started: Instant,
    first_step: usize,
    convergence: Convergence,
}

impl Stopping {
    /// Starts counting time from now, and steps from `trainer`'s current step.
    pub fn new(limit: Limit, trainer: &Trainer) -> Self {
        Self {
            limit,
            started: Instant::now(),
            first_step: trainer.progress().steps,
            convergence: Convergence::new(trainer),
        }
    }

    /// Discards the objectives seen so far. Call it after a change of settings, which makes them no longer comparable.
    pub(crate) fn forget_objective(&mut self) {
        self.convergence.forget_objective();
    }

    /// The seconds since counting started.
    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Runs `work`, such as a step, and abandons it without an error if it runs well past a limit in seconds.
    pub fn in_time(&self, cancel: &Cancel, work: impl FnOnce(&Cancel) -> Result<()>) -> Result<()> {
        let Limit::Seconds(seconds) = self.limit else { return work(cancel) };
        match work(&cancel.within(seconds + OVERTIME - self.seconds())) {
            Err(Error::Cancelled) => Ok(cancel.check()?),
            ended => ended,
        }
    }

    /// The progress towards the limit, from 0 to 1. Call it before every step, because it also tracks convergence.
    pub fn share_done(&mut self, trainer: &Trainer, cancel: &Cancel) -> Result<f64> {
        let progress = trainer.progress();
        let share = |done: f64, all: f64| if done < all { done / all } else { 1.0 };
        Ok(match self.limit {
            Limit::Steps(steps) => share((progress.steps - self.first_step) as f64, steps as f64),
            Limit::Passes(passes) => {
                share(progress.signals_seen as f64, (passes * trainer.data().training.nrows()) as f64)
            }
            Limit::Seconds(seconds) => share(self.seconds(), seconds),
            Limit::LevelledOff => self.convergence.share_done(trainer, cancel)?,
        })
    }
}
