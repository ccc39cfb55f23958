//! A model as one .npz file. docs/files.md describes the layout.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::{Array2, Ix0};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::config::parse_settings;
use super::npy::{self, invalid};
use super::npz::{self, Archive};
use super::{SAMPLES, Source, Table, atomic, extension};
use crate::data::{PATCH, PatchShape, Preparation, Prepare, SEED};
use crate::learning::{ACTIVATION, ATOMS, Change, Model, Progress, Statistics};
use crate::model::{Dictionary, Encoder};
use crate::settings::Settings;
use crate::{Error, Result};

const FORMAT_VERSION: i64 = 1;

/// All that a model file holds.
#[derive(Debug, Clone)]
pub struct Saved {
    /// What was learned.
    pub model: Model,
    /// Where training stopped.
    pub progress: Progress,
    /// The data it learned from.
    pub sources: Vec<Source>,
}

/// The `training` entry.
#[derive(Serialize, Deserialize)]
struct Training {
    #[serde(flatten)]
    progress: Progress,
    /// So that a lost array is noticed.
    has_encoder: bool,
    changes: Vec<(usize, Json)>,
    sources: Vec<StoredSource>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredSource {
    Sample { sample: String },
    File { path: String, transpose: bool },
}

/// The `preparation` entry.
#[derive(Serialize, Deserialize)]
struct Signals {
    #[serde(flatten)]
    preparation: Preparation,
    patch: Option<PatchShape>,
}

/// Whether `path` is a model, as against a picture or a bare table.
pub fn is_model(path: &Path) -> bool {
    extension(path) == "npz" && Archive::open(path).is_ok_and(|archive| archive.has("format_version"))
}

/// Writes a model. The old file stays whole until the new one is on the disk.
pub fn write_model(path: &Path, model: &Model, progress: &Progress, sources: &[Source]) -> Result<()> {
    let stored = |source: &Source| match source {
        Source::Sample(sample) => Some(StoredSource::Sample { sample: sample.name.to_owned() }),
        Source::Picture(_) => None,
        Source::File { path, transpose } => {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
            Some(StoredSource::File { path: path.to_string_lossy().into_owned(), transpose: *transpose })
        }
    };
    let training = Training {
        progress: Progress {
            statistics: None,
            changes: Vec::new(),
            upkeep: progress.upkeep.clone(),
            ..*progress
        },
        has_encoder: model.encoder.is_some(),
        changes: progress
            .changes
            .iter()
            .map(|change| (change.step, serde_json::json!(change.settings)))
            .collect(),
        sources: sources.iter().filter_map(stored).collect(),
    };
    let signals =
        Signals { preparation: Preparation { whitening: None, ..*model.preparation }, patch: model.shape };
    atomic::write(path, |out| {
        let mut archive = npz::Writer::new(out);
        npy::write(archive.entry("format_version")?, &[], &[FORMAT_VERSION])?;
        archive.array("dictionary", &model.dictionary.atoms())?;
        if let Some(encoder) = &model.encoder {
            archive.array("encoder", &encoder.weights)?;
            archive.array("encoder_bias", &encoder.bias)?;
        }
        if let Some([whitening, inverse]) = &model.preparation.whitening {
            archive.array("whitening", whitening)?;
            archive.array("whitening_inverse", inverse)?;
        }
        if let Some(statistics) = &progress.statistics {
            archive.array("code_products", &statistics.code_products)?;
            archive.array("signal_products", &statistics.signal_products)?;
        }
        npy::write(archive.entry("seed")?, &[], &[model.settings.get(&SEED) as u64])?;
        npy::write_text(archive.entry("settings")?, &serde_json::to_string(&model.settings)?)?;
        npy::write_text(archive.entry("preparation")?, &serde_json::to_string(&signals)?)?;
        npy::write_text(archive.entry("training")?, &serde_json::to_string(&training)?)?;
        let out = archive.finish()?;
        // A model cannot be computed again in a moment, so it must outlast a power cut too.
        out.flush()?;
        out.get_ref().sync_all()
    })
}

/// Reads a model.
pub fn read_model(path: &Path) -> Result<Saved> {
    Archive::open(path)
        .and_then(|mut archive| read(&mut archive))
        .map_err(|error| Error::in_file(path, error))
}

/// Reads a model, or a bare table of atoms, one a row.
pub fn read_dictionary(path: &Path) -> Result<Model> {
    if is_model(path) {
        return Ok(read_model(path)?.model);
    }
    Model::from_atoms(Table::open(path, false)?.read_all()?).map_err(|error| Error::in_file(path, error))
}

fn read(archive: &mut Archive) -> io::Result<Saved> {
    if !archive.has("format_version") {
        return Err(invalid("it is not an Atomscope model: `atomscope train` writes one"));
    }
    let version = archive.array::<Ix0>("format_version")?.into_scalar();
    if version != FORMAT_VERSION as f32 {
        return Err(invalid(format!(
            "its format version is {version}, and this Atomscope reads version {FORMAT_VERSION}: update Atomscope"
        )));
    }
    let dictionary = Dictionary::new(archive.array("dictionary")?).map_err(invalid)?;
    let (count, length) = dictionary.atoms().dim();
    let settings = read_settings(serde_json::from_str(&archive.text("settings")?)?)?;
    let Signals { mut preparation, patch } = serde_json::from_str(&archive.text("preparation")?)?;
    let Training { mut progress, has_encoder, changes, sources } =
        serde_json::from_str(&archive.text("training")?)?;

    if preparation.kind == Prepare::Whiten {
        let shape = (length, length);
        preparation.whitening =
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
        let (weights, bias) = (matrix(archive, "encoder", (count, length))?, archive.array("encoder_bias")?);
        encoder = Some(Arc::new(Encoder { activation: settings.get(&ACTIVATION), weights, bias }));
    }
    for (step, settings) in changes {
        progress.changes.push(Change { step, settings: read_settings(serde_json::from_value(settings)?)? });
    }
    let counts = [
        settings.get(&ATOMS),
        progress.upkeep.usage.len(),
        progress.upkeep.uses.len(),
        progress.upkeep.energies.len(),
    ];
    let fits = counts == [count; 4]
        && (!preparation.is_colour || length.is_multiple_of(3))
        && encoder
            .as_ref()
            .is_none_or(|encoder| encoder.bias.len() == count && encoder.bias.sum().is_finite())
        && patch.is_none_or(|patch| {
            patch.width == settings.get(&PATCH)
                && patch.height <= length
                && [1, 3].contains(&patch.channels)
                && patch.length() == length
        });
    if !fits {
        return Err(invalid("its parts do not fit together: it is damaged, or was edited"));
    }
    let source = |stored| match stored {
        StoredSource::Sample { sample } => {
            SAMPLES.iter().find(|known| known.name == sample).copied().map(Source::Sample)
        }
        StoredSource::File { path, transpose } => Some(Source::File { path: PathBuf::from(path), transpose }),
    };
    let model = Model {
        dictionary: Arc::new(dictionary),
        encoder,
        preparation: Arc::new(preparation),
        shape: patch,
        settings,
    };
    Ok(Saved { model, progress, sources: sources.into_iter().filter_map(source).collect() })
}

fn matrix(archive: &mut Archive, name: &str, shape: (usize, usize)) -> io::Result<Array2<f32>> {
    let matrix: Array2<f32> = archive.array(name)?;
    if matrix.dim() == shape && matrix.sum().is_finite() {
        Ok(matrix)
    } else {
        Err(invalid(format!("array `{name}` is not {}×{} finite numbers", shape.0, shape.1)))
    }
}

fn read_settings(entries: Map<String, Json>) -> io::Result<Settings> {
    let text = |value: Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    parse_settings(entries.into_iter().map(|(key, value)| (key, text(value)))).map_err(invalid)
}
