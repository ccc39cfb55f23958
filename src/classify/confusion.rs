//! The confusion matrix, and the scores that are computed from it.

/// A confusion matrix: a count for each true class (row) and predicted class (column).
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Confusion(pub Vec<Vec<usize>>);

impl Confusion {
    /// Counts the predicted `answers` against the `truths`, for this number of `classes`.
    pub fn of(classes: usize, truths: &[usize], answers: &[usize]) -> Self {
        let mut counts = vec![vec![0; classes]; classes];
        truths.iter().zip(answers).for_each(|(&truth, &answer)| counts[truth][answer] += 1);
        Self(counts)
    }

    /// The true class, predicted class and count of each cell that is not zero.
    pub fn cells(&self) -> impl Iterator<Item = ([usize; 2], usize)> {
        let rows = self.0.iter().enumerate();
        rows.flat_map(|(truth, row)| {
            row.iter().enumerate().map(move |(answer, &count)| ([truth, answer], count))
        })
        .filter(|&(_, count)| count > 0)
    }

    /// For each class that has test examples, the number predicted correctly and the total number.
    fn tallies(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0
            .iter()
            .enumerate()
            .map(|(class, row)| (row[class], row.iter().sum()))
            .filter(|&(_, all)| all > 0)
    }

    /// The share of the predictions that are wrong.
    pub fn error(&self) -> f64 {
        let (wrong, all) =
            self.tallies().fold((0, 0), |sums, (right, all)| (sums.0 + all - right, sums.1 + all));
        wrong as f64 / all as f64
    }

    /// The mean of the classes' accuracies, in which a large class counts no more than a small one.
    #[doc(alias = "balanced accuracy")]
    pub fn class_accuracy(&self) -> f64 {
        self.tallies().map(|(right, all)| right as f64 / all as f64).sum::<f64>()
            / self.tallies().count() as f64
    }
}
