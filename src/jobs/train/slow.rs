//! A step of training in two halves, as the window shows it in slow motion.

use ndarray::{Array2, Axis, s};

use crate::learning::CodedBatch;
use crate::model::Dictionary;

const SIGNALS_SHOWN: usize = 256;
const ATOMS_SHOWN: usize = 8;

/// What one half of a step has done to its batch.
#[derive(Debug, Clone)]
pub struct HalfStep {
    /// The size of the batch.
    pub count: usize,
    /// Its first signals.
    pub signals: Array2<f32>,
    /// What their codes stand for, with the atoms as they now are.
    pub rebuilt: Array2<f32>,
    /// The batch's mean ‖x − Dz‖² once it was coded, and for the same codes once the atoms have moved.
    pub errors: (f64, Option<f64>),
    /// The atoms that turned most, as they were and as they are, after the second half.
    pub moved: Option<[Array2<f32>; 2]>,
}

impl HalfStep {
    /// `batch` was coded with the `old` atoms, and after the second half there are `new` ones.
    pub fn of(batch: &CodedBatch, old: &Dictionary, new: Option<&Dictionary>) -> Self {
        let rebuilt = |dictionary: &Dictionary| dictionary.rebuild(&batch.encoded.codes);
        let (count, first) = (batch.signals.nrows(), s![..batch.signals.nrows().min(SIGNALS_SHOWN), ..]);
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
