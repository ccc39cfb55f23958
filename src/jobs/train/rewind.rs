//! Rewinding a run to any earlier step, by restoring the last checkpoint before that step and replaying from there.

use std::sync::Arc;

use super::{Origin, Plan, Record, RunHistory, Training};
use crate::learning::Trainer;
use crate::{Cancel, Result};

impl Training {
    /// The earliest step that the run can be rewound to.
    pub fn first_step(&self) -> usize {
        self.checkpoint_step(0)
    }

    /// The step of the checkpoint that [`rewound`](Self::rewound) restores for `step`.
    pub fn checkpoint_step(&self, step: usize) -> usize {
        self.past
            .checkpoints
            .at(step)
            .map_or(self.trainer.progress().steps, |checkpoint| checkpoint.progress.steps)
    }

    /// The run as it was at its last checkpoint at or before `step`. Use [`replay`](Self::replay) to advance it the
    /// rest of the way.
    pub fn rewound(&self, step: usize) -> Result<Self> {
        let Some(checkpoint) = self.past.checkpoints.at(step) else { return Ok(self.clone()) };
        let trainer = Trainer::resume(
            checkpoint.model.clone(),
            checkpoint.progress.clone(),
            Arc::clone(self.trainer.data()),
        )?;
        let mut rewound = Self {
            trainer,
            past: RunHistory { seconds: checkpoint.seconds, ..RunHistory::default() },
            ..self.clone()
        };
        rewound.recall(self);
        Ok(rewound)
    }

    /// Takes the next step as `later` took it, with the same changes of settings. `later` is the run that this one was
    /// rewound from.
    pub fn replay(&mut self, later: &Self, cancel: &Cancel) -> Result<()> {
        let steps = self.trainer.progress().steps;
        let made = self.trainer.progress().changes.len();
        for change in
            later.trainer.progress().changes.iter().skip(made).take_while(|change| change.step <= steps)
        {
            self.trainer.steer(&change.settings)?;
        }
        self.step(cancel)
    }

    /// Copies from `later` the measurements, marks and checkpoints that had been recorded by this run's current step.
    pub(crate) fn recall(&mut self, later: &Self) {
        let steps = self.trainer.progress().steps;
        self.past = RunHistory { seconds: self.past.seconds, ..later.past.clone() };
        self.past.history.points.retain(|(_, point)| point.step < steps);
        self.past.history.marks.retain(|mark| mark.step < steps);
        self.past.checkpoints.0.retain(|checkpoint| checkpoint.progress.steps <= steps);
    }

    /// If `plan` resumes a run on the same data as this one, returns that run without loading the data again.
    pub(crate) fn sibling(&self, plan: &Plan) -> Option<Self> {
        let Origin::Resumed(record) = &plan.origin else { return None };
        let Record { saved, past } = &**record;
        let is_same = Arc::ptr_eq(&saved.model.preprocessing, &self.trainer.model().preprocessing)
            && plan.sources.iter().eq(self.loaded.sources.iter().map(|(source, _)| source));
        // The checksums differ if a dictionary was opened on other data than it learned from. The loaded data can then
        // be shared only by a run with that same dictionary.
        let is_same = is_same
            && (saved.provenance.digest == self.provenance.digest
                || Arc::ptr_eq(&saved.model.dictionary, &self.trainer.model().dictionary));
        let trainer = is_same.then(|| {
            Trainer::resume(saved.model.clone(), saved.progress.clone(), Arc::clone(self.trainer.data()))
        })?;
        Some(Self {
            trainer: trainer.ok()?,
            loaded: Arc::clone(&self.loaded),
            past: past.clone(),
            provenance: if saved.provenance.digest == self.provenance.digest {
                &saved.provenance
            } else {
                &self.provenance
            }
            .clone(),
        })
    }
}
