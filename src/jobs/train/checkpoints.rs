//! Checkpoints from which a run can be resumed or replayed, kept in bounded memory.

use std::sync::Arc;

use crate::learning::{Model, Progress, Trainer};

const MOST_CHECKPOINTS: usize = 64;
const MOST_BYTES: usize = 256 << 20;

/// The state of a run at an earlier step.
#[derive(Debug)]
pub struct Checkpoint {
    /// The model at that step.
    pub model: Model,
    /// The trainer's state at that step.
    pub progress: Progress,
    /// The training time up to that step.
    pub seconds: f64,
}

/// A run's checkpoints, in order. They are closer together early in the run, when the atoms change fastest.
#[derive(Debug, Clone, Default)]
pub struct Checkpoints(pub Vec<Arc<Checkpoint>>);

impl Checkpoints {
    pub(super) fn add(&mut self, trainer: &Trainer, seconds: f64) {
        if self.0.last().is_none_or(|last| last.progress.steps < trainer.progress().steps) {
            self.0.push(Arc::new(Checkpoint {
                model: trainer.model().clone(),
                progress: trainer.progress().clone(),
                seconds,
            }));
            self.thin_to(MOST_BYTES);
        }
    }

    /// The last checkpoint at or before `step`, or the first checkpoint if all are later.
    pub(super) fn at(&self, step: usize) -> Option<&Arc<Checkpoint>> {
        self.0.iter().rfind(|checkpoint| checkpoint.progress.steps <= step).or(self.0.first())
    }

    /// Drops checkpoints until the rest fit in `bytes`. It drops those whose removal leaves the smallest gap, and never
    /// the first or the last.
    pub fn thin_to(&mut self, bytes: usize) {
        let Some((count, length)) = self.0.first().map(|first| first.model.dictionary.atoms().dim()) else {
            return;
        };
        // A checkpoint holds the Gram matrix, the online update's two matrices of statistics, and several layouts of
        // the atoms and the encoder, at 4 bytes a number.
        let bytes_per_checkpoint = 4 * count * (2 * count + 5 * length);
        while self.0.len() > (bytes / bytes_per_checkpoint).clamp(2, MOST_CHECKPOINTS) {
            let place = |index: usize| (self.0[index].progress.steps as f64).sqrt();
            let gap = |&index: &usize| place(index + 1) - place(index - 1);
            let closest = (1..self.0.len() - 1).min_by(|one, other| gap(one).total_cmp(&gap(other)));
            self.0.remove(closest.expect("there are three"));
        }
    }
}
