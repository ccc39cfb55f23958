//! A scene as one file: a .npz with some models in numbered folders, and the rest as JSON.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::model::{check_version, read_entries, write_entries};
use super::npz::{self, Archive};
use super::{Saved, atomic, extension, npy, stored};
use crate::{Error, Result};

/// What a scene's name ends in.
pub const SCENE_EXTENSION: &str = "atomscope";
const FORMAT_VERSION: i64 = 2;

/// Whether `path` is named as a scene.
pub fn is_scene(path: &Path) -> bool {
    extension(path) == SCENE_EXTENSION
}

pub fn write_scene(path: &Path, models: &[Saved], state: &impl Serialize) -> Result<()> {
    atomic::write_durably(path, |out| {
        let mut archive = npz::Writer::new(out);
        npy::write(archive.entry("format_version")?, &[], &[FORMAT_VERSION])?;
        npy::write_text(archive.entry("scene")?, &serde_json::to_string(state)?)?;
        for (index, saved) in models.iter().enumerate() {
            archive.folder = format!("{index}/");
            write_entries(&mut archive, saved)?;
        }
        archive.finish().map(drop)
    })
}

pub fn read_scene<T: DeserializeOwned>(path: &Path) -> Result<(Vec<Saved>, T)> {
    let read = || {
        let (mut archive, mut models) = (Archive::open(path)?, Vec::new());
        check_version(&mut archive, "scene", FORMAT_VERSION)?;
        let state = stored::parse(&archive.text("scene")?, path)?;
        loop {
            archive.folder = format!("{}/", models.len());
            if !archive.has("format_version") {
                return Ok((models, state));
            }
            models.push(read_entries(&mut archive, path)?);
        }
    };
    read().map_err(|error: std::io::Error| Error::in_file(path, error))
}
