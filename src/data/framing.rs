//! Bringing images of different sizes to one size.

use image::{ImageBuffer, Luma, imageops};
use ndarray::{Array2, Array3, Axis, s};

use super::{Image, PatchShape};

/// Scales `image` to the largest size that fits in `frame`, and centres it there. The margins get the image's mean
/// colour.
pub fn framed(image: &Image, frame: PatchShape) -> Image {
    let converted = image.with_channels(frame.channels);
    if converted.shape() == frame {
        return converted.into_owned();
    }
    let zooms = [frame.height as f32 / image.height() as f32, frame.width as f32 / image.width() as f32];
    let [height, width] =
        [(image.height(), frame.height), (image.width(), frame.width)].map(|(extent, most)| {
            // An image that falls short of the frame by only a rounding error is stretched to fill it.
            let scaled = (extent as f32 * zooms[0].min(zooms[1])).round().max(1.0) as usize;
            if scaled + 1 >= most { most } else { scaled }
        });
    let [low, high] = image.range();
    let mut framed = Array3::zeros((frame.height, frame.width, frame.channels));
    for (plane, mut out) in converted.samples().axis_iter(Axis(2)).zip(framed.axis_iter_mut(Axis(2))) {
        // The `image` crate clips to 0..1 as it resizes, so the samples are mapped to that range and back.
        let shares = plane.iter().map(|sample| (sample - low) / (high - low)).collect();
        let plane =
            ImageBuffer::<Luma<f32>, Vec<f32>>::from_raw(image.width() as u32, image.height() as u32, shares);
        let scaled = imageops::resize(
            &plane.expect("a sample for each place"),
            width as u32,
            height as u32,
            imageops::CatmullRom,
        );
        let scaled = Array2::from_shape_vec((height, width), scaled.into_raw())
            .expect("a sample for each place")
            * (high - low)
            + low;
        out.fill(scaled.sum() / scaled.len() as f32);
        let (top, left) = ((frame.height - height) / 2, (frame.width - width) / 2);
        out.slice_mut(s![top..top + height, left..left + width]).assign(&scaled);
    }
    Image::new(framed).expect("finite samples stay finite")
}
