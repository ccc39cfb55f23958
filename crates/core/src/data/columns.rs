//! Preprocessing a table column by column, and telling when that is needed.
//!
//! Atoms describe whatever holds most of a table's energy. That should be its structure, and not an offset or
//! the column with the smallest unit. Spectra and images are the exception: their columns differ in size
//! because some hold peaks, and evening those out would only blow up the noise.

use ndarray::{Array1, Array2, ArrayRef2, ArrayView2, ArrayViewMut2, Axis, s};

use super::Preprocess;
use crate::linalg;
use crate::settings::{Range, Setting, Spec, Value};

/// Whether the automatic preprocessing looks at a table's columns.
pub static BALANCE_COLUMNS: Setting<bool> = Setting::new(Spec {
    key: "balance-columns",
    symbol: "",
    name: "balance a table's columns",
    meaning: "Lets the automatic preprocessing standardise a table in mixed units, and take off a large offset or a constant column. Spectra keep their shape.",
    range: Range::Switch,
    default: Value::Switch(true),
});

/// Columns are in mixed units if the largest standard deviation is this many times the lower quartile of them all.
const MIXED: f64 = 10.0;
/// A column with this share of the total variance is dominant: most atoms would be spent on describing it.
const DOMINANT: f64 = 0.3;
/// A table with more columns than this may be a line spectrum, with many strong columns above a floor of faint
/// ones. Such a table is not taken to be in mixed units.
const NARROW: usize = 64;
/// A table of fewer columns is not taken for curves, however alike its neighbours are.
const SHORTEST_CURVE: usize = 12;
/// Rows count as curves if their [`smoothness`] is above this. Sharp spectra have about 0.6.
const SMOOTH: f64 = 0.4;
/// A level that the columns share counts as an offset if it is this many times the variation about it.
const OFFSET: f64 = 2.0;
/// This replaces [`OFFSET`] when the rows are curves, whose baseline is often a real part of the signal.
const OFFSET_UNDER_CURVES: f64 = 10.0;
/// A column is steady if its mean is this many of its standard deviations from the level that the columns share.
const STEADY: f64 = 3.0;
/// This replaces [`STEADY`] when the rows are curves. There, a steady column is a peak that all rows share, unless
/// it is almost constant.
const STEADY_UNDER_CURVES: f64 = 1000.0;
const ROWS_EXAMINED: usize = 2048;

/// A fitted change of each column, to (x − offset)/scale.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Columns {
    /// What is subtracted from each column. It is in double precision, since the data may vary only beyond its
    /// seventh digit.
    pub offsets: Vec<f64>,
    /// What each column is then divided by. All are positive.
    pub scales: Vec<f64>,
}

impl Columns {
    /// Makes a change that subtracts these offsets and scales nothing.
    pub(super) fn less(offsets: Vec<f64>) -> Self {
        Self { scales: vec![1.0; offsets.len()], offsets }
    }

    /// Whether it suits signals of this length, and all its scales are positive.
    pub fn fits_length(&self, length: usize) -> bool {
        [self.offsets.len(), self.scales.len()] == [length; 2] && self.scales.iter().all(|&scale| scale > 0.0)
    }

    /// Changes `signals`, from which any `origin` has been taken already.
    pub(super) fn apply(&self, signals: ArrayViewMut2<'_, f32>, origin: Option<&[f64]>) {
        let left = |(column, offset): (usize, &f64)| offset - origin.map_or(0.0, |origin| origin[column]);
        let offsets: Vec<f64> = self.offsets.iter().enumerate().map(left).collect();
        linalg::map_row_blocks(signals, 512, |_, mut block| {
            for mut signal in block.rows_mut() {
                for ((sample, offset), scale) in signal.iter_mut().zip(&offsets).zip(&self.scales) {
                    *sample = ((f64::from(*sample) - offset) / scale) as f32;
                }
            }
        });
    }

    pub(super) fn undo(&self, signals: &mut Array2<f32>) {
        for mut signal in signals.rows_mut() {
            for ((sample, offset), scale) in signal.iter_mut().zip(&self.offsets).zip(&self.scales) {
                *sample = (f64::from(*sample) * scale + offset) as f32;
            }
        }
    }

    /// Converts preprocessed atoms to directions in the data's own units.
    pub fn in_own_units(&self, atoms: ArrayView2<'_, f32>) -> Array2<f32> {
        &atoms * &Array1::from_iter(self.scales.iter().map(|&scale| scale as f32))
    }
}

/// What a table's columns are like.
pub(super) struct Profile {
    means: Array1<f64>,
    variances: Array1<f64>,
    /// Whether each row is a curve or an image, whose neighbouring samples are alike.
    is_smooth: bool,
}

impl Profile {
    /// Measures `table`, from whose columns any `origin` has been subtracted already.
    pub fn of(table: &ArrayRef2<f32>, origin: Option<&[f64]>) -> Self {
        let [means, variances] = linalg::column_moments(table);
        let is_smooth = table.ncols() >= SHORTEST_CURVE && smoothness(table) > SMOOTH;
        let means = origin.map_or(means.clone(), |origin| means + ndarray::aview1(origin));
        Self { means, variances, is_smooth }
    }

    /// Whether the columns differ so much in scale that only standardising lets them all count. A table whose
    /// header gives an axis, such as wavelengths, is taken to have one unit.
    pub fn has_mixed_units(&self, has_axis: bool) -> bool {
        let varying = sorted(self.variances.iter().copied().filter(|&variance| variance > 0.0));
        let Some(largest) = varying.last().filter(|_| !self.is_smooth && !has_axis) else { return false };
        let [quartile, median] = [4, 2].map(|part| varying[(varying.len() - 1) / part]);
        let strong_columns = varying.iter().map(|variance| variance / largest).sum::<f64>().powi(2)
            / varying.iter().map(|variance| (variance / largest).powi(2)).sum::<f64>();
        let has_lines = varying.len() > NARROW && strong_columns >= 5.0 && median < 4.0 * quartile;
        let dominates = *largest > MIXED * median && *largest > DOMINANT * self.variances.sum();
        dominates || (*largest > MIXED.powi(2) * quartile && !has_lines)
    }

    /// Adapts the profile to rows that are sums of non-negative parts. They are treated as curves, because their
    /// mean is a part of the signal too.
    pub fn for_mixtures(self) -> Self {
        Self { is_smooth: true, ..self }
    }

    /// Finds a column in a table of curves that is no part of the curve and has much of the variance, such as a
    /// temperature or a date.
    pub fn dominant_column(&self) -> Option<usize> {
        let variances = &self.variances;
        let column = linalg::argmax(&self.variances);
        let beside = [column.wrapping_sub(2), column.wrapping_sub(1), column + 1, column + 2];
        let neighbour_variances = sorted(beside.iter().filter_map(|&other| variances.get(other).copied()));
        let stands_alone =
            neighbour_variances.iter().rev().nth(1).is_some_and(|next| variances[column] > 100.0 * next);
        (self.is_smooth && stands_alone && variances[column] > DOMINANT * variances.sum()).then_some(column)
    }

    /// The offset to subtract from each column, where its mean dwarfs the variation. That is the column's own mean
    /// if it is steady, or else the level that the columns share if that is large, or else zero.
    pub fn offsets(&self) -> Vec<f64> {
        let count = self.means.len();
        let variance = self.variances.sum();
        let level = sorted(self.means.iter().copied())[count / 2];
        let [ratio, steady_ratio] =
            if self.is_smooth { [OFFSET_UNDER_CURVES, STEADY_UNDER_CURVES] } else { [OFFSET, STEADY] };
        let height = |column: usize| (self.means[column] - level).powi(2);
        let is_steady = |column: usize| {
            height(column) > (steady_ratio.powi(2) * self.variances[column]).max(variance / count as f64)
        };
        let [steady, moving] = [true, false]
            .map(|kind| (0..count).filter(|&column| is_steady(column) == kind).map(height).sum::<f64>());
        let is_offset = count as f64 * level.powi(2) > ratio.powi(2) * (variance + moving);
        let offset = |column| match is_steady(column) && steady > 0.1 * variance {
            true => self.means[column],
            false => {
                if is_offset {
                    level
                } else {
                    0.0
                }
            }
        };
        // If all rows are equal, subtracting the offsets would leave nothing to learn from.
        (0..count).map(|column| if variance > 0.0 { offset(column) } else { 0.0 }).collect()
    }

    /// The change that a `kind` of preprocessing makes to the columns, if it makes one.
    pub fn columns(&self, kind: Preprocess) -> Option<Columns> {
        let positive = |square: f64| if square > 0.0 { square.sqrt() } else { 1.0 };
        match kind {
            Preprocess::Offsets => Some(Columns::less(self.offsets())),
            Preprocess::CenterColumns => Some(Columns::less(self.means.to_vec())),
            Preprocess::Standardize => Some(Columns {
                offsets: self.means.to_vec(),
                scales: self.variances.iter().copied().map(positive).collect(),
            }),
            Preprocess::ScaleColumns => Some(Columns {
                offsets: vec![0.0; self.means.len()],
                scales: (&self.variances + self.means.pow2()).into_iter().map(positive).collect(),
            }),
            Preprocess::None
            | Preprocess::Center
            | Preprocess::Unit
            | Preprocess::Contrast
            | Preprocess::Whiten => None,
        }
    }
}

fn sorted(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut numbers: Vec<f64> = numbers.collect();
    numbers.sort_by(f64::total_cmp);
    numbers
}

/// Measures how well the stronger of two neighbouring columns predicts the other: 1 for a smooth curve, and near 0
/// for columns that are unrelated or differ in size. Pairs are weighted by variance, with a cap so that a few
/// columns cannot decide the result.
fn smoothness(table: &ArrayRef2<f32>) -> f64 {
    let mut rows = table.slice(s![..;table.nrows().div_ceil(ROWS_EXAMINED), ..]).mapv(f64::from);
    rows -= &rows.mean_axis(Axis(0)).expect("there is a row");
    let squares = rows.pow2().sum_axis(Axis(0));
    let products = (&rows.slice(s![.., 1..]) * &rows.slice(s![.., ..-1])).sum_axis(Axis(0));
    let cap = sorted(squares.iter().copied())[squares.len() - SHORTEST_CURVE / 2];
    let mut similarity = 0.0;
    let mut weights = 0.0;
    for (column, product) in products.iter().enumerate() {
        let stronger = squares[column].max(squares[column + 1]);
        if stronger > 0.0 {
            similarity += stronger.min(cap) * product / stronger;
            weights += stronger.min(cap);
        }
    }
    if weights > 0.0 { similarity / weights } else { 0.0 }
}

/// Finds what to subtract from each column in double precision, if single precision would lose its variation.
/// `medians` are exact, and `table` is already rounded to single precision. `is_shared` asks for one value for all
/// columns, which is needed if each row is to be centred.
pub fn origin(table: ArrayView2<'_, f32>, medians: &[f64], is_shared: bool) -> Option<Vec<f64>> {
    let rows = table.slice(s![..table.nrows().min(ROWS_EXAMINED / 8), ..]);
    let level = sorted(medians.iter().copied())[medians.len() / 2];
    let needed = |(column, &median): (ndarray::ArrayView1<'_, f32>, &f64)| {
        let median = if is_shared { level } else { median };
        let distances = sorted(column.iter().map(|&cell| (f64::from(cell) - median).abs()));
        // Three of single precision's seven digits would be spent on the offset.
        if median.abs() > 1000.0 * distances[(distances.len() - 1) * 3 / 4] { median } else { 0.0 }
    };
    let origin: Vec<f64> = rows.columns().into_iter().zip(medians).map(needed).collect();
    origin
        .iter()
        .any(|&part| part != 0.0)
        .then(|| if is_shared { vec![level; medians.len()] } else { origin })
}
