//! Training FASE's encoder f: one step of gradient descent on ½α‖z − f(x)‖² + ½α₂‖W‖² for each batch.
//!
//! F. Mahnaz (2015), *Effective Auto Encoder for Unsupervised Sparse Representation*, master's thesis, Wayne State
//! University, Algorithm 1.
//!
//! ```text
//! W ← (1 − η₂α₂)W − η₂ α mean ((f − z) ⊙ f′)xᵀ
//! ```
//!
//! Here f′ is the derivative of the activation. The bias b, which Mahnaz (2015) does not have, follows its own
//! gradient without decay.

use std::ops::Range as Span;

use ndarray::{Array1, Array2, s};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::batch::{Batch, CodedSignals, Content};
use super::statistics::mix;
use crate::coding::ALPHA;
use crate::data::Purpose;
use crate::linalg;
use crate::model::{Activation, Encoder};
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Error, Result};

/// The form of FASE's encoder.
pub static ACTIVATION: Setting<Activation> = Setting::new(Spec {
    key: "activation",
    symbol: "f",
    name: "encoder",
    meaning: "The form of f: σ(Wx + b), σ(Wx) as in Mahnaz (2015), tanh(Wx), max(Wx + b, 0), or a soft threshold of Wx. A change starts a new encoder.",
    range: Range::Choice(Activation::NAMES),
    default: Value::Choice(Activation::Sigmoid.name()),
});

/// η₂, the encoder's step.
pub static ENCODER_STEP: Setting<Option<f32>> = Setting::new(Spec {
    key: "eta2",
    symbol: "η₂",
    name: "encoder step",
    meaning: "The encoder's step on the batch's mean gradient. For signals of d samples with unit variance, auto is about 20/(αd) for a sigmoid and 1.3/(αd) for the other activations.",
    range: Range::Number { allowed: [0.0, 1e6], usual: [1e-3, 100.0] },
    default: Value::Auto,
});

/// Whether the automatic η₂ makes up for a small α.
pub static SCALE_ENCODER_STEP: Setting<bool> = Setting::new(Spec {
    key: "scale-eta2",
    symbol: "",
    name: "scale the encoder step to α",
    meaning: "The encoder's gradient shrinks with α, so auto η₂ grows to match, and the encoder learns as fast at any α. When this is off, auto η₂ treats any α below 1 as 1.",
    range: Range::Switch,
    default: Value::Switch(true),
});

/// α₂, the weight decay on the encoder.
pub static ENCODER_DECAY: Setting<f32> = Setting::new(Spec {
    key: "alpha2",
    symbol: "α₂",
    name: "encoder decay",
    meaning: "The weight of ½‖W‖², which keeps the encoder's weights small.",
    range: Range::Number { allowed: [0.0, 1e6], usual: [0.0, 0.1] },
    default: Value::Number(0.0),
});

/// Coefficients are about as large as the signals at most, so an unbounded f with a weight beyond this has
/// diverged.
const DIVERGED_WEIGHT: f32 = 10.0;

/// A large batch is taken this many signals at a time, which bounds the memory for their dense guesses.
const SIGNALS_AT_ONCE: usize = 4096;

/// An encoder with small random weights, which guesses nearly nothing.
pub(super) fn untrained(shape: (usize, usize), settings: &Settings, sample_rms: f32) -> Encoder {
    let activation = settings.get(&ACTIVATION);
    let mut generator = Purpose::Encoder.generator(settings, 0);
    let size = 0.1 / (shape.1 as f32).sqrt() / sample_rms.max(1.0);
    Encoder {
        activation,
        weights: Array2::from_shape_simple_fn(shape, || size * generator.sample::<f32, _>(StandardNormal)),
        bias: Array1::from_elem(shape.0, initial_bias(activation, sample_rms)),
    }
}

/// Resets the encoder's row for an atom that has been replaced.
pub(super) fn forget(encoder: &mut Encoder, atom: usize, sample_rms: f32) {
    encoder.weights.row_mut(atom).fill(0.0);
    encoder.bias[atom] = initial_bias(encoder.activation, sample_rms);
}

fn initial_bias(activation: Activation, sample_rms: f32) -> f32 {
    match activation {
        // σ(−3) is about 0.05. The bias is lower still for small data, so that the guess stays below the
        // coefficients.
        Activation::Sigmoid => -3.0 + sample_rms.min(1.0).ln(),
        // The bias is just above zero. At zero, a row of zero weights would have no gradient and could never learn.
        Activation::Relu | Activation::SoftThreshold => 1e-3 * sample_rms,
        Activation::PlainSigmoid | Activation::Tanh => 0.0,
    }
}

fn is_bounded(activation: Activation) -> bool {
    !matches!(activation, Activation::Relu | Activation::SoftThreshold)
}

/// The α that the automatic step makes up for. At 0 there is no gradient to scale, so a tiny one stands in.
fn compensated_alpha(settings: &Settings) -> f32 {
    settings.get(&ALPHA).max(if settings.get(&SCALE_ENCODER_STEP) { 1e-6 } else { 1.0 })
}

/// The step that `eta2 = auto` stands for.
pub(super) fn auto_step(settings: &Settings, batch_size: usize, length: usize, sample_rms: f32) -> f64 {
    let activation = settings.get(&ACTIVATION);
    let rms = f64::from(sample_rms);
    let base = if matches!(activation, Activation::Sigmoid | Activation::PlainSigmoid) { 20.0 } else { 1.3 };
    // A bounded f cannot reach large coefficients, so its gradient grows with the data, and the step must shrink to
    // match.
    let gradient_scale =
        f64::from(compensated_alpha(settings)) * if is_bounded(activation) { rms.max(1.0) } else { 1.0 };
    // The length counts as at least 16, because for shorter signals it is the curvature along the bias that limits
    // the step.
    base * (batch_size as f64 / 32.0).min(1.0) / (length.max(16) as f64 * rms * rms * gradient_scale)
}

/// The α in the gradient, if the step is automatic and makes up for α.
fn scaled_alpha(settings: &Settings) -> Option<f32> {
    (settings.get(&ENCODER_STEP).is_none() && settings.get(&SCALE_ENCODER_STEP))
        .then(|| compensated_alpha(settings))
}

/// A batch's mean gradient of ½α‖z − f(x)‖² for W and for b, in units of the data's root mean square.
#[derive(Debug, Clone)]
pub(super) struct EncoderGradient {
    weights: Array2<f32>,
    bias: Array1<f32>,
}

impl EncoderGradient {
    pub fn of(batch: &Batch<'_>, encoder: &Encoder, settings: &Settings) -> Result<Self> {
        let coded = match &batch.content {
            Content::Signals(coded) => coded,
            Content::Sums(sums) => return sums.encoder_gradient.clone().ok_or(Error::StaleStatistics),
        };
        let alpha = scaled_alpha(settings).unwrap_or(settings.get(&ALPHA));
        let part = |first: usize| {
            gradients(encoder, batch, coded, first..batch.len().min(first + SIGNALS_AT_ONCE), alpha)
        };
        let (mut weights, mut bias) = part(0);
        for first in (SIGNALS_AT_ONCE..batch.len()).step_by(SIGNALS_AT_ONCE) {
            batch.cancel.check()?;
            let (more_weights, more_bias) = part(first);
            weights += &more_weights;
            bias += &more_bias;
        }
        Ok(Self { weights, bias })
    }

    /// Replaces this gradient by a weighted mean of it and `other`, in which `other` has this `share`.
    pub fn mix(&mut self, other: &Self, share: f32) {
        mix(&mut self.weights, &other.weights, share);
        mix(&mut self.bias, &other.bias, share);
    }
}

/// What some `rows` of the batch add to the mean gradients for W and for b, without the decay, in units of
/// the data's root mean square.
fn gradients(
    encoder: &Encoder,
    batch: &Batch<'_>,
    coded: &CodedSignals<'_>,
    rows: Span<usize>,
    alpha: f32,
) -> (Array2<f32>, Array1<f32>) {
    let weight = alpha / batch.len() as f32 / batch.sample_rms;
    let first = rows.start;
    let signals = coded.signals.slice(s![rows, ..]);
    let mut errors = encoder.guess(signals);
    let blocks = linalg::map_row_blocks(errors.view_mut(), 64, |rows, mut errors| {
        let mut bias = Array1::<f32>::zeros(errors.ncols());
        let mut code = vec![0.0; errors.ncols()];
        for (signal, mut errors) in rows.zip(errors.rows_mut()) {
            code.fill(0.0);
            coded.codes.row(first + signal).entries().for_each(|(atom, value)| code[atom] = value);
            let errors = errors.as_slice_mut().expect("stored by rows");
            for ((error, value), bias) in
                errors.iter_mut().zip(&code).zip(bias.as_slice_mut().expect("a vector"))
            {
                let [by_input, by_bias] = derivatives(encoder.activation, *error);
                let gap = weight * (*error - value);
                *error = gap * by_input;
                *bias += gap * by_bias;
            }
        }
        bias
    });
    let mut weights = Array2::zeros(encoder.weights.dim());
    linalg::parallel_product(weights.view_mut(), errors.t(), signals);
    (weights, blocks.iter().fold(Array1::zeros(errors.ncols()), |sum, block| sum + block))
}

/// The derivatives of f with respect to Wx and to b, computed from the value of f.
#[inline(always)]
fn derivatives(activation: Activation, guess: f32) -> [f32; 2] {
    let is_on = f32::from(guess != 0.0);
    match activation {
        Activation::Sigmoid => [guess * (1.0 - guess); 2],
        Activation::PlainSigmoid => [guess * (1.0 - guess), 0.0],
        Activation::Tanh => [1.0 - guess * guess, 0.0],
        Activation::Relu => [is_on; 2],
        Activation::SoftThreshold => [is_on, is_on.copysign(guess)],
    }
}

/// The encoder after one step on `batch`.
pub(super) fn stepped(encoder: &Encoder, batch: &Batch<'_>, settings: &Settings) -> Result<Encoder> {
    let chosen_step = settings.get(&ENCODER_STEP);
    let rms = f64::from(batch.sample_rms);
    let step = chosen_step
        .map_or(auto_step(settings, batch.len(), encoder.weights.ncols(), batch.sample_rms), f64::from);
    // With the automatic step, the bias is treated as one more weight, whose input is as large as the samples.
    let bias_step = if chosen_step.is_some() { step } else { step * rms * rms };
    // The automatic step grows as α shrinks. The decay is scaled down to match, or it would overshoot.
    let decay = settings.get(&ENCODER_DECAY) * scaled_alpha(settings).map_or(1.0, |alpha| alpha.min(1.0));
    let EncoderGradient { mut weights, bias } = EncoderGradient::of(batch, encoder, settings)?;
    let kept = 1.0 - (step * f64::from(decay)) as f32;
    let step = (step * rms) as f32;
    weights.zip_mut_with(&encoder.weights, |gradient, old| *gradient = kept * old - step * *gradient);
    let mut bias = &encoder.bias - bias * (bias_step * rms) as f32;
    if encoder.activation == Activation::SoftThreshold {
        // Beyond this the threshold would be negative, and f would jump at zero.
        bias.mapv_inplace(|bias| bias.min(initial_bias(encoder.activation, batch.sample_rms)));
    }
    let limit = if is_bounded(encoder.activation) { 1e30 } else { DIVERGED_WEIGHT };
    if weights.fold(true, |is_in_range, weight| is_in_range & (weight.abs() < limit))
        && bias.sum().is_finite()
    {
        return Ok(Encoder { activation: encoder.activation, weights, bias });
    }
    Err(match chosen_step {
        Some(step) => Error::Diverged {
            message: format!(
                "the encoder diverged: η₂ (eta2) = {} is too large. Auto is safe",
                Value::Number(step)
            ),
            setting: &ENCODER_STEP.spec,
            safe: Value::Auto,
        },
        None if kept < -1.0 => Error::Diverged {
            message: "the encoder diverged: α₂ (alpha2) is too large. 0 is safe".into(),
            setting: &ENCODER_DECAY.spec,
            safe: Value::Number(0.0),
        },
        None => Error::Diverged {
            message: "the encoder diverged on this data. A sigmoid activation is safe".into(),
            setting: &ACTIVATION.spec,
            safe: ACTIVATION.spec.default,
        },
    })
}
