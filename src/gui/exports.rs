//! The Export menu.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Ui;

use super::action::{Action, Actions, IoTask, Purpose};
use super::classify::ClassifyTab;
use super::command::Command;
use super::compare::CompareTab;
use super::tune::TuneTab;
use super::workbench::{Tab, Workbench};
use super::{App, chart, widgets};
use crate::documents::Stage;
use crate::export::Export;
use crate::files::Source;

impl App {
    /// Returns all that the current tab can export, with its plots zoomed as they are on screen.
    pub(super) fn exports(&self) -> Vec<Export> {
        let mut exports = match self.workbench.stage().zip(self.workbench.snapshot.as_ref()) {
            None if self.workbench.tab == Tab::Tune => TuneTab::exports(&self.workbench),
            None if self.workbench.tab == Tab::Classify => {
                ClassifyTab::exports(&self.workbench.classify_state)
            }
            None => Vec::new(),
            Some((Stage::Train, snapshot)) => self.train.exports(&self.context, snapshot, &self.workbench),
            Some((Stage::Compare, _)) => self.compare.exports(&self.workbench),
            Some((Stage::Inspect | Stage::Plane, _)) => self.inspect.exports(&self.workbench),
        };
        for export in &mut exports {
            if let Export::Plot(_, plot) = export {
                *plot = chart::as_viewed(&self.context, plot);
            }
        }
        exports
    }

    /// Returns the request to save `export`, under a name that begins with that of the data on show.
    pub(super) fn saving(&self, export: Arc<Export>, extension: &str) -> Purpose {
        let data = source_on_show(&self.workbench).filter(|_| !matches!(*export, Export::Scene(_)));
        let prefix = data.map_or(String::new(), |source| {
            let name = source.name();
            let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy();
            format!("{}-", stem.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-"))
        });
        let name = PathBuf::from(format!("{prefix}{}", export.naming().0)).with_added_extension(extension);
        Purpose::Save(export, name)
    }

    pub(super) fn export_menu(&self, ui: &mut Ui, actions: &mut Actions) {
        let exports = self.exports().into_iter().chain(encodings(&self.workbench));
        for export in exports.filter(|export| !matches!(export, Export::Model(_))).map(Arc::new) {
            let mut offer = |ui: &mut Ui, label: &str, extension: &'static str| {
                if ui.button(label).clicked() {
                    actions.push(Action::Disk(IoTask::Pick(self.saving(Arc::clone(&export), extension))));
                }
            };
            match *export.naming().1 {
                [extension] => offer(ui, &format!("{} (.{extension})…", title(&export)), extension),
                ref several => {
                    ui.menu_button(title(&export), |ui| {
                        several.iter().for_each(|extension| offer(ui, &format!(".{extension}…"), extension))
                    });
                }
            }
        }
        ui.separator();
        for command in [Command::FigureLook, Command::CopyLine, Command::ExportAll] {
            command.menu_item(ui, actions);
        }
    }
}

/// Returns the one source that the current tab shows. It is `None` for a run that learns from several.
fn source_on_show(workbench: &Workbench) -> Option<Source> {
    let snapshot = workbench.snapshot.as_ref()?;
    match workbench.stage() {
        None if workbench.tab == Tab::Classify => Some(workbench.classify_state.source.clone()),
        // A sweep may have come from a folder, or from data that has since been replaced.
        None | Some(Stage::Plane) => None,
        Some(Stage::Compare) => Some(workbench.compare_state.image(snapshot)),
        Some(Stage::Inspect) if snapshot.model().shape.is_some() => {
            Some(workbench.compare_state.image(snapshot))
        }
        _ => match &snapshot.record.saved.sources[..] {
            [only] => Some(only.clone()),
            _ => None,
        },
    }
}

/// Returns the exports of the codes and the preprocessed signals of the data on show. They can be large, so
/// "Everything into a folder" leaves them out.
fn encodings(workbench: &Workbench) -> Vec<Export> {
    let Some(snapshot) = workbench.snapshot.as_ref().filter(|_| workbench.tab != Tab::Classify) else {
        return Vec::new();
    };
    if workbench.stage() == Some(Stage::Compare) {
        return CompareTab::codes(workbench);
    }
    let model = snapshot.model();
    let source = source_on_show(workbench).unwrap_or_else(|| match model.shape {
        Some(_) => workbench.compare_state.image(snapshot),
        None => snapshot.record.saved.sources[0].clone(),
    });
    vec![Export::Codes(model.clone(), source.clone()), Export::Signals(model.clone(), source)]
}

fn title(export: &Export) -> String {
    match export {
        Export::Dictionary(_) => "Dictionary".to_owned(),
        Export::Codes(_, source) => format!("Codes of {}", widgets::shortened(&source.name(), 24)),
        Export::Signals(..) => "Preprocessed signals".to_owned(),
        Export::Atoms(_) => "Sheet of atoms".to_owned(),
        Export::Animation(_) => "Film of the atoms".to_owned(),
        Export::Settings(_) => "Settings".to_owned(),
        Export::Command(_) => "Command that repeats the run".to_owned(),
        Export::Plot(_, plot) => format!("Plot: {}", widgets::shortened(&plot.title, 40)),
        Export::Heat(_) => "Heat map".to_owned(),
        Export::Table(name, _) => format!("Table: {name}"),
        Export::Sum(_, sum) => widgets::shortened(&sum.title, 46),
        Export::Comparison(..) => "Comparison".to_owned(),
        Export::Result(compared, index) => format!("Result of {}", compared.results[*index].0.name),
        Export::ResultCodes(compared, index) => {
            format!(
                "Codes of {} by {}",
                widgets::shortened(&compared.name, 24),
                compared.results[*index].0.name
            )
        }
        Export::Scene(_) | Export::Model(_) | Export::Folder(_) => export.naming().0.to_owned(),
    }
}
