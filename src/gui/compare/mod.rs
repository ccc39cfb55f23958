//! The Compare tab: one picture, rebuilt by several coders on the live dictionary.

mod setup;
mod sidebar;
mod viewer;

use egui::{Color32, Rect, RichText, Sense, Ui, UiBuilder, vec2};

pub use self::setup::Setup;
pub use self::sidebar::show as sidebar;
use self::viewer::{Tone, Viewer};
use super::action::Actions;
use super::theme::Palette;
use super::workbench::Workbench;
use super::{numbers, widgets};
use crate::data::Picture;
use crate::experiment::{ERROR_SCALE, Outcome};
use crate::files::error_colour;
use crate::worker::Panes;

#[derive(Default)]
pub struct CompareTab {
    viewer: Viewer,
}

impl CompareTab {
    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, _: &mut Actions) {
        let Some(panes) = &workbench.panes else { return };
        let original = match &panes.original {
            Ok(original) => original,
            Err(error) => return widgets::banner(ui, Palette::of(ui).trouble, &error.to_string(), |_| {}),
        };
        let mut cards = widgets::columns(ui.available_rect_before_wrap(), 1 + panes.outcomes.len());
        let is_settled = workbench.setup.is_settled(Some(panes));
        widgets::card(ui, cards.next().expect("a card for the original"), "original", |ui| {
            self.original(ui, original, panes)
        });
        for (index, (rect, (method, outcome))) in
            cards.zip(panes.methods.iter().zip(&panes.outcomes)).enumerate()
        {
            widgets::card(ui, rect, index, |ui| match outcome {
                Ok(outcome) => self.pane(ui, outcome, panes, is_settled),
                Err(error) => {
                    widgets::header(ui, Some(Palette::of(ui).method(*method)), method.label(), |_| {});
                    ui.colored_label(Palette::of(ui).trouble, widgets::sentence(&error.to_string()));
                }
            });
        }
    }

    fn original(&mut self, ui: &mut Ui, picture: &Picture, panes: &Panes) {
        widgets::header(ui, None, "Original", |ui| {
            drop(ui.weak(format!("{} × {}", picture.width(), picture.height())))
        });
        let [details, above, below] = layout(ui);
        ui.scope_builder(UiBuilder::new().max_rect(details), |ui| widgets::aside(ui, &panes.name));
        self.viewer.show(ui, above, "Original picture", picture, panes.number, Tone::Plain(panes.range));
        ui.scope_builder(UiBuilder::new().max_rect(below.with_min_y(below.top() + 8.0)), |ui| {
            ui.weak("Error, on one scale for all");
            colour_bar(ui);
            egui::Sides::new().show(
                ui,
                |ui| ui.weak("0"),
                |ui| ui.weak(numbers::tick(error_top(panes).into())),
            );
            ui.add_space(10.0);
            ui.weak("Scroll to zoom and drag to pan. All panes move together.");
            if self.viewer.zoom() > 1.0
                && ui.button(format!("Zoomed {:.1}× · show all", self.viewer.zoom())).clicked()
            {
                self.viewer.show_whole();
            }
        });
    }

    fn pane(&mut self, ui: &mut Ui, outcome: &Outcome, panes: &Panes, is_settled: bool) {
        let (palette, name) = (Palette::of(ui), outcome.method.label());
        widgets::header(ui, Some(palette.method(outcome.method)), name, |ui| {
            let psnr = if outcome.quality.psnr.is_finite() {
                format!("{:.1} dB", outcome.quality.psnr)
            } else {
                "exact".to_owned()
            };
            let psnr =
                if is_settled { RichText::new(psnr) } else { RichText::new(format!("≈ {psnr}")).weak() };
            widgets::headline(ui, psnr)
                .on_hover_text("PSNR of the rebuilt picture. It is provisional until every patch is coded.");
        });
        let [details, above, below] = layout(ui);
        ui.scope_builder(UiBuilder::new().max_rect(details), |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let lambda = outcome
                .lambda
                .map_or(String::new(), |lambda| format!(" · λ {}", numbers::figure(lambda.into())));
            widgets::aside(
                ui,
                format!(
                    "SSIM {:.3} · MSE {}",
                    outcome.quality.ssim,
                    numbers::figure(outcome.quality.pixel_mse)
                ),
            );
            widgets::aside(
                ui,
                format!(
                    "{:.1} non-zeros{lambda} · {}",
                    outcome.mean_nonzeros,
                    numbers::duration(outcome.seconds)
                ),
            );
        });
        self.viewer.show(
            ui,
            above,
            &format!("Rebuilt by {name}"),
            &outcome.picture,
            panes.version,
            Tone::Plain(panes.range),
        );
        self.viewer.show(
            ui,
            below,
            &format!("Errors of {name}"),
            &outcome.errors,
            panes.version,
            Tone::Errors(error_top(panes)),
        );
        if let Some(warning) = outcome.warnings.first() {
            ui.scope_builder(UiBuilder::new().max_rect(below.shrink(6.0)), |ui| {
                widgets::banner(ui, palette.penalty, warning, |_| {})
            });
        }
    }
}

fn error_top(panes: &Panes) -> f32 {
    ERROR_SCALE * (panes.range[1] - panes.range[0])
}

/// What is left of a card: two lines of figures, a picture, and its error map.
fn layout(ui: &Ui) -> [Rect; 3] {
    let space = ui.available_rect_before_wrap();
    let (details, rest) = space.with_min_y(space.top() - 6.0).split_top_bottom_at_y(space.top() + 36.0);
    let (above, below) = rest.with_max_y(rest.bottom() - 4.0).split_top_bottom_at_fraction(0.5);
    [details, above.with_max_y(above.bottom() - 3.0), below.with_min_y(below.top() + 3.0)]
}

fn colour_bar(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 10.0), Sense::hover());
    let mut mesh = egui::Mesh::default();
    for stop in 0..=32 {
        let [red, green, blue] = error_colour(stop as f32 / 32.0);
        [0.0, 1.0].into_iter().for_each(|down| {
            mesh.colored_vertex(
                rect.lerp_inside(vec2(stop as f32 / 32.0, down)),
                Color32::from_rgb(red, green, blue),
            )
        });
    }
    (0..64).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    ui.painter().add(mesh);
}
