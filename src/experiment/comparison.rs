//! Several coders rebuilding one picture, in step with each other.

use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::rebuild::Rebuild;
use crate::coding::{Coder, K, LAMBDA, METHOD, Method};
use crate::data::{self, Picture, Quality, STRIDE};
use crate::learning::Model;
use crate::settings::Settings;
use crate::{Cancel, Result};

/// The top of the error maps' scale, as a share of the picture's range.
pub const ERROR_SCALE: f32 = 0.1;
const PATCHES_FOR_MATCHING: usize = 1024;

/// One of the things compared. An L1 method whose λ is `auto` is matched to a mean of k non-zeros.
#[derive(Debug, Clone)]
pub struct Entrant {
    /// The dictionary it uses.
    pub model: Model,
    /// Its method and that method's settings, and the stride.
    pub settings: Settings,
}

/// How an entrant has done so far.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The coder.
    pub method: Method,
    /// The rebuilt picture, clipped.
    pub picture: Picture,
    /// The absolute error of each pixel, averaged over its channels.
    pub errors: Picture,
    /// The scores of `picture`.
    pub quality: Quality,
    /// In a patch's code.
    pub mean_nonzeros: f64,
    /// The λ that was used, for an L1 method.
    pub lambda: Option<f32>,
    /// Time spent on this entrant, without scoring.
    pub seconds: f64,
    /// 1 when the figures are final.
    pub share_done: f64,
    /// What did not go as planned, a sentence each.
    pub warnings: Vec<String>,
}

/// One entrant at work on a picture.
pub struct Comparison {
    original: Arc<Picture>,
    entrant: Entrant,
    rebuild: Rebuild,
}

impl Comparison {
    /// Checks the entrant against the picture, and finds its λ if that is wanted.
    pub fn new(original: Arc<Picture>, mut entrant: Entrant, cancel: &Cancel) -> Result<Self> {
        let rebuild = Rebuild::new(&original, &entrant.model, entrant.settings.get(&STRIDE))?;
        if entrant.settings.get(&METHOD).is_l1() && entrant.settings.get(&LAMBDA).is_none() {
            let lambda =
                matching_lambda(&entrant, &rebuild.sample(&entrant.model, PATCHES_FOR_MATCHING), cancel)?;
            entrant.settings = entrant.settings.with(&LAMBDA, lambda)?;
        }
        coder(&entrant.model, &entrant.settings)?;
        Ok(Self { original, entrant, rebuild })
    }

    /// The share of the patches that has been coded.
    pub fn share_done(&self) -> f64 {
        self.rebuild.share_done()
    }

    /// Whether there is an answer for every pixel, however coarse.
    pub fn is_whole(&self) -> bool {
        self.rebuild.is_whole()
    }

    /// Codes some more patches.
    pub fn step(&mut self, cancel: &Cancel) -> Result<()> {
        let Entrant { model, settings } = &self.entrant;
        self.rebuild.step(model, &coder(model, settings)?, cancel)
    }

    /// Scores the picture as it stands.
    pub fn outcome(&self) -> Result<Outcome> {
        let (coder, rebuild) = (coder(&self.entrant.model, &self.entrant.settings)?, &self.rebuild);
        let picture = rebuild.picture(self.original.range())?;
        let errors = (&picture.samples() - &self.original.samples()).mapv_into(f32::abs);
        let errors = if picture.channels() == 1 {
            errors
        } else {
            errors.sum_axis(Axis(2)).insert_axis(Axis(2)) / 3.0
        };
        Ok(Outcome {
            method: coder.method(),
            quality: Quality::of(&picture, &self.original),
            errors: Picture::new(errors)?,
            picture,
            mean_nonzeros: rebuild.nonzeros as f64 / rebuild.remarks.signals.max(1) as f64,
            lambda: coder.lambda(),
            seconds: rebuild.seconds + self.entrant.model.dictionary.setup_seconds(),
            share_done: self.share_done(),
            warnings: coder.warnings(&rebuild.remarks),
        })
    }
}

/// λ is a number by now, so the size of the samples is not needed.
fn coder<'a>(model: &'a Model, settings: &Settings) -> Result<Coder<'a>> {
    model.coder(settings, || Ok(1.0))
}

/// The λ at which `patches` have a mean of k non-zeros, to within a hundredth if it can be had.
fn matching_lambda(
    Entrant { model, settings }: &Entrant,
    patches: &Array2<f32>,
    cancel: &Cancel,
) -> Result<f32> {
    let k = coder(model, &Method::Omp.chosen_in(&settings.only(&[&K.spec])))?.k().unwrap_or(1) as f32;
    let mut lambda = Coder::auto_lambda(data::root_mean_square(patches.view()));
    let (mut too_dense, mut too_sparse, least) = (0.0, f32::INFINITY, 1e-3 * lambda);
    for _ in 0..12 {
        let codes = coder(model, &settings.clone().with(&LAMBDA, lambda)?)?
            .encode_until(patches.view(), cancel)?
            .codes;
        let ratio = codes.nonzeros() as f32 / patches.nrows() as f32 / k;
        if (ratio - 1.0).abs() < 0.01 || (ratio < 1.0 && lambda <= least) {
            break;
        }
        *(if ratio > 1.0 { &mut too_dense } else { &mut too_sparse }) = lambda;
        // Non-zeros fall roughly as 1/λ; where that guess leaves the bracket, halve it.
        let guess = (lambda * ratio.clamp(0.1, 10.0)).max(least);
        lambda = if too_dense < guess && guess < too_sparse {
            guess
        } else {
            too_dense.sqrt() * too_sparse.sqrt()
        };
    }
    Ok(lambda)
}
