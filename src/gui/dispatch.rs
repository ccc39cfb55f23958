//! What each action and each command does. Both matches are exhaustive, so a new one cannot be left unhandled.

use std::sync::Arc;
use std::time::Duration;

use egui::Theme;

use super::action::{Action, IoTask, Purpose};
use super::command::Command;
use super::workbench::{Playback, Tab};
use super::{App, compare, inspect, widgets};
use crate::export::{Export, repeating_command};

impl App {
    /// Applies an action that a view or a background thread has emitted.
    pub(super) fn dispatch(&mut self, action: Action) {
        // After a slider moves, the repaint is put off: a worker is about to answer, and drawing a frame in the
        // meantime would only delay it.
        let is_slider = matches!(
            action,
            Action::Set(..)
                | Action::Compare(compare::Edit::InPane(..))
                | Action::Inspect(inspect::Edit::InCoder(..))
        );
        self.context.request_repaint_after(Duration::from_millis(if is_slider { 120 } else { 0 }));
        let is_work = !matches!(
            action,
            Action::Disk(_)
                | Action::DismissNotice
                | Action::LookAt(_)
                | Action::Report(_)
                | Action::Show(_)
                | Action::Command(Command::Quit | Command::Help)
        );
        let workbench = &mut self.workbench;
        match action {
            Action::Command(command) => self.run_command(command),
            Action::Disk(task) => self.disk.run(task, workbench),
            Action::Open(opening) => self.open(*opening),
            Action::Page(place) => self.turn_to(place),
            Action::Show(tab) => workbench.show(tab),
            Action::Set(spec, value) => workbench.set(spec, value),
            Action::UsePreset(preset) => workbench.use_preset(preset),
            Action::LearnFrom(sources) => workbench.learn_from(sources),
            Action::StartFrom(atoms) => workbench.start_from(atoms),
            Action::Report(error) => workbench.report(error),
            Action::Tell(text) => workbench.tell(text),
            Action::DismissNotice => workbench.notice = None,
            Action::ShowWholeRun(is_whole) => workbench.shows_whole_run = is_whole,
            Action::Rewind(step) => workbench.rewind(step),
            Action::Compare(edit) => workbench.edit_compare(edit),
            Action::LookAt(region) => workbench.in_view.set(region),
            Action::Inspect(edit) => workbench.edit_inspect(edit),
            Action::Tune(edit) => workbench.edit_tune(edit),
            Action::Classify(edit) => workbench.edit_classify(edit),
            Action::Pins(edit) => workbench.pins.edit(edit),
            Action::Restore(index) => workbench.restore_pin(index),
            Action::Adopt(settings) => workbench.adopt(&settings),
            Action::Follow(spot) => workbench.follow(spot),
        }
        self.disk.autosave.note_change(is_work && self.workbench.tab != Tab::Lessons);
    }

    fn run_command(&mut self, command: Command) {
        let workbench = &mut self.workbench;
        match command {
            Command::PlayOrPause => workbench.playback(Playback::PlayOrPause),
            Command::Step => workbench.playback(Playback::Step),
            Command::Back => workbench.playback(Playback::Back),
            Command::SlowMotion => workbench.toggle_slow_motion(),
            Command::Baselines => workbench.toggle_baselines(),
            Command::Pin => workbench.pin_run(),
            Command::Restart => workbench.restart(workbench.settings().clone()),
            Command::NewSeed => workbench.take_next_seed(),
            Command::PreviousRun => workbench.return_to_previous_run(),
            Command::SwitchMethod => workbench.switch_method(),
            Command::NextPage => self.turn_by(1),
            Command::PreviousPage => self.turn_by(-1),
            Command::Present => self.present(self.presenting.is_none()),
            Command::Open => self.ask_for(Purpose::Open),
            Command::OpenPath => self.disk.run(IoTask::Type(Purpose::Open, String::new()), workbench),
            Command::OpenMask => self.ask_for(Purpose::Mask),
            Command::OpenDictionary => self.ask_for(Purpose::Dictionary),
            Command::StartFrom => self.ask_for(Purpose::StartFrom),
            Command::SaveScene => self.save(self.scene().map(Export::Scene)),
            Command::SaveModel => {
                let model =
                    workbench.snapshot.as_ref().map(|snapshot| Export::Model(Arc::clone(&snapshot.record)));
                self.save(model);
            }
            Command::ExportAll => self.save(Some(Export::Folder(self.exports()))),
            Command::FigureLook => self.disk.is_choosing_look = true,
            Command::CopyLine => self.copy_command_line(),
            Command::TypePaths => {
                self.disk.always_type_paths ^= true;
                let how =
                    if self.disk.always_type_paths { "by a typed path" } else { "with the system's dialog" };
                workbench.tell(format!("Files are now asked for {how}."));
            }
            Command::SwitchTheme => {
                self.context.set_theme(if self.context.theme() == Theme::Dark {
                    Theme::Light
                } else {
                    Theme::Dark
                });
            }
            Command::Help => self.shows_help = true,
            Command::Quit => self.context.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }

    fn turn_by(&mut self, pages: isize) {
        if self.workbench.tab == Tab::Lessons {
            self.turn_to(self.workbench.lessons_state.after(pages));
        }
    }

    fn ask_for(&mut self, purpose: Purpose) {
        self.disk.run(IoTask::Pick(purpose), &mut self.workbench);
    }

    /// Asks where to write `export`, unless there is nothing to write yet.
    fn save(&mut self, export: Option<Export>) {
        if let Some(export) = export {
            let extension = export.naming().1.first().copied().unwrap_or_default();
            self.ask_for(self.saving(Arc::new(export), extension));
        }
    }

    fn copy_command_line(&mut self) {
        let Some(snapshot) = &self.workbench.snapshot else { return };
        match repeating_command(&snapshot.record.saved) {
            Ok(line) => {
                self.workbench.tell(format!("Copied: {}", widgets::shortened(&line, 300)));
                self.context.copy_text(line);
            }
            Err(error) => self.workbench.report(error),
        }
    }
}
