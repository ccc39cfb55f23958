//! The four curves of a run.

use egui::{Rect, Ui};

use crate::experiment::Curves;
use crate::files::figure::Plot;
use crate::gui::{chart, widgets};
use crate::numbers;

/// `counts` is whether the violations are counted, rather than the largest shown.
pub fn show(ui: &mut Ui, rect: Rect, curves: &Curves<'_>, counts: &mut bool) {
    let (now, mut plots) = (
        curves.now,
        [curves.objective(), curves.sparsity(), curves.optimality(*counts), curves.held_out_error()],
    );
    // The first plot's labels serve for all four.
    plots[1..].iter_mut().flat_map(|plot| &mut plot.marks).for_each(|(_, label)| label.clear());
    for (index, (rect, plot)) in widgets::rows(rect, 4).zip(&plots).enumerate() {
        widgets::card(ui, rect, index, |ui| {
            widgets::header(ui, None, &plot.title, |ui| match (index, now.held_out_mse) {
                (0, _) => {
                    widgets::headline(ui, numbers::figure(now.score.objective()))
                        .on_hover_text("The mean over a fixed sample of the training signals");
                    chart::legend(ui, plot);
                }
                (1, _) => {
                    widgets::headline(ui, format!("{:.1}", now.score.mean_nonzeros()));
                    widgets::aside(ui, &plot.axes[1].name);
                }
                (2, _) => optimality(ui, plot, now.method.is_l1().then_some(&mut *counts)),
                (_, Some(error)) => {
                    widgets::headline(ui, numbers::figure(error));
                    widgets::aside(ui, "mean ‖x − Dz‖², never trained on");
                }
                (_, None) => drop(widgets::aside(ui, "nothing is held out")),
            });
            chart::show(ui, plot);
        });
    }
}

/// Only an L1 method has violations to count.
fn optimality(ui: &mut Ui, plot: &Plot, counts: Option<&mut bool>) {
    let left = plot.curves.last().and_then(|after| after.points.last()).map_or(0.0, |[_, size]| *size);
    let headline = widgets::headline(ui, numbers::figure(left));
    let Some(counts) = counts else {
        headline.on_hover_text("A fixed-k code has no KKT conditions. This is near zero when it is the least-squares fit on its atoms.");
        return drop(widgets::aside(ui, "largest"));
    };
    headline.on_hover_text(
        "What the coder leaves. Before is at the encoder's guess for FASE, and otherwise at zero.",
    );
    ui.spacing_mut().button_padding = egui::vec2(6.0, 2.0);
    ui.menu_button(if *counts { "how many ▾" } else { "largest ▾" }, |ui| {
        ui.selectable_value(counts, false, "The largest violation");
        ui.selectable_value(counts, true, "How many a signal are above the tolerance");
    });
    chart::legend(ui, plot);
}
