//! Comparing the classification accuracy of several coders at several sparsities, on one labelled set.

use serde::{Deserialize, Serialize};

use super::{Recipe, Trial};
use crate::classify::features::{FEATURES, Features};
use crate::coding::{K, LAMBDA, Method};
use crate::data::{Examples, Labelled, PATCHES};
use crate::jobs::tune::lambda_for;
use crate::learning::{ATOMS, Limit};
use crate::settings::{Settings, Value};
use crate::{Result, Watch};

const SPARSITIES: [usize; 4] = [2, 5, 10, 20];
/// The default limit on the atoms of each class. It is small so that the first results appear quickly.
const CLASS_ATOMS: usize = 64;
/// The search for a λ that gives k non-zeros trains on a small subset of the data. This is the number of examples that
/// it takes from each class.
const PROBE_EXAMPLES: usize = 64;
/// The number of classes that the search for λ uses.
const PROBE_CLASSES: usize = 10;
/// The passes for which the search for λ trains each dictionary.
const PROBE_PASSES: usize = 2;

/// The features, classifier and coders that are to be compared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Study {
    /// The settings of the features and the classifier.
    #[serde(deserialize_with = "crate::catalogue::settings")]
    pub settings: Settings,
    /// The coders to compare, if the features are sparse codes.
    pub coders: Vec<Method>,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            settings: Settings::default().with(&FEATURES, Features::ClassCodes).expect("one of the names"),
            coders: vec![Method::Fsa, Method::Lars, Method::Omp, Method::Fase],
        }
    }
}

impl Study {
    /// The pipeline that all the study's trials are variations of.
    pub(crate) fn recipe(&self, data: &Labelled) -> Result<Recipe> {
        let mut recipe = Recipe::new(data, &self.settings)?;
        if recipe.features == Features::ClassCodes && !self.settings.is_chosen(&ATOMS.spec) {
            let atoms = recipe.settings.get(&ATOMS).min(CLASS_ATOMS);
            recipe.settings = recipe.settings.with(&ATOMS, atoms)?;
        }
        Ok(recipe)
    }

    /// The pipeline of each trial, in order. The last one classifies raw pixels, as a baseline for the others.
    pub fn recipes(&self, data: &Labelled) -> Result<Vec<Recipe>> {
        let shared = self.recipe(data)?;
        let mut recipes = Vec::new();
        if shared.features.are_codes() {
            let atoms = shared.settings.get(&ATOMS);
            let settings = self.settings.clone().with(&ATOMS, shared.settings.get(&ATOMS))?;
            let mut sparsities = SPARSITIES.map(|k| k.min(atoms)).to_vec();
            sparsities.dedup();
            for (k, coder) in
                sparsities.into_iter().flat_map(|k| self.coders.iter().map(move |coder| (k, coder)))
            {
                recipes.push(Recipe::new(data, &coder.chosen_in(&settings).with(&K, k)?)?);
            }
        } else if shared.features != Features::Pixels {
            recipes.push(shared.clone());
        }
        let pixels = Recipe::new(data, &self.settings.clone().with(&FEATURES, Features::Pixels)?)?;
        recipes.push(Recipe { classifier: shared.classifier, ..pixels });
        Ok(recipes)
    }

    /// Runs one of the study's [`recipes`](Self::recipes). An L1 coder is first given the λ that yields about k
    /// non-zeros.
    pub fn run(recipe: &Recipe, data: &Labelled, watch: &Watch<'_>) -> Result<Trial> {
        let name = recipe.label();
        let mut recipe = recipe.clone();
        let watch = watch.within(&name);
        if recipe.coder().is_some_and(Method::is_l1) {
            watch.tell("Finding λ", 0.0)?;
            let classes =
                data.training.by_class().into_iter().filter(|rows| !rows.is_empty()).take(PROBE_CLASSES);
            let per_class = if recipe.features == Features::ClassCodes { PROBE_EXAMPLES } else { 1 };
            let rows: Vec<_> = classes.flat_map(|rows| rows.into_iter().take(per_class)).collect();
            let subset = Labelled {
                training: data.training.select(&rows),
                test: Examples::default(),
                classes: data.classes.clone(),
                shape: data.shape,
            };
            let nonzeros = |lambda: f32| {
                let settings = recipe.settings.clone().with(&LAMBDA, lambda)?.with(&PATCHES, 2000)?;
                let probe = Recipe { settings, limit: Limit::Passes(PROBE_PASSES), ..recipe.clone() };
                let (extracted, _) = probe.extract(&subset, &Watch::from(watch.cancel.clone()))?;
                Ok(extracted.mean_nonzeros.unwrap_or_default() as f32)
            };
            let lambda = lambda_for(recipe.settings.get(&K) as f32, 0.2, nonzeros)?;
            recipe.settings.set(&LAMBDA.spec, Value::rounded(lambda, 3))?;
        }
        recipe.run(data, &watch)
    }
}
