//! A confusion matrix whose cells can be clicked.

use egui::{Align2, Rect, StrokeKind, Ui, pos2, vec2};

use crate::classify::Confusion;
use crate::gui::theme::{self, Palette, SMALL};
use crate::gui::widgets;
use crate::numbers::plural;

/// A confusion matrix that is ready to draw. It holds only the non-empty cells, since with many classes nearly
/// all are empty.
pub struct Matrix {
    /// Each cell's true and predicted class, with its count.
    cells: Vec<([usize; 2], usize)>,
    /// The largest count off the diagonal and the largest on it, which set the two colour scales.
    most: [usize; 2],
}

impl Matrix {
    pub fn of(confusion: &Confusion) -> Self {
        let cells: Vec<_> = confusion.cells().collect();
        let most = |is_right| {
            cells.iter().filter(|([truth, answer], _)| (truth == answer) == is_right).map(|cell| cell.1).max()
        };
        Self { most: [false, true].map(|is_right| most(is_right).unwrap_or(1)), cells }
    }

    /// Fills `ui` with the matrix and outlines the `chosen` cell. Returns any cell that was clicked.
    pub fn show(&self, ui: &mut Ui, classes: &[String], chosen: Option<[usize; 2]>) -> Option<[usize; 2]> {
        let palette = Palette::of(ui);
        let space = ui.available_rect_before_wrap();
        let painter = ui.painter().clone();
        let write = |place, anchor, text: &str, colour| {
            painter.text(place, anchor, text, theme::regular(SMALL), colour)
        };
        let letters = classes.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(11);
        let grid = Rect::from_min_max(
            space.min + vec2(10.0 + 6.3 * letters as f32, 16.0),
            space.max - vec2(0.0, 32.0),
        );
        let pitch = grid.size() / classes.len() as f32;
        if pitch.min_elem() <= 0.0 {
            return None;
        }
        let cell = |[truth, answer]: [usize; 2]| {
            Rect::from_min_size(grid.min + pitch * vec2(answer as f32, truth as f32), pitch)
        };
        painter.rect_filled(grid, 0.0, palette.page);
        write(space.min, Align2::LEFT_TOP, "true class", palette.text);
        write(pos2(grid.center().x, space.bottom()), Align2::CENTER_BOTTOM, "predicted class", palette.text);
        for (class, name) in classes.iter().enumerate().step_by((13.0 / pitch.y).ceil() as usize) {
            write(
                cell([class, 0]).left_center() - vec2(6.0, 0.0),
                Align2::RIGHT_CENTER,
                &widgets::shortened(name, 11),
                palette.weak,
            );
        }
        let step = ((6.3 * letters.min(5) as f32 + 4.0) / pitch.x).ceil();
        for (class, name) in classes.iter().enumerate().step_by(step as usize) {
            let name = widgets::shortened(name, ((step * pitch.x / 6.3) as usize).max(2));
            write(
                pos2(cell([0, class]).center().x, grid.bottom() + 3.0),
                Align2::CENTER_TOP,
                &name,
                palette.weak,
            );
        }
        let mut clicked = None;
        for &(place @ [truth, answer], count) in &self.cells {
            let rect = cell(place);
            let is_right = truth == answer;
            let hue = if is_right { palette.accent } else { palette.error };
            let strength = count as f32 / self.most[usize::from(is_right)] as f32;
            let least = if pitch.y > SMALL { 0.15 } else { 0.45 };
            painter.rect_filled(
                rect.shrink(0.05 * pitch.y.min(10.0)),
                0.0,
                palette.page.lerp_to_gamma(hue, least + 0.5 * strength),
            );
            if pitch.y > SMALL && pitch.x > 6.5 * (count.ilog10() + 1) as f32 {
                write(rect.center(), Align2::CENTER_CENTER, &count.to_string(), palette.text);
            }
            if classes.len() <= 50 || ui.rect_contains_pointer(rect) {
                let name = format!("{} predicted as {}", classes[truth], classes[answer]);
                let response = widgets::link(ui, rect, &name)
                    .on_hover_text(format!("{name}, {}", plural(count, "time")));
                clicked = clicked.or(response.clicked().then_some(place));
            }
        }
        if let Some(place) = chosen {
            painter.rect_stroke(cell(place), 0.0, (2.0, palette.text), StrokeKind::Middle);
        }
        clicked
    }
}
