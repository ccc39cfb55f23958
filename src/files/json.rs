//! Small JSON files.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::atomic;
use crate::{Error, Result};

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|error| Error::in_file(path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| Error::in_file(path, error))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    atomic::write(path, |out| Ok(serde_json::to_writer_pretty(out, value)?))
}

/// Of several processes that try at once, one wins.
pub fn write_json_unless_there(path: &Path, value: &impl Serialize) -> Result<()> {
    atomic::write_unless_there(path, &serde_json::to_vec_pretty(value).map_err(Error::input)?)
}
