//! The worker behind the Train tab's curves over the sliders, its plot of a coder's steps and its live crop.
//!
//! After a change of settings, each of these is computed at once on a few signals. It is then renewed on more, and
//! again as the atoms move. While the run trains, each waits so long between renewals that together they take only a
//! small share of the time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::cache::Cache;
use super::{Connection, GRACE_PERIOD, Service, unless_cancelled};
use crate::coding::{METHOD, Method};
use crate::data::Dataset;
use crate::deadline::Deadline;
use crate::files::Source;
use crate::jobs::{Descent, Rebuilt, Sample, Sensitivity, Span};
use crate::learning::{self, Model};
use crate::settings::{Settings, Spec};
use crate::{Cancel, Result};

/// The share of the time that the live crop may take while the run trains.
const SHARE_FOR_SAMPLE: f64 = 0.025;
/// The share of the time that all the curves together may take while the run trains.
const SHARE_FOR_CURVES: f64 = 0.045;
/// The fewest signals that a curve is measured on, however slow the coder.
const FEWEST_SIGNALS: usize = 8;
/// The values along a slider cost about this many times what the present one does, on average.
const COST_OF_A_VALUE: f64 = 3.0;
/// Tracing a signal costs about this many times what coding it does.
const COST_OF_A_TRACE: f64 = 30.0;

/// How much work goes into one curve.
#[derive(Clone, Copy, PartialEq)]
struct Effort {
    values: usize,
    most_signals: usize,
    seconds: f64,
}

const COARSE: Effort = Effort { values: 9, most_signals: 96, seconds: 0.025 };
/// This takes as many signals as the plot of the held-out error does, so that the two agree.
const FINE: Effort = Effort { values: 19, most_signals: 512, seconds: 0.4 };

/// The run as it stands, and what the Train tab wants to know about it.
#[derive(Debug, Clone)]
pub struct WhatIfRequest {
    pub run: u64,
    pub steps: usize,
    pub model: Model,
    pub data: Arc<Dataset>,
    /// The coder's settings before their last change.
    pub previous: Option<Settings>,
    /// The settings that have a curve, with the ranges of their sliders.
    pub sliders: Vec<(&'static Spec, Span)>,
    /// The image or long signal that the live crop is cut from.
    pub source: Option<Source>,
    pub is_training: bool,
}

impl WhatIfRequest {
    /// Whether `other` asks about the same run and settings, so that work on this one is still of use to it.
    pub fn is_like(&self, other: &Self) -> bool {
        self.run == other.run && self.model.settings == other.model.settings
    }
}

/// The newest answer to each question.
#[derive(Debug, Clone, Default)]
pub struct WhatIf {
    /// The number of the run that they are about.
    pub run: u64,
    pub sensitivities: Vec<Arc<Sensitivity>>,
    pub descent: Option<Arc<Descent>>,
    /// The live crop, with its score under the previous settings.
    pub sample: Option<Result<(Arc<Rebuilt>, Option<f64>)>>,
}

/// One of the things that the worker computes.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    Slider(&'static Spec, Span),
    Descent,
    Sample,
}

/// When and how a question was last answered.
struct Answered {
    question: Question,
    /// The settings that the answer depends on, and the previous ones if it depends on those too.
    settings: (Settings, Option<Settings>),
    steps: usize,
    effort: Effort,
    /// While the run trains, the answer is not renewed before this.
    next: Instant,
}

/// The state that the worker keeps between requests.
#[derive(Default)]
pub struct WhatIfService {
    what_if: WhatIf,
    answered: Vec<Answered>,
    /// The coder that the answers are about.
    method: Option<Method>,
    /// Where the search for an unanswered question starts. It moves on, so that each gets its turn while a slider is
    /// dragged.
    turn: usize,
    sample: Cache<u64, Result<Sample>>,
}

impl Question {
    fn all(request: &WhatIfRequest) -> Vec<Self> {
        let sliders = request.sliders.iter().map(|&(spec, span)| Self::Slider(spec, span));
        let descent = (!request.model.settings.get(&METHOD).is_l1()).then_some(Self::Descent);
        sliders.chain(descent).chain([Self::Sample]).collect()
    }

    /// The settings that its answer depends on. A slider's curve does not depend on where that slider stands.
    fn settings(self, request: &WhatIfRequest) -> (Settings, Option<Settings>) {
        let settings = &request.model.settings;
        let mut specs = [settings.get(&METHOD).settings().concat(), vec![&METHOD.spec]].concat();
        match self {
            Self::Slider(own, _) => {
                specs.retain(|&spec| spec != own);
                (settings.only(&specs), None)
            }
            Self::Descent | Self::Sample => (settings.only(&specs), request.previous.clone()),
        }
    }
}

impl WhatIfService {
    /// Drops the answers that the request has made wrong. The window goes on showing those of the same coder until they
    /// are replaced, so that nothing flickers while a slider is dragged.
    fn forget_stale(&mut self, request: &WhatIfRequest, questions: &[Question]) {
        let method = Some(request.model.settings.get(&METHOD));
        if (self.what_if.run, self.method) != (request.run, method) {
            (self.method, self.turn) = (method, 0);
            self.what_if = WhatIf { run: request.run, ..WhatIf::default() };
            self.answered.clear();
        }
        self.answered.retain(|old| {
            questions.contains(&old.question) && old.settings == old.question.settings(request)
        });
    }

    fn answer(
        &mut self,
        question: Question,
        effort: Effort,
        request: &WhatIfRequest,
        cancel: &Cancel,
    ) -> Result<()> {
        let WhatIfRequest { model, data, previous, .. } = request;
        let signals = |cost: f64| {
            let affordable = (effort.seconds / (cost * seconds_per_signal(request, cancel))) as usize;
            // A power of two changes seldom, so successive curves are on the same signals and do not jitter.
            data.some_held_out((1 << affordable.max(FEWEST_SIGNALS).ilog2()).min(effort.most_signals))
        };
        let what_if = &mut self.what_if;
        match question {
            Question::Slider(spec, span) => {
                let signals = signals(COST_OF_A_VALUE * effort.values as f64);
                let curve =
                    unless_cancelled(|| Sensitivity::of(model, spec, span, effort.values, signals, cancel))?;
                what_if.sensitivities.retain(|old| old.spec != spec);
                what_if.sensitivities.extend(curve.map(Arc::new));
            }
            Question::Descent => {
                let descent = unless_cancelled(|| {
                    Descent::of(model, previous.as_ref(), signals(COST_OF_A_TRACE), cancel)
                })?;
                what_if.descent = descent.ok().map(Arc::new);
            }
            Question::Sample => {
                let sample =
                    self.sample.get(request.run, || Sample::of(request.source.as_ref(), model, data));
                what_if.sample = Some(unless_cancelled(|| {
                    let sample = sample?;
                    let rebuilt = sample.rebuilt(model, &model.settings, cancel)?;
                    let before =
                        previous.as_ref().and_then(|settings| sample.rebuilt(model, settings, cancel).ok());
                    cancel.check()?;
                    Ok((Arc::new(rebuilt), before.map(|before| before.decibels)))
                })?);
            }
        }
        Ok(())
    }
}

/// Times the run's coder on a few signals. A coder that fails takes its time too, so the result is not looked at.
fn seconds_per_signal(WhatIfRequest { model, data, .. }: &WhatIfRequest, cancel: &Cancel) -> f64 {
    let time = |count: usize| {
        let started = Instant::now();
        let signals = data.some_held_out(count);
        learning::coder(model, &model.settings, || Ok(1.0))
            .map(|coder| coder.encode_until(signals, cancel))
            .ok();
        started.elapsed().as_secs_f64() / signals.nrows() as f64
    };
    // For a quick coder, so few signals would time only its setting up, or a wait for a core.
    let first = time(FEWEST_SIGNALS);
    if first < 5e-4 { first.min(time(8 * FEWEST_SIGNALS)) } else { first }
}

impl Service for WhatIfService {
    /// `None` means that the Train tab is hidden, so the work stops.
    type Request = Option<WhatIfRequest>;
    type Output = WhatIf;

    fn advance(&mut self, request: &Self::Request, connection: &Connection<WhatIf>) -> Result<bool> {
        let Some(request) = request else { return Ok(false) };
        let questions = Question::all(request);
        self.forget_stale(request, &questions);
        let mut in_turn = (self.turn..self.turn + questions.len()).map(|index| index % questions.len());
        let unanswered =
            in_turn.find(|&index| self.answered.iter().all(|old| old.question != questions[index]));
        self.turn = unanswered.map_or(0, |index| index + 1);
        let stale = self.answered.iter().filter(|old| old.steps != request.steps || old.effort == COARSE);
        let (question, effort, grace) = match (unanswered, stale.min_by_key(|old| old.next)) {
            (Some(index), _) => (questions[index], COARSE, GRACE_PERIOD),
            (None, None) => return Ok(false),
            (None, Some(old)) if request.is_training && Instant::now() < old.next => {
                std::thread::sleep(Duration::from_millis(10));
                return Ok(true);
            }
            // A young run's atoms change too fast for a fine curve to be worth its time.
            (None, Some(old)) if request.is_training && request.steps > 2 * old.steps => {
                (old.question, COARSE, Duration::ZERO)
            }
            (None, Some(old)) => (old.question, FINE, Duration::ZERO),
        };
        let started = Instant::now();
        self.answer(question, effort, request, &connection.cancel.after(grace))?;
        let (share, effort) = match question {
            Question::Sample => (SHARE_FOR_SAMPLE, FINE),
            // A coarse curve is too noisy to tune by, so the first fine one after a change follows sooner.
            _ if unanswered.is_some() => (SHARE_FOR_CURVES, effort),
            _ => (SHARE_FOR_CURVES / (questions.len() - 1) as f64, effort),
        };
        self.answered.retain(|old| old.question != question);
        let next = started + started.elapsed().div_f64(share);
        self.answered.push(Answered {
            question,
            settings: question.settings(request),
            steps: request.steps,
            effort,
            next,
        });
        connection.publish(self.what_if.clone());
        Ok(true)
    }
}
