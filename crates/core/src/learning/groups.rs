//! The engine's settings in groups, and which of them apply when.

use super::{
    ACTIVATION, ATOMS, BATCH, ENCODER_DECAY, ENCODER_STEP, REPLACE, SCALE_ENCODER_STEP, START, UPDATE, Update,
};
use crate::coding::{Coder, ITERATIONS, K, LAMBDA, METHOD, METHOD_SETTINGS, MU, Method, REFIT};
use crate::data::{
    BALANCE_COLUMNS, GROUP_COPIES, HOLD_OUT, NON_NEGATIVE_ATOMS, OUTLIERS, OWN_RANGE, PATCH, PATCHES,
    PREPARE, SEED, STRIDE,
};
use crate::model::Model;
use crate::settings::{Settings, Spec, Value};

/// The settings that decide the data and the first atoms. Changing one starts a new run.
pub fn shape() -> Vec<&'static Spec> {
    let usual =
        [&PATCH.spec, &ATOMS.spec, &PREPARE.spec, &HOLD_OUT.spec, &PATCHES.spec, &START.spec, &SEED.spec];
    [&usual[..], &[&NON_NEGATIVE_ATOMS.spec], &safeguards()].concat()
}

/// The settings that decide which signals are learned from, and how they are preprocessed.
pub fn dataset() -> Vec<&'static Spec> {
    shape().into_iter().filter(|&spec| *spec != ATOMS.spec && *spec != START.spec).collect()
}

/// The settings that keep a fault or a quirk of the data from deciding the result.
pub fn safeguards() -> [&'static Spec; 4] {
    [&BALANCE_COLUMNS.spec, &OUTLIERS.spec, &OWN_RANGE.spec, &GROUP_COPIES.spec]
}

/// The settings of FASE's encoder.
fn encoder() -> Vec<&'static Spec> {
    vec![&ENCODER_STEP.spec, &SCALE_ENCODER_STEP.spec, &ACTIVATION.spec, &ENCODER_DECAY.spec]
}

/// The settings of all the coders, each once.
pub fn coding() -> Vec<&'static Spec> {
    [&[&METHOD.spec], &METHOD_SETTINGS[..]].concat()
}

/// The settings of training, whatever the coder and the update.
pub fn training() -> Vec<&'static Spec> {
    let of_updates = Update::ALL.iter().flat_map(|update| update.settings()).collect();
    [shape(), vec![&UPDATE.spec, &BATCH.spec, &REPLACE.spec], of_updates, encoder()].concat()
}

/// Every setting of the engine.
pub fn all() -> Vec<&'static Spec> {
    [coding(), training(), vec![&STRIDE.spec]].concat()
}

/// The settings that act on a run that has these `settings`, and perhaps an encoder already.
pub fn in_training(settings: &Settings, has_encoder: bool) -> Vec<&'static Spec> {
    let method = settings.get(&METHOD);
    let always = vec![&METHOD.spec, &UPDATE.spec, &BATCH.spec, &REPLACE.spec];
    let of_encoder = if has_encoder || method == Method::Fase { encoder() } else { Vec::new() };
    [shape(), always, method.settings().concat(), settings.get(&UPDATE).settings(), of_encoder].concat()
}

/// Fails if `settings` choose one that the run's coder and update do not have.
pub fn check_training(settings: &Settings, has_encoder: bool) -> crate::Result<()> {
    let method = format!("{} with the {} update", settings.get(&METHOD).name(), settings.get(&UPDATE).name());
    settings.check_applicable(&[coding(), training()].concat(), &in_training(settings, has_encoder), &method)
}

impl Model {
    /// Every setting of coding and training, chosen or not. `auto` stays only where the model does not
    /// fix one value for it.
    pub fn effective_settings(&self) -> Settings {
        let mut effective = self.settings.clone();
        let method = self.settings.get(&METHOD);
        let coder = self.coder().ok();
        let coder_with = |spec| coder.as_ref().filter(|_| method.has(spec));
        let lambda = self.preprocessing.sample_rms.map(Coder::auto_lambda);
        let resolved = [
            (&K.spec, coder.as_ref().and_then(Coder::k).map(Value::Count)),
            (&MU.spec, coder_with(&MU.spec).map(|coder| Value::Number(coder.mu()))),
            (&ITERATIONS.spec, coder_with(&ITERATIONS.spec).map(|coder| Value::Count(coder.iterations()))),
            (&LAMBDA.spec, self.settings.get(&LAMBDA).or(lambda).map(Value::Number)),
            (
                &REFIT.spec,
                Some(Value::Switch(self.settings.get(&REFIT).unwrap_or(method.refits_by_default()))),
            ),
            (&PREPARE.spec, Some(Value::Choice(self.preprocessing.kind.name()))),
        ];
        for spec in all() {
            let known = resolved.iter().find(|(known, _)| *known == spec).and_then(|(_, value)| *value);
            // A setting that was explicitly chosen as `auto` must still read as `auto`.
            let value = known.filter(|_| !self.settings.is_chosen(spec)).unwrap_or(self.settings.value(spec));
            // Only a λ beyond single precision is out of range, and it then stays `auto`.
            effective.set(spec, value).ok();
        }
        effective.where_applicable()
    }
}
