//! An output folder that may hold the results of an earlier job. Old results must not pass for new ones, and
//! neither may be lost.
//!
//! A hidden list in the folder says which files are results, and from what kind of job. Any other file is the
//! user's, and is never touched.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;
use crate::files::atomic::{cannot_write, create_folder, free_name};
use crate::files::json::{read_json, write_json};
use crate::files::model::is_model;
use crate::files::overwrite::{check_output, is_input};

const LIST: &str = ".results.json";
/// The subfolder to which outdated results are moved.
const EARLIER: &str = "earlier";

#[derive(Serialize, Deserialize)]
struct Entry {
    kind: String,
    /// A file that no longer matches this has been edited or replaced, and counts as the user's. It is `None`
    /// while the file is being written.
    checksum: Option<u32>,
}

/// A folder in which a job has been cleared to write certain files.
pub struct ResultsFolder {
    path: PathBuf,
    kind: String,
    names: Vec<String>,
    /// The results that are there now, by name.
    listed: BTreeMap<String, Entry>,
    /// The earlier results that are to be replaced, or that would pass for new ones if they stayed.
    outdated: Vec<String>,
}

fn checksum(path: &Path) -> Option<u32> {
    let mut reader = flate2::CrcReader::new(File::open(path).ok()?);
    io::copy(&mut reader, &mut io::sink()).ok().map(|_| reader.crc().sum())
}

impl ResultsFolder {
    /// Creates the folder, and fails if any of the `names` would replace a file of the user's or one of the
    /// `inputs`. Results of one `kind`, such as those of a comparison, form a set, and the whole earlier set
    /// becomes outdated.
    pub fn claim(path: &Path, kind: &str, names: Vec<String>, inputs: &[&Path]) -> Result<Self> {
        create_folder(path)?;
        let mut listed: BTreeMap<String, Entry> = read_json(&path.join(LIST)).unwrap_or_default();
        listed.retain(|name, entry| {
            let file = path.join(name);
            let is_inside = file.file_name().is_some_and(|own| own == name.as_str()) && file.is_file();
            is_inside && entry.checksum.is_none_or(|sum| checksum(&file) == Some(sum))
        });
        for name in &names {
            let file = path.join(name);
            check_output(&file, inputs)?;
            require!(
                listed.contains_key(name) || !file.exists(),
                "{}: it is in the way, and is not a result that can be replaced: move it, or choose another folder",
                file.display()
            );
        }
        let is_outdated = |(name, entry): &(&String, &Entry)| {
            names.contains(name) || (entry.kind == kind && !is_input(&path.join(name), inputs))
        };
        let outdated = listed.iter().filter(is_outdated).map(|(name, _)| name.clone()).collect();
        Ok(Self { path: path.to_owned(), kind: kind.to_owned(), names, listed, outdated })
    }

    /// Moves the outdated results aside, and calls `write` to create the new files. Only when that has
    /// succeeded does it delete the old results that have a successor. An old model is never deleted.
    pub fn fill(mut self, write: impl FnOnce() -> Result<()>) -> Result<()> {
        let aside = self.path.join(EARLIER);
        let mut renewed = Vec::new();
        for name in &self.outdated {
            let file = self.path.join(name);
            let moved = free_name(&aside.join(name), "old");
            create_folder(&aside)?;
            let is_renewed = self.names.contains(name) && !is_model(&file);
            match fs::rename(&file, &moved) {
                Ok(()) => renewed.extend(is_renewed.then_some(moved)),
                // The file may be open in another program. Writing its successor will then report that, and
                // keep both.
                Err(_) if is_renewed => {}
                Err(error) => return Err(cannot_write(&file, &error)),
            }
            self.listed.remove(name);
        }
        self.list(|_| None)?;
        let written = write();
        self.list(checksum).and(written)?;
        renewed.into_iter().for_each(|file| drop(fs::remove_file(file)));
        // Removing the subfolder fails unless it is empty, which keeps any results that have no successor.
        fs::remove_dir(aside).ok();
        Ok(())
    }

    /// Saves the hidden list, with an entry for each of this job's files.
    fn list(&mut self, checksum: impl Fn(&Path) -> Option<u32>) -> Result<()> {
        for name in &self.names {
            let entry = Entry { kind: self.kind.clone(), checksum: checksum(&self.path.join(name)) };
            self.listed.insert(name.clone(), entry);
        }
        write_json(&self.path.join(LIST), &self.listed)
    }
}
