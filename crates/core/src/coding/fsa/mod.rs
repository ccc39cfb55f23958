//! Feature selection with annealing (Barbu et al. 2017; Mou and Barbu 2018) for
//! min ‖x − Dβ‖² with ‖β‖₀ ≤ k: from β = 0, take a gradient step on the surviving atoms, keep as
//! many of the largest as the schedule allows, and repeat.
//!
//! While many atoms survive, signals go one at a time ([`wide`]). Once few do, each signal's Gram
//! block is copied out and they go side by side, one in each vector lane ([`packed`]).

mod packed;
mod schedule;
mod wide;

use pulp::Simd;

use self::packed::Packed;
use self::schedule::Stage;
pub use self::schedule::survivors;
use self::wide::Wide;
use super::solver::{Entry, Event, Signal, Solver, SolverState, Termination};
use crate::linalg::{PADDING, outlined};
use crate::model::Dictionary;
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
pub static MU: Setting<f32> = Setting::new(Spec {
    key: "mu",
    symbol: "μ",
    name: "annealing",
    meaning: "How fast FSA drops atoms at first: 0 drops them evenly, and a larger one is quicker and rougher.",
    range: Range::Number { allowed: [0.0, 1e6], usual: [1.0, 1000.0] },
    default: Value::Number(20.0),
});

/// A squared gradient this small is rounding noise: stepping on would only reach denormal numbers.
const FLAT: f32 = 1e-16;

#[derive(Debug, Clone, Copy)]
pub struct FsaOptions {
    pub k: usize,
    /// `None` for the exact line search.
    pub eta: Option<f32>,
    pub mu: f32,
    pub iterations: usize,
    pub refit: bool,
}

pub struct FsaSolver<'a> {
    wide_stages: Vec<Stage>,
    packed_stages: Vec<Stage>,
    wide: Vec<Wide<'a>>,
    packed: Packed<'a>,
    signals: usize,
    /// Stages run so far: wide ones by all signals in sum, and then packed ones.
    wide_done: usize,
    packed_done: usize,
}

impl<'a> FsaSolver<'a> {
    pub fn new(dictionary: &'a Dictionary, options: FsaOptions) -> Self {
        let (mut wide_stages, wide_cost) =
            (schedule::stages(dictionary, &options), Wide::cost_per_survivor(dictionary));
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
        (self.signals, self.wide_done, self.packed_done) = (signals.len(), 0, 0);
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        let each = self.wide_stages.len();
        if self.wide_done < self.signals * each {
            // One signal does all its wide stages before the next, while its atoms are in cache.
            let stage = &self.wide_stages[self.wide_done % each];
            let wide = &mut self.wide[self.wide_done / each];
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
            code.extend(wide.atoms.iter().copied().zip(wide.values.iter().copied()));
        }
    }

    fn solver_state(&self) -> SolverState {
        let run = self.wide_stages.iter().take(self.wide_done).chain(&self.packed_stages[..self.packed_done]);
        SolverState::Iterations(run.last().map_or(0, |stage| stage.done))
    }

    fn termination(&self, signal: usize) -> Termination {
        let overshot = self.wide[signal].overshot || (self.packed_done > 0 && self.packed.overshot(signal));
        if overshot { Termination::Overshot } else { Termination::Converged }
    }
}
