//! What a run has learned, and what it needs to go on.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use super::trainer::unit_dictionary;
use super::{Statistics, Upkeep, catalogue};
use crate::coding::{Coder, K, LAMBDA, METHOD, Method, REFIT};
use crate::data::{self, PREPARE, PatchShape, Picture, Preparation, Prepare, STRIDE};
use crate::error::require;
use crate::model::{Codes, Dictionary, Encoder};
use crate::settings::{Settings, Value};
use crate::{Cancel, Error, Result};

/// A dictionary with all that is needed to code new signals. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Model {
    /// The atoms, in the prepared space.
    pub dictionary: Arc<Dictionary>,
    /// FASE's encoder, once FASE has run.
    pub encoder: Option<Arc<Encoder>>,
    /// What is done to signals before coding.
    pub preparation: Arc<Preparation>,
    /// How an atom is laid out as a patch, if it is one.
    pub shape: Option<PatchShape>,
    /// How an atom looks, if it is the row of a table of pictures.
    pub tile: Option<PatchShape>,
    /// Where each sample of an atom lies, if the table's header said so, as a row of wavelengths does.
    pub axis: Option<Arc<[f64]>>,
    /// The settings last trained with.
    pub settings: Settings,
}

impl Model {
    /// Bare p×d atoms. Signals are coded exactly as given, by `smo` unless another method is chosen.
    pub fn from_atoms(atoms: Array2<f32>) -> Result<Self> {
        Ok(Self {
            tile: PatchShape::of_rows(atoms.view()),
            dictionary: Arc::new(Dictionary::new(atoms)?),
            encoder: None,
            preparation: Arc::new(Preparation::NONE),
            shape: None,
            axis: None,
            settings: Settings::default().with(&METHOD, Method::Smo)?,
        })
    }

    /// A coder with these `settings`. `sample_rms` is asked only if λ is `auto` and the model
    /// has no training data to take it from.
    pub fn coder(&self, settings: &Settings, sample_rms: impl FnOnce() -> Result<f32>) -> Result<Coder<'_>> {
        let needs_rms = settings.get(&METHOD).is_l1() && settings.get(&LAMBDA).is_none();
        let sample_rms = match self.preparation.sample_rms {
            None if needs_rms => sample_rms()?,
            known => known.unwrap_or(1.0),
        };
        Coder::new(&self.dictionary, self.encoder.as_deref(), settings, sample_rms)
    }

    /// Every setting of coding and training, chosen or not. `auto` stays only where the model does not
    /// fix one value for it.
    pub fn effective_settings(&self) -> Settings {
        let mut effective = self.settings.clone();
        let method = self.settings.get(&METHOD);
        let k = self.coder(&self.settings, || Ok(1.0)).ok().and_then(|coder| coder.k());
        let lambda = self.preparation.sample_rms.map(Coder::auto_lambda);
        let resolved = [
            (&K.spec, k.map(Value::Count)),
            (&LAMBDA.spec, self.settings.get(&LAMBDA).or(lambda).map(Value::Number)),
            (
                &REFIT.spec,
                Some(Value::Switch(self.settings.get(&REFIT).unwrap_or(method.refits_by_default()))),
            ),
            (&PREPARE.spec, Some(Value::Choice(self.preparation.kind.name()))),
        ];
        for spec in [catalogue::coding(), catalogue::training(), vec![&STRIDE.spec]].concat() {
            let known = resolved.iter().find(|(known, _)| *known == spec).and_then(|(_, value)| *value);
            // An automatic choice that was made outright must read back as one.
            let value = known.filter(|_| !self.settings.is_chosen(spec)).unwrap_or(self.settings.value(spec));
            // Only a λ beyond single precision is out of range, and it then stays `auto`.
            effective.set(spec, value).ok();
        }
        effective
    }

    /// The same atoms, for signals that are centred and otherwise left in their own units.
    pub(crate) fn only_centring(&self) -> Result<Self> {
        let atoms = self.dictionary.atoms();
        let dictionary = match (&self.preparation.whitening, &self.preparation.columns) {
            (Some([_, inverse]), _) => Arc::new(unit_dictionary(atoms.dot(inverse))?),
            (None, Some(columns)) => Arc::new(unit_dictionary(columns.in_own_units(atoms))?),
            (None, None) => Arc::clone(&self.dictionary),
        };
        let preparation = Arc::new(Preparation {
            kind: Prepare::Center,
            is_colour: self.preparation.is_colour,
            ..Preparation::NONE
        });
        Ok(Self { dictionary, preparation, encoder: None, ..self.clone() })
    }

    /// How to draw an atom as a picture; `None` if it is a curve.
    pub fn layout(&self) -> Option<PatchShape> {
        self.shape.or(self.tile).filter(|shape| shape.height > 1)
    }

    /// The patches of `picture` that fit the atoms.
    pub(crate) fn patch_shape(&self, picture: &Picture) -> Result<PatchShape> {
        let length = self.dictionary.signal_length();
        let window = (picture.height() == 1).then_some(PatchShape { height: 1, width: length, channels: 1 });
        require!(
            self.shape
                .is_none_or(|shape| (shape.height == 1) == window.is_some() || length == shape.channels),
            "one of it and the atoms is a picture, and the other a long signal: use a dictionary that was learned from its kind"
        );
        self.shape.or(window).or(self.tile).or(PatchShape::square(length)).ok_or_else(|| {
            Error::Input(format!(
                "the atoms have {length} samples, so they are not square patches of a picture"
            ))
        })
    }

    /// Prepares n×d signals and codes them with the model's own settings.
    pub fn encode(&self, signals: ArrayView2<'_, f32>) -> Result<Codes> {
        self.encode_until(signals, &Cancel::default())
    }

    /// [`encode`](Self::encode) that another thread can stop.
    pub fn encode_until(&self, signals: ArrayView2<'_, f32>, cancel: &Cancel) -> Result<Codes> {
        let coder = self.coder(&self.settings, || Ok(data::typical_rms(signals)))?;
        self.dictionary.check_length(signals.ncols())?;
        let prepared = (self.preparation.kind != Prepare::None).then(|| {
            let mut signals = signals.to_owned();
            self.preparation.apply(&mut signals);
            signals
        });
        Ok(coder
            .encode_until(prepared.as_ref().map_or(signals.view(), |signals| signals.view()), cancel)?
            .codes)
    }
}

/// The settings that were in force from a step on.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// How many steps had been taken.
    pub step: usize,
    /// All the settings, not only those that changed.
    pub settings: Settings,
}

/// Where a run is. With its [`Model`] and its data, it goes on exactly as if it had never stopped.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Progress {
    /// Steps taken.
    pub steps: usize,
    /// Signals coded in those steps.
    pub signals_seen: usize,
    /// How much each atom is used.
    pub upkeep: Upkeep,
    /// The `online` update's memory of earlier batches.
    #[serde(skip)]
    pub statistics: Option<Statistics>,
    /// The number of signals behind `statistics`, which sets how fast they fade.
    pub memory_age: usize,
    /// The first settings and each change to them, enough to replay the run.
    #[serde(skip)]
    pub changes: Vec<Change>,
}
