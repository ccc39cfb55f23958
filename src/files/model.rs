//! Reading and writing a model as one .npz file. docs/exports.md describes the layout.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::{Array2, Ix0};
use serde::{Deserialize, Serialize};

use crate::catalogue;
use crate::catalogue::Defaults;
use crate::data::{PATCH, PatchShape, Preprocess, Preprocessing, SEED};
use crate::files::errors::invalid;
use crate::files::extensions::{extension, is_scene};
use crate::files::npz::Archive;
use crate::files::source::Source;
use crate::files::table::Table;
use crate::files::{atomic, npy, npz, relocate};
use crate::learning::{ACTIVATION, ATOMS, AtomUsage, Change, Model, Progress, Statistics};
use crate::model::{Dictionary, Encoder};
use crate::{Error, Result};

const FORMAT_VERSION: i64 = 2;

/// All that a model file holds.
#[derive(Debug, Clone)]
pub struct SavedModel {
    /// The dictionary, with its settings and preprocessing.
    pub model: Model,
    /// The state of training when it stopped, from which it can be resumed.
    pub progress: Progress,
    /// The data that the model was trained on.
    pub sources: Vec<Source>,
    /// The other facts that are needed to repeat the run.
    pub provenance: Provenance,
}

/// Where a run started from, and checksums that show whether its inputs have changed since.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The file that the initial atoms were read from, if there was one.
    pub first_atoms: Option<Source>,
    /// A checksum of the training signals, so that a change in them is noticed.
    pub digest: Option<u32>,
    /// A checksum of the initial atoms as their file has them. It is taken before they are normalised,
    /// because that rounds differently on each kind of processor.
    pub first_atoms_digest: Option<u32>,
    /// Whether the run was resumed on other data than it began with.
    pub has_changed_data: bool,
}

impl From<Model> for SavedModel {
    /// Wraps a model that has no training history: no steps, and no data.
    fn from(mut model: Model) -> Self {
        let count = model.dictionary.atom_count();
        model.settings = model.settings.with(&ATOMS, count).expect("a dictionary's count is in range");
        let progress = Progress { atom_usage: AtomUsage::new(count), ..Progress::default() };
        Self { model, progress, sources: Vec::new(), provenance: Provenance::default() }
    }
}

/// The JSON in the archive's `training` entry.
#[derive(Serialize, Deserialize)]
struct TrainingEntry {
    #[serde(flatten)]
    progress: Progress,
    /// Whether the archive should hold an encoder, so that a missing one is noticed.
    has_encoder: bool,
    /// The keys of the settings that the user chose. Format version 1 lacks this list, since it stored only
    /// those settings.
    chosen: Option<Vec<String>>,
    #[serde(default = "Defaults::version_1")]
    defaults: Defaults,
    changes: Vec<(usize, catalogue::Stored)>,
    sources: Vec<Source>,
    #[serde(flatten)]
    provenance: Provenance,
}

/// The JSON in the archive's `preparation` entry, which says how signals are cut out and preprocessed.
#[derive(Serialize, Deserialize)]
struct PreparationEntry {
    #[serde(flatten)]
    preprocessing: Preprocessing,
    patch: Option<PatchShape>,
    tile: Option<PatchShape>,
    axis: Option<Vec<f64>>,
}

/// Whether the file at `path` is a model, and not an image or a plain table.
pub fn is_model(path: &Path) -> bool {
    holds_model(&Source::file(path))
}

/// Whether `source` is a model, and not an image or a plain table. Only the list of its entries is read.
pub fn holds_model(source: &Source) -> bool {
    extension(source.file_name()) == "npz"
        && Archive::open(source).is_ok_and(|archive| archive.has("format_version"))
}

/// Writes a model. The old file stays whole until the new one is on the disk.
pub fn write_model(path: &Path, saved: &SavedModel) -> Result<()> {
    atomic::write_durably(path, |out| write_model_to(out, saved))
}

/// Writes a model to `out` as a .npz archive. Sources that are only in memory are not recorded.
pub fn write_model_to(out: impl Write + Seek, saved: &SavedModel) -> io::Result<()> {
    let mut archive = npz::Writer::new(out);
    write_entries(&mut archive, saved)?;
    archive.finish().map(drop)
}

pub(super) fn write_entries(
    archive: &mut npz::Writer<impl Write + Seek>,
    saved: &SavedModel,
) -> io::Result<()> {
    let SavedModel { model, progress, sources, provenance } = saved;
    let training = TrainingEntry {
        progress: Progress {
            statistics: None,
            changes: Vec::new(),
            atom_usage: progress.atom_usage.clone(),
            ..*progress
        },
        has_encoder: model.encoder.is_some(),
        chosen: Some(model.settings.chosen().map(|(key, _)| key.to_owned()).collect()),
        defaults: Defaults::current(),
        changes: progress
            .changes
            .iter()
            .map(|change| (change.step, catalogue::Stored(change.settings.clone())))
            .collect(),
        sources: sources.iter().filter(|source| source.can_be_recorded()).cloned().collect(),
        provenance: Provenance {
            first_atoms: provenance.first_atoms.clone().filter(Source::can_be_recorded),
            ..provenance.clone()
        },
    };
    let preprocessing = Preprocessing::clone(&model.preprocessing);
    let axis = model.axis.as_deref().map(<[f64]>::to_vec);
    let signals = PreparationEntry { preprocessing, patch: model.shape, tile: model.tile, axis };
    npy::write(archive.entry("format_version")?, &[], &[FORMAT_VERSION])?;
    archive.array("dictionary", &model.dictionary.atoms())?;
    if let Some(encoder) = &model.encoder {
        archive.array("encoder", &encoder.weights)?;
        archive.array("encoder_bias", &encoder.bias)?;
    }
    if let Some([whitening, inverse]) = &model.preprocessing.whitening {
        archive.array("whitening", whitening)?;
        archive.array("whitening_inverse", inverse)?;
    }
    if let Some(statistics) = &progress.statistics {
        archive.array("code_products", &statistics.code_products)?;
        archive.array("signal_products", &statistics.signal_products)?;
    }
    npy::write(archive.entry("seed")?, &[], &[model.settings.get(&SEED) as u64])?;
    npy::write_text(archive.entry("settings")?, &serde_json::to_string(&model.effective_settings())?)?;
    npy::write_text(archive.entry("preparation")?, &serde_json::to_string(&signals)?)?;
    npy::write_text(archive.entry("training")?, &serde_json::to_string(&training)?)
}

/// Reads a model. Data that is no longer where it was is looked for beside the file.
pub fn read_model(path: &Path) -> Result<SavedModel> {
    read_model_from(&Source::file(path))
}

/// Reads a model as [`read_model`] does, from a file that may be in memory.
pub fn read_model_from(source: &Source) -> Result<SavedModel> {
    Archive::open(source)
        .and_then(|mut archive| read_entries(&mut archive, source.path()))
        .map_err(|error| source.blame(Error::input(error)))
}

/// The files of training data and of initial atoms that the runs in a model or a scene record. The list is
/// empty if `path` is neither a model nor a scene.
pub(super) fn recorded_files(path: &Path) -> Vec<PathBuf> {
    if extension(path) != "npz" && !is_scene(path) {
        return Vec::new();
    }
    let Ok(mut archive) = Archive::open(&Source::file(path)) else { return Vec::new() };
    let mut sources = Vec::new();
    // A model has its entries at the top of the archive, and a scene has a numbered folder for each model.
    for folder in std::iter::once(String::new()).chain((0..).map(|index| format!("{index}/"))) {
        archive.folder = folder;
        match archive
            .text("training")
            .ok()
            .and_then(|text| relocate::parse::<TrainingEntry>(&text, Some(path)).ok())
        {
            Some(training) => {
                sources.extend(training.sources.into_iter().chain(training.provenance.first_atoms))
            }
            None if archive.folder.is_empty() => {}
            None => break,
        }
    }
    sources.iter().filter_map(Source::path).map(Path::to_owned).collect()
}

/// Reads a model, or a plain table that has one atom in each row.
pub fn read_dictionary(source: &Source) -> Result<Model> {
    if holds_model(source) {
        return Ok(read_model_from(source)?.model);
    }
    let atoms = Table::open(source).map_err(Error::of_dictionary)?.read_all()?;
    Model::from_atoms(atoms).map_err(|error| source.blame(error))
}

/// Fails unless the archive has a format version from 1 to `newest`. `kind` is "model" or "scene", for the
/// message.
pub(super) fn check_version(archive: &mut Archive, kind: &str, newest: i64) -> io::Result<()> {
    if !archive.has("format_version") {
        return Err(invalid(format!("it is not an Atomscope {kind}: `atomscope train` writes one")));
    }
    let version = archive.array::<Ix0>("format_version")?.into_scalar();
    if !(1..=newest).any(|known| known as f32 == version) {
        return Err(invalid(format!(
            "it is a {kind} of format version {version}, and this Atomscope reads up to version {newest}: update Atomscope"
        )));
    }
    Ok(())
}

/// Reads the model in the archive's current folder. `path` is where the archive is on disk, if it is, so that
/// data which has moved can be looked for beside it.
pub(super) fn read_entries(archive: &mut Archive, path: Option<&Path>) -> io::Result<SavedModel> {
    check_version(archive, "model", FORMAT_VERSION)?;
    let dictionary = Dictionary::new(archive.array("dictionary")?).map_err(invalid)?;
    let (count, length) = dictionary.atoms().dim();
    let catalogue::Stored(mut settings) = serde_json::from_str(&archive.text("settings")?)?;
    let PreparationEntry { mut preprocessing, patch, tile, axis } =
        serde_json::from_str(&archive.text("preparation")?)?;
    let TrainingEntry { mut progress, has_encoder, chosen, defaults, changes, sources, provenance } =
        relocate::parse(&archive.text("training")?, path)?;
    if let Some(keys) = chosen {
        let specs: Vec<_> = keys.iter().filter_map(|key| catalogue::find_in_window(key).ok()).collect();
        settings = settings.only(&specs);
    }
    let settings = defaults.kept_in(&settings);

    if preprocessing.kind == Preprocess::Whiten {
        let shape = (length, length);
        preprocessing.whitening =
            Some([matrix(archive, "whitening", shape)?, matrix(archive, "whitening_inverse", shape)?]);
    }
    if progress.memory_age > 0 {
        let code_products = matrix(archive, "code_products", (count, count))?;
        progress.statistics = Some(Statistics {
            code_products,
            signal_products: matrix(archive, "signal_products", (count, length))?,
        });
    }
    let mut encoder = None;
    if has_encoder {
        let weights = matrix(archive, "encoder", (count, length))?;
        let bias = archive.array("encoder_bias")?;
        encoder = Some(Arc::new(Encoder { activation: settings.get(&ACTIVATION), weights, bias }));
    }
    let change = |(step, catalogue::Stored(settings))| Change { step, settings: defaults.kept_in(&settings) };
    progress.changes = changes.into_iter().map(change).collect();
    let fits = settings.get(&ATOMS) == count
        && progress.atom_usage.fits(count)
        && patch.is_none_or(|patch| patch.width == settings.get(&PATCH));
    if !fits {
        return Err(invalid("its settings do not fit its atoms: it is damaged, or was edited"));
    }
    let model = Model {
        dictionary: Arc::new(dictionary),
        encoder,
        preprocessing: Arc::new(preprocessing),
        shape: patch,
        tile,
        axis: axis.map(Arc::from),
        settings,
    };
    model.check().map_err(invalid)?;
    Ok(SavedModel { model, progress, sources, provenance })
}

/// Reads the array with this `name`, and fails unless it has this `shape` and is finite.
fn matrix(archive: &mut Archive, name: &str, shape: (usize, usize)) -> io::Result<Array2<f32>> {
    let matrix: Array2<f32> = archive.array(name)?;
    if matrix.dim() == shape && matrix.sum().is_finite() {
        Ok(matrix)
    } else {
        Err(invalid(format!("array `{name}` is not {}×{} finite numbers", shape.0, shape.1)))
    }
}
