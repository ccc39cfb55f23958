//! The sidebar of the Inspect tab, which chooses the signal and its coders, or the penalty of the two-atom
//! example.

use egui::{Sense, Ui, vec2};

use super::Edit;
use super::picker::Picker;
use crate::coding::{LAMBDA, METHOD, Method, Q};
use crate::gui::action::{Action, Actions};
use crate::gui::control::{Controls, Owner};
use crate::gui::workbench::Workbench;
use crate::gui::{compare, methods, widgets};
use crate::jobs::{Penalty, Plane};

pub fn show(ui: &mut Ui, picker: &mut Picker, workbench: &Workbench, actions: &mut Actions) {
    let Some(snapshot) = &workbench.snapshot else { return };
    let inspect_state = &workbench.inspect_state;
    ui.add_space(6.0);
    let views = [(false, "One signal"), (true, "Two atoms")];
    actions.extend(
        widgets::choose(ui, inspect_state.shows_plane, &views).map(Edit::ShowPlane).map(Action::Inspect),
    );
    if inspect_state.shows_plane {
        return plane(ui, workbench, actions);
    }
    let is_image = snapshot.model().shape.is_some_and(|shape| shape.height > 1);
    let height = if is_image {
        (ui.ctx().content_rect().height() - 560.0).clamp(150.0, ui.available_width().max(150.0))
    } else {
        70.0
    };
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    picker.show(ui, rect, workbench, actions);
    ui.horizontal(|ui| {
        if is_image {
            compare::images_menu(ui, workbench, snapshot, 10, actions);
        }
        let mut is_racing = inspect_state.coders.len() > 1;
        if ui
            .checkbox(&mut is_racing, "Two coders")
            .on_hover_text("Step through a second coder on the same signal, beside the first")
            .changed()
        {
            actions.push(Action::Inspect(Edit::Race(is_racing)));
        }
    });
    for coder in 0..inspect_state.coders.len() {
        let settings = inspect_state.settings(coder, workbench.settings());
        let controls = Controls { settings: &settings, snapshot: Some(snapshot), owner: Owner::Coder(coder) };
        let method = settings.get(&METHOD);
        widgets::section(ui, ["Coder", "Second coder"][coder]);
        ui.push_id(coder, |ui| {
            methods::buttons(
                ui,
                &controls,
                &[(Method::Smo, "SMO"), (Method::Fsa, "FSA"), (Method::Lars, "LARS")],
                actions,
            )
        });
        if inspect_state.coders.len() == 1 {
            methods::objective(ui, method);
        }
        controls.show(ui, &method.settings()[0], actions);
    }
}

fn plane(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let plane = &workbench.inspect_state.plane;
    widgets::section(ui, "Constraint set");
    let specs = [&LAMBDA.spec, &Q.spec];
    Controls { settings: &plane.settings(), snapshot: None, owner: Owner::Plane }.show(
        ui,
        &specs[..1 + usize::from(plane.penalty == Penalty::Lq)],
        actions,
    );
    ui.weak(
        "The L1 ball passes through the lasso solution at this λ. The L2 and ℓq balls have the same radius.",
    );
    ui.add_space(6.0);
    if ui.button("Reset the example").clicked() {
        actions.push(Action::Inspect(Edit::Plane(Plane::default())));
    }
}
