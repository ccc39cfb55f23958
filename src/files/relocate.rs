//! Finding the data that a model or a scene recorded, after both have been moved to another place.

use std::path::{Path, PathBuf};

use serde::de;
use serde_json::Value as Json;

/// Parses JSON that was stored in the file at `holder`. Each recorded path that no longer exists is looked
/// for near that file. A file in memory has no `holder`, and its paths are left as they are.
pub(super) fn parse<T: de::DeserializeOwned>(text: &str, holder: Option<&Path>) -> serde_json::Result<T> {
    let mut json = serde_json::from_str(text)?;
    if let Some(holder) = holder {
        relocate(&mut json, &std::path::absolute(holder).unwrap_or_default());
    }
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

/// Looks for the end of `path` in the holder's folder and in the folder above, trying the longest end first.
/// Both kinds of slash separate, because the path may come from another operating system.
fn beside(path: &str, holder: &Path) -> Option<PathBuf> {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    let tails = (0..parts.len()).map(|first| PathBuf::from_iter(&parts[first..]));
    let places =
        tails.flat_map(|tail| holder.ancestors().skip(1).take(2).map(move |folder| folder.join(&tail)));
    places.into_iter().find(|place| place.is_file())
}
