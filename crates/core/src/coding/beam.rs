//! Beam search for min ‖x − Dz‖² with ‖z‖₀ ≤ k: ORMP that keeps the best few distinct supports at
//! each depth, and then swaps one atom for another while that lowers the error.

use pulp::Simd;

use super::projection::{Candidate, Pick, Projection, gain};
use super::solver::{Entry, Event, Signal, Signs, Solver, Termination};
use crate::linalg::{Argmax, Lanes, outlined, vector_count};
use crate::model::Dictionary;
use crate::settings::{Range, Setting, Spec, Value};

/// How many supports beam search keeps.
pub static WIDTH: Setting<usize> = Setting::new(Spec {
    key: "width",
    symbol: "",
    name: "beam width",
    meaning: "How many supports are kept at each depth. Wider is better and slower.",
    range: Range::Count { allowed: [1, 256], usual: [1, 32] },
    default: Value::Count(4),
});

/// An atom that gains less than this explains only rounding noise.
const LEAST_GAIN: f32 = 1e-9;
/// A swap must lower the error by more than rounding could.
const WORTH_SWAPPING: f32 = 2e-6;

struct Branch<'a> {
    fit: Projection<'a>,
    /// The best atom that has not been tried on it.
    next: Candidate,
}

impl Branch<'_> {
    /// Rounding flatters an ill-conditioned fit, so it must win by a margin.
    fn error(&self) -> f32 {
        self.fit.error + if self.fit.basis.termination() == Termination::Converged { 0.0 } else { 1e-2 }
    }
}

/// A branch of the next depth.
#[derive(Clone, Copy)]
struct Growth {
    parent: usize,
    atom: usize,
    error: f32,
    fingerprint: u64,
}

pub struct BeamSolver<'a> {
    branches: Vec<Branch<'a>>,
    /// Branches from here on have not been used for this signal.
    live: usize,
    best: usize,
    growths: Vec<Growth>,
    width: usize,
    signs: Signs,
    /// More than k, since an atom may prove dependent, or make a positive fit drop another.
    growths_left: usize,
    swaps_left: usize,
}

impl<'a> BeamSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, k: usize, width: usize, signs: Signs) -> Self {
        let branch = |_| Branch { fit: Projection::new(dictionary, k, Pick::Gain, signs), next: (0, 0.0) };
        let branches = (0..width.max(2)).map(branch).collect();
        Self { branches, live: 0, best: 0, growths: Vec::new(), width, signs, growths_left: 0, swaps_left: 0 }
    }

    /// Lists the best distinct supports with one more atom, best first.
    #[inline(always)]
    fn choose_growths<S: Simd>(&mut self, simd: S, wanted: usize) {
        self.growths.clear();
        loop {
            // As one integer each, since a branch on which is better could not be predicted.
            let rank = |(index, branch): (usize, &Branch<'_>)| {
                let error = if branch.next.1 > LEAST_GAIN {
                    (branch.error() - branch.next.1).max(0.0)
                } else {
                    f32::INFINITY
                };
                u64::from(error.to_bits()) << 32 | index as u64
            };
            let best = self.branches[..self.live].iter().enumerate().map(rank).fold(u64::MAX, u64::min);
            let (error, parent) = (f32::from_bits((best >> 32) as u32), best as u32 as usize);
            if error == f32::INFINITY {
                break;
            }
            let branch = &mut self.branches[parent];
            let atom = branch.next.0;
            let atoms = branch.fit.basis.atoms.iter().copied().chain([atom as u32]);
            let fingerprint = atoms.map(scrambled).fold(0, u64::wrapping_add);
            if self.growths.iter().all(|growth| growth.fingerprint != fingerprint) {
                self.growths.push(Growth { parent, atom, error, fingerprint });
            }
            if self.growths.len() == wanted {
                break;
            }
            branch.next = branch.fit.runner_up(simd, atom);
        }
    }

    /// Goes one atom deeper. A parent's first growth takes its place, and the others are copies.
    #[inline(always)]
    fn deepen<S: Simd>(&mut self, simd: S) -> Option<Event> {
        let room = self.branches[self.best].fit.basis.room();
        self.growths_left = self.growths_left.checked_sub(1).filter(|_| room > 0)?;
        self.choose_growths(simd, if room == 1 { 1 } else { self.width });
        // A fit that no atom can improve has no growths, and must not be lost to worse ones.
        let leader =
            *self.growths.first().filter(|leader| leader.error <= self.branches[self.best].error())?;
        for index in 0..self.growths.len() {
            let parent = self.growths[index].parent;
            if self.growths[..index].iter().any(|earlier| earlier.parent == parent) {
                let is_free = |&place: &usize| self.growths.iter().all(|growth| growth.parent != place);
                let free = (0..self.branches.len()).find(is_free).expect("there is a branch for each growth");
                self.copy(parent, free);
                self.growths[index].parent = free;
            }
        }
        for branch in &mut self.branches[..self.live] {
            branch.next = (0, 0.0);
        }
        self.best = self.growths[0].parent;
        for &Growth { parent, atom, .. } in &self.growths {
            let branch = &mut self.branches[parent];
            branch.next =
                Some(branch.fit.add(simd, atom)).filter(|_| branch.fit.basis.room() > 0).unwrap_or_default();
            self.live = self.live.max(parent + 1);
            if self.branches[parent].error() < self.branches[self.best].error() {
                self.best = parent;
            }
        }
        Some(Event::Entered(leader.atom))
    }

    #[inline(always)]
    fn copy(&mut self, from: usize, to: usize) {
        let [from, to] = self.branches.get_disjoint_mut([from, to]).expect("two branches");
        to.fit.copy_from(&from.fit);
    }

    /// The slot and the atom whose exchange lowers the error most, if any does.
    #[inline(always)]
    fn best_swap<S: Simd>(&mut self, simd: S) -> Option<(usize, usize)> {
        let fit = &mut self.branches[self.best].fit;
        let (split, signs) = (fit.basis.split(), self.signs);
        let (mut choice, mut most) = (None, WORTH_SWAPPING);
        for slot in 0..fit.basis.len() {
            let (leaving, coefficient) = (fit.basis.atoms[slot] as usize, fit.coefficient(slot));
            let row = fit.basis.isolate(simd, slot);
            let own = row[split + slot].recip();
            let (row, residual, outside) = (&row[..split], &fit.residual[..split], &fit.outside[..split]);
            let mut best = Argmax::new(simd);
            for at in 0..vector_count::<S>(split) {
                let along = simd.load(row, at);
                let freed = along * simd.splat(own);
                let correlation = freed.mul_add(simd.splat(coefficient), simd.load(residual, at));
                best.offer(gain(simd, correlation, freed.mul_add(along, simd.load(outside, at)), signs));
            }
            let (atom, gained) = best.finish();
            let net = gained - coefficient * coefficient * own;
            // A gain beyond the whole error can only be rounding.
            if atom != leaving && net > most && net <= fit.error + WORTH_SWAPPING {
                (choice, most) = (Some((slot, atom)), net);
            }
        }
        choice
    }

    /// Tries the best swap on a copy, since the new atom may prove dependent or turn others negative.
    #[inline(always)]
    fn swap<S: Simd>(&mut self, simd: S) -> Option<Event> {
        self.swaps_left = self.swaps_left.checked_sub(1)?;
        let (slot, into) = outlined(
            simd,
            #[inline(always)]
            || self.best_swap(simd),
        )?;
        let trial = usize::from(self.best == 0);
        self.copy(self.best, trial);
        let fit = &mut self.branches[trial].fit;
        let out = fit.basis.atoms[slot] as usize;
        fit.remove(simd, slot);
        fit.add(simd, into);
        let allowed = (0..fit.basis.len()).all(|slot| self.signs.pull(fit.coefficient(slot)) >= 0.0);
        if !allowed || self.branches[trial].error() >= self.branches[self.best].error() {
            return None;
        }
        self.best = trial;
        Some(Event::Swapped { out, into })
    }
}

/// Sums of these tell supports apart, whatever the order of their atoms.
fn scrambled(atom: u32) -> u64 {
    let spread = (u64::from(atom) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (spread ^ (spread >> 32)).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

impl Solver for BeamSolver<'_> {
    const STEPS_BETWEEN_CHECKS: usize = 8;

    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]) {
        let root = &mut self.branches[0];
        root.fit.start(&signals[0]);
        root.next = root.fit.best(simd);
        (self.growths_left, self.swaps_left) = (4 * root.fit.basis.room(), 4 * root.fit.basis.room());
        (self.live, self.best) = (1, 0);
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        if let Some(event) = self.deepen(simd) {
            return Some(event);
        }
        self.growths_left = 0;
        self.swap(simd)
    }

    #[inline(always)]
    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        self.branches[self.best].fit.code(code);
    }

    fn termination(&self, _: usize) -> Termination {
        self.branches[self.best].fit.basis.termination()
    }
}
