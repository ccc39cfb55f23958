//! Learning a dictionary: the trainer, a file for each update, and FASE's encoder.

mod block;
pub mod catalogue;
mod defaults;
mod dual;
mod encoder;
pub mod features;
mod gradient;
mod ksvd;
mod model;
mod online;
mod start;
mod statistics;
mod stopping;
mod trainer;
mod update;
mod upkeep;

pub(crate) use defaults::Defaults;
pub use encoder::{ACTIVATION, ENCODER_DECAY, ENCODER_STEP, SCALE_ENCODER_STEP};
pub use gradient::{DICTIONARY_DECAY, DICTIONARY_STEP};
pub use model::{Change, Model, Progress};
pub use online::{FORGETTING, MEMORY};
pub use start::{ATOMS, START, Start};
pub use statistics::Statistics;
pub use stopping::{Limit, Stopping};
pub use trainer::{CodedBatch, Trainer};
pub use update::{BATCH, UPDATE, Update};
pub use upkeep::{REPLACE, Upkeep};
