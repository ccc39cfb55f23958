//! Every setting, in groups, and which of them apply when.

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value as Json};

use super::features::{CELLS, FACE_REGIONS, FEATURES, MIRROR, SIGNS_APART, THRESHOLD};
use super::{
    ACTIVATION, ATOMS, BATCH, ENCODER_DECAY, ENCODER_STEP, REPLACE, SCALE_ENCODER_STEP, START, UPDATE, Update,
};
use crate::classify::{CLASSIFIER, Classifier};
use crate::coding::{METHOD, Method};
use crate::data::{
    BALANCE_COLUMNS, BRUSH, DROPPED, GROUP_COPIES, HOLD_OUT, NOISE, NON_NEGATIVE_ATOMS, OUTLIERS, OWN_RANGE,
    PATCH, PATCHES, PER_CLASS, PICTURE_WIDTH, PREPARE, SEED, SIDE, STRIDE,
};
use crate::error::require;
use crate::settings::{Settings, Spec, Typed, Value};
use crate::{Error, Result};

/// The settings that decide the data and the first atoms. Changing one starts a new run.
pub(crate) fn shape() -> Vec<&'static Spec> {
    let usual =
        [&PATCH.spec, &ATOMS.spec, &PREPARE.spec, &HOLD_OUT.spec, &PATCHES.spec, &START.spec, &SEED.spec];
    [&usual[..], &[&NON_NEGATIVE_ATOMS.spec], &safeguards()].concat()
}

/// The settings that decide which signals are learned from, and how they are prepared.
pub(crate) fn dataset() -> Vec<&'static Spec> {
    shape().into_iter().filter(|&spec| *spec != ATOMS.spec && *spec != START.spec).collect()
}

/// The settings that keep a fault or a quirk of the data from deciding the result.
pub(crate) fn safeguards() -> [&'static Spec; 4] {
    [&BALANCE_COLUMNS.spec, &OUTLIERS.spec, &OWN_RANGE.spec, &GROUP_COPIES.spec]
}

/// The settings of FASE's encoder.
fn encoder() -> Vec<&'static Spec> {
    vec![&ENCODER_STEP.spec, &SCALE_ENCODER_STEP.spec, &ACTIVATION.spec, &ENCODER_DECAY.spec]
}

/// The settings of all the coders, each once.
pub(crate) fn coding() -> Vec<&'static Spec> {
    let mut specs = vec![&METHOD.spec];
    for spec in Method::ALL.iter().flat_map(|method| method.settings().concat()) {
        if !specs.contains(&spec) {
            specs.push(spec);
        }
    }
    specs
}

/// The settings of training, whatever the coder and the update.
pub(crate) fn training() -> Vec<&'static Spec> {
    let of_updates = Update::ALL.iter().flat_map(|update| update.settings()).collect();
    [shape(), vec![&UPDATE.spec, &BATCH.spec, &REPLACE.spec], of_updates, encoder()].concat()
}

/// The settings that only classifying has.
pub(crate) fn classifying() -> Vec<&'static Spec> {
    let features = [&FEATURES.spec, &CELLS.spec, &THRESHOLD.spec, &SIGNS_APART.spec, &FACE_REGIONS.spec];
    let classifiers = Classifier::ALL.iter().map(|classifier| classifier.setting());
    let data = [&MIRROR.spec, &PER_CLASS.spec, &SIDE.spec, &PICTURE_WIDTH.spec];
    features.into_iter().chain([&CLASSIFIER.spec]).chain(classifiers).chain(data).collect()
}

/// Every setting.
pub fn all() -> Vec<&'static Spec> {
    [coding(), training(), vec![&STRIDE.spec], classifying()].concat()
}

/// Every setting, with those that only the window has.
fn with_windows() -> Vec<&'static Spec> {
    [all(), vec![&NOISE.spec, &DROPPED.spec, &BRUSH.spec]].concat()
}

/// The setting with this key. Letter case, and `_` for `-`, do not matter.
pub fn find(key: &str) -> Result<&'static Spec> {
    find_among(key, &all())
}

/// The same, among those that only the window has too.
pub(crate) fn find_in_window(key: &str) -> Result<&'static Spec> {
    find_among(key, &with_windows())
}

fn find_among(key: &str, specs: &[&'static Spec]) -> Result<&'static Spec> {
    let wanted = key.trim().to_ascii_lowercase().replace('_', "-");
    specs.iter().copied().find(|spec| spec.key == wanted).ok_or_else(|| {
        Error::Input(format!("there is no setting called `{key}`: `atomscope train --help` lists them"))
    })
}

/// Keys among `specs`, with their values as they would be typed.
pub(crate) fn parse(
    entries: impl IntoIterator<Item = (String, String)>,
    specs: &[&'static Spec],
) -> Result<Settings> {
    let mut settings = Settings::default();
    for (key, text) in entries {
        let spec = find_among(&key, specs)?;
        require!(!settings.is_chosen(spec), "`{}` is given twice: remove one", spec.key);
        settings.set(spec, spec.parse(&text)?)?;
    }
    Ok(settings)
}

/// Here, because a key means nothing without the catalogue.
impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = |value: Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let entries = Map::deserialize(deserializer)?.into_iter().map(|(key, value)| (key, text(value)));
        parse(entries, &with_windows()).map_err(serde::de::Error::custom)
    }
}

/// The settings that act on a run that has these `settings`, and perhaps an encoder already.
pub(crate) fn in_training(settings: &Settings, has_encoder: bool) -> Vec<&'static Spec> {
    let method = settings.get(&METHOD);
    let always = vec![&METHOD.spec, &UPDATE.spec, &BATCH.spec, &REPLACE.spec];
    let of_encoder = if has_encoder || method == Method::Fase { encoder() } else { Vec::new() };
    [shape(), always, method.settings().concat(), settings.get(&UPDATE).settings(), of_encoder].concat()
}

/// Those of `specs` whose values differ.
pub(crate) fn differences(specs: Vec<&'static Spec>, one: &Settings, other: &Settings) -> Vec<&'static Spec> {
    specs.into_iter().filter(|spec| one.value(spec) != other.value(spec)).collect()
}

/// A value as figures show it: a method by its label, and any other as it is typed.
pub(crate) fn label(spec: &Spec, value: Value) -> String {
    if *spec == METHOD.spec { Method::from_value(value).label().to_owned() } else { value.to_string() }
}

/// The same after its setting's name, which a method does not need.
pub(crate) fn named_label(spec: &Spec, value: Value) -> String {
    if *spec == METHOD.spec { label(spec, value) } else { format!("{} {value}", spec.short_name()) }
}
