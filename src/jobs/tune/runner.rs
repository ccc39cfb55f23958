//! Doing the runs of a sweep. A run's result never depends on which runs came before it.

use std::sync::Arc;
use std::time::Instant;

use ndarray::{ArrayView2, s};

use super::{Cell, Group, Status, Sweep};
use crate::catalogue;
use crate::coding::{Coder, Encoded, METHOD, Method, Score};
use crate::data::{PATCH, PATCHES};
use crate::error::require;
use crate::jobs::{Origin, Plan, Problem, Training};
use crate::learning::{self, ATOMS, BATCH, Limit, Stopping, Trainer, new_trainer};
use crate::settings::Settings;
use crate::{Cancel, Error, Result};

/// The number of held-out signals that give a trained run its final score.
const SIGNALS_SCORED: usize = 2048;
/// The number of held-out signals that give each point of a learning curve.
const SIGNALS_TRACKED: usize = 512;
const POINTS_TRACKED: usize = 10;
const SIGNALS_TIMED: usize = 192;
const RUNS_TIMED: usize = 7;

/// Does the runs of a sweep. It caches the data that it last loaded, because the next run is likely to use the same.
#[derive(Clone, Default)]
pub struct Runner {
    last: Option<(Plan, Training)>,
}

impl Runner {
    /// The run that `plan` describes, before its first step.
    pub fn start(&mut self, plan: &Plan, cancel: &Cancel) -> Result<Training> {
        // A sweep may vary the method, so its settings can include some that this run's method does not have.
        let plan = &Plan { settings: plan.settings.where_applicable(), ..plan.clone() };
        let data = catalogue::dataset();
        let cached = self.last.as_ref().and_then(|(last, training)| match (&last.origin, &plan.origin) {
            (Origin::Fresh, Origin::Fresh)
                if last.sources == plan.sources && last.settings.only(&data) == plan.settings.only(&data) =>
            {
                // Loading the data may have set the patch size and the number of atoms, so they are carried over.
                let decided = training.trainer.model().settings.only(&[&PATCH.spec, &ATOMS.spec]);
                let settings =
                    if last.settings.is_chosen(&ATOMS.spec) { decided.only(&[&PATCH.spec]) } else { decided };
                let trainer =
                    new_trainer(Arc::clone(training.trainer.data()), &settings.overlaid(&plan.settings));
                Some(trainer.map(|trainer| training.with_trainer(trainer)))
            }
            _ => training.sibling(plan).map(|mut sibling| sibling.steer(&plan.settings).map(|()| sibling)),
        });
        if let Some(training) = cached {
            return training;
        }
        let training = Training::new(plan, cancel)?;
        self.last = Some((plan.clone(), training.clone()));
        Ok(training)
    }

    /// The training run that all of a sweep's runs start from. An error here, such as unreadable data, fails the whole
    /// sweep.
    pub(crate) fn base(&mut self, sweep: &Sweep, cancel: &Cancel) -> Result<Training> {
        let mut plan = sweep.plan.clone();
        if sweep.grid.recoded.is_none() && plan.saved().is_none() {
            // OMP cannot fail, so the sweep does not depend on a coder that only some of its runs use.
            let shared = sweep.grid.settings_of(0).only(&catalogue::shape());
            plan.settings = shared.with(&METHOD, Method::Omp)?;
        }
        let base = self.start(&plan, cancel)?;
        let of_patches =
            sweep.grid.varied.iter().find(|varied| [&PATCH.spec, &PATCHES.spec].contains(&varied.spec));
        match of_patches.filter(|_| base.trainer.data().shape.is_none()) {
            Some(varied) => {
                Err(Error::Input(format!("{} does not act on a table: vary something else", varied.spec.key)))
            }
            None => Ok(base),
        }
    }

    /// Does one run of the sweep. Only cancellation is returned as an error. Any other failure is recorded in the
    /// [`Cell`].
    pub fn run(&mut self, sweep: &Sweep, run: usize, cancel: &Cancel) -> Result<Cell> {
        let mut cell = Cell { run, ..Cell::default() };
        let done = match sweep.grid.recoded {
            Some(count) => self.recode(sweep, count, &mut cell, cancel),
            None => self.train(sweep, &mut cell, cancel),
        };
        let (status, error) = match done {
            Ok(()) => return Ok(cell),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error @ Error::Diverged { .. }) => (Status::Diverged, error),
            Err(error) => (Status::Invalid, error),
        };
        Ok(Cell { run, status, reason: error.to_string(), ..Cell::default() })
    }

    /// The mean error over the sweep's seeds with each varied setting at `auto`, for the sweep to be compared with. It
    /// is `None` if a setting has no `auto`, or if a run fails.
    pub fn auto_error(&mut self, sweep: &Sweep, cancel: &Cancel) -> Result<Option<f64>> {
        let Some(grid) = sweep.grid.at_auto() else { return Ok(None) };
        let auto = Sweep { grid, plan: sweep.plan.clone() };
        let cells =
            (0..auto.grid.runs()).map(|run| self.run(&auto, run, cancel)).collect::<Result<Vec<_>>>()?;
        Ok(Some(Group { point: 0, cells: cells.iter().collect() }.error()).filter(|error| error.is_finite()))
    }

    /// Codes `count` held-out signals on the fixed dictionary. A new split would mix in signals that the model was
    /// trained on, so each seed takes a different slice of the model's own held-out part.
    fn recode(&mut self, sweep: &Sweep, count: usize, cell: &mut Cell, cancel: &Cancel) -> Result<()> {
        let training = self.start(&sweep.plan, cancel)?;
        let held_out = held_out(&training, usize::MAX)?;
        let seed = cell.run / sweep.grid.points();
        let count = count.min(held_out.nrows());
        let first = seed * (held_out.nrows() - count) / (sweep.grid.seeds - 1).max(1);
        let started = Instant::now();
        score(
            &training,
            &sweep.grid.settings_of(cell.run),
            held_out.slice(s![first..first + count, ..]),
            cell,
            cancel,
        )?;
        cell.seconds = started.elapsed().as_secs_f64();
        Ok(())
    }

    fn train(&mut self, sweep: &Sweep, cell: &mut Cell, cancel: &Cancel) -> Result<()> {
        let settings = sweep.grid.settings_of(cell.run);
        let mut training = self.start(&Plan { settings, ..sweep.plan.clone() }, cancel)?;
        let settings = training.trainer.model().settings.clone();
        let seconds_before = training.past.seconds;
        let mut stopping = Stopping::new(limit(sweep, &settings), &training.trainer);
        loop {
            let share = stopping.share_done(&training.trainer, cancel)?;
            if share * POINTS_TRACKED as f64 >= cell.curve.len() as f64 - 1e-9 || share >= 1.0 {
                let passes = training.trainer.progress().signals_seen as f64
                    / training.trainer.data().training.nrows() as f64;
                let error =
                    score(&training, &settings, held_out(&training, SIGNALS_TRACKED)?, cell, cancel)?.mse();
                cell.curve.push([passes, error]);
            }
            if share >= 1.0 {
                break;
            }
            stopping.in_time(cancel, |cancel| training.step(cancel))?;
        }
        score(&training, &settings, held_out(&training, SIGNALS_SCORED)?, cell, cancel)?;
        cell.seconds = training.past.seconds - seconds_before;
        cell.atoms = Some(Arc::new(training.trainer.model().dictionary.atoms().to_owned()));
        Ok(())
    }

    /// Estimates the seconds that one run takes, by coding a few signals with the settings of a few runs.
    pub fn estimate(&mut self, sweep: &Sweep, cancel: &Cancel) -> Result<f64> {
        let base = self.base(sweep, cancel)?;
        let grid = &sweep.grid;
        // Steps of the golden ratio spread the sampled runs evenly along every axis of the grid.
        let runs: Vec<_> = (0..RUNS_TIMED.min(grid.points()))
            .map(|index| ((index as f64 * 0.618).fract() * grid.points() as f64) as usize)
            .collect();
        let mut time = |run: usize| -> Result<f64> {
            let settings = grid.settings_of(run);
            let training = if grid.recoded.is_some() {
                base.clone()
            } else {
                self.start(&Plan { settings: settings.clone(), ..sweep.plan.clone() }, cancel)?
            };
            let signals = held_out(&training, SIGNALS_TIMED)?;
            let started = Instant::now();
            score(&training, &settings, signals, &mut Cell::default(), cancel)?;
            let seconds_per_signal = started.elapsed().as_secs_f64() / signals.nrows() as f64;
            let available = training.trainer.data().held_out.nrows();
            let batch = training.trainer.auto_value(&BATCH.spec).unwrap_or_default();
            // The dictionary update costs about the same time for each entry of the dictionary, whatever the coder.
            let update = 4e-8 * training.trainer.model().dictionary.atoms().len() as f64;
            Ok(match (grid.recoded, limit(sweep, &settings)) {
                (Some(count), _) => seconds_per_signal * count.min(available) as f64,
                (None, Limit::Seconds(seconds)) => seconds,
                (None, Limit::Steps(steps)) => {
                    steps as f64 * (seconds_per_signal * batch + update)
                        + seconds_per_signal
                            * (SIGNALS_SCORED + POINTS_TRACKED * SIGNALS_TRACKED).min(11 * available) as f64
                }
                (None, Limit::Passes(passes)) => {
                    (passes * training.trainer.data().training.nrows()) as f64
                        * (seconds_per_signal + update / batch)
                }
                (None, Limit::LevelledOff) => 1000.0 * (seconds_per_signal * batch + update),
            })
        };
        let total: f64 = runs.iter().map(|&run| time(run).unwrap_or(0.0)).sum();
        cancel.check()?;
        Ok(total / runs.len() as f64)
    }
}

fn limit(sweep: &Sweep, settings: &Settings) -> Limit {
    sweep.grid.limit.unwrap_or(Limit::Steps(Problem::learning_steps(settings)))
}

/// Up to `most` of the run's held-out signals. Fails if it has none.
pub(super) fn held_out(training: &Training, most: usize) -> Result<ArrayView2<'_, f32>> {
    require!(
        !training.trainer.data().held_out.is_empty(),
        "nothing is held out to score on: give more data, or a larger --hold-out"
    );
    Ok(training.trainer.data().some_held_out(most))
}

/// Codes and scores `signals` on `trainer`'s dictionary. `settings` may differ from those that it was trained with.
pub(in crate::jobs) fn code_and_score<'a>(
    trainer: &'a Trainer,
    settings: &Settings,
    signals: ArrayView2<'_, f32>,
    cancel: &Cancel,
) -> Result<(Coder<'a>, Encoded, Score)> {
    let coder = learning::coder(trainer.model(), settings, || Ok(trainer.data().sample_rms()))?;
    let coded = coder.encode_until(signals, cancel)?;
    let score = coder.score(signals, &coded.codes)?;
    Ok((coder, coded, score))
}

/// Codes and scores `signals`, and records the scores and any warnings in `cell`.
fn score(
    training: &Training,
    settings: &Settings,
    signals: ArrayView2<'_, f32>,
    cell: &mut Cell,
    cancel: &Cancel,
) -> Result<Score> {
    let (coder, coded, score) = code_and_score(&training.trainer, settings, signals, cancel)?;
    cell.held_out_mse = score.mse();
    cell.mean_nonzeros = score.mean_nonzeros();
    cell.reason = coder.warnings(&coded.diagnostics).join("; ");
    Ok(score)
}
