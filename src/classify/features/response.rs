//! The response of each atom to a patch, before pooling: a sparse code, an encoder's output, triangle k-means or sparse
//! filtering.

use std::sync::Arc;

use ndarray::{Array1, Array2};

use super::{Features, filtering, kmeans, train};
use crate::coding::NON_NEGATIVE;
use crate::data::{Dataset, Preprocessing};
use crate::learning::{self, Limit, Model};
use crate::linalg;
use crate::model::{Activation, Dictionary, Encoder};
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Cancel, Result, Watch};

/// The soft threshold that is applied to each correlation.
pub static THRESHOLD: Setting<f32> = Setting::new(Spec {
    key: "threshold",
    symbol: "",
    name: "threshold",
    meaning: "The soft threshold, which is subtracted from the magnitude of each correlation. It is in units of the preprocessed samples' root mean square.",
    range: Range::Number { allowed: [0.0, 1000.0], usual: [0.0, 3.0] },
    default: Value::Number(1.0),
});

/// Whether an atom's negative responses are a feature of their own.
pub static SIGNS_APART: Setting<bool> = Setting::new(Spec {
    key: "signs-apart",
    symbol: "",
    name: "pool each sign apart",
    meaning: "Pool positive and negative responses separately. Otherwise only their magnitude counts, which halves the number of features and treats dark on light the same as light on dark.",
    range: Range::Switch,
    default: Value::Switch(true),
});

enum Rule {
    Codes(Model),
    /// An encoder, with any whitening folded into its weights.
    Encoder(Encoder),
    Triangle(kmeans::Centroids),
    Filters(filtering::Filters),
}

pub struct Response {
    pub atoms: Arc<Dictionary>,
    preprocessing: Preprocessing,
    rule: Rule,
    has_signs_apart: bool,
}

impl Response {
    pub fn learn(
        features: Features,
        patches: Dataset,
        settings: &Settings,
        limit: Limit,
        watch: &Watch<'_>,
        report: &dyn Fn(f64) -> Result<()>,
    ) -> Result<Self> {
        let mut preprocessing = patches.preprocessing.clone();
        let sample_rms = patches.sample_rms();
        let (atoms, rule, has_signs) = match features {
            Features::Kmeans => {
                let centroids = kmeans::Centroids::learn(&patches, settings, report)?;
                (Arc::new(Dictionary::new(centroids.centres.clone())?), Rule::Triangle(centroids), false)
            }
            Features::SparseFiltering => {
                let filters = filtering::Filters::learn(&patches, settings, report)?;
                (Arc::new(Dictionary::new(filters.weights.clone())?), Rule::Filters(filters), false)
            }
            Features::Codes => {
                let model = train(patches, settings, limit, watch, report)?;
                (Arc::clone(&model.dictionary), Rule::Codes(model), !settings.get(&NON_NEGATIVE))
            }
            _ => {
                let model = train(patches, settings, limit, watch, report)?;
                let mut encoder = model
                    .encoder
                    .as_deref()
                    .filter(|_| features == Features::Encoder)
                    .cloned()
                    .unwrap_or_else(|| Encoder {
                        activation: if settings.get(&NON_NEGATIVE) {
                            Activation::Relu
                        } else {
                            Activation::SoftThreshold
                        },
                        weights: model.dictionary.atoms().to_owned(),
                        bias: Array1::from_elem(
                            model.dictionary.atom_count(),
                            -settings.get(&THRESHOLD) * sample_rms,
                        ),
                    });
                if let Some([whiten, _]) = preprocessing.whitening.take() {
                    encoder.weights = encoder.weights.dot(&whiten);
                }
                let has_signs = matches!(encoder.activation, Activation::Tanh | Activation::SoftThreshold);
                (model.dictionary, Rule::Encoder(encoder), has_signs)
            }
        };
        Ok(Self { atoms, preprocessing, rule, has_signs_apart: has_signs && settings.get(&SIGNS_APART) })
    }

    /// The number of values that [`sizes`](Self::sizes) gives for one patch.
    pub fn width(&self) -> usize {
        self.atoms.atom_count() * (1 + usize::from(self.has_signs_apart))
    }

    /// The magnitudes of the responses to raw `patches`, with a row for each patch. If the responses are sparse codes,
    /// it also returns their total non-zeros.
    pub fn sizes(&self, mut patches: Array2<f32>, cancel: &Cancel) -> Result<(Array2<f32>, Option<usize>)> {
        cancel.check()?;
        self.preprocessing.apply(&mut patches);
        let (mut responses, nonzeros) = match &self.rule {
            Rule::Codes(model) => {
                let codes = learning::coder(model, &model.settings, || Ok(1.0))?
                    .encode_until(patches.view(), cancel)?
                    .codes;
                (codes.to_dense(), Some(codes.nonzeros()))
            }
            Rule::Encoder(encoder) => {
                let mut guesses = Array2::zeros((patches.nrows(), encoder.bias.len()));
                encoder.guess_into(patches.view(), guesses.view_mut());
                (guesses, None)
            }
            Rule::Triangle(centroids) => (centroids.respond(patches.view()), None),
            Rule::Filters(filters) => (filters.respond(patches.view()), None),
        };
        if !self.has_signs_apart {
            responses.mapv_inplace(f32::abs);
            return Ok((responses, nonzeros));
        }
        let mut sizes = Vec::with_capacity(2 * responses.len());
        for row in 0..responses.nrows() {
            for sign in [1.0, -1.0] {
                sizes.extend(linalg::row(&responses, row).iter().map(|response| (sign * response).max(0.0)));
            }
        }
        Ok((Array2::from_shape_vec((responses.nrows(), self.width()), sizes).expect("a row each"), nonzeros))
    }
}
