//! A method bound to a dictionary and to its settings, ready to code signals on all threads.

use ndarray::{ArrayView1, ArrayView2, Axis, s};

use super::beam::BeamSolver;
use super::driver::{BlockCoder, Driver};
use super::encoded::{Diagnostics, Encoded, Scored};
use super::feature_sign::FeatureSignSolver;
use super::finishing::Finishing;
use super::fsa::{self, FsaOptions, FsaSolver};
use super::irls::IrlsSolver;
use super::lars::LarsSolver;
use super::method::METHOD_SETTINGS;
use super::omp::OmpSolver;
use super::projection::Pick;
use super::score::{Score, Scorer};
use super::smo::{SmoOptions, SmoSolver};
use super::solver::{Signal, Signs, Solver};
use super::trace::{Recorder, TracedStep};
use super::{
    ALPHA, ETA, ITERATIONS, K, LAMBDA, MAX_ERROR, METHOD, MU, Method, NON_NEGATIVE, Q, SCHEDULE, TOLERANCE,
    WARM_START, WIDTH,
};
use crate::dictionary::{Dictionary, Encoder};
use crate::error::ensure;
use crate::linalg::{self, Buffer};
use crate::settings::{Settings, Value};
use crate::{Cancel, Error, Result};

/// The number of signals that are coded together: enough to make the product with the dictionary efficient, and few
/// enough to stay in cache.
pub(super) const BLOCK: usize = 64;
/// `lambda = auto` is this many times the root mean square of the samples.
const AUTO_LAMBDA: f32 = 1.1;
const AUTO_IRLS_ITERATIONS: usize = 200;

/// A method with settings that have been checked against a dictionary.
#[derive(Debug)]
pub struct Coder<'a> {
    /// The atoms to code with.
    pub(super) dictionary: &'a Dictionary,
    /// The trained encoder. It is `None` for every method but FASE.
    pub(super) encoder: Option<&'a Encoder>,
    /// The algorithm.
    pub(super) method: Method,
    /// The most non-zeros in a code, for the methods that fix it.
    pub(super) k: usize,
    /// λ as a number, with `auto` resolved. Only the L1 methods use it.
    pub(super) lambda: f32,
    /// α, which is zero for every method but FASE.
    pub(super) alpha: f32,
    /// FSA's step η, or `None` for the exact line search.
    pub(super) eta: Option<f32>,
    /// Whether a least-squares refit follows the solver.
    pub(super) refit: bool,
    /// Whether coefficients may be negative.
    pub(super) signs: Signs,
    /// The chosen settings, without those that the method does not have.
    pub(super) settings: Settings,
    /// The weights in the L1 norm for `lars`, which are all 1 because it chooses as if every atom had unit length.
    equal_l1_weights: Buffer,
}

/// A caller's wrapper around the scoring of one block. See [`Coder::encode_and_score`].
type AroundScoring<'a> = dyn Fn(&mut dyn FnMut()) + Sync + 'a;

impl<'a> Coder<'a> {
    /// Checks `settings` against `dictionary`, and fails if they choose a setting of another method.
    ///
    /// `encoder` is needed only by FASE. `sample_rms`, the root mean square of the training samples, is needed only
    /// by `lambda = auto`.
    pub fn new(
        dictionary: &'a Dictionary,
        encoder: Option<&'a Encoder>,
        settings: &Settings,
        sample_rms: Option<f32>,
    ) -> Result<Self> {
        let method = settings.get(&METHOD);
        let count = dictionary.atom_count();
        let own_settings = method.settings().concat();
        settings.check_applicable(&METHOD_SETTINGS, &own_settings, method.name())?;
        let settings = settings.only(&own_settings);
        let encoder = encoder.filter(|_| method == Method::Fase);
        ensure!(encoder.is_some() || method != Method::Fase, Error::MissingEncoder);
        let lambda = settings.get(&LAMBDA).or(sample_rms.map(Self::auto_lambda));
        ensure!(lambda.is_some() || !method.is_l1(), Error::MissingLambda);
        ensure!(
            encoder.is_none_or(|encoder| encoder.weights.dim() == dictionary.atoms().dim()
                && encoder.weights.is_standard_layout()
                && encoder.bias.len() == count),
            Error::Shape("the encoder's shape differs from the dictionary's".into())
        );
        let k = match settings.get(&K) {
            k if settings.is_chosen(&K.spec) => k,
            _ if settings.get(&MAX_ERROR) > 0.0 => count,
            k => k.min(count),
        };
        ensure!(k <= count, Error::TooFewAtoms { k, atoms: count });
        Ok(Self {
            dictionary,
            encoder,
            method,
            k,
            lambda: lambda.unwrap_or_default(),
            alpha: if encoder.is_some() { settings.get(&ALPHA) } else { 0.0 },
            eta: settings.get(&ETA),
            refit: method.refits(&settings) == Some(true),
            signs: if settings.get(&NON_NEGATIVE) { Signs::Positive } else { Signs::Any },
            settings,
            equal_l1_weights: Buffer::filled(count, 1.0),
        })
    }

    /// The λ that `lambda = auto` stands for, given the root mean square of the samples.
    pub fn auto_lambda(sample_rms: f32) -> f32 {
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

    /// N as a number, with `auto` resolved. Only FSA and IRLS use it.
    pub fn iterations(&self) -> usize {
        self.settings.get(&ITERATIONS).unwrap_or_else(|| self.auto_iterations())
    }

    /// μ as a number, with `auto` resolved. Only FSA uses it.
    pub fn mu(&self) -> f32 {
        self.settings.get(&MU).unwrap_or_else(|| self.auto_mu())
    }

    pub(crate) fn auto_iterations(&self) -> usize {
        match self.method {
            Method::Irls => AUTO_IRLS_ITERATIONS,
            _ => fsa::auto_iterations(self.dictionary, self.k),
        }
    }

    pub(crate) fn auto_mu(&self) -> f32 {
        fsa::auto_mu(self.dictionary, self.k, self.iterations())
    }

    /// Codes n×d signals. The result does not depend on the number of threads.
    pub fn encode(&self, signals: ArrayView2<'_, f32>) -> Result<Encoded> {
        self.encode_until(signals, &Cancel::default())
    }

    /// Like [`encode`](Self::encode), but another thread can stop it through `cancel`.
    pub fn encode_until(&self, signals: ArrayView2<'_, f32>, cancel: &Cancel) -> Result<Encoded> {
        Ok(self.encode_all(signals, cancel, None)?.encoded)
    }

    /// Like [`encode_until`](Self::encode_until), but also scores each block of signals while it is still in cache.
    /// For an L1 method the score includes the KKT violations. Each block's scoring runs inside a call to
    /// `around_scoring`, so that a caller can time it apart from the coding.
    pub fn encode_and_score(
        &self,
        signals: ArrayView2<'_, f32>,
        cancel: &Cancel,
        around_scoring: impl Fn(&mut dyn FnMut()) + Sync,
    ) -> Result<Scored> {
        self.encode_all(signals, cancel, Some(&around_scoring))
    }

    fn encode_all(
        &self,
        signals: ArrayView2<'_, f32>,
        cancel: &Cancel,
        around_scoring: Option<&AroundScoring<'_>>,
    ) -> Result<Scored> {
        self.dictionary.check_length(signals.ncols())?;
        let signals = signals.as_standard_layout();
        let block = linalg::block_length(signals.nrows(), BLOCK);
        let blocks = linalg::map_blocks(
            signals.nrows(),
            block,
            || (self.driver(block), None),
            |(driver, scorer), rows| {
                let signals = signals.slice(s![rows, ..]);
                let encoded = driver.run(signals, cancel, None)?;
                let mut score = Score::default();
                if let Some(around_scoring) = around_scoring {
                    let scorer = scorer.get_or_insert_with(|| Scorer::new(self, self.method.is_l1()));
                    around_scoring(&mut || {
                        score = scorer.score(signals, driver.products(), &encoded.codes, 0)
                    });
                }
                Ok(Scored { encoded, score })
            },
        );
        let blocks = blocks.into_iter().collect::<Result<Vec<_>>>()?;
        let mut all =
            Scored { encoded: Encoded::empty(self.dictionary.atom_count()), score: Score::default() };
        all.encoded.codes.reserve(signals.nrows(), blocks.iter().map(|block| block.encoded.nonzeros()).sum());
        for block in &blocks {
            all.encoded.codes.append(&block.encoded.codes);
            all.encoded.diagnostics.add(&block.encoded.diagnostics);
            all.score.add(&block.score);
        }
        self.check_result(&all.encoded)?;
        Ok(all)
    }

    /// Codes one signal as [`encode`](Self::encode) does, and returns every step along with the result.
    pub fn trace(&self, signal: ArrayView1<'_, f32>, cancel: &Cancel) -> Result<(Vec<TracedStep>, Encoded)> {
        self.dictionary.check_length(signal.len())?;
        let signal = signal.to_owned().insert_axis(Axis(0));
        let mut recorder = Recorder::default();
        let encoded = self.driver(1).run(signal.view(), cancel, Some(&mut recorder))?;
        Ok((recorder.0, encoded))
    }

    /// The method's solver and finishing steps, ready for blocks of up to `block` signals on one thread.
    fn driver(&self, block: usize) -> Box<dyn BlockCoder + '_> {
        let Self { dictionary, k, lambda, signs, ref settings, .. } = *self;
        let pursuit = |pick| OmpSolver::new(dictionary, k, settings.get(&MAX_ERROR), pick, signs);
        let path = |lambda, most_atoms, l1_weights| {
            LarsSolver::new(dictionary, lambda, most_atoms, l1_weights, signs)
        };
        let polish = || Some(Finishing::polish(self));
        let refit_if_needed = || Some(Finishing::refit_if_ill_conditioned(self));
        match self.method {
            Method::Fase | Method::Smo => {
                self.drive(SmoSolver::new(dictionary, self.smo_options()), None, block)
            }
            Method::Lasso => {
                self.drive(path(lambda, usize::MAX, &dictionary.inverse_lengths), polish(), block)
            }
            Method::Lars => self.drive(path(0.0, k, &self.equal_l1_weights), None, block),
            Method::FeatureSign => {
                self.drive(FeatureSignSolver::new(dictionary, lambda, signs), polish(), block)
            }
            Method::Omp => self.drive(pursuit(Pick::Correlation), refit_if_needed(), block),
            Method::Ormp => self.drive(pursuit(Pick::Gain), refit_if_needed(), block),
            Method::Beam => self.drive(
                BeamSolver::new(dictionary, k, settings.get(&WIDTH), signs),
                refit_if_needed(),
                block,
            ),
            Method::Fsa => {
                let watch = self.eta.map(|_| Finishing::WatchForDivergence);
                self.drive(FsaSolver::new(dictionary, self.fsa_options()), watch, block)
            }
            Method::Irls => {
                let q = settings.get(&Q);
                let schedule = settings.get(&SCHEDULE);
                self.drive(IrlsSolver::new(dictionary, k, q, schedule, self.iterations()), None, block)
            }
        }
    }

    /// Puts `solver` in a driver. If a refit was asked for, it comes after the method's `own` finishing step.
    fn drive<'b>(
        &'b self,
        solver: impl Solver + 'b,
        own: Option<Finishing<'b>>,
        block: usize,
    ) -> Box<dyn BlockCoder + 'b> {
        let finishing = own.into_iter().chain(self.refit.then(|| Finishing::refit(self))).collect();
        Box::new(Driver::new(self, solver, finishing, block))
    }

    /// The λ above which this signal's code is all zero, for an L1 method: the largest negative gradient at z = 0.
    pub(super) fn largest_useful_lambda(&self, signal: &Signal<'_>) -> f32 {
        if !self.method.is_l1() {
            return 0.0;
        }
        let guesses = signal.guess.iter().copied().chain(std::iter::repeat(0.0));
        let atoms = signal.correlations.iter().zip(&*self.dictionary.lengths).zip(guesses);
        let gradients = atoms
            .map(|((correlation, length), guess)| correlation * length / signal.scale + self.alpha * guess);
        gradients.map(|gradient| self.signs.feasible_magnitude(gradient)).fold(0.0, f32::max)
    }

    /// Turns `diagnostics` into warnings for the user, one sentence for each.
    pub fn warnings(&self, diagnostics: &Diagnostics) -> Vec<String> {
        let Diagnostics { signals, not_converged, overshot, empty, .. } = *diagnostics;
        let mut warnings = Vec::new();
        if not_converged > 0 {
            let goal = if self.method.has(&MAX_ERROR.spec) { "its error bound" } else { "its tolerance" };
            warnings.push(format!(
                "{} stopped short of {goal} on {not_converged} of {signals} signals",
                self.method.name()
            ));
        }
        if overshot > 0 {
            let safe = self.safe_eta();
            warnings.push(format!(
                "a gradient step raised the loss on {overshot} of {signals} signals: η (eta) is safe only up to {safe}"
            ));
        }
        if empty == signals && diagnostics.largest_useful_lambda > 0.0 {
            let lambda = Value::Number(self.lambda);
            let useful = Value::rounded(diagnostics.largest_useful_lambda, 3);
            warnings.push(format!(
                "every code is zero: λ (lambda) = {lambda} is above its largest useful value, {useful}"
            ));
        }
        warnings
    }

    /// Fails if FSA diverged, or if a coefficient is not finite.
    fn check_result(&self, encoded: &Encoded) -> Result<()> {
        let added = encoded.diagnostics.error_added;
        if let Some(eta) = self.eta.filter(|_| added > 0.0 || !added.is_finite()) {
            let eta = Value::Number(eta);
            let safe = self.safe_eta();
            let message = format!(
                "FSA diverged: η (eta) = {eta} is too large for this dictionary. Up to {safe} is safe, and so is auto"
            );
            return Err(Error::Diverged { message, setting: &ETA.spec, safe: Value::Auto });
        }
        ensure!(
            encoded.codes.values.iter().fold(true, |finite, value| finite & value.is_finite()),
            Error::NotFinite("the coefficients are too large for single precision: scale the signals down, or the atoms up".into())
        );
        Ok(())
    }

    fn safe_eta(&self) -> Value {
        Value::rounded(self.dictionary.safe_step(), 2)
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
        FsaOptions {
            k: self.k,
            eta: self.eta,
            mu: self.mu(),
            iterations: self.iterations(),
            refit: self.refit,
        }
    }
}
