//! Orthogonal matching pursuit (OMP), and its variant order-recursive matching pursuit (ORMP).
//!
//! OMP: Y. C. Pati, R. Rezaiifar and P. S. Krishnaprasad (1993), "Orthogonal matching pursuit: recursive function
//! approximation with applications to wavelet decomposition", 27th Asilomar Conference on Signals, Systems and
//! Computers.
//!
//! ORMP, also called orthogonal least squares: B. K. Natarajan (1995), "Sparse approximate solutions to linear
//! systems", *SIAM Journal on Computing* 24(2).
//!
//! Both are greedy methods for min ‖x − Dz‖² subject to ‖z‖₀ ≤ k.
//!
//! ```text
//! S ← ∅, r ← x
//! while |S| < k and ‖r‖ > ε:
//!     c ← Dᵀr
//!     j ← argmax |cⱼ|          for OMP
//!     j ← argmax cⱼ²/wⱼ        for ORMP, where wⱼ is atom j's squared distance from the span of S
//!     S ← S ∪ {j}
//!     z ← the least-squares fit of x on S, and r ← x − Dz
//! ```
//!
//! | Symbol | Field of [`OmpSolver`] |
//! |---|---|
//! | S | `fit.basis.atoms` |
//! | c, and −z after it | `fit.residual` |
//! | w | `fit.squared_distances` |
//! | ‖r‖² | `fit.error` |
//! | ε, ε² | `max_error`, `squared_error_bound` |
//! | j | `next_atom` |
//!
//! The residual itself is never formed. [`Projection`] updates c, w and z from the Gram matrix, and finds the next
//! j in the same pass.

use pulp::Simd;

use super::projection::{Pick, Projection};
use super::solver::{Entry, Event, Signal, Signs, Solver, Termination};
use crate::dictionary::Dictionary;
use crate::settings::{Range, Setting, Spec, Value};

/// The residual length at which a pursuit stops.
pub static MAX_ERROR: Setting<f32> = Setting::new(Spec {
    key: "max-error",
    symbol: "",
    name: "error bound",
    meaning: "Stop once ‖x − Dz‖ is at most this; k then limits the code only if it was chosen. 0 is no bound.",
    range: Range::Amplitude { usual: [0.0, 8.0] },
    default: Value::Number(0.0),
});

/// The rounding error of the running ‖r‖², which is found by subtracting gains from ‖x‖².
const ERROR_ROUNDING: f32 = 2e-6;

/// The state of OMP or ORMP on one signal.
pub struct OmpSolver<'a> {
    /// The support so far, and the least-squares fit on it.
    fit: Projection<'a>,
    /// The bound ε on ‖r‖, in the units that were given. Zero means no bound.
    max_error: f32,
    /// ε², in this signal's standard units.
    squared_error_bound: f32,
    /// The atom to add next, or `None` once the support is complete.
    next_atom: Option<usize>,
    /// How many more atoms may be tried. The limit keeps rounding from causing an endless loop.
    steps_left: usize,
}

impl<'a> OmpSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, k: usize, max_error: f32, pick: Pick, signs: Signs) -> Self {
        Self {
            fit: Projection::new(dictionary, k, pick, signs),
            max_error,
            squared_error_bound: 0.0,
            next_atom: None,
            steps_left: 0,
        }
    }

    /// Whether the error bound is met, even allowing for rounding.
    fn is_within_bound(&self) -> bool {
        let margin = if self.fit.basis.len() == 0 { 0.0 } else { ERROR_ROUNDING };
        self.fit.error.max(0.0) + margin <= self.squared_error_bound
    }
}

impl Solver for OmpSolver<'_> {
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]) {
        self.fit.start(&signals[0]);
        self.squared_error_bound = signals[0].standard(self.max_error).powi(2);
        self.next_atom = Some(self.fit.most_correlated(simd).0);
        // The limit is well above k, because dependent atoms and atoms that a non-negative fit drops use up steps
        // too.
        self.steps_left = 4 * self.fit.basis.free_slots() + self.fit.basis.split();
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        while self.steps_left > 0 && self.fit.basis.free_slots() > 0 && !self.is_within_bound() {
            let atom = self.next_atom.filter(|&atom| self.fit.helps(atom))?;
            self.steps_left -= 1;
            self.next_atom = self.fit.add_or_finish(simd, atom).map(|(next, _)| next);
            // If the atom was rejected or dropped again, the loop tries the next one.
            if self.fit.basis.atoms.iter().rev().any(|&chosen| chosen as usize == atom) {
                return Some(Event::Entered(atom));
            }
        }
        None
    }

    #[inline(always)]
    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        self.fit.code(code);
    }

    fn termination(&self, _: usize) -> Termination {
        let missed = self.max_error > 0.0 && self.fit.error > self.squared_error_bound + ERROR_ROUNDING;
        if missed { Termination::NotConverged } else { self.fit.basis.termination() }
    }
}
