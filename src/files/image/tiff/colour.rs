//! Converting a TIFF's stored samples to grey or RGB, with or without alpha.

use tiff_reader::Ifd;
use tiff_reader::constants::{TAG_COLOR_MAP, TAG_EXTRA_SAMPLES};

use super::{number, unreadable};
use crate::Result;
use crate::files::image::pixels::Pixels;
use crate::files::values::SampleType;

// Values of the PhotometricInterpretation tag.
const WHITE_IS_ZERO: u16 = 0;
const PALETTE: u16 = 3;
pub const CMYK: u16 = 5;
// Values of the ExtraSamples tag.
const PREMULTIPLIED_ALPHA: u32 = 1;
const ALPHA: u32 = 2;

/// Whether it is CMYK, YCbCr or Lab, which tiff-reader converts to RGB.
pub fn is_converted(ifd: &Ifd) -> bool {
    ifd.photometric_interpretation() >= Some(CMYK)
}

pub fn has_alpha(ifd: &Ifd) -> bool {
    matches!(number(ifd, TAG_EXTRA_SAMPLES), Some(PREMULTIPLIED_ALPHA | ALPHA))
}

pub fn is_white_zero(ifd: &Ifd) -> bool {
    ifd.photometric_interpretation() == Some(WHITE_IS_ZERO)
}

/// The palette, which lists all the reds, then all the greens, and then all the blues.
pub fn colour_map(ifd: &Ifd) -> Option<&[u16]> {
    ifd.tag(TAG_COLOR_MAP)?.value.as_u16_slice()
}

/// Whether the samples are indices into a palette. ImageJ also stores the display colours of a grey image as
/// a palette, and the samples are then measurements. Such a palette is recognised by its smooth ramps.
pub fn is_indexed(ifd: &Ifd, is_imagej: bool) -> bool {
    let is_smooth = |ramp: &[u16]| ramp.windows(2).all(|pair| pair[0].abs_diff(pair[1]) < u16::MAX / 8);
    let is_lookup_table =
        colour_map(ifd).is_some_and(|map| map.len() == 768 && map.chunks(256).all(is_smooth));
    ifd.photometric_interpretation() == Some(PALETTE) && !(is_imagej && is_lookup_table)
}

/// Applies the palette, the inversion and the alpha that `ifd` specifies. If the samples of a pixel
/// `are_pages`, each is a grey level.
pub fn interpret(mut pixels: Pixels, ifd: &Ifd, are_pages: bool, is_imagej: bool) -> Result<Pixels> {
    if is_indexed(ifd, is_imagej) {
        return look_up(&pixels, colour_map(ifd).unwrap_or_default(), has_alpha(ifd));
    }
    if let SampleType::Unsigned(bits @ ..8) = pixels.depth {
        let most = (1_u16 << bits) - 1;
        pixels.bytes.iter_mut().for_each(|sample| *sample = (u16::from(*sample) * 255 / most) as u8);
        pixels.depth = SampleType::Unsigned(8);
    }
    let samples = pixels.shape[2];
    let is_untagged_rgba = samples == 4 && ifd.tag(TAG_EXTRA_SAMPLES).is_none();
    pixels.colours = if are_pages { 1 } else { pixels.colours };
    pixels.has_alpha = !are_pages && samples > pixels.colours && (has_alpha(ifd) || is_untagged_rgba);
    if is_white_zero(ifd) {
        invert(&mut pixels);
    }
    if pixels.has_alpha && number(ifd, TAG_EXTRA_SAMPLES) == Some(PREMULTIPLIED_ALPHA) {
        let opaque = pixels.depth.scale()[1];
        for first in (0..pixels.count()).step_by(samples) {
            let alpha = (pixels.get(first + pixels.colours) / opaque).max(f64::MIN_POSITIVE);
            (first..first + pixels.colours).for_each(|index| pixels.set(index, pixels.get(index) / alpha));
        }
    }
    Ok(pixels)
}

/// Swaps black and white. Only unsigned integers have a white: other samples stay as they are stored.
pub fn invert(pixels: &mut Pixels) {
    if let SampleType::Unsigned(_) = pixels.depth {
        let white = pixels.depth.scale()[1];
        let step = if pixels.has_alpha { pixels.shape[2] } else { 1 };
        (0..pixels.count()).step_by(step).for_each(|index| pixels.set(index, white - pixels.get(index)));
    }
}

/// Replaces each index with its colour in the palette `map`.
fn look_up(indices: &Pixels, map: &[u16], has_alpha: bool) -> Result<Pixels> {
    let [height, width, samples] = indices.shape;
    let entries = map.len() / 3;
    let most = indices.depth.scale()[1];
    if !matches!(indices.depth, SampleType::Unsigned(_)) || entries as f64 <= most {
        return Err(unreadable("its colour table is too short"));
    }
    // Most tables hold 8-bit colours, which writers multiply by 1, 256 or 257.
    let factor = [257, 256, 1]
        .into_iter()
        .find(|factor| map.iter().all(|entry| entry % factor == 0 && entry / factor < 256));
    let depth = SampleType::Unsigned(if factor.is_some() { 8 } else { 16 });
    let channels = if has_alpha && samples > 1 { 4 } else { 3 };
    let value = |index: usize| match (index / channels * samples, index % channels) {
        (first, 3) => indices.get(first + 1) / most * depth.scale()[1],
        (first, channel) => {
            f64::from(map[channel * entries + indices.get(first) as usize] / factor.unwrap_or(1))
        }
    };
    Ok(Pixels::of_values((0..height * width * channels).map(value), [height, width, channels], depth))
}
