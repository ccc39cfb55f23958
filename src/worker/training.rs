//! The worker that trains the dictionary. It starts, adjusts and steps runs as the window requests.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::run::Run;
use super::{Connection, Event, GRACE_PERIOD, PreviewPriority, Service, Snapshot, unless_cancelled};
use crate::Result;
use crate::deadline::Deadline;
use crate::jobs::{Plan, Training};

/// The time between training steps while a preview has priority.
const THROTTLED_STEP_INTERVAL: Duration = Duration::from_millis(500);
/// The time between the two halves of a step in slow motion.
const HALF_STEP_INTERVAL: Duration = Duration::from_millis(1400);

/// The state that the window wants the training run to be in.
#[derive(Debug, Clone, Default)]
pub struct TrainingRequest {
    /// Identifies the run. A new number starts a new run, and the previous run's number brings that run back.
    pub run: u64,
    pub plan: Plan,
    pub playing: bool,
    /// The presses of Step. The end counts all of them, and the start counts those that were meant for earlier
    /// runs. They are sent as counts because a request can be replaced before it is read.
    pub single_steps: Range<u64>,
    /// The step to go to. The run trains up to a later step, and shows an earlier one without losing its
    /// progress.
    pub goal: Option<usize>,
    /// Whether slow motion is on, in which coding and the dictionary update are shown as separate steps.
    pub is_slow: bool,
    pub wants_baselines: bool,
}

impl TrainingRequest {
    /// Switches to another run, and drops the goal and the presses of Step that were meant for this one.
    pub fn switch_to(&mut self, run: u64, plan: Plan) {
        self.run = run;
        self.plan = plan;
        self.goal = None;
        self.single_steps.start = self.single_steps.end;
    }
}

/// The state of the training worker: the live run, and the one that it replaced.
pub struct TrainingService {
    current: Option<Run>,
    previous: Option<Run>,
    /// The number of the last run that failed to start, so that it is not tried again.
    refused: Option<u64>,
    /// How many presses of Step have been dealt with.
    single_steps: u64,
    preview_priority: PreviewPriority,
    last_step: Instant,
}

impl TrainingService {
    pub fn new(preview_priority: PreviewPriority) -> Self {
        Self {
            current: None,
            previous: None,
            refused: None,
            single_steps: 0,
            preview_priority,
            last_step: Instant::now(),
        }
    }

    /// Makes the requested run the current one, unless it is refused.
    fn switch_run(&mut self, request: &TrainingRequest, connection: &Connection<Snapshot>) -> Result<()> {
        let is_requested = |run: &Option<Run>| run.as_ref().is_some_and(|run| run.number == request.run);
        if is_requested(&self.previous) {
            std::mem::swap(&mut self.current, &mut self.previous);
            if let Some(run) = &mut self.current {
                run.is_stale = true;
            }
        } else if !is_requested(&self.current) && self.refused != Some(request.run) {
            let plan = Plan { settings: request.plan.settings.where_applicable(), ..request.plan.clone() };
            let sibling = self.current.as_ref().and_then(|run| run.training.sibling(&plan));
            match unless_cancelled(|| sibling.map_or_else(|| Training::new(&plan, &connection.cancel), Ok))? {
                Ok(training) => self.previous = self.current.replace(Run::new(request.run, training)),
                Err(error) => {
                    self.refused = Some(request.run);
                    connection.send_event(Event::Refused(request.run, error));
                }
            }
        }
        Ok(())
    }
}

impl Service for TrainingService {
    type Request = TrainingRequest;
    type Output = Snapshot;

    fn advance(&mut self, request: &TrainingRequest, connection: &Connection<Snapshot>) -> Result<bool> {
        self.switch_run(request, connection)?;
        let Some(run) = self.current.as_mut().filter(|run| run.number == request.run) else {
            return Ok(false);
        };
        self.single_steps = self.single_steps.max(request.single_steps.start);
        run.steer(&request.plan.settings);
        run.want_baselines(request.wants_baselines);
        if run.rewind(request.goal, connection)? {
            return Ok(run.is_replaying(request.goal));
        }
        let is_before_goal = request.goal.is_some_and(|goal| run.steps() < goal);
        if run.is_due((request.playing && !request.is_slow) || is_before_goal) {
            run.measure(connection)?;
        }
        if run.has_stopped()
            || !(request.playing || is_before_goal || self.single_steps < request.single_steps.end)
        {
            self.single_steps = request.single_steps.end;
            return Ok(false);
        }
        let pause = if request.is_slow {
            HALF_STEP_INTERVAL
        } else {
            THROTTLED_STEP_INTERVAL * u32::from(self.preview_priority.load(Ordering::Relaxed))
        };
        if request.playing && self.last_step.elapsed() < pause {
            std::thread::sleep(Duration::from_millis(5));
            return Ok(true);
        }
        run.step(request.is_slow && !is_before_goal, &connection.cancel.after(GRACE_PERIOD / 3))?;
        self.single_steps = request.single_steps.end.min(self.single_steps + 1);
        self.last_step = Instant::now();
        Ok(true)
    }
}
