//! The transform of each sample before an image is coded, and its inverse. Outliers are replaced, a large offset is
//! subtracted, and the variance of photon noise is stabilised.

use std::sync::Arc;

use crate::Result;
use crate::data::{Anscombe, Extent, Image};

const PIXELS_IN_RUN: usize = 8;

#[derive(Debug, Clone, Copy)]
pub(super) struct Conditioning {
    pub extent: Extent,
    pub photons: Option<Anscombe>,
}

impl Conditioning {
    fn is_identity(&self) -> bool {
        self.extent.outliers == 0 && self.extent.offset() == 0.0 && self.photons.is_none()
    }

    /// Conditions `samples` in place, in groups of `run` samples that are a patch or a few pixels. An outlier becomes
    /// the mean of the rest of its group, so that it leaves no spot or edge to be coded.
    pub fn apply(&self, samples: &mut [f32], run: usize) {
        let extent = &self.extent;
        let offset = self.extent.offset() as f32;
        if extent.outliers > 0 {
            for run in samples.chunks_mut(run) {
                if run.iter().any(|&sample| extent.is_outlier(sample)) {
                    let others = run.iter().filter(|&&sample| !extent.is_outlier(sample));
                    let (sum, count) = others
                        .fold((0.0, 0.0), |(sum, count), &sample| (sum + f64::from(sample), count + 1.0));
                    let mean = if count > 0.0 { sum / count } else { extent.central[0] } as f32;
                    run.iter_mut()
                        .filter(|sample| extent.is_outlier(**sample))
                        .for_each(|sample| *sample = mean);
                }
            }
        }
        match self.photons {
            Some(photons) => samples.iter_mut().for_each(|sample| *sample = photons.forward(*sample)),
            None if offset != 0.0 => samples.iter_mut().for_each(|sample| *sample -= offset),
            None => {}
        }
    }

    /// Takes a coded value back to the image's own units.
    pub fn undo(&self, coded: f32) -> f32 {
        self.photons.map_or(coded + self.extent.offset() as f32, |photons| photons.inverse(coded))
    }

    /// A conditioned copy of `image`, multiplied by `scale`.
    pub fn applied_to(&self, image: &Arc<Image>, scale: f32) -> Result<Arc<Image>> {
        if self.is_identity() && scale == 1.0 {
            return Ok(Arc::clone(image));
        }
        let mut samples = image.samples().to_owned();
        self.apply(samples.as_slice_mut().expect("stored by rows"), PIXELS_IN_RUN * image.channels());
        Ok(Image::new(samples * scale).map(Arc::new)?)
    }

    /// The image's contrast after conditioning: the difference between its bright and dark parts.
    pub fn span(&self) -> f32 {
        let mut ends = self.extent.central.map(|end| end as f32);
        self.apply(&mut ends, 1);
        ends[1] - ends[0]
    }
}
