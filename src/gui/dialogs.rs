//! The three ways to name a file: the system's dialog, a typed path, and dropping it on the window.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use egui::{Align2, Context, Id, Key, Modal, TextEdit, Ui};

use super::action::{Action, Actions};
use super::compare::Edit;
use super::theme::{self, Palette};
use super::widgets;
use super::workbench::{Tab, Workbench};
use crate::experiment::Plan;
use crate::files::{self, PICTURE_EXTENSIONS, Source};

/// rfd answers alike for Cancel and for a system with no dialog, but nobody cancels this quickly.
const QUICKER_THAN_A_PERSON: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Open,
    StartFrom,
    Mask,
    Dictionary,
    Save,
}

impl Purpose {
    /// This may read a file, so it is not for the window's thread.
    fn action(self, mut paths: Vec<PathBuf>) -> Action {
        match self {
            Self::Open => Action::Open(paths),
            Self::StartFrom => Action::StartFrom(paths.remove(0)),
            Self::Mask => Action::Compare(Edit::Mask(Source::file(paths.remove(0)))),
            Self::Dictionary => {
                let saved = |model| Action::Compare(Edit::Saved(Source::file(&paths[0]).name(), model));
                files::read_dictionary(&paths[0]).map_or_else(Action::Report, saved)
            }
            Self::Save => Action::Save(paths.remove(0)),
        }
    }
}

enum Answer {
    Act(Action),
    /// Go on in the window's own dialog, with this path filled in.
    Ask(Purpose, String),
}

pub struct Dialogs {
    sender: Sender<Answer>,
    answers: Receiver<Answer>,
    typing: Option<(Purpose, String)>,
}

impl Dialogs {
    pub fn new() -> Self {
        let (sender, answers) = crossbeam_channel::bounded(4);
        Self { sender, answers, typing: None }
    }

    pub fn is_open(&self) -> bool {
        self.typing.is_some()
    }

    /// On a thread of its own, since the system's dialog and a large file would freeze the window.
    fn in_background(&self, context: &Context, work: impl FnOnce() -> Option<Answer> + Send + 'static) {
        let (sender, context) = (self.sender.clone(), context.clone());
        std::thread::spawn(move || {
            work().and_then(|answer| sender.send(answer).ok());
            context.request_repaint();
        });
    }

    pub fn pick(&self, purpose: Purpose, context: &Context) {
        self.in_background(context, move || {
            let (dialog, opened) = (rfd::FileDialog::new(), Instant::now());
            let extensions = [PICTURE_EXTENSIONS, &["npy", "npz"]].concat();
            let in_either_case: Vec<String> =
                extensions.iter().flat_map(|name| [name.to_string(), name.to_uppercase()]).collect();
            let picked = match purpose {
                Purpose::Open => {
                    dialog.add_filter("Pictures, tables and models", &in_either_case).pick_files()
                }
                Purpose::Mask => {
                    dialog.add_filter("Pictures", &in_either_case).pick_file().map(|path| vec![path])
                }
                Purpose::StartFrom | Purpose::Dictionary => {
                    dialog.add_filter("Models and tables", &["npz", "npy"]).pick_file().map(|path| vec![path])
                }
                Purpose::Save => dialog
                    .add_filter("Model", &["npz"])
                    .set_file_name("model.npz")
                    .save_file()
                    .map(|path| vec![path]),
            };
            match picked.filter(|paths| !paths.is_empty()) {
                // The system has not asked about replacing the file that the full name may be.
                Some(paths) if purpose == Purpose::Save && !files::has_extension(&paths[0], "npz") => {
                    Some(Answer::Ask(purpose, format!("{}.npz", paths[0].display())))
                }
                Some(paths) => Some(Answer::Act(purpose.action(paths))),
                None => {
                    (opened.elapsed() < QUICKER_THAN_A_PERSON).then(|| Answer::Ask(purpose, String::new()))
                }
            }
        });
    }

    pub fn ask(&mut self, purpose: Purpose) {
        self.typing = Some((purpose, String::new()));
    }

    /// In Compare, one picture is for comparing. Anything else starts a run.
    pub fn open(&self, paths: Vec<PathBuf>, workbench: &Workbench, context: &Context) {
        let (settings, is_comparing) = (workbench.settings().clone(), workbench.tab == Tab::Compare);
        self.in_background(context, move || {
            Some(Answer::Act(match Plan::opening(&paths, &settings) {
                Ok(mut plan) if is_comparing && plan.saved().is_none() && plan.sources.len() == 1 => {
                    Action::Compare(Edit::Picture(plan.sources.pop()))
                }
                Ok(plan) => Action::Start(plan),
                Err(error) => Action::Report(error),
            }))
        });
    }

    pub fn show(&mut self, ui: &Ui, actions: &mut Actions) {
        for answer in self.answers.try_iter() {
            match answer {
                Answer::Act(action) => actions.push(action),
                Answer::Ask(purpose, path) => self.typing = Some((purpose, path)),
            }
        }
        take_dropped_files(ui, actions);
        let Some((purpose, text)) = &mut self.typing else { return };
        let modal = Modal::new(Id::unique("typed path")).show(ui.ctx(), |ui| typed_path(ui, *purpose, text));
        let purpose = *purpose;
        if modal.should_close() {
            self.typing = None;
        }
        if let Some(path) = modal.inner {
            self.in_background(ui.ctx(), move || Some(Answer::Act(purpose.action(vec![path]))));
        }
    }
}

fn take_dropped_files(ui: &Ui, actions: &mut Actions) {
    let dropped: Vec<PathBuf> =
        ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    if !dropped.is_empty() {
        actions.push(Action::Open(dropped));
    }
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (painter, palette) = (
            ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, Id::unique("drop"))),
            Palette::of(ui),
        );
        let whole = ui.ctx().content_rect();
        painter.rect_filled(whole, 0.0, palette.page.gamma_multiply(0.85));
        painter.text(
            whole.center(),
            Align2::CENTER_CENTER,
            "Drop pictures, a table or a model",
            theme::strong(22.0),
            palette.text,
        );
    }
}

/// Returns the path once it is chosen.
fn typed_path(ui: &mut Ui, purpose: Purpose, text: &mut String) -> Option<PathBuf> {
    let (title, hint, verb) = match purpose {
        Purpose::Open => ("Open", "The path of a picture, a folder, a table or a model", "Open it"),
        Purpose::StartFrom => {
            ("Start from atoms", "The path of a model, or of a table with one atom a row", "Start")
        }
        Purpose::Mask => {
            ("Load a mask", "The path of a picture that is white where pixels are missing", "Load")
        }
        Purpose::Dictionary => {
            ("Compare on a saved dictionary", "The path of a model or a table of atoms", "Load")
        }
        Purpose::Save => ("Save the model", "The path of the new .npz file", "Save"),
    };
    ui.set_width(460.0);
    ui.label(egui::RichText::new(title).font(theme::strong(16.0)));
    let label = ui.weak(hint);
    let field =
        ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY).margin(6)).labelled_by(label.id);
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    // File managers put quotes around a path that they copy.
    let typed = text.trim().trim_matches(['"', '\'']);
    let mut path = typed
        .strip_prefix("~/")
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
        .unwrap_or_else(|| typed.into());
    if purpose == Purpose::Save && !files::has_extension(&path, "npz") {
        path.add_extension("npz");
    }
    let replaces = purpose == Purpose::Save && path.exists();
    if replaces {
        ui.colored_label(Palette::of(ui).trouble, "A file of that name exists.");
    }
    let buttons = ui.horizontal(|ui| {
        let is_clicked = widgets::toggle(ui, true, if replaces { "Replace it" } else { verb }).clicked();
        let is_chosen = !typed.is_empty() && (is_clicked || (is_entered && !replaces));
        (is_chosen, ui.button("Cancel").clicked())
    });
    let (is_chosen, is_cancelled) = buttons.inner;
    if is_chosen || is_cancelled {
        ui.close();
    }
    is_chosen.then_some(path)
}
