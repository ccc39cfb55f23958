//! Feature-sign search, an active-set method for the lasso.
//!
//! H. Lee, A. Battle, R. Raina and A. Y. Ng (2006), "Efficient sparse coding algorithms", *Advances in Neural
//! Information Processing Systems* 19, Algorithm 1.
//!
//! The objective is ½‖x − Dz‖² + λ‖z‖₁. Once the signs s of the coefficients are guessed, ‖z‖₁ is sᵀz, and the
//! objective is a quadratic that can be minimised exactly.
//!
//! ```text
//! S ← ∅, z ← 0
//! repeat:
//!     ẑ ← (D_SᵀD_S)⁻¹(D_Sᵀx − λs), the minimum of the quadratic
//!     move z to the best of ẑ and the points on the way to it where a coefficient crosses zero
//!     drop a coefficient that is now zero from S, and set s ← sign z
//!     if ẑ had the signs that were guessed:
//!         j ← the inactive atom with the largest violation |dⱼᵀr| − λ, where r = x − Dz
//!         stop if that is not positive
//!         j enters S, with sⱼ ← sign dⱼᵀr
//! ```
//!
//! | Symbol | Field of [`FeatureSignSolver`] |
//! |---|---|
//! | S, s | `set.basis.atoms`, `set.signs` |
//! | z on S | `coefficients` |
//! | ẑ − z | `direction` |
//! | λ | `rule.lambda` |
//! | j and its violation | `worst_violator` |

use pulp::Simd;

use super::signed_set::{EntryRule, SignedSet};
use super::solver::{Entry, Event, NOISE, Signal, Signs, Solver, SolverState, Termination};
use crate::dictionary::Dictionary;
use crate::linalg::{Lanes, Vector};

/// Scores an inactive atom by its KKT violation: how far its correlation with the residual exceeds λ in magnitude.
#[derive(Clone, Copy)]
struct Violation {
    /// λ, in the signal's standard units.
    lambda: f32,
    /// Whether coefficients may be negative.
    signs: Signs,
}

impl EntryRule for Violation {
    #[inline(always)]
    fn score<S: Simd>(
        self,
        simd: S,
        ls_residual: Vector<S>,
        equiangular: Vector<S>,
        l1_weight: Vector<S>,
    ) -> Vector<S> {
        let magnitude = equiangular.mul_add(simd.splat(self.lambda), ls_residual) & self.signs.mask(simd);
        l1_weight.mul_add(simd.splat(-self.lambda), magnitude)
    }
}

/// The state of feature-sign search on one signal.
pub struct FeatureSignSolver<'a> {
    /// The atoms and their Gram matrix.
    dictionary: &'a Dictionary,
    /// The active atoms and their guessed signs, from which the quadratic's minimum ẑ follows.
    set: SignedSet<'a>,
    /// λ, in the units that were given.
    lambda: f32,
    /// The rule that finds the next atom to enter.
    rule: Violation,
    /// The coefficients z of the active atoms, by slot.
    coefficients: Vec<f32>,
    /// The direction in which z is moving, by slot. In a line search it is ẑ − z.
    direction: Vec<f32>,
    /// For each coefficient that crosses zero between z and ẑ, the fraction of the way at which it does, and its slot.
    crossings: Vec<(f32, usize)>,
    /// The inactive atom with the largest violation at ẑ, and that violation, if they are known already.
    worst_violator: Option<(usize, f32)>,
    /// A violator that was dependent on the active atoms, with its sign and its coefficient. Another atom has left
    /// to make way for it, and it enters at the next step.
    pending: Option<(usize, f32, f32)>,
    /// How many more steps may be taken. The limit ends a cycle that rounding has caused.
    steps_left: usize,
    /// Whether the KKT conditions hold.
    is_finished: bool,
}

impl<'a> FeatureSignSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, lambda: f32, signs: Signs) -> Self {
        Self {
            dictionary,
            set: SignedSet::new(dictionary, usize::MAX, &dictionary.inverse_lengths),
            lambda,
            rule: Violation { lambda: 0.0, signs },
            coefficients: Vec::new(),
            direction: Vec::new(),
            crossings: Vec::new(),
            worst_violator: None,
            pending: None,
            steps_left: 0,
            is_finished: false,
        }
    }

    /// Moves z to the best point on the way to the quadratic's minimum ẑ. Returns `None` if that point is ẑ itself
    /// and has the signs that were guessed.
    #[inline(always)]
    fn line_search<S: Simd>(&mut self, simd: S) -> Option<Event> {
        self.direction.clear();
        self.crossings.clear();
        for (slot, &value) in self.coefficients.iter().enumerate() {
            let minimizer = self.set.coefficient(slot, self.rule.lambda);
            self.direction.push(minimizer - value);
            if minimizer * self.set.signs[slot] < 0.0 {
                self.crossings.push((value.abs() / (value.abs() + minimizer.abs()), slot));
            }
        }
        self.crossings.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        let passed = if !self.crossings.is_empty() && self.rule.signs == Signs::Any {
            self.crossings_to_pass()
        } else {
            0
        };
        let stop = self.crossings.get(passed).copied();
        self.advance(stop.map_or(1.0, |(fraction, _)| fraction));
        for index in 0..passed {
            self.set.flip(simd, self.crossings[index].1);
            self.worst_violator = None;
        }
        match stop {
            Some((_, slot)) => Some(self.leave(simd, slot)),
            None => (passed > 0).then_some(Event::Iterated(self.coefficients.len())),
        }
    }

    /// How many zero crossings lie before the point with the lowest objective. The points compared are the
    /// crossings and ẑ.
    fn crossings_to_pass(&self) -> usize {
        let atoms = &self.set.basis.atoms;
        let dot_direction = |row: &[f32]| -> f32 {
            atoms.iter().zip(&self.direction).map(|(&atom, part)| row[atom as usize] * part).sum()
        };
        let rows = atoms.iter().map(|&atom| self.dictionary.gram.row(atom as usize));
        let curvature: f32 = rows.zip(&self.direction).map(|(row, part)| dot_direction(row) * part).sum();
        // Beyond a crossing the guessed sign is wrong, so the true objective exceeds the quadratic by a linear
        // ramp.
        let objective = |passed: usize| -> f32 {
            let fraction = self.crossings.get(passed).map_or(1.0, |&(fraction, _)| fraction);
            let ramps = self.crossings[..passed].iter().map(|&(from, slot)| {
                (fraction - from) * self.direction[slot].abs() * self.set.l1_weights[atoms[slot] as usize]
            });
            0.5 * curvature * (1.0 - fraction).powi(2) + 2.0 * self.rule.lambda * ramps.sum::<f32>()
        };
        (0..=self.crossings.len())
            .min_by(|&one, &other| objective(one).total_cmp(&objective(other)))
            .unwrap_or(0)
    }

    /// Adds this multiple of `direction` to the coefficients.
    fn advance(&mut self, fraction: f32) {
        for (value, part) in self.coefficients.iter_mut().zip(&self.direction) {
            *value += fraction * part;
        }
    }

    #[inline(always)]
    fn leave<S: Simd>(&mut self, simd: S, slot: usize) -> Event {
        self.coefficients.swap_remove(slot);
        self.worst_violator = None;
        Event::Left(self.set.leave(simd, slot))
    }

    /// Makes way for a violator that is dependent on the active atoms. Its coefficient can grow while theirs change
    /// to keep Dz the same, and this moves so until one of theirs is zero. Returns that slot, and the magnitude
    /// that the violator's coefficient has reached.
    fn exchange_dependent(&mut self, sign: f32) -> Option<(usize, f32)> {
        self.direction.clear();
        self.direction.extend(self.set.basis.rejected_inverse_factor().iter().map(|weight| sign * weight));
        let shrinking =
            (0..self.coefficients.len()).filter(|&slot| self.direction[slot] * self.set.signs[slot] < -1e-4);
        let sizes = shrinking.map(|slot| (slot, (self.coefficients[slot] / self.direction[slot]).abs()));
        let (slot, size) = sizes.min_by(|one, other| one.1.total_cmp(&other.1))?;
        self.advance(size);
        Some((slot, size))
    }
}

impl Solver for FeatureSignSolver<'_> {
    #[inline(always)]
    fn start<S: Simd>(&mut self, _: S, signals: &[Signal<'_>]) {
        self.set.start(&signals[0]);
        // λ is kept above zero, because zero times the infinite weight of an active atom would be NaN.
        self.rule.lambda = signals[0].standard(self.lambda).max(f32::MIN_POSITIVE);
        self.coefficients.clear();
        self.worst_violator = None;
        self.pending = None;
        self.is_finished = false;
        self.steps_left = self.set.step_limit();
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        while self.steps_left > 0 && !self.is_finished {
            self.steps_left -= 1;
            let (atom, sign, value) = match self.pending.take() {
                Some(pending) => pending,
                None => {
                    if let Some(event) = self.line_search(simd) {
                        return Some(event);
                    }
                    let (atom, violation) = match self.worst_violator {
                        Some(worst_violator) => worst_violator,
                        None => self.set.argmax(simd, self.rule),
                    };
                    if violation <= 4.0 * NOISE {
                        self.is_finished = true;
                        return Some(Event::Arrived);
                    }
                    (atom, self.set.correlation(atom, self.rule.lambda).signum(), 0.0)
                }
            };
            self.worst_violator = self.set.enter(simd, atom, sign, self.rule);
            if self.worst_violator.is_some() {
                self.coefficients.push(value);
                return Some(Event::Entered(atom));
            }
            if let Some((slot, size)) = self.exchange_dependent(sign) {
                self.pending = Some((atom, sign, value + sign * size));
                return Some(self.leave(simd, slot));
            }
            self.set.exclude(atom);
        }
        None
    }

    #[inline(always)]
    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        code.extend(self.set.basis.atoms.iter().copied().zip(self.coefficients.iter().copied()));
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
