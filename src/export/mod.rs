//! Everything that can be exported. The window and the commands share this code, so they write the same files.

mod command;
mod folder;
mod results;

use std::path::Path;
use std::sync::Arc;

pub use self::command::repeating_command;
use crate::catalogue;
use crate::data::Region;
use crate::documents::Scene;
use crate::error::require;
use crate::figures::{self, Figure, HeatMap, Look, Plot, SumOfAtoms};
use crate::files::{self, SCENE_EXTENSION, Source, TableFormat};
use crate::jobs::{Encoding, Job, Record};
use crate::learning::Model;
use crate::reports::{Compared, Curves};
use crate::{Cancel, Result, Watch, numbers};

/// How many atoms are plotted as curves, which is one for each colour of the palette.
const ATOMS_PLOTTED: usize = 6;
const TABLES: &[&str] = &["npz", "npy", "mat", "csv", "tsv"];

/// Something to export, with all the data that is needed to write it.
#[derive(Debug, Clone)]
pub enum Export {
    /// The whole state of the window.
    Scene(Scene),
    /// A run, with everything that is needed to resume it.
    Model(Arc<Record>),
    /// The atoms alone, one in each row.
    Dictionary(Model),
    /// The codes of a source's signals, in order.
    Codes(Model, Source),
    /// A source's signals after preprocessing, which are what the codes approximate.
    Signals(Model, Source),
    /// An image of all the atoms.
    Atoms(Model),
    /// An animation of the atoms over the course of training.
    Animation(Arc<Record>),
    /// The settings in force, for `--config`.
    Settings(Model),
    /// The command that repeats a run.
    Command(Arc<Record>),
    /// Any plot, and a name for its file.
    Plot(String, Plot),
    /// A sweep's heat map.
    Heat(HeatMap),
    /// A table: a name for its file, and its rows of text.
    Table(&'static str, Vec<Vec<String>>),
    /// A signal as a sum of atoms, and a name for its file.
    Sum(String, Box<SumOfAtoms>),
    /// A comparison's labelled figure, which shows this region of an image.
    Comparison(Compared, Region),
    /// The result with this index in a comparison.
    Result(Compared, usize),
    /// The codes of the result with this index in a comparison.
    ResultCodes(Compared, usize),
    /// A folder that holds each of these exports in all of its formats.
    Folder(Vec<Self>),
}

impl Export {
    /// Every export that can be made from a run without its data.
    pub fn of_run(record: &Arc<Record>) -> Vec<Self> {
        let model = || record.saved.model.clone();
        let mut all = vec![
            Self::Dictionary(model()),
            Self::Atoms(model()),
            Self::Model(Arc::clone(record)),
            Self::Settings(model()),
        ];
        if !record.saved.provenance.has_changed_data {
            all.push(Self::Command(Arc::clone(record)));
        }
        let usage = &record.saved.progress.atom_usage.usage;
        let mut most_used: Vec<_> = (0..usage.len()).collect();
        most_used.sort_by(|&one, &other| usage[other].total_cmp(&usage[one]));
        most_used.truncate(ATOMS_PLOTTED);
        let plot = Plot::of_atoms(&record.saved.model, &most_used);
        all.extend(plot.map(|plot| Self::Plot("atom-curves".to_owned(), plot)));
        if let Some(curves) = Curves::of(&record.past.history) {
            let plots = [
                ("objective", curves.objective()),
                ("sparsity", curves.sparsity()),
                ("optimality", curves.optimality(false)),
                ("held-out-error", curves.held_out_error(&[])),
                ("recovery", curves.recovery()),
            ];
            all.push(Self::Animation(Arc::clone(record)));
            all.extend(
                plots
                    .into_iter()
                    .filter(|(_, plot)| !plot.curves.is_empty())
                    .map(|(name, plot)| Self::Plot(name.to_owned(), plot)),
            );
        }
        all
    }

    /// The export's default file name and the extensions that it may have, with the default extension first.
    pub fn naming(&self) -> (&str, &'static [&'static str]) {
        match self {
            Self::Scene(_) => ("scene", &[SCENE_EXTENSION]),
            Self::Model(_) => ("model", &["npz"]),
            Self::Dictionary(_) => ("dictionary", TABLES),
            Self::Codes(..) | Self::ResultCodes(..) => ("codes", TABLES),
            Self::Signals(..) => ("signals", TABLES),
            Self::Atoms(_) => ("atoms", &["png"]),
            Self::Animation(_) => ("learning", &["gif"]),
            Self::Settings(_) => ("settings", &["toml"]),
            Self::Command(_) => ("command", &["sh"]),
            Self::Plot(name, _) | Self::Sum(name, _) => (name, Plot::EXTENSIONS),
            Self::Heat(_) => ("heat-map", Plot::EXTENSIONS),
            Self::Table(name, _) => (name, &["csv"]),
            Self::Comparison(compared, _) => {
                ("compare", if compared.is_of_signal() { Plot::EXTENSIONS } else { &["png", "pdf", "svg"] })
            }
            Self::Result(compared, index) => (
                &compared.results[*index].0.file_stem,
                if compared.is_of_signal() { TABLES } else { &["png"] },
            ),
            Self::Folder(_) => ("results", &[]),
        }
    }

    /// Whether a [`Look`] acts on it.
    pub fn has_figures(&self) -> bool {
        matches!(
            self,
            Self::Plot(..) | Self::Heat(_) | Self::Sum(..) | Self::Comparison(..) | Self::Folder(_)
        )
    }

    /// Whether `path` has an extension that this export can be written in. A folder may have any name.
    pub fn suits(&self, path: &Path) -> bool {
        let (_, extensions) = self.naming();
        extensions.is_empty() || extensions.contains(&files::extension(path).as_str())
    }

    /// Writes the export to `path`, and returns a message for the user. It refuses to overwrite any of the `inputs`.
    /// Figures get the size, type size and title of `look`.
    pub fn write(&self, path: &Path, inputs: &[&Path], look: &Look, cancel: &Cancel) -> Result<String> {
        let (name, extensions) = self.naming();
        require!(
            self.suits(path),
            "{}: `{name}` is written as .{}: give the file such an extension",
            path.display(),
            extensions.join(" or .")
        );
        look.check()?;
        if !extensions.is_empty() {
            files::check_output(path, inputs)?;
        }
        self.write_unchecked(path, inputs, look, cancel)
    }

    fn write_unchecked(&self, path: &Path, inputs: &[&Path], look: &Look, cancel: &Cancel) -> Result<String> {
        let (name, _) = self.naming();
        match self {
            Self::Scene(scene) => scene.write(path),
            Self::Model(record) => files::write_model(path, &record.saved),
            Self::Dictionary(model) => TableFormat::of(path)?.write(path, name, &model.dictionary.atoms()),
            Self::Codes(model, source) | Self::Signals(model, source) => {
                return self.write_encoding(path, model, source, cancel);
            }
            Self::Atoms(model) => figures::write_sheet(path, model),
            Self::Animation(record) => write_animation(path, record),
            Self::Settings(model) => files::write_config(
                path,
                &model.settings,
                &catalogue::in_training(&model.settings, model.encoder.is_some()),
            ),
            Self::Command(record) => {
                files::write_text(path, &format!("{}\n", repeating_command(&record.saved)?))
            }
            Self::Plot(_, plot) => plot.write(path, look),
            Self::Sum(_, sum) => sum.write(path, look),
            Self::Heat(map) => map.write(path, look),
            Self::Table(_, rows) => files::write_csv(path, rows.clone()),
            Self::Comparison(compared, region) => compared.write_figure(path, *region, look),
            Self::Result(compared, index) => compared.write_result(path, *index),
            Self::ResultCodes(compared, index) => return write_result_codes(path, compared, *index, cancel),
            Self::Folder(exports) => Self::claim_folder(path, exports, inputs)?
                .fill(|| Self::write_each(path, exports, look, cancel)),
        }?;
        Ok(format!("Saved {}", path.display()))
    }

    fn write_encoding(&self, path: &Path, model: &Model, source: &Source, cancel: &Cancel) -> Result<String> {
        let format = TableFormat::of(path)?;
        let mut encoding = Encoding::new(source, model, &model.settings)?;
        if matches!(self, Self::Signals(..)) {
            encoding.keep_preprocessed();
        }
        encoding.run(&Watch::from(cancel.clone()))?;
        match &encoding.preprocessed {
            Some(signals) => format.write(path, "signals", signals),
            None => format.write_codes(path, &encoding.codes),
        }?;
        let count = numbers::plural(encoding.score.signals, "signal");
        let mse = encoding.score.mse() as f32;
        Ok(format!("Saved {}: {count} of {}, coded with an MSE of {mse}", path.display(), source.name()))
    }
}

fn write_result_codes(path: &Path, compared: &Compared, index: usize, cancel: &Cancel) -> Result<String> {
    let outcome = &compared.results[index].1;
    let codes = outcome.codes(cancel)?;
    TableFormat::of(path)?.write_codes(path, &codes)?;
    let rows = if outcome.codes_per_patch() > 1 { "three rows, for red, green and blue" } else { "a row" };
    let patches = numbers::count(codes.shape().0 / outcome.codes_per_patch());
    Ok(format!("Saved {}: each of the {patches} patches of {} has {rows}", path.display(), compared.name))
}

fn write_animation(path: &Path, Record { saved, past }: &Record) -> Result<()> {
    let earlier =
        past.checkpoints.0.iter().filter(|checkpoint| checkpoint.progress.steps < saved.progress.steps);
    let frames = earlier
        .map(|checkpoint| (checkpoint.progress.steps, &checkpoint.model))
        .chain([(saved.progress.steps, &saved.model)]);
    figures::write_animation(
        path,
        &frames.map(|(steps, model)| (format!("Step {}", numbers::count(steps)), model)).collect::<Vec<_>>(),
    )
}
