//! The inspection worker: traces one or two coders on one signal.

use std::sync::Arc;

use super::remembered::Remembered;
use super::{GRACE, Link, Service};
use crate::data::{Dataset, Image};
use crate::deadline::Deadline;
use crate::figures::Plot;
use crate::files::Source;
use crate::jobs::{Inspecting, Job, Spot, Subject, Trace};
use crate::learning::Model;
use crate::settings::Settings;
use crate::{Result, Watch};

const OVERVIEW_SIDE: usize = 512;

#[derive(Debug, Clone)]
pub struct InspectionRequest {
    pub number: u64,
    pub model: Model,
    pub data: Arc<Dataset>,
    /// `None` for a run on a table.
    pub source: Option<Source>,
    pub spot: Spot,
    pub coders: Vec<Settings>,
}

/// The whole of the image that a patch is picked from.
#[derive(Debug)]
pub struct Overview {
    pub image: Arc<Image>,
    /// Small, and with black at 0 and white at 1.
    pub small: Image,
}

/// All that the window shows of an inspection.
#[derive(Debug)]
pub struct Inspection {
    /// Of the request that it answers.
    pub number: u64,
    pub overview: Option<Arc<Overview>>,
    pub subject: Result<Subject>,
    /// Each with the plot of its coefficients.
    pub traces: Vec<Result<(Trace, Plot)>>,
}

impl Inspection {
    pub fn traced(&self) -> Vec<&Trace> {
        self.traces.iter().flatten().map(|(trace, _)| trace).collect()
    }

    /// The last step of the longest trace.
    pub fn last(&self) -> usize {
        self.traced().iter().map(|trace| trace.last()).max().unwrap_or(0)
    }
}

#[derive(Default)]
pub struct InspectionService {
    overview: Remembered<Source, Result<Arc<Overview>>>,
}

impl Service for InspectionService {
    type Request = InspectionRequest;
    type Shown = Inspection;

    fn advance(&mut self, request: &InspectionRequest, link: &Link<Inspection>) -> Result<bool> {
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
            job.run(&Watch::from(link.cancel.after(GRACE)))?;
            traces = job.traces;
        }
        let with_plot = |trace: Trace| {
            let coefficients = trace.coefficients();
            (trace, coefficients)
        };
        link.show(Inspection {
            number: request.number,
            traces: traces.into_iter().map(|trace| trace.map(with_plot)).collect(),
            overview: overview.ok().flatten(),
            subject,
        });
        Ok(false)
    }
}
