//! One run in the window: its trainer, its curves, and the snapshots that are taken of it.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{GRACE, History, Link};
use crate::coding::METHOD;
use crate::experiment::{Plan, Preview, Probe, Tiles, Training};
use crate::files::{self, Source};
use crate::learning::{Model, Upkeep, catalogue};
use crate::settings::{Settings, Spec, Value};
use crate::{Cancel, Error, Result};

/// Repainting costs a core under software rendering, so reports come no faster than this.
const BETWEEN_REPORTS: Duration = Duration::from_millis(70);

/// All that the window shows of a run.
#[derive(Debug)]
pub struct Snapshot {
    pub run: u64,
    /// With the settings that are in force.
    pub plan: Plan,
    pub model: Model,
    pub tiles: Option<Tiles>,
    pub previews: Arc<Vec<Preview>>,
    /// How many signals are trained on, and how many are held out.
    pub signals: [usize; 2],
    pub steps: usize,
    pub seconds: f64,
    pub signals_a_second: f64,
    pub upkeep: Upkeep,
    pub coherence: f32,
    pub safe_step: f32,
    pub auto_values: Vec<(&'static Spec, f64)>,
    pub history: History,
    pub probe: Option<Arc<Probe>>,
    /// Why the run has stopped, until a setting changes.
    pub trouble: Option<Error>,
}

pub struct Run {
    pub number: u64,
    plan: Plan,
    training: Training,
    history: History,
    probe: Option<Arc<Probe>>,
    trouble: Option<Error>,
    seconds: f64,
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
    pub fn new(number: u64, mut plan: Plan, training: Training) -> Self {
        let progress = training.trainer.progress();
        plan.settings = training.trainer.model().settings.clone();
        Self {
            number,
            plan,
            history: History::default(),
            probe: None,
            trouble: None,
            seconds: 0.0,
            signals_a_second: 0.0,
            is_stale: true,
            measured: (Instant::now(), Duration::ZERO),
            steps_when_measured: progress.steps,
            signals_when_measured: progress.signals_seen,
            seconds_when_measured: 0.0,
            training,
        }
    }

    pub fn steer(&mut self, wished: &Settings) {
        let (old, trainer) = (self.plan.settings.clone(), &mut self.training.trainer);
        // A start from a file decides some of the shape, which the wish may not know yet.
        let new = wished.clone().overlaid(&old.only(&catalogue::shape()));
        if new == old {
            return;
        }
        self.trouble = trainer.steer(&new).err();
        let mut changed = catalogue::differences(
            catalogue::in_training(&new, trainer.model().encoder.is_some()),
            &old,
            &new,
        );
        if changed.contains(&&METHOD.spec) {
            changed = vec![&METHOD.spec];
        }
        for spec in changed {
            let resolved = |value| match (value, trainer.auto_value(spec)) {
                (Value::Auto, Some(number)) => Value::rounded(number as f32, 3),
                _ => value,
            };
            self.history.mark(
                trainer.progress().steps,
                spec,
                resolved(old.value(spec)),
                resolved(new.value(spec)),
            );
        }
        (self.plan.settings, self.is_stale) = (new, true);
    }

    pub fn has_stopped(&self) -> bool {
        self.trouble.is_some()
    }

    pub fn step(&mut self, cancel: &Cancel) -> Result<()> {
        let started = Instant::now();
        match self.training.trainer.step_until(cancel) {
            Ok(_) => self.seconds += started.elapsed().as_secs_f64(),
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
        let (started, trainer) = (Instant::now(), &self.training.trainer);
        if self.trouble.is_none() {
            match Probe::of(trainer, &link.cancel.after(GRACE)) {
                Ok(probe) => {
                    self.history.add(self.seconds, probe.measurement);
                    self.probe = Some(Arc::new(probe));
                }
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => self.trouble = Some(error),
            }
        }
        let progress = trainer.progress();
        if self.seconds > self.seconds_when_measured {
            let rate = (progress.signals_seen - self.signals_when_measured) as f64
                / (self.seconds - self.seconds_when_measured);
            self.signals_a_second +=
                (rate - self.signals_a_second) * if self.seconds < 1.0 { 1.0 } else { 0.2 };
        }
        (self.steps_when_measured, self.signals_when_measured) = (progress.steps, progress.signals_seen);
        (self.seconds_when_measured, self.is_stale) = (self.seconds, false);
        link.show(self.snapshot());
        self.measured = (Instant::now(), started.elapsed());
        Ok(())
    }

    fn snapshot(&self) -> Snapshot {
        let trainer = &self.training.trainer;
        let (model, data) = (trainer.model(), trainer.data());
        let atoms = model.dictionary.atoms();
        Snapshot {
            run: self.number,
            plan: self.plan.clone(),
            model: model.clone(),
            tiles: Tiles::of(&atoms.rows().into_iter().collect::<Vec<_>>(), model.shape),
            previews: Arc::clone(&self.training.previews),
            signals: [data.training.nrows(), data.held_out.nrows()],
            steps: trainer.progress().steps,
            seconds: self.seconds,
            signals_a_second: self.signals_a_second,
            upkeep: trainer.progress().upkeep.clone(),
            coherence: model.dictionary.coherence(),
            safe_step: model.dictionary.safe_step(),
            auto_values: catalogue::all()
                .into_iter()
                .filter_map(|spec| Some((spec, trainer.auto_value(spec)?)))
                .collect(),
            history: self.history.clone(),
            probe: self.probe.clone(),
            trouble: self.trouble.clone(),
        }
    }

    pub fn save(&self, path: &Path) -> Result<String> {
        let sources = self.training.sources();
        files::check_output(path, &sources.iter().filter_map(Source::path).collect::<Vec<_>>())?;
        self.training.save(path)?;
        Ok(format!("Saved step {} as {}", self.training.trainer.progress().steps, path.display()))
    }
}
