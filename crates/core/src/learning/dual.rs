//! The `dual` dictionary update: the exact minimum of ‖X − DZ‖² subject to every ‖dⱼ‖ ≤ 1, found through its
//! Lagrange dual.
//!
//! H. Lee, A. Battle, R. Raina and A. Y. Ng (2006), "Efficient sparse coding algorithms", *Advances in Neural
//! Information Processing Systems* 19.
//!
//! With the [`Statistics`] B and C, and a diagonal matrix Λ ≥ 0 that holds a multiplier for each atom:
//!
//! ```text
//! Dᵀ = (B + Λ)⁻¹C,  where Λ minimises tr(Cᵀ(B + Λ)⁻¹C) + tr Λ
//! ```
//!
//! That function of Λ has the gradient 1 − ‖dⱼ‖² and the Hessian 2(DᵀD) ⊙ (B + Λ)⁻¹. It is minimised by projected
//! Newton steps.

use ndarray::{Array1, Array2, Axis};

use super::Statistics;
use super::batch::Batch;
use super::statistics::UNUSED;
use crate::linalg::{self, Cholesky};
use crate::{Cancel, Result};

const MOST_STEPS: usize = 30;
/// How far an atom's squared length may be from 1.
const TOLERANCE: f64 = 1e-5;
/// The weight of a proximal term that holds the atoms near their old values, relative to B's diagonal. Without that
/// term, B + Λ could be singular.
const DAMPING: f64 = 1e-5;

/// The dual problem for one batch.
struct Problem<'a> {
    cancel: &'a Cancel,
    /// B, with the damping added.
    code_products: Array2<f64>,
    /// C, with the damping added.
    signal_products: Array2<f64>,
}

/// The dual problem evaluated at one choice of multipliers.
struct Point {
    /// The diagonal of Λ.
    multipliers: Array1<f64>,
    /// (B + Λ)⁻¹.
    inverse: Array2<f64>,
    /// The best atoms for these multipliers, one in each row.
    atoms: Array2<f64>,
    /// The function to be minimised, which is the negative of the dual function, up to a constant.
    value: f64,
}

impl Problem<'_> {
    /// Evaluates the dual. Returns `None` if B + Λ is not positive definite, or the work is cancelled.
    fn at(&self, multipliers: Array1<f64>) -> Option<Point> {
        self.cancel.check().ok()?;
        let mut system = self.code_products.clone();
        system.diag_mut().zip_mut_with(&multipliers, |entry, multiplier| *entry += multiplier);
        let inverse = Cholesky::of(system.view())?.inverse();
        let mut atoms = Array2::zeros(self.signal_products.dim());
        linalg::product(atoms.view_mut(), inverse.view(), self.signal_products.view());
        let value = (&atoms * &self.signal_products).sum() + multipliers.sum();
        Some(Point { multipliers, inverse, atoms, value })
    }

    /// Takes one projected Newton step, halving it until the value falls. Returns `None` at convergence, or if no
    /// step helps.
    fn newton_step(&self, point: &Point) -> Option<Point> {
        let excess = point.atoms.pow2().sum_axis(Axis(1)) - 1.0;
        // A multiplier stays at zero while its atom is inside the unit ball. The others are free to move.
        let free: Vec<usize> =
            (0..excess.len()).filter(|&atom| point.multipliers[atom] > 0.0 || excess[atom] > 0.0).collect();
        if free.iter().all(|&atom| excess[atom].abs() < TOLERANCE) {
            return None;
        }
        let atoms = point.atoms.select(Axis(0), &free);
        let mut hessian = Array2::zeros((free.len(), free.len()));
        linalg::product(hessian.view_mut(), atoms.view(), atoms.t());
        hessian
            .indexed_iter_mut()
            .for_each(|((one, other), entry)| *entry *= 2.0 * point.inverse[[free[one], free[other]]]);
        let direction =
            Cholesky::of(hessian.view())?.solve(excess.select(Axis(0), &free).insert_axis(Axis(1)).view());
        (0..20).find_map(|halvings| {
            let mut multipliers = point.multipliers.clone();
            for (&atom, part) in free.iter().zip(&direction) {
                multipliers[atom] = (multipliers[atom] + part * 0.5_f64.powi(halvings)).max(0.0);
            }
            self.at(multipliers).filter(|trial| trial.value < point.value)
        })
    }
}

pub(super) fn update(atoms: &mut Array2<f32>, batch: &Batch<'_>) -> Result<()> {
    let statistics = Statistics::of(batch)?;
    let old = atoms.mapv(f64::from);
    let mut code_products = statistics.code_products.mapv(f64::from);
    let damping = code_products.diag().mapv(|weight| DAMPING * weight + f64::from(UNUSED));
    code_products.diag_mut().zip_mut_with(&damping, |entry, damping| *entry += damping);
    let signal_products = statistics.signal_products.mapv(f64::from) + &old * &damping.insert_axis(Axis(1));
    // The search starts from the multipliers that would be optimal if the old atoms were.
    let guess =
        ((&signal_products - code_products.dot(&old)) * &old).sum_axis(Axis(1)).mapv(|guess| guess.max(0.0));
    let problem = Problem { cancel: batch.cancel, code_products, signal_products };
    let points = std::iter::successors(problem.at(guess), |point| problem.newton_step(point));
    if let Some(point) = points.take(MOST_STEPS).last() {
        *atoms = point.atoms.mapv(|sample| sample as f32);
    }
    batch.cancel.check()
}
