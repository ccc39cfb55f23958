//! The sidebar of the Train tab, which chooses the data, the method and their settings.

use egui::{CursorIcon, Label, RichText, Sense, Ui};

use crate::catalogue::Preset;
use crate::coding::{METHOD, Method};
use crate::data::{
    BALANCE_COLUMNS, GROUP_COPIES, HOLD_OUT, NON_NEGATIVE_ATOMS, OUTLIERS, OWN_RANGE, PATCH, PATCHES,
    PREPARE, SEED,
};
use crate::files::{DIGITS, ECG, PLANTED, SAMPLES, Source};
use crate::gui::action::{Action, Actions, IoTask, Purpose};
use crate::gui::command::Command;
use crate::gui::control::{Controls, Owner};
use crate::gui::theme::SMALL;
use crate::gui::thumbnail::ThumbnailStrip;
use crate::gui::workbench::Workbench;
use crate::gui::{methods, widgets};
use crate::learning::{
    ACTIVATION, ATOMS, BATCH, ENCODER_DECAY, ENCODER_STEP, MEMORY, REPLACE, SCALE_ENCODER_STEP, START, UPDATE,
};
use crate::numbers;
use crate::worker::Snapshot;

pub fn show(ui: &mut Ui, strip: &ThumbnailStrip, workbench: &Workbench, actions: &mut Actions) {
    let settings = workbench.settings();
    let snapshot = workbench.snapshot.as_ref();
    let controls = Controls { settings, snapshot, owner: Owner::Run };
    let method = settings.get(&METHOD);
    let has_patches = snapshot.is_none_or(|snapshot| snapshot.model().shape.is_some());
    let has_encoder =
        method == Method::Fase || snapshot.is_some_and(|snapshot| snapshot.model().encoder.is_some());
    let only_if = |condition: bool, specs| if condition { specs } else { Vec::new() };
    let [main, rest] = method.settings();
    let (of_memory, of_update): (Vec<_>, Vec<_>) =
        settings.get(&UPDATE).settings().into_iter().partition(|&spec| *spec == MEMORY.spec);

    let summary = snapshot.map_or(String::new(), summary);
    widgets::folded_with_summary(ui, "Data", &summary, |ui| {
        if let Some(snapshot) = snapshot {
            strip.show(ui, 5, 1);
            let words =
                ui.add(Label::new(RichText::new(describe_data(snapshot)).weak()).sense(Sense::click()));
            if words
                .on_hover_cursor(CursorIcon::PointingHand)
                .on_hover_text("Click to see how the data was read, and to change that")
                .clicked()
            {
                actions.push(Action::Disk(IoTask::Preview(
                    Purpose::Open,
                    snapshot.record.saved.sources.clone(),
                )));
            }
        }
        controls.show(ui, &[only_if(has_patches, vec![&PATCH.spec]), vec![&ATOMS.spec]].concat(), actions);
    });
    ui.horizontal(|ui| {
        ui.menu_button("Samples ▾", |ui| samples_menu(ui, actions));
        Command::Open.button(ui, actions);
        ui.menu_button("Preset ▾", |ui| presets_menu(ui, actions));
    });

    widgets::section(ui, "Method");
    methods::buttons(ui, &controls, &[(Method::Fase, "FASE · L1"), (Method::Fsa, "FSA · L0")], actions);
    methods::objective(ui, method);
    let has_held_out = snapshot.is_none_or(|snapshot| !snapshot.data.held_out.is_empty());
    let error = if has_held_out { "held-out error" } else { "error" };
    ui.label(
        RichText::new(format!("Over each slider: the {error} that each value would give on these atoms."))
            .size(SMALL)
            .weak(),
    );
    controls.show_with_curves(ui, &main, workbench.what_if(), actions);

    widgets::folded(ui, "Learning", |ui| {
        let rates =
            [vec![&UPDATE.spec], of_update, only_if(method == Method::Fase, vec![&ENCODER_STEP.spec])];
        controls.show(ui, &rates.concat(), actions);
    });
    widgets::folded(ui, "Preprocessing", |ui| {
        controls.show(
            ui,
            &[
                vec![&PREPARE.spec, &START.spec, &HOLD_OUT.spec],
                only_if(has_patches, vec![&PATCHES.spec]),
                vec![&SEED.spec, &NON_NEGATIVE_ATOMS.spec, &OUTLIERS.spec],
                vec![if has_patches { &OWN_RANGE.spec } else { &BALANCE_COLUMNS.spec }, &GROUP_COPIES.spec],
            ]
            .concat(),
            actions,
        );
    });
    widgets::folded(ui, "Advanced", |ui| {
        let of_encoder = [
            only_if(method != Method::Fase, vec![&ENCODER_STEP.spec]),
            vec![&SCALE_ENCODER_STEP.spec, &ACTIVATION.spec, &ENCODER_DECAY.spec],
        ]
        .concat();
        controls.show(
            ui,
            &[rest, vec![&BATCH.spec, &REPLACE.spec], of_memory, only_if(has_encoder, of_encoder)].concat(),
            actions,
        );
    });
}

/// Returns the number of sources with their kind, and what one of their signals is called.
fn sources_and_signals(snapshot: &Snapshot) -> (String, &'static str) {
    let (source, signals) = match snapshot.model().shape {
        None => ("table", "rows"),
        Some(shape) if shape.height == 1 => ("recording", "windows"),
        Some(_) => ("image", "patches"),
    };
    (numbers::plural(snapshot.loaded.sources.iter().map(|(_, pages)| pages).sum(), source), signals)
}

/// Describes the data in the few words that stay in view while its section is folded.
fn summary(snapshot: &Snapshot) -> String {
    let dictionary = &snapshot.model().dictionary;
    let size = match snapshot.model().layout() {
        Some(shape) => format!("{}×{}", shape.width, shape.height),
        None => format!("{} long", dictionary.signal_length()),
    };
    format!(
        "{} · {size} · {}",
        sources_and_signals(snapshot).0,
        numbers::plural(dictionary.atom_count(), "atom")
    )
}

/// Returns how many sources the run has, and how many signals were taken from them.
pub fn count_data(snapshot: &Snapshot) -> String {
    let (sources, signals) = sources_and_signals(snapshot);
    format!(
        "{sources} · {} {signals}",
        numbers::count(snapshot.data.training.nrows() + snapshot.data.held_out.nrows())
    )
}

fn describe_data(snapshot: &Snapshot) -> String {
    let [training, held_out] =
        [&snapshot.data.training, &snapshot.data.held_out].map(|signals| signals.nrows());
    let share = 100.0 * held_out as f32 / (training + held_out) as f32;
    format!(
        "{}\n{share:.0}% held out · {} preprocessing",
        count_data(snapshot),
        snapshot.model().preprocessing.kind.name()
    )
    .replace("none preprocessing", "no preprocessing")
}

fn samples_menu(ui: &mut Ui, actions: &mut Actions) {
    let all: Vec<_> = SAMPLES.iter().copied().map(Source::Sample).collect();
    let groups = [
        ("Five photographs", Source::default_samples()),
        ("All nine images", all.clone()),
        ("An ECG", vec![Source::Sample(ECG)]),
        ("Handwritten digits", vec![Source::Sample(DIGITS)]),
        ("A planted dictionary", vec![Source::Sample(PLANTED[0])]),
        ("Bars", vec![Source::Sample(PLANTED[1])]),
        ("Points in the plane", vec![Source::Sample(PLANTED[2])]),
    ];
    let groups = groups.into_iter().map(|(name, sources)| (name.to_owned(), sources));
    for (index, (name, sources)) in
        groups.chain(all.into_iter().map(|one| (one.name(), vec![one]))).enumerate()
    {
        if [4, 7].contains(&index) {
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
        ("FASE as in Mahnaz (2015)", Some(Preset::Thesis)),
        ("FSA as in Mou and Barbu (2018)", Some(Preset::Poster)),
    ];
    for (name, preset) in presets {
        if ui.button(name).clicked() {
            actions.push(Action::UsePreset(preset));
        }
    }
}
