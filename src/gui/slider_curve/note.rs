//! The note below a slider, which says what another value would gain and offers it.

use egui::{Color32, CursorIcon, Label, Rect, RichText, Sense, Ui, vec2};

use super::Canvas;
use crate::coding::ITERATIONS;
use crate::gui::theme::SMALL;
use crate::jobs::Tried;
use crate::numbers::{change, figure};
use crate::settings::Value;

impl Canvas<'_> {
    /// Writes what could be gained, and returns the value of an offer that was clicked.
    pub(super) fn note(&self, ui: &mut Ui, rect: Rect, present: Option<Tried>) -> Option<Value> {
        let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(rect.translate(vec2(0.0, -2.0))));
        ui.spacing_mut().interact_size.y = rect.height();
        let say = |ui: &mut Ui, (text, colour, offer): (String, Color32, Option<Value>)| {
            let label = Label::new(RichText::new(text).size(SMALL).color(colour)).selectable(false).extend();
            let Some(offer) = offer else {
                ui.add(label);
                return None;
            };
            let response = ui.add(label.sense(Sense::click())).on_hover_cursor(CursorIcon::PointingHand);
            response
                .on_hover_text(format!("Set {} to {offer}", self.curve.spec.short_name()))
                .clicked()
                .then_some(offer)
        };
        let on_right = match (self.curve.largest_stable(), present) {
            (Some(stable), _) => {
                Some((format!("stable up to {}", stable.value), self.palette.penalty, Some(stable.value)))
            }
            (None, Some(present)) if self.shows_nonzeros() => {
                Some((format!("{:.1} non-zeros", present.nonzeros), self.palette.penalty, None))
            }
            _ => None,
        };
        let on_left = self.advice(present, on_right.is_none());
        let (left, right) = egui::Sides::new().show(ui, |ui| say(ui, on_left?), |ui| say(ui, on_right?));
        left.or(right)
    }

    /// Returns the words and the colour of the advice on the `present` value, and a better value if there is one.
    fn advice(&self, present: Option<Tried>, has_room: bool) -> Option<(String, Color32, Option<Value>)> {
        let (curve, weak) = (self.curve, self.palette.weak);
        // Nothing is known of a value that was typed in beyond the ends of the slider.
        let error = present?.error;
        let number = curve.best().filter(|best| curve.is_better(best, error));
        let auto = curve.auto.filter(|auto| curve.has_optimum() && curve.is_better(auto, error));
        if let Some(best) = number.or(auto) {
            let gain =
                if error.is_finite() { format!(": {}", change(error, best.error)) } else { String::new() };
            let how = if has_room { " · click to take it" } else { "" };
            return Some((format!("best {}{gain}{how}", best.value), self.palette.fit, Some(best.value)));
        }
        let present = present.filter(|present| present.error.is_finite())?;
        let words = match present.value {
            _ if self.shows_nonzeros() => {
                return Some((format!("error {}", figure(error)), self.palette.accent, None));
            }
            Value::Count(count) if !curve.has_optimum() => {
                format!("one more: {} error", change(error, curve.at(Value::Count(count + 1))?.error))
            }
            _ if *curve.spec == ITERATIONS.spec
                && let Some(most) = curve.tried.last().filter(|most| curve.is_better(most, error)) =>
            {
                format!("more is better: {} at {}", change(error, most.error), most.value)
            }
            Value::Auto if curve.best().is_some_and(|best| curve.is_better(&present, best.error)) => {
                "auto beats them all".to_owned()
            }
            _ => "near its best".to_owned(),
        };
        Some((words, weak, None))
    }
}
