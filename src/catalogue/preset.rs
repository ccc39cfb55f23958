//! Presets that give the settings of the two papers.

use crate::coding::{
    ALPHA, ETA, ITERATIONS, LAMBDA, METHOD, MU, Method, REFIT, SCHEDULE, Schedule, WARM_START,
};
use crate::data::{PATCH, PREPARE, Preprocess};
use crate::learning::{
    ACTIVATION, BATCH, DICTIONARY_STEP, ENCODER_STEP, REPLACE, START, Start, UPDATE, Update,
};
use crate::model::Activation;
use crate::settings::{Settings, Value, choices};
use atomscope_core::Result;

choices! {
    /// The settings of a paper's method, as they were published.
    Preset {
        /// FASE as in Mahnaz (2015): an encoder with no bias, SMO started at the encoder's guess, and one gradient step
        /// for each signal.
        Thesis = "thesis",
        /// FSA as in Mou and Barbu (2018): a fixed step, no refit, 9×9 patches and the block update.
        Poster = "poster",
    }
}

impl Preset {
    /// The preset's settings for both coding and training.
    pub fn settings(self) -> Settings {
        self.published_settings().expect("the presets are within range").where_applicable()
    }

    fn published_settings(self) -> Result<Settings> {
        let mut shared = Settings::default().with(&REPLACE, false)?.with(&REFIT, false)?;
        shared.set(&BATCH.spec, Value::Auto)?;
        match self {
            Self::Thesis => shared
                .with(&METHOD, Method::Fase)?
                .with(&LAMBDA, 1.5)?
                .with(&ALPHA, 1.0)?
                .with(&WARM_START, true)?
                .with(&ACTIVATION, Activation::PlainSigmoid)?
                .with(&UPDATE, Update::Gradient)?
                .with(&BATCH, 1)?
                .with(&DICTIONARY_STEP, 0.02)?
                .with(&ENCODER_STEP, 0.01)?
                .with(&START, Start::Noise),
            Self::Poster => shared
                .with(&METHOD, Method::Fsa)?
                .with(&ETA, 0.01)?
                .with(&MU, 200.0)?
                .with(&ITERATIONS, 500)?
                .with(&SCHEDULE, Schedule::Poster)?
                .with(&PATCH, 9)?
                .with(&PREPARE, Preprocess::Unit)?
                .with(&UPDATE, Update::Block)?
                .with(&START, Start::Signals),
        }
    }
}
