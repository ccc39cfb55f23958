//! Samples that are not measurements: hot pixels, and sentinels such as -9999.
//!
//! They are told by standing alone: a few values, with a wide gap between them and all the others. A real event,
//! however loud or rare, rises through the values in between, and so is kept.

use ndarray::{ArrayView2, ArrayViewMut1};

use super::root_mean_square;
use crate::settings::{Range, Setting, Spec, Value, choices};

choices! {
    /// What is done about samples that stand far apart from all the others.
    Outliers {
        /// Leave out the signals that have one.
        Drop = "drop",
        /// Take every sample at face value.
        Keep = "keep",
    }
}

/// What is done about hot pixels and sentinels.
pub static OUTLIERS: Setting<Option<Outliers>> = Setting::new(Spec {
    key: "outliers",
    symbol: "",
    name: "hot pixels and sentinels",
    meaning: "Drop leaves out each signal with a value far apart from all others, such as -9999. Keep takes all at face value, and lets blank signals count towards λ. Auto drops such patches, and stops at such a row of a table.",
    range: Range::Choice(Outliers::NAMES),
    default: Value::Auto,
});

/// An outlier is further than this many times the others' whole span from the nearest of them.
pub(super) const GAP: f64 = 5.0;
/// More different values than this at one end are a part of the data.
const MOST_VALUES: usize = 8;
/// Fewer samples than this leave wide gaps by chance.
const FEWEST_OTHERS: usize = 16;
/// Outliers that add less than this share to the variance do no harm.
const HARMLESS: f64 = 0.1;

/// The smallest distinct values, in order.
fn smallest(samples: impl Iterator<Item = f32>) -> Vec<f32> {
    let (mut values, mut bound) = (Vec::new(), f32::INFINITY);
    for sample in samples {
        if sample < bound && values.first() != Some(&sample) {
            let place = values.partition_point(|&value| value < sample);
            if values.get(place) != Some(&sample) {
                values.insert(place, sample);
                values.truncate(2 * MOST_VALUES);
                bound = values.get(2 * MOST_VALUES - 1).copied().unwrap_or(bound);
            }
        }
    }
    values
}

/// The range of some samples without their outliers.
#[derive(Debug, Clone, Copy)]
pub(super) struct Inliers(pub [f32; 2]);

impl Inliers {
    /// `None` if no samples stand `gap` times the others' span apart from them.
    pub fn of(samples: impl Iterator<Item = f32> + Clone, gap: f64) -> Option<Self> {
        let lows = smallest(samples.clone());
        let highs: Vec<f32> =
            smallest(samples.clone().map(|sample| -sample)).iter().map(|high| -high).collect();
        let cuts = 0..lows.len().min(MOST_VALUES + 1);
        let mut cuts = cuts.clone().rev().flat_map(|low| cuts.clone().rev().map(move |high| (low, high)));
        cuts.find_map(|(low, high)| {
            let span = f64::from(highs[high]) - f64::from(lows[low]);
            let is_clean = |ends: &[f32], cut: usize| {
                cut == 0 || (f64::from(ends[cut - 1]) - f64::from(ends[cut])).abs() > gap * span
            };
            if low + high == 0 || span <= 0.0 || !is_clean(&lows, low) || !is_clean(&highs, high) {
                return None;
            }
            let inliers = Self([lows[low], highs[high]]);
            let inside = samples.clone().filter(|&sample| inliers.hold(sample)).count();
            // Among only a few levels, as in a drawing, a common one is no outlier however far off it is.
            let has_many_levels = lows.get(low + MOST_VALUES - 1).is_some_and(|&level| inliers.hold(level));
            let least_share = if has_many_levels { 0.02 } else { 0.9 };
            let is_enough = inside as f64 >= least_share * samples.clone().count() as f64;
            (inside >= FEWEST_OTHERS && is_enough).then_some(inliers)
        })
    }

    /// The same for the cells of a table, if the outliers would decide their variance. Zeros that make up most
    /// of a sparse table are not outliers.
    pub fn of_cells(cells: impl Iterator<Item = f32> + Clone) -> Option<Self> {
        let inliers = Self::of(cells.clone(), GAP)?;
        let inside = cells.clone().filter(|&cell| inliers.hold(cell)).map(f64::from);
        let mean = inside.clone().sum::<f64>() / inside.clone().count() as f64;
        let energy = |cell: f64| (cell - mean).powi(2);
        let outside = cells.clone().filter(|&cell| !inliers.hold(cell)).map(f64::from);
        let is_sparse = 2 * outside.clone().filter(|&cell| cell == 0.0).count() > cells.count();
        let is_harmful = outside.map(energy).sum::<f64>() > HARMLESS * inside.map(energy).sum::<f64>();
        (is_harmful && !is_sparse).then_some(inliers)
    }

    pub fn hold(self, sample: f32) -> bool {
        (self.0[0]..=self.0[1]).contains(&sample)
    }

    /// Brings each outlier to the nearer end of the range.
    pub fn clip(self, mut samples: ArrayViewMut1<'_, f32>) {
        samples.mapv_inplace(|sample| sample.clamp(self.0[0], self.0[1]));
    }
}

/// The root mean square of the signals that are not blank.
pub(super) fn rms_unless_blank(signals: ArrayView2<'_, f32>) -> f32 {
    let lively =
        signals.rows().into_iter().filter(|signal| signal.iter().any(|&sample| sample != 0.0)).count();
    root_mean_square(signals) * (signals.nrows() as f32 / lively.max(1) as f32).sqrt()
}

/// The root mean square of the signals that are not blank and have no outlier.
pub(crate) fn typical_rms(signals: ArrayView2<'_, f32>) -> f32 {
    let Some(inliers) = Inliers::of_cells(signals.iter().copied()) else { return rms_unless_blank(signals) };
    let rows =
        (0..signals.nrows()).filter(|&row| signals.row(row).iter().all(|&sample| inliers.hold(sample)));
    let sound = signals.select(ndarray::Axis(0), &rows.collect::<Vec<_>>());
    if sound.is_empty() {
        // Every signal has one, so they count as zeros instead.
        return rms_unless_blank(
            signals.mapv(|sample| if inliers.hold(sample) { sample } else { 0.0 }).view(),
        );
    }
    rms_unless_blank(sound.view())
}
