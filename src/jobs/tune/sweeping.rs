//! The job that does a sweep's runs, one at each step.

use super::{Cell, Runner, Sweep};
use crate::jobs::{Job, share};
use crate::{Result, Watch};

/// A job that does some or all of a sweep's runs.
pub struct Sweeping {
    runner: Runner,
    sweep: Sweep,
    runs: Vec<usize>,
    runs_done: usize,
    /// The runs that have finished and that the caller has not taken yet.
    pub finished: Vec<Cell>,
}

impl Sweeping {
    /// Sets up a job for the runs whose numbers are in `runs`. `runner` may already have loaded the data.
    pub fn new(runner: Runner, sweep: Sweep, runs: Vec<usize>) -> Self {
        Self { runner, sweep, runs, runs_done: 0, finished: Vec::new() }
    }
}

impl Job for Sweeping {
    fn stage(&self) -> &str {
        "Sweeping"
    }

    fn share_done(&self) -> f64 {
        share(self.runs_done, self.runs.len())
    }

    fn step(&mut self, watch: &Watch<'_>) -> Result<()> {
        if let Some(&run) = self.runs.get(self.runs_done) {
            self.finished.push(self.runner.run(&self.sweep, run, watch)?);
            self.runs_done += 1;
        }
        Ok(())
    }
}
