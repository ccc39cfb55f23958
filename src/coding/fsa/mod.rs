//! Feature selection with annealing (Barbu et al. 2017; Mou and Barbu 2018) for
//! min ‖x − Dβ‖² with ‖β‖₀ ≤ k: from β = 0, take a gradient step on the surviving atoms, keep as
//! many of the largest as the schedule allows, and repeat.
//!
//! While many atoms survive, signals go one at a time ([`wide`]). Once few do, each signal's Gram
//! block is copied out and they go side by side, one in each vector lane ([`packed`]).

mod packed;
mod wide;

use pulp::Simd;

use self::packed::Packed;
use self::wide::Wide;
use super::solver::{Entry, Event, Signal, Solver, Verdict};
use crate::linalg::PADDING;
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

impl FsaOptions {
    /// How many of `atoms` survive after 0, 1, 2, … iterations.
    fn schedule(&self, atoms: usize) -> Vec<usize> {
        let (spare, total, mu) = ((atoms - self.k) as f64, self.iterations as f64, f64::from(self.mu));
        let survivors =
            |done: f64| self.k + (spare * (total - 2.0 * done).max(0.0) / (2.0 * done * mu + total)) as usize;
        let mut schedule: Vec<usize> = (0..=self.iterations).map(|done| survivors(done as f64)).collect();
        // Once the support is final, a line search only approaches what the refit gives exactly.
        if self.refit && self.eta.is_none() {
            schedule.truncate(schedule.partition_point(|&survivors| survivors > self.k).max(1) + 1);
        }
        schedule
    }
}

pub struct Fsa<'a> {
    schedule: Vec<usize>,
    eta: Option<f32>,
    /// After this many iterations the signals are packed.
    pack_after: usize,
    wide: Vec<Wide<'a>>,
    packed: Packed<'a>,
    signals: usize,
    /// How many signals have finished their wide iterations.
    finished_wide: usize,
    iteration: usize,
}

impl<'a> Fsa<'a> {
    pub fn new(dictionary: &'a Dictionary, options: FsaOptions) -> Self {
        let schedule = options.schedule(dictionary.atom_count());
        let wide_cost = Wide::cost_per_survivor(dictionary);
        let is_due = |pair: &[usize]| Packed::cost_per_survivor(pair[0], pair[0] - pair[1]) < wide_cost;
        let pack_after = schedule.windows(2).position(is_due).unwrap_or(schedule.len() - 1);
        let packed_size = if pack_after + 1 < schedule.len() { schedule[pack_after] } else { 0 };
        Self {
            eta: options.eta,
            pack_after,
            wide: (0..PADDING).map(|_| Wide::new(dictionary)).collect(),
            packed: Packed::new(dictionary, packed_size),
            schedule,
            signals: 0,
            finished_wide: 0,
            iteration: 0,
        }
    }

    fn is_packed(&self) -> bool {
        self.finished_wide == self.signals && self.iteration > self.pack_after
    }
}

impl Solver for Fsa<'_> {
    const SIDE_BY_SIDE: bool = true;

    #[inline(always)]
    fn start<S: Simd>(&mut self, _: S, signals: &[Signal<'_>]) {
        for (wide, signal) in self.wide.iter_mut().zip(signals) {
            wide.start(signal);
        }
        self.signals = signals.len();
        self.finished_wide = if self.pack_after == 0 { self.signals } else { 0 };
        self.iteration = 0;
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event> {
        // One signal does all its wide iterations before the next, while its atoms are in cache.
        if self.finished_wide < self.signals {
            self.iteration = self.iteration % self.pack_after + 1;
            self.wide[self.finished_wide].iterate(simd, self.eta, self.schedule[self.iteration]);
            self.finished_wide += usize::from(self.iteration == self.pack_after);
        } else {
            let keep = *self.schedule.get(self.iteration + 1)?;
            if self.iteration == self.pack_after {
                self.packed.load(simd, &self.wide[..self.signals]);
            }
            self.packed.iterate(simd, self.eta, keep);
            self.iteration += 1;
        }
        Some(Event::Iterated(self.schedule[self.iteration]))
    }

    #[inline(always)]
    fn code(&self, signal: usize, code: &mut Vec<Entry>) {
        if self.is_packed() {
            code.extend(self.packed.entries(signal));
        } else {
            code.extend(self.wide[signal].survivors().map(|(atom, value, _)| (atom, value)));
        }
    }

    fn verdict(&self, signal: usize) -> Verdict {
        let overshot = self.wide[signal].overshot || (self.is_packed() && self.packed.overshot(signal));
        if overshot { Verdict::Overshot } else { Verdict::Solved }
    }
}
