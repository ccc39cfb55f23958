//! How a setting is declared. Each is declared once, beside its algorithm; its slider, flag, TOML
//! key and line in the reference table all derive from that.

pub(crate) mod builder;
mod spec;
mod value;

use std::collections::BTreeMap;
use std::marker::PhantomData;

pub use crate::choices;
pub use spec::{Range, Spec};
pub use value::{Typed, Value};

use crate::error::ensure;
use crate::{Error, Result};

/// A [`Spec`] whose value is read as a `T`. An `Option` is `None` for `auto`.
#[derive(Debug)]
pub struct Setting<T> {
    /// The declaration.
    pub spec: Spec,
    read_as: PhantomData<fn() -> T>,
}

impl<T> Setting<T> {
    /// Declares a setting.
    pub const fn new(spec: Spec) -> Self {
        Self { spec, read_as: PhantomData }
    }
}

/// The values that have been chosen, each within its range. All others are at their defaults.
///
/// Choosing a setting that the method does not have is an error, unless the choice was made optional with
/// [`where_applicable`](Self::where_applicable).
#[derive(Debug, Clone, Default, serde::Serialize)]
#[serde(transparent)]
pub struct Settings {
    chosen: BTreeMap<&'static str, Value>,
    /// The keys of the chosen settings that a method may not ignore.
    #[serde(skip)]
    required: BTreeMap<&'static str, &'static Spec>,
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.chosen == other.chosen
    }
}

impl Settings {
    /// Reads pairs of a key among `specs` and a value as a user would type it.
    pub fn parse(
        entries: impl IntoIterator<Item = (String, String)>,
        specs: &[&'static Spec],
    ) -> Result<Self> {
        let mut settings = Self::default();
        for (key, text) in entries {
            let spec = Spec::find(&key, specs)?;
            ensure!(!settings.is_chosen(spec), Error::RepeatedSetting(spec));
            settings.set(spec, spec.parse(&text)?)?;
        }
        Ok(settings)
    }

    /// The default of each of `specs`, as if it had been chosen.
    pub fn defaults(specs: &[&'static Spec]) -> Self {
        Self {
            chosen: specs.iter().map(|spec| (spec.key, spec.default)).collect(),
            required: BTreeMap::new(),
        }
    }

    /// The chosen value, or else the default.
    pub fn get<T: Typed>(&self, setting: &Setting<T>) -> T {
        T::from_value(self.value(&setting.spec))
    }

    /// These settings with one more chosen. Fails if the value is out of range.
    pub fn with<T: Typed>(mut self, setting: &'static Setting<T>, value: T::Chosen) -> Result<Self> {
        self.set(&setting.spec, T::to_value(value))?;
        Ok(self)
    }

    /// Like [`get`](Self::get), for code that handles all settings alike.
    pub fn value(&self, spec: &Spec) -> Value {
        self.chosen.get(spec.key).copied().unwrap_or(spec.default)
    }

    /// Chooses a value. Fails if it is out of range.
    pub fn set(&mut self, spec: &'static Spec, value: Value) -> Result<()> {
        self.chosen.insert(spec.key, spec.check(value)?);
        self.required.insert(spec.key, spec);
        Ok(())
    }

    /// Goes back to the default.
    pub fn reset(&mut self, spec: &Spec) {
        self.chosen.remove(spec.key);
        self.required.remove(spec.key);
    }

    /// Whether a value was chosen, even one equal to the default.
    pub fn is_chosen(&self, spec: &Spec) -> bool {
        self.chosen.contains_key(spec.key)
    }

    /// The key and the value of each chosen setting.
    pub fn chosen(&self) -> impl Iterator<Item = (&'static str, Value)> {
        self.chosen.iter().map(|(&key, &value)| (key, value))
    }

    /// These settings, overridden by all that is chosen in `later`.
    pub fn overlaid(mut self, later: &Self) -> Self {
        self.required.retain(|key, _| !later.chosen.contains_key(key));
        self.required.extend(&later.required);
        self.chosen.extend(&later.chosen);
        self
    }

    /// What is chosen among `specs`, and nothing else.
    pub fn only(&self, specs: &[&Spec]) -> Self {
        let mut kept = self.clone();
        kept.chosen.retain(|key, _| specs.iter().any(|spec| spec.key == *key));
        kept.required.retain(|key, _| kept.chosen.contains_key(key));
        kept
    }

    /// Those of `specs` whose values differ in `other`.
    pub fn differences(&self, other: &Self, specs: &[&'static Spec]) -> Vec<&'static Spec> {
        specs.iter().copied().filter(|spec| self.value(spec) != other.value(spec)).collect()
    }

    /// Returns these settings, with each of `old_defaults` that is no longer the default added as a chosen value. A
    /// stored model then behaves as it did when it was made.
    pub fn keeping_defaults(&self, old_defaults: &Self, specs: &[&'static Spec]) -> Self {
        old_defaults.only(&old_defaults.differences(&Self::default(), specs)).overlaid(self)
    }

    /// Returns a copy in which a setting that does not apply is ignored, and is not an error. This suits settings
    /// that serve several methods in turn, such as a λ that is kept for an L1 coder while FSA runs.
    pub fn where_applicable(&self) -> Self {
        Self { chosen: self.chosen.clone(), required: BTreeMap::new() }
    }

    /// Fails if one of the `known` settings is chosen, but is not among those that apply to `method`.
    pub fn check_applicable(
        &self,
        known: &[&'static Spec],
        applicable: &[&Spec],
        method: &str,
    ) -> Result<()> {
        match known.iter().find(|spec| self.required.contains_key(spec.key) && !applicable.contains(spec)) {
            Some(setting) => Err(Error::NotApplicable { setting, method: method.to_owned() }),
            None => Ok(()),
        }
    }

    /// Like [`check_applicable`](Self::check_applicable), for every setting that is chosen.
    pub fn check_only(&self, applicable: &[&Spec], method: &str) -> Result<()> {
        self.check_applicable(&Vec::from_iter(self.required.values().copied()), applicable, method)
    }
}
