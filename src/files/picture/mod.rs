//! Reading and writing pictures.

mod edit;
mod pixels;
mod png;
mod tiff;

use std::io::{BufRead, Cursor, Read};
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

pub use self::edit::Editable;
use self::pixels::Pixels;
pub(super) use self::png::write_bytes_as_png;
pub use self::png::{to_byte, write_png};
use self::tiff::Stack;
use super::Source;
use super::npy::CUT_SHORT;
use crate::data::Picture;
use crate::error::require;
use crate::{Error, Result};

/// The kinds of picture that are read.
pub const PICTURE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "tif", "tiff", "bmp", "pgm", "ppm", "pbm", "pnm", "webp", "gif"];

const MOST_PIXELS: u64 = 200_000_000;

enum Stored {
    Ready(Arc<Picture>),
    /// Not yet decoded.
    Single(Vec<u8>),
    Stack(Box<Stack>),
}

/// The pictures in one file, decoded one at a time: upright, composited, and with integer samples
/// scaled to 0..1.
pub struct Pages {
    source: Source,
    stored: Stored,
    /// Those that are still to come, from 0.
    left: std::ops::Range<usize>,
    background: f32,
    /// What was not read as it stands, a sentence each.
    pub warnings: Vec<String>,
    /// The format and the sample type of the last page read, in words.
    pub description: String,
}

impl Pages {
    pub(super) fn of(picture: Arc<Picture>, warnings: Vec<String>) -> Self {
        let (source, stored) = (Source::Picture(Arc::clone(&picture)), Stored::Ready(picture));
        Self { source, stored, left: 0..1, background: 1.0, warnings, description: String::new() }
    }

    pub(super) fn open(source: &Source) -> Result<Self> {
        if let Source::Picture(picture) = source {
            return Ok(Self::of(Arc::clone(picture), Vec::new()));
        }
        let open = || {
            let (mut bytes, _) = source.bytes()?;
            let format = image::guess_format(bytes.fill_buf().map_err(Error::input)?).ok();
            let is_big_tiff =
                bytes.fill_buf().is_ok_and(|start| start.starts_with(b"II+") || start.starts_with(b"MM\0+"));
            let (count, stored) = if format == Some(ImageFormat::Tiff) || is_big_tiff {
                let stack = Stack::open(bytes)?;
                (stack.page_count(), Stored::Stack(Box::new(stack)))
            } else {
                require!(
                    format.is_some_and(|format| format.reading_enabled()),
                    "it is neither a picture (PNG, JPEG, TIFF, BMP, PNM, WebP, GIF) nor named as a table (.npy, .npz, .mat, .csv, .tsv, .txt, .wav): save it as one of these"
                );
                let mut all = Vec::new();
                bytes.read_to_end(&mut all).map_err(Error::input)?;
                (1, Stored::Single(all))
            };
            let left = match source.reading().page {
                Some(page) if (1..=count).contains(&page) => page - 1..page,
                Some(page) => {
                    return Err(Error::Input(format!(
                        "it has no page {page}: give --page a number from 1 to {count}"
                    )));
                }
                None => 0..count,
            };
            Ok(Self {
                source: source.clone(),
                stored,
                left,
                background: 1.0,
                warnings: source.reading().unused(&["page"]),
                description: String::new(),
            })
        };
        open().map_err(|error| source.blame(error))
    }

    pub(super) fn on_black(self) -> Self {
        Self { background: 0.0, ..self }
    }

    /// Fails for a stack, since which page is meant is then the user's to say.
    fn check_single(&self) -> Result<()> {
        let problem = format!(
            "it is a stack of {} pages, and one picture is needed here: pick one with --page",
            self.len()
        );
        if self.len() == 1 { Ok(()) } else { Err(self.source.blame(Error::Input(problem))) }
    }

    pub(super) fn into_only(mut self) -> Result<Arc<Picture>> {
        self.check_single()?;
        self.next().expect("there is one")
    }

    fn pixels(&mut self, page: usize) -> Result<Pixels> {
        let (format, pixels) = match &mut self.stored {
            Stored::Ready(picture) => return Ok(Pixels::of_picture(picture)),
            Stored::Single(bytes) => decode(bytes)?,
            Stored::Stack(stack) => (ImageFormat::Tiff, stack.page(page)?),
        };
        self.description = format!("{} with {}", format!("{format:?}").to_uppercase(), pixels.describe());
        Ok(pixels)
    }
}

impl Iterator for Pages {
    type Item = Result<Arc<Picture>>;

    fn next(&mut self) -> Option<Self::Item> {
        let page = self.left.next()?;
        if let Stored::Ready(picture) = &self.stored {
            return Some(Ok(Arc::clone(picture)));
        }
        let picture =
            self.pixels(page).and_then(|pixels| pixels.composited_on(self.background).into_picture());
        Some(match (picture, &self.source) {
            (Ok(picture), Source::Sample(_)) => Ok(Arc::new(picture.with_channels(1).into_owned())),
            (Ok(picture), _) => Ok(Arc::new(picture)),
            (Err(error), source) if page > 0 => {
                Err(source.blame(Error::Input(format!("page {}: {error}", page + 1))))
            }
            (Err(error), source) => Err(source.blame(error)),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl ExactSizeIterator for Pages {}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::Input(format!(
        "it cannot be read as a picture ({}): save or copy it again",
        error.to_string().trim()
    ))
}

fn check_size((width, height): (u32, u32)) -> Result<()> {
    require!(
        u64::from(width) * u64::from(height) <= MOST_PIXELS,
        "at {width}×{height} it is over the limit of 200 megapixels: crop it or scale it down"
    );
    Ok(())
}

fn decode(bytes: &[u8]) -> Result<(ImageFormat, Pixels)> {
    let format = image::guess_format(bytes).map_err(unreadable)?;
    require!(format != ImageFormat::Jpeg || is_whole_jpeg(bytes), "{CUT_SHORT}");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(unreadable)?;
    check_size(decoder.dimensions())?;
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    image.apply_orientation(orientation);
    Ok((format, Pixels::of_image(&image)))
}

/// The decoder paints what is missing grey. The end mark must come after the start of the scan,
/// since a thumbnail in the header has one too.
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
