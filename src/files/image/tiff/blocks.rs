//! Decoding a directory's strips or tiles into samples. tiff-reader decodes an ordinary image whole. It
//! cannot do so for volumes, half-precision floats or Group 4 fax, so those are assembled here block by
//! block.

use npyz::half::f16;
use tiff_reader::{Ifd, TiffError, TiffFile, filters};

use super::{colour, explain, number, unreadable};
use crate::error::require;
use crate::files::errors::CUT_SHORT;
use crate::files::image::check_size;
use crate::files::image::pixels::Pixels;
use crate::files::values::SampleType;
use crate::{Error, Result};

const IMAGE_DEPTH: u16 = 32997;
const TILE_DEPTH: u16 = 32998;
const UNCOMPRESSED: u16 = 1;
const GROUP_4_FAX: u16 = 4;
/// A writer may give a small image tiles of its usual size, which then reach this many pixels beyond it at most.
const MOST_TILE_OVERHANG: u32 = 8192;

/// How the images of one directory are stored.
#[derive(Clone, Copy)]
pub enum Slices {
    /// The directory holds one image.
    Single,
    /// The directory holds this many slices, as its `ImageDepth` tag says, and lists the blocks of each.
    Volume(usize),
    /// This many uncompressed images follow each other, and the directory lists only the first. ImageJ writes
    /// stacks of over 4 GB in this way.
    Contiguous(usize),
}

fn depth(ifd: &Ifd) -> Result<SampleType> {
    let first = |values: std::result::Result<Vec<u16>, TiffError>| {
        Ok::<_, crate::Error>(values.map_err(explain)?.first().copied().unwrap_or(1))
    };
    let (format, bits): (u16, u16) = (first(ifd.sample_format())?, first(ifd.bits_per_sample())?);
    match (format, bits) {
        (1 | 4, 1..=16 | 32 | 64) => Ok(SampleType::Unsigned(bits as u8)),
        (2, 8 | 16 | 32 | 64) => Ok(SampleType::Signed(bits as u8)),
        (3, 16 | 32 | 64) => Ok(SampleType::Float(bits as u8)),
        (1..=4, _) => Err(explain(TiffError::UnsupportedBitsPerSample(bits))),
        _ => Err(explain(TiffError::UnsupportedSampleFormat(format))),
    }
}

fn shape(ifd: &Ifd) -> [usize; 3] {
    [ifd.height() as usize, ifd.width() as usize, ifd.samples_per_pixel().into()]
}

/// Fails unless the directory lists enough strips or tiles to cover its image. tiff-reader fills memory for the whole
/// image, and for each tile, before it looks, so a damaged size would cost seconds and gigabytes.
fn check_blocks(ifd: &Ifd) -> Result<()> {
    let (wide, tall, offsets) = match ifd.tile_width().zip(ifd.tile_height()) {
        Some((wide, tall)) => (wide, tall, ifd.tile_offsets()),
        None => (ifd.width(), ifd.rows_per_strip().min(ifd.height()), ifd.strip_offsets()),
    };
    let fits = |block: u32, image: u32| (1..=image.saturating_add(MOST_TILE_OVERHANG)).contains(&block);
    if !fits(wide, ifd.width()) || !fits(tall, ifd.height()) {
        return Err(unreadable("its blocks have an impossible size"));
    }
    let needed = u64::from(ifd.width().div_ceil(wide)) * u64::from(ifd.height().div_ceil(tall));
    require!(needed <= offsets.unwrap_or_default().len() as u64, "{CUT_SHORT}");
    Ok(())
}

impl Slices {
    /// Works out how `ifd` stores its images. The file's description has `promised` this many images, and the
    /// file lists this many `directories`.
    pub fn of(file: &TiffFile, ifd: &Ifd, promised: usize, directories: usize) -> Result<Self> {
        if let Some(count @ 2..) = number(ifd, IMAGE_DEPTH) {
            let blocks = ifd.tile_offsets().or(ifd.strip_offsets()).unwrap_or_default().len();
            let tile_depth = number(ifd, TILE_DEPTH).unwrap_or(1).clamp(1, u16::MAX.into());
            require!(count.div_ceil(tile_depth) as usize <= blocks, "{CUT_SHORT}");
            return Ok(Self::Volume(count as usize));
        }
        if promised <= directories {
            return Ok(Self::Single);
        }
        require!(
            directories == 1 && ifd.compression() == UNCOMPRESSED && !ifd.is_tiled(),
            "it lists {directories} of its {promised} pages: save it again as BigTIFF, or as a folder of images"
        );
        let size =
            shape(ifd).iter().fold(depth(ifd)?.size(), |size, &extent| size.saturating_mul(extent.max(1)));
        require!(
            size.saturating_mul(promised) as u64 <= file.source().len(),
            "it has fewer than its {promised} pages: {CUT_SHORT}"
        );
        Ok(Self::Contiguous(promised))
    }

    pub fn count(self) -> usize {
        match self {
            Self::Single => 1,
            Self::Volume(count) | Self::Contiguous(count) => count,
        }
    }

    /// Reads the samples of one image as they are stored, except that CMYK, YCbCr and Lab are converted to
    /// RGB.
    pub fn read(self, file: &TiffFile, ifd: &Ifd, slice: usize) -> Result<Pixels> {
        let depth = depth(ifd)?;
        let [.., samples] = shape(ifd);
        check_size((ifd.width(), ifd.height()), samples * depth.size(), samples)?;
        check_blocks(ifd)?;
        if !matches!(self, Self::Single) || depth == SampleType::Float(16) || ifd.compression() == GROUP_4_FAX
        {
            return self.assemble(file, ifd, slice);
        }
        if colour::is_converted(ifd) {
            let layout = ifd.decoded_raster_layout().map_err(explain)?;
            let bytes = file.read_decoded_image_bytes_from_ifd(ifd).map_err(explain)?;
            let depth = if let SampleType::Unsigned(_) = depth {
                SampleType::Unsigned(layout.bits_per_sample as u8)
            } else {
                depth
            };
            return Ok(Pixels::new(bytes, [layout.height, layout.width, layout.samples_per_pixel], depth));
        }
        match file.read_image_bytes_from_ifd(ifd) {
            Ok(bytes) => Ok(Pixels::new(bytes, shape(ifd), depth)),
            // tiff-reader refuses a last strip that is padded to the height of the others, so assemble such
            // an image here.
            Err(error @ TiffError::DecompressionFailed { .. }) => {
                self.assemble(file, ifd, 0).map_err(|_| explain(error))
            }
            Err(error) => Err(explain(error)),
        }
    }

    fn assemble(self, file: &TiffFile, ifd: &Ifd, slice: usize) -> Result<Pixels> {
        let depth = depth(ifd)?;
        let [height, width, samples] = shape(ifd);
        let is_whole_bytes = !matches!(depth, SampleType::Unsigned(bits) if bits % 8 != 0);
        require!(
            (is_whole_bytes || ifd.compression() == GROUP_4_FAX) && !colour::is_converted(ifd),
            "a volume is read only if it is grey or RGB, with 8 bits or more: save it as a stack of pages"
        );
        let (wide, tall, deep, offsets, lengths) = match ifd.tile_width().zip(ifd.tile_height()) {
            Some((wide, tall)) => {
                (wide, tall, number(ifd, TILE_DEPTH).unwrap_or(1), ifd.tile_offsets(), ifd.tile_byte_counts())
            }
            None => (
                ifd.width(),
                ifd.rows_per_strip().min(ifd.height()),
                1,
                ifd.strip_offsets(),
                ifd.strip_byte_counts(),
            ),
        };
        let [wide, tall, deep] = [wide, tall, deep].map(|extent| extent as usize);
        let blocks: Vec<_> = offsets.into_iter().flatten().zip(lengths.into_iter().flatten()).collect();
        let size = depth.size();
        let planes = if ifd.planar_configuration() == 2 { samples } else { 1 };
        let block_size = [wide, tall, deep, samples / planes.max(1)]
            .iter()
            .try_fold(size, |size, &extent| size.checked_mul(extent));
        let block_size =
            block_size.filter(|size| (1..1 << 32).contains(&(*size as u64)) && height * width > 0);
        let block_size = block_size.ok_or_else(|| unreadable("its blocks have an impossible size"))?;

        let mut bytes = vec![0; height * width * samples * size];
        let (layers, layer, shift) = match self {
            Self::Volume(count) => (count.div_ceil(deep), slice / deep, 0),
            _ => (1, 0, (slice * bytes.len()) as u64),
        };
        let across = width.div_ceil(wide);
        let down = height.div_ceil(tall);
        let pixel_size = samples / planes * size;
        for (plane, place) in
            (0..planes).flat_map(|plane| (0..across * down).map(move |place| (plane, place)))
        {
            let index = (plane * layers + layer) * across * down + place;
            let &(offset, length) = blocks.get(index).ok_or_else(|| Error::input(CUT_SHORT))?;
            let stored = file
                .source()
                .read_exact_at(offset.saturating_add(shift), length as usize)
                .map_err(explain)?;
            let mut block = match ifd.compression() {
                GROUP_4_FAX => decode_fax(&stored, ifd.fill_order(), [wide, tall])?,
                compression => {
                    filters::decompress(compression, &stored, index, None, block_size).map_err(explain)?
                }
            };
            let (top, left) = (place / across * tall, place % across * wide);
            let mut rows = block.chunks_exact_mut(wide * pixel_size).skip(slice % deep * tall);
            for row in top..height.min(top + tall) {
                let from = rows.next().ok_or_else(|| Error::input(CUT_SHORT))?;
                let bits = 8 * size as u16;
                let interleaved = (samples / planes) as u16;
                filters::fix_endianness_and_predict(
                    from,
                    bits,
                    interleaved,
                    file.byte_order(),
                    ifd.predictor(),
                )
                .map_err(explain)?;
                let to = bytes[(row * width + left) * samples * size..].chunks_exact_mut(samples * size);
                for (to, from) in to.zip(from.chunks_exact(pixel_size)).take(width - left) {
                    to[plane * size..][..pixel_size].copy_from_slice(from);
                }
            }
        }
        if depth == SampleType::Float(16) {
            let values = bytes.as_chunks().0.iter().map(|&half| f16::from_ne_bytes(half).to_f64());
            return Ok(Pixels::of_values(values, [height, width, samples], SampleType::Float(32)));
        }
        Ok(Pixels::new(bytes, [height, width, samples], depth))
    }
}

/// Decodes a Group 4 block to one byte a pixel, which is 1 in the runs that a fax calls black.
fn decode_fax(stored: &[u8], fill_order: u16, size: [usize; 2]) -> Result<Vec<u8>> {
    let bytes = stored.iter().map(|byte| if fill_order == 2 { byte.reverse_bits() } else { *byte });
    let width = u16::try_from(size[0]).map_err(unreadable)?.into();
    let mut pixels = Vec::new();
    fax::decoder::decode_g4(bytes, width, u32::try_from(size[1]).ok(), |line| {
        pixels.extend(fax::decoder::pels(line, width).map(|colour| u8::from(colour == fax::Color::Black)));
    });
    Ok(pixels)
}
