//! Feature selection with annealing (FSA).
//!
//! A. Barbu, Y. She, L. Ding and G. Gramajo (2017), "Feature selection with annealing for computer vision and big
//! data learning", *IEEE Transactions on Pattern Analysis and Machine Intelligence* 39(2).
//!
//! Its use for sparse coding: H. Mou and A. Barbu (2018), "Accurate dictionary learning with direct sparsity
//! control", IEEE International Conference on Image Processing (ICIP).
//!
//! The objective is min ‖x − Dβ‖² subject to ‖β‖₀ ≤ k. The papers write β for the code. The *survivors* S are the
//! atoms that have not been dropped yet.
//!
//! ```text
//! β ← 0, S ← all p atoms
//! for e = 1, …, N:
//!     c ← D_Sᵀ(x − D_S β)          the negative gradient of ½‖x − Dβ‖²
//!     β ← β + ηc                   η is fixed, or is the exact line search ‖c‖²/‖D_S c‖²
//!     pₑ ← k + ⌊(p − k) max(0, (N − 2e)/(2eμ + N))⌋
//!     S ← the pₑ survivors with the largest |β|
//! ```
//!
//! | Symbol | Field |
//! |---|---|
//! | k, η, μ, N | `k`, `eta`, `mu` and `iterations` of [`FsaOptions`] |
//! | e, pₑ | `done` and `keep` of a [`Stage`] |
//! | S, β, c | `atoms`, `coefficients` and `correlations` of [`Wide`] and of [`Packed`] |
//!
//! The same iteration is written twice, for speed. While many atoms survive, signals are solved one at a time
//! ([`wide`]). Once few do, each signal's block of the Gram matrix is copied out, and the signals are solved side
//! by side, one in each vector lane ([`packed`]).

mod packed;
mod schedule;
mod wide;

use pulp::Simd;

use self::packed::Packed;
use self::schedule::{PackedStep, Stage};
pub use self::schedule::{auto_iterations, auto_mu, survivors};
use self::wide::Wide;
use super::solver::{Entry, Event, Signal, Solver, SolverState, Termination};
use crate::dictionary::Dictionary;
use crate::linalg::{PADDING, outlined};
use crate::settings::{Range, Setting, Spec, Value};

/// η, FSA's gradient step.
pub static ETA: Setting<Option<f32>> = Setting::new(Spec {
    key: "eta",
    symbol: "η",
    name: "step",
    meaning: "FSA's gradient step. Auto finds the best step each time; a fixed one is safe only below 2/‖D‖².",
    range: Range::Number { allowed: [1e-9, 1e6], usual: [1e-3, 1.0] },
    default: Value::Auto,
});

/// μ, how fast FSA drops atoms.
pub static MU: Setting<Option<f32>> = Setting::new(Spec {
    key: "mu",
    symbol: "μ",
    name: "annealing",
    meaning: "How fast FSA drops atoms at first: 0 drops them evenly, and a larger one is quicker and rougher. Auto is as quick as k and the dictionary allow.",
    range: Range::Number { allowed: [0.0, 1e6], usual: [1.0, 3000.0] },
    default: Value::Auto,
});

/// A squared gradient this small is rounding noise. Further steps would only reach denormal numbers, which are
/// slow.
const NEGLIGIBLE_GRADIENT: f32 = 1e-16;

/// The settings of FSA.
#[derive(Debug, Clone, Copy)]
pub struct FsaOptions {
    /// k, the number of atoms that survive to the end.
    pub k: usize,
    /// The fixed step η, or `None` for the exact line search.
    pub eta: Option<f32>,
    /// μ, which sets how fast atoms are dropped at first.
    pub mu: f32,
    /// N, the number of iterations.
    pub iterations: usize,
    /// Whether a least-squares refit will follow, which lets the line search stop once the support is final.
    pub refit: bool,
}

/// The state of FSA on a group of signals, one for each vector lane.
pub struct FsaSolver<'a> {
    /// The early part of the schedule, which each signal runs alone.
    wide_stages: Vec<Stage>,
    /// The rest of the schedule, which the signals run side by side.
    packed_stages: Vec<Stage<PackedStep>>,
    /// The state of each signal during the wide stages.
    wide: Vec<Wide<'a>>,
    /// The state of all the signals during the packed stages.
    packed: Packed<'a>,
    /// The number of signals in the group.
    signals: usize,
    /// The number of wide stages run so far, summed over the signals.
    wide_done: usize,
    /// The number of packed stages run so far.
    packed_done: usize,
}

impl<'a> FsaSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, options: FsaOptions) -> Self {
        let mut wide_stages = schedule::stages(dictionary, &options);
        let wide_cost = Wide::cost_per_survivor(dictionary);
        let first_packed = wide_stages.iter().position(|stage| Packed::cost_per_survivor(stage) < wide_cost);
        let packed_stages =
            schedule::summed(&wide_stages.split_off(first_packed.unwrap_or(wide_stages.len())));
        Self {
            wide: (0..PADDING).map(|_| Wide::new(dictionary)).collect(),
            packed: Packed::new(dictionary, packed_stages.first().map_or(0, |stage| stage.before)),
            wide_stages,
            packed_stages,
            signals: 0,
            wide_done: 0,
            packed_done: 0,
        }
    }
}

impl Solver for FsaSolver<'_> {
    const SIDE_BY_SIDE: bool = true;

    #[inline(always)]
    fn start<S: Simd>(&mut self, _: S, signals: &[Signal<'_>]) {
        for (wide, signal) in self.wide.iter_mut().zip(signals) {
            wide.start(signal);
        }
        self.signals = signals.len();
        self.wide_done = 0;
        self.packed_done = 0;
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        let stages_per_signal = self.wide_stages.len();
        if self.wide_done < self.signals * stages_per_signal {
            // One signal does all its wide stages before the next, while its atoms are in cache.
            let stage = &self.wide_stages[self.wide_done % stages_per_signal];
            let wide = &mut self.wide[self.wide_done / stages_per_signal];
            outlined(
                simd,
                #[inline(always)]
                || wide.iterate(simd, stage),
            );
            self.wide_done += 1;
            return Some(Event::Iterated(stage.keep));
        }
        let stage = self.packed_stages.get(self.packed_done)?;
        if self.packed_done == 0 {
            outlined(
                simd,
                #[inline(always)]
                || self.packed.load(simd, &self.wide[..self.signals]),
            );
        }
        self.packed.iterate(simd, stage);
        self.packed_done += 1;
        Some(Event::Iterated(stage.keep))
    }

    #[inline(always)]
    fn code(&self, signal: usize, code: &mut Vec<Entry>) {
        if self.packed_done > 0 {
            code.extend(self.packed.entries(signal));
        } else {
            let wide = &self.wide[signal];
            code.extend(wide.atoms.iter().copied().zip(wide.coefficients.iter().copied()));
        }
    }

    fn solver_state(&self) -> SolverState {
        let wide = self.wide_stages.iter().take(self.wide_done).map(|stage| stage.done);
        let packed = self.packed_stages[..self.packed_done].iter().map(|stage| stage.done);
        SolverState::Iterations(wide.chain(packed).last().unwrap_or(0))
    }

    fn termination(&self, signal: usize) -> Termination {
        let overshot = self.wide[signal].overshot || (self.packed_done > 0 && self.packed.overshot(signal));
        if overshot { Termination::Overshot } else { Termination::Converged }
    }
}
