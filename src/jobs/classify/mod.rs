//! Classifying a labelled set: features, a classifier, and the score on its test part.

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

/// The atoms of a class gain little as features after this.
const CLASS_PASSES: usize = 8;

/// One way to classify, with nothing left on auto that the data decides.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Recipe {
    /// What the classifier sees.
    pub features: Features,
    /// What decides.
    pub classifier: Classifier,
    /// Of both.
    pub settings: Settings,
    /// How long each dictionary trains.
    pub limit: Limit,
}

impl Recipe {
    /// What is `chosen`, over the defaults that suit `data`.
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

    /// The coder, for features that are codes.
    pub fn coder(&self) -> Option<Method> {
        self.features.are_codes().then(|| self.settings.get(&METHOD))
    }

    /// What sets it apart, in a few words.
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

    /// The settings that act on it.
    pub fn settings_in_use(&self) -> Vec<&'static Spec> {
        let own = vec![&CLASSIFIER.spec, self.classifier.setting()];
        [self.features.settings_in_use(&self.settings), own, Labelled::shaping_settings().to_vec()].concat()
    }

    /// Learns on the training part of `data`, which has been [split](Labelled::split), and answers for the test part.
    pub fn run(&self, data: &Labelled, watch: &Watch<'_>) -> Result<Trial> {
        let mut job = Classifying::new(self, data);
        job.run(watch)?;
        Ok(job.trial.expect("the job has ended"))
    }

    /// The first half of [`run`](Self::run), with the seconds that it took.
    pub fn extract(&self, data: &Labelled, watch: &Watch<'_>) -> Result<(Extracted, f64)> {
        let started = Instant::now();
        Ok((
            Extracted::of(data, self.features, &self.settings, self.limit, watch)?,
            started.elapsed().as_secs_f64(),
        ))
    }

    /// The second half, which several classifiers can take on the same features.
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

/// A recipe at work on a labelled set: one step finds the features, and a second classifies them. Each step is long,
/// and reports its own stages as it goes.
pub struct Classifying<'a> {
    recipe: &'a Recipe,
    data: &'a Labelled,
    features: Option<(Extracted, f64)>,
    /// The result, once the job has ended.
    pub trial: Option<Trial>,
}

impl<'a> Classifying<'a> {
    /// `data` has been [split](Labelled::split).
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

/// How a recipe did.
#[derive(Debug, Clone)]
pub struct Trial {
    /// What was run.
    pub recipe: Recipe,
    /// The class given to each test example.
    pub answers: Vec<usize>,
    /// Those against the truth.
    pub confusion: Confusion,
    /// Of one example.
    pub feature_count: usize,
    /// In one code, for features that are codes.
    pub mean_nonzeros: Option<f64>,
    /// A dictionary for each class, or for each region of the images.
    pub sheets: Vec<Sheet>,
    /// For learning the features, finding them and classifying.
    pub seconds: f64,
}

impl Trial {
    /// The first atoms of each dictionary, as many as make a square sheet with a row or more for each.
    pub fn atoms(&self) -> Option<Model> {
        let ((first, shape), count) = (self.sheets.first()?, self.sheets.len());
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
