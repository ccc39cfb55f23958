//! The status bar. It shows the step of the run or of the inspected coder, with a slider to go to another step.

use std::ops::RangeInclusive;

use egui::{Align, Layout, Slider, Ui, vec2};

use super::action::{Action, Actions};
use super::command::Command;
use super::inspect::Edit;
use super::workbench::{Tab, Workbench};
use super::{slider, widgets};
use crate::data::SEED;
use crate::documents::Stage;
use crate::numbers;
use crate::worker::Snapshot;

const PLANE_HINT: &str =
    "Green contours join codes of equal error. The best code is where they first touch the constraint set.";
const CLASSIFY_HINT: &str = "Features and classifiers learn from the training set alone. The live run is paused while this tab is open.";

pub fn show(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().button_padding.y = 3.0;
        let Some(snapshot) = workbench.snapshot.as_ref().filter(|_| !workbench.is_loading()) else {
            ui.weak("Reading the data…");
            return;
        };
        match workbench.stage() {
            Some(Stage::Inspect) => solver(ui, workbench, snapshot, actions),
            Some(Stage::Plane) => {
                ui.weak(PLANE_HINT);
            }
            None if workbench.tab == Tab::Classify => {
                ui.weak(CLASSIFY_HINT);
            }
            None if workbench.tab == Tab::Tune => {
                let step = numbers::count(snapshot.steps());
                ui.weak(format!("The run waits at step {step}, so that sweeps are timed fairly."));
            }
            _ => run(ui, workbench, snapshot, actions),
        }
    });
}

/// Lays `contents` out in a fixed width, so that the slider beside them does not move as their text changes.
fn fixed_width(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(vec2(width, 26.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(width);
        contents(ui);
    });
}

/// Draws a slider across the rest of the bar, and returns its new value if the user moved it.
fn scrubber(ui: &mut Ui, name: &str, mut value: usize, range: RangeInclusive<usize>) -> Option<usize> {
    ui.spacing_mut().interact_size.y = 18.0;
    let first = *range.start();
    let last = *range.end().max(&(range.start() + 1));
    let response = slider::add_invisible(ui, Slider::new(&mut value, first..=last).smart_aim(false));
    response.widget_info(|| egui::WidgetInfo::slider(true, value as f64, name));
    slider::paint_slider(ui, &response, value.saturating_sub(first) as f32 / (last - first) as f32, false);
    response.changed().then_some(value.min(*range.end()))
}

fn solver(ui: &mut Ui, workbench: &Workbench, snapshot: &Snapshot, actions: &mut Actions) {
    let Some(last) = workbench.inspection.as_ref().map(|inspection| inspection.last()) else { return };
    let at = workbench.inspect_state.step_within(last);
    fixed_width(ui, 170.0, |ui| {
        ui.label(format!("Solver step {} of {}", numbers::count(at), numbers::count(last)));
    });
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if workbench.tab != Tab::Lessons {
            ui.weak(format!("on the dictionary of step {}", numbers::count(snapshot.steps())));
        }
        actions.extend(
            scrubber(ui, "Solver step", at, 0..=last).map(|step| Action::Inspect(Edit::Go(step, false))),
        );
    });
}

fn run(ui: &mut Ui, workbench: &Workbench, snapshot: &Snapshot, actions: &mut Actions) {
    let state = match (&snapshot.failure, workbench.request.playing) {
        (Some(_), _) => " · stopped",
        _ if workbench.is_rewound() => " · rewound",
        (None, false) if workbench.has_reached_goal() => " · paused",
        (None, _) => "",
    };
    let is_brief = workbench.tab == Tab::Lessons || ui.available_width() < 1000.0;
    fixed_width(ui, if is_brief { 170.0 } else { 420.0 }, |ui| {
        ui.label(format!("Step {}{state}", numbers::count(snapshot.steps())));
        let time = numbers::duration(snapshot.record.past.seconds);
        let rate = numbers::figure(snapshot.signals_per_second / 1e3);
        if !is_brief {
            widgets::aside(
                ui,
                format!(
                    "{time} · {rate}k signals per second · seed {}",
                    snapshot.model().settings.get(&SEED)
                ),
            );
        }
    });
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if workbench.stage() == Some(Stage::Compare) {
            ui.weak(workbench.compare_state.status(workbench.panes.as_ref()));
            return;
        }
        if workbench.tab == Tab::Train {
            if ui
                .selectable_label(workbench.shows_whole_run, "Whole run")
                .on_hover_text("Plot the whole run instead of its present regime")
                .clicked()
            {
                actions.push(Action::ShowWholeRun(!workbench.shows_whole_run));
            }
            Command::Baselines
                .attach(ui.selectable_label(workbench.request.wants_baselines, "Baselines"), actions);
            Command::SlowMotion
                .attach(ui.selectable_label(workbench.request.is_slow, "Slow motion"), actions);
        }
        let latest = snapshot.latest.saved.progress.steps;
        let at = workbench.request.goal.unwrap_or(snapshot.steps()).min(latest);
        actions.extend(scrubber(ui, "Timeline", at, snapshot.first_step..=latest).map(Action::Rewind));
    });
}
