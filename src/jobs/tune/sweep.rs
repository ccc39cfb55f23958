//! The description of a parameter sweep: its grid of settings, and the data that it runs on.

use serde::{Deserialize, Serialize};

use super::Varied;
use crate::catalogue::{self, Preset};
use crate::coding::{ALPHA, ITERATIONS, K, LAMBDA, MAX_ERROR, METHOD, Method, REFIT, WIDTH};
use crate::data::{PATCH, PATCHES, PREPARE, SEED};
use crate::error::require;
use crate::jobs::Plan;
use crate::learning::{ATOMS, Limit, UPDATE, Update};
use crate::settings::{Settings, Spec, Typed, Value};
use crate::{Error, Result};

const MOST_RUNS: usize = 100_000;

/// The runs of a sweep. A *point* is one combination of the varied settings, and each point is run once for each seed.
///
/// Runs are numbered seed by seed. Within a seed, the last varied setting changes fastest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The settings that all the runs share.
    #[serde(deserialize_with = "crate::catalogue::settings")]
    pub settings: Settings,
    /// The settings that differ between runs, with their values.
    pub varied: Vec<Varied>,
    /// Whether each setting is varied alone, and not in every combination.
    pub is_one_at_a_time: bool,
    /// How many seeds each point is run with. They count up from the seed in `settings`.
    pub seeds: usize,
    /// If this is set, the runs do not train: each only codes this many held-out signals on a fixed dictionary.
    pub recoded: Option<usize>,
    /// How long each run trains.
    pub limit: Option<Limit>,
}

impl Grid {
    /// The default number of held-out signals that are coded on a fixed dictionary.
    pub(crate) const USUAL_SIGNALS: usize = 2000;

    /// The tuning curves of Mou and Barbu (2018): the error against passes for several η, N and μ, each varied alone.
    /// The paper does not list the values that it tried, so these lie around the ones that it settles on.
    pub fn poster() -> Self {
        let settings =
            Preset::Poster.settings().with(&K, 3).and_then(|settings| settings.with(&PATCHES, 4000));
        let varied =
            ["eta=0.001,0.003,0.01,0.03", "iterations=20,50,200,500", "mu=10,50,200,1000"].map(str::parse);
        Self {
            settings: settings.expect("within range"),
            varied: varied.into_iter().collect::<Result<_>>().expect("well spelled"),
            is_one_at_a_time: true,
            seeds: 1,
            recoded: None,
            limit: Some(Limit::Steps(10)),
        }
    }

    /// The number of points, which are the distinct combinations of settings.
    pub fn points(&self) -> usize {
        let lengths = self.varied.iter().map(|varied| varied.values.len());
        if self.is_one_at_a_time { lengths.sum() } else { lengths.fold(1, usize::saturating_mul) }
    }

    /// The number of runs.
    pub fn runs(&self) -> usize {
        self.points().saturating_mul(self.seeds)
    }

    /// For each varied setting, the index of the value that `run` has, or `None` if that run does not vary the setting.
    pub(crate) fn place(&self, run: usize) -> Vec<Option<usize>> {
        let mut point = run % self.points();
        let mut first = self.points();
        let mut place = |varied: &Varied| {
            let length = varied.values.len();
            if self.is_one_at_a_time {
                first -= length;
                return point.checked_sub(first).filter(|&index| index < length);
            }
            let index = point % length;
            point /= length;
            Some(index)
        };
        let mut places: Vec<_> = self.varied.iter().rev().map(&mut place).collect();
        places.reverse();
        places
    }

    /// The varied settings of `run`, with the values that it gives them.
    pub fn changes(&self, run: usize) -> Vec<(&'static Spec, Value)> {
        self.varied
            .iter()
            .zip(self.place(run))
            .filter_map(|(varied, index)| Some((varied.spec, varied.values[index?])))
            .collect()
    }

    /// The varied settings of `run` in words, for a legend or a progress bar.
    pub fn label(&self, run: usize) -> String {
        let words = |(spec, value)| catalogue::named_label(spec, value);
        self.changes(run).into_iter().map(words).collect::<Vec<_>>().join(" · ")
    }

    /// All of a run's settings.
    pub fn settings_of(&self, run: usize) -> Settings {
        let mut settings = self.settings.clone();
        let changes = self.changes(run);
        if let Some(&(_, method)) = changes.iter().find(|(spec, _)| **spec == METHOD.spec) {
            settings =
                Method::from_value(method).chosen_in(&settings).overlaid(&self.settings.only(&[&REFIT.spec]));
        }
        let seed = (&SEED.spec, Value::Count(self.settings.get(&SEED).wrapping_add(run / self.points())));
        for (spec, value) in [seed].into_iter().chain(changes) {
            settings.set(spec, value).expect("it was checked");
        }
        settings
    }

    /// The varied settings whose lower error is simply bought, with more non-zeros, more atoms, more time or another
    /// scale for the error. No value of one is better than another.
    pub fn cost_settings(&self) -> Vec<&'static Spec> {
        let costs = [
            &LAMBDA.spec,
            &K.spec,
            &ALPHA.spec,
            &MAX_ERROR.spec,
            &ITERATIONS.spec,
            &WIDTH.spec,
            &ATOMS.spec,
            &PATCH.spec,
            &PREPARE.spec,
        ];
        self.varied.iter().map(|varied| varied.spec).filter(|spec| costs.contains(spec)).collect()
    }

    /// The same grid with a single point, at which each varied setting is `auto`. It is `None` unless all allow that.
    pub(crate) fn at_auto(&self) -> Option<Self> {
        let auto = |varied: &Varied| {
            (varied.spec.default == Value::Auto)
                .then(|| Varied { spec: varied.spec, values: vec![Value::Auto] })
        };
        Some(Self {
            varied: self.varied.iter().map(auto).collect::<Option<_>>()?,
            is_one_at_a_time: false,
            ..self.clone()
        })
    }

    /// The settings that act on at least one run.
    pub fn settings_in_use(&self) -> Vec<&'static Spec> {
        let values = |spec: &Spec| {
            self.varied
                .iter()
                .find(|varied| varied.spec == spec)
                .map_or(vec![self.settings.value(spec)], |varied| varied.values.clone())
        };
        let methods = values(&METHOD.spec).into_iter().map(Method::from_value);
        let mut specs: Vec<_> = match self.recoded {
            Some(_) => methods.flat_map(|method| method.settings().concat()).chain([&METHOD.spec]).collect(),
            None => methods
                .flat_map(|method| catalogue::in_training(&method.chosen_in(&self.settings), false))
                .collect(),
        };
        specs.extend(
            values(&UPDATE.spec)
                .into_iter()
                .filter(|_| self.recoded.is_none())
                .flat_map(|update| Update::from_value(update).settings()),
        );
        specs
    }

    /// Switches to a coder that has all the varied coding settings. The chosen coder is kept if it has them, or if no
    /// coder does.
    pub(crate) fn choose_method(&mut self) {
        let coding: Vec<_> = self
            .varied
            .iter()
            .map(|varied| varied.spec)
            .filter(|spec| catalogue::coding().contains(spec))
            .collect();
        let mut methods = [self.settings.get(&METHOD)].into_iter().chain(Method::ALL[1..].iter().copied());
        if let Some(method) = methods.find(|method| coding.iter().all(|spec| method.has(spec))) {
            self.settings = method.chosen_in(&self.settings);
        }
    }

    /// Fails if the grid is empty or too large, or if it varies a setting that has no effect on its runs.
    pub fn check(&self) -> Result<()> {
        require!(
            !self.varied.is_empty() && self.seeds > 0,
            "a sweep needs a setting to vary, as in --vary k=2,4,8"
        );
        require!(
            self.runs() <= MOST_RUNS,
            "the sweep has {} runs, and the limit is {MOST_RUNS}: vary fewer settings or values",
            self.runs()
        );
        let in_use = self.settings_in_use();
        for (index, Varied { spec, .. }) in self.varied.iter().enumerate() {
            require!(
                self.varied[..index].iter().all(|earlier| earlier.spec != *spec),
                "{} is varied twice: give its values once",
                spec.key
            );
            require!(**spec != SEED.spec, "the seed is varied with --seeds N");
            if !in_use.contains(spec) {
                let why = if self.recoded.is_some() && !catalogue::coding().contains(spec) {
                    "a fixed dictionary: retrain instead"
                } else {
                    "this method and update: choose one that has it"
                };
                return Err(Error::Input(format!("{} does not act on {why}", spec.key)));
            }
        }
        Ok(())
    }
}

/// A grid of runs, and the data that they run on.
#[derive(Debug, Clone)]
#[doc(alias = "grid search")]
pub struct Sweep {
    /// The data and the initial atoms. For a sweep on a fixed dictionary, this is the run that supplies the dictionary
    /// and the held-out signals.
    pub plan: Plan,
    /// The settings of each run.
    pub grid: Grid,
}
