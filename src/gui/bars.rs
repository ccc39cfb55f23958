//! The parts of the window that every tab shares: the top bar with its menu, and the notices below it.

use std::time::SystemTime;

use egui::{Align, Button, Layout, RichText, Ui, vec2};

use super::action::{Action, Actions, IoTask, Purpose};
use super::command::Command;
use super::disk::Autosave;
use super::theme::{self, Palette};
use super::workbench::{Tab, Workbench};
use super::{App, widgets};
use crate::documents::Stage;

pub fn top(ui: &mut Ui, app: &App, actions: &mut Actions) {
    let workbench = &app.workbench;
    ui.horizontal_centered(|ui| {
        ui.label(RichText::new("Atomscope").font(theme::strong(15.0)));
        ui.add_space(14.0);
        tabs(ui, workbench, actions);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.menu_button("Menu ▾", |ui| menu(ui, &app.disk.autosave, actions));
            ui.menu_button("Export ▾", |ui| app.export_menu(ui, actions));
            ui.add_space(10.0);
            if matches!(workbench.tab, Tab::Train | Tab::Compare) {
                let previous = workbench.previous_run.as_ref().map(|_| Command::PreviousRun);
                // These buttons are left out when the window is narrow, since the menu has them too.
                for command in
                    [Command::Pin].into_iter().chain(previous).chain([Command::NewSeed, Command::Restart])
                {
                    if ui.available_width() > 230.0 {
                        command.button(ui, actions);
                    }
                }
            }
            playback(ui, workbench, actions);
        });
    });
}

/// Draws the Play and Step buttons, from right to left. They drive the traced coder in the Inspect view, and
/// the training run elsewhere.
pub fn playback(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let is_playing = match workbench.stage() {
        None | Some(Stage::Plane) => return,
        Some(Stage::Compare) if workbench.tab == Tab::Lessons => return,
        Some(Stage::Inspect) => workbench.inspect_state.is_playing,
        Some(Stage::Train | Stage::Compare) => workbench.request.playing,
    };
    Command::Step.button(ui, actions);
    if workbench.stage() == Some(Stage::Inspect) {
        Command::Back.button(ui, actions);
    }
    let play = widgets::toggle_button(ui, true, if is_playing { "Pause" } else { "Play" });
    Command::PlayOrPause.attach(ui.add_sized([72.0, 26.0], play), actions);
}

fn tabs(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let palette = Palette::of(ui);
    for &tab in Tab::ALL {
        let name = &widgets::capitalized(tab.name());
        let text = RichText::new(name).color(if tab == workbench.tab { palette.text } else { palette.weak });
        let button = ui.add_sized(vec2(24.0 + 7.0 * name.len() as f32, 44.0), Button::new(text).frame(false));
        if tab == workbench.tab {
            ui.painter().hline(
                button.rect.x_range().shrink(4.0),
                button.rect.bottom() - 1.0,
                (2.0, palette.accent),
            );
        }
        if button.on_hover_text(format!("Shortcut: {}", tab as usize + 1)).clicked() {
            actions.push(Action::Show(tab));
        }
    }
}

fn menu(ui: &mut Ui, autosave: &Autosave, actions: &mut Actions) {
    use Command::*;
    for command in [Open, OpenPath] {
        command.menu_item(ui, actions);
    }
    ui.menu_button("Recover an earlier window", |ui| {
        let earlier = autosave.earlier();
        if earlier.is_empty() {
            ui.weak("None has been saved");
        }
        for (saved, path) in earlier {
            if ui.button(format!("From {}", ago(saved))).clicked() {
                actions.push(Action::Disk(IoTask::Read(Purpose::Open, vec![path])));
            }
        }
    });
    for group in [
        &[StartFrom, SaveScene, SaveModel, TypePaths][..],
        &[PlayOrPause, Back, Restart, NewSeed, PreviousRun, Pin, SwitchMethod],
        &[Present, Help],
    ] {
        group.iter().for_each(|command| command.menu_item(ui, actions));
        ui.separator();
    }
    SwitchTheme.menu_item(ui, actions);
    egui::gui_zoom::zoom_menu_buttons(ui);
    ui.separator();
    Quit.menu_item(ui, actions);
}

fn ago(then: SystemTime) -> String {
    format!("{} ago", indicatif::HumanDuration(then.elapsed().unwrap_or_default()))
}

/// Draws the banner that offers to restore an autosaved window, if there is one.
pub fn offer(ui: &mut Ui, autosave: &Autosave, actions: &mut Actions) {
    let Some((saved, _)) = &autosave.offer else { return };
    widgets::banner(
        ui,
        Palette::of(ui).accent,
        &format!("The window that was open {} has been kept.", ago(*saved)),
        |ui| {
            for (is_taken, name) in [(false, "Not now"), (true, "Bring it back")] {
                if widgets::toggle(ui, is_taken, name).clicked() {
                    actions.push(Action::Disk(IoTask::AnswerOffer(is_taken)));
                }
            }
        },
    );
}

/// Draws the current message or error, with a button for each fix that it offers.
pub fn notice(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let Some(notice) = &workbench.notice else { return };
    let palette = Palette::of(ui);
    widgets::banner(ui, if notice.is_error { palette.error } else { palette.accent }, &notice.text, |ui| {
        if ui.button("Dismiss").clicked() {
            actions.push(Action::DismissNotice);
        }
        // The buttons are laid out from the right.
        for (words, plan) in notice.offers.iter().rev() {
            if widgets::toggle(ui, true, words).clicked() {
                actions.push(Action::Open(Box::new(plan.clone().into())));
            }
        }
    });
}
