//! A picture, and what is wrong with it.

use std::sync::{Arc, OnceLock};

use crate::Result;
use crate::data::{DROPPED, Mask, NOISE, Picture, Stroke};
use crate::files::Source;
use crate::settings::{Settings, choices};

choices! {
    /// What the coders are asked to do.
    Task {
        /// Stand in for the picture with few atoms.
        Rebuild = "rebuild",
        /// Take noise out.
        Denoise = "denoise",
        /// Fill missing pixels in.
        Inpaint = "inpaint",
    }
}

/// What is done to a picture for an experiment.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Damage {
    /// Which kind applies.
    pub task: Task,
    /// `noise`, `dropped` and the seed.
    pub settings: Settings,
    /// What has been painted out.
    pub strokes: Vec<Stroke>,
    /// A picture that is white where pixels are missing.
    pub mask: Option<Source>,
}

/// What the coders are given, and what they are scored against.
#[derive(Debug)]
pub struct Problem {
    /// What they code: the picture, noisy, or with its holes smoothly filled.
    pub observed: Arc<Picture>,
    /// The undamaged picture, if it is known.
    pub truth: Option<Arc<Picture>>,
    /// The standard deviation of the noise, for denoising.
    pub sigma: Option<f32>,
    /// For inpainting.
    pub mask: Option<Mask>,
    /// Results are clipped to these.
    pub range: [f32; 2],
    /// What is shown as black and white, and what noise and errors are measured against.
    pub levels: [f32; 2],
    /// `observed` for atoms of the other number of channels, made once for all coders.
    other_planes: OnceLock<Vec<Picture>>,
}

impl Problem {
    /// To rebuild `picture` as it is.
    pub fn rebuilding(picture: Arc<Picture>) -> Self {
        let (range, levels, truth) = (picture.range(), picture.levels(), Some(Arc::clone(&picture)));
        Self {
            observed: picture,
            truth,
            sigma: None,
            mask: None,
            range,
            levels,
            other_planes: OnceLock::new(),
        }
    }

    /// To take noise out of a `noisy` picture. With no `sigma`, it is estimated.
    pub fn denoising(noisy: Arc<Picture>, sigma: Option<f32>) -> Result<Self> {
        let sigma = sigma.map_or_else(|| noisy.estimate_noise(), Ok)?;
        Ok(Self { truth: None, sigma: Some(sigma), ..Self::rebuilding(noisy) })
    }

    /// To fill in what `mask` marks. The coders never see those pixels of `picture`.
    pub fn inpainting(picture: Arc<Picture>, mask: Mask) -> Result<Self> {
        let filled = Arc::new(mask.fill_smoothly(&picture)?);
        Ok(Self { truth: Some(picture), mask: Some(mask), ..Self::rebuilding(filled) })
    }

    /// Does `damage` to `picture`.
    pub fn new(picture: Arc<Picture>, damage: &Damage) -> Result<Self> {
        match (damage.task, damage.settings.get(&NOISE)) {
            (Task::Rebuild, _) => Ok(Self::rebuilding(picture)),
            (Task::Denoise, 0.0) => Self::denoising(picture, None),
            (Task::Denoise, noise) => {
                let clean = Self::rebuilding(picture);
                let sigma = noise / 255.0 * clean.peak();
                Ok(Self {
                    observed: Arc::new(clean.observed.with_noise(sigma, &damage.settings)?),
                    sigma: Some(sigma),
                    ..clean
                })
            }
            (Task::Inpaint, _) => {
                let mut mask = Mask::empty(&picture);
                if let Some(source) = &damage.mask {
                    mask.add_white(&*source.open_mask()?).map_err(|error| source.blame(error))?;
                }
                mask.drop_at_random(damage.settings.get(&DROPPED), &damage.settings);
                damage.strokes.iter().for_each(|stroke| mask.paint(stroke));
                Self::inpainting(picture, mask)
            }
        }
    }

    /// Whether the observed picture is already the answer: it has no noise, no holes, or no detail.
    pub(crate) fn has_nothing_to_mend(&self) -> bool {
        let is_complete =
            self.mask.as_ref().is_some_and(|mask| !mask.missing().iter().any(|&missing| missing));
        self.sigma == Some(0.0) || is_complete || self.observed.span() == 0.0
    }

    /// Whether it has noise or holes.
    pub(crate) fn is_damaged(&self) -> bool {
        self.sigma.is_some() || self.mask.is_some()
    }

    /// What to call the picture that the coders are given.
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

    /// What atoms of so many `channels` code: grey atoms take each channel of a colour picture in turn.
    pub(super) fn planes(&self, channels: usize) -> &[Picture] {
        if channels == self.observed.channels() {
            return std::slice::from_ref(&self.observed);
        }
        self.other_planes.get_or_init(|| match channels {
            1 => self.observed.split_channels(),
            _ => vec![self.observed.with_channels(channels).into_owned()],
        })
    }
}
