//! The k-nearest-neighbour classifier (Cover and Hart 1967), with Euclidean distance. A tied vote goes to the tied
//! class that has the nearest example.

use ndarray::{Array2, ArrayView1, ArrayView2, s};

use crate::data::Examples;
use crate::linalg::{self, argmax};
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Result, Watch};

/// How many neighbours vote.
pub static NEIGHBOURS: Setting<usize> = Setting::new(Spec {
    key: "neighbours",
    symbol: "",
    name: "neighbours",
    meaning: "How many of the nearest training examples vote on a class.",
    range: Range::Count { allowed: [1, 1000], usual: [1, 25] },
    default: Value::Count(3),
});

/// How many test examples and how many training examples go into one matrix product.
const TILE: [usize; 2] = [480, 512];

pub(super) fn classify(
    training: &Examples,
    unknown: ArrayView2<'_, f32>,
    settings: &Settings,
    watch: &Watch<'_>,
) -> Result<Vec<usize>> {
    let count = training.labels.len();
    let voters = settings.get(&NEIGHBOURS);
    let known = &training.signals;
    // The examples are centred on the training mean, because a large offset would lose the distances in rounding error.
    let [mean, _] = linalg::column_moments(known).map(|moment| moment.mapv(|value| value as f32));
    let energy = |row: ArrayView1<'_, f32>| (&row - &mean).pow2().sum();
    let energies: Vec<f32> = known.rows().into_iter().map(energy).collect();
    let classes = training.class_count();
    let done = watch.stage("Finding neighbours", unknown.nrows() * count);
    let blocks = linalg::map_blocks(
        unknown.nrows(),
        linalg::block_length(unknown.nrows(), TILE[0]),
        || (),
        |(), rows| {
            // For each test example, its nearest neighbours so far, in order. Each is a squared distance, less a term
            // that is the same for all neighbours, and a class.
            let mut nearest = vec![Vec::<(f32, usize)>::new(); rows.len()];
            let centred = &unknown.slice(s![rows.clone(), ..]) - &mean;
            for first in (0..count).step_by(TILE[1]) {
                let tile = first..count.min(first + TILE[1]);
                let mut products = Array2::zeros((rows.len(), tile.len()));
                linalg::product(products.view_mut(), centred.view(), known.slice(s![tile.clone(), ..]).t());
                for (nearest, products) in nearest.iter_mut().zip(products.rows()) {
                    for (row, product) in tile.clone().zip(products) {
                        let distance = energies[row] - 2.0 * product;
                        if nearest.get(voters - 1).is_none_or(|farthest| distance < farthest.0) {
                            nearest.insert(
                                nearest.partition_point(|other| other.0 <= distance),
                                (distance, training.labels[row]),
                            );
                            nearest.truncate(voters);
                        }
                    }
                }
                done(products.len())?;
            }
            let vote = |nearest: &Vec<(f32, usize)>| {
                let mut votes = vec![0; classes];
                nearest.iter().for_each(|&(_, class)| votes[class] += 1);
                nearest[argmax(nearest.iter().map(|&(_, class)| votes[class]))].1
            };
            Ok(nearest.iter().map(vote).collect::<Vec<_>>())
        },
    );
    Ok(blocks.into_iter().collect::<Result<Vec<_>>>()?.concat())
}
