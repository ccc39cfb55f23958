//! The Inspect tab. It steps through one or two coders on one signal, or shows the geometry of a code with two
//! atoms.

mod picker;
mod plane;
mod sidebar;
mod state;
mod sum;

use std::time::{Duration, Instant};

use egui::{Label, Rect, RichText, Ui};

use self::picker::Picker;
use self::plane::PlaneView;
pub use self::state::{Edit, InspectState};
use super::action::{Action, Actions};
use super::chart;
use super::theme::Palette;
use super::widgets::{self, GAP};
use super::workbench::{Tab, Workbench};
use crate::export::Export;
use crate::figures::{Ink, Plot};
use crate::jobs::Trace;
use crate::worker::Inspection;

/// How long playing a whole trace takes, unless that would make a step last longer than [`SLOWEST_STEP`].
const PLAYBACK_TIME: Duration = Duration::from_secs(14);
/// The longest time for which one step is shown during playback.
const SLOWEST_STEP: Duration = Duration::from_millis(900);
/// The shortest time between two frames of playback. A long trace skips steps to keep to it.
const FASTEST_FRAME: Duration = Duration::from_millis(80);

/// The sentence and the plots that explain one step of a coder.
type Explanation = (String, Vec<Plot>);

/// The view of the Inspect tab. It holds the playback clock and what is cached for drawing.
#[derive(Default)]
pub struct InspectTab {
    picker: Picker,
    plane: PlaneView,
    /// The explanation of each trace, keyed by the number of the inspection and the step.
    shown: Option<((u64, usize), Vec<Explanation>)>,
    last_move: Option<Instant>,
}

impl InspectTab {
    pub fn sidebar(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        sidebar::show(ui, &mut self.picker, workbench, actions);
    }

    pub fn exports(&self, workbench: &Workbench) -> Vec<Export> {
        let Some(inspection) = workbench.inspection.as_ref().filter(|_| !workbench.inspect_state.shows_plane)
        else {
            return self.plane.exports();
        };
        let at = workbench.inspect_state.step_within(inspection.last());
        let mut plots = Vec::new();
        for (index, (trace, coefficients)) in inspection.traces.iter().flatten().enumerate() {
            let own = trace.plots(at.min(trace.last())).into_iter().chain([coefficients.clone()]).zip(1..);
            let name = format!("{}{}", trace.method.name(), "-rival".repeat(index));
            let sum = sum::figure(trace, at.min(trace.last()), &workbench.inspect_state.left_out);
            plots.push(Export::Sum(format!("{name}-sum"), Box::new(sum)));
            let titled =
                |plot: Plot| Plot { title: format!("{}: {}", trace.method.label(), plot.title), ..plot };
            plots.extend(own.map(|(plot, number)| Export::Plot(format!("{name}-{number}"), titled(plot))));
        }
        plots.push(Export::Plot("error".to_owned(), Trace::error_plot(&inspection.traced())));
        plots
    }

    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, actions: &mut Actions) {
        if workbench.inspect_state.shows_plane {
            return self.plane.show(ui, &workbench.inspect_state.plane, actions);
        }
        let Some(inspection) = &workbench.inspection else { return };
        let inspect_state = &workbench.inspect_state;
        let palette = Palette::of(ui);
        for error in inspection
            .subject
            .as_ref()
            .err()
            .into_iter()
            .chain(inspection.traces.iter().filter_map(|trace| trace.as_ref().err()))
        {
            widgets::banner(ui, palette.error, &error.to_string(), |_| {});
        }
        let traces = inspection.traced();
        let at = inspect_state.step_within(inspection.last());
        if traces.is_empty() {
            return;
        }
        self.play(ui, inspect_state, inspection, actions);
        let whole = ui.available_rect_before_wrap();
        let is_roomy = whole.height() > 440.0 + 160.0 * traces.len() as f32;
        let height = if is_roomy && traces.len() == 1 { 156.0 } else { 122.0 };
        let (mut sums, rest) =
            whole.split_top_bottom_at_y(whole.top() + (height + GAP) * traces.len() as f32);
        sums.max.y -= GAP;
        // In a lesson the text replaces the sidebar, so the patch picker is drawn here instead.
        if workbench.tab == Tab::Lessons {
            let side = sums.height().min(0.2 * sums.width());
            self.picker.show(
                ui,
                Rect::from_min_size(sums.min, egui::vec2(side, sums.height())),
                workbench,
                actions,
            );
            sums.min.x += side + GAP;
        }
        for (index, (rect, trace)) in widgets::rows(sums, traces.len()).zip(&traces).enumerate() {
            widgets::card(ui, rect, ("sum", index), |ui| {
                sum::show(ui, trace, at.min(trace.last()), &inspect_state.left_out, actions)
            });
        }
        let mut images = rest;
        if is_roomy {
            images.max.y = rest.top() + 0.6 * rest.height();
            whole_traces(ui, rest.with_min_y(images.bottom() + GAP), inspection, at);
        }
        self.steps(ui, images, inspection, at);
    }

    /// Draws a card for each coder, with a sentence on its next move above plots of its state at step `at`.
    fn steps(&mut self, ui: &mut Ui, rect: Rect, inspection: &Inspection, at: usize) {
        let traces = inspection.traced();
        let key = (inspection.number, at);
        self.shown.take_if(|(known, _)| *known != key);
        let explain =
            |trace: &&Trace| (trace.sentence(at.min(trace.last())), trace.plots(at.min(trace.last())));
        let (_, shown) = self.shown.get_or_insert_with(|| (key, traces.iter().map(explain).collect()));
        for (index, ((rect, (sentence, plots)), trace)) in
            widgets::columns(rect, traces.len()).zip(&*shown).zip(&traces).enumerate()
        {
            widgets::card(ui, rect, ("step", index), |ui| {
                let palette = Palette::of(ui);
                let space = ui.max_rect();
                let lines = if space.width() > 1000.0 {
                    1.0
                } else if space.width() > 520.0 {
                    2.0
                } else {
                    3.0
                };
                // The sentence gets a fixed number of lines, so that the plot does not move from step to step.
                let (words, mut below) = space.split_top_bottom_at_y(space.top() + 10.0 + 18.0 * lines);
                let warning = trace
                    .warnings
                    .first()
                    .filter(|_| at >= trace.last())
                    .map_or(String::new(), |warning| format!(" But {warning}."));
                ui.scope_builder(
                    egui::UiBuilder::new().max_rect(words.with_min_y(words.top() + 4.0)),
                    |ui| {
                        let colour = if warning.is_empty() { palette.text } else { palette.ink(Ink::Orange) };
                        let label = ui.add(
                            Label::new(
                                RichText::new(format!("{sentence}{warning}")).size(14.0).color(colour),
                            )
                            .wrap(),
                        );
                        below.min.y = below.top().max(label.rect.bottom());
                    },
                );
                let plots = &plots[..if space.width() > 700.0 { plots.len() } else { 1 }];
                for (rect, plot) in widgets::columns(below, plots.len()).zip(plots) {
                    chart::titled(
                        &mut ui.new_child(egui::UiBuilder::new().id_salt(&plot.title).max_rect(rect)),
                        plot,
                        |_| {},
                    );
                }
            });
        }
    }

    /// Advances the shown step as time passes, while the trace is playing.
    fn play(
        &mut self,
        ui: &Ui,
        inspect_state: &InspectState,
        inspection: &Inspection,
        actions: &mut Actions,
    ) {
        let last = inspection.last();
        let moved = *self.last_move.get_or_insert_with(Instant::now);
        if !inspect_state.is_playing {
            self.last_move = None;
            return;
        }
        let each = (PLAYBACK_TIME / last.max(1) as u32).min(SLOWEST_STEP);
        if moved.elapsed() >= each.max(FASTEST_FRAME) {
            actions.push(Action::Inspect(Edit::Go(
                inspect_state.step_within(last) + moved.elapsed().div_duration_f32(each) as usize,
                true,
            )));
            self.last_move = Some(Instant::now());
        }
        ui.ctx().request_repaint_after(FASTEST_FRAME);
    }
}

/// Plots the coefficients and the error over all the steps, with a mark at step `at`.
fn whole_traces(ui: &mut Ui, rect: Rect, inspection: &Inspection, at: usize) {
    let traces = inspection.traces.iter().flatten();
    let named = |(trace, plot): &(Trace, Plot)| Plot {
        title: format!("{}: coefficients", trace.method.label()),
        ..plot.clone()
    };
    let plots: Vec<_> = traces.map(named).chain([Trace::error_plot(&inspection.traced())]).collect();
    for (index, (rect, mut plot)) in widgets::columns(rect, plots.len()).zip(plots).enumerate() {
        plot.marks.push((at as f64, String::new()));
        widgets::card(ui, rect, ("whole", index), |ui| chart::titled(ui, &plot, |_| {}));
    }
}
