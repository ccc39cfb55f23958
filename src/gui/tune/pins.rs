//! Runs that the user has put aside, to compare and to go back to.

use std::sync::Arc;

use crate::catalogue;
use crate::jobs::{Measurement, Record};
use crate::settings::Spec;

/// A named copy of a run, as it was when the user pinned it.
#[derive(Debug, Clone)]
pub struct Pin {
    pub name: String,
    pub record: Arc<Record>,
}

impl Pin {
    pub fn measurement(&self) -> Option<&Measurement> {
        self.record.past.history.points.last().map(|(_, measurement)| measurement)
    }
}

/// A change to the list of pinned runs.
#[derive(Debug)]
pub enum Edit {
    Rename(usize, String),
    Delete(usize),
    Undelete,
}

/// The pinned runs, and the deleted ones that can still be brought back.
#[derive(Default)]
pub struct Pins {
    pub all: Vec<Pin>,
    /// The deleted pins with their former positions, in the order in which they were deleted.
    pub deleted: Vec<(usize, Pin)>,
}

impl Pins {
    /// Pins a copy of `record` under the first free name, and returns that name.
    pub fn add(&mut self, record: &Record) -> &str {
        let is_free = |name: &String| {
            self.all.iter().chain(self.deleted.iter().map(|(_, pin)| pin)).all(|pin| pin.name != *name)
        };
        let name =
            (1..).map(|number| format!("Run {number}")).find(is_free).expect("there is no last number");
        &self.all.push_mut(Pin { name, record: Arc::new(record.without_checkpoints()) }).name
    }

    pub fn edit(&mut self, edit: Edit) {
        match edit {
            Edit::Rename(index, name) => {
                if let Some(pin) = self.all.get_mut(index) {
                    pin.name = name;
                }
            }
            Edit::Delete(index) if index < self.all.len() => {
                self.deleted.push((index, self.all.remove(index)))
            }
            Edit::Delete(_) => {}
            Edit::Undelete => {
                if let Some((index, pin)) = self.deleted.pop() {
                    self.all.insert(index.min(self.all.len()), pin);
                }
            }
        }
    }

    /// Returns the settings that differ among the pinned runs, and a table of the runs. After its header, the
    /// table has a row for each run, with its name, its values of those settings and its results.
    pub fn table(&self) -> (Vec<&'static Spec>, Vec<Vec<String>>) {
        let value = |pin: &Pin, spec: &Spec| {
            let model = &pin.record.saved.model;
            catalogue::in_training(&model.settings, false).contains(&spec).then(|| model.settings.value(spec))
        };
        let differs =
            |spec: &&Spec| self.all.windows(2).any(|two| value(&two[0], spec) != value(&two[1], spec));
        // A setting that only some of the methods have is not worth a column if they all leave it at its
        // default.
        let is_informative = |spec: &&Spec| {
            self.all.iter().any(|pin| value(pin, spec).is_some_and(|value| value != spec.default))
        };
        let specs: Vec<_> = catalogue::all().into_iter().filter(differs).filter(is_informative).collect();
        let header = ["name"].into_iter().chain(specs.iter().map(|spec| spec.key)).chain([
            "steps",
            "seconds",
            "held_out_mse",
            "mean_nonzeros",
            "objective",
        ]);
        let row = |pin: &Pin| {
            let now = pin.measurement();
            let text = |figure: Option<f64>| figure.map_or(String::new(), |figure| figure.to_string());
            let figures = [
                Some(pin.record.past.seconds),
                now.and_then(|now| now.held_out_mse),
                now.map(|now| now.score.mean_nonzeros()),
                now.map(|now| now.score.objective()),
            ];
            let settings =
                specs.iter().map(|spec| value(pin, spec).map_or(String::new(), |value| value.to_string()));
            [pin.name.clone()]
                .into_iter()
                .chain(settings)
                .chain([pin.record.saved.progress.steps.to_string()])
                .chain(figures.map(text))
                .collect()
        };
        let rows =
            [header.map(str::to_owned).collect()].into_iter().chain(self.all.iter().map(row)).collect();
        (specs, rows)
    }
}
