//! The output of the training worker.

use std::sync::Arc;

use ndarray::Array2;

use crate::Error;
use crate::data::Dataset;
use crate::figures::Tiles;
use crate::jobs::{DataSummary, HalfStep, Probe, Record};
use crate::learning::{Model, Start};
use crate::settings::Spec;

/// The state of a training run at one moment, with all that the window needs to draw it.
#[derive(Debug)]
pub struct Snapshot {
    /// The number of the run, as given in the request that started it.
    pub run: u64,
    /// The complete run at the step that is shown. The window saves from this, so that what is saved is what is
    /// seen and saving never holds up the worker.
    pub record: Arc<Record>,
    /// The run at the furthest step that it has reached. It differs from `record` only while the run is
    /// rewound.
    pub latest: Arc<Record>,
    /// The earliest step that the run can be rewound to.
    pub first_step: usize,
    /// In slow motion, what the last half of a step did.
    pub half: Option<HalfStep>,
    /// The held-out error of each baseline dictionary, if baselines are switched on.
    pub baselines: Vec<(Start, f64)>,
    /// The data's true atoms, if they are known.
    pub planted: Option<Array2<f32>>,
    /// The atoms drawn as small images, if they are image patches.
    pub tiles: Option<Tiles>,
    pub data: Arc<Dataset>,
    pub loaded: Arc<DataSummary>,
    pub signals_per_second: f64,
    /// The mutual coherence, which is the largest absolute cosine between two atoms.
    pub coherence: f32,
    /// The largest step size η at which FSA is sure to be stable on this dictionary.
    pub safe_step: f32,
    /// The number that `auto` currently stands for in each setting that allows it.
    pub auto_values: Vec<(&'static Spec, f64)>,
    /// The latest measurement of the dictionary on a fixed sample of signals.
    pub probe: Option<Arc<Probe>>,
    /// The error that stopped the run. A change of settings clears it.
    pub failure: Option<Error>,
}

impl Snapshot {
    pub fn model(&self) -> &Model {
        &self.record.saved.model
    }

    pub fn steps(&self) -> usize {
        self.record.saved.progress.steps
    }
}
