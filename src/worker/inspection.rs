//! The inspection worker: traces one or two coders on one signal.

use std::sync::Arc;

use super::remembered::Remembered;
use super::{GRACE, Job, Link, unless_cancelled};
use crate::Result;
use crate::data::{Dataset, Image};
use crate::deadline::Deadline;
use crate::figures::Plot;
use crate::files::Source;
use crate::jobs::{Spot, Subject, Trace};
use crate::learning::Model;
use crate::settings::Settings;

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
pub struct InspectionJob {
    overview: Remembered<Source, Result<Arc<Overview>>>,
}

impl Job for InspectionJob {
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
        let cancel = link.cancel.after(GRACE);
        let trace = |subject: &Subject, settings: &Settings| {
            let trace = Trace::new(&request.model, settings, subject.signal.clone(), &cancel)?;
            let coefficients = trace.coefficients();
            Ok((trace, coefficients))
        };
        let traces = subject.iter().flat_map(|subject| {
            request.coders.iter().map(move |settings| unless_cancelled(|| trace(subject, settings)))
        });
        link.show(Inspection {
            number: request.number,
            traces: traces.collect::<Result<_>>()?,
            overview: overview.ok().flatten(),
            subject,
        });
        Ok(false)
    }
}
