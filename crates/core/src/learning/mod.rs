//! Dictionary learning: the trainer, a file for each dictionary update, atom replacement, and FASE's encoder.

mod accumulation;
mod batch;
mod block;
mod convergence;
mod dual;
mod encoder;
mod gradient;
pub mod groups;
mod ksvd;
mod learner;
mod online;
mod progress;
mod replacement;
mod start;
mod statistics;
mod trainer;
mod update;

pub use accumulation::BatchStatistics;
pub use convergence::Convergence;
pub use encoder::{ACTIVATION, ENCODER_DECAY, ENCODER_STEP, SCALE_ENCODER_STEP};
pub use gradient::{DICTIONARY_DECAY, DICTIONARY_STEP};
pub use learner::Learner;
pub use online::{FORGETTING, MEMORY};
pub use progress::{Change, Progress};
pub use replacement::{AtomUsage, REPLACE};
pub use start::{ATOMS, START, Start, initial_atoms};
pub use statistics::Statistics;
pub use trainer::{CodedBatch, Trainer};
pub use update::{BATCH, UPDATE, Update, batch_size};
