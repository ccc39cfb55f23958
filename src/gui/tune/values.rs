//! The controls that choose the values of a varied setting. They edit the same text that `--vary` takes.

use egui::{DragValue, Response, TextEdit, Ui};

use crate::catalogue;
use crate::gui::widgets;
use crate::jobs::{Steps, Varied};
use crate::settings::{Range, Spec, Value};

const MOST_STEPS: usize = 50;

/// Draws the controls that suit `spec` and the present `text` of its values. `label` names the axis.
pub fn show(ui: &mut Ui, spec: &'static Spec, text: &mut String, label: &Response) {
    match (&spec.range, Steps::parse(text)) {
        (Range::Switch, _) => {}
        (Range::Choice(names), _) => choices(ui, spec, names, text),
        (_, Some(steps)) => range(ui, spec, steps, text),
        (_, None) => list(ui, spec, text, label),
    }
}

fn choices(ui: &mut Ui, spec: &Spec, names: &[&'static str], text: &mut String) {
    let before = text.clone();
    let is_chosen = |name: &str| before.split([',', ' ']).any(|item| item.eq_ignore_ascii_case(name));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 4.0);
        ui.spacing_mut().button_padding.x = 6.0;
        for &name in names {
            if widgets::toggle(ui, is_chosen(name), &catalogue::label(spec, Value::Choice(name))).clicked() {
                let chosen = names.iter().copied().filter(|&other| is_chosen(other) != (other == name));
                *text = chosen.collect::<Vec<_>>().join(",");
            }
        }
    });
}

fn range(ui: &mut Ui, spec: &'static Spec, before: Steps, text: &mut String) {
    let mut steps = before;
    let (allowed, is_count) = match spec.range {
        Range::Count { allowed, .. } => (allowed.map(|end| end as f64), true),
        Range::Number { allowed, .. } => (allowed.map(f64::from), false),
        _ => ([0.0, 1e30], false),
    };
    let rounded = |number: f64| {
        if is_count { number.round().to_string() } else { Value::rounded(number as f32, 3).to_string() }
    };
    let labelled = |ui: &mut Ui, word: &str, field: DragValue<'_>| {
        let name = format!("{} {word}", spec.short_name());
        let response = ui.add(field.clamp_existing_to_range(false));
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
    };
    let mut wants_list = false;
    ui.horizontal(|ui| {
        for (word, end) in ["from", "to"].into_iter().zip(&mut steps.ends) {
            ui.weak(word);
            let speed = (0.02 * *end).max(if is_count { 0.1 } else { 1e-6 });
            let field = DragValue::new(end).range(allowed[0]..=allowed[1]).speed(speed);
            labelled(ui, word, field.custom_formatter(|number, _| rounded(number)));
        }
        wants_list = ui.small_button("List").on_hover_text("Type the values one by one").clicked();
    });
    ui.horizontal(|ui| {
        labelled(
            ui,
            "values",
            DragValue::new(&mut steps.count).range(2..=MOST_STEPS).speed(0.1).suffix(" values"),
        );
        ui.checkbox(&mut steps.is_logarithmic, "in equal ratios")
            .on_hover_text("Space the values logarithmically");
    });
    if wants_list && let Ok(varied) = Varied::new(spec, text) {
        *text = varied.values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
    } else if steps != before {
        *text =
            Steps { ends: steps.ends.map(|end| rounded(end).parse().unwrap_or(end)), ..steps }.to_string();
    }
}

fn list(ui: &mut Ui, spec: &Spec, text: &mut String, label: &Response) {
    let field =
        TextEdit::singleline(text).desired_width(f32::INFINITY).margin(5).hint_text("such as 2, 4, 8");
    ui.add(field).labelled_by(label.id);
    if ui.small_button("Range").clicked() {
        *text = Varied::usual(spec);
    }
}
