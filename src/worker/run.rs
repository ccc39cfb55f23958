//! A training run as the window drives it: stepping, rewinding, measuring and taking snapshots.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Connection, GRACE_PERIOD, Snapshot, unless_cancelled};
use crate::catalogue;
use crate::deadline::Deadline;
use crate::figures::Tiles;
use crate::jobs::{HalfStep, Probe, Training};
use crate::learning::{CodedBatch, Start};
use crate::settings::Settings;
use crate::{Cancel, Error, Result};

/// The shortest time between two snapshots. Repainting takes a whole core under software rendering.
const REPORT_INTERVAL: Duration = Duration::from_millis(70);

/// The held-out error of each baseline dictionary.
type BaselineErrors = Vec<(Start, f64)>;

/// A training run, with the extra state that the window needs to rewind it, slow it down and plot it.
pub struct Run {
    pub number: u64,
    pub training: Training,
    /// A copy of the run at an earlier step, which is shown while the user has rewound the timeline.
    rewound: Option<Training>,
    /// In slow motion, the batch that has been coded and is waiting for the dictionary update.
    coded: Option<CodedBatch>,
    /// In slow motion, what the last half of a step did.
    half: Option<HalfStep>,
    /// The errors of the baseline dictionaries, with the settings that they were measured at once they have
    /// been measured. It is `None` while baselines are switched off.
    baselines: Option<(Option<Settings>, BaselineErrors)>,
    /// The settings that were last requested, even if they were refused, so that each change is applied once.
    requested: Settings,
    /// The latest measurement of the dictionary on a fixed sample of signals.
    probe: Option<Arc<Probe>>,
    /// The error that stopped the run. A change of settings clears it.
    failure: Option<Error>,
    signals_per_second: f64,
    /// Whether the window's snapshot is out of date for a reason other than further steps, such as a new
    /// setting.
    pub is_stale: bool,
    /// When the run was last measured, and how long measuring took.
    last_measurement: (Instant, Duration),
    steps_when_measured: usize,
    signals_when_measured: usize,
    seconds_when_measured: f64,
}

impl Run {
    pub fn new(number: u64, training: Training) -> Self {
        let progress = training.trainer.progress();
        let seconds = training.past.seconds;
        Self {
            number,
            requested: training.trainer.model().settings.clone(),
            rewound: None,
            coded: None,
            half: None,
            baselines: None,
            probe: None,
            failure: None,
            signals_per_second: if seconds > 0.0 { progress.signals_seen as f64 / seconds } else { 0.0 },
            is_stale: true,
            last_measurement: (Instant::now(), Duration::ZERO),
            steps_when_measured: progress.steps,
            signals_when_measured: progress.signals_seen,
            seconds_when_measured: seconds,
            training,
        }
    }

    /// Applies the requested settings to the run, if they have changed.
    pub fn steer(&mut self, requested: &Settings) {
        // The data or a file of atoms can fix the patch size or the number of atoms before the window knows of
        // it, so the run keeps its own values for those settings.
        let new = requested.clone().overlaid(&self.requested.only(&catalogue::shape()));
        if new != self.requested {
            self.failure = self.training.steer(&new.where_applicable()).err();
            self.requested = new;
            self.is_stale = true;
            self.coded = None;
            self.half = None;
        }
    }

    pub fn has_stopped(&self) -> bool {
        self.failure.is_some()
    }

    fn shown(&self) -> &Training {
        self.rewound.as_ref().unwrap_or(&self.training)
    }

    /// Returns the step that is shown, which is an earlier one while the run is rewound.
    pub fn steps(&self) -> usize {
        self.shown().trainer.progress().steps
    }

    pub fn want_baselines(&mut self, are_wanted: bool) {
        if are_wanted != self.baselines.is_some() {
            self.baselines = are_wanted.then(Default::default);
            self.is_stale = true;
        }
    }

    /// If `goal` is an earlier step than the run has reached, moves the shown copy towards it and returns true.
    ///
    /// The copy first jumps to the last checkpoint before the goal. Each later call replays one step.
    pub fn rewind(&mut self, goal: Option<usize>, connection: &Connection<Snapshot>) -> Result<bool> {
        let goal = goal.map(|goal| goal.max(self.training.first_step()));
        let Some(goal) = goal.filter(|&goal| goal < self.training.trainer.progress().steps) else {
            self.is_stale |= self.rewound.take().is_some();
            return Ok(false);
        };
        if !(self.training.checkpoint_step(goal)..=goal).contains(&self.steps()) {
            self.rewound = Some(self.training.rewound(goal)?);
            self.half = None;
            self.coded = None;
            self.is_stale = true;
        } else if let Some(rewound) =
            self.rewound.as_mut().filter(|rewound| rewound.trainer.progress().steps < goal)
        {
            rewound.replay(&self.training, &connection.cancel.after(GRACE_PERIOD / 3))?;
        }
        if self.is_due(self.steps() < goal) {
            self.measure(connection)?;
        }
        Ok(true)
    }

    pub fn is_replaying(&self, goal: Option<usize>) -> bool {
        goal.is_some_and(|goal| self.steps() < goal)
    }

    /// Takes a step, or half of one in slow motion. A failure stops the run, and only cancellation is returned.
    pub fn step(&mut self, is_slow: bool, cancel: &Cancel) -> Result<()> {
        let step = || {
            if is_slow {
                self.half_step(cancel)
            } else {
                self.coded = None;
                self.half = None;
                self.training.step(cancel)
            }
        };
        if let Err(error) = unless_cancelled(step)? {
            self.failure = Some(error);
            self.is_stale = true;
        }
        Ok(())
    }

    /// Codes a batch, or updates the dictionary from the batch that the previous call coded.
    fn half_step(&mut self, cancel: &Cancel) -> Result<()> {
        let trainer = &mut self.training.trainer;
        let started = Instant::now();
        let old = Arc::clone(&trainer.model().dictionary);
        self.half = Some(match &self.coded {
            None => HalfStep::of(self.coded.insert(trainer.code_batch(cancel)?), &old, None),
            Some(batch) => {
                trainer.finish_step(batch, cancel)?;
                let half = HalfStep::of(batch, &old, Some(&trainer.model().dictionary));
                self.coded = None;
                half
            }
        });
        self.training.past.seconds += started.elapsed().as_secs_f64();
        self.is_stale = true;
        Ok(())
    }

    /// Returns whether to measure the run now.
    ///
    /// A young run changes fast, so it is measured each time its step count doubles. Later, measurements are
    /// spaced so that they take at most about a quarter of the time.
    pub fn is_due(&self, playing: bool) -> bool {
        let steps = self.steps();
        let (then, took) = self.last_measurement;
        let is_early = steps >= 2 * self.steps_when_measured && took < REPORT_INTERVAL;
        let is_time = !playing || is_early || then.elapsed() >= REPORT_INTERVAL.max(3 * took);
        self.is_stale || (steps > self.steps_when_measured && is_time)
    }

    /// Measures the step that is shown, and sends the window a snapshot of it.
    pub fn measure(&mut self, connection: &Connection<Snapshot>) -> Result<()> {
        let started = Instant::now();
        let cancel = connection.cancel.after(GRACE_PERIOD);
        if let Some(rewound) = &mut self.rewound {
            rewound.recall(&self.training);
        }
        if self.failure.is_none() || self.rewound.is_some() {
            let shown = self.rewound.as_mut().unwrap_or(&mut self.training);
            match unless_cancelled(|| shown.measure(&cancel))? {
                Ok(probe) => self.probe = Some(Arc::new(probe)),
                Err(error) => self.failure = Some(error),
            }
            let settings = Some(shown.trainer.model().settings.clone());
            if let Some(baselines) = self.baselines.as_mut().filter(|(known, _)| *known != settings) {
                *baselines = (settings, shown.baselines(&cancel)?);
            }
        }
        let progress = self.training.trainer.progress();
        let seconds = self.training.past.seconds;
        if progress.signals_seen > self.signals_when_measured {
            let rate = (progress.signals_seen - self.signals_when_measured) as f64
                / (seconds - self.seconds_when_measured);
            self.signals_per_second +=
                (rate - self.signals_per_second) * if seconds < 1.0 { 1.0 } else { 0.2 };
            self.signals_when_measured = progress.signals_seen;
            self.seconds_when_measured = seconds;
        }
        self.steps_when_measured = self.steps();
        self.is_stale = false;
        connection.publish(self.snapshot());
        self.last_measurement = (Instant::now(), started.elapsed());
        Ok(())
    }

    fn snapshot(&self) -> Snapshot {
        let trainer = &self.shown().trainer;
        let latest = Arc::new(self.training.record());
        let model = trainer.model();
        let atoms = trainer.model().dictionary.atoms();
        Snapshot {
            run: self.number,
            record: self
                .rewound
                .as_ref()
                .map_or_else(|| Arc::clone(&latest), |rewound| Arc::new(rewound.record())),
            latest,
            first_step: self.training.first_step(),
            half: self.half.clone(),
            baselines: self.baselines.as_ref().map_or(Vec::new(), |(_, errors)| errors.clone()),
            planted: self.training.planted_atoms(),
            tiles: model
                .layout()
                .map(|shape| Tiles::of(&atoms.rows().into_iter().collect::<Vec<_>>(), shape, None)),
            data: Arc::clone(trainer.data()),
            loaded: Arc::clone(&self.training.loaded),
            signals_per_second: self.signals_per_second,
            coherence: model.dictionary.coherence(),
            safe_step: model.dictionary.safe_step(),
            auto_values: catalogue::all()
                .into_iter()
                .filter_map(|spec| Some((spec, trainer.auto_value(spec)?)))
                .collect(),
            probe: self.probe.clone(),
            failure: self.failure.clone().filter(|_| self.rewound.is_none()),
        }
    }
}
