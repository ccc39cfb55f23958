//! One run in the window: when it is measured, and the snapshots that are taken of it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{GRACE, Link};
use crate::data::Dataset;
use crate::experiment::{Loaded, Probe, Record, Training};
use crate::files::figure::Tiles;
use crate::learning::{Model, catalogue};
use crate::settings::{Settings, Spec};
use crate::{Cancel, Error, Result};

/// Repainting costs a core under software rendering, so reports come no faster than this.
const BETWEEN_REPORTS: Duration = Duration::from_millis(70);

/// All that the window shows of a run.
#[derive(Debug)]
pub struct Snapshot {
    pub run: u64,
    /// Whole, so that what is saved is what is seen, and saving never holds up the worker.
    pub record: Arc<Record>,
    pub tiles: Option<Tiles>,
    pub data: Arc<Dataset>,
    pub loaded: Arc<Loaded>,
    pub signals_a_second: f64,
    pub coherence: f32,
    pub safe_step: f32,
    pub auto_values: Vec<(&'static Spec, f64)>,
    pub probe: Option<Arc<Probe>>,
    /// Why the run has stopped, until a setting changes.
    pub trouble: Option<Error>,
}

impl Snapshot {
    pub fn model(&self) -> &Model {
        &self.record.saved.model
    }

    pub fn steps(&self) -> usize {
        self.record.saved.progress.steps
    }
}

pub struct Run {
    pub number: u64,
    training: Training,
    /// The last that were asked for, even if they were refused.
    wished: Settings,
    probe: Option<Arc<Probe>>,
    trouble: Option<Error>,
    signals_a_second: f64,
    /// Whether the probe is of other settings than those now in force.
    pub is_stale: bool,
    /// When it was last measured: the clock, how long that took, and the run's own counts.
    measured: (Instant, Duration),
    steps_when_measured: usize,
    signals_when_measured: usize,
    seconds_when_measured: f64,
}

impl Run {
    pub fn new(number: u64, training: Training) -> Self {
        let (progress, seconds) = (training.trainer.progress(), training.past.seconds);
        Self {
            number,
            wished: training.trainer.model().settings.clone(),
            probe: None,
            trouble: None,
            signals_a_second: if seconds > 0.0 { progress.signals_seen as f64 / seconds } else { 0.0 },
            is_stale: true,
            measured: (Instant::now(), Duration::ZERO),
            steps_when_measured: progress.steps,
            signals_when_measured: progress.signals_seen,
            seconds_when_measured: seconds,
            training,
        }
    }

    pub fn steer(&mut self, wished: &Settings) {
        // The data or a file of atoms decides some of the shape, which the wish may not know yet.
        let new = wished.clone().overlaid(&self.wished.only(&catalogue::shape()));
        if new != self.wished {
            self.trouble = self.training.steer(&new).err();
            (self.wished, self.is_stale) = (new, true);
        }
    }

    pub fn has_stopped(&self) -> bool {
        self.trouble.is_some()
    }

    pub fn step(&mut self, cancel: &Cancel) -> Result<()> {
        match self.training.step(cancel) {
            Ok(()) => {}
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => (self.trouble, self.is_stale) = (Some(error), true),
        }
        Ok(())
    }

    /// Whether to measure now. Early on, when the run changes fast, that is each time its steps
    /// double; later, measuring never takes more than about a quarter of the time.
    pub fn is_due(&self, playing: bool) -> bool {
        let (steps, (then, took)) = (self.training.trainer.progress().steps, self.measured);
        let is_early = steps >= 2 * self.steps_when_measured && took < BETWEEN_REPORTS;
        let is_time = !playing || is_early || then.elapsed() >= BETWEEN_REPORTS.max(3 * took);
        self.is_stale || (steps > self.steps_when_measured && is_time)
    }

    pub fn measure(&mut self, link: &Link<Snapshot>) -> Result<()> {
        let started = Instant::now();
        if self.trouble.is_none() {
            match self.training.measure(&link.cancel.after(GRACE)) {
                Ok(probe) => self.probe = Some(Arc::new(probe)),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => self.trouble = Some(error),
            }
        }
        let (progress, seconds) = (self.training.trainer.progress(), self.training.past.seconds);
        if seconds > self.seconds_when_measured {
            let rate = (progress.signals_seen - self.signals_when_measured) as f64
                / (seconds - self.seconds_when_measured);
            self.signals_a_second += (rate - self.signals_a_second) * if seconds < 1.0 { 1.0 } else { 0.2 };
        }
        (self.steps_when_measured, self.signals_when_measured) = (progress.steps, progress.signals_seen);
        (self.seconds_when_measured, self.is_stale) = (seconds, false);
        link.show(self.snapshot());
        self.measured = (Instant::now(), started.elapsed());
        Ok(())
    }

    fn snapshot(&self) -> Snapshot {
        let (trainer, model) = (&self.training.trainer, self.training.trainer.model());
        let atoms = model.dictionary.atoms();
        Snapshot {
            run: self.number,
            record: Arc::new(self.training.record()),
            tiles: model
                .layout()
                .map(|shape| Tiles::of(&atoms.rows().into_iter().collect::<Vec<_>>(), shape)),
            data: Arc::clone(trainer.data()),
            loaded: Arc::clone(&self.training.loaded),
            signals_a_second: self.signals_a_second,
            coherence: model.dictionary.coherence(),
            safe_step: model.dictionary.safe_step(),
            auto_values: catalogue::all()
                .into_iter()
                .filter_map(|spec| Some((spec, trainer.auto_value(spec)?)))
                .collect(),
            probe: self.probe.clone(),
            trouble: self.trouble.clone(),
        }
    }
}
