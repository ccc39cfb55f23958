//! An active set of atoms with a sign each, and the lasso's solution on that set for every λ at once. LARS and
//! feature-sign search both build on it.
//!
//! With the active set and its signs fixed, the lasso's residual is linear in λ: r(λ) = r₀ + λu. Here r₀ is the
//! residual of the least-squares fit on the active atoms. The *equiangular direction* u is the vector in their span
//! whose correlation with each of them is that atom's sign, times its weight in the L1 norm.

use pulp::Simd;

use super::basis::Basis;
use super::solver::{Signal, Termination};
use crate::dictionary::Dictionary;
use crate::linalg::{self, Argmax, Buffer, Lanes, Vector, vector_count};

/// A rule for which atom enters the active set next: the one with the highest positive score.
pub trait EntryRule: Copy {
    /// Scores a vector of atoms from their correlations with r₀ and with u, and their weights in the L1 norm.
    fn score<S: Simd>(
        self,
        simd: S,
        ls_residual: Vector<S>,
        equiangular: Vector<S>,
        l1_weight: Vector<S>,
    ) -> Vector<S>;
}

/// The active set of a lasso solver on one signal.
pub struct SignedSet<'a> {
    /// The active atoms, and an orthogonal basis for their span.
    pub basis: Basis<'a>,
    /// The least-squares residual r₀ in the layout of a row of the basis: Dᵀr₀, and then the negated coefficients.
    pub ls_residual: Buffer,
    /// The equiangular direction u in the same layout: Dᵀu, and then its weight on each active atom.
    pub equiangular: Buffer,
    /// The sign of each active atom as ±1, by slot.
    pub signs: Buffer,
    /// The weight of each unit atom's coefficient in the L1 norm.
    pub l1_weights: &'a [f32],
    /// A copy of `l1_weights` that is infinite for active and excluded atoms, so that no rule picks them.
    candidate_weights: Buffer,
    /// The atoms that were rejected as dependent on the active ones.
    excluded: Vec<usize>,
    /// The most atoms that can be independent.
    rank_bound: usize,
}

impl<'a> SignedSet<'a> {
    pub fn new(dictionary: &'a Dictionary, most_atoms: usize, l1_weights: &'a [f32]) -> Self {
        let basis = Basis::new(dictionary, most_atoms);
        let mut candidate_weights = Buffer::zeros(l1_weights.len());
        candidate_weights.copy_from_slice(l1_weights);
        let ls_residual = basis.zero_row();
        let equiangular = basis.zero_row();
        let signs = Buffer::zeros(basis.free_slots());
        let rank_bound = dictionary.signal_length();
        Self {
            basis,
            ls_residual,
            equiangular,
            signs,
            l1_weights,
            candidate_weights,
            excluded: Vec::new(),
            rank_bound,
        }
    }

    #[inline(always)]
    pub fn start(&mut self, signal: &Signal<'_>) {
        // The last signal's active atoms become candidates again, along with its excluded ones.
        self.excluded.extend(self.basis.atoms.iter().map(|&atom| atom as usize));
        self.readmit_excluded();
        self.basis.clear();
        let (correlations, coefficients) = self.ls_residual.split_at_mut(self.basis.split());
        correlations.copy_from_slice(signal.correlations);
        coefficients.fill(0.0);
        self.equiangular.fill(0.0);
    }

    /// A limit far above the steps that a solver takes, unless rounding makes it cycle. Call it while the set is
    /// empty.
    pub fn step_limit(&self) -> usize {
        50 * self.basis.free_slots() + 4 * self.basis.split()
    }

    pub fn termination(&self, steps_left: usize) -> Termination {
        // An atom that was excluded as dependent, but is still correlated with the residual, may belong in the
        // solution.
        if steps_left == 0 || self.excluded.iter().any(|&atom| self.ls_residual[atom].abs() > 1e-3) {
            return Termination::NotConverged;
        }
        self.basis.termination()
    }

    /// Whether every other atom must depend on the chosen ones.
    pub fn spans_everything(&self) -> bool {
        self.basis.len() == self.rank_bound
    }

    /// The coefficient of the atom in `slot` at this λ.
    #[inline(always)]
    pub fn coefficient(&self, slot: usize, lambda: f32) -> f32 {
        -self.residual_entry(self.basis.split() + slot, lambda)
    }

    /// An atom's correlation with the residual at this λ.
    #[inline(always)]
    pub fn correlation(&self, atom: usize, lambda: f32) -> f32 {
        self.residual_entry(atom, lambda)
    }

    /// One entry of the row for r(λ) = r₀ + λu.
    #[inline(always)]
    fn residual_entry(&self, index: usize, lambda: f32) -> f32 {
        self.ls_residual[index] + lambda * self.equiangular[index]
    }

    /// The candidate atom that `rule` scores highest, and its score.
    #[inline(always)]
    pub fn argmax<S: Simd>(&self, simd: S, rule: impl EntryRule) -> (usize, f32) {
        let split = self.basis.split();
        let ls_residual = &self.ls_residual[..split];
        let equiangular = &self.equiangular[..split];
        let l1_weights = &self.candidate_weights[..split];
        let mut argmax = Argmax::new(simd);
        for at in 0..vector_count::<S>(split) {
            argmax.offer(rule.score(
                simd,
                simd.load(ls_residual, at),
                simd.load(equiangular, at),
                simd.load(l1_weights, at),
            ));
        }
        argmax.finish()
    }

    /// Adds an atom and returns the new [`argmax`](Self::argmax), which is found in the pass that updates the
    /// correlations. Returns `None`, and adds nothing, if the atom is dependent.
    #[inline(always)]
    pub fn enter<S: Simd>(
        &mut self,
        simd: S,
        atom: usize,
        sign: f32,
        rule: impl EntryRule,
    ) -> Option<(usize, f32)> {
        let weight = self.basis.try_add(simd, atom)?;
        self.basis.correlate_newest(simd);
        self.signs[self.basis.len() - 1] = sign;
        self.candidate_weights[atom] = f32::INFINITY;
        let residual_step = -self.ls_residual[atom] * weight;
        let equiangular_step = (sign * self.l1_weights[atom] - self.equiangular[atom]) * weight;

        let split = self.basis.split();
        let (row, inverse_factor) = self.basis.newest().split_at(split);
        let (ls_residual, ls_residual_factor) = self.ls_residual.split_at_mut(split);
        let (equiangular, equiangular_factor) = self.equiangular.split_at_mut(split);
        linalg::add_scaled(
            simd,
            &mut ls_residual_factor[..inverse_factor.len()],
            residual_step,
            inverse_factor,
        );
        linalg::add_scaled(
            simd,
            &mut equiangular_factor[..inverse_factor.len()],
            equiangular_step,
            inverse_factor,
        );
        let l1_weights = &self.candidate_weights[..split];
        let mut argmax = Argmax::new(simd);
        for at in 0..vector_count::<S>(split) {
            let projection = simd.load(row, at);
            let new_residual = projection.mul_add(simd.splat(residual_step), simd.load(ls_residual, at));
            let new_equiangular =
                projection.mul_add(simd.splat(equiangular_step), simd.load(equiangular, at));
            new_residual.store(ls_residual, at);
            new_equiangular.store(equiangular, at);
            argmax.offer(rule.score(simd, new_residual, new_equiangular, simd.load(l1_weights, at)));
        }
        Some(argmax.finish())
    }

    /// Takes the atom in `slot` out and returns it. The last slot moves into its place.
    #[inline(always)]
    pub fn leave<S: Simd>(&mut self, simd: S, slot: usize) -> usize {
        let atom = self.basis.atoms[slot] as usize;
        self.basis.remove(simd, slot, &mut [&mut self.ls_residual, &mut self.equiangular], &mut []);
        self.signs[slot] = self.signs[self.basis.len()];
        // The span has shrunk, so the excluded atoms become candidates again, along with this one.
        self.excluded.push(atom);
        self.readmit_excluded();
        atom
    }

    /// Reverses the sign in `slot`.
    #[inline(always)]
    pub fn flip<S: Simd>(&mut self, simd: S, slot: usize) {
        self.signs[slot] = -self.signs[slot];
        let change = 2.0 * self.signs[slot] * self.l1_weights[self.basis.atoms[slot] as usize];
        let row = self.basis.dual_vector(simd, slot);
        linalg::add_scaled(simd, &mut self.equiangular[..row.len()], change, row);
    }

    /// Keeps a dependent atom from being picked until an active atom leaves.
    #[inline(always)]
    pub fn exclude(&mut self, atom: usize) {
        self.candidate_weights[atom] = f32::INFINITY;
        self.excluded.push(atom);
    }

    #[inline(always)]
    fn readmit_excluded(&mut self) {
        for atom in self.excluded.drain(..) {
            self.candidate_weights[atom] = self.l1_weights[atom];
        }
    }
}
