//! Classifying a labelled set: extract features, train a classifier, and score it on the test examples.

mod study;

use std::time::Instant;

use ndarray::{Axis, s};

pub use self::study::Study;
use super::Job;
use crate::classify::features::{Extracted, FEATURES, Features, Sheet};
use crate::classify::{CLASSIFIER, Classifier, Confusion};
use crate::coding::{K, METHOD, Method};
use crate::data::Labelled;
use crate::learning::{Limit, Model};
use crate::settings::{Settings, Spec};
use crate::{Result, Watch};

/// The passes for which each class's dictionary trains. More passes barely improve the features.
const CLASS_PASSES: usize = 8;

/// A classification pipeline: the features, the classifier and their settings, with the defaults that depend on the
/// data filled in.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[doc(alias = "pipeline")]
pub struct Recipe {
    /// The features that the classifier is given.
    pub features: Features,
    /// The classifier.
    pub classifier: Classifier,
    /// The settings of both the features and the classifier.
    pub settings: Settings,
    /// How long each dictionary trains.
    pub limit: Limit,
}

impl Recipe {
    /// The pipeline with the `chosen` settings, and with defaults that suit `data` for the rest.
    pub fn new(data: &Labelled, chosen: &Settings) -> Result<Self> {
        let are_images = data.shape.is_some();
        let features =
            chosen.get(&FEATURES).unwrap_or(if are_images { Features::Threshold } else { Features::Pixels });
        let are_columns = features == Features::Pixels && !are_images;
        let classifier =
            chosen.get(&CLASSIFIER).unwrap_or(if are_columns { Classifier::Forest } else { Classifier::Svm });
        Ok(Self {
            features,
            classifier,
            settings: features.settings_for(data, chosen)?,
            limit: if features == Features::ClassCodes {
                Limit::Passes(CLASS_PASSES)
            } else {
                Limit::LevelledOff
            },
        })
    }

    /// The coder, if the features are sparse codes.
    pub fn coder(&self) -> Option<Method> {
        self.features.are_codes().then(|| self.settings.get(&METHOD))
    }

    /// A short name for a legend: the coder and its sparsity, or else the kind of features.
    pub fn label(&self) -> String {
        self.coder().map_or(self.features.label().to_owned(), |coder| {
            format!(
                "{}, k {} {}",
                coder.label(),
                if coder.is_l1() { "≈" } else { "=" },
                self.settings.get(&K)
            )
        })
    }

    /// The settings that affect this pipeline's result.
    pub fn settings_in_use(&self) -> Vec<&'static Spec> {
        let own = vec![&CLASSIFIER.spec, self.classifier.setting()];
        [self.features.settings_in_use(&self.settings), own, Labelled::shaping_settings().to_vec()].concat()
    }

    /// Trains on the training part of `data`, which must have been [split](Labelled::split), and classifies the test
    /// part.
    pub fn run(&self, data: &Labelled, watch: &Watch<'_>) -> Result<Trial> {
        let mut job = Classifying::new(self, data);
        job.run(watch)?;
        Ok(job.trial.expect("the job has ended"))
    }

    /// Learns and extracts the features, which is the first half of [`run`](Self::run). Also returns the seconds that
    /// it took.
    pub fn extract(&self, data: &Labelled, watch: &Watch<'_>) -> Result<(Extracted, f64)> {
        let started = Instant::now();
        Ok((
            Extracted::of(data, self.features, &self.settings, self.limit, watch)?,
            started.elapsed().as_secs_f64(),
        ))
    }

    /// Classifies features from [`extract`](Self::extract), which is the second half of [`run`](Self::run). The halves
    /// are separate so that several classifiers can share the same features.
    pub fn run_on(
        &self,
        (extracted, seconds): &(Extracted, f64),
        data: &Labelled,
        watch: &Watch<'_>,
    ) -> Result<Trial> {
        let started = Instant::now();
        let answers =
            self.classifier.classify(&extracted.training, extracted.test.view(), &self.settings, watch)?;
        Ok(Trial {
            recipe: self.clone(),
            confusion: Confusion::of(data.classes.len(), &data.test.labels, &answers),
            answers,
            feature_count: extracted.test.ncols(),
            mean_nonzeros: extracted.mean_nonzeros,
            sheets: extracted.sheets.clone(),
            seconds: seconds + started.elapsed().as_secs_f64(),
        })
    }
}

/// The job that runs a [`Recipe`] on a labelled set. One step extracts the features, and a second classifies them. Both
/// steps are long, so they report their own progress as they go.
pub struct Classifying<'a> {
    recipe: &'a Recipe,
    data: &'a Labelled,
    features: Option<(Extracted, f64)>,
    /// The result, once the job has ended.
    pub trial: Option<Trial>,
}

impl<'a> Classifying<'a> {
    /// Sets up the job. `data` must have been [split](Labelled::split).
    pub fn new(recipe: &'a Recipe, data: &'a Labelled) -> Self {
        Self { recipe, data, features: None, trial: None }
    }
}

impl Job for Classifying<'_> {
    fn stage(&self) -> &str {
        if self.features.is_none() { "Finding the features" } else { "Classifying" }
    }

    fn share_done(&self) -> f64 {
        f64::from(self.features.is_some()).midpoint(f64::from(self.trial.is_some()))
    }

    fn step(&mut self, watch: &Watch<'_>) -> Result<()> {
        match &self.features {
            None => self.features = Some(self.recipe.extract(self.data, watch)?),
            Some(features) => self.trial = Some(self.recipe.run_on(features, self.data, watch)?),
        }
        Ok(())
    }
}

/// The result of running a [`Recipe`] on a labelled set.
#[derive(Debug, Clone)]
pub struct Trial {
    /// The pipeline that was run.
    pub recipe: Recipe,
    /// The predicted class of each test example.
    #[doc(alias = "predictions")]
    pub answers: Vec<usize>,
    /// The confusion matrix of the predictions.
    pub confusion: Confusion,
    /// The number of features of one example.
    pub feature_count: usize,
    /// The mean number of non-zeros in a code, if the features are sparse codes.
    pub mean_nonzeros: Option<f64>,
    /// A dictionary for each class, or for each region of the images.
    pub sheets: Vec<Sheet>,
    /// The total time taken to learn the features, extract them and classify.
    pub seconds: f64,
}

impl Trial {
    /// One model that holds the first few atoms of each dictionary, for display. Enough are taken for each dictionary
    /// to fill whole rows of a square sheet.
    pub fn atoms(&self) -> Option<Model> {
        let (first, shape) = self.sheets.first()?;
        let count = self.sheets.len();
        let each = if count == 1 {
            first.atom_count()
        } else {
            first.atom_count().min(count * (20 / count).max(1).pow(2)).min(4096 / count)
        };
        let parts: Vec<_> =
            self.sheets.iter().map(|(dictionary, _)| dictionary.atoms().slice_move(s![..each, ..])).collect();
        Some(Model { tile: *shape, ..Model::from_atoms(ndarray::concatenate(Axis(0), &parts).ok()?).ok()? })
    }
}
