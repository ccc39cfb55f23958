//! What can go wrong, as values that a program can act on.

use crate::dictionary::MAX_SIGNAL_LENGTH;
use crate::settings::{Spec, Value};

/// Why the engine could not do what was asked. A message names a setting by its key.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's description covers its fields")]
pub enum Error {
    /// A setting was `given` a value outside its range.
    #[error("{} cannot be {given}: give {}", setting.key, setting.allowed())]
    OutOfRange { setting: &'static Spec, given: String },
    /// No setting has this key.
    #[error("there is no setting called `{0}`")]
    UnknownSetting(String),
    /// A list of settings has this one twice.
    #[error("`{}` is given twice: remove one", .0.key)]
    RepeatedSetting(&'static Spec),
    /// A setting was chosen that the `method` does not have.
    #[error("{} is not a setting of {method}", setting.key)]
    NotApplicable { setting: &'static Spec, method: String },
    /// The setting decides the data or the initial atoms, so it must keep its `value` until the run ends.
    #[error("{} is {value} in this run, and only a new run can change it", setting.key)]
    FixedInRun { setting: &'static Spec, value: Value },
    /// A smaller value of the setting would avoid the `problem`.
    #[error("{problem}: lower {}", setting.key)]
    SettingTooLarge { problem: String, setting: &'static Spec },
    /// The setting's value does not suit the data.
    #[error("{problem}: choose another value of {}", setting.key)]
    SettingUnsuitable { problem: String, setting: &'static Spec },
    /// More non-zeros were asked for than there are atoms.
    #[error("k is {k}, but the dictionary has only {atoms} atoms")]
    TooFewAtoms { k: usize, atoms: usize },
    /// FASE was asked to code without an encoder.
    #[error("fase needs a trained encoder, and this dictionary has none")]
    MissingEncoder,
    /// An automatic λ follows the training data, and bare atoms have none.
    #[error("these atoms have no training data to scale an automatic λ to: choose lambda")]
    MissingLambda,
    /// The signals and the atoms have different numbers of samples.
    #[error("the signals have {signals} samples each, but the atoms have {atoms}")]
    SignalLength { signals: usize, atoms: usize },
    /// A table's rows have this many samples, which is above [`MAX_SIGNAL_LENGTH`].
    #[error("its rows have {0} samples, and the limit is {MAX_SIGNAL_LENGTH}")]
    SignalsTooLong(usize),
    /// An array is empty or too large, or does not match another.
    #[error("{0}")]
    Shape(String),
    /// An input holds NaN or an infinity, or a result would.
    #[error("{0}")]
    NotFinite(String),
    /// Every training signal is zero after preprocessing.
    #[error("the data is flat, so there is nothing to learn from it: give data that varies")]
    FlatData,
    /// The data has an anomaly that would decide the result, and only its owner can say whether it is real.
    #[error("{problem}: {}", anomaly.choices().iter().map(|(value, effect)| format!("{} = {value} {effect}", anomaly.setting().key)).collect::<Vec<_>>().join(", and "))]
    Anomalous { problem: String, anomaly: Anomaly },
    /// The iteration blew up. It is stable when the setting has the value `safe`.
    #[error("{message}")]
    Diverged { message: String, setting: &'static Spec, safe: Value },
    /// Statistics were merged or applied that were accumulated with other atoms or other settings.
    #[error(
        "the statistics were accumulated with another model, or before it changed: accumulate them again"
    )]
    StaleStatistics,
    /// Stored bytes or arrays do not make a model.
    #[error("{0}")]
    InvalidModel(String),
    /// The work was stopped through its [`Cancel`](crate::Cancel).
    #[error("cancelled")]
    Cancelled,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// The kinds of [`Error::Anomalous`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anomaly {
    /// Some rows of a table have a value far from all others.
    OutliersInSomeRows,
    /// Every row has an outlier, so dropping those rows would leave nothing.
    OutliersInEveryRow,
    /// Nearly every patch of the images has an outlier.
    OutliersInEveryPatch,
    /// The rows are curves, but one column is no part of the curve and has much of the variance.
    DominantColumn,
}

impl Anomaly {
    /// The setting that says what to do about it.
    pub fn setting(self) -> &'static Spec {
        if self == Self::DominantColumn { &crate::data::PREPARE.spec } else { &crate::data::OUTLIERS.spec }
    }

    /// The values of that setting which let training go on, each with its effect.
    pub const fn choices(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::OutliersInSomeRows => {
                &[("drop", "leaves out such rows"), ("keep", "takes them as they are")]
            }
            Self::OutliersInEveryRow | Self::OutliersInEveryPatch => &[("keep", "takes them as they are")],
            Self::DominantColumn => {
                &[("standardize", "gives all columns one size"), ("none", "takes them as they are")]
            }
        }
    }
}

/// Returns the error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $error:expr) => {
        let holds: bool = $condition;
        if !holds {
            return Err($error);
        }
    };
}
pub(crate) use ensure;
