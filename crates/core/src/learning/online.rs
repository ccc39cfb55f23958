//! Online dictionary learning (Mairal, Bach, Ponce and Sapiro 2009): one sweep of block descent a
//! batch, on statistics in which old batches fade.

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

/// The first batch has fewer signals than there are atoms, so it is damped by this much faith in
/// the start, relative to an atom's share of the data's energy.
const FAITH_IN_START: f32 = 0.1;
/// Signals an atom that the memory always spans.
const SHORTEST_MEMORY: f32 = 1.0;
/// After a change of settings, the memory counts as no older than this many signals an atom.
const AGE_AFTER_CHANGE: usize = 100;

pub(super) fn update(
    atoms: &mut Array2<f32>,
    batch: &Batch<'_>,
    settings: &Settings,
    training_signals: usize,
    progress: &mut Progress,
) {
    let (count, length) = atoms.dim();
    let faith = FAITH_IN_START * length as f32 / count as f32;
    let statistics = progress.statistics.get_or_insert_with(|| Statistics::favouring(atoms.view(), faith));
    let recent = progress.memory_age as f32 / settings.get(&FORGETTING);
    let memory = recent.min(settings.get(&MEMORY) * training_signals as f32) + SHORTEST_MEMORY * count as f32;
    statistics.blend(batch, batch.len() as f32 / (batch.len() as f32 + memory), &Cancel::default());
    statistics.sweep(atoms, batch);
    progress.memory_age += batch.len();
}

/// Codes found under other settings should fade quickly, or a slider would seem to do nothing.
pub(super) fn hasten_forgetting(progress: &mut Progress, atoms: usize) {
    progress.memory_age = progress.memory_age.min(AGE_AFTER_CHANGE * atoms);
}
