//! The computations behind the window and the commands. Each is a [`Job`], which advances a step at a time.
//!
//! | Command | Job |
//! |---|---|
//! | `train` | [`Fitting`] a [`Training`] run, which a [`Plan`] describes |
//! | `encode` | [`Encoding`] |
//! | `compare`, `denoise`, `inpaint` | [`Comparison`] of an [`Entrant`] on a [`Problem`] |
//! | `sweep` | [`Sweeping`] |
//! | `find` | [`Search`] |
//! | `classify` | [`Classifying`] by a [`Recipe`] |
//! | The Inspect tab | [`Inspecting`] |

mod classify;
mod encoding;
mod inspect;
mod restore;
mod train;
mod tune;
mod what_if;

pub use classify::{Classifying, Recipe, Study, Trial};
pub use encoding::Encoding;
pub use inspect::{Inspecting, Penalty, Plane, PlaneSolution, SignalLocation, Subject, Trace};
pub use restore::{Atoms, Comparison, Crop, Degradation, Entrant, K_OR_ZERO, Outcome, Problem, Task};
pub use train::{
    AtomDetail, Checkpoint, DataSummary, Fitting, HalfStep, LearningCurves, Mark, Measurement, Origin, Plan,
    Probe, Record, RunHistory, SettingsChange, Training,
};
pub use tune::{
    Cell, Goal, Grid, Group, Results, Runner, Search, SearchResult, Status, Steps, Sweep, SweepFolder,
    Sweeping, Varied,
};
pub use what_if::{Descent, Rebuilt, Sample, Sensitivity, Span, Tried};

use crate::{Result, Watch};

/// Long work that advances a step at a time. A command runs it in a loop and the window's workers step it on a thread,
/// so both give the same numbers.
pub trait Job {
    /// What it is doing now, in a few words for a progress bar.
    fn stage(&self) -> &str;

    /// The share of the work that is done, from 0 to 1. It is 1 once the job has ended.
    fn share_done(&self) -> f64;

    /// Does the next piece of the work. If `watch` cancels it, the job stays valid, and a later step goes on from
    /// where this one stopped.
    fn step(&mut self, watch: &Watch<'_>) -> Result<()>;

    /// Steps the job until it ends, and reports its progress to `watch`.
    fn run(&mut self, watch: &Watch<'_>) -> Result<()>
    where
        Self: Sized,
    {
        self.run_and(watch, |_| Ok(()))
    }

    /// Like [`run`](Self::run), calling `after_step` after each step, for example to save what is done.
    fn run_and(
        &mut self,
        watch: &Watch<'_>,
        mut after_step: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()>
    where
        Self: Sized,
    {
        while let share @ ..1.0 = self.share_done() {
            watch.tell(self.stage(), share)?;
            self.step(watch)?;
            after_step(self)?;
        }
        Ok(())
    }
}

/// The fraction `done / all`, which is 1 if there is nothing to do.
fn share(done: usize, all: usize) -> f64 {
    if done < all { done as f64 / all as f64 } else { 1.0 }
}
