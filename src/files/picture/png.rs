//! Writing PNG.

use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::Result;
use crate::data::Picture;
use crate::files::atomic;

/// A sample as a byte, given the values of black and white.
pub fn to_byte(sample: f32, [black, white]: [f32; 2]) -> u8 {
    ((sample - black) / (white - black) * 255.0 + 0.5) as u8
}

/// Writes `picture` with the black and white of an `original`, in 8 bits if those hold the
/// original, and otherwise in 16.
pub fn write_png(path: &Path, picture: &Picture, original: &Picture) -> Result<()> {
    use ExtendedColorType::{L8, L16, Rgb8, Rgb16};
    let (range @ [black, white], samples) = (original.range(), picture.flat().iter());
    let is_byte = |sample: &f32| f32::from(to_byte(*sample, [0.0, 1.0])) / 255.0 == *sample;
    let (bytes, colours): (Vec<u8>, _) = if original.flat().iter().all(is_byte) {
        (samples.map(|&sample| to_byte(sample, range)).collect(), [L8, Rgb8])
    } else {
        let word = |sample: &f32| ((sample - black) / (white - black) * 65_535.0 + 0.5) as u16;
        (samples.map(word).flat_map(u16::to_ne_bytes).collect(), [L16, Rgb16])
    };
    write_bytes_as_png(
        path,
        &bytes,
        [picture.width() as u32, picture.height() as u32],
        colours[picture.channels() / 3],
    )
}

pub fn write_bytes_as_png(
    path: &Path,
    bytes: &[u8],
    [width, height]: [u32; 2],
    colour: ExtendedColorType,
) -> Result<()> {
    atomic::write_encoded(path, |out| {
        let encoder = PngEncoder::new_with_quality(out, CompressionType::Fast, FilterType::Up);
        encoder.write_image(bytes, width, height, colour)
    })
}
