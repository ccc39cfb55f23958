//! An image, and what is wrong with it.

use std::sync::Arc;

use ndarray::Zip;

use super::Part;
use super::conditioning::Conditioning;
use crate::Result;
use crate::data::{DROPPED, Extent, Image, Mask, NOISE, Noise, Stroke};
use crate::files::Source;
use crate::numbers;
use crate::settings::{Settings, choices};

choices! {
    /// What the coders are asked to do.
    Task {
        /// Stand in for the image with few atoms.
        Rebuild = "rebuild",
        /// Take noise out.
        Denoise = "denoise",
        /// Fill missing pixels in.
        Inpaint = "inpaint",
    }
}

/// What is done to an image for an experiment.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Damage {
    /// Which kind applies.
    pub task: Task,
    /// `noise`, `dropped` and the seed.
    #[serde(deserialize_with = "crate::catalogue::settings")]
    pub settings: Settings,
    /// What has been painted out.
    pub strokes: Vec<Stroke>,
    /// An image that is white where pixels are missing, or an array that is not zero there.
    pub mask: Option<Source>,
}

/// What the coders are given, and what they are scored against. Far outliers, such as hot pixels
/// and sentinels, decide nothing, and come back in each result as they were.
#[derive(Debug)]
pub struct Problem {
    /// What they code: the image, noisy, or with its holes smoothly filled.
    pub observed: Arc<Image>,
    /// The undamaged image, if it is known.
    pub truth: Option<Arc<Image>>,
    /// The standard deviation of the noise, for denoising: for photon noise, at the mean brightness.
    pub sigma: Option<f32>,
    /// For inpainting.
    pub mask: Option<Mask>,
    /// Results are clipped to these.
    pub range: [f32; 2],
    /// What is shown as black and white, and what added noise and errors are measured against.
    pub levels: [f32; 2],
    /// Where `observed` lies in a larger image, if it is only a part of one.
    pub part: Option<Part>,
    /// What was taken off every sample as it was read.
    pub(crate) origin: f64,
    pub(super) conditioning: Conditioning,
    /// Whether the noise was estimated, which takes it to be white. A σ that is given may be of any noise.
    pub(super) has_white_noise: bool,
}

impl Problem {
    fn of(observed: Arc<Image>, extent: Extent) -> Self {
        let (range, levels, conditioning) =
            (extent.with_unit_range(), extent.levels(), Conditioning { extent, photons: None });
        Self {
            observed,
            truth: None,
            sigma: None,
            mask: None,
            range,
            levels,
            part: None,
            origin: 0.0,
            conditioning,
            has_white_noise: false,
        }
    }

    /// To rebuild `image` as it is.
    pub fn rebuilding(image: Arc<Image>) -> Self {
        Self { truth: Some(Arc::clone(&image)), ..Self::of(Arc::clone(&image), image.pixel_extent()) }
    }

    /// To take noise out of a `noisy` image: Gaussian noise of this `sigma`, or else whatever
    /// Gaussian or photon noise it is found to have.
    pub fn denoising(noisy: Arc<Image>, sigma: Option<f32>) -> Result<Self> {
        let (extent, has_white_noise) = (noisy.pixel_extent(), sigma.is_none());
        let Noise { sigma, photons } = match sigma {
            Some(sigma) => Noise { sigma, photons: None },
            None => Noise::of(&noisy, &extent)?,
        };
        Ok(Self {
            sigma: Some(sigma),
            conditioning: Conditioning { extent, photons },
            has_white_noise,
            ..Self::of(noisy, extent)
        })
    }

    /// To fill in what `mask` marks. The coders never see those pixels of `image`.
    pub fn inpainting(image: Arc<Image>, mask: Mask) -> Result<Self> {
        let extent = mask.extent_of_known(&image);
        let filled = Arc::new(mask.fill_smoothly(&image, &extent)?);
        Ok(Self { truth: Some(image), mask: Some(mask), ..Self::of(filled, extent) })
    }

    /// Does `damage` to `image`.
    pub fn new(image: Arc<Image>, damage: &Damage) -> Result<Self> {
        Self::of_part(image, None, damage)
    }

    /// The same for a `image` that may be a `part` of the one that `damage` is meant for.
    pub fn of_part(image: Arc<Image>, part: Option<Part>, damage: &Damage) -> Result<Self> {
        let problem = match (damage.task, damage.settings.get(&NOISE)) {
            (Task::Rebuild, _) => Self::rebuilding(image),
            (Task::Denoise, 0.0) => Self::denoising(image, None)?,
            (Task::Denoise, noise) => Self::rebuilding(image).with_noise(noise, &damage.settings)?,
            (Task::Inpaint, _) => {
                let mut mask = Mask::of_size(part.map_or([image.height(), image.width()], |part| part.whole));
                if let Some(source) = &damage.mask {
                    mask.add_white(&*source.open_mask()?).map_err(|error| source.blame(error))?;
                }
                damage.strokes.iter().for_each(|stroke| mask.paint(stroke));
                if let Some(part) = part {
                    mask = Mask::from(part.cut(mask.missing().view()));
                }
                mask.drop_at_random(damage.settings.get(&DROPPED), &damage.settings);
                Self::inpainting(image, mask)?
            }
        };
        Ok(Self { part, ..problem })
    }

    /// With Gaussian noise of this deviation, where white is 255, on all but its outliers.
    fn with_noise(self, noise: f32, settings: &Settings) -> Result<Self> {
        let sigma = noise / 255.0 * self.peak();
        let mut noisy = self.observed.with_noise(sigma, settings)?.into_samples();
        Zip::from(&mut noisy).and(self.observed.samples()).for_each(|noisy, &clean| {
            *noisy = if self.conditioning.extent.is_outlier(clean) { clean } else { *noisy };
        });
        let observed = Arc::new(Image::new(noisy)?);
        let conditioning = Conditioning { extent: observed.pixel_extent(), photons: None };
        Ok(Self { observed, sigma: Some(sigma), conditioning, ..self })
    }

    /// For samples that were read less this `origin`, which plots and tables then get back.
    pub(crate) fn with_origin(self, origin: f64) -> Self {
        Self { origin, ..self }
    }

    /// What one photon adds to a sample, if its noise was found to be photon noise.
    pub fn photon_gain(&self) -> Option<f32> {
        self.conditioning.photons.map(|photons| photons.gain() as f32)
    }

    /// The noise's deviation, where the image's own contrast is 255.
    pub(super) fn noise_of_255(&self) -> Option<f32> {
        self.sigma.map(|sigma| 255.0 * sigma / self.conditioning.span().max(f32::MIN_POSITIVE))
    }

    /// Whether the observed image is already the answer: it has no noise, no holes, or no detail.
    pub(crate) fn has_nothing_to_restore(&self) -> bool {
        let is_complete =
            self.mask.as_ref().is_some_and(|mask| !mask.missing().iter().any(|&missing| missing));
        self.sigma == Some(0.0) || is_complete || self.conditioning.span() == 0.0
    }

    /// Whether it has noise or holes.
    pub(crate) fn is_damaged(&self) -> bool {
        self.sigma.is_some() || self.mask.is_some()
    }

    /// How many samples are outliers.
    pub(crate) fn outliers(&self) -> usize {
        self.conditioning.extent.outliers
    }

    /// What to say of so many `outliers`, if there are any.
    pub(crate) fn warning_of(outliers: usize) -> Option<String> {
        (outliers > 0).then(|| {
            format!(
                "samples far outside the range of the rest, such as hot pixels or a sentinel, are left as they are ({} of them): inpaint replaces those that a mask marks",
                numbers::count(outliers)
            )
        })
    }

    /// What to call the image that the coders are given.
    pub(crate) fn name(&self) -> &'static str {
        match (self.sigma, &self.mask) {
            (Some(_), _) => "Noisy",
            (_, Some(_)) => "With holes",
            _ => "Original",
        }
    }

    /// From black to white.
    pub(crate) fn peak(&self) -> f32 {
        self.levels[1] - self.levels[0]
    }
}
