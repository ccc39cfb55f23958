//! What a sweep has found so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Grid;
use crate::data::{PatchShape, SEED};
use crate::jobs::Training;
use crate::settings::choices;

/// A code counts as no denser than another unless it has this many times its non-zeros.
const EQUALLY_SPARSE: f64 = 1.1;

choices! {
    /// How a run ended.
    #[derive(Default)]
    Status {
        /// The run finished and was scored.
        #[default]
        Ok = "ok",
        /// The coder or the dictionary update diverged.
        Diverged = "diverged",
        /// The run's settings do not suit each other or the data.
        Invalid = "invalid",
    }
}

/// The result of one run of a sweep.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Cell {
    /// The run's number in the [`Grid`].
    pub run: usize,
    /// How the run ended.
    pub status: Status,
    /// Why the run failed, or any warnings if it did not.
    pub reason: String,
    /// The mean of ‖x − Dz‖² on held-out signals.
    pub held_out_mse: f64,
    /// The mean number of non-zeros in the codes of the held-out signals.
    pub mean_nonzeros: f64,
    /// The time spent training, or the time spent coding if the dictionary is fixed.
    pub seconds: f64,
    /// The learning curve. Each point is the number of passes over the data, and the held-out error after them.
    pub curve: Vec<[f64; 2]>,
    /// The dictionary that the run learned. It may be dropped to save memory.
    #[serde(skip)]
    pub atoms: Option<Arc<Array2<f32>>>,
}

/// The finished runs of one point of the grid, which differ only in their seeds.
#[derive(Debug, Clone)]
pub struct Group<'a> {
    /// The point's number, which is also the number of its first run.
    pub point: usize,
    /// The finished runs. There is always at least one.
    pub cells: Vec<&'a Cell>,
}

impl Group<'_> {
    /// A run that failed, if any did. The group then has no mean scores, because a mean over only the successful runs
    /// would be too good.
    pub fn failure(&self) -> Option<&Cell> {
        self.cells.iter().copied().find(|cell| cell.status != Status::Ok)
    }

    /// The mean of `figure` over the seeds, or NaN if any run failed.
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
    /// The settings of each run.
    pub grid: Grid,
    /// The shape in which an atom is drawn, if atoms are image patches.
    pub layout: Option<PatchShape>,
    /// The dictionary of a sweep that does not train. It is not stored in the sweep's folder.
    #[serde(skip)]
    pub atoms: Option<Arc<Array2<f32>>>,
    /// The finished runs, by run number.
    #[serde(default)]
    pub cells: BTreeMap<usize, Cell>,
    /// The error with each varied setting at `auto`, if they all allow that and it has been measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auto_error: Option<f64>,
}

impl Results {
    /// Empty results for `grid`. `base` is the training run that all the sweep's runs start from.
    pub fn new(grid: &Grid, base: &Training) -> Self {
        let model = base.trainer.model();
        let atoms = grid.recoded.map(|_| Arc::new(model.dictionary.atoms().to_owned()));
        Self { grid: grid.clone(), layout: model.layout(), atoms, cells: BTreeMap::new(), auto_error: None }
    }

    /// The finished runs, grouped by point and in the order of the grid.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let mut groups = BTreeMap::<usize, Vec<&Cell>>::new();
        self.cells
            .values()
            .for_each(|cell| groups.entry(cell.run % self.grid.points()).or_default().push(cell));
        groups.into_iter().map(|(point, cells)| Group { point, cells }).collect()
    }

    /// The groups that succeeded, among those that have finished the most seeds. Each seed holds out different signals,
    /// so a mean over fewer seeds is not comparable.
    fn comparable(&self) -> Vec<Group<'_>> {
        let mut groups = self.groups();
        let most = groups.iter().map(|group| group.cells.len()).max();
        groups.retain(|group| Some(group.cells.len()) == most && group.failure().is_none());
        groups
    }

    /// The group with the lowest error. It is no better than the others if the grid has [`cost_settings`](Grid::cost_settings).
    pub fn best(&self) -> Option<Group<'_>> {
        self.comparable().into_iter().min_by(|one, other| one.error().total_cmp(&other.error()))
    }

    /// The points that have the lowest error among several that cost the same: those that agree in each of the grid's
    /// [`cost_settings`](Grid::cost_settings), and whose codes are about equally sparse.
    pub fn best_at_equal_cost(&self) -> Vec<usize> {
        let trade_offs = self.grid.cost_settings();
        let mut rivals = BTreeMap::<Vec<String>, Vec<Group<'_>>>::new();
        for group in self.comparable() {
            let costs =
                self.grid.changes(group.point).into_iter().filter(|(spec, _)| trade_offs.contains(spec));
            rivals
                .entry(costs.map(|(spec, value)| format!("{}={value}", spec.key)).collect())
                .or_default()
                .push(group);
        }
        let winner = |rivals: &Vec<Group<'_>>| {
            let best = rivals.iter().min_by(|one, other| one.error().total_cmp(&other.error()))?;
            let nonzeros = |group: &Group<'_>| group.mean(|cell| cell.mean_nonzeros);
            let is_fair = rivals.iter().all(|rival| nonzeros(best) <= EQUALLY_SPARSE * nonzeros(rival));
            (is_fair && rivals.len() > 1).then_some(best.point)
        };
        rivals.values().filter_map(winner).collect()
    }

    /// The rows of results.csv: a header, and then a row for each finished run.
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
