//! The Lessons tab: a page of text beside the live workbench, which the page sets up.

mod state;

use egui::{Align, Button, Frame, Layout, RichText, Ui, vec2};

pub use self::state::LessonsState;
use super::action::{Action, Actions};
use super::command::Command;
use super::compare::dictionary_menu;
use super::control::{Controls, Owner};
use super::theme::{self, Palette};
use super::widgets::{self, GAP};
use super::workbench::Workbench;
use crate::coding::{K, METHOD};
use crate::data::{DROPPED, NOISE};
use crate::documents::{Page, Stage};
use crate::numbers::plural;
use crate::settings::{Settings, Spec};

const TEXT: f32 = 15.5;

/// Draws the list of lessons, which is shown when no page is open.
pub fn contents(ui: &mut Ui, lessons_state: &LessonsState, actions: &mut Actions) {
    let whole = ui.available_rect_before_wrap();
    let lines = lessons_state.lessons.len().div_ceil(2);
    let whole = whole.with_max_y(whole.bottom().min(whole.top() + 190.0 * lines as f32));
    let places = widgets::rows(whole, lines).flat_map(|row| widgets::columns(row, 2));
    for (index, (rect, lesson)) in places.zip(&lessons_state.lessons).enumerate() {
        widgets::card(ui, rect, index, |ui| {
            let title = Button::new(
                RichText::new(format!("{}. {}", index + 1, lesson.title)).font(theme::strong(16.0)),
            )
            .frame(false)
            .truncate();
            let minutes = lesson.minutes.map_or(String::new(), |minutes| format!("{minutes} min"));
            let mut clicked = egui::Sides::new()
                .shrink_left()
                .show(ui, |ui| ui.add(title).clicked().then_some(0), |ui| ui.weak(minutes))
                .0;
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.spacing_mut().interact_size.y = 18.0;
            ui.spacing_mut().button_padding.y = 0.0;
            for (number, page) in
                lesson.pages.iter().enumerate().take((ui.available_height() / 20.0) as usize)
            {
                if ui
                    .add(
                        Button::new(RichText::new(&page.title).color(Palette::of(ui).accent))
                            .frame(false)
                            .truncate(),
                    )
                    .clicked()
                {
                    clicked = Some(number);
                }
            }
            actions.extend(clicked.map(|page| Action::Page(Some([index, page]))));
        });
    }
}

pub fn sidebar(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let lessons_state = &workbench.lessons_state;
    let palette = Palette::of(ui);
    let (Some([index, number]), Some((lesson, page))) = (lessons_state.place, lessons_state.page()) else {
        return welcome(ui, lessons_state, actions);
    };
    ui.add_space(4.0);
    widgets::aside(ui, format!("{}. {} · {} of {}", index + 1, lesson.title, number + 1, lesson.pages.len()));
    ui.label(RichText::new(&page.title).font(theme::strong(20.0)));
    let paragraphs = |ui: &mut Ui, text: &str| {
        for paragraph in text.trim().replace('\r', "").split("\n\n") {
            ui.label(
                RichText::new(paragraph.split_whitespace().collect::<Vec<_>>().join(" "))
                    .size(TEXT)
                    .line_height(Some(1.35 * TEXT)),
            );
        }
    };
    paragraphs(ui, &page.text);
    if !page.exercise.is_empty() {
        Frame::new()
            .fill(palette.panel.lerp_to_gamma(palette.accent, 0.13))
            .corner_radius(6)
            .inner_margin(vec2(GAP, 9.0))
            .show(ui, |ui| {
                ui.set_width(ui.available_width());
                paragraphs(ui, &format!("Try: {}", page.exercise));
            });
    }
    if page.show == Stage::Compare && page.dictionary.is_some() {
        dictionary_menu(ui, &workbench.compare_state, actions);
    }
    for spec in page.controls().unwrap_or_default() {
        let (owner, settings) = owner_of(spec, page, workbench);
        let snapshot = workbench.snapshot.as_ref().filter(|_| owner != Owner::Plane);
        Controls { settings: &settings, snapshot, owner }.show(ui, &[spec], actions);
    }
}

/// Returns the settings that a control on a page edits. They are those of the last visible coder that has this
/// setting, or else those of the live run.
fn owner_of(spec: &Spec, page: &Page, workbench: &Workbench) -> (Owner, Settings) {
    let run = workbench.settings();
    let inspect_state = &workbench.inspect_state;
    let compare_state = &workbench.compare_state;
    let mut coders: Vec<_> = match page.show {
        _ if [&NOISE.spec, &DROPPED.spec].contains(&spec) => {
            return (Owner::Degradation, compare_state.damage.settings.clone());
        }
        Stage::Plane => return (Owner::Plane, inspect_state.plane.settings()),
        // All the coders share the run's k.
        _ if *spec == K.spec => Vec::new(),
        Stage::Train => Vec::new(),
        Stage::Inspect => (0..inspect_state.coders.len())
            .map(|coder| (Owner::Coder(coder), inspect_state.settings(coder, run)))
            .collect(),
        Stage::Compare => (0..compare_state.task_panes().panes.len())
            .map(|pane| (Owner::Pane(pane), compare_state.settings(pane, run)))
            .collect(),
    };
    coders.retain(|(_, settings)| *spec == METHOD.spec || settings.get(&METHOD).has(spec));
    coders.pop().unwrap_or((Owner::Run, run.clone()))
}

/// Draws the buttons that turn the page. They sit below the text, so that they do not scroll with it.
pub fn page_buttons(ui: &mut Ui, lessons_state: &LessonsState, actions: &mut Actions) {
    ui.horizontal_centered(|ui| {
        if ui.button("All lessons").clicked() {
            actions.push(Action::Page(None));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            Command::NextPage.attach(
                widgets::toggle(
                    ui,
                    true,
                    if lessons_state.after(1).is_some() { "Next page" } else { "Finish" },
                ),
                actions,
            );
            Command::PreviousPage.attach(ui.button("Previous"), actions);
        });
    });
}

fn welcome(ui: &mut Ui, lessons_state: &LessonsState, actions: &mut Actions) {
    ui.add_space(8.0);
    ui.label(RichText::new("Sparse coding, watched").font(theme::strong(20.0)));
    let minutes: u32 = lessons_state.lessons.iter().filter_map(|lesson| lesson.minutes).sum();
    let words = format!(
        "{} make a lecture of {minutes} minutes. Each page sets the workbench up by itself, and asks you to try one thing.\n\nPage Down and Page Up turn the pages, as a clicker does.",
        plural(lessons_state.lessons.len(), "lesson")
    );
    ui.label(RichText::new(words).size(TEXT));
    ui.add_space(6.0);
    Command::NextPage.attach(widgets::toggle(ui, true, "Begin"), actions);
    Command::Present.button(ui, actions);
    Command::Open.attach(ui.button("Open a lesson of your own…"), actions);
}
