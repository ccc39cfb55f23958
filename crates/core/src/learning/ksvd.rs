//! Approximate K-SVD (Rubinstein, Zibulevsky and Elad 2008): for each atom in turn, one round of
//! power iteration on the error of the signals that use it, which also refits their coefficients.

use ndarray::Array2;

use super::batch::{Batch, Content};
use crate::linalg::{self, row, row_mut, vectorized};
use crate::{Error, Result};

pub(super) fn update(atoms: &mut Array2<f32>, batch: &Batch<'_>) -> Result<()> {
    let Content::Signals(coded) = &batch.content else { return Err(Error::StaleStatistics) };
    let (mut residuals, unit) = (batch.residuals(coded), batch.sample_rms.recip());
    let mut new = vec![0.0; atoms.ncols()];
    vectorized!(|simd| {
        for (atom, uses) in coded.uses.rows().enumerate() {
            batch.cancel.check()?;
            let old = row_mut(atoms, atom);
            new.fill(0.0);
            let mut weight = 0.0;
            for (signal, value) in uses.entries() {
                linalg::add_scaled(simd, &mut new, value * unit, row(&residuals, signal));
                weight += (value * unit).powi(2);
            }
            linalg::add_scaled(simd, &mut new, weight, old);
            batch.constrain(&mut new);
            if linalg::normalize(simd, &mut new) == 0.0 {
                continue;
            }
            for (signal, value) in uses.entries() {
                let residual = row_mut(&mut residuals, signal);
                linalg::add_scaled(simd, residual, value * unit, old);
                let refitted = linalg::dot(simd, residual, &new);
                linalg::add_scaled(simd, residual, -refitted, &new);
            }
            old.copy_from_slice(&new);
        }
        Ok(())
    })
}
