//! Dictionary learning, which alternates between coding a batch of signals and updating the atoms.
//!
//! [`Learner`] is the simple way in, and [`Trainer`] advances a run one step at a time.
//!
//! | To read about | See the file |
//! |---|---|
//! | One step of training | `trainer.rs` |
//! | The dictionary updates | `online.rs`, `block.rs`, `gradient.rs`, `dual.rs`, `ksvd.rs` |
//! | The sufficient statistics that they share | `statistics.rs`, and `accumulation.rs` for shards of the data |
//! | Replacing unused and duplicate atoms | `replacement.rs` |
//! | The initial dictionary | `start.rs` |
//! | Training FASE's encoder | `encoder.rs` |
//! | When training stops | `convergence.rs` |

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
