//! Numbers that say where a signal's samples lie, such as wavelengths, and are not samples themselves.

use super::clues::steps_evenly;
use super::dialect::Dialect;

/// This many values are in order by chance once in 20,000 times.
pub const SURELY_IN_ORDER: usize = 8;
/// Wavelengths in nanometres, and wavenumbers, are mostly above this.
const LEAST_WAVELENGTH: f64 = 100.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Axis,
    Signal,
    Unclear,
}

/// Whether `first` is the axis of the signals that follow it, the `others`, or one more of them.
/// An axis rises or falls throughout, and is unlike them in that or in its size.
pub fn judge(first: &[f64], others: &[Vec<f64>]) -> Verdict {
    if !is_monotonic(first) || others.is_empty() {
        return Verdict::Signal;
    }
    // The share of its values that lie outside the others' range, by more than so many times that range.
    let share_outside = |margin: f64| {
        let is_outside = |&(place, value): &(usize, &f64)| {
            let [low, high] =
                [f64::min, f64::max].map(|pick| others.iter().map(|other| other[place]).fold(f64::NAN, pick));
            (low - value).max(value - high) > margin * (high - low)
        };
        let outside = if others.len() < 3 { 0 } else { first.iter().enumerate().filter(is_outside).count() };
        outside as f64 / first.len() as f64
    };
    let is_alone_in_order = 10 * others.iter().filter(|other| is_monotonic(other)).count() < others.len();
    let is_long = first.len() >= SURELY_IN_ORDER;
    let is_like_wavelengths =
        first.len() >= 2 * SURELY_IN_ORDER && first.iter().all(|&value| value >= LEAST_WAVELENGTH);
    let has_evidence = is_long || others.len() >= SURELY_IN_ORDER;
    if (is_alone_in_order && (is_like_wavelengths || (has_evidence && share_outside(1.0) > 0.5)))
        || ((has_evidence || first.iter().all(|&value| value >= LEAST_WAVELENGTH))
            && share_outside(10.0) > 0.7)
    {
        Verdict::Axis
    } else if is_alone_in_order && is_long && (steps_evenly(first) || first.iter().all(|&value| value >= 0.0))
    {
        Verdict::Unclear
    } else {
        Verdict::Signal
    }
}

/// Rounding may repeat a value, and a spectrometer may step back where two detectors meet.
pub fn is_monotonic(values: &[f64]) -> bool {
    let count =
        |is_step: fn(&f64, &f64) -> bool| values.windows(2).filter(|two| is_step(&two[0], &two[1])).count();
    let (rises, falls) = (count(f64::lt), count(f64::gt));
    rises.max(falls) >= (values.len() / 2).max(2) && rises.min(falls) <= values.len() / 100
}

/// Whether these are worth plotting against: 0, 1, 2 and so on only number the samples.
pub fn is_axis(values: &[f64]) -> bool {
    let is_numbering =
        |start: u32| values.iter().zip(start..).all(|(&value, number)| value == f64::from(number));
    values.iter().all(|value| value.is_finite())
        && is_monotonic(values)
        && !is_numbering(0)
        && !is_numbering(1)
}

/// The numbers in a header's names, such as `400.5`, `400 nm` or R's `X400`.
pub struct Positions {
    /// For each name that is spelled as the middle one is.
    pub of_columns: Vec<Option<f64>>,
    /// Whether the number comes first, so that the names can hardly be anything but an axis.
    pub are_plain: bool,
}

impl Positions {
    pub fn of(names: &[String], dialect: Dialect) -> Option<Self> {
        let (before, _, after) = split(names.get(names.len() / 2)?, dialect)?;
        let position = |name: &String| {
            split(name, dialect).filter(|own| (own.0, own.2) == (before, after)).map(|own| own.1)
        };
        let of_columns: Vec<_> = names.iter().map(position).collect();
        let values: Vec<_> = of_columns.iter().flatten().copied().collect();
        let are_plain = before.is_empty();
        // The corner cell may be a number too.
        let is_ordered = is_axis(&values)
            || (values.len() > SURELY_IN_ORDER && !is_monotonic(&values) && is_axis(&values[1..]));
        (is_ordered && (are_plain || values.len() >= SURELY_IN_ORDER))
            .then_some(Self { of_columns, are_plain })
    }
}

/// A name's first number, and what stands before and after it.
fn split(name: &str, dialect: Dialect) -> Option<(&str, f64, &str)> {
    if let Some(number) = dialect.number::<f64>(name) {
        return number.is_finite().then_some(("", number, ""));
    }
    let start = name.find(|letter: char| letter.is_ascii_digit())?;
    let (before, rest) = name.split_at(if &name[..start] == "-" { 0 } else { start });
    let after = rest[1..].trim_start_matches(|letter: char| letter.is_ascii_digit() || ".,".contains(letter));
    let digits = &rest[..rest.len() - after.len()];
    Some((before, dialect.number(digits).or_else(|| digits.parse().ok())?, after))
}
