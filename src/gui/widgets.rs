//! The small pieces that every view is made of.

use egui::{
    Align, Button, Color32, ColorImage, Context, Frame, Label, Layout, Rect, Response, RichText, Sense,
    Stroke, StrokeKind, TextureHandle, TextureOptions, Ui, UiBuilder, vec2,
};

use super::theme::{self, BODY, Palette, SMALL};
use crate::figures::heat_colour;

/// The gap between cards, and the margin inside them, in points.
pub const GAP: f32 = 12.0;

/// Fills `rect` with a card, and lays `contents` out inside it.
pub fn card<Out>(
    ui: &mut Ui,
    rect: Rect,
    name: impl egui::AsIdSalt,
    contents: impl FnOnce(&mut Ui) -> Out,
) -> Out {
    let palette = Palette::of(ui);
    ui.painter().rect(rect, 8.0, palette.panel, Stroke::new(1.0, palette.border), StrokeKind::Inside);
    let mut inside = ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect.shrink2(vec2(GAP, 8.0))));
    inside.shrink_clip_rect(rect);
    contents(&mut inside)
}

/// Splits `rect` into equal columns with gaps between them.
pub fn columns(rect: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let width = (rect.width() - GAP * (count - 1) as f32) / count as f32;
    (0..count).map(move |index| {
        Rect::from_min_size(rect.min + vec2(index as f32 * (width + GAP), 0.0), vec2(width, rect.height()))
    })
}

pub fn rows(rect: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let flipped = |rect: Rect| Rect::from_x_y_ranges(rect.y_range(), rect.x_range());
    columns(flipped(rect), count).map(flipped)
}

/// Returns the number of columns in which `count` squares fill `space` best, and the distance between squares.
pub fn best_grid(space: Rect, count: usize) -> (usize, f32) {
    let pitch = |columns: usize| {
        (space.width() / columns as f32).min(space.height() / count.div_ceil(columns) as f32)
    };
    // A full last row looks better than slightly larger squares with a ragged one.
    let merit = |&columns: &usize| pitch(columns) * if count.is_multiple_of(columns) { 1.18 } else { 1.0 };
    let columns = (1..=count).max_by(|one, other| merit(one).total_cmp(&merit(other))).unwrap_or(1);
    (columns, pitch(columns).max(1.0))
}

/// Draws a card's first line, with its title on the left and `right` on the right. Returns the title's
/// response.
pub fn header(ui: &mut Ui, colour: Option<Color32>, title: &str, right: impl FnOnce(&mut Ui)) -> Response {
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::left_to_right(Align::Center), |ui| {
        if let Some(colour) = colour {
            dot(ui, colour);
        }
        let title = ui.label(RichText::new(title).font(theme::strong(BODY)));
        ui.with_layout(Layout::right_to_left(Align::Center), right);
        title
    })
    .inner
}

/// Draws the main number of a card in large type.
pub fn headline(ui: &mut Ui, text: impl Into<RichText>) -> Response {
    ui.label(text.into().font(theme::strong(17.0)))
}

/// Draws faint text, which is truncated if it would push its neighbours aside.
pub fn aside(ui: &mut Ui, text: impl Into<RichText>) -> Response {
    ui.add(Label::new(text.into().weak()).truncate())
}

/// The width of `text` on one line, in regular type of this `size`.
pub fn text_width(ui: &Ui, text: &str, size: f32) -> f32 {
    ui.painter().layout_no_wrap(text.to_owned(), theme::regular(size), Color32::PLACEHOLDER).size().x
}

/// Shows a tooltip that follows the pointer, with no delay.
pub fn tooltip_at_pointer(ui: &Ui, over: &Response, contents: impl FnOnce(&mut Ui)) {
    egui::Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), over.id, egui::PopupAnchor::Pointer)
        .gap(18.0)
        .show(contents);
}

/// Paints the scale of the heat maps' colours, rising from left to right.
pub fn colour_bar(ui: &Ui, rect: Rect) {
    let mut mesh = egui::Mesh::default();
    for share in (0..=32).map(|stop| stop as f32 / 32.0) {
        let [red, green, blue] = heat_colour(share);
        for down in [0.0, 1.0] {
            mesh.colored_vertex(rect.lerp_inside(vec2(share, down)), Color32::from_rgb(red, green, blue));
        }
    }
    (0..64).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    ui.painter().add(mesh);
}

pub fn dot(ui: &mut Ui, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(8.0, 8.0), Sense::hover());
    ui.painter().circle_filled(rect.center(), 4.5, colour);
}

pub fn section_title(ui: &Ui, title: &str) -> RichText {
    RichText::new(title.to_uppercase())
        .font(theme::strong(SMALL))
        .extra_letter_spacing(0.8)
        .color(Palette::of(ui).weak)
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(7.0);
    ui.label(section_title(ui, title));
}

/// Draws a section that is collapsed at first.
pub fn folded(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(section_title(ui, title)).id_salt(title).show_unindented(ui, contents);
}

/// Like [`folded`], with a `summary` beside the title.
pub fn folded_with_summary(ui: &mut Ui, title: &str, summary: &str, contents: impl FnOnce(&mut Ui)) {
    let header =
        egui::CollapsingHeader::new(section_title(ui, title)).id_salt(title).show_unindented(ui, contents);
    let rect = header.header_response.rect;
    let beside =
        Rect::from_x_y_ranges(rect.right()..=ui.max_rect().right().max(rect.right()), rect.y_range());
    let ui =
        &mut ui.new_child(UiBuilder::new().max_rect(beside).layout(Layout::right_to_left(Align::Center)));
    aside(ui, RichText::new(summary).size(12.0));
}

/// Makes a button that is filled with the accent colour when `is_on`.
pub fn toggle_button(ui: &Ui, is_on: bool, text: &str) -> Button<'static> {
    let palette = Palette::of(ui);
    if is_on {
        Button::new(RichText::new(text).font(theme::strong(BODY)).color(palette.on_accent))
            .fill(palette.accent)
            .stroke((1.0, palette.accent))
    } else {
        Button::new(text.to_owned())
    }
}

pub fn toggle(ui: &mut Ui, is_on: bool, text: &str) -> Response {
    ui.add(toggle_button(ui, is_on, text))
}

/// Draws a row of buttons with the `current` choice highlighted, and returns any choice that was clicked.
pub fn choose<T: Copy + PartialEq>(ui: &mut Ui, current: T, choices: &[(T, &str)]) -> Option<T> {
    let mut clicked = None;
    ui.horizontal(|ui| {
        for &(choice, name) in choices {
            if toggle(ui, choice == current, name).clicked() {
                clicked = clicked.or(Some(choice));
            }
        }
    });
    clicked
}

/// Draws a progress bar with a Stop button, and returns whether the button was clicked.
pub fn progress_with_stop(ui: &mut Ui, share: f64) -> bool {
    let row = ui.horizontal(|ui| {
        let is_stopped = ui.button("Stop").clicked();
        ui.add(egui::ProgressBar::new(share as f32).fill(Palette::of(ui).accent).desired_height(8.0));
        is_stopped
    });
    row.inner
}

/// Draws a message in a coloured frame, with `buttons` laid out from the right.
pub fn banner(ui: &mut Ui, colour: Color32, text: &str, buttons: impl FnOnce(&mut Ui)) {
    let fill = Palette::of(ui).panel.lerp_to_gamma(colour, 0.12);
    Frame::new().fill(fill).stroke((1.0, colour)).corner_radius(8).inner_margin(vec2(GAP, 7.0)).show(
        ui,
        |ui| {
            egui::Sides::new().shrink_left().wrap().height(26.0).show(
                ui,
                |ui| ui.label(sentence(text)),
                buttons,
            );
        },
    );
    ui.add_space(GAP - ui.spacing().item_spacing.y);
}

/// Capitalises `word`, which must start with an ASCII character.
pub fn capitalized(word: &str) -> String {
    format!("{}{}", word[..1].to_uppercase(), &word[1..])
}

/// Capitalises an error or a warning for display, unless its first word looks like a file name or a symbol.
pub fn sentence(text: &str) -> String {
    match text.split_once(' ') {
        Some((first, rest))
            if first.chars().all(|letter| letter.is_ascii_lowercase()) && !first.is_empty() =>
        {
            format!("{} {rest}", capitalized(first))
        }
        _ => text.to_owned(),
    }
}

/// Makes a painted area clickable. Screen readers see it as a button called `name`.
pub fn link(ui: &Ui, rect: Rect, name: &str) -> Response {
    let response = ui
        .interact(rect, ui.scope_id().with(name), Sense::click())
        .on_hover_cursor(egui::CursorIcon::PointingHand);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
    response
}

pub fn modal(ui: &Ui, name: &str) -> egui::Modal {
    egui::Modal::new(egui::Id::unique(name)).frame(Frame::popup(ui.style()).inner_margin(18))
}

/// Cuts `text` to at most `most` characters, and ends it with an ellipsis if it was longer.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() > most {
        text.chars().take(most - 1).chain(['…']).collect()
    } else {
        text.to_owned()
    }
}

/// Uploads a texture without smoothing, so that each pixel stays sharp when it is enlarged.
pub fn texture(context: &Context, image: ColorImage) -> TextureHandle {
    context.load_texture("pixels", image, TextureOptions::NEAREST)
}

/// The texture coordinates that cover a whole texture.
pub const WHOLE_TEXTURE: Rect = Rect { min: egui::Pos2::ZERO, max: egui::pos2(1.0, 1.0) };
