//! What is to be compared, and when to ask the preview worker for it.

use crate::coding::{K, LAMBDA, METHOD, Method};
use crate::data::STRIDE;
use crate::experiment::Entrant;
use crate::files::{SAMPLES, Source};
use crate::gui::numbers;
use crate::gui::workbench::changed;
use crate::settings::{Settings, Spec, Value};
use crate::worker::{Panes, PreviewWish, Snapshot};

pub const MOST_PANES: usize = 4;

/// What the worker was last asked for.
struct Request {
    source: Source,
    settings: Vec<Settings>,
    run: u64,
    steps: usize,
    quietly: bool,
}

pub struct Setup {
    /// `None` is the run's first picture.
    picture: Option<Source>,
    /// Each pane's method, and whatever else differs from the run's settings.
    pub panes: Vec<Settings>,
    request: Option<Request>,
    requests_made: u64,
}

impl Default for Setup {
    fn default() -> Self {
        let panes =
            [Method::Fsa, Method::Lars, Method::Omp].map(|method| method.chosen_in(&Settings::default()));
        Self { picture: None, panes: panes.to_vec(), request: None, requests_made: 0 }
    }
}

impl Setup {
    pub fn choose_picture(&mut self, source: Option<Source>) {
        self.picture = source;
    }

    pub fn picture(&self, snapshot: &Snapshot) -> Source {
        let first = || {
            snapshot
                .previews
                .iter()
                .find(|preview| preview.thumbnail.is_some())
                .map(|preview| preview.source.clone())
        };
        self.picture.clone().or_else(first).unwrap_or(Source::Sample(SAMPLES[0]))
    }

    pub fn set(&mut self, pane: usize, spec: &Spec, value: Option<Value>) {
        // A reset must override the run's setting too, so it is chosen outright.
        if let Ok(settings) = changed(&self.panes[pane], spec, Some(value.unwrap_or(spec.default))) {
            self.panes[pane] = settings;
        }
    }

    pub fn add_pane(&mut self, method: Method) {
        self.panes.push(method.chosen_in(&Settings::default()));
    }

    pub fn remove_pane(&mut self, pane: usize) {
        self.panes.remove(pane);
    }

    /// All the settings of a pane. Its λ is matched to k unless it has one of its own.
    pub fn settings(&self, pane: usize, of_run: &Settings) -> Settings {
        let method = self.panes[pane].get(&METHOD);
        let mut shared = method
            .chosen_in(of_run)
            .only(&[method.settings().concat(), vec![&K.spec, &STRIDE.spec]].concat());
        shared.reset(&LAMBDA.spec);
        shared.overlaid(&self.panes[pane])
    }

    /// What to tell the worker, if anything has changed. `live` is `None` while the tab is hidden.
    pub fn next_wish(
        &mut self,
        live: Option<&Snapshot>,
        of_run: &Settings,
        shown: Option<&Panes>,
    ) -> Option<Option<PreviewWish>> {
        let Some(live) = live else { return self.request.take().map(|_| None) };
        let (source, settings) = (
            self.picture(live),
            Vec::from_iter((0..self.panes.len()).map(|pane| self.settings(pane, of_run))),
        );
        let same = self
            .request
            .as_ref()
            .filter(|last| last.source == source && last.settings == settings && last.run == live.run);
        // A newer dictionary waits until the panes are finished with the last, or they never would be.
        if same.is_some_and(|last| last.steps == live.steps || !self.is_answered(shown)) {
            return None;
        }
        let quietly = same.is_some();
        let entrants = settings
            .iter()
            .map(|settings| Entrant { model: live.model.clone(), settings: settings.clone() })
            .collect();
        self.request =
            Some(Request { source: source.clone(), settings, run: live.run, steps: live.steps, quietly });
        self.requests_made += 1;
        Some(Some(PreviewWish { number: self.requests_made, steps: live.steps, source, entrants, quietly }))
    }

    fn is_answered(&self, shown: Option<&Panes>) -> bool {
        shown.is_some_and(|panes| panes.number == self.requests_made && panes.is_final)
    }

    /// Whether what is shown is finished, and for the present settings.
    pub fn is_settled(&self, shown: Option<&Panes>) -> bool {
        self.is_answered(shown) || self.request.as_ref().is_some_and(|request| request.quietly)
    }

    pub fn status(&self, shown: Option<&Panes>) -> String {
        let Some(panes) = shown else { return String::new() };
        let done = panes.outcomes.iter().flatten().map(|outcome| outcome.share_done).fold(1.0, f64::min);
        let state = match (self.is_settled(shown), panes.number == self.requests_made) {
            (true, _) => "all panes finished".to_owned(),
            (false, is_current) => format!("sharpening, {:.0}%", if is_current { 100.0 * done } else { 0.0 }),
        };
        format!("Dictionary of step {} · {state}", numbers::count(panes.steps))
    }
}
