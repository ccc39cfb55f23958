//! The data, the method and its settings.

use egui::text::LayoutJob;
use egui::{CursorIcon, Frame, Label, RichText, Sense, TextFormat, Ui, vec2};

use crate::coding::{METHOD, Method};
use crate::data::{HOLD_OUT, PATCH, PATCHES, PREPARE, SEED};
use crate::experiment::Preset;
use crate::files::{DIGITS, ECG, SAMPLES, Source};
use crate::gui::action::{Action, Actions, Errand, Purpose};
use crate::gui::command::Command;
use crate::gui::control::{Controls, Owner};
use crate::gui::glimpse::Strip;
use crate::gui::theme::{self, Palette};
use crate::gui::widgets;
use crate::gui::workbench::Workbench;
use crate::learning::{ACTIVATION, ATOMS, BATCH, ENCODER_DECAY, ENCODER_STEP, REPLACE, START, UPDATE};
use crate::numbers;
use crate::settings::Typed;
use crate::worker::Snapshot;

pub fn show(ui: &mut Ui, strip: &Strip, workbench: &Workbench, actions: &mut Actions) {
    let (settings, snapshot) = (workbench.settings(), workbench.snapshot.as_ref());
    let (controls, method) = (Controls { settings, snapshot, owner: Owner::Run }, settings.get(&METHOD));
    let is_cut_up = snapshot.is_none_or(|snapshot| snapshot.model().shape.is_some());
    let has_encoder =
        method == Method::Fase || snapshot.is_some_and(|snapshot| snapshot.model().encoder.is_some());
    let only_if = |condition: bool, specs| if condition { specs } else { Vec::new() };
    let [main, rest] = method.settings();

    widgets::section(ui, "Data");
    if let Some(snapshot) = snapshot {
        strip.show(ui, 5, 1);
        let words = ui.add(Label::new(RichText::new(describe_data(snapshot)).weak()).sense(Sense::click()));
        if words
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_text("Click to see how it was read, and to change that")
            .clicked()
        {
            actions.push(Action::Disk(Errand::Preview(Purpose::Open, snapshot.record.saved.sources.clone())));
        }
    }
    ui.horizontal(|ui| {
        ui.menu_button("Samples ▾", |ui| samples_menu(ui, actions));
        Command::Open.button(ui, actions);
        ui.menu_button("Preset ▾", |ui| presets_menu(ui, actions));
    });
    controls.show(ui, &[only_if(is_cut_up, vec![&PATCH.spec]), vec![&ATOMS.spec]].concat(), actions);

    widgets::section(ui, "Method");
    method_buttons(ui, method, actions);
    objective(ui, method);
    controls.show(ui, &main, actions);

    widgets::section(ui, "Learning");
    let rates = [
        vec![&UPDATE.spec],
        settings.get(&UPDATE).settings(),
        only_if(method == Method::Fase, vec![&ENCODER_STEP.spec]),
    ];
    controls.show(ui, &rates.concat(), actions);

    widgets::folded(ui, "Preparation", |ui| {
        controls.show(
            ui,
            &[
                vec![&PREPARE.spec, &START.spec, &HOLD_OUT.spec],
                only_if(is_cut_up, vec![&PATCHES.spec]),
                vec![&SEED.spec],
            ]
            .concat(),
            actions,
        );
    });
    widgets::folded(ui, "Advanced", |ui| {
        let of_encoder = [
            only_if(method != Method::Fase, vec![&ENCODER_STEP.spec]),
            vec![&ACTIVATION.spec, &ENCODER_DECAY.spec],
        ]
        .concat();
        controls.show(
            ui,
            &[rest, vec![&BATCH.spec, &REPLACE.spec], only_if(has_encoder, of_encoder)].concat(),
            actions,
        );
    });
}

fn describe_data(snapshot: &Snapshot) -> String {
    let (source, signals) = match snapshot.model().shape {
        None => ("table", "rows"),
        Some(shape) if shape.height == 1 => ("recording", "windows"),
        Some(_) => ("picture", "patches"),
    };
    let [training, held_out] =
        [&snapshot.data.training, &snapshot.data.held_out].map(|signals| signals.nrows());
    let (sources, share) = (
        numbers::plural(snapshot.loaded.sources.iter().map(|(_, pages)| pages).sum(), source),
        100.0 * held_out as f32 / (training + held_out) as f32,
    );
    format!(
        "{sources} · {} {signals}\n{share:.0}% held out · {} preparation",
        numbers::count(training + held_out),
        snapshot.model().preparation.kind.name()
    )
    .replace("none preparation", "no preparation")
}

fn samples_menu(ui: &mut Ui, actions: &mut Actions) {
    let all: Vec<_> = SAMPLES.iter().copied().map(Source::Sample).collect();
    let groups = [
        ("Five scenes", Source::default_samples()),
        ("All nine pictures", all.clone()),
        ("An ECG", vec![Source::Sample(ECG)]),
        ("Handwritten digits", vec![Source::Sample(DIGITS)]),
    ];
    let groups = groups.into_iter().map(|(name, sources)| (name.to_owned(), sources));
    for (index, (name, sources)) in
        groups.chain(all.into_iter().map(|one| (one.name(), vec![one]))).enumerate()
    {
        if index == 4 {
            ui.separator();
        }
        if ui.button(name).clicked() {
            actions.push(Action::LearnFrom(sources));
        }
    }
}

fn presets_menu(ui: &mut Ui, actions: &mut Actions) {
    let presets = [
        ("Atomscope's defaults", None),
        ("FASE as in the thesis", Some(Preset::Thesis)),
        ("FSA as in the poster", Some(Preset::Poster)),
    ];
    for (name, preset) in presets {
        if ui.button(name).clicked() {
            actions.push(Action::UsePreset(preset));
        }
    }
}

fn method_buttons(ui: &mut Ui, current: Method, actions: &mut Actions) {
    let mut offer = |button: egui::Response, method: Method| {
        if button.on_hover_text(method.summary()).clicked() {
            actions.push(Action::Set(&METHOD.spec, Some(Method::to_value(method))));
        }
    };
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        offer(widgets::toggle(ui, current == Method::Fase, "FASE · L1"), Method::Fase);
        offer(widgets::toggle(ui, current == Method::Fsa, "FSA · L0"), Method::Fsa);
        let others = &Method::ALL[2..];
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

/// The objective, each term in the colour of its curve.
fn objective(ui: &mut Ui, method: Method) {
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
