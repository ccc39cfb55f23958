//! What the training worker shows.

use std::sync::Arc;

use ndarray::Array2;

use crate::Error;
use crate::data::Dataset;
use crate::figures::Tiles;
use crate::jobs::{HalfStep, Loaded, Probe, Record};
use crate::learning::{Model, Start};
use crate::settings::Spec;

/// All that the window shows of a run.
#[derive(Debug)]
pub struct Snapshot {
    pub run: u64,
    /// Whole, so that what is saved is what is seen, and saving never holds up the worker.
    pub record: Arc<Record>,
    /// The same, unless the run is rewound; it is then the furthest that it has got.
    pub latest: Arc<Record>,
    pub first_step: usize,
    /// In slow motion.
    pub half: Option<HalfStep>,
    pub baselines: Vec<(Start, f64)>,
    /// The data's true atoms, if they are known.
    pub planted: Option<Array2<f32>>,
    pub tiles: Option<Tiles>,
    pub data: Arc<Dataset>,
    pub loaded: Arc<Loaded>,
    pub signals_a_second: f64,
    pub coherence: f32,
    pub safe_step: f32,
    pub auto_values: Vec<(&'static Spec, f64)>,
    pub probe: Option<Arc<Probe>>,
    /// Why the run has stopped, until a setting changes.
    pub trouble: Option<Error>,
}

impl Snapshot {
    pub fn model(&self) -> &Model {
        &self.record.saved.model
    }

    pub fn steps(&self) -> usize {
        self.record.saved.progress.steps
    }
}
