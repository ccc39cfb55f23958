//! A picture that is to be mended and written back in the form that it came in.

use std::io::{Cursor, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{ColorType, DynamicImage, ImageBuffer, ImageFormat, Luma, LumaA, Rgb, Rgba};
use ndarray::{Array3, Axis};
use tiff::encoder::{TiffEncoder, colortype};

use super::pixels::Depth;
use crate::data::Picture;
use crate::files::{Source, TableFormat, atomic, extension};
use crate::{Error, Result};

/// A picture with its bit depth, colour and transparency, or a long signal.
pub struct Editable {
    /// Its colours, not composited.
    pub picture: Arc<Picture>,
    depth: Depth,
    is_signal: bool,
    /// 1 or 3, even where the picture turned out grey.
    colours: usize,
    alpha: Option<Array3<f32>>,
}

impl Editable {
    /// Reads a picture, or a table with one long signal.
    pub fn read(source: &Source) -> Result<Self> {
        let mut pages = source.open_pages()?;
        pages.check_single()?;
        let pixels = pages.pixels(pages.left.start).map_err(|error| source.blame(error))?;
        Ok(Self {
            depth: pixels.depth,
            is_signal: source.is_table(),
            colours: if pixels.channels() < 3 { 1 } else { 3 },
            alpha: pixels.alpha().map(|alpha| alpha.to_owned()),
            picture: Arc::new(pixels.into_picture().map_err(|error| source.blame(error))?),
        })
    }

    /// What the file stores for a difference of 1: 255, 65,535, or 1 for floats.
    pub fn unit(&self) -> f32 {
        self.depth.scale()[1] as f32
    }

    /// `None` for the kinds of grey that only TIFF holds. Rare kinds of colour become floats.
    fn form(&self) -> Option<ColorType> {
        use ColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgb32F, Rgba8, Rgba16, Rgba32F};
        let channels = self.colours + usize::from(self.alpha.is_some());
        match self.depth {
            Depth::Unsigned(..=8) => Some([L8, La8, Rgb8, Rgba8][channels - 1]),
            Depth::Unsigned(16) => Some([L16, La16, Rgb16, Rgba16][channels - 1]),
            _ => [None, Some(Rgba32F), Some(Rgb32F), Some(Rgba32F)][channels - 1],
        }
    }

    /// Fails unless the format that `path` names can hold this picture's depth, colour and transparency.
    pub(crate) fn check_format(&self, path: &Path) -> Result<()> {
        if self.is_signal {
            return TableFormat::of(path).map(drop);
        }
        let depth = |form: ColorType| form.bytes_per_pixel() / form.channel_count();
        // The surest way to know is to try it on one pixel.
        let holds = ImageFormat::from_path(path).and_then(|format| {
            let (Some(form), mut bytes) = (self.form(), Cursor::new(Vec::new())) else {
                return Ok(format == ImageFormat::Tiff);
            };
            DynamicImage::new(1, 1, form).write_to(&mut bytes, format)?;
            let held = image::load_from_memory_with_format(bytes.get_ref(), format)?.color();
            Ok(depth(held) == depth(form) && held.channel_count() >= form.channel_count())
        });
        if holds.unwrap_or(false) && extension(path) != "gif" {
            return Ok(());
        }
        let (samples, able) =
            (self.depth.describe(), if matches!(self.depth, Depth::Unsigned(..=16)) { "png" } else { "tif" });
        Err(Error::in_file(
            path,
            format!(
                "this format cannot hold the picture's {samples} samples as they are: end --out in .{able}"
            ),
        ))
    }

    /// Writes `mended`, which has the shape of [`picture`](Self::picture), in the form of the original.
    pub fn write(&self, path: &Path, mended: &Picture) -> Result<()> {
        self.check_format(path)?;
        if self.is_signal {
            return TableFormat::of(path)?.write(path, "signal", &ndarray::aview1(mended.flat()));
        }
        let Some(form) = self.form() else {
            return atomic::write_encoded(path, |out| self.write_grey_tiff(out, mended));
        };
        let colours = mended.with_channels(if form.has_color() { 3 } else { 1 });
        let planes: Vec<_> =
            [colours.samples()].into_iter().chain(self.alpha.as_ref().map(|alpha| alpha.view())).collect();
        let samples = ndarray::concatenate(Axis(2), &planes).expect("planes of one size");
        let (width, height) = (mended.width() as u32, mended.height() as u32);
        macro_rules! image {
            ($pixel:ident<$sample:ty>, $convert:expr) => {
                ImageBuffer::<$pixel<$sample>, _>::from_vec(
                    width,
                    height,
                    samples.iter().copied().map($convert).collect(),
                )
                .map(DynamicImage::from)
            };
        }
        let (byte, word) =
            (|sample: f32| (sample * 255.0).round() as u8, |sample: f32| (sample * 65_535.0).round() as u16);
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
        atomic::write_encoded(path, |out| {
            ImageFormat::from_path(path).and_then(|format| match format {
                // The usual quality of 75 would add more error than denoising takes out.
                ImageFormat::Jpeg => image.write_with_encoder(JpegEncoder::new_with_quality(out, 95)),
                ImageFormat::Pnm => {
                    image.write_with_encoder(PnmEncoder::new(out).with_subtype(pnm_subtype(form)))
                }
                _ => image.write_to(out, format),
            })
        })
    }

    fn write_grey_tiff(&self, out: impl Write + Seek, mended: &Picture) -> tiff::TiffResult<()> {
        let ([zero, unit], width, height) =
            (self.depth.scale(), mended.width() as u32, mended.height() as u32);
        let whole = mended.flat().iter().map(|&sample| (f64::from(sample) * unit + zero).round());
        TiffEncoder::new(out).and_then(|mut encoder| {
            macro_rules! write_as {
                ($kind:ident, $sample:ty) => {
                    encoder.write_image::<colortype::$kind>(
                        width,
                        height,
                        &Vec::from_iter(whole.map(|sample| sample as $sample)),
                    )
                };
            }
            match self.depth {
                Depth::Signed(..=8) => write_as!(GrayI8, i8),
                Depth::Signed(16) => write_as!(GrayI16, i16),
                Depth::Signed(32) => write_as!(GrayI32, i32),
                Depth::Signed(_) => write_as!(GrayI64, i64),
                Depth::Unsigned(32) => write_as!(Gray32, u32),
                Depth::Unsigned(_) => write_as!(Gray64, u64),
                Depth::Float => encoder.write_image::<colortype::Gray32Float>(width, height, mended.flat()),
            }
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
