//! A set of atoms with a sign each, and the lasso's solution on it for every penalty at once:
//! the state of the homotopy and of feature-sign search.
//!
//! At penalty μ the residual is `fitted + μ · tilt`, where `fitted` is the least-squares residual
//! and `tilt` is the vector in the span whose correlation with each chosen atom is its signed cost.

use pulp::Simd;

use super::basis::Basis;
use super::solver::{Signal, Termination};
use crate::linalg::{self, Argmax, Buffer, Lanes, Vector, vector_count};
use crate::model::Dictionary;

/// Scores atoms from the correlations of `fitted` and `tilt`, and their costs.
pub trait Rule: Copy {
    fn score<S: Simd>(self, simd: S, fitted: Vector<S>, tilt: Vector<S>, cost: Vector<S>) -> Vector<S>;
}

pub struct SignedSet<'a> {
    pub basis: Basis<'a>,
    /// Both are tracked, so their recipes give the coefficients.
    pub fitted: Buffer,
    pub tilt: Buffer,
    /// ±1 by slot; padded.
    pub signs: Buffer,
    /// What a unit of each atom's coefficient adds to the L1 norm.
    pub costs: &'a [f32],
    /// `costs`, but infinite for atoms that are chosen or barred, so that no rule picks them.
    open_costs: Buffer,
    barred: Vec<usize>,
    /// The most atoms that can be independent.
    rank_bound: usize,
}

impl<'a> SignedSet<'a> {
    pub fn new(dictionary: &'a Dictionary, most_atoms: usize, costs: &'a [f32]) -> Self {
        let basis = Basis::new(dictionary, most_atoms);
        let mut open_costs = Buffer::zeros(costs.len());
        open_costs.copy_from_slice(costs);
        let (fitted, tilt) = (basis.tracked(), basis.tracked());
        let (signs, rank_bound) = (Buffer::zeros(basis.room()), dictionary.signal_length());
        Self { basis, fitted, tilt, signs, costs, open_costs, barred: Vec::new(), rank_bound }
    }

    #[inline(always)]
    pub fn start(&mut self, signal: &Signal<'_>) {
        self.barred.extend(self.basis.atoms.iter().map(|&atom| atom as usize));
        self.unbar();
        self.basis.clear();
        let (correlations, coefficients) = self.fitted.split_at_mut(self.basis.split());
        correlations.copy_from_slice(signal.correlations);
        coefficients.fill(0.0);
        self.tilt.fill(0.0);
    }

    /// Far more steps than a search takes unless rounding makes it cycle. Ask while the set is empty.
    pub fn step_limit(&self) -> usize {
        50 * self.basis.room() + 4 * self.basis.split()
    }

    pub fn termination(&self, steps_left: usize) -> Termination {
        // An atom that was kept out as dependent may still have had something to add.
        if steps_left == 0 || self.barred.iter().any(|&atom| self.fitted[atom].abs() > 1e-3) {
            return Termination::NotConverged;
        }
        self.basis.termination()
    }

    /// Whether every other atom must depend on the chosen ones.
    pub fn spans_everything(&self) -> bool {
        self.basis.len() == self.rank_bound
    }

    /// The coefficient in `slot` at penalty `level`.
    #[inline(always)]
    pub fn coefficient(&self, slot: usize, level: f32) -> f32 {
        -self.residual(self.basis.split() + slot, level)
    }

    /// An atom's correlation with the residual at penalty `level`.
    #[inline(always)]
    pub fn residual(&self, atom: usize, level: f32) -> f32 {
        self.fitted[atom] + level * self.tilt[atom]
    }

    /// The open atom that scores best.
    #[inline(always)]
    pub fn best<S: Simd>(&self, simd: S, rule: impl Rule) -> (usize, f32) {
        let split = self.basis.split();
        let (fitted, tilt, costs) = (&self.fitted[..split], &self.tilt[..split], &self.open_costs[..split]);
        let mut best = Argmax::new(simd);
        for at in 0..vector_count::<S>(split) {
            best.offer(rule.score(simd, simd.load(fitted, at), simd.load(tilt, at), simd.load(costs, at)));
        }
        best.finish()
    }

    /// Adds an atom and returns the [`best`](Self::best) after it, or `None` for a dependent atom.
    #[inline(always)]
    pub fn enter<S: Simd>(
        &mut self,
        simd: S,
        atom: usize,
        sign: f32,
        rule: impl Rule,
    ) -> Option<(usize, f32)> {
        let weight = self.basis.admit(simd, atom)?;
        self.basis.correlate_newest(simd);
        self.signs[self.basis.len() - 1] = sign;
        self.open_costs[atom] = f32::INFINITY;
        let fit_step = -self.fitted[atom] * weight;
        let tilt_step = (sign * self.costs[atom] - self.tilt[atom]) * weight;

        let split = self.basis.split();
        let (row, recipe) = self.basis.newest().split_at(split);
        let (fitted, fitted_recipe) = self.fitted.split_at_mut(split);
        let (tilt, tilt_recipe) = self.tilt.split_at_mut(split);
        linalg::add_scaled(simd, &mut fitted_recipe[..recipe.len()], fit_step, recipe);
        linalg::add_scaled(simd, &mut tilt_recipe[..recipe.len()], tilt_step, recipe);
        let (costs, mut best) = (&self.open_costs[..split], Argmax::new(simd));
        for at in 0..vector_count::<S>(split) {
            let along = simd.load(row, at);
            let new_fitted = along.mul_add(simd.splat(fit_step), simd.load(fitted, at));
            let new_tilt = along.mul_add(simd.splat(tilt_step), simd.load(tilt, at));
            new_fitted.store(fitted, at);
            new_tilt.store(tilt, at);
            best.offer(rule.score(simd, new_fitted, new_tilt, simd.load(costs, at)));
        }
        Some(best.finish())
    }

    /// Takes an atom out and returns it; the last slot moves into its place.
    #[inline(always)]
    pub fn leave<S: Simd>(&mut self, simd: S, slot: usize) -> usize {
        let atom = self.basis.atoms[slot] as usize;
        self.basis.remove(simd, slot, &mut [&mut self.fitted, &mut self.tilt], &mut []);
        self.signs[slot] = self.signs[self.basis.len()];
        self.barred.push(atom);
        self.unbar();
        atom
    }

    /// Reverses the sign in `slot`.
    #[inline(always)]
    pub fn flip<S: Simd>(&mut self, simd: S, slot: usize) {
        self.signs[slot] = -self.signs[slot];
        let change = 2.0 * self.signs[slot] * self.costs[self.basis.atoms[slot] as usize];
        let row = self.basis.isolate(simd, slot);
        linalg::add_scaled(simd, &mut self.tilt[..row.len()], change, row);
    }

    /// Keeps a dependent atom out until another leaves.
    #[inline(always)]
    pub fn bar(&mut self, atom: usize) {
        self.open_costs[atom] = f32::INFINITY;
        self.barred.push(atom);
    }

    #[inline(always)]
    fn unbar(&mut self) {
        for atom in self.barred.drain(..) {
            self.open_costs[atom] = self.costs[atom];
        }
    }
}
