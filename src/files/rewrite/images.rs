//! Writing restored pages as an image file.

use std::io::{self, Cursor, Write};
use std::path::Path;

use image::codecs::jpeg::{JpegEncoder, PixelDensity, PixelDensityUnit};
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{ColorType, DynamicImage, ImageEncoder, ImageFormat};

use super::output::Output;
use crate::files::errors::invalid;
use crate::files::extensions::extension;
use crate::files::image::{Metadata, Pixels, Resolution, TiffWriter, write_bytes_as_png};
use crate::files::values::SampleType;
use crate::{Error, Result};

/// The quality at which JPEG is written. The usual 75 would add more error than denoising removes.
const JPEG_QUALITY: u8 = 95;

fn is_tiff(path: &Path) -> bool {
    matches!(extension(path).as_str(), "tif" | "tiff")
}

/// The `image` crate's name for this kind of pixel, or `None` if only TIFF can hold it.
fn colour_type(pixels: &Pixels) -> Option<ColorType> {
    use ColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
    let samples = pixels.colours + usize::from(pixels.has_alpha);
    match pixels.depth {
        _ if samples != pixels.shape[2] => None,
        SampleType::Unsigned(..=8) => Some([L8, La8, Rgb8, Rgba8][samples - 1]),
        SampleType::Unsigned(..=16) => Some([L16, La16, Rgb16, Rgba16][samples - 1]),
        _ => None,
    }
}

/// Fails unless the format that `path` names can hold `count` pages with the depth, colour and
/// transparency of the `first`.
pub fn check_format(path: &Path, first: &Pixels, count: usize) -> Result<()> {
    let depth = |form: ColorType| form.bytes_per_pixel() / form.channel_count();
    // The surest way to know what a format keeps is to write one pixel in it and read that back.
    let holds = |form: ColorType| {
        let format = ImageFormat::from_path(path).ok()?;
        let mut bytes = Cursor::new(Vec::new());
        DynamicImage::new(1, 1, form).write_to(&mut bytes, format).ok()?;
        let held = image::load_from_memory_with_format(bytes.get_ref(), format).ok()?.color();
        Some(
            depth(held) == depth(form)
                && held.channel_count() >= form.channel_count()
                && format != ImageFormat::Gif,
        )
    };
    let problem = match colour_type(first) {
        _ if is_tiff(path) => return Ok(()),
        _ if count > 1 => format!(
            "this format cannot hold a stack of {count} pages: end --out in .tif, or pick one with --page"
        ),
        Some(form) if holds(form) == Some(true) => return Ok(()),
        form => format!(
            "this format cannot hold the image's {} samples as they are: end --out in .{}",
            first.depth.describe(),
            if form.is_some() { "png" } else { "tif" }
        ),
    };
    Err(Error::in_file(path, problem))
}

/// Writes one page for each item of `metadata`. `restored` is called with the index of the next page, and
/// returns one or more pages from there on.
pub fn write(
    output: Output<'_>,
    metadata: &[Metadata],
    mut restored: impl FnMut(usize) -> Result<Vec<Pixels>>,
) -> Result<()> {
    let path = output.name;
    if !is_tiff(path) {
        let pixels = restored(0)?.remove(0);
        let resolution = metadata[0].resolution();
        return match ImageFormat::from_path(path).map_err(|error| Error::in_file(path, error))? {
            ImageFormat::Png => output.write(|out| write_png(out, pixels, resolution)),
            format => {
                // Encoded in memory first, because these encoders would hide a full disk among their own errors.
                let mut bytes = Cursor::new(Vec::new());
                encode(&mut bytes, format, &pixels, resolution)
                    .map_err(|error| Error::in_file(path, error))?;
                output.write(|out| out.write_all(bytes.get_ref()))
            }
        };
    }
    // The pages go to the file as they are restored, so a failure to restore one ends the writing.
    let mut failure = None;
    let written = output.write(|out| {
        let mut writer = TiffWriter::new(out, &metadata[0])?;
        let mut done = 0;
        while done < metadata.len() {
            for pixels in restored(done).map_err(|error| invalid(failure.insert(error)))? {
                writer.add(pixels, &metadata[done])?;
                done += 1;
            }
        }
        writer.finish()
    });
    failure.map_or(written, Err)
}

fn write_png(out: impl Write, mut pixels: Pixels, resolution: Option<Resolution>) -> io::Result<()> {
    if pixels.depth.size() == 2 {
        pixels
            .bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|word| *word = u16::from_ne_bytes(*word).to_be_bytes());
    }
    let [height, width, samples] = pixels.shape;
    write_bytes_as_png(out, &pixels.bytes, [width as u32, height as u32], samples, None, resolution)
}

fn encode(
    out: &mut Cursor<Vec<u8>>,
    format: ImageFormat,
    pixels: &Pixels,
    resolution: Option<Resolution>,
) -> image::ImageResult<()> {
    let [height, width, _] = pixels.shape.map(|extent| extent as u32);
    let form = colour_type(pixels).expect("it was checked");
    match format {
        ImageFormat::Jpeg => {
            let mut encoder = JpegEncoder::new_with_quality(out, JPEG_QUALITY);
            if let Some(Resolution { pixels, unit: Some(unit) }) = resolution {
                let [across, down] =
                    pixels.map(|pixels| (pixels * Resolution::INCH / unit).round().max(1.0) as u16);
                encoder.set_pixel_density(PixelDensity {
                    density: (across, down),
                    unit: PixelDensityUnit::Inches,
                });
            }
            encoder.write_image(&pixels.bytes, width, height, form.into())
        }
        ImageFormat::Pnm => PnmEncoder::new(out).with_subtype(pnm_subtype(form)).write_image(
            &pixels.bytes,
            width,
            height,
            form.into(),
        ),
        _ => image::write_buffer_with_format(out, &pixels.bytes, width, height, form, format),
    }
}

/// Chooses PGM or PPM where they fit. By default the encoder writes PAM, which few programs read.
fn pnm_subtype(form: ColorType) -> PnmSubtype {
    match form.channel_count() {
        1 => PnmSubtype::Graymap(SampleEncoding::Binary),
        3 => PnmSubtype::Pixmap(SampleEncoding::Binary),
        _ => PnmSubtype::ArbitraryMap,
    }
}
