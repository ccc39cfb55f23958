//! Moments of a run from which it can go on, in bounded memory.

use std::sync::Arc;

use crate::learning::{Model, Progress, Trainer};

const MOST_CHECKPOINTS: usize = 64;
const MOST_BYTES: usize = 256 << 20;

/// A run as it once was.
#[derive(Debug)]
pub struct Checkpoint {
    /// What it had learned.
    pub model: Model,
    /// Where it was.
    pub progress: Progress,
    /// How long it had trained.
    pub seconds: f64,
}

/// In order, and closer together early on, when the atoms change fast.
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

    /// The last moment that is not after `step`, or else the first.
    pub(super) fn at(&self, step: usize) -> Option<&Arc<Checkpoint>> {
        self.0.iter().rfind(|moment| moment.progress.steps <= step).or(self.0.first())
    }

    /// Drops the moments that leave the smallest gaps, but never the first or the last.
    pub fn thin_to(&mut self, bytes: usize) {
        let Some((count, length)) = self.0.first().map(|first| first.model.dictionary.atoms().dim()) else {
            return;
        };
        // A Gram matrix, the online update's two, and the atoms and the encoder in their several layouts.
        let each = 4 * count * (2 * count + 5 * length);
        while self.0.len() > (bytes / each).clamp(2, MOST_CHECKPOINTS) {
            let place = |index: usize| (self.0[index].progress.steps as f64).sqrt();
            let gap = |&index: &usize| place(index + 1) - place(index - 1);
            let closest = (1..self.0.len() - 1).min_by(|one, other| gap(one).total_cmp(&gap(other)));
            self.0.remove(closest.expect("there are three"));
        }
    }
}
