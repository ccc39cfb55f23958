//! Recording a coder's steps on one signal.

use super::solver::{Event, SolverState};
use crate::dictionary::Codes;

/// The most steps that a trace keeps. SMO can take far more, and each step stores a whole code.
const MOST_STEPS: usize = 3000;

/// One step of a coder on one signal.
#[derive(Debug, Clone)]
pub struct TracedStep {
    /// What moved.
    pub event: Event,
    /// The code after this step, as a matrix of one row.
    pub code: Codes,
    /// What the solver knew after this step that the code does not show.
    pub solver_state: SolverState,
}

/// The steps recorded so far. The first is [`Event::Started`], and the last has the coder's result.
#[derive(Default)]
pub struct Recorder(pub Vec<TracedStep>);

impl Recorder {
    /// Records a step. Once the trace is full, the solver's further steps are merged into one [`Event::Skipped`].
    pub fn push(&mut self, mut event: Event, code: Codes, solver_state: SolverState) {
        let is_full = self.0.len() > MOST_STEPS && event != Event::Refitted;
        if is_full {
            let mut skipped = 1;
            if let Some(&TracedStep { event: Event::Skipped(earlier), .. }) = self.0.last() {
                skipped += earlier;
                self.0.pop();
            }
            event = Event::Skipped(skipped);
        }
        self.0.push(TracedStep { event, code, solver_state });
    }
}
