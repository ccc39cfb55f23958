//! The plot of accuracy, above a table with a row for each coder and a column for each k.

use egui::{Align, Label, Layout, Rect, RichText, Role, Ui, UiBuilder, WidgetInfo, vec2};

use super::{ClassifyState, Edit, has_curves, percent};
use crate::classify::features::Features;
use crate::coding::K;
use crate::figures::Ink;
use crate::gui::action::{Action, Actions};
use crate::gui::theme::{Palette, SMALL};
use crate::gui::{chart, widgets};
use crate::jobs::{Study, Trial};
use crate::numbers::{count, duration};

/// The width that a coder's name and its four accuracies need, in points.
const ROW_WIDTH: f32 = 260.0;
const ROW_HEIGHT: f32 = 26.0;
const HEADING_HEIGHT: f32 = 18.0;
const CELL_WIDTH: f32 = 46.0;

fn k_of(trial: &Trial) -> Option<usize> {
    trial.recipe.coder().map(|_| trial.recipe.settings.get(&K))
}

/// Fills `ui`. Each cell of the table is a button that shows its trial, and `shown` is the index of the one on show.
pub fn show(ui: &mut Ui, classify_state: &ClassifyState, shown: usize, actions: &mut Actions) {
    let trials = &classify_state.results.trials;
    let has_curves = has_curves(classify_state);
    let plot = Study::plot(trials);
    widgets::header(ui, None, if has_curves { &plot.title } else { "Accuracy" }, |ui| {
        widgets::aside(ui, "percent correct on the test set · click one for details");
    });
    let mut rows: Vec<(&str, Ink, Vec<usize>)> = Vec::new();
    for (place, trial) in trials.iter().enumerate() {
        let (coder, features) = (trial.recipe.coder(), trial.recipe.features);
        let name = coder.map_or(features.label(), |coder| coder.label());
        let ink = coder.map_or(if features == Features::Pixels { Ink::Grey } else { Ink::Blue }, Ink::Of);
        match rows.iter_mut().find(|(other, ..)| *other == name) {
            Some((.., places)) => places.push(place),
            None => rows.push((name, ink, vec![place])),
        }
    }
    let space = ui.available_rect_before_wrap();
    let across = if has_curves { (space.width() / ROW_WIDTH).clamp(1.0, 2.0) as usize } else { 1 };
    let height = HEADING_HEIGHT + ROW_HEIGHT * rows.len().div_ceil(across) as f32;
    // The table shows the same numbers as the plot, so the plot is left out when there is no room for both.
    let has_plot = has_curves && space.height() > height + 90.0;
    let (above, table) =
        space.split_top_bottom_at_y(if has_plot { space.bottom() - height } else { space.top() });
    if has_plot {
        chart::show(
            &mut ui.new_child(UiBuilder::new().max_rect(above.with_max_y(above.bottom() - 4.0))),
            &plot,
        );
    }

    let mut ks: Vec<_> = trials.iter().filter_map(|trial| k_of(trial)).collect();
    ks.dedup();
    let headings = if has_curves {
        ks.iter().map(|k| format!("k = {k}")).collect()
    } else {
        vec!["% correct".to_owned()]
    };
    let name_width = if has_curves { 74.0 } else { 140.0 };
    for (block, rect) in widgets::columns(table, across).enumerate() {
        let cell = |column: usize, top: f32, height: f32| {
            Rect::from_min_size(
                rect.min + vec2(name_width + CELL_WIDTH * column as f32, top),
                vec2(CELL_WIDTH - 4.0, height),
            )
        };
        let heading = |text: &str| Label::new(RichText::new(text).size(SMALL).weak()).extend();
        let names = Rect::from_min_size(rect.min, vec2(name_width, HEADING_HEIGHT));
        in_a_row(ui, names, ("heading", block)).add(heading(if has_curves { "Coder" } else { "Features" }));
        for (column, text) in headings.iter().enumerate() {
            ui.place(cell(column, 0.0, HEADING_HEIGHT), heading(text));
        }
        for (line, (name, ink, places)) in rows.iter().skip(block).step_by(across).enumerate() {
            let top = HEADING_HEIGHT + ROW_HEIGHT * line as f32;
            let ui = &mut in_a_row(
                ui,
                Rect::from_min_size(rect.min + vec2(0.0, top), vec2(name_width, 22.0)),
                name,
            );
            widgets::dot(ui, Palette::of(ui).ink(*ink));
            widgets::aside(ui, *name);
            for (column, &place) in places.iter().enumerate() {
                let is_clicked = button(ui, cell(column, top, 22.0), &trials[place], place == shown);
                actions.extend(is_clicked.then_some(Action::Classify(Edit::Trial(place))));
            }
            if has_curves && k_of(&trials[places[0]]).is_none() {
                ui.place(cell(1, top, 22.0).union(cell(2, top, 22.0)), heading("no codes, so no k"));
            }
        }
    }
}

fn in_a_row(ui: &mut Ui, rect: Rect, name: impl egui::AsIdSalt) -> Ui {
    let mut ui = ui.new_child(
        UiBuilder::new().id_salt(name).max_rect(rect).layout(Layout::left_to_right(Align::Center)),
    );
    ui.spacing_mut().button_padding = vec2(2.0, 2.0);
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().interact_size.y = rect.height();
    ui
}

/// Draws a trial's accuracy as a button, and returns whether it was clicked.
fn button(ui: &mut Ui, rect: Rect, trial: &Trial, is_shown: bool) -> bool {
    let label = trial.recipe.label();
    let button = ui.place(rect, widgets::toggle_button(ui, is_shown, percent(trial).trim_end_matches('%')));
    button.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));
    button
        .on_hover_text(format!(
            "{label} · {} features · {}",
            count(trial.feature_count),
            duration(trial.seconds)
        ))
        .clicked()
}
