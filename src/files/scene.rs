//! Reading and writing a scene, which is the whole state of the window in one file. It is a .npz archive with
//! each model in a numbered folder, and everything else as JSON.

use std::io::{self, Seek, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::model::SavedModel;
use crate::files::model::{check_version, read_entries, write_entries};
use crate::files::npz::Archive;
use crate::files::source::Source;
use crate::files::{atomic, npy, npz, relocate};
use crate::{Error, Result};

const FORMAT_VERSION: i64 = 2;

/// Writes a scene. The old file stays whole until the new one is on the disk.
pub fn write_scene(path: &Path, models: &[SavedModel], state: &impl Serialize) -> Result<()> {
    atomic::write_durably(path, |out| write_scene_to(out, models, state))
}

/// Writes a scene to `out`: the `models`, and as JSON the rest of the program's `state`.
pub fn write_scene_to(
    out: impl Write + Seek,
    models: &[SavedModel],
    state: &impl Serialize,
) -> io::Result<()> {
    let mut archive = npz::Writer::new(out);
    npy::write(archive.entry("format_version")?, &[], &[FORMAT_VERSION])?;
    npy::write_text(archive.entry("scene")?, &serde_json::to_string(state)?)?;
    for (index, saved) in models.iter().enumerate() {
        archive.folder = format!("{index}/");
        write_entries(&mut archive, saved)?;
    }
    archive.finish().map(drop)
}

/// Reads a scene's models and state. Data that is no longer where it was is looked for beside the file.
pub fn read_scene<T: DeserializeOwned>(path: &Path) -> Result<(Vec<SavedModel>, T)> {
    read_scene_from(&Source::file(path))
}

/// Reads the models and the state that [`write_scene_to`] wrote, from a file that may be in memory.
pub fn read_scene_from<T: DeserializeOwned>(source: &Source) -> Result<(Vec<SavedModel>, T)> {
    let read = || {
        let mut archive = Archive::open(source)?;
        check_version(&mut archive, "scene", FORMAT_VERSION)?;
        let state = relocate::parse(&archive.text("scene")?, source.path())?;
        let mut models = Vec::new();
        loop {
            archive.folder = format!("{}/", models.len());
            if !archive.has("format_version") {
                return Ok((models, state));
            }
            models.push(read_entries(&mut archive, source.path())?);
        }
    };
    read().map_err(|error: io::Error| source.blame(Error::input(error)))
}
