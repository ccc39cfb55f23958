//! Keeping the worker that tries other settings up to date with the live run.

use std::sync::Arc;

use super::{Tab, Workbench};
use crate::coding::METHOD;
use crate::gui::compare::own_images;
use crate::gui::control::{Controls, Owner};
use crate::worker::{Snapshot, WhatIf, WhatIfRequest};

impl Workbench {
    /// Returns what other settings would give, if anything is known of that for the run on show.
    pub fn what_if(&self) -> Option<&WhatIf> {
        let is_of_run = self.snapshot.as_ref().is_some_and(|snapshot| snapshot.run == self.what_if.run);
        is_of_run.then_some(&self.what_if)
    }

    /// Sends the worker the run as it stands. Only a change of settings cancels its work, and newer atoms do not.
    pub(super) fn ask_what_if(&mut self) {
        let live = self.snapshot.as_ref().filter(|_| self.tab == Tab::Train);
        let request = live.map(|live| self.what_if_request(live));
        match (&self.last_what_if_request, &request) {
            (None, None) => {}
            (Some(old), Some(new)) if old.is_like(new) => {
                if (old.steps, old.is_training, &old.sliders) != (new.steps, new.is_training, &new.sliders) {
                    self.what_if_worker.update(request.clone());
                }
            }
            _ => self.what_if_worker.request(request.clone()),
        }
        self.last_what_if_request = request;
    }

    fn what_if_request(&self, live: &Snapshot) -> WhatIfRequest {
        let settings = &live.model().settings;
        let controls = Controls { settings, snapshot: Some(live), owner: Owner::Run };
        let [main, _] = settings.get(&METHOD).settings();
        WhatIfRequest {
            run: live.run,
            steps: live.steps(),
            model: live.model().clone(),
            data: Arc::clone(&live.data),
            previous: live.record.past.history.previous_settings(settings).cloned(),
            sliders: main.into_iter().filter_map(|spec| Some((spec, controls.span(spec)?))).collect(),
            source: own_images(live).next(),
            // A sweep is timed, so it is given the same consideration as training.
            is_training: (self.request.playing && live.failure.is_none()) || self.is_held,
        }
    }
}
