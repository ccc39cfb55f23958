//! The window. Views read the [`Workbench`] and emit [`Action`]s; workers do the computing.

mod action;
mod bars;
mod chart;
mod command;
mod compare;
mod control;
mod dialogs;
mod numbers;
mod theme;
mod train;
mod widgets;
mod workbench;

use std::time::Duration;

use egui::{CentralPanel, Frame, Margin, Panel, ScrollArea, Ui};

use self::action::{Action, Actions};
use self::compare::{CompareTab, Edit};
use self::dialogs::Dialogs;
use self::theme::Palette;
use self::train::TrainTab;
use self::workbench::{Tab, Workbench};
use crate::experiment::Plan;
use crate::{Error, Result};

/// Opens the window on a run and a tab, and returns when it is closed.
pub fn open(plan: Plan, tab: Option<&str>) -> Result<()> {
    let unknown =
        |name| Error::Input(format!("--tab cannot be {name}: give one of {}", Tab::NAMES.join(", ")));
    let tab = tab.map_or(Ok(Tab::Train), |name| Tab::named(name).ok_or_else(|| unknown(name)))?;
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([900.0, 560.0])
        .with_app_id("atomscope");
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create = |context: &eframe::CreationContext<'_>| {
        let mut app = App::new(&context.egui_ctx, plan)?;
        app.workbench.apply(Action::Show(tab));
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    eframe::run_native("Atomscope", options, Box::new(create)).map_err(|error| {
        // What comes before the last colon is a place in a library's source.
        let cause = error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').to_owned();
        Error::System(format!(
            "cannot open a window: {cause}.\nWith no display, use the commands that --help lists, as in: atomscope compare --out results"
        ))
    })
}

/// The whole window.
pub struct App {
    workbench: Workbench,
    dialogs: Dialogs,
    train: TrainTab,
    compare: CompareTab,
}

impl App {
    /// Starts the workers on `plan`.
    pub fn new(context: &egui::Context, plan: Plan) -> Result<Self> {
        theme::install(context);
        let workbench = Workbench::new(context, plan)?;
        Ok(Self {
            dialogs: Dialogs::new(),
            workbench,
            train: TrainTab::default(),
            compare: CompareTab::default(),
        })
    }
}

impl eframe::App for App {
    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.workbench.collect();
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (workbench, palette, mut actions) = (&self.workbench, Palette::of(ui), Actions::new());
        if !self.dialogs.is_open() {
            command::read_keys(ui, &mut actions);
        }
        let bar = Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(16, 0));
        Panel::top("top").frame(bar).exact_size(46.0).show(ui, |ui| bars::top(ui, workbench, &mut actions));
        Panel::bottom("status")
            .frame(bar)
            .exact_size(38.0)
            .show(ui, |ui| bars::status(ui, workbench, &mut actions));
        Panel::left("settings")
            .frame(Frame::new().fill(palette.panel))
            .resizable(false)
            .exact_size(276.0)
            .show(ui, |ui| {
                ScrollArea::vertical().id_salt(workbench.tab).auto_shrink(false).show(ui, |ui| {
                    Frame::new().inner_margin(Margin::symmetric(16, 8)).show(ui, |ui| match workbench.tab {
                        Tab::Train => self.train.sidebar(ui, workbench, &mut actions),
                        Tab::Compare => compare::sidebar(ui, workbench, &mut actions),
                    });
                });
            });
        CentralPanel::no_frame().frame(Frame::new().fill(palette.page).inner_margin(widgets::GAP)).show(
            ui,
            |ui| {
                bars::notice(ui, workbench, &mut actions);
                match workbench.tab {
                    Tab::Train => self.train.show(ui, workbench, &mut actions),
                    Tab::Compare => self.compare.show(ui, workbench, &mut actions),
                }
            },
        );
        self.dialogs.show(ui, &mut actions);
        for action in actions {
            // A worker will answer a slider in a moment, and a frame meanwhile would only delay it.
            let is_slider = matches!(action, Action::Set(..) | Action::Compare(Edit::InPane(..)));
            ui.ctx().request_repaint_after(Duration::from_millis(if is_slider { 120 } else { 0 }));
            match action {
                Action::Command(command) => self.workbench.obey(command, ui.ctx(), &mut self.dialogs),
                Action::Open(paths) => self.dialogs.open(paths, &self.workbench, ui.ctx()),
                other => self.workbench.apply(other),
            }
        }
        self.workbench.send_wishes();
    }
}
