//! The loop of dictionary learning: code a batch, then move the atoms and the encoder.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use rand::seq::SliceRandom;

use super::update::{Batch, batch_size};
use super::{
    ACTIVATION, ATOMS, BATCH, Change, DICTIONARY_STEP, ENCODER_STEP, Model, Progress, REPLACE, UPDATE,
    Update, Upkeep,
};
use super::{block, catalogue, dual, encoder, gradient, ksvd, online, start};
use crate::coding::{Coded, Coder, K, LAMBDA, METHOD, Method, Remarks};
use crate::data::{self, Dataset, NON_NEGATIVE_ATOMS, PatchShape, Purpose};
use crate::error::require;
use crate::linalg;
use crate::model::{Codes, Dictionary};
use crate::settings::{Settings, Spec, Value};
use crate::{Cancel, Error, Result, memory};

/// The most numbers in a dictionary: 1 GB, of which training holds several copies.
const LARGEST_DICTIONARY: usize = 1 << 28;

/// The signals of one step, and their codes.
#[derive(Debug, Clone)]
pub struct CodedBatch {
    /// One a row.
    pub signals: Array2<f32>,
    /// With the atoms as they were before the step.
    pub coded: Coded,
}

/// A run of dictionary learning, advanced a step at a time.
#[derive(Debug, Clone)]
pub struct Trainer {
    data: Arc<Dataset>,
    model: Model,
    progress: Progress,
    sample_rms: f32,
    /// A pass over the data, and the order in which it takes the signals.
    epoch: Option<(usize, Vec<usize>)>,
}

impl Trainer {
    /// A run from the start that `settings` name.
    pub fn new(data: impl Into<Arc<Dataset>>, settings: &Settings) -> Result<Self> {
        let (data, count) = (data.into(), settings.get(&ATOMS));
        check_memory(&data, count, settings)?;
        let atoms = start::atoms(&data, settings)?;
        Self::starting_from(atoms, data, settings)
    }

    /// A run from these p×d atoms.
    pub fn starting_from(
        atoms: Array2<f32>,
        data: impl Into<Arc<Dataset>>,
        settings: &Settings,
    ) -> Result<Self> {
        let (data, count) = (data.into(), atoms.nrows());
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
            dictionary: Arc::new(unit_dictionary(atoms)?),
            encoder: None,
            preparation: Arc::new(data.preparation.clone()),
            shape: data.shape,
            tile: (data.shape.is_none() && data.axis.is_none())
                .then(|| PatchShape::of_rows(data.training.view()))
                .flatten(),
            axis: data.axis.clone(),
            settings: settings.clone(),
        };
        let mut trainer =
            Self::resume(model, Progress { upkeep: Upkeep::new(count), ..Progress::default() }, data)?;
        trainer.steer(&settings)?;
        Ok(trainer)
    }

    /// Goes on from where a run stopped.
    pub fn resume(model: Model, progress: Progress, data: impl Into<Arc<Dataset>>) -> Result<Self> {
        let data = data.into();
        model.dictionary.check_length(data.training.ncols())?;
        Ok(Self { sample_rms: data.sample_rms(), data, model, progress, epoch: None })
    }

    /// What has been learned so far.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Where the run is.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// What it learns from.
    pub fn data(&self) -> &Arc<Dataset> {
        &self.data
    }

    /// The coder that the next step will use.
    pub fn coder(&self) -> Result<Coder<'_>> {
        self.model.coder(&self.model.settings, || Ok(self.sample_rms))
    }

    /// The number that `auto` stands for in this run, where it is a number.
    pub fn auto_value(&self, spec: &Spec) -> Option<f64> {
        let (settings, rms) = (&self.model.settings, self.sample_rms);
        let values = [
            (&LAMBDA.spec, Coder::auto_lambda(rms).into()),
            (&BATCH.spec, self.batch_size() as f64),
            (&DICTIONARY_STEP.spec, gradient::auto_step(self.batch_size(), rms)),
            (
                &ENCODER_STEP.spec,
                encoder::auto_step(settings, self.batch_size(), self.data.training.ncols(), rms),
            ),
        ];
        values.into_iter().find_map(|(known, value)| (known == spec).then_some(value))
    }

    /// Changes the settings in mid-run, keeping the dictionary. On failure nothing changes.
    pub fn steer(&mut self, settings: &Settings) -> Result<()> {
        if let Some(spec) = catalogue::differences(catalogue::shape(), settings, &self.model.settings).first()
        {
            let now = self.model.settings.value(spec);
            return Err(Error::Input(format!(
                "--{} is {now} in this run, and only a new run can change it",
                spec.key
            )));
        }
        check_memory(&self.data, self.model.dictionary.atom_count(), settings)?;
        let mut model = Model { settings: settings.clone(), ..self.model.clone() };
        let wants_new_encoder = match &model.encoder {
            Some(encoder) => encoder.activation != settings.get(&ACTIVATION),
            None => settings.get(&METHOD) == Method::Fase,
        };
        if wants_new_encoder {
            model.encoder =
                Some(Arc::new(encoder::untrained(model.dictionary.atoms().dim(), settings, self.sample_rms)));
        }
        model.coder(settings, || Ok(self.sample_rms))?;
        let is_change = *settings != self.model.settings;
        if !catalogue::differences(catalogue::in_training(settings, false), settings, &self.model.settings)
            .is_empty()
        {
            online::hasten_forgetting(&mut self.progress, model.dictionary.atom_count());
        }
        if is_change || self.progress.changes.is_empty() {
            self.progress.changes.push(Change { step: self.progress.steps, settings: settings.clone() });
        }
        self.model = model;
        Ok(())
    }

    /// Takes one step. On failure, divergence included, the model stays as it was.
    pub fn step(&mut self) -> Result<Remarks> {
        self.step_until(&Cancel::default())
    }

    /// [`step`](Self::step) that another thread can stop.
    pub fn step_until(&mut self, cancel: &Cancel) -> Result<Remarks> {
        let data = Arc::clone(&self.data);
        let signals = self.next_signals(&data);
        let coded = self.coder()?.encode_until(signals.view(), cancel)?;
        self.update(signals.view(), &coded.codes, cancel).map(|()| coded.remarks)
    }

    /// The first half of a step, which changes nothing.
    pub fn code_batch(&mut self, cancel: &Cancel) -> Result<CodedBatch> {
        let signals = self.next_signals(&Arc::clone(&self.data)).into_owned();
        Ok(CodedBatch { coded: self.coder()?.encode_until(signals.view(), cancel)?, signals })
    }

    /// The second half: moves the atoms and the encoder to suit `codes`.
    pub(crate) fn update(
        &mut self,
        signals: ArrayView2<'_, f32>,
        codes: &Codes,
        cancel: &Cancel,
    ) -> Result<()> {
        let model = self.model.clone();
        let (dictionary, settings, sample_rms) = (&*model.dictionary, &model.settings, self.sample_rms);
        let (uses, is_non_negative) = (codes.by_atom(), settings.get(&NON_NEGATIVE_ATOMS));
        let batch =
            Batch { dictionary, signals: signals.view(), codes, uses, sample_rms, is_non_negative, cancel };
        let mut encoder =
            model.encoder.as_ref().map(|old| encoder::stepped(old, &batch, settings)).transpose()?;

        // The last chance for the online update, which changes its memory in place.
        cancel.check()?;
        let (mut atoms, update) = (model.dictionary.atoms().to_owned(), settings.get(&UPDATE));
        match update {
            Update::Online => {
                online::update(&mut atoms, &batch, settings, self.data.training.nrows(), &mut self.progress)
            }
            Update::Block => block::update(&mut atoms, &batch)?,
            Update::Gradient => gradient::update(&mut atoms, &batch, settings),
            // The dual has no multipliers for the signs. Block descent solves the same problem with them.
            Update::Dual if is_non_negative => block::update(&mut atoms, &batch)?,
            Update::Dual => dual::update(&mut atoms, &batch)?,
            Update::Ksvd => ksvd::update(&mut atoms, &batch)?,
        }
        if !atoms.sum().is_finite() {
            let message = "the dictionary diverged: η₁ (eta1) is too large. Auto is safe".into();
            return Err(Error::Diverged { message, setting: &DICTIONARY_STEP.spec, safe: Value::Auto });
        }
        if update != Update::Online {
            (self.progress.statistics, self.progress.memory_age) = (None, 0);
        }

        let spare = self.progress.upkeep.review(&batch, self.progress.signals_seen);
        if !spare.is_empty() && settings.get(&REPLACE) {
            for atom in self.progress.upkeep.replace(spare, &mut atoms, &batch) {
                self.progress.statistics.iter_mut().for_each(|statistics| statistics.forget(atom));
                encoder.iter_mut().for_each(|encoder| encoder::forget(encoder, atom, self.sample_rms));
            }
        }
        self.model.dictionary = Arc::new(unit_dictionary(atoms)?);
        self.model.encoder = encoder.map(Arc::new);
        self.progress.steps += 1;
        self.progress.signals_seen += batch.len();
        Ok(())
    }

    fn batch_size(&self) -> usize {
        batch_size(&self.model.settings, self.model.dictionary.atom_count(), self.data.training.nrows())
    }

    /// The next signals of the current pass, which follow from the seed and the count seen alone.
    fn next_signals<'a>(&mut self, data: &'a Dataset) -> CowArray<'a, f32, Ix2> {
        let (count, first) = (data.training.nrows(), self.progress.signals_seen);
        if self.batch_size() == count {
            return data.training.view().into();
        }
        let picks = (first..first + self.batch_size()).map(|seen| {
            self.epoch.take_if(|(epoch, _)| *epoch != seen / count);
            let (_, order) = self.epoch.get_or_insert_with(|| {
                let mut order = Vec::from_iter(0..count);
                order.shuffle(&mut Purpose::Epoch.generator(&self.model.settings, seen / count));
                (seen / count, order)
            });
            order[seen % count]
        });
        data::gather(&data.training, &picks.collect::<Vec<_>>()).into()
    }
}

/// Training holds several copies of the atoms and of their Gram matrix, and a batch with its codes.
fn check_memory(data: &Dataset, count: usize, settings: &Settings) -> Result<()> {
    let (signals, length) = data.training.dim();
    require!(
        count * length <= LARGEST_DICTIONARY,
        "{count} atoms of {length} samples are over the limit of 1 GB for a dictionary: use fewer --atoms"
    );
    let (batch, nonzeros) =
        (batch_size(settings, count, signals), settings.get(&K).max(length / 4).min(count));
    let numbers =
        data.training.len() + 10 * count * length + 5 * count * count + batch * (length + 6 * nonzeros);
    let what = format_args!("{count} atoms of {length} samples, in batches of {batch},");
    memory::check(4 * numbers, what, "use fewer --atoms, or a smaller --batch")
}

pub(super) fn unit_dictionary(atoms: Array2<f32>) -> Result<Dictionary> {
    Dictionary::new(linalg::unit_rows(atoms))
}
