//! What a view can ask for.

use std::path::PathBuf;
use std::sync::Arc;

use super::command::Command;
use super::compare::Edit;
use super::workbench::Tab;
use super::{classify, inspect, tune};
use crate::Error;
use crate::catalogue::Preset;
use crate::documents::Opening;
use crate::export::Export;
use crate::files::Source;
use crate::jobs::Spot;
use crate::settings::{Settings, Spec, Value};

pub type Actions = Vec<Action>;

#[derive(Debug)]
pub enum Action {
    Command(Command),
    Disk(IoTask),
    Show(Tab),
    /// `None` is back to the default.
    Set(&'static Spec, Option<Value>),
    /// `None` is all the defaults.
    UsePreset(Option<Preset>),
    /// Files that have been read.
    Open(Box<Opening>),
    LearnFrom(Vec<Source>),
    StartFrom(Source),
    Report(Error),
    Tell(String),
    DismissNotice,
    ShowWholeRun(bool),
    /// To this step of the run.
    Rewind(usize),
    Compare(Edit),
    Inspect(inspect::Edit),
    Tune(tune::Edit),
    Classify(classify::Edit),
    Pins(tune::pins::Edit),
    /// Makes this pin the live run.
    Restore(usize),
    /// Lays these over the run's settings.
    Adopt(Settings),
    /// Into the Inspect tab.
    Follow(Spot),
    /// A lesson and its page; `None` is the contents.
    Page(Option<[usize; 2]>),
}

/// What needs a dialog, or a thread that reads or writes.
#[derive(Debug)]
pub enum IoTask {
    /// Files that have been picked or dropped.
    Read(Purpose, Vec<PathBuf>),
    /// Show how these are understood, before they are used.
    Preview(Purpose, Vec<Source>),
    /// Ask for a path.
    Pick(Purpose),
    /// The same in the window's own dialog, with this filled in.
    Type(Purpose, String),
    Write(Arc<Export>, PathBuf),
    /// The window that is on offer is opened, or not.
    AnswerOffer(bool),
}

/// What a file is wanted for.
#[derive(Debug, Clone)]
pub enum Purpose {
    /// Data to learn from, a model or a scene.
    Open,
    /// The same, but that one image or long signal is only compared.
    Compare,
    StartFrom,
    Mask,
    Dictionary,
    /// To classify. The system's dialog picks either a folder or a file.
    Labelled {
        is_folder: bool,
    },
    /// With the extension to suggest.
    Save(Arc<Export>, &'static str),
}
