//! A change of settings in mid-run, as the command line spells it: `STEP:KEY=VALUE,...`.

use std::fmt;
use std::str::FromStr;

use crate::catalogue;
use crate::settings::{Settings, Spec, Value};
use crate::{Error, Result};

const DEFAULT: &str = "default";

/// A change to some settings, which is made at a given step of a run.
#[derive(Debug, Clone, PartialEq)]
pub struct SettingsChange {
    /// The number of steps since the start of the run after which the change is made.
    pub step: usize,
    /// Each setting that changes, with its new value. `None` resets it to its default.
    pub changes: Vec<(&'static Spec, Option<Value>)>,
}

impl SettingsChange {
    /// The change at `step` that turns the `old` settings into the `new` ones.
    pub fn between(step: usize, old: &Settings, new: &Settings) -> Self {
        let chosen = |settings: &Settings, spec| settings.is_chosen(spec).then(|| settings.value(spec));
        let changed = catalogue::all().into_iter().filter(|spec| chosen(old, spec) != chosen(new, spec));
        Self { step, changes: changed.map(|spec| (spec, chosen(new, spec))).collect() }
    }

    /// A copy of `settings` with this change made.
    pub fn applied_to(&self, settings: &Settings) -> Result<Settings> {
        let mut settings = settings.clone();
        for &(spec, value) in &self.changes {
            settings.reset(spec);
            if let Some(value) = value {
                settings.set(spec, value)?;
            }
        }
        Ok(settings)
    }
}

impl FromStr for SettingsChange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::input("give a step and settings, as in 500:lambda=0.5,k=3");
        let (step, changes) = text.split_once(':').ok_or_else(malformed)?;
        let change = |pair: &str| {
            let (key, value) = pair.split_once('=').ok_or_else(malformed)?;
            let spec = catalogue::find(key)?;
            Ok((spec, (value != DEFAULT).then(|| spec.parse(value)).transpose()?))
        };
        Ok(Self {
            step: step.parse().map_err(|_| malformed())?,
            changes: changes.split(',').map(change).collect::<Result<_>>()?,
        })
    }
}

impl fmt::Display for SettingsChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let change = |(spec, value): &(&Spec, Option<Value>)| {
            format!("{}={}", spec.key, value.map_or(DEFAULT.to_owned(), |value| value.to_string()))
        };
        write!(out, "{}:{}", self.step, self.changes.iter().map(change).collect::<Vec<_>>().join(","))
    }
}
