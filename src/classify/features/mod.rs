//! The kinds of features that a classifier can see, and their defaults.

mod class_codes;
mod extraction;
mod filtering;
mod kmeans;
mod pooling;
mod response;

use self::extraction::Extract;
pub use self::extraction::{Extracted, Sheet};
pub use self::pooling::{CELLS, FACE_REGIONS};
pub use self::response::{SIGNS_APART, THRESHOLD};
use crate::coding::{K, METHOD, Method};
use crate::data::{Dataset, Labelled, OUTLIERS, PATCH, PATCHES, PREPARE, STRIDE};
use crate::error::require;
use crate::learning::{ATOMS, Limit, Model, Stopping, groups, new_trainer};
use crate::settings::{Range, Setting, Settings, Spec, Value, choices};
use crate::{Error, Result, Watch};

choices! {
    /// The kinds of features. All but the first two are pooled over the patches of an image.
    Features {
        /// The samples as they are.
        Pixels = "pixels",
        /// An example's codes on a dictionary for each class (Mou and Barbu 2018).
        ClassCodes = "class-codes",
        /// Each patch's sparse code (Mahnaz 2015).
        Codes = "codes",
        /// The output of FASE's encoder for each patch, with no solver (Mahnaz 2015).
        Encoder = "encoder",
        /// The soft threshold of a patch's correlation with each atom (Coates and Ng 2011).
        Threshold = "threshold",
        /// How much nearer than average a patch is to each centroid (Coates, Lee and Ng 2011).
        Kmeans = "kmeans",
        /// Sparse filtering (Ngiam et al. 2011).
        SparseFiltering = "sparse-filtering",
    }
}

/// Which features a classifier sees.
pub static FEATURES: Setting<Option<Features>> = Setting::new(Spec {
    key: "features",
    symbol: "",
    name: "features",
    meaning: "What the classifier sees: the pixels; codes on a dictionary for each class; or, pooled over an image's patches, their codes, FASE's encoder, thresholded correlations, triangle k-means or sparse filtering. Auto is threshold for images, and otherwise pixels.",
    range: Range::Choice(Features::NAMES),
    default: Value::Auto,
});

/// Whether mirror images are learned from too.
pub static MIRROR: Setting<bool> = Setting::new(Spec {
    key: "mirror",
    symbol: "",
    name: "learn from mirror images too",
    meaning: "Also train the classifier on each image flipped left to right. This helps on photographs, but hurts on digits and letters.",
    range: Range::Switch,
    default: Value::Switch(false),
});

impl Features {
    /// The name on screen.
    pub const fn label(self) -> &'static str {
        [
            "Pixels",
            "Class codes",
            "Pooled codes",
            "Pooled encoder",
            "Pooled threshold",
            "K-means",
            "Sparse filtering",
        ][self as usize]
    }

    /// Whether these features are sparse codes, and so depend on the coder.
    pub(crate) const fn are_codes(self) -> bool {
        matches!(self, Self::ClassCodes | Self::Codes)
    }

    /// The `chosen` settings, with defaults that suit these features and this data for the rest.
    pub(crate) fn settings_for(self, data: &Labelled, chosen: &Settings) -> Result<Settings> {
        let defaults = Settings::default().with(&FEATURES, self)?;
        let defaults = match self {
            Self::Pixels => defaults,
            Self::ClassCodes => class_codes::defaults(data, defaults, chosen)?,
            _ => {
                let shape = data.shape.ok_or_else(|| {
                    Error::Input(format!(
                        "--features {} is for images, and these rows do not look like images: use pixels or class-codes, or give their --picture-width",
                        self.name()
                    ))
                })?;
                pooling::defaults(shape, defaults, chosen)?
            }
        };
        let defaults = match self {
            Self::Threshold => defaults.with(&METHOD, Method::Omp)?.with(&K, 1)?,
            _ => defaults,
        };
        let settings = defaults.overlaid(chosen);
        require!(
            self != Self::Encoder || settings.get(&METHOD) == Method::Fase,
            "--features encoder takes the encoder that fase trains: leave --method out"
        );
        require!(!settings.get(&MIRROR) || data.shape.is_some(), "--mirror is for images: leave it out");
        Ok(settings)
    }

    /// The settings that affect these features.
    pub(crate) fn settings_in_use(self, settings: &Settings) -> Vec<&'static Spec> {
        let mut specs = vec![&FEATURES.spec, &MIRROR.spec, &OUTLIERS.spec];
        if matches!(self, Self::ClassCodes | Self::Codes | Self::Encoder | Self::Threshold) {
            specs.extend(groups::in_training(settings, false));
            specs.retain(|spec| **spec != PATCH.spec && **spec != PATCHES.spec);
        }
        if !matches!(self, Self::Pixels | Self::ClassCodes) {
            specs.extend([&PATCH.spec, &PATCHES.spec, &STRIDE.spec, &ATOMS.spec, &PREPARE.spec]);
            specs.extend([&CELLS.spec, &FACE_REGIONS.spec]);
        }
        if matches!(self, Self::Codes | Self::Encoder | Self::Threshold) {
            specs.push(&SIGNS_APART.spec);
        }
        if self == Self::Threshold {
            specs.push(&THRESHOLD.spec);
        }
        specs
    }
}

/// Trains a dictionary until it reaches the `limit`, and calls `report` with the share that is done.
fn train(
    data: Dataset,
    settings: &Settings,
    limit: Limit,
    watch: &Watch<'_>,
    report: impl Fn(f64) -> Result<()>,
) -> Result<Model> {
    let mut trainer = new_trainer(data, settings)?;
    let mut stopping = Stopping::new(limit, &trainer);
    while let share @ ..1.0 = stopping.share_done(&trainer, &watch.cancel)? {
        report(share)?;
        stopping.in_time(&watch.cancel, |cancel| {
            trainer.step_until(cancel)?;
            Ok(())
        })?;
    }
    Ok(trainer.model().clone())
}
