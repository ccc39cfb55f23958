//! A decoded picture, with its sample type and its transparency still known.

use image::DynamicImage;
use ndarray::{Array3, ArrayView3, Axis, Zip, s};

use crate::Result;
use crate::data::Picture;

/// A type of sample, with its bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Unsigned(u8),
    Signed(u8),
    Float,
}

impl Depth {
    /// What is stored for 0, and how much more for 1. Wide signed samples keep their zero, since
    /// single precision could not tell small values apart around a half.
    pub fn scale(self) -> [f64; 2] {
        let count = |bits: u8| 2_f64.powi(bits.into());
        match self {
            Self::Unsigned(bits) => [0.0, count(bits) - 1.0],
            Self::Signed(bits @ ..=16) => [-count(bits - 1), count(bits) - 1.0],
            Self::Signed(bits) => [0.0, count(bits - 1)],
            Self::Float => [0.0, 1.0],
        }
    }

    pub fn scaled(self, stored: impl Iterator<Item = f32>) -> Vec<f32> {
        let [zero, unit] = self.scale().map(|number| number as f32);
        stored.map(|sample| (sample - zero) / unit).collect()
    }

    pub fn describe(self) -> String {
        match self {
            Self::Unsigned(bits) => format!("{bits}-bit"),
            Self::Signed(bits) => format!("signed {bits}-bit"),
            Self::Float => "floating-point".to_owned(),
        }
    }
}

pub struct Pixels {
    /// Scaled: grey or red, green and blue, and then perhaps the opacity.
    pub samples: Array3<f32>,
    pub depth: Depth,
}

impl Pixels {
    pub fn of_image(image: &DynamicImage) -> Self {
        let (depth, samples) = if let Some(flat) = image.as_flat_samples_u8() {
            (Depth::Unsigned(8), Depth::Unsigned(8).scaled(flat.samples.iter().map(|&sample| sample.into())))
        } else if let Some(flat) = image.as_flat_samples_u16() {
            (
                Depth::Unsigned(16),
                Depth::Unsigned(16).scaled(flat.samples.iter().map(|&sample| sample.into())),
            )
        } else {
            (Depth::Float, image.as_flat_samples_f32().expect("the only other type").samples.to_vec())
        };
        let shape = (image.height() as usize, image.width() as usize, image.color().channel_count().into());
        Self { samples: Array3::from_shape_vec(shape, samples).expect("a sample for each place"), depth }
    }

    pub fn of_picture(picture: &Picture) -> Self {
        Self { samples: picture.samples().to_owned(), depth: Depth::Float }
    }

    pub fn channels(&self) -> usize {
        self.samples.dim().2
    }

    /// Height × width × 1, if it has any.
    pub fn alpha(&self) -> Option<ArrayView3<'_, f32>> {
        self.channels().is_multiple_of(2).then(|| self.samples.slice(s![.., .., -1..]))
    }

    pub fn describe(&self) -> String {
        let alpha = if self.alpha().is_some() { ", composited on white" } else { "" };
        format!("{} samples{alpha}", self.depth.describe())
    }

    pub fn composited_on(mut self, background: f32) -> Self {
        if self.alpha().is_some() {
            let colours = self.channels() - 1;
            let (colours, alpha) = self.samples.view_mut().split_at(Axis(2), colours);
            Zip::from(colours)
                .and_broadcast(&alpha)
                .for_each(|part, alpha| *part = *part * alpha + background * (1.0 - alpha));
        }
        self
    }

    /// Its colours, without any transparency. Grey that was saved as colour is grey again.
    pub fn into_picture(self) -> Result<Picture> {
        let is_grey = self.channels() < 3
            || self.samples.rows().into_iter().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]);
        match if is_grey { 1 } else { 3 } {
            channels if channels == self.channels() => Picture::new(self.samples),
            channels => {
                Picture::new(self.samples.slice(s![.., .., ..channels]).as_standard_layout().into_owned())
            }
        }
    }
}
