//! What a coder is: a small state machine that the driver steps.
//!
//! Solvers work in standard units: atoms of unit length, and a signal scaled by a power of two
//! until its energy is between 1 and 4. So they need no care for very small or very large input,
//! and their thresholds are plain constants. The driver converts codes back.

use pulp::Simd;

use crate::linalg::{Lanes, Vector};

/// Correlations below this are rounding noise.
pub const NOISE: f32 = 1e-6;

/// One signal, in standard units.
#[derive(Clone, Copy, Default)]
pub struct Signal<'a> {
    /// As given: multiply by `scale`.
    pub samples: &'a [f32],
    /// The encoder's guess, as given. Empty but for FASE.
    pub guess: &'a [f32],
    /// With each unit atom; padded.
    pub correlations: &'a [f32],
    pub energy: f32,
    pub scale: f32,
}

impl Signal<'_> {
    /// An amplitude such as λ in standard units, kept finite so that it can be multiplied by zero.
    pub fn standard(&self, amplitude: f32) -> f32 {
        (amplitude * self.scale).min(1e30)
    }
}

/// An atom and its coefficient.
pub type Entry = (u32, f32);

/// What one step of a coder did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Nothing has moved yet.
    Started,
    /// This atom joined the support.
    Entered(usize),
    /// This atom left the support.
    Left(usize),
    /// This atom's coefficient was solved for, with the others held.
    Solved(usize),
    /// One atom took the place of another.
    Swapped {
        /// The atom that left.
        out: usize,
        /// The atom that entered.
        into: usize,
    },
    /// The coefficients moved to the answer: at λ, or where one atom too many would enter.
    Arrived,
    /// Every coefficient moved, and this many atoms are still in the running.
    Iterated(usize),
    /// The coefficients were fitted afresh by least squares.
    Refitted,
    /// So many steps that a trace had no room for.
    Skipped(usize),
}

/// What a solver knows that its code does not show.
#[derive(Debug, Clone, PartialEq, Default)]
pub enum SolverState {
    /// Nothing.
    #[default]
    None,
    /// FSA's iterations so far, since one step may sum several.
    Iterations(usize),
    /// Feature-sign's guess for each atom in its set.
    Signs(Vec<(usize, f32)>),
    /// IRLS's weight for each atom in the next iteration.
    Weights(Vec<f32>),
}

/// How a solver ended for one signal.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Termination {
    #[default]
    Converged,
    /// It ran out of steps, atoms or precision before its tolerance was met.
    NotConverged,
    /// It met nearly dependent atoms. SMO checks and finishes a lasso, and a pursuit is fitted afresh.
    IllConditioned,
    /// A fixed gradient step raised the loss.
    Overshot,
}

pub trait Solver {
    /// Whether it steps a signal in each vector lane, rather than one signal.
    const SIDE_BY_SIDE: bool = false;

    /// How many steps it may take before the driver looks for a cancellation. Quick steps would be slowed by
    /// a look after each.
    const STEPS_BETWEEN_CHECKS: usize = 128;

    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]);

    /// What moved, or `None` once it has stopped.
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event>;

    /// Appends the code so far of one of the signals given to `start`. It may hold zeros.
    fn code(&self, signal: usize, code: &mut Vec<Entry>);

    /// Asked only for a trace.
    fn solver_state(&self) -> SolverState {
        SolverState::None
    }

    /// How it ended, once `step` has given `None`.
    fn termination(&self, _signal: usize) -> Termination {
        Termination::Converged
    }
}

/// Which signs a coefficient may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signs {
    Any,
    Positive,
}

impl Signs {
    /// How hard a correlation pulls in a direction that is allowed; negative if in none.
    #[inline(always)]
    pub fn pull(self, correlation: f32) -> f32 {
        if self == Self::Any { correlation.abs() } else { correlation }
    }

    /// ANDed with correlations, this gives their [`pull`](Self::pull).
    #[inline(always)]
    pub fn mask<S: Simd>(self, simd: S) -> Vector<S> {
        simd.splat(f32::from_bits(if self == Self::Any { u32::MAX >> 1 } else { u32::MAX }))
    }
}
