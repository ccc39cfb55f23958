//! The help that F1 opens: a glossary, the keys, and what the pointer does.

use egui::{Grid, Key, Label, RichText, ScrollArea, Ui};

use super::command::Command;
use super::theme::{self, BODY};
use super::widgets;

const GLOSSARY: [(&str, &str); 18] = [
    (
        "Signal, x",
        "One thing to be coded: a patch of an image, a window of a recording, or a row of a table.",
    ),
    ("Atom", "A basic shape. A signal is rebuilt as a weighted sum of a few atoms."),
    ("Dictionary, D", "All the atoms. Training moves them so that they rebuild the signals better."),
    ("Code, z", "A signal's weights on the atoms, so that x ≈ Dz. It is sparse if most are zero."),
    ("Held-out error", "The mean of ‖x − Dz‖² over signals that training never sees."),
    ("Objective", "What the coder minimises: half the squared error, plus any penalty."),
    (
        "L1 coding, λ",
        "The lasso. It adds λ times the sum of the weights' sizes, so a larger λ gives fewer non-zeros.",
    ),
    ("L0 coding, k", "Coding with at most k non-zeros, and no penalty."),
    ("FASE, α", "The lasso, with the code pulled by α towards the guess of a learned encoder."),
    (
        "SMO",
        "Sequential minimal optimisation. It solves the lasso by correcting one weight at a time, the worst first.",
    ),
    (
        "KKT violation",
        "How far a weight is from the Karush–Kuhn–Tucker conditions, which the lasso's solution meets.",
    ),
    (
        "FSA, η, μ, N",
        "Feature selection with annealing. It takes N gradient steps of size η, and drops the weakest atoms until k are left. A larger μ drops them sooner.",
    ),
    ("LARS", "Least angle regression. It follows the lasso as λ falls, and stops at k atoms."),
    ("OMP", "Orthogonal matching pursuit. It adds the atom most like the residual, k times."),
    ("Shrinkage", "A penalty leaves the weights smaller than those that would fit best."),
    ("Refit", "Least squares on the atoms that were chosen. It undoes shrinkage."),
    ("Coherence", "The largest absolute cosine between two atoms. At 1, two are the same."),
    ("PSNR", "Peak signal-to-noise ratio, in decibels. Each 3 dB halves the squared error."),
];

const POINTER: [(&str, &str); 6] = [
    ("Scroll", "Zoom a plot or an image. Over an axis's labels, zoom only that axis"),
    ("Drag", "Pan"),
    ("Double-click", "Undo the zoom"),
    ("Hover", "Read a plot's values, and show its buttons for log axes"),
    ("Click a legend", "Hide or show a curve"),
    ("Click a value", "Type a number, or auto"),
];

/// Draws the help, and returns whether it has closed.
pub fn show(ui: &Ui) -> bool {
    let room = ui.ctx().content_rect().size() * 0.9;
    let modal = widgets::modal(ui, "help").show(ui.ctx(), |ui| {
        ui.set_width(room.x.min(1080.0));
        widgets::header(ui, None, "Help", |ui| {
            if ui.button("Close").clicked() || ui.input(|input| input.key_pressed(Key::F1)) {
                ui.close();
            }
        });
        let (width, height) = (ui.available_width(), (room.y - 50.0).max(1.0));
        ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                ui.spacing_mut().interact_size.y = 16.0;
                column(ui, 0.68 * width, |ui| {
                    table(ui, "Glossary", GLOSSARY.map(|(term, meaning)| (term.to_owned(), meaning)));
                    table(ui, "Pointer", POINTER.map(|(gesture, effect)| (gesture.to_owned(), effect)));
                });
                column(ui, 0.3 * width, |ui| {
                    let others = [("1 to 6", "The tabs"), ("Ctrl+Plus, Minus", "Larger or smaller type")];
                    let keys = Command::keys(ui.ctx())
                        .into_iter()
                        .chain(others.map(|(key, effect)| (key.to_owned(), effect)));
                    table(ui, "Keys", keys);
                });
            });
        });
    });
    modal.should_close()
}

fn column(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    ui.vertical(|ui| {
        ui.set_width(width);
        contents(ui);
    });
}

fn table(ui: &mut Ui, title: &str, rows: impl IntoIterator<Item = (String, &'static str)>) {
    widgets::section(ui, title);
    Grid::new(title).num_columns(2).min_col_width(104.0).spacing([10.0, 3.0]).show(ui, |ui| {
        for (term, meaning) in rows {
            ui.with_layout(egui::Layout::top_down(egui::Align::Min), |ui| {
                ui.add(Label::new(RichText::new(term).font(theme::strong(BODY))).extend());
            });
            ui.add(Label::new(meaning).wrap());
            ui.end_row();
        }
    });
}
