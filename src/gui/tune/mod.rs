//! The Tune tab: sweeps and searches, and the runs that have been pinned.

mod heat;
pub mod pins;
mod runs;
mod sidebar;
mod state;
mod values;

use std::sync::Arc;

use egui::{Rect, Ui};

use self::runs::RunsView;
pub use self::runs::ink as pin_ink;
pub use self::sidebar::show as sidebar;
pub use self::state::{Activity, Edit, TuneState};
use super::action::{Action, Actions};
use super::chart;
use super::sheet::Sheet;
use super::theme::Palette;
use super::widgets::{self, GAP};
use super::workbench::Workbench;
use crate::catalogue;
use crate::data::{PatchShape, SEED};
use crate::export::Export;
use crate::figures::{HeatMap, Plot};
use crate::jobs::{Group, Results};
use crate::numbers::{duration, figure};

/// The plots of a sweep, cached so that they are rebuilt only when new results arrive.
struct Figures {
    results: Arc<Results>,
    map: HeatMap,
    curves: Vec<(String, Plot)>,
    trade_offs: Vec<Plot>,
    /// The points that are framed as the best.
    best: Vec<usize>,
}

/// The view of the Tune tab.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct TuneTab {
    runs: RunsView,
    #[serde(skip)]
    figures: Option<Figures>,
    /// The atoms that the detail card shows, with the number of the sweep's run that learned them.
    #[serde(skip)]
    sheet: Option<(usize, Sheet)>,
}

impl TuneTab {
    pub fn exports(workbench: &Workbench) -> Vec<Export> {
        match &workbench.tune_state.results {
            _ if workbench.tune_state.shows_runs => vec![Export::Table("runs", workbench.pins.table().1)],
            Some(results) => [vec![Export::Table("results", results.table())], results.figures()].concat(),
            None => Vec::new(),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        let tune_state = &workbench.tune_state;
        if let Some(found) = &tune_state.found {
            widgets::banner(ui, Palette::of(ui).accent, &format!("{}.", found.summary), |ui| {
                let is_dismissed = ui.button("Dismiss").clicked();
                let is_used = widgets::toggle(ui, true, "Use it").clicked();
                actions.extend((is_dismissed || is_used).then_some(Action::Tune(Edit::DismissFound)));
                actions.extend(is_used.then(|| Action::Adopt(found.settings.clone())));
            });
        }
        if tune_state.shows_runs {
            return self.runs.show(ui, &workbench.pins, actions);
        }
        let whole = ui.available_rect_before_wrap();
        let Some(results) = &tune_state.results else {
            let words = match tune_state.activity {
                Activity::Idle | Activity::Searching => {
                    "Choose one or two settings on the left, and press Start. Every result is scored on held-out signals."
                }
                Activity::Sweeping | Activity::Watching => "The first results are on their way…",
            };
            return widgets::card(ui, whole, "empty", |ui| {
                ui.centered_and_justified(|ui| ui.weak(words));
            });
        };
        if self.figures.take_if(|figures| !Arc::ptr_eq(&figures.results, results)).is_some() {
            self.sheet = None;
        }
        let figures = self.figures.get_or_insert_with(|| Figures {
            results: Arc::clone(results),
            map: results.heat_map(),
            curves: results.curves(),
            trade_offs: trade_offs(results),
            best: results.best_at_equal_cost(),
        });
        let (above, below) = whole.split_top_bottom_at_fraction(0.66);
        for (rect, plot) in widgets::columns(below.with_min_y(below.top() + GAP), figures.trade_offs.len())
            .zip(&figures.trade_offs)
        {
            chart::card(
                ui,
                rect,
                plot,
                "The best trade-offs are the Pareto front: the settings that no other setting beats on both axes",
            );
        }
        let (mut map, mut detail) =
            above.split_left_right_at_x(above.right() - (0.3 * above.width()).min(above.height() - 90.0));
        if !figures.curves.is_empty() {
            let curves = above.with_max_y(
                above.bottom()
                    - (130.0 + 26.0 * figures.map.axes[1].1.len() as f32).min(0.5 * above.height()),
            );
            let curves = if figures.curves.len() > 2 { curves } else { curves.with_max_x(map.right() - GAP) };
            for (rect, (name, plot)) in widgets::columns(curves, figures.curves.len()).zip(&figures.curves) {
                widgets::card(ui, rect, name, |ui| chart::titled(ui, plot, |_| {}));
            }
            map.min.y = curves.bottom() + GAP;
            detail.min.y = if figures.curves.len() > 2 { map.top() } else { detail.top() };
        }
        let groups = results.groups();
        let first_shown = figures.best.first().copied().or(groups.first().map(|group| group.point));
        let pointed = widgets::card(ui, map.with_max_x(map.right() - GAP), "heat", |ui| {
            let trade_offs: Vec<_> =
                results.grid.cost_settings().iter().map(|spec| spec.short_name()).collect();
            let framed = match (figures.best.is_empty(), trade_offs.is_empty()) {
                (false, true) => " · the best is framed".to_owned(),
                (false, false) => format!(" · the best at each {} is framed", trade_offs.join(" and ")),
                (true, _) if groups.iter().filter(|group| group.failure().is_none()).count() > 1 => {
                    " · a trade-off, so none is best".to_owned()
                }
                (true, _) => String::new(),
            };
            let hint = format!(
                "{} of {} runs{framed} · click a cell to adopt it",
                results.cells.len(),
                results.grid.runs()
            );
            widgets::header(ui, None, &figures.map.title, |ui| {
                widgets::aside(ui, hint);
            });
            heat::show(ui, &figures.map, &figures.best, |point| results.grid.label(point))
        });
        if let Some(group) =
            groups.iter().find(|group| Some(group.point) == pointed.map(|(point, _)| point).or(first_shown))
        {
            self.detail(ui, detail, results, group);
            if pointed.is_some_and(|(_, is_clicked)| is_clicked) && group.failure().is_none() {
                // A sweep that only re-codes says nothing about training, so only its coding settings are
                // adopted. The others could restart the run and lose the dictionary.
                let adopted = if results.grid.recoded.is_some() {
                    catalogue::coding()
                } else {
                    catalogue::all().into_iter().filter(|spec| **spec != SEED.spec).collect()
                };
                actions.push(Action::Adopt(results.grid.settings_of(group.point).only(&adopted)));
            }
        }
    }

    /// Draws the scores and the atoms of one point of the grid.
    fn detail(&mut self, ui: &mut Ui, rect: Rect, results: &Results, group: &Group<'_>) {
        widgets::card(ui, rect, "detail", |ui| {
            widgets::header(ui, None, &widgets::shortened(&results.grid.label(group.point), 36), |_| {});
            let cell = group.failure().unwrap_or(group.cells[0]);
            if group.failure().is_none() {
                let nonzeros = group.mean(|cell| cell.mean_nonzeros);
                let seconds = group.mean(|cell| cell.seconds);
                ui.weak(format!(
                    "error {} · {nonzeros:.1} non-zeros · {}",
                    figure(group.error()),
                    duration(seconds)
                ));
            }
            if !cell.reason.is_empty() {
                ui.colored_label(Palette::of(ui).error, widgets::sentence(&cell.reason));
            }
            // In a sweep that only re-codes, all the runs share one dictionary.
            let shared = results.atoms.as_deref().filter(|_| group.failure().is_none());
            if let Some(atoms) = cell.atoms.as_deref().or(shared).map(|atoms| atoms.view()) {
                self.sheet.take_if(|(run, _)| *run != cell.run);
                let layout = results
                    .layout
                    .filter(|shape| shape.length() == atoms.ncols())
                    .or(PatchShape::of_rows(atoms));
                let (_, sheet) =
                    self.sheet.get_or_insert_with(|| (cell.run, Sheet::of(ui.ctx(), atoms.rows(), layout)));
                sheet.paint_all(ui, ui.available_rect_before_wrap(), atoms);
            }
        });
    }
}

/// Returns the plots of the trade-offs. That against sparsity is left out if all the codes are equally sparse.
fn trade_offs(results: &Results) -> Vec<Plot> {
    let [by_sparsity, by_time] = results.trade_offs();
    let nonzeros = by_sparsity.curves.iter().flat_map(|curve| &curve.points).map(|[x, _]| *x);
    let (fewest, most) = nonzeros.fold((f64::MAX, 0.0_f64), |(fewest, most), x| (fewest.min(x), most.max(x)));
    (most > 1.05 * fewest).then_some(by_sparsity).into_iter().chain([by_time]).collect()
}
