//! The `online` dictionary update: one sweep of block coordinate descent for each batch, on running statistics in
//! which old batches fade.
//!
//! J. Mairal, F. Bach, J. Ponce and G. Sapiro (2009), "Online dictionary learning for sparse coding", International
//! Conference on Machine Learning (ICML).
//!
//! For a batch of n signals, with the running [`Statistics`] B and C, whose rows are bⱼ and cⱼ:
//!
//! ```text
//! w ← n/(n + m)
//! B ← (1 − w)B + w mean zzᵀ
//! C ← (1 − w)C + w mean zxᵀ
//! for each atom j:
//!     u ← dⱼ + (cⱼ − Dbⱼ)/Bⱼⱼ
//!     dⱼ ← u / max(‖u‖, 1)
//! ```
//!
//! The memory m is the number of signals that the old statistics count as. It is 1/ρ of the signals seen so far
//! (see [`FORGETTING`]) but at most [`MEMORY`] passes over the data, plus one signal for each atom.

use ndarray::Array2;

use super::batch::Batch;
use super::{Progress, Statistics};
use crate::Cancel;
use crate::settings::{Range, Setting, Settings, Spec, Value};

/// How fast the `online` update forgets.
pub static FORGETTING: Setting<f32> = Setting::new(Spec {
    key: "forgetting",
    symbol: "ρ",
    name: "forgetting",
    meaning: "The online update's learning rate: it remembers about the last 1/ρ of the signals so far. Larger learns faster, and settles less.",
    range: Range::Number { allowed: [1.0, 1e4], usual: [1.0, 100.0] },
    default: Value::Number(8.0),
});

/// The most passes over the data that the `online` update remembers.
pub static MEMORY: Setting<f32> = Setting::new(Spec {
    key: "memory",
    symbol: "",
    name: "passes remembered",
    meaning: "The online update remembers at most this many passes over the data. Older codes are outdated codes of the same signals, and would slow learning on a small table to a crawl.",
    range: Range::Number { allowed: [0.01, 1e9], usual: [0.1, 100.0] },
    default: Value::Number(1.0),
});

/// The first batches are too few signals to determine every atom, so the statistics begin with a prior that holds
/// the atoms near their initial values. This is its weight, relative to one atom's share of the data's energy.
const PRIOR_WEIGHT: f32 = 0.1;
/// The memory is lengthened by this many signals for each atom, so that a small batch never replaces the statistics
/// outright.
const LEAST_MEMORY_PER_ATOM: f32 = 1.0;
/// After a change of settings, the count of signals seen is cut to this many for each atom.
const AGE_PER_ATOM_AFTER_CHANGE: usize = 100;

/// Blends `batch` into the statistics in `progress`, and sweeps once over the atoms. `training_signals` is the
/// number of signals in one pass over the data.
pub(super) fn update(
    atoms: &mut Array2<f32>,
    batch: &Batch<'_>,
    settings: &Settings,
    training_signals: usize,
    progress: &mut Progress,
) {
    let (count, length) = atoms.dim();
    let prior_weight = PRIOR_WEIGHT * length as f32 / count as f32;
    let statistics = progress.statistics.get_or_insert_with(|| Statistics::prior(atoms.view(), prior_weight));
    let recent = progress.memory_age as f32 / settings.get(&FORGETTING);
    let memory =
        recent.min(settings.get(&MEMORY) * training_signals as f32) + LEAST_MEMORY_PER_ATOM * count as f32;
    statistics.blend(batch, batch.len() as f32 / (batch.len() as f32 + memory), &Cancel::default());
    statistics.sweep(atoms, batch);
    progress.memory_age += batch.len();
}

/// Makes the statistics fade faster after a change of settings. Otherwise the codes found under the old settings
/// would dominate, and the change would seem to do nothing.
pub(super) fn shorten_memory(progress: &mut Progress, atoms: usize) {
    progress.memory_age = progress.memory_age.min(AGE_PER_ATOM_AFTER_CHANGE * atoms);
}
