//! Going back to any step of a run: to the last moment kept before it, and on from there by replay.

use std::sync::Arc;

use super::{Origin, Past, Plan, Record, Training};
use crate::learning::Trainer;
use crate::{Cancel, Result};

impl Training {
    /// The earliest step that it can go back to.
    pub fn first_step(&self) -> usize {
        self.last_kept(0)
    }

    /// The step of the moment that [`rewound`](Self::rewound) goes back to.
    pub fn last_kept(&self, step: usize) -> usize {
        self.past.checkpoints.at(step).map_or(self.trainer.progress().steps, |moment| moment.progress.steps)
    }

    /// The run at the last moment kept that is not after `step`. [`replay`](Self::replay) does the rest.
    pub fn rewound(&self, step: usize) -> Result<Self> {
        let Some(moment) = self.past.checkpoints.at(step) else { return Ok(self.clone()) };
        let trainer =
            Trainer::resume(moment.model.clone(), moment.progress.clone(), Arc::clone(self.trainer.data()))?;
        let mut rewound =
            Self { trainer, past: Past { seconds: moment.seconds, ..Past::default() }, ..self.clone() };
        rewound.recall(self);
        Ok(rewound)
    }

    /// Takes the step that `later`, from which this was rewound, once took from here.
    pub fn replay(&mut self, later: &Self, cancel: &Cancel) -> Result<()> {
        let (steps, made) = (self.trainer.progress().steps, self.trainer.progress().changes.len());
        for change in
            later.trainer.progress().changes.iter().skip(made).take_while(|change| change.step <= steps)
        {
            self.trainer.steer(&change.settings)?;
        }
        self.step(cancel)
    }

    /// Takes from `later` the curves and the moments that had been recorded by this step.
    pub(crate) fn recall(&mut self, later: &Self) {
        let steps = self.trainer.progress().steps;
        self.past = Past { seconds: self.past.seconds, ..later.past.clone() };
        self.past.history.points.retain(|(_, point)| point.step < steps);
        self.past.history.marks.retain(|mark| mark.step < steps);
        self.past.checkpoints.0.retain(|moment| moment.progress.steps <= steps);
    }

    /// The run that `plan` resumes, without reading anything, if that is on the same data as this.
    pub(crate) fn sibling(&self, plan: &Plan) -> Option<Self> {
        let Origin::Resumed(record) = &plan.origin else { return None };
        let Record { saved, past } = &**record;
        let is_same = Arc::ptr_eq(&saved.model.preprocessing, &self.trainer.model().preprocessing)
            && plan.sources.iter().eq(self.loaded.sources.iter().map(|(source, _)| source));
        // A dictionary on other data than its own has had that read for it alone.
        let is_same = is_same
            && (saved.lineage.digest == self.lineage.digest
                || Arc::ptr_eq(&saved.model.dictionary, &self.trainer.model().dictionary));
        let trainer = is_same.then(|| {
            Trainer::resume(saved.model.clone(), saved.progress.clone(), Arc::clone(self.trainer.data()))
        })?;
        Some(Self {
            trainer: trainer.ok()?,
            loaded: Arc::clone(&self.loaded),
            past: past.clone(),
            lineage: if saved.lineage.digest == self.lineage.digest { &saved.lineage } else { &self.lineage }
                .clone(),
        })
    }
}
