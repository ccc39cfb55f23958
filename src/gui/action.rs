//! What a view can ask for.

use std::path::PathBuf;

use super::command::Command;
use super::compare::Edit;
use super::workbench::Tab;
use crate::Error;
use crate::experiment::{Plan, Preset};
use crate::files::Source;
use crate::settings::{Spec, Value};

pub type Actions = Vec<Action>;

#[derive(Debug)]
pub enum Action {
    Command(Command),
    Show(Tab),
    /// `None` is back to the default.
    Set(&'static Spec, Option<Value>),
    /// `None` is all the defaults.
    UsePreset(Option<Preset>),
    /// Files that have been picked or dropped, and not yet read.
    Open(Vec<PathBuf>),
    Start(Plan),
    LearnFrom(Vec<Source>),
    StartFrom(PathBuf),
    Save(PathBuf),
    Report(Error),
    DismissNotice,
    ShowWholeRun(bool),
    Compare(Edit),
}
