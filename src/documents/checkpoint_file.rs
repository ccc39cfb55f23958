//! Saving a run periodically while it trains. A file that already has the output's name is backed up first, so an
//! interrupted run never destroys an earlier result.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Scene;
use crate::jobs::Training;
use crate::{Error, Result, files};

/// The model or scene file that a run is saved to.
#[derive(Debug)]
pub struct CheckpointFile {
    path: PathBuf,
    interval: Duration,
    last_saved: Instant,
    has_begun: bool,
    /// The backup of the file that had this name before. It is deleted only when the run finishes.
    pub earlier: Option<PathBuf>,
    /// Where the last checkpoint was written, if the output file could not be replaced.
    displaced: Option<PathBuf>,
}

impl CheckpointFile {
    /// Sets up saving to `path` after each `interval`.
    pub fn new(path: &Path, interval: Duration) -> Self {
        let last_saved = Instant::now();
        Self { path: path.to_owned(), interval, last_saved, has_begun: false, earlier: None, displaced: None }
    }

    /// Saves the run if the interval has passed since it was last saved.
    pub fn keep_up(&mut self, training: &Training) -> Result<()> {
        if self.last_saved.elapsed() < self.interval {
            return Ok(());
        }
        let saved = self.save_unfinished(training);
        self.last_saved = Instant::now();
        saved
    }

    /// Saves a run that has not finished. The first call backs up any file that is already at the path.
    pub fn save_unfinished(&mut self, training: &Training) -> Result<()> {
        if !self.has_begun && self.path.is_file() {
            self.earlier = Some(files::keep_copy(&self.path)?);
        }
        self.has_begun = true;
        self.write(training)
    }

    /// Saves the finished run, and deletes the backup of the file that it replaces.
    pub fn save_finished(&mut self, training: &Training) -> Result<()> {
        self.write(training)?;
        if let Some(copy) = self.earlier.take() {
            drop(fs::remove_file(copy));
        }
        Ok(())
    }

    fn write(&mut self, training: &Training) -> Result<()> {
        let written = match files::is_scene(&self.path) {
            true => Scene::of(Arc::new(training.record())).write(&self.path),
            false => training.save(&self.path),
        };
        let outdated = match &written {
            Ok(()) => self.displaced.take(),
            Err(Error::SavedElsewhere { kept, .. }) => self.displaced.replace(kept.clone()),
            Err(_) => None,
        };
        if let Some(checkpoint) = outdated {
            drop(fs::remove_file(checkpoint));
        }
        written
    }
}
