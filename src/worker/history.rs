//! A run's curves and the marks on them, in bounded memory.

use std::time::{Duration, Instant};

use crate::experiment::Measurement;
use crate::settings::{Spec, Value};

const MOST_POINTS: usize = 1200;
const MOST_MARKS: usize = 200;
/// Changes to one setting that come closer together than this are one drag, and get one mark.
const ONE_DRAG: Duration = Duration::from_millis(700);

/// A setting that was changed in mid-run.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub step: usize,
    pub spec: &'static Spec,
    pub from: Value,
    pub to: Value,
    last_moved: Instant,
}

#[derive(Debug, Clone, Default)]
pub struct History {
    /// Each with the seconds of training before it.
    pub points: Vec<(f64, Measurement)>,
    pub marks: Vec<Mark>,
}

impl History {
    pub fn add(&mut self, seconds: f64, measurement: Measurement) {
        // While paused, only where a drag began and where it is now are worth keeping.
        if self.points.last_chunk::<2>().is_some_and(|[(_, earlier), _]| earlier.step == measurement.step) {
            self.points.pop();
        }
        self.points.push((seconds, measurement));
        if self.points.len() > MOST_POINTS {
            // The older two thirds keep a point for every so many steps.
            let older = 2 * MOST_POINTS / 3;
            let spacing = (self.points[older].1.step - self.points[0].1.step) / (older / 2) + 1;
            let recent = self.points.split_off(older);
            self.points.dedup_by_key(|(_, point)| point.step / spacing);
            self.points.extend(recent);
        }
    }

    pub fn mark(&mut self, step: usize, spec: &'static Spec, from: Value, to: Value) {
        let last_moved = Instant::now();
        match self.marks.last_mut() {
            Some(last)
                if last.spec == spec && (last.step == step || last_moved - last.last_moved < ONE_DRAG) =>
            {
                *last = Mark { to, last_moved, ..*last };
            }
            _ => self.marks.push(Mark { step, spec, from, to, last_moved }),
        }
        if self.marks.len() > MOST_MARKS {
            self.marks.remove(0);
        }
    }
}
