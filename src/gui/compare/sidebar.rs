//! The sidebar of the Compare tab, which chooses the image, the task, the dictionary and each pane's coder.

use egui::{Button, RichText, Ui};

use super::state::{CompareState, Edit, MOST_PANES, own_images};
use crate::coding::{K, LAMBDA, MAX_ERROR, METHOD, Method, NON_NEGATIVE, REFIT};
use crate::data::{BRUSH, DROPPED, NOISE, PATCH, STRIDE};
use crate::documents::Basis;
use crate::figures::Ink;
use crate::files::{SAMPLES, Source};
use crate::gui::action::{Action, Actions};
use crate::gui::command::Command;
use crate::gui::control::{Controls, Owner};
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::gui::workbench::Workbench;
use crate::jobs::Task;
use crate::reports::Label;
use crate::settings::{Settings, Typed, Value};
use crate::worker::Snapshot;

pub fn show(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let Some(snapshot) = &workbench.snapshot else { return };
    let compare_state = &workbench.compare_state;
    let shared = Controls { settings: workbench.settings(), snapshot: Some(snapshot), owner: Owner::Run };
    widgets::section(ui, "Image");
    ui.horizontal(|ui| {
        images_menu(ui, workbench, snapshot, 18, actions);
        Command::Open.button(ui, actions);
    });
    widgets::section(ui, "Task");
    task(ui, compare_state, actions);
    shared.show(ui, &[&STRIDE.spec], actions);
    let side = snapshot.model().shape.map_or(workbench.settings().get(&PATCH), |shape| shape.width);
    let mut overlaps = workbench.settings().get(&STRIDE) < side;
    let hint = "Without overlap, each pixel comes from one patch, so the blocks show and nothing is averaged";
    if ui.checkbox(&mut overlaps, "Patches overlap").on_hover_text(hint).changed() {
        actions.push(Action::Set(&STRIDE.spec, (!overlaps).then_some(Value::Count(side))));
    }

    widgets::section(ui, "All panes");
    dictionary(ui, compare_state, actions);
    let sparsities = [(true, "Equal non-zeros"), (false, "Own settings")];
    actions.extend(
        widgets::choose(ui, compare_state.equal_sparsity, &sparsities)
            .map(Edit::EqualSparsity)
            .map(Action::Compare),
    );
    let follows_k = |pane: &Settings| !compare_state.stops_at_noise(pane.get(&METHOD));
    if compare_state.equal_sparsity && compare_state.task_panes().panes.iter().any(follows_k) {
        let mut means_only = compare_state.means_only;
        ui.add_enabled_ui(!means_only, |ui| shared.show(ui, &[&K.spec], actions));
        let hint = "Use no atoms, to see how much of the image the patches' means give alone";
        if ui.checkbox(&mut means_only, "k = 0: the means alone").on_hover_text(hint).changed() {
            actions.push(Action::Compare(Edit::MeansOnly(means_only)));
        }
    }
    let panes = 0..compare_state.task_panes().panes.len();
    let all: Vec<_> = panes.map(|pane| compare_state.settings(pane, workbench.settings())).collect();
    let labels = Label::all(&all.iter().map(|settings| ("", settings)).collect::<Vec<_>>());
    for (pane, (settings, label)) in all.iter().zip(labels).enumerate() {
        ui.separator();
        ui.push_id(pane, |ui| {
            coder(
                ui,
                compare_state,
                (pane, label.ink),
                &Controls { settings, owner: Owner::Pane(pane), ..shared },
                actions,
            )
        });
    }
    if compare_state.task_panes().panes.len() < MOST_PANES {
        ui.separator();
        actions.extend(methods_menu(ui, "Add a method ▾").map(Edit::AddPane).map(Action::Compare));
    }
}

fn task(ui: &mut Ui, compare_state: &CompareState, actions: &mut Actions) {
    let tasks = [(Task::Rebuild, "Rebuild"), (Task::Denoise, "Denoise"), (Task::Inpaint, "Inpaint")];
    actions
        .extend(widgets::choose(ui, compare_state.damage.task, &tasks).map(Edit::Task).map(Action::Compare));
    let controls =
        Controls { settings: &compare_state.damage.settings, snapshot: None, owner: Owner::Degradation };
    match compare_state.damage.task {
        Task::Rebuild => {}
        Task::Denoise => {
            let mut is_noisy = compare_state.damage.settings.get(&NOISE) == 0.0;
            if ui
                .checkbox(&mut is_noisy, "It is noisy already")
                .on_hover_text("Add no noise. Estimate the noise that the image has: whether it is Gaussian or photon noise, and its σ")
                .changed()
            {
                actions.push(controls.set(&NOISE.spec, is_noisy.then_some(Value::Number(0.0))));
            }
            controls.show(ui, &[&NOISE.spec], actions);
        }
        Task::Inpaint => {
            controls.show(ui, &[&DROPPED.spec, &BRUSH.spec], actions);
            ui.horizontal(|ui| {
                Command::OpenMask.button(ui, actions);
                let has_mask =
                    compare_state.damage.mask.is_some() || !compare_state.damage.strokes.is_empty();
                if ui.add_enabled(has_mask, Button::new("Clear the mask")).clicked() {
                    actions.push(Action::Compare(Edit::ClearMask));
                }
            });
        }
    }
}

/// Draws the menu that gives all the panes one dictionary.
pub fn dictionary(ui: &mut Ui, compare_state: &CompareState, actions: &mut Actions) {
    egui::Sides::new().show(
        ui,
        |ui| ui.label("Dictionary"),
        |ui| dictionary_menu(ui, compare_state, None, actions),
    );
}

/// Draws the menu of dictionaries for the pane with this index, or for all the panes.
fn dictionary_menu(ui: &mut Ui, compare_state: &CompareState, pane: Option<usize>, actions: &mut Actions) {
    let task_panes = compare_state.task_panes();
    let mut choices = vec![
        (Basis::Live, "Live run"),
        (Basis::Cosines, "DCT"),
        (Basis::Components, "PCA"),
        (Basis::Random, "Random"),
        (Basis::Own, if pane.is_some() { "Its own" } else { "Each learns its own" }),
    ];
    choices.extend(compare_state.saved.as_ref().map(|(name, _)| (Basis::Saved, name.as_str())));
    let current = pane.map_or(task_panes.shared_dictionary(), |pane| Some(task_panes.dictionary_of(pane)));
    let name =
        choices.iter().find(|(choice, _)| Some(*choice) == current).map_or("Several", |(_, name)| name);
    let title = match pane {
        Some(_) => format!("on {} ▾", widgets::shortened(name, 9)),
        None => format!("{} ▾", widgets::shortened(name, 19)),
    };
    ui.menu_button(title, |ui| {
        for &(choice, name) in &choices {
            if ui.selectable_label(Some(choice) == current, name).clicked() {
                actions.push(Action::Compare(Edit::Dictionary(pane, choice)));
            }
        }
        if pane.is_none() {
            ui.separator();
            Command::OpenDictionary.menu_item(ui, actions);
        }
    });
}

fn coder(
    ui: &mut Ui,
    compare_state: &CompareState,
    (pane, ink): (usize, Ink),
    controls: &Controls<'_>,
    actions: &mut Actions,
) {
    let method = controls.settings.get(&METHOD);
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 5.0;
        ui.spacing_mut().item_spacing.x = 5.0;
        widgets::dot(ui, Palette::of(ui).ink(ink));
        let chosen = methods_menu(ui, &format!("{} ▾", method.label()));
        actions.extend(chosen.map(|method| controls.set(&METHOD.spec, Some(Method::to_value(method)))));
        dictionary_menu(ui, compare_state, Some(pane), actions);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if compare_state.task_panes().panes.len() > 2
                && ui
                    .add(Button::new(RichText::new("×").size(17.0).weak()).frame(false))
                    .on_hover_text("Remove this pane")
                    .clicked()
            {
                actions.push(Action::Compare(Edit::RemovePane(pane)));
            }
        });
    });
    let [mut own, rest] = method.settings();
    if compare_state.equal_sparsity {
        own.retain(|&spec| *spec != K.spec && *spec != LAMBDA.spec);
    } else {
        own.extend(rest.into_iter().filter(|&spec| *spec == MAX_ERROR.spec || *spec == NON_NEGATIVE.spec));
    }
    if compare_state.stops_at_noise(method) {
        own.retain(|&spec| *spec != K.spec);
        ui.weak("Stops at the level of the noise.");
    } else if compare_state.damage.task == Task::Inpaint && method.is_l1() && compare_state.equal_sparsity {
        ui.weak("Uses a small λ and ignores k.");
    }
    // Only the refit is always in view, so that the sidebar has room for every pane.
    let (refit, rest): (Vec<_>, Vec<_>) = own.into_iter().partition(|&spec| *spec == REFIT.spec);
    let (sparsity, rest): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|&spec| *spec == K.spec || *spec == LAMBDA.spec);
    controls.show(ui, &[sparsity, refit].concat(), actions);
    if !rest.is_empty() {
        let names: Vec<_> = rest.iter().map(|spec| spec.short_name()).collect();
        let title = RichText::new(widgets::shortened(&names.join(", "), 34)).weak();
        egui::CollapsingHeader::new(title)
            .id_salt("more")
            .show_unindented(ui, |ui| controls.show(ui, &rest, actions));
    }
}

fn methods_menu(ui: &mut Ui, title: &str) -> Option<Method> {
    let mut clicked = None;
    ui.menu_button(title, |ui| {
        for &method in Method::ALL {
            if ui.button(method.label()).on_hover_text(method.summary()).clicked() {
                clicked = Some(method);
            }
        }
    });
    clicked
}

/// Draws the menu of images. Its button shows the current image's name, cut to `letters` characters.
pub fn images_menu(
    ui: &mut Ui,
    workbench: &Workbench,
    snapshot: &Snapshot,
    letters: usize,
    actions: &mut Actions,
) {
    let name = widgets::shortened(&workbench.compare_state.image(snapshot).name(), letters);
    ui.menu_button(format!("{name} ▾"), |ui| images(ui, snapshot, actions));
}

fn images(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Actions) {
    let own = own_images(snapshot).filter(|source| source.path().is_some() || source.is_table()).take(1000);
    egui::ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
        for source in own.chain(SAMPLES.iter().copied().map(Source::Sample)) {
            if ui.button(source.name()).clicked() {
                actions.push(Action::Compare(Edit::Image(Some(source))));
            }
        }
    });
}
