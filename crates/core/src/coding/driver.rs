//! Runs any solver over a block of signals: scales each to standard units, steps the solver until it stops, applies
//! the coder's finishing steps, and scales the code back.

use ndarray::ArrayView2;
use pulp::Simd;

use super::finishing::{Finishing, Solution};
use super::products::Products;
use super::solver::{Entry, Event, Signal, Solver};
use super::trace::Recorder;
use super::{Coder, Encoded};
use crate::dictionary::{Codes, Dictionary};
use crate::error::ensure;
use crate::linalg::{self, Lanes, PADDING, Rows, vectorized};
use crate::{Cancel, Error, Result};

/// The interface of a [`Driver`], which hides the type of its solver.
pub trait BlockCoder {
    /// Codes contiguous `signals`, no more of them than the block that the driver was made for. A `recorder` gets
    /// every step, and suits a block of one signal.
    fn run(
        &mut self,
        signals: ArrayView2<'_, f32>,
        cancel: &Cancel,
        recorder: Option<&mut Recorder>,
    ) -> Result<Encoded>;

    /// The products of the last block, which scoring can use again.
    fn products(&self) -> &Products;
}

/// One thread's solver and scratch memory.
pub struct Driver<'a, T> {
    coder: &'a Coder<'a>,
    solver: T,
    finishing: Vec<Finishing<'a>>,
    products: Products,
    /// The correlations of the signals that are being stepped, in standard units.
    correlations: Rows,
    solution: Solution,
    /// How many non-zeros the last block had, which predicts the memory that the next will need.
    nonzeros_in_last_block: usize,
}

impl<T: Solver> BlockCoder for Driver<'_, T> {
    fn run(
        &mut self,
        signals: ArrayView2<'_, f32>,
        cancel: &Cancel,
        recorder: Option<&mut Recorder>,
    ) -> Result<Encoded> {
        self.products.correlate(self.coder, signals);
        self.products.guess(self.coder, signals);
        vectorized!(|simd| self.solve_block(simd, signals, cancel, recorder))
    }

    fn products(&self) -> &Products {
        &self.products
    }
}

impl<'a, T: Solver> Driver<'a, T> {
    pub fn new(coder: &'a Coder<'a>, solver: T, finishing: Vec<Finishing<'a>>, block: usize) -> Self {
        Self {
            coder,
            solver,
            finishing,
            products: Products::new(coder, block),
            correlations: Rows::zeros(PADDING, coder.dictionary.atom_count()),
            solution: Solution::default(),
            nonzeros_in_last_block: 0,
        }
    }

    #[inline(always)]
    fn solve_block<S: Simd>(
        &mut self,
        simd: S,
        signals: ArrayView2<'_, f32>,
        cancel: &Cancel,
        mut recorder: Option<&mut Recorder>,
    ) -> Result<Encoded> {
        let dictionary = self.coder.dictionary;
        let (rows, length) = signals.dim();
        let samples = signals.to_slice().expect("stored by rows");
        let mut encoded = Encoded::empty(dictionary.atom_count());
        encoded.codes.reserve(rows, self.nonzeros_in_last_block * 9 / 8);

        let together = if T::SIDE_BY_SIDE { S::F32_LANES } else { 1 };
        for first in (0..rows).step_by(together) {
            cancel.check()?;
            let mut group = [Signal::default(); PADDING];
            let group = &mut group[..together.min(rows - first)];
            let scratch = self.correlations.numbers.chunks_exact_mut(self.correlations.width);
            for ((signal, row), scratch) in group.iter_mut().zip(first..).zip(scratch) {
                *signal =
                    standardize(simd, &samples[row * length..][..length], self.products.of(row), scratch)?;
            }
            self.solver.start(simd, group);
            if let Some(recorder) = &mut recorder {
                record(recorder, Event::Started, &self.solver, dictionary, &group[0]);
            }
            step_to_the_end(simd, &mut self.solver, dictionary, &group[0], cancel, recorder.as_deref_mut())?;
            for (index, signal) in group.iter().enumerate() {
                let solution = &mut self.solution;
                solution.take_from(&self.solver, index);
                for step in &mut self.finishing {
                    if step.is_needed(solution) {
                        step.apply(dictionary, signal, solution, cancel, recorder.as_deref_mut())?;
                    }
                }
                encoded.diagnostics.note(solution, || self.coder.largest_useful_lambda(signal));
                push_as_given(&mut encoded.codes, dictionary, signal, &solution.code);
            }
        }
        self.nonzeros_in_last_block = encoded.codes.nonzeros();
        Ok(encoded)
    }
}

/// Steps `solver` until it stops. `first` is the signal whose steps a `recorder` gets.
#[inline(always)]
pub fn step_to_the_end<S: Simd, T: Solver>(
    simd: S,
    solver: &mut T,
    dictionary: &Dictionary,
    first: &Signal<'_>,
    cancel: &Cancel,
    mut recorder: Option<&mut Recorder>,
) -> Result<()> {
    linalg::outlined(
        simd,
        #[inline(always)]
        || {
            // Recording takes one step at a time, so that the inner loop need not ask whether to record.
            let steps_at_once = if recorder.is_some() { 1 } else { T::STEPS_BETWEEN_CHECKS };
            loop {
                let mut event = Event::Started;
                for _ in 0..steps_at_once {
                    let Some(latest) = solver.step(simd) else { return Ok(()) };
                    event = latest;
                }
                if let Some(recorder) = &mut recorder {
                    record(recorder, event, solver, dictionary, first);
                }
                cancel.check()?;
            }
        },
    )
}

/// Scales a signal by a power of two until its energy is between 1 and 4.
#[inline(always)]
pub fn standardize<'a, S: Simd>(
    simd: S,
    samples: &'a [f32],
    [as_given, guess]: [&'a [f32]; 2],
    correlations: &'a mut [f32],
) -> Result<Signal<'a>> {
    let energy = linalg::energy(simd, samples);
    ensure!(
        energy < 1e76,
        Error::NotFinite("a signal holds NaN, an infinity, or values too near 3e38".into())
    );
    // The scale is a power of two, so that scaling rounds nothing. It is built from half the exponent of the
    // energy.
    let doublings = if energy == 0.0 { 0 } else { ((energy.to_bits() >> 52) as i32 - 1023) >> 1 };
    let scale = f32::from_bits(((127 - doublings.clamp(-126, 126)) as u32) << 23);
    for at in 0..linalg::vector_count::<S>(correlations.len()) {
        (simd.load(&as_given[..correlations.len()], at) * simd.splat(scale)).store(correlations, at);
    }
    Ok(Signal { samples, guess, correlations, energy: (energy * f64::from(scale).powi(2)) as f32, scale })
}

/// Converts a code from standard units to those of the given signal and atoms, and appends it to `codes`.
#[inline(always)]
pub fn push_as_given(codes: &mut Codes, dictionary: &Dictionary, signal: &Signal<'_>, code: &[Entry]) {
    let inverse_lengths = &*dictionary.inverse_lengths;
    let unscale = signal.scale.recip();
    codes.push(
        code.iter().map(|&(atom, value)| (atom as usize, value * inverse_lengths[atom as usize] * unscale)),
    );
}

/// Converts a code from standard units to those of the given signal and atoms, as a matrix of one row.
pub fn as_given(dictionary: &Dictionary, signal: &Signal<'_>, code: &[Entry]) -> Codes {
    let mut codes = Codes::empty(dictionary.atom_count());
    push_as_given(&mut codes, dictionary, signal, code);
    codes
}

#[cold]
#[inline(never)]
fn record(
    recorder: &mut Recorder,
    event: Event,
    solver: &impl Solver,
    dictionary: &Dictionary,
    signal: &Signal<'_>,
) {
    let mut code = Vec::new();
    solver.code(0, &mut code);
    recorder.push(event, as_given(dictionary, signal, &code), solver.solver_state());
}
