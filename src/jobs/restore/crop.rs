//! Cropping an image to its middle, when it is too large for the window to compare several coders on all of it.

use std::sync::Arc;

use ndarray::{Array, ArrayView, Axis, Dimension, Slice};

use super::rebuild::Rebuild;
use crate::Result;
use crate::data::{Image, Stroke};

/// The most memory that a comparison's images may take. Three panes on a colour photograph of 12 megapixels just fit.
const MOST_BYTES: usize = 2_100_000_000;
const SIDE: usize = 2048;

/// A rectangular crop of an image. Each pair is in pixels, with the vertical one first.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias = "crop")]
pub struct Crop {
    origin: [usize; 2],
    size: [usize; 2],
    /// The size of the whole image.
    pub(super) whole: [usize; 2],
}

impl Crop {
    /// Returns `image` itself if this many `coders` fit in memory with it. Otherwise returns its middle, and where that
    /// lies.
    pub fn that_fits(image: Arc<Image>, coders: usize) -> Result<(Arc<Image>, Option<Self>)> {
        let whole = [image.height(), image.width()];
        let pixel = size_of::<f32>() * image.channels();
        // Each coder holds its running sums, the result that is on screen, and the next result.
        let bytes = pixel + coders * (Rebuild::bytes_per_pixel(image.channels(), true) + 2 * pixel);
        if bytes * whole[0] * whole[1] <= MOST_BYTES {
            return Ok((image, None));
        }
        let size = [0, 1].map(|axis| whole[axis].min(SIDE * SIDE / whole[1 - axis].min(SIDE)));
        let part = Self { origin: [0, 1].map(|axis| (whole[axis] - size[axis]) / 2), size, whole };
        Ok((Arc::new(Image::new(part.cut(image.samples()))?), Some(part)))
    }

    pub(super) fn cut<T: Clone, D: Dimension>(self, mut whole: ArrayView<'_, T, D>) -> Array<T, D> {
        for axis in 0..2 {
            whole.slice_axis_inplace(
                Axis(axis),
                Slice::from(self.origin[axis]..self.origin[axis] + self.size[axis]),
            );
        }
        whole.as_standard_layout().into_owned()
    }

    /// Converts a stroke that was painted on the crop to the coordinates of the whole image.
    pub fn stroke_in_whole(self, stroke: Stroke) -> Stroke {
        let shifted = |[x, y]: [f32; 2]| [x + self.origin[1] as f32, y + self.origin[0] as f32];
        Stroke { ends: stroke.ends.map(shifted), ..stroke }
    }

    /// Converts a point from fractions of the crop's width and height to fractions of the whole image's.
    pub fn point_in_whole(self, [x, y]: [f32; 2]) -> [f32; 2] {
        let share = |axis: usize, share: f32| {
            (self.origin[axis] as f32 + share * self.size[axis] as f32) / self.whole[axis] as f32
        };
        [share(1, x), share(0, y)]
    }
}
