//! The lasso, min ½‖x − Dz‖² + λ‖z‖₁, by feature-sign search (Lee, Battle, Raina and Ng 2006):
//! guess the signs, solve the quadratic that they give, and search the line towards its answer.

use pulp::Simd;

use super::signed_set::{Rule, SignedSet};
use super::solver::{Entry, Event, NOISE, Signal, Signs, Solver, SolverState, Termination};
use crate::linalg::{Lanes, Vector};
use crate::model::Dictionary;

/// Scores an atom by how far its correlation lies outside the band.
#[derive(Clone, Copy)]
struct Violation {
    level: f32,
    signs: Signs,
}

impl Rule for Violation {
    #[inline(always)]
    fn score<S: Simd>(self, simd: S, fitted: Vector<S>, tilt: Vector<S>, cost: Vector<S>) -> Vector<S> {
        let pull = tilt.mul_add(simd.splat(self.level), fitted) & self.signs.mask(simd);
        cost.mul_add(simd.splat(-self.level), pull)
    }
}

pub struct FeatureSignSolver<'a> {
    dictionary: &'a Dictionary,
    set: SignedSet<'a>,
    lambda: f32,
    rule: Violation,
    /// The code, and the way from it to the quadratic's answer, by slot.
    values: Vec<f32>,
    direction: Vec<f32>,
    /// Where on that way each coefficient passes zero.
    crossings: Vec<(f32, usize)>,
    /// The worst violator at the quadratic's answer, if known.
    next: Option<(usize, f32)>,
    /// A violator that depended on the set, its sign and its value: it takes the slot just freed.
    waiting: Option<(usize, f32, f32)>,
    steps_left: usize,
    arrived: bool,
}

impl<'a> FeatureSignSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, lambda: f32, signs: Signs) -> Self {
        Self {
            dictionary,
            set: SignedSet::new(dictionary, usize::MAX, &dictionary.inverse_lengths),
            lambda,
            rule: Violation { level: 0.0, signs },
            values: Vec::new(),
            direction: Vec::new(),
            crossings: Vec::new(),
            next: None,
            waiting: None,
            steps_left: 0,
            arrived: false,
        }
    }

    /// Moves to the best point on the way to the quadratic's answer. Returns `None` if that is the
    /// answer itself with the signs as guessed.
    #[inline(always)]
    fn search_line<S: Simd>(&mut self, simd: S) -> Option<Event> {
        self.direction.clear();
        self.crossings.clear();
        for (slot, &value) in self.values.iter().enumerate() {
            let answer = self.set.coefficient(slot, self.rule.level);
            self.direction.push(answer - value);
            if answer * self.set.signs[slot] < 0.0 {
                self.crossings.push((value.abs() / (value.abs() + answer.abs()), slot));
            }
        }
        self.crossings.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        let passed =
            if !self.crossings.is_empty() && self.rule.signs == Signs::Any { self.best_stop() } else { 0 };
        let stop = self.crossings.get(passed).copied();
        self.advance(stop.map_or(1.0, |(share, _)| share));
        for index in 0..passed {
            self.set.flip(simd, self.crossings[index].1);
            self.next = None;
        }
        match stop {
            Some((_, slot)) => Some(self.leave(simd, slot)),
            None => (passed > 0).then_some(Event::Iterated(self.values.len())),
        }
    }

    /// How many crossings lie before the one, or the end, with the lowest objective.
    fn best_stop(&self) -> usize {
        let atoms = &self.set.basis.atoms;
        let along = |row: &[f32]| -> f32 {
            atoms.iter().zip(&self.direction).map(|(&atom, part)| row[atom as usize] * part).sum()
        };
        let rows = atoms.iter().map(|&atom| self.dictionary.gram.row(atom as usize));
        let curvature: f32 = rows.zip(&self.direction).map(|(row, part)| along(row) * part).sum();
        // Each sign that has turned out wrong adds a ramp to the guessed quadratic.
        let objective = |passed: usize| -> f32 {
            let share = self.crossings.get(passed).map_or(1.0, |&(share, _)| share);
            let ramps = self.crossings[..passed].iter().map(|&(from, slot)| {
                (share - from) * self.direction[slot].abs() * self.set.costs[atoms[slot] as usize]
            });
            0.5 * curvature * (1.0 - share).powi(2) + 2.0 * self.rule.level * ramps.sum::<f32>()
        };
        (0..=self.crossings.len())
            .min_by(|&one, &other| objective(one).total_cmp(&objective(other)))
            .unwrap_or(0)
    }

    fn advance(&mut self, share: f32) {
        for (value, part) in self.values.iter_mut().zip(&self.direction) {
            *value += share * part;
        }
    }

    #[inline(always)]
    fn leave<S: Simd>(&mut self, simd: S, slot: usize) -> Event {
        self.values.swap_remove(slot);
        self.next = None;
        Event::Left(self.set.leave(simd, slot))
    }

    /// A violator that depends on the set can grow at the others' expense without changing the fit.
    /// Returns the slot that this empties first, and the violator's size then.
    fn trade(&mut self, sign: f32) -> Option<(usize, f32)> {
        self.direction.clear();
        self.direction.extend(self.set.basis.refused_recipe().iter().map(|weight| sign * weight));
        let shrinking =
            (0..self.values.len()).filter(|&slot| self.direction[slot] * self.set.signs[slot] < -1e-4);
        let sizes = shrinking.map(|slot| (slot, (self.values[slot] / self.direction[slot]).abs()));
        let (slot, size) = sizes.min_by(|one, other| one.1.total_cmp(&other.1))?;
        self.advance(size);
        Some((slot, size))
    }
}

impl Solver for FeatureSignSolver<'_> {
    #[inline(always)]
    fn start<S: Simd>(&mut self, _: S, signals: &[Signal<'_>]) {
        self.set.start(&signals[0]);
        // Never quite zero, which would turn the infinite cost of a chosen atom into NaN.
        self.rule.level = signals[0].standard(self.lambda).max(f32::MIN_POSITIVE);
        self.values.clear();
        (self.next, self.waiting, self.arrived) = (None, None, false);
        self.steps_left = self.set.step_limit();
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        while self.steps_left > 0 && !self.arrived {
            self.steps_left -= 1;
            let (atom, sign, value) = match self.waiting.take() {
                Some(waiting) => waiting,
                None => {
                    if let Some(event) = self.search_line(simd) {
                        return Some(event);
                    }
                    let (atom, violation) = match self.next {
                        Some(next) => next,
                        None => self.set.best(simd, self.rule),
                    };
                    if violation <= 4.0 * NOISE {
                        self.arrived = true;
                        return Some(Event::Arrived);
                    }
                    (atom, self.set.residual(atom, self.rule.level).signum(), 0.0)
                }
            };
            self.next = self.set.enter(simd, atom, sign, self.rule);
            if self.next.is_some() {
                self.values.push(value);
                return Some(Event::Entered(atom));
            }
            if let Some((slot, size)) = self.trade(sign) {
                self.waiting = Some((atom, sign, value + sign * size));
                return Some(self.leave(simd, slot));
            }
            self.set.bar(atom);
        }
        None
    }

    #[inline(always)]
    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        code.extend(self.set.basis.atoms.iter().copied().zip(self.values.iter().copied()));
    }

    fn solver_state(&self) -> SolverState {
        SolverState::Signs(
            self.set
                .basis
                .atoms
                .iter()
                .zip(&*self.set.signs)
                .map(|(&atom, &sign)| (atom as usize, sign))
                .collect(),
        )
    }

    fn termination(&self, _: usize) -> Termination {
        self.set.termination(self.steps_left)
    }
}
