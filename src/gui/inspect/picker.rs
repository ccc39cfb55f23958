//! Picking the signal: on an image, along a long signal, or among a table's rows.

use std::sync::Arc;

use egui::{
    Align2, Color32, CursorIcon, Rect, Role, Sense, StrokeKind, TextureHandle, Ui, Vec2, WidgetInfo, vec2,
};

use super::Edit;
use crate::gui::action::{Action, Actions};
use crate::gui::sheet::Sheet;
use crate::gui::theme::{self, BODY, Palette};
use crate::gui::workbench::Workbench;
use crate::gui::{thumbnail, widgets};
use crate::jobs::SignalLocation;
use crate::worker::Overview;

/// The smallest side of the outline around the chosen patch, which on a large image would be too small to see.
const SMALLEST_MARK: f32 = 7.0;

/// The widget that picks the signal to inspect. It caches the texture of the image's overview.
#[derive(Default)]
pub struct Picker(Option<(Arc<Overview>, TextureHandle)>);

impl Picker {
    pub fn show(&mut self, ui: &mut Ui, space: Rect, workbench: &Workbench, actions: &mut Actions) {
        let Some(inspection) = &workbench.inspection else { return };
        let palette = Palette::of(ui);
        let mut rect = space;
        match &inspection.overview {
            Some(overview) if overview.small.height() > 1 => {
                self.0.take_if(|(known, _)| !Arc::ptr_eq(known, overview));
                let (_, texture) = self.0.get_or_insert_with(|| {
                    (Arc::clone(overview), thumbnail::texture(ui.ctx(), &overview.small))
                });
                rect = Rect::from_center_size(
                    space.center(),
                    texture.resolution_vec2() * (space.size() / texture.resolution_vec2()).min_elem(),
                );
                ui.painter().image(texture.id(), rect, widgets::WHOLE_TEXTURE, Color32::WHITE);
            }
            Some(overview) => {
                let centred = ndarray::aview1(overview.small.flat()).mapv(|sample| sample - 0.5);
                Sheet::new(ui.ctx(), None).paint(ui.painter(), palette, rect, 0, centred.view());
            }
            None => {
                ui.painter().rect_filled(rect, 4.0, palette.border);
                ui.painter().text(
                    rect.center(),
                    Align2::CENTER_CENTER,
                    "Drag across\nfor other rows",
                    theme::regular(BODY),
                    palette.text,
                );
            }
        }
        if let (Some(overview), Ok(Some(([top, left], shape)))) =
            (&inspection.overview, inspection.subject.as_ref().map(|subject| subject.patch))
        {
            let scale = rect.size() / vec2(overview.image.width() as f32, overview.image.height() as f32);
            let size = vec2(shape.width as f32, shape.height as f32) * scale;
            let mark = Rect::from_center_size(
                rect.min + vec2(left as f32, top as f32) * scale + size / 2.0,
                size.max(Vec2::splat(SMALLEST_MARK)),
            );
            ui.painter().rect_stroke(mark, 0.0, (2.0, palette.penalty), StrokeKind::Outside);
        }
        let response = ui
            .interact(rect, ui.scope_id().with("picker"), Sense::click_and_drag())
            .on_hover_cursor(CursorIcon::Crosshair);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Where to look"));
        if let Some(pointer) = response.interact_pointer_pos() {
            let spot = SignalLocation::Point(
                ((pointer - rect.min) / rect.size()).clamp(Vec2::ZERO, Vec2::splat(1.0)).into(),
            );
            actions.extend(
                (spot != workbench.inspect_state.spot).then_some(Action::Inspect(Edit::SignalLocation(spot))),
            );
        }
    }
}
