//! Every setting, in groups, and which of them apply when.

use super::{ACTIVATION, ATOMS, BATCH, ENCODER_DECAY, ENCODER_STEP, REPLACE, START, UPDATE, Update};
use crate::coding::{METHOD, Method};
use crate::data::{HOLD_OUT, PATCH, PATCHES, PREPARE, SEED, STRIDE};
use crate::settings::{Settings, Spec};

/// The settings that decide the data and the first atoms. Changing one starts a new run.
pub fn shape() -> Vec<&'static Spec> {
    vec![&PATCH.spec, &ATOMS.spec, &PREPARE.spec, &HOLD_OUT.spec, &PATCHES.spec, &START.spec, &SEED.spec]
}

/// The settings of FASE's encoder.
pub fn encoder() -> Vec<&'static Spec> {
    vec![&ENCODER_STEP.spec, &ACTIVATION.spec, &ENCODER_DECAY.spec]
}

/// The settings of all the coders, each once.
pub fn coding() -> Vec<&'static Spec> {
    let mut specs = vec![&METHOD.spec];
    for spec in Method::ALL.iter().flat_map(|method| method.settings().concat()) {
        if !specs.contains(&spec) {
            specs.push(spec);
        }
    }
    specs
}

/// The settings of training, whatever the coder and the update.
pub fn training() -> Vec<&'static Spec> {
    let of_updates = Update::ALL.iter().flat_map(|update| update.settings()).collect();
    [shape(), vec![&UPDATE.spec, &BATCH.spec, &REPLACE.spec], of_updates, encoder()].concat()
}

/// Every setting.
pub fn all() -> Vec<&'static Spec> {
    [coding(), training(), vec![&STRIDE.spec]].concat()
}

/// The setting with this key. Letter case, and `_` for `-`, do not matter.
pub fn find(key: &str) -> Option<&'static Spec> {
    let key = key.to_ascii_lowercase().replace('_', "-");
    all().into_iter().find(|spec| spec.key == key)
}

/// The settings that act on a run that has these `settings`, and perhaps an encoder already.
pub fn in_training(settings: &Settings, has_encoder: bool) -> Vec<&'static Spec> {
    let method = settings.get(&METHOD);
    let always = vec![&METHOD.spec, &UPDATE.spec, &BATCH.spec, &REPLACE.spec];
    let of_encoder = if has_encoder || method == Method::Fase { encoder() } else { Vec::new() };
    [shape(), always, method.settings().concat(), settings.get(&UPDATE).settings(), of_encoder].concat()
}

/// Those of `specs` whose values differ.
pub fn differences(specs: Vec<&'static Spec>, one: &Settings, other: &Settings) -> Vec<&'static Spec> {
    specs.into_iter().filter(|spec| one.value(spec) != other.value(spec)).collect()
}
