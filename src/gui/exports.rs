//! The Export menu.

use std::sync::Arc;

use egui::Ui;

use super::action::{Action, Actions, IoTask, Purpose};
use super::classify::ClassifyTab;
use super::command::Command;
use super::tune::TuneTab;
use super::workbench::{Tab, Workbench};
use super::{App, widgets};
use crate::documents::Stage;
use crate::export::Export;

impl App {
    /// Returns all that the current tab can export.
    pub(super) fn exports(&self) -> Vec<Export> {
        match self.workbench.stage().zip(self.workbench.snapshot.as_ref()) {
            None if self.workbench.tab == Tab::Tune => TuneTab::exports(&self.workbench),
            None if self.workbench.tab == Tab::Classify => {
                ClassifyTab::exports(&self.workbench.classify_state)
            }
            None => Vec::new(),
            Some((Stage::Train, snapshot)) => self.train.exports(snapshot, &self.workbench.pins),
            Some((Stage::Compare, _)) => self.compare.exports(&self.workbench),
            Some((Stage::Inspect | Stage::Plane, _)) => self.inspect.exports(&self.workbench),
        }
    }

    pub(super) fn export_menu(&self, ui: &mut Ui, actions: &mut Actions) {
        let exports = self.exports().into_iter().chain(encodings(&self.workbench));
        for export in exports.filter(|export| !matches!(export, Export::Model(_))).map(Arc::new) {
            let mut offer = |ui: &mut Ui, label: &str, extension: &'static str| {
                if ui.button(label).clicked() {
                    actions.push(Action::Disk(IoTask::Pick(Purpose::Save(Arc::clone(&export), extension))));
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
        for command in [Command::CopyLine, Command::ExportAll] {
            command.menu_item(ui, actions);
        }
    }
}

/// Returns the exports of the codes and the preprocessed signals, for the run's first source or for the image
/// in the Compare tab. They can be large, so "Everything into a folder" leaves them out.
fn encodings(workbench: &Workbench) -> Vec<Export> {
    let Some(snapshot) = workbench.snapshot.as_ref().filter(|_| workbench.tab != Tab::Classify) else {
        return Vec::new();
    };
    let Some((first, _)) = snapshot.loaded.sources.iter().find(|(_, pages)| *pages > 0).cloned() else {
        return Vec::new();
    };
    let model = snapshot.model();
    let source = if workbench.tab == Tab::Compare && model.shape.is_some() {
        workbench.compare_state.image(snapshot)
    } else {
        first
    };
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
        Export::Comparison(_) => "Comparison".to_owned(),
        Export::Result(compared, index) => format!("Result of {}", compared.results[*index].0),
        Export::Scene(_) | Export::Model(_) | Export::Folder(_) => export.naming().0.to_owned(),
    }
}
