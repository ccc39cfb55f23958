//! A run's learning curves, and the marks that show where a setting changed. Both are kept in bounded memory.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Measurement;
use crate::coding::{METHOD, Score};
use crate::settings::{Settings, Spec, Value};
use crate::{Error, catalogue};

const MOST_POINTS: usize = 1200;
const MOST_MARKS: usize = 200;
/// Changes to one setting that are closer together than this count as one drag of a slider, and share one mark.
const ONE_DRAG: Duration = Duration::from_millis(700);

/// A setting that was changed in mid-run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mark {
    /// The step at which the setting changed.
    pub step: usize,
    /// The setting's name and old value, such as `λ 1.1`.
    from: String,
    /// The setting's new value, such as `0.5`.
    to: String,
    /// The scores of the held-out signals with the old settings and with the new, both on the same atoms. It is `None`
    /// if the change does not act on the coder, or if either of them could not be scored.
    #[serde(default)]
    pub scores: Option<[Score; 2]>,
    /// Whether the marks before this one at the same step are part of the same change, and so of its effect.
    #[serde(default)]
    pub is_joint: bool,
    /// Whether the run diverged with the new settings.
    #[serde(default)]
    pub has_diverged: bool,
    /// The settings before the change, and the seconds of training before it. They are not stored in a scene.
    #[serde(skip)]
    pub(super) before: Option<(Settings, f64)>,
    /// Which setting changed and when, for as long as a further change could belong to the same drag.
    #[serde(skip)]
    last_moved: Option<(&'static Spec, Instant)>,
}

impl Mark {
    /// The change in words, such as `λ 1.1 → 0.5`.
    pub fn label(&self) -> String {
        format!("{} → {}", self.from, self.to)
    }
}

/// The measurements and marks of a run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LearningCurves {
    /// The measurements in order, each with the seconds of training that came before it.
    pub points: Vec<(f64, Measurement)>,
    /// The changes of settings, in order.
    pub marks: Vec<Mark>,
}

impl LearningCurves {
    /// The plots follow this many seconds of training, unless the whole run is asked for.
    pub const RECENT_SECONDS: f64 = 15.0;

    /// The settings before the last change, if the coder is the same in them as in `now` and only its settings differ.
    pub fn previous_settings(&self, now: &Settings) -> Option<&Settings> {
        let (before, _) = self.marks.last()?.before.as_ref()?;
        let method = now.get(&METHOD);
        let differs = !before.differences(now, &method.settings().concat()).is_empty();
        (differs && before.get(&METHOD) == method).then_some(before)
    }

    pub(super) fn add(&mut self, seconds: f64, measurement: Measurement) {
        // Dragging a slider while the run is paused measures one step many times. Only the first and the latest of
        // those measurements are kept.
        if self.points.last_chunk::<2>().is_some_and(|[(_, earlier), _]| earlier.step == measurement.step) {
            self.points.pop();
        }
        self.points.push((seconds, measurement));
        if self.points.len() > MOST_POINTS {
            // Thin the older two thirds to evenly spaced steps, and keep every recent point.
            let older = 2 * MOST_POINTS / 3;
            let spacing = (self.points[older].1.step - self.points[0].1.step) / (older / 2) + 1;
            let recent = self.points.split_off(older);
            self.points.dedup_by_key(|(_, point)| point.step / spacing);
            self.points.extend(recent);
        }
    }

    /// Records that `spec` changed. `before` holds all the old settings, and the seconds of training so far.
    pub(super) fn mark(
        &mut self,
        step: usize,
        spec: &'static Spec,
        [from, to]: [Value; 2],
        before: (Settings, f64),
    ) {
        let (from, to) = (catalogue::named_label(spec, from), catalogue::label(spec, to));
        let is_same_drag = |last: &mut Mark| {
            last.last_moved.is_some_and(|(moved, then)| {
                moved == spec && (last.step == step || then.elapsed() < ONE_DRAG)
            })
        };
        let mark = Mark {
            step,
            from,
            to,
            scores: None,
            is_joint: false,
            has_diverged: false,
            before: Some(before),
            last_moved: Some((spec, Instant::now())),
        };
        let mark = match self.marks.pop_if(is_same_drag) {
            Some(Mark { step, from, before, .. }) => Mark { step, from, before, ..mark },
            None => mark,
        };
        self.marks.push(mark);
        if self.marks.len() > MOST_MARKS {
            self.marks.remove(0);
        }
    }

    /// Passes an `error` on, and notes on the last mark if it is a divergence that followed at once.
    pub(super) fn note(&mut self, error: impl Into<Error>) -> Error {
        let error = error.into();
        if let (Error::Diverged { .. }, Some(mark)) = (&error, self.marks.last_mut())
            && mark.last_moved.is_some_and(|(_, then)| then.elapsed() < 2 * ONE_DRAG)
        {
            mark.has_diverged = true;
        }
        error
    }

    /// Keeps the next change from counting as part of the last one's drag.
    pub(super) fn end_drag(&mut self) {
        if let Some(mark) = self.marks.last_mut() {
            mark.last_moved = None;
        }
    }
}
