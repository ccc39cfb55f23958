//! TIFF, through its own crate, since `image` refuses float and signed grey and gives only the first page.

use ndarray::{Array3, Axis};
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{SampleFormat, Tag};
use tiff::{ColorType, TiffError, TiffResult};

use super::pixels::{Depth, Pixels};
use super::{check_size, unreadable};
use crate::error::require;
use crate::files::input::Bytes;
use crate::files::npy::CUT_SHORT;
use crate::{Error, Result};

/// In a page's subfile type: it is a thumbnail, a smaller level of a pyramid, or a mask.
const NOT_A_PAGE: u32 = 0b101;
/// The kinds of extra sample.
const PREMULTIPLIED_ALPHA: u16 = 1;
const ALPHA: u16 = 2;

pub struct Stack {
    decoder: Decoder<Box<dyn Bytes>>,
    /// The directory of each page.
    pages: Vec<usize>,
}

fn explain(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(what) => Error::Input(format!(
            "this kind of TIFF is not read ({what}): save it as grey or RGB, with no colour table, uncompressed or deflated"
        )),
        // The crate also says so of some whole tiles.
        TiffError::IoError(error) if error.to_string().contains("lzw") => Error::input(
            "its LZW data cannot be decoded: it is cut short, or has small tiles. Copy it again, or save it in strips or deflated",
        ),
        TiffError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            Error::input(CUT_SHORT)
        }
        other => unreadable(other),
    }
}

/// For the largest picture with four channels of floats, and a microscope's long description.
fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (4_000_000_000, 4_000_000_000);
    limits.ifd_value_size = 1 << 26;
    limits
}

impl Stack {
    pub fn open(bytes: Box<dyn Bytes>) -> Result<Self> {
        let (mut decoder, mut pages) =
            (Decoder::new(bytes).map_err(explain)?.with_limits(limits()), Vec::new());
        let description = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
        for directory in 0.. {
            if decoder.get_tag_u32(Tag::NewSubfileType).unwrap_or(0) & NOT_A_PAGE == 0 {
                pages.push(directory);
            }
            if !decoder.more_images() {
                break;
            }
            decoder.next_image().map_err(explain)?;
        }
        let pages = if pages.is_empty() { vec![0] } else { pages };
        // ImageJ lists only the first page of a stack over 4 GB.
        let promised =
            description.lines().find_map(|line| line.strip_prefix("images=")?.parse().ok()).unwrap_or(0);
        require!(
            pages.len() >= promised,
            "it lists {} of its {promised} pages: save it as BigTIFF, or as a folder of pictures",
            pages.len()
        );
        require!(
            !description.contains("\"truncated\": true"),
            "it lists only its first page: save it without tifffile's truncate"
        );
        Ok(Self { decoder, pages })
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    pub fn page(&mut self, page: usize) -> Result<Pixels> {
        let decoder = &mut self.decoder;
        decoder.seek_to_image(self.pages[page]).map_err(explain)?;
        let (size, colour) = (decoder.dimensions().map_err(explain)?, decoder.colortype().map_err(explain)?);
        check_size(size)?;
        let extra = decoder.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_default().first().copied();
        let (channels, has_alpha) =
            (usize::from(colour.num_samples()), matches!(extra, Some(PREMULTIPLIED_ALPHA | ALPHA)));
        if let ColorType::Multiband { .. } | ColorType::Lab(_) = colour {
            let is_plain = !matches!(colour, ColorType::Lab(_)) && channels == if has_alpha { 2 } else { 3 };
            require!(
                is_plain,
                "its {channels} channels are not grey or RGB: save each as a page or a file of its own"
            );
        }
        let mut pixels = read_samples(decoder, size, channels, colour.bit_depth())?;
        pixels.samples = to_rgb(pixels.samples, colour);
        if extra == Some(PREMULTIPLIED_ALPHA) && pixels.alpha().is_some() {
            for mut pixel in pixels.samples.rows_mut() {
                let alpha = pixel[pixel.len() - 1].max(f32::MIN_POSITIVE);
                pixel.iter_mut().rev().skip(1).for_each(|part| *part /= alpha);
            }
        }
        make_upright(&mut pixels.samples, decoder.get_tag_u32(Tag::Orientation).unwrap_or(1));
        Ok(pixels)
    }
}

fn read_samples(
    decoder: &mut Decoder<Box<dyn Bytes>>,
    (width, height): (u32, u32),
    channels: usize,
    bits: u8,
) -> Result<Pixels> {
    require!(bits.is_power_of_two(), "its samples are packed into {bits} bits: save it with 16");
    let (mut stored, layout) =
        (DecodingResult::U8(Vec::new()), decoder.image_buffer_layout().map_err(explain)?);
    if layout.planes > 1 && bits >= 8 && decoder.get_chunk_type() == ChunkType::Tile {
        stored.resize_to(&layout, &limits()).map_err(explain)?;
        read_planar_tiles(decoder, stored.as_buffer(0).as_bytes_mut(), [width, height], usize::from(bits / 8))
    } else {
        decoder.read_image_to_buffer(&mut stored).map(drop)
    }
    .map_err(explain)?;
    let depth = match layout.sample_format {
        SampleFormat::Int => Depth::Signed(bits),
        SampleFormat::IEEEFP => Depth::Float,
        _ => Depth::Unsigned(bits),
    };
    let (width, height, planes) = (width as usize, height as usize, layout.planes.clamp(1, channels));
    macro_rules! scaled {
        ($($kind:ident)*) => {
            match stored {
                DecodingResult::U8(bytes) if bits < 8 => depth.scaled(unpacked(&bytes, width * channels / planes, bits)),
                DecodingResult::F16(samples) => samples.into_iter().map(f32::from).collect(),
                DecodingResult::F32(samples) => samples,
                $(DecodingResult::$kind(samples) => depth.scaled(samples.into_iter().map(|sample| sample as f32)),)*
            }
        };
    }
    let mut samples = scaled!(U8 U16 U32 U64 I8 I16 I32 I64 F64);
    samples.truncate(height * width * channels);
    let samples = if planes == 1 {
        Array3::from_shape_vec((height, width, channels), samples)
    } else {
        Array3::from_shape_vec((channels, height, width), samples)
            .map(|planar| planar.permuted_axes([1, 2, 0]))
    };
    Ok(Pixels { samples: samples.map_err(unreadable)?, depth })
}

/// Tile by tile, because the crate's own loop forgets that the bottom tiles of later planes are
/// partly padding, and overruns.
fn read_planar_tiles(
    decoder: &mut Decoder<Box<dyn Bytes>>,
    bytes: &mut [u8],
    [width, height]: [u32; 2],
    size: usize,
) -> TiffResult<()> {
    let (wide, tall) = decoder.chunk_dimensions();
    let (across, down, line) = (width.div_ceil(wide), height.div_ceil(tall), width as usize * size);
    for (plane, bytes) in (0..).zip(bytes.chunks_exact_mut(line * height as usize)) {
        for index in 0..across * down {
            let (left, mut tile) =
                (index % across * wide, decoder.read_chunk(plane * across * down + index)?);
            let (span, tile) = (wide.min(width - left) as usize * size, tile.as_buffer(0));
            let rows =
                bytes.chunks_exact_mut(line).skip((index / across * tall) as usize).take(tall as usize);
            rows.zip(tile.as_bytes().chunks_exact(span))
                .for_each(|(row, part)| row[left as usize * size..][..span].copy_from_slice(part));
        }
    }
    Ok(())
}

/// Several samples to a byte, and each row begins a new one.
fn unpacked(bytes: &[u8], across: usize, bits: u8) -> impl Iterator<Item = f32> {
    let bits = usize::from(bits);
    bytes.chunks_exact((across * bits).div_ceil(8)).flat_map(move |row| {
        (0..across).map(move |index| f32::from((row[index * bits / 8] << (index * bits % 8)) >> (8 - bits)))
    })
}

fn to_rgb(mut samples: Array3<f32>, colour: ColorType) -> Array3<f32> {
    match colour {
        ColorType::CMYK(_) | ColorType::CMYKA(_) => {
            for mut pixel in samples.rows_mut() {
                let light = 1.0 - pixel[3];
                pixel.iter_mut().take(3).for_each(|ink| *ink = (1.0 - *ink) * light);
            }
            samples.remove_index(Axis(2), 3);
        }
        // As JPEG defines it.
        ColorType::YCbCr(_) => samples.rows_mut().into_iter().for_each(|mut pixel| {
            let (luma, blue, red) = (pixel[0], pixel[1] - 128.0 / 255.0, pixel[2] - 128.0 / 255.0);
            let rgb = [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue];
            pixel.assign(&ndarray::aview1(&rgb.map(|part| part.clamp(0.0, 1.0))));
        }),
        _ => {}
    }
    samples
}

/// By EXIF's numbers.
fn make_upright(samples: &mut Array3<f32>, orientation: u32) {
    if (5..=8).contains(&orientation) {
        samples.swap_axes(0, 1);
    }
    for (axis, flipped) in [(0, [3, 4, 7, 8]), (1, [2, 3, 6, 7])] {
        if flipped.contains(&orientation) {
            samples.invert_axis(Axis(axis));
        }
    }
}
