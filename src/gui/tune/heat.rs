//! A heat map whose cells can be hovered and clicked.

use egui::{Align2, Color32, Rect, StrokeKind, Ui, pos2, vec2};

use crate::figures::{HeatMap, Painted};
use crate::gui::theme::{self, BODY, Palette, SMALL};
use crate::gui::widgets;

/// Fills `ui`, and frames the cell with the tag `marked`. Returns the tag of the cell under the
/// pointer, and whether it was clicked.
pub fn show(
    ui: &mut Ui,
    map: &HeatMap,
    marked: Option<usize>,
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
    let grid = Rect::from_min_max(
        space.min + vec2(width(rows), if up.is_empty() { 0.0 } else { 16.0 }),
        space.max - vec2(0.0, 32.0),
    );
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
    write(space.min, Align2::LEFT_TOP, up, palette.text);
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
        frames.extend((marked == Some(content.tag)).then_some(rect));
    }
    for rect in frames {
        painter.rect_stroke(rect, 0.0, (2.5, palette.accent), StrokeKind::Middle);
    }
    pointed
}
