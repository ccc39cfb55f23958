//! A plot's axes, and the choice of round numbers for their ticks.

use crate::numbers;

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

    /// Chooses ends that enclose all the `values`, and about `wanted` ticks between them.
    pub fn fit(&self, values: impl Iterator<Item = f64>, wanted: f64) -> Ticks {
        if !self.names.is_empty() {
            return Ticks {
                ends: [-0.5, self.names.len() as f64 - 0.5],
                marks: (0..).map(f64::from).zip(self.names.clone()).collect(),
            };
        }
        let (ends, step) = match self.counts {
            Some([first, last]) => {
                ([first as f64, last as f64], round_step((last - first) as f64 / wanted).max(1.0))
            }
            None => self.round_ends(values, wanted),
        };
        let mark = |index: i64| {
            let value = match (self.scale, index as f64 * step) {
                // Rounding to one digit moves ticks at thirds of a decade to 1, 2 and 5.
                (Scale::Logarithmic, place) => {
                    format!("{:.0e}", self.scale.value(place)).parse().unwrap_or(1.0)
                }
                (_, value) => value,
            };
            let label =
                if self.counts.is_some() { numbers::count(value as usize) } else { numbers::tick(value) };
            (self.scale.place(value), label)
        };
        let indices = (ends[0] / step - 1e-6).ceil() as i64..=(ends[1] / step + 1e-6).floor() as i64;
        Ticks { ends, marks: indices.map(mark).collect() }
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
        let span = Some((high - low).max(0.02 * high.abs())).filter(|&span| span > 0.0).unwrap_or(1.0);
        let step = match self.scale {
            // Data that spans less than a decade gets a tick at each third of one.
            Scale::Logarithmic if span < 1.0 => 1.0 / 3.0,
            Scale::Logarithmic => (span / wanted).ceil(),
            Scale::Linear | Scale::FromZero => round_step(span / wanted),
        };
        // The ticks at 2 and 5 lie this far outside the thirds that they stand for.
        let slack = if self.scale == Scale::Logarithmic && step < 1.0 { 0.035 } else { 0.0 };
        let first = (low / step).floor();
        ([first * step - slack, (high / step - 1e-9).ceil().max(first + 1.0) * step + slack], step)
    }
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
