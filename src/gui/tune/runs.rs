//! The table of pinned runs, above their atoms side by side.

use std::sync::Arc;

use egui::{Button, Grid, RichText, ScrollArea, TextEdit, Ui};

use super::pins::{Edit, Pins};
use crate::export::Export;
use crate::figures::Ink;
use crate::gui::action::{Action, Actions, IoTask, Purpose};
use crate::gui::command::Command;
use crate::gui::sheet::Sheet;
use crate::gui::theme::Palette;
use crate::gui::widgets::{self, GAP};
use crate::jobs::Record;
use crate::numbers;

const MOST_SHEETS: usize = 4;
const RESULTS: [&str; 5] = ["Steps", "Seconds", "Held-out error", "Non-zeros", "Objective"];

/// Returns the colour of a pinned run. Blue is left out, because the live run has it.
pub fn ink(pin: usize) -> Ink {
    [Ink::Yellow, Ink::Vermilion, Ink::Grey, Ink::Purple, Ink::Green, Ink::Orange][pin % 6]
}

/// The view of the pinned runs: the order of their table, and the cached textures of their atoms.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct RunsView {
    /// The key of the column that the table is sorted by, and whether the order is descending.
    sorted_by: Option<(String, bool)>,
    #[serde(skip)]
    sheets: Vec<(Arc<Record>, Sheet)>,
}

impl RunsView {
    pub fn show(&mut self, ui: &mut Ui, pins: &Pins, actions: &mut Actions) {
        let whole = ui.available_rect_before_wrap();
        let (above, below) = whole.split_top_bottom_at_y(
            whole.top() + (84.0 + 33.0 * pins.all.len().max(1) as f32).min(0.5 * whole.height()),
        );
        let order = widgets::card(ui, above, "table", |ui| {
            widgets::header(ui, None, "Pinned runs", |ui| {
                Command::Pin.button(ui, actions);
                if let Some((_, pin)) = pins.deleted.last()
                    && ui.button(format!("Undo deleting {}", widgets::shortened(&pin.name, 20))).clicked()
                {
                    actions.push(Action::Pins(Edit::Undelete));
                }
            });
            if pins.all.is_empty() {
                ui.weak("Pin a run to keep it as it is now. Its curves are then drawn with the live run's, and it can be restored.");
                return Vec::new();
            }
            ScrollArea::both().auto_shrink(false).show(ui, |ui| self.table(ui, pins, actions)).inner
        });
        let shown = &order[..order.len().min(MOST_SHEETS)];
        self.sheets
            .retain(|(record, _)| shown.iter().any(|&index| Arc::ptr_eq(record, &pins.all[index].record)));
        for (rect, &index) in
            widgets::columns(below.with_min_y(below.top() + GAP), shown.len().max(2)).zip(shown)
        {
            let pin = &pins.all[index];
            let model = &pins.all[index].record.saved.model;
            let place =
                self.sheets.iter().position(|(record, _)| Arc::ptr_eq(record, &pin.record)).unwrap_or_else(
                    || {
                        self.sheets.push((
                            Arc::clone(&pin.record),
                            Sheet::of(ui.ctx(), model.dictionary.atoms().rows(), model.layout()),
                        ));
                        self.sheets.len() - 1
                    },
                );
            widgets::card(ui, rect, ("sheet", index), |ui| {
                widgets::header(
                    ui,
                    Some(Palette::of(ui).ink(ink(index))),
                    &widgets::shortened(&pin.name, 24),
                    |_| {},
                );
                self.sheets[place].1.paint_all(ui, ui.available_rect_before_wrap(), model.dictionary.atoms());
            });
        }
    }

    /// Draws the table, and returns the indices of the pins in the order of its rows.
    fn table(&mut self, ui: &mut Ui, pins: &Pins, actions: &mut Actions) -> Vec<usize> {
        let (specs, rows) = pins.table();
        let keys = &rows[0];
        let rows = &rows[1..];
        let mut order = Vec::from_iter(0..pins.all.len());
        if let Some((column, is_reversed)) = self
            .sorted_by
            .as_ref()
            .and_then(|(key, is_reversed)| Some((keys.iter().position(|known| known == key)?, *is_reversed)))
        {
            let number = |index: usize| rows[index][column].parse().unwrap_or(f64::INFINITY);
            order.sort_by(|&one, &other| {
                number(one).total_cmp(&number(other)).then(rows[one][column].cmp(&rows[other][column]))
            });
            if is_reversed {
                order.reverse();
            }
        }
        Grid::new("pins").spacing([18.0, 7.0]).show(ui, |ui| {
            let titles =
                ["Name"].into_iter().chain(specs.iter().map(|spec| spec.short_name())).chain(RESULTS);
            for (key, title) in keys.iter().zip(titles) {
                let is_reversed = self
                    .sorted_by
                    .as_ref()
                    .filter(|(known, _)| known == key)
                    .map(|(_, is_reversed)| *is_reversed);
                let arrow = is_reversed.map_or("", |is_reversed| if is_reversed { " ↓" } else { " ↑" });
                if ui
                    .add(Button::new(RichText::new(format!("{title}{arrow}")).weak()).frame(false))
                    .on_hover_text("Sort by this")
                    .clicked()
                {
                    self.sorted_by = Some((key.clone(), is_reversed == Some(false)));
                }
            }
            ui.end_row();
            for &index in &order {
                ui.horizontal(|ui| {
                    widgets::dot(ui, Palette::of(ui).ink(ink(index)));
                    let mut name = pins.all[index].name.clone();
                    let field = ui.add_sized(
                        [130.0, 24.0],
                        TextEdit::singleline(&mut name).id_salt(index).char_limit(60).margin(4),
                    );
                    field.widget_info(|| {
                        egui::WidgetInfo::labeled(
                            egui::Role::TextInput,
                            true,
                            format!("Name of pin {}", index + 1),
                        )
                    });
                    actions.extend(field.changed().then_some(Action::Pins(Edit::Rename(index, name))));
                });
                for (column, cell) in rows[index].iter().enumerate().skip(1) {
                    ui.label(
                        cell.parse()
                            .ok()
                            .filter(|_| column > specs.len() + 1)
                            .map_or(cell.clone(), numbers::figure),
                    );
                }
                ui.horizontal(|ui| row_buttons(ui, pins, index, actions));
                ui.end_row();
            }
        });
        order
    }
}

fn row_buttons(ui: &mut Ui, pins: &Pins, index: usize, actions: &mut Actions) {
    ui.spacing_mut().button_padding.y = 3.0;
    if ui.button("Restore").on_hover_text("Make it the live run, as it was when it was pinned").clicked() {
        actions.push(Action::Restore(index));
    }
    if ui
        .button("Export…")
        .on_hover_text("Write its model, dictionary, plots and command into a folder")
        .clicked()
    {
        let folder = Export::Folder(Export::of_run(&pins.all[index].record));
        actions.push(Action::Disk(IoTask::Pick(Purpose::Save(Arc::new(folder), "results".into()))));
    }
    if ui.button("Delete").clicked() {
        actions.push(Action::Pins(Edit::Delete(index)));
    }
}
