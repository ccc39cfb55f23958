//! Atom replacement: finding unused and duplicate atoms, and reinitialising them from the worst residuals.
//!
//! An atom that no code uses gets no update, and two nearly equal atoms do the work of one. Either is a local
//! minimum that a dictionary update cannot leave. Use is therefore counted, and the atoms are reviewed at
//! intervals:
//!
//! ```text
//! replace each atom that has under 2% of the average use
//! in the first 40 reviews, also:
//!     replace each atom whose absolute cosine with an earlier atom is above 0.99
//!     if there is none of either kind, at every other review:
//!         replace the least useful atom, if it is under half as useful as the median one
//! ```
//!
//! Each new atom is the residual of one of the batch's worst fitted signals.

use ndarray::Array2;

use super::batch::{Batch, Content};
use super::start;
use crate::linalg::{self, row, row_mut, vectorized};
use crate::model::Dictionary;
use crate::settings::{Range, Setting, Spec, Value};

/// Whether unused and duplicate atoms are replaced.
#[doc(alias = "atom replacement", alias = "dead atoms", alias = "clear dictionary")]
pub static REPLACE: Setting<bool> = Setting::new(Spec {
    key: "replace",
    symbol: "",
    name: "replace unused and duplicate atoms",
    meaning: "Replace atoms that are hardly used, or nearly equal to another, by the residuals of the worst fitted signals.",
    range: Range::Switch,
    default: Value::Switch(true),
});

/// Atoms are reviewed once they have been used this many times on average. Counting uses and not signals means that
/// a λ which zeroes every code does not cause every atom to be replaced.
const USES_BETWEEN_REVIEWS: usize = 100;
/// An atom is unused if it has less than this share of the average use.
const UNUSED_SHARE: f32 = 0.02;
/// Two atoms are duplicates if their absolute cosine is above this.
const DUPLICATE_COSINE: f32 = 0.99;
/// For this many reviews, duplicates and the least useful atom are replaced too. Duplicates that keep forming after
/// that are favoured by the objective, as FASE's can be, and replacing them would keep the run from converging.
const EARLY_REVIEWS: usize = 40;

/// How much each atom is used.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct AtomUsage {
    /// For each atom, the share of recent signals that used it.
    pub usage: Vec<f32>,
    /// How many atoms were unused at the last review.
    pub unused: usize,
    /// How many atoms were near duplicates of an earlier atom at the last review.
    #[serde(rename = "twins")]
    pub duplicates: usize,
    /// How many atoms have been replaced in the whole run.
    pub replaced: usize,
    /// For each atom, the number of signals that have used it since the last review.
    uses: Vec<usize>,
    /// For each atom, the sum of its squared coefficients since the last review, divided by the data's mean square.
    energies: Vec<f32>,
    /// The number of reviews so far.
    reviews: usize,
}

impl AtomUsage {
    /// The usage of this many atoms before training begins.
    pub fn new(atoms: usize) -> Self {
        Self { usage: vec![0.0; atoms], uses: vec![0; atoms], energies: vec![0.0; atoms], ..Self::default() }
    }

    /// Adds the batch to the counts. If a review is due, returns the atoms that should be replaced.
    pub(super) fn review(&mut self, batch: &Batch<'_>, signals_seen: usize) -> Vec<usize> {
        let count = self.uses.len();
        let share = batch.len() as f32 / (batch.len() + signals_seen.min(20 * count)) as f32;
        let UseCounts(counts) = UseCounts::of(batch);
        for (atom, (uses, energy)) in counts.into_iter().enumerate() {
            self.usage[atom] += share * (uses as f32 / batch.len() as f32 - self.usage[atom]);
            self.uses[atom] += uses;
            self.energies[atom] += energy;
        }
        let all_uses: usize = self.uses.iter().sum();
        if all_uses < USES_BETWEEN_REVIEWS * count {
            return Vec::new();
        }
        // The threshold is capped, because an atom that a very large batch uses a fair number of times is useful,
        // however small its share.
        let least_uses = UNUSED_SHARE * (all_uses / count).min(4 * USES_BETWEEN_REVIEWS) as f32;
        let (mut to_replace, used): (Vec<_>, Vec<_>) =
            (0..count).partition(|&atom| (self.uses[atom] as f32) < least_uses);
        self.unused = to_replace.len();
        to_replace.extend(
            used.into_iter().filter(|&atom| batch.dictionary.coherence_with_earlier(atom) > DUPLICATE_COSINE),
        );
        self.duplicates = to_replace.len() - self.unused;
        self.reviews += 1;
        if self.reviews > EARLY_REVIEWS {
            to_replace.truncate(self.unused);
        }
        // This is done only at every other review, so that a new atom has time to be trained before it is judged.
        if to_replace.is_empty() && self.reviews <= EARLY_REVIEWS && self.reviews.is_multiple_of(2) {
            to_replace.extend(self.least_useful(batch.dictionary));
        }
        self.energies.fill(0.0);
        self.uses.fill(0);
        to_replace
    }

    /// The atom whose removal would raise the error least, if that is under half the median. The rise is estimated
    /// as the energy of its coefficients times its squared sine with the nearest other atom.
    ///
    /// Early in a run, such an atom is the sign of a local minimum in which two atoms model one feature of the
    /// data, while a third has to model two.
    fn least_useful(&self, dictionary: &Dictionary) -> Option<usize> {
        let squared_sine =
            |atom| dictionary.most_coherent_atom(atom).map_or(1.0, |(_, cosine)| 1.0 - cosine * cosine);
        let mut usefulness: Vec<_> = self
            .energies
            .iter()
            .enumerate()
            .map(|(atom, energy)| (energy * squared_sine(atom), atom))
            .collect();
        usefulness.sort_by(|one, other| one.0.total_cmp(&other.0));
        (usefulness[0].0 < 0.5 * usefulness[usefulness.len() / 2].0).then_some(usefulness[0].1)
    }

    /// Overwrites atoms in `to_replace` with the batch's largest residuals, and returns those that it overwrote. It
    /// replaces at most one atom for every four badly fitted signals.
    pub(super) fn replace(
        &mut self,
        mut to_replace: Vec<usize>,
        atoms: &mut Array2<f32>,
        batch: &Batch<'_>,
    ) -> Vec<usize> {
        let worst = WorstResiduals::of(batch, to_replace.len());
        to_replace.truncate(worst.badly_fitted.div_ceil(4));
        for (&atom, (_, residual)) in to_replace.iter().zip(&worst.largest) {
            let samples = row_mut(atoms, atom);
            samples.copy_from_slice(residual);
            if batch.is_non_negative {
                start::make_non_negative(samples);
            }
        }
        self.replaced += to_replace.len();
        to_replace
    }

    /// Whether it has an entry for each of this many atoms. One that was read from a file may not.
    pub fn fits(&self, atoms: usize) -> bool {
        [self.usage.len(), self.uses.len(), self.energies.len()] == [atoms; 3]
    }
}

/// For each atom: how many signals of a batch use it, and the sum of its squared coefficients in units of the data's
/// variance.
#[derive(Debug, Clone)]
pub(super) struct UseCounts(Vec<(usize, f32)>);

impl UseCounts {
    pub fn of(batch: &Batch<'_>) -> Self {
        let coded = match &batch.content {
            Content::Signals(coded) => coded,
            Content::Sums(sums) => return sums.use_counts.clone(),
        };
        let energy = |values: &[f32]| values.iter().map(|value| (value / batch.sample_rms).powi(2)).sum();
        Self(coded.uses.rows().map(|uses| (uses.values.len(), energy(uses.values))).collect())
    }

    pub fn add(&mut self, other: &Self) {
        for ((uses, energy), (more_uses, more_energy)) in self.0.iter_mut().zip(&other.0) {
            *uses += more_uses;
            *energy += more_energy;
        }
    }
}

/// The residuals of a batch's worst fitted signals, from which new atoms are made.
#[derive(Debug, Clone)]
pub(super) struct WorstResiduals {
    /// The squared length and the samples of each residual, the longest first.
    largest: Vec<(f64, Vec<f32>)>,
    /// How many of the batch's signals have a residual above rounding error. Only those can give a new atom.
    badly_fitted: usize,
}

impl WorstResiduals {
    /// Finds the `most` largest residuals of `batch`. A batch of sums gives all that it kept, which may be more.
    pub fn of(batch: &Batch<'_>, most: usize) -> Self {
        let residuals = match &batch.content {
            Content::Signals(coded) => batch.residuals(coded),
            Content::Sums(sums) => return sums.worst_residuals.clone(),
        };
        let error =
            |signal: usize| (vectorized!(|simd| linalg::energy(simd, row(&residuals, signal))), signal);
        let mut worst: Vec<_> = (0..batch.len()).map(error).filter(|&(error, _)| error > 1e-8).collect();
        worst.sort_by(|one, other| other.0.total_cmp(&one.0));
        let largest =
            worst.iter().take(most).map(|&(error, signal)| (error, row(&residuals, signal).to_vec()));
        Self { largest: largest.collect(), badly_fitted: worst.len() }
    }

    pub fn merge(&mut self, other: &Self, most: usize) {
        self.badly_fitted += other.badly_fitted;
        self.largest.extend_from_slice(&other.largest);
        self.largest.sort_by(|one, other| other.0.total_cmp(&one.0));
        self.largest.truncate(most);
    }
}
