//! The jobs that the window and the commands share. Each advances a step at a time.

mod classify;
mod encoding;
mod export;
mod inspect;
mod lesson;
mod preset;
mod reproduce;
mod restore;
mod run;
mod scene;
mod survey;
mod tune;

pub use classify::{Recipe, Study, Trial};
pub use encoding::Encoding;
pub use export::{Export, repeating_command};
pub use inspect::{Penalty, Plane, PlaneSolution, Spot, Subject, Trace};
pub use lesson::{Basis, Lesson, Page, Stage};
pub use preset::Preset;
pub use reproduce::{Findings, Reproduction, Rerun};
pub use restore::{Atoms, Compared, Comparison, Damage, ERROR_SCALE, Entrant, Outcome, Problem, Task};
pub use run::{
    AtomDetail, Curves, HalfStep, History, Loaded, Measurement, Origin, Past, Plan, Probe, Record, Steering,
    Training,
};
pub use scene::{Opening, Scene};
pub use survey::{Glimpse, Survey};
pub use tune::{Cell, Found, Goal, Grid, Group, Results, Runner, Search, Status, Sweep, SweepFolder, Varied};
