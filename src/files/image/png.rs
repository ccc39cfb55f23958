//! Writing PNG.

use std::io::{self, Write};
use std::path::Path;

use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, Filter};

use super::Resolution;
use crate::Result;
use crate::data::Image;
use crate::files::atomic;
use crate::files::errors::invalid;

/// Scales a sample to a byte, so that `black` becomes 0 and `white` becomes 255.
pub fn to_byte(sample: f32, [black, white]: [f32; 2]) -> u8 {
    ((sample - black) / (white - black) * 255.0 + 0.5) as u8
}

/// Writes `image` as a PNG, with the black and white levels of an `original`. It has 8 bits if those hold the
/// original exactly, and otherwise 16.
pub fn write_png(path: &Path, image: &Image, original: &Image) -> Result<()> {
    atomic::write(path, |out| write_png_to(out, image, original))
}

/// Writes a PNG to `out`, as [`write_png`] does to a file.
pub fn write_png_to(out: impl Write, image: &Image, original: &Image) -> io::Result<()> {
    let range @ [black, white] = original.range();
    let samples = image.flat().iter();
    let is_byte = |sample: &f32| f32::from(to_byte(*sample, [0.0, 1.0])) / 255.0 == *sample;
    let bytes: Vec<u8> = if original.flat().iter().all(is_byte) {
        samples.map(|&sample| to_byte(sample, range)).collect()
    } else {
        let word = |sample: &f32| ((sample - black) / (white - black) * 65_535.0 + 0.5) as u16;
        samples.map(word).flat_map(u16::to_be_bytes).collect()
    };
    write_bytes_as_png(
        out,
        &bytes,
        [image.width() as u32, image.height() as u32],
        image.channels(),
        None,
        None,
    )
}

/// Writes raw samples as a PNG. `bytes` holds either one byte for each sample, or two in big-endian order.
pub fn write_bytes_as_png(
    out: impl Write,
    bytes: &[u8],
    [width, height]: [u32; 2],
    channels: usize,
    comment: Option<&str>,
    resolution: Option<Resolution>,
) -> io::Result<()> {
    let is_wide = bytes.len() > width as usize * height as usize * channels;
    let encode = || {
        let mut encoder = Encoder::new(out, width, height);
        encoder.set_color(
            [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba][channels - 1],
        );
        encoder.set_pixel_dims(resolution.map(Resolution::for_png));
        encoder.set_depth(if is_wide { BitDepth::Sixteen } else { BitDepth::Eight });
        encoder.set_compression(Compression::Fast);
        encoder.set_filter(Filter::Up);
        if let Some(comment) = comment {
            encoder.add_text_chunk("Comment".to_owned(), comment.to_owned())?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(bytes)?;
        writer.finish()
    };
    // A failure of the writer, such as a full disk, must keep its kind.
    encode().map_err(|error| if let EncodingError::IoError(error) = error { error } else { invalid(error) })
}
