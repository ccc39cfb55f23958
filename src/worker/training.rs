//! The training worker: starts, steers and steps runs as the window wishes.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::run::{Run, Snapshot};
use super::{GRACE, Job, Link, News, RightOfWay};
use crate::experiment::{Plan, Training};
use crate::{Error, Result};

/// The time between steps while a preview has the right of way.
const CREEPING: Duration = Duration::from_millis(500);

#[derive(Debug, Clone)]
pub struct TrainingWish {
    /// A new number starts a new run; the number of the run before brings that back.
    pub run: u64,
    pub plan: Plan,
    pub playing: bool,
    /// Each increase asks for one more step.
    pub single_steps: u64,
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
            match Training::new(&wish.plan, &link.cancel) {
                Ok(training) => self.previous = self.current.replace(Run::new(wish.run, training)),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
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
        run.steer(&wish.plan.settings);
        if run.is_due(wish.playing) {
            run.measure(link)?;
        }
        if run.has_stopped() || !(wish.playing || self.single_steps < wish.single_steps) {
            self.single_steps = wish.single_steps;
            return Ok(false);
        }
        if self.right_of_way.load(Ordering::Relaxed) && wish.playing && self.last_step.elapsed() < CREEPING {
            std::thread::sleep(Duration::from_millis(5));
            return Ok(true);
        }
        run.step(&link.cancel.after(GRACE / 3))?;
        (self.single_steps, self.last_step) = (wish.single_steps.min(self.single_steps + 1), Instant::now());
        Ok(true)
    }
}
