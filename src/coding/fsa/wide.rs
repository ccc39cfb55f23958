//! FSA's early iterations, on one signal with many survivors.

use pulp::Simd;

use super::FLAT;
use crate::coding::solver::Signal;
use crate::linalg::{self, Buffer, Lanes, Rows, Start, padded, vector_count};
use crate::model::Dictionary;

pub struct Wide<'a> {
    /// A weighted sum of atoms is held either as samples or, where that is shorter work, as its
    /// correlation with every atom. These are the atoms in that form.
    rows: &'a Rows,
    holds_samples: bool,
    atom_count: usize,
    residual: Buffer,
    /// The gradient step's effect on the residual.
    change: Buffer,
    atoms: Vec<u32>,
    /// For each survivor: β, and its correlation with the residual. Zero in the padding.
    values: Buffer,
    pulls: Buffer,
    dropped_atoms: Vec<u32>,
    dropped_values: Vec<f32>,
    pub overshot: bool,
}

fn holds_samples(dictionary: &Dictionary) -> bool {
    2 * dictionary.unit.width < dictionary.gram.width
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
            residual: Buffer::zeros(rows.width),
            change: Buffer::zeros(rows.width),
            atoms: Vec::with_capacity(atom_count),
            values: Buffer::zeros(atom_count),
            pulls: Buffer::zeros(atom_count),
            dropped_atoms: vec![0; atom_count],
            dropped_values: vec![0.0; atom_count],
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
            for (residual, sample) in self.residual.iter_mut().zip(signal.samples) {
                *residual = sample * signal.scale;
            }
        } else {
            self.residual.copy_from_slice(signal.correlations);
        }
        self.overshot = false;
    }

    /// Each surviving atom, in order, with its value and its pull.
    #[inline(always)]
    pub fn survivors(&self) -> impl Iterator<Item = (u32, f32, f32)> {
        self.atoms
            .iter()
            .zip(&*self.values)
            .zip(&*self.pulls)
            .map(|((&atom, &value), &pull)| (atom, value, pull))
    }

    #[inline(always)]
    pub fn iterate<S: Simd>(&mut self, simd: S, eta: Option<f32>, keep: usize) {
        let live = padded(self.atoms.len());
        let pulls = &self.pulls[..live];
        linalg::combine(simd, &mut self.change, Start::Zero, self.rows.weighted(&self.atoms, pulls));
        let slope = linalg::dot(simd, pulls, pulls);
        let curvature = if self.holds_samples {
            linalg::dot(simd, &self.change, &self.change)
        } else {
            self.atoms
                .iter()
                .zip(pulls)
                .fold(0.0, |sum, (&atom, pull)| sum + self.change[atom as usize] * pull)
        };
        if slope > FLAT {
            let step = eta.unwrap_or(slope / curvature.max(slope * f32::EPSILON));
            self.overshot |= step * curvature > 2.0 * slope;
            linalg::add_scaled(simd, &mut self.values[..live], step, pulls);
            linalg::add_scaled(simd, &mut self.residual, -step, &self.change);
        }
        if keep < self.atoms.len() {
            let dropped = self.prune(simd, keep);
            let terms = self.rows.weighted(&self.dropped_atoms[..dropped], &self.dropped_values);
            linalg::combine(simd, &mut self.residual, Start::Output, terms);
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

    /// Keeps the `keep` largest values, the earlier of equals, and returns how many were dropped.
    #[inline(always)]
    fn prune<S: Simd>(&mut self, simd: S, keep: usize) -> usize {
        let count = self.atoms.len();
        let (cut_off, above) = cut_off(simd, &self.values[..padded(count)], count, keep);
        let (atoms, values) = (&mut self.atoms[..count], &mut self.values[..count]);
        let (dropped_atoms, dropped_values) =
            (&mut self.dropped_atoms[..count], &mut self.dropped_values[..count]);
        let (mut kept, mut ties_left) = (0, keep - above);
        // Written to both lists and counted in one, because a branch here cannot be predicted.
        for index in 0..count {
            let (atom, value) = (atoms[index], values[index]);
            let size = value.abs().to_bits();
            let mut stays = size > cut_off;
            if ties_left > 0 && size == cut_off {
                (stays, ties_left) = (true, ties_left - 1);
            }
            (atoms[kept], values[kept]) = (atom, value);
            (dropped_atoms[index - kept], dropped_values[index - kept]) = (atom, value);
            kept += usize::from(stays);
        }
        self.atoms.truncate(keep);
        self.values[keep..padded(keep)].fill(0.0);
        self.pulls[keep..padded(keep)].fill(0.0);
        count - keep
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
