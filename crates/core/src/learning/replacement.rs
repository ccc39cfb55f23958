//! Counting how atoms are used, and replacing those that are unused or have a twin.

use ndarray::Array2;

use super::batch::{Batch, Content};
use super::start;
use crate::linalg::{self, row, row_mut, vectorized};
use crate::model::Dictionary;
use crate::settings::{Range, Setting, Spec, Value};

/// Whether idle atoms are replaced.
pub static REPLACE: Setting<bool> = Setting::new(Spec {
    key: "replace",
    symbol: "",
    name: "replace unused and twin atoms",
    meaning: "Replace atoms that are hardly used, or nearly equal to another, by what the worst fitted signals have left over.",
    range: Range::Switch,
    default: Value::Switch(true),
});

/// Atoms are reviewed once they have been used this often on average. Counting uses and not
/// signals means that a λ which zeroes every code does not condemn the dictionary.
const USES_BETWEEN_REVIEWS: usize = 100;
/// An atom is unused if it has less than this share of the average use.
const IDLE: f32 = 0.02;
/// Two atoms are twins if their absolute cosine is above this.
const TWINS: f32 = 0.99;
/// For this many reviews, twins and the weakest atom are replaced too. Twins that are still forming
/// after that are wanted by the objective, as FASE's can be, and the run would never settle.
const EARLY_REVIEWS: usize = 40;

/// How much each atom is used.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct AtomUsage {
    /// For each atom, the share of recent signals that used it.
    pub usage: Vec<f32>,
    /// How many atoms were unused at the last review.
    pub unused: usize,
    /// How many were the twin of another.
    pub twins: usize,
    /// How many have been replaced in the whole run.
    pub replaced: usize,
    /// Each atom's uses since the last review.
    uses: Vec<usize>,
    /// The sum of its squared coefficients since then, in units of the data's variance.
    energies: Vec<f32>,
    reviews: usize,
}

impl AtomUsage {
    /// The usage of so many atoms before any step.
    pub fn new(atoms: usize) -> Self {
        Self { usage: vec![0.0; atoms], uses: vec![0; atoms], energies: vec![0.0; atoms], ..Self::default() }
    }

    /// Counts the batch. If a review is due, returns the atoms that are worth replacing.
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
        // Capped, because a long pass over the data shows that even a rare atom earns its place.
        let idle = IDLE * (all_uses / count).min(4 * USES_BETWEEN_REVIEWS) as f32;
        let (mut spare, busy): (Vec<_>, Vec<_>) =
            (0..count).partition(|&atom| (self.uses[atom] as f32) < idle);
        self.unused = spare.len();
        spare.extend(busy.into_iter().filter(|&atom| batch.dictionary.likeness_to_earlier(atom) > TWINS));
        self.twins = spare.len() - self.unused;
        self.reviews += 1;
        if self.reviews > EARLY_REVIEWS {
            spare.truncate(self.unused);
        }
        // Every other review, so that a new atom has time to find its place.
        if spare.is_empty() && self.reviews <= EARLY_REVIEWS && self.reviews.is_multiple_of(2) {
            spare.extend(self.weakest(batch.dictionary));
        }
        self.energies.fill(0.0);
        self.uses.fill(0);
        spare
    }

    /// The atom that would be missed least, if that is far less than is usual. Early in a run, this
    /// is the mark of a local minimum in which two atoms share one job and a third has two.
    fn weakest(&self, dictionary: &Dictionary) -> Option<usize> {
        let own_share = |atom| dictionary.nearest_twin(atom).map_or(1.0, |(_, cosine)| 1.0 - cosine * cosine);
        let mut worths: Vec<_> =
            self.energies.iter().enumerate().map(|(atom, energy)| (energy * own_share(atom), atom)).collect();
        worths.sort_by(|one, other| one.0.total_cmp(&other.0));
        (worths[0].0 < 0.5 * worths[worths.len() / 2].0).then_some(worths[0].1)
    }

    /// Replaces as many of the `spare` atoms as the batch has badly fitted signals, and returns those.
    pub(super) fn replace(
        &mut self,
        mut spare: Vec<usize>,
        atoms: &mut Array2<f32>,
        batch: &Batch<'_>,
    ) -> Vec<usize> {
        let worst = WorstResiduals::of(batch, spare.len());
        spare.truncate(worst.badly_fitted.div_ceil(4));
        for (&atom, (_, residual)) in spare.iter().zip(&worst.largest) {
            let samples = row_mut(atoms, atom);
            samples.copy_from_slice(residual);
            if batch.is_non_negative {
                start::make_non_negative(samples);
            }
        }
        self.replaced += spare.len();
        spare
    }

    /// Whether it has an entry for each of so many atoms, as one that was read from a file may not.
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
    /// Each with its squared length, the longest first.
    largest: Vec<(f64, Vec<f32>)>,
    /// How many of the batch's signals have a residual above rounding error. The others have nothing to teach.
    badly_fitted: usize,
}

impl WorstResiduals {
    /// Keeps at least the `most` largest.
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
