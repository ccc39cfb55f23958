//! The jobs behind the window and the commands.
//!
//! | Command | Job |
//! |---|---|
//! | `train` | [`Training`] of a [`Plan`] |
//! | `encode` | [`Encoding`] |
//! | `compare`, `denoise`, `inpaint` | [`Comparison`] of an [`Entrant`] on a [`Problem`] |
//! | `sweep`, `find` | [`Runner`] of a [`Sweep`]; [`Search`] |
//! | `classify`, `reproduce` | [`Recipe`]; [`Reproduction`] |

mod classify;
mod encoding;
mod export;
mod file_info;
mod inspect;
mod lesson;
mod reproduce;
mod restore;
mod run;
mod scene;
mod tune;

pub use classify::{Recipe, Trial};
pub use encoding::Encoding;
pub use reproduce::{Findings, Reproduction, Rerun};
pub use restore::{Atoms, Comparison, Entrant, Outcome, Problem};
pub use run::{
    CheckpointFile, History, Loaded, Mark, Measurement, Origin, Past, Plan, Probe, Record, Steering, Training,
};
pub use scene::Scene;
pub use tune::{Cell, Found, Goal, Grid, Runner, Search, Status, Sweep, Varied};

// Not part of the library: the tests drive these.
#[doc(hidden)]
pub use self::{
    classify::Study,
    export::repeating_command,
    file_info::FileInfo,
    inspect::{Penalty, Plane, Spot, Subject, Trace},
    lesson::{Lesson, Page, Stage},
    restore::{Damage, Task},
    run::HalfStep,
    scene::Opening,
    tune::SweepFolder,
};
pub(crate) use self::{
    export::Export,
    file_info::Glimpse,
    inspect::PlaneSolution,
    lesson::Basis,
    restore::{Compared, Part},
    run::Curves,
    tune::{Group, Results},
};
