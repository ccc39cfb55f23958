//! One setting of a sweep, and the values that it takes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::catalogue;
use crate::coding::METHOD;
use crate::error::require;
use crate::settings::{Range, Spec, Value};
use crate::{Error, Result};

const MOST_VALUES: usize = 1000;

/// A setting and the values that a sweep gives it. It is spelled `KEY=A,B,C`, or `KEY=FROM:TO:COUNT` for a range, with
/// `:log` added for logarithmic spacing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Varied {
    /// The setting.
    pub spec: &'static Spec,
    /// Its values, in order and without repeats.
    pub values: Vec<Value>,
}

impl Varied {
    /// Parses the values of `spec` from `text`, which is the part after the `=`.
    pub fn new(spec: &'static Spec, text: &str) -> Result<Self> {
        let mut values = Vec::new();
        for item in text.split([',', ' ']).filter(|item| !item.is_empty()) {
            let more = if item.contains(':') { range(spec, item)? } else { vec![spec.parse(item)?] };
            for value in more {
                if !values.contains(&value) {
                    values.push(value);
                }
            }
            require!(values.len() <= MOST_VALUES, "{} has over {MOST_VALUES} values: give fewer", spec.key);
        }
        require!(
            !values.is_empty(),
            "{} has no values: give a list such as 2,4,8, or a range such as 1:100:5:log",
            spec.key
        );
        Ok(Self { spec, values })
    }

    /// Values of `spec` that are worth trying, spelled as a user would type them.
    pub fn usual(spec: &Spec) -> String {
        let ends = |[low, high]: [f32; 2]| {
            format!("{low}:{high}:6{}", if low > 0.0 && high / low >= 8.0 { ":log" } else { "" })
        };
        match spec.range {
            Range::Switch => "false,true".to_owned(),
            // The other coders are slow, or solve the same problem as one of these.
            Range::Choice(_) if *spec == METHOD.spec => "fsa,lars,omp".to_owned(),
            Range::Choice(names) => names[..names.len().min(8)].join(","),
            Range::Count { usual, .. } => ends(usual.map(|end| end as f32)),
            Range::Number { usual, .. } | Range::Amplitude { usual } => ends(usual),
        }
    }
}

/// Evenly spaced values, spelled `FROM:TO:COUNT` with `:log` added for logarithmic spacing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Steps {
    /// The first and the last value.
    pub ends: [f64; 2],
    /// The number of values.
    pub count: usize,
    /// Whether successive values have equal ratios, and not equal differences.
    pub is_logarithmic: bool,
}

impl Steps {
    /// Reads `text`, if it is spelled as one range. Whether a setting allows its values is not checked.
    pub fn parse(text: &str) -> Option<Self> {
        let (from, to, count, is_logarithmic) = match text.split(':').collect::<Vec<_>>()[..] {
            [from, to, count] => (from, to, count, false),
            [from, to, count, scale] if scale.eq_ignore_ascii_case("log") => (from, to, count, true),
            _ => return None,
        };
        let end = |text: &str| text.parse().ok().filter(|end: &f64| end.is_finite());
        Some(Self { ends: [end(from)?, end(to)?], count: count.parse().ok()?, is_logarithmic })
    }
}

impl fmt::Display for Steps {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ends: [from, to], count, is_logarithmic } = *self;
        write!(out, "{from}:{to}:{count}{}", if is_logarithmic { ":log" } else { "" })
    }
}

fn range(spec: &'static Spec, text: &str) -> Result<Vec<Value>> {
    let malformed = || {
        Error::Input(format!(
            "`{text}` is not a range of {}: give FROM:TO:COUNT, with :log for equal ratios above zero",
            spec.key
        ))
    };
    let steps = Steps::parse(text).filter(|steps| (2..=MOST_VALUES).contains(&steps.count));
    let Steps { ends: [from, to], count, is_logarithmic: is_log } = steps.ok_or_else(malformed)?;
    let end = |end: f64| {
        spec.parse(&end.to_string())?.as_f64().filter(|&end| end > 0.0 || !is_log).ok_or_else(malformed)
    };
    let (from, to) = (end(from)?, end(to)?);
    let value = |index: usize| {
        let share = index as f64 / (count - 1) as f64;
        let number = if is_log { from * (to / from).powf(share) } else { from + (to - from) * share };
        let digits = if is_log && count <= 30 && (1..count - 1).contains(&index) { 3 } else { 6 };
        spec.check(if matches!(spec.range, Range::Count { .. }) {
            Value::Count(number.round() as usize)
        } else {
            Value::rounded(number as f32, digits)
        })
    };
    Ok((0..count).map(value).collect::<atomscope_core::Result<_>>()?)
}

impl FromStr for Varied {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (key, values) = text.split_once('=').ok_or_else(|| {
            Error::input("give a setting and its values, as in k=2,4,8 or eta=0.001:1:7:log")
        })?;
        Self::new(catalogue::find(key)?, values)
    }
}

impl fmt::Display for Varied {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}={}",
            self.spec.key,
            self.values.iter().map(Value::to_string).collect::<Vec<_>>().join(",")
        )
    }
}

impl TryFrom<String> for Varied {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Varied> for String {
    fn from(varied: Varied) -> Self {
        varied.to_string()
    }
}
