//! What the window plots of a run. It is measured on the same few signals each time, so the curves
//! are smooth and a change of setting shows at once, even while the run is paused.

use std::sync::Arc;

use ndarray::ArrayView2;

use crate::coding::{Diagnostics, LAMBDA, Method, Score, Violations, WARM_START};
use crate::data::Recovery;
use crate::learning::Trainer;
use crate::model::{Codes, Dictionary};
use crate::{Cancel, Result};

/// How many training signals are measured, and how many held-out ones.
const SIGNALS_MEASURED: usize = 512;

/// One point on each of the plots.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Measurement {
    /// The steps taken.
    pub step: usize,
    /// The coder that ran.
    pub method: Method,
    /// Of the training signals, with the violations that the coder left.
    pub score: Score,
    /// The tenth and ninetieth percentiles of the non-zeros in a code.
    pub spread: [usize; 2],
    /// For the L1 methods: the violations at the encoder's guess, or at zero.
    pub violations_at_start: Option<Violations>,
    /// The mean of ‖x − Dz‖² on held-out signals, if there are any.
    pub held_out_mse: Option<f64>,
    /// If the data's true atoms are known.
    pub recovery: Option<Recovery>,
}

/// A [`Measurement`] with the codes behind it.
#[derive(Debug)]
pub struct Probe {
    /// The figures.
    pub measurement: Measurement,
    /// How the coding went.
    pub diagnostics: Diagnostics,
    /// For an L1 method: the λ above which the code of every measured signal is zero.
    pub vanishing_lambda: Option<f32>,
    /// The diagnostics in sentences.
    pub warnings: Vec<String>,
    dictionary: Arc<Dictionary>,
    codes: Codes,
}

/// What there is to say about one atom.
#[derive(Debug)]
pub struct AtomDetail {
    /// The atom most like it, and their absolute cosine.
    pub twin: Option<(usize, f32)>,
    /// The rows of the training signals that give it the largest coefficients, largest first, with those.
    pub users: Vec<(usize, f32)>,
}

/// At a λ that no pull can reach, the coder says what the largest pull was.
fn vanishing_lambda(trainer: &Trainer, signals: ArrayView2<'_, f32>) -> Result<f32> {
    let settings = trainer.model().settings.clone().with(&LAMBDA, f32::MAX)?.with(&WARM_START, false)?;
    Ok(crate::learning::coder(&trainer.model(), &settings, || Ok(1.0))?
        .encode(signals)?
        .diagnostics
        .largest_useful_lambda)
}

impl Probe {
    /// Measures the run as it stands.
    pub fn of(trainer: &Trainer, cancel: &Cancel) -> Result<Self> {
        let (coder, data) = (trainer.coder()?, trainer.data());
        let signals = data.some_training(SIGNALS_MEASURED);
        let coded = coder.encode_until(signals, cancel)?;
        let mut nonzeros: Vec<usize> = coded.codes.rows().map(|code| code.values.len()).collect();
        nonzeros.sort_unstable();
        let held_out_mse = || {
            let signals = data.some_held_out(SIGNALS_MEASURED);
            Ok::<_, crate::Error>(coder.score(signals, &coder.encode_until(signals, cancel)?.codes)?.mse())
        };
        let measurement = Measurement {
            step: trainer.progress().steps,
            method: coder.method(),
            score: coder.score_optimality(signals, &coded.codes)?,
            spread: [1, 9].map(|tenths| nonzeros[nonzeros.len() * tenths / 10]),
            violations_at_start: coder
                .method()
                .is_l1()
                .then(|| coder.violations_at_start(signals))
                .transpose()?,
            held_out_mse: (!data.held_out.is_empty()).then(held_out_mse).transpose()?,
            recovery: None,
        };
        Ok(Self {
            measurement,
            diagnostics: coded.diagnostics,
            vanishing_lambda: coder
                .method()
                .is_l1()
                .then(|| vanishing_lambda(trainer, signals))
                .transpose()?,
            warnings: coder.warnings(&coded.diagnostics),
            dictionary: Arc::clone(&trainer.model().dictionary),
            codes: coded.codes,
        })
    }

    /// An atom's nearest twin, and up to `most` of the signals that use it.
    pub fn detail(&self, atom: usize, most: usize) -> AtomDetail {
        let uses = self.codes.rows().enumerate().filter_map(|(signal, code)| {
            let (_, value) = code.entries().find(|&(used, _)| used == atom)?;
            Some((signal, value))
        });
        let mut uses: Vec<_> = uses.collect();
        uses.sort_by(|one, other| other.1.abs().total_cmp(&one.1.abs()));
        uses.truncate(most);
        AtomDetail { twin: self.dictionary.most_coherent_atom(atom), users: uses }
    }
}
