//! The one error type.

use std::path::Path;

use crate::settings::{Spec, Value};

/// Why a job could not be done. Each message is written for the user and says how to mend it.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// A file, array or setting that cannot be used.
    #[error("{0}")]
    Input(String),
    /// The numbers blew up. Giving `setting` the value `safe` mends it.
    #[error("{message}")]
    Diverged {
        /// What happened, and the mend in words.
        message: String,
        /// The setting to blame.
        setting: &'static Spec,
        /// A value of it that is stable.
        safe: Value,
    },
    /// A failure that is not the user's, such as a full disk.
    #[error("{0}")]
    System(String),
    /// The job's [`Cancel`](crate::Cancel) flag was raised.
    #[error("cancelled")]
    Cancelled,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Bad input, with the file that holds it named first.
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
