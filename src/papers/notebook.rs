//! What every reproduction shares: finding its data, caching its results, and writing its report.
//!
//! A reproduction is made of *cells*, which are computations whose results are saved as they finish. An interrupted
//! reproduction therefore resumes where it stopped.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::{Findings, Reproduction, Rerun};
use crate::catalogue;
use crate::classify::Classifier;
use crate::data::{Labelled, SEED, SIDE};
use crate::figures::{self, Figure, Look, Plot};
use crate::files::{self, Source};
use crate::jobs::Recipe;
use crate::learning::Limit;
use crate::settings::Settings;
use crate::{Error, Result, Watch, linalg};

/// Flags that undo the ways in which Atomscope's defaults depart from the two papers. They restore the published α,
/// IRLS schedule and online update, and turn off the safeguards that alter the data.
const AS_PUBLISHED: &str = "--alpha 1 --schedule poster --memory 1e9 --outliers keep --own-range=false --group-copies=false --balance-columns=false";

/// The cached result of each finished cell, with the seconds that it took. The results are valid only for the program
/// version, seed and data in `stamp`.
#[derive(Default, Serialize, Deserialize)]
struct Finished {
    stamp: Json,
    cells: Map<String, Json>,
}

/// The scores of one classifier.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Scored {
    pub error: f64,
    pub class_accuracy: f64,
    /// The time taken, including the time to learn the features.
    pub seconds: f64,
}

/// The state of a reproduction while it runs: its cached cells, and the findings so far.
pub struct Notebook<'a> {
    reproduction: Reproduction,
    rerun: Rerun<'a>,
    watch: &'a Watch<'a>,
    finished: Finished,
    pub findings: Findings,
}

impl<'a> Notebook<'a> {
    pub fn open(reproduction: Reproduction, rerun: Rerun<'a>, watch: &'a Watch<'a>) -> Result<Self> {
        files::create_folder(rerun.out)?;
        let findings = Findings { title: reproduction.title().to_owned(), ..Findings::default() };
        let mut notebook = Self { reproduction, rerun, watch, finished: Finished::default(), findings };
        files::check_output(&notebook.file(".md"), &[])?;
        if rerun.is_quick {
            notebook.assume(
                "This is the quick form, which is cut down as stated below: do not quote its numbers.",
            );
        }
        Ok(notebook)
    }

    /// Returns `quick` in a quick run, and otherwise `full`.
    pub fn full_or_quick<T>(&self, full: T, quick: T) -> T {
        if self.rerun.is_quick { quick } else { full }
    }

    /// The folder that holds this reproduction's data, if the user gave any data.
    pub fn data_folder(&self) -> Result<Option<PathBuf>> {
        let Some(folder) = self.rerun.data else { return Ok(None) };
        let entries = files::visible_entries(folder)?;
        let named = |names: &[&str]| {
            entries
                .iter()
                .find(|path| path.is_dir() && names.contains(&files::lower_name(path).as_str()))
                .cloned()
        };
        // Only the usual folder names count here, because Caltech-101 has a class called Faces, which must not be
        // mistaken for the face data set.
        let holds_sets = Reproduction::ALL.iter().any(|other| named(&other.folders()[..1]).is_some());
        match named(self.reproduction.folders()).filter(|_| holds_sets || entries.len() < 20) {
            None if holds_sets => Err(Error::in_file(
                folder,
                format_args!(
                    "it has no {} folder: put one there, or give that as --data",
                    self.reproduction.folders()[0]
                ),
            )),
            found => Ok(Some(found.unwrap_or(folder.to_owned()))),
        }
    }

    /// Reads the reproduction's labelled data, with images of at most `side` pixels a side. `stand_in` is read if the
    /// user gave no data.
    pub fn labelled(&mut self, side: usize, stand_in: Option<Source>) -> Result<Labelled> {
        let missing = || {
            Error::Input(format!(
                "{} needs its data: give --data the {} folder, or one that holds it",
                self.reproduction.name(),
                self.reproduction.folders()[0]
            ))
        };
        let source = self.data_folder()?.map(Source::file).or(stand_in).ok_or_else(missing)?;
        let (data, warnings) =
            files::read_labelled(&source, &Settings::default().with(&SIDE, side)?, self.watch)?;
        self.findings.assumptions.extend(warnings);
        let labels: Vec<f32> =
            data.training.labels.iter().chain(&data.test.labels).map(|&label| label as f32).collect();
        self.resume_on(
            [&data.training.signals, &data.test.signals]
                .map(|part| part.as_slice().expect("stored by rows"))
                .into_iter()
                .chain([&labels[..]]),
        );
        Ok(data)
    }

    /// Loads the cells that an earlier run finished, if its data had the same checksum as these `numbers`.
    pub fn resume_on<'n>(&mut self, numbers: impl IntoIterator<Item = &'n [f32]>) {
        let data = linalg::checksum(numbers);
        let stamp = json!({ "program": env!("CARGO_PKG_VERSION"), "seed": self.rerun.seed, "data": data });
        let earlier = files::read_json(&self.file("-finished.json"))
            .ok()
            .filter(|earlier: &Finished| earlier.stamp == stamp);
        self.finished = earlier.unwrap_or(Finished { stamp, cells: Map::new() });
    }

    /// Parses command-line `flags` into settings. They override [`AS_PUBLISHED`], and get the reproduction's seed.
    pub fn settings(&self, flags: &str) -> Result<Settings> {
        let pair = |flag: &str| {
            flag.trim()
                .split_once([' ', '='])
                .map_or((flag.trim().to_owned(), "true".to_owned()), |(key, value)| {
                    (key.to_owned(), value.to_owned())
                })
        };
        let parse = |flags: &str| Settings::parse(flags.split("--").skip(1).map(pair), &catalogue::all());
        Ok(parse(AS_PUBLISHED)?.overlaid(&parse(flags)?).with(&SEED, self.rerun.seed)?.where_applicable())
    }

    /// Returns the result of `compute`, or its cached result from an earlier run. `inputs` must hold everything that
    /// the result depends on, apart from the data.
    pub fn cell<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        inputs: impl Serialize,
        compute: impl FnOnce(&Watch<'_>) -> Result<T>,
    ) -> Result<T> {
        let key = format!("{name} {}", json!(inputs));
        let earlier = self.finished.cells.get(&key).and_then(|cell| <(T, f64)>::deserialize(cell).ok());
        self.findings.cells_resumed += usize::from(earlier.is_some());
        let (value, seconds) = match earlier {
            Some(cell) => cell,
            None => {
                let started = Instant::now();
                let cell = (compute(&self.watch.within(name))?, started.elapsed().as_secs_f64());
                self.finished.cells.insert(key, json!(cell));
                files::write_json(&self.file("-finished.json"), &self.finished)?;
                cell
            }
        };
        self.findings.seconds += seconds;
        Ok(value)
    }

    /// Scores each of the `classifiers`, as a cell of its own, on the features that `flags` describe. If `sheet` is
    /// given, the learned atoms are written as a figure of that name.
    pub fn scores<const N: usize>(
        &mut self,
        name: &str,
        data: &Labelled,
        (flags, limit): (&str, Limit),
        classifiers: [Classifier; N],
        sheet: Option<&str>,
    ) -> Result<[Scored; N]> {
        let recipe = Recipe { limit, ..Recipe::new(data, &self.settings(flags)?)? };
        let mut extracted = None;
        let sheet = sheet.map(|name| self.image(name));
        let mut scores = Vec::new();
        for classifier in classifiers {
            let recipe = Recipe { classifier, ..recipe.clone() };
            let inputs = (&recipe, data.training.labels.len(), data.test.labels.len());
            scores.push(self.cell(&format!("{name}, {}", classifier.label()), inputs, |watch| {
                let extracted = match &mut extracted {
                    Some(extracted) => extracted,
                    none => none.insert(recipe.extract(data, watch)?),
                };
                let trial = recipe.run_on(extracted, data, watch)?;
                if let Some(path) = &sheet
                    && let Some(atoms) = trial.atoms()
                {
                    figures::write_sheet(path, &atoms)?;
                }
                Ok(Scored {
                    error: trial.confusion.error(),
                    class_accuracy: trial.confusion.class_accuracy(),
                    seconds: trial.seconds,
                })
            })?);
        }
        Ok(std::array::from_fn(|index| scores[index]))
    }

    fn file(&self, ending: &str) -> PathBuf {
        self.rerun.out.join(format!(
            "{}{}{ending}",
            self.reproduction.name(),
            self.full_or_quick("", "-quick")
        ))
    }

    fn list(&mut self, path: &Path) {
        self.findings.figures.push(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    }

    /// Lists a figure in the report, and returns the path that it is to be written to.
    pub fn image(&mut self, name: &str) -> PathBuf {
        let path = self.file(&format!("-{name}.png"));
        self.list(&path);
        path
    }

    pub fn plot(&mut self, name: &str, plot: &Plot) -> Result<()> {
        let path = self.image(name);
        Plot::EXTENSIONS
            .iter()
            .try_for_each(|extension| plot.write(&path.with_extension(extension), &Look::default()))
    }

    pub fn row<T: ToString>(&mut self, cells: impl IntoIterator<Item = T>) {
        self.findings.table.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    /// Records an assumption that the report is to state.
    pub fn assume(&mut self, assumption: impl Into<String>) {
        self.findings.assumptions.push(assumption.into());
    }

    /// Records whether a published target was reached. A quick run records nothing, because its numbers are not
    /// comparable.
    pub fn target(&mut self, words: String, is_reached: bool) {
        if !self.rerun.is_quick {
            self.findings.targets.push((words, is_reached));
        }
    }

    pub fn close(self) -> Result<Findings> {
        files::write_csv(&self.file(".csv"), self.findings.table.clone())?;
        files::write_text(&self.file(".md"), &self.findings.to_string())?;
        Ok(self.findings)
    }
}

/// A share as a percentage, with two decimals.
pub fn percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}
