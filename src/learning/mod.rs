//! The engine's dictionary learning, with what the application adds: limits in seconds, and a check of memory.

mod stopping;

use std::sync::Arc;

pub use atomscope_core::learning::*;
pub use atomscope_core::model::Model;

pub use self::stopping::{Limit, Stopping};
use crate::coding::{Coder, K, LAMBDA, METHOD};
use crate::data::Dataset;
use crate::settings::Settings;
use crate::{Result, memory};

/// A new run on `data`, unless it would not fit in memory. Any of `settings` that does not apply is ignored.
pub(crate) fn new_trainer(data: impl Into<Arc<Dataset>>, settings: &Settings) -> Result<Trainer> {
    let data = data.into();
    check_memory(&data, settings.get(&ATOMS), settings)?;
    Ok(Trainer::new(data, &settings.where_applicable())?)
}

/// Fails if training would not fit in memory. Besides the data, training holds several copies of the atoms and of their
/// Gram matrix, and a batch with its codes.
pub(crate) fn check_memory(data: &Dataset, atoms: usize, settings: &Settings) -> Result<()> {
    let (signals, length) = data.training.dim();
    let batch = batch_size(settings, atoms, signals);
    let nonzeros = settings.get(&K).max(length / 4).min(atoms);
    let numbers =
        data.training.len() + 10 * atoms * length + 5 * atoms * atoms + batch * (length + 6 * nonzeros);
    let what = format_args!("{atoms} atoms of {length} samples, in batches of {batch},");
    memory::check(4 * numbers, what, "use fewer --atoms, or a smaller --batch")
}

/// A coder on `model`'s atoms, which ignores any of `settings` that do not apply. `sample_rms` is called only if λ is
/// `auto` and the model does not record the RMS of its training data.
pub(crate) fn coder<'a>(
    model: &'a Model,
    settings: &Settings,
    sample_rms: impl FnOnce() -> Result<f32>,
) -> Result<Coder<'a>> {
    let needs_rms = settings.get(&METHOD).is_l1() && settings.get(&LAMBDA).is_none();
    let sample_rms = match model.preprocessing.sample_rms {
        None if needs_rms => Some(sample_rms()?),
        known => known,
    };
    Ok(Coder::new(&model.dictionary, model.encoder.as_deref(), &settings.where_applicable(), sample_rms)?)
}
