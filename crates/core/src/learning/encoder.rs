//! Training FASE's encoder: a step down the gradient of ½α‖z − f(x)‖² + ½α₂‖W‖².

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
    meaning: "The form of f: σ(Wx + b), the thesis's σ(Wx), tanh(Wx), max(Wx + b, 0), or a soft threshold of Wx. A change starts a new encoder.",
    range: Range::Choice(Activation::NAMES),
    default: Value::Choice(Activation::Sigmoid.name()),
});

/// η₂, the encoder's step.
pub static ENCODER_STEP: Setting<Option<f32>> = Setting::new(Spec {
    key: "eta2",
    symbol: "η₂",
    name: "encoder step",
    meaning: "The encoder's step on the batch's mean gradient. Auto is about 20/αd for a sigmoid and 1.3/αd for the others, for samples of unit variance.",
    range: Range::Number { allowed: [0.0, 1e6], usual: [1e-3, 100.0] },
    default: Value::Auto,
});

/// Whether the automatic η₂ makes up for a small α.
pub static SCALE_ENCODER_STEP: Setting<bool> = Setting::new(Spec {
    key: "scale-eta2",
    symbol: "",
    name: "scale the encoder step to α",
    meaning: "The encoder's gradient shrinks with α, so auto η₂ grows to match, and the encoder learns as fast at any α. Otherwise it takes any α below 1 as 1.",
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

/// Codes are no larger than signals, so an unbounded f with weights beyond this has run away.
const RUNAWAY_WEIGHT: f32 = 10.0;

/// The signals whose guesses are held at once.
const PART: usize = 4096;

/// An encoder with small random weights, which guesses nearly nothing.
pub(super) fn untrained(shape: (usize, usize), settings: &Settings, sample_rms: f32) -> Encoder {
    let (activation, mut generator) = (settings.get(&ACTIVATION), Purpose::Encoder.generator(settings, 0));
    let size = 0.1 / (shape.1 as f32).sqrt() / sample_rms.max(1.0);
    Encoder {
        activation,
        weights: Array2::from_shape_simple_fn(shape, || size * generator.sample::<f32, _>(StandardNormal)),
        bias: Array1::from_elem(shape.0, first_bias(activation, sample_rms)),
    }
}

/// A replaced atom starts with no guess.
pub(super) fn forget(encoder: &mut Encoder, atom: usize, sample_rms: f32) {
    encoder.weights.row_mut(atom).fill(0.0);
    encoder.bias[atom] = first_bias(encoder.activation, sample_rms);
}

fn first_bias(activation: Activation, sample_rms: f32) -> f32 {
    match activation {
        // σ(−3) is a twentieth; lower still for small data, so that the guess stays below the codes.
        Activation::Sigmoid => -3.0 + sample_rms.min(1.0).ln(),
        // Just above zero, or a row of zeros could never learn.
        Activation::Relu | Activation::SoftThreshold => 1e-3 * sample_rms,
        Activation::PlainSigmoid | Activation::Tanh => 0.0,
    }
}

fn is_bounded(activation: Activation) -> bool {
    !matches!(activation, Activation::Relu | Activation::SoftThreshold)
}

/// The α that the automatic step makes up for. At 0 there is no gradient to scale, so a tiny one stands in.
fn scaled_for(settings: &Settings) -> f32 {
    settings.get(&ALPHA).max(if settings.get(&SCALE_ENCODER_STEP) { 1e-6 } else { 1.0 })
}

/// What `eta2 = auto` means.
pub(super) fn auto_step(settings: &Settings, batch_size: usize, length: usize, sample_rms: f32) -> f64 {
    let (activation, rms) = (settings.get(&ACTIVATION), f64::from(sample_rms));
    let base = if matches!(activation, Activation::Sigmoid | Activation::PlainSigmoid) { 20.0 } else { 1.3 };
    // A bounded f cannot reach large codes, and their pull on it must not grow with them.
    let pull = f64::from(scaled_for(settings)) * if is_bounded(activation) { rms.max(1.0) } else { 1.0 };
    // Very short signals leave the bias as the stiffest direction.
    base * (batch_size as f64 / 32.0).min(1.0) / (length.max(16) as f64 * rms * rms * pull)
}

/// The α in the gradient, if the step is automatic and makes up for α.
fn scaled_alpha(settings: &Settings) -> Option<f32> {
    (settings.get(&ENCODER_STEP).is_none() && settings.get(&SCALE_ENCODER_STEP)).then(|| scaled_for(settings))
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
        let part =
            |first: usize| gradients(encoder, batch, coded, first..batch.len().min(first + PART), alpha);
        let (mut weights, mut bias) = part(0);
        for first in (PART..batch.len()).step_by(PART) {
            batch.cancel.check()?;
            let (more_weights, more_bias) = part(first);
            weights += &more_weights;
            bias += &more_bias;
        }
        Ok(Self { weights, bias })
    }

    /// Gives `other` this `share`, and what was there the rest.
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
    let (weight, first) = (alpha / batch.len() as f32 / batch.sample_rms, rows.start);
    let signals = coded.signals.slice(s![rows, ..]);
    let mut errors = encoder.guess(signals);
    let blocks = linalg::map_row_blocks(errors.view_mut(), 64, |rows, mut errors| {
        let (mut bias, mut code) = (Array1::<f32>::zeros(errors.ncols()), vec![0.0; errors.ncols()]);
        for (signal, mut errors) in rows.zip(errors.rows_mut()) {
            code.fill(0.0);
            coded.codes.row(first + signal).entries().for_each(|(atom, value)| code[atom] = value);
            let errors = errors.as_slice_mut().expect("stored by rows");
            for ((error, value), bias) in
                errors.iter_mut().zip(&code).zip(bias.as_slice_mut().expect("a vector"))
            {
                let [by_input, by_bias] = slopes(encoder.activation, *error);
                let gap = weight * (*error - value);
                (*error, *bias) = (gap * by_input, *bias + gap * by_bias);
            }
        }
        bias
    });
    let mut weights = Array2::zeros(encoder.weights.dim());
    linalg::parallel_product(weights.view_mut(), errors.t(), signals);
    (weights, blocks.iter().fold(Array1::zeros(errors.ncols()), |sum, block| sum + block))
}

/// The derivatives of f by Wx and by b, from f itself.
#[inline(always)]
fn slopes(activation: Activation, guess: f32) -> [f32; 2] {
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
    let (typed, rms) = (settings.get(&ENCODER_STEP), f64::from(batch.sample_rms));
    let step =
        typed.map_or(auto_step(settings, batch.len(), encoder.weights.ncols(), batch.sample_rms), f64::from);
    // Under auto, the bias is one more weight, on an input as large as the samples.
    let bias_step = if typed.is_some() { step } else { step * rms * rms };
    // The decay does not shrink with α, so the longer step would make it overshoot.
    let decay = settings.get(&ENCODER_DECAY) * scaled_alpha(settings).map_or(1.0, |alpha| alpha.min(1.0));
    let EncoderGradient { mut weights, bias } = EncoderGradient::of(batch, encoder, settings)?;
    let (kept, step) = (1.0 - (step * f64::from(decay)) as f32, (step * rms) as f32);
    weights.zip_mut_with(&encoder.weights, |gradient, old| *gradient = kept * old - step * *gradient);
    let mut bias = &encoder.bias - bias * (bias_step * rms) as f32;
    if encoder.activation == Activation::SoftThreshold {
        // Beyond this the threshold would be negative, and f would jump at zero.
        bias.mapv_inplace(|bias| bias.min(first_bias(encoder.activation, batch.sample_rms)));
    }
    let limit = if is_bounded(encoder.activation) { 1e30 } else { RUNAWAY_WEIGHT };
    if weights.fold(true, |sound, weight| sound & (weight.abs() < limit)) && bias.sum().is_finite() {
        return Ok(Encoder { activation: encoder.activation, weights, bias });
    }
    Err(match typed {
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
