//! The actions that views emit. Views only read the shared state, and the app applies their actions after each
//! frame has been laid out.

use std::path::PathBuf;
use std::sync::Arc;

use super::command::Command;
use super::compare::Edit;
use super::workbench::Tab;
use super::{classify, inspect, tune};
use crate::Error;
use crate::catalogue::Preset;
use crate::data::Region;
use crate::documents::Opening;
use crate::export::Export;
use crate::files::Source;
use crate::jobs::SignalLocation;
use crate::settings::{Settings, Spec, Value};

pub type Actions = Vec<Action>;

/// A change that a view or a background thread asks the app to make.
#[derive(Debug)]
pub enum Action {
    Command(Command),
    Disk(IoTask),
    Show(Tab),
    /// Changes a setting of the live run. `None` resets it to its default.
    Set(&'static Spec, Option<Value>),
    /// Applies a preset. `None` resets the settings to their defaults.
    UsePreset(Option<Preset>),
    /// Opens data, a model, a scene or a lesson that a background thread has read.
    Open(Box<Opening>),
    /// Starts a new run on this data.
    LearnFrom(Vec<Source>),
    /// Starts a new run from the atoms in this file.
    StartFrom(Source),
    /// Shows an error above the tab.
    Report(Error),
    /// Shows a message above the tab.
    Tell(String),
    DismissNotice,
    ShowWholeRun(bool),
    /// Shows the run as it was at this step.
    Rewind(usize),
    Compare(Edit),
    /// Has this part of the compared image coded first.
    LookAt(Region),
    Inspect(inspect::Edit),
    Tune(tune::Edit),
    Classify(classify::Edit),
    Pins(tune::pins::Edit),
    /// Makes the pinned run with this index the live run.
    Restore(usize),
    /// Applies these settings on top of the live run's.
    Adopt(Settings),
    /// Shows this patch or signal in the Inspect tab.
    Follow(SignalLocation),
    /// Opens a page, given as the indices of a lesson and of a page in it. `None` opens the list of lessons.
    Page(Option<[usize; 2]>),
}

/// A task that needs a file dialog, or a background thread to read or write files.
#[derive(Debug)]
pub enum IoTask {
    /// Reads files that have been picked, or dropped on the window.
    Read(Purpose, Vec<PathBuf>),
    /// Shows how these files will be read, so that the user can correct that before they are used.
    Preview(Purpose, Vec<Source>),
    /// Asks for a path, with the system's file dialog unless the user prefers to type.
    Pick(Purpose),
    /// Asks for a typed path in the window's own dialog, starting from this text.
    Type(Purpose, String),
    Write(Arc<Export>, PathBuf),
    /// Answers the offer to restore an autosaved window: true restores it.
    AnswerOffer(bool),
}

/// What a file is being opened or saved for.
#[derive(Debug, Clone)]
pub enum Purpose {
    /// Open data to learn from, a model or a scene.
    Open,
    /// Open a file in the Compare tab. One image or long signal becomes the subject of the comparison, and
    /// anything else is treated as for `Open`.
    Compare,
    /// Start a run from the file's atoms.
    StartFrom,
    /// Use the file as the mask for inpainting.
    Mask,
    /// Compare the coders on the file's atoms.
    Dictionary,
    /// Open labelled data to classify. The system's dialog can pick a folder or a file, but not either at once.
    Labelled { is_folder: bool },
    /// Save this export, and suggest this file name for it.
    Save(Arc<Export>, PathBuf),
}
