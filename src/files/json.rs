//! Reading and writing small JSON files.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::atomic;
use crate::files::source::Source;
use crate::{Error, Result};

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    read_json_from(&Source::file(path))
}

pub fn read_json_from<T: DeserializeOwned>(source: &Source) -> Result<T> {
    let value = source.contents().and_then(|bytes| serde_json::from_slice(&bytes).map_err(Error::input));
    value.map_err(|error| source.blame(error))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    atomic::write(path, |out| Ok(serde_json::to_writer_pretty(out, value)?))
}

/// Writes `value` only if no file is at `path`. If several processes try at once, exactly one of them writes
/// it.
pub fn write_json_unless_there(path: &Path, value: &impl Serialize) -> Result<()> {
    atomic::write_unless_there(path, &serde_json::to_vec_pretty(value).map_err(Error::input)?)
}
