//! Searches that return one answer: the λ for a given sparsity, the largest stable η, or the best coder and update.

use std::sync::Arc;
use std::time::Instant;

use super::runner::{code_and_score, held_out};
use crate::catalogue;
use crate::coding::{Coder, ETA, K, LAMBDA, METHOD, Method};
use crate::error::require;
use crate::jobs::{Job, SettingsChange, Training};
use crate::learning::{Trainer, new_trainer};
use crate::numbers::figure;
use crate::settings::{Settings, Value};
use crate::{Cancel, Error, Result, Watch};

/// The number of held-out signals on which each trial is scored.
const SIGNALS: usize = 1024;
/// Successive halving starts with every pairing of one of these coders with one of the `LEARNERS`.
const CODERS: [&str; 8] = [
    "method=omp",
    "method=ormp",
    "method=beam,width=2",
    "method=beam,width=4",
    "method=fsa,mu=20,iterations=200",
    "method=fsa,mu=100,iterations=60",
    "method=fsa,mu=300,iterations=30",
    "method=lars,refit=true",
];
const LEARNERS: [&str; 2] = ["update=online,forgetting=8", "update=online,forgetting=2"];
const ROUNDS: usize = 4;
/// The most values of λ that one search tries.
const MOST_LAMBDAS: usize = 16;

/// What a search looks for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Goal {
    /// The λ that gives this mean number of non-zeros in a code.
    Lambda(f32),
    /// The largest fixed step with which FSA never raises the loss.
    Eta,
    /// The coder and dictionary update that learn best, found by successive halving. The fields are the number of
    /// non-zeros k, and the time budget in seconds.
    Best(usize, f64),
}

/// The result of a search.
#[derive(Debug, Clone)]
pub struct SearchResult {
    /// The settings that were found. They override the run's own.
    pub settings: Settings,
    /// A sentence that states the result.
    pub summary: String,
    /// The mean squared error and the mean non-zeros that these settings give on held-out signals.
    pub scores: [f64; 2],
}

/// Searches from `first` for a λ at which `nonzeros(λ)` is within 1% of `wanted`. If it finds none, it returns its last
/// estimate.
pub fn lambda_for(wanted: f32, first: f32, mut nonzeros: impl FnMut(f32) -> Result<f32>) -> Result<f32> {
    let mut lambda = first;
    let mut too_dense = 0.0;
    let mut too_sparse = f32::INFINITY;
    let least = 1e-3 * first;
    let mut previous: Option<(f32, f32)> = None;
    for _ in 0..MOST_LAMBDAS {
        let ratio = nonzeros(lambda)? / wanted;
        if (ratio - 1.0).abs() < 0.01 || (ratio < 1.0 && lambda <= least) {
            break;
        }
        if ratio > 1.0 {
            too_dense = lambda;
        } else {
            too_sparse = lambda;
        }
        // The non-zeros fall roughly as a power of λ. The last two trials give the exponent, which is about 1 for the
        // lasso.
        let power =
            previous.map(|(earlier, earlier_ratio)| (earlier_ratio / ratio).ln() / (lambda / earlier).ln());
        let power = power.filter(|power| power.is_finite()).map_or(1.0, |power| power.clamp(0.1, 10.0));
        let guess = (lambda * ratio.powf(power.recip()).clamp(0.1, 10.0)).max(least);
        previous = Some((lambda, ratio));
        lambda = if too_dense < guess && guess < too_sparse {
            guess
        } else {
            too_dense.sqrt() * too_sparse.sqrt()
        };
    }
    Ok(lambda)
}

/// A coder and a dictionary update that compete in successive halving.
struct Candidate {
    /// The settings that set it apart from the other candidates.
    settings: Settings,
    trainer: Trainer,
    /// Its latest mean squared error and mean non-zeros on held-out signals.
    scores: [f64; 2],
}

/// A search on one run's dictionary and data.
pub struct Search {
    training: Training,
    goal: Goal,
    /// The candidates that remain in successive halving.
    candidates: Vec<Candidate>,
    /// How many candidates have had their turn in this round.
    turns: usize,
    /// How many rounds have finished.
    rounds: usize,
    started: Instant,
    /// The answer, once there is one.
    pub found: Option<SearchResult>,
}

impl Job for Search {
    fn stage(&self) -> &str {
        "Searching"
    }

    fn share_done(&self) -> f64 {
        match self.found {
            Some(_) => 1.0,
            None => {
                (self.rounds as f64 + self.turns as f64 / self.candidates.len().max(1) as f64) / ROUNDS as f64
            }
        }
    }

    fn step(&mut self, watch: &Watch<'_>) -> Result<()> {
        match self.goal {
            _ if self.found.is_some() => {}
            Goal::Lambda(wanted) => self.found = Some(self.lambda(wanted, watch)?),
            Goal::Eta => self.found = Some(self.eta(watch)?),
            Goal::Best(_, seconds) => self.take_turn(seconds, watch)?,
        }
        Ok(())
    }
}

impl Search {
    /// Sets up a search. For [`Goal::Best`], each candidate learns a new dictionary on the run's data. The other goals
    /// use the run's dictionary as it is.
    pub fn new(training: Training, goal: Goal) -> Result<Self> {
        held_out(&training, 1)?;
        let mut candidates = Vec::new();
        let shape = training.trainer.model().settings.only(&catalogue::shape());
        if let Goal::Best(k, _) = goal {
            for (coder, learner) in CODERS.iter().flat_map(|coder| LEARNERS.map(|learner| (coder, learner))) {
                let overrides = format!("0:{coder},{learner}")
                    .parse::<SettingsChange>()?
                    .applied_to(&Settings::default())?
                    .with(&K, k)?;
                let data = Arc::clone(training.trainer.data());
                let trainer = new_trainer(data, &shape.clone().overlaid(&overrides))?;
                candidates.push(Candidate { settings: overrides, trainer, scores: [0.0; 2] });
            }
        }
        Ok(Self { training, goal, candidates, turns: 0, rounds: 0, started: Instant::now(), found: None })
    }

    /// Codes held-out signals on `trainer`'s dictionary, with `overrides` laid over its settings. Returns the mean
    /// error and non-zeros, and whether every step of the coder kept the loss from rising.
    fn score(&self, trainer: &Trainer, overrides: &Settings, cancel: &Cancel) -> Result<([f64; 2], bool)> {
        let settings = overrides.get(&METHOD).chosen_in(&trainer.model().settings).overlaid(overrides);
        let (_, coded, score) =
            code_and_score(trainer, &settings, held_out(&self.training, SIGNALS)?, cancel)?;
        Ok(([score.mse(), score.mean_nonzeros()], coded.diagnostics.overshot == 0))
    }

    fn lambda(&self, wanted: f32, cancel: &Cancel) -> Result<SearchResult> {
        let trainer = &self.training.trainer;
        let method = Some(trainer.model().settings.get(&METHOD))
            .filter(|method| method.is_l1())
            .unwrap_or(Method::Lasso);
        let with = |lambda: f32| Settings::default().with(&METHOD, method)?.with(&LAMBDA, lambda);
        let nonzeros = |lambda| Ok(self.score(trainer, &with(lambda)?, cancel)?.0[1] as f32);
        let lambda =
            Value::rounded(lambda_for(wanted, Coder::auto_lambda(trainer.data().sample_rms()), nonzeros)?, 3);
        let settings = with(lambda.as_f64().unwrap_or_default() as f32)?;
        let (scores, _) = self.score(trainer, &settings, cancel)?;
        require!(
            (scores[1] - f64::from(wanted)).abs() < 0.1 * f64::from(wanted),
            "no λ gives {wanted} non-zeros here: the nearest was {}",
            figure(scores[1])
        );
        Ok(SearchResult {
            summary: format!(
                "λ = {lambda} gives {} a mean of {} non-zeros on this dictionary",
                method.label(),
                figure(scores[1])
            ),
            settings,
            scores,
        })
    }

    /// Finds the largest stable step η by bisection, starting from the step that is safe for any signal.
    fn eta(&self, cancel: &Cancel) -> Result<SearchResult> {
        let trainer = &self.training.trainer;
        let with = |eta: f32| Method::Fsa.chosen_in(&Settings::default()).with(&ETA, eta);
        let safe = trainer.model().dictionary.safe_step();
        let (mut stable, mut unstable) = (safe, 2.5_f32);
        while unstable > 1.03 * stable {
            let eta = (stable * unstable).sqrt();
            match self.score(trainer, &with(eta)?, cancel) {
                Ok((_, true)) => stable = eta,
                Ok((_, false)) | Err(Error::Diverged { .. }) => unstable = eta,
                Err(error) => return Err(error),
            }
        }
        // The factor makes up for rounding to three digits, which could otherwise raise η into the unstable range.
        let eta = Value::rounded(0.994 * stable, 3);
        let settings = with(eta.as_f64().unwrap_or_default() as f32)?;
        let summary = format!(
            "η = {eta} is the largest step that raised no loss on the held-out signals; η = {} is safe for any signal",
            Value::rounded(safe, 2)
        );
        Ok(SearchResult { scores: self.score(trainer, &settings, cancel)?.0, summary, settings })
    }

    /// Trains and scores the next candidate. The time that is left is divided equally among the rounds, and within a
    /// round among the candidates. After each round the worse half is dropped.
    fn take_turn(&mut self, budget: f64, cancel: &Cancel) -> Result<()> {
        let count = self.candidates.len() as f64;
        let turns_left = (count - self.turns as f64) + count * (ROUNDS - self.rounds - 1) as f64;
        let share = (budget - self.started.elapsed().as_secs_f64()) / turns_left;
        let started = Instant::now();
        // Scoring counts against the candidate's own time, because a slow coder is also slow to score. It costs about
        // as much as training on the same number of signals.
        let trainer = &mut self.candidates[self.turns].trainer;
        let mut signals = 0;
        while signals == 0
            || started.elapsed().as_secs_f64() * (1.0 + SIGNALS as f64 / signals as f64) < share
        {
            signals += trainer.step_until(cancel)?.signals;
        }
        let Candidate { settings, trainer, .. } = &self.candidates[self.turns];
        self.candidates[self.turns].scores = self.score(trainer, settings, cancel)?.0;
        self.turns += 1;
        if self.turns == self.candidates.len() {
            self.candidates.sort_by(|one, other| one.scores[0].total_cmp(&other.scores[0]));
            self.candidates.truncate(self.turns / 2);
            self.turns = 0;
            self.rounds += 1;
        }
        if let [Candidate { settings: overrides, trainer, scores }] = &self.candidates[..] {
            let words: Vec<_> = catalogue::all()
                .into_iter()
                .filter(|spec| overrides.is_chosen(spec))
                .map(|spec| format!("{} {}", spec.key, overrides.value(spec)))
                .collect();
            let summary = format!(
                "of {} rivals the best was {}, with a held-out error of {} after {} steps",
                CODERS.len() * LEARNERS.len(),
                words.join(", "),
                figure(scores[0]),
                trainer.progress().steps
            );
            self.found = Some(SearchResult { settings: overrides.clone(), summary, scores: *scores });
        }
        Ok(())
    }
}
