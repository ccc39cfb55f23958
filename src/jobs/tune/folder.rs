//! A sweep's folder, which any number of shards fill with no coordinator: each run is a file of its
//! own, and results.csv is made from those.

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

/// What tells one sweep from another. The data counts by its checksum, since nodes may mount it in different places.
#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u32,
    #[serde(flatten)]
    results: Results,
    data_and_start: [u32; 2],
    #[serde(default = "Defaults::version_1")]
    defaults: Defaults,
}

/// A sweep on the disk.
#[derive(Debug, Clone)]
pub struct SweepFolder {
    path: PathBuf,
    /// As of the last look at the disk.
    pub results: Results,
}

impl SweepFolder {
    /// Whether `path` is a sweep's folder, or the description or the table in one. Returns the folder.
    pub fn at(path: &Path) -> Option<&Path> {
        let is_part = path.file_name().is_some_and(|name| name == DESCRIPTION || name == TABLE);
        if is_part { path.parent() } else { Some(path) }.filter(|folder| folder.join(DESCRIPTION).is_file())
    }

    /// `sweep` with the defaults that the folder at `path` was begun with, so that all its runs are alike.
    pub fn resuming(path: &Path, mut sweep: Sweep) -> Result<Sweep> {
        if path.join(DESCRIPTION).is_file() {
            let defaults = describe(path)?.defaults;
            sweep.grid.settings = defaults.kept_in(&sweep.grid.settings);
            // A model that is re-coded on or resumed has kept defaults of its own.
            if sweep.plan.saved().is_none_or(|saved| saved.progress.changes.is_empty()) {
                sweep.plan.settings = defaults.kept_in(&sweep.plan.settings);
            }
        }
        Ok(sweep)
    }

    /// Begins a folder for `sweep`, or joins the one that is there. `base` is the run that its cells share.
    pub fn join(path: &Path, sweep: &Sweep, base: &Training) -> Result<Self> {
        let results = Results::new(&sweep.grid, base);
        let ours = Description {
            format_version: FORMAT_VERSION,
            results,
            data_and_start: base.fingerprint(),
            defaults: Defaults::current(),
        };
        // In this order, since another shard writes its description before its table.
        let is_foreign =
            (path.join(TABLE).exists() || path.join(RUNS).exists()) && !path.join(DESCRIPTION).exists();
        require!(
            !is_foreign,
            "{}: it holds results that are not a sweep's: choose another --out",
            path.display()
        );
        files::create_folder(path)?;
        files::write_json_unless_there(&path.join(DESCRIPTION), &ours)?;
        let theirs = describe(path)?;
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

    /// Reads what is there so far.
    pub fn open(path: &Path) -> Result<Self> {
        let mut folder = Self { path: path.to_owned(), results: describe(path)?.results };
        folder.results.grid.check().map_err(|error| error.about(path))?;
        folder.refresh();
        Ok(folder)
    }

    fn file(&self, run: usize, extension: &str) -> PathBuf {
        self.path.join(RUNS).join(format!("{run}.{extension}"))
    }

    /// Takes in the runs that others have finished, and returns whether there were any. One whose
    /// file cannot be read counts as not run.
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
        let has_news = !cells.is_empty();
        self.results.cells.extend(cells.into_iter().map(|cell| (cell.run, cell)));
        has_news
    }

    /// What a run learned, if it did.
    pub fn atoms(&self, run: usize) -> Option<Array2<f32>> {
        Table::open(&Source::file(self.file(run, "npy"))).and_then(Table::read_all).ok()
    }

    /// Writes a finished run.
    pub(crate) fn add(&mut self, mut cell: Cell) -> Result<()> {
        cell.atoms.take().map_or(Ok(()), |atoms| {
            TableFormat::Npy.write(&self.file(cell.run, "npy"), "dictionary", &*atoms)
        })?;
        files::write_json(&self.file(cell.run, "json"), &cell)?;
        self.results.cells.insert(cell.run, cell);
        Ok(())
    }

    /// Writes results.csv. A shard may overwrite a fuller table than its own, so it looks again
    /// afterwards: whoever writes last has then seen every run.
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

fn describe(folder: &Path) -> Result<Description> {
    let (path, json) =
        (folder.join(DESCRIPTION), files::read_json::<serde_json::Value>(&folder.join(DESCRIPTION))?);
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
