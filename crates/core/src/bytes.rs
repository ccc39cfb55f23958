//! A model as bytes: a fixed prefix with the format's version, and then MessagePack with named fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::data::{PatchShape, Preprocessing};
use crate::learning::groups;
use crate::model::{Dictionary, Encoder, Model};
use crate::settings::Settings;
use crate::{Error, Result};

const PREFIX: &[u8] = b"atomscope model 1\n";

/// Settings by key, with their values as a user would type them.
type Entries = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
struct Stored {
    atoms: Array2<f32>,
    encoder: Option<Encoder>,
    preprocessing: Preprocessing,
    whitening: Option<[Array2<f32>; 2]>,
    shape: Option<PatchShape>,
    tile: Option<PatchShape>,
    axis: Option<Vec<f64>>,
    chosen: Entries,
    /// The defaults at the time of writing, so that a later change of one does not change the model.
    defaults: Entries,
}

fn entries(settings: &Settings) -> Entries {
    settings.chosen().map(|(key, value)| (key.to_owned(), value.to_string())).collect()
}

impl Model {
    /// All that [`from_bytes`](Self::from_bytes) needs to give a model that codes exactly as this one does.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = Stored {
            atoms: self.dictionary.atoms().to_owned(),
            encoder: self.encoder.as_deref().cloned(),
            preprocessing: Preprocessing::clone(&self.preprocessing),
            whitening: self.preprocessing.whitening.clone(),
            shape: self.shape,
            tile: self.tile,
            axis: self.axis.as_deref().map(<[f64]>::to_vec),
            chosen: entries(&self.settings.only(&groups::all())),
            defaults: entries(&Settings::defaults(&groups::all())),
        };
        let mut bytes = PREFIX.to_vec();
        rmp_serde::encode::write_named(&mut bytes, &stored).expect("writing to memory cannot fail");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let invalid = |problem: &str| Error::InvalidModel(format!("these bytes {problem}"));
        let (body, checksum) = (bytes.split_last_chunk())
            .filter(|(body, _)| body.starts_with(PREFIX))
            .ok_or_else(|| invalid("are not from `Model::to_bytes`, or are from a later version"))?;
        if crc32fast::hash(body).to_le_bytes() != *checksum {
            return Err(invalid("are damaged or cut short"));
        }
        let stored: Stored = rmp_serde::from_slice(&body[PREFIX.len()..])
            .map_err(|error| invalid(&format!("do not make a model: {error}")))?;
        let specs = groups::all();
        let defaults = Settings::parse(stored.defaults, &specs)?;
        let model = Self {
            dictionary: Arc::new(Dictionary::new(stored.atoms)?),
            encoder: stored.encoder.map(Arc::new),
            preprocessing: Arc::new(Preprocessing { whitening: stored.whitening, ..stored.preprocessing }),
            shape: stored.shape,
            tile: stored.tile,
            axis: stored.axis.map(Arc::from),
            settings: Settings::parse(stored.chosen, &specs)?
                .keeping_defaults(&defaults, &specs)
                .where_applicable(),
        };
        model.check()?;
        Ok(model)
    }
}
