//! The typed builder for dictionary learning.

use ndarray::{Array2, ArrayView2};

use super::{
    ACTIVATION, ATOMS, BATCH, Convergence, DICTIONARY_DECAY, DICTIONARY_STEP, ENCODER_DECAY, ENCODER_STEP,
    FORGETTING, MEMORY, REPLACE, SCALE_ENCODER_STEP, START, Start, Trainer, UPDATE, Update, groups,
};
use crate::coding::SparseCoder;
use crate::data::{
    BALANCE_COLUMNS, Dataset, GROUP_COPIES, HOLD_OUT, NON_NEGATIVE_ATOMS, OUTLIERS, Outliers, PREPARE,
    Preprocess, SEED,
};
use crate::model::{Activation, Model};
use crate::settings::Settings;
use crate::settings::builder::{Choices, setters};
use crate::{Cancel, Result};

/// How to learn a dictionary. By default it codes with FASE, moves the atoms by the online update, trains on every
/// signal, and stops when the objective levels off.
#[derive(Debug, Clone)]
#[doc(alias = "DictionaryLearning")]
pub struct Learner {
    choices: Choices,
    coder: Choices,
    initial_atoms: Option<Array2<f32>>,
    steps: Option<usize>,
}

impl Learner {
    /// Makes a learner for a dictionary of this many atoms.
    pub fn new(atoms: usize) -> Self {
        let choices = Choices::default().with(&ATOMS, atoms).with(&HOLD_OUT, 0.0);
        Self { choices, coder: Choices::default(), initial_atoms: None, steps: None }
    }

    /// Makes a learner for a dictionary that starts as these p×d atoms.
    pub fn from_atoms(atoms: Array2<f32>) -> Self {
        let learner = Self::new(atoms.nrows());
        Self { initial_atoms: Some(atoms), ..learner }
    }

    /// Chooses the coder, such as `Lasso::new(0.1)`. The model then encodes with it too.
    #[must_use]
    pub fn coder(self, coder: impl SparseCoder) -> Self {
        Self { coder: Choices(coder.settings()), ..self }
    }

    /// Makes [`fit`](Self::fit) take exactly so many steps.
    #[must_use]
    pub fn steps(self, steps: usize) -> Self {
        Self { steps: Some(steps), ..self }
    }

    setters! {
        update: Update = UPDATE,
        batch_size: usize = BATCH,
        initial: Start = START,
        seed: usize = SEED,
        replace_atoms: bool = REPLACE,
        non_negative_atoms: bool = NON_NEGATIVE_ATOMS,
        forgetting: f32 = FORGETTING,
        memory: f32 = MEMORY,
        dictionary_step: f32 = DICTIONARY_STEP,
        dictionary_decay: f32 = DICTIONARY_DECAY,
        activation: Activation = ACTIVATION,
        encoder_step: f32 = ENCODER_STEP,
        scale_encoder_step: bool = SCALE_ENCODER_STEP,
        encoder_decay: f32 = ENCODER_DECAY,
        preprocess: Preprocess = PREPARE,
        balance_columns: bool = BALANCE_COLUMNS,
        outliers: Outliers = OUTLIERS,
        hold_out: f32 = HOLD_OUT,
        group_copies: bool = GROUP_COPIES,
    }

    /// Returns the settings that were chosen. Fails if a value is out of range, or a setting does not apply to the
    /// coder and the update.
    pub fn settings(&self) -> Result<Settings> {
        let settings = self.choices.0.clone()?.overlaid(&self.coder.0.clone()?);
        groups::check_training(&settings, false)?;
        if self.initial_atoms.is_some() {
            settings.check_applicable(&[&START.spec], &[], "a run from given atoms")?;
        }
        Ok(settings)
    }

    /// Fits the preprocessing to n×d `signals` and picks the initial atoms, but takes no step.
    pub fn start(&self, signals: ArrayView2<'_, f32>) -> Result<Trainer> {
        let settings = self.settings()?;
        let data = Dataset::from_table(&signals, &settings)?;
        match &self.initial_atoms {
            Some(atoms) => Trainer::starting_from(atoms.clone(), data, &settings),
            None => Trainer::new(data, &settings),
        }
    }

    /// Learns a model from n×d `signals`.
    pub fn fit(&self, signals: ArrayView2<'_, f32>) -> Result<Model> {
        self.fit_until(signals, &Cancel::default())
    }

    /// Like [`fit`](Self::fit), but another thread can stop it through `cancel`.
    pub fn fit_until(&self, signals: ArrayView2<'_, f32>, cancel: &Cancel) -> Result<Model> {
        let mut trainer = self.start(signals)?;
        let mut convergence = Convergence::new(&trainer);
        loop {
            let is_done = match self.steps {
                Some(steps) => trainer.progress().steps >= steps,
                None => convergence.share_done(&trainer, cancel)? >= 1.0,
            };
            if is_done {
                return Ok(trainer.model().clone());
            }
            trainer.step_until(cancel)?;
        }
    }
}
