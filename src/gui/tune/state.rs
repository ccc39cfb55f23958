//! The state of the Tune tab, and the requests that it sends to its worker.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::catalogue;
use crate::error::require;
use crate::jobs::{Goal, Grid, Plan, Results, SearchResult, Sweep, Varied};
use crate::learning::Limit;
use crate::settings::Settings;
use crate::worker::{Snapshot, TuningOutput, TuningRequest};

/// The most runs in a sweep from the window, which draws every run and stores them all in a scene.
const MOST_RUNS: usize = 2500;

/// What a time estimate is for: a grid, and the number of the live run that it would start from.
type RequestKey = (Grid, u64);

/// The contents of the sidebar's fields, as the user typed them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    /// Whether each run trains a new dictionary. Otherwise it only codes with the live one.
    pub retrains: bool,
    /// The one or two settings to vary, each as its key and the text of its values.
    pub axes: Vec<(String, String)>,
    pub seeds: usize,
    pub steps: usize,
    pub wanted_nonzeros: usize,
    /// The time allowed for the search for the best way to learn, in seconds.
    pub budget: usize,
}

impl Default for Form {
    fn default() -> Self {
        let axes = [("eta", "0.002:0.25:8:log"), ("mu", "10:1000:8:log")]
            .map(|(key, values)| (key.to_owned(), values.to_owned()));
        Self { retrains: false, axes: axes.to_vec(), seeds: 1, steps: 100, wanted_nonzeros: 5, budget: 10 }
    }
}

/// A change to the state of the Tune tab.
#[derive(Debug)]
pub enum Edit {
    ShowRuns(bool),
    Form(Form),
    Start,
    /// Starts the sweep of η, N and μ from Mou and Barbu (2018).
    StartPoster,
    Stop,
    Find(Goal),
    /// Follows the results that a sweep writes to this folder.
    Watch(PathBuf),
    DismissFound,
}

/// What the tuning worker is busy with. Estimating a sweep's time counts as idle.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Activity {
    #[default]
    Idle,
    Sweeping,
    Watching,
    Searching,
}

/// The sweep or the search that the Tune tab has set up, and its results so far.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TuneState {
    /// Whether the pinned runs are shown instead of the sweep.
    pub shows_runs: bool,
    pub form: Form,
    #[serde(skip)]
    pub results: Option<Arc<Results>>,
    #[serde(skip)]
    pub activity: Activity,
    #[serde(skip)]
    pub share_searched: f64,
    #[serde(skip)]
    has_been_shown: bool,
    #[serde(skip)]
    pub found: Option<SearchResult>,
    /// What the last time estimate was requested for, and the answer in seconds once it has arrived.
    #[serde(skip)]
    estimate: Option<(RequestKey, Option<Result<f64>>)>,
    /// The number of the latest request. Answers with any other number are ignored.
    #[serde(skip)]
    number: u64,
    /// A numbered request that is waiting to be sent at the end of the frame.
    #[serde(skip)]
    pub unsent: Option<(u64, TuningRequest)>,
}

impl TuneState {
    /// Replaces the state with one from a scene. The request numbers keep rising, so that a late answer to an
    /// old request is not mistaken for a new one.
    pub fn replace(&mut self, other: Self) {
        *self = Self { number: self.number, ..other };
        self.ask(TuningRequest::Idle, Activity::Idle);
    }

    /// Builds the grid that the form describes. Settings that it does not vary come from `settings`.
    pub fn grid(&self, settings: &Settings) -> Result<Grid> {
        let form = &self.form;
        let varied = self.form.axes.iter().map(|(key, values)| Varied::new(catalogue::find(key)?, values));
        let mut grid = Grid {
            settings: settings.clone(),
            varied: varied.collect::<Result<_>>()?,
            is_one_at_a_time: false,
            seeds: form.seeds,
            recoded: (!form.retrains).then_some(Grid::USUAL_SIGNALS),
            limit: form.retrains.then_some(Limit::Steps(form.steps)),
        };
        grid.choose_method();
        grid.check()?;
        require!(
            grid.runs() <= MOST_RUNS,
            "that is {} runs: for over {MOST_RUNS}, use `atomscope sweep`",
            grid.runs()
        );
        Ok(grid)
    }

    /// Returns the estimated time of the sweep in seconds, once it is known.
    pub fn estimate(&self) -> Option<&Result<f64>> {
        self.estimate.as_ref()?.1.as_ref()
    }

    fn ask(&mut self, request: TuningRequest, activity: Activity) {
        self.number += 1;
        self.unsent = Some((self.number, request));
        self.activity = activity;
        self.estimate.take_if(|(_, answer)| answer.is_none());
    }

    pub fn edit(&mut self, edit: Edit, live: Option<&Snapshot>, settings: &Settings) -> Result<()> {
        match (edit, live) {
            (Edit::ShowRuns(shows), _) => self.shows_runs = shows,
            (Edit::Form(form), _) => self.form = form,
            (Edit::DismissFound, _) => self.found = None,
            (Edit::Stop, _) => self.ask(TuningRequest::Idle, Activity::Idle),
            (Edit::Watch(path), _) => {
                self.shows_runs = false;
                self.ask(TuningRequest::Watch(path), Activity::Watching);
            }
            (_, None) => {}
            (Edit::Start, Some(live)) => {
                self.ask(TuningRequest::Run(sweep(self.grid(settings)?, live)), Activity::Sweeping)
            }
            (Edit::StartPoster, Some(live)) => {
                self.ask(TuningRequest::Run(sweep(Grid::poster(), live)), Activity::Sweeping)
            }
            (Edit::Find(goal), Some(live)) => {
                self.found = None;
                self.share_searched = 0.0;
                // The snapshot may be older than the last change of a setting.
                let plan = Plan { settings: settings.clone(), ..Plan::continuing(Arc::clone(&live.record)) };
                self.ask(TuningRequest::Find(plan, goal), Activity::Searching);
            }
        }
        Ok(())
    }

    /// Starts the default sweep the first time that the tab is shown, so that it does not open empty.
    pub fn start_if_empty(&mut self, live: &Snapshot, settings: &Settings) {
        let is_untouched =
            self.results.is_none() && self.activity == Activity::Idle && self.form == Form::default();
        if !std::mem::replace(&mut self.has_been_shown, true)
            && is_untouched
            && let Ok(grid) = self.grid(settings)
        {
            self.ask(TuningRequest::Run(sweep(grid, live)), Activity::Sweeping);
        }
    }

    /// Asks how long the form's sweep would take, if that is not known and the worker is free.
    pub fn keep_estimating(&mut self, live: &Snapshot, settings: &Settings) {
        let Ok(grid) = self.grid(settings) else { return };
        let key = (grid.clone(), live.run);
        if self.activity == Activity::Idle
            && self.estimate.as_ref().is_none_or(|(last_request, _)| *last_request != key)
        {
            self.ask(TuningRequest::Estimate(sweep(grid, live)), Activity::Idle);
            self.estimate = Some((key, None));
        }
    }

    /// Stores the worker's answer, unless it answers an earlier request.
    pub fn receive(&mut self, (number, answer): (u64, Result<TuningOutput>)) -> Result<()> {
        if number != self.number {
            return Ok(());
        }
        match (answer, &mut self.estimate) {
            (Ok(TuningOutput::Estimate(seconds)), Some((_, answer))) => *answer = Some(Ok(seconds)),
            (Err(error), Some((_, answer @ None))) => *answer = Some(Err(error)),
            (Ok(TuningOutput::Results(results)), _) => {
                if results.cells.len() == results.grid.runs() {
                    self.activity = Activity::Idle;
                }
                self.results = Some(results);
            }
            (Ok(TuningOutput::Searching(share)), _) => self.share_searched = share,
            (Ok(TuningOutput::SearchResult(found)), _) => {
                self.found = Some(found);
                self.activity = Activity::Idle;
            }
            (Ok(TuningOutput::Estimate(_)), None) => {}
            (Err(error), _) => {
                self.activity = Activity::Idle;
                return Err(error);
            }
        }
        Ok(())
    }
}

fn sweep(grid: Grid, live: &Snapshot) -> Sweep {
    let plan = Plan::continuing(Arc::clone(&live.record));
    Sweep { plan: if grid.recoded.is_some() { plan } else { plan.restarted() }, grid }
}
