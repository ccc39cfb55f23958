//! The three ways to name a file: the system's dialog, a typed path, and dropping it on the window.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Align2, Id, Key, TextEdit, Ui};

use crate::files::{IMAGE_EXTENSIONS, SCENE_EXTENSION, TABLE_EXTENSIONS};
use crate::gui::action::{Action, Actions, IoTask, Purpose};
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;

/// Returns the file name to suggest in a dialog for saving, or an empty string for any other dialog.
pub fn suggestion(purpose: &Purpose) -> String {
    let Purpose::Save(_, name) = purpose else { return String::new() };
    name.display().to_string()
}

/// Adds the suggested extension to a path for saving, unless it already has one that the export supports.
fn completed(purpose: &Purpose, path: PathBuf) -> PathBuf {
    match purpose {
        Purpose::Save(export, name) if !export.suits(&path) => {
            path.with_added_extension(name.extension().unwrap_or_default())
        }
        _ => path,
    }
}

fn io_task(purpose: Purpose, mut paths: Vec<PathBuf>) -> IoTask {
    match &purpose {
        Purpose::Save(export, _) => IoTask::Write(Arc::clone(export), paths.remove(0)),
        _ => IoTask::Read(purpose, paths),
    }
}

/// Asks for files with the system's dialog, which blocks the calling thread. `None` means either that it was
/// cancelled or that the system has no dialog, since rfd does not say which.
pub fn pick(purpose: Purpose) -> Option<IoTask> {
    let dialog = rfd::FileDialog::new();
    let filtered = |name: &str, extensions: &[&[&str]]| {
        let in_either_case: Vec<_> =
            extensions.concat().iter().flat_map(|name| [name.to_string(), name.to_uppercase()]).collect();
        dialog.clone().add_filter(name, &in_either_case)
    };
    let picked = match &purpose {
        Purpose::Open | Purpose::Compare => filtered(
            "Data, models, scenes and lessons",
            &[IMAGE_EXTENSIONS, TABLE_EXTENSIONS, &[SCENE_EXTENSION, "toml", "json"]],
        )
        .pick_files(),
        Purpose::Labelled { is_folder: true } => dialog.clone().pick_folder().map(|path| vec![path]),
        Purpose::Labelled { .. } => {
            filtered("Tables", &[TABLE_EXTENSIONS]).pick_file().map(|path| vec![path])
        }
        Purpose::Mask => filtered("Images and arrays", &[IMAGE_EXTENSIONS, TABLE_EXTENSIONS])
            .pick_file()
            .map(|path| vec![path]),
        Purpose::StartFrom | Purpose::Dictionary => {
            filtered("Models and tables", &[TABLE_EXTENSIONS]).pick_file().map(|path| vec![path])
        }
        Purpose::Save(..) => {
            dialog.clone().set_file_name(suggestion(&purpose)).save_file().map(|path| vec![path])
        }
    };
    let paths = picked.filter(|paths| !paths.is_empty())?;
    // The system's dialog confirms overwriting only for the name as it was typed. If adding the extension names
    // an existing file, or the target is an existing folder, our own dialog must ask.
    let full = completed(&purpose, paths[0].clone());
    let is_unasked =
        matches!(purpose, Purpose::Save(..)) && full.exists() && (full != paths[0] || full.is_dir());
    Some(if is_unasked {
        IoTask::Type(purpose, full.display().to_string())
    } else {
        io_task(purpose, [&[full], &paths[1..]].concat())
    })
}

pub fn take_dropped_files(ui: &Ui, actions: &mut Actions) {
    let dropped: Vec<PathBuf> =
        ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    if !dropped.is_empty() {
        actions.push(Action::Disk(IoTask::Read(Purpose::Open, dropped)));
    }
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, Id::unique("drop")));
        let whole = ui.ctx().content_rect();
        let palette = Palette::of(ui);
        painter.rect_filled(whole, 0.0, palette.page.gamma_multiply(0.85));
        painter.text(
            whole.center(),
            Align2::CENTER_CENTER,
            "Drop images, a table, a model or a scene",
            theme::strong(22.0),
            palette.text,
        );
    }
}

/// Draws the dialog for typing a path, and returns whether it has closed.
pub fn ask_for_path(ui: &Ui, purpose: &Purpose, text: &mut String, actions: &mut Actions) -> bool {
    let modal = widgets::modal(ui, "typed path").show(ui.ctx(), |ui| typed_path(ui, purpose, text));
    actions.extend(modal.inner.clone().map(|path| Action::Disk(io_task(purpose.clone(), vec![path]))));
    modal.should_close()
}

/// Draws the contents of that dialog, and returns the path once the user has confirmed it.
fn typed_path(ui: &mut Ui, purpose: &Purpose, text: &mut String) -> Option<PathBuf> {
    let (title, hint, verb) = match purpose {
        Purpose::Open | Purpose::Compare => {
            ("Open", "The path of an image, a folder, a table, a model or a scene", "Open it")
        }
        Purpose::StartFrom => {
            ("Start from atoms", "The path of a model, or of a table with one atom per row", "Start")
        }
        Purpose::Mask => {
            ("Load a mask", "The path of an image that is white where pixels are missing", "Load")
        }
        Purpose::Dictionary => {
            ("Compare on a saved dictionary", "The path of a model or a table of atoms", "Load")
        }
        Purpose::Labelled { .. } => {
            ("Open labelled data", "The path of a folder, or of a table with a label column", "Open it")
        }
        Purpose::Save(..) => ("Save", "The path to write", "Save it"),
    };
    ui.set_width(460.0);
    ui.label(egui::RichText::new(title).font(theme::strong(16.0)));
    let label = ui.weak(hint);
    let mut field = TextEdit::singleline(text).desired_width(f32::INFINITY).margin(6).show(ui);
    let response = field.response.response.clone().labelled_by(label.id);
    let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        // The suggested name is selected, so that typing replaces it.
        field.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
        field.state.store(ui.ctx(), response.id);
        response.request_focus();
    }
    // File managers put quotes around a path that they copy.
    let typed = text.trim().trim_matches(['"', '\'']);
    let at_home = typed.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = completed(purpose, at_home.unwrap_or_else(|| typed.into()));
    let replaces = matches!(purpose, Purpose::Save(..)) && path.exists();
    if replaces {
        let warning = if path.is_dir() {
            "That folder exists, and files in it may be replaced."
        } else {
            "A file of that name exists."
        };
        ui.colored_label(Palette::of(ui).error, warning);
    }
    let buttons = ui.horizontal(|ui| {
        let is_clicked = widgets::toggle(ui, true, if replaces { "Replace it" } else { verb }).clicked();
        (!typed.is_empty() && (is_clicked || (is_entered && !replaces)), ui.button("Cancel").clicked())
    });
    let (is_chosen, is_cancelled) = buttons.inner;
    if is_chosen || is_cancelled {
        ui.close();
    }
    is_chosen.then(|| std::path::absolute(&path).unwrap_or(path))
}
