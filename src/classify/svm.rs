//! A linear SVM, which minimises ½‖w‖² + C Σ max(0, 1 − y(w·x + b)). It is solved by coordinate descent on the dual,
//! with shrinking (Hsieh et al. 2008).
//!
//! With few classes, one SVM is fitted for each pair of classes and they vote (one-versus-one). With many classes, one
//! is fitted for each class against all the others (one-versus-rest).

use ndarray::{Array2, ArrayView1, ArrayView2};
use pulp::Simd;
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::data::{Examples, Purpose};
use crate::linalg::{self, argmax, column_moments, vectorized};
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Cancel, Result, Watch};

/// C, the cost of a violated margin.
pub static COST: Setting<Option<f32>> = Setting::new(Spec {
    key: "cost",
    symbol: "C",
    name: "cost of a mistake",
    meaning: "The SVM's C: a larger one fits the training examples more closely. Auto is 6 over the features' total variance.",
    range: Range::Number { allowed: [1e-12, 1e9], usual: [1e-4, 100.0] },
    default: Value::Auto,
});

const AUTO_COST: f32 = 6.0;
/// With more classes than this, one-versus-rest is used, because there would be too many pairs with too few examples
/// each.
const MOST_CLASSES_IN_PAIRS: usize = 20;
/// The solver stops when the range of the projected gradient falls below this. It is LIBLINEAR's default.
const TOLERANCE: f32 = 0.1;
const MOST_PASSES: usize = 1000;
/// The bias is learned as the weight of an extra constant feature, whose square is this share of the total variance.
const BIAS_SHARE: f32 = 0.1;

/// A binary problem: one class against another, or against all the rest if there is no `opponent`.
struct BinaryProblem {
    class: usize,
    opponent: Option<usize>,
}

pub(super) fn classify(
    training: &Examples,
    unknown: ArrayView2<'_, f32>,
    settings: &Settings,
    watch: &Watch<'_>,
) -> Result<Vec<usize>> {
    let rows = training.by_class();
    let classes: Vec<usize> = (0..rows.len()).filter(|&class| !rows[class].is_empty()).collect();
    let problems: Vec<_> = if (2..=MOST_CLASSES_IN_PAIRS).contains(&classes.len()) {
        let opponents = |class| classes.iter().filter(move |&&opponent| opponent > class);
        classes
            .iter()
            .flat_map(|&class| {
                opponents(class).map(move |&opponent| BinaryProblem { class, opponent: Some(opponent) })
            })
            .collect()
    } else {
        classes.iter().map(|&class| BinaryProblem { class, opponent: None }).collect()
    };
    let variance = column_moments(&training.signals)[1].mapv(|variance| variance as f32).sum();
    let variance = variance.max(f32::MIN_POSITIVE * AUTO_COST);
    let cost = settings.get(&COST).unwrap_or(AUTO_COST / variance);

    let done = watch.stage("Fitting the SVM", problems.len());
    let fit = |(index, BinaryProblem { class, opponent }): (usize, &BinaryProblem)| {
        let members = opponent.map_or_else(
            || (0..training.labels.len()).collect(),
            |opponent| [&rows[*class][..], &rows[opponent]].concat(),
        );
        let mut dual = Dual::new(training, &members, *class, BIAS_SHARE * variance);
        let mut generator = Purpose::Classifier.generator(settings, index);
        vectorized!(|simd| dual.solve(simd, cost, &mut generator, &watch.cancel))?;
        let offset = dual.bias - vectorized!(|simd| linalg::dot(simd, &dual.weights, &dual.mean));
        done(1).map(|()| (dual.weights, offset))
    };
    let (weights, offsets): (Vec<_>, Vec<_>) =
        problems.par_iter().with_max_len(1).enumerate().map(fit).collect::<Result<_>>()?;
    let weights =
        Array2::from_shape_vec((problems.len(), unknown.ncols()), weights.concat()).expect("a row each");
    let mut margins = Array2::zeros((unknown.nrows(), problems.len()));
    linalg::parallel_product(margins.view_mut(), unknown, weights.t());

    let vote = |margins: ArrayView1<'_, f32>| {
        // Each class has a count of votes, and a sum of margins that breaks ties.
        let mut tallies = vec![(-1, 0.0); rows.len()];
        classes.iter().for_each(|&class| tallies[class].0 = 0);
        for ((BinaryProblem { class, opponent }, margin), offset) in
            problems.iter().zip(margins).zip(&offsets)
        {
            tallies[*class].1 += margin + offset;
            if let Some(opponent) = *opponent {
                tallies[opponent].1 -= margin + offset;
                tallies[if margin + offset > 0.0 { *class } else { opponent }].0 += 1;
            }
        }
        argmax(tallies)
    };
    Ok(margins.rows().into_iter().map(vote).collect())
}

/// A training example, with its label as ±1 and its Lagrange multiplier.
struct DualVariable<'a> {
    features: &'a [f32],
    sign: f32,
    multiplier: f32,
    /// This example's entry on the diagonal of the dual's Hessian.
    curvature: f32,
}

#[inline(always)]
fn subtract(difference: &mut [f32], features: &[f32], mean: &[f32]) {
    for ((difference, feature), mean) in difference.iter_mut().zip(features).zip(mean) {
        *difference = feature - mean;
    }
}

/// The dual of one binary problem. The examples are centred on their mean, which makes coordinate descent converge many
/// times faster.
struct Dual<'a> {
    members: Vec<DualVariable<'a>>,
    mean: Vec<f32>,
    weights: Vec<f32>,
    bias: f32,
    squared_bias_feature: f32,
}

impl<'a> Dual<'a> {
    fn new(training: &'a Examples, rows: &[usize], class: usize, squared_bias_feature: f32) -> Self {
        let length = training.signals.ncols();
        let features = |row| linalg::row(&training.signals, row);
        let mut mean = vec![0.0; length];
        let mut centred = vec![0.0; length];
        let mut members = Vec::new();
        vectorized!(|simd| {
            for &row in rows {
                linalg::add_scaled(simd, &mut mean, (rows.len() as f32).recip(), features(row));
            }
            for &row in rows {
                subtract(&mut centred, features(row), &mean);
                members.push(DualVariable {
                    features: features(row),
                    sign: if training.labels[row] == class { 1.0 } else { -1.0 },
                    multiplier: 0.0,
                    curvature: linalg::dot(simd, &centred, &centred) + squared_bias_feature,
                });
            }
        });
        Self { members, mean, weights: vec![0.0; length], bias: 0.0, squared_bias_feature }
    }

    #[inline(always)]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        cost: f32,
        generator: &mut impl Rng,
        cancel: &Cancel,
    ) -> Result<()> {
        let count = self.members.len();
        let mut bounds = [f32::NEG_INFINITY, f32::INFINITY];
        let mut active = count;
        let mut centred = self.mean.clone();
        for _ in 0..MOST_PASSES {
            self.members[..active].shuffle(generator);
            let were_all_active = active == count;
            let mut index = 0;
            let mut spread = [0.0_f32; 2];
            while index < active {
                cancel.check()?;
                let variable = &mut self.members[index];
                subtract(&mut centred, variable.features, &self.mean);
                let gradient = variable.sign * (linalg::dot(simd, &self.weights, &centred) + self.bias) - 1.0;
                let (is_at_zero, is_at_cost) = (variable.multiplier == 0.0, variable.multiplier == cost);
                if (is_at_zero && gradient > bounds[1]) || (is_at_cost && gradient < bounds[0]) {
                    // Shrinking: this multiplier will very likely stay at its bound, so it is skipped until the rest
                    // have converged.
                    active -= 1;
                    self.members.swap(index, active);
                    continue;
                }
                index += 1;
                let next = (variable.multiplier - gradient / variable.curvature).clamp(0.0, cost);
                if next != variable.multiplier {
                    let change = variable.sign * (next - variable.multiplier);
                    variable.multiplier = next;
                    linalg::add_scaled(simd, &mut self.weights, change, &centred);
                    self.bias += change * self.squared_bias_feature;
                    spread = [spread[0].min(gradient), spread[1].max(gradient)];
                }
            }
            let has_converged = spread[1] - spread[0] < TOLERANCE;
            if has_converged && were_all_active {
                break;
            }
            let loosened = |bound: f32, far: f32| if bound == 0.0 || has_converged { far } else { bound };
            bounds = [loosened(spread[0], f32::NEG_INFINITY), loosened(spread[1], f32::INFINITY)];
            active = if has_converged { count } else { active };
        }
        Ok(())
    }
}
