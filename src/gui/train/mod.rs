//! The Train tab: the live atoms beside the run's curves.

mod cloud;
mod dictionary;
mod plots;
mod sample;
mod sidebar;
mod slow;

use egui::{Context, Rect, Ui, vec2};
use ndarray::{Array2, Axis};

use self::dictionary::DictionaryView;
use self::sample::SampleView;
use super::action::{Action, Actions};
use super::chart::View;
use super::sheet::Sheet;
use super::theme::Palette;
use super::thumbnail::ThumbnailStrip;
use super::widgets::{self, GAP};
use super::workbench::{Tab, Workbench};
use crate::Error;
use crate::coding::{ETA, LAMBDA, MAX_ERROR, METHOD, Method};
use crate::data::Recovery;
use crate::export::Export;
use crate::numbers;
use crate::reports::Curves;
use crate::settings::{Spec, Value};
use crate::worker::Snapshot;

/// The width that is kept for the plots beside the dictionary, in points.
const ROOM_FOR_PLOTS: f32 = 385.0;

/// The view of the Train tab.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct TrainTab {
    dictionary: DictionaryView,
    /// Whether the optimality plot shows the number of KKT violations, and not the largest one.
    counts_violations: bool,
    /// The thumbnails of the data, with the number of the run that they belong to.
    #[serde(skip)]
    strip: (u64, ThumbnailStrip),
    #[serde(skip)]
    sample: SampleView,
    /// The run and the coder that were last shown.
    #[serde(skip)]
    shown: Option<(u64, Method)>,
}

impl TrainTab {
    pub fn sidebar(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        if let Some(snapshot) = workbench.snapshot.as_ref().filter(|snapshot| snapshot.run != self.strip.0) {
            self.strip = (snapshot.run, ThumbnailStrip::new(ui.ctx(), &snapshot.loaded.thumbnails));
        }
        sidebar::show(ui, &self.strip.1, workbench, actions);
    }

    /// Returns the run's exports. The plots are those on screen.
    pub fn exports(&self, context: &Context, snapshot: &Snapshot, workbench: &Workbench) -> Vec<Export> {
        let mut exports = Export::of_run(&snapshot.record);
        if let Some(sources) = plot_sources(context, snapshot, workbench) {
            exports.retain(|export| !matches!(export, Export::Plot(name, _) if name != "atom-curves"));
            exports.extend(sources.exports(self.counts_violations));
        }
        exports
    }

    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        let Some(snapshot) = &workbench.snapshot else { return };
        let now = (snapshot.run, snapshot.model().settings.get(&METHOD));
        if self.shown.replace(now).is_some_and(|before| before != now) {
            // The curves of another run or coder lie elsewhere, so a zoomed plot would be empty.
            View::reset_all(ui.ctx());
        }
        let is_lesson = workbench.tab == Tab::Lessons;
        if !problem_banner(ui, snapshot, actions) && !is_lesson {
            ui.add_space(-4.0);
            widgets::aside(ui, introduction(snapshot));
        }
        let whole = ui.available_rect_before_wrap();
        let is_plane = snapshot.model().dictionary.signal_length() == 2;
        let lower_height = match (is_plane, is_lesson) {
            (true, _) => -GAP,
            (false, true) => dictionary::DETAIL_CARD_HEIGHT,
            (false, false) => (0.28 * whole.height()).clamp(dictionary::DETAIL_CARD_HEIGHT, 230.0),
        };
        // The grid of atoms is square, and the plots take the remaining width.
        let split = whole.left()
            + (whole.height() - lower_height - dictionary::HEADER_HEIGHT)
                .min(whole.width() - ROOM_FOR_PLOTS)
                .clamp(0.44 * whole.width(), 0.6 * whole.width());
        let (upper, lower) = whole.with_max_x(split).split_top_bottom_at_y(whole.bottom() - lower_height);
        widgets::card(ui, upper.with_max_y(upper.bottom() - GAP), "dictionary", |ui| match is_plane {
            true => cloud::show(ui, snapshot),
            false => self.dictionary.show(ui, snapshot, workbench.snapshots_seen),
        });
        if !is_plane {
            widgets::card(ui, lower, "below the atoms", |ui| {
                match is_lesson || self.dictionary.has_chosen() {
                    true => self.dictionary.show_detail(ui, snapshot, !is_lesson, actions),
                    false => self.sample.show(ui, snapshot.model(), workbench.what_if()),
                }
            });
        }
        let mut beside = whole.with_min_x(split + GAP);
        if workbench.request.is_slow {
            let card = if snapshot.model().dictionary.signal_length() == 2 {
                beside.with_max_y(beside.top() + 112.0)
            } else {
                beside
            };
            widgets::card(ui, card, "slow", |ui| slow::show(ui, snapshot));
            beside.min.y = card.bottom() + GAP;
        } else if let Some(planted) = snapshot.planted.as_ref().filter(|planted| planted.ncols() > 2) {
            let card = beside.with_max_y(beside.top() + 0.3 * beside.height());
            widgets::card(ui, card, "planted", |ui| planted_atoms(ui, planted, snapshot));
            beside.min.y = card.bottom() + GAP;
        }
        if let Some(sources) = plot_sources(&ui.ctx().clone(), snapshot, workbench) {
            let settings = &snapshot.model().settings;
            let is_sparsity_fixed = !settings.get(&METHOD).is_l1()
                && (settings.get(&MAX_ERROR) == 0.0 || !settings.get(&METHOD).has(&MAX_ERROR.spec));
            plots::show(ui, beside, &sources, is_sparsity_fixed && !is_lesson, &mut self.counts_violations);
        }
    }
}

/// Gathers what the plots show, unless nothing has been measured yet. Pinned runs are compared over the whole run.
fn plot_sources<'a>(
    context: &'a Context,
    snapshot: &'a Snapshot,
    workbench: &'a Workbench,
) -> Option<plots::Sources<'a>> {
    let history = &snapshot.record.past.history;
    let is_whole = workbench.shows_whole_run || !workbench.pins.all.is_empty();
    Some(plots::Sources {
        curves: if is_whole { Curves::of(history) } else { Curves::of_regime(history) }?,
        whole: Curves::of(history)?,
        context,
        baselines: &snapshot.baselines,
        pins: &workbench.pins,
        descent: workbench.what_if().and_then(|what_if| what_if.descent.as_deref()),
    })
}

/// Says in a line what is being watched.
fn introduction(snapshot: &Snapshot) -> String {
    let model = snapshot.model();
    let signal = match model.shape {
        None => "row".to_owned(),
        Some(shape) if shape.height == 1 => format!("window of {} samples", shape.width),
        Some(shape) => format!("{}×{} patch", shape.width, shape.height),
    };
    let atoms = numbers::plural(model.dictionary.atom_count(), "atom");
    let data = sidebar::count_data(snapshot);
    format!(
        "Watch {atoms} being learned, so that a weighted sum of a few can rebuild any {signal} of the data ({data}). F1 opens help."
    )
}

/// Draws the true atoms of synthetic data, and outlines those that the run has recovered.
fn planted_atoms(ui: &mut Ui, planted: &Array2<f32>, snapshot: &Snapshot) {
    widgets::header(ui, None, "Planted atoms", |ui| {
        widgets::aside(ui, "framed once found");
    });
    let space = ui.available_rect_before_wrap();
    let count = planted.nrows();
    let palette = Palette::of(ui);
    let (columns, pitch) = widgets::best_grid(space, count);
    let sheet = Sheet::of(ui.ctx(), planted.rows(), snapshot.model().layout());
    for (index, atom) in planted.axis_chunks_iter(Axis(0), 1).enumerate() {
        let rect = Rect::from_min_size(
            space.min + pitch * vec2((index % columns) as f32, (index / columns) as f32),
            vec2(pitch, pitch),
        )
        .shrink(2.0);
        sheet.paint(ui.painter(), palette, rect, index, atom.row(0));
        if Recovery::of(snapshot.model().dictionary.atoms(), atom).found > 0 {
            ui.painter().rect_stroke(rect, 1.0, (2.0, palette.accent), egui::StrokeKind::Middle);
        }
    }
}

/// Explains why the run has stopped or is making no progress, with a button that applies the fix if one is
/// known. Returns whether there is such a problem.
fn problem_banner(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Actions) -> bool {
    let (text, fix): (String, Option<(&'static Spec, Value)>) = match (&snapshot.failure, &snapshot.probe) {
        (Some(error), _) => {
            let fix = if let Error::Diverged { setting, safe, .. } = error {
                Some((*setting, *safe))
            } else {
                None
            };
            (format!("{error}. The run has stopped, and keeps its last good dictionary."), fix)
        }
        (None, Some(probe)) if !probe.warnings.is_empty() => {
            let diagnostics = &probe.diagnostics;
            let fix = (diagnostics.overshot > 0)
                .then_some(&ETA.spec)
                .or((diagnostics.empty == diagnostics.signals).then_some(&LAMBDA.spec));
            (format!("{}.", probe.warnings[0]), fix.map(|spec| (spec, Value::Auto)))
        }
        _ => return false,
    };
    let palette = Palette::of(ui);
    widgets::banner(
        ui,
        if snapshot.failure.is_some() { palette.error } else { palette.penalty },
        &text,
        |ui| {
            if let Some((spec, value)) = fix
                && widgets::toggle(ui, true, &format!("Set {} to {value}", spec.short_name())).clicked()
            {
                actions.push(Action::Set(spec, Some(value)));
            }
        },
    );
    true
}
