//! Reading the binary batches of CIFAR-10 and CIFAR-100.

use std::io::Read;

use ndarray::ArrayD;

use crate::data::PatchShape;
use crate::files::limits::check_count;
use crate::{Error, Result};

/// One batch of images. Each record has one label, or two in CIFAR-100, and then a plane for each colour.
pub struct Cifar {
    records: Vec<u8>,
    label_bytes: usize,
}

impl Cifar {
    pub const SHAPE: PatchShape = PatchShape { height: 32, width: 32, channels: 3 };

    pub fn read(mut bytes: impl Read, size: u64) -> Result<Self> {
        let mut records = Vec::new();
        let length = Self::SHAPE.length();
        check_count(size as usize).and_then(|()| bytes.read_to_end(&mut records)).map_err(Error::input)?;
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

    /// The class of each image. For CIFAR-100 these are the fine classes, not the coarse ones.
    pub fn labels(&self) -> impl Iterator<Item = usize> {
        self.records().map(|record| record[self.label_bytes - 1].into())
    }

    /// All the samples, image by image, with the three colours of each pixel together.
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
