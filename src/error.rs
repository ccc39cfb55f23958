//! The application's error type, and the advice that it adds to the engine's errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use atomscope_core::{Anomaly, Error as Engine};

use crate::settings::{Spec, Value};

/// Why a job could not be done. Each message is written for the user and says how to fix the problem.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// A file, array or setting that cannot be used.
    #[error("{0}")]
    Input(String),
    /// A file that can be read in several ways. [`ReadOptions::answer`](crate::files::ReadOptions::answer) records the user's
    /// choice.
    #[error("{problem}: say which with --{flag} {}", choices.join(" or "))]
    Ambiguous {
        /// What is unclear.
        problem: String,
        /// The flag that picks one way.
        flag: String,
        /// That flag's values.
        choices: Vec<String>,
    },
    /// Data with a value or a column that would ruin the result, where only the user can decide what to do about it.
    #[error("{problem}: {}", choices.iter().map(|(value, effect)| format!("--{} {value} {effect}", setting.key)).collect::<Vec<_>>().join(", and "))]
    NeedsDecision {
        /// What was found, and where.
        problem: String,
        /// The setting through which the user decides.
        setting: &'static Spec,
        /// Values of that setting, each with what it does.
        choices: &'static [(&'static str, &'static str)],
    },
    /// The computation diverged. Giving `setting` the value `safe` fixes it.
    #[error("{message}")]
    Diverged {
        /// What happened, and how to fix it.
        message: String,
        /// The setting to blame.
        setting: &'static Spec,
        /// A value of that setting that is stable.
        safe: Value,
    },
    /// A result that was written completely, but under another name, because the file at its path could not be
    /// replaced.
    #[error("{} cannot be replaced ({cause}), perhaps because another program has it open: the result is in {}", wanted.display(), kept.display())]
    SavedElsewhere {
        /// The path that was asked for.
        wanted: PathBuf,
        /// The path that the result was written to.
        kept: PathBuf,
        /// The operating system's reason.
        cause: std::io::ErrorKind,
    },
    /// A failure that is not the user's, such as a full disk.
    #[error("{0}")]
    System(String),
    /// The job's [`Cancel`](crate::Cancel) flag was raised.
    #[error("cancelled")]
    Cancelled,
}

/// The engine's errors name no flag, so this adds the advice that a user of the program needs.
impl From<Engine> for Error {
    fn from(error: Engine) -> Self {
        Self::Input(match error {
            Engine::Cancelled => return Self::Cancelled,
            Engine::Diverged { message, setting, safe } => return Self::Diverged { message, setting, safe },
            Engine::Anomalous { problem, anomaly } => {
                let advice = match anomaly {
                    Anomaly::OutliersInSomeRows => "",
                    Anomaly::OutliersInEveryRow => ". --columns leaves out their columns",
                    Anomaly::OutliersInEveryPatch => ". `atomscope inpaint` fills such gaps",
                    Anomaly::DominantColumn => ". --columns leaves it out",
                };
                return Self::NeedsDecision {
                    problem: problem + advice,
                    setting: anomaly.setting(),
                    choices: anomaly.choices(),
                };
            }
            // These messages begin with a setting's key, which is also its flag.
            Engine::OutOfRange { .. } | Engine::FixedInRun { .. } => format!("--{error}"),
            Engine::NotApplicable { .. } => format!("--{error}: leave it out, or choose one that has it"),
            Engine::SettingTooLarge { problem, setting } => {
                let less = if setting.key.ends_with('s') { "fewer" } else { "a smaller" };
                format!("{problem}: use {less} --{}", setting.key)
            }
            Engine::SettingUnsuitable { problem, setting } => {
                format!("{problem}: use another --{}", setting.key)
            }
            Engine::UnknownSetting(_) => format!("{error}: `atomscope train --help` lists them"),
            Engine::TooFewAtoms { atoms, .. } => format!("{error}: give a --k of at most {atoms}"),
            Engine::MissingEncoder => format!("{error}: use --method smo, which is fase without the encoder"),
            Engine::SignalLength { .. } => {
                format!(
                    "{error}: each signal must be one row (see --transpose, --dict-transpose and --patch)"
                )
            }
            Engine::SignalsTooLong(_) => format!("{error}: if its signals are the columns, give --transpose"),
            Engine::RepeatedSetting(_)
            | Engine::MissingLambda
            | Engine::Shape(_)
            | Engine::NotFinite(_)
            | Engine::FlatData
            | Engine::StaleStatistics
            | Engine::InvalidModel(_) => error.to_string(),
        })
    }
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Runs `work`, and turns a panic into an error, so that a fault on a worker thread does not bring down the window.
    pub(crate) fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        let fault = "the work stopped because of a fault in Atomscope; the terminal has the details";
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Self::System(fault.into())))
    }

    pub(crate) fn input(problem: impl ToString) -> Self {
        Self::Input(problem.to_string())
    }

    /// Puts `path` at the start of the message, if the error is about the input.
    pub(crate) fn about(self, path: &Path) -> Self {
        match self {
            Self::Input(problem) => Self::in_file(path, problem),
            Self::Ambiguous { problem, flag, choices } => {
                Self::Ambiguous { problem: format!("{}: {problem}", path.display()), flag, choices }
            }
            Self::NeedsDecision { problem, setting, choices } => {
                Self::NeedsDecision { problem: format!("{}: {problem}", path.display()), setting, choices }
            }
            other => other,
        }
    }

    /// Adapts an error from reading a table of atoms, whose flags begin with `dict-`.
    pub(crate) fn of_dictionary(self) -> Self {
        match self {
            Self::Ambiguous { problem, flag, choices } => {
                Self::Ambiguous { problem, flag: format!("dict-{flag}"), choices }
            }
            other => other,
        }
    }

    /// An input error whose message begins with the `path` of the file at fault.
    pub(crate) fn in_file(path: &Path, problem: impl std::fmt::Display) -> Self {
        Self::Input(format!("{}: {problem}", path.display()))
    }
}

/// Returns [`Error::Input`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Input(format!($($message)+)));
        }
    };
}
pub(crate) use require;
