//! The picture, the sparsity, and each pane's coder.

use egui::{Button, RichText, Ui};

use super::setup::MOST_PANES;
use crate::coding::{K, METHOD, Method};
use crate::data::STRIDE;
use crate::files::{SAMPLES, Source};
use crate::gui::action::{Action, Actions};
use crate::gui::command::Command;
use crate::gui::control::Controls;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::gui::workbench::Workbench;
use crate::settings::Typed;
use crate::worker::Snapshot;

pub fn show(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let Some(snapshot) = &workbench.snapshot else { return };
    let shared = Controls { settings: workbench.settings(), snapshot: Some(snapshot), pane: None };
    widgets::section(ui, "Picture");
    ui.horizontal(|ui| {
        let name = workbench.setup.picture(snapshot).name();
        let short = if name.chars().count() > 18 {
            format!("{}…", name.chars().take(17).collect::<String>())
        } else {
            name
        };
        ui.menu_button(format!("{short} ▾"), |ui| pictures_menu(ui, snapshot, actions));
        Command::Open.button(ui, actions);
    });
    shared.show(ui, &[&STRIDE.spec], actions);
    widgets::section(ui, "Equal sparsity");
    shared.show(ui, &[&K.spec], actions);

    let count = workbench.setup.panes.len();
    for pane in 0..count {
        let settings = workbench.setup.settings(pane, workbench.settings());
        let (controls, method) =
            (Controls { settings: &settings, pane: Some(pane), ..shared }, settings.get(&METHOD));
        ui.add_space(4.0);
        ui.separator();
        ui.horizontal(|ui| {
            widgets::dot(ui, Palette::of(ui).method(method));
            ui.push_id(pane, |ui| {
                methods_menu(ui, &format!("{} ▾", method.label()), |method| {
                    actions.push(controls.set(&METHOD.spec, Some(Method::to_value(method))))
                })
            });
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if count > 2 && ui.add(Button::new(RichText::new("Remove").weak()).frame(false)).clicked() {
                    actions.push(Action::RemovePane(pane));
                }
            });
        });
        let [mut own, _] = method.settings();
        own.retain(|&spec| *spec != K.spec);
        controls.show(ui, &own, actions);
    }
    if count < MOST_PANES {
        ui.separator();
        methods_menu(ui, "Add a method ▾", |method| actions.push(Action::AddPane(method)));
    }
}

fn methods_menu(ui: &mut Ui, title: &str, mut choose: impl FnMut(Method)) {
    ui.menu_button(title, |ui| {
        for &method in Method::ALL {
            if ui.button(method.label()).on_hover_text(method.summary()).clicked() {
                choose(method);
            }
        }
    });
}

fn pictures_menu(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Actions) {
    let own = snapshot
        .previews
        .iter()
        .filter(|preview| preview.thumbnail.is_some() && preview.source.path().is_some());
    egui::ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
        for source in
            own.map(|preview| preview.source.clone()).chain(SAMPLES.iter().copied().map(Source::Sample))
        {
            if ui.button(source.name()).clicked() {
                actions.push(Action::Compare(source));
            }
        }
    });
}
