//! The folder that holds a sweep's results.
//!
//! Several processes (shards) can fill one folder with no coordinator, because each run is written to a file of its
//! own, and results.csv is rebuilt from those files.

use std::path::{Path, PathBuf};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{Cell, Results, Sweep};
use crate::catalogue::Defaults;
use crate::error::require;
use crate::files::{self, Source, Table, TableFormat};
use crate::jobs::Training;
use crate::{Error, Result};

const FORMAT_VERSION: u32 = 2;
const DESCRIPTION: &str = "sweep.json";
const RUNS: &str = "runs";
const TABLE: &str = "results.csv";

/// The contents of sweep.json, which identify the sweep. The data is identified by its checksum and not by its path,
/// because cluster nodes may mount it in different places.
#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u32,
    #[serde(flatten)]
    results: Results,
    data_and_start: [u32; 2],
    #[serde(default = "Defaults::version_1")]
    defaults: Defaults,
}

/// A sweep's folder, and the results that have been read from it.
#[derive(Debug, Clone)]
pub struct SweepFolder {
    path: PathBuf,
    /// The runs that had finished when the folder was last read.
    pub results: Results,
}

impl SweepFolder {
    /// The sweep folder that `path` names, either directly or through its sweep.json or results.csv.
    pub fn at(path: &Path) -> Option<&Path> {
        let is_part = path.file_name().is_some_and(|name| name == DESCRIPTION || name == TABLE);
        if is_part { path.parent() } else { Some(path) }.filter(|folder| folder.join(DESCRIPTION).is_file())
    }

    /// Gives `sweep` the defaults that the folder at `path` was created with, so that new runs match the earlier ones
    /// even if the program's defaults have changed since.
    pub fn resuming(path: &Path, mut sweep: Sweep) -> Result<Sweep> {
        if path.join(DESCRIPTION).is_file() {
            let defaults = read_description(path)?.defaults;
            sweep.grid.settings = defaults.kept_in(&sweep.grid.settings);
            // A saved model stores the defaults that it was trained with, so its settings are left alone.
            if sweep.plan.saved().is_none_or(|saved| saved.progress.changes.is_empty()) {
                sweep.plan.settings = defaults.kept_in(&sweep.plan.settings);
            }
        }
        Ok(sweep)
    }

    /// Creates a folder for `sweep`, or joins an existing one if it holds the same sweep. `base` is the training run
    /// that all the sweep's runs start from.
    pub fn join(path: &Path, sweep: &Sweep, base: &Training) -> Result<Self> {
        let results = Results::new(&sweep.grid, base);
        let ours = Description {
            format_version: FORMAT_VERSION,
            results,
            data_and_start: base.fingerprint(),
            defaults: Defaults::current(),
        };
        // The description is checked last. Another shard writes it before any results, so results that are seen without
        // it cannot be a sweep's.
        let is_foreign =
            (path.join(TABLE).exists() || path.join(RUNS).exists()) && !path.join(DESCRIPTION).exists();
        require!(
            !is_foreign,
            "{}: it holds results that are not a sweep's: choose another --out",
            path.display()
        );
        files::create_folder(path)?;
        files::write_json_unless_there(&path.join(DESCRIPTION), &ours)?;
        let theirs = read_description(path)?;
        // Format version 1 took the checksum of the first atoms after normalising them.
        let fingerprint =
            if theirs.format_version == 1 { base.present_fingerprint() } else { ours.data_and_start };
        let difference = match (&theirs.results.grid, &ours.results.grid) {
            (theirs, ours) if theirs.varied != ours.varied => format!(
                "varies {}",
                theirs.varied.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and ")
            ),
            (theirs, ours) if theirs != ours => "has other settings, seeds or limits".to_owned(),
            _ if theirs.data_and_start != fingerprint => "is on other data, or another dictionary".to_owned(),
            _ => return files::create_folder(&path.join(RUNS)).and_then(|()| Self::open(path)),
        };
        Err(Error::in_file(
            path,
            format_args!("it holds a different sweep, which {difference}: choose another --out"),
        ))
    }

    /// Reads the sweep at `path`, with the runs that have finished so far.
    pub fn open(path: &Path) -> Result<Self> {
        let mut folder = Self { path: path.to_owned(), results: read_description(path)?.results };
        folder.results.grid.check().map_err(|error| error.about(path))?;
        folder.refresh();
        Ok(folder)
    }

    fn file(&self, run: usize, extension: &str) -> PathBuf {
        self.path.join(RUNS).join(format!("{run}.{extension}"))
    }

    /// Reads the runs that other shards have finished, and returns whether there were any. A run whose file cannot be
    /// read counts as not yet done.
    pub(crate) fn refresh(&mut self) -> bool {
        let entries = std::fs::read_dir(self.path.join(RUNS)).into_iter().flatten().flatten();
        let runs = entries
            .filter_map(|entry| entry.file_name().to_str()?.strip_suffix(".json")?.parse::<usize>().ok());
        let new = runs.filter(|run| *run < self.results.grid.runs() && !self.results.cells.contains_key(run));
        let cells: Vec<_> = new
            .filter_map(|run| {
                files::read_json(&self.file(run, "json")).ok().filter(|cell: &Cell| cell.run == run)
            })
            .collect();
        let has_new_runs = !cells.is_empty();
        self.results.cells.extend(cells.into_iter().map(|cell| (cell.run, cell)));
        has_new_runs
    }

    /// The dictionary that `run` learned, if it learned one.
    pub fn atoms(&self, run: usize) -> Option<Array2<f32>> {
        Table::open(&Source::file(self.file(run, "npy"))).and_then(Table::read_all).ok()
    }

    /// Writes a finished run.
    pub(crate) fn add(&mut self, mut cell: Cell) -> Result<()> {
        if let Some(atoms) = cell.atoms.take() {
            TableFormat::Npy.write(&self.file(cell.run, "npy"), "dictionary", &*atoms)?;
        }
        files::write_json(&self.file(cell.run, "json"), &cell)?;
        self.results.cells.insert(cell.run, cell);
        Ok(())
    }

    /// Writes results.csv. A shard may overwrite a fuller table than its own, so it checks for new runs afterwards and
    /// writes again if there are any. The last shard to write has therefore seen every run.
    pub(crate) fn write_table(&mut self) -> Result<()> {
        self.refresh();
        loop {
            files::write_csv(&self.path.join(TABLE), self.results.table())?;
            if !self.refresh() {
                return Ok(());
            }
        }
    }
}

fn read_description(folder: &Path) -> Result<Description> {
    let path = folder.join(DESCRIPTION);
    let json = files::read_json::<serde_json::Value>(&folder.join(DESCRIPTION))?;
    let version = &json["format_version"];
    require!(
        (1..=FORMAT_VERSION).any(|known| *version == known),
        "{}: it is a sweep of format version {version}, and this Atomscope reads up to version {FORMAT_VERSION}: update Atomscope",
        path.display()
    );
    let mut description: Description =
        serde_json::from_value(json).map_err(|error| Error::in_file(&path, error))?;
    description.results.grid.settings = description.defaults.kept_in(&description.results.grid.settings);
    Ok(description)
}
