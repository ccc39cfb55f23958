//! FSA's early iterations, on one signal with many survivors.

use pulp::Simd;

use super::FLAT;
use super::schedule::{Stage, Step};
use crate::coding::solver::Signal;
use crate::linalg::{self, Buffer, Lanes, Rows, Start, outlined, padded, vector_count};
use crate::model::Dictionary;

pub struct Wide<'a> {
    /// A weighted sum of atoms is held either as samples or, where that is shorter work, as its
    /// correlation with every atom. These are the atoms in that form.
    rows: &'a Rows,
    holds_samples: bool,
    atom_count: usize,
    signal: Buffer,
    residual: Buffer,
    /// Scratch, in that form too.
    change: Buffer,
    pub atoms: Vec<u32>,
    /// For each survivor: β, and its correlation with the residual. Zero in the padding.
    pub values: Buffer,
    pub pulls: Buffer,
    dropped_atoms: Vec<u32>,
    dropped_values: Vec<f32>,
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
            values: Buffer::zeros(atom_count),
            pulls: Buffer::zeros(atom_count),
            dropped_atoms: Vec::new(),
            dropped_values: Vec::new(),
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
        self.values.fill(0.0);
        self.pulls.copy_from_slice(signal.correlations);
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

    #[inline(always)]
    pub fn iterate<S: Simd>(&mut self, simd: S, stage: &Stage) {
        let length = match stage.step {
            Step::Safe(eta) => eta,
            Step::Watched(eta) => self.follow_gradient(simd, Some(eta)),
            Step::Searched => self.follow_gradient(simd, None),
            Step::Summed { .. } => unreachable!("only packed stages are summed"),
        };
        let live = padded(self.atoms.len());
        linalg::add_scaled(simd, &mut self.values[..live], length, &self.pulls);
        outlined(
            simd,
            #[inline(always)]
            || self.prune(simd, stage.keep),
        );
        if let Step::Safe(_) = stage.step {
            sum_rows(simd, &mut self.change, self.rows, &self.atoms, &self.values);
            for ((residual, signal), fitted) in self.residual.iter_mut().zip(&*self.signal).zip(&*self.change)
            {
                *residual = signal - fitted;
            }
        } else {
            sum_rows(simd, &mut self.change, self.rows, &self.dropped_atoms, &self.dropped_values);
            linalg::add_scaled(simd, &mut self.residual, 1.0, &self.change);
        }
        if self.holds_samples {
            linalg::dots(simd, &mut self.pulls, &self.residual, self.rows, &self.atoms);
        } else {
            let residual = &*self.residual;
            for (pull, &atom) in self.pulls.iter_mut().zip(&self.atoms) {
                *pull = residual[atom as usize];
            }
        }
    }

    /// Takes the residual through a step of `eta`, or of the best length, and returns that length.
    #[inline(always)]
    fn follow_gradient<S: Simd>(&mut self, simd: S, eta: Option<f32>) -> f32 {
        let pulls = &self.pulls[..padded(self.atoms.len())];
        let slope = linalg::dot(simd, pulls, pulls);
        if slope <= FLAT {
            return 0.0;
        }
        sum_rows(simd, &mut self.change, self.rows, &self.atoms, pulls);
        let curvature = if self.holds_samples {
            linalg::dot(simd, &self.change, &self.change)
        } else {
            self.atoms.iter().zip(pulls).map(|(&atom, pull)| self.change[atom as usize] * pull).sum()
        };
        let length = eta.unwrap_or(slope / curvature.max(slope * f32::EPSILON));
        self.overshot |= length * curvature > 2.0 * slope;
        linalg::add_scaled(simd, &mut self.residual, -length, &self.change);
        length
    }

    /// Keeps the `keep` largest values, the earlier of equals, and lists the rest as dropped.
    #[inline(always)]
    fn prune<S: Simd>(&mut self, simd: S, keep: usize) {
        const WORD: usize = u32::BITS as usize;
        const BITS: [f32; WORD] = {
            let (mut bits, mut bit) = ([0.0; WORD], 0);
            while bit < WORD {
                bits[bit] = f32::from_bits(1 << bit);
                bit += 1;
            }
            bits
        };
        self.dropped_atoms.clear();
        self.dropped_values.clear();
        let count = self.atoms.len();
        if keep == count {
            return;
        }
        let (cut_off, above) = cut_off(simd, &self.values[..padded(count)], count, keep);
        let is_tied = |value: f32| value.abs().to_bits() == cut_off;
        let mut ties_to_drop = match keep - above {
            0 => usize::MAX,
            ties_to_keep => {
                self.values[..count].iter().filter(|&&value| is_tied(value)).count() - ties_to_keep
            }
        };
        // From the end, so that a survivor fills each hole. A word of flags at a time, because a
        // branch for each value could not be predicted.
        for first in (0..count).step_by(WORD).rev() {
            let some = &self.values[first..padded(count).min(first + WORD)];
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
                if is_tied(self.values[index]) {
                    let Some(fewer) = ties_to_drop.checked_sub(1) else { continue };
                    ties_to_drop = fewer;
                }
                self.dropped_values.push(self.values[index]);
                self.dropped_atoms.push(self.atoms.swap_remove(index));
                self.values[index] = self.values[self.atoms.len()];
            }
        }
        self.values[keep..padded(keep)].fill(0.0);
        self.pulls[keep..padded(keep)].fill(0.0);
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

/// The bits of a size that exactly `keep` of the `count` values are above or, in a tie, the size
/// of the tied ones; and how many are above it. Counting in vector lanes is far quicker than sorting.
#[inline(always)]
fn cut_off<S: Simd>(simd: S, values: &[f32], count: usize, keep: usize) -> (u32, usize) {
    let mut extremes = [simd.splat(0.0); 2];
    // Bits complemented, so that the smallest size is a maximum too. The padding is left out.
    let complement = simd.splat(f32::from_bits(u32::MAX >> 1));
    for at in 0..vector_count::<S>(values.len()) {
        let size = simd.load(values, at).abs();
        extremes =
            [extremes[0].max(size), extremes[1].max((size ^ complement) & size.above(simd.splat(0.0)))];
    }
    // The answer is in `low..=high`; `above_high` values are above `high`.
    let (mut low, mut high) = (0, extremes[0].largest_bits());
    let (mut above_low, mut above_high) = (count, 0);
    let mut floor = (u32::MAX >> 1) - extremes[1].largest_bits();
    let mut round = 0;
    while low < high {
        // Guess as if the sizes were evenly spread; halve the range of bits when that is slow.
        let share = ((above_low - keep) as f32 + 0.25) / (above_low - above_high + 1) as f32;
        let (from, to) = (f32::from_bits(floor), f32::from_bits(high));
        let guess = if round < 6 || round % 2 == 0 {
            (from + share * (to - from)).to_bits()
        } else {
            low.midpoint(high)
        };
        let guess = guess.clamp(low, high - 1);
        let (bar, mut tally) = (simd.splat(f32::from_bits(guess)), simd.splat(0.0));
        for at in 0..vector_count::<S>(values.len()) {
            tally = tally.add_bits(simd.load(values, at).abs().above(bar));
        }
        let above = tally.sum_bits().wrapping_neg() as usize;
        if above == keep {
            return (guess, above);
        } else if above > keep {
            (low, floor, above_low) = (guess + 1, guess, above);
        } else {
            (high, above_high) = (guess, above);
        }
        round += 1;
    }
    (high, above_high)
}
