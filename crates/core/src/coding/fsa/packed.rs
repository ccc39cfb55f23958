//! FSA's later iterations, on several signals at once. Each vector lane holds one signal's survivors and their
//! block of the Gram matrix. All signals share one schedule, so every lane has the same number of survivors.

use std::cell::Cell;

use pulp::Simd;

use super::NEGLIGIBLE_GRADIENT;
use super::schedule::{PackedStep, Stage, Step};
use super::wide::Wide;
use crate::coding::solver::Entry;
use crate::dictionary::Dictionary;
use crate::linalg::{Buffer, Lanes, PADDING, Vector, outlined};

/// The number of rows of the Gram block that are stored and multiplied together, as one band.
const BAND: usize = 4;
/// Beyond this many survivors the blocks would not stay in cache.
const MOST_SURVIVORS: usize = 128;

/// This replaces the coefficient of a dropped atom. Every bit but the sign is set, so it ranks above any magnitude.
const DROPPED: f32 = f32::from_bits(u32::MAX >> 1);

/// Where the Gram entry for `row` > `column` is stored, counted in vectors. Only that triangle is kept: band after
/// band, and within a band column after column. The other entries of a band stay zero.
#[inline(always)]
fn gram_index(row: usize, column: usize) -> usize {
    let band = row / BAND;
    BAND * BAND * band * (band + 1) / 2 + BAND * column + row % BAND
}

/// The state of FSA on a group of signals. Arrays over the survivors are indexed by `survivor * lanes + signal`.
pub struct Packed<'a> {
    /// The dictionary from whose Gram matrix the blocks are copied.
    dictionary: &'a Dictionary,
    /// The number of lanes in a vector.
    lanes: usize,
    /// The number of lanes that hold a signal.
    signals: usize,
    /// The number of survivors that each signal has.
    count: usize,
    /// The survivors' Gram block below its diagonal, laid out by [`gram_index`]. The diagonal is all ones.
    gram: Buffer,
    /// `gram_index(row, 0)` for each row.
    row_starts: Vec<usize>,
    /// The surviving atoms.
    atoms: Vec<u32>,
    /// β for each survivor.
    coefficients: Buffer,
    /// Each survivor's correlation with the residual, which is the negative gradient.
    correlations: Buffer,
    /// A change in the coefficients for which the correlations have yet to be updated. It is zero beyond `count`.
    moves: Buffer,
    /// The Gram block times `moves`.
    product: Buffer,
    /// The previous value of `moves` in Clenshaw's recurrence.
    earlier_moves: Buffer,
    /// A mask that is set in the lanes where a step has raised the loss.
    overshot: [f32; PADDING],
}

impl<'a> Packed<'a> {
    pub fn new(dictionary: &'a Dictionary, most_survivors: usize) -> Self {
        let rows = most_survivors.next_multiple_of(BAND);
        let vectors = || Buffer::zeros(rows * PADDING);
        Self {
            dictionary,
            lanes: 1,
            signals: 0,
            count: 0,
            gram: Buffer::zeros((gram_index(rows, 0) + BAND) * PADDING),
            row_starts: (0..rows).map(|row| gram_index(row, 0)).collect(),
            atoms: vec![0; rows * PADDING],
            coefficients: vectors(),
            correlations: vectors(),
            moves: vectors(),
            product: vectors(),
            earlier_moves: vectors(),
            overshot: [0.0; PADDING],
        }
    }

    /// Roughly the cycles that a stage spends on each survivor, counting the copying of those it drops.
    pub fn cost_per_survivor(stage: &Stage) -> usize {
        if stage.before > MOST_SURVIVORS {
            usize::MAX
        } else {
            stage.before / 12 + 6 * (stage.before - stage.keep)
        }
    }

    /// Takes over the state of `signals` after their wide stages, and copies out their Gram blocks.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, _: S, signals: &[Wide<'_>]) {
        let lanes = S::F32_LANES;
        self.lanes = lanes;
        self.signals = signals.len();
        self.count = signals[0].atoms.len();
        for idle_lanes in
            [&mut *self.coefficients, &mut *self.correlations, &mut *self.moves, &mut self.overshot]
        {
            idle_lanes.fill(0.0);
        }
        for row in 0..self.count {
            for (lane, signal) in signals.iter().enumerate() {
                let at = row * lanes + lane;
                let atom = signal.atoms[row];
                self.atoms[at] = atom;
                self.coefficients[at] = signal.coefficients[row];
                self.correlations[at] = signal.correlations[row];
                let cosines = self.dictionary.gram.row(atom as usize);
                let entries = self.gram[self.row_starts[row] * lanes + lane..].chunks_exact_mut(BAND * lanes);
                for (entry, &other) in entries.zip(&signal.atoms[..row]) {
                    entry[0] = cosines[other as usize];
                }
            }
        }
    }

    #[inline(always)]
    pub fn entries(&self, signal: usize) -> impl Iterator<Item = Entry> {
        (0..self.count)
            .map(move |row| row * self.lanes + signal)
            .map(|at| (self.atoms[at], self.coefficients[at]))
    }

    pub fn overshot(&self, signal: usize) -> bool {
        self.overshot[signal].to_bits() != 0
    }

    /// Runs one stage: moves the coefficients, drops the smallest, and updates the correlations.
    #[inline(always)]
    pub fn iterate<S: Simd>(&mut self, simd: S, stage: &Stage<PackedStep>) {
        let mut squared_gradient = simd.splat(0.0);
        for row in 0..self.count {
            squared_gradient = simd
                .load(&self.correlations, row)
                .mul_add(simd.load(&self.correlations, row), squared_gradient);
        }
        let is_moving = squared_gradient.above(simd.splat(NEGLIGIBLE_GRADIENT));
        match stage.step {
            PackedStep::Single(Step::LineSearch) => {
                self.follow_gradient(simd, None, squared_gradient, is_moving)
            }
            PackedStep::Single(Step::Checked(eta)) => {
                self.follow_gradient(simd, Some(eta), squared_gradient, is_moving)
            }
            PackedStep::Single(Step::Safe(eta)) => self.sum_series(simd, &[eta], 1.0, is_moving),
            PackedStep::Summed { ref terms, eigenvalue_bound } => {
                self.sum_series(simd, terms, eigenvalue_bound, is_moving)
            }
        }
        // Dropping an atom moves its coefficient to zero, so one product can update the correlations for both
        // moves.
        for _ in stage.keep..self.count {
            for at in self.last_extremes(simd, DROPPED) {
                self.moves[at] -= self.coefficients[at];
                self.coefficients[at] = DROPPED;
            }
        }
        if stage.keep < self.count
            || matches!(stage.step, PackedStep::Single(Step::Safe(_)) | PackedStep::Summed { .. })
        {
            self.multiply(simd);
            for row in 0..self.count {
                (simd.load(&self.correlations, row) - simd.load(&self.product, row))
                    .store(&mut self.correlations, row);
            }
        }
        while self.count > stage.keep {
            outlined(
                simd,
                #[inline(always)]
                || self.remove_dropped(simd),
            );
        }
    }

    /// Updates the coefficients and the correlations for a gradient step of length `eta`, or else of the best
    /// length.
    #[inline(always)]
    fn follow_gradient<S: Simd>(
        &mut self,
        simd: S,
        eta: Option<f32>,
        squared_gradient: Vector<S>,
        is_moving: Vector<S>,
    ) {
        let used_width = self.count * S::F32_LANES;
        self.moves[..used_width].copy_from_slice(&self.correlations[..used_width]);
        self.multiply(simd);
        let coefficients = &mut self.coefficients[..used_width];
        let correlations = &mut self.correlations[..used_width];
        let product = &self.product[..used_width];
        let mut curvature = simd.splat(0.0);
        for row in 0..self.count {
            curvature = simd.load(correlations, row).mul_add(simd.load(product, row), curvature);
        }
        let length = is_moving
            & match eta {
                Some(eta) => simd.splat(eta),
                None => squared_gradient / curvature.max(squared_gradient * simd.splat(f32::EPSILON)),
            };
        ((length * curvature).above(squared_gradient + squared_gradient) | simd.load(&self.overshot, 0))
            .store(&mut self.overshot, 0);
        for row in 0..self.count {
            let correlation = simd.load(correlations, row);
            correlation.mul_add(length, simd.load(coefficients, row)).store(coefficients, row);
            (correlation - simd.load(product, row) * length).store(correlations, row);
            simd.splat(0.0).store(&mut self.moves, row);
        }
    }

    /// Moves the coefficients by P(H)c, where P is the Chebyshev series with these `terms`, H is the Gram block and
    /// c holds the correlations. The series is summed by Clenshaw's recurrence.
    #[inline(always)]
    fn sum_series<S: Simd>(&mut self, simd: S, terms: &[f32], eigenvalue_bound: f32, is_moving: Vector<S>) {
        let highest = simd.splat(terms[terms.len() - 1]) & is_moving;
        for row in 0..self.count {
            (simd.load(&self.correlations, row) * highest).store(&mut self.moves, row);
            simd.splat(0.0).store(&mut self.earlier_moves, row);
        }
        for (degree, &term) in terms.iter().enumerate().rev().skip(1) {
            self.multiply(simd);
            let term = simd.splat(term) & is_moving;
            let factor = simd.splat(if degree == 0 { 1.0 } else { 2.0 });
            for row in 0..self.count {
                let last = simd.load(&self.moves, row);
                let shifted = simd.load(&self.product, row) * simd.splat(2.0 / eigenvalue_bound) - last;
                let next = simd
                    .load(&self.correlations, row)
                    .mul_add(term, shifted * factor - simd.load(&self.earlier_moves, row));
                last.store(&mut self.earlier_moves, row);
                next.store(&mut self.moves, row);
            }
        }
        for row in 0..self.count {
            (simd.load(&self.coefficients, row) + simd.load(&self.moves, row))
                .store(&mut self.coefficients, row);
        }
    }

    /// Sets `product` to the Gram block times `moves`. Each stored entry is loaded once, for both its row and its
    /// column.
    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S) {
        let lanes = S::F32_LANES;
        for first in (0..self.count).step_by(BAND) {
            let columns = first + BAND;
            let moves = &self.moves[..columns * lanes];
            let product = &mut self.product[..columns * lanes];
            let band = &self.gram[gram_index(first, 0) * lanes..][..BAND * columns * lanes];
            let mut own = [simd.splat(0.0); BAND];
            let mut sums = [simd.splat(0.0); BAND];
            for (row, own) in own.iter_mut().enumerate() {
                *own = simd.load(moves, first + row);
                own.store(product, first + row);
            }
            for (column, entries) in (0..columns).zip(band.chunks_exact(BAND * lanes)) {
                let other = simd.load(moves, column);
                let mut total = simd.load(product, column);
                for row in 0..BAND {
                    let entry = simd.load(entries, row);
                    sums[row] = entry.mul_add(other, sums[row]);
                    total = entry.mul_add(own[row], total);
                }
                total.store(product, column);
            }
            for (row, &sum) in sums.iter().enumerate() {
                (simd.load(product, first + row) + sum).store(product, first + row);
            }
        }
    }

    /// For each signal, finds the index of the coefficient of largest magnitude if `flip` is zero, or of smallest
    /// magnitude if `flip` is [`DROPPED`], which inverts the order. A tie goes to the last.
    #[inline(always)]
    fn last_extremes<S: Simd>(&self, simd: S, flip: f32) -> impl Iterator<Item = usize> + use<S> {
        let mut extremes = simd.splat(0.0);
        let mut places = simd.splat(0.0);
        let mut next = simd.lane_numbers();
        let coefficients = &self.coefficients[..self.count * S::F32_LANES];
        for row in 0..self.count {
            let key = simd.load(coefficients, row).abs() ^ simd.splat(flip);
            places = places.max(next.unless(extremes.above(key)));
            extremes = extremes.max(key);
            next = next.add_bits(simd.splat(f32::from_bits(S::F32_LANES as u32)));
        }
        let mut found = [0.0; PADDING];
        places.store(&mut found, 0);
        found.into_iter().take(self.signals).map(|index| index.to_bits() as usize)
    }

    /// In each lane, moves the last survivor into the place of the last dropped one.
    #[inline(always)]
    fn remove_dropped<S: Simd>(&mut self, simd: S) {
        let lanes = S::F32_LANES;
        let last = self.count - 1;
        for to in self.last_extremes(simd, 0.0) {
            let gone = to / lanes;
            let lane = to % lanes;
            if gone == last {
                continue;
            }
            let gram = Cell::from_mut(&mut self.gram[lane..]).as_slice_of_cells();
            let row = |row: usize| gram[self.row_starts[row] * lanes..].chunks_exact(BAND * lanes);
            for (to, from) in row(gone).zip(row(last)).take(gone) {
                to[0].set(from[0].get());
            }
            for (row_start, from) in self.row_starts[gone + 1..last].iter().zip(row(last).skip(gone + 1)) {
                gram[(row_start + BAND * gone) * lanes].set(from[0].get());
            }
            let from = last * lanes + lane;
            self.atoms[to] = self.atoms[from];
            self.coefficients[to] = self.coefficients[from];
            self.correlations[to] = self.correlations[from];
        }
        simd.splat(0.0).store(&mut self.moves, last);
        self.count = last;
    }
}
