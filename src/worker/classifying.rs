//! The worker behind the Classify tab. It reads a labelled data set and runs the trials of a study one by one.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{Connection, Service, unless_cancelled};
use crate::data::Labelled;
use crate::files::{self, Source};
use crate::jobs::{Study, Trial};
use crate::settings::Settings;
use crate::{Error, Result, Watch};

/// The shortest time between two reports of progress, since each one makes the window repaint.
const REPORT_INTERVAL: Duration = Duration::from_millis(150);

/// What the Classify tab asks its worker to do.
#[derive(Debug, Clone)]
pub struct ClassifyingRequest {
    /// Identifies the request. When the number changes, the worker drops its trials and starts again.
    pub number: u64,
    /// The labelled data, with a number that changes whenever the data must be read again.
    pub source: (u64, Source),
    /// The study to run, or `None` to stop.
    pub study: Option<Study>,
}

/// A labelled data set, split into training and test parts, with the warnings that reading it gave.
type LoadedData = (Labelled, Vec<String>);

/// The results of a study so far.
#[derive(Debug, Clone, Default)]
pub struct ClassifyingOutput {
    /// The number of the request that this answers.
    pub number: u64,
    pub data: Option<Arc<LoadedData>>,
    /// The trials that have finished, in the order in which they ran.
    pub trials: Vec<Arc<Trial>>,
    pub trials_planned: usize,
    /// The name of the current stage and the fraction of it that is done, or `None` if the study is not
    /// running.
    pub stage: Option<(String, f64)>,
    pub failure: Option<Error>,
}

/// The state that the classifying worker keeps between requests.
#[derive(Default)]
pub struct ClassifyingService {
    /// The data that was last read, keyed by its source's number and the settings that shaped it, so that a
    /// change of classifier does not read it again.
    read: Option<((u64, Settings), Arc<LoadedData>)>,
    output: ClassifyingOutput,
}

impl Service for ClassifyingService {
    type Request = ClassifyingRequest;
    type Output = ClassifyingOutput;

    fn advance(&mut self, request: &Self::Request, connection: &Connection<Self::Output>) -> Result<bool> {
        let Some(study) = &request.study else { return Ok(false) };
        if self.output.number != request.number {
            self.output = ClassifyingOutput { number: request.number, ..ClassifyingOutput::default() };
        }
        let so_far = self.output.clone();
        let last_report = Mutex::new(Instant::now());
        let watch = Watch::new(connection.cancel.clone(), |stage, share| {
            if let Some(mut last) =
                last_report.try_lock().ok().filter(|last| last.elapsed() >= REPORT_INTERVAL)
            {
                *last = Instant::now();
                connection
                    .publish(ClassifyingOutput { stage: Some((stage.to_owned(), share)), ..so_far.clone() });
            }
        });
        self.output.failure = unless_cancelled(|| self.step(&request.source, study, &watch))?.err();
        let has_more_work =
            self.output.failure.is_none() && self.output.trials.len() < self.output.trials_planned;
        connection.publish(ClassifyingOutput {
            stage: has_more_work.then(|| ("Starting the next trial".to_owned(), 0.0)),
            ..self.output.clone()
        });
        Ok(has_more_work)
    }
}

impl ClassifyingService {
    /// Reads the data if this study does not have it yet, and otherwise runs the next trial.
    fn step(&mut self, (number, source): &(u64, Source), study: &Study, watch: &Watch<'_>) -> Result<()> {
        let Some(data) = &self.output.data else {
            let key = (*number, study.settings.only(&Labelled::shaping_settings()));
            self.read.take_if(|(known, _)| *known != key);
            if self.read.is_none() {
                let (data, warnings) = files::read_labelled(source, &key.1, watch)?;
                let data = data.split(&key.1).map_err(|error| source.blame(error))?;
                self.read = Some((key, Arc::new((data, warnings))));
            }
            let (_, data) = self.read.as_ref().expect("just read");
            self.output.data = Some(Arc::clone(data));
            self.output.trials_planned = study.recipes(&data.0)?.len();
            return Ok(());
        };
        if let Some(recipe) = study.recipes(&data.0)?.get(self.output.trials.len()) {
            self.output.trials.push(Arc::new(Study::run(recipe, &data.0, watch)?));
        }
        Ok(())
    }
}
