//! The neural network of Mahnaz (2015): two hidden layers of ReLUs, 1.2 and 1.5 times as wide as the input, and a
//! softmax output.
//!
//! It trains by Adam with label smoothing, and with dropout (Srivastava et al. 2014) of half the hidden units. The
//! predictions come from the late epoch that does best on a validation split.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::classify::adam::Adam;
use crate::data::{Examples, Purpose, gather};
use crate::linalg::{self, argmax, column_moments};
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Result, Watch, memory};

/// How long the network learns.
pub static EPOCHS: Setting<Option<usize>> = Setting::new(Spec {
    key: "epochs",
    symbol: "",
    name: "epochs",
    meaning: "The network's passes over the training examples, during which its learning rate falls to zero. Auto is 12, or more if that is needed to take about 600 steps.",
    range: Range::Count { allowed: [1, 100_000], usual: [1, 100] },
    default: Value::Auto,
});

const AUTO_EPOCHS: usize = 12;
const AUTO_STEPS: usize = 600;
const BATCH: usize = 256;
/// The input width is clamped to these bounds when the hidden layers are sized. Narrower layers learn badly, and wider
/// ones take hours.
const INPUT_WIDTHS: [usize; 2] = [128, 2048];
/// A layer's learning rate is at most this, divided by the square root of the layer's number of inputs.
const LEARNING_RATE: f32 = 0.06;
/// Label smoothing: the share of each label that is spread over all the classes, which keeps the network from growing
/// overconfident.
const LABEL_SMOOTHING: f32 = 0.3;
/// The share of the steps during which the learning rate warms up.
const WARM_UP: f32 = 0.1;
/// One in this many examples of each class is held out for validation.
const VALIDATED: usize = 31;

pub(super) fn classify(
    training: &Examples,
    unknown: ArrayView2<'_, f32>,
    settings: &Settings,
    watch: &Watch<'_>,
) -> Result<Vec<usize>> {
    let [validated, mut rows] = training.deal(settings, |size| size / VALIDATED);
    let validation = training.select(&validated);
    let mut generator = Purpose::Classifier.generator(settings, 0);
    let mut network = Network::new(training, &mut generator)?;
    let batches = rows.len().div_ceil(BATCH);
    let epochs = settings.get(&EPOCHS).unwrap_or(AUTO_EPOCHS.max(AUTO_STEPS / batches));
    let done = watch.stage("Training the network", epochs * batches);
    let mut kept = (usize::MAX, Vec::new());
    for epoch in 0..epochs {
        rows.shuffle(&mut generator);
        for (index, batch) in rows.chunks(rows.len().div_ceil(batches)).enumerate() {
            let share = ((epoch * batches + index) as f32 + 0.5) / (epochs * batches) as f32;
            let labels = batch.iter().map(|&row| training.labels[row]);
            network.learn(
                gather(&training.signals, batch),
                labels,
                (share / WARM_UP).min(1.0 - share),
                &mut generator,
            );
            done(1)?;
        }
        // Only the last quarter of the epochs compete, and only the very last if the validation split is small. An
        // earlier epoch could win only by luck.
        if 4 * (epoch + 1) > 3 * epochs && (validated.len() >= BATCH || epoch + 1 == epochs) {
            let predictions = network.predict(validation.signals.view(), watch)?;
            let mistakes = predictions
                .iter()
                .zip(&validation.labels)
                .filter(|(predict, truth)| predict != truth)
                .count();
            if mistakes <= kept.0 {
                kept = (mistakes, network.predict(unknown, watch)?);
            }
        }
    }
    Ok(kept.1)
}

/// A dense layer: weights with a row for each input, a row of biases, and a buffer for the weights' gradient.
struct Layer {
    weights: Adam,
    biases: Adam,
    gradient: Array2<f32>,
}

struct Network {
    /// The mean of each feature. The input is centred on these, and then multiplied by `scale` to give it a mean
    /// variance of 1.
    means: Array1<f32>,
    scale: f32,
    layers: [Layer; 3],
}

impl Network {
    fn new(training: &Examples, generator: &mut impl Rng) -> Result<Self> {
        let inputs = training.signals.ncols();
        let [means, variances] =
            column_moments(&training.signals).map(|moment| moment.mapv(|value| value as f32));
        let base = inputs.clamp(INPUT_WIDTHS[0], INPUT_WIDTHS[1]);
        let widths = [inputs, base * 12 / 10, base * 15 / 10, training.class_count()];
        let what = format_args!("a network on {inputs} features");
        memory::check(16 * inputs * widths[1], what, "use fewer --atoms or --cells, or --classifier svm")?;
        let layers = [0, 1, 2].map(|layer| {
            let shape = (widths[layer], widths[layer + 1]);
            let bound = (widths[layer] as f32).sqrt().recip();
            Layer {
                weights: Adam::new(Array2::from_shape_simple_fn(shape, || {
                    generator.random_range(-bound..bound)
                })),
                biases: Adam::new(Array2::zeros((1, shape.1))),
                gradient: Array2::zeros(shape),
            }
        });
        Ok(Self {
            means,
            scale: (variances.sum() / inputs as f32).max(f32::MIN_POSITIVE).sqrt().recip(),
            layers,
        })
    }

    /// The forward pass. Returns the input of each layer, followed by the class scores. `drop_out` is applied to each
    /// hidden layer's activations.
    fn forward(&self, features: Array2<f32>, mut drop_out: impl FnMut(&mut [f32])) -> Vec<Array2<f32>> {
        let mut values = vec![(features - &self.means) * self.scale];
        for (index, Layer { weights, biases, .. }) in self.layers.iter().enumerate() {
            let mut next = Array2::zeros((values[index].nrows(), weights.weights.ncols()));
            linalg::parallel_product(next.view_mut(), values[index].view(), weights.weights.view());
            next += &biases.weights;
            if index + 1 < self.layers.len() {
                next.mapv_inplace(|value| value.max(0.0));
                drop_out(next.as_slice_mut().expect("stored by rows"));
            }
            values.push(next);
        }
        values
    }

    fn learn(
        &mut self,
        features: Array2<f32>,
        labels: impl Iterator<Item = usize>,
        schedule: f32,
        generator: &mut impl Rng,
    ) {
        let mut values = self.forward(features, |units| {
            for units in units.chunks_mut(u64::BITS as usize) {
                let kept = generator.next_u64();
                units.iter_mut().enumerate().for_each(|(bit, unit)| *unit *= (2 * (kept >> bit & 1)) as f32);
            }
        });
        // Turn the scores into the gradient of the cross-entropy with respect to them.
        let mut errors = values.pop().expect("the scores");
        for (mut scores, label) in errors.rows_mut().into_iter().zip(labels) {
            let largest = scores.fold(f32::MIN, |largest, &score| largest.max(score));
            // The floor keeps slow denormal numbers out of the products.
            scores.mapv_inplace(|score| (score - largest).max(-20.0).exp());
            scores /= scores.sum();
            scores[label] -= 1.0 - LABEL_SMOOTHING;
            scores -= LABEL_SMOOTHING / scores.len() as f32;
        }
        for (index, (layer, input)) in self.layers.iter_mut().zip(values).enumerate().rev() {
            linalg::parallel_product(layer.gradient.view_mut(), input.t(), errors.view());
            let rate = schedule * LEARNING_RATE / (input.ncols() as f32).sqrt();
            layer.biases.step(errors.sum_axis(Axis(0)).insert_axis(Axis(0)).view(), rate);
            if index > 0 {
                let mut earlier = Array2::zeros(input.dim());
                linalg::parallel_product(earlier.view_mut(), errors.view(), layer.weights.weights.t());
                earlier.zip_mut_with(&input, |error, &unit| *error *= if unit > 0.0 { 2.0 } else { 0.0 });
                errors = earlier;
            }
            layer.weights.step(layer.gradient.view(), rate);
        }
    }

    fn predict(&self, features: ArrayView2<'_, f32>, watch: &Watch<'_>) -> Result<Vec<usize>> {
        let mut predictions = Vec::new();
        for first in (0..features.nrows()).step_by(BATCH) {
            watch.cancel.check()?;
            let values = self.forward(
                features.slice(s![first..features.nrows().min(first + BATCH), ..]).to_owned(),
                |_| {},
            );
            predictions.extend(values[self.layers.len()].rows().into_iter().map(argmax));
        }
        Ok(predictions)
    }
}
