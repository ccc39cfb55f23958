//! Iteratively reweighted least squares (IRLS) for an ℓq penalty, cut to the k largest coefficients.
//!
//! R. Chartrand and W. Yin (2008), "Iteratively reweighted algorithms for compressive sensing", IEEE International
//! Conference on Acoustics, Speech and Signal Processing (ICASSP).
//!
//! The objective is min Σ|zⱼ|^q subject to Dz = x, with 0 < q < 1. Each iteration replaces the penalty by a
//! weighted sum of squares, which is smoothed by ε. If ε falls before z has settled, z is caught in a local
//! minimum.
//!
//! ```text
//! x ← x/‖x‖, z ← 1, ε ← 1
//! repeat until the schedule ends:
//!     Q ← diag((z² + ε)^(1 − q/2))
//!     z ← QDᵀ(DQDᵀ + 10⁻⁵I)⁻¹x
//!     lower ε as the schedule says
//! keep the k largest coefficients, and multiply them by the original ‖x‖
//! ```
//!
//! | Symbol | Field of [`IrlsSolver`] |
//! |---|---|
//! | Dᵀ | `atoms` |
//! | x/‖x‖, ‖x‖ | `signal`, `signal_length` |
//! | z | `coefficients` |
//! | ε | `smoothing` |
//! | 1 − q/2 | `exponent` |
//! | the diagonal of Q | `weights()` |

use ndarray::{Array1, Array2, Axis, s};
use pulp::Simd;

use super::solver::{Entry, Event, NOISE, Signal, Solver, SolverState, Termination};
use crate::dictionary::Dictionary;
use crate::linalg::{self, Cholesky};
use crate::settings::{Range, Setting, Spec, Value, choices};

/// q, the exponent of IRLS's penalty.
pub static Q: Setting<f32> = Setting::new(Spec {
    key: "q",
    symbol: "q",
    name: "penalty exponent",
    meaning: "The q of IRLS's ℓq penalty: near 0 it counts non-zeros, and near 1 it is L1.",
    range: Range::Number { allowed: [0.001, 0.999], usual: [0.05, 0.95] },
    default: Value::Number(0.5),
});

choices! {
    /// How IRLS lowers its smoothing ε.
    Schedule {
        /// By a factor of ten whenever ‖Δz‖ < √ε/100 (Chartrand and Yin 2008).
        Adaptive = "adaptive",
        /// ε = 1/t at iteration t (Mou and Barbu 2018).
        Poster = "poster",
    }
}

/// Which schedule IRLS follows.
pub static SCHEDULE: Setting<Schedule> = Setting::new(Spec {
    key: "schedule",
    symbol: "",
    name: "smoothing schedule",
    meaning: "How IRLS lowers its smoothing ε: tenfold each time the code settles, which solves compressed sensing, or as 1/t, as in Mou and Barbu (2018).",
    range: Range::Choice(Schedule::NAMES),
    default: Value::Choice(Schedule::Adaptive.name()),
});

/// This is added to the diagonal of the linear system. It is so small that the system needs double precision.
const RIDGE: f64 = 1e-5;
/// The schedule of Mou and Barbu (2018) ends once ‖Δz‖² is below this, for a signal of unit length.
const SETTLED: f64 = 1e-6;
/// The adaptive schedule ends once ε is below this. It then blurs only coefficients under a thousandth of the signal.
const LEAST_SMOOTHING: f64 = 5e-7;

/// The state of IRLS on one signal.
pub struct IrlsSolver {
    /// The unit atoms, one in each row.
    atoms: Array2<f64>,
    /// DᵀD, if there are fewer atoms than samples. (DᵀD + 10⁻⁵Q⁻¹)z = Dᵀx then gives the same z from a smaller
    /// system.
    gram: Option<Array2<f64>>,
    /// How many coefficients are kept at the end.
    k: usize,
    /// 1 − q/2, the exponent in the weights.
    exponent: f64,
    /// How ε is lowered.
    schedule: Schedule,
    /// The solver gives up after this many iterations.
    most_iterations: usize,
    /// ε for the next iteration.
    smoothing: f64,
    /// The signal scaled to unit length, as a column.
    signal: Array2<f64>,
    /// ‖x‖ in standard units, by which the code is scaled back.
    signal_length: f64,
    /// Dᵀx. It is computed only if there is a `gram`.
    correlations: Array2<f64>,
    /// The code z, which is dense until it is cut to k.
    coefficients: Array1<f64>,
    /// The number of iterations done.
    iteration: usize,
    /// Whether the schedule has ended.
    settled: bool,
}

impl IrlsSolver {
    pub fn new(
        dictionary: &Dictionary,
        k: usize,
        q: f32,
        schedule: Schedule,
        most_iterations: usize,
    ) -> Self {
        let (count, length) = dictionary.atoms().dim();
        let atoms = dictionary.unit.top(count).slice(s![.., ..length]).mapv(f64::from);
        Self {
            gram: (count < length).then(|| atoms.dot(&atoms.t())),
            atoms,
            k,
            exponent: 1.0 - f64::from(q) / 2.0,
            schedule,
            most_iterations,
            smoothing: 1.0,
            signal: Array2::zeros((length, 1)),
            signal_length: 0.0,
            correlations: Array2::zeros((count, 1)),
            coefficients: Array1::zeros(count),
            iteration: 0,
            settled: false,
        }
    }

    /// The diagonal of Q.
    fn weights(&self) -> Array1<f64> {
        self.coefficients.mapv(|value| (value * value + self.smoothing).powf(self.exponent))
    }

    /// Solves for the next z. Returns `None` if the system is not positive definite in double precision.
    fn reweighted(&self) -> Option<Array1<f64>> {
        let weights = self.weights();
        if let Some(gram) = &self.gram {
            let mut system = gram.clone();
            system.diag_mut().zip_mut_with(&weights, |entry, weight| *entry += RIDGE / weight);
            let solved = Cholesky::of(system.view())?.solve(self.correlations.view());
            return Some(solved.remove_axis(Axis(1)));
        }
        let weighted = &self.atoms * &weights.insert_axis(Axis(1));
        let mut system = Array2::zeros((self.signal.len(), self.signal.len()));
        linalg::product(system.view_mut(), self.atoms.t(), weighted.view());
        system.diag_mut().mapv_inplace(|entry| entry + RIDGE);
        Some(weighted.dot(&Cholesky::of(system.view())?.solve(self.signal.view()).column(0)))
    }
}

impl Solver for IrlsSolver {
    const STEPS_BETWEEN_CHECKS: usize = 1;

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
        self.coefficients.fill(1.0);
        self.iteration = 0;
        self.smoothing = 1.0;
    }

    fn step<S: Simd>(&mut self, _: S) -> Option<Event> {
        if self.settled || self.iteration == self.most_iterations {
            return None;
        }
        self.iteration += 1;
        let coefficients = self.reweighted()?;
        let squared_change = (&coefficients - &self.coefficients).pow2().sum();
        match self.schedule {
            Schedule::Adaptive if squared_change < 1e-4 * self.smoothing => {
                self.smoothing /= 10.0;
                self.settled = self.smoothing < LEAST_SMOOTHING;
            }
            Schedule::Adaptive => {}
            Schedule::Poster => {
                self.smoothing = 1.0 / (self.iteration + 1) as f64;
                self.settled = squared_change < SETTLED;
            }
        }
        self.coefficients = coefficients;
        Some(Event::Iterated(self.coefficients.len()))
    }

    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        code.extend(
            (0..).zip(&self.coefficients).map(|(atom, value)| (atom, (value * self.signal_length) as f32)),
        );
        // Before the first iteration the code is empty: the initial z = 1 serves only to make the first weights
        // equal.
        code.retain(|(_, value)| value.abs() > NOISE && self.iteration > 0);
        code.sort_by(|one, other| other.1.abs().total_cmp(&one.1.abs()));
        code.truncate(self.k);
    }

    fn solver_state(&self) -> SolverState {
        SolverState::Weights(self.weights().iter().map(|&weight| weight as f32).collect())
    }

    fn termination(&self, _: usize) -> Termination {
        if self.settled { Termination::Converged } else { Termination::NotConverged }
    }
}
