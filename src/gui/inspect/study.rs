//! What is inspected, and when to ask the worker for it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::coding::{METHOD, Method};
use crate::documents::{Page, Stage};
use crate::files::Source;
use crate::gui::workbench::changed;
use crate::jobs::{Plane, Spot};
use crate::settings::{Settings, Spec, Value};
use crate::worker::{InspectionRequest, Snapshot};

/// A change to the study.
#[derive(Debug)]
pub enum Edit {
    ShowPlane(bool),
    Spot(Spot),
    /// `None` is back to the default.
    InCoder(usize, &'static Spec, Option<Value>),
    Race(bool),
    /// To this step, and whether it then plays on.
    Go(usize, bool),
    LeaveOut(usize),
    Plane(Plane),
    InPlane(&'static Spec, Option<Value>),
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Study {
    pub shows_plane: bool,
    pub spot: Spot,
    /// One or two: each one's method, and whatever else differs from the run's settings.
    #[serde(deserialize_with = "crate::catalogue::list_of_settings")]
    pub coders: Vec<Settings>,
    /// `None` is the end, however many steps that takes.
    pub step: Option<usize>,
    /// Atoms that are switched off in the sum.
    pub left_out: Vec<usize>,
    pub plane: Plane,
    #[serde(skip)]
    pub is_playing: bool,
    #[serde(skip)]
    asked: Option<InspectionRequest>,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            shows_plane: false,
            spot: Spot::default(),
            coders: vec![Method::Smo.chosen_in(&Settings::default())],
            step: None,
            left_out: Vec::new(),
            plane: Plane::default(),
            is_playing: false,
            asked: None,
        }
    }
}

impl Study {
    pub fn of_page(page: &Page) -> Self {
        let usual = Self::default();
        Self {
            shows_plane: page.show == Stage::Plane,
            spot: page.patch.map_or(usual.spot, Spot::Point),
            coders: if page.show == Stage::Inspect && !page.coders.is_empty() {
                page.coders.clone()
            } else {
                usual.coders
            },
            step: page.solver_step,
            plane: page.plane.clone(),
            ..Self::default()
        }
    }

    /// Takes on another's state. The count of requests goes on, so that no old answer passes for a new one.
    pub fn replace(&mut self, other: Self) {
        *self = Self { asked: self.asked.take(), ..other };
    }

    /// For when the last answer has been thrown away.
    pub fn ask_again(&mut self) {
        self.asked.iter_mut().for_each(|asked| asked.coders.clear());
    }

    /// `last` is the last step of what is on show.
    pub fn edit(&mut self, edit: Edit, last: usize) -> crate::Result<()> {
        match edit {
            Edit::ShowPlane(shows) => (self.shows_plane, self.is_playing) = (shows, false),
            Edit::Spot(spot) => (self.spot, self.left_out, self.shows_plane) = (spot, Vec::new(), false),
            // Removed in the same frame.
            Edit::InCoder(coder, ..) if coder >= self.coders.len() => {}
            Edit::InCoder(coder, spec, value) => {
                // A reset must override the run's setting too, so the default is chosen outright.
                self.coders[coder] = changed(&self.coders[coder], spec, value.or(Some(spec.default)))?;
                self.left_out.clear();
            }
            Edit::Race(is_racing) => {
                let rival =
                    if self.coders[0].get(&METHOD) == Method::Fsa { Method::Lars } else { Method::Fsa };
                self.coders.resize(1 + usize::from(is_racing), rival.chosen_in(&Settings::default()));
            }
            Edit::Go(step, plays) => {
                (self.step, self.is_playing) = (Some(step).filter(|&step| step < last), plays && step < last)
            }
            Edit::LeaveOut(atom) if self.left_out.contains(&atom) => {
                self.left_out.retain(|&other| other != atom)
            }
            Edit::LeaveOut(atom) => self.left_out.push(atom),
            Edit::Plane(plane) => self.plane = plane,
            Edit::InPlane(spec, value) => self.plane.settings = changed(&self.plane.settings, spec, value)?,
        }
        Ok(())
    }

    pub fn step_within(&self, last: usize) -> usize {
        self.step.map_or(last, |step| step.min(last))
    }

    /// All the settings of a coder.
    pub fn settings(&self, coder: usize, of_run: &Settings) -> Settings {
        let (own, method) = (&self.coders[coder], self.coders[coder].get(&METHOD));
        method.chosen_in(of_run).only(&method.settings().concat()).overlaid(own)
    }

    /// What to tell the worker, if anything has changed.
    pub fn next_request(
        &mut self,
        live: &Snapshot,
        of_run: &Settings,
        image: Source,
    ) -> Option<InspectionRequest> {
        let request = InspectionRequest {
            number: self.asked.as_ref().map_or(0, |asked| asked.number + 1),
            model: live.model().clone(),
            data: Arc::clone(&live.data),
            source: live.model().shape.map(|_| image),
            spot: self.spot,
            coders: (0..self.coders.len()).map(|coder| self.settings(coder, of_run)).collect(),
        };
        let is_same = |asked: &InspectionRequest| {
            let has_same_model = Arc::ptr_eq(&asked.model.dictionary, &request.model.dictionary)
                && asked.model.encoder.is_some() == request.model.encoder.is_some();
            has_same_model
                && (&asked.source, asked.spot, &asked.coders)
                    == (&request.source, request.spot, &request.coders)
        };
        (!self.asked.as_ref().is_some_and(is_same)).then(|| self.asked.insert(request).clone())
    }
}
