//! A picture that is to be mended and written back in the form that it came in.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{ColorType, DynamicImage, ImageBuffer, ImageFormat, Luma, LumaA, Rgb, Rgba};

use super::picture::{self, Pixels};
use super::{Source, atomic, extension, input, npy};
use crate::data::Picture;
use crate::{Error, Result};

/// A picture with its bit depth, colour and transparency, or a long signal.
pub struct Editable {
    /// Its colours, not composited.
    pub picture: Arc<Picture>,
    /// `None` for a long signal.
    form: Option<ColorType>,
    alpha: Vec<f32>,
}

impl Editable {
    /// Reads a picture, or a .npy with one long signal.
    pub fn read(path: &Path) -> Result<Self> {
        let source = Source::file(path);
        if input::is_table(path) {
            return Ok(Self { picture: source.open_picture()?, form: None, alpha: Vec::new() });
        }
        let image = picture::decode_image(input::open(path)?).map_err(|error| source.blame(error))?;
        let mut pixels = Pixels::of(&image);
        let alpha = std::mem::take(&mut pixels.alpha);
        let picture = pixels.into_picture().map_err(|error| source.blame(error))?;
        Ok(Self { picture: Arc::new(picture), form: Some(image.color()), alpha })
    }

    /// What the file stores for a sample of 1: 255, 65,535, or 1 for floats.
    pub fn unit(&self) -> f32 {
        match self.form.map(depth) {
            Some(1) => 255.0,
            Some(2) => 65_535.0,
            _ => 1.0,
        }
    }

    /// Fails unless the format that `path` names can hold this picture's depth, colour and transparency.
    pub fn check_format(&self, path: &Path) -> Result<()> {
        let Some(form) = self.form else {
            let refusal = || Error::in_file(path, "a long signal is written as .npy: end --out in that");
            return if extension(path) == "npy" { Ok(()) } else { Err(refusal()) };
        };
        // The surest way to know is to try it on one pixel.
        let holds = ImageFormat::from_path(path).and_then(|format| {
            let mut bytes = Cursor::new(Vec::new());
            DynamicImage::new(1, 1, form).write_to(&mut bytes, format)?;
            Ok(image::load_from_memory_with_format(bytes.get_ref(), format)?.color())
        });
        match holds {
            Ok(held)
                if depth(held) == depth(form)
                    && held.channel_count() >= form.channel_count()
                    && extension(path) != "gif" =>
            {
                Ok(())
            }
            _ => Err(Error::in_file(
                path,
                format!(
                    "this format cannot hold the picture's {}-bit samples as they are: end --out in .{}",
                    8 * depth(form),
                    if depth(form) == 4 { "tif" } else { "png" }
                ),
            )),
        }
    }

    /// Writes `mended`, which has the shape of [`picture`](Self::picture), in the form of the original.
    pub fn write(&self, path: &Path, mended: &Picture) -> Result<()> {
        self.check_format(path)?;
        let Some(form) = self.form else {
            return atomic::write(path, |out| npy::write(out, &[mended.width()], mended.flat()));
        };
        let (colours, unit) = (mended.with_channels(if form.has_color() { 3 } else { 1 }), self.unit());
        let mut alpha = self.alpha.iter();
        let samples = colours
            .flat()
            .chunks_exact(colours.channels())
            .flat_map(|pixel| pixel.iter().chain(alpha.next()))
            .copied();
        let (width, height) = (mended.width() as u32, mended.height() as u32);
        macro_rules! image {
            ($pixel:ident<$sample:ty>, $convert:expr) => {
                ImageBuffer::<$pixel<$sample>, _>::from_vec(width, height, samples.map($convert).collect())
                    .map(DynamicImage::from)
            };
        }
        let (byte, word) =
            (|sample: f32| (sample * unit).round() as u8, |sample: f32| (sample * unit).round() as u16);
        let image = match form {
            ColorType::L8 => image!(Luma<u8>, byte),
            ColorType::La8 => image!(LumaA<u8>, byte),
            ColorType::Rgb8 => image!(Rgb<u8>, byte),
            ColorType::Rgba8 => image!(Rgba<u8>, byte),
            ColorType::L16 => image!(Luma<u16>, word),
            ColorType::La16 => image!(LumaA<u16>, word),
            ColorType::Rgb16 => image!(Rgb<u16>, word),
            ColorType::Rgba16 => image!(Rgba<u16>, word),
            ColorType::Rgb32F => image!(Rgb<f32>, f32::from),
            _ => image!(Rgba<f32>, f32::from),
        };
        let image = image.expect("a sample for each place");
        atomic::write(path, |out| {
            let written = ImageFormat::from_path(path).and_then(|format| match format {
                // The usual quality of 75 would add more error than denoising takes out.
                ImageFormat::Jpeg => image.write_with_encoder(JpegEncoder::new_with_quality(out, 95)),
                ImageFormat::Pnm => {
                    image.write_with_encoder(PnmEncoder::new(out).with_subtype(pnm_subtype(form)))
                }
                _ => image.write_to(out, format),
            });
            written.map_err(picture::io_error)
        })
    }
}

/// Left to itself the encoder writes PAM, which few programs read.
fn pnm_subtype(form: ColorType) -> PnmSubtype {
    match form.channel_count() {
        1 => PnmSubtype::Graymap(SampleEncoding::Binary),
        3 => PnmSubtype::Pixmap(SampleEncoding::Binary),
        _ => PnmSubtype::ArbitraryMap,
    }
}

/// Bytes a sample.
fn depth(form: ColorType) -> u8 {
    form.bytes_per_pixel() / form.channel_count()
}
