//! Reading PNG, JPEG, TIFF and the other image formats, and writing PNG and TIFF.

mod pixels;
mod png;
mod resolution;
mod tiff;

use std::io::{BufRead, Cursor, Read};
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

pub(super) use self::pixels::Pixels;
pub(crate) use self::png::write_bytes_as_png;
pub use self::png::{to_byte, write_png, write_png_to};
pub(super) use self::resolution::Resolution;
use self::tiff::Stack;
pub(super) use self::tiff::{Metadata, Writer as TiffWriter};
use crate::data::Image;
use crate::error::require;
use crate::files::errors::CUT_SHORT;
use crate::files::source::Source;
use crate::{Error, Result, memory};

const MOST_PIXELS: u64 = 200_000_000;

enum Contents {
    /// An image that is already decoded.
    Ready(Arc<Image>),
    /// The bytes of a file that holds one image, which is not yet decoded.
    Single(Vec<u8>),
    /// An open TIFF file, whose pages are read as they are needed.
    Stack(Box<Stack>),
}

/// An iterator over the images in one file, which decodes them one at a time. Each is turned upright and
/// composited on white, and integer samples are scaled to 0..1.
pub struct Pages {
    source: Source,
    contents: Contents,
    /// The indices of the pages that have not been read yet.
    remaining: std::ops::Range<usize>,
    /// A sentence for each part of the file that was skipped or had to be guessed at.
    pub warnings: Vec<String>,
    /// The format and the sample type of the last page read, in words.
    pub description: String,
}

impl Pages {
    pub(super) fn of(image: Arc<Image>, warnings: Vec<String>) -> Self {
        let source = Source::Image(Arc::clone(&image));
        let contents = Contents::Ready(image);
        Self { source, contents, remaining: 0..1, warnings, description: String::new() }
    }

    pub(super) fn open(source: &Source) -> Result<Self> {
        if let Source::Image(image) = source {
            return Ok(Self::of(Arc::clone(image), Vec::new()));
        }
        let open = || {
            let (mut bytes, _) = source.bytes()?;
            let format = image::guess_format(bytes.fill_buf().map_err(Error::input)?).ok();
            let is_big_tiff =
                bytes.fill_buf().is_ok_and(|start| start.starts_with(b"II+") || start.starts_with(b"MM\0+"));
            let reading = source.reading();
            let is_tiff = format == Some(ImageFormat::Tiff) || is_big_tiff;
            let mut warnings = reading.unused(if is_tiff { &["page", "axes"] } else { &["page"] });
            let (count, contents) = if is_tiff {
                let stack = Stack::open(source, reading.axes.as_deref())?;
                warnings.extend(stack.warning.map(str::to_owned));
                (stack.page_count(), Contents::Stack(Box::new(stack)))
            } else {
                require!(
                    format.is_some_and(|format| format.reading_enabled()),
                    "it is neither an image (PNG, JPEG, TIFF, BMP, PNM, WebP, GIF) nor named as a table (.npy, .npz, .mat, .csv, .tsv, .txt, .wav): save it as one of these"
                );
                let mut all = Vec::new();
                bytes.read_to_end(&mut all).map_err(Error::input)?;
                (1, Contents::Single(all))
            };
            let remaining = match reading.page {
                Some(page) if (1..=count).contains(&page) => page - 1..page,
                Some(page) => {
                    return Err(Error::Input(format!(
                        "it has no page {page}: give --page a number from 1 to {count}"
                    )));
                }
                None => 0..count,
            };
            Ok(Self { source: source.clone(), contents, remaining, warnings, description: String::new() })
        };
        open().map_err(|error| source.blame(error))
    }

    /// Reads the only image. Fails for a stack, because the user must then say which page is meant.
    pub(super) fn into_only(mut self) -> Result<Arc<Image>> {
        if self.len() > 1 {
            let problem = format!(
                "it is a stack of {} pages, and one image is needed here: pick one with --page",
                self.len()
            );
            return Err(self.source.blame(Error::Input(problem)));
        }
        self.next().expect("there is one")
    }

    /// The stored samples of the page that is `index` places after the next one.
    pub(super) fn pixels(&mut self, index: usize) -> Result<Pixels> {
        let page = self.remaining.start + index;
        let decoded = match &mut self.contents {
            Contents::Ready(image) => return Ok(Pixels::of_image(image)),
            Contents::Single(bytes) => decode(bytes),
            Contents::Stack(stack) => stack.page(page).map(|pixels| (ImageFormat::Tiff, pixels)),
        };
        let (format, pixels) = decoded.map_err(|error| self.blame(error, page))?;
        self.description = format!("{} with {}", format!("{format:?}").to_uppercase(), pixels.describe());
        Ok(pixels)
    }

    /// The metadata of the page that is `index` places after the next one.
    pub(super) fn metadata(&self, index: usize) -> Metadata {
        match &self.contents {
            Contents::Ready(_) => Metadata::with_resolution(None),
            Contents::Single(bytes) => Metadata::with_resolution(Resolution::of_file(bytes)),
            Contents::Stack(stack) => stack.metadata(self.remaining.start + index, self.len() == 1),
        }
    }

    fn blame(&self, error: Error, page: usize) -> Error {
        self.source.blame(if page > 0 { Error::Input(format!("page {}: {error}", page + 1)) } else { error })
    }

    fn image(&mut self) -> Result<Arc<Image>> {
        if let Contents::Ready(image) = &self.contents {
            return Ok(Arc::clone(image));
        }
        let image =
            self.pixels(0)?.composited_on(1.0).map_err(|error| self.blame(error, self.remaining.start))?;
        Ok(Arc::new(if let Source::Sample(_) = self.source {
            image.with_channels(1).into_owned()
        } else {
            image
        }))
    }
}

impl Iterator for Pages {
    type Item = Result<Arc<Image>>;

    fn next(&mut self) -> Option<Self::Item> {
        let image = (!self.remaining.is_empty()).then(|| self.image());
        self.remaining.next();
        image
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.remaining.size_hint()
    }
}

impl ExactSizeIterator for Pages {}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::Input(format!(
        "it cannot be read as an image ({}): save or copy it again",
        error.to_string().trim()
    ))
}

/// Fails if an image is over the size limit or does not fit in memory. Each of its pixels is stored in this
/// many `bytes`, and has this many `samples`.
fn check_size((width, height): (u32, u32), bytes: usize, samples: usize) -> Result<()> {
    require!(
        u64::from(width) * u64::from(height) <= MOST_PIXELS,
        "at {width}×{height} it is over the limit of 200 megapixels: crop it or scale it down"
    );
    let bytes = width as usize * height as usize * (bytes + size_of::<f32>() * samples.min(3));
    memory::check(bytes, format_args!("an image of {width}×{height}"), "crop it or scale it down")
}

fn decode(bytes: &[u8]) -> Result<(ImageFormat, Pixels)> {
    let format = image::guess_format(bytes).map_err(unreadable)?;
    require!(format != ImageFormat::Jpeg || is_whole_jpeg(bytes), "{CUT_SHORT}");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(unreadable)?;
    let colour = decoder.color_type();
    check_size(decoder.dimensions(), colour.bytes_per_pixel().into(), colour.channel_count().into())?;
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    image.apply_orientation(orientation);
    Ok((format, Pixels::of_decoded(image)))
}

/// Whether a JPEG file has its end marker. The decoder would paint the missing part of a truncated file grey,
/// without an error. The marker must come after the start of the scan, because a thumbnail in the header has
/// one too.
fn is_whole_jpeg(mut bytes: &[u8]) -> bool {
    while let [0xff, marker, high, low, ..] = *bytes {
        let length = match marker {
            0xda => break,
            0xff => 1,
            0xd8 => 2,
            _ => 2 + usize::from(u16::from_be_bytes([high, low])),
        };
        bytes = bytes.get(length..).unwrap_or_default();
    }
    bytes.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}
