//! The settings with which a dictionary is learned from the image that is being restored. docs/restoring.md has the
//! results that they give.

use std::sync::Arc;

use super::Problem;
use crate::Result;
use crate::coding::{LAMBDA, MAX_ERROR, METHOD, Method};
use crate::data::{HOLD_OUT, PATCH, PATCHES, PREPARE, PatchShape, Preprocess};
use crate::files::Source;
use crate::jobs::{Origin, Plan};
use crate::learning::{BATCH, START, Start, UPDATE};
use crate::settings::Settings;

impl Problem {
    /// The coder that gives the best results on this kind of problem.
    pub fn best_method(&self) -> Method {
        if self.mask.is_some() { Method::Lasso } else { Method::Ormp }
    }

    /// The observed image after conditioning, as a source of training data.
    pub(crate) fn as_source(&self) -> Result<Source> {
        self.conditioning.applied_to(&self.observed, 1.0).map(Source::Image)
    }

    /// A plan to learn a dictionary from the observed image, and from any `others` that are to share the dictionary. It
    /// has settings that suit the problem, except where `chosen` overrides them.
    pub(crate) fn learning_plan(&self, others: &[&Self], chosen: &Settings) -> Result<Plan> {
        let mut suited =
            Settings::default().with(&HOLD_OUT, 0.0)?.with(&PATCHES, 40_000)?.with(&START, Start::Dct)?;
        suited = suited.with(&METHOD, self.best_method())?.with(&PATCH, self.patch_side())?;
        if self.sigma.is_some() {
            suited = suited.with(&PREPARE, Preprocess::Center)?;
        }
        if chosen.get(&UPDATE).takes_small_batches() {
            // These codes are so quick to find that, with a smaller batch, the fixed cost of each step would dominate.
            suited = suited.with(&BATCH, 512)?;
        }
        let mut settings = suited.overlaid(chosen);
        if self.mask.is_some() {
            // A chosen λ is meant for coding the masked patches, which are in different units from the training
            // patches.
            settings.reset(&LAMBDA.spec);
        }
        let shape = PatchShape::for_image(&self.observed, settings.get(&PATCH));
        let source = |problem: &Self| {
            // One error bound serves the whole run, so each image is scaled to the same noise level. The scale is
            // limited so that a very clean image does not outweigh the rest.
            let to_same_noise = self.sigma.zip(problem.sigma).map_or(f32::MAX, |(own, other)| own / other);
            let scale = to_same_noise.min(self.conditioning.span() / problem.conditioning.span());
            let image = problem
                .conditioning
                .applied_to(&problem.observed, if scale.is_normal() { scale } else { 1.0 })?;
            // Grey atoms inpaint a colour image as well as colour atoms do, and several times faster.
            let channels = if self.mask.is_some() { 1 } else { shape.channels };
            let converted =
                (channels != image.channels()).then(|| Arc::new(image.with_channels(channels).into_owned()));
            Ok(Source::Image(converted.unwrap_or(image)))
        };
        let sources = [self].iter().chain(others).map(|problem| source(problem)).collect::<Result<_>>()?;
        Ok(Plan {
            sources,
            origin: Origin::Fresh,
            settings: self.with_error_bound(settings, shape)?.where_applicable(),
        })
    }

    /// The number of steps that a run with these `settings` needs to learn a dictionary from one image.
    pub(crate) fn learning_steps(settings: &Settings) -> usize {
        if settings.get(&UPDATE).takes_small_batches() { 250 } else { 10 }
    }

    /// The default patch size. Stronger noise needs larger patches to average it out, and holes need larger patches to
    /// span them.
    fn patch_side(&self) -> usize {
        let (height, width) = (self.observed.height(), self.observed.width());
        if height == 1 {
            return 32.min(width);
        }
        // An image of pure noise measures 55 on this scale, so the largest patches are only for images that the noise
        // almost hides.
        let side = match self.noise_of_255() {
            _ if self.mask.is_some() => 12,
            Some(51.0..) => 16,
            Some(44.0..) => 12,
            Some(33.0..) => 10,
            _ => 8,
        };
        // A small image has too few large patches to average.
        let side = if self.mask.is_some() { side } else { side.min(8.max(height.min(width) / 4)) };
        side.min(height).min(width)
    }

    /// The default stride. A finer one gains too little for the time it takes: each patch with holes needs its own Gram
    /// matrix, and large patches already overlap a great deal.
    pub(crate) fn suited_stride(&self) -> usize {
        match self.mask {
            Some(_) => 3,
            None if self.observed.height() > 1 && self.patch_side() >= 12 => 2,
            None => 1,
        }
    }

    /// For denoising, adds an error bound to `settings`, so that a greedy coder stops once the residual is about as
    /// long as the noise. A bound that the user chose is kept.
    pub(super) fn with_error_bound(&self, settings: Settings, shape: PatchShape) -> Result<Settings> {
        let wants_bound = settings.get(&METHOD).has(&MAX_ERROR.spec) && settings.get(&MAX_ERROR) == 0.0;
        let Some(sigma) = self.sigma.filter(|_| wants_bound) else { return Ok(settings) };
        // The norm of the noise has a mean of about σ√d and a standard deviation of σ/√2. With this bound, nine in ten
        // patches of pure noise get no atom.
        Ok(settings
            .with(&MAX_ERROR, (sigma * ((shape.length() as f32).sqrt() + 0.9)).max(f32::MIN_POSITIVE))?)
    }
}
