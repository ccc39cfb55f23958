//! The side-by-side view: a card for the input image, and a card for each coder with its result and a heat map.

use egui::{Rect, Sense, Ui, UiBuilder, vec2};

use super::viewer::{ColourScale, Layer, Viewer};
use super::{MapKind, ViewData};
use crate::data::Stroke;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::numbers;
use crate::settings::Value;

/// Draws the cards, and returns any strokes that the user has just painted on the mask.
pub fn show(ui: &mut Ui, rect: Rect, data: &ViewData<'_>, map: MapKind, viewer: &mut Viewer) -> Vec<Stroke> {
    let top = match map {
        MapKind::Errors => data.compared.largest_error(),
        MapKind::Nonzeros => {
            let most = data
                .summaries
                .iter()
                .filter_map(|summary| summary.outcome())
                .map(|outcome| outcome.mean_nonzeros);
            ((1.9 * most.fold(2.0, f64::max)) as usize).next_power_of_two() as f32
        }
    };
    let mut cards = widgets::columns(rect, 1 + data.summaries.len());
    let strokes = widgets::card(ui, cards.next().expect("a card for what is given"), "given", |ui| {
        given(ui, data, map, top, viewer)
    });
    for (index, (rect, summary)) in cards.zip(&data.summaries).enumerate() {
        widgets::card(ui, rect, index, |ui| {
            let [above, below] = places(ui);
            summary.figures(ui);
            let Some(outcome) = summary.outcome() else { return };
            viewer.show(ui, above, &data.layer(format!("Result of {}", summary.name()), &outcome.picture));
            let (what, image) = if map == MapKind::Errors {
                ("Errors", &outcome.errors)
            } else {
                ("Non-zeros", &outcome.nonzero_map)
            };
            viewer.show(
                ui,
                below,
                &Layer {
                    colour_scale: ColourScale::Heat(top),
                    ..data.layer(format!("{what} of {}", summary.name()), image)
                },
            );
            if let Some(warning) = outcome.warnings.first() {
                let colour = Palette::of(ui).penalty;
                ui.scope_builder(UiBuilder::new().max_rect(below.shrink(6.0)), |ui| {
                    widgets::banner(ui, colour, warning, |_| {})
                });
            }
        });
    }
    strokes
}

/// Returns the rectangles for a card's image and for its heat map, below its four lines of text.
fn places(ui: &Ui) -> [Rect; 2] {
    let space = ui.max_rect();
    let (above, below) = space
        .with_min_y(space.top() + 84.0)
        .with_max_y(space.bottom() - 4.0)
        .split_top_bottom_at_fraction(0.5);
    [above.with_max_y(above.bottom() - 3.0), below.with_min_y(below.top() + 3.0)]
}

fn given(ui: &mut Ui, data: &ViewData<'_>, map: MapKind, top: f32, viewer: &mut Viewer) -> Vec<Stroke> {
    let [above, below] = places(ui);
    let layer = data.given();
    widgets::header(ui, None, &layer.name, |ui| {
        if let Some(psnr) = data.problem.noisy_psnr {
            widgets::headline(ui, numbers::decibels(psnr))
                .on_hover_text("The PSNR of the noisy image, which the coders should beat");
        }
    });
    ui.scope(|ui| {
        ui.add_space(-7.0);
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.add(egui::Label::new(data.describe_image()).truncate());
        widgets::aside(ui, format!("{} × {}", layer.image.width(), layer.image.height()));
        widgets::aside(ui, data.describe_damage());
    });
    let strokes = match data.brush {
        Some(width) => viewer.paint_on(ui, above, &layer, width),
        None => {
            viewer.show(ui, above, &layer);
            Vec::new()
        }
    };
    ui.scope_builder(UiBuilder::new().max_rect(below.with_min_y(below.top() + 6.0)), |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        ui.weak(match map {
            MapKind::Errors if data.problem.truth.is_none() => "Difference from the input",
            MapKind::Errors => "Error, on one scale for all",
            MapKind::Nonzeros => "Non-zeros per patch",
        });
        let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), 10.0), Sense::hover());
        widgets::colour_bar(ui, bar);
        egui::Sides::new().show(ui, |ui| ui.weak("0"), |ui| ui.weak(Value::rounded(top, 2).to_string()));
        ui.add_space(4.0);
        ui.weak(match data.brush {
            Some(_) => "Drag here to paint pixels out. Scroll to zoom, and drag another pane to pan.",
            None => "Scroll to zoom and drag to pan, in all panes at once. Right-click to inspect a patch.",
        });
    });
    strokes
}
