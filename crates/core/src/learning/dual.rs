//! min ‖X − DZ‖² with every ‖d‖ ≤ 1, through its Lagrange dual (Lee, Battle, Raina and Ng 2006):
//! D = (B + Λ)⁻¹C, with the multipliers Λ ≥ 0 found by projected Newton steps.

use ndarray::{Array1, Array2, Axis};

use super::Statistics;
use super::batch::Batch;
use super::statistics::UNUSED;
use crate::linalg::{self, Cholesky};
use crate::{Cancel, Result};

const MOST_STEPS: usize = 30;
/// How far an atom's squared length may be from 1.
const TOLERANCE: f64 = 1e-5;
/// A slight pull towards the old atoms, relative to B's diagonal, keeps B + Λ invertible.
const DAMPING: f64 = 1e-5;

struct Problem<'a> {
    cancel: &'a Cancel,
    code_products: Array2<f64>,
    signal_products: Array2<f64>,
}

/// The dual function, negated, at some multipliers.
struct Point {
    multipliers: Array1<f64>,
    inverse: Array2<f64>,
    atoms: Array2<f64>,
    value: f64,
}

impl Problem<'_> {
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

    /// A better point, or `None` once there is none worth having.
    fn improve(&self, point: &Point) -> Option<Point> {
        let excess = point.atoms.pow2().sum_axis(Axis(1)) - 1.0;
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
    // The multipliers that would be right if the old atoms were.
    let guess =
        ((&signal_products - code_products.dot(&old)) * &old).sum_axis(Axis(1)).mapv(|guess| guess.max(0.0));
    let problem = Problem { cancel: batch.cancel, code_products, signal_products };
    let points = std::iter::successors(problem.at(guess), |point| problem.improve(point));
    if let Some(point) = points.take(MOST_STEPS).last() {
        *atoms = point.atoms.mapv(|sample| sample as f32);
    }
    batch.cancel.check()
}
