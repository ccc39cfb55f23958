//! From examples to the features that a classifier sees.

mod class_codes;
mod filtering;
mod kmeans;
mod pooling;
mod response;

use std::iter::repeat_n;
use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

use self::class_codes::ClassCodes;
use self::pooling::Pooling;
pub use self::pooling::{CELLS, FACE_REGIONS};
pub use self::response::{SIGNS_APART, THRESHOLD};
use super::{ATOMS, Limit, Stopping, Trainer, catalogue};
use crate::coding::{K, METHOD, Method};
use crate::data::{Dataset, Examples, Labelled, PATCH, PATCHES, PREPARE, PatchShape, STRIDE};
use crate::error::require;
use crate::model::Dictionary;
use crate::settings::{Range, Setting, Settings, Spec, Value, choices};
use crate::{Result, Watch, linalg, memory};

choices! {
    /// The kinds of features. All but the first two are of a picture's patches, pooled.
    Features {
        /// The samples as they are.
        Pixels = "pixels",
        /// The poster's: an example's codes on a dictionary for each class.
        ClassCodes = "class-codes",
        /// The thesis's: each patch's sparse code.
        Codes = "codes",
        /// The thesis's, from FASE's encoder alone.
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
    meaning: "What the classifier sees: the pixels; codes on a dictionary for each class; or, pooled over a picture's patches, their codes, FASE's encoder, thresholded correlations, triangle k-means or sparse filtering. Auto is threshold for pictures, and otherwise pixels.",
    range: Range::Choice(Features::NAMES),
    default: Value::Auto,
});

/// Whether mirror images are learned from too.
pub static MIRROR: Setting<bool> = Setting::new(Spec {
    key: "mirror",
    symbol: "",
    name: "learn from mirror images too",
    meaning: "Also train the classifier on each picture flipped left to right. It helps with photographs, and harms with writing.",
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

    /// Whether they are codes, and so depend on the coder.
    pub const fn are_codes(self) -> bool {
        matches!(self, Self::ClassCodes | Self::Codes)
    }

    /// `chosen`, over the defaults that suit these features and this data.
    pub fn settings_for(self, data: &Labelled, chosen: &Settings) -> Result<Settings> {
        let usual = Settings::default().with(&FEATURES, self)?;
        let usual = match self {
            Self::Pixels => usual,
            Self::ClassCodes => class_codes::usual(data, usual, chosen)?,
            _ => {
                let shape = data.shape.ok_or_else(|| {
                    crate::Error::Input(format!(
                        "--features {} is for pictures, and these rows do not look like any: use pixels or class-codes",
                        self.name()
                    ))
                })?;
                pooling::usual(shape, usual, chosen)?
            }
        };
        let usual = match self {
            Self::Threshold => usual.with(&METHOD, Method::Omp)?.with(&K, 1)?,
            _ => usual,
        };
        let settings = usual.overlaid(chosen);
        require!(
            self != Self::Encoder || settings.get(&METHOD) == Method::Fase,
            "--features encoder takes the encoder that fase trains: leave --method out"
        );
        require!(!settings.get(&MIRROR) || data.shape.is_some(), "--mirror is for pictures: leave it out");
        Ok(settings)
    }

    /// The settings that act on them.
    pub fn settings_in_use(self, settings: &Settings) -> Vec<&'static Spec> {
        let mut specs = vec![&FEATURES.spec, &MIRROR.spec];
        if matches!(self, Self::ClassCodes | Self::Codes | Self::Encoder | Self::Threshold) {
            specs.extend(catalogue::in_training(settings, false));
            specs.retain(|spec| **spec != PATCH.spec && **spec != PATCHES.spec);
        }
        if !matches!(self, Self::Pixels | Self::ClassCodes) {
            specs.extend([&PATCH.spec, &PATCHES.spec, &STRIDE.spec, &ATOMS.spec, &PREPARE.spec]);
            specs.extend([&CELLS.spec, &FACE_REGIONS.spec]);
        }
        specs.extend(
            matches!(self, Self::Codes | Self::Encoder | Self::Threshold).then_some(&SIGNS_APART.spec),
        );
        specs.extend((self == Self::Threshold).then_some(&THRESHOLD.spec));
        specs
    }
}

/// One way to turn a block of examples into features.
trait Extract: Send + Sync {
    /// The number of features.
    fn width(&self) -> usize;

    /// How many of those, at the end, are a thumbnail.
    fn thumbnail_width(&self) -> usize {
        0
    }

    /// How many examples one thread should take at a time.
    fn block(&self) -> usize;

    /// Fills `out`, which is zero, and returns the non-zeros and the number of any codes behind it.
    fn extract(
        &self,
        signals: ArrayView2<'_, f32>,
        out: ArrayViewMut2<'_, f32>,
        watch: &Watch<'_>,
    ) -> Result<[usize; 2]>;

    /// What it has learned.
    fn sheets(&self) -> Vec<Sheet>;
}

/// Some atoms, and how one looks if it is a picture.
pub type Sheet = (Arc<Dictionary>, Option<PatchShape>);

struct Pixels(usize);

impl Extract for Pixels {
    fn width(&self) -> usize {
        self.0
    }

    fn block(&self) -> usize {
        1024
    }

    fn extract(
        &self,
        signals: ArrayView2<'_, f32>,
        mut out: ArrayViewMut2<'_, f32>,
        _: &Watch<'_>,
    ) -> Result<[usize; 2]> {
        out.assign(&signals);
        Ok([0; 2])
    }

    fn sheets(&self) -> Vec<Sheet> {
        Vec::new()
    }
}

/// The features of a labelled set, which were learned on its training part alone.
#[derive(Debug, Clone)]
pub struct Extracted {
    /// With the mirror images, if they were asked for, after the rest.
    pub training: Examples,
    /// A row for each test example.
    pub test: Array2<f32>,
    /// In one code, for features that are codes.
    pub mean_nonzeros: Option<f64>,
    /// A dictionary for each class, or for each region of the pictures.
    pub sheets: Vec<Sheet>,
}

impl Extracted {
    /// Learns `features` and applies them. `settings` come from [`Features::settings_for`], and
    /// each dictionary trains to the `limit`.
    pub fn of(
        data: &Labelled,
        features: Features,
        settings: &Settings,
        limit: Limit,
        watch: &Watch<'_>,
    ) -> Result<Self> {
        let extractor: Box<dyn Extract> = match features {
            Features::Pixels => Box::new(Pixels(data.training.signals.ncols())),
            Features::ClassCodes => Box::new(ClassCodes::learn(data, settings, limit, watch)?),
            _ => Box::new(Pooling::learn(data, features, settings, limit, watch)?),
        };
        let (mirror, width) = (data.shape.filter(|_| settings.get(&MIRROR)), extractor.width());
        let labels = data.training.labels.repeat(1 + usize::from(mirror.is_some()));
        let (count, rows) = (data.training.labels.len(), labels.len() + data.test.labels.len());
        memory::check(
            4 * (rows * width + data.training.signals.len() + data.test.signals.len()),
            format_args!("{width} features of {rows} examples"),
            "use fewer --atoms or --cells, or a --per-class",
        )?;
        let (mut training, mut test) =
            (Array2::zeros((labels.len(), width)), Array2::zeros((data.test.labels.len(), width)));
        let (plain, mirrored) = training.view_mut().split_at(Axis(0), count);
        let (done, mut sums) = (watch.stage("Finding the features", rows), [0; 2]);
        for (part, out, mirror) in [
            (&data.training, plain, None),
            (&data.training, mirrored, mirror),
            (&data.test, test.view_mut(), None),
        ] {
            let block = linalg::block_length(out.nrows(), extractor.block());
            for counts in linalg::map_row_blocks(out, block, |rows, out| {
                watch.cancel.check()?;
                let signals = part.signals.slice(s![rows.clone(), ..]);
                let mirrored = mirror.map(|shape| shape.mirrored(signals));
                let counts = extractor.extract(
                    mirrored.as_ref().map_or(signals, |signals| signals.view()),
                    out,
                    watch,
                )?;
                done(rows.len()).map(|()| counts)
            }) {
                sums.iter_mut().zip(counts?).for_each(|(sum, count)| *sum += count);
            }
        }
        // Pixels and codes are each of one kind already; a table's columns and pooled sums are not.
        if features != Features::ClassCodes && (features != Features::Pixels || data.shape.is_none()) {
            standardize(&mut training, &mut test, features != Features::Pixels, extractor.thumbnail_width());
        }
        Ok(Self {
            training: Examples { signals: training, labels },
            test,
            mean_nonzeros: (sums[1] > 0).then(|| sums[0] as f64 / sums[1] as f64),
            sheets: extractor.sheets(),
        })
    }
}

/// A thumbnail's share of all the variance: enough to count, and too little to outweigh the atoms.
const THUMBNAIL_SHARE: f32 = 0.03;

/// To zero mean and unit variance. Among features that `share_units`, one that hardly varies is not blown up.
fn standardize(
    training: &mut Array2<f32>,
    test: &mut Array2<f32>,
    share_units: bool,
    thumbnail_width: usize,
) {
    let [means, variances] = linalg::column_moments(training);
    let (own, thumbnail) = variances.view().split_at(Axis(0), variances.len() - thumbnail_width);
    let floor = if share_units { 0.1 * own.sum() / own.len() as f32 } else { 0.0 };
    let squared_scales = own.iter().map(|variance| (variance + floor).recip());
    let squared_scales =
        squared_scales.chain(repeat_n(THUMBNAIL_SHARE * own.len() as f32 / thumbnail.sum(), thumbnail_width));
    let scales = Array1::from_iter(
        squared_scales.map(|squared| if squared.is_finite() { squared.sqrt() } else { 0.0 }),
    );
    for part in [training, test] {
        linalg::map_row_blocks(part.view_mut(), 256, |_, mut rows| {
            for row in rows.rows_mut() {
                ndarray::azip!((value in row, mean in &means, scale in &scales) *value = (*value - mean) * scale);
            }
        });
    }
}

/// Trains a dictionary to the `limit`. `report` hears the share that is done.
fn train(
    data: Dataset,
    settings: &Settings,
    limit: Limit,
    watch: &Watch<'_>,
    report: impl Fn(f64) -> Result<()>,
) -> Result<super::Model> {
    let mut trainer = Trainer::new(data, settings)?;
    let mut stopping = Stopping::new(limit, &trainer);
    while let share @ ..1.0 = stopping.share_done(&trainer, &watch.cancel)? {
        report(share)?;
        trainer.step_until(&watch.cancel)?;
    }
    Ok(trainer.model().clone())
}
