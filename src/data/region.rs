//! The part of an image that is in view.

use std::ops::Range;

use ndarray::s;

use super::Image;

/// A rectangle within an image. Its corners are fractions of the image's width and height, so it means the same part
/// of an image and of a reduced copy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Region {
    /// The x and y of the top left corner.
    pub from: [f32; 2],
    /// The x and y of the bottom right corner.
    pub to: [f32; 2],
}

impl Region {
    /// The whole image.
    pub const WHOLE: Self = Self { from: [0.0; 2], to: [1.0; 2] };

    /// The rows and the columns of `image` that it covers. Neither is empty.
    pub fn pixels(self, image: &Image) -> [Range<usize>; 2] {
        [(1, image.height()), (0, image.width())].map(|(axis, extent)| {
            let pixel = |share: f32| (f64::from(share) * extent as f64).round() as usize;
            let first = pixel(self.from[axis]).min(extent - 1);
            first..pixel(self.to[axis]).clamp(first + 1, extent)
        })
    }

    /// A copy of this part of `image`.
    pub fn cut(self, image: &Image) -> Image {
        let [rows, columns] = self.pixels(image);
        Image::new(image.samples().slice(s![rows, columns, ..]).to_owned()).expect("a part of a valid image")
    }
}

impl Default for Region {
    fn default() -> Self {
        Self::WHOLE
    }
}
