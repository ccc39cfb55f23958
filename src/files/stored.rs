//! How models and scenes record where their data is, and find it again after a move.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value as Json;

use super::{Reading, Sample, Source};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Sample {
        sample: String,
    },
    File {
        path: String,
        #[serde(flatten)]
        reading: Reading,
    },
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = match self {
            Self::Sample(sample) => Stored::Sample { sample: sample.name.to_owned() },
            Self::Image(_) => return Err(ser::Error::custom("an image in memory has no place to record")),
            Self::File(path, reading) => {
                let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
                Stored::File { path: path.to_string_lossy().into_owned(), reading: reading.clone() }
            }
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Stored::deserialize(deserializer)? {
            Stored::Sample { sample } => Sample::named(&sample)
                .map(Self::Sample)
                .ok_or_else(|| de::Error::custom(format!("there is no sample `{sample}`: update Atomscope"))),
            Stored::File { path, reading } => Ok(Self::File(path.into(), reading)),
        }
    }
}

/// Parses JSON that was stored in the file at `holder`, finding any data that has moved along with it.
pub(super) fn parse<T: de::DeserializeOwned>(text: &str, holder: &Path) -> serde_json::Result<T> {
    let mut json = serde_json::from_str(text)?;
    relocate(&mut json, &std::path::absolute(holder).unwrap_or_default());
    serde_json::from_value(json)
}

fn relocate(json: &mut Json, holder: &Path) {
    if let Some(Json::String(path)) = json.get_mut("path")
        && !Path::new(path).exists()
        && let Some(found) = beside(path, holder)
    {
        *path = found.to_string_lossy().into_owned();
    }
    match json {
        Json::Array(items) => items.iter_mut().for_each(|item| relocate(item, holder)),
        Json::Object(fields) => fields.values_mut().for_each(|field| relocate(field, holder)),
        _ => {}
    }
}

/// The longest tail of `path`, which may be another system's, that is in the holder's folder or the one above.
fn beside(path: &str, holder: &Path) -> Option<PathBuf> {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    let tails = (0..parts.len()).map(|first| PathBuf::from_iter(&parts[first..]));
    let places =
        tails.flat_map(|tail| holder.ancestors().skip(1).take(2).map(move |folder| folder.join(&tail)));
    places.into_iter().find(|place| place.is_file())
}
