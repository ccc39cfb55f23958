//! What the Classify tab asks for and has been told, and its traffic with the worker.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::classify::features::{FEATURES, MIRROR};
use crate::coding::Method;
use crate::data::{Labelled, PER_CLASS};
use crate::files::{DIGITS, Source};
use crate::gui::workbench::changed;
use crate::jobs::{Study, Trial};
use crate::learning::ATOMS;
use crate::settings::{Spec, Value};
use crate::worker::{Classified, ClassifyingRequest};

#[derive(Debug)]
pub enum Edit {
    Data(Source),
    Set(&'static Spec, Option<Value>),
    ToggleCoder(Method),
    Start,
    Stop,
    Trial(usize),
    /// A true class and an answer; `None` is all the mistakes.
    Cell(Option<[usize; 2]>),
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Bench {
    pub source: Source,
    pub study: Study,
    /// Unless it is the best so far.
    trial: Option<usize>,
    pub cell: Option<[usize; 2]>,
    #[serde(skip)]
    pub classified: Classified,
    /// Whether the worker has the study as it now is. It is not told until the tab is on show.
    #[serde(skip)]
    is_sent: bool,
    #[serde(skip)]
    is_stopped: bool,
    /// How many requests there have been, and how many sources.
    #[serde(skip)]
    counts: [u64; 2],
}

impl Default for Bench {
    fn default() -> Self {
        Self {
            source: Source::Sample(DIGITS),
            study: Study::default(),
            trial: None,
            cell: None,
            classified: Classified::default(),
            is_sent: false,
            is_stopped: false,
            counts: [0; 2],
        }
    }
}

impl Bench {
    /// Takes on a scene's state. The counts go on, so that no old answer passes for a new one.
    pub fn replace(&mut self, other: Self) {
        *self = Self { counts: self.counts.map(|count| count + 1), ..other };
    }

    pub fn data(&self) -> Option<&Labelled> {
        self.classified.data.as_deref().map(|(data, _)| data)
    }

    pub fn is_running(&self) -> bool {
        self.classified.stage.is_some()
    }

    /// The one on show, and its place.
    pub fn trial(&self) -> Option<(usize, &Arc<Trial>)> {
        let trials = &self.classified.trials;
        let best = || {
            trials
                .iter()
                .enumerate()
                .min_by(|one, other| one.1.confusion.error().total_cmp(&other.1.confusion.error()))
        };
        self.trial.and_then(|index| Some((index, trials.get(index)?))).or_else(best)
    }

    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        let (settings, is_stop) = (&mut self.study.settings, matches!(edit, Edit::Stop));
        let is_about_view = matches!(edit, Edit::Trial(_) | Edit::Cell(_));
        match edit {
            Edit::Trial(index) => self.trial = Some(index),
            Edit::Cell(cell) => self.cell = cell,
            Edit::Stop => self.classified.stage = None,
            Edit::Start => {}
            Edit::Data(source) => {
                // What suited the last data may not suit this.
                if source.path() != self.source.path() {
                    [&FEATURES.spec, &ATOMS.spec, &MIRROR.spec, &PER_CLASS.spec]
                        .into_iter()
                        .for_each(|spec| settings.reset(spec));
                }
                if source.path().is_none() {
                    *settings = Study::default().settings.overlaid(settings);
                }
                (self.source, self.cell, self.classified.data) = (source, None, None);
                self.counts[1] += 1;
            }
            Edit::Set(spec, value) => *settings = changed(settings, spec, value)?,
            Edit::ToggleCoder(coder) => match self.study.coders.iter().position(|&other| other == coder) {
                Some(place) => drop(self.study.coders.remove(place)),
                None => self.study.coders.push(coder),
            },
        }
        if !is_about_view {
            (self.is_stopped, self.is_sent, self.trial) = (is_stop, false, self.trial.filter(|_| is_stop));
            self.counts[0] += 1;
        }
        Ok(())
    }

    /// What the worker has yet to be told.
    pub fn next_request(&mut self, is_on_show: bool) -> Option<ClassifyingRequest> {
        if self.is_sent || !(is_on_show || self.is_stopped) {
            return None;
        }
        self.counts[0] += 1;
        if !self.is_stopped {
            let data = self.classified.data.take();
            self.classified = Classified { data, stage: Some(Default::default()), ..Classified::default() };
        }
        self.is_sent = true;
        let study = (!self.is_stopped).then(|| self.study.clone());
        Some(ClassifyingRequest {
            number: self.counts[0],
            source: (self.counts[1], self.source.clone()),
            study,
        })
    }

    /// Takes in the worker's answer, unless it is to an earlier request.
    pub fn take(&mut self, answer: Classified) {
        if answer.number == self.counts[0] {
            // The last data stays, and with it the controls that could mend a failure.
            self.classified = Classified { data: answer.data.or(self.classified.data.take()), ..answer };
        }
    }
}
