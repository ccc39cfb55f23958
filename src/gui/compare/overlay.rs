//! Two images shown in the same place, either split by a movable line (a wipe) or alternating (a flicker).

use std::time::Duration;

use egui::{Color32, CursorIcon, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::viewer::{Layer, Viewer};
use super::{View, ViewData};
use crate::gui::theme::{self, BODY};
use crate::gui::widgets;

const FLICKER_SECONDS: f64 = 0.5;

/// The state of the wipe and flicker views.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Overlay {
    /// The indices of the two images. The panes' results come first, then the input, and then the original.
    pair: [usize; 2],
    /// The position of the dividing line, as a fraction of the width.
    split: f32,
}

impl Default for Overlay {
    fn default() -> Self {
        Self { pair: [0, 1], split: 0.5 }
    }
}

impl Overlay {
    pub fn show(&mut self, ui: &mut Ui, data: &ViewData<'_>, view: View, viewer: &mut Viewer) {
        let results = data.summaries.iter().filter_map(|summary| {
            let psnr = summary.psnr().map_or(String::new(), |psnr| format!("  {}", psnr.text()));
            Some((data.layer(summary.pane.label.in_full(), &summary.outcome()?.picture), psnr))
        });
        let truth = data
            .problem
            .truth
            .as_ref()
            .filter(|_| data.problem.is_damaged())
            .map(|truth| data.layer("Original".to_owned(), truth));
        let layers: Vec<(Layer<'_>, String)> = results
            .chain([data.given()].into_iter().chain(truth).map(|layer| (layer, String::new())))
            .collect();
        ui.horizontal(|ui| {
            for (side, chosen) in self.pair.iter_mut().enumerate() {
                if side == 1 {
                    ui.weak("against");
                }
                ui.push_id(side, |ui| {
                    ui.menu_button(format!("{} ▾", layers[*chosen % layers.len()].0.name), |ui| {
                        for (index, (layer, _)) in layers.iter().enumerate() {
                            ui.selectable_value(chosen, index, &layer.name);
                        }
                    })
                });
            }
        });
        let [first, second] = self.pair.map(|chosen| &layers[chosen % layers.len()]);
        let rect = ui.available_rect_before_wrap().with_max_y(ui.max_rect().bottom() - 4.0);
        if view == View::Flicker {
            let turns = ui.input(|input| input.time) / FLICKER_SECONDS;
            let shown = if (turns as u64).is_multiple_of(2) { first } else { second };
            viewer.show(ui, rect, &shown.0);
            tag(ui, rect.left_top() + vec2(8.0, 8.0), egui::Align2::LEFT_TOP, shown);
            return ui
                .ctx()
                .request_repaint_after(Duration::from_secs_f64((1.0 - turns.fract()) * FLICKER_SECONDS));
        }
        viewer.show(ui, rect, &first.0);
        let x = egui::lerp(rect.x_range(), self.split);
        viewer.draw(ui, rect, rect.with_min_x(x), &second.0);
        tag(ui, pos2(x - 8.0, rect.top() + 8.0), egui::Align2::RIGHT_TOP, first);
        tag(ui, pos2(x + 8.0, rect.top() + 8.0), egui::Align2::LEFT_TOP, second);
        let handle = ui.interact(
            Rect::from_x_y_ranges(x - 10.0..=x + 10.0, rect.y_range()),
            ui.scope_id().with("wipe"),
            Sense::drag(),
        );
        handle.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Where the wipe is"));
        self.split = (self.split
            + handle.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal).drag_delta().x / rect.width())
        .clamp(0.02, 0.98);
        // The line is white with a black edge, so that it shows on any image.
        ui.painter().vline(x, rect.y_range(), (3.0, Color32::BLACK));
        ui.painter().vline(x, rect.y_range(), (1.0, Color32::WHITE));
        ui.painter().circle(pos2(x, rect.center().y), 8.0, Color32::WHITE, (1.5, Color32::BLACK));
    }
}

fn tag(ui: &Ui, corner: egui::Pos2, anchor: egui::Align2, (layer, psnr): &(Layer<'_>, String)) {
    let text =
        ui.painter().layout_no_wrap(format!("{}{psnr}", layer.name), theme::strong(BODY), Color32::WHITE);
    let rect = anchor.anchor_size(corner, text.size() + vec2(widgets::GAP, 8.0));
    ui.painter().rect_filled(rect, 4.0, Color32::from_black_alpha(190));
    ui.painter().galley(rect.center() - text.size() / 2.0, text, Color32::WHITE);
}
