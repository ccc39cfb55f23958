//! Randomness as a function of the seed, so that no generator's state has to be stored or shared.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::settings::{Range, Setting, Settings, Spec, Value};

/// The seed of every random choice.
pub static SEED: Setting<usize> = Setting::new(Spec {
    key: "seed",
    symbol: "",
    name: "seed",
    meaning: "Fixes every random choice: the same data, settings and seed give the same result.",
    range: Range::Count { allowed: [0, usize::MAX], usual: [0, 100] },
    default: Value::Count(0),
});

/// Each use of randomness has a stream of its own.
#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    /// Drawing patches, or ordering a table's rows.
    Patches = 1,
    /// Mixing the signals of several sources.
    Shuffle,
    /// The initial atoms.
    Start,
    /// The encoder's initial weights.
    Encoder,
    /// The order of each pass over the data.
    Epoch,
    /// Noise that is added to an image.
    Noise,
    /// Pixels that are dropped from an image.
    Mask,
    /// Splitting a labelled set for training and testing.
    Split,
    /// A classifier's own choices.
    Classifier,
    /// Placing the held-out band of an image.
    Band,
}

impl Purpose {
    /// The generator for the `index`th image, epoch or the like.
    pub fn generator(self, settings: &Settings, index: usize) -> Xoshiro256PlusPlus {
        let stream = ((self as u64) << 56 | index as u64).wrapping_mul(0xD129_0D3B_8A7F_24C5);
        Xoshiro256PlusPlus::seed_from_u64(settings.get(&SEED) as u64 ^ stream)
    }
}
