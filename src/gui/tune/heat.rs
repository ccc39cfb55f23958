//! A heat map whose cells can be hovered and clicked.

use egui::{Align2, Color32, Label, Rect, RichText, StrokeKind, Ui, pos2, vec2};

use crate::figures::{ColourBar, HeatMap, Painted};
use crate::gui::theme::{self, BODY, Palette, SMALL};
use crate::gui::widgets;

/// The height that is kept above the cells for the colour bar, in points.
const BAR_HEIGHT: f32 = 30.0;

/// Fills `ui`, and frames the cells whose tags are `marked`. Returns the tag of the cell under the
/// pointer, and whether it was clicked.
pub fn show(
    ui: &mut Ui,
    map: &HeatMap,
    marked: &[usize],
    name: impl Fn(usize) -> String,
) -> Option<(usize, bool)> {
    let palette = Palette::of(ui);
    let space = ui.available_rect_before_wrap();
    let painter = ui.painter().clone();
    let [(across, columns), (up, rows)] = &map.axes;
    let write =
        |place, anchor, text: &str, colour| painter.text(place, anchor, text, theme::regular(SMALL), colour);
    let width = |labels: &[String]| {
        12.0 + 6.3 * labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) as f32
    };
    let grid = Rect::from_min_max(space.min + vec2(width(rows), BAR_HEIGHT), space.max - vec2(0.0, 32.0));
    let pitch = grid.size() / vec2(columns.len() as f32, rows.len() as f32);
    if pitch.min_elem() <= 0.0 {
        return None;
    }
    let cell = |[column, row]: [usize; 2]| {
        Rect::from_min_size(
            pos2(grid.left() + column as f32 * pitch.x, grid.bottom() - (row + 1) as f32 * pitch.y),
            pitch,
        )
    };
    painter.rect_filled(grid, 0.0, palette.page);
    write(pos2(space.left(), grid.top() - 3.0), Align2::LEFT_BOTTOM, up, palette.text);
    if let Some(bar) = map.colour_bar() {
        colour_bar(ui, &bar, Rect::from_min_max(pos2(grid.center().x, space.top()), grid.right_top()));
    }
    write(pos2(grid.center().x, space.bottom()), Align2::CENTER_BOTTOM, across, palette.text);
    for (column, label) in columns.iter().enumerate().step_by((width(columns) / pitch.x).ceil() as usize) {
        write(cell([column, 0]).center_bottom() + vec2(0.0, 3.0), Align2::CENTER_TOP, label, palette.weak);
    }
    for (row, label) in rows.iter().enumerate().step_by((14.0 / pitch.y).ceil() as usize) {
        write(cell([0, row]).left_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, label, palette.weak);
    }
    let mut pointed = None;
    let mut frames = Vec::new();
    for Painted { place, cell: content, colour: [red, green, blue], text, is_dark } in map.painted() {
        let rect = cell(place).shrink(0.5);
        painter.rect_filled(rect, 0.0, Color32::from_rgb(red, green, blue));
        let size = if content.value.is_ok() { BODY } else { SMALL };
        if pitch.x > 0.56 * size * text.len() as f32 && pitch.y > size {
            painter.text(
                rect.center(),
                Align2::CENTER_CENTER,
                text,
                theme::regular(size),
                if is_dark { Color32::WHITE } else { Color32::BLACK },
            );
        }
        let response = widgets::link(ui, rect, &name(content.tag));
        pointed =
            pointed.or((response.hovered() || response.clicked()).then(|| (content.tag, response.clicked())));
        frames.extend(marked.contains(&content.tag).then_some(rect));
    }
    for rect in frames {
        painter.rect_stroke(rect, 0.0, (2.5, palette.accent), StrokeKind::Middle);
    }
    pointed
}

/// Fills `rect` with the colour bar between the labels of its ends, and marks the reference below it.
fn colour_bar(ui: &mut Ui, bar: &ColourBar, rect: Rect) {
    let palette = Palette::of(ui);
    let [low, high] = &bar.labels;
    let line = rect.with_max_y(rect.top() + 10.0);
    let write =
        |place, anchor, text| ui.painter().text(place, anchor, text, theme::regular(SMALL), palette.weak);
    let left = write(line.left_center(), Align2::LEFT_CENTER, low).right() + 5.0;
    let right = write(line.right_center(), Align2::RIGHT_CENTER, high).left() - 5.0;
    widgets::colour_bar(ui, line.with_min_x(left).with_max_x(right.max(left)));
    if let Some((share, label)) = &bar.reference {
        let x = egui::lerp(left..=right, *share);
        ui.painter().vline(x, line.top()..=line.bottom() + 13.0, (1.5, palette.text));
        let size = vec2(widgets::text_width(ui, label, SMALL), 14.0);
        let start = if x + 4.0 + size.x < rect.right() { x + 4.0 } else { x - 4.0 - size.x };
        let place = Rect::from_min_size(pos2(start, line.bottom() + 2.0), size);
        ui.place(place, Label::new(RichText::new(label).size(SMALL)).extend())
            .on_hover_text("The error when the varied settings are left automatic");
    }
}
