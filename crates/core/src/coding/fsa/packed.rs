//! FSA's long tail, on several signals at once: each vector lane holds one signal's survivors and
//! their Gram block. All signals share one schedule, so the lanes never fall out of step.

use std::cell::Cell;

use pulp::Simd;

use super::FLAT;
use super::schedule::{Stage, Step};
use super::wide::Wide;
use crate::coding::solver::Entry;
use crate::linalg::{Buffer, Lanes, PADDING, Vector, outlined};
use crate::model::Dictionary;

/// Rows of the Gram block that are stored, and multiplied, together.
const BAND: usize = 4;
/// Beyond this many survivors the blocks would not stay in cache.
const MOST_SURVIVORS: usize = 128;

/// Marks the value of an atom that has been dropped: no size is larger.
const DROPPED: f32 = f32::from_bits(u32::MAX >> 1);

/// Where the Gram entry for `row` > `column` is stored, in vectors. Only that triangle is kept:
/// band after band, and within a band column after column. All else in a band stays zero.
#[inline(always)]
fn place(row: usize, column: usize) -> usize {
    let band = row / BAND;
    BAND * BAND * band * (band + 1) / 2 + BAND * column + row % BAND
}

pub struct Packed<'a> {
    dictionary: &'a Dictionary,
    lanes: usize,
    signals: usize,
    count: usize,
    gram: Buffer,
    /// `place(row, 0)` for each row.
    row_places: Vec<usize>,
    /// These all run by survivor, then by lane.
    atoms: Vec<u32>,
    values: Buffer,
    pulls: Buffer,
    /// A change in the values that the pulls have yet to follow. Zero beyond `count`.
    moves: Buffer,
    /// The Gram block times `moves`.
    product: Buffer,
    /// For summing a series.
    earlier_moves: Buffer,
    /// Not zero in the lanes where a step raised the loss.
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
            gram: Buffer::zeros((place(rows, 0) + BAND) * PADDING),
            row_places: (0..rows).map(|row| place(row, 0)).collect(),
            atoms: vec![0; rows * PADDING],
            values: vectors(),
            pulls: vectors(),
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

    #[inline(always)]
    pub fn load<S: Simd>(&mut self, _: S, signals: &[Wide<'_>]) {
        let lanes = S::F32_LANES;
        (self.lanes, self.signals, self.count) = (lanes, signals.len(), signals[0].atoms.len());
        for idle_lanes in [&mut *self.values, &mut *self.pulls, &mut *self.moves, &mut self.overshot] {
            idle_lanes.fill(0.0);
        }
        for row in 0..self.count {
            for (lane, signal) in signals.iter().enumerate() {
                let (at, atom) = (row * lanes + lane, signal.atoms[row]);
                (self.atoms[at], self.values[at], self.pulls[at]) =
                    (atom, signal.values[row], signal.pulls[row]);
                let cosines = self.dictionary.gram.row(atom as usize);
                let entries = self.gram[self.row_places[row] * lanes + lane..].chunks_exact_mut(BAND * lanes);
                for (entry, &other) in entries.zip(&signal.atoms[..row]) {
                    entry[0] = cosines[other as usize];
                }
            }
        }
    }

    #[inline(always)]
    pub fn entries(&self, signal: usize) -> impl Iterator<Item = Entry> {
        (0..self.count).map(move |row| row * self.lanes + signal).map(|at| (self.atoms[at], self.values[at]))
    }

    pub fn overshot(&self, signal: usize) -> bool {
        self.overshot[signal].to_bits() != 0
    }

    #[inline(always)]
    pub fn iterate<S: Simd>(&mut self, simd: S, stage: &Stage) {
        let mut slope = simd.splat(0.0);
        for row in 0..self.count {
            slope = simd.load(&self.pulls, row).mul_add(simd.load(&self.pulls, row), slope);
        }
        let is_moving = slope.above(simd.splat(FLAT));
        match stage.step {
            Step::Searched => self.follow_gradient(simd, None, slope, is_moving),
            Step::Watched(eta) => self.follow_gradient(simd, Some(eta), slope, is_moving),
            Step::Safe(eta) => self.sum_series(simd, &[eta], 1.0, is_moving),
            Step::Summed { ref terms, reach } => self.sum_series(simd, terms, reach, is_moving),
        }
        for _ in stage.keep..self.count {
            for at in self.last_extremes(simd, DROPPED) {
                self.moves[at] -= std::mem::replace(&mut self.values[at], DROPPED);
            }
        }
        if stage.keep < self.count || matches!(stage.step, Step::Safe(_) | Step::Summed { .. }) {
            self.multiply(simd);
            for row in 0..self.count {
                (simd.load(&self.pulls, row) - simd.load(&self.product, row)).store(&mut self.pulls, row);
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

    /// Takes the values and the pulls through a step of `eta`, or of the best length.
    #[inline(always)]
    fn follow_gradient<S: Simd>(
        &mut self,
        simd: S,
        eta: Option<f32>,
        slope: Vector<S>,
        is_moving: Vector<S>,
    ) {
        let live = self.count * S::F32_LANES;
        self.moves[..live].copy_from_slice(&self.pulls[..live]);
        self.multiply(simd);
        let (values, pulls, product) =
            (&mut self.values[..live], &mut self.pulls[..live], &self.product[..live]);
        let mut curvature = simd.splat(0.0);
        for row in 0..self.count {
            curvature = simd.load(pulls, row).mul_add(simd.load(product, row), curvature);
        }
        let length = is_moving
            & match eta {
                Some(eta) => simd.splat(eta),
                None => slope / curvature.max(slope * simd.splat(f32::EPSILON)),
            };
        ((length * curvature).above(slope + slope) | simd.load(&self.overshot, 0))
            .store(&mut self.overshot, 0);
        for row in 0..self.count {
            let pull = simd.load(pulls, row);
            pull.mul_add(length, simd.load(values, row)).store(values, row);
            (pull - simd.load(product, row) * length).store(pulls, row);
            simd.splat(0.0).store(&mut self.moves, row);
        }
    }

    /// Moves the values by a Chebyshev series in the Gram block times the pulls, by Clenshaw's recurrence.
    #[inline(always)]
    fn sum_series<S: Simd>(&mut self, simd: S, terms: &[f32], reach: f32, is_moving: Vector<S>) {
        let highest = simd.splat(terms[terms.len() - 1]) & is_moving;
        for row in 0..self.count {
            (simd.load(&self.pulls, row) * highest).store(&mut self.moves, row);
            simd.splat(0.0).store(&mut self.earlier_moves, row);
        }
        for (degree, &term) in terms.iter().enumerate().rev().skip(1) {
            self.multiply(simd);
            let (term, factor) =
                (simd.splat(term) & is_moving, simd.splat(if degree == 0 { 1.0 } else { 2.0 }));
            for row in 0..self.count {
                let last = simd.load(&self.moves, row);
                let shifted = simd.load(&self.product, row) * simd.splat(2.0 / reach) - last;
                let next = simd
                    .load(&self.pulls, row)
                    .mul_add(term, shifted * factor - simd.load(&self.earlier_moves, row));
                last.store(&mut self.earlier_moves, row);
                next.store(&mut self.moves, row);
            }
        }
        for row in 0..self.count {
            (simd.load(&self.values, row) + simd.load(&self.moves, row)).store(&mut self.values, row);
        }
    }

    /// Computes `product`. Each stored entry is loaded once and serves both its row and its column.
    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S) {
        let lanes = S::F32_LANES;
        for first in (0..self.count).step_by(BAND) {
            let columns = first + BAND;
            let (moves, product) = (&self.moves[..columns * lanes], &mut self.product[..columns * lanes]);
            let band = &self.gram[place(first, 0) * lanes..][..BAND * columns * lanes];
            let (mut own, mut sums) = ([simd.splat(0.0); BAND], [simd.splat(0.0); BAND]);
            for (row, own) in own.iter_mut().enumerate() {
                *own = simd.load(moves, first + row);
                own.store(product, first + row);
            }
            for (column, entries) in (0..columns).zip(band.chunks_exact(BAND * lanes)) {
                let (other, mut total) = (simd.load(moves, column), simd.load(product, column));
                for row in 0..BAND {
                    let entry = simd.load(entries, row);
                    (sums[row], total) = (entry.mul_add(other, sums[row]), entry.mul_add(own[row], total));
                }
                total.store(product, column);
            }
            for (row, &sum) in sums.iter().enumerate() {
                (simd.load(product, first + row) + sum).store(product, first + row);
            }
        }
    }

    /// For each signal, the index of its last value of the largest size, or of the smallest if
    /// `flip` has all the bits of a size set.
    #[inline(always)]
    fn last_extremes<S: Simd>(&self, simd: S, flip: f32) -> impl Iterator<Item = usize> + use<S> {
        let (mut extremes, mut places, mut next) = (simd.splat(0.0), simd.splat(0.0), simd.lane_numbers());
        let values = &self.values[..self.count * S::F32_LANES];
        for row in 0..self.count {
            let key = simd.load(values, row).abs() ^ simd.splat(flip);
            (places, extremes) = (places.max(next.unless(extremes.above(key))), extremes.max(key));
            next = next.add_bits(simd.splat(f32::from_bits(S::F32_LANES as u32)));
        }
        let mut found = [0.0; PADDING];
        places.store(&mut found, 0);
        found.into_iter().take(self.signals).map(|place| place.to_bits() as usize)
    }

    /// In each lane, moves the last survivor into the place of the last dropped one.
    #[inline(always)]
    fn remove_dropped<S: Simd>(&mut self, simd: S) {
        let (lanes, last) = (S::F32_LANES, self.count - 1);
        for to in self.last_extremes(simd, 0.0) {
            let (gone, lane) = (to / lanes, to % lanes);
            if gone == last {
                continue;
            }
            let gram = Cell::from_mut(&mut self.gram[lane..]).as_slice_of_cells();
            let row = |row: usize| gram[self.row_places[row] * lanes..].chunks_exact(BAND * lanes);
            for (to, from) in row(gone).zip(row(last)).take(gone) {
                to[0].set(from[0].get());
            }
            for (place, from) in self.row_places[gone + 1..last].iter().zip(row(last).skip(gone + 1)) {
                gram[(place + BAND * gone) * lanes].set(from[0].get());
            }
            let from = last * lanes + lane;
            (self.atoms[to], self.values[to], self.pulls[to]) =
                (self.atoms[from], self.values[from], self.pulls[from]);
        }
        simd.splat(0.0).store(&mut self.moves, last);
        self.count = last;
    }
}
