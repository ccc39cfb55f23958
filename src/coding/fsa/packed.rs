//! FSA's long tail, on several signals at once: each vector lane holds one signal's survivors and
//! their Gram block. All signals share one schedule, so the lanes never fall out of step.

use pulp::Simd;

use super::FLAT;
use super::wide::Wide;
use crate::coding::solver::Entry;
use crate::linalg::{Buffer, Lanes, PADDING};
use crate::model::Dictionary;

/// Rows of the Gram block that are stored, and multiplied, together.
const BAND: usize = 4;
/// Beyond this many survivors the blocks would not stay in cache.
const MOST_SURVIVORS: usize = 128;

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
    /// By survivor, then by lane. Pulls beyond `count` are zero.
    atoms: Vec<u32>,
    values: Buffer,
    pulls: Buffer,
    /// The Gram block times the pulls.
    change: Buffer,
    /// Not zero in the lanes where a step raised the loss.
    overshot: [f32; PADDING],
}

impl<'a> Packed<'a> {
    pub fn new(dictionary: &'a Dictionary, most_survivors: usize) -> Self {
        let rows = most_survivors.next_multiple_of(BAND);
        Self {
            dictionary,
            lanes: 1,
            signals: 0,
            count: 0,
            gram: Buffer::zeros(place(rows, 0) * PADDING),
            atoms: vec![0; rows * PADDING],
            values: Buffer::zeros(rows * PADDING),
            pulls: Buffer::zeros(rows * PADDING),
            change: Buffer::zeros(rows * PADDING),
            overshot: [0.0; PADDING],
        }
    }

    /// Roughly the cycles for each survivor in an iteration, counting the copying of those it drops.
    pub fn cost_per_survivor(survivors: usize, dropped: usize) -> usize {
        if survivors > MOST_SURVIVORS { usize::MAX } else { survivors / 12 + 5 * dropped }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&mut self, _: S, signals: &[Wide<'_>]) {
        let lanes = S::F32_LANES;
        (self.lanes, self.signals, self.count) = (lanes, signals.len(), signals[0].survivors().count());
        self.pulls.fill(0.0);
        self.overshot.fill(0.0);
        let gram = &mut *self.gram;
        for (lane, signal) in signals.iter().enumerate() {
            for (row, (atom, value, pull)) in signal.survivors().enumerate() {
                let at = row * lanes + lane;
                (self.atoms[at], self.values[at], self.pulls[at]) = (atom, value, pull);
                let (cosines, first) =
                    (self.dictionary.gram.row(atom as usize), place(row, 0) * lanes + lane);
                for (column, (other, ..)) in signal.survivors().take(row).enumerate() {
                    gram[first + column * BAND * lanes] = cosines[other as usize];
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
    pub fn iterate<S: Simd>(&mut self, simd: S, eta: Option<f32>, keep: usize) {
        self.multiply(simd);
        let live = self.count * S::F32_LANES;
        let (values, pulls, change) =
            (&mut self.values[..live], &mut self.pulls[..live], &self.change[..live]);
        let (mut slope, mut curvature) = (simd.splat(0.0), simd.splat(0.0));
        for row in 0..self.count {
            let pull = simd.load(pulls, row);
            (slope, curvature) = (pull.mul_add(pull, slope), pull.mul_add(simd.load(change, row), curvature));
        }
        let step = match eta {
            Some(eta) => simd.splat(eta),
            None => slope / curvature.max(slope * simd.splat(f32::EPSILON)),
        } & slope.above(simd.splat(FLAT));
        ((step * curvature).above(slope + slope) | simd.load(&self.overshot, 0)).store(&mut self.overshot, 0);
        let back = step ^ simd.splat(-0.0);
        for row in 0..self.count {
            let pull = simd.load(pulls, row);
            pull.mul_add(step, simd.load(values, row)).store(values, row);
            simd.load(change, row).mul_add(back, pull).store(pulls, row);
        }
        while self.count > keep {
            self.drop_smallest(simd);
        }
    }

    /// Each stored entry is loaded once and serves both its row and its column.
    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S) {
        let lanes = S::F32_LANES;
        for first in (0..self.count).step_by(BAND) {
            let columns = first + BAND;
            let (pulls, change) = (&self.pulls[..columns * lanes], &mut self.change[..columns * lanes]);
            let band = &self.gram[place(first, 0) * lanes..][..BAND * columns * lanes];
            let (mut own, mut sums) = ([simd.splat(0.0); BAND], [simd.splat(0.0); BAND]);
            for (row, own) in own.iter_mut().enumerate() {
                *own = simd.load(pulls, first + row);
                own.store(change, first + row);
            }
            for (column, entries) in (0..columns).zip(band.chunks_exact(BAND * lanes)) {
                let (pull, mut total) = (simd.load(pulls, column), simd.load(change, column));
                for row in 0..BAND {
                    let entry = simd.load(entries, row);
                    (sums[row], total) = (entry.mul_add(pull, sums[row]), entry.mul_add(own[row], total));
                }
                total.store(change, column);
            }
            for (row, &sum) in sums.iter().enumerate() {
                (simd.load(change, first + row) + sum).store(change, first + row);
            }
        }
    }

    /// In each lane, takes the smallest value out of the fit and moves the last survivor into its place.
    #[inline(always)]
    fn drop_smallest<S: Simd>(&mut self, simd: S) {
        let (lanes, last) = (S::F32_LANES, self.count - 1);
        // Bits complemented, so that the smallest size is a maximum; of equals, the later goes.
        let complement = simd.splat(f32::from_bits(u32::MAX >> 1));
        let (mut smallest, mut rows) = (simd.splat(0.0), simd.splat(0.0));
        for row in 0..self.count {
            let key = simd.load(&self.values, row).abs() ^ complement;
            rows = rows.max(simd.splat(row as f32).unless(smallest.above(key)));
            smallest = smallest.max(key);
        }
        let mut gone = [0.0; PADDING];
        rows.store(&mut gone, 0);

        let (gram, values, pulls) = (&mut *self.gram, &mut *self.values, &mut *self.pulls);
        for (lane, &gone) in gone[..self.signals].iter().enumerate() {
            let gone = gone as usize;
            let (value, last_row) = (values[gone * lanes + lane], place(last, 0) * lanes + lane);
            let mut give_back = |other: usize, entry: usize| {
                pulls[other * lanes + lane] += gram[entry * lanes + lane] * value;
                if other < last {
                    gram[entry * lanes + lane] = gram[last_row + other * BAND * lanes];
                }
            };
            (0..gone).for_each(|other| give_back(other, place(gone, other)));
            (gone + 1..=last).for_each(|other| give_back(other, place(other, gone)));
            let (to, from) = (gone * lanes + lane, last * lanes + lane);
            (self.atoms[to], values[to], pulls[to]) = (self.atoms[from], values[from], pulls[from]);
        }
        simd.splat(0.0).store(pulls, last);
        self.count = last;
    }
}
