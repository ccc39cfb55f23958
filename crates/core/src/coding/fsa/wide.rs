//! FSA's early iterations, on one signal with many survivors.

use pulp::Simd;

use super::NEGLIGIBLE_GRADIENT;
use super::schedule::{Stage, Step};
use crate::coding::solver::Signal;
use crate::dictionary::Dictionary;
use crate::linalg::{self, Buffer, Lanes, Rows, Start, outlined, padded, vector_count};

/// The state of FSA on one signal, while too many atoms survive for their Gram block to be copied out.
///
/// A vector such as the residual is stored in whichever of two forms is less work: as its samples, or as its
/// correlation with every atom.
pub struct Wide<'a> {
    /// The atoms in the stored form: the unit atoms themselves, or the rows of their Gram matrix.
    rows: &'a Rows,
    /// Whether vectors are stored as samples.
    holds_samples: bool,
    /// p, the number of atoms in the dictionary.
    atom_count: usize,
    /// The signal x, in the stored form.
    signal: Buffer,
    /// The residual x − Dβ, in the stored form.
    residual: Buffer,
    /// Scratch memory for a weighted sum of atoms, in the stored form.
    change: Buffer,
    /// The surviving atoms.
    pub atoms: Vec<u32>,
    /// β for each survivor. The padding is zero.
    pub coefficients: Buffer,
    /// Each survivor's correlation with the residual, which is the negative gradient. The padding is zero.
    pub correlations: Buffer,
    /// The atoms that the last iteration dropped.
    dropped_atoms: Vec<u32>,
    /// The coefficients that those atoms had, which must be added back to the residual.
    dropped_coefficients: Vec<f32>,
    /// Whether a fixed step has raised the loss.
    pub overshot: bool,
}

fn holds_samples(dictionary: &Dictionary) -> bool {
    2 * dictionary.unit.width <= dictionary.gram.width
}

impl<'a> Wide<'a> {
    pub fn new(dictionary: &'a Dictionary) -> Self {
        let holds_samples = holds_samples(dictionary);
        let rows = if holds_samples { &dictionary.unit } else { &dictionary.gram };
        let atom_count = dictionary.atom_count();
        Self {
            rows,
            holds_samples,
            atom_count,
            signal: Buffer::zeros(rows.width),
            residual: Buffer::zeros(rows.width),
            change: Buffer::zeros(rows.width),
            atoms: Vec::with_capacity(atom_count),
            coefficients: Buffer::zeros(atom_count),
            correlations: Buffer::zeros(atom_count),
            dropped_atoms: Vec::new(),
            dropped_coefficients: Vec::new(),
            overshot: false,
        }
    }

    /// Roughly the processor cycles that an iteration spends on each survivor.
    pub fn cost_per_survivor(dictionary: &Dictionary) -> usize {
        8 + (2 * dictionary.unit.width).min(dictionary.gram.width) / 8
    }

    #[inline(always)]
    pub fn start(&mut self, signal: &Signal<'_>) {
        self.atoms.clear();
        self.atoms.extend(0..self.atom_count as u32);
        self.coefficients.fill(0.0);
        self.correlations.copy_from_slice(signal.correlations);
        if self.holds_samples {
            for (standard, sample) in self.signal.iter_mut().zip(signal.samples) {
                *standard = sample * signal.scale;
            }
        } else {
            self.signal.copy_from_slice(signal.correlations);
        }
        self.residual.copy_from_slice(&self.signal);
        self.overshot = false;
    }

    /// Runs one iteration: takes a gradient step, drops the smallest coefficients, and updates the gradient.
    #[inline(always)]
    pub fn iterate<S: Simd>(&mut self, simd: S, stage: &Stage) {
        let length = match stage.step {
            Step::Safe(eta) => eta,
            Step::Checked(eta) => self.step_residual(simd, Some(eta)),
            Step::LineSearch => self.step_residual(simd, None),
        };
        let used_width = padded(self.atoms.len());
        linalg::add_scaled(simd, &mut self.coefficients[..used_width], length, &self.correlations);
        outlined(
            simd,
            #[inline(always)]
            || self.prune(simd, stage.keep),
        );
        // A safe step has not updated the residual, so it is recomputed. After any other step, only the dropped
        // atoms are left to add back.
        if let Step::Safe(_) = stage.step {
            sum_rows(simd, &mut self.change, self.rows, &self.atoms, &self.coefficients);
            for ((residual, signal), fitted) in self.residual.iter_mut().zip(&*self.signal).zip(&*self.change)
            {
                *residual = signal - fitted;
            }
        } else {
            sum_rows(simd, &mut self.change, self.rows, &self.dropped_atoms, &self.dropped_coefficients);
            linalg::add_scaled(simd, &mut self.residual, 1.0, &self.change);
        }
        if self.holds_samples {
            linalg::dots(simd, &mut self.correlations, &self.residual, self.rows, &self.atoms);
        } else {
            let residual = &*self.residual;
            for (correlation, &atom) in self.correlations.iter_mut().zip(&self.atoms) {
                *correlation = residual[atom as usize];
            }
        }
    }

    /// Updates the residual for a gradient step of length `eta`, or else of the best length, and returns the
    /// length.
    #[inline(always)]
    fn step_residual<S: Simd>(&mut self, simd: S, eta: Option<f32>) -> f32 {
        let correlations = &self.correlations[..padded(self.atoms.len())];
        let squared_gradient = linalg::dot(simd, correlations, correlations);
        if squared_gradient <= NEGLIGIBLE_GRADIENT {
            return 0.0;
        }
        sum_rows(simd, &mut self.change, self.rows, &self.atoms, correlations);
        let curvature = if self.holds_samples {
            linalg::dot(simd, &self.change, &self.change)
        } else {
            self.atoms
                .iter()
                .zip(correlations)
                .map(|(&atom, correlation)| self.change[atom as usize] * correlation)
                .sum()
        };
        let length = eta.unwrap_or(squared_gradient / curvature.max(squared_gradient * f32::EPSILON));
        self.overshot |= length * curvature > 2.0 * squared_gradient;
        linalg::add_scaled(simd, &mut self.residual, -length, &self.change);
        length
    }

    /// Keeps the `keep` coefficients of largest magnitude, and lists the rest as dropped. A tie goes to the earlier
    /// one.
    #[inline(always)]
    fn prune<S: Simd>(&mut self, simd: S, keep: usize) {
        const WORD: usize = u32::BITS as usize;
        const BITS: [f32; WORD] = {
            let mut bits = [0.0; WORD];
            let mut bit = 0;
            while bit < WORD {
                bits[bit] = f32::from_bits(1 << bit);
                bit += 1;
            }
            bits
        };
        self.dropped_atoms.clear();
        self.dropped_coefficients.clear();
        let count = self.atoms.len();
        if keep == count {
            return;
        }
        let (cut_off, above) = cut_off(simd, &self.coefficients[..padded(count)], count, keep);
        let is_tied = |value: f32| value.abs().to_bits() == cut_off;
        let mut ties_to_drop = match keep - above {
            0 => usize::MAX,
            ties_to_keep => {
                self.coefficients[..count].iter().filter(|&&value| is_tied(value)).count() - ties_to_keep
            }
        };
        // The scan runs from the end, so that each hole is filled by a survivor. It gathers 32 comparisons into a
        // word of flags, because a branch on each coefficient would often be mispredicted.
        for first in (0..count).step_by(WORD).rev() {
            let some = &self.coefficients[first..padded(count).min(first + WORD)];
            let mut flags = simd.splat(0.0);
            for at in 0..vector_count::<S>(some.len()) {
                flags = flags
                    | (simd.load(&BITS, at)
                        & simd.load(some, at).abs().above(simd.splat(f32::from_bits(cut_off))));
            }
            let mut small = !flags.sum_bits() & (u32::MAX >> (first + WORD).saturating_sub(count));
            while let Some(bit) = small.checked_ilog2() {
                small ^= 1 << bit;
                let index = first + bit as usize;
                if is_tied(self.coefficients[index]) {
                    let Some(fewer) = ties_to_drop.checked_sub(1) else { continue };
                    ties_to_drop = fewer;
                }
                self.dropped_coefficients.push(self.coefficients[index]);
                self.dropped_atoms.push(self.atoms.swap_remove(index));
                self.coefficients[index] = self.coefficients[self.atoms.len()];
            }
        }
        self.coefficients[keep..padded(keep)].fill(0.0);
        self.correlations[keep..padded(keep)].fill(0.0);
    }
}

/// `out = Σ weight · row`. Long rows go a few at a time, so that each is read from end to end.
#[inline(always)]
fn sum_rows<S: Simd>(simd: S, out: &mut [f32], rows: &Rows, chosen: &[u32], weights: &[f32]) {
    let together = if rows.width > 128 { 16 } else { usize::MAX };
    out.fill(0.0);
    for (chosen, weights) in chosen.chunks(together).zip(weights.chunks(together)) {
        linalg::combine(simd, out, Start::Output, rows.weighted(chosen, weights));
    }
}

/// Finds a magnitude that exactly `keep` of the `count` coefficients exceed or, if a tie prevents that, the
/// magnitude of the tied ones. Returns its bits, and how many coefficients exceed it.
///
/// It searches by guessing a threshold and counting in vector lanes, which is far quicker than sorting.
#[inline(always)]
fn cut_off<S: Simd>(simd: S, coefficients: &[f32], count: usize, keep: usize) -> (u32, usize) {
    let mut extremes = [simd.splat(0.0); 2];
    // Complementing the bits lets a maximum find the smallest magnitude too. Zeros, such as the padding, are left
    // out.
    let complement = simd.splat(f32::from_bits(u32::MAX >> 1));
    for at in 0..vector_count::<S>(coefficients.len()) {
        let size = simd.load(coefficients, at).abs();
        extremes =
            [extremes[0].max(size), extremes[1].max((size ^ complement) & size.above(simd.splat(0.0)))];
    }
    // The bits of the answer are in `low..=high`, and `above_high` coefficients exceed `high`.
    let (mut low, mut high) = (0, extremes[0].largest_bits());
    let (mut above_low, mut above_high) = (count, 0);
    let mut floor = (u32::MAX >> 1) - extremes[1].largest_bits();
    let mut round = 0;
    while low < high {
        // The guess assumes that the magnitudes are evenly spread. If that converges slowly, every other round
        // bisects.
        let share = ((above_low - keep) as f32 + 0.25) / (above_low - above_high + 1) as f32;
        let (from, to) = (f32::from_bits(floor), f32::from_bits(high));
        let guess = if round < 6 || round % 2 == 0 {
            (from + share * (to - from)).to_bits()
        } else {
            low.midpoint(high)
        };
        let guess = guess.clamp(low, high - 1);
        let threshold = simd.splat(f32::from_bits(guess));
        let mut tally = simd.splat(0.0);
        for at in 0..vector_count::<S>(coefficients.len()) {
            tally = tally.add_bits(simd.load(coefficients, at).abs().above(threshold));
        }
        let above = tally.sum_bits().wrapping_neg() as usize;
        if above == keep {
            return (guess, above);
        } else if above > keep {
            low = guess + 1;
            floor = guess;
            above_low = above;
        } else {
            high = guess;
            above_high = above;
        }
        round += 1;
    }
    (high, above_high)
}
