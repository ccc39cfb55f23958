//! A training step split into its two halves, sparse coding and the dictionary update, for the window's slow motion.

use ndarray::{Array2, Axis, s};

use crate::learning::CodedBatch;
use crate::model::Dictionary;

const SIGNALS_SHOWN: usize = 256;
const ATOMS_SHOWN: usize = 8;

/// The state of a batch after it has been coded, or after the dictionary update that follows.
#[derive(Debug, Clone)]
pub struct HalfStep {
    /// The size of the batch.
    pub count: usize,
    /// The first signals of the batch.
    pub signals: Array2<f32>,
    /// The reconstructions Dz of those signals, with the current atoms.
    pub rebuilt: Array2<f32>,
    /// The batch's mean ‖x − Dz‖² after coding, and for the same codes after the dictionary update if that has run.
    pub errors: (f64, Option<f64>),
    /// The atoms that the update turned by the largest angles, before and after it. `None` until the update has run.
    pub moved: Option<[Array2<f32>; 2]>,
}

impl HalfStep {
    /// Describes a `batch` that was coded with the `old` dictionary. `new` is the updated dictionary, once there is
    /// one.
    pub fn of(batch: &CodedBatch, old: &Dictionary, new: Option<&Dictionary>) -> Self {
        let rebuilt = |dictionary: &Dictionary| dictionary.rebuild(&batch.encoded.codes);
        let count = batch.signals.nrows();
        let first = s![..batch.signals.nrows().min(SIGNALS_SHOWN), ..];
        let error = |dictionary| {
            (&batch.signals - &rebuilt(dictionary)).iter().map(|&part| f64::from(part).powi(2)).sum::<f64>()
                / count as f64
        };
        let moved = new.map(|new| {
            let cosines = (&old.atoms() * &new.atoms()).sum_axis(Axis(1));
            let mut order = Vec::from_iter(0..cosines.len());
            order.sort_by(|&one, &other| cosines[one].total_cmp(&cosines[other]));
            [old, new]
                .map(|dictionary| dictionary.atoms().select(Axis(0), &order[..order.len().min(ATOMS_SHOWN)]))
        });
        Self {
            count,
            signals: batch.signals.slice(first).to_owned(),
            rebuilt: rebuilt(new.unwrap_or(old)).slice(first).to_owned(),
            errors: (error(old), new.map(error)),
            moved,
        }
    }
}
