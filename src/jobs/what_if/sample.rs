//! A small sample of the data, rebuilt from its codes, which shows what the settings do to it.

use std::sync::Arc;

use ndarray::{Axis, s};

use crate::coding::LAMBDA;
use crate::data::{Dataset, Image, PatchShape, Region, STRIDE};
use crate::files::Source;
use crate::jobs::{Atoms, Comparison, Entrant, Job, Problem};
use crate::learning::{self, Model};
use crate::settings::Settings;
use crate::{Cancel, Result, Watch};

/// The side of a crop of an image, and the length of a stretch of a long signal, counted in patches.
const PATCHES_ACROSS: [usize; 2] = [12, 6];
/// The crop is chosen among this many places along each axis.
const PLACES: usize = 7;

/// The part of the data that is rebuilt.
#[derive(Debug, Clone)]
pub enum Sample {
    /// A crop of an image, or a stretch of a long signal.
    Crop(Arc<Problem>),
    /// One preprocessed signal of a table.
    Row(Arc<Image>),
}

/// A [`Sample`] beside its reconstruction. A signal is an image that is one row high.
#[derive(Debug, Clone)]
pub struct Rebuilt {
    /// The sample.
    pub original: Arc<Image>,
    /// What its codes give back.
    pub rebuilt: Image,
    /// The values that are shown as black and white.
    pub levels: [f32; 2],
    /// The PSNR of a crop, or the signal-to-noise ratio of a row, in decibels.
    pub decibels: f64,
}

impl Sample {
    /// The most detailed crop of `source`, or a held-out signal if there is none.
    pub fn of(source: Option<&Source>, model: &Model, data: &Dataset) -> Result<Self> {
        let (Some(source), Some(shape)) = (source, model.shape) else {
            let row = PatchShape { height: 1, width: data.training.ncols(), channels: 1 };
            return Ok(Self::Row(Arc::new(
                model.layout().unwrap_or(row).image(data.some_held_out(1).row(0)),
            )));
        };
        let (mut image, _) = source.open_image_and_origin()?;
        if image.channels() != shape.channels {
            image = Arc::new(image.with_channels(shape.channels).into_owned());
        }
        let region = most_detailed(&image, shape);
        Ok(Self::Crop(Arc::new(Problem::rebuilding(image).within(region))))
    }

    /// Codes it on the model's atoms with these `settings`.
    pub fn rebuilt(&self, model: &Model, settings: &Settings, cancel: &Cancel) -> Result<Rebuilt> {
        let coder = learning::coder(model, settings, || Ok(1.0))?;
        match self {
            Self::Crop(problem) => {
                // A comparison would match an automatic λ to k, so the run's own is passed on as a number.
                let mut settings =
                    settings.clone().with(&STRIDE, model.shape.map_or(1, |shape| shape.width.div_ceil(2)))?;
                if let Some(lambda) = coder.lambda() {
                    settings = settings.with(&LAMBDA, lambda)?;
                }
                let entrant =
                    Entrant { atoms: Atoms::Given(model.clone()), settings: settings.where_applicable() };
                let mut comparison = Comparison::new(Arc::clone(problem), entrant, cancel)?;
                comparison.run(&Watch::from(cancel.clone()))?;
                let outcome = comparison.into_outcome()?;
                let decibels = outcome.quality.expect("the crop is its own truth").psnr;
                Ok(Rebuilt {
                    original: Arc::clone(&problem.observed),
                    rebuilt: outcome.picture,
                    levels: problem.levels,
                    decibels,
                })
            }
            Self::Row(row) => {
                let signal = ndarray::aview1(row.flat()).insert_axis(Axis(0));
                let codes = coder.encode_until(signal, cancel)?.codes;
                let energy: f64 = row.flat().iter().map(|&sample| f64::from(sample).powi(2)).sum();
                let levels = [f32::min, f32::max].map(|pick| row.flat().iter().copied().fold(0.0, pick));
                Ok(Rebuilt {
                    original: Arc::clone(row),
                    rebuilt: row.shape().image(model.dictionary.rebuild(&codes).row(0)),
                    levels,
                    decibels: 10.0 * (energy / coder.score(signal, &codes)?.mse()).log10(),
                })
            }
        }
    }
}

/// The region of `image` that has the most edges, among some that are spread over it.
fn most_detailed(image: &Image, shape: PatchShape) -> Region {
    let across = PATCHES_ACROSS[usize::from(shape.height == 1)] * shape.width;
    let size = [image.width(), image.height()].map(|extent| (across as f32 / extent as f32).min(1.0));
    let region = |place: usize| {
        let shares = [place % PLACES, place / PLACES].map(|step| (step as f32 + 0.5) / PLACES as f32);
        let from = [0, 1].map(|axis| shares[axis] * (1.0 - size[axis]));
        Region { from, to: [0, 1].map(|axis| from[axis] + size[axis]) }
    };
    let detail = |&region: &Region| {
        let crop = region.cut(image).into_samples();
        // Samples half a patch apart differ at edges, while neighbours differ mostly by noise and fine texture.
        let lag = shape.width.div_ceil(2).min(crop.dim().1 - 1) as isize;
        (&crop.slice(s![.., lag.., ..]) - &crop.slice(s![.., ..crop.dim().1 as isize - lag, ..]))
            .abs()
            .sum()
            .to_bits()
    };
    (0..PLACES * PLACES).map(region).max_by_key(detail).expect("there are places")
}
