//! Every setting of the program: the engine's, the classifiers', and those that only the window has.

mod defaults;
mod preset;

use atomscope_core::learning::groups;
pub use atomscope_core::learning::groups::{coding, dataset, in_training, safeguards, shape, training};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value as Json};

pub(crate) use self::defaults::Defaults;
pub use self::preset::Preset;
use crate::Result;
use crate::classify::features::{CELLS, FACE_REGIONS, FEATURES, MIRROR, SIGNS_APART, THRESHOLD};
use crate::classify::{CLASSIFIER, Classifier};
use crate::coding::{METHOD, Method};
use crate::data::{BRUSH, DROPPED, NOISE, PER_CLASS, PICTURE_WIDTH, SIDE};
use crate::settings::{Settings, Spec, Typed, Value};

/// The settings that only classifying has.
pub(crate) fn classifying() -> Vec<&'static Spec> {
    let features = [&FEATURES.spec, &CELLS.spec, &THRESHOLD.spec, &SIGNS_APART.spec, &FACE_REGIONS.spec];
    let classifiers = Classifier::ALL.iter().map(|classifier| classifier.setting());
    let data = [&MIRROR.spec, &PER_CLASS.spec, &SIDE.spec, &PICTURE_WIDTH.spec];
    features.into_iter().chain([&CLASSIFIER.spec]).chain(classifiers).chain(data).collect()
}

/// Every setting.
pub fn all() -> Vec<&'static Spec> {
    [groups::all(), classifying()].concat()
}

/// Every setting, with those that only the window has.
fn all_with_window() -> Vec<&'static Spec> {
    [all(), vec![&NOISE.spec, &DROPPED.spec, &BRUSH.spec]].concat()
}

/// The setting with this key. Letter case, and `_` for `-`, do not matter.
pub fn find(key: &str) -> Result<&'static Spec> {
    Ok(Spec::find(key, &all())?)
}

/// Like [`find`], but it also finds the settings that only the window has.
pub(crate) fn find_in_window(key: &str) -> Result<&'static Spec> {
    Ok(Spec::find(key, &all_with_window())?)
}

/// Settings as models, scenes, sweeps and lessons store them. Reading them needs the catalogue, so a struct reads such
/// a field with `#[serde(deserialize_with = "catalogue::settings")]`.
#[derive(serde::Serialize)]
pub(crate) struct Stored(pub Settings);

impl<'de> Deserialize<'de> for Stored {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = |value: Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let entries = Map::deserialize(deserializer)?.into_iter().map(|(key, value)| (key, text(value)));
        let settings = Settings::parse(entries, &all_with_window()).map_err(serde::de::Error::custom)?;
        Ok(Self(settings.where_applicable()))
    }
}

/// Reads a field of [`Stored`] settings.
pub(crate) fn settings<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Settings, D::Error> {
    Ok(Stored::deserialize(deserializer)?.0)
}

/// Reads a field that is a list of [`Stored`] settings.
pub(crate) fn list_of_settings<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Vec<Settings>, D::Error> {
    Ok(Vec::<Stored>::deserialize(deserializer)?.into_iter().map(|stored| stored.0).collect())
}

/// A value as figures show it: a method by its label, and any other as it is typed.
pub(crate) fn label(spec: &Spec, value: Value) -> String {
    if *spec == METHOD.spec { Method::from_value(value).label().to_owned() } else { value.to_string() }
}

/// Like [`label`], but with the setting's name first, as in `λ 0.5`. A method's label is clear without the name.
pub(crate) fn named_label(spec: &Spec, value: Value) -> String {
    if *spec == METHOD.spec { label(spec, value) } else { format!("{} {value}", spec.short_name()) }
}
