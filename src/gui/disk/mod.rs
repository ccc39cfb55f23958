//! The window's file dialogs, reading and writing. Files are handled on background threads, so that the window
//! never waits for the disk.

mod autosave;
mod dialogs;
mod look;
mod preview;
mod reading;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};
use egui::{Context, Ui};

pub use self::autosave::Autosave;
use self::preview::Preview;
use super::action::{Action, Actions, IoTask, Purpose};
use super::workbench::{Tab, Workbench};
use crate::export::Export;
use crate::figures::Look;
use crate::{Cancel, Error};

const NO_FILE_CHOSEN: &str = "No file was chosen. If no dialog appeared, press Ctrl+L to type paths instead.";

/// Runs work on a new thread, and sends the action that results back to the window.
#[derive(Clone)]
pub struct Background {
    sender: Sender<Action>,
    context: Context,
}

impl Background {
    fn run(&self, work: impl FnOnce() -> Option<Action> + Send + 'static) -> JoinHandle<()> {
        let Self { sender, context } = self.clone();
        std::thread::spawn(move || {
            let done = Error::catching(|| Ok(work()));
            if let Some(action) = done.unwrap_or_else(|fault| Some(Action::Report(fault))) {
                // Sending fails only if the window has closed, and then there is nobody to tell.
                sender.send(action).ok();
                context.request_repaint();
            }
        })
    }
}

/// The file dialogs that are open, and the threads that are reading or writing files.
pub struct Disk {
    background: Background,
    answers: Receiver<Action>,
    /// The purpose and the text of the dialog for typing a path, while it is open.
    typing: Option<(Purpose, String)>,
    preview: Option<Preview>,
    /// Whether paths are always typed, for a system on which the native file dialog does not work.
    pub always_type_paths: bool,
    /// The size, type size and title of exported figures.
    pub look: Look,
    pub is_choosing_look: bool,
    pub autosave: Autosave,
    /// The newest reading thread. Each one waits for the one before it, so that a slow file cannot replace a
    /// file that was opened later.
    reader: Option<JoinHandle<()>>,
    writers: Vec<JoinHandle<()>>,
}

impl Disk {
    pub fn new(context: &Context, autosaves: Option<PathBuf>) -> Self {
        let (sender, answers) = crossbeam_channel::unbounded();
        let background = Background { sender, context: context.clone() };
        let autosave = Autosave::new(autosaves, background.clone());
        Self {
            background,
            answers,
            typing: None,
            preview: None,
            always_type_paths: false,
            look: Look::default(),
            is_choosing_look: false,
            autosave,
            reader: None,
            writers: Vec::new(),
        }
    }

    pub fn has_dialog(&self) -> bool {
        self.typing.is_some() || self.preview.is_some() || self.is_choosing_look
    }

    pub fn run(&mut self, io_task: IoTask, workbench: &mut Workbench) {
        match io_task {
            IoTask::Read(purpose, paths) => {
                let purpose = match (purpose, workbench.tab) {
                    (Purpose::Open, Tab::Compare) => Purpose::Compare,
                    (Purpose::Open, Tab::Classify) => Purpose::Labelled { is_folder: false },
                    (purpose, _) => purpose,
                };
                let settings = workbench.settings_for_other_data();
                let earlier = self.reader.take();
                self.reader = Some(self.background.run(move || {
                    earlier.map(JoinHandle::join);
                    Some(reading::read(purpose, &paths, &settings).unwrap_or_else(Action::Report))
                }));
            }
            IoTask::Preview(purpose, sources) => self.preview = Some(Preview::new(purpose, sources)),
            IoTask::Pick(purpose) if self.always_type_paths => {
                self.typing = Some((purpose.clone(), dialogs::suggestion(&purpose)));
            }
            IoTask::Pick(purpose) => {
                // On Linux there may be no file dialog at all, which looks the same as cancelling it.
                let hint = cfg!(target_os = "linux").then(|| Action::Tell(NO_FILE_CHOSEN.to_owned()));
                self.background.run(move || dialogs::pick(purpose).map(Action::Disk).or(hint));
            }
            IoTask::Type(purpose, text) => self.typing = Some((purpose, text)),
            IoTask::Write(export, path) => self.write(export, path, workbench),
            IoTask::AnswerOffer(is_taken) => {
                if let Some(path) = self.autosave.take_offer().filter(|_| is_taken) {
                    self.run(IoTask::Read(Purpose::Open, vec![path]), workbench);
                }
            }
        }
    }

    fn write(&mut self, export: Arc<Export>, path: PathBuf, workbench: &mut Workbench) {
        workbench.tell(format!("Writing {}…", path.display()));
        let inputs = workbench.files_in_use();
        let look = if export.has_figures() { self.look.clone() } else { Look::default() };
        self.writers.retain(|writer| !writer.is_finished());
        self.writers.push(self.background.run(move || {
            let inputs: Vec<&Path> = inputs.iter().map(PathBuf::as_path).collect();
            Some(
                export
                    .write(&path, &inputs, &look, &Cancel::default())
                    .map_or_else(Action::Report, Action::Tell),
            )
        }));
    }

    pub fn show(&mut self, ui: &Ui, actions: &mut Actions) {
        actions.extend(self.answers.try_iter());
        dialogs::take_dropped_files(ui, actions);
        if let Some((purpose, text)) = &mut self.typing {
            let has_closed = dialogs::ask_for_path(ui, purpose, text, actions);
            if has_closed {
                self.typing = None;
            }
        }
        if self.is_choosing_look {
            self.is_choosing_look = !look::ask_for_look(ui, &mut self.look);
        }
        if let Some(preview) = &mut self.preview {
            let has_closed = preview.show(ui, &self.background);
            if has_closed {
                self.preview = None;
            }
        }
    }
}

impl Drop for Disk {
    /// Waits for the exports that are being written, so that closing the window does not cut one short.
    fn drop(&mut self) {
        self.writers.drain(..).for_each(|writer| drop(writer.join()));
    }
}
