//! The loop of dictionary learning: code a batch, then move the atoms and the encoder.

use std::sync::{Arc, OnceLock};

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2};
use rand::seq::SliceRandom;

use super::batch::{Batch, CodedSignals, Content};
use super::update::batch_size;
use super::{
    ACTIVATION, ATOMS, AtomUsage, BATCH, BatchStatistics, Change, DICTIONARY_STEP, ENCODER_STEP, Progress,
    REPLACE, UPDATE, Update,
};
use super::{block, dual, encoder, gradient, groups, ksvd, online, start};
use crate::coding::{Coder, Diagnostics, Encoded, ITERATIONS, LAMBDA, METHOD, MU, Method};
use crate::data::{self, Dataset, NON_NEGATIVE_ATOMS, OUTLIERS, Outliers, PatchShape, Purpose};
use crate::error::ensure;
use crate::linalg;
use crate::model::{Codes, Dictionary, Model};
use crate::settings::{Settings, Spec, Value};
use crate::{Anomaly, Cancel, Error, Result};

/// In a batch from outside, a sample is an outlier if it is this many times the largest that the run began with.
const OUTLIER_RATIO: f32 = 10.0;

/// The signals of one step, and their codes.
#[derive(Debug, Clone)]
pub struct CodedBatch {
    /// The signals, one in each row.
    pub signals: Array2<f32>,
    /// Their codes, found with the atoms as they were before the step.
    pub encoded: Encoded,
}

/// A run of dictionary learning, advanced a step at a time.
///
/// [`step`](Self::step) takes the next batch of the data that the run was started with.
/// [`partial_fit`](Self::partial_fit) takes a batch from outside, and shards of one batch can be summed apart:
///
/// ```
/// use atomscope_core::{Learner, Omp};
/// use ndarray::{Array2, Axis};
///
/// let signals = Array2::from_shape_fn((600, 16), |(row, at)| ((row % 7 + 1) as f32 * at as f32).sin());
/// let (one, other) = signals.view().split_at(Axis(0), 200);
/// let mut trainer = Learner::new(12).coder(Omp::new(2)).start(one)?;
/// for _ in 0..10 {
///     let mut statistics = trainer.accumulate(one)?;
///     statistics.merge(&trainer.accumulate(other)?)?;
///     trainer.apply(&statistics)?;
/// }
/// assert_eq!(trainer.progress().signals_seen, 6000);
/// # Ok::<(), atomscope_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Trainer {
    data: Arc<Dataset>,
    model: Model,
    progress: Progress,
    sample_rms: f32,
    /// The largest magnitude in the training data, against which outliers in later batches are judged.
    largest_sample: OnceLock<f32>,
    /// The number of the current pass over the data, and the order in which it takes the signals.
    epoch: Option<(usize, Vec<usize>)>,
}

impl Trainer {
    /// Starts a run from the initial atoms that `settings` ask for.
    pub fn new(data: impl Into<Arc<Dataset>>, settings: &Settings) -> Result<Self> {
        let data = data.into();
        let atoms = start::initial_atoms(&data, settings)?;
        Self::starting_from(atoms, data, settings)
    }

    /// Starts a run from these p×d atoms.
    pub fn starting_from(
        atoms: Array2<f32>,
        data: impl Into<Arc<Dataset>>,
        settings: &Settings,
    ) -> Result<Self> {
        let data = data.into();
        let count = atoms.nrows();
        let settings = if count == settings.get(&ATOMS) {
            settings.clone()
        } else {
            settings.clone().with(&ATOMS, count)?
        };
        let mut atoms = atoms.as_standard_layout().into_owned();
        if settings.get(&NON_NEGATIVE_ATOMS) {
            (0..count).for_each(|atom| start::make_non_negative(linalg::row_mut(&mut atoms, atom)));
        }
        let model = Model {
            dictionary: Arc::new(Dictionary::normalized(atoms)?),
            encoder: None,
            preprocessing: Arc::new(data.preprocessing.clone()),
            shape: data.shape,
            tile: (data.shape.is_none() && data.axis.is_none())
                .then(|| PatchShape::of_rows(data.training.view()))
                .flatten(),
            axis: data.axis.clone(),
            settings: settings.clone(),
        };
        let mut trainer = Self::resume(model, Progress::default(), data)?;
        trainer.steer(&settings)?;
        Ok(trainer)
    }

    /// Resumes a run from where it stopped. With a default `progress`, any model can be trained further.
    pub fn resume(model: Model, mut progress: Progress, data: impl Into<Arc<Dataset>>) -> Result<Self> {
        let data = data.into();
        model.dictionary.check_length(data.training.ncols())?;
        let count = model.dictionary.atom_count();
        if !progress.atom_usage.fits(count) {
            progress.atom_usage = AtomUsage::new(count);
        }
        Ok(Self {
            sample_rms: data.sample_rms(),
            largest_sample: OnceLock::new(),
            data,
            model,
            progress,
            epoch: None,
        })
    }

    /// What has been learned so far.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The run's counts and running statistics.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The data that the run learns from.
    pub fn data(&self) -> &Arc<Dataset> {
        &self.data
    }

    /// The coder that the next step will use.
    pub fn coder(&self) -> Result<Coder<'_>> {
        self.coder_for(&self.model)
    }

    fn coder_for<'a>(&self, model: &'a Model) -> Result<Coder<'a>> {
        Coder::new(&model.dictionary, model.encoder.as_deref(), &model.settings, Some(self.sample_rms))
    }

    /// The number that `auto` stands for in this run, where it is a number.
    pub fn auto_value(&self, spec: &Spec) -> Option<f64> {
        let settings = &self.model.settings;
        let rms = self.sample_rms;
        let values = [
            (&LAMBDA.spec, Coder::auto_lambda(rms).into()),
            (&BATCH.spec, self.batch_size() as f64),
            (&DICTIONARY_STEP.spec, gradient::auto_step(self.batch_size(), rms)),
            (
                &ENCODER_STEP.spec,
                encoder::auto_step(settings, self.batch_size(), self.data.training.ncols(), rms),
            ),
        ];
        let of_coder = self.coder().into_iter().flat_map(|coder| {
            [(&ITERATIONS.spec, coder.auto_iterations() as f64), (&MU.spec, coder.auto_mu().into())]
        });
        values.into_iter().chain(of_coder).find_map(|(known, value)| (known == spec).then_some(value))
    }

    /// Changes the settings in mid-run, keeping the dictionary. On failure nothing changes.
    pub fn steer(&mut self, settings: &Settings) -> Result<()> {
        if let Some(&setting) = settings.differences(&self.model.settings, &groups::shape()).first() {
            return Err(Error::FixedInRun { setting, value: self.model.settings.value(setting) });
        }
        groups::check_training(settings, self.model.encoder.is_some())?;
        let mut model = Model { settings: settings.where_applicable(), ..self.model.clone() };
        let wants_new_encoder = match &model.encoder {
            Some(encoder) => encoder.activation != settings.get(&ACTIVATION),
            None => settings.get(&METHOD) == Method::Fase,
        };
        if wants_new_encoder {
            model.encoder =
                Some(Arc::new(encoder::untrained(model.dictionary.atoms().dim(), settings, self.sample_rms)));
        }
        self.coder_for(&model)?;
        let is_change = *settings != self.model.settings;
        if !settings.differences(&self.model.settings, &groups::in_training(settings, false)).is_empty() {
            online::shorten_memory(&mut self.progress, model.dictionary.atom_count());
        }
        if is_change || self.progress.changes.is_empty() {
            self.progress
                .changes
                .push(Change { step: self.progress.steps, settings: model.settings.clone() });
        }
        self.model = model;
        Ok(())
    }

    /// Takes one step. On failure, divergence included, the model stays as it was.
    pub fn step(&mut self) -> Result<Diagnostics> {
        self.step_until(&Cancel::default())
    }

    /// Like [`step`](Self::step), but another thread can stop it through `cancel`.
    pub fn step_until(&mut self, cancel: &Cancel) -> Result<Diagnostics> {
        let data = Arc::clone(&self.data);
        let signals = self.next_signals(&data);
        let encoded = self.coder()?.encode_until(signals.view(), cancel)?;
        self.update_on_own_data(signals.view(), &encoded.codes, cancel)?;
        Ok(encoded.diagnostics)
    }

    /// Does the first half of a step: codes the next batch, and leaves the model as it is.
    pub fn code_batch(&mut self, cancel: &Cancel) -> Result<CodedBatch> {
        let signals = self.next_signals(&Arc::clone(&self.data)).into_owned();
        Ok(CodedBatch { encoded: self.coder()?.encode_until(signals.view(), cancel)?, signals })
    }

    /// Does the second half of a step: updates the atoms and the encoder for a batch from
    /// [`code_batch`](Self::code_batch).
    pub fn finish_step(&mut self, batch: &CodedBatch, cancel: &Cancel) -> Result<()> {
        self.update_on_own_data(batch.signals.view(), &batch.encoded.codes, cancel)
    }

    /// Takes one step on n×d `signals` from outside, in the data's own units: [`accumulate`](Self::accumulate), and
    /// then [`apply`](Self::apply).
    pub fn partial_fit(&mut self, signals: ArrayView2<'_, f32>) -> Result<Diagnostics> {
        let statistics = self.accumulate(signals)?;
        self.apply(&statistics)?;
        Ok(statistics.diagnostics)
    }

    /// Preprocesses and codes n×d `signals`, and sums what an update needs to know of them. Nothing changes, so
    /// several shards of the data can be accumulated at once and then [merged](BatchStatistics::merge).
    ///
    /// A sample over ten times as large as any that the run was started with is an outlier, and [`OUTLIERS`] says
    /// what becomes of its signal.
    pub fn accumulate(&self, signals: ArrayView2<'_, f32>) -> Result<BatchStatistics> {
        let signals = self.without_outliers(self.model.preprocess(signals)?.0)?;
        ensure!(
            signals.nrows() > 0,
            Error::Shape("a batch needs at least one signal with no outlier".into())
        );
        let signals = signals.as_standard_layout();
        let cancel = Cancel::default();
        let encoded = self.coder()?.encode(signals.view())?;
        let content = Content::Signals(CodedSignals::new(&signals, &encoded.codes));
        BatchStatistics::of(&self.batch(&self.model, content, &cancel), &encoded, &self.model)
    }

    /// Drops the preprocessed signals that have an outlier, or fails at the first, unless outliers are to be kept.
    fn without_outliers<'a>(&self, signals: CowArray<'a, f32, Ix2>) -> Result<CowArray<'a, f32, Ix2>> {
        let policy = self.model.settings.get(&OUTLIERS);
        let largest = |signals: ArrayView2<'_, f32>| {
            signals.fold(0.0, |largest: f32, sample| largest.max(sample.abs()))
        };
        let limit = OUTLIER_RATIO * self.largest_sample.get_or_init(|| largest(self.data.training.view()));
        if policy == Some(Outliers::Keep) || largest(signals.view()) <= limit {
            return Ok(signals);
        }
        let has_outlier = |row: &usize| signals.row(*row).iter().any(|sample| sample.abs() > limit);
        let (suspect, sound): (Vec<_>, Vec<_>) = (0..signals.nrows()).partition(has_outlier);
        ensure!(
            policy == Some(Outliers::Drop),
            Error::Anomalous {
                problem: format!(
                    "row {} of this batch has a value far beyond the data that the run began with",
                    suspect[0] + 1
                ),
                anomaly: Anomaly::OutliersInSomeRows,
            }
        );
        Ok(signals.select(Axis(0), &sound).into())
    }

    /// Takes one step on accumulated statistics, as if their signals had been one batch. Fails if the atoms or the
    /// settings have changed since.
    ///
    /// The size of the whole data is not known here, so [`MEMORY`](super::MEMORY) sets no limit on what the online
    /// update remembers.
    pub fn apply(&mut self, statistics: &BatchStatistics) -> Result<()> {
        self.update(statistics.content_for(&self.model)?, usize::MAX, &Cancel::default())
    }

    fn update_on_own_data(
        &mut self,
        signals: ArrayView2<'_, f32>,
        codes: &Codes,
        cancel: &Cancel,
    ) -> Result<()> {
        let content = Content::Signals(CodedSignals::new(&signals, codes));
        self.update(content, self.data.training.nrows(), cancel)
    }

    fn batch<'a>(&self, model: &'a Model, content: Content<'a>, cancel: &'a Cancel) -> Batch<'a> {
        let is_non_negative = model.settings.get(&NON_NEGATIVE_ATOMS);
        Batch { dictionary: &model.dictionary, content, sample_rms: self.sample_rms, is_non_negative, cancel }
    }

    /// Moves the encoder and the atoms, and replaces unused atoms. `data_size` is the number of signals in one pass.
    fn update(&mut self, content: Content<'_>, data_size: usize, cancel: &Cancel) -> Result<()> {
        let model = self.model.clone();
        let settings = &model.settings;
        let batch = self.batch(&model, content, cancel);
        let mut encoder =
            model.encoder.as_ref().map(|old| encoder::stepped(old, &batch, settings)).transpose()?;

        // This is the last point at which an online step can be cancelled, because it changes its statistics in
        // place.
        cancel.check()?;
        let mut atoms = model.dictionary.atoms().to_owned();
        let update = settings.get(&UPDATE);
        match update {
            Update::Online => online::update(&mut atoms, &batch, settings, data_size, &mut self.progress),
            Update::Block => block::update(&mut atoms, &batch)?,
            Update::Gradient => gradient::update(&mut atoms, &batch, settings),
            // The dual has no multipliers for non-negativity. Block descent solves the same problem with that
            // constraint.
            Update::Dual if batch.is_non_negative => block::update(&mut atoms, &batch)?,
            Update::Dual => dual::update(&mut atoms, &batch)?,
            Update::Ksvd => ksvd::update(&mut atoms, &batch)?,
        }
        if !atoms.sum().is_finite() {
            let message = "the dictionary diverged: η₁ (eta1) is too large. Auto is safe".into();
            return Err(Error::Diverged { message, setting: &DICTIONARY_STEP.spec, safe: Value::Auto });
        }
        if update != Update::Online {
            self.progress.statistics = None;
            self.progress.memory_age = 0;
        }

        let to_replace = self.progress.atom_usage.review(&batch, self.progress.signals_seen);
        if !to_replace.is_empty() && settings.get(&REPLACE) {
            for atom in self.progress.atom_usage.replace(to_replace, &mut atoms, &batch) {
                self.progress.statistics.iter_mut().for_each(|statistics| statistics.forget(atom));
                encoder.iter_mut().for_each(|encoder| encoder::forget(encoder, atom, self.sample_rms));
            }
        }
        self.model.dictionary = Arc::new(Dictionary::normalized(atoms)?);
        self.model.encoder = encoder.map(Arc::new);
        self.progress.steps += 1;
        self.progress.signals_seen += batch.len();
        Ok(())
    }

    fn batch_size(&self) -> usize {
        batch_size(&self.model.settings, self.model.dictionary.atom_count(), self.data.training.nrows())
    }

    /// The next batch of training signals. It depends only on the seed and on the number of signals seen, so a
    /// resumed run gets the same batches.
    fn next_signals<'a>(&mut self, data: &'a Dataset) -> CowArray<'a, f32, Ix2> {
        let count = data.training.nrows();
        let first = self.progress.signals_seen;
        if self.batch_size() == count {
            return data.training.view().into();
        }
        let mut picks = Vec::with_capacity(self.batch_size());
        for seen in first..first + self.batch_size() {
            // A new pass over the data needs a new order.
            let epoch = seen / count;
            if self.epoch.as_ref().is_some_and(|(shuffled_for, _)| *shuffled_for != epoch) {
                self.epoch = None;
            }
            let (_, order) = self.epoch.get_or_insert_with(|| {
                let mut order = Vec::from_iter(0..count);
                order.shuffle(&mut Purpose::Epoch.generator(&self.model.settings, epoch));
                (epoch, order)
            });
            picks.push(order[seen % count]);
        }
        data::gather(&data.training, &picks).into()
    }
}
