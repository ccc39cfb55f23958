//! The poster's Algorithm 3: block coordinate descent on ‖X − DZ‖², to convergence.

use ndarray::Array2;

use super::Statistics;
use super::batch::Batch;
use crate::Result;

const MOST_SWEEPS: usize = 50;
/// The squared move of an atom at which it has settled.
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
