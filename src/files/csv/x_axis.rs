//! Recognising a row or a column of x coordinates, such as wavelengths, so that it is not taken for a signal.

use super::dialect::Dialect;
use super::rows::steps_evenly;

/// This many random values are sorted, up or down, only once in 20,000 times. So a sorted run this long is no
/// accident.
pub const SURELY_IN_ORDER: usize = 8;
/// Wavelengths in nanometres, and wavenumbers, are mostly above this.
const LEAST_WAVELENGTH: f64 = 100.0;

/// How likely a row or a column is to be an x axis, from the least likely to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AxisLikelihood {
    Signal,
    Unclear,
    ProbablyAxis,
    Axis,
}

/// Judges whether `first` is the x axis of the signals in `others`, or is one more signal. An axis rises or
/// falls throughout, and differs from the signals either in being monotonic or in its range of values.
pub fn axis_likelihood(first: &[f64], others: &[Vec<f64>]) -> AxisLikelihood {
    if !is_monotonic(first) || others.is_empty() {
        return AxisLikelihood::Signal;
    }
    let rises = |values: &[f64]| values[0] < values[values.len() - 1];
    let is_even = steps_evenly(first);
    let is_alike = |other: &&Vec<f64>| {
        is_monotonic(other) && rises(other) == rises(first) && (!is_even || steps_evenly(other))
    };
    let stands_alone = 10 * others.iter().filter(is_alike).count() < others.len();
    let is_long = first.len() >= SURELY_IN_ORDER;
    let has_evidence = is_long || others.len() >= SURELY_IN_ORDER;
    let [low, high] = range(first.iter().copied());
    let [lowest, highest] = range(others.iter().flatten().copied());

    let is_far = share_outside(first, others, 10.0) > 0.7 && (has_evidence || low >= LEAST_WAVELENGTH);
    if is_far || (stands_alone && has_evidence && share_outside(first, others, 1.0) > 0.5) {
        return AxisLikelihood::Axis;
    }
    if !stands_alone || !is_long {
        return AxisLikelihood::Signal;
    }
    let (span, their_span) = (high - low, highest - lowest);
    let is_on_another_scale =
        (lowest - low).max(high - highest) > 0.5 * their_span || 50.0 * span < their_span;
    let is_like_wavelengths = first[first.len() / 2] >= LEAST_WAVELENGTH;
    if first.len() >= 2 * SURELY_IN_ORDER && (is_like_wavelengths || is_on_another_scale) {
        AxisLikelihood::ProbablyAxis
    } else if is_even || low >= 0.0 {
        AxisLikelihood::Unclear
    } else {
        AxisLikelihood::Signal
    }
}

/// The minimum and the maximum, ignoring NaN.
fn range(values: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    [f64::min, f64::max].map(|pick| values.clone().fold(f64::NAN, pick))
}

/// The fraction of the values in `first` that lie outside the range of the `others` at the same index, by
/// more than `margin` times that range.
fn share_outside(first: &[f64], others: &[Vec<f64>], margin: f64) -> f64 {
    let is_outside = |&(place, value): &(usize, &f64)| {
        let [low, high] = range(others.iter().map(|other| other[place]));
        (low - value).max(value - high) > margin * (high - low)
    };
    let outside = if others.len() < 3 { 0 } else { first.iter().enumerate().filter(is_outside).count() };
    outside as f64 / first.len() as f64
}

/// Whether the values rise or fall nearly throughout. A few exceptions are allowed, because rounding may
/// repeat a value, and a spectrometer may step back where two detectors meet.
pub fn is_monotonic(values: &[f64]) -> bool {
    let count =
        |is_step: fn(&f64, &f64) -> bool| values.windows(2).filter(|two| is_step(&two[0], &two[1])).count();
    let (rises, falls) = (count(f64::lt), count(f64::gt));
    rises.max(falls) >= (values.len() / 2).max(2) && rises.min(falls) <= values.len() / 100
}

/// Whether these values are an x axis that is worth plotting against. A plain count from 0 or 1 is not, since
/// it only numbers the samples.
pub fn is_axis(values: &[f64]) -> bool {
    let is_numbering =
        |start: u32| values.iter().zip(start..).all(|(&value, number)| value == f64::from(number));
    values.iter().all(|value| value.is_finite())
        && is_monotonic(values)
        && !is_numbering(0)
        && !is_numbering(1)
}

/// The x coordinates that a header's names contain, as in `400.5`, `400 nm` or R's `X400`.
pub struct Positions {
    /// The number in each name. It is `None` for a name whose prefix or suffix differs from that of the
    /// middle name.
    pub of_columns: Vec<Option<f64>>,
    /// Whether the names begin with their number, in which case they can hardly be anything but an axis.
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
        // The cell above a column of row names may be a number too, so try again without the first value.
        let is_ordered = is_axis(&values)
            || (values.len() > SURELY_IN_ORDER && !is_monotonic(&values) && is_axis(&values[1..]));
        (is_ordered && (are_plain || values.len() >= SURELY_IN_ORDER))
            .then_some(Self { of_columns, are_plain })
    }
}

/// Splits a name into its prefix, its first number and its suffix.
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
