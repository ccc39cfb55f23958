//! The engine's images, patches and preprocessing, with what the application adds: labelled sets, masks, noise
//! estimates and image quality.

mod cells;
mod framing;
mod labelled;
mod mask;
mod metrics;
mod noise;
mod region;
mod thumbnail;

pub use atomscope_core::data::*;
pub(crate) use cells::{Cells, reduced};
pub(crate) use framing::framed;
pub use labelled::{Examples, Labelled, PER_CLASS, PICTURE_WIDTH, SIDE};
pub use mask::{BRUSH, DROPPED, Mask, Stroke};
pub use metrics::Quality;
pub(crate) use noise::{Anscombe, Noise};
pub use noise::{NOISE, estimate_noise};
pub use region::Region;
pub use thumbnail::Thumbnail;
