//! The exports of a classification trial and of a sweep.

use super::Export;
use crate::data::Labelled;
use crate::jobs::{Results, Trial};

impl Trial {
    /// The trial's confusion matrix, its predictions and its atoms.
    pub(crate) fn exports(&self, data: &Labelled) -> Vec<Export> {
        let classes = &data.classes;
        let with = |first: &str, rest: Vec<String>| [vec![first.to_owned()], rest].concat();
        let counts = classes
            .iter()
            .zip(&self.confusion.0)
            .map(|(name, row)| with(name, row.iter().map(usize::to_string).collect()));
        let answers =
            data.test.labels.iter().zip(&self.answers).zip(1_usize..).map(|((&truth, &answer), example)| {
                vec![example.to_string(), classes[truth].clone(), classes[answer].clone()]
            });
        let tables = [
            Export::Table(
                "confusion",
                [with("true class", classes.clone())].into_iter().chain(counts).collect(),
            ),
            Export::Table(
                "answers",
                [["test example", "true class", "answer"].map(str::to_owned).to_vec()]
                    .into_iter()
                    .chain(answers)
                    .collect(),
            ),
        ];
        tables.into_iter().chain(self.atoms().map(Export::Atoms)).collect()
    }
}

impl Results {
    /// The sweep's heat map and all its plots.
    pub(crate) fn figures(&self) -> Vec<Export> {
        let trade_offs =
            ["error-by-sparsity", "error-by-time"].map(str::to_owned).into_iter().zip(self.trade_offs());
        let plots = self.curves().into_iter().chain(trade_offs).map(|(name, plot)| Export::Plot(name, plot));
        [Export::Heat(self.heat_map())].into_iter().chain(plots).collect()
    }
}
