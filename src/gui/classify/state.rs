//! The state of the Classify tab, and the requests that it sends to its worker.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::classify::features::{FEATURES, MIRROR};
use crate::coding::Method;
use crate::data::{Labelled, PER_CLASS};
use crate::files::{DIGITS, Source};
use crate::gui::workbench::with_setting;
use crate::jobs::{Study, Trial};
use crate::learning::ATOMS;
use crate::settings::{Spec, Value};
use crate::worker::{ClassifyingOutput, ClassifyingRequest};

/// A change to the state of the Classify tab.
#[derive(Debug)]
pub enum Edit {
    Data(Source),
    Set(&'static Spec, Option<Value>),
    ToggleCoder(Method),
    Start,
    Stop,
    /// Shows the trial with this index.
    Trial(usize),
    /// Shows the examples in one cell of the confusion matrix, given as a true and a predicted class. `None`
    /// shows all the misclassified examples.
    Cell(Option<[usize; 2]>),
}

/// The data and the study that the Classify tab has set up, its results so far, and which of them is shown.
#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct ClassifyState {
    pub source: Source,
    pub study: Study,
    /// The index of the trial that the user picked, or `None` to show the best so far.
    trial: Option<usize>,
    /// The selected cell of the confusion matrix, as a true and a predicted class.
    pub cell: Option<[usize; 2]>,
    #[serde(skip)]
    pub results: ClassifyingOutput,
    /// Whether the worker has been sent the current study. It is not sent until the tab is visible.
    #[serde(skip)]
    is_sent: bool,
    #[serde(skip)]
    is_stopped: bool,
    /// The number of the latest request. Answers with any other number are ignored.
    #[serde(skip)]
    request_number: u64,
    /// Increases whenever data is chosen, which tells the worker to read it again.
    #[serde(skip)]
    source_number: u64,
}

impl Default for ClassifyState {
    fn default() -> Self {
        Self {
            source: Source::Sample(DIGITS),
            study: Study::default(),
            trial: None,
            cell: None,
            results: ClassifyingOutput::default(),
            is_sent: false,
            is_stopped: false,
            request_number: 0,
            source_number: 0,
        }
    }
}

impl ClassifyState {
    /// Replaces the state with one from a scene. The counters keep rising, so that a late answer to an old
    /// request is not mistaken for a new one.
    pub fn replace(&mut self, other: Self) {
        *self =
            Self { request_number: self.request_number + 1, source_number: self.source_number + 1, ..other };
    }

    pub fn data(&self) -> Option<&Labelled> {
        self.results.data.as_deref().map(|(data, _)| data)
    }

    pub fn is_running(&self) -> bool {
        self.results.stage.is_some()
    }

    /// Returns the trial to show, with its index.
    pub fn trial(&self) -> Option<(usize, &Arc<Trial>)> {
        let trials = &self.results.trials;
        let best = || {
            trials
                .iter()
                .enumerate()
                .min_by(|one, other| one.1.confusion.error().total_cmp(&other.1.confusion.error()))
        };
        self.trial.and_then(|index| Some((index, trials.get(index)?))).or_else(best)
    }

    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        let settings = &mut self.study.settings;
        let is_stop = matches!(edit, Edit::Stop);
        let is_about_view = matches!(edit, Edit::Trial(_) | Edit::Cell(_));
        match edit {
            Edit::Trial(index) => self.trial = Some(index),
            Edit::Cell(cell) => self.cell = cell,
            Edit::Stop => self.results.stage = None,
            Edit::Start => {}
            Edit::Data(source) => {
                // Settings that suited the previous data may not suit the new data, so they are reset.
                if source.path() != self.source.path() {
                    for spec in [&FEATURES.spec, &ATOMS.spec, &MIRROR.spec, &PER_CLASS.spec] {
                        settings.reset(spec);
                    }
                }
                if source.path().is_none() {
                    *settings = Study::default().settings.overlaid(settings);
                }
                self.source = source;
                self.cell = None;
                self.results.data = None;
                self.source_number += 1;
            }
            Edit::Set(spec, value) => *settings = with_setting(settings, spec, value)?,
            Edit::ToggleCoder(coder) => match self.study.coders.iter().position(|&other| other == coder) {
                Some(place) => {
                    self.study.coders.remove(place);
                }
                None => self.study.coders.push(coder),
            },
        }
        if !is_about_view {
            self.is_stopped = is_stop;
            self.is_sent = false;
            self.trial = self.trial.filter(|_| is_stop);
            self.request_number += 1;
        }
        Ok(())
    }

    /// Returns the request to send to the worker, if the study has changed or been stopped since the last one.
    pub fn next_request(&mut self, is_on_show: bool) -> Option<ClassifyingRequest> {
        if self.is_sent || !(is_on_show || self.is_stopped) {
            return None;
        }
        self.request_number += 1;
        if !self.is_stopped {
            let data = self.results.data.take();
            self.results =
                ClassifyingOutput { data, stage: Some(Default::default()), ..ClassifyingOutput::default() };
        }
        self.is_sent = true;
        let study = (!self.is_stopped).then(|| self.study.clone());
        Some(ClassifyingRequest {
            number: self.request_number,
            source: (self.source_number, self.source.clone()),
            study,
        })
    }

    /// Stores the worker's answer, unless it answers an earlier request.
    pub fn receive(&mut self, answer: ClassifyingOutput) {
        if answer.number == self.request_number {
            // If reading failed, the previous data is kept, so that the controls that could fix the failure
            // stay visible.
            self.results = ClassifyingOutput { data: answer.data.or(self.results.data.take()), ..answer };
        }
    }
}
