//! Recording a coder's steps on one signal.

use super::solver::{Event, SolverState};
use crate::model::Codes;

/// SMO can take a hundred times more, each with a code to keep.
const MOST_STEPS: usize = 3000;

/// One step of a coder on one signal.
#[derive(Debug, Clone)]
pub struct TracedStep {
    /// What moved.
    pub event: Event,
    /// The code after it, as one row.
    pub code: Codes,
    /// What the solver knows besides.
    pub solver_state: SolverState,
}

/// The first is [`Event::Started`], and the last has the coder's result.
#[derive(Default)]
pub struct Recorder(pub Vec<TracedStep>);

impl Recorder {
    pub fn push(&mut self, event: Event, code: Codes, solver_state: SolverState) {
        let is_full = self.0.len() > MOST_STEPS && event != Event::Refitted;
        let event = match self.0.pop_if(|last| is_full && matches!(last.event, Event::Skipped(_))) {
            Some(TracedStep { event: Event::Skipped(steps), .. }) => Event::Skipped(steps + 1),
            _ if is_full => Event::Skipped(1),
            _ => event,
        };
        self.0.push(TracedStep { event, code, solver_state });
    }
}
