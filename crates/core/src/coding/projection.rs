//! A signal's least-squares fit on a growing set of atoms: the state of the pursuits and the refit.

use pulp::Simd;

use super::basis::Basis;
use super::solver::{Entry, NOISE, Signal, Signs};
use crate::linalg::{self, Argmax, Buffer, Lanes, Vector, outlined, vector_count};
use crate::model::Dictionary;

/// Added to each squared length outside the span, so that of atoms that gain alike, the one least
/// like those already chosen wins.
const TIE_BREAK: f32 = 1e-6;
/// A squared length below this is too unsure to divide by, and counts as this.
const SMALLEST_OUTSIDE: f32 = 2e-4;

/// How the next atom is picked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pick {
    /// The largest correlation with the residual.
    Correlation,
    /// The largest drop in error.
    Gain,
}

/// An atom that could join, and its score under [`Pick`].
pub type Candidate = (usize, f32);

pub struct Projection<'a> {
    pub basis: Basis<'a>,
    /// The residual, tracked: its correlations, and then the coefficients, negated.
    pub residual: Buffer,
    /// Each atom's squared length outside the span, plus [`TIE_BREAK`]. For [`Pick::Gain`].
    pub outside: Buffer,
    /// What adding each atom would gain. For [`Pick::Gain`].
    gains: Buffer,
    /// The squared length of the residual.
    pub error: f32,
    pick: Pick,
    signs: Signs,
    /// For positive codes: the last coefficients that were all allowed.
    allowed: Vec<f32>,
}

impl<'a> Projection<'a> {
    pub fn new(dictionary: &'a Dictionary, most_atoms: usize, pick: Pick, signs: Signs) -> Self {
        let basis = Basis::new(dictionary, most_atoms);
        let outside = Buffer::zeros(if pick == Pick::Gain { basis.split() } else { 0 });
        Self {
            residual: basis.tracked(),
            gains: Buffer::zeros(outside.len()),
            outside,
            basis,
            error: 0.0,
            pick,
            signs,
            allowed: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn start(&mut self, signal: &Signal<'_>) {
        self.basis.clear();
        let (correlations, coefficients) = self.residual.split_at_mut(self.basis.split());
        correlations.copy_from_slice(signal.correlations);
        coefficients.fill(0.0);
        self.outside.fill(1.0 + TIE_BREAK);
        self.error = signal.energy;
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.basis.copy_from(&other.basis);
        self.residual.copy_from_slice(&other.residual);
        self.outside.copy_from_slice(&other.outside);
        self.error = other.error;
    }

    #[inline(always)]
    pub fn coefficient(&self, slot: usize) -> f32 {
        -self.residual[self.basis.split() + slot]
    }

    #[inline(always)]
    pub fn code(&self, code: &mut Vec<Entry>) {
        let negated = &self.residual[self.basis.split()..];
        code.extend(self.basis.atoms.iter().zip(negated).map(|(&atom, negated)| (atom, -negated)));
    }

    /// Whether this atom would explain more than rounding noise.
    #[inline(always)]
    pub fn helps(&self, atom: usize) -> bool {
        self.signs.pull(self.residual[atom]) > NOISE
    }

    /// The atom with the largest correlation: under either [`Pick`], the best to add first.
    #[inline(always)]
    pub fn most_correlated<S: Simd>(&self, simd: S) -> Candidate {
        largest(simd, &self.residual[..self.basis.split()], self.signs)
    }

    /// The best atom to add.
    #[inline(always)]
    pub fn best<S: Simd>(&mut self, simd: S) -> Candidate {
        if self.pick == Pick::Correlation {
            return self.most_correlated(simd);
        }
        for at in 0..vector_count::<S>(self.gains.len()) {
            gain(simd, simd.load(&self.residual, at), simd.load(&self.outside, at), self.signs)
                .store(&mut self.gains, at);
        }
        largest(simd, &self.gains, Signs::Positive)
    }

    /// The atom that gains most, once `taken` and those passed over before it are left out.
    #[inline(always)]
    pub fn runner_up<S: Simd>(&mut self, simd: S, taken: usize) -> Candidate {
        self.gains[taken] = 0.0;
        largest(simd, &self.gains, Signs::Positive)
    }

    /// Adds an atom and returns the best one to add next. A dependent atom is struck off instead.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, atom: usize) -> Candidate {
        match self.signs {
            Signs::Any => outlined(
                simd,
                #[inline(always)]
                || self.add_with_signs(simd, atom, Signs::Any),
            ),
            Signs::Positive => outlined(
                simd,
                #[inline(always)]
                || self.add_with_signs(simd, atom, Signs::Positive),
            ),
        }
    }

    /// `signs` is a constant where this is inlined, which takes it out of the loops.
    #[inline(always)]
    fn add_with_signs<S: Simd>(&mut self, simd: S, atom: usize, signs: Signs) -> Candidate {
        let Some((coefficient, weight)) = self.admit(simd, atom) else {
            return self.best(simd);
        };
        self.basis.correlate_newest(simd);
        let split = self.basis.split();
        let (row, residual) = (&self.basis.newest()[..split], &mut self.residual[..split]);
        let (step, weight) = (simd.splat(-coefficient), simd.splat(-weight));
        let (mask, mut best) = (signs.mask(simd), Argmax::new(simd));
        if self.pick == Pick::Gain {
            let (outside, gains) = (&mut self.outside[..split], &mut self.gains[..split]);
            for at in 0..vector_count::<S>(split) {
                let along = simd.load(row, at);
                let correlation = along.mul_add(step, simd.load(residual, at));
                let left = (along * weight).mul_add(along, simd.load(outside, at));
                correlation.store(residual, at);
                left.store(outside, at);
                let gain = gain(simd, correlation, left, signs);
                gain.store(gains, at);
                best.offer(gain);
            }
        } else {
            for at in 0..vector_count::<S>(split) {
                let correlation = simd.load(row, at).mul_add(step, simd.load(residual, at));
                correlation.store(residual, at);
                best.offer(correlation & mask);
            }
        }
        if signs == Signs::Positive && self.drop_negatives(simd) {
            return self.best(simd);
        }
        best.finish()
    }

    /// Adds an atom without the pass over all the others, if that fills the basis for good.
    /// Otherwise it is [`add`](Self::add).
    #[inline(always)]
    pub fn add_or_finish<S: Simd>(&mut self, simd: S, atom: usize) -> Option<Candidate> {
        let is_last = self.signs == Signs::Any && self.basis.room() == 1;
        if is_last
            && outlined(
                simd,
                #[inline(always)]
                || self.admit(simd, atom),
            )
            .is_some()
        {
            return None;
        }
        Some(self.add(simd, atom))
    }

    /// Updates the coefficients and the error; returns the atom's coefficient and its row's weight.
    #[inline(always)]
    fn admit<S: Simd>(&mut self, simd: S, atom: usize) -> Option<(f32, f32)> {
        let (split, correlation) = (self.basis.split(), self.residual[atom]);
        if self.signs == Signs::Positive {
            self.allowed.clear();
            self.allowed.extend(self.residual[split..][..=self.basis.len()].iter().map(|negated| -negated));
        }
        let Some(weight) = self.basis.admit(simd, atom) else {
            self.residual[atom] = 0.0;
            return None;
        };
        let coefficient = correlation * weight;
        self.error -= coefficient * correlation;
        let recipe = &self.basis.newest()[split..];
        linalg::add_scaled(simd, &mut self.residual[split..][..recipe.len()], -coefficient, recipe);
        Some((coefficient, weight))
    }

    #[inline(always)]
    pub fn remove<S: Simd>(&mut self, simd: S, slot: usize) {
        let (atom, coefficient) = (self.basis.atoms[slot] as usize, self.coefficient(slot));
        self.basis.remove(simd, slot, &mut [&mut self.residual], &mut self.outside);
        self.error += coefficient * self.residual[atom];
    }

    /// Lawson and Hanson's inner loop: walks from the allowed coefficients towards the fitted ones,
    /// and drops each atom that reaches zero on the way. Returns whether any did.
    #[inline(always)]
    fn drop_negatives<S: Simd>(&mut self, simd: S) -> bool {
        let before = self.basis.len();
        loop {
            let negative = (0..self.basis.len()).filter(|&slot| self.coefficient(slot) < 0.0);
            let shares = negative.map(|slot| {
                let allowed = self.allowed[slot].max(0.0);
                (slot, allowed / (allowed - self.coefficient(slot)))
            });
            let Some((first, share)) = shares.min_by(|one, other| one.1.total_cmp(&other.1)) else {
                return self.basis.len() < before;
            };
            for slot in 0..self.basis.len() {
                self.allowed[slot] += share * (self.coefficient(slot) - self.allowed[slot]);
            }
            self.allowed.swap_remove(first);
            self.remove(simd, first);
        }
    }

    /// Replaces `code` by the least-squares fit on its atoms, leaving out dependent ones.
    #[inline(always)]
    pub fn refit<S: Simd>(&mut self, simd: S, signal: &Signal<'_>, code: &mut Vec<Entry>) {
        self.start(signal);
        code.retain(|&(_, value)| value != 0.0);
        // Positive fits may drop an atom and take it back.
        for _ in 0..4 * code.len() {
            let pull = |&atom: &usize| self.signs.pull(self.residual[atom]).max(0.0).to_bits();
            let best = code.iter().map(|&(atom, _)| atom as usize).max_by_key(pull);
            let Some(atom) = best.filter(|&atom| self.helps(atom)) else { break };
            if self.add_or_finish(simd, atom).is_none() {
                break;
            }
        }
        code.clear();
        self.code(code);
    }
}

#[inline(always)]
fn largest<S: Simd>(simd: S, scores: &[f32], signs: Signs) -> Candidate {
    let (mask, mut best) = (signs.mask(simd), Argmax::new(simd));
    for at in 0..vector_count::<S>(scores.len()) {
        best.offer(simd.load(scores, at) & mask);
    }
    best.finish()
}

/// The drop in error from adding an atom; negative where its sign is not allowed.
#[inline(always)]
pub fn gain<S: Simd>(simd: S, correlation: Vector<S>, outside: Vector<S>, signs: Signs) -> Vector<S> {
    let size = if signs == Signs::Any { correlation } else { correlation.abs() };
    correlation * size / outside.max(simd.splat(SMALLEST_OUTSIDE))
}
