//! Turning a table into a pool of signals. It is checked for outliers, and split so that duplicate rows stay on one
//! side.

use std::sync::Arc;

use ndarray::{Array2, ArrayRef2, s};
use rand::seq::SliceRandom;

use super::columns::{self, Profile};
use super::copies::{first_copies, split_between_copies};
use super::outliers::Inliers;
use super::pool::rows_of;
use super::{
    BALANCE_COLUMNS, GROUP_COPIES, HOLD_OUT, NON_NEGATIVE_ATOMS, OUTLIERS, Outliers, PREPARE, Pool,
    Preprocess, Purpose, gather,
};
use crate::dictionary::MAX_SIGNAL_LENGTH;
use crate::error::ensure;
use crate::settings::{Settings, Value};
use crate::{Anomaly, Error, Result};

/// What a file says of a table's columns, besides their cells.
#[derive(Debug, Clone, Default)]
pub struct Heading {
    /// The name of each column, for messages. If there are none, columns are given by number.
    pub labels: Vec<String>,
    /// The position of each column on an axis, such as its wavelength.
    pub axis: Option<Arc<[f64]>>,
    /// What was subtracted from each column in double precision, before its cells were rounded to single precision.
    pub origin: Option<Vec<f64>>,
}

impl Heading {
    fn label(&self, column: usize) -> String {
        self.labels.get(column).cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    /// The origin with which to read a table again, if rounding it to single precision (`narrowed`) lost its detail
    /// to an offset that the preprocessing would subtract anyway.
    pub fn origin_for(narrowed: &Array2<f32>, medians: &[f64], settings: &Settings) -> Option<Vec<f64>> {
        let kind = settings.get(&PREPARE);
        let takes_offsets = kind.map_or(settings.get(&BALANCE_COLUMNS), |kind| kind != Preprocess::None);
        let is_shared = kind.is_some_and(Preprocess::centers_signals);
        takes_offsets.then(|| columns::origin(narrowed.view(), medians, is_shared)).flatten()
    }

    /// The preprocessing that `settings` name, or else the one that suits `table`.
    pub fn preprocessing(&self, table: &ArrayRef2<f32>, settings: &Settings) -> Preprocess {
        if settings.get(&PREPARE).is_some() || !settings.get(&BALANCE_COLUMNS) {
            return settings.get(&PREPARE).unwrap_or(Preprocess::None);
        }
        let profile = Profile::of(table, self.origin.as_deref());
        let is_mixed = profile.has_mixed_units(self.axis.is_some());
        let is_non_negative = settings.get(&NON_NEGATIVE_ATOMS);
        let profile = if is_non_negative { profile.for_mixtures() } else { profile };
        match (is_mixed, is_non_negative) {
            (true, false) => Preprocess::Standardize,
            (true, true) => Preprocess::ScaleColumns,
            _ if profile.offsets().iter().any(|&offset| offset != 0.0) => Preprocess::Offsets,
            _ => Preprocess::None,
        }
    }

    /// The row and the column of each row's first outlier. Columns that are scaled alone are also judged alone.
    fn outliers(&self, table: &ArrayRef2<f32>, settings: &Settings) -> Vec<(usize, usize)> {
        let ranges = match Inliers::of_table(table.view()) {
            // In mixed units, a whole column can stand apart from the others.
            Some(all)
                if table
                    .columns()
                    .into_iter()
                    .all(|column| column.iter().any(|&cell| all.contains(cell))) =>
            {
                vec![Some(all); table.ncols()]
            }
            None if !self.preprocessing(table, settings).scales_columns() => return Vec::new(),
            _ => Inliers::of_columns(table),
        };
        let first = |(row, cells): (usize, ndarray::ArrayView1<'_, f32>)| {
            let mut cells = cells.into_iter().zip(&ranges);
            Some((row, cells.position(|(&cell, range)| range.is_some_and(|range| !range.contains(cell)))?))
        };
        table.rows().into_iter().enumerate().filter_map(first).collect()
    }

    /// The rows that are fit to learn from. Fails where only the user can say whether a cell is real.
    fn sound_rows(&self, table: &ArrayRef2<f32>, settings: &Settings) -> Result<Vec<usize>> {
        let policy = settings.get(&OUTLIERS);
        let outliers =
            if policy == Some(Outliers::Keep) { Vec::new() } else { self.outliers(table, settings) };
        if let Some(&(row, column)) = outliers.first().filter(|_| policy.is_none()) {
            let cell =
                f64::from(table[[row, column]]) + self.origin.as_ref().map_or(0.0, |origin| origin[column]);
            return Err(Error::Anomalous {
                problem: format!(
                    "row {}, column {} is {}, so far from all other values that it would decide the result. It may stand for a missing value. Rows with such values: {}",
                    row + 1,
                    self.label(column),
                    Value::rounded(cell as f32, 6),
                    outliers.len(),
                ),
                anomaly: Anomaly::OutliersInSomeRows,
            });
        }
        ensure!(
            outliers.len() < table.nrows(),
            Error::Anomalous {
                problem: "every row has a value far from all the others".into(),
                anomaly: Anomaly::OutliersInEveryRow
            }
        );
        let is_sound = |row: &usize| outliers.binary_search_by_key(row, |&(row, _)| row).is_err();
        Ok((0..table.nrows()).filter(is_sound).collect())
    }

    /// Fails if one column would be all that the atoms describe, and standardising would spoil the others.
    pub(super) fn check_for_dominant_column(&self, table: &ArrayRef2<f32>) -> Result<()> {
        // The rows are in a random order, and so large a fault shows in a few of them.
        let rows = table.slice(s![..table.nrows().min(2048), ..]).to_owned();
        let Some(column) = Profile::of(&rows, None).dominant_column() else { return Ok(()) };
        Err(Error::Anomalous {
            problem: format!(
                "column {} is unlike the curves beside it, and outweighs them all",
                self.label(column)
            ),
            anomaly: Anomaly::DominantColumn,
        })
    }
}

impl Pool {
    /// Makes a pool of all the rows of an n×d table. `index` tells apart the tables of one run.
    pub fn from_table(table: &ArrayRef2<f32>, index: usize, settings: &Settings) -> Result<Self> {
        Self::from_headed_table(table, Heading::default(), index, settings)
    }

    /// Like [`from_table`](Self::from_table), with what the table's file says of its columns.
    pub fn from_headed_table(
        table: &ArrayRef2<f32>,
        heading: Heading,
        index: usize,
        settings: &Settings,
    ) -> Result<Self> {
        if let Some((row, column)) = first_not_finite(table) {
            return Err(Error::NotFinite(format!(
                "row {}, column {} is not a finite number",
                row + 1,
                column + 1
            )));
        }
        ensure!(!table.is_empty(), Error::Shape("the table is empty".into()));
        ensure!(table.ncols() <= MAX_SIGNAL_LENGTH, Error::SignalsTooLong(table.ncols()));
        let mut order = heading.sound_rows(table, settings)?;
        order.shuffle(&mut Purpose::Patches.generator(settings, index));
        let [held_out, training] = split(table, &order, settings);
        Ok(Self {
            training,
            held_out,
            shape: None,
            heading,
            range: None,
            dropped: table.nrows() - order.len(),
        })
    }
}

/// The row and the column of the first cell that is NaN or infinite.
fn first_not_finite(table: &ArrayRef2<f32>) -> Option<(usize, usize)> {
    let at = crate::linalg::first_not_finite(table.as_standard_layout().as_slice()?)?;
    Some((at / table.ncols(), at % table.ncols()))
}

/// The held-out rows and the training rows, from among those in `order`.
pub(super) fn split(table: &ArrayRef2<f32>, order: &[usize], settings: &Settings) -> [Array2<f32>; 2] {
    let wanted = (order.len() as f32 * settings.get(&HOLD_OUT)) as usize;
    let groups = if settings.get(&GROUP_COPIES) && wanted > 0 {
        first_copies(&rows_of(&table.as_standard_layout()).collect::<Vec<_>>())
    } else {
        (0..table.nrows()).collect()
    };
    split_between_copies(order, &groups, wanted).map(|rows| gather(table, &rows))
}
