//! The sufficient statistics of a dictionary update. As a function of the atoms, the squared error depends on the
//! signals and their codes only through B = mean zzᵀ and C = mean zxᵀ.

use ndarray::{Array, Array2, ArrayView2, Axis, Dimension, s};
use rayon::prelude::*;

use super::batch::{Batch, Content};
use crate::linalg::{self, row, row_mut, vectorized};
use crate::{Cancel, Result};

/// The number of atoms that a sweep takes as one block, so that most of its work is a matrix product.
const SWEPT_TOGETHER: usize = 24;
/// An atom whose diagonal entry in B is below this is in effect unused, and a sweep leaves it where it is.
pub(super) const UNUSED: f32 = 1e-12;

/// The sufficient statistics B and C, for signals and codes that have been divided by the data's root mean square.
#[derive(Debug, Clone, PartialEq)]
pub struct Statistics {
    /// B = mean zzᵀ, which is p×p.
    pub code_products: Array2<f32>,
    /// C = mean zxᵀ, which is p×d.
    pub signal_products: Array2<f32>,
}

impl Statistics {
    /// Statistics whose optimum is `atoms`, as if each atom had been seen as a signal with this `weight`.
    pub(super) fn prior(atoms: ArrayView2<'_, f32>, weight: f32) -> Self {
        Self { code_products: Array2::eye(atoms.nrows()) * weight, signal_products: &atoms * weight }
    }

    /// The statistics of `batch` alone.
    pub(super) fn of(batch: &Batch<'_>) -> Result<Self> {
        let mut statistics = Self::prior(batch.dictionary.atoms(), 0.0);
        statistics.blend(batch, 1.0, batch.cancel);
        batch.cancel.check().map(|()| statistics)
    }

    /// Replaces these statistics by a weighted mean of them and the batch's, in which the batch has this `share`.
    /// Each thread owns the rows of some atoms. If `cancel` is raised, the result is incomplete and must be
    /// discarded.
    pub(super) fn blend(&mut self, batch: &Batch<'_>, share: f32, cancel: &Cancel) {
        let coded = match &batch.content {
            Content::Signals(coded) => coded,
            Content::Sums(sums) => return self.mix(&sums.statistics, share),
        };
        let block = linalg::block_length(self.code_products.nrows(), 64).max(32);
        let code_rows = self.code_products.axis_chunks_iter_mut(Axis(0), block);
        let blocks: Vec<_> =
            code_rows.zip(self.signal_products.axis_chunks_iter_mut(Axis(0), block)).collect();
        let inverse_rms = batch.sample_rms.recip();
        let weight = share / batch.len() as f32;
        blocks.into_par_iter().enumerate().for_each(|(index, (mut code_rows, mut signal_rows))| {
            vectorized!(|simd| {
                for atom in (0..code_rows.nrows()).take_while(|_| cancel.check().is_ok()) {
                    let codes = row_mut(&mut code_rows, atom);
                    let signals = row_mut(&mut signal_rows, atom);
                    fade(codes, 1.0 - share);
                    fade(signals, 1.0 - share);
                    for (signal, value) in coded.uses.row(index * block + atom).entries() {
                        let weight = value * inverse_rms * weight * inverse_rms;
                        linalg::add_scaled(simd, signals, weight, row(coded.signals, signal));
                        for (other, other_value) in coded.codes.row(signal).entries() {
                            codes[other] += weight * other_value;
                        }
                    }
                }
            });
        });
    }

    /// Replaces these statistics by a weighted mean of them and `other`, in which `other` has this `share`.
    pub(super) fn mix(&mut self, other: &Self, share: f32) {
        mix(&mut self.code_products, &other.code_products, share);
        mix(&mut self.signal_products, &other.signal_products, share);
    }

    /// Forgets an atom that has been replaced.
    pub(super) fn forget(&mut self, atom: usize) {
        self.code_products.row_mut(atom).fill(0.0);
        self.code_products.column_mut(atom).fill(0.0);
        self.signal_products.row_mut(atom).fill(0.0);
    }

    /// Runs one sweep of block coordinate descent, and returns the largest squared distance that an atom moved.
    ///
    /// Each atom in turn moves to its optimum in the unit ball, given the others:
    /// u = dⱼ + (cⱼ − Dbⱼ)/Bⱼⱼ, and dⱼ = u / max(‖u‖, 1). If atoms must be non-negative, u is clipped at zero first.
    pub(super) fn sweep(&self, atoms: &mut Array2<f32>, batch: &Batch<'_>) -> f32 {
        let (count, length) = atoms.dim();
        let mut moves = Array2::zeros((SWEPT_TOGETHER, length));
        let mut largest = 0.0_f32;
        for first in (0..count).step_by(SWEPT_TOGETHER) {
            let some = first..count.min(first + SWEPT_TOGETHER);
            // Each row holds Db until its atom's turn, and that atom's move after it.
            linalg::product(
                moves.slice_mut(s![..some.len(), ..]),
                self.code_products.slice(s![some.clone(), ..]),
                atoms.view(),
            );
            let moves = moves.as_slice_mut().expect("stored by rows");
            vectorized!(|simd| {
                for atom in some {
                    let (earlier, later) = moves.split_at_mut((atom - first) * length);
                    let own = &mut later[..length];
                    let weights = row(&self.code_products, atom);
                    if weights[atom] < UNUSED {
                        own.fill(0.0);
                        continue;
                    }
                    // Db was computed before the earlier atoms of this block moved, so their moves are added to it.
                    for (moved, &weight) in earlier.chunks_exact(length).zip(&weights[first..]) {
                        linalg::add_scaled(simd, own, weight, moved);
                    }
                    let samples = row_mut(atoms, atom);
                    let step = weights[atom].recip();
                    for ((own, sample), wanted) in
                        own.iter_mut().zip(&*samples).zip(row(&self.signal_products, atom))
                    {
                        *own = sample + (wanted - *own) * step;
                    }
                    batch.constrain(own);
                    let shrink = linalg::energy(simd, own).sqrt().max(1.0).recip() as f32;
                    for (own, sample) in own.iter_mut().zip(samples) {
                        let new = *own * shrink;
                        *own = new - *sample;
                        *sample = new;
                    }
                    largest = largest.max(linalg::dot(simd, own, own));
                }
            });
        }
        largest
    }
}

/// The weighted mean of two arrays, in which `other` has this `share`.
pub(super) fn mix<D: Dimension>(own: &mut Array<f32, D>, other: &Array<f32, D>, share: f32) {
    fade(own.as_slice_mut().expect("stored by rows"), 1.0 - share);
    own.scaled_add(share, other);
}

/// Multiplies `numbers` by `factor`. Tiny ones are set to zero, since denormal numbers are very slow on some
/// processors.
#[inline(always)]
fn fade(numbers: &mut [f32], factor: f32) {
    for number in numbers {
        *number = if number.abs() < 1e-20 { 0.0 } else { *number * factor };
    }
}
