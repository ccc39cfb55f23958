//! The least-squares fit of a signal on a changing set of atoms. OMP, ORMP, beam search and the refit all build on
//! it.
//!
//! With r the residual, cⱼ = dⱼᵀr and wⱼ the squared distance of atom j from the span of the active atoms, adding
//! atom j lowers ‖r‖² by its *gain* cⱼ²/wⱼ.

use pulp::Simd;

use super::basis::Basis;
use super::solver::{Entry, NOISE, Signal, Signs};
use crate::dictionary::Dictionary;
use crate::linalg::{self, Argmax, Buffer, Lanes, Vector, outlined, vector_count};

/// This is added to each squared distance from the span. Of atoms with equal gains, the one furthest from the span
/// then wins.
const TIE_BREAK: f32 = 1e-6;
/// A smaller squared distance is mostly rounding error, so a gain is never divided by less than this.
const SMALLEST_SQUARED_DISTANCE: f32 = 2e-4;

/// How the next atom is picked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pick {
    /// By the largest correlation with the residual, as in OMP.
    Correlation,
    /// By the largest drop in squared error, as in ORMP.
    Gain,
}

/// An atom that could join, and its score under [`Pick`].
pub type Candidate = (usize, f32);

/// The orthogonal projection of one signal onto the span of the active atoms.
pub struct Projection<'a> {
    /// The active atoms, and an orthogonal basis for their span.
    pub basis: Basis<'a>,
    /// The residual r = x − Dz in the layout of a row of the basis: the correlations Dᵀr, and then −z by slot.
    pub residual: Buffer,
    /// Each atom's squared distance from the span, plus [`TIE_BREAK`]. It is empty unless atoms are picked by gain.
    pub squared_distances: Buffer,
    /// How much adding each atom would lower `error`. It is empty unless atoms are picked by gain.
    gains: Buffer,
    /// ‖r‖², the squared length of the residual.
    pub error: f32,
    /// The rule that picks the next atom.
    pick: Pick,
    /// Whether coefficients may be negative.
    signs: Signs,
    /// For non-negative codes, the latest coefficients of which none was negative, by slot.
    feasible: Vec<f32>,
}

impl<'a> Projection<'a> {
    pub fn new(dictionary: &'a Dictionary, most_atoms: usize, pick: Pick, signs: Signs) -> Self {
        let basis = Basis::new(dictionary, most_atoms);
        let squared_distances = Buffer::zeros(if pick == Pick::Gain { basis.split() } else { 0 });
        Self {
            residual: basis.zero_row(),
            gains: Buffer::zeros(squared_distances.len()),
            squared_distances,
            basis,
            error: 0.0,
            pick,
            signs,
            feasible: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn start(&mut self, signal: &Signal<'_>) {
        self.basis.clear();
        let (correlations, coefficients) = self.residual.split_at_mut(self.basis.split());
        correlations.copy_from_slice(signal.correlations);
        coefficients.fill(0.0);
        self.squared_distances.fill(1.0 + TIE_BREAK);
        self.error = signal.energy;
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.basis.copy_from(&other.basis);
        self.residual.copy_from_slice(&other.residual);
        self.squared_distances.copy_from_slice(&other.squared_distances);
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

    /// Whether this atom's correlation with the residual is above rounding noise, and has a sign that is allowed.
    #[inline(always)]
    pub fn helps(&self, atom: usize) -> bool {
        self.signs.feasible_magnitude(self.residual[atom]) > NOISE
    }

    /// The atom most correlated with the residual. While no atom is active, it also has the largest gain.
    #[inline(always)]
    pub fn most_correlated<S: Simd>(&self, simd: S) -> Candidate {
        argmax(simd, &self.residual[..self.basis.split()], self.signs)
    }

    /// The best atom to add.
    #[inline(always)]
    pub fn best_candidate<S: Simd>(&mut self, simd: S) -> Candidate {
        if self.pick == Pick::Correlation {
            return self.most_correlated(simd);
        }
        for at in 0..vector_count::<S>(self.gains.len()) {
            gain(simd, simd.load(&self.residual, at), simd.load(&self.squared_distances, at), self.signs)
                .store(&mut self.gains, at);
        }
        argmax(simd, &self.gains, Signs::Positive)
    }

    /// The atom with the largest gain, leaving out `taken` and the atoms given to earlier calls.
    #[inline(always)]
    pub fn runner_up<S: Simd>(&mut self, simd: S, taken: usize) -> Candidate {
        self.gains[taken] = 0.0;
        argmax(simd, &self.gains, Signs::Positive)
    }

    /// Adds an atom and returns the best one to add next. A dependent atom is not added, and its correlation is
    /// zeroed so that it is not picked again.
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

    /// The body of [`add`](Self::add). `signs` is a constant where this is inlined, so the loops do not branch on
    /// it. One pass updates the correlations and finds the next atom.
    #[inline(always)]
    fn add_with_signs<S: Simd>(&mut self, simd: S, atom: usize, signs: Signs) -> Candidate {
        let Some((coefficient, weight)) = self.try_add(simd, atom) else {
            return self.best_candidate(simd);
        };
        self.basis.correlate_newest(simd);
        let split = self.basis.split();
        let row = &self.basis.newest()[..split];
        let residual = &mut self.residual[..split];
        let step = simd.splat(-coefficient);
        let weight = simd.splat(-weight);
        let mask = signs.mask(simd);
        let mut argmax = Argmax::new(simd);
        if self.pick == Pick::Gain {
            let squared_distances = &mut self.squared_distances[..split];
            let gains = &mut self.gains[..split];
            for at in 0..vector_count::<S>(split) {
                let projection = simd.load(row, at);
                let correlation = projection.mul_add(step, simd.load(residual, at));
                let squared_distance =
                    (projection * weight).mul_add(projection, simd.load(squared_distances, at));
                correlation.store(residual, at);
                squared_distance.store(squared_distances, at);
                let gain = gain(simd, correlation, squared_distance, signs);
                gain.store(gains, at);
                argmax.offer(gain);
            }
        } else {
            for at in 0..vector_count::<S>(split) {
                let correlation = simd.load(row, at).mul_add(step, simd.load(residual, at));
                correlation.store(residual, at);
                argmax.offer(correlation & mask);
            }
        }
        if signs == Signs::Positive && self.drop_negatives(simd) {
            return self.best_candidate(simd);
        }
        argmax.finish()
    }

    /// Like [`add`](Self::add), but returns `None` if this atom completes the support. No next atom is needed then,
    /// which saves the pass over all the correlations.
    #[inline(always)]
    pub fn add_or_finish<S: Simd>(&mut self, simd: S, atom: usize) -> Option<Candidate> {
        let is_last = self.signs == Signs::Any && self.basis.free_slots() == 1;
        if is_last
            && outlined(
                simd,
                #[inline(always)]
                || self.try_add(simd, atom),
            )
            .is_some()
        {
            return None;
        }
        Some(self.add(simd, atom))
    }

    /// Adds an atom to the basis, and updates the coefficients and the error but not the correlations. Returns the
    /// atom's coefficient and 1 over its squared distance from the earlier span, or `None` if it is dependent.
    #[inline(always)]
    fn try_add<S: Simd>(&mut self, simd: S, atom: usize) -> Option<(f32, f32)> {
        let split = self.basis.split();
        let correlation = self.residual[atom];
        if self.signs == Signs::Positive {
            self.feasible.clear();
            self.feasible.extend(self.residual[split..][..=self.basis.len()].iter().map(|negated| -negated));
        }
        let Some(weight) = self.basis.try_add(simd, atom) else {
            self.residual[atom] = 0.0;
            return None;
        };
        let coefficient = correlation * weight;
        self.error -= coefficient * correlation;
        let inverse_factor = &self.basis.newest()[split..];
        linalg::add_scaled(
            simd,
            &mut self.residual[split..][..inverse_factor.len()],
            -coefficient,
            inverse_factor,
        );
        Some((coefficient, weight))
    }

    /// Takes the atom in `slot` out of the fit.
    #[inline(always)]
    pub fn remove<S: Simd>(&mut self, simd: S, slot: usize) {
        let atom = self.basis.atoms[slot] as usize;
        let coefficient = self.coefficient(slot);
        self.basis.remove(simd, slot, &mut [&mut self.residual], &mut self.squared_distances);
        self.error += coefficient * self.residual[atom];
    }

    /// The inner loop of Lawson and Hanson's non-negative least squares. It moves from the feasible coefficients
    /// towards the least-squares ones, and drops each atom that reaches zero on the way. Returns whether any did.
    #[inline(always)]
    fn drop_negatives<S: Simd>(&mut self, simd: S) -> bool {
        let before = self.basis.len();
        loop {
            let negative = (0..self.basis.len()).filter(|&slot| self.coefficient(slot) < 0.0);
            let shares = negative.map(|slot| {
                let feasible = self.feasible[slot].max(0.0);
                (slot, feasible / (feasible - self.coefficient(slot)))
            });
            let Some((first, share)) = shares.min_by(|one, other| one.1.total_cmp(&other.1)) else {
                return self.basis.len() < before;
            };
            for slot in 0..self.basis.len() {
                self.feasible[slot] += share * (self.coefficient(slot) - self.feasible[slot]);
            }
            self.feasible.swap_remove(first);
            self.remove(simd, first);
        }
    }

    /// Replaces `code` by the least-squares fit on its atoms, leaving out dependent ones.
    #[inline(always)]
    pub fn refit<S: Simd>(&mut self, simd: S, signal: &Signal<'_>, code: &mut Vec<Entry>) {
        self.start(signal);
        code.retain(|&(_, value)| value != 0.0);
        // A non-negative fit may drop an atom and take it back, so it can need more rounds than there are atoms.
        for _ in 0..4 * code.len() {
            let magnitude =
                |&atom: &usize| self.signs.feasible_magnitude(self.residual[atom]).max(0.0).to_bits();
            let most_correlated = code.iter().map(|&(atom, _)| atom as usize).max_by_key(magnitude);
            let Some(atom) = most_correlated.filter(|&atom| self.helps(atom)) else { break };
            if self.add_or_finish(simd, atom).is_none() {
                break;
            }
        }
        code.clear();
        self.code(code);
    }
}

/// The index and the magnitude of the largest score whose sign is allowed.
#[inline(always)]
fn argmax<S: Simd>(simd: S, scores: &[f32], signs: Signs) -> Candidate {
    let mask = signs.mask(simd);
    let mut argmax = Argmax::new(simd);
    for at in 0..vector_count::<S>(scores.len()) {
        argmax.offer(simd.load(scores, at) & mask);
    }
    argmax.finish()
}

/// The drop in squared error from adding each atom. It is negative where the coefficient's sign would not be
/// allowed.
#[inline(always)]
pub fn gain<S: Simd>(
    simd: S,
    correlation: Vector<S>,
    squared_distance: Vector<S>,
    signs: Signs,
) -> Vector<S> {
    let size = if signs == Signs::Any { correlation } else { correlation.abs() };
    correlation * size / squared_distance.max(simd.splat(SMALLEST_SQUARED_DISTANCE))
}
