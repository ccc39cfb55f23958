//! A random forest (Breiman 2001). Each tree is grown fully on a bootstrap sample, and each split is the best by Gini
//! impurity among √d random features.
//!
//! Each feature is first quantised to at most 64 levels, so that a split is found by counting and not by sorting.

use ndarray::{ArrayView1, ArrayView2, Axis, s};
use rand::{Rng, RngExt};
use rayon::prelude::*;

use crate::data::{Examples, Purpose};
use crate::linalg::argmax;
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Cancel, Result, Watch};

/// How many trees vote.
pub static TREES: Setting<usize> = Setting::new(Spec {
    key: "trees",
    symbol: "",
    name: "trees",
    meaning: "The number of trees in the forest. More trees give steadier predictions and take longer.",
    range: Range::Count { allowed: [1, 100_000], usual: [10, 1000] },
    default: Value::Count(200),
});

/// The most levels of a feature. With 64, the set of levels in use at a node fits in the bits of one word.
const LEVELS: usize = u64::BITS as usize;
const VALUES_SAMPLED: usize = 4096;
/// Features are quantised in groups of this many columns, which share a cache line.
const COLUMNS_TOGETHER: usize = 16;

/// One quantised feature.
struct Column {
    /// The level of each training example, followed by that of each test example.
    levels: Vec<u8>,
    commonest: u8,
    /// The training examples that are not at the commonest level. They are listed only if they are few, as with sparse
    /// codes.
    others: Option<Vec<u32>>,
}

impl Column {
    fn new(levels: Vec<u8>, known: usize) -> Self {
        let mut counts = [0; LEVELS];
        levels[..known].iter().for_each(|&level| counts[usize::from(level)] += 1);
        let commonest = argmax(counts) as u8;
        let others = (0..known as u32).filter(|&row| levels[row as usize] != commonest);
        let others = (4 * counts[usize::from(commonest)] > 3 * known).then(|| others.collect());
        Self { levels, commonest, others }
    }
}

pub(super) fn classify(
    training: &Examples,
    unknown: ArrayView2<'_, f32>,
    settings: &Settings,
    watch: &Watch<'_>,
) -> Result<Vec<usize>> {
    let columns = levels(training.signals.view(), unknown, watch)?;
    let trees = settings.get(&TREES);
    let classes = training.class_count();
    let done = watch.stage("Growing the forest", trees);
    let no_votes = || vec![0_u32; unknown.nrows() * classes];
    let grow = |mut votes: Vec<u32>, tree: usize| {
        let mut grower = Grower {
            columns: &columns,
            order: (0..columns.len()).collect(),
            counts: vec![0; LEVELS * classes],
            classes,
            at_node: vec![[0; 2]; training.labels.len()],
            generator: Purpose::Classifier.generator(settings, tree),
        };
        grower.grow(&training.labels, &mut votes, &watch.cancel)?;
        done(1).map(|()| votes)
    };
    let add =
        |some: Vec<u32>, more: Vec<u32>| Ok(some.iter().zip(more).map(|(some, more)| some + more).collect());
    let votes = (0..trees).into_par_iter().try_fold(no_votes, grow).try_reduce(no_votes, add)?;
    Ok(votes.chunks_exact(classes).map(argmax).collect())
}

/// Quantises each feature. The levels are spread evenly over its distinct values, so a sparse feature spends only one
/// level on its zeros.
fn levels(
    known: ArrayView2<'_, f32>,
    unknown: ArrayView2<'_, f32>,
    watch: &Watch<'_>,
) -> Result<Vec<Column>> {
    let done = watch.stage("Ranking the features", known.ncols());
    let parts = |table| ArrayView2::into_axis_chunks_iter(table, Axis(1), COLUMNS_TOGETHER);
    let parts: Vec<_> = parts(known.view()).zip(parts(unknown.view())).collect();
    let rank = |(known, unknown): (ArrayView2<'_, f32>, ArrayView2<'_, f32>)| {
        let sample = known.slice(s![..;known.nrows().div_ceil(VALUES_SAMPLED), ..]);
        let edges = |column: ArrayView1<'_, f32>| {
            let mut values = column.to_vec();
            values.sort_unstable_by(f32::total_cmp);
            values.dedup();
            let between: Vec<f32> = values.windows(2).map(|two| two[0].midpoint(two[1])).collect();
            let count = between.len().min(LEVELS - 1);
            (0..count).map(|edge| between[(2 * edge + 1) * between.len() / (2 * count)]).collect::<Vec<_>>()
        };
        let edges: Vec<_> = sample.columns().into_iter().map(edges).collect();
        let mut columns = vec![Vec::new(); edges.len()];
        for row in known.rows().into_iter().chain(unknown.rows()) {
            for ((column, edges), value) in columns.iter_mut().zip(&edges).zip(row) {
                column.push(edges.partition_point(|edge| edge < value) as u8);
            }
        }
        done(columns.len()).map(|()| {
            columns.into_iter().map(|levels| Column::new(levels, known.nrows())).collect::<Vec<_>>()
        })
    };
    Ok(parts.into_par_iter().map(rank).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// A training example, and how often the bootstrap drew it.
#[derive(Clone, Copy)]
struct Drawn {
    row: u32,
    class: u16,
    times: u16,
}

struct Grower<'a, R> {
    columns: &'a [Column],
    /// The features, shuffled as they are drawn.
    order: Vec<usize>,
    /// For each level, the weight of each class. It is all zero between uses.
    counts: Vec<u32>,
    classes: usize,
    /// For each training example, its class and its weight at the current node. It is all zero between uses.
    at_node: Vec<[u16; 2]>,
    generator: R,
}

impl<R: Rng> Grower<'_, R> {
    /// Grows one tree, and adds its predictions to `votes`. The test examples descend the tree as it grows, so the tree
    /// is never stored.
    fn grow(&mut self, labels: &[usize], votes: &mut [u32], cancel: &Cancel) -> Result<()> {
        let mut drawn: Vec<_> =
            (0..).zip(labels).map(|(row, &class)| Drawn { row, class: class as u16, times: 0 }).collect();
        (0..labels.len()).for_each(|_| drawn[self.generator.random_range(0..labels.len())].times += 1);
        drawn.retain(|example| example.times > 0);
        let mut nodes = vec![(drawn, Vec::from_iter(labels.len()..self.columns[0].levels.len()))];
        while let Some((drawn, unknown)) = nodes.pop() {
            cancel.check()?;
            let mut weights = vec![0; self.classes];
            drawn.iter().for_each(|example| weights[usize::from(example.class)] += u32::from(example.times));
            drawn
                .iter()
                .for_each(|example| self.at_node[example.row as usize] = [example.class, example.times]);
            let split = self.best_split(&drawn, &weights);
            drawn.iter().for_each(|example| self.at_node[example.row as usize] = [0; 2]);
            let Some((column, level)) = split else {
                let class = argmax(&weights);
                unknown.iter().for_each(|row| votes[(row - labels.len()) * self.classes + class] += 1);
                continue;
            };
            let column = &self.columns[column].levels;
            let drawn: (Vec<_>, Vec<_>) =
                drawn.into_iter().partition(|example| column[example.row as usize] <= level);
            let unknown: (Vec<_>, Vec<_>) = unknown.into_iter().partition(|&row| column[row] <= level);
            nodes.extend(
                [(drawn.0, unknown.0), (drawn.1, unknown.1)]
                    .into_iter()
                    .filter(|(_, unknown)| !unknown.is_empty()),
            );
        }
        Ok(())
    }

    /// Fills `counts` for one feature at the current node, and returns the levels in use as a bit set.
    fn count(&mut self, column: &Column, drawn: &[Drawn], weights: &[u32]) -> u64 {
        let mut used = 0;
        let commonest = usize::from(column.commonest);
        let classes = self.classes;
        // The commonest level starts with all the weight, and each example at another level takes its own weight away.
        let mut rest = weights.iter().sum::<u32>();
        self.counts[commonest * classes..][..classes].copy_from_slice(weights);
        let mut add = |row: u32, class: u16, times: u16| {
            let level = usize::from(column.levels[row as usize]);
            let times = u32::from(times);
            if level != commonest {
                self.counts[level * classes + usize::from(class)] += times;
                self.counts[commonest * classes + usize::from(class)] -= times;
                used |= 1 << level;
                rest -= times;
            }
        };
        match column.others.as_ref().filter(|others| 2 * others.len() < drawn.len()) {
            Some(others) => others.iter().for_each(|&row| {
                let [class, times] = self.at_node[row as usize];
                if times > 0 {
                    add(row, class, times)
                }
            }),
            None => drawn.iter().for_each(|example| add(example.row, example.class, example.times)),
        }
        used | u64::from(rest > 0) << commonest
    }

    /// The best split of a node, as a feature and the highest of its levels that goes left. It is `None` for a leaf.
    fn best_split(&mut self, drawn: &[Drawn], weights: &[u32]) -> Option<(usize, u8)> {
        let present: Vec<usize> = (0..self.classes).filter(|&class| weights[class] > 0).collect();
        let features = self.order.len();
        let mut best = None;
        let mut left = vec![0; present.len()];
        let mut best_purity = 0.0;
        for tried in 0..if present.len() > 1 { features } else { 0 } {
            // After √d features, the search continues only if all of them were constant at this node.
            if tried >= features.isqrt() && best.is_some() {
                break;
            }
            self.order.swap(tried, self.generator.random_range(tried..features));
            let mut used = self.count(&self.columns[self.order[tried]], drawn, weights);
            left.fill(0);
            while used != 0 {
                let level = used.trailing_zeros() as usize;
                used &= used - 1;
                let (mut sizes, mut squares) = ([0.0_f32; 2], [0.0_f32; 2]);
                for (left, &class) in left.iter_mut().zip(&present) {
                    *left += std::mem::take(&mut self.counts[level * self.classes + class]);
                    for (side, weight) in
                        [*left as f32, (weights[class] - *left) as f32].into_iter().enumerate()
                    {
                        sizes[side] += weight;
                        squares[side] += weight * weight;
                    }
                }
                let purity = squares[0] / sizes[0] + squares[1] / sizes[1];
                if used != 0 && purity > best_purity {
                    let midway = (level + used.trailing_zeros() as usize - 1) / 2;
                    best_purity = purity;
                    best = Some((self.order[tried], midway as u8));
                }
            }
        }
        best
    }
}
