//! Learning features on a labelled set, extracting them from every example, and standardising them.

use std::borrow::Cow;
use std::iter::repeat_n;
use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::class_codes::ClassCodes;
use super::pooling::Pooling;
use super::{Features, MIRROR};
use crate::data::{Examples, Labelled, OUTLIERS, Outliers, PREPARE, PatchShape};
use crate::learning::Limit;
use crate::model::Dictionary;
use crate::settings::Settings;
use crate::{Result, Watch, linalg, memory};

/// One way to turn a block of examples into features.
pub(super) trait Extract: Send + Sync {
    /// The number of features.
    fn width(&self) -> usize;

    /// How many of the last features are the pixels of a thumbnail.
    fn thumbnail_width(&self) -> usize {
        0
    }

    /// How many examples one thread should take at a time.
    fn block(&self) -> usize;

    /// Writes the features of `signals` into `out`, which starts as zeros. Returns the total non-zeros and the number
    /// of sparse codes that were computed, which are both 0 if the features use none.
    fn extract(
        &self,
        signals: ArrayView2<'_, f32>,
        out: ArrayViewMut2<'_, f32>,
        watch: &Watch<'_>,
    ) -> Result<[usize; 2]>;

    /// The dictionaries that were learned.
    fn sheets(&self) -> Vec<Sheet>;
}

/// A dictionary, and the shape in which its atoms are drawn if they are images.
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
    /// The features and labels of the training examples, followed by those of their mirror images if `mirror` is set.
    pub training: Examples,
    /// The features of the test examples, one example in each row.
    pub test: Array2<f32>,
    /// The mean number of non-zeros in a code, if the features are sparse codes.
    pub mean_nonzeros: Option<f64>,
    /// A dictionary for each class, or for each region of the images.
    pub sheets: Vec<Sheet>,
}

impl Extracted {
    /// Learns `features` and applies them. `settings` come from [`Features::settings_for`], and
    /// each dictionary trains to the `limit`.
    pub(crate) fn of(
        data: &Labelled,
        features: Features,
        settings: &Settings,
        limit: Limit,
        watch: &Watch<'_>,
    ) -> Result<Self> {
        let mut data = Cow::Borrowed(data);
        if data.shape.is_none() && settings.get(&OUTLIERS) != Some(Outliers::Keep) {
            data = Cow::Owned(data.into_owned().without_outliers());
        }
        if features == Features::ClassCodes && (data.shape.is_none() || settings.get(&PREPARE).is_some()) {
            data = Cow::Owned(data.into_owned().with_columns_preprocessed(settings)?);
        }
        let data = &*data;
        let extractor: Box<dyn Extract> = match features {
            Features::Pixels => Box::new(Pixels(data.training.signals.ncols())),
            Features::ClassCodes => Box::new(ClassCodes::learn(data, settings, limit, watch)?),
            _ => Box::new(Pooling::learn(data, features, settings, limit, watch)?),
        };
        let mirror = data.shape.filter(|_| settings.get(&MIRROR));
        let width = extractor.width();
        let labels = data.training.labels.repeat(1 + usize::from(mirror.is_some()));
        let count = data.training.labels.len();
        let rows = labels.len() + data.test.labels.len();
        memory::check(
            4 * (rows * width + data.training.signals.len() + data.test.signals.len()),
            format_args!("{width} features of {rows} examples"),
            "use fewer --atoms or --cells, or a --per-class",
        )?;
        let (mut training, mut test) =
            (Array2::zeros((labels.len(), width)), Array2::zeros((data.test.labels.len(), width)));
        let (plain, mirrored) = training.view_mut().split_at(Axis(0), count);
        let done = watch.stage("Finding the features", rows);
        let mut sums = [0; 2];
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
        // Pixels and class codes already share one scale. A table's columns and pooled responses do not, so they are
        // standardised.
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

/// The total variance that the thumbnail gets, relative to the other features. It is enough to matter without
/// outweighing them.
const THUMBNAIL_SHARE: f32 = 0.03;

/// Scales each feature to zero mean and unit variance on the training set. If the features `share_units`, a floor is
/// added to each variance, so that a nearly constant feature is not amplified.
fn standardize(
    training: &mut Array2<f32>,
    test: &mut Array2<f32>,
    share_units: bool,
    thumbnail_width: usize,
) {
    let [means, variances] = linalg::column_moments(training).map(|moment| moment.mapv(|value| value as f32));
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
