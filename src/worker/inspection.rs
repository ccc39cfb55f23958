//! The inspection worker: traces one or two coders on one signal.

use std::sync::Arc;

use super::remembered::Remembered;
use super::{GRACE, Job, Link, unless_cancelled};
use crate::Result;
use crate::data::{Dataset, Picture};
use crate::experiment::{Spot, Subject, Trace};
use crate::files::Source;
use crate::files::figure::Plot;
use crate::learning::Model;
use crate::settings::Settings;

const OVERVIEW_SIDE: usize = 512;

#[derive(Debug, Clone)]
pub struct InspectionWish {
    pub number: u64,
    pub model: Model,
    pub data: Arc<Dataset>,
    /// `None` for a run on a table.
    pub source: Option<Source>,
    pub spot: Spot,
    pub coders: Vec<Settings>,
}

/// The whole of the picture that a patch is picked from.
#[derive(Debug)]
pub struct Overview {
    pub picture: Arc<Picture>,
    /// Small, and with black at 0 and white at 1.
    pub small: Picture,
}

/// All that the window shows of an inspection.
#[derive(Debug)]
pub struct Inspection {
    /// Of the wish that it answers.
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
    type Wish = InspectionWish;
    type Shown = Inspection;

    fn advance(&mut self, wish: &InspectionWish, link: &Link<Inspection>) -> Result<bool> {
        let read = |source: &Source| {
            source
                .open_picture()
                .map(|picture| Arc::new(Overview { small: picture.overview(OVERVIEW_SIDE), picture }))
        };
        let overview =
            wish.source.as_ref().map(|source| self.overview.get(source.clone(), || read(source))).transpose();
        let subject = overview.clone().and_then(|overview| {
            Subject::at(
                wish.spot,
                overview.as_ref().map(|overview| &overview.picture),
                &wish.model,
                &wish.data,
            )
        });
        let cancel = link.cancel.after(GRACE);
        let trace = |subject: &Subject, settings: &Settings| {
            let trace = Trace::new(&wish.model, settings, subject.signal.clone(), &cancel)?;
            let coefficients = trace.coefficients();
            Ok((trace, coefficients))
        };
        let traces = subject.iter().flat_map(|subject| {
            wish.coders.iter().map(move |settings| unless_cancelled(|| trace(subject, settings)))
        });
        link.show(Inspection {
            number: wish.number,
            traces: traces.collect::<Result<_>>()?,
            overview: overview.ok().flatten(),
            subject,
        });
        Ok(false)
    }
}
