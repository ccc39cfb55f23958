//! A restoration problem: the observed image, its noise or missing pixels, and the true image if that is known.

use std::sync::Arc;

use ndarray::Zip;

use super::Crop;
use super::conditioning::Conditioning;
use crate::Result;
use crate::data::{DROPPED, Extent, Image, Mask, NOISE, Noise, Quality, Region, Stroke};
use crate::files::Source;
use crate::numbers;
use crate::settings::{Settings, choices};

choices! {
    /// What the coders are asked to do.
    Task {
        /// Approximate the image with a few atoms for each patch.
        Rebuild = "rebuild",
        /// Remove noise.
        Denoise = "denoise",
        /// Fill in missing pixels.
        Inpaint = "inpaint",
    }
}

/// The degradation that is applied to an image for an experiment.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[doc(alias = "degradation")]
pub struct Degradation {
    /// The task, which decides whether noise is added or pixels are removed.
    pub task: Task,
    /// The settings `noise`, `dropped` and `seed`.
    #[serde(deserialize_with = "crate::catalogue::settings")]
    pub settings: Settings,
    /// The brush strokes that mark pixels as missing.
    pub strokes: Vec<Stroke>,
    /// An image that is white where pixels are missing, or an array that is not zero there.
    pub mask: Option<Source>,
}

/// The image that the coders are given, and the one that they are scored against.
///
/// Far outliers, such as hot pixels and sentinel values, are ignored in coding and are copied unchanged into each
/// result.
#[derive(Debug)]
pub struct Problem {
    /// The image that is coded. It may be noisy, and any holes in it have been filled smoothly.
    pub observed: Arc<Image>,
    /// The undamaged image, if it is known.
    #[doc(alias = "ground truth")]
    pub truth: Option<Arc<Image>>,
    /// For denoising, the standard deviation of the noise. For photon noise it is the value at the mean brightness.
    pub sigma: Option<f32>,
    /// For inpainting, the pixels that are missing.
    pub mask: Option<Mask>,
    /// The lowest and highest values to which results are clipped.
    pub range: [f32; 2],
    /// The values that are shown as black and white. Added noise and error maps are scaled by their difference.
    pub levels: [f32; 2],
    /// Where `observed` lies in a larger image, if it is only a part of one.
    pub part: Option<Crop>,
    /// The offset that was subtracted from every sample as it was read.
    pub(crate) origin: f64,
    pub(super) conditioning: Conditioning,
    /// Whether the noise may be assumed to be white. Estimating σ assumes so, but a σ that the user gives may describe
    /// any noise.
    pub(super) has_white_noise: bool,
    /// The PSNR of `observed`, if noise was added to the true image.
    pub noisy_psnr: Option<f64>,
}

impl Problem {
    fn of(observed: Arc<Image>, extent: Extent) -> Self {
        let range = extent.with_unit_range();
        let levels = extent.levels();
        let conditioning = Conditioning { extent, photons: None };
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
            noisy_psnr: None,
        }
    }

    /// The problem of approximating an undamaged `image`.
    pub fn rebuilding(image: Arc<Image>) -> Self {
        Self { truth: Some(Arc::clone(&image)), ..Self::of(Arc::clone(&image), image.pixel_extent()) }
    }

    /// The problem of denoising an image. The noise is Gaussian with this `sigma` if one is given. Otherwise its level,
    /// and whether it is Gaussian or photon noise, are estimated.
    pub fn denoising(noisy: Arc<Image>, sigma: Option<f32>) -> Result<Self> {
        let extent = noisy.pixel_extent();
        let has_white_noise = sigma.is_none();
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

    /// The problem of filling in the pixels that `mask` marks. The coders never see those pixels of `image`.
    pub fn inpainting(image: Arc<Image>, mask: Mask) -> Result<Self> {
        let extent = mask.extent_of_known(&image);
        let filled = Arc::new(mask.fill_smoothly(&image, &extent)?);
        Ok(Self { truth: Some(image), mask: Some(mask), ..Self::of(filled, extent) })
    }

    /// The problem that results from applying `damage` to `image`.
    pub fn new(image: Arc<Image>, damage: &Degradation) -> Result<Self> {
        Self::of_part(image, None, damage)
    }

    /// Like [`new`](Self::new), but `image` may be only a `part` of the image that the mask and strokes of `damage`
    /// refer to.
    pub fn of_part(image: Arc<Image>, part: Option<Crop>, damage: &Degradation) -> Result<Self> {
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

    /// Adds Gaussian noise to every sample that is not an outlier. `noise` is its standard deviation on a scale where
    /// white is 255.
    fn with_noise(self, noise: f32, settings: &Settings) -> Result<Self> {
        let sigma = noise / 255.0 * self.peak();
        let mut noisy = self.observed.with_noise(sigma, settings)?.into_samples();
        Zip::from(&mut noisy).and(self.observed.samples()).for_each(|noisy, &clean| {
            *noisy = if self.conditioning.extent.is_outlier(clean) { clean } else { *noisy };
        });
        let observed = Arc::new(Image::new(noisy)?);
        let conditioning = Conditioning { extent: observed.pixel_extent(), photons: None };
        let noisy_psnr = Some(Quality::psnr(&observed, &self.observed));
        Ok(Self { observed, sigma: Some(sigma), conditioning, noisy_psnr, ..self })
    }

    /// The problem of approximating only this `region` of the observed image, with the contrast of the whole.
    pub(crate) fn within(self, region: Region) -> Self {
        let observed = Arc::new(region.cut(&self.observed));
        Self { truth: Some(Arc::clone(&observed)), observed, ..self }
    }

    /// Records that `origin` was subtracted from the samples as they were read, so that plots and tables can add it
    /// back.
    pub(crate) fn with_origin(self, origin: f64) -> Self {
        Self { origin, ..self }
    }

    /// What one photon adds to a sample, if its noise was found to be photon noise.
    pub fn photon_gain(&self) -> Option<f32> {
        self.conditioning.photons.map(|photons| photons.gain() as f32)
    }

    /// The standard deviation of the noise, on a scale where the image's own contrast is 255.
    pub(super) fn noise_of_255(&self) -> Option<f32> {
        self.sigma.map(|sigma| 255.0 * sigma / self.conditioning.span().max(f32::MIN_POSITIVE))
    }

    /// Whether the observed image is already the answer: it has no noise, no holes, or no detail.
    pub(crate) fn has_nothing_to_restore(&self) -> bool {
        let is_complete =
            self.mask.as_ref().is_some_and(|mask| !mask.missing().iter().any(|&missing| missing));
        self.sigma == Some(0.0) || is_complete || self.conditioning.span() == 0.0
    }

    /// Whether the observed image has noise or holes.
    pub(crate) fn is_damaged(&self) -> bool {
        self.sigma.is_some() || self.mask.is_some()
    }

    /// How many samples are outliers.
    pub(crate) fn outliers(&self) -> usize {
        self.conditioning.extent.outliers
    }

    /// A warning that this many `outliers` were left unchanged, if there are any.
    pub(crate) fn warning_of(outliers: usize) -> Option<String> {
        (outliers > 0).then(|| {
            format!(
                "samples far outside the range of the rest, such as hot pixels or a sentinel value, are left as they are ({} of them): inpaint replaces those that a mask marks",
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

    /// The difference between the white and black levels.
    pub(crate) fn peak(&self) -> f32 {
        self.levels[1] - self.levels[0]
    }
}
