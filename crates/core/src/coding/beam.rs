//! Beam search over supports, followed by a local search that swaps atoms.
//!
//! It follows no single paper. It widens the greedy search of ORMP: B. K. Natarajan (1995), "Sparse approximate
//! solutions to linear systems", *SIAM Journal on Computing* 24(2).
//!
//! The objective is min ‖x − Dz‖² subject to ‖z‖₀ ≤ k. Write E(S) for the squared error of the least-squares fit on
//! a support S.
//!
//! ```text
//! B ← {∅}
//! repeat k times:
//!     B ← the w distinct supports S ∪ {j}, for S in B and any atom j, that have the lowest E
//! S* ← the support in B with the lowest E
//! repeat:
//!     find the atoms i in S* and j outside it that minimise E(S* − i + j)
//!     stop unless that is below E(S*)
//!     S* ← S* − i + j
//! ```
//!
//! | Symbol | Field of [`BeamSolver`] |
//! |---|---|
//! | B | `branches` |
//! | w | `width` |
//! | S, E(S) | a branch's `fit.basis.atoms`, `fit.error` |
//! | the supports S ∪ {j} | `extensions` |
//! | S* | `branches[best_branch]` |

use pulp::Simd;

use super::projection::{Candidate, Pick, Projection, gain};
use super::solver::{Entry, Event, Signal, Signs, Solver, Termination};
use crate::dictionary::Dictionary;
use crate::linalg::{Argmax, Lanes, outlined, vector_count, vectorized};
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
/// A swap must lower the squared error by at least this, which is more than rounding could.
const LEAST_SWAP_GAIN: f32 = 2e-6;

/// One support in the beam.
struct Branch<'a> {
    /// The support, and the least-squares fit on it.
    fit: Projection<'a>,
    /// The atom with the largest gain among those not yet tried on this support, and that gain.
    next: Candidate,
}

impl Branch<'_> {
    /// The squared error by which branches are ranked. Rounding can understate the error of an ill-conditioned fit,
    /// so such a fit is given a penalty.
    fn error(&self) -> f32 {
        self.fit.error + if self.fit.basis.termination() == Termination::Converged { 0.0 } else { 1e-2 }
    }
}

/// A support for the next depth: a branch with one more atom.
#[derive(Clone, Copy)]
struct Extension {
    /// The index of the branch that is extended.
    parent: usize,
    /// The atom that is added to it.
    atom: usize,
    /// The squared error that the fit will then have.
    error: f32,
    /// A hash of the new support, which finds the same atoms reached in another order.
    support_hash: u64,
}

/// The state of beam search on one signal.
pub struct BeamSolver<'a> {
    /// The beam. It has at least two branches, because a swap is tried on a copy.
    branches: Vec<Branch<'a>>,
    /// How many of the first branches have been used for this signal. The rest hold stale fits.
    branches_in_use: usize,
    /// The index of the branch with the lowest error.
    best_branch: usize,
    /// The supports chosen for the next depth, the best first.
    extensions: Vec<Extension>,
    /// How many supports are kept at each depth.
    width: usize,
    /// Whether coefficients may be negative.
    signs: Signs,
    /// How many more times the beam may be extended. It starts above k, since an atom may prove dependent, or make
    /// a non-negative fit drop another.
    depths_left: usize,
    /// How many more swaps may be tried.
    swaps_left: usize,
}

impl<'a> BeamSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, k: usize, width: usize, signs: Signs) -> Self {
        let branch = |_| Branch { fit: Projection::new(dictionary, k, Pick::Gain, signs), next: (0, 0.0) };
        let branches = (0..width.max(2)).map(branch).collect();
        Self {
            branches,
            branches_in_use: 0,
            best_branch: 0,
            extensions: Vec::new(),
            width,
            signs,
            depths_left: 0,
            swaps_left: 0,
        }
    }

    /// The squared error of the least-squares fit on the atoms of `code`, and that after the best swap of one atom.
    pub fn errors_around_a_swap(&mut self, signal: &Signal<'_>, code: &mut Vec<Entry>) -> [f32; 2] {
        self.best_branch = 0;
        self.swaps_left = 1;
        vectorized!(|simd| {
            self.branches[0].fit.refit(simd, signal, code);
            self.swap(simd);
        });
        [0, self.best_branch].map(|branch| self.branches[branch].fit.error.max(0.0))
    }

    /// Lists the best distinct supports with one more atom, best first.
    #[inline(always)]
    fn choose_extensions<S: Simd>(&mut self, simd: S, wanted: usize) {
        self.extensions.clear();
        loop {
            // The error and the index are packed into one integer, so that a plain minimum finds both. A
            // conditional jump here would often be mispredicted.
            let rank = |(index, branch): (usize, &Branch<'_>)| {
                let error = if branch.next.1 > LEAST_GAIN {
                    (branch.error() - branch.next.1).max(0.0)
                } else {
                    f32::INFINITY
                };
                u64::from(error.to_bits()) << 32 | index as u64
            };
            let lowest =
                self.branches[..self.branches_in_use].iter().enumerate().map(rank).fold(u64::MAX, u64::min);
            let error = f32::from_bits((lowest >> 32) as u32);
            let parent = lowest as u32 as usize;
            if error == f32::INFINITY {
                break;
            }
            let branch = &mut self.branches[parent];
            let atom = branch.next.0;
            let atoms = branch.fit.basis.atoms.iter().copied().chain([atom as u32]);
            let support_hash = atoms.map(hash_atom).fold(0, u64::wrapping_add);
            if self.extensions.iter().all(|extension| extension.support_hash != support_hash) {
                self.extensions.push(Extension { parent, atom, error, support_hash });
            }
            if self.extensions.len() == wanted {
                break;
            }
            branch.next = branch.fit.runner_up(simd, atom);
        }
    }

    /// Extends the beam by one atom, or returns `None` if it is complete. A branch's first extension is made in
    /// place, and its others are made on copies.
    #[inline(always)]
    fn deepen<S: Simd>(&mut self, simd: S) -> Option<Event> {
        let free_slots = self.branches[self.best_branch].fit.basis.free_slots();
        if self.depths_left == 0 || free_slots == 0 {
            return None;
        }
        self.depths_left -= 1;
        self.choose_extensions(simd, if free_slots == 1 { 1 } else { self.width });
        // A fit that no atom can improve has no extensions. Stopping here keeps it from being replaced by worse
        // ones.
        let leader = *self
            .extensions
            .first()
            .filter(|leader| leader.error <= self.branches[self.best_branch].error())?;
        for index in 0..self.extensions.len() {
            let parent = self.extensions[index].parent;
            if self.extensions[..index].iter().any(|earlier| earlier.parent == parent) {
                let is_free =
                    |&place: &usize| self.extensions.iter().all(|extension| extension.parent != place);
                let free =
                    (0..self.branches.len()).find(is_free).expect("there is a branch for each extension");
                self.copy(parent, free);
                self.extensions[index].parent = free;
            }
        }
        for branch in &mut self.branches[..self.branches_in_use] {
            branch.next = (0, 0.0);
        }
        self.best_branch = self.extensions[0].parent;
        for &Extension { parent, atom, .. } in &self.extensions {
            let branch = &mut self.branches[parent];
            let next = branch.fit.add(simd, atom);
            branch.next = if branch.fit.basis.free_slots() > 0 { next } else { (0, 0.0) };
            self.branches_in_use = self.branches_in_use.max(parent + 1);
            if self.branches[parent].error() < self.branches[self.best_branch].error() {
                self.best_branch = parent;
            }
        }
        Some(Event::Entered(leader.atom))
    }

    #[inline(always)]
    fn copy(&mut self, from: usize, to: usize) {
        let [from, to] = self.branches.get_disjoint_mut([from, to]).expect("two branches");
        to.fit.copy_from(&from.fit);
    }

    /// Finds the swap that lowers the error most, if any does, as the slot to empty and the atom to put there.
    ///
    /// Removing an atom takes its dual vector out of the span. That gives every atom's correlation and distance
    /// after the removal, and hence its gain, without changing the fit.
    #[inline(always)]
    fn best_swap<S: Simd>(&mut self, simd: S) -> Option<(usize, usize)> {
        let fit = &mut self.branches[self.best_branch].fit;
        let split = fit.basis.split();
        let signs = self.signs;
        let mut choice = None;
        let mut largest_net_gain = LEAST_SWAP_GAIN;
        for slot in 0..fit.basis.len() {
            let leaving = fit.basis.atoms[slot] as usize;
            let coefficient = fit.coefficient(slot);
            let row = fit.basis.dual_vector(simd, slot);
            let inverse_squared_length = row[split + slot].recip();
            let row = &row[..split];
            let residual = &fit.residual[..split];
            let squared_distances = &fit.squared_distances[..split];
            let mut argmax = Argmax::new(simd);
            for at in 0..vector_count::<S>(split) {
                let projection = simd.load(row, at);
                let freed = projection * simd.splat(inverse_squared_length);
                let correlation = freed.mul_add(simd.splat(coefficient), simd.load(residual, at));
                argmax.offer(gain(
                    simd,
                    correlation,
                    freed.mul_add(projection, simd.load(squared_distances, at)),
                    signs,
                ));
            }
            let (atom, gained) = argmax.finish();
            let net = gained - coefficient * coefficient * inverse_squared_length;
            // A gain beyond the whole error can only be rounding.
            if atom != leaving && net > largest_net_gain && net <= fit.error + LEAST_SWAP_GAIN {
                choice = Some((slot, atom));
                largest_net_gain = net;
            }
        }
        choice
    }

    /// Makes the best swap. It is tried on a copy, since the new atom may prove dependent or turn other
    /// coefficients negative.
    #[inline(always)]
    fn swap<S: Simd>(&mut self, simd: S) -> Option<Event> {
        self.swaps_left = self.swaps_left.checked_sub(1)?;
        let (slot, into) = outlined(
            simd,
            #[inline(always)]
            || self.best_swap(simd),
        )?;
        let trial = usize::from(self.best_branch == 0);
        self.copy(self.best_branch, trial);
        let fit = &mut self.branches[trial].fit;
        let out = fit.basis.atoms[slot] as usize;
        fit.remove(simd, slot);
        fit.add(simd, into);
        let allowed =
            (0..fit.basis.len()).all(|slot| self.signs.feasible_magnitude(fit.coefficient(slot)) >= 0.0);
        if !allowed || self.branches[trial].error() >= self.branches[self.best_branch].error() {
            return None;
        }
        self.best_branch = trial;
        Some(Event::Swapped { out, into })
    }
}

/// Hashes an atom's index. A support's hash is the sum of these, so it does not depend on the order of the atoms.
fn hash_atom(atom: u32) -> u64 {
    let spread = (u64::from(atom) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (spread ^ (spread >> 32)).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

impl Solver for BeamSolver<'_> {
    const STEPS_BETWEEN_CHECKS: usize = 8;

    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]) {
        let root = &mut self.branches[0];
        root.fit.start(&signals[0]);
        root.next = root.fit.best_candidate(simd);
        self.depths_left = 4 * root.fit.basis.free_slots();
        self.swaps_left = 4 * root.fit.basis.free_slots();
        self.branches_in_use = 1;
        self.best_branch = 0;
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        if let Some(event) = self.deepen(simd) {
            return Some(event);
        }
        self.depths_left = 0;
        self.swap(simd)
    }

    #[inline(always)]
    fn code(&self, _: usize, code: &mut Vec<Entry>) {
        self.branches[self.best_branch].fit.code(code);
    }

    fn termination(&self, _: usize) -> Termination {
        self.branches[self.best_branch].fit.basis.termination()
    }
}
