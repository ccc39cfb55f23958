//! What a sweep has found so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Grid;
use crate::data::{PatchShape, SEED};
use crate::jobs::Training;
use crate::settings::choices;

choices! {
    /// How a run ended.
    #[derive(Default)]
    Status {
        /// It has scores.
        #[default]
        Ok = "ok",
        /// Its numbers blew up.
        Diverged = "diverged",
        /// Its settings do not fit each other or the data.
        Invalid = "invalid",
    }
}

/// One run of a sweep.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Cell {
    /// Its number in the [`Grid`].
    pub run: usize,
    /// How it ended.
    pub status: Status,
    /// Why it failed, or else any warning.
    pub reason: String,
    /// The mean of ‖x − Dz‖² on held-out signals.
    pub held_out_mse: f64,
    /// In their codes.
    pub mean_nonzeros: f64,
    /// Of training, or for re-coding, of that.
    pub seconds: f64,
    /// The passes over the data, and the held-out error then.
    pub curve: Vec<[f64; 2]>,
    /// What it learned, while there is room to keep that.
    #[serde(skip)]
    pub atoms: Option<Arc<Array2<f32>>>,
}

/// The finished runs of one point of the grid, over its seeds.
#[derive(Debug, Clone)]
pub struct Group<'a> {
    /// Its first run's number.
    pub point: usize,
    /// At least one.
    pub cells: Vec<&'a Cell>,
}

impl Group<'_> {
    /// One that failed, if any did. The group then has no figures, since the rest would flatter it.
    pub fn failure(&self) -> Option<&Cell> {
        self.cells.iter().copied().find(|cell| cell.status != Status::Ok)
    }

    /// Of some figure over the seeds; NaN after a failure.
    pub fn mean(&self, figure: impl Fn(&Cell) -> f64) -> f64 {
        if self.failure().is_some() {
            f64::NAN
        } else {
            self.cells.iter().map(|cell| figure(cell)).sum::<f64>() / self.cells.len() as f64
        }
    }

    /// The mean held-out error.
    pub fn error(&self) -> f64 {
        self.mean(|cell| cell.held_out_mse)
    }
}

/// A sweep's grid, and the runs of it that have finished.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Results {
    /// What is run.
    pub grid: Grid,
    /// How its atoms look.
    pub layout: Option<PatchShape>,
    /// The dictionary that is re-coded on, if it is at hand.
    #[serde(skip)]
    pub atoms: Option<Arc<Array2<f32>>>,
    /// By their numbers.
    #[serde(default)]
    pub cells: BTreeMap<usize, Cell>,
}

impl Results {
    /// Before any run has finished. `base` is the run that they all share.
    pub fn new(grid: &Grid, base: &Training) -> Self {
        let model = base.trainer.model();
        let atoms = grid.recoded.map(|_| Arc::new(model.dictionary.atoms().to_owned()));
        Self { grid: grid.clone(), layout: model.layout(), atoms, cells: BTreeMap::new() }
    }

    /// In the order of the grid.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let mut groups = BTreeMap::<usize, Vec<&Cell>>::new();
        self.cells
            .values()
            .for_each(|cell| groups.entry(cell.run % self.grid.points()).or_default().push(cell));
        groups.into_iter().map(|(point, cells)| Group { point, cells }).collect()
    }

    /// The one with the least error, among those that have finished the most seeds: each seed holds
    /// out other signals, so a mean over fewer is not comparable.
    pub fn best(&self) -> Option<Group<'_>> {
        let mut groups = self.groups();
        let most = groups.iter().map(|group| group.cells.len()).max()?;
        groups.retain(|group| group.cells.len() == most);
        groups
            .into_iter()
            .filter(|group| group.failure().is_none())
            .min_by(|one, other| one.error().total_cmp(&other.error()))
    }

    /// A header, and then a row for each run.
    pub fn table(&self) -> Vec<Vec<String>> {
        let keys = self.grid.varied.iter().map(|varied| varied.spec.key);
        let header = keys
            .chain(["seed", "status", "held_out_mse", "mean_nonzeros", "seconds", "reason"])
            .map(str::to_owned)
            .collect();
        let row = |cell: &Cell| {
            let settings = self.grid.settings_of(cell.run);
            let values = self
                .grid
                .varied
                .iter()
                .map(|varied| varied.spec)
                .chain([&SEED.spec])
                .map(|spec| settings.value(spec).to_string());
            let figures = [cell.held_out_mse, cell.mean_nonzeros, cell.seconds]
                .map(|figure| if cell.status == Status::Ok { figure.to_string() } else { String::new() });
            values
                .chain([cell.status.name().to_owned()])
                .chain(figures)
                .chain([cell.reason.clone()])
                .collect()
        };
        [header].into_iter().chain(self.cells.values().map(row)).collect()
    }
}
