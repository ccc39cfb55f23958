//! The features of Mou and Barbu (2018). A dictionary is learned for each class. An example is scaled to unit length
//! and coded on each dictionary, and its features are those codes joined together.

use std::sync::Arc;

use ndarray::{ArrayView2, ArrayViewMut2};
use rayon::prelude::*;

use super::{Extract, Sheet, train};
use crate::coding::{ITERATIONS, METHOD, MU, Method, REFIT};
use crate::data::{Dataset, HOLD_OUT, Labelled, OUTLIERS, Outliers, PREPARE, PatchShape, Preprocess, gather};
use crate::learning::{ATOMS, Limit, Model};
use crate::linalg::unit_rows;
use crate::settings::Settings;
use crate::{Error, Result, Watch};

pub struct ClassCodes {
    /// A model for each class that has training examples.
    models: Vec<Model>,
    shape: Option<PatchShape>,
}

/// The default settings for these features. The atoms are limited to half the size of the median class, because more
/// would only be copies of the examples.
pub fn defaults(data: &Labelled, settings: Settings, chosen: &Settings) -> Result<Settings> {
    let mut sizes: Vec<usize> = data.training.by_class().iter().map(Vec::len).collect();
    sizes.sort_unstable();
    let atoms = sizes.get(sizes.len() / 2).map_or(1, |size| size.div_ceil(2)).clamp(1, settings.get(&ATOMS));
    let settings = settings.with(&METHOD, Method::Fsa)?.with(&ATOMS, atoms)?;
    // When FSA stops early, it keeps the atoms that most resemble the example. A closer fit gives worse features.
    match settings.clone().overlaid(chosen).get(&METHOD) {
        Method::Fsa => Ok(settings.with(&ITERATIONS, 20)?.with(&MU, 20.0)?.with(&REFIT, false)?),
        _ => Ok(settings),
    }
}

impl ClassCodes {
    pub fn learn(data: &Labelled, settings: &Settings, limit: Limit, watch: &Watch<'_>) -> Result<Self> {
        // Any preprocessing by column has already been applied to all the classes together, so that their codes are
        // comparable. Only preprocessing of single signals remains.
        let kind = settings.get(&PREPARE).filter(|kind| kind.centers_signals()).unwrap_or(Preprocess::None);
        let settings = settings.clone().with(&PREPARE, kind)?.with(&OUTLIERS, Outliers::Keep)?;
        let classes = data.training.by_class();
        let settings = settings.with(&HOLD_OUT, 0.0)?;
        let classes: Vec<_> =
            classes.iter().zip(&data.classes).filter(|(rows, _)| !rows.is_empty()).collect();
        let done = watch.stage("Learning a dictionary for each class", classes.len());
        let learn = |&(rows, name): &(&Vec<usize>, &String)| {
            let examples = unit_rows(gather(&data.training.signals, rows));
            let own = Dataset::from_table(&examples, &settings)
                .map_err(|error| Error::Input(format!("class `{name}`: {}", Error::from(error))))?;
            let model = train(own, &settings, limit, watch, |_| Ok(()))?;
            done(1).map(|()| model)
        };
        Ok(Self {
            models: classes.par_iter().with_max_len(1).map(learn).collect::<Result<_>>()?,
            shape: data.shape,
        })
    }
}

impl Extract for ClassCodes {
    fn width(&self) -> usize {
        self.models.iter().map(|model| model.dictionary.atom_count()).sum()
    }

    fn block(&self) -> usize {
        1024
    }

    fn extract(
        &self,
        signals: ArrayView2<'_, f32>,
        mut out: ArrayViewMut2<'_, f32>,
        watch: &Watch<'_>,
    ) -> Result<[usize; 2]> {
        let signals = unit_rows(signals.to_owned());
        let mut first = 0;
        let mut nonzeros = 0;
        for model in &self.models {
            let codes = model.encode_until(signals.view(), &watch.cancel)?;
            for (code, mut out) in codes.rows().zip(out.rows_mut()) {
                code.entries().for_each(|(atom, value)| out[first + atom] = value);
            }
            first += model.dictionary.atom_count();
            nonzeros += codes.nonzeros();
        }
        Ok([nonzeros, signals.nrows() * self.models.len()])
    }

    fn sheets(&self) -> Vec<Sheet> {
        self.models.iter().map(|model| (Arc::clone(&model.dictionary), self.shape)).collect()
    }
}
