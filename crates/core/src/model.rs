//! A learned dictionary, with the preprocessing and the coder that go with it.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, CowArray, Ix2};

use crate::coding::{Coder, Encoded, METHOD, METHOD_SETTINGS, Method, SparseCoder};
use crate::data::{self, Image, PatchShape, Preprocess, Preprocessing, Removed};
pub use crate::dictionary::{Activation, Code, Codes, Dictionary, Encoder, MAX_ATOMS, MAX_SIGNAL_LENGTH};
use crate::error::ensure;
use crate::settings::Settings;
use crate::{Cancel, Error, Result};

/// A dictionary with all that is needed to code new signals. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Model {
    /// The atoms, in the preprocessed space.
    pub dictionary: Arc<Dictionary>,
    /// FASE's encoder, once FASE has run.
    pub encoder: Option<Arc<Encoder>>,
    /// What is done to signals before coding.
    pub preprocessing: Arc<Preprocessing>,
    /// How an atom is laid out as a patch, if it is one.
    pub shape: Option<PatchShape>,
    /// The shape in which to draw an atom, if the data was a table whose rows are flattened images.
    pub tile: Option<PatchShape>,
    /// Where each sample of an atom lies, if the table's header said so, as a row of wavelengths does.
    pub axis: Option<Arc<[f64]>>,
    /// The settings last trained with.
    pub settings: Settings,
}

impl Model {
    /// Makes a model from bare p×d atoms. Signals are coded exactly as given, by `smo` unless another method is
    /// chosen.
    pub fn from_atoms(atoms: Array2<f32>) -> Result<Self> {
        Ok(Self {
            tile: PatchShape::of_rows(atoms.view()),
            dictionary: Arc::new(Dictionary::new(atoms)?),
            encoder: None,
            preprocessing: Arc::new(Preprocessing::NONE),
            shape: None,
            axis: None,
            settings: Settings::default().with(&METHOD, Method::Smo)?,
        })
    }

    /// Returns a copy of this model that codes with `coder`, in place of its own method and settings.
    pub fn with_coder(&self, coder: impl SparseCoder) -> Result<Self> {
        let chosen = coder.settings()?;
        let coding = [&[&METHOD.spec], &METHOD_SETTINGS[..]].concat();
        chosen.check_only(&coding, "a coder")?;
        let mut settings = self.settings.clone();
        METHOD_SETTINGS.iter().for_each(|spec| settings.reset(spec));
        Ok(Self { settings: settings.overlaid(&chosen.only(&coding)), ..self.clone() })
    }

    /// Returns a copy of this model whose automatic λ is fixed by the scale of these n×d `signals`. Bare atoms need
    /// this, or a chosen λ, before an L1 method can use them.
    pub fn calibrated_on(&self, signals: ArrayView2<'_, f32>) -> Result<Self> {
        ensure!(signals.nrows() > 0, Error::FlatData);
        let sample_rms = data::typical_rms(self.preprocess(signals)?.0.view());
        ensure!(sample_rms.is_finite(), Error::NotFinite("a signal holds NaN or an infinity".into()));
        ensure!(sample_rms > 0.0, Error::FlatData);
        let sample_rms = Some(sample_rms);
        let preprocessing =
            Arc::new(Preprocessing { sample_rms, ..Preprocessing::clone(&self.preprocessing) });
        Ok(Self { preprocessing, ..self.clone() })
    }

    /// The coder that its settings describe. It takes signals that are already preprocessed.
    pub fn coder(&self) -> Result<Coder<'_>> {
        Coder::new(&self.dictionary, self.encoder.as_deref(), &self.settings, self.preprocessing.sample_rms)
    }

    /// Returns a model with these atoms mapped back to the data's own units, whose only preprocessing is to centre
    /// each signal.
    pub fn only_centring(&self) -> Result<Self> {
        let atoms = self.dictionary.atoms();
        let dictionary = match (&self.preprocessing.whitening, &self.preprocessing.columns) {
            (Some([_, inverse]), _) => Arc::new(Dictionary::normalized(atoms.dot(inverse))?),
            (None, Some(columns)) => Arc::new(Dictionary::normalized(columns.in_own_units(atoms))?),
            (None, None) => Arc::clone(&self.dictionary),
        };
        let preprocessing = Arc::new(Preprocessing {
            kind: Preprocess::Center,
            is_colour: self.preprocessing.is_colour,
            ..Preprocessing::NONE
        });
        Ok(Self { dictionary, preprocessing, encoder: None, ..self.clone() })
    }

    /// How to draw an atom as an image; `None` if it is a curve.
    pub fn layout(&self) -> Option<PatchShape> {
        self.shape.or(self.tile).filter(|shape| shape.height > 1)
    }

    /// The shape of the patches to cut from `image`, so that they fit the atoms.
    pub fn patch_shape(&self, image: &Image) -> Result<PatchShape> {
        let length = self.dictionary.signal_length();
        let window = (image.height() == 1).then_some(PatchShape { height: 1, width: length, channels: 1 });
        ensure!(
            self.shape
                .is_none_or(|shape| (shape.height == 1) == window.is_some() || length == shape.channels),
            Error::Shape("an image cannot be coded with atoms of a long signal, nor a long signal with atoms of images: use a dictionary that was learned from its kind".into())
        );
        self.shape.or(window).or(self.tile).or(PatchShape::square(length)).ok_or_else(|| {
            Error::Shape(format!(
                "the atoms have {length} samples, so they are not square patches of an image"
            ))
        })
    }

    /// Preprocesses n×d signals and codes them with the model's own settings.
    #[doc(alias = "transform")]
    pub fn encode(&self, signals: ArrayView2<'_, f32>) -> Result<Encoded> {
        self.encode_until(signals, &Cancel::default())
    }

    /// Like [`encode`](Self::encode), but another thread can stop it through `cancel`.
    pub fn encode_until(&self, signals: ArrayView2<'_, f32>, cancel: &Cancel) -> Result<Encoded> {
        let coder = self.coder()?;
        let (preprocessed, removed) = self.preprocess(signals)?;
        Ok(Encoded { removed, ..coder.encode_until(preprocessed.view(), cancel)? })
    }

    /// The n×d signals that `encoded` stands for, in the data's own units. It must come from this model's
    /// [`encode`](Self::encode).
    #[doc(alias = "inverse_transform")]
    pub fn decode(&self, encoded: &Encoded) -> Array2<f32> {
        let mut signals = self.dictionary.rebuild(&encoded.codes);
        self.preprocessing.undo(&mut signals, &encoded.removed);
        signals
    }

    /// Applies the model's preprocessing. The signals are copied only if it changes them.
    pub(crate) fn preprocess<'a>(
        &self,
        signals: ArrayView2<'a, f32>,
    ) -> Result<(CowArray<'a, f32, Ix2>, Removed)> {
        self.dictionary.check_length(signals.ncols())?;
        if self.preprocessing.kind == Preprocess::None {
            return Ok((signals.into(), Removed::default()));
        }
        let mut signals = signals.to_owned();
        let removed = self.preprocessing.apply(&mut signals);
        Ok((signals.into(), removed))
    }

    /// Fails unless all its parts are finite and of sizes that fit each other. A reader calls this on what it has read.
    pub fn check(&self) -> Result<()> {
        let (count, length) = self.dictionary.atoms().dim();
        let preprocessing = &self.preprocessing;
        let fits = |matrix: &Array2<f32>, rows: usize| {
            matrix.dim() == (rows, length) && matrix.is_standard_layout() && matrix.sum().is_finite()
        };
        let is_sound = (!preprocessing.is_colour || length.is_multiple_of(3))
            && preprocessing.columns.as_ref().is_none_or(|columns| columns.fits_length(length))
            && preprocessing.whitening.iter().flatten().all(|matrix| fits(matrix, length))
            && self.axis.as_ref().is_none_or(|axis| axis.len() == length)
            && self.encoder.as_ref().is_none_or(|encoder| {
                fits(&encoder.weights, count) && encoder.bias.len() == count && encoder.bias.sum().is_finite()
            })
            && self.shape.iter().chain(&self.tile).all(|shape| {
                shape.height.max(shape.width) <= length
                    && [1, 3].contains(&shape.channels)
                    && shape.length() == length
            });
        ensure!(
            is_sound,
            Error::InvalidModel("its parts do not fit together: it is damaged, or was edited".into())
        );
        Ok(())
    }
}
