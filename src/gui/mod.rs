//! The Atomscope window, built with egui.
//!
//! [`open`] runs it as a native application. [`App`] is the same window as an [`eframe::App`], for a caller
//! that has its own event loop, such as a test harness.
//!
//! In each frame, the views read the shared state and emit actions, which are applied once the frame has been
//! laid out. Training, coding and file access run on background threads, so the window never waits for them.

mod action;
mod bars;
mod chart;
mod classify;
mod command;
mod compare;
mod control;
mod disk;
mod dispatch;
mod exports;
mod help;
mod inspect;
mod layout;
mod lessons;
mod methods;
mod plane;
mod scene;
mod sheet;
mod slider;
mod slider_curve;
mod theme;
mod thumbnail;
mod timeline;
mod train;
mod tune;
mod widgets;
mod workbench;

use std::path::PathBuf;

use egui::{Context, Ui};

use self::action::Actions;
use self::classify::ClassifyTab;
use self::compare::CompareTab;
use self::disk::{Autosave, Disk};
use self::inspect::InspectTab;
use self::train::TrainTab;
use self::tune::TuneTab;
use self::workbench::{Tab, Workbench};
use crate::documents::Opening;
use crate::{Error, Result, interrupt};

const ICON: &[u8] = include_bytes!("../../assets/icon.png");

/// Opens the window on `opening`, and blocks until it is closed. Call it from the main thread.
///
/// `tab` names the tab to show first: `train`, `compare`, `inspect`, `tune`, `classify` or `lessons`. The
/// window saves its state from time to time in the user's state directory.
///
/// # Errors
///
/// Fails if `tab` is not one of those names, or if no window can be opened, as when there is no display.
pub fn open(opening: Opening, tab: Option<&str>) -> Result<()> {
    let unknown =
        |name| Error::Input(format!("--tab cannot be {name}: give one of {}", Tab::NAMES.join(", ")));
    let tab = tab.map(|name| Tab::named(name).ok_or_else(|| unknown(name))).transpose()?;
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([900.0, 560.0])
        .with_icon(eframe::icon_data::from_png_bytes(ICON).expect("a bundled image"))
        .with_app_id("atomscope");
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create = |context: &eframe::CreationContext<'_>| {
        let mut app = App::new(&context.egui_ctx, opening, Autosave::usual_folder())?;
        if let Some(tab) = tab {
            app.workbench.show(tab);
        }
        // Ctrl+C in the terminal closes the window in the ordinary way, so that its state is saved.
        let context = context.egui_ctx.clone();
        interrupt::defer(move || {
            context.send_viewport_cmd_to(egui::ViewportId::ROOT, egui::ViewportCommand::Close)
        });
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    eframe::run_native("Atomscope", options, Box::new(create)).map_err(|error| {
        // The message starts with a location in a library's source code. Only its last part helps the user.
        let cause = error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').to_owned();
        Error::System(format!(
            "cannot open a window: {cause}.\nWith no display, use the commands that --help lists, as in: atomscope compare --out results"
        ))
    })
}

/// The Atomscope window as an [`eframe::App`]: its tabs, the state that they share and its worker threads.
///
/// Dropping it stops the workers, writes a last autosave and waits for any export that is being written.
pub struct App {
    context: Context,
    workbench: Workbench,
    disk: Disk,
    train: TrainTab,
    compare: CompareTab,
    inspect: InspectTab,
    tune: TuneTab,
    classify: ClassifyTab,
    /// During a presentation, the zoom factor to restore afterwards. It is `None` at other times.
    presenting: Option<f32>,
    shows_help: bool,
}

impl App {
    /// Installs Atomscope's fonts and theme in `context`, starts the worker threads and opens `opening`.
    ///
    /// The window saves its state in the folder `autosaves`, and offers to restore an earlier window that it
    /// finds there. With `None` it does neither.
    ///
    /// # Errors
    ///
    /// Fails if the threads cannot be started. A problem with the data is shown in the window instead.
    pub fn new(context: &Context, opening: Opening, autosaves: Option<PathBuf>) -> Result<Self> {
        theme::install(context);
        let is_own_data = opening.plan.sources.iter().any(|source| source.path().is_some());
        let mut app = Self {
            context: context.clone(),
            workbench: Workbench::new(context)?,
            disk: Disk::new(context, autosaves),
            train: TrainTab::default(),
            compare: CompareTab::default(),
            inspect: InspectTab::default(),
            tune: TuneTab::default(),
            classify: ClassifyTab::default(),
            presenting: None,
            shows_help: false,
        };
        if opening.lesson.is_some() || opening.sweep.is_some() || opening.labelled.is_some() {
            app.workbench.open(opening.plan.clone());
        }
        app.open(opening);
        app.disk.autosave.note_change(is_own_data);
        app.workbench.send_requests();
        Ok(app)
    }

    /// Opens a page of a lesson, or the list of lessons for `None`.
    fn turn_to(&mut self, place: Option<[usize; 2]>) {
        // A page replaces the user's run and settings, so they are autosaved first.
        if self.workbench.lessons_state.place.is_none() && place.is_some() {
            let outgoing = self.scene();
            self.disk.autosave.start_new_file(outgoing);
        }
        self.train = TrainTab::default();
        self.compare = CompareTab::default();
        if let Err(error) = self.workbench.turn_to(place) {
            self.workbench.report(error);
        }
    }

    /// Starts or ends a full-screen presentation of the lessons.
    fn present(&mut self, is_on: bool) {
        let before = std::mem::replace(&mut self.presenting, is_on.then(|| self.context.zoom_factor()));
        if let Some(zoom) = before {
            self.context.set_zoom_factor(zoom);
        }
        self.context.send_viewport_cmd(egui::ViewportCommand::Fullscreen(is_on));
        self.workbench.show(Tab::Lessons);
    }
}

impl eframe::App for App {
    fn logic(&mut self, _: &Context, _: &mut eframe::Frame) {
        if self.workbench.collect() {
            self.disk.autosave.note_change(false);
        }
        let scene = self.disk.autosave.is_due().then(|| self.scene()).flatten();
        if let Some(failure) = self.disk.autosave.poll(scene) {
            self.workbench.report(failure);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let mut actions = Actions::new();
        if !self.disk.has_dialog() && !self.shows_help {
            self.read_keys(ui, &mut actions);
        }
        self.lay_out(ui, &mut actions);
        self.disk.show(ui, &mut actions);
        self.shows_help = self.shows_help && !help::show(ui);
        // Views change some state of their own, such as a zoom, without an action. Any input may therefore have
        // changed what the autosave should hold.
        if ui.input(|input| {
            input.pointer.any_released() || input.is_scrolling() || !input.keys_down.is_empty()
        }) {
            self.disk.autosave.note_change(false);
        }
        for action in actions {
            self.dispatch(action);
        }
        self.workbench.send_requests();
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let scene = self.scene();
        self.disk.autosave.finish(scene);
    }
}
