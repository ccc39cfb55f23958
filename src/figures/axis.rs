//! A plot's axes, and the choice of round numbers for their ticks.

use crate::numbers;
use crate::settings::Value;

/// A logarithmic axis that spans fewer decades than this is labelled as a linear one would be.
const NARROW_IN_DECADES: f64 = 0.6;

/// How values are spread along an axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Scale {
    /// A linear scale that spans the values.
    #[default]
    Linear,
    /// A linear scale that spans the values and zero.
    FromZero,
    /// A logarithmic scale, in base 10.
    Logarithmic,
}

impl Scale {
    /// The position of a value along the axis. That is its log₁₀ on a logarithmic scale, and otherwise the
    /// value itself.
    pub fn place(self, value: f64) -> f64 {
        if self == Self::Logarithmic { value.log10() } else { value }
    }

    /// The value at a position along the axis. This is the inverse of [`place`](Self::place).
    pub fn value(self, place: f64) -> f64 {
        if self == Self::Logarithmic { 10_f64.powf(place) } else { place }
    }
}

/// One of a plot's two axes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Axis {
    /// The label, which says what the axis measures.
    pub name: String,
    /// How values are spread along it.
    pub scale: Scale,
    /// The two ends, for an axis of whole numbers such as steps. Without them, the ends are round numbers
    /// that enclose the data.
    pub counts: Option<[usize; 2]>,
    /// For an axis of categories, the names that the values 0, 1, 2 and so on stand for. Otherwise it is
    /// empty.
    pub names: Vec<String>,
    /// The lowest and the highest value to show, if the axis is zoomed. What lies beyond them is cut off.
    pub limits: Option<[f64; 2]>,
}

/// The range and the ticks of an axis that has been fitted to its data. All are positions, as
/// [`Scale::place`] gives them.
#[derive(Debug, Clone)]
pub struct Ticks {
    /// The positions of the low and the high end.
    pub ends: [f64; 2],
    /// The position and the label of each tick.
    pub marks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis whose ends are fitted to the data.
    pub fn new(name: impl Into<String>, scale: Scale) -> Self {
        Self { name: name.into(), scale, ..Self::default() }
    }

    /// An axis of whole numbers from `first` to `last`.
    pub fn counting(name: impl Into<String>, first: usize, last: usize) -> Self {
        Self { name: name.into(), counts: Some([first, last.max(first + 1)]), ..Self::default() }
    }

    /// An axis of categories, with a tick for each of the `names`.
    pub fn naming(name: impl Into<String>, names: Vec<String>) -> Self {
        Self { name: name.into(), names, ..Self::default() }
    }

    /// The name of the category that `value` stands for, or else the number as text.
    pub(super) fn label_for(&self, value: f64) -> String {
        self.names.get(value as usize).cloned().unwrap_or_else(|| value.to_string())
    }

    /// A value of this axis, as a reader would write it.
    pub fn describe(&self, value: f64) -> String {
        match self.names.get(value as usize) {
            Some(name) => name.clone(),
            None if value >= 0.0 && value.fract() == 0.0 && value < 1e12 => numbers::count(value as usize),
            None => Value::rounded(value as f32, 4).to_string(),
        }
    }

    /// Whether `value` lies within the limits, if there are any.
    pub fn shows(&self, value: f64) -> bool {
        self.limits.is_none_or(|[low, high]| (low..=high).contains(&value))
    }

    /// Chooses ends that enclose all the `values`, unless the axis has limits, and about `wanted` ticks between them.
    pub fn fit(&self, values: impl Iterator<Item = f64>, wanted: f64) -> Ticks {
        let limits = self.limits.map(|limits| limits.map(|end| self.scale.place(end)));
        let limits = limits.filter(|[low, high]| low < high && (high - low).is_finite());
        if !self.names.is_empty() {
            let marks = (0..).map(f64::from).zip(self.names.clone()).filter(|(at, _)| self.shows(*at));
            return Ticks {
                ends: limits.unwrap_or([-0.5, self.names.len() as f64 - 0.5]),
                marks: marks.collect(),
            };
        }
        let counts = self.counts.filter(|_| self.scale != Scale::Logarithmic);
        let (ends, step) = match limits.or(counts.map(|ends| ends.map(|end| end as f64))) {
            Some(ends @ [low, high]) => (ends, self.step(high - low, wanted)),
            None => self.round_ends(values, wanted),
        };
        // A single tick gives no scale, so a small plot whose ends are not round gets more than it asked for.
        let mut ticks = self.tick_values(ends, step, wanted);
        for wanted in [3.0, 5.0] {
            if ticks.len() < 2 {
                ticks = self.tick_values(ends, self.step(ends[1] - ends[0], wanted), wanted);
            }
        }
        let mark = |value: f64| {
            let is_count = self.counts.is_some() && value >= 0.0 && value.fract() == 0.0;
            (
                self.scale.place(value),
                if is_count { numbers::count(value as usize) } else { numbers::tick(value) },
            )
        };
        Ticks { ends, marks: ticks.into_iter().map(mark).collect() }
    }

    /// The round values between the positions `ends` that lie about `step` apart.
    fn tick_values(&self, ends: [f64; 2], step: f64, wanted: f64) -> Vec<f64> {
        if self.scale != Scale::Logarithmic {
            return multiples(ends, step);
        }
        // Rounding to one digit moves ticks at thirds of a decade to 1, 2 and 5.
        let rounded = |place| format!("{:.0e}", self.scale.value(place)).parse().unwrap_or(1.0);
        let span = ends[1] - ends[0];
        // A range narrower than a decade may hold too few of those, and then gets evenly spaced values.
        if span < NARROW_IN_DECADES || (span < 1.0 && multiples(ends, step).len() < 2) {
            let values @ [low, high] = ends.map(|end| self.scale.value(end));
            return multiples(values, round_step((high - low) / wanted));
        }
        multiples(ends, step).into_iter().map(rounded).collect()
    }

    /// The distance between about `wanted` ticks on this `span`, both as positions.
    fn step(&self, span: f64, wanted: f64) -> f64 {
        match self.scale {
            Scale::Logarithmic if span < NARROW_IN_DECADES / 2.0 => round_step(span / 10.0),
            Scale::Logarithmic if span < (wanted / 2.5).max(1.0) => 1.0 / 3.0,
            Scale::Logarithmic => (span / wanted).ceil(),
            Scale::Linear | Scale::FromZero if self.counts.is_some() => round_step(span / wanted).max(1.0),
            Scale::Linear | Scale::FromZero => round_step(span / wanted),
        }
    }

    /// Returns round ends that enclose the `values`, and the step between ticks.
    fn round_ends(&self, values: impl Iterator<Item = f64>, wanted: f64) -> ([f64; 2], f64) {
        let places = values.map(|value| self.scale.place(value)).filter(|place| place.is_finite());
        let (low, high) =
            match places.fold((f64::MAX, f64::MIN), |(low, high), place| (low.min(place), high.max(place))) {
                (low, high) if low > high => (0.0, 1.0),
                (low, high) if self.scale == Scale::FromZero => (low.min(0.0), high.max(0.0)),
                ends => ends,
            };
        // The axis spans at least 2% of the values, so that rounding noise is never magnified into a trend.
        let least = if self.scale == Scale::Logarithmic { 0.01 } else { 0.02 * high.abs() };
        let step = self.step(Some((high - low).max(least)).filter(|&span| span > 0.0).unwrap_or(1.0), wanted);
        // The ticks at 2 and 5 lie this far outside the thirds that they stand for.
        let slack = if self.scale == Scale::Logarithmic && step == 1.0 / 3.0 { 0.035 } else { 0.0 };
        let first = (low / step).floor();
        ([first * step - slack, (high / step - 1e-9).ceil().max(first + 1.0) * step + slack], step)
    }
}

/// The multiples of `step` from `low` to `high`.
fn multiples([low, high]: [f64; 2], step: f64) -> Vec<f64> {
    let indices = (low / step - 1e-6).ceil() as i64..=(high / step + 1e-6).floor() as i64;
    indices.map(|index| index as f64 * step).collect()
}

/// The smallest step of at least `least` that is 1, 2 or 5 times a power of ten.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0, 10.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&step| step >= least)
        .unwrap_or(least)
}
