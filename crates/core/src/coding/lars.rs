//! The lasso, min ½‖x − Dz‖² + λ‖z‖₁, by following its piecewise linear path from z = 0 as the
//! penalty falls (Osborne et al. 2000; Efron et al. 2004). `lars` is the same path cut at k atoms.
//!
//! Each breakpoint is computed afresh from the end of its segment, not by adding up step lengths,
//! so errors do not build up along the path, and ties are simply steps of length zero.

use pulp::Simd;

use super::signed_set::{Rule, SignedSet};
use super::solver::{Entry, Event, NOISE, Signal, Signs, Solver, Termination};
use crate::linalg::{Argmax, Lanes, Vector, vector_count};
use crate::model::Dictionary;

/// Stands in for a rate of zero or less, which only a tie or rounding gives: the event is due now.
const SLOWEST: f32 = 1e-30;

/// Scores an atom by the penalty at which its correlation meets the band.
#[derive(Clone, Copy)]
struct EntryLevel(Signs);

impl Rule for EntryLevel {
    #[inline(always)]
    fn score<S: Simd>(self, simd: S, fitted: Vector<S>, tilt: Vector<S>, cost: Vector<S>) -> Vector<S> {
        let closing_rate = (cost - (tilt ^ fitted.sign_bit())).max(simd.splat(SLOWEST));
        ((fitted & self.0.mask(simd)) - simd.splat(NOISE)) / closing_rate
    }
}

pub struct LarsSolver<'a> {
    set: SignedSet<'a>,
    rule: EntryLevel,
    lambda: f32,
    /// Where the path ends for this signal, and where it is now.
    target: f32,
    level: f32,
    next: (usize, f32),
    steps_left: usize,
    arrived: bool,
}

impl<'a> LarsSolver<'a> {
    /// Stops at `lambda`, or where an atom beyond `most_atoms` would enter.
    pub fn new(
        dictionary: &'a Dictionary,
        lambda: f32,
        most_atoms: usize,
        costs: &'a [f32],
        signs: Signs,
    ) -> Self {
        let set = SignedSet::new(dictionary, most_atoms, costs);
        Self {
            set,
            rule: EntryLevel(signs),
            lambda,
            target: 0.0,
            level: 0.0,
            next: (0, 0.0),
            steps_left: 0,
            arrived: false,
        }
    }

    /// The slot whose coefficient reaches zero first, and the penalty at which it does.
    #[inline(always)]
    fn first_to_leave<S: Simd>(&self, simd: S) -> (usize, f32) {
        let recipes = self.set.basis.split()..self.set.basis.live();
        let (fitted, tilt) = (&self.set.fitted[recipes.clone()], &self.set.tilt[recipes]);
        let mut first = Argmax::new(simd);
        for at in 0..vector_count::<S>(fitted.len()) {
            let sign = simd.load(&self.set.signs, at).sign_bit();
            let closing_rate = (simd.load(tilt, at) ^ sign ^ simd.splat(-0.0)).max(simd.splat(SLOWEST));
            first.offer((simd.load(fitted, at) ^ sign) / closing_rate);
        }
        first.finish()
    }
}

impl Solver for LarsSolver<'_> {
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]) {
        self.set.start(&signals[0]);
        self.target = signals[0].standard(self.lambda);
        (self.level, self.arrived) = (f32::MAX, false);
        self.next = self.set.best(simd, self.rule);
        self.steps_left = self.set.step_limit();
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        while self.steps_left > 0 && !self.arrived {
            self.steps_left -= 1;
            let ((atom, enters_at), (slot, leaves_at)) = (self.next, self.first_to_leave(simd));
            if enters_at.max(leaves_at).min(self.level) <= self.target {
                (self.level, self.arrived) = (self.target, true);
                return Some(Event::Arrived);
            }
            if leaves_at >= enters_at {
                self.level = self.level.min(leaves_at);
                let atom = self.set.leave(simd, slot);
                self.next = self.set.best(simd, self.rule);
                return Some(Event::Left(atom));
            }
            let fitted = self.set.fitted[atom];
            let exactly_at = enters_at * (fitted.abs() / (fitted.abs() - NOISE));
            if self.set.basis.room() == 0 && !self.set.spans_everything() {
                (self.level, self.arrived) = (self.level.min(exactly_at), true);
                return Some(Event::Arrived);
            }
            if let Some(next) = self.set.enter(simd, atom, fitted.signum(), self.rule) {
                (self.level, self.next) = (self.level.min(exactly_at), next);
                return Some(Event::Entered(atom));
            }
            self.set.bar(atom);
            self.next = self.set.best(simd, self.rule);
        }
        None
    }

    #[inline(always)]
    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        code.extend(self.set.basis.atoms.iter().enumerate().map(|(slot, &atom)| {
            let value = self.set.coefficient(slot, self.level);
            (atom, if value * self.set.signs[slot] > 0.0 { value } else { 0.0 })
        }));
    }

    fn termination(&self, _: usize) -> Termination {
        self.set.termination(self.steps_left)
    }
}
