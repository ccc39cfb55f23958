//! The one list of commands that feeds the buttons, the menus and the keys.

use egui::{Button, Key, KeyboardShortcut, Modifiers, Response, Ui};

use super::action::{Action, Actions};
use super::workbench::Tab;

/// Something that the user can do with a button, a menu item or a keyboard shortcut.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    PlayOrPause,
    Step,
    Back,
    SlowMotion,
    Baselines,
    NextPage,
    PreviousPage,
    Present,
    Pin,
    Restart,
    NewSeed,
    PreviousRun,
    SwitchMethod,
    Open,
    OpenPath,
    OpenMask,
    OpenDictionary,
    StartFrom,
    SaveScene,
    SaveModel,
    ExportAll,
    FigureLook,
    CopyLine,
    TypePaths,
    SwitchTheme,
    Help,
    Quit,
}

impl Command {
    /// Every command. Those with more modifiers come first, since egui lets Ctrl+Alt+S match Ctrl+S too.
    const ALL: &[Self] = &[
        Self::SaveModel,
        Self::OpenPath,
        Self::Open,
        Self::OpenMask,
        Self::OpenDictionary,
        Self::StartFrom,
        Self::SaveScene,
        Self::ExportAll,
        Self::FigureLook,
        Self::CopyLine,
        Self::TypePaths,
        Self::PreviousRun,
        Self::Quit,
        Self::PlayOrPause,
        Self::Step,
        Self::Back,
        Self::SlowMotion,
        Self::Baselines,
        Self::NextPage,
        Self::PreviousPage,
        Self::Present,
        Self::Pin,
        Self::Restart,
        Self::NewSeed,
        Self::SwitchMethod,
        Self::SwitchTheme,
        Self::Help,
    ];

    /// Returns the command's label, the modifiers and the key of its shortcut, and its tooltip.
    fn describe(self) -> (&'static str, Modifiers, Key, &'static str) {
        let plain = Modifiers::NONE;
        let control = Modifiers::COMMAND;
        match self {
            Self::PlayOrPause => (
                "Play or pause",
                plain,
                Key::Space,
                "Run or pause the training, or the coder that is inspected",
            ),
            Self::Step => ("Step", plain, Key::S, "Pause, and take one step"),
            Self::Back => ("Back", plain, Key::A, "Pause, and go one step back"),
            Self::SlowMotion => (
                "Slow motion",
                plain,
                Key::W,
                "Take the coding and the update as separate steps, and show each",
            ),
            Self::Baselines => (
                "Baselines",
                plain,
                Key::D,
                "Plot the held-out error of the same coder on DCT, PCA and random atoms",
            ),
            Self::NextPage => ("Next page", plain, Key::PageDown, "Turn to the next page"),
            Self::PreviousPage => ("Previous page", plain, Key::PageUp, "Turn back a page"),
            Self::Pin => (
                "Pin this run",
                plain,
                Key::P,
                "Keep a copy of the run as it is now, to compare with or to restore later",
            ),
            Self::Present => {
                ("Present", plain, Key::F5, "Start or stop showing the lessons full screen, in large type")
            }
            Self::Restart => ("Restart", plain, Key::R, "Start again with the same seed"),
            Self::NewSeed => (
                "New seed",
                plain,
                Key::N,
                "Start again with the next random seed, which picks other patches and other initial atoms",
            ),
            Self::PreviousRun => {
                ("Previous run", control, Key::Z, "Go back to the run that this one replaced")
            }
            Self::SwitchMethod => (
                "Switch FASE and FSA",
                plain,
                Key::M,
                "Switch between L1 and L0 coding, keeping the dictionary",
            ),
            Self::Open => (
                "Open…",
                control,
                Key::O,
                "Open images, a table, a model or a scene. You can also drop them on the window",
            ),
            Self::OpenPath => (
                "Open a typed path…",
                control | Modifiers::SHIFT,
                Key::O,
                "Open a file or a folder by its path",
            ),
            Self::StartFrom => {
                ("Start from atoms…", control, Key::I, "Start a new run from the atoms of a model or a table")
            }
            Self::OpenMask => (
                "Load a mask…",
                control,
                Key::M,
                "Inpaint the pixels that are white in an image of the same size",
            ),
            Self::OpenDictionary => (
                "A saved dictionary…",
                control,
                Key::D,
                "Compare the coders on the atoms of a model or a table. The live run is not changed",
            ),
            Self::SaveScene => {
                ("Save scene…", control, Key::S, "Save the run and the state of every tab as a scene file")
            }
            Self::SaveModel => (
                "Save model…",
                control | Modifiers::ALT,
                Key::S,
                "Save the dictionary, with the state that is needed to resume training",
            ),
            Self::ExportAll => (
                "Everything into a folder…",
                control,
                Key::E,
                "Write all of this tab's exports except the codes, in every format",
            ),
            Self::FigureLook => (
                "Size, type and title…",
                control,
                Key::F,
                "Set the size, the type size and the title of exported figures",
            ),
            Self::CopyLine => ("Copy the command", control, Key::K, "Copy the command that repeats this run"),
            Self::TypePaths => (
                "Type paths, or browse",
                control,
                Key::L,
                "Switch between typing the paths of files and browsing with the system's dialog",
            ),
            Self::SwitchTheme => {
                ("Light or dark", plain, Key::T, "Switch between the light and the dark theme")
            }
            Self::Help => ("Help", plain, Key::F1, "Show a glossary and the keys"),
            Self::Quit => ("Quit", control, Key::Q, "Close Atomscope"),
        }
    }

    fn shortcut(self) -> KeyboardShortcut {
        let (_, modifiers, key, _) = self.describe();
        KeyboardShortcut::new(modifiers, key)
    }

    /// Returns every command's shortcut as text, with its label. The plain keys come first.
    pub fn keys(context: &egui::Context) -> Vec<(String, &'static str)> {
        let mut commands = Self::ALL.to_vec();
        commands.sort_by_key(|command| command.shortcut().modifiers.any());
        commands
            .into_iter()
            .map(|command| (context.format_shortcut(&command.shortcut()), command.describe().0))
            .collect()
    }

    /// Gives `button` this command's tooltip, and emits the command when it is clicked.
    pub fn attach(self, button: Response, actions: &mut Actions) {
        let hint = format!("{} ({})", self.describe().3, button.ctx.format_shortcut(&self.shortcut()));
        if button.on_hover_text(hint).clicked() {
            actions.push(Action::Command(self));
        }
    }

    pub fn button(self, ui: &mut Ui, actions: &mut Actions) {
        self.attach(ui.button(self.describe().0), actions);
    }

    pub fn menu_item(self, ui: &mut Ui, actions: &mut Actions) {
        let button = Button::new(self.describe().0).shortcut_text(ui.ctx().format_shortcut(&self.shortcut()));
        self.attach(ui.add(button), actions);
    }
}

/// Emits an action for each shortcut that was pressed, unless the user is typing. `arrows` are the commands of
/// the left and right arrow keys in the current view, if it has any.
pub fn read_keys(ui: &Ui, arrows: Option<[Command; 2]>, actions: &mut Actions) {
    if ui.ctx().text_edit_focused() {
        return;
    }
    let arrows = arrows.map(|[left, right]| [(Key::ArrowLeft, left), (Key::ArrowRight, right)]);
    // When a widget has the keyboard focus, Space must activate it and not pause the run.
    let has_focus = ui.memory(|memory| memory.focused().is_some());
    ui.input_mut(|input| {
        let commands =
            Command::ALL.iter().copied().filter(|&command| !has_focus || command != Command::PlayOrPause);
        for command in commands {
            if input.consume_shortcut(&command.shortcut()) {
                actions.push(Action::Command(command));
            }
        }
        // The third button of a presentation remote sends B or a full stop. The arrow keys are left alone when
        // a widget has the focus, since they move a slider.
        let others = [(Key::B, Command::PlayOrPause), (Key::Period, Command::PlayOrPause)]
            .into_iter()
            .chain(arrows.into_iter().flatten().filter(|_| !has_focus));
        for (key, command) in others {
            if input.consume_key(Modifiers::NONE, key) {
                actions.push(Action::Command(command));
            }
        }
        let tabs = Tab::ALL.iter().zip([Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6]);
        for (&tab, key) in tabs {
            if input.consume_key(Modifiers::NONE, key) {
                actions.push(Action::Show(tab));
            }
        }
    });
}
