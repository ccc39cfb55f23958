//! Tracing a coder on one signal, step by step. The trace comes from the same solver that codes batches.

mod plane;
mod subject;

use ndarray::{Array1, Axis, Zip};

pub use self::plane::{Penalty, Plane, PlaneSolution};
pub use self::subject::{SignalLocation, Subject};
use super::{Job, share};
use crate::coding::{ALPHA, ITERATIONS, METHOD, MU, Method, NON_NEGATIVE, TOLERANCE, TracedStep};
use crate::data::root_mean_square;
use crate::learning::{self, Model};
use crate::settings::Settings;
use crate::{Cancel, Error, Result, Watch};

/// A trace has diverged once its error exceeds its starting error by this factor.
const DIVERGENCE_FACTOR: f64 = 1e20;

/// The job that traces several coders on one signal, one coder at each step.
pub struct Inspecting<'a> {
    model: &'a Model,
    coders: &'a [Settings],
    signal: &'a Array1<f32>,
    /// The trace of each coder so far. A coder that fails does not stop the others.
    pub traces: Vec<Result<Trace>>,
}

impl<'a> Inspecting<'a> {
    /// Sets up the job. `signal` must already be preprocessed.
    pub fn new(model: &'a Model, coders: &'a [Settings], signal: &'a Array1<f32>) -> Self {
        Self { model, coders, signal, traces: Vec::new() }
    }
}

impl Job for Inspecting<'_> {
    fn stage(&self) -> &str {
        "Tracing"
    }

    fn share_done(&self) -> f64 {
        share(self.traces.len(), self.coders.len())
    }

    fn step(&mut self, watch: &Watch<'_>) -> Result<()> {
        let Some(settings) = self.coders.get(self.traces.len()) else { return Ok(()) };
        match Error::catching(|| Trace::new(self.model, settings, self.signal.clone(), watch)) {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            trace => self.traces.push(trace),
        }
        Ok(())
    }
}

/// A coder's steps on one signal, with everything that is needed to explain them.
#[derive(Debug, Clone)]
pub struct Trace {
    /// The coder.
    pub method: Method,
    /// The model whose atoms the coder uses.
    pub model: Model,
    /// The preprocessed signal x.
    pub signal: Array1<f32>,
    /// The coder's steps. The first is its starting point, and the last is its result.
    pub steps: Vec<TracedStep>,
    /// Warnings for the user.
    pub warnings: Vec<String>,
    /// The λ that was used, for an L1 method.
    pub lambda: Option<f32>,
    /// The encoder's guess, for FASE.
    pub guess: Option<Array1<f32>>,
    /// ‖x − Dz‖² after each step.
    pub errors: Vec<f64>,
    /// The settings that belong to this coder, with N and μ as numbers.
    pub settings: Settings,
    /// The largest KKT violation at which an atom still counts as optimal.
    pub tolerance: f32,
}

impl Trace {
    /// Codes a preprocessed `signal` with these `settings`.
    pub fn new(model: &Model, settings: &Settings, signal: Array1<f32>, cancel: &Cancel) -> Result<Self> {
        let method = settings.get(&METHOD);
        let row = signal.view().insert_axis(Axis(0));
        let coder = learning::coder(model, settings, || Ok(root_mean_square(row)))?;
        let (steps, coded) = coder.trace(signal.view(), cancel)?;
        let guess = model
            .encoder
            .as_ref()
            .filter(|_| method == Method::Fase)
            .map(|encoder| encoder.guess(row).into_flat());
        let largest = model
            .dictionary
            .atoms()
            .dot(&signal)
            .fold(0.0, |largest: f32, correlation| largest.max(correlation.abs()));
        let mut trace = Self {
            warnings: coder.warnings(&coded.diagnostics),
            lambda: coder.lambda(),
            tolerance: 1.01 * largest * settings.get(&TOLERANCE).max(1e-5),
            model: model.clone(),
            settings: settings
                .clone()
                .with(&ITERATIONS, coder.iterations())?
                .with(&MU, coder.mu())?
                .only(&method.settings().concat()),
            errors: Vec::new(),
            method,
            signal,
            steps,
            guess,
        };
        trace.errors = (0..trace.steps.len())
            .map(|at| trace.residual(at).iter().map(|&part| f64::from(part).powi(2)).sum())
            .collect();
        // After a divergence the remaining steps hold only infinities, so they are dropped.
        if let Some(at) = trace
            .errors
            .iter()
            .position(|&error| error.is_nan() || error > DIVERGENCE_FACTOR * trace.errors[0])
            .filter(|&at| at > 1)
        {
            trace.steps.truncate(at);
            trace.errors.truncate(at);
            trace.warnings = vec!["the coder has diverged, so its later steps are not shown".to_owned()];
        }
        Ok(trace)
    }

    /// The index of the last step.
    pub fn last(&self) -> usize {
        self.steps.len() - 1
    }

    /// The dense code after step `at`.
    pub fn code(&self, at: usize) -> Array1<f32> {
        self.steps[at].code.to_dense().into_flat()
    }

    /// The atoms in use after step `at` with their coefficients, in order of decreasing magnitude.
    pub fn terms(&self, at: usize) -> Vec<(usize, f32)> {
        let mut terms: Vec<_> = self.steps[at].code.row(0).entries().collect();
        terms.sort_by(|one, other| other.1.abs().total_cmp(&one.1.abs()));
        terms
    }

    /// The weighted sum of some atoms.
    pub fn sum(&self, terms: impl IntoIterator<Item = (usize, f32)>) -> Array1<f32> {
        let mut sum = Array1::zeros(self.signal.len());
        for (atom, value) in terms {
            sum.scaled_add(value, &self.model.dictionary.atoms().row(atom));
        }
        sum
    }

    fn residual(&self, at: usize) -> Array1<f32> {
        &self.signal - &self.sum(self.steps[at].code.row(0).entries())
    }

    /// The negative gradient of the objective's smooth part after step `at`. It is each atom's correlation with the
    /// residual, Dᵀ(x − Dz), plus α(f − z) for FASE, where f is the encoder's guess.
    #[doc(alias = "correlations")]
    pub fn negative_gradient(&self, at: usize) -> Array1<f32> {
        let correlations = self.model.dictionary.atoms().dot(&self.residual(at));
        match &self.guess {
            Some(guess) => correlations + (guess - self.code(at)) * self.settings.get(&ALPHA),
            None => correlations,
        }
    }

    /// Each atom's KKT violation after step `at`, for an L1 method.
    pub fn violations(&self, at: usize) -> Array1<f32> {
        let lambda = self.lambda.unwrap_or_default();
        let is_non_negative = self.settings.get(&NON_NEGATIVE);
        Zip::from(&self.negative_gradient(at)).and(&self.code(at)).map_collect(|&correlation, &value| {
            match value {
                0.0 => (if is_non_negative { correlation } else { correlation.abs() } - lambda).max(0.0),
                _ => (correlation - lambda.copysign(value)).abs(),
            }
        })
    }

    /// The λ for which the code after step `at` solves the lasso. This holds for a coder that follows the
    /// regularisation path, where λ equals the largest correlation with the residual.
    pub fn path_lambda(&self, at: usize) -> f32 {
        let is_non_negative = self.settings.get(&NON_NEGATIVE);
        self.negative_gradient(at).fold(0.0, |level, &correlation| {
            level.max(if is_non_negative { correlation } else { correlation.abs() })
        })
    }
}
