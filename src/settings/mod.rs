//! How a setting is declared. Each is declared once, beside its algorithm; its slider, flag, TOML
//! key and line in the reference table all derive from that.

mod spec;
mod value;

use std::collections::BTreeMap;
use std::marker::PhantomData;

pub use spec::{Range, Spec};
pub(crate) use value::choices;
pub use value::{Typed, Value};

use crate::Result;

/// A [`Spec`] whose value is read as a `T`. An `Option` is `None` for `auto`.
#[derive(Debug)]
pub struct Setting<T> {
    /// The declaration.
    pub spec: Spec,
    read_as: PhantomData<fn() -> T>,
}

impl<T> Setting<T> {
    pub(crate) const fn new(spec: Spec) -> Self {
        Self { spec, read_as: PhantomData }
    }
}

/// The values that have been chosen, each within its range. All others are at their defaults.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
pub struct Settings(BTreeMap<&'static str, Value>);

impl Settings {
    /// The chosen value, or else the default.
    pub fn get<T: Typed>(&self, setting: &Setting<T>) -> T {
        T::from_value(self.value(&setting.spec))
    }

    /// These settings with one more chosen. Fails if the value is out of range.
    pub fn with<T: Typed>(mut self, setting: &Setting<T>, value: T::Chosen) -> Result<Self> {
        self.set(&setting.spec, T::to_value(value))?;
        Ok(self)
    }

    /// Like [`get`](Self::get), for code that handles all settings alike.
    pub fn value(&self, spec: &Spec) -> Value {
        self.0.get(spec.key).copied().unwrap_or(spec.default)
    }

    /// Chooses a value. Fails if it is out of range.
    pub fn set(&mut self, spec: &Spec, value: Value) -> Result<()> {
        self.0.insert(spec.key, spec.check(value)?);
        Ok(())
    }

    /// Goes back to the default.
    pub fn reset(&mut self, spec: &Spec) {
        self.0.remove(spec.key);
    }

    /// Whether a value was chosen, even one equal to the default.
    pub fn is_chosen(&self, spec: &Spec) -> bool {
        self.0.contains_key(spec.key)
    }

    /// The keys of all that is chosen.
    pub(crate) fn chosen_keys(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    /// These settings, overridden by all that is chosen in `later`.
    pub fn overlaid(mut self, later: &Self) -> Self {
        self.0.extend(&later.0);
        self
    }

    /// What is chosen among `specs`, and nothing else.
    pub fn only(&self, specs: &[&Spec]) -> Self {
        let mut kept = self.clone();
        kept.0.retain(|key, _| specs.iter().any(|spec| spec.key == *key));
        kept
    }
}
