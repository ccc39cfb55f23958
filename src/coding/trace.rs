//! Recording a coder's steps on one signal.

use super::driver::Observer;
use super::solver::{Event, Insight};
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
    pub insight: Insight,
}

/// The first is [`Event::Started`], and the last has the coder's result.
#[derive(Default)]
pub(super) struct Recorder(pub Vec<TracedStep>);

impl Observer for Recorder {
    fn saw(&mut self, event: Event, state: impl FnOnce() -> (Codes, Insight)) {
        let is_full = self.0.len() > MOST_STEPS && event != Event::Refitted;
        let event = match self.0.pop_if(|last| is_full && matches!(last.event, Event::Skipped(_))) {
            Some(TracedStep { event: Event::Skipped(steps), .. }) => Event::Skipped(steps + 1),
            _ if is_full => Event::Skipped(1),
            _ => event,
        };
        let (code, insight) = state();
        self.0.push(TracedStep { event, code, insight });
    }
}
