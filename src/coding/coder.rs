//! A method bound to a dictionary and to its settings, ready to code signals on all threads.

use std::time::{Duration, Instant};

use ndarray::{ArrayView1, ArrayView2, Axis, s};

use super::beam::Beam;
use super::coded::{Coded, Remarks, Scored};
use super::driver::Driver;
use super::feature_sign::FeatureSign;
use super::fsa::{Fsa, FsaOptions};
use super::homotopy::Homotopy;
use super::irls::Irls;
use super::projection::Pick;
use super::pursuit::Pursuit;
use super::score::{Score, Scorer};
use super::smo::{Smo, SmoOptions};
use super::solver::Signs;
use super::trace::{Recorder, TracedStep};
use super::{
    ALPHA, ETA, ITERATIONS, K, LAMBDA, MAX_ERROR, METHOD, MU, Method, NON_NEGATIVE, Q, REFIT, SCHEDULE,
    TOLERANCE, WARM_START, WIDTH,
};
use crate::error::require;
use crate::linalg::{self, Buffer, vectorized};
use crate::model::{Codes, Dictionary, Encoder};
use crate::settings::{Settings, Value};
use crate::{Cancel, Error, Result};

/// Signals coded together: enough to make the product with the dictionary efficient, and few enough
/// to stay in cache.
pub(super) const BLOCK: usize = 64;
/// `lambda = auto` is this many times the root mean square of the samples.
const AUTO_LAMBDA: f32 = 1.1;

/// A method with settings that have been checked against a dictionary.
#[derive(Debug)]
pub struct Coder<'a> {
    pub(super) dictionary: &'a Dictionary,
    /// Only for FASE.
    pub(super) encoder: Option<&'a Encoder>,
    pub(super) method: Method,
    pub(super) k: usize,
    pub(super) lambda: f32,
    /// Zero but for FASE.
    pub(super) alpha: f32,
    /// FSA's step, where it is fixed.
    pub(super) eta: Option<f32>,
    pub(super) refit: bool,
    pub(super) signs: Signs,
    /// Only those that the method has.
    pub(super) settings: Settings,
    /// LARS takes all atoms as equally costly, whatever their length.
    equal_costs: Buffer,
}

/// Evaluates `$body` with `$make` bound to a function that builds the coder's solver.
macro_rules! with_solver {
    ($coder:ident, |$make:ident| $body:expr) => {{
        let Coder { dictionary, k, lambda, signs, ref settings, .. } = *$coder;
        match $coder.method {
            Method::Fase | Method::Smo => {
                let $make = || Smo::new(dictionary, $coder.smo_options());
                $body
            }
            Method::Lasso | Method::Lars => {
                let $make = || match $coder.method {
                    Method::Lars => Homotopy::new(dictionary, 0.0, k, &$coder.equal_costs, signs),
                    _ => Homotopy::new(dictionary, lambda, usize::MAX, &dictionary.inverse_lengths, signs),
                };
                $body
            }
            Method::FeatureSign => {
                let $make = || FeatureSign::new(dictionary, lambda, signs);
                $body
            }
            Method::Omp | Method::Ormp => {
                let pick = if $coder.method == Method::Omp { Pick::Correlation } else { Pick::Gain };
                let $make = || Pursuit::new(dictionary, k, settings.get(&MAX_ERROR), pick, signs);
                $body
            }
            Method::Beam => {
                let $make = || Beam::new(dictionary, k, settings.get(&WIDTH), signs);
                $body
            }
            Method::Fsa => {
                let $make = || Fsa::new(dictionary, $coder.fsa_options());
                $body
            }
            Method::Irls => {
                let (q, schedule) = (settings.get(&Q), settings.get(&SCHEDULE));
                let $make = || Irls::new(dictionary, k, q, schedule, settings.get(&ITERATIONS));
                $body
            }
        }
    }};
}

impl<'a> Coder<'a> {
    /// `encoder` is needed only by FASE. `sample_rms`, the root mean square of the samples to be
    /// coded, is needed only by `lambda = auto`.
    pub fn new(
        dictionary: &'a Dictionary,
        encoder: Option<&'a Encoder>,
        settings: &Settings,
        sample_rms: f32,
    ) -> Result<Self> {
        let (method, count) = (settings.get(&METHOD), dictionary.atom_count());
        let settings = settings.only(&method.settings().concat());
        let encoder = encoder.filter(|_| method == Method::Fase);
        require!(
            encoder.is_some() || method != Method::Fase,
            "fase needs a trained encoder, and this dictionary has none: use --method smo, which is the same without it"
        );
        require!(
            encoder.is_none_or(|encoder| encoder.weights.dim() == dictionary.atoms().dim()
                && encoder.weights.is_standard_layout()
                && encoder.bias.len() == count),
            "the encoder's shape differs from the dictionary's"
        );
        let k = match settings.get(&K) {
            k if settings.is_chosen(&K.spec) => k,
            _ if settings.get(&MAX_ERROR) > 0.0 => count,
            k => k.min(count),
        };
        require!(
            k <= count,
            "k is {k}, but the dictionary has only {count} atoms: give a --k of at most {count}"
        );
        Ok(Self {
            dictionary,
            encoder,
            method,
            k,
            lambda: settings.get(&LAMBDA).unwrap_or(Self::auto_lambda(sample_rms)),
            alpha: if encoder.is_some() { settings.get(&ALPHA) } else { 0.0 },
            eta: settings.get(&ETA),
            refit: settings.get(&REFIT).unwrap_or(method.refits_by_default()) && !method.is_pursuit(),
            signs: if settings.get(&NON_NEGATIVE) { Signs::Positive } else { Signs::Any },
            settings,
            equal_costs: Buffer::filled(count, 1.0),
        })
    }

    /// What `lambda = auto` means for samples of this root mean square.
    pub(crate) fn auto_lambda(sample_rms: f32) -> f32 {
        AUTO_LAMBDA * sample_rms
    }

    /// The method.
    pub fn method(&self) -> Method {
        self.method
    }

    /// λ as a number, for the methods that have one.
    pub fn lambda(&self) -> Option<f32> {
        self.method.is_l1().then_some(self.lambda)
    }

    /// The most non-zeros in a code, for the methods that fix it.
    pub fn k(&self) -> Option<usize> {
        (!self.method.is_l1()).then_some(self.k)
    }

    /// Codes n×d signals. The result does not depend on the number of threads.
    pub fn encode(&self, signals: ArrayView2<'_, f32>) -> Result<Coded> {
        self.encode_until(signals, &Cancel::default())
    }

    /// [`encode`](Self::encode) that another thread can stop.
    pub fn encode_until(&self, signals: ArrayView2<'_, f32>, cancel: &Cancel) -> Result<Coded> {
        Ok(self.encode_all(signals, cancel, false)?.coded)
    }

    /// [`encode`](Self::encode), scoring each block while it is still in cache, with the KKT
    /// violations for an L1 method.
    pub(crate) fn encode_and_score(&self, signals: ArrayView2<'_, f32>) -> Result<Scored> {
        self.encode_all(signals, &Cancel::default(), true)
    }

    fn encode_all(&self, signals: ArrayView2<'_, f32>, cancel: &Cancel, is_scored: bool) -> Result<Scored> {
        self.dictionary.check_length(signals.ncols())?;
        let signals = signals.as_standard_layout();
        let block = linalg::block_length(signals.nrows(), BLOCK);
        let blocks = with_solver!(self, |make| linalg::map_blocks(
            signals.nrows(),
            block,
            || (Driver::new(self, make(), block), is_scored.then(|| Scorer::new(self, self.method.is_l1()))),
            |(driver, scorer), rows| {
                let (signals, started) = (signals.slice(s![rows, ..]), Instant::now());
                let coded = vectorized!(|simd| driver.run(simd, signals, cancel, &mut ()))?;
                let coding = started.elapsed();
                let score =
                    scorer.as_mut().map(|scorer| scorer.score(signals, &driver.products, &coded.codes, 0));
                Ok(Scored {
                    coded,
                    score: score.unwrap_or_default(),
                    coding,
                    scoring: started.elapsed() - coding,
                })
            },
        ));
        let blocks = blocks.into_iter().collect::<Result<Vec<_>>>()?;
        let coded = Coded { codes: Codes::empty(self.dictionary.atom_count()), remarks: Remarks::default() };
        let mut all =
            Scored { coded, score: Score::default(), coding: Duration::ZERO, scoring: Duration::ZERO };
        all.coded
            .codes
            .reserve(signals.nrows(), blocks.iter().map(|block| block.coded.codes.nonzeros()).sum());
        for block in &blocks {
            all.coded.codes.append(&block.coded.codes);
            all.coded.remarks.add(&block.coded.remarks);
            all.score.add(&block.score);
            (all.coding, all.scoring) = (all.coding + block.coding, all.scoring + block.scoring);
        }
        self.check_result(&all.coded)?;
        Ok(all)
    }

    /// Every step on one signal, through the same code as [`encode`](Self::encode), and the result.
    pub fn trace(&self, signal: ArrayView1<'_, f32>, cancel: &Cancel) -> Result<(Vec<TracedStep>, Coded)> {
        self.dictionary.check_length(signal.len())?;
        let (signal, mut steps) = (signal.to_owned().insert_axis(Axis(0)), Recorder::default());
        let coded = with_solver!(self, |make| {
            let mut driver = Driver::new(self, make(), 1);
            vectorized!(|simd| driver.run(simd, signal.view(), cancel, &mut steps))
        })?;
        Ok((steps.0, coded))
    }

    /// What to tell the user about `remarks`, a sentence each.
    pub fn warnings(&self, remarks: &Remarks) -> Vec<String> {
        let Remarks { signals, short, overshot, empty, .. } = *remarks;
        let mut warnings = Vec::new();
        if short > 0 {
            let goal = if self.method.has(&MAX_ERROR.spec) { "its error bound" } else { "its tolerance" };
            warnings.push(format!(
                "{} stopped short of {goal} on {short} of {signals} signals",
                self.method.name()
            ));
        }
        if overshot > 0 {
            let safe = self.safe_eta();
            warnings.push(format!(
                "a gradient step raised the loss on {overshot} of {signals} signals: η (eta) is safe only up to {safe}"
            ));
        }
        if empty == signals && remarks.largest_useful_lambda > 0.0 {
            let (lambda, useful) =
                (Value::Number(self.lambda), Value::rounded(remarks.largest_useful_lambda, 3));
            warnings.push(format!(
                "every code is zero: λ (lambda) = {lambda} is above its largest useful value, {useful}"
            ));
        }
        warnings
    }

    fn check_result(&self, coded: &Coded) -> Result<()> {
        let added = coded.remarks.error_added;
        if let Some(eta) = self.eta.filter(|_| added > 0.0 || !added.is_finite()) {
            let (eta, safe) = (Value::Number(eta), self.safe_eta());
            let message = format!(
                "FSA diverged: η (eta) = {eta} is too large for this dictionary. Up to {safe} is safe, and so is auto"
            );
            return Err(Error::Diverged { message, setting: &ETA.spec, safe: Value::Auto });
        }
        require!(
            coded.codes.values.iter().fold(true, |finite, value| finite & value.is_finite()),
            "the coefficients are too large for single precision: scale the signals down, or the atoms up"
        );
        Ok(())
    }

    fn safe_eta(&self) -> Value {
        Value::rounded(self.dictionary.safe_step(), 2)
    }

    pub(super) fn is_exact_lasso(&self) -> bool {
        matches!(self.method, Method::Lasso | Method::FeatureSign)
    }

    pub(super) fn smo_options(&self) -> SmoOptions {
        SmoOptions {
            lambda: self.lambda,
            alpha: self.alpha,
            aim: self.settings.get(&TOLERANCE),
            tolerance: self.settings.get(&TOLERANCE),
            warm_start: self.settings.get(&WARM_START),
            signs: self.signs,
        }
    }

    fn fsa_options(&self) -> FsaOptions {
        let (mu, iterations) = (self.settings.get(&MU), self.settings.get(&ITERATIONS));
        FsaOptions { k: self.k, eta: self.eta, mu, iterations, refit: self.refit }
    }
}
