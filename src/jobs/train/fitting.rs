//! The job that trains a run up to a limit.

use std::time::Instant;

use super::{SettingsChange, Training};
use crate::jobs::Job;
use crate::learning::{Limit, Stopping};
use crate::{Result, Watch};

/// A run is measured each time its step count has grown by one part in this many, so measurements thin out as it goes
/// on.
const MEASURED_EVERY: usize = 16;

/// Steps a run until it reaches a [`Limit`].
pub struct Fitting<'a> {
    /// The run.
    pub training: &'a mut Training,
    limit: Limit,
    stopping: Stopping,
    /// The changes of settings that are still to come, the next one last.
    changes: Vec<SettingsChange>,
    /// The step at which the run is next measured, if its curves are wanted.
    next_measurement: Option<usize>,
    seconds_measuring: f64,
    share_done: f64,
}

impl<'a> Fitting<'a> {
    /// Sets up the job. A limit in seconds counts from this call.
    pub fn new(training: &'a mut Training, limit: Limit) -> Self {
        let stopping = Stopping::new(limit, &training.trainer);
        Self {
            training,
            limit,
            stopping,
            changes: Vec::new(),
            next_measurement: None,
            seconds_measuring: 0.0,
            share_done: 0.0,
        }
    }

    /// Schedules these changes of settings, each at its own step.
    pub fn steered_by(self, mut changes: Vec<SettingsChange>) -> Self {
        changes.sort_by_key(|change| change.step);
        changes.reverse();
        Self { changes, ..self }
    }

    /// Measures the run now and then, so that it has curves to plot.
    pub fn with_curves(self) -> Self {
        Self { next_measurement: Some(0), ..self }
    }

    /// The time spent so far, not counting the time spent on measurements.
    pub fn seconds(&self) -> f64 {
        self.stopping.seconds() - self.seconds_measuring
    }
}

impl Job for Fitting<'_> {
    fn stage(&self) -> &str {
        "Learning"
    }

    fn share_done(&self) -> f64 {
        self.share_done
    }

    fn step(&mut self, watch: &Watch<'_>) -> Result<()> {
        let steps = self.training.trainer.progress().steps;
        while let Some(change) = self.changes.pop_if(|change| change.step <= steps) {
            self.training.follow(&change)?;
            self.stopping.forget_objective();
            self.next_measurement = self.next_measurement.and(Some(steps));
        }
        // The objective cannot be said to have levelled off while changes are still to come.
        let is_waiting = self.limit == Limit::LevelledOff && !self.changes.is_empty();
        let share = if is_waiting { 0.0 } else { self.stopping.share_done(&self.training.trainer, watch)? };
        if self.next_measurement.is_some_and(|next| steps >= next || share >= 1.0) {
            let started = Instant::now();
            self.stopping.in_time(watch, |cancel| self.training.measure(cancel).map(drop))?;
            self.seconds_measuring += started.elapsed().as_secs_f64();
            self.next_measurement = Some(steps + 1 + steps / MEASURED_EVERY);
        }
        if share < 1.0 {
            self.stopping.in_time(watch, |cancel| self.training.step(cancel))?;
        }
        self.share_done = share;
        Ok(())
    }
}
