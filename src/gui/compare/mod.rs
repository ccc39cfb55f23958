//! The Compare tab: one picture, and what several coders make of it.

mod contestant;
mod curves;
mod overlay;
mod setup;
mod side_by_side;
mod sidebar;
mod signal;
mod viewer;

use egui::{Align, Layout, Ui};

use self::contestant::Contestant;
use self::overlay::Overlay;
pub use self::setup::{Edit, Setup};
use self::sidebar::BRUSH;
pub use self::sidebar::show as sidebar;
use self::viewer::{Layer, Tone, Viewer};
use super::action::{Action, Actions};
use super::numbers;
use super::theme::Palette;
use super::widgets::{self, GAP};
use super::workbench::Workbench;
use crate::coding::K;
use crate::data::Picture;
use crate::experiment::Problem;
use crate::worker::Panes;

#[derive(Clone, Copy, PartialEq, Default)]
enum View {
    #[default]
    SideBySide,
    Wipe,
    Flicker,
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Map {
    #[default]
    Errors,
    Nonzeros,
}

/// What every view of the comparison draws from.
struct Scene<'a> {
    panes: &'a Panes,
    problem: &'a Problem,
    contestants: Vec<Contestant<'a>>,
    /// Its width in pixels, when a mask can be painted.
    brush: Option<f32>,
}

impl<'a> Scene<'a> {
    fn is_damaged(&self) -> bool {
        self.problem.sigma.is_some() || self.problem.mask.is_some()
    }

    fn layer(&self, name: String, picture: &'a Picture) -> Layer<'a> {
        Layer {
            name,
            picture,
            holes: None,
            version: self.panes.version,
            tone: Tone::Plain(self.problem.range),
        }
    }

    /// What the coders are given.
    fn given(&self) -> Layer<'a> {
        let name = match (self.problem.sigma, &self.problem.mask) {
            (Some(_), _) => "Noisy",
            (_, Some(_)) => "With holes",
            _ => "Original",
        };
        Layer {
            holes: self.problem.mask.as_ref(),
            version: self.panes.number,
            ..self.layer(name.to_owned(), &self.problem.observed)
        }
    }

    fn describe_damage(&self) -> String {
        let sigma =
            self.problem.sigma.map(|sigma| numbers::figure((255.0 * sigma / self.problem.peak()).into()));
        match (sigma, &self.problem.mask, &self.problem.truth) {
            (Some(sigma), _, None) => format!("σ estimated at {sigma} of 255"),
            (Some(sigma), ..) => format!("σ = {sigma} of 255 added"),
            (_, Some(_), _) => "Missing pixels are in colour".to_owned(),
            _ => String::new(),
        }
    }
}

#[derive(Default)]
pub struct CompareTab {
    view: View,
    map: Map,
    viewer: Viewer,
    overlay: Overlay,
}

impl CompareTab {
    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        let (Some(panes), setup) = (&workbench.panes, &workbench.setup) else { return };
        let problem = match &panes.problem {
            Ok(problem) => problem,
            Err(error) => return widgets::banner(ui, Palette::of(ui).trouble, &error.to_string(), |_| {}),
        };
        let brush = problem.mask.as_ref().map(|_| setup.damage.settings.get(&BRUSH) as f32);
        let scene = Scene {
            panes,
            problem,
            contestants: Contestant::all(panes, setup.is_current(panes), Palette::of(ui)),
            brush,
        };
        let is_signal = problem.observed.height() == 1;
        if !is_signal {
            self.toolbar(ui);
        }
        let mut stage = ui.available_rect_before_wrap();
        if problem.truth.is_some() && (self.view == View::SideBySide || is_signal) {
            let below = stage.with_min_y(stage.bottom() - (0.24 * stage.height()).max(130.0));
            let has_k = setup.equal_sparsity && !scene.is_damaged();
            curves::show(ui, below, &scene, has_k.then(|| workbench.settings().get(&K)));
            stage.max.y = below.top() - GAP;
        }
        if is_signal {
            signal::show(ui, stage, &scene);
        } else if self.view == View::SideBySide {
            let strokes = side_by_side::show(ui, stage, &scene, self.map, &mut self.viewer);
            actions.extend((!strokes.is_empty()).then(|| Action::Compare(Edit::Paint(strokes))));
        } else {
            widgets::card(ui, stage, "overlay", |ui| {
                self.overlay.show(ui, &scene, self.view, &mut self.viewer)
            });
        }
    }

    fn toolbar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let views =
                [(View::SideBySide, "Side by side"), (View::Wipe, "Wipe"), (View::Flicker, "Flicker")];
            self.view = widgets::choose(ui, self.view, &views).unwrap_or(self.view);
            if self.view == View::SideBySide {
                ui.add_space(GAP);
                ui.weak("Map");
                self.map =
                    widgets::choose(ui, self.map, &[(Map::Errors, "Errors"), (Map::Nonzeros, "Non-zeros")])
                        .unwrap_or(self.map);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if self.viewer.zoom() > 1.0
                    && ui.button(format!("Zoomed {:.1}× · show all", self.viewer.zoom())).clicked()
                {
                    self.viewer.show_whole();
                }
            });
        });
        ui.add_space(GAP - ui.spacing().item_spacing.y);
    }
}
