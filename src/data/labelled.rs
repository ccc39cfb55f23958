//! Labelled examples, and their split into a training set and a test set.

use std::collections::HashMap;

use ndarray::{Array2, aview1};
use rand::seq::SliceRandom;

use super::{
    GROUP_COPIES, HOLD_OUT, Heading, Inliers, PatchShape, Preprocess, Preprocessing, Purpose, SEED,
    first_copies, framed, gather,
};
use crate::error::require;
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Result, linalg};

/// How many examples of each class are learned from.
pub static PER_CLASS: Setting<Option<usize>> = Setting::new(Spec {
    key: "per-class",
    symbol: "",
    name: "examples per class",
    meaning: "Learn from at most this many examples of each class, picked by the seed. If the data has no test set, the other examples become the test set. Auto uses all but the held-out share.",
    range: Range::Count { allowed: [1, 100_000_000], usual: [1, 1000] },
    default: Value::Auto,
});

/// The size to which labelled images are brought.
pub static SIDE: Setting<usize> = Setting::new(Spec {
    key: "side",
    symbol: "",
    name: "longest side",
    meaning: "Labelled images with a longer side than this are scaled down to it.",
    range: Range::Count { allowed: [4, 512], usual: [16, 160] },
    default: Value::Count(64),
});

/// Whether, and how, the rows of a labelled table are images.
pub static PICTURE_WIDTH: Setting<Option<usize>> = Setting::new(Spec {
    key: "picture-width",
    symbol: "",
    name: "width of a row's image",
    meaning: "If each row of a labelled table is an image, its width in pixels; 0 if the rows are not images. Auto detects this from the values, for images of at least 7 pixels a side.",
    range: Range::Count { allowed: [0, 65_536], usual: [0, 128] },
    default: Value::Auto,
});

/// Signals, one a row, and the class of each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Examples {
    /// The n×d matrix of signals, in row-major order.
    pub signals: Array2<f32>,
    /// The class of each signal, counted from 0.
    pub labels: Vec<usize>,
}

impl Examples {
    /// The examples in these `rows`.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            signals: gather(&self.signals, rows),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
        }
    }

    /// The row numbers of each class, up to the last class that has any examples.
    pub fn by_class(&self) -> Vec<Vec<usize>> {
        let mut classes = vec![Vec::new(); self.class_count()];
        self.labels.iter().enumerate().for_each(|(row, &label)| classes[label].push(row));
        classes
    }

    /// One more than the largest label.
    pub fn class_count(&self) -> usize {
        self.labels.iter().max().map_or(0, |last| last + 1)
    }

    /// A stratified random split. Returns the rows that are chosen and the rows that are not. `few` maps the size of a
    /// class to the number to choose from it. If `group-copies` is set, copies of one example stay on the same side.
    pub(crate) fn deal(&self, settings: &Settings, few: impl Fn(usize) -> usize) -> [Vec<usize>; 2] {
        let groups = match settings.get(&GROUP_COPIES) {
            true => first_copies(&self.rows()),
            false => (0..self.labels.len()).collect(),
        };
        self.deal_groups(settings, &groups, few)
    }

    /// Like [`deal`](Self::deal), where `groups` gives the group of each row. A whole group goes to one side, even if
    /// its rows are of different classes.
    fn deal_groups(
        &self,
        settings: &Settings,
        groups: &[usize],
        few: impl Fn(usize) -> usize,
    ) -> [Vec<usize>; 2] {
        let mut parts = [Vec::new(), Vec::new()];
        let mut sides = vec![None; groups.len()];
        for (class, mut rows) in self.by_class().into_iter().enumerate() {
            rows.shuffle(&mut Purpose::Split.generator(settings, class));
            let mut sizes = HashMap::<usize, usize>::new();
            rows.iter().for_each(|&row| *sizes.entry(groups[row]).or_default() += 1);
            let mut taken = rows.iter().filter(|&&row| sides[groups[row]] == Some(0)).count();
            let wanted = few(rows.len());
            for row in rows {
                let side = *sides[groups[row]].get_or_insert_with(|| {
                    // A group is chosen if that brings the count nearer to the number wanted, or if none has been
                    // chosen yet.
                    let size = sizes[&groups[row]];
                    let is_taken = 2 * taken + size <= 2 * wanted || (taken == 0 && wanted > 0);
                    taken += if is_taken { size } else { 0 };
                    usize::from(!is_taken)
                });
                parts[side].push(row);
            }
        }
        parts.iter_mut().for_each(|rows| rows.sort_unstable());
        parts
    }

    /// A random subset with at most `per_class` examples of each class.
    pub fn at_most(&self, per_class: usize, settings: &Settings) -> Self {
        self.select(&self.deal_groups(settings, &Vec::from_iter(0..self.labels.len()), |_| per_class)[0])
    }

    fn rows(&self) -> Vec<&[f32]> {
        (0..self.labels.len()).map(|row| linalg::row(&self.signals, row)).collect()
    }
}

/// A set of labelled examples.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Labelled {
    /// The name of each class.
    pub classes: Vec<String>,
    /// How an example is laid out, if it is an image.
    pub shape: Option<PatchShape>,
    /// The training examples.
    pub training: Examples,
    /// The test examples. They are empty until [`split`](Self::split) is called, unless the data came with a test set.
    pub test: Examples,
}

impl Labelled {
    /// The share of each class that is held out, unless another is chosen.
    const TEST_SHARE: f32 = 0.25;

    /// The settings that decide the size of the images and the split.
    pub(crate) fn shaping_settings() -> [&'static Spec; 6] {
        [&SIDE.spec, &PICTURE_WIDTH.spec, &PER_CLASS.spec, &HOLD_OUT.spec, &SEED.spec, &GROUP_COPIES.spec]
    }

    /// Splits off a test set if there is none, and limits the training examples of each class to [`PER_CLASS`].
    pub fn split(self, settings: &Settings) -> Result<Self> {
        let is_chosen = settings.is_chosen(&HOLD_OUT.spec);
        let share = if is_chosen { settings.get(&HOLD_OUT) } else { Self::TEST_SHARE };
        let split = match (settings.get(&PER_CLASS), self.test.labels.is_empty()) {
            (None, false) => self,
            (Some(most), false) => Self { training: self.training.at_most(most, settings), ..self },
            (most, true) => {
                let kept =
                    |size: usize| most.unwrap_or((size - (size as f32 * share).round() as usize).max(1));
                let [mut training, test] =
                    self.training.deal(settings, kept).map(|rows| self.training.select(&rows));
                if let Some(most) = most {
                    // Keeping copies together may have taken a class over its limit.
                    training = training.at_most(most, settings);
                }
                Self { training, test, ..self }
            }
        };
        require!(
            !split.test.labels.is_empty(),
            "no example is left to test on: give more examples that are not copies, a larger --hold-out or a smaller --per-class"
        );
        let present = split.training.by_class().iter().filter(|rows| !rows.is_empty()).count();
        require!(
            present > 1,
            "the training examples are of only one class, and classifying needs at least two"
        );
        Ok(split)
    }

    /// Splits the training set again, into a smaller training set and a validation set. The test set is dropped.
    pub fn validation(self, settings: &Settings) -> Result<Self> {
        Self { test: Examples::default(), ..self }.split(&settings.only(&[
            &HOLD_OUT.spec,
            &SEED.spec,
            &GROUP_COPIES.spec,
        ]))
    }

    /// A warning, if some test examples are copies of training examples.
    pub fn leak(&self) -> Option<String> {
        let (training, test) = (self.training.labels.len(), self.test.labels.len());
        let firsts = (test > 0).then(|| first_copies(&[self.training.rows(), self.test.rows()].concat()))?;
        let repeated = firsts[training..].iter().filter(|&&first| first < training).count();
        (repeated > 0).then(|| {
            format!("{repeated} of the {test} test examples are copies of training examples, so the test error is too low")
        })
    }

    /// Clips each column's outliers to the range of its other values, which scaling the column would otherwise flatten.
    /// No example is dropped, because every one needs a prediction.
    pub(crate) fn without_outliers(mut self) -> Self {
        for (column, inliers) in Inliers::of_columns(&self.training.signals).into_iter().enumerate() {
            if let Some(inliers) = inliers {
                inliers.clip(self.training.signals.column_mut(column));
                inliers.clip(self.test.signals.column_mut(column));
            }
        }
        self
    }

    /// Applies the preprocessing that `settings` choose, or the one that suits the data, but only if it works column by
    /// column.
    pub(crate) fn with_columns_preprocessed(mut self, settings: &Settings) -> Result<Self> {
        let kind = Heading::default().preprocessing(&self.training.signals, settings);
        if kind != Preprocess::None && !kind.centers_signals() {
            Preprocessing::fit(kind, false, &mut self.training.signals)?.apply(&mut self.test.signals);
        }
        Ok(self)
    }

    /// Scales the images down to at most `side` pixels a side.
    pub(crate) fn within(self, side: usize) -> Self {
        self.reshaped(|shape| shape.scaled_to(side.min(shape.height.max(shape.width))))
    }

    /// Converts the images to grey.
    pub(crate) fn in_grey(self) -> Self {
        self.reshaped(|shape| PatchShape { channels: 1, ..shape })
    }

    fn reshaped(mut self, reshape: impl Fn(PatchShape) -> PatchShape) -> Self {
        let Some(shape) = self.shape.filter(|&shape| reshape(shape) != shape) else { return self };
        let smaller = reshape(shape);
        for part in [&mut self.training, &mut self.test] {
            let mut scaled = Array2::zeros((part.labels.len(), smaller.length()));
            linalg::map_row_blocks(scaled.view_mut(), 16, |rows, mut out| {
                for (row, mut out) in rows.zip(out.rows_mut()) {
                    out.assign(&aview1(framed(&shape.image(part.signals.row(row)), smaller).flat()));
                }
            });
            part.signals = scaled;
        }
        Self { shape: Some(smaller), ..self }
    }
}
