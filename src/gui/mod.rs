//! The window. Views read the [`Workbench`] and emit [`Action`]s; workers do the computing.

mod action;
mod bars;
mod chart;
mod command;
mod compare;
mod control;
mod disk;
mod exports;
mod glimpse;
mod scene;
mod sheet;
mod theme;
mod train;
mod widgets;
mod workbench;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{CentralPanel, Context, Frame, Margin, Panel, ScrollArea, Theme, Ui};

use self::action::{Action, Actions, Errand, Purpose};
use self::command::Command;
use self::compare::{CompareTab, Edit};
use self::disk::{Autosave, Disk};
use self::theme::Palette;
use self::train::TrainTab;
use self::workbench::{Tab, Workbench};
use crate::experiment::{Export, Opening, repeating_command};
use crate::{Error, Result};

/// Opens the window on a run and a tab, and returns when it is closed.
pub fn open(opening: Opening, tab: Option<&str>) -> Result<()> {
    let unknown =
        |name| Error::Input(format!("--tab cannot be {name}: give one of {}", Tab::NAMES.join(", ")));
    let tab = tab.map(|name| Tab::named(name).ok_or_else(|| unknown(name))).transpose()?;
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([900.0, 560.0])
        .with_app_id("atomscope");
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create = |context: &eframe::CreationContext<'_>| {
        let mut app = App::new(&context.egui_ctx, opening, Autosave::usual_folder())?;
        tab.into_iter().for_each(|tab| app.workbench.apply(Action::Show(tab)));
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
    context: Context,
    workbench: Workbench,
    disk: Disk,
    train: TrainTab,
    compare: CompareTab,
}

impl App {
    /// Starts the workers. The window saves itself in the folder `autosaves`, if there is one.
    pub fn new(context: &Context, opening: Opening, autosaves: Option<PathBuf>) -> Result<Self> {
        theme::install(context);
        let is_own_data = opening.plan.sources.iter().any(|source| source.path().is_some());
        let mut app = Self {
            context: context.clone(),
            workbench: Workbench::new(context)?,
            disk: Disk::new(context, autosaves),
            train: TrainTab::default(),
            compare: CompareTab::default(),
        };
        app.open(opening);
        app.disk.autosave.note_change(is_own_data);
        app.workbench.send_wishes();
        Ok(app)
    }

    fn act(&mut self, action: Action) {
        // A worker will answer a slider in a moment, and a frame meanwhile would only delay it.
        let is_slider = matches!(action, Action::Set(..) | Action::Compare(Edit::InPane(..)));
        self.context.request_repaint_after(Duration::from_millis(if is_slider { 120 } else { 0 }));
        let is_work = !matches!(
            action,
            Action::Disk(_)
                | Action::DismissNotice
                | Action::Report(_)
                | Action::Show(_)
                | Action::Command(Command::Quit)
        );
        match action {
            Action::Command(command) => self.obey(command),
            Action::Disk(errand) => self.disk.run(errand, &mut self.workbench),
            Action::Open(opening) => self.open(*opening),
            other => self.workbench.apply(other),
        }
        self.disk.autosave.note_change(is_work);
    }

    fn obey(&mut self, command: Command) {
        let record = self.workbench.snapshot.as_ref().map(|snapshot| Arc::clone(&snapshot.record));
        let save = |export: Export| {
            let extension = export.naming().1.first().copied().unwrap_or_default();
            Purpose::Save(Arc::new(export), extension)
        };
        let purpose = match command {
            Command::Open => Some(Purpose::Open),
            Command::StartFrom => Some(Purpose::StartFrom),
            Command::OpenMask => Some(Purpose::Mask),
            Command::OpenDictionary => Some(Purpose::Dictionary),
            Command::SaveScene => self.scene().map(Export::Scene).map(save),
            Command::SaveModel => record.map(Export::Model).map(save),
            Command::ExportAll => Some(save(Export::Folder(self.exports()))),
            Command::CopyCommand => {
                let copied = record.map(|record| repeating_command(&record.saved)).map(|line| {
                    line.inspect(|line| self.context.copy_text(line.clone()))
                        .map(|line| format!("Copied: {}", widgets::shortened(&line, 300)))
                });
                return copied.into_iter().for_each(|copied| {
                    self.workbench.apply(copied.map_or_else(Action::Report, Action::Tell))
                });
            }
            Command::SwitchTheme => {
                return self.context.set_theme(if self.context.theme() == Theme::Dark {
                    Theme::Light
                } else {
                    Theme::Dark
                });
            }
            Command::OpenPath => {
                return self.disk.run(Errand::Type(Purpose::Open, String::new()), &mut self.workbench);
            }
            Command::TypePaths => {
                self.disk.always_types ^= true;
                let how = if self.disk.always_types { "by a typed path" } else { "with the system's dialog" };
                return self.workbench.apply(Action::Tell(format!("Files are now asked for {how}.")));
            }
            Command::Quit => return self.context.send_viewport_cmd(egui::ViewportCommand::Close),
            other => return self.workbench.obey(other),
        };
        purpose.into_iter().for_each(|purpose| self.disk.run(Errand::Pick(purpose), &mut self.workbench));
    }
}

impl eframe::App for App {
    fn logic(&mut self, _: &Context, _: &mut eframe::Frame) {
        if self.workbench.collect() {
            self.disk.autosave.note_change(false);
        }
        let scene = self.disk.autosave.is_due().then(|| self.scene()).flatten();
        if let Some(failure) = self.disk.autosave.keep_up(scene) {
            self.workbench.apply(failure);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (workbench, palette, mut actions) = (&self.workbench, Palette::of(ui), Actions::new());
        if !self.disk.has_dialog() {
            command::read_keys(ui, &mut actions);
        }
        let bar = Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(16, 0));
        Panel::top("top").frame(bar).exact_size(46.0).show(ui, |ui| bars::top(ui, self, &mut actions));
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
                bars::offer(ui, &self.disk.autosave, &mut actions);
                bars::notice(ui, workbench, &mut actions);
                match workbench.tab {
                    Tab::Train => self.train.show(ui, workbench, &mut actions),
                    Tab::Compare => self.compare.show(ui, workbench, &mut actions),
                }
            },
        );
        self.disk.show(ui, &mut actions);
        // Views keep some state of their own, such as a zoom.
        if ui.input(|input| {
            input.pointer.any_released() || input.is_scrolling() || !input.keys_down.is_empty()
        }) {
            self.disk.autosave.note_change(false);
        }
        actions.into_iter().for_each(|action| self.act(action));
        self.workbench.send_wishes();
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let scene = self.scene();
        self.disk.autosave.finish(scene);
    }
}
