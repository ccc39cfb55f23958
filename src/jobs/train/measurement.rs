//! The measurements that the window plots during training.
//!
//! They are taken on the same few signals each time, so the curves are smooth, and a change of setting shows at once
//! even while the run is paused.

use std::sync::Arc;

use ndarray::ArrayView2;

use crate::coding::{Diagnostics, LAMBDA, Method, Score, Violations, WARM_START};
use crate::data::Recovery;
use crate::jobs::tune::code_and_score;
use crate::learning::{self, Trainer};
use crate::model::{Codes, Dictionary};
use crate::settings::Settings;
use crate::{Cancel, Result};

/// How many training signals are measured, and how many held-out ones.
const SIGNALS_MEASURED: usize = 512;

/// One point on each of the plots.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Measurement {
    /// The number of training steps taken so far.
    pub step: usize,
    /// The coder that ran.
    pub method: Method,
    /// The score of the training signals' codes, with the KKT violations that remain in them.
    pub score: Score,
    /// The tenth and ninetieth percentiles of the non-zeros in a code.
    pub spread: [usize; 2],
    /// For an L1 method, the KKT violations before solving: at the encoder's guess, or at the zero code.
    pub violations_at_start: Option<Violations>,
    /// The mean of ‖x − Dz‖² on held-out signals, if there are any.
    pub held_out_mse: Option<f64>,
    /// The same error with the coder's previous settings, for a while after they were changed.
    #[serde(default)]
    pub previous_mse: Option<f64>,
    /// For a fixed-k method, the share of the training signals' error that one swap of an atom in each code would remove.
    #[serde(default)]
    pub swap_gain: Option<f64>,
    /// How well the true atoms have been recovered, if the data was made from known atoms.
    pub recovery: Option<Recovery>,
}

/// A [`Measurement`], with the codes and diagnostics that it was computed from.
#[derive(Debug)]
pub struct Probe {
    /// The values that are plotted.
    pub measurement: Measurement,
    /// The coder's diagnostics on the measured training signals.
    pub diagnostics: Diagnostics,
    /// For an L1 method: the λ above which the code of every measured signal is zero.
    pub lambda_max: Option<f32>,
    /// The diagnostics, as warnings for the user.
    pub warnings: Vec<String>,
    /// The score of the held-out signals, or of training signals if none are held out.
    pub(super) held_out: Score,
    dictionary: Arc<Dictionary>,
    codes: Codes,
}

/// Details of one atom, for the window to show when it is selected.
#[derive(Debug)]
pub struct AtomDetail {
    /// The other atom that is most coherent with this one, and their absolute cosine.
    #[doc(alias = "most_coherent_atom")]
    pub most_coherent: Option<(usize, f32)>,
    /// The training signals that use the atom most, as pairs of row and coefficient, in order of decreasing magnitude.
    pub users: Vec<(usize, f32)>,
}

/// λ_max, the smallest λ at which every code is zero. It is found by coding with a λ that no correlation can reach,
/// because the coder then reports the largest correlation that it saw.
fn lambda_max(trainer: &Trainer, signals: ArrayView2<'_, f32>) -> Result<f32> {
    let settings = trainer.model().settings.clone().with(&LAMBDA, f32::MAX)?.with(&WARM_START, false)?;
    let coder = learning::coder(trainer.model(), &settings, || Ok(1.0))?;
    Ok(coder.encode(signals)?.diagnostics.largest_useful_lambda)
}

/// The score that these coding `settings` give on the measured held-out signals.
pub(super) fn held_out_score(trainer: &Trainer, settings: &Settings, cancel: &Cancel) -> Result<Score> {
    let signals = trainer.data().some_held_out(SIGNALS_MEASURED);
    Ok(code_and_score(trainer, settings, signals, cancel)?.2)
}

impl Probe {
    /// Measures the run as it stands.
    pub fn of(trainer: &Trainer, cancel: &Cancel) -> Result<Self> {
        let coder = trainer.coder()?;
        let data = trainer.data();
        let signals = data.some_training(SIGNALS_MEASURED);
        let coded = coder.encode_until(signals, cancel)?;
        let mut nonzeros: Vec<usize> = coded.codes.rows().map(|code| code.values.len()).collect();
        nonzeros.sort_unstable();
        let held_out = held_out_score(trainer, &trainer.model().settings, cancel)?;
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
            held_out_mse: (!data.held_out.is_empty()).then(|| held_out.mse()),
            previous_mse: None,
            swap_gain: (!coder.method().is_l1())
                .then(|| coder.gain_from_a_swap(signals, &coded.codes))
                .transpose()?,
            recovery: None,
        };
        Ok(Self {
            measurement,
            held_out,
            diagnostics: coded.diagnostics,
            lambda_max: coder.method().is_l1().then(|| lambda_max(trainer, signals)).transpose()?,
            warnings: coder.warnings(&coded.diagnostics),
            dictionary: Arc::clone(&trainer.model().dictionary),
            codes: coded.codes,
        })
    }

    /// Finds the atom that is most coherent with `atom`, and up to `most` of the signals that use `atom`.
    pub fn detail(&self, atom: usize, most: usize) -> AtomDetail {
        let uses = self.codes.rows().enumerate().filter_map(|(signal, code)| {
            let (_, value) = code.entries().find(|&(used, _)| used == atom)?;
            Some((signal, value))
        });
        let mut uses: Vec<_> = uses.collect();
        uses.sort_by(|one, other| other.1.abs().total_cmp(&one.1.abs()));
        uses.truncate(most);
        AtomDetail { most_coherent: self.dictionary.most_coherent_atom(atom), users: uses }
    }
}
