//! The Atomscope application as a library: its readers and writers, the jobs behind its commands, and its window.
//!
//! For coding and learning on arrays alone, depend on [`atomscope_core`], whose builders are the shortest way:
//! `Omp::new(8).encode(&dictionary, signals.view())`. This crate adds:
//!
//! | Module | What it holds |
//! |---|---|
//! | [`files`] | Readers and writers of images, tables, sound and models |
//! | [`jobs`] | Training, encoding, restoring, tuning and classifying, each a [`Job`](jobs::Job) with progress and cancellation |
//! | [`figures`], [`reports`], [`export`] | Plots as data, plots of the jobs' results, and writing them out |
//! | [`catalogue`] | Every setting by its key |
//!
//! # Settings by key
//!
//! The program picks its method at run time, and so uses [`Settings`](settings::Settings) in place of builders. Signals
//! and atoms are the rows of [`ndarray`] arrays. To learn a dictionary and code with it:
//!
//! ```
//! use atomscope::coding::{K, METHOD, Method};
//! use atomscope::data::Dataset;
//! use atomscope::learning::{ATOMS, Trainer};
//! use atomscope::settings::Settings;
//!
//! let signals = ndarray::Array2::from_shape_fn((500, 16), |(row, at)| ((row % 7 + 1) as f32 * at as f32).sin());
//! let settings = Settings::default().with(&METHOD, Method::Omp)?.with(&K, 2)?.with(&ATOMS, 24)?;
//! let mut trainer = Trainer::new(Dataset::from_table(&signals, &settings)?, &settings)?;
//! for _ in 0..20 {
//!     trainer.step()?;
//! }
//! let codes = trainer.model().encode(signals.view())?;
//! let rebuilt = trainer.model().dictionary.rebuild(&codes);
//! assert!((&rebuilt - &signals).iter().all(|error| error.abs() < 1e-3));
//! # Ok::<(), atomscope::Error>(())
//! ```
//!
//! To code with atoms that you already have:
//!
//! ```
//! use atomscope::coding::{LAMBDA, METHOD, Method};
//! use atomscope::learning::Model;
//! use ndarray::array;
//!
//! let mut model = Model::from_atoms(array![[1.0, 0.0], [0.0, 1.0]])?;
//! model.settings = model.settings.with(&METHOD, Method::Lasso)?.with(&LAMBDA, 0.5)?;
//! assert_eq!(model.encode(array![[3.0, 0.25]].view())?.to_dense(), array![[2.5, 0.0]]);
//! # Ok::<(), atomscope::Error>(())
//! ```
//!
//! The jobs of [`experiment`] work on files, as the commands do. To take noise out of an image:
//!
//! ```
//! use atomscope::data::{Quality, STRIDE};
//! use atomscope::experiment::{Atoms, Comparison, Entrant, Problem};
//! use atomscope::files::{SAMPLES, Source};
//! use atomscope::{Cancel, settings::Settings};
//!
//! let clean = Source::Sample(SAMPLES[0]).open_picture()?; // or Source::file("cells.tif")
//! let problem = Problem::denoising(clean.with_noise(0.1, &Settings::default())?.into(), None)?;
//! let settings = problem.best_method().chosen_in(&Settings::default()).with(&STRIDE, 4)?;
//! let (entrant, cancel) = (Entrant { atoms: Atoms::Learned, settings }, Cancel::default());
//! let mut job = Comparison::new(problem.into(), entrant, &cancel)?;
//! while job.share_done() < 1.0 {
//!     job.step(&cancel)?;
//! }
//! assert!(Quality::of(&job.outcome()?.picture, &clean).psnr > 28.0);
//! # Ok::<(), atomscope::Error>(())
//! ```
//!
//! Work runs on rayon's current pool, and its result does not depend on the number of threads.
//! With `default-features = false` the crate leaves out the window.

pub mod catalogue;
pub mod classify;
pub mod cli;
pub mod data;
mod deadline;
pub mod documents;
mod error;
pub mod export;
pub mod figures;
pub mod files;
#[cfg(feature = "gui")]
pub mod gui;
mod interrupt;
pub mod jobs;
pub mod learning;
mod memory;
mod numbers;
pub mod papers;
pub mod reports;
mod watch;
#[cfg(feature = "gui")]
mod worker;

/// The jobs that restore images, under the path that the example above uses.
pub mod experiment {
    pub use crate::jobs::{Atoms, Comparison, Entrant, Problem};
}

use atomscope_core::linalg;
pub use atomscope_core::{Cancel, coding, model, settings};
pub use error::{Error, Result};
pub use watch::Watch;
