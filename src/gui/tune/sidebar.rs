//! The sidebar of the Tune tab, which sets up a sweep or starts a search.

use egui::{DragValue, Ui};

use super::state::{Activity, Edit, Form, TuneState};
use super::values;
use crate::catalogue;
use crate::coding::METHOD;
use crate::data::SEED;
use crate::gui::action::{Action, Actions};
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::gui::workbench::Workbench;
use crate::jobs::{Goal, Varied};
use crate::numbers::{duration, plural};

pub fn show(ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
    let tune_state = &workbench.tune_state;
    let mut form = workbench.tune_state.form.clone();
    let mut edits = Vec::new();
    ui.add_space(6.0);
    let runs = format!("Pinned runs · {}", workbench.pins.all.len());
    edits.extend(
        widgets::choose(ui, tune_state.shows_runs, &[(false, "Sweep"), (true, &runs)]).map(Edit::ShowRuns),
    );
    widgets::section(ui, "Sweep");
    form.retrains = widgets::choose(ui, form.retrains, &[(false, "Re-code only"), (true, "Retrain")])
        .unwrap_or(form.retrains);
    for index in 0..2 {
        ui.push_id(index, |ui| axis(ui, &mut form, index));
    }
    ui.horizontal(|ui| {
        number(ui, "Seeds", &mut form.seeds, 100);
        if form.retrains {
            number(ui, "Steps", &mut form.steps, 1_000_000);
        }
    });
    start(ui, tune_state, workbench, &mut edits);

    widgets::section(ui, "Search");
    ui.horizontal(|ui| {
        number(ui, "Non-zeros", &mut form.wanted_nonzeros, 4096);
        number(ui, "Seconds", &mut form.budget, 3600);
    });
    let goals = [
        (
            Goal::Lambda(form.wanted_nonzeros as f32),
            format!("The λ that gives {}", plural(form.wanted_nonzeros, "non-zero")),
        ),
        (Goal::Eta, "The largest stable η".to_owned()),
        (
            Goal::Best(form.wanted_nonzeros, form.budget as f64),
            format!("The best way to learn, in {} s", form.budget),
        ),
    ];
    if tune_state.activity == Activity::Searching {
        edits.extend(widgets::progress_with_stop(ui, tune_state.share_searched).then_some(Edit::Stop));
    } else {
        let is_free = tune_state.activity != Activity::Sweeping;
        for (goal, name) in goals {
            if ui.add_enabled(is_free, egui::Button::new(name)).clicked() {
                edits.push(Edit::Find(goal));
            }
        }
    }
    actions.extend(
        (form != tune_state.form).then_some(Edit::Form(form)).into_iter().chain(edits).map(Action::Tune),
    );
}

fn number(ui: &mut Ui, name: &str, value: &mut usize, most: usize) {
    let label = ui.label(name);
    ui.add(DragValue::new(value).range(1..=most).speed(0.1)).labelled_by(label.id);
}

fn axis(ui: &mut Ui, form: &mut Form, index: usize) {
    let name = |key: &str| catalogue::find(key).map_or(key.to_owned(), |spec| spec.title());
    let current =
        form.axes.get(index).map_or("nothing".to_owned(), |(key, _)| widgets::shortened(&name(key), 22));
    let row = ui.horizontal(|ui| {
        let label = ui.label(["Across", "Up"][index]);
        ui.menu_button(format!("{current} ▾"), |ui| {
            if index > 0 && ui.button("nothing").clicked() {
                form.axes.truncate(1);
            }
            let specs = if form.retrains {
                [catalogue::coding(), catalogue::training()].concat()
            } else {
                catalogue::coding()
            };
            egui::ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
                for spec in specs.into_iter().filter(|spec| **spec != SEED.spec) {
                    if ui.button(name(spec.key)).on_hover_text(spec.meaning).clicked() {
                        form.axes.resize(form.axes.len().max(index + 1), Default::default());
                        form.axes[index] = (spec.key.to_owned(), Varied::usual(spec));
                    }
                }
            });
        });
        label
    });
    if let Some((key, text)) = form.axes.get_mut(index)
        && let Ok(spec) = catalogue::find(key)
    {
        values::show(ui, spec, text, &row.inner);
    }
}

fn start(ui: &mut Ui, tune_state: &TuneState, workbench: &Workbench, edits: &mut Vec<Edit>) {
    if matches!(tune_state.activity, Activity::Sweeping | Activity::Watching) {
        let share = tune_state
            .results
            .as_ref()
            .map_or(0.0, |results| results.cells.len() as f64 / results.grid.runs() as f64);
        return edits.extend(widgets::progress_with_stop(ui, share % 1.0).then_some(Edit::Stop));
    }
    let grid = tune_state.grid(workbench.settings());
    match (&grid, tune_state.estimate()) {
        (Err(error), _) | (_, Some(Err(error))) => {
            ui.colored_label(Palette::of(ui).error, widgets::sentence(&error.to_string().replace("--", "")));
        }
        (Ok(grid), estimate) => {
            let is_varied = grid.varied.iter().any(|varied| *varied.spec == METHOD.spec);
            let method =
                if is_varied { String::new() } else { format!(" of {}", grid.settings.get(&METHOD).label()) };
            let time = estimate
                .and_then(|estimate| estimate.as_ref().ok())
                .map_or(String::new(), |&seconds| format!(" · about {}", duration(seconds)));
            ui.weak(format!("{}{method}{time}", plural(grid.runs(), "run")));
        }
    }
    ui.horizontal(|ui| {
        edits.extend(
            ui.add_enabled(grid.is_ok(), widgets::toggle_button(ui, true, "Start"))
                .clicked()
                .then_some(Edit::Start),
        );
        let poster = ui
            .button("The FSA paper's sweep")
            .on_hover_text("Run the sweep of Mou and Barbu (2018): FSA's error against passes over the data, for several values of η, N and μ");
        edits.extend(poster.clicked().then_some(Edit::StartPoster));
    });
}
