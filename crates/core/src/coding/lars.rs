//! Least angle regression (LARS) with the lasso modification, also called the homotopy method.
//!
//! B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004), "Least angle regression", *Annals of Statistics*
//! 32(2).
//!
//! M. R. Osborne, B. Presnell and B. A. Turlach (2000), "A new approach to variable selection in least squares
//! problems", *IMA Journal of Numerical Analysis* 20(3).
//!
//! The minimum of ½‖x − Dz‖² + λ‖z‖₁ is piecewise linear in λ. The solver follows that path from z = 0 as λ falls.
//! The `lasso` method stops at the λ that was asked for, and `lars` stops where atom k + 1 would enter.
//!
//! ```text
//! S ← ∅, λ ← ∞
//! repeat:
//!     on S with signs s, the residual is r(λ) = r₀ + λu, and z(λ) is linear too
//!     λ_in  ← the largest λ at which an inactive atom j has |dⱼᵀr(λ)| = λ
//!     λ_out ← the largest λ at which an active coefficient zᵢ(λ) reaches zero
//!     if max(λ_in, λ_out) ≤ λ_end:  λ ← λ_end, and stop
//!     else if λ_out ≥ λ_in:         λ ← λ_out, and i leaves S
//!     else:                         λ ← λ_in, and stop if |S| = k; or else j enters S with the sign of dⱼᵀr₀
//! ```
//!
//! | Symbol | Field of [`LarsSolver`] |
//! |---|---|
//! | S, s | `set.basis.atoms`, `set.signs` |
//! | r₀, the least-squares residual on S | `set.ls_residual` |
//! | u, the equiangular direction | `set.equiangular` |
//! | λ, λ_end | `path_lambda`, `final_lambda` |
//! | j, λ_in | `next_to_enter` |
//!
//! Each breakpoint is computed from r₀ and u, and not by adding up step lengths. Errors therefore do not build up
//! along the path, and ties are simply steps of length zero.

use pulp::Simd;

use super::signed_set::{EntryRule, SignedSet};
use super::solver::{Entry, Event, NOISE, Signal, Signs, Solver, Termination};
use crate::dictionary::Dictionary;
use crate::linalg::{Argmax, Lanes, Vector, vector_count};

/// This replaces a rate of zero or less, which only a tie or rounding gives. The breakpoint then comes out so large
/// that it is taken at once.
const SMALLEST_RATE: f32 = 1e-30;

/// Scores an inactive atom by the λ at which it would enter, where its correlation with the residual reaches ±λ.
/// [`NOISE`] is taken off the correlation, so that rounding error alone never brings an atom in.
#[derive(Clone, Copy)]
struct EntryLambda(Signs);

impl EntryRule for EntryLambda {
    #[inline(always)]
    fn score<S: Simd>(
        self,
        simd: S,
        ls_residual: Vector<S>,
        equiangular: Vector<S>,
        l1_weight: Vector<S>,
    ) -> Vector<S> {
        let closing_rate =
            (l1_weight - (equiangular ^ ls_residual.sign_bit())).max(simd.splat(SMALLEST_RATE));
        ((ls_residual & self.0.mask(simd)) - simd.splat(NOISE)) / closing_rate
    }
}

/// The state of LARS on one signal.
pub struct LarsSolver<'a> {
    /// The active atoms and their signs, which fix the current segment of the path.
    set: SignedSet<'a>,
    /// The rule that finds the next atom to enter.
    rule: EntryLambda,
    /// The λ at which to stop, in the units that were given.
    lambda: f32,
    /// The λ at which to stop, in this signal's standard units.
    final_lambda: f32,
    /// The λ that the path has come down to.
    path_lambda: f32,
    /// The next atom to enter, and the λ at which it does.
    next_to_enter: (usize, f32),
    /// How many more steps may be taken. The limit ends a cycle that rounding has caused.
    steps_left: usize,
    /// Whether the end of the path has been reached.
    is_finished: bool,
}

impl<'a> LarsSolver<'a> {
    /// Makes a solver that stops at `lambda`, or where an atom beyond `most_atoms` would enter.
    pub fn new(
        dictionary: &'a Dictionary,
        lambda: f32,
        most_atoms: usize,
        l1_weights: &'a [f32],
        signs: Signs,
    ) -> Self {
        let set = SignedSet::new(dictionary, most_atoms, l1_weights);
        Self {
            set,
            rule: EntryLambda(signs),
            lambda,
            final_lambda: 0.0,
            path_lambda: 0.0,
            next_to_enter: (0, 0.0),
            steps_left: 0,
            is_finished: false,
        }
    }

    /// The slot whose coefficient reaches zero first as λ falls, and the λ at which it does.
    #[inline(always)]
    fn first_to_leave<S: Simd>(&self, simd: S) -> (usize, f32) {
        let factor_columns = self.set.basis.split()..self.set.basis.used_width();
        let ls_residual = &self.set.ls_residual[factor_columns.clone()];
        let equiangular = &self.set.equiangular[factor_columns];
        let mut first = Argmax::new(simd);
        for at in 0..vector_count::<S>(ls_residual.len()) {
            let sign = simd.load(&self.set.signs, at).sign_bit();
            let closing_rate =
                (simd.load(equiangular, at) ^ sign ^ simd.splat(-0.0)).max(simd.splat(SMALLEST_RATE));
            first.offer((simd.load(ls_residual, at) ^ sign) / closing_rate);
        }
        first.finish()
    }
}

impl Solver for LarsSolver<'_> {
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]) {
        self.set.start(&signals[0]);
        self.final_lambda = signals[0].standard(self.lambda);
        self.path_lambda = f32::MAX;
        self.is_finished = false;
        self.next_to_enter = self.set.argmax(simd, self.rule);
        self.steps_left = self.set.step_limit();
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        while self.steps_left > 0 && !self.is_finished {
            self.steps_left -= 1;
            let (atom, enters_at) = self.next_to_enter;
            let (slot, leaves_at) = self.first_to_leave(simd);
            if enters_at.max(leaves_at).min(self.path_lambda) <= self.final_lambda {
                self.path_lambda = self.final_lambda;
                self.is_finished = true;
                return Some(Event::Arrived);
            }
            if leaves_at >= enters_at {
                self.path_lambda = self.path_lambda.min(leaves_at);
                let atom = self.set.leave(simd, slot);
                self.next_to_enter = self.set.argmax(simd, self.rule);
                return Some(Event::Left(atom));
            }
            let correlation = self.set.ls_residual[atom];
            // This undoes the margin for noise that the rule took off.
            let exactly_at = enters_at * (correlation.abs() / (correlation.abs() - NOISE));
            if self.set.basis.free_slots() == 0 && !self.set.spans_everything() {
                self.path_lambda = self.path_lambda.min(exactly_at);
                self.is_finished = true;
                return Some(Event::Arrived);
            }
            if let Some(next_to_enter) = self.set.enter(simd, atom, correlation.signum(), self.rule) {
                self.path_lambda = self.path_lambda.min(exactly_at);
                self.next_to_enter = next_to_enter;
                return Some(Event::Entered(atom));
            }
            // The atom depends on the active ones, so the path goes on without it.
            self.set.exclude(atom);
            self.next_to_enter = self.set.argmax(simd, self.rule);
        }
        None
    }

    #[inline(always)]
    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        code.extend(self.set.basis.atoms.iter().enumerate().map(|(slot, &atom)| {
            let value = self.set.coefficient(slot, self.path_lambda);
            // At a breakpoint, rounding can leave a coefficient just on the wrong side of zero.
            (atom, if value * self.set.signs[slot] > 0.0 { value } else { 0.0 })
        }));
    }

    fn termination(&self, _: usize) -> Termination {
        self.set.termination(self.steps_left)
    }
}
