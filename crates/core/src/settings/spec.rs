//! The declaration of one setting.

use super::Value;
use crate::{Error, Result};

/// All that is known about a setting.
#[derive(Debug)]
pub struct Spec {
    /// The flag, without its dashes, and the TOML key.
    pub key: &'static str,
    /// Its letter in the formulas, or nothing.
    pub symbol: &'static str,
    /// A plain name of a few words.
    pub name: &'static str,
    /// What it does, for the tooltip and `--help`.
    pub meaning: &'static str,
    /// The values allowed. `auto` is allowed too where it is the default.
    pub range: Range,
    /// The value unless another is chosen.
    pub default: Value,
}

/// The values that a setting may take. A slider covers the `usual` part; typing reaches the rest.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields are the same in each variant")]
pub enum Range {
    /// On or off.
    Switch,
    /// A whole number.
    Count { allowed: [usize; 2], usual: [usize; 2] },
    /// A real number.
    Number { allowed: [f32; 2], usual: [f32; 2] },
    /// A number in the units of the preprocessed signals; `usual` is for samples of unit size.
    Amplitude { usual: [f32; 2] },
    /// One of these names.
    Choice(&'static [&'static str]),
}

impl PartialEq for Spec {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Spec {
    /// The one of `specs` with this key. Letter case, and `_` for `-`, do not matter.
    pub fn find(key: &str, specs: &[&'static Self]) -> Result<&'static Self> {
        let wanted = key.trim().to_ascii_lowercase().replace('_', "-");
        specs
            .iter()
            .copied()
            .find(|spec| spec.key == wanted)
            .ok_or_else(|| Error::UnknownSetting(key.to_owned()))
    }

    /// The symbol where there is one, or else the name.
    pub fn short_name(&self) -> &'static str {
        if self.symbol.is_empty() { self.name } else { self.symbol }
    }

    /// The symbol and the name together.
    pub fn title(&self) -> String {
        format!("{} {}", self.symbol, self.name).trim().to_owned()
    }

    /// Reads a value as a user would type it.
    pub fn parse(&'static self, text: &str) -> Result<Value> {
        let word = text.trim().to_ascii_lowercase();
        let value = match (&self.range, word.as_str()) {
            (_, "auto") => Some(Value::Auto),
            (Range::Switch, "true" | "on" | "yes") => Some(Value::Switch(true)),
            (Range::Switch, "false" | "off" | "no") => Some(Value::Switch(false)),
            (Range::Switch, _) => None,
            (Range::Count { .. }, _) => word.parse().ok().map(Value::Count),
            (Range::Number { .. } | Range::Amplitude { .. }, _) => word.parse().ok().map(Value::Number),
            (Range::Choice(names), _) => {
                names.iter().find(|name| **name == word).map(|name| Value::Choice(name))
            }
        };
        self.check(value.ok_or_else(|| self.refusal(text))?)
    }

    /// Returns `value` if it is of the right kind and in range, and fails otherwise.
    pub fn check(&'static self, value: Value) -> Result<Value> {
        let allowed = match (&self.range, value) {
            (_, Value::Auto) => self.default == Value::Auto,
            (Range::Switch, Value::Switch(_)) => true,
            (Range::Count { allowed: [low, high], .. }, Value::Count(count)) => {
                (low..=high).contains(&&count)
            }
            (Range::Number { allowed: [low, high], .. }, Value::Number(number)) => {
                (low..=high).contains(&&number)
            }
            (Range::Amplitude { .. }, Value::Number(number)) => number >= 0.0 && number.is_finite(),
            (Range::Choice(names), Value::Choice(name)) => names.contains(&name),
            _ => false,
        };
        if allowed { Ok(value) } else { Err(self.refusal(&value.to_string())) }
    }

    /// The allowed values, in words.
    pub fn allowed(&self) -> String {
        let values = match self.range {
            Range::Switch => "true or false".to_owned(),
            Range::Count { allowed: [low, high], .. } => format!("a whole number from {low} to {high}"),
            Range::Number { allowed: [low, high], .. } => {
                format!("a number from {} to {}", Value::Number(low), Value::Number(high))
            }
            Range::Amplitude { .. } => "a number from 0 up".to_owned(),
            Range::Choice(names) => format!("one of {}", names.join(", ")),
        };
        if self.default == Value::Auto { format!("{values}, or auto") } else { values }
    }

    fn refusal(&'static self, given: &str) -> Error {
        Error::OutOfRange { setting: self, given: given.to_owned() }
    }
}
