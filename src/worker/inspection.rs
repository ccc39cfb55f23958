//! The worker behind the Inspect tab. It records every step of one or two coders on one signal.

use std::sync::Arc;

use super::cache::Cache;
use super::{Connection, GRACE_PERIOD, Service};
use crate::data::{Dataset, Image};
use crate::deadline::Deadline;
use crate::figures::Plot;
use crate::files::Source;
use crate::jobs::{Inspecting, Job, SignalLocation, Subject, Trace};
use crate::learning::Model;
use crate::settings::Settings;
use crate::{Result, Watch};

/// The longest side, in pixels, of the reduced image on which the user picks a patch.
const OVERVIEW_SIDE: usize = 512;

/// What the Inspect tab asks its worker to trace.
#[derive(Debug, Clone)]
pub struct InspectionRequest {
    pub number: u64,
    pub model: Model,
    pub data: Arc<Dataset>,
    /// The image or long signal to take a patch from, or `None` if the run learns from a table.
    pub source: Option<Source>,
    pub spot: SignalLocation,
    /// The settings of each coder to trace.
    pub coders: Vec<Settings>,
}

/// The whole of the image that a patch is picked from.
#[derive(Debug)]
pub struct Overview {
    pub image: Arc<Image>,
    /// A reduced copy for display, scaled so that black is 0 and white is 1.
    pub small: Image,
}

/// The inspected signal, and the trace of each coder on it.
#[derive(Debug)]
pub struct Inspection {
    /// The number of the request that this answers.
    pub number: u64,
    pub overview: Option<Arc<Overview>>,
    pub subject: Result<Subject>,
    /// Each coder's trace, with a plot of its coefficients against the step.
    pub traces: Vec<Result<(Trace, Plot)>>,
}

impl Inspection {
    /// Returns the traces of the coders that did not fail.
    pub fn traced(&self) -> Vec<&Trace> {
        self.traces.iter().flatten().map(|(trace, _)| trace).collect()
    }

    /// Returns the last step of the longest trace.
    pub fn last(&self) -> usize {
        self.traced().iter().map(|trace| trace.last()).max().unwrap_or(0)
    }
}

/// The state of the inspection worker. It caches the image, so that picking another patch reads no file.
#[derive(Default)]
pub struct InspectionService {
    overview: Cache<Source, Result<Arc<Overview>>>,
}

impl Service for InspectionService {
    type Request = InspectionRequest;
    type Output = Inspection;

    fn advance(&mut self, request: &InspectionRequest, connection: &Connection<Inspection>) -> Result<bool> {
        let read = |source: &Source| {
            source
                .open_picture()
                .map(|image| Arc::new(Overview { small: image.overview(OVERVIEW_SIDE), image }))
        };
        let overview = request
            .source
            .as_ref()
            .map(|source| self.overview.get(source.clone(), || read(source)))
            .transpose();
        let subject = overview.clone().and_then(|overview| {
            Subject::at(
                request.spot,
                overview.as_ref().map(|overview| &overview.image),
                &request.model,
                &request.data,
            )
        });
        let mut traces = Vec::new();
        if let Ok(subject) = &subject {
            let mut job = Inspecting::new(&request.model, &request.coders, &subject.signal);
            job.run(&Watch::from(connection.cancel.after(GRACE_PERIOD)))?;
            traces = job.traces;
        }
        let with_plot = |trace: Trace| {
            let coefficients = trace.coefficients();
            (trace, coefficients)
        };
        connection.publish(Inspection {
            number: request.number,
            traces: traces.into_iter().map(|trace| trace.map(with_plot)).collect(),
            overview: overview.ok().flatten(),
            subject,
        });
        Ok(false)
    }
}
