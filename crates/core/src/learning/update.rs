//! The list of dictionary updates.

use super::{DICTIONARY_DECAY, DICTIONARY_STEP, FORGETTING, MEMORY};
use crate::settings::{Range, Setting, Settings, Spec, Value, choices};

choices! {
    /// A way to improve the atoms, given the codes. Any coder goes with any update.
    Update {
        /// One sweep of block coordinate descent for each batch, with old batches fading (Mairal et al. 2009).
        Online = "online",
        /// Block descent to convergence, as in Mou and Barbu (2018).
        Block = "block",
        /// One gradient step, as in Mahnaz (2015).
        Gradient = "gradient",
        /// The exact answer, through the Lagrange dual (Lee et al. 2006).
        Dual = "dual",
        /// Approximate K-SVD (Rubinstein et al. 2008).
        Ksvd = "ksvd",
    }
}

impl Update {
    /// Whether a step takes a small batch by default, rather than all the data.
    pub const fn takes_small_batches(self) -> bool {
        matches!(self, Self::Online | Self::Gradient)
    }

    /// The settings it has.
    pub fn settings(self) -> Vec<&'static Spec> {
        match self {
            Self::Online => vec![&FORGETTING.spec, &MEMORY.spec],
            Self::Gradient => vec![&DICTIONARY_STEP.spec, &DICTIONARY_DECAY.spec],
            Self::Block | Self::Dual | Self::Ksvd => vec![],
        }
    }
}

/// Which update runs.
pub static UPDATE: Setting<Update> = Setting::new(Spec {
    key: "update",
    symbol: "",
    name: "dictionary update",
    meaning: "How the atoms follow the codes. Online and gradient take small batches; block, dual and ksvd take all the data at each step.",
    range: Range::Choice(Update::NAMES),
    default: Value::Choice(Update::Online.name()),
});

/// The number of signals that are coded for each update.
pub static BATCH: Setting<Option<usize>> = Setting::new(Spec {
    key: "batch",
    symbol: "",
    name: "batch size",
    meaning: "Signals coded for each step. Auto is the number of atoms, but at least 128, for the online and gradient updates, and all the data for the others.",
    range: Range::Count { allowed: [1, 100_000_000], usual: [1, 4096] },
    default: Value::Auto,
});

/// The number of signals in a step, given the numbers of atoms and of training signals.
pub fn batch_size(settings: &Settings, atoms: usize, signals: usize) -> usize {
    // A step's fixed costs grow with the square of the number of atoms, so a larger dictionary gets a larger batch.
    let auto = if settings.get(&UPDATE).takes_small_batches() { atoms.max(128) } else { signals };
    settings.get(&BATCH).unwrap_or(auto).min(signals)
}
