//! The dialog that sets the size, the type size and the title of exported figures.

use egui::{DragValue, Grid, RichText, TextEdit, Ui};

use crate::figures::Look;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;

/// The name, the size and the type size of each ready-made choice.
const PRESETS: [(&str, [f64; 2], f64); 3] =
    [("Slide", [960.0, 540.0], 16.0), ("Page width", [504.0, 300.0], 9.0), ("Column", [252.0, 190.0], 8.0)];

/// Draws the dialog, and returns whether it has closed.
pub fn ask_for_look(ui: &Ui, look: &mut Look) -> bool {
    widgets::modal(ui, "look").show(ui.ctx(), |ui| fields(ui, look)).should_close()
}

fn fields(ui: &mut Ui, look: &mut Look) {
    ui.set_width(420.0);
    ui.label(RichText::new("Figures").font(theme::strong(16.0)));
    ui.weak("These apply to each figure that you export from now on.");
    let presets = PRESETS.map(|(name, size, type_size)| ((Some(size), Some(type_size)), name));
    let presets = [&[((None, None), "Automatic")], &presets[..]].concat();
    if let Some(chosen) = widgets::choose(ui, (look.size, look.type_size), &presets) {
        (look.size, look.type_size) = chosen;
    }
    Grid::new("look").spacing([16.0, 8.0]).show(ui, |ui| {
        let length = |ui: &mut Ui, name: &str, value: &mut f64, range| {
            let label = ui.label(name);
            let field = ui.add(DragValue::new(value).range(range).max_decimals(1).suffix(" pt"));
            ui.end_row();
            field.labelled_by(label.id).changed()
        };
        if let Some([width, height]) = &mut look.size {
            length(ui, "Width", width, Look::SIDES);
            length(ui, "Height", height, Look::SIDES);
        }
        let mut type_size = look.type_size.unwrap_or(Look::USUAL_TYPE_SIZE);
        if length(ui, "Type size", &mut type_size, Look::TYPE_SIZES) {
            look.type_size = Some(type_size);
        }
        let label = ui.label("Title");
        let mut title = look.title.clone().unwrap_or_default();
        let hint = if look.title.is_some() { "none" } else { "the figure's own" };
        let field = ui.add_sized([330.0, 26.0], TextEdit::singleline(&mut title).hint_text(hint).margin(5));
        if field.labelled_by(label.id).changed() {
            look.title = Some(title).filter(|title| !title.is_empty());
        }
    });
    let mut is_untitled = look.title.as_ref().is_some_and(String::is_empty);
    if ui.checkbox(&mut is_untitled, "No title, for a figure with a caption").changed() {
        look.title = is_untitled.then(String::new);
    }
    if let Err(error) = look.check() {
        ui.colored_label(Palette::of(ui).error, widgets::sentence(&error.to_string()));
    }
    if widgets::toggle(ui, true, "Done").clicked() {
        ui.close();
    }
}
