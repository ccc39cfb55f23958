//! The `gradient` dictionary update: one step of gradient descent on ½‖x − Dz‖² + ½α₁‖D‖², averaged over the batch.
//!
//! F. Mahnaz (2015), *Effective Auto Encoder for Unsupervised Sparse Representation*, master's thesis, Wayne State
//! University, Algorithm 1.
//!
//! ```text
//! D ← (1 − η₁α₁)D + η₁ mean (x − Dz)zᵀ
//! ```
//!
//! The trainer then scales the atoms back to unit length.

use ndarray::Array2;

use super::Statistics;
use super::batch::{Batch, Content};
use crate::linalg::{self, row, row_mut, vectorized};
use crate::settings::{Range, Setting, Settings, Spec, Value};

/// η₁, the `gradient` update's step.
pub static DICTIONARY_STEP: Setting<Option<f32>> = Setting::new(Spec {
    key: "eta1",
    symbol: "η₁",
    name: "dictionary step",
    meaning: "The gradient update's step on the batch's mean gradient. Auto is 0.02 times the batch size, but at most 1, divided by the mean square of the samples.",
    range: Range::Number { allowed: [0.0, 1e6], usual: [1e-3, 10.0] },
    default: Value::Auto,
});

/// α₁, the weight decay on the atoms.
pub static DICTIONARY_DECAY: Setting<f32> = Setting::new(Spec {
    key: "alpha1",
    symbol: "α₁",
    name: "dictionary decay",
    meaning: "The weight of ½‖D‖² in the gradient update.",
    range: Range::Number { allowed: [0.0, 1e6], usual: [0.0, 1.0] },
    default: Value::Number(0.0),
});

/// The step that `eta1 = auto` stands for.
pub(super) fn auto_step(batch_size: usize, sample_rms: f32) -> f64 {
    (0.02 * batch_size as f64).min(1.0) / f64::from(sample_rms).powi(2)
}

pub(super) fn update(atoms: &mut Array2<f32>, batch: &Batch<'_>, settings: &Settings) {
    let step = settings.get(&DICTIONARY_STEP).map_or(auto_step(batch.len(), batch.sample_rms), f64::from);
    let shrink = 1.0 - (step * f64::from(settings.get(&DICTIONARY_DECAY))) as f32;
    *atoms *= shrink;
    match &batch.content {
        Content::Signals(coded) => {
            let weight = (step * f64::from(batch.sample_rms) / batch.len() as f64) as f32;
            let residuals = batch.residuals(coded);
            vectorized!(|simd| {
                for (atom, uses) in coded.uses.rows().enumerate() {
                    for (signal, value) in uses.entries() {
                        linalg::add_scaled(
                            simd,
                            row_mut(atoms, atom),
                            weight * value,
                            row(&residuals, signal),
                        );
                    }
                }
            });
        }
        // Only sums are at hand. With the atoms as the rows of A, the mean of z(x − Dz)ᵀ is C − BA.
        Content::Sums(sums) => {
            let Statistics { code_products, signal_products } = &sums.statistics;
            let mut fitted = Array2::zeros(atoms.dim());
            linalg::parallel_product(fitted.view_mut(), code_products.view(), batch.dictionary.atoms());
            atoms
                .scaled_add((step * f64::from(batch.sample_rms).powi(2)) as f32, &(signal_products - fitted));
        }
    }
    batch.constrain(atoms.as_slice_mut().expect("stored by rows"));
}
