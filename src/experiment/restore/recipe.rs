//! The settings with which a problem's own dictionary is learned. docs/restoring.md has what they give.

use std::sync::Arc;

use super::Problem;
use crate::Result;
use crate::coding::{LAMBDA, MAX_ERROR, METHOD, Method};
use crate::data::{HOLD_OUT, PATCH, PATCHES, PREPARE, PatchShape, Prepare};
use crate::experiment::{Origin, Plan};
use crate::files::Source;
use crate::learning::{BATCH, START, Start, UPDATE};
use crate::settings::Settings;

impl Problem {
    /// The coder that does best on it.
    pub fn best_method(&self) -> Method {
        if self.mask.is_some() { Method::Lasso } else { Method::Ormp }
    }

    /// A run on the observed picture: what suits the problem, overridden by what is `chosen`.
    pub(crate) fn learning_plan(&self, chosen: &Settings) -> Result<Plan> {
        let mut suited =
            Settings::default().with(&HOLD_OUT, 0.0)?.with(&PATCHES, 40_000)?.with(&START, Start::Dct)?;
        suited = suited.with(&METHOD, self.best_method())?.with(&PATCH, self.patch_side())?;
        if self.sigma.is_some() {
            suited = suited.with(&PREPARE, Prepare::Center)?;
        }
        if chosen.get(&UPDATE).takes_small_batches() {
            // These codes are so quick to find that a step's fixed costs would outweigh a smaller batch.
            suited = suited.with(&BATCH, 512)?;
        }
        let mut settings = suited.overlaid(chosen);
        if self.mask.is_some() {
            // That λ is for the masked patches, which are in other units than the run's.
            settings.reset(&LAMBDA.spec);
        }
        let shape = PatchShape::for_picture(&self.observed, settings.get(&PATCH));
        // Grey atoms inpaint a colour picture as well as colour atoms do, and several times faster.
        let in_grey = self.mask.as_ref().map(|_| Arc::new(self.observed.with_channels(1).into_owned()));
        let sources = vec![Source::Picture(in_grey.unwrap_or_else(|| Arc::clone(&self.observed)))];
        Ok(Plan { sources, origin: Origin::Fresh, settings: self.with_error_bound(settings, shape)? })
    }

    /// How many steps such a run needs.
    pub(crate) fn learning_steps(settings: &Settings) -> usize {
        if settings.get(&UPDATE).takes_small_batches() { 250 } else { 10 }
    }

    /// Stronger noise needs larger patches to average it out, and so do holes.
    fn patch_side(&self) -> usize {
        let (height, width) = (self.observed.height(), self.observed.width());
        if height == 1 {
            return 32.min(width);
        }
        let noise = self.sigma.map_or(0.0, |sigma| 255.0 * sigma / self.peak());
        let side = if self.mask.is_some() {
            12
        } else if noise > 35.0 {
            10
        } else {
            8
        };
        side.min(height).min(width)
    }

    /// In denoising, a pursuit stops once the residual is about as long as the noise would be,
    /// unless it has a bound of its own.
    pub(super) fn with_error_bound(&self, settings: Settings, shape: PatchShape) -> Result<Settings> {
        let wants_bound = settings.get(&METHOD).has(&MAX_ERROR.spec) && settings.get(&MAX_ERROR) == 0.0;
        let Some(sigma) = self.sigma.filter(|_| wants_bound) else { return Ok(settings) };
        // The noise's length spreads by σ/√2 about σ√d, so nine patches of pure noise in ten get no atom.
        settings.with(&MAX_ERROR, (sigma * ((shape.length() as f32).sqrt() + 0.9)).max(f32::MIN_POSITIVE))
    }
}
