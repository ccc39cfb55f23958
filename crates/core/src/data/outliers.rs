//! What training does about samples that are not measurements: hot pixels, and sentinels such as -9999.
//!
//! [`Extent`] tells them by their standing alone, with a wide gap between them and all the others. A real event,
//! however loud or rare, rises through the values in between, and so is kept.

use ndarray::{ArrayRef2, ArrayView2, ArrayViewMut1};
use rayon::prelude::*;

use super::{Extent, root_mean_square};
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

/// A table's outlier is further than this many times the other cells' span from the nearest of them. That is
/// stricter than for an image, because the long tail of a column of incomes must not stop a run.
const GAP_IN_TABLE: f32 = 5.0;
/// Fewer cells than this leave wide gaps by chance.
const FEWEST_CELLS: usize = 16;
/// Outliers that add less than this share to the variance do no harm.
const HARMLESS: f64 = 0.1;

/// A quick test that saves most tables the full one. If there is a wide gap in the values, a small sample of the
/// cells shows it too.
fn may_have_gap(cells: &[f32]) -> bool {
    let ends = cells.iter().fold([f32::MAX, f32::MIN], |[low, high], &cell| [low.min(cell), high.max(cell)]);
    let some = cells.iter().step_by((cells.len() / 1024) | 1).chain(&ends);
    let mut some: Vec<f64> = some.map(|&cell| cell.into()).collect();
    some.sort_unstable_by(f64::total_cmp);
    some.windows(2).any(|pair| pair[1] - pair[0] > 0.25 * (some[some.len() - 1] - some[0]))
}

/// The range of some cells without their outliers.
#[derive(Debug, Clone, Copy)]
pub struct Inliers([f32; 2]);

impl Inliers {
    /// Finds the range of `cells` without their outliers. Returns `None` unless the outliers would decide the
    /// variance. Zeros that make up most of a sparse table are not outliers.
    pub fn of(cells: &[f32]) -> Option<Self> {
        if !may_have_gap(cells) {
            return None;
        }
        let extent = Extent::of(cells.len(), |index| cells[index].into());
        let inliers = Self(extent.bounds.map(|end| end as f32));
        if extent.outliers == 0 || cells.len() < extent.outliers + FEWEST_CELLS {
            return None;
        }
        let part = |is_inside| {
            cells
                .iter()
                .filter(move |&&cell| inliers.contains(cell) == is_inside)
                .map(|&cell| f64::from(cell))
        };
        let mean = part(true).sum::<f64>() / part(true).count() as f64;
        let [inside, outside] =
            [true, false].map(|which| part(which).map(|cell| (cell - mean).powi(2)).sum::<f64>());
        let is_sparse = 2 * part(false).filter(|&cell| cell == 0.0).count() > cells.len();
        (outside > HARMLESS * inside && !is_sparse).then_some(inliers)
    }

    /// Applies [`of`](Self::of) to all the cells of a table together.
    pub fn of_table(table: ArrayView2<'_, f32>) -> Option<Self> {
        Self::of(table.as_standard_layout().as_slice().expect("stored by rows"))
    }

    /// Applies [`of`](Self::of) to each column separately.
    pub fn of_columns(table: &ArrayRef2<f32>) -> Vec<Option<Self>> {
        (0..table.ncols()).into_par_iter().map(|column| Self::of(&table.column(column).to_vec())).collect()
    }

    /// Whether `cell` is an inlier: within the range, or near enough to it.
    pub fn contains(self, cell: f32) -> bool {
        let [low, high] = self.0;
        let reach = GAP_IN_TABLE * (high - low);
        (low - reach..=high + reach).contains(&cell)
    }

    /// Brings each outlier to the nearer end of the range.
    pub fn clip(self, mut cells: ArrayViewMut1<'_, f32>) {
        cells.mapv_inplace(|cell| if self.contains(cell) { cell } else { cell.clamp(self.0[0], self.0[1]) });
    }
}

/// The root mean square of the signals that are not blank.
pub(super) fn rms_unless_blank(signals: ArrayView2<'_, f32>) -> f32 {
    let nonzero_signals =
        signals.rows().into_iter().filter(|signal| signal.iter().any(|&sample| sample != 0.0)).count();
    root_mean_square(signals) * (signals.nrows() as f32 / nonzero_signals.max(1) as f32).sqrt()
}

/// The root mean square of the signals that are not blank and have no outlier.
pub fn typical_rms(signals: ArrayView2<'_, f32>) -> f32 {
    let Some(inliers) = Inliers::of_table(signals) else { return rms_unless_blank(signals) };
    let rows =
        (0..signals.nrows()).filter(|&row| signals.row(row).iter().all(|&sample| inliers.contains(sample)));
    let sound = signals.select(ndarray::Axis(0), &rows.collect::<Vec<_>>());
    if sound.is_empty() {
        // Every signal has an outlier, so the outliers are counted as zeros instead.
        return rms_unless_blank(
            signals.mapv(|sample| if inliers.contains(sample) { sample } else { 0.0 }).view(),
        );
    }
    rms_unless_blank(sound.view())
}
