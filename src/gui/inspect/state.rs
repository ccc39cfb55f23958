//! The state of the Inspect tab, and the requests that it sends to its worker.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::coding::{METHOD, Method};
use crate::documents::{Page, Stage};
use crate::files::Source;
use crate::gui::workbench::with_setting;
use crate::jobs::{Plane, SignalLocation};
use crate::settings::{Settings, Spec, Value};
use crate::worker::{InspectionRequest, Snapshot};

/// A change to the state of the Inspect tab.
#[derive(Debug)]
pub enum Edit {
    ShowPlane(bool),
    SignalLocation(SignalLocation),
    /// Changes a setting of the coder with this index. `None` resets it to its default.
    InCoder(usize, &'static Spec, Option<Value>),
    /// Adds or removes a second coder, which is stepped beside the first.
    Race(bool),
    /// Goes to this step, and plays on from there if the flag is set.
    Go(usize, bool),
    /// Switches this atom off in the sum, or back on.
    LeaveOut(usize),
    Plane(Plane),
    InPlane(&'static Spec, Option<Value>),
}

/// What the Inspect tab shows: which signal, which coders, and which of their steps.
#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct InspectState {
    /// Whether the two-atom example is shown instead of a trace.
    pub shows_plane: bool,
    pub spot: SignalLocation,
    /// The one or two coders, each as its method and any settings that differ from the live run's.
    #[serde(deserialize_with = "crate::catalogue::list_of_settings")]
    pub coders: Vec<Settings>,
    /// The step that is shown, or `None` for the last one, however many there are.
    pub step: Option<usize>,
    /// Atoms that are switched off in the sum.
    pub left_out: Vec<usize>,
    pub plane: Plane,
    #[serde(skip)]
    pub is_playing: bool,
    /// The last request that was sent, so that the same one is not sent twice.
    #[serde(skip)]
    last_request: Option<InspectionRequest>,
}

impl Default for InspectState {
    fn default() -> Self {
        Self {
            shows_plane: false,
            spot: SignalLocation::default(),
            coders: vec![Method::Smo.chosen_in(&Settings::default())],
            step: None,
            left_out: Vec::new(),
            plane: Plane::default(),
            is_playing: false,
            last_request: None,
        }
    }
}

impl InspectState {
    /// Returns the state that a lesson's page asks for.
    pub fn of_page(page: &Page) -> Self {
        let usual = Self::default();
        Self {
            shows_plane: page.show == Stage::Plane,
            spot: page.patch.map_or(usual.spot, SignalLocation::Point),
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

    /// Replaces the state with one from a scene or a lesson. The request numbers keep rising, so that a late
    /// answer to an old request is not mistaken for a new one.
    pub fn replace(&mut self, other: Self) {
        *self = Self { last_request: self.last_request.take(), ..other };
    }

    /// Makes the next request be sent even if nothing has changed, for when the last answer has been discarded.
    pub fn ask_again(&mut self) {
        if let Some(last_request) = &mut self.last_request {
            last_request.coders.clear();
        }
    }

    /// Applies `edit`. `last` is the last step of the traces that are shown.
    pub fn edit(&mut self, edit: Edit, last: usize) -> Result<()> {
        match edit {
            Edit::ShowPlane(shows) => {
                self.shows_plane = shows;
                self.is_playing = false;
            }
            Edit::SignalLocation(spot) => {
                self.spot = spot;
                self.left_out = Vec::new();
                self.shows_plane = false;
            }
            // The coder was removed earlier in the same frame.
            Edit::InCoder(coder, ..) if coder >= self.coders.len() => {}
            Edit::InCoder(coder, spec, value) => {
                // A reset stores the default explicitly, because a coder would otherwise inherit the run's
                // value.
                self.coders[coder] = with_setting(&self.coders[coder], spec, value.or(Some(spec.default)))?;
                self.left_out.clear();
            }
            Edit::Race(is_racing) => {
                let rival =
                    if self.coders[0].get(&METHOD) == Method::Fsa { Method::Lars } else { Method::Fsa };
                self.coders.resize(1 + usize::from(is_racing), rival.chosen_in(&Settings::default()));
            }
            Edit::Go(step, plays) => {
                self.step = Some(step).filter(|&step| step < last);
                self.is_playing = plays && step < last;
            }
            Edit::LeaveOut(atom) if self.left_out.contains(&atom) => {
                self.left_out.retain(|&other| other != atom)
            }
            Edit::LeaveOut(atom) => self.left_out.push(atom),
            Edit::Plane(plane) => self.plane = plane,
            Edit::InPlane(spec, value) => {
                self.plane.settings = with_setting(&self.plane.settings, spec, value)?
            }
        }
        Ok(())
    }

    pub fn step_within(&self, last: usize) -> usize {
        self.step.map_or(last, |step| step.min(last))
    }

    /// Returns a coder's complete settings, which are its own on top of the run's.
    pub fn settings(&self, coder: usize, of_run: &Settings) -> Settings {
        let own = &self.coders[coder];
        let method = self.coders[coder].get(&METHOD);
        method.chosen_in(of_run).only(&method.settings().concat()).overlaid(own)
    }

    /// Returns the request to send to the worker, or `None` if nothing has changed.
    pub fn next_request(
        &mut self,
        live: &Snapshot,
        of_run: &Settings,
        image: Source,
    ) -> Option<InspectionRequest> {
        let request = InspectionRequest {
            number: self.last_request.as_ref().map_or(0, |last_request| last_request.number + 1),
            model: live.model().clone(),
            data: Arc::clone(&live.data),
            source: live.model().shape.map(|_| image),
            spot: self.spot,
            coders: (0..self.coders.len()).map(|coder| self.settings(coder, of_run)).collect(),
        };
        let is_same = |last_request: &InspectionRequest| {
            let has_same_model = Arc::ptr_eq(&last_request.model.dictionary, &request.model.dictionary)
                && last_request.model.encoder.is_some() == request.model.encoder.is_some();
            has_same_model
                && (&last_request.source, last_request.spot, &last_request.coders)
                    == (&request.source, request.spot, &request.coders)
        };
        if self.last_request.as_ref().is_some_and(is_same) {
            return None;
        }
        self.last_request = Some(request.clone());
        Some(request)
    }
}
