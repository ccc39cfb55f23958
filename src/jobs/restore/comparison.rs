//! The job that runs one coder on a restoration problem.
//!
//! It first gives a coarse result, then learns a dictionary if it is to, and then refines the result. The points of its
//! curves are computed between those steps.

use std::sync::Arc;
use std::time::Instant;

use super::patch_coder::PatchCoder;
use super::rebuild::Rebuild;
use super::{Outcome, Problem};
use crate::coding::{ETA, ITERATIONS, K, LAMBDA, METHOD, MU};
use crate::data::{Image, PATCHES, Quality, Region, STRIDE};
use crate::files::Source;
use crate::jobs::{Job, Training};
use crate::learning::{Model, START, Start, Trainer};
use crate::settings::Settings;
use crate::{Cancel, Result, Watch, catalogue};

/// The k of each point on the curve of error against non-zeros, in the order that they are tried.
const TRIAL_SPARSITIES: [usize; 9] = [4, 16, 1, 8, 2, 12, 6, 3, 24];
/// The number of iterations with which an iterative coder makes its draft.
const DRAFT_ITERATIONS: usize = 12;
const DRAFT_MU: f32 = 20.0;
const LEARNING_STEPS_AT_ONCE: usize = 20;

/// Where the dictionary of an [`Entrant`] comes from.
#[derive(Debug, Clone)]
pub enum Atoms {
    /// A dictionary that has already been learned.
    Given(Model),
    /// A dictionary that is initialised and never trained, such as the DCT.
    Fixed(Start),
    /// A dictionary that is learned from the image itself, starting from the DCT.
    Learned,
}

/// A coder and a dictionary that take part in a comparison. An L1 method whose λ is `auto` gets the λ that gives a mean
/// of k non-zeros.
#[derive(Debug, Clone)]
pub struct Entrant {
    /// The dictionary to use.
    pub atoms: Atoms,
    /// The method and its settings, the stride, and any settings for making the dictionary.
    pub settings: Settings,
}

/// The job that runs one [`Entrant`] on a [`Problem`].
pub struct Comparison {
    settings: Settings,
    rebuild: Rebuild,
    /// While a dictionary is being learned from the image, its trainer and the number of steps that remain.
    learning: Option<(Trainer, usize)>,
    /// The coder with the requested settings, held here while one with fewer iterations makes a draft.
    final_coder: Option<PatchCoder>,
    seconds: f64,
    wants_curves: bool,
    /// Whether a coder that shrinks is also scored after a refit.
    wants_refit: bool,
    /// The part of the image that is finished first.
    in_view: Region,
    trials_left: Vec<usize>,
    has_just_tried: bool,
    error_by_time: Vec<[f64; 2]>,
    /// The curve of error against non-zeros, and the same after a refit.
    error_by_nonzeros: [Vec<[f64; 2]>; 2],
}

impl Job for Comparison {
    fn stage(&self) -> &str {
        self.settings.get(&METHOD).label()
    }

    fn share_done(&self) -> f64 {
        Self::share_done(self)
    }

    fn step(&mut self, watch: &Watch<'_>) -> Result<()> {
        Self::step(self, watch)
    }
}

impl Comparison {
    /// Checks the entrant against the problem, and searches for its λ if that is `auto`.
    pub fn new(problem: Arc<Problem>, entrant: Entrant, cancel: &Cancel) -> Result<Self> {
        Self::with_atoms_of(problem, entrant, false, cancel)
    }

    /// Like [`new`](Self::new), but a dictionary that is made from a colour image can be kept grey. Its codes then
    /// have as many non-zeros as those of another grey dictionary.
    pub(crate) fn with_atoms_of(
        problem: Arc<Problem>,
        Entrant { atoms, settings }: Entrant,
        are_grey: bool,
        cancel: &Cancel,
    ) -> Result<Self> {
        let started = Instant::now();
        // An L1 method takes k too, as the number of non-zeros to match.
        let method = settings.get(&METHOD);
        let applicable = [method.settings().concat(), vec![&METHOD.spec, &K.spec]].concat();
        settings.check_applicable(&catalogue::coding(), &applicable, method.name())?;
        let new_trainer = |settings: &Settings| -> Result<Trainer> {
            let mut plan = problem.learning_plan(&[], settings)?;
            if settings.get(&K) == 0 {
                plan.settings.reset(&K.spec);
            }
            if are_grey
                && let [Source::Image(image)] = &mut plan.sources[..]
                && image.channels() > 1
            {
                *image = Arc::new(image.with_channels(1).into_owned());
            }
            Ok(Training::new(&plan, cancel)?.trainer)
        };
        let (model, learning) = match atoms {
            Atoms::Given(model) => (model, None),
            // A few patches are enough to fit the preprocessing and to find principal components.
            Atoms::Fixed(start) => {
                let trainer = new_trainer(&settings.clone().with(&PATCHES, 2000)?.with(&START, start)?)?;
                (trainer.model().clone(), None)
            }
            Atoms::Learned => {
                let trainer = new_trainer(&settings)?;
                let steps = Problem::learning_steps(&trainer.model().settings);
                (trainer.model().clone(), Some((trainer, steps)))
            }
        };
        let rebuild = Rebuild::new(PatchCoder::new(problem, &model, &settings, cancel)?, false)?;
        let mut comparison = Self {
            settings,
            rebuild,
            learning,
            final_coder: None,
            seconds: 0.0,
            wants_curves: false,
            wants_refit: false,
            in_view: Region::WHOLE,
            trials_left: Vec::new(),
            has_just_tried: false,
            error_by_time: Vec::new(),
            error_by_nonzeros: Default::default(),
        };
        comparison.learn_at_matched_sparsity()?;
        comparison.seconds += started.elapsed().as_secs_f64();
        Ok(comparison)
    }

    fn learn_at_matched_sparsity(&mut self) -> Result<()> {
        let coder = &self.rebuild.coder;
        // For inpainting, the coder's λ is in different units from the training patches, so it is not passed on.
        if coder.problem.mask.is_none()
            && let Some((trainer, _)) = &mut self.learning
            && let Some(lambda) = coder.settings.get(&LAMBDA)
        {
            trainer.steer(&trainer.model().settings.clone().with(&LAMBDA, lambda)?.where_applicable())?;
        }
        Ok(())
    }

    /// Makes a coder that shrinks report the PSNR that a refit would give it, if the true image is known. Call this
    /// before the first step.
    pub fn with_refitted_score(mut self) -> Result<Self> {
        self.wants_refit = self.rebuild.coder.problem.truth.is_some();
        self.restart(self.rebuild.coder.clone())?;
        Ok(self)
    }

    /// Begins the image again, with this `coder`.
    fn restart(&mut self, coder: PatchCoder) -> Result<()> {
        self.rebuild = Rebuild::new(coder, self.wants_refit)?;
        self.rebuild.passes.prefer(&self.in_view.pixels(&self.rebuild.coder.problem.observed));
        Ok(())
    }

    /// Has this `region` of the image finished first, once every pixel has a coarse value.
    pub fn prefer(&mut self, region: Region) {
        if std::mem::replace(&mut self.in_view, region) != region {
            self.rebuild.passes.prefer(&region.pixels(&self.rebuild.coder.problem.observed));
        }
    }

    /// Sets the job up for display in the window. It then also computes the error curves and the refitted score if the
    /// true image is known, and a slow coder first makes a draft with few iterations. The final image is unchanged.
    pub fn with_previews(mut self) -> Result<Self> {
        let coder = &mut self.rebuild.coder;
        let is_slow = coder.settings.get(&METHOD).has(&ITERATIONS.spec)
            && coder.coder()?.iterations() > DRAFT_ITERATIONS;
        // With a fixed η, FSA needs all its iterations to make progress, so a draft would be useless.
        if is_slow && coder.settings.get(&ETA).is_none() {
            self.final_coder = Some(coder.clone());
            coder.settings =
                coder.settings.clone().with(&ITERATIONS, DRAFT_ITERATIONS)?.with(&MU, DRAFT_MU)?;
        }
        let most = coder.model.dictionary.atom_count().min(coder.shape.length() / 2).max(1);
        self.wants_curves = coder.problem.truth.is_some();
        self.trials_left =
            TRIAL_SPARSITIES.into_iter().rev().filter(|&k| k <= most && self.wants_curves).collect();
        self.with_refitted_score()
    }

    /// The share of the work that is done, which is 1 at the end.
    pub fn share_done(&self) -> f64 {
        match self.learning {
            Some(_) => 0.0,
            None if self.final_coder.is_some() => 0.0,
            None if self.trials_left.is_empty() => self.rebuild.passes.share_done(),
            None => self.rebuild.passes.share_done().min(0.99),
        }
    }

    /// Whether the job is still learning its dictionary.
    pub(crate) fn is_learning(&self) -> bool {
        self.learning.is_some()
    }

    /// Whether the first pass is done, so that every pixel has a value.
    pub(crate) fn is_whole(&self) -> bool {
        self.rebuild.passes.complete() > 0
    }

    /// Does the next piece of the work. If it fails or is cancelled, the earlier steps remain valid.
    pub fn step(&mut self, cancel: &Cancel) -> Result<()> {
        let problem = Arc::clone(&self.rebuild.coder.problem);
        let started = Instant::now();
        if self.is_whole()
            && !self.is_learning()
            && let Some(coder) = self.final_coder.take()
        {
            self.restart(coder)?;
        }
        if self.is_whole() && self.is_learning() {
            self.learn(cancel)?;
            self.seconds += started.elapsed().as_secs_f64();
            return Ok(());
        }
        // Steps alternate between the image and the curve of error against non-zeros, so that both fill in together.
        let is_trial_due =
            (self.is_whole() && !self.has_just_tried) || self.rebuild.passes.share_done() >= 1.0;
        self.has_just_tried = is_trial_due;
        if is_trial_due
            && let Some(&k) = self.trials_left.last()
            && let Some(truth) = &problem.truth
        {
            for (curve, point) in
                self.error_by_nonzeros.iter_mut().zip(self.rebuild.coder.trial(k, truth, cancel)?)
            {
                curve.push(point);
                curve.sort_by(|one, other| one[0].total_cmp(&other[0]));
            }
            self.trials_left.pop();
            return Ok(());
        }
        let passes_before = self.rebuild.passes.complete();
        self.rebuild.step(cancel)?;
        self.seconds += started.elapsed().as_secs_f64();
        let records_error = self.wants_curves && self.final_coder.is_none();
        let has_doubled = self.rebuild.passes.complete().checked_ilog2() > passes_before.checked_ilog2();
        if records_error
            && (has_doubled || self.rebuild.passes.share_done() >= 1.0)
            && let Some(truth) = &problem.truth
        {
            self.error_by_time.push([self.seconds, Quality::pixel_mse(&self.rebuild.image()?, truth)]);
        }
        Ok(())
    }

    fn learn(&mut self, cancel: &Cancel) -> Result<()> {
        let Some((trainer, steps_left)) = &mut self.learning else { return Ok(()) };
        for _ in 0..LEARNING_STEPS_AT_ONCE.min(*steps_left) {
            trainer.step_until(cancel)?;
            *steps_left -= 1;
        }
        if *steps_left == 0 {
            let problem = Arc::clone(&self.rebuild.coder.problem);
            let coder = PatchCoder::new(problem, trainer.model(), &self.settings, cancel)?;
            self.restart(coder)?;
            self.learning = None;
            self.final_coder = None;
        }
        Ok(())
    }

    /// Scores the image as it stands.
    pub fn outcome(&self) -> Result<Outcome> {
        self.scorer(self.rebuild.refitted_image()?)?(self.rebuild.image()?)
    }

    /// Like [`outcome`](Self::outcome), but without a second copy of the image in memory.
    pub fn into_outcome(mut self) -> Result<Outcome> {
        let refitted = self.rebuild.take_refitted_image()?;
        self.scorer(refitted)?(self.rebuild.into_image()?)
    }

    /// Returns a function that scores a reconstructed image. It borrows nothing, so the job can be consumed to make
    /// that image.
    fn scorer(&self, refitted: Option<Image>) -> Result<impl FnOnce(Image) -> Result<Outcome> + use<>> {
        let coder = self.rebuild.coder.coder()?;
        let problem = Arc::clone(&self.rebuild.coder.problem);
        let lambda = coder.lambda().filter(|_| self.rebuild.coder.uses_atoms());
        let psnr_refitted =
            refitted.zip(problem.truth.as_ref()).map(|(image, truth)| Quality::psnr(&image, truth));
        let mut warnings = coder.warnings(&self.rebuild.diagnostics);
        let stride = self.settings.get(&STRIDE);
        let widest = self.rebuild.coder.stride();
        if stride > widest {
            warnings.push(format!(
                "a stride of {stride} would leave pixels out, so the patches are {widest} apart"
            ));
        }
        let method = self.settings.get(&METHOD);
        let seconds = self.seconds;
        let nonzero_map = self.rebuild.nonzero_map()?;
        let mean_nonzeros = self.rebuild.mean_nonzeros();
        let error_by_time = self.error_by_time.clone();
        let [error_by_nonzeros, refitted_error_by_nonzeros] = self.error_by_nonzeros.clone();
        let coder = self.rebuild.coder.clone();
        Ok(move |image: Image| {
            Ok(Outcome {
                method,
                errors: problem.errors(&image)?,
                nonzero_map,
                quality: problem.truth.as_ref().map(|truth| Quality::of(&image, truth)),
                picture: image,
                mean_nonzeros,
                lambda,
                seconds,
                error_by_time,
                error_by_nonzeros,
                refitted_error_by_nonzeros,
                psnr_refitted,
                warnings,
                coder,
            })
        })
    }
}
