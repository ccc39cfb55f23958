//! The greedy pursuits: min ‖x − Dz‖² with ‖z‖₀ ≤ k, one atom at a time, refitting all after each.
//! OMP (Pati et al. 1993) picks the largest correlation; ORMP (Natarajan 1995), the largest gain.

use pulp::Simd;

use super::projection::{Pick, Projection};
use super::solver::{Entry, Event, Signal, Signs, Solver, Termination};
use crate::model::Dictionary;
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

/// The running error is a difference of energies, and so is only this sure.
const ERROR_ROUNDING: f32 = 2e-6;

pub struct OmpSolver<'a> {
    fit: Projection<'a>,
    max_error: f32,
    /// The squared error bound for this signal.
    bound: f32,
    next: Option<usize>,
    steps_left: usize,
}

impl<'a> OmpSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, k: usize, max_error: f32, pick: Pick, signs: Signs) -> Self {
        Self {
            fit: Projection::new(dictionary, k, pick, signs),
            max_error,
            bound: 0.0,
            next: None,
            steps_left: 0,
        }
    }

    fn is_within_bound(&self) -> bool {
        let doubt = if self.fit.basis.len() == 0 { 0.0 } else { ERROR_ROUNDING };
        self.fit.error.max(0.0) + doubt <= self.bound
    }
}

impl Solver for OmpSolver<'_> {
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]) {
        self.fit.start(&signals[0]);
        self.bound = signals[0].standard(self.max_error).powi(2);
        self.next = Some(self.fit.most_correlated(simd).0);
        // Dependent atoms, and atoms that a positive fit drops again, use up steps too.
        self.steps_left = 4 * self.fit.basis.room() + self.fit.basis.split();
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        while self.steps_left > 0 && self.fit.basis.room() > 0 && !self.is_within_bound() {
            let atom = self.next.filter(|&atom| self.fit.helps(atom))?;
            self.steps_left -= 1;
            self.next = self.fit.add_or_finish(simd, atom).map(|(next, _)| next);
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
        let missed = self.max_error > 0.0 && self.fit.error > self.bound + ERROR_ROUNDING;
        if missed { Termination::NotConverged } else { self.fit.basis.termination() }
    }
}
