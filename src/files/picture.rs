//! Reading and writing pictures.

use std::io::{BufRead, Seek};
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageReader, ImageResult};
use ndarray::Array3;

use super::atomic;
use crate::data::Picture;
use crate::error::require;
use crate::{Error, Result};

/// The kinds of picture that are read.
pub const PICTURE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "tif", "tiff", "bmp", "pgm", "ppm", "pbm", "pnm", "webp", "gif"];

const MOST_PIXELS: u64 = 200_000_000;

/// Upright, composited on white, with integer samples scaled to 0..1.
pub(super) fn decode(source: impl BufRead + Seek) -> Result<Picture> {
    Pixels::of(&decode_image(source)?).composited_on(1.0).into_picture()
}

pub(super) fn decode_image(source: impl BufRead + Seek) -> Result<DynamicImage> {
    let unreadable =
        |error: image::ImageError| Error::Input(format!("it cannot be read as a picture: {error}"));
    let mut reader =
        ImageReader::new(source).with_guessed_format().map_err(|error| unreadable(error.into()))?;
    require!(
        reader.format().is_some(),
        "it is not a picture (PNG, JPEG, TIFF, BMP, PNM, WebP, GIF), a .npy or a .npz"
    );
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    require!(
        u64::from(width) * u64::from(height) <= MOST_PIXELS,
        "at {width}×{height} it is over the limit of 200 megapixels: crop it or scale it down"
    );
    upright(decoder).map_err(unreadable)
}

fn upright(mut decoder: impl ImageDecoder) -> ImageResult<DynamicImage> {
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Samples scaled to 0..1, with any transparency kept apart.
pub(super) struct Pixels {
    colours: Vec<f32>,
    pub alpha: Vec<f32>,
    shape: (usize, usize, usize),
}

impl Pixels {
    pub fn of(image: &DynamicImage) -> Self {
        let mut channels = usize::from(image.color().channel_count());
        let mut colours: Vec<f32> = if let Some(flat) = image.as_flat_samples_u8() {
            flat.samples.iter().map(|&sample| f32::from(sample) / 255.0).collect()
        } else if let Some(flat) = image.as_flat_samples_u16() {
            flat.samples.iter().map(|&sample| f32::from(sample) / 65535.0).collect()
        } else {
            image.as_flat_samples_f32().map_or_else(Vec::new, |flat| flat.samples.to_vec())
        };
        let mut alpha = Vec::new();
        if image.color().has_alpha() {
            let pixels = || colours.chunks_exact(channels).filter_map(<[f32]>::split_last);
            (alpha, colours) = (
                pixels().map(|(&alpha, _)| alpha).collect(),
                pixels().flat_map(|(_, colour)| colour).copied().collect(),
            );
            channels -= 1;
        }
        Self { colours, alpha, shape: (image.height() as usize, image.width() as usize, channels) }
    }

    pub fn composited_on(mut self, background: f32) -> Self {
        for (pixel, alpha) in self.colours.chunks_exact_mut(self.shape.2).zip(std::mem::take(&mut self.alpha))
        {
            pixel.iter_mut().for_each(|part| *part = *part * alpha + background * (1.0 - alpha));
        }
        self
    }

    pub fn into_picture(mut self) -> Result<Picture> {
        // Grey saved as colour is still grey.
        if self.shape.2 == 3
            && self.colours.as_chunks::<3>().0.iter().all(|[red, green, blue]| red == green && green == blue)
        {
            (self.colours, self.shape.2) = (self.colours.into_iter().step_by(3).collect(), 1);
        }
        Picture::new(
            Array3::from_shape_vec(self.shape, self.colours)
                .map_err(|_| Error::Input("its sample type is not supported".into()))?,
        )
    }
}

/// A sample as a byte, given the values of black and white.
pub fn to_byte(sample: f32, [black, white]: [f32; 2]) -> u8 {
    ((sample - black) / (white - black) * 255.0 + 0.5) as u8
}

/// Writes an 8-bit PNG in which `range` gives black and white.
pub fn write_png(path: &Path, picture: &Picture, range: [f32; 2]) -> Result<()> {
    let bytes: Vec<u8> = picture.flat().iter().map(|&sample| to_byte(sample, range)).collect();
    let colour = if picture.channels() == 1 { ExtendedColorType::L8 } else { ExtendedColorType::Rgb8 };
    write_bytes_as_png(path, &bytes, [picture.width() as u32, picture.height() as u32], colour)
}

pub(super) fn write_bytes_as_png(
    path: &Path,
    bytes: &[u8],
    [width, height]: [u32; 2],
    colour: ExtendedColorType,
) -> Result<()> {
    atomic::write(path, |out| {
        let encoder = PngEncoder::new_with_quality(out, CompressionType::Fast, FilterType::Up);
        encoder.write_image(bytes, width, height, colour).map_err(io_error)
    })
}

pub(super) fn io_error(error: image::ImageError) -> std::io::Error {
    match error {
        image::ImageError::IoError(error) => error,
        other => std::io::Error::other(other),
    }
}
