//! Choosing a method, and its objective written out.

use egui::text::LayoutJob;
use egui::{Frame, Response, TextFormat, Ui, vec2};

use super::action::Actions;
use super::control::Controls;
use super::theme::{self, Palette};
use super::widgets;
use crate::coding::{METHOD, Method};
use crate::settings::Typed;

/// Draws a button for each of the `usual` methods, and a menu of the others.
pub fn buttons(ui: &mut Ui, controls: &Controls<'_>, usual: &[(Method, &str)], actions: &mut Actions) {
    let current = controls.settings.get(&METHOD);
    let mut offer = |button: Response, method: Method| {
        if button.on_hover_text(method.summary()).clicked() {
            actions.push(controls.set(&METHOD.spec, Some(Method::to_value(method))));
        }
    };
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.spacing_mut().item_spacing.x = 5.0;
        usual.iter().for_each(|&(method, name)| offer(widgets::toggle(ui, current == method, name), method));
        let others: Vec<_> = Method::ALL
            .iter()
            .copied()
            .filter(|&method| usual.iter().all(|&(known, _)| known != method))
            .collect();
        let is_other = others.contains(&current);
        let name = if is_other { current.label().split('-').next().unwrap_or_default() } else { "More" };
        egui::containers::menu::MenuButton::from_button(widgets::toggle_button(
            ui,
            is_other,
            &format!("{name} ▾"),
        ))
        .ui(ui, |ui| {
            others
                .iter()
                .for_each(|&method| offer(ui.selectable_label(method == current, method.label()), method));
        });
    });
}

/// Writes out the method's objective, with each term in the colour of its curve.
pub fn objective(ui: &mut Ui, method: Method) {
    let palette = Palette::of(ui);
    let mut terms = vec![("½‖x − Dz‖²", palette.fit)];
    if method.is_l1() {
        terms.extend([(" + ", palette.text), ("λ‖z‖₁", palette.penalty)]);
    } else {
        terms.push((",  ‖z‖₀ ≤ k", palette.text));
    }
    if method == Method::Fase {
        terms.extend([("\n+ ", palette.text), ("½α‖z − f(x;W)‖²", palette.encoder)]);
    }
    let mut job = LayoutJob::default();
    for (text, color) in terms {
        job.append(
            text,
            0.0,
            TextFormat {
                font_id: theme::formula(15.0),
                color,
                line_height: Some(22.0),
                ..Default::default()
            },
        );
    }
    Frame::new().fill(palette.page).corner_radius(6).inner_margin(vec2(10.0, 8.0)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.label(job).on_hover_text(method.summary());
    });
}
