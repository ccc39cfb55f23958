//! Saving the window's state automatically. Each window writes its own scene file, so none overwrites
//! another's.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use super::Background;
use crate::documents::Scene;
use crate::files::{self, SCENE_EXTENSION};
use crate::{Error, Result};

const SAVE_INTERVAL: Duration = Duration::from_secs(5);
/// After a save, the next one waits at least this many times as long as it took, so that saving a large scene
/// uses little of the machine's time.
const SAVE_BACKOFF: u32 = 30;

/// The file name prefix for a window that the user worked in, and how many such files are kept.
const WORKED: (&str, usize) = ("worked", 10);
/// The prefix and the number kept for a window that the user only watched.
const WATCHED: (&str, usize) = ("watched", 2);
/// The prefix and the number kept for a worked-in window once the offer to restore it has been answered.
const ANSWERED: (&str, usize) = ("answered", 10);

/// Decides when to save the window's state, and saves it on a background thread.
pub struct Autosave {
    /// The folder of the autosaves, or `None` if autosaving is off.
    folder: Option<PathBuf>,
    /// The timestamp in this window's file name, which tells it from the files of other windows.
    stamp: u128,
    background: Background,
    /// The time and the path of an earlier window's scene, while the user is being offered it.
    pub offer: Option<(SystemTime, PathBuf)>,
    is_worked_in: bool,
    has_changed: bool,
    /// Whether a failure to save has been reported. Only the first one is.
    has_reported_failure: bool,
    next_save: Instant,
    /// The save in progress, which returns how long it took and whether it succeeded.
    saving: Option<JoinHandle<(Duration, Result<()>)>>,
}

fn new_stamp() -> u128 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros()
}

/// Returns the time and the path of each autosave of one kind, newest first.
fn scenes(folder: &Path, (kind, _): (&str, usize)) -> Vec<(SystemTime, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.filter(|entry| {
        entry.file_name().to_string_lossy().starts_with(kind) && files::is_scene(&entry.path())
    });
    let mut scenes: Vec<_> =
        named.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    scenes.sort_by(|one, other| other.cmp(one));
    scenes
}

fn file(folder: &Path, (kind, _): (&str, usize), stamp: u128) -> PathBuf {
    folder.join(format!("{kind}-{stamp}.{SCENE_EXTENSION}"))
}

impl Autosave {
    /// Returns the folder in which this user's autosaves are kept by default.
    pub fn usual_folder() -> Option<PathBuf> {
        dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("atomscope"))
    }

    pub(super) fn new(folder: Option<PathBuf>, background: Background) -> Self {
        let offer = folder
            .as_deref()
            .and_then(|folder| [WORKED, WATCHED].into_iter().flat_map(|kind| scenes(folder, kind)).next());
        let next_save = Instant::now() + SAVE_INTERVAL;
        Self {
            folder,
            stamp: new_stamp(),
            background,
            offer,
            is_worked_in: false,
            has_changed: false,
            has_reported_failure: false,
            next_save,
            saving: None,
        }
    }

    /// Returns the autosaves of other windows, newest first.
    pub fn earlier(&self) -> Vec<(SystemTime, PathBuf)> {
        let all = self
            .folder
            .iter()
            .flat_map(|folder| [WORKED, WATCHED, ANSWERED].map(|kind| scenes(folder, kind)).concat());
        let mut others: Vec<_> =
            all.filter(|(_, path)| !path.to_string_lossy().contains(&self.stamp.to_string())).collect();
        others.sort_by(|one, other| other.cmp(one));
        others
    }

    /// Ends the offer, and returns the path of its scene. A scene that the user worked in is renamed, so that
    /// it is kept but not offered again.
    pub(super) fn take_offer(&mut self) -> Option<PathBuf> {
        let (_, offered) = self.offer.take()?;
        let answered = file(self.folder.as_ref()?, ANSWERED, new_stamp());
        let is_worked = offered.file_name()?.to_string_lossy().starts_with(WORKED.0);
        Some(if is_worked && fs::rename(&offered, &answered).is_ok() { answered } else { offered })
    }

    /// Notes that there is something new to save. A change by the user marks the window as worked in.
    pub fn note_change(&mut self, is_by_user: bool) {
        self.has_changed = true;
        self.is_worked_in |= is_by_user;
    }

    /// Saves the state that is about to be replaced, and switches to a new file so that the old one is kept.
    pub fn start_new_file(&mut self, scene: Option<Scene>) {
        self.finish(scene);
        self.stamp = new_stamp();
        self.is_worked_in = false;
    }

    pub fn is_due(&self) -> bool {
        self.has_changed && self.folder.is_some() && self.saving.is_none() && Instant::now() >= self.next_save
    }

    /// Collects the result of a finished save, and starts to save `scene` if one is given. Returns an error
    /// only the first time that saving fails.
    pub fn poll(&mut self, scene: Option<Scene>) -> Option<Error> {
        let finished =
            self.saving.take_if(|saving| saving.is_finished()).and_then(|saving| saving.join().ok());
        let mut failure = None;
        if let Some((took, result)) = finished {
            self.next_save = self.next_save.max(Instant::now() + SAVE_BACKOFF * took);
            if let Err(error) = result
                && !self.has_reported_failure
            {
                self.has_reported_failure = true;
                failure = Some(error);
            }
        }
        self.start(scene);
        if self.folder.is_some() && (self.has_changed || self.saving.is_some()) {
            let wait = self.next_save.saturating_duration_since(Instant::now());
            self.background.context.request_repaint_after(wait.max(Duration::from_millis(200)));
        }
        failure.map(|error| {
            Error::System(format!("the window cannot save itself, so save your work by hand. {error}"))
        })
    }

    /// Saves `scene` now, and blocks until it has been written.
    pub fn finish(&mut self, scene: Option<Scene>) {
        self.saving.take().map(JoinHandle::join);
        self.start(scene);
        if let Some(Ok((_, Err(error)))) = self.saving.take().map(JoinHandle::join) {
            writeln!(io::stderr(), "atomscope: the window could not save itself: {error}").ok();
        }
    }

    /// Starts a thread that writes `scene` and then deletes the oldest autosaves, if anything has changed.
    fn start(&mut self, scene: Option<Scene>) {
        let Some((folder, scene)) = self.folder.clone().filter(|_| self.has_changed).zip(scene) else {
            return;
        };
        let kind = if self.is_worked_in { WORKED } else { WATCHED };
        let stamp = self.stamp;
        self.has_changed = false;
        self.next_save = Instant::now() + SAVE_INTERVAL;
        self.saving = Some(std::thread::spawn(move || {
            let started = Instant::now();
            let saved = files::create_folder(&folder).and_then(|()| scene.write(&file(&folder, kind, stamp)));
            if saved.is_ok() {
                let old = [WORKED, WATCHED, ANSWERED]
                    .into_iter()
                    .flat_map(|kind| scenes(&folder, kind).into_iter().skip(kind.1));
                let outgrown = (kind == WORKED).then(|| file(&folder, WATCHED, stamp));
                old.map(|(_, path)| path).chain(outgrown).for_each(|path| drop(fs::remove_file(path)));
            }
            (started.elapsed(), saved)
        }));
    }
}
