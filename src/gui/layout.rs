//! The layout of the window: the top bar, the status bar, the sidebar and the main view.

use egui::{Align, CentralPanel, Frame, Key, Layout, Margin, Panel, ScrollArea, Ui, Vec2, vec2};

use super::action::{Action, Actions};
use super::command::{self, Command};
use super::theme::Palette;
use super::workbench::Tab;
use super::{App, bars, classify, compare, lessons, timeline, tune, widgets};
use crate::documents::Stage;

/// In a presentation, the window is zoomed until it is about this size in points, so that the text is large.
const PRESENTATION_SIZE: Vec2 = vec2(1120.0, 630.0);

impl App {
    pub(super) fn read_keys(&self, ui: &Ui, actions: &mut Actions) {
        let arrows = match self.workbench.stage() {
            Some(Stage::Inspect) => Some([Command::Back, Command::Step]),
            _ => (self.workbench.tab == Tab::Lessons).then_some([Command::PreviousPage, Command::NextPage]),
        };
        command::read_keys(ui, arrows, actions);
        if self.presenting.is_some() && ui.input(|input| input.key_pressed(Key::Escape)) {
            actions.push(Action::Command(Command::Present));
        }
    }

    pub(super) fn lay_out(&mut self, ui: &mut Ui, actions: &mut Actions) {
        let workbench = &self.workbench;
        let palette = Palette::of(ui);
        let bar = Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(16, 0));
        let is_lesson = workbench.tab == Tab::Lessons;
        let is_presenting = self.presenting.is_some();
        if is_presenting {
            let zoom = (ui.ctx().content_rect().size() * ui.ctx().zoom_factor() / PRESENTATION_SIZE)
                .min_elem()
                .max(1.0);
            if (zoom - ui.ctx().zoom_factor()).abs() > 0.02 {
                ui.ctx().set_zoom_factor(zoom);
            }
        }
        if !(is_presenting && is_lesson) {
            Panel::top("top").frame(bar).exact_size(46.0).show(ui, |ui| bars::top(ui, self, actions));
        }
        Panel::bottom("status").frame(bar).exact_size(38.0).show(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if is_presenting && is_lesson {
                    bars::playback(ui, workbench, actions);
                } else {
                    Command::Help.attach(ui.selectable_label(false, "Help (F1)"), actions);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    timeline::show(ui, workbench, actions)
                });
            });
        });
        let width = if is_lesson { 350.0 } else { 276.0 };
        Panel::left("settings")
            .frame(Frame::new().fill(palette.panel))
            .resizable(false)
            .exact_size(width)
            .show(ui, |ui| {
                if is_lesson && workbench.lessons_state.place.is_some() {
                    Panel::bottom("turning")
                        .frame(bar)
                        .exact_size(44.0)
                        .show(ui, |ui| lessons::page_buttons(ui, &workbench.lessons_state, actions));
                }
                ScrollArea::vertical()
                    .id_salt((workbench.tab, workbench.lessons_state.place))
                    .auto_shrink(false)
                    .show(ui, |ui| {
                        Frame::new().inner_margin(Margin::symmetric(16, 8)).show(ui, |ui| {
                            match workbench.tab {
                                Tab::Train => self.train.sidebar(ui, workbench, actions),
                                Tab::Compare => compare::sidebar(ui, workbench, actions),
                                Tab::Inspect => self.inspect.sidebar(ui, workbench, actions),
                                Tab::Tune => tune::sidebar(ui, workbench, actions),
                                Tab::Classify => classify::sidebar(ui, &workbench.classify_state, actions),
                                Tab::Lessons => lessons::sidebar(ui, workbench, actions),
                            }
                        });
                    });
            });
        CentralPanel::no_frame().frame(Frame::new().fill(palette.page).inner_margin(widgets::GAP)).show(
            ui,
            |ui| {
                if !is_lesson {
                    bars::offer(ui, &self.disk.autosave, actions);
                }
                bars::notice(ui, workbench, actions);
                match workbench.stage() {
                    None if workbench.tab == Tab::Tune => self.tune.show(ui, workbench, actions),
                    None if workbench.tab == Tab::Classify => {
                        self.classify.show(ui, &workbench.classify_state, actions)
                    }
                    None => lessons::contents(ui, &workbench.lessons_state, actions),
                    Some(Stage::Train) => self.train.show(ui, workbench, actions),
                    Some(Stage::Compare | Stage::Inspect) if is_lesson && !workbench.has_reached_goal() => {
                        ui.centered_and_justified(|ui| ui.weak("Learning the dictionary…"));
                    }
                    Some(Stage::Compare) => self.compare.show(ui, workbench, actions),
                    Some(Stage::Inspect | Stage::Plane) => self.inspect.show(ui, workbench, actions),
                }
            },
        );
    }
}
