//! Signals: pictures and their patches, preparation, and the scores of a rebuilt picture.

mod cells;
mod dataset;
mod extent;
mod labelled;
mod mask;
mod metrics;
mod noise;
mod patches;
mod picture;
mod planes;
mod planted;
mod pool;
mod preparation;
mod random;

pub(crate) use cells::Cells;
pub use dataset::Dataset;
pub(crate) use extent::Extent;
pub use labelled::{Examples, Labelled, PER_CLASS, PICTURE_WIDTH, SIDE};
pub(crate) use mask::{BRUSH, DROPPED};
pub use mask::{Mask, Stroke};
pub use metrics::Quality;
pub(crate) use noise::{Anscombe, NOISE, Noise};
pub use patches::{PATCH, PatchShape, Position, STRIDE};
pub use picture::Picture;
pub use planted::{Planted, Recovery};
pub(crate) use pool::gather;
pub use pool::{HOLD_OUT, PATCHES, Pool};
pub(crate) use preparation::root_mean_square;
pub use preparation::{PREPARE, Preparation, Prepare, Removed};
pub(crate) use random::Purpose;
pub use random::SEED;
