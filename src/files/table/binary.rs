//! MNIST's IDX files, CIFAR's batches, and sound.

use std::io::{BufRead, Read, Seek};

use flate2::read::GzDecoder;
use ndarray::{ArrayD, Axis};

use super::{Account, SampleType, Values};
use crate::data::PatchShape;
use crate::error::require;
use crate::files::npy::{self, CUT_SHORT};
use crate::files::{Reading, Sound};
use crate::{Error, Result};

/// Big-endian: two zeros, a type, the number of axes, their extents, and the values.
pub fn idx(mut bytes: impl BufRead, account: &mut Account) -> Result<Values> {
    let is_zipped = bytes.fill_buf().map_err(Error::input)?.starts_with(&[0x1f, 0x8b]);
    let mut bytes: Box<dyn Read> = if is_zipped { Box::new(GzDecoder::new(bytes)) } else { Box::new(bytes) };
    let mut word = || {
        let mut word = [0; 4];
        bytes.read_exact(&mut word).map(|()| word).map_err(|_| Error::input(CUT_SHORT))
    };
    let (kind, axes) = match word()? {
        [0, 0, kind @ (8 | 9 | 11..=14), axes @ 1..=4] => (kind, axes),
        _ => {
            return Err(Error::input(
                "it is not an IDX file, as MNIST's are: unpack it, or give it its own extension",
            ));
        }
    };
    let shape = (0..axes).map(|_| Ok(u32::from_be_bytes(word()?) as usize)).collect::<Result<_>>()?;
    account.notes.push("an IDX file".to_owned());
    let kind = ["|u1", "|i1", "", ">i2", ">i4", ">f4", ">f8"][usize::from(kind) - 8];
    let reader = npy::Reader::headless(&mut bytes, kind, shape);
    account.sample_type = npy::sample_type(&reader.kind);
    let array = reader.read_exactly().map_err(Error::input)?;
    // Reading to the end also tests gzip's checksum.
    require!(
        matches!(bytes.read(&mut [0]), Ok(0)),
        "it is damaged, or longer than its header says: copy it again"
    );
    Ok(array)
}

/// A batch. Each record is one label, or two in CIFAR-100, and then a plane for each colour.
pub struct Cifar {
    records: Vec<u8>,
    label_bytes: usize,
}

impl Cifar {
    pub const SHAPE: PatchShape = PatchShape { height: 32, width: 32, channels: 3 };

    pub fn read(mut bytes: impl Read, size: u64) -> Result<Self> {
        let (mut records, length) = (Vec::new(), Self::SHAPE.length());
        npy::check_count(size as usize)
            .and_then(|()| bytes.read_to_end(&mut records))
            .map_err(Error::input)?;
        let fits = |labels: &usize| {
            let mut records = records.chunks(labels + length);
            records.all(|record| record.len() == labels + length && usize::from(record[0]) < 10 * labels)
        };
        let label_bytes = [1, 2].into_iter().find(fits).ok_or_else(|| {
            Error::input("it is not a whole CIFAR batch, the one kind of .bin that is read: copy it again, or save it as .npy")
        })?;
        Ok(Self { records, label_bytes })
    }

    fn records(&self) -> std::slice::ChunksExact<'_, u8> {
        self.records.chunks_exact(self.label_bytes + Self::SHAPE.length())
    }

    /// The finer ones, where there are two.
    pub fn labels(&self) -> impl Iterator<Item = usize> {
        self.records().map(|record| record[self.label_bytes - 1].into())
    }

    /// Image by image, and pixel by pixel.
    pub fn samples(&self) -> impl Iterator<Item = f32> {
        let plane = Self::SHAPE.length() / 3;
        self.records().flat_map(move |record| {
            (0..3 * plane).map(move |at| record[self.label_bytes + at % 3 * plane + at / 3].into())
        })
    }

    pub(super) fn images(&self) -> ArrayD<f32> {
        let shape = vec![self.records().len(), Self::SHAPE.height, Self::SHAPE.width, 3];
        ArrayD::from_shape_vec(shape, self.samples().collect()).expect("whole images")
    }
}

/// A column for each channel, in −1..1; or their mean, unless columns are chosen.
pub(super) fn sound(
    bytes: impl BufRead + Seek,
    reading: &Reading,
    account: &mut Account,
) -> Result<ArrayD<f64>> {
    let sound = Sound::read(bytes)?;
    account.notes.push(format!("{}, scaled to ±1", sound.describe()));
    // Scaled samples are no longer whole numbers.
    account.sample_type = SampleType::Float(if sound.sample_type().fits_single() { 32 } else { 64 });
    let (channels, table) = (sound.samples.ncols(), sound.samples);
    if channels == 1 || reading.columns.is_some() {
        return Ok(table.into_dyn());
    }
    account.warnings.push(format!("its {channels} channels are averaged: --columns 1 takes the first alone"));
    account.columns = (1..=channels).map(|channel| format!("channel {channel}")).collect();
    Ok((table.sum_axis(Axis(1)) / channels as f64).insert_axis(Axis(1)).into_dyn())
}
