//! When a run that nobody is watching should end.

use std::time::Instant;

use super::{Convergence, Trainer};
use crate::deadline::Deadline;
use crate::{Cancel, Error, Result};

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
    convergence: Convergence,
}

impl Stopping {
    /// Counts from now, and from where `trainer` is.
    pub fn new(limit: Limit, trainer: &Trainer) -> Self {
        Self {
            limit,
            started: Instant::now(),
            first_step: trainer.progress().steps,
            convergence: Convergence::new(trainer),
        }
    }

    /// After a change of settings, earlier objectives are no longer comparable.
    pub(crate) fn forget_objective(&mut self) {
        self.convergence.forget_objective();
    }

    /// The time so far.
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

    /// The share of the way that is done, which is 1 at the end. Ask before every step.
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
