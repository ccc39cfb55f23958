//! The error and the sparsity that each value of one setting would give, with the atoms and all other settings held.

use ndarray::ArrayView2;

use crate::coding::{ETA, ITERATIONS, MU, Q};
use crate::learning::{self, Model};
use crate::settings::{Spec, Value};
use crate::{Cancel, Error, Result};

/// How many times the gap is halved between a value that is stable and one that is not.
const BISECTIONS: usize = 4;

/// Two settings that are equally good differ in their mean error over n signals by about this share over √n.
const NOISE: f64 = 0.18;

/// The range of values that a slider covers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    /// The lowest and the highest value.
    pub ends: [f64; 2],
    /// Whether the values are whole numbers.
    pub is_count: bool,
}

impl Span {
    /// Whether equal distances along it stand for equal ratios.
    pub fn is_logarithmic(self) -> bool {
        self.ends[0] > 0.0 && self.ends[1] / self.ends[0] >= 16.0
    }

    /// How far along it `number` lies, from 0 to 1.
    pub fn share(self, number: f64) -> f64 {
        let [low, high] = self.ends;
        let share = if self.is_logarithmic() {
            (number / low).log(high / low)
        } else {
            (number - low) / (high - low)
        };
        share.clamp(0.0, 1.0)
    }

    /// The value that lies this `share` of the way along it.
    pub fn at(self, share: f64) -> Value {
        let [low, high] = self.ends;
        self.rounded(if self.is_logarithmic() {
            low * (high / low).powf(share)
        } else {
            low + (high - low) * share
        })
    }

    /// `number` as a whole number, or to three digits.
    pub fn rounded(self, number: f64) -> Value {
        if self.is_count { Value::Count(number.round() as usize) } else { Value::rounded(number as f32, 3) }
    }
}

/// What one value of a setting gave.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tried {
    /// The value.
    pub value: Value,
    /// The mean of ‖x − Dz‖², which is infinite if the coder diverged.
    pub error: f64,
    /// The mean number of non-zeros.
    pub nonzeros: f64,
    /// Whether no gradient step raised the loss of any signal.
    pub is_stable: bool,
}

impl Tried {
    /// Codes `signals` with the model's own settings, except that `spec` has this `value`.
    fn of(
        model: &Model,
        spec: &'static Spec,
        value: Value,
        signals: ArrayView2<'_, f32>,
        cancel: &Cancel,
    ) -> Result<Self> {
        let mut settings = model.settings.clone();
        settings.set(spec, value)?;
        let coder = learning::coder(model, &settings, || Ok(1.0))?;
        match coder.encode_until(signals, cancel).map_err(Error::from) {
            Ok(coded) => {
                let score = coder.score(signals, &coded.codes)?;
                let is_stable = coded.diagnostics.overshot == 0;
                Ok(Self { value, error: score.mse(), nonzeros: score.mean_nonzeros(), is_stable })
            }
            Err(Error::Diverged { .. }) => {
                Ok(Self { value, error: f64::INFINITY, nonzeros: 0.0, is_stable: false })
            }
            Err(error) => Err(error),
        }
    }

    /// The value as a number. It is NaN for `auto`.
    pub fn number(&self) -> f64 {
        self.value.as_f64().unwrap_or(f64::NAN)
    }
}

/// The results of one setting's values, all on the same signals.
#[derive(Debug, Clone)]
pub struct Sensitivity {
    /// The setting.
    pub spec: &'static Spec,
    /// The number of signals.
    pub signals: usize,
    /// The range that its values were spread over.
    pub span: Span,
    /// The numbers that were tried, in rising order.
    pub tried: Vec<Tried>,
    /// What `auto` gave, if the setting allows it.
    pub auto: Option<Tried>,
}

impl Sensitivity {
    /// Tries `count` values across `span`, along with the model's own value and `auto`. Further values then narrow down
    /// where the coder stops being stable, and where it diverges.
    pub fn of(
        model: &Model,
        spec: &'static Spec,
        span: Span,
        count: usize,
        signals: ArrayView2<'_, f32>,
        cancel: &Cancel,
    ) -> Result<Self> {
        let attempt = |value| Tried::of(model, spec, value, signals, cancel);
        let mut values: Vec<_> = (0..count).map(|index| span.at(index as f64 / (count - 1) as f64)).collect();
        let own = model.settings.value(spec);
        values.extend(
            own.as_f64().is_some_and(|own| (span.ends[0]..=span.ends[1]).contains(&own)).then_some(own),
        );
        values.sort_by(|one, other| one.as_f64().partial_cmp(&other.as_f64()).expect("they are finite"));
        values.dedup();
        let mut tried = values.into_iter().map(attempt).collect::<Result<Vec<_>>>()?;
        let limits: [fn(&Tried) -> bool; 2] = [|tried| tried.is_stable, |tried| tried.error.is_finite()];
        for holds in limits.into_iter().flat_map(|holds| [holds; BISECTIONS]) {
            let Some(first @ 1..) = tried.iter().position(|tried| !holds(tried)) else { continue };
            let between =
                span.at(span.share(tried[first - 1].number()).midpoint(span.share(tried[first].number())));
            if tried.iter().all(|tried| tried.value != between) {
                tried.insert(first, attempt(between)?);
            }
        }
        let auto = (spec.default == Value::Auto).then(|| attempt(Value::Auto)).transpose()?;
        Ok(Self { spec, signals: signals.nrows(), span, tried, auto })
    }

    /// The error and the non-zeros at `value`, interpolated between the values that were tried.
    pub fn at(&self, value: Value) -> Option<Tried> {
        let Some(number) = value.as_f64() else { return self.auto };
        let next = self.tried.iter().position(|tried| tried.number() >= number)?;
        if self.tried[next].number() == number {
            return Some(self.tried[next]);
        }
        let [below, above] = [self.tried[next.checked_sub(1)?], self.tried[next]];
        let [from, at, to] = [below.number(), number, above.number()].map(|number| self.span.share(number));
        let between = |low: f64, high: f64| {
            if low.is_finite() { low + (high - low) * (at - from) / (to - from) } else { low }
        };
        Some(Tried {
            value,
            error: between(below.error, above.error),
            nonzeros: between(below.nonzeros, above.nonzeros),
            ..above
        })
    }

    /// Whether one value is simply better than another. The other settings trade error for sparsity or for time.
    pub fn has_optimum(&self) -> bool {
        [&ETA.spec, &MU.spec, &ITERATIONS.spec, &Q.spec].contains(&self.spec)
    }

    /// Whether `tried` has a lower error than `error` by more than the choice of signals could explain.
    pub fn is_better(&self, tried: &Tried, error: f64) -> bool {
        tried.error < error * (1.0 - NOISE / (self.signals as f64).sqrt())
    }

    /// The number with the lowest error, if the setting has an optimum. N has none unless its largest value is worse.
    pub fn best(&self) -> Option<Tried> {
        // Each value picks other atoms for a few signals, which adds noise. A value is therefore judged with its
        // neighbours, except for η, whose best lies at the foot of a cliff.
        let error = |index: usize| self.tried[index.min(self.tried.len() - 1)].error;
        let smoothed = |index: usize| match *self.spec == ETA.spec {
            true => error(index),
            false => error(index.saturating_sub(1)) + 2.0 * error(index) + error(index + 1),
        };
        let best = self.tried
            [(0..self.tried.len()).min_by(|&one, &other| smoothed(one).total_cmp(&smoothed(other)))?];
        let is_only_more = *self.spec == ITERATIONS.spec && !self.is_better(&best, self.tried.last()?.error);
        (self.has_optimum() && best.error.is_finite() && !is_only_more).then_some(best)
    }

    /// For η, the largest value below the first at which a step raised the loss, if any did.
    pub fn largest_stable(&self) -> Option<Tried> {
        let unstable =
            self.tried.iter().position(|tried| !tried.is_stable).filter(|_| *self.spec == ETA.spec)?;
        Some(self.tried[unstable.checked_sub(1)?])
    }

    /// The value at which the mean number of non-zeros first crosses `wanted`, if it does.
    pub fn value_for_nonzeros(&self, wanted: f64) -> Option<Value> {
        let crosses = |[one, other]: &&[Tried; 2]| (one.nonzeros < wanted) != (other.nonzeros < wanted);
        let [one, other] = self.tried.array_windows().find(crosses)?;
        // The non-zeros follow a power of λ more nearly than a straight line.
        let [from, to, wanted] = [one.nonzeros, other.nonzeros, wanted].map(f64::ln_1p);
        let [start, end] = [one, other].map(|tried| self.span.share(tried.number()));
        Some(self.span.at(start + (end - start) * (wanted - from) / (to - from)))
    }
}
