//! From arrays and images to training signals: patches, held-out splits, outliers and preprocessing.

mod columns;
mod copies;
mod dataset;
mod extent;
mod image;
mod outliers;
mod patches;
mod planes;
mod planted;
mod pool;
mod preprocess;
mod preprocessing;
mod random;
mod table;

pub use columns::{BALANCE_COLUMNS, Columns, origin};
pub use copies::{GROUP_COPIES, first_copies};
pub use dataset::{Dataset, NON_NEGATIVE_ATOMS};
pub use extent::Extent;
pub use image::Image;
pub use outliers::{Inliers, OUTLIERS, Outliers, typical_rms};
pub use patches::{PATCH, PatchShape, Position, STRIDE};
pub use planted::{Planted, Recovery};
pub use pool::{HOLD_OUT, PATCHES, Pool, gather};
pub use preprocess::{OWN_RANGE, PREPARE, Preprocess};
pub use preprocessing::{Preprocessing, Removed, root_mean_square};
pub use random::{Purpose, SEED};
pub use table::Heading;
