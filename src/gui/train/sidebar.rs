//! The data, the method and its settings.

use egui::text::LayoutJob;
use egui::{ColorImage, Frame, Image, TextFormat, TextureHandle, Ui, vec2};

use crate::coding::{METHOD, Method};
use crate::data::{HOLD_OUT, PATCH, PATCHES, PREPARE, Picture, SEED};
use crate::experiment::Preset;
use crate::files::{SAMPLES, Source, to_byte};
use crate::gui::action::{Action, Actions};
use crate::gui::command::Command;
use crate::gui::control::{Controls, Owner};
use crate::gui::theme::{self, Palette};
use crate::gui::workbench::Workbench;
use crate::gui::{numbers, widgets};
use crate::learning::{ACTIVATION, ATOMS, BATCH, ENCODER_DECAY, ENCODER_STEP, REPLACE, START, UPDATE};
use crate::settings::Typed;
use crate::worker::Snapshot;

const MOST_THUMBNAILS: usize = 5;

/// The first pictures of a run, with their names.
#[derive(Default)]
pub struct Thumbnails {
    run: Option<u64>,
    pictures: Vec<(String, TextureHandle)>,
}

impl Thumbnails {
    fn show(&mut self, ui: &mut Ui, snapshot: &Snapshot) {
        if self.run.replace(snapshot.run) != Some(snapshot.run) {
            let pictures = snapshot.previews.iter().filter_map(|preview| {
                let name = match &preview.source {
                    Source::Sample(sample) => format!("{} ({})", sample.name, sample.credit),
                    file => file.name(),
                };
                Some((
                    name,
                    ui.ctx().load_texture(
                        "thumbnail",
                        image(preview.thumbnail.as_ref()?),
                        Default::default(),
                    ),
                ))
            });
            self.pictures = pictures.take(MOST_THUMBNAILS).collect();
        }
        if !self.pictures.is_empty() {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                for (name, texture) in &self.pictures {
                    ui.add(Image::new((texture.id(), vec2(45.0, 45.0))).corner_radius(4).alt_text(name))
                        .on_hover_text(name);
                }
            });
        }
    }
}

fn image(picture: &Picture) -> ColorImage {
    let (colour, range) = (picture.with_channels(3), picture.range());
    let bytes: Vec<u8> = colour.flat().iter().map(|&sample| to_byte(sample, range)).collect();
    ColorImage::from_rgb([picture.width(), picture.height()], &bytes)
}

pub fn show(ui: &mut Ui, thumbnails: &mut Thumbnails, workbench: &Workbench, actions: &mut Actions) {
    let (settings, snapshot) = (workbench.settings(), workbench.snapshot.as_ref());
    let (controls, method) = (Controls { settings, snapshot, owner: Owner::Run }, settings.get(&METHOD));
    let is_cut_up = snapshot.is_none_or(|snapshot| snapshot.model.shape.is_some());
    let has_encoder =
        method == Method::Fase || snapshot.is_some_and(|snapshot| snapshot.model.encoder.is_some());
    let only_if = |condition: bool, specs| if condition { specs } else { Vec::new() };
    let [main, rest] = method.settings();

    widgets::section(ui, "Data");
    if let Some(snapshot) = snapshot {
        thumbnails.show(ui, snapshot);
        ui.weak(describe_data(snapshot));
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
    let (source, signals) = match snapshot.model.shape {
        None => ("table", "rows"),
        Some(shape) if shape.height == 1 => ("recording", "windows"),
        Some(_) => ("picture", "patches"),
    };
    let [training, held_out] = snapshot.signals;
    let (sources, share) = (
        numbers::plural(snapshot.previews.len(), source),
        100.0 * held_out as f32 / (training + held_out) as f32,
    );
    format!(
        "{sources} · {} {signals}\n{share:.0}% held out · {} preparation",
        numbers::count(training + held_out),
        snapshot.model.preparation.kind.name()
    )
    .replace("none preparation", "no preparation")
}

fn samples_menu(ui: &mut Ui, actions: &mut Actions) {
    let all: Vec<_> = SAMPLES.iter().copied().map(Source::Sample).collect();
    let groups =
        [("Five scenes".to_owned(), Source::default_samples()), ("All nine".to_owned(), all.clone())];
    for (index, (name, sources)) in
        groups.into_iter().chain(all.into_iter().map(|one| (one.name(), vec![one]))).enumerate()
    {
        if index == 2 {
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
