//! What is done to signals before coding, and undone after. It is fitted on the training data.

use ndarray::{Array2, ArrayView2, s};
use pulp::Simd;

use super::columns::Profile;
use super::outliers::rms_unless_blank;
use super::{Columns, Image, PREPARE, Preprocess};
use crate::error::ensure;
use crate::linalg::{self, vectorized};
use crate::{Error, Result};

/// The variance below which a patch counts as flat, for data that spans 0..1.
const FLAT_VARIANCE: f64 = 10.0 / (255.0 * 255.0);
const WHITENING_EPSILON: f64 = 0.1;
const LONGEST_WHITENED: usize = 4096;

/// A fitted preprocessing.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Preprocessing {
    /// Which kind it is.
    pub kind: Preprocess,
    /// Whether signals are colour patches, whose channels are each centred alone. Otherwise the
    /// colour of a patch would outweigh its edges.
    pub is_colour: bool,
    /// For `contrast` and `whiten`, a signal becomes `gain · (x − mean) / √(variance + variance_floor)`.
    pub variance_floor: f64,
    /// The factor that gives the training set unit variance after `contrast`. See `variance_floor` for the formula.
    pub gain: f64,
    /// Whether `variance_floor` is recomputed from the range of each image whose patches are coded.
    #[serde(default)]
    pub has_own_range: bool,
    /// What is done to each column, before anything is done to a signal as a whole.
    #[serde(default)]
    pub columns: Option<Columns>,
    /// The root mean square of the preprocessed training samples, if there were any.
    pub sample_rms: Option<f32>,
    /// For `whiten`: the symmetric ZCA matrix, and its inverse.
    #[serde(skip)]
    pub whitening: Option<[Array2<f32>; 2]>,
}

/// What [`Preprocessing::apply`] took from each signal: its channels' means, and the scale it was divided by.
#[derive(Debug, Clone, Default)]
pub struct Removed(Vec<([f32; 3], f32)>);

/// What is known of some training signals besides their samples.
#[derive(Clone, Copy)]
pub(super) struct FitContext<'a> {
    pub is_colour: bool,
    /// What has been taken from each column already.
    pub origin: Option<&'a [f64]>,
    /// The range of the images, if each is to be measured against its own.
    pub range: Option<f64>,
    /// Whether blank signals count towards the scale. A wide blank surround would then decide it.
    pub counts_blanks: bool,
}

impl Preprocessing {
    /// Leaves signals as they are.
    pub const NONE: Self = Self {
        kind: Preprocess::None,
        is_colour: false,
        variance_floor: 0.0,
        gain: 1.0,
        has_own_range: false,
        columns: None,
        sample_rms: None,
        whitening: None,
    };

    /// Fits a preprocessing to n×d `signals`, and preprocesses them with it.
    pub fn fit(kind: Preprocess, is_colour: bool, signals: &mut Array2<f32>) -> Result<Self> {
        Self::fit_in(FitContext { is_colour, origin: None, range: None, counts_blanks: true }, kind, signals)
    }

    pub(super) fn fit_in(
        context: FitContext<'_>,
        kind: Preprocess,
        signals: &mut Array2<f32>,
    ) -> Result<Self> {
        let FitContext { is_colour, origin, range, counts_blanks } = context;
        let length = signals.ncols();
        let size_of = if counts_blanks { root_mean_square } else { rms_unless_blank };
        ensure!(
            kind != Preprocess::Whiten || length <= LONGEST_WHITENED,
            Error::SettingUnsuitable {
                problem: format!("whitening takes signals of up to {LONGEST_WHITENED} samples, not {length}"),
                setting: &PREPARE.spec
            }
        );
        let columns = match kind {
            Preprocess::None => None,
            _ if kind.centers_signals() => origin.map(|origin| Columns::less(origin.to_vec())),
            _ => Profile::of(signals, origin).columns(kind),
        };
        let mut fitted = Self { kind, is_colour, has_own_range: range.is_some(), columns, ..Self::NONE };
        // These few numbers need no more than a sample, and the signals are in a random order.
        let sample = signals.slice(s![..signals.nrows().min(20_000), ..]);
        if kind.normalises_contrast() {
            let range = range.unwrap_or_else(|| {
                let [low, high] = robust_bounds(sample.iter()).map(f64::from);
                high - low
            });
            fitted.variance_floor = FLAT_VARIANCE * range.powi(2);
            let mut sample = sample.to_owned();
            fitted.apply_after(origin, &mut sample);
            fitted.gain = f64::from(size_of(sample.view())).max(1e-6).recip();
            if kind == Preprocess::Whiten {
                fitted.whitening = Some(whitening(&sample.mapv(|value| f64::from(value) * fitted.gain))?);
            }
        }
        fitted.apply_after(origin, signals);
        let rms = size_of(signals.view());
        ensure!(
            rms.is_finite(),
            Error::NotFinite("the data holds a value that is not a finite number".into())
        );
        ensure!(rms > 0.0, Error::FlatData);
        fitted.sample_rms = Some(rms);
        Ok(fitted)
    }

    /// Adapts this preprocessing to the patches of `image`.
    pub fn for_image(&self, image: &Image) -> Self {
        if self.has_own_range { self.for_range(image.extent().central_span()) } else { self.clone() }
    }

    /// Adapts this preprocessing to an image whose samples span this `range`.
    pub fn for_range(&self, range: f64) -> Self {
        let variance_floor =
            if self.has_own_range { FLAT_VARIANCE * range.powi(2) } else { self.variance_floor };
        Self { variance_floor, ..self.clone() }
    }

    /// Preprocesses n×d `signals` in place.
    pub fn apply(&self, signals: &mut Array2<f32>) -> Removed {
        self.apply_after(None, signals)
    }

    /// Like [`apply`](Self::apply), for signals from whose columns any `origin` was already subtracted in double
    /// precision.
    pub fn apply_after(&self, origin: Option<&[f64]>, signals: &mut Array2<f32>) -> Removed {
        let puts_back = origin.map(|origin| Columns::less(vec![0.0; origin.len()]));
        if let Some(columns) = self.columns.as_ref().or(puts_back.as_ref()) {
            columns.apply(signals.view_mut(), origin);
        }
        if !self.kind.centers_signals() {
            return Removed(Vec::new());
        }
        if !signals.is_standard_layout() {
            *signals = signals.as_standard_layout().into_owned();
        }
        let length = signals.ncols();
        let blocks = linalg::map_row_blocks(signals.view_mut(), 512, |_, mut block| {
            let mut removed = Vec::with_capacity(block.nrows());
            let signals = block.as_slice_mut().expect("stored by rows").chunks_exact_mut(length);
            vectorized!(|simd| {
                for signal in signals {
                    removed.push(self.standardize(simd, signal));
                }
            });
            removed
        });
        if let Some([whiten, _]) = &self.whitening {
            transform(signals, whiten);
        }
        Removed(blocks.concat())
    }

    #[inline(always)]
    fn standardize<S: Simd>(&self, simd: S, signal: &mut [f32]) -> ([f32; 3], f32) {
        let length = signal.len();
        let means = if self.is_colour {
            centre_channels(signal.as_chunks_mut().0)
        } else {
            [centre(simd, signal); 3]
        };
        let energy = linalg::energy(simd, signal);
        let scale = match self.kind {
            Preprocess::Unit => energy.sqrt(),
            Preprocess::Contrast | Preprocess::Whiten => {
                (energy / length as f64 + self.variance_floor).sqrt() / self.gain
            }
            _ => 1.0,
        } as f32;
        if scale.is_normal() {
            signal.iter_mut().for_each(|sample| *sample /= scale);
        }
        (means, scale)
    }

    /// Reverses the preprocessing, which takes `signals` back to the data's own units.
    pub fn undo(&self, signals: &mut Array2<f32>, removed: &Removed) {
        if let Some([_, colour]) = &self.whitening {
            transform(signals, colour);
        }
        for (mut signal, (means, scale)) in signals.rows_mut().into_iter().zip(&removed.0) {
            if self.is_colour {
                signal
                    .iter_mut()
                    .zip(means.iter().cycle())
                    .for_each(|(sample, mean)| *sample = *sample * scale + mean);
            } else {
                signal.mapv_inplace(|sample| sample * scale + means[0]);
            }
        }
        self.columns.iter().for_each(|columns| columns.undo(signals));
    }
}

/// Subtracts the mean and returns it. The first sample is subtracted first, so that a flat signal becomes exactly
/// zero.
#[inline(always)]
fn centre<S: Simd>(simd: S, signal: &mut [f32]) -> f32 {
    let first = signal[0];
    signal.iter_mut().for_each(|sample| *sample -= first);
    let offset = linalg::sum(simd, signal) / signal.len() as f32;
    signal.iter_mut().for_each(|sample| *sample -= offset);
    first + offset
}

#[inline(always)]
fn centre_channels(pixels: &mut [[f32; 3]]) -> [f32; 3] {
    let first = pixels[0];
    let count = pixels.len() as f32;
    let add = |sums: [f32; 3], pixel: &[f32; 3]| {
        [0, 1, 2].map(|channel| sums[channel] + (pixel[channel] - first[channel]))
    };
    let sums = pixels.iter().fold([0.0; 3], add);
    let means = [0, 1, 2].map(|channel| first[channel] + sums[channel] / count);
    pixels.iter_mut().for_each(|pixel| *pixel = [0, 1, 2].map(|channel| pixel[channel] - means[channel]));
    means
}

fn transform(signals: &mut Array2<f32>, matrix: &Array2<f32>) {
    let mut transformed = Array2::zeros(signals.dim());
    linalg::parallel_product(transformed.view_mut(), signals.view(), matrix.view());
    *signals = transformed;
}

fn whitening(signals: &Array2<f64>) -> Result<[Array2<f32>; 2]> {
    let covariance = signals.t().dot(signals) / signals.nrows() as f64;
    let functions: [fn(f64) -> f64; 2] = [
        |variance| (variance + WHITENING_EPSILON).sqrt().recip(),
        |variance| (variance + WHITENING_EPSILON).sqrt(),
    ];
    linalg::spectral_functions(covariance.view(), functions).ok_or_else(|| Error::SettingUnsuitable {
        problem: "the data cannot be whitened".into(),
        setting: &PREPARE.spec,
    })
}

/// The least and the greatest sample, leaving out the most extreme thousandth at each end unless the rest are all
/// equal.
pub(super) fn robust_bounds<'a>(samples: impl ExactSizeIterator<Item = &'a f32>) -> [f32; 2] {
    let count = samples.len();
    // The step is odd, so that it does not fall on the same place in every patch.
    let mut samples: Vec<f32> = samples.step_by((count / 100_000) | 1).copied().collect();
    let mut bounds = |trim: usize| {
        [trim, samples.len() - 1 - trim].map(|rank| *samples.select_nth_unstable_by(rank, f32::total_cmp).1)
    };
    let [low, high] = bounds(count.min(100_000) / 1000);
    if high > low { [low, high] } else { bounds(0) }
}

/// The root mean square of all the samples.
pub fn root_mean_square(signals: ArrayView2<'_, f32>) -> f32 {
    let signals = signals.as_standard_layout();
    let parts = signals.as_slice().expect("stored by rows").chunks(4096);
    let energy: f64 = parts.map(|part| vectorized!(|simd| linalg::energy(simd, part))).sum();
    (energy / signals.len().max(1) as f64).sqrt() as f32
}
