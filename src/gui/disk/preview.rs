//! The import dialog, which shows how a file will be read and lets the user change that before it is used.

use crossbeam_channel::Receiver;
use egui::{RichText, TextEdit, Ui};

use super::{Background, reading};
use crate::data::Thumbnail;
use crate::documents::FileInfo;
use crate::files::{ReadOptions, Source, TableInfo};
use crate::gui::action::{Action, Purpose};
use crate::gui::theme::{self, Palette};
use crate::gui::thumbnail::ThumbnailStrip;
use crate::gui::widgets;
use crate::{Error, Result, numbers};

const MOST_CHOICES: usize = 12;
const AXES: [&str; 8] = ["hw", "nhw", "hwn", "hwc", "chw", "nhwc", "nchw", "hwcn"];

/// The state of the import dialog.
pub struct Preview {
    purpose: Purpose,
    /// The files to import. The first is previewed, and all are read with the same options.
    sources: Vec<Source>,
    reading: ReadOptions,
    typed_columns: String,
    /// The options that the file was last read with, and the channel on which that result arrives.
    last_request: Option<(ReadOptions, Receiver<Result<FileInfo>>)>,
    file_info: Option<Result<(FileInfo, ThumbnailStrip)>>,
    /// The columns, arrays and shape that the file has. They are kept when a choice of options fails, so that
    /// the menus still let the user choose again.
    file_contents: TableInfo,
}

impl Preview {
    pub fn new(purpose: Purpose, sources: Vec<Source>) -> Self {
        let reading = sources[0].reading();
        let typed_columns = reading.columns.clone().unwrap_or_default();
        Self {
            purpose,
            sources,
            reading,
            typed_columns,
            last_request: None,
            file_info: None,
            file_contents: TableInfo::default(),
        }
    }

    /// Draws the dialog, reads the file again if the options have changed, and returns whether it has closed.
    pub fn show(&mut self, ui: &Ui, background: &Background) -> bool {
        if let Some(file_info) = self.last_request.as_ref().and_then(|(_, answer)| answer.try_recv().ok()) {
            let strip = |file_info: &FileInfo| {
                ThumbnailStrip::new(
                    ui.ctx(),
                    &[("The start of the data".to_owned(), file_info.thumbnail.clone())],
                )
            };
            self.file_info = Some(file_info.map(|file_info| (file_info.clone(), strip(&file_info))));
        }
        if let Some(Ok((file_info, _))) = &self.file_info
            && (self.reading.columns.is_none() || self.file_contents.shape.is_empty())
        {
            self.file_contents = file_info.info.clone();
        }
        let modal = widgets::modal(ui, "preview").show(ui.ctx(), |ui| self.contents(ui));
        if let Some(purpose) = modal.inner.clone() {
            let sources = self.sources.iter().map(|source| source.read_as(self.reading.clone())).collect();
            background.run(move || Some(reading::use_for(&purpose, sources).unwrap_or_else(Action::Report)));
        }
        if self.last_request.as_ref().is_none_or(|(last_request, _)| *last_request != self.reading) {
            let (sender, answer) = crossbeam_channel::bounded(1);
            let source = self.sources[0].read_as(self.reading.clone());
            let context = ui.ctx().clone();
            self.last_request = Some((self.reading.clone(), answer));
            self.file_info = None;
            background.run(move || {
                sender.send(Error::catching(|| FileInfo::of(&source, false))).ok();
                context.request_repaint();
                None
            });
        }
        modal.should_close()
    }

    /// Returns what the file is to be used for, once the user has accepted it.
    fn contents(&mut self, ui: &mut Ui) -> Option<Purpose> {
        ui.set_width(560.0);
        let others = if self.sources.len() > 1 {
            format!(" and {} more", self.sources.len() - 1)
        } else {
            String::new()
        };
        ui.add(
            egui::Label::new(
                RichText::new(format!("{}{others}", self.sources[0].name())).font(theme::strong(16.0)),
            )
            .truncate(),
        );
        if self.sources[0].is_table() && self.sources[0].path().is_some() {
            self.choices(ui);
        }
        ui.separator();
        // This area has a fixed height, so that the controls do not move under the pointer when its text
        // changes.
        ui.allocate_ui(egui::vec2(ui.available_width(), 270.0), |ui| {
            ui.set_min_height(270.0);
            self.show_result(ui);
        });
        let file_info = self.file_info.as_ref().and_then(|file_info| file_info.as_ref().ok());
        let is_table =
            file_info.is_some_and(|(file_info, _)| matches!(file_info.thumbnail, Thumbnail::Rows(..)));
        let (purpose, verb) = match &self.purpose {
            Purpose::Compare if !is_table && self.sources.len() == 1 => (Purpose::Compare, "Compare on it"),
            Purpose::Open | Purpose::Compare => (Purpose::Open, "Learn from it"),
            other => (other.clone(), "Use its rows as atoms"),
        };
        let buttons = ui.horizontal(|ui| {
            (
                ui.add_enabled(file_info.is_some(), widgets::toggle_button(ui, true, verb)).clicked(),
                ui.button("Cancel").clicked(),
            )
        });
        if buttons.inner != (false, false) {
            ui.close();
        }
        buttons.inner.0.then_some(purpose)
    }

    fn choices(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.reading.transpose, "Transpose")
                .on_hover_text("Read the signals from the columns");
            ui.add_space(widgets::GAP);
            let label = ui.label("Columns").on_hover_text(
                "The columns to read: all, or a list of names, numbers (from 1) and ranges, as in 2-5,8. A single column is read as one long signal",
            );
            let field = ui.add(
                TextEdit::singleline(&mut self.typed_columns)
                    .hint_text("automatic")
                    .desired_width(120.0)
                    .margin(4),
            );
            let mut is_entered = field.labelled_by(label.id).lost_focus();
            if !self.file_contents.columns.is_empty() {
                ui.menu_button("One column ▾", |ui| {
                    for (index, name) in self
                        .file_contents
                        .columns
                        .iter()
                        .enumerate()
                        .take(2 * MOST_CHOICES)
                        .filter(|(_, name)| !name.is_empty())
                    {
                        if ui.button(name).clicked() {
                            self.typed_columns = (index + 1).to_string();
                            is_entered = true;
                        }
                    }
                });
            }
            if is_entered {
                self.reading.columns =
                    Some(self.typed_columns.trim().to_owned()).filter(|list| !list.is_empty());
            }
            if self.file_contents.arrays.len() > 1 {
                ui.menu_button("Array ▾", |ui| {
                    for name in &self.file_contents.arrays {
                        ui.selectable_value(&mut self.reading.array, Some(name.clone()), name);
                    }
                });
            }
            self.layout_choices(ui);
        });
    }

    /// Draws the menus that say whether a text table has a header, and what an array's axes mean.
    fn layout_choices(&mut self, ui: &mut Ui) {
        let open = self.sources[0].choices();
        if open.contains(&"header") {
            ui.menu_button("Header ▾", |ui| {
                let answers = [
                    (None, "Automatic"),
                    (Some(true), "The first row is a header"),
                    (Some(false), "The first row is data"),
                ];
                for (answer, name) in answers {
                    ui.selectable_value(&mut self.reading.header, answer, name);
                }
            });
        }
        let fitting = AXES.iter().filter(|axes| axes.len() == self.file_contents.shape.len());
        if open.contains(&"axes") && self.file_contents.shape.len() > 1 {
            ui.menu_button("Axes ▾", |ui| {
                ui.selectable_value(&mut self.reading.axes, None, "Automatic");
                for &axes in fitting {
                    ui.selectable_value(&mut self.reading.axes, Some(axes.to_owned()), axes_in_words(axes));
                }
            });
        }
    }

    /// Shows what reading the file gave: a summary with thumbnails, a question, or an error.
    fn show_result(&mut self, ui: &mut Ui) {
        let palette = Palette::of(ui);
        match &self.file_info {
            None => {
                ui.weak("Reading…");
            }
            Some(Ok((file_info, strip))) => {
                ui.label(
                    RichText::new(widgets::sentence(&file_info.summary)).font(theme::strong(theme::BODY)),
                );
                strip.show(ui, 8, 2);
                let [low, high] = file_info.range.map(|end| numbers::figure(end.into()));
                let in_words = |text: &str| {
                    widgets::sentence(
                        &text
                            .replace("--columns all", "typing all in Columns")
                            .replace("--columns", "Columns")
                            .replace("--array", "Array")
                            .replace("--header no", "Header"),
                    )
                };
                ui.weak(in_words(
                    &[&[format!("values from {low} to {high}")], &file_info.info.notes[..]]
                        .concat()
                        .join("; "),
                ));
                for warning in file_info.info.warnings.iter().take(3) {
                    ui.colored_label(palette.penalty, in_words(warning));
                }
            }
            Some(Err(Error::Ambiguous { problem, flag, choices })) => {
                ui.label(format!("{problem}. Which is it?"));
                ui.horizontal_wrapped(|ui| {
                    for choice in choices.iter().take(4 * MOST_CHOICES) {
                        if ui.button(answer_in_words(flag, choice)).clicked() {
                            self.reading.answer(flag, choice);
                        }
                    }
                });
            }
            Some(Err(error)) => {
                ui.colored_label(palette.error, error.to_string());
            }
        }
    }
}

fn answer_in_words(flag: &str, choice: &str) -> String {
    match (flag, choice) {
        ("decimal", _) => format!("A decimal {choice}"),
        ("header", "yes") => "A header".to_owned(),
        ("header", _) => "A signal".to_owned(),
        ("axes", _) => axes_in_words(choice),
        _ => choice.to_owned(),
    }
}

fn axes_in_words(axes: &str) -> String {
    let word = |letter| match letter {
        'n' => "images",
        'h' => "height",
        'w' => "width",
        _ => "colours",
    };
    axes.chars().map(word).collect::<Vec<_>>().join(" × ")
}
