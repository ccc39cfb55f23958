//! An ℓq penalty by iteratively reweighted least squares (Chartrand and Yin 2008), cut to the k
//! largest coefficients: z ← Q Dᵀ(D Q Dᵀ + εI)⁻¹ x, with Q = diag((z² + 1/t)^(1 − q/2)) at step t.

use ndarray::{Array1, Array2, Axis, s};
use pulp::Simd;

use super::solver::{Entry, Event, Insight, NOISE, Signal, Solver, Verdict};
use crate::linalg::{self, Factor};
use crate::model::Dictionary;
use crate::settings::{Range, Setting, Spec, Value};

/// q, the exponent of IRLS's penalty.
pub static Q: Setting<f32> = Setting::new(Spec {
    key: "q",
    symbol: "q",
    name: "penalty exponent",
    meaning: "The q of IRLS's ℓq penalty: near 0 it counts non-zeros, and near 1 it is L1.",
    range: Range::Number { allowed: [0.001, 0.999], usual: [0.05, 0.95] },
    default: Value::Number(0.5),
});

/// ε. It makes the system too ill-conditioned for single precision.
const RIDGE: f64 = 1e-5;
/// The squared change in z, for a signal of unit length, at which it has settled.
const SETTLED: f64 = 1e-6;

pub struct Irls {
    atoms: Array2<f64>,
    /// DᵀD, kept if it is the smaller system: (DᵀD + εQ⁻¹) z = Dᵀx is the same update.
    gram: Option<Array2<f64>>,
    k: usize,
    exponent: f64,
    most_iterations: usize,
    /// Of unit length, as a column.
    signal: Array2<f64>,
    signal_length: f64,
    /// Dᵀx, where DᵀD is kept.
    correlations: Array2<f64>,
    values: Array1<f64>,
    iteration: usize,
    settled: bool,
}

impl Irls {
    pub fn new(dictionary: &Dictionary, k: usize, q: f32, most_iterations: usize) -> Self {
        let (count, length) = dictionary.atoms().dim();
        let atoms = dictionary.unit.top(count).slice(s![.., ..length]).mapv(f64::from);
        Self {
            gram: (count < length).then(|| atoms.dot(&atoms.t())),
            atoms,
            k,
            exponent: 1.0 - f64::from(q) / 2.0,
            most_iterations,
            signal: Array2::zeros((length, 1)),
            signal_length: 0.0,
            correlations: Array2::zeros((count, 1)),
            values: Array1::zeros(count),
            iteration: 0,
            settled: false,
        }
    }

    fn weights(&self, iteration: usize) -> Array1<f64> {
        self.values.mapv(|value| (value * value + 1.0 / iteration as f64).powf(self.exponent))
    }

    fn reweighted(&self) -> Option<Array1<f64>> {
        let weights = self.weights(self.iteration);
        if let Some(gram) = &self.gram {
            let mut system = gram.clone();
            system.diag_mut().zip_mut_with(&weights, |entry, weight| *entry += RIDGE / weight);
            let solved = Factor::of(system.view())?.solve(self.correlations.view());
            return Some(solved.remove_axis(Axis(1)));
        }
        let weighted = &self.atoms * &weights.insert_axis(Axis(1));
        let mut system = Array2::zeros((self.signal.len(), self.signal.len()));
        linalg::product(system.view_mut(), self.atoms.t(), weighted.view());
        system.diag_mut().mapv_inplace(|entry| entry + RIDGE);
        Some(weighted.dot(&Factor::of(system.view())?.solve(self.signal.view()).column(0)))
    }
}

impl Solver for Irls {
    fn start<S: Simd>(&mut self, _: S, signals: &[Signal<'_>]) {
        let signal = &signals[0];
        self.signal_length = f64::from(signal.energy).sqrt();
        self.settled = signal.energy == 0.0;
        for (unit, &sample) in self.signal.iter_mut().zip(signal.samples) {
            *unit = f64::from(sample * signal.scale) / self.signal_length;
        }
        if self.gram.is_some() {
            linalg::product(self.correlations.view_mut(), self.atoms.view(), self.signal.view());
        }
        self.values.fill(1.0);
        self.iteration = 0;
    }

    fn step<S: Simd>(&mut self, _: S) -> Option<Event> {
        if self.settled || self.iteration == self.most_iterations {
            return None;
        }
        self.iteration += 1;
        let values = self.reweighted()?;
        self.settled = (&values - &self.values).pow2().sum() < SETTLED;
        self.values = values;
        Some(Event::Iterated(self.values.len()))
    }

    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        code.extend((0..).zip(&self.values).map(|(atom, value)| (atom, (value * self.signal_length) as f32)));
        // The ones that it starts from only make the first weights equal.
        code.retain(|(_, value)| value.abs() > NOISE && self.iteration > 0);
        code.sort_by(|one, other| other.1.abs().total_cmp(&one.1.abs()));
        code.truncate(self.k);
    }

    fn insight(&self) -> Insight {
        Insight::Weights(self.weights(self.iteration + 1).iter().map(|&weight| weight as f32).collect())
    }

    fn verdict(&self, _: usize) -> Verdict {
        if self.settled { Verdict::Solved } else { Verdict::Short }
    }
}
