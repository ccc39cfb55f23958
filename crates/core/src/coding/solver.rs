//! The interface of every coder: a small state machine that the driver steps.
//!
//! Solvers work in *standard units*: the atoms have unit length, and the signal is scaled by a power of two until
//! its energy ‖x‖² is between 1 and 4. Solvers therefore need no care for very small or very large input, and their
//! thresholds are plain constants. The driver converts codes back to the units that were given.

use pulp::Simd;

use crate::linalg::{Lanes, Vector};

/// Correlations below this are rounding noise.
pub const NOISE: f32 = 1e-6;

/// One signal, in standard units.
#[derive(Clone, Copy, Default)]
pub struct Signal<'a> {
    /// The samples x as they were given. Multiply them by `scale` for standard units.
    pub samples: &'a [f32],
    /// The encoder's guess f(x), not scaled. It is empty for every method but FASE.
    pub guess: &'a [f32],
    /// Dᵀx, the signal's correlation with each unit atom, padded with zeros to whole vectors.
    pub correlations: &'a [f32],
    /// ‖x‖² after scaling.
    pub energy: f32,
    /// The power of two by which the signal was multiplied.
    pub scale: f32,
}

impl Signal<'_> {
    /// Converts an amplitude such as λ to standard units. The result is kept finite, so that it can be multiplied
    /// by zero.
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
    /// This atom's coefficient was solved for, with the others fixed.
    Solved(usize),
    /// One atom took the place of another.
    Swapped {
        /// The atom that left.
        out: usize,
        /// The atom that entered.
        into: usize,
    },
    /// The coefficients moved to their final values: those at λ or, for LARS, those where atom k + 1 would enter.
    Arrived,
    /// Every coefficient moved, and this many atoms are still candidates for the support.
    Iterated(usize),
    /// The coefficients were fitted afresh by least squares.
    Refitted,
    /// This many steps were left out, because the trace was full.
    Skipped(usize),
}

/// What a solver knows that its code does not show.
#[derive(Debug, Clone, PartialEq, Default)]
pub enum SolverState {
    /// The solver has nothing more to show.
    #[default]
    None,
    /// The number of iterations that FSA has done. One step may cover several.
    Iterations(usize),
    /// Each atom in feature-sign's active set, with the sign that is guessed for it.
    Signs(Vec<(usize, f32)>),
    /// IRLS's weight for each atom in the next iteration.
    Weights(Vec<f32>),
}

/// How a solver ended for one signal.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Termination {
    /// It met its stopping condition.
    #[default]
    Converged,
    /// It ran out of steps, atoms or precision before its tolerance was met.
    NotConverged,
    /// It met nearly dependent atoms and may have lost digits. SMO then polishes a lasso's code, and a pursuit's
    /// code is refitted.
    IllConditioned,
    /// A fixed gradient step raised the loss.
    Overshot,
}

/// A sparse coding algorithm. One value serves many signals in turn, so that its memory is allocated once.
pub trait Solver {
    /// Whether it solves several signals at once, one in each vector lane. Otherwise `start` is given one signal.
    const SIDE_BY_SIDE: bool = false;

    /// How many steps it takes between checks for cancellation. A check after every step would slow a quick solver.
    const STEPS_BETWEEN_CHECKS: usize = 128;

    /// Resets the state for new signals.
    fn start<S: Simd>(&mut self, simd: S, signals: &[Signal<'_>]);

    /// Takes one step and says what it did, or returns `None` if the solver has stopped.
    fn step<S: Simd>(&mut self, simd: S) -> Option<Event>;

    /// Appends the code so far of one of the signals given to `start`. It may hold zeros.
    fn code(&self, signal: usize, code: &mut Vec<Entry>);

    /// Returns what a trace should show besides the code.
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
    /// The magnitude of `value` if its sign is allowed. If it is not, the result is negative and so loses any
    /// argmax.
    #[inline(always)]
    pub fn feasible_magnitude(self, value: f32) -> f32 {
        if self == Self::Any { value.abs() } else { value }
    }

    /// The bit mask for which `values & mask` is the [`feasible_magnitude`](Self::feasible_magnitude) of each lane.
    #[inline(always)]
    pub fn mask<S: Simd>(self, simd: S) -> Vector<S> {
        simd.splat(f32::from_bits(if self == Self::Any { u32::MAX >> 1 } else { u32::MAX }))
    }
}
