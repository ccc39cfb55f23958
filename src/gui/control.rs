//! The widget for any setting, built from its declaration. It has a name, a tooltip, a slider, a field to type
//! in and a reset button.

use std::sync::Arc;

use egui::{
    Align, Align2, Button, Frame, Key, Layout, Response, RichText, Slider, SliderClamping, TextEdit, Ui, vec2,
};

use super::action::{Action, Actions};
use super::compare::Edit;
use super::slider::{add_invisible, mark_limit, paint_slider};
use super::theme;
use super::{classify, inspect, slider_curve, widgets};
use crate::catalogue;
use crate::coding::{ETA, K, LAMBDA, METHOD, REFIT};
use crate::data::PATCH;
use crate::jobs::{Sensitivity, Span};
use crate::learning::ATOMS;
use crate::numbers;
use crate::settings::{Range, Settings, Spec, Value};
use crate::worker::{Snapshot, WhatIf};

/// Which set of settings a control edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    /// The live training run.
    Run,
    /// The pane with this index in the Compare tab.
    Pane(usize),
    /// The noise or the mask that the Compare tab applies to its image.
    Degradation,
    /// The coder with this index in the Inspect tab.
    Coder(usize),
    /// The two-atom example in the Inspect tab.
    Plane,
    /// The study in the Classify tab.
    Classify,
}

/// Draws the controls of one set of settings.
pub struct Controls<'a> {
    pub settings: &'a Settings,
    /// The live run, from which sliders take their scales and the values of `auto`.
    pub snapshot: Option<&'a Snapshot>,
    pub owner: Owner,
}

impl Controls<'_> {
    pub fn show(&self, ui: &mut Ui, specs: &[&'static Spec], actions: &mut Actions) {
        specs.iter().for_each(|spec| self.one(ui, spec, None, actions));
    }

    /// Like [`show`](Self::show), with a curve over each slider of what its values would give.
    pub fn show_with_curves(
        &self,
        ui: &mut Ui,
        specs: &[&'static Spec],
        what_if: Option<&WhatIf>,
        actions: &mut Actions,
    ) {
        let curves = what_if.map_or(&[][..], |what_if| &what_if.sensitivities);
        specs.iter().for_each(|spec| self.one(ui, spec, Some(curves), actions));
    }

    fn one(
        &self,
        ui: &mut Ui,
        spec: &'static Spec,
        curves: Option<&[Arc<Sensitivity>]>,
        actions: &mut Actions,
    ) {
        ui.push_id((spec.key, self.owner), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.spacing_mut().interact_size.y = 18.0;
            match (&spec.range, self.span(spec)) {
                (_, Some(span)) => self.number(ui, spec, span, curves, actions),
                (Range::Choice(names), _) => self.choice(ui, spec, names, actions),
                _ => self.switch(ui, spec, actions),
            }
        });
    }

    /// Returns the action that changes this owner's setting. `None` resets it.
    pub fn set(&self, spec: &'static Spec, value: Option<Value>) -> Action {
        match self.owner {
            Owner::Run => Action::Set(spec, value),
            Owner::Pane(pane) => Action::Compare(Edit::InPane(pane, spec, value)),
            Owner::Degradation => Action::Compare(Edit::InDamage(spec, value)),
            Owner::Coder(coder) => Action::Inspect(inspect::Edit::InCoder(coder, spec, value)),
            Owner::Classify => Action::Classify(classify::Edit::Set(spec, value)),
            Owner::Plane => Action::Inspect(inspect::Edit::InPlane(spec, value)),
        }
    }

    fn switch(&self, ui: &mut Ui, spec: &'static Spec, actions: &mut Actions) {
        let mut is_on = match self.settings.value(spec) {
            Value::Auto => {
                *spec == REFIT.spec && self.settings.get(&METHOD).refits(self.settings) == Some(true)
            }
            value => value == Value::Switch(true),
        };
        if ui.checkbox(&mut is_on, title(spec)).on_hover_text(spec.meaning).changed() {
            actions.push(self.set(spec, Some(Value::Switch(is_on))));
        }
    }

    fn choice(&self, ui: &mut Ui, spec: &'static Spec, names: &[&'static str], actions: &mut Actions) {
        let current = self.settings.value(spec);
        line(ui, spec, 26.0, |ui, label| {
            let auto = (spec.default == Value::Auto).then_some(Value::Auto);
            let menu = ui.menu_button(format!("{current} ▾"), |ui| {
                for value in auto.into_iter().chain(names.iter().map(|name| Value::Choice(name))) {
                    if ui.selectable_label(value == current, value.to_string()).clicked() {
                        actions.push(self.set(spec, Some(value)));
                    }
                }
            });
            menu.response.labelled_by(label.id);
        });
    }

    fn number(
        &self,
        ui: &mut Ui,
        spec: &'static Spec,
        span: Span,
        curves: Option<&[Arc<Sensitivity>]>,
        actions: &mut Actions,
    ) {
        // Some settings restart the run when they change. While the slider of one is being dragged, its value
        // is kept in egui's memory, and it is applied only on release.
        let held = ui.scope_id().with("held");
        let value = ui.data(|data| data.get_temp(held)).unwrap_or(self.settings.value(spec));
        let label = line(ui, spec, 20.0, |ui, label| {
            self.typed_entry(ui, spec, value, label, actions);
            let reset = Button::new(RichText::new("↺").weak()).frame(false).small();
            if value != spec.default
                && ui.add(reset).on_hover_text(format!("Reset to {}", spec.default)).clicked()
            {
                actions.push(self.set(spec, None));
            }
        });
        let above = curves.map(|_| ui.allocate_space(vec2(ui.available_width(), slider_curve::HEIGHT)).1);
        let (response, mut moved) = self.slider(ui, spec, span, value);
        match above {
            Some(above) => {
                let curve = curves.into_iter().flatten().find(|curve| curve.spec == spec);
                let now = (value, value.as_f64().or(self.auto_value(spec)));
                moved = moved.or(slider_curve::show(ui, above, &response, span, curve.map(Arc::as_ref), now));
            }
            None => self.mark_limits(ui, spec, span, &response),
        }
        let is_held =
            response.labelled_by(label.id).is_pointer_button_down_on() && catalogue::shape().contains(&spec);
        if is_held {
            ui.data_mut(|data| data.insert_temp(held, moved.unwrap_or(value)));
        } else if let Some(value) = moved.or(ui.data(|data| data.get_temp(held))) {
            ui.data_mut(|data| data.remove::<Value>(held));
            actions.push(self.set(spec, Some(value)));
        }
    }

    /// Draws the value as a text field. What is typed takes effect when the field loses the focus.
    fn typed_entry(
        &self,
        ui: &mut Ui,
        spec: &'static Spec,
        value: Value,
        label: &Response,
        actions: &mut Actions,
    ) {
        let id = ui.scope_id().with("typed");
        let shown = self.describe(spec, value);
        let draft = ui.data(|data| data.get_temp::<String>(id));
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let mut text = draft.clone().unwrap_or_else(|| if has_focus { String::new() } else { shown.clone() });
        let width = widgets::text_width(ui, &shown, theme::BODY);
        let field =
            TextEdit::singleline(&mut text).id(id).hint_text(value.to_string()).align(Align2::RIGHT_CENTER);
        let field = if has_focus {
            field.desired_width(72.0)
        } else {
            field.frame(Frame::NONE).desired_width(width + 2.0)
        };
        let field =
            ui.add(field).labelled_by(label.id).on_hover_text(format!("Click to type {}", spec.allowed()));
        if field.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, if has_focus { text } else { String::new() }));
        } else if draft.is_some() {
            ui.data_mut(|data| data.remove::<String>(id));
            if !text.trim().is_empty() && !ui.input(|input| input.key_pressed(Key::Escape)) {
                actions.push(
                    spec.parse(&text).map_or_else(
                        |error| Action::Report(error.into()),
                        |value| self.set(spec, Some(value)),
                    ),
                );
            }
        }
    }

    fn describe(&self, spec: &Spec, value: Value) -> String {
        let is_square =
            self.snapshot.and_then(|snapshot| snapshot.model().shape).is_some_and(|shape| shape.height > 1);
        match (value, self.auto_value(spec), &spec.range) {
            (Value::Auto, Some(number), Range::Count { .. }) => {
                format!("auto · {}", numbers::count(number as usize))
            }
            (Value::Auto, Some(number), _) => format!("auto · {}", numbers::figure(number)),
            _ if *spec == PATCH.spec && is_square => format!("{value} × {value}"),
            _ => value.to_string(),
        }
    }

    /// Returns the number that `auto` stands for in the live run. A Compare pane gets none, because its
    /// automatic λ is matched to k and the pane shows that value itself.
    fn auto_value(&self, spec: &Spec) -> Option<f64> {
        let known =
            &self.snapshot.filter(|_| matches!(self.owner, Owner::Run | Owner::Coder(_)))?.auto_values;
        known.iter().find(|(known, _)| *known == spec).map(|&(_, number)| number)
    }

    /// Returns the λ above which every measured code is zero, if `spec` is the live run's λ.
    fn lambda_max(&self, spec: &Spec) -> Option<f32> {
        self.snapshot.filter(|_| *spec == LAMBDA.spec && self.owner == Owner::Run)?.probe.as_ref()?.lambda_max
    }

    /// Returns the range that the setting's slider covers, or `None` if it is not a number.
    pub fn span(&self, spec: &Spec) -> Option<Span> {
        let unit =
            self.snapshot.and_then(|snapshot| snapshot.model().preprocessing.sample_rms).unwrap_or(1.0);
        let ends = match spec.range {
            Range::Switch | Range::Choice(_) => return None,
            Range::Count { usual: [low, high], .. } if *spec == K.spec => {
                [low, high.min(self.settings.get(&ATOMS)).max(2)].map(|end| end as f64)
            }
            _ if *spec == PATCH.spec
                && self.snapshot.is_some_and(|snapshot| snapshot.model().layout().is_none()) =>
            {
                [8.0, 512.0]
            }
            Range::Count { usual, .. } => usual.map(|end| end as f64),
            Range::Number { usual, .. } => usual.map(f64::from),
            // The scale is extended past the λ that makes every code zero. It grows only by doubling, so that
            // it holds still while the dictionary learns.
            Range::Amplitude { usual: [low, high] } if let Some(lambda_max) = self.lambda_max(spec) => {
                [low * unit, high * unit * (1.1 * lambda_max / (high * unit)).log2().ceil().max(0.0).exp2()]
                    .map(f64::from)
            }
            Range::Amplitude { usual } => usual.map(|end| f64::from(end * unit)),
        };
        Some(Span { ends, is_count: matches!(spec.range, Range::Count { .. }) })
    }

    fn safe_step(&self, spec: &Spec) -> Option<f32> {
        self.snapshot.filter(|_| *spec == ETA.spec).map(|snapshot| snapshot.safe_step)
    }

    /// Draws the slider, and returns its response with the new value if the user moved it.
    fn slider(&self, ui: &mut Ui, spec: &Spec, span: Span, value: Value) -> (Response, Option<Value>) {
        let [low, high] = span.ends;
        let known = value.as_f64().or(self.auto_value(spec)).or(self.safe_step(spec).map(f64::from));
        let mut number = known.unwrap_or((low * high).sqrt());
        let slider = Slider::new(&mut number, low..=high)
            .logarithmic(span.is_logarithmic())
            .clamping(SliderClamping::Edits);
        let response = add_invisible(ui, if span.is_count { slider.integer() } else { slider });
        paint_slider(ui, &response, span.share(number) as f32, value == Value::Auto);
        let moved = span.rounded(number);
        let is_moved = response.changed() && moved != value;
        (response, is_moved.then_some(moved))
    }

    fn mark_limits(&self, ui: &mut Ui, spec: &Spec, span: Span, slider: &Response) {
        for (limit, words) in
            [(self.safe_step(spec), "safe up to"), (self.lambda_max(spec), "all zero above")]
        {
            if let Some(limit) = limit {
                mark_limit(
                    ui,
                    slider,
                    span.share(limit.into()) as f32,
                    &format!("{words} {}", Value::rounded(limit, 2)),
                );
            }
        }
    }
}

fn title(spec: &Spec) -> String {
    if spec.symbol.is_empty() { widgets::capitalized(spec.name) } else { spec.title() }
}

/// Draws a row with the setting's name on the left and `right` on the right. Returns the name's label.
fn line(ui: &mut Ui, spec: &Spec, height: f32, right: impl FnOnce(&mut Ui, &Response)) -> Response {
    let line = ui.allocate_ui_with_layout(
        vec2(ui.available_width(), height),
        Layout::left_to_right(Align::Center),
        |ui| {
            let label = ui.label(title(spec)).on_hover_text(spec.meaning);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| right(ui, &label));
            label
        },
    );
    line.inner
}
