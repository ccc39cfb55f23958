//! The `ksvd` dictionary update: approximate K-SVD.
//!
//! R. Rubinstein, M. Zibulevsky and M. Elad (2008), "Efficient implementation of the K-SVD algorithm using batch
//! orthogonal matching pursuit", technical report CS-2008-08, Technion.
//!
//! K-SVD replaces each atom and its coefficients by the best rank-one fit to the error without that atom. The
//! approximate form takes one round of power iteration in place of the SVD.
//!
//! ```text
//! for each atom j, with g its coefficients in the signals that use it, and R their residuals:
//!     E ← R + dⱼgᵀ
//!     dⱼ ← Eg/‖Eg‖
//!     g ← Eᵀdⱼ
//!     R ← E − dⱼgᵀ
//! ```

use ndarray::Array2;

use super::batch::{Batch, Content};
use crate::linalg::{self, row, row_mut, vectorized};
use crate::{Error, Result};

pub(super) fn update(atoms: &mut Array2<f32>, batch: &Batch<'_>) -> Result<()> {
    let Content::Signals(coded) = &batch.content else { return Err(Error::StaleStatistics) };
    let mut residuals = batch.residuals(coded);
    let inverse_rms = batch.sample_rms.recip();
    let mut new = vec![0.0; atoms.ncols()];
    vectorized!(|simd| {
        for (atom, uses) in coded.uses.rows().enumerate() {
            batch.cancel.check()?;
            let old = row_mut(atoms, atom);
            new.fill(0.0);
            let mut weight = 0.0;
            for (signal, value) in uses.entries() {
                linalg::add_scaled(simd, &mut new, value * inverse_rms, row(&residuals, signal));
                weight += (value * inverse_rms).powi(2);
            }
            // Eg = Rg + ‖g‖²dⱼ, so E need not be formed.
            linalg::add_scaled(simd, &mut new, weight, old);
            batch.constrain(&mut new);
            if linalg::normalize(simd, &mut new) == 0.0 {
                continue;
            }
            for (signal, value) in uses.entries() {
                let residual = row_mut(&mut residuals, signal);
                linalg::add_scaled(simd, residual, value * inverse_rms, old);
                let refitted = linalg::dot(simd, residual, &new);
                linalg::add_scaled(simd, residual, -refitted, &new);
            }
            old.copy_from_slice(&new);
        }
        Ok(())
    })
}
