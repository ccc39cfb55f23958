//! A scatter plot of two-dimensional signals, with the atoms drawn as directions among them.

use egui::{Ui, Vec2, vec2};
use ndarray::ArrayView1;

use crate::figures::Ink;
use crate::gui::plane::Canvas;
use crate::gui::widgets;
use crate::worker::Snapshot;

const MOST_POINTS: usize = 700;
/// With more atoms than this, they are drawn as ticks around the rim, since lines would hide the points.
const FEW_ATOMS: usize = 12;

fn point(row: ArrayView1<'_, f32>) -> Vec2 {
    vec2(row[0], row[1])
}

pub fn show(ui: &mut Ui, snapshot: &Snapshot) {
    widgets::header(ui, None, "The signals and the atoms", |ui| {
        widgets::aside(ui, "by nearest atom");
    });
    let signals = snapshot.data.some_training(MOST_POINTS);
    let atoms = snapshot.model().dictionary.atoms();
    let reach =
        1.1 * signals.rows().into_iter().map(|row| point(row).length()).fold(f32::MIN_POSITIVE, f32::max);
    let canvas = Canvas::new(ui, ui.available_rect_before_wrap(), reach, Vec2::ZERO);
    let atoms: Vec<_> = atoms.rows().into_iter().map(point).collect();
    let ink = |signal: Vec2| {
        let likeness = |&atom: &usize| atoms[atom].dot(signal).abs();
        Ink::nth((0..atoms.len()).max_by(|one, other| likeness(one).total_cmp(&likeness(other))).unwrap_or(0))
    };
    let are_few = atoms.len() <= FEW_ATOMS;
    for (index, &atom) in atoms.iter().enumerate().filter(|_| are_few) {
        canvas.line([-3.0 * reach * atom, 3.0 * reach * atom], 0.8, Ink::nth(index));
    }
    match &snapshot.half {
        Some(half) => {
            for (signal, rebuilt) in
                half.signals.rows().into_iter().map(point).zip(half.rebuilt.rows().into_iter().map(point))
            {
                canvas.line([signal, rebuilt], 1.0, Ink::Faint);
                canvas.dot(signal, 3.0, ink(signal));
            }
        }
        None => signals.rows().into_iter().map(point).for_each(|signal| canvas.dot(signal, 1.8, ink(signal))),
    }
    for (index, &atom) in atoms.iter().enumerate() {
        if !are_few {
            canvas.line([0.9 * reach * atom, 0.98 * reach * atom], 1.5, Ink::nth(index));
            continue;
        }
        canvas.line([Vec2::ZERO, 0.55 * reach * atom], 6.5, Ink::Text);
        canvas.line([Vec2::ZERO, 0.55 * reach * atom], 4.0, Ink::nth(index));
        canvas.dot(0.55 * reach * atom, 7.0, Ink::Text);
        canvas.dot(0.55 * reach * atom, 5.5, Ink::nth(index));
    }
}
