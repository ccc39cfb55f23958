//! The Compare tab, in which several coders reconstruct, denoise or inpaint the same image.

mod overlay;
mod side_by_side;
mod sidebar;
mod signal;
mod state;
mod summary;
mod viewer;

use std::ops::Range;
use std::sync::Arc;

use egui::{Align, Layout, Rect, RichText, Ui};
use serde::{Deserialize, Serialize};

use self::overlay::Overlay;
pub use self::sidebar::{dictionary as dictionary_menu, images_menu, show as sidebar};
pub use self::state::{CompareState, Edit, own_images};
use self::summary::PaneSummary;
use self::viewer::{ColourScale, Layer, Viewer};
use super::action::{Action, Actions};
use super::chart;
use super::theme::Palette;
use super::widgets::{self, GAP};
use super::workbench::{Tab, Workbench};
use crate::coding::K;
use crate::data::{BRUSH, Image, Region};
use crate::export::Export;
use crate::jobs::{Problem, SignalLocation};
use crate::numbers;
use crate::reports::Compared;
use crate::worker::Panes;

/// How the results are arranged.
#[derive(Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
enum View {
    #[default]
    SideBySide,
    Wipe,
    Flicker,
}

/// What the heat map under each result shows.
#[derive(Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
enum MapKind {
    #[default]
    Errors,
    Nonzeros,
}

/// The data that every view of the comparison draws, gathered once in each frame.
struct ViewData<'a> {
    panes: &'a Panes,
    problem: &'a Problem,
    summaries: Vec<PaneSummary<'a>>,
    /// The results of the panes that have one, in the form that plots and exports take.
    compared: Compared,
    /// The width of the brush in pixels, or `None` if the task has no mask to paint.
    brush: Option<f32>,
}

impl<'a> ViewData<'a> {
    fn of(workbench: &'a Workbench) -> Option<Self> {
        let panes = workbench.panes.as_ref()?;
        let compare_state = &workbench.compare_state;
        let problem = panes.problem.as_ref().ok()?;
        let summaries = PaneSummary::all(panes, compare_state.is_current(panes));
        let results = summaries
            .iter()
            .filter_map(|one| Some((one.pane.label.clone(), one.pane.outcome.clone().ok()??)));
        let compared = Compared {
            name: problem.part.map_or(panes.name.clone(), |_| format!("Middle of {}", panes.name)),
            problem: Arc::clone(problem),
            results: results.collect(),
        };
        let brush = problem.mask.as_ref().map(|_| compare_state.damage.settings.get(&BRUSH) as f32);
        Some(Self { panes, problem, summaries, compared, brush })
    }

    fn layer(&self, name: String, image: &'a Image) -> Layer<'a> {
        Layer {
            name,
            image,
            holes: None,
            version: self.panes.version,
            colour_scale: ColourScale::Plain(self.problem.levels),
        }
    }

    /// Returns the image that the coders are given, with its noise or its missing pixels.
    fn given(&self) -> Layer<'a> {
        Layer {
            holes: self.problem.mask.as_ref(),
            version: self.panes.number,
            ..self.layer(self.problem.name().to_owned(), &self.problem.observed)
        }
    }

    fn describe_damage(&self) -> String {
        let sigma =
            self.problem.sigma.map(|sigma| numbers::figure((255.0 * sigma / self.problem.peak()).into()));
        match (sigma, &self.problem.mask, &self.problem.truth) {
            (Some(sigma), _, None) if self.problem.photon_gain().is_some() => {
                format!("Photon noise, σ about {sigma} of 255")
            }
            (Some(sigma), _, None) => format!("σ estimated at {sigma} of 255"),
            (Some(sigma), ..) => format!("σ = {sigma} of 255 added"),
            (_, Some(_), _) => "Missing pixels are in colour".to_owned(),
            _ => String::new(),
        }
    }

    /// Returns the image's name, with the number of outliers that were excluded from it if there are any.
    fn describe_image(&self) -> String {
        let name = &self.compared.name;
        match self.problem.outliers() {
            0 => name.clone(),
            count => format!("{name} · outliers set aside: {}", numbers::count(count)),
        }
    }
}

/// The view of the Compare tab: how the results are arranged and zoomed. None of it affects the results.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareTab {
    view: View,
    map: MapKind,
    /// Whether the curves below the images are left out, which makes the images larger.
    hides_curves: bool,
    viewer: Viewer,
    overlay: Overlay,
    /// The samples of a long signal that are in view.
    span: Option<Range<usize>>,
    /// Whether the plot of a long signal has been given `span`, which may have come from a scene.
    #[serde(skip)]
    is_zoom_known: bool,
}

impl CompareTab {
    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        if let Some(Err(error)) = workbench.panes.as_ref().map(|panes| &panes.problem) {
            return widgets::banner(ui, Palette::of(ui).error, &error.to_string(), |_| {});
        }
        let Some(data @ ViewData { problem, .. }) = ViewData::of(workbench) else { return };
        let is_signal = problem.observed.height() == 1;
        if !is_signal {
            self.toolbar(ui);
        }
        if problem.truth.is_some() {
            verdict(ui, &data);
        }
        let mut stage = ui.available_rect_before_wrap();
        if problem.truth.is_some()
            && workbench.tab != Tab::Lessons
            && ((self.view == View::SideBySide && !self.hides_curves) || is_signal)
        {
            let below = stage.with_min_y(stage.bottom() - (0.26 * stage.height()).max(150.0));
            let has_k = workbench.compare_state.equal_sparsity
                && !workbench.compare_state.means_only
                && !data.problem.is_damaged();
            curves(ui, below, &data, has_k.then(|| workbench.settings().get(&K)));
            stage.max.y = below.top() - GAP;
        }
        if is_signal {
            signal::show(ui, stage, &data, &mut self.span, &mut self.is_zoom_known);
        } else if self.view == View::SideBySide {
            let mut strokes = side_by_side::show(ui, stage, &data, self.map, &mut self.viewer);
            if let Some(part) = problem.part {
                strokes.iter_mut().for_each(|stroke| *stroke = part.stroke_in_whole(*stroke));
            }
            actions.extend((!strokes.is_empty()).then(|| Action::Compare(Edit::Paint(strokes))));
        } else {
            widgets::card(ui, stage, "overlay", |ui| {
                self.overlay.show(ui, &data, self.view, &mut self.viewer)
            });
        }
        if workbench.in_view.get() != self.viewer.in_view {
            actions.push(Action::LookAt(self.viewer.in_view));
        }
        let picked = self
            .viewer
            .picked
            .take()
            .map(|point| problem.part.map_or(point, |part| part.point_in_whole(point)));
        actions.extend(picked.map(SignalLocation::Point).map(Action::Follow));
    }

    pub fn exports(&self, workbench: &Workbench) -> Vec<Export> {
        let Some(ViewData { mut compared, summaries, .. }) =
            ViewData::of(workbench).filter(|data| !data.compared.results.is_empty())
        else {
            return Vec::new();
        };
        let length = compared.problem.observed.width();
        let span = self.span.clone().filter(|span| compared.is_of_signal() && span.end <= length);
        let region = match &span {
            Some(span) if *span != (0..Compared::SAMPLES_IN_VIEW) => Region {
                from: [span.start as f32 / length as f32, 0.0],
                to: [span.end as f32 / length as f32, 1.0],
            },
            _ if compared.is_of_signal() => Region::WHOLE,
            _ => self.viewer.in_view,
        };
        let in_view = span.map(|span| Export::Plot("in-view".to_owned(), compared.overlaid(span)));
        if !summaries.iter().all(|summary| summary.is_final) {
            compared.name += " (provisional)";
        }
        let mut exports = vec![Export::Comparison(compared.clone(), region)];
        exports.extend((0..compared.results.len()).map(|index| Export::Result(compared.clone(), index)));
        if compared.problem.truth.is_some() {
            exports.push(Export::Plot("error-by-nonzeros".to_owned(), compared.error_by_nonzeros()));
            exports.push(Export::Plot("error-by-time".to_owned(), compared.error_by_time()));
        }
        exports.extend(in_view);
        exports
    }

    /// Returns the exports of each pane's codes. There are none until the panes are final, since a draft has other codes.
    pub fn codes(workbench: &Workbench) -> Vec<Export> {
        let compared = ViewData::of(workbench)
            .filter(|data| data.summaries.iter().all(|summary| summary.is_final))
            .map(|data| data.compared);
        let each = |compared: Compared| {
            (0..compared.results.len()).map(move |index| Export::ResultCodes(compared.clone(), index))
        };
        compared.into_iter().flat_map(each).collect()
    }

    fn toolbar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let views =
                [(View::SideBySide, "Side by side"), (View::Wipe, "Wipe"), (View::Flicker, "Flicker")];
            self.view = widgets::choose(ui, self.view, &views).unwrap_or(self.view);
            if self.view == View::SideBySide {
                ui.add_space(GAP);
                ui.weak("Map");
                self.map = widgets::choose(
                    ui,
                    self.map,
                    &[(MapKind::Errors, "Errors"), (MapKind::Nonzeros, "Non-zeros")],
                )
                .unwrap_or(self.map);
                ui.add_space(GAP);
                let mut shows_curves = !self.hides_curves;
                self.hides_curves ^= ui.checkbox(&mut shows_curves, "Curves").changed();
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if self.viewer.zoom() > 1.0
                    && ui.button(format!("Zoomed {:.1}× · show all", self.viewer.zoom())).clicked()
                {
                    self.viewer.show_whole();
                }
            });
        });
    }
}

/// Writes the sentence that weighs two of the coders. It is grey until every patch has been coded.
fn verdict(ui: &mut Ui, data: &ViewData<'_>) {
    let text = RichText::new(data.compared.verdict().unwrap_or_else(|| " ".to_owned())).size(14.0);
    ui.label(if data.summaries.iter().all(|summary| summary.is_final) { text } else { text.weak() });
    ui.add_space(2.0);
}

/// Plots each coder's error against its number of non-zeros, and against its time.
fn curves(ui: &mut Ui, rect: Rect, data: &ViewData<'_>, k: Option<usize>) {
    let mut by_nonzeros = data.compared.error_by_nonzeros();
    let codes_per_patch = data.compared.results.first().map_or(1, |(_, outcome)| outcome.codes_per_patch());
    by_nonzeros.marks.extend(k.map(|k| ((k * codes_per_patch) as f64, String::new())));
    let plots = [
        (
            by_nonzeros,
            "The MSE of a sample of single patches, before overlapping patches are averaged. For inpainting, only the missing pixels count",
        ),
        (
            data.compared.error_by_time(),
            "The MSE of the whole image, as more and more overlapping patches are coded",
        ),
    ];
    widgets::columns(rect, 2)
        .zip(plots)
        .for_each(|(rect, (plot, meaning))| chart::card(ui, rect, &plot, meaning));
}
