//! The `block` dictionary update: block coordinate descent on ‖X − DZ‖² subject to every ‖dⱼ‖ ≤ 1, run to
//! convergence.
//!
//! H. Mou and A. Barbu (2018), "Accurate dictionary learning with direct sparsity control", IEEE International
//! Conference on Image Processing (ICIP), Algorithm 3.
//!
//! With the [`Statistics`] B = mean zzᵀ and C = mean zxᵀ, whose rows are bⱼ and cⱼ:
//!
//! ```text
//! repeat until no atom moves:
//!     for each atom j:
//!         u ← dⱼ + (cⱼ − Dbⱼ)/Bⱼⱼ
//!         dⱼ ← u / max(‖u‖, 1)
//! ```

use ndarray::Array2;

use super::Statistics;
use super::batch::Batch;
use crate::Result;

const MOST_SWEEPS: usize = 50;
/// The descent has converged once no atom moves by a squared distance of this much in a sweep.
const SETTLED: f32 = 1e-8;

pub(super) fn update(atoms: &mut Array2<f32>, batch: &Batch<'_>) -> Result<()> {
    let statistics = Statistics::of(batch)?;
    for _ in 0..MOST_SWEEPS {
        batch.cancel.check()?;
        if statistics.sweep(atoms, batch) < SETTLED {
            break;
        }
    }
    Ok(())
}
