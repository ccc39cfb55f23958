//! A training run on files or bundled samples: setting it up, stepping it, measuring it and scoring it.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use ndarray::{Array2, ArrayView2, Axis};

use super::loading::{DataSummary, load};
use super::measurement::held_out_score;
use super::{LearningCurves, Mark, Origin, Plan, Probe, Record, RunHistory, SettingsChange};
use crate::catalogue;
use crate::coding::{Diagnostics, METHOD, Score};
use crate::data::{Dataset, PATCH, PREPARE, PatchShape, Preprocess, Recovery};
use crate::deadline::Deadline;
use crate::error::require;
use crate::files::{self, Provenance, SavedModel, Source};
use crate::learning::{ATOMS, START, Start, Trainer, check_memory, groups, new_trainer};
use crate::settings::{Settings, Value};
use crate::{Cancel, Error, Result, linalg};

/// A training run: the engine's trainer, the origin of its data, and its history.
#[derive(Debug, Clone)]
pub struct Training {
    /// The engine's trainer, which holds the model and the data.
    pub trainer: Trainer,
    /// The sources of the data, and any warnings from loading them.
    pub loaded: Arc<DataSummary>,
    /// The run's learning curves, checkpoints and training time.
    pub past: RunHistory,
    pub(super) provenance: Provenance,
}

impl Training {
    /// Reads the data and sets up the run.
    pub fn new(plan: &Plan, cancel: &Cancel) -> Result<Self> {
        let blame = |error| if let [only] = &plan.sources[..] { only.blame(error) } else { error };
        groups::check_training(
            &plan.settings,
            plan.saved().is_some_and(|saved| saved.model.encoder.is_some()),
        )?;
        let mut settings = plan.settings.clone();
        let mut first_atoms = None;
        match &plan.origin {
            Origin::Fresh => {}
            Origin::Atoms(source) => {
                first_atoms = Some((source, read_first_atoms(source, plan, &mut settings)?))
            }
            Origin::Resumed(record) => return Self::resumed(record, plan, cancel),
        }
        let (pool, mut loaded) = load(&plan.sources, &settings, None, cancel)?;
        let provenance = Provenance {
            first_atoms: first_atoms.as_ref().map(|&(source, _)| source.clone()),
            first_atoms_digest: first_atoms.as_ref().map(|(_, atoms)| linalg::checksum(atoms.as_slice())),
            digest: Some(pool.digest()),
            has_changed_data: false,
        };
        if let ([only], None) = (&plan.sources[..], &first_atoms)
            && let Some(planted) = only.planted().filter(|_| !settings.is_chosen(&ATOMS.spec))
        {
            settings = settings.with(&ATOMS, planted.atoms().nrows())?;
        }
        let data = Dataset::fit(pool, &settings).map_err(|error| blame(error.into()))?;
        if settings.get(&PREPARE).is_none() {
            loaded.warnings.extend(auto_preprocessing_warning(data.preprocessing.kind));
        }
        if let Some(shape) = data.shape.filter(|shape| shape.width != settings.get(&PATCH)) {
            settings = settings.with(&PATCH, shape.width)?;
        }
        let trainer = match first_atoms {
            Some((source, atoms)) => {
                check_memory(&data, atoms.nrows(), &settings)?;
                Trainer::starting_from(atoms, data, &settings).map_err(|error| source.blame(error))?
            }
            None => new_trainer(data, &settings)?,
        };
        Ok(Self { trainer, loaded: Arc::new(loaded), past: RunHistory::default(), provenance })
    }

    fn resumed(Record { saved, past }: &Record, plan: &Plan, cancel: &Cancel) -> Result<Self> {
        let (pool, mut loaded) = load(&plan.sources, &saved.model.settings, Some(&saved.model), cancel)?;
        saved
            .model
            .dictionary
            .check_length(pool.signal_length())
            .map_err(|error| plan.sources[0].blame(error))?;
        let mut provenance = Provenance { digest: Some(pool.digest()), ..saved.provenance.clone() };
        if saved
            .provenance
            .digest
            .map_or(saved.sources != plan.sources, |digest| Some(digest) != provenance.digest)
        {
            if saved.progress.steps > 0 {
                loaded.warnings.insert(0, "this run continues on other data than it learned from".to_owned());
            }
            provenance.has_changed_data = true;
        }
        let data = Dataset::preprocessed_as(pool, &saved.model.preprocessing);
        let trainer = Trainer::resume(saved.model.clone(), saved.progress.clone(), data)?;
        let mut training = Self { trainer, loaded: Arc::new(loaded), past: past.clone(), provenance };
        training.steer(&plan.settings)?;
        Ok(training)
    }

    /// A new run on the same data, with this `trainer` and no history.
    pub(crate) fn with_trainer(&self, trainer: Trainer) -> Self {
        Self {
            trainer,
            loaded: Arc::clone(&self.loaded),
            past: RunHistory::default(),
            provenance: self.provenance.clone(),
        }
    }

    /// Checksums of the run's data and of its atoms, which are the same on any processor. Atoms that the run drew from
    /// its seed are left out.
    pub(crate) fn fingerprint(&self) -> [u32; 2] {
        let [data, atoms] = self.present_fingerprint();
        [
            data,
            self.provenance
                .first_atoms_digest
                .filter(|_| self.trainer.progress().steps == 0)
                .unwrap_or(atoms),
        ]
    }

    /// Like [`fingerprint`](Self::fingerprint), but given atoms are summed after they have been normalised, so the
    /// result can differ between processors. Sweeps of format version 1 store this form.
    pub(crate) fn present_fingerprint(&self) -> [u32; 2] {
        let atoms = self.trainer.model().dictionary.atoms().to_slice().expect("stored by rows");
        let are_given = self.provenance.first_atoms.is_some()
            || self.provenance.has_changed_data
            || self.trainer.progress().steps > 0;
        [self.provenance.digest.unwrap_or_default(), linalg::checksum(are_given.then_some(atoms))]
    }

    /// Changes the settings in mid-run, and marks the curves. On failure nothing changes.
    pub fn steer(&mut self, new: &Settings) -> Result<()> {
        let old = self.trainer.model().settings.clone();
        let trainer = &mut self.trainer;
        check_memory(trainer.data(), trainer.model().dictionary.atom_count(), new)?;
        trainer.steer(new)?;
        let mut changed =
            old.differences(new, &catalogue::in_training(new, trainer.model().encoder.is_some()));
        if changed.contains(&&METHOD.spec) {
            changed = vec![&METHOD.spec];
        }
        for &spec in &changed {
            let resolved = |settings: &Settings| match (settings.value(spec), trainer.auto_value(spec)) {
                (Value::Auto, Some(number)) => Value::rounded(number as f32, 3),
                (value, _) => value,
            };
            let before = (old.clone(), self.past.seconds);
            self.past.history.mark(trainer.progress().steps, spec, [resolved(&old), resolved(new)], before);
        }
        if let Some(last) = self.past.history.marks.last_mut().filter(|_| changed.len() > 1) {
            last.is_joint = true;
        }
        Ok(())
    }

    /// Makes a scripted change of settings. Unlike the changes of a dragged slider, each gets its own mark however
    /// quickly they come.
    pub fn follow(&mut self, steering: &SettingsChange) -> Result<()> {
        self.past.history.end_drag();
        self.steer(&steering.applied_to(&self.trainer.model().settings)?.where_applicable())
    }

    /// Takes one step, and counts its time.
    pub fn step(&mut self, cancel: &Cancel) -> Result<()> {
        let started = Instant::now();
        self.trainer.step_until(cancel).map_err(|error| self.past.history.note(error))?;
        self.past.seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// Measures the run, adds the measurement to its learning curves, and takes a checkpoint.
    pub fn measure(&mut self, cancel: &Cancel) -> Result<Probe> {
        let mut probe = Probe::of(&self.trainer, cancel).map_err(|error| self.past.history.note(error))?;
        probe.measurement.recovery = self.recovery();
        self.compare_with_previous(&mut probe, cancel)?;
        self.past.history.add(self.past.seconds, probe.measurement);
        self.past.checkpoints.add(&self.trainer, self.past.seconds);
        Ok(probe)
    }

    /// Scores the settings from before the last change on the present atoms, so that what the change did is not mixed
    /// up with what learning has done since.
    fn compare_with_previous(&mut self, probe: &mut Probe, cancel: &Cancel) -> Result<()> {
        let settings = &self.trainer.model().settings;
        let has_same_coder = self.past.history.previous_settings(settings).is_some();
        let Some(Mark { scores, before: Some((before, then)), .. }) = self.past.history.marks.last_mut()
        else {
            return Ok(());
        };
        let is_due = match before.get(&METHOD) == settings.get(&METHOD) {
            true => has_same_coder && self.past.seconds - *then <= LearningCurves::RECENT_SECONDS,
            // Another coder may be far slower, so it is scored only once.
            false => scores.is_none() && self.past.seconds == *then,
        };
        // The old settings may be the ones that diverged, which is no fault of the new.
        let old = is_due.then(|| held_out_score(&self.trainer, before, cancel).ok()).flatten();
        cancel.check()?;
        if let Some(old) = old {
            scores.get_or_insert([old, probe.held_out]);
            probe.measurement.previous_mse =
                probe.measurement.held_out_mse.filter(|_| has_same_coder).map(|_| old.mse());
        }
        Ok(())
    }

    /// The data's true atoms, in the preprocessed space, if they are known.
    pub(crate) fn planted_atoms(&self) -> Option<Array2<f32>> {
        let [(only, _)] = &self.loaded.sources[..] else { return None };
        let mut atoms = only.planted()?.atoms();
        self.trainer.model().preprocessing.apply(&mut atoms);
        Some(linalg::unit_rows(atoms))
    }

    /// How well the learned atoms match the data's true atoms, if those are known.
    pub fn recovery(&self) -> Option<Recovery> {
        self.planted_atoms()
            .map(|planted| Recovery::of(self.trainer.model().dictionary.atoms(), planted.view()))
    }

    /// The held-out error of the same coder on dictionaries that are not learned: the DCT, principal components and
    /// random atoms. A baseline that cannot be computed for this data is left out.
    pub fn baselines(&self, cancel: &Cancel) -> Result<Vec<(Start, f64)>> {
        let error = |start: Start| {
            let trainer = new_trainer(
                Arc::clone(self.trainer.data()),
                &self.trainer.model().settings.clone().with(&START, start).ok()?,
            )
            .ok()?;
            Some((start, Probe::of(&trainer, cancel).ok()?.measurement.held_out_mse?))
        };
        let errors = [Start::Dct, Start::Pca, Start::Noise].into_iter().filter_map(error).collect();
        cancel.check()?;
        Ok(errors)
    }

    /// A snapshot of the run's state and history, without its data.
    pub fn record(&self) -> Record {
        let saved = SavedModel {
            model: self.trainer.model().clone(),
            progress: self.trainer.progress().clone(),
            sources: self.loaded.sources.iter().map(|(source, _)| source.clone()).collect(),
            provenance: self.provenance.clone(),
        };
        Record { saved, past: self.past.clone() }
    }

    /// Writes the model, with everything that is needed to resume the run.
    pub fn save(&self, path: &Path) -> Result<()> {
        files::write_model(path, &self.record().saved)
    }

    /// Scores the held-out signals. A short run is scored on fewer of them, so that scoring does not outlast training.
    pub fn score(&self) -> Result<(Score, Diagnostics)> {
        self.score_until(&Cancel::default())
    }

    /// Like [`score`](Self::score), but another thread can cancel it.
    pub(crate) fn score_until(&self, cancel: &Cancel) -> Result<(Score, Diagnostics)> {
        self.score_on(self.signals_to_score(), cancel)
    }

    /// Like [`score`](Self::score), but on only as many signals as can be coded within `seconds`, which may be none.
    pub(crate) fn score_within(&self, seconds: f64) -> Result<(Score, Diagnostics)> {
        let mut remaining = self.signals_to_score();
        let deadline = Cancel::default().within(seconds);
        let mut score = Score::default();
        let mut diagnostics = Diagnostics::default();
        while remaining.nrows() > 0 {
            let (some, rest) = remaining.split_at(Axis(0), score.signals.max(1).min(remaining.nrows()));
            let (more_score, more_diagnostics) = match self.score_on(some, &deadline) {
                Err(Error::Cancelled) => break,
                scored => scored?,
            };
            score.add(&more_score);
            diagnostics.add(&more_diagnostics);
            remaining = rest;
        }
        Ok((score, diagnostics))
    }

    fn signals_to_score(&self) -> ArrayView2<'_, f32> {
        self.trainer.data().some_held_out((self.trainer.progress().signals_seen / 4).clamp(1024, 16_384))
    }

    fn score_on(&self, signals: ArrayView2<'_, f32>, cancel: &Cancel) -> Result<(Score, Diagnostics)> {
        let coder = self.trainer.coder()?;
        let coded = coder.encode_until(signals, cancel)?;
        Ok((coder.score_optimality(signals, &coded.codes)?, coded.diagnostics))
    }
}

/// A warning for an automatically chosen preprocessing that changes a table's units, since the atoms are then not in
/// the units that the user expects.
fn auto_preprocessing_warning(kind: Preprocess) -> Option<String> {
    let what = match kind {
        Preprocess::Standardize => "the columns are in mixed units, so each is standardised",
        Preprocess::ScaleColumns => "the columns are in mixed units, so each is scaled to one size",
        Preprocess::Offsets => {
            "an offset or a nearly constant column is far larger than the variation in the data, so it is subtracted"
        }
        _ => return None,
    };
    Some(format!("{what}: --prepare none leaves them as they are"))
}

/// Reads the initial atoms from `source`. It also sets the patch size that their length implies, unless the user chose
/// one.
fn read_first_atoms(source: &Source, plan: &Plan, settings: &mut Settings) -> Result<Array2<f32>> {
    let model = files::read_dictionary(source)?;
    let (count, length) = model.dictionary.atoms().dim();
    let is_clash = settings.is_chosen(&ATOMS.spec) && settings.get(&ATOMS) != count;
    require!(!is_clash, "{}", source.blame(Error::Input(format!("it has {count} atoms: leave out --atoms"))));
    let side = if plan.sources.iter().all(Source::is_table) {
        Some(length)
    } else {
        PatchShape::square(length).map(|shape| shape.width)
    };
    if let Some(side) = side.filter(|_| !settings.is_chosen(&PATCH.spec)) {
        settings.set(&PATCH.spec, Value::Count(side))?;
    }
    Ok(model.dictionary.atoms().to_owned())
}
