//! A decoded image, with its samples as they were stored.

use image::DynamicImage;
use ndarray::{Array3, ArrayView4, Axis, Zip, s};

use crate::Result;
use crate::data::Image;
use crate::files::values::SampleType;

/// Evaluates `$body`, with `$sample` as the Rust type that holds a sample of this `$depth`.
macro_rules! with_type {
    ($depth:expr, $sample:ident => $body:expr) => {
        with_type!($depth, $sample => $body;
            Bool | Unsigned(..=8) => u8, Unsigned(..=16) => u16, Unsigned(..=32) => u32, Unsigned(_) => u64,
            Signed(..=8) => i8, Signed(..=16) => i16, Signed(..=32) => i32, Signed(_) => i64,
            Float(..=32) => f32, Float(_) => f64)
    };
    ($depth:expr, $sample:ident => $body:expr; $($pattern:pat => $type:ty),*) => {{
        use SampleType::{Bool, Float, Signed, Unsigned};
        match $depth {
            $($pattern => {
                type $sample = $type;
                $body
            })*
        }
    }};
}

#[derive(Clone)]
pub struct Pixels {
    /// The samples, row by row and pixel by pixel, in this machine's byte order.
    pub bytes: Vec<u8>,
    /// The height, the width, and the number of samples in a pixel. A pixel has its colours first, then any
    /// alpha, and then any other samples.
    pub shape: [usize; 3],
    pub depth: SampleType,
    /// The number of colour samples in a pixel: 1 for grey, and 3 for RGB.
    pub colours: usize,
    pub has_alpha: bool,
}

impl Pixels {
    /// Wraps the bytes of a grey or RGB image. A pixel with two or four samples is taken to have alpha.
    pub fn new(bytes: Vec<u8>, shape @ [.., samples]: [usize; 3], depth: SampleType) -> Self {
        Self {
            bytes,
            shape,
            depth,
            colours: if samples < 3 { 1 } else { 3 },
            has_alpha: matches!(samples, 2 | 4),
        }
    }

    /// Builds an image as [`new`](Self::new) does, from the value of each sample in turn.
    pub fn of_values(values: impl IntoIterator<Item = f64>, shape: [usize; 3], depth: SampleType) -> Self {
        let mut pixels = Self::new(vec![0; shape.iter().product::<usize>() * depth.size()], shape, depth);
        values.into_iter().enumerate().for_each(|(index, value)| pixels.set(index, value));
        pixels
    }

    pub fn of_decoded(image: DynamicImage) -> Self {
        let samples = image.color().channel_count();
        let depth = match image.color().bytes_per_pixel() / samples {
            4 => SampleType::Float(32),
            size => SampleType::Unsigned(8 * size),
        };
        let shape = [image.height() as usize, image.width() as usize, samples.into()];
        Self::new(image.into_bytes(), shape, depth)
    }

    pub fn of_image(image: &Image) -> Self {
        Self::new(
            bytemuck::cast_slice(image.flat()).to_vec(),
            image.samples().dim().into(),
            SampleType::Float(32),
        )
    }

    /// The number of samples.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline(always)]
    #[expect(clippy::unnecessary_cast, reason = "one of the types is f64")]
    pub fn get(&self, index: usize) -> f64 {
        with_type!(self.depth, Sample => self.read::<Sample>(index) as f64)
    }

    /// Stores the nearest value that the sample type has.
    #[inline(always)]
    pub fn set(&mut self, index: usize, value: f64) {
        let value = if let SampleType::Float(_) = self.depth { value } else { value.round() };
        with_type!(self.depth, Sample => self.write(index, value as Sample))
    }

    fn read<T: bytemuck::Pod>(&self, index: usize) -> T {
        bytemuck::pod_read_unaligned(&self.bytes[index * size_of::<T>()..][..size_of::<T>()])
    }

    fn write<T: bytemuck::Pod>(&mut self, index: usize, sample: T) {
        self.bytes[index * size_of::<T>()..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&sample));
    }

    /// The bytes as an array of height × width × samples of a pixel × bytes of a sample.
    pub fn view(&self) -> ArrayView4<'_, u8> {
        let [height, width, samples] = self.shape;
        ArrayView4::from_shape((height, width, samples, self.depth.size()), &self.bytes)
            .expect("whole samples")
    }

    /// An image with this one's sample type and colours, but with other `samples`, laid out as in
    /// [`view`](Self::view).
    pub fn with_samples(&self, samples: ArrayView4<'_, u8>) -> Self {
        let (height, width, count, _) = samples.dim();
        Self { bytes: samples.iter().copied().collect(), shape: [height, width, count], ..*self }
    }

    /// The number of distinct colour channels, 1 or 3. An RGB image whose channels are all equal counts as
    /// grey.
    pub fn channels(&self) -> usize {
        let size = self.depth.size();
        let mut pixels = self.bytes.chunks_exact(self.shape[2] * size);
        if self.colours == 1 || pixels.all(|pixel| pixel[..2 * size] == pixel[size..3 * size]) {
            1
        } else {
            3
        }
    }

    /// Applies `convert` to the first `channels` samples of each pixel.
    pub fn map(&self, channels: usize, convert: impl Fn(f64) -> f32) -> Array3<f32> {
        let [height, width, samples] = self.shape;
        let values = match channels == samples {
            true => (0..self.count()).map(|index| convert(self.get(index))).collect(),
            false => (0..height * width * channels)
                .map(|index| convert(self.get(index / channels * samples + index % channels)))
                .collect(),
        };
        Array3::from_shape_vec((height, width, channels), values).expect("a sample for each place")
    }

    pub fn describe(&self) -> String {
        let alpha = if self.has_alpha { ", composited on white" } else { "" };
        format!("{} samples{alpha}", self.depth.describe())
    }

    /// The image as a mask, which says how white each pixel is. Transparent pixels count as black, and NaN as
    /// white.
    pub fn as_mask(&self) -> Result<Image> {
        if self.has_alpha {
            return self.composited_on(0.0);
        }
        let unit = self.depth.scale()[1];
        Ok(Image::new(self.map(self.channels(), |stored| (stored / unit).abs().min(1.0) as f32))?)
    }

    /// The image with integer samples scaled to 0..1, and with this `background` showing where it is
    /// transparent.
    pub fn composited_on(&self, background: f32) -> Result<Image> {
        let [zero, unit] = self.depth.scale().map(|number| number as f32);
        let scaled = |stored: f64| (stored as f32 - zero) / unit;
        if !self.has_alpha {
            return Ok(Image::new(self.map(self.channels(), scaled))?);
        }
        let mut samples = self.map(self.colours, scaled);
        Zip::indexed(samples.lanes_mut(Axis(2))).for_each(|(row, column), mut pixel| {
            let alpha = scaled(self.get((row * self.shape[1] + column) * self.shape[2] + self.colours));
            pixel.mapv_inplace(|part| part * alpha + background * (1.0 - alpha));
        });
        let is_grey = samples.rows().into_iter().all(|pixel| pixel.iter().all(|part| *part == pixel[0]));
        Ok(Image::new(if is_grey { samples.slice(s![.., .., ..1]).to_owned() } else { samples })?)
    }
}
