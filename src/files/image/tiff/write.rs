//! Writing TIFF a page at a time, uncompressed, and laid out as its metadata says.

use std::io::{self, Seek, Write};

use ndarray::Axis;
use tiff_core::{
    ByteOrder, ColorMap, ExtraSample, PhotometricInterpretation, PlanarConfiguration, SampleFormat, TagValue,
};
use tiff_writer::{ImageBuilder, TiffWriter, WriteOptions};

use super::{Metadata, ORIENTATION, colour, oriented};
use crate::files::errors::invalid;
use crate::files::image::pixels::Pixels;
use crate::files::values::SampleType;

/// Writes a TIFF file, and switches to BigTIFF if the file grows too large.
pub struct Writer<W: Write + Seek> {
    writer: TiffWriter<W>,
    byte_order: ByteOrder,
    /// The pages that wait for the other bands of their image.
    bands: Vec<Pixels>,
}

fn as_io(error: tiff_writer::Error) -> io::Error {
    if let tiff_writer::Error::Io(error) = error { error } else { invalid(error) }
}

impl<W: Write + Seek> Writer<W> {
    /// Begins a file in the byte order that the metadata of its `first` page gives.
    pub fn new(out: W, first: &Metadata) -> io::Result<Self> {
        let options = WriteOptions { byte_order: first.byte_order, ..WriteOptions::auto() };
        let writer = TiffWriter::new(out, options).map_err(as_io)?;
        Ok(Self { writer, byte_order: first.byte_order, bands: Vec::new() })
    }

    pub fn add(&mut self, page: Pixels, metadata: &Metadata) -> io::Result<()> {
        self.bands.push(page);
        if self.bands.len() < metadata.bands {
            return Ok(());
        }
        let mut image = self.bands.pop().expect("one was just added");
        if metadata.bands > 1 {
            let bands: Vec<_> = self.bands.iter().chain([&image]).map(Pixels::view).collect();
            image = image.with_samples(ndarray::concatenate(Axis(2), &bands).map_err(invalid)?.view());
            self.bands.clear();
        }
        // Turn the upright image back to its stored orientation. A quarter turn is undone by the opposite
        // turn, and every other orientation is its own inverse.
        let mut image = match metadata.value(ORIENTATION).and_then(TagValue::as_u32).unwrap_or(1) {
            6 => oriented(image, 8),
            8 => oriented(image, 6),
            other => oriented(image, other),
        };
        if metadata.is_white_zero {
            colour::invert(&mut image);
        }
        if (self.byte_order == ByteOrder::LittleEndian) != cfg!(target_endian = "little") {
            image.bytes.chunks_exact_mut(image.depth.size()).for_each(<[u8]>::reverse);
        }
        let handle = self.writer.add_image(directory(&image, metadata)).map_err(as_io)?;
        if !metadata.is_planar {
            return self.writer.write_block_raw(&handle, 0, &image.bytes).map_err(as_io);
        }
        for (index, plane) in image.view().axis_chunks_iter(Axis(2), 1).enumerate() {
            self.writer.write_block_raw(&handle, index, &image.with_samples(plane).bytes).map_err(as_io)?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        self.writer.finish().map(drop).map_err(as_io)
    }
}

fn directory(image: &Pixels, metadata: &Metadata) -> ImageBuilder {
    let [height, width, samples] = image.shape;
    let mut extras = vec![ExtraSample::Unspecified; samples - image.colours];
    if image.has_alpha {
        extras[0] = ExtraSample::UnassociatedAlpha;
    }
    let builder = ImageBuilder::new(width as u32, height as u32)
        .strips(height as u32)
        .samples_per_pixel(samples as u16)
        .bits_per_sample(8 * image.depth.size() as u16)
        .extra_samples(extras)
        .sample_format(match image.depth {
            SampleType::Bool | SampleType::Unsigned(_) => SampleFormat::Uint,
            SampleType::Signed(_) => SampleFormat::Int,
            SampleType::Float(_) => SampleFormat::Float,
        })
        .planar_configuration(match metadata.is_planar {
            true => PlanarConfiguration::Planar,
            false => PlanarConfiguration::Chunky,
        });
    let table = metadata
        .lookup_table
        .as_ref()
        .filter(|table| image.depth == SampleType::Unsigned(8) && table.len() == 768);
    let builder = match table.and_then(|table| ColorMap::from_tag_values(table).ok()) {
        _ if image.colours == 3 => builder.photometric(PhotometricInterpretation::Rgb),
        _ if metadata.is_white_zero => builder.photometric(PhotometricInterpretation::MinIsWhite),
        Some(table) => builder.photometric(PhotometricInterpretation::Palette).color_map(table),
        None => builder.photometric(PhotometricInterpretation::MinIsBlack),
    };
    metadata.tags.iter().cloned().fold(builder, ImageBuilder::tag)
}
