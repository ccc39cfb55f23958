//! A scene as one file: a .npz with some models in numbered folders, and the rest as JSON.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::model::Saved;
use crate::files::model::{check_version, read_entries, write_entries};
use crate::files::npz::Archive;
use crate::files::{atomic, npy, npz, relocate};
use crate::{Error, Result};

const FORMAT_VERSION: i64 = 2;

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
        let state = relocate::parse(&archive.text("scene")?, path)?;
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
