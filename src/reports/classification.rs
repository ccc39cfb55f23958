//! The plot and the sentences that sum up classification trials.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::classify::features::Features;
use crate::figures::{Axis, Curve, Ink, Plot, Scale, Style};
use crate::jobs::{Study, Trial};
use crate::numbers;

impl Trial {
    /// The five most frequent confusions between two classes, in words.
    pub(crate) fn commonest_mistakes(&self, classes: &[String]) -> Vec<String> {
        let mut mistakes: Vec<_> =
            self.confusion.cells().filter(|([truth, answer], _)| truth != answer).collect();
        mistakes.sort_by_key(|&(_, count)| Reverse(count));
        let words = |&([truth, answer], count): &([usize; 2], usize)| {
            format!("{} taken for {}, {}", classes[truth], classes[answer], numbers::plural(count, "time"))
        };
        mistakes.iter().take(5).map(words).collect()
    }
}

impl Study {
    /// The accuracy of `trials` against their non-zeros. A trial whose features are not sparse codes is a horizontal
    /// line.
    pub fn plot(trials: &[Arc<Trial>]) -> Plot {
        let accuracy = |trial: &Trial| 100.0 * (1.0 - trial.confusion.error());
        let mut curves = Vec::<Curve>::new();
        let most = trials.iter().filter_map(|trial| trial.mean_nonzeros).fold(1.0, f64::max);
        for trial in trials {
            let Some((coder, nonzeros)) = trial.recipe.coder().zip(trial.mean_nonzeros) else {
                let ink = if trial.recipe.features == Features::Pixels { Ink::Grey } else { Ink::Blue };
                curves.push(
                    Curve::new(trial.recipe.label(), ink, [0.0, most].map(|x| [x, accuracy(trial)]))
                        .styled(Style::Dashed),
                );
                continue;
            };
            match curves.iter_mut().find(|curve| curve.ink == Ink::Of(coder)) {
                Some(curve) => curve.points.push([nonzeros, accuracy(trial)]),
                None => curves.push(Curve::new(coder.label(), Ink::Of(coder), [[nonzeros, accuracy(trial)]])),
            }
        }
        Plot::new(
            "Accuracy against sparsity",
            [Axis::new("non-zeros", Scale::FromZero), Axis::new("test accuracy, %", Scale::Linear)],
            curves,
        )
    }
}
