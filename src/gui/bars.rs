//! What surrounds every tab: the top bar, the status bar, and notices.

use egui::{Align, Button, Layout, RichText, Ui, vec2};

use super::action::{Action, Actions};
use super::command::Command;
use super::numbers;
use super::theme::{self, Palette};
use super::widgets;
use super::workbench::{Tab, Workbench};
use crate::data::SEED;

pub fn top(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    ui.horizontal_centered(|ui| {
        ui.label(RichText::new("Atomscope").font(theme::strong(15.0)));
        ui.add_space(14.0);
        tabs(ui, workbench, actions);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.menu_button("Menu ▾", |ui| menu(ui, actions));
            ui.add_space(10.0);
            if workbench.previous_run.is_some() {
                Command::PreviousRun.button(ui, actions);
            }
            [Command::NewSeed, Command::Restart, Command::Step]
                .into_iter()
                .for_each(|command| command.button(ui, actions));
            let play =
                widgets::toggle_button(ui, true, if workbench.wish.playing { "Pause" } else { "Play" });
            Command::PlayOrPause.attach(ui.add_sized([72.0, 26.0], play), actions);
        });
    });
}

fn tabs(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let palette = Palette::of(ui);
    for (&tab, name) in Tab::ALL.iter().zip(["Train", "Compare"]) {
        let text = RichText::new(name).color(if tab == workbench.tab { palette.text } else { palette.weak });
        let button = ui.add_sized(vec2(24.0 + 7.0 * name.len() as f32, 44.0), Button::new(text).frame(false));
        if tab == workbench.tab {
            ui.painter().hline(
                button.rect.x_range().shrink(4.0),
                button.rect.bottom() - 1.0,
                (2.0, palette.accent),
            );
        }
        if button.on_hover_text(format!("Key {}", tab as usize + 1)).clicked() {
            actions.push(Action::Show(tab));
        }
    }
}

fn menu(ui: &mut Ui, actions: &mut Actions) {
    use Command::*;
    for group in [&[Open, OpenPath, StartFrom, Save, SaveAtPath][..], &[PlayOrPause, SwitchMethod]] {
        group.iter().for_each(|command| command.menu_item(ui, actions));
        ui.separator();
    }
    SwitchTheme.menu_item(ui, actions);
    egui::gui_zoom::zoom_menu_buttons(ui);
    ui.separator();
    Quit.menu_item(ui, actions);
}

pub fn status(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    ui.horizontal_centered(|ui| {
        let Some(snapshot) = workbench.snapshot.as_ref().filter(|_| !workbench.is_loading()) else {
            ui.weak("Reading the data…");
            return;
        };
        let state = match (&snapshot.trouble, workbench.wish.playing) {
            (Some(_), _) => " · stopped",
            (None, false) => " · paused",
            (None, true) => "",
        };
        ui.label(format!("Step {}{state}", numbers::count(snapshot.steps)));
        let (time, rate) =
            (numbers::duration(snapshot.seconds), numbers::figure(snapshot.signals_a_second / 1e3));
        ui.weak(format!("{time} · {rate}k signals a second · seed {}", snapshot.plan.settings.get(&SEED)));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| match workbench.tab {
            Tab::Train => {
                ui.spacing_mut().button_padding.y = 3.0;
                for (whole, name) in [(true, "Whole run"), (false, "Last 15 seconds")] {
                    if ui.selectable_label(workbench.shows_whole_run == whole, name).clicked() {
                        actions.push(Action::ShowWholeRun(whole));
                    }
                }
                ui.weak("Plots");
            }
            Tab::Compare => drop(ui.weak(workbench.setup.status(workbench.panes.as_ref()))),
        });
    });
}

pub fn notice(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let (Some(notice), palette) = (&workbench.notice, Palette::of(ui)) else { return };
    widgets::banner(ui, if notice.is_error { palette.trouble } else { palette.accent }, &notice.text, |ui| {
        if ui.button("Dismiss").clicked() {
            actions.push(Action::DismissNotice);
        }
    });
}
