//! The training worker: starts, steers and steps runs as the window wishes.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::run::Run;
use super::{GRACE, Job, Link, News, RightOfWay, Snapshot, unless_cancelled};
use crate::Result;
use crate::experiment::{Plan, Training};

/// The time between steps while a preview has the right of way.
const CREEPING: Duration = Duration::from_millis(500);
const BETWEEN_HALVES: Duration = Duration::from_millis(1400);

#[derive(Debug, Clone, Default)]
pub struct TrainingWish {
    /// A new number starts a new run; the number of the run before brings that back.
    pub run: u64,
    pub plan: Plan,
    pub playing: bool,
    /// Counts the presses of Step. Those before its start were meant for another run.
    pub single_steps: Range<u64>,
    /// A step to be at: a later one is trained to, and an earlier one is shown without harm to the run.
    pub goal: Option<usize>,
    /// Whether steps are taken in halves, and slowly.
    pub is_slow: bool,
    pub wants_baselines: bool,
}

impl TrainingWish {
    /// Turns to another run, which owes nothing that was asked of this one.
    pub fn switch_to(&mut self, run: u64, plan: Plan) {
        (self.run, self.plan, self.goal, self.single_steps.start) = (run, plan, None, self.single_steps.end);
    }
}

pub struct TrainingJob {
    current: Option<Run>,
    previous: Option<Run>,
    refused: Option<u64>,
    single_steps: u64,
    right_of_way: RightOfWay,
    last_step: Instant,
}

impl TrainingJob {
    pub fn new(right_of_way: RightOfWay) -> Self {
        Self {
            current: None,
            previous: None,
            refused: None,
            single_steps: 0,
            right_of_way,
            last_step: Instant::now(),
        }
    }

    /// Makes the wished run the current one, unless it is refused.
    fn switch_run(&mut self, wish: &TrainingWish, link: &Link<Snapshot>) -> Result<()> {
        let is_wished = |run: &Option<Run>| run.as_ref().is_some_and(|run| run.number == wish.run);
        if is_wished(&self.previous) {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.current.iter_mut().for_each(|run| run.is_stale = true);
        } else if !is_wished(&self.current) && self.refused != Some(wish.run) {
            let sibling = self.current.as_ref().and_then(|run| run.training.sibling(&wish.plan));
            match unless_cancelled(|| sibling.map_or_else(|| Training::new(&wish.plan, &link.cancel), Ok))? {
                Ok(training) => self.previous = self.current.replace(Run::new(wish.run, training)),
                Err(error) => {
                    self.refused = Some(wish.run);
                    link.tell(News::Refused(wish.run, error));
                }
            }
        }
        Ok(())
    }
}

impl Job for TrainingJob {
    type Wish = TrainingWish;
    type Shown = Snapshot;

    fn advance(&mut self, wish: &TrainingWish, link: &Link<Snapshot>) -> Result<bool> {
        self.switch_run(wish, link)?;
        let Some(run) = self.current.as_mut().filter(|run| run.number == wish.run) else { return Ok(false) };
        self.single_steps = self.single_steps.max(wish.single_steps.start);
        run.steer(&wish.plan.settings);
        run.want_baselines(wish.wants_baselines);
        if run.rewind(wish.goal, link)? {
            return Ok(run.is_replaying(wish.goal));
        }
        let is_hurrying = wish.goal.is_some_and(|goal| run.steps() < goal);
        if run.is_due((wish.playing && !wish.is_slow) || is_hurrying) {
            run.measure(link)?;
        }
        if run.has_stopped() || !(wish.playing || is_hurrying || self.single_steps < wish.single_steps.end) {
            self.single_steps = wish.single_steps.end;
            return Ok(false);
        }
        let pause = if wish.is_slow {
            BETWEEN_HALVES
        } else {
            CREEPING * u32::from(self.right_of_way.load(Ordering::Relaxed))
        };
        if wish.playing && self.last_step.elapsed() < pause {
            std::thread::sleep(Duration::from_millis(5));
            return Ok(true);
        }
        run.step(wish.is_slow && !is_hurrying, &link.cancel.after(GRACE / 3))?;
        (self.single_steps, self.last_step) =
            (wish.single_steps.end.min(self.single_steps + 1), Instant::now());
        Ok(true)
    }
}
