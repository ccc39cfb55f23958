//! The curves of a run.

use egui::{Context, Rect, Ui};

use crate::export::Export;
use crate::figures::Plot;
use crate::gui::chart::View;
use crate::gui::tune::pin_ink;
use crate::gui::tune::pins::Pins;
use crate::gui::{chart, widgets};
use crate::jobs::Descent;
use crate::learning::Start;
use crate::numbers;
use crate::reports::Curves;

/// The least height at which a plot is readable, in points.
const LEAST_HEIGHT: f32 = 128.0;

/// The plots of the Train tab, in the order in which they are stacked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
enum Kind {
    Recovery,
    HeldOut,
    Descent,
    Objective,
    Sparsity,
    Optimality,
}

/// The data of the plots: the live run's curves, the baselines and the pinned runs.
pub struct Sources<'a> {
    pub curves: Curves<'a>,
    /// The whole run, for a plot whose steps the user has zoomed. `curves` would soon move on past them.
    pub whole: Curves<'a>,
    pub context: &'a Context,
    pub baselines: &'a [(Start, f64)],
    pub pins: &'a Pins,
    pub descent: Option<&'a Descent>,
}

impl Sources<'_> {
    /// Builds one plot, with the pinned runs overlaid. `counts` is whether the optimality plot shows the number
    /// of KKT violations, and not the largest one.
    fn plot(&self, kind: Kind, counts: bool) -> Plot {
        let of = |curves: &Curves<'_>, baselines| match kind {
            Kind::Recovery => curves.recovery(),
            Kind::Descent => Plot { title: "The coder's steps".to_owned(), ..Plot::default() },
            Kind::Objective => curves.objective(),
            Kind::Sparsity => curves.sparsity(),
            Kind::Optimality => curves.optimality(counts),
            Kind::HeldOut => curves.held_out_error(baselines),
        };
        if let Some(descent) = self.descent.filter(|_| kind == Kind::Descent) {
            return descent.plot();
        }
        let mut plot = of(&self.curves, self.baselines);
        if View::of(self.context, &plot).limits[0].is_some() {
            plot = of(&self.whole, self.baselines);
        }
        for (index, pin) in self.pins.all.iter().enumerate() {
            let Some(pinned) = Curves::of(&pin.record.past.history).map(|curves| of(&curves, &[])) else {
                continue;
            };
            // L1 and L0 methods measure optimality differently, so a pinned run of the other kind is left off
            // that plot.
            let main = if kind == Kind::Optimality {
                pinned.curves.last().filter(|_| pinned.title == plot.title)
            } else {
                pinned.curves.first()
            };
            if let Some(curve) = main {
                plot.overlay(curve, &pin.name, pin_ink(index));
            }
        }
        plot
    }

    pub fn exports(&self, counts: bool) -> impl Iterator<Item = Export> {
        use Kind::*;
        let kinds = [
            (Objective, "objective"),
            (Sparsity, "sparsity"),
            (Optimality, "optimality"),
            (HeldOut, "held-out-error"),
            (Descent, "descent"),
            (Recovery, "recovery"),
        ];
        let plots = kinds.into_iter().map(move |(kind, name)| (name, self.plot(kind, counts)));
        plots
            .filter(|(_, plot)| !plot.curves.is_empty())
            .map(|(name, plot)| Export::Plot(name.to_owned(), plot))
    }
}

/// Draws as many plots as `rect` has room for. If `has_descent`, a coder whose sparsity is fixed gets the plot of its
/// steps in place of that flat line.
pub fn show(ui: &mut Ui, rect: Rect, sources: &Sources<'_>, has_descent: bool, counts: &mut bool) {
    use Kind::*;
    let Sources { curves, baselines, .. } = sources;
    // The plots are listed by importance, and the last are left out if there is no room for all.
    let mut kinds = Vec::from_iter(curves.now.recovery.map(|_| Recovery));
    kinds.extend(match (has_descent, baselines.is_empty()) {
        (true, _) => [HeldOut, Descent, Objective, Optimality],
        (false, true) => [Objective, Sparsity, HeldOut, Optimality],
        (false, false) => [HeldOut, Objective, Sparsity, Optimality],
    });
    kinds.truncate(((rect.height() + widgets::GAP) / (LEAST_HEIGHT + widgets::GAP)) as usize);
    kinds.sort();
    for (index, (rect, &kind)) in widgets::rows(rect, kinds.len().max(1)).zip(&kinds).enumerate() {
        let mut plot = sources.plot(kind, *counts);
        // The plots of the run have the same marks, so they are labelled only where they have something new to say.
        if index > 0 && kind != Descent && (kind != Sparsity || !curves.now.method.is_l1()) {
            for (_, label) in &mut plot.marks {
                label.clear();
            }
        }
        widgets::card(ui, rect, kind, |ui| {
            chart::titled(ui, &plot, |ui| heading(ui, kind, &plot, sources, counts));
        });
    }
}

fn heading(ui: &mut Ui, kind: Kind, plot: &Plot, sources: &Sources<'_>, counts: &mut bool) {
    let now = sources.curves.now;
    let (headline, meaning) = match (kind, now.recovery, now.held_out_mse) {
        (Kind::Optimality, ..) if now.method.is_l1() => return kkt_violations(ui, plot, counts),
        (Kind::Optimality, ..) => (
            format!("{:.1}%", 100.0 * now.swap_gain.unwrap_or_default()),
            "of the error; 0 for optimal codes",
        ),
        (Kind::Descent, ..) => {
            let [error, others] =
                sources.descent.map_or([String::new(), "Coding…".to_owned()], Descent::summary);
            widgets::headline(ui, error)
                .on_hover_text("The mean error at the end, on the atoms of a moment ago");
            widgets::aside(ui, others);
            return;
        }
        (Kind::Objective, ..) if !now.method.is_l1() => {
            widgets::headline(ui, numbers::figure(now.score.objective()));
            widgets::aside(ui, format!("½‖x − Dz‖², with {:.1} non-zeros", now.score.mean_nonzeros()));
            return;
        }
        (Kind::Recovery, Some(score), _) => (
            format!("{} of {}", score.found, score.planted),
            "Planted atoms matched at a cosine of 0.99 or more",
        ),
        (Kind::Objective, ..) => {
            (numbers::figure(now.score.objective()), "The mean over a fixed sample of the training signals")
        }
        (Kind::Sparsity, ..) => (format!("{:.1}", now.score.mean_nonzeros()), plot.axes[1].name.as_str()),
        (Kind::HeldOut, _, Some(error)) => (numbers::figure(error), "mean ‖x − Dz‖², never trained on"),
        _ => {
            widgets::aside(ui, "nothing is held out");
            return;
        }
    };
    widgets::headline(ui, headline).on_hover_text(meaning);
    if plot.legend().is_empty() {
        widgets::aside(ui, meaning);
    }
}

/// Draws the heading of the plot of KKT violations, with the menu that chooses what it shows.
fn kkt_violations(ui: &mut Ui, plot: &Plot, counts: &mut bool) {
    let left = plot
        .curves
        .iter()
        .find(|curve| curve.name == "after")
        .and_then(|after| after.points.last())
        .map_or(0.0, |[_, size]| *size);
    widgets::headline(ui, numbers::figure(left)).on_hover_text(
        "The KKT violation that remains after coding. The curve called before is measured at the encoder's guess for FASE, and at the zero code for other methods.",
    );
    ui.spacing_mut().button_padding = egui::vec2(6.0, 2.0);
    ui.menu_button(if *counts { "how many ▾" } else { "largest ▾" }, |ui| {
        ui.selectable_value(counts, false, "The largest violation");
        ui.selectable_value(counts, true, "Violations above the tolerance, per signal");
    });
}
