//! Runs any solver over a block of signals: to standard units, step to the end, and back.

use ndarray::ArrayView2;
use pulp::Simd;

use super::products::Products;
use super::projection::{Pick, Projection};
use super::smo::{Smo, SmoOptions};
use super::solver::{Entry, Event, Insight, Signal, Solver, Verdict};
use super::{Coded, Coder, Remarks};
use crate::linalg::{self, Lanes, PADDING, Rows};
use crate::model::{Codes, Dictionary};
use crate::{Cancel, Result};

/// The tolerance to which SMO finishes an exact solver's doubtful code.
const POLISH_TOLERANCE: f32 = 2e-5;

/// Sees every step. The batch path passes `()`, which compiles to nothing.
pub trait Observer {
    fn saw(&mut self, event: Event, state: impl FnOnce() -> (Codes, Insight));
}

impl Observer for () {
    #[inline(always)]
    fn saw(&mut self, _: Event, _: impl FnOnce() -> (Codes, Insight)) {}
}

/// One thread's solver and scratch memory.
pub struct Driver<'a, T> {
    coder: &'a Coder<'a>,
    solver: T,
    pub products: Products,
    /// The correlations of the signals that are being stepped, in standard units.
    correlations: Rows,
    code: Vec<Entry>,
    polisher: Option<Smo<'a>>,
    refitter: Option<Projection<'a>>,
    nonzeros_in_last_block: usize,
}

impl<'a, T: Solver> Driver<'a, T> {
    pub fn new(coder: &'a Coder<'a>, solver: T, block: usize) -> Self {
        let count = coder.dictionary.atom_count();
        Self {
            coder,
            solver,
            products: Products::new(coder, block),
            correlations: Rows::zeros(PADDING, count),
            code: Vec::new(),
            polisher: None,
            refitter: None,
            nonzeros_in_last_block: 0,
        }
    }

    /// Codes contiguous `signals`, no more of them than the block this driver was made for.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        signals: ArrayView2<'_, f32>,
        cancel: &Cancel,
        observer: &mut impl Observer,
    ) -> Result<Coded> {
        let (dictionary, (rows, length)) = (self.coder.dictionary, signals.dim());
        self.products.correlate(self.coder, signals);
        self.products.guess(self.coder, signals);
        let samples = signals.to_slice().expect("stored by rows");
        let mut coded = Coded { codes: Codes::empty(dictionary.atom_count()), remarks: Remarks::default() };
        coded.codes.reserve(rows, self.nonzeros_in_last_block * 9 / 8);

        let (together, width) = (if T::SIDE_BY_SIDE { S::F32_LANES } else { 1 }, self.correlations.width);
        for first in (0..rows).step_by(together) {
            cancel.check()?;
            let (mut group, mut scaled) = ([Signal::default(); PADDING], &mut *self.correlations.numbers);
            let group = &mut group[..together.min(rows - first)];
            for (signal, row) in group.iter_mut().zip(first..) {
                let own;
                (own, scaled) = scaled.split_at_mut(width);
                *signal = standardize(simd, &samples[row * length..][..length], self.products.of(row), own)?;
            }
            self.solver.start(simd, group);
            observer.saw(Event::Started, || state_so_far(&self.solver, dictionary, &group[0]));
            step_to_the_end(simd, &mut self.solver, dictionary, &group[0], cancel, observer)?;
            for (index, signal) in group.iter().enumerate() {
                self.code.clear();
                self.solver.code(index, &mut self.code);
                let mut verdict = self.solver.verdict(index);
                if verdict != Verdict::Solved && self.coder.is_exact_lasso() {
                    let options = SmoOptions { aim: POLISH_TOLERANCE, ..self.coder.smo_options() };
                    let smo = self.polisher.get_or_insert_with(|| Smo::new(dictionary, options));
                    smo.start_at(simd, signal, self.code.drain(..));
                    step_to_the_end(simd, smo, dictionary, signal, cancel, observer)?;
                    smo.code(0, &mut self.code);
                    verdict = smo.verdict(0);
                }
                coded.remarks.note(verdict);
                if self.code.iter().all(|&(_, value)| value == 0.0) {
                    let useful = largest_useful_lambda(self.coder, signal);
                    coded.remarks.add(&Remarks {
                        empty: 1,
                        largest_useful_lambda: useful,
                        ..Remarks::default()
                    });
                }
                if self.coder.eta.is_some() {
                    coded.remarks.error_added += error_added(dictionary, signal, &self.code);
                }
                if self.coder.refit || (verdict == Verdict::Doubtful && self.coder.method.is_pursuit()) {
                    let most_atoms = self.coder.k().unwrap_or(usize::MAX);
                    let refitter =
                        || Projection::new(dictionary, most_atoms, Pick::Correlation, self.coder.signs);
                    self.refitter.get_or_insert_with(refitter).refit(simd, signal, &mut self.code);
                    observer
                        .saw(Event::Refitted, || (as_given(dictionary, signal, &self.code), Insight::None));
                }
                push_as_given(&mut coded.codes, dictionary, signal, &self.code);
            }
        }
        self.nonzeros_in_last_block = coded.codes.nonzeros();
        Ok(coded)
    }
}

#[inline(always)]
fn step_to_the_end<S: Simd, T: Solver>(
    simd: S,
    solver: &mut T,
    dictionary: &Dictionary,
    first: &Signal<'_>,
    cancel: &Cancel,
    observer: &mut impl Observer,
) -> Result<()> {
    linalg::outlined(
        simd,
        #[inline(always)]
        || {
            loop {
                for _ in 0..T::STEPS_BETWEEN_CHECKS {
                    let Some(event) = solver.step(simd) else { return Ok(()) };
                    observer.saw(event, || state_so_far(solver, dictionary, first));
                }
                cancel.check()?;
            }
        },
    )
}

#[inline(always)]
fn standardize<'a, S: Simd>(
    simd: S,
    samples: &'a [f32],
    [as_given, guess]: [&'a [f32]; 2],
    correlations: &'a mut [f32],
) -> Result<Signal<'a>> {
    let energy = linalg::energy(simd, samples);
    crate::error::require!(energy < 1e76, "a signal holds NaN, an infinity, or values too near 3e38");
    // A power of two, so that scaling rounds nothing.
    let doublings = if energy == 0.0 { 0 } else { ((energy.to_bits() >> 52) as i32 - 1023) >> 1 };
    let scale = f32::from_bits(((127 - doublings.clamp(-126, 126)) as u32) << 23);
    for at in 0..linalg::vector_count::<S>(correlations.len()) {
        (simd.load(&as_given[..correlations.len()], at) * simd.splat(scale)).store(correlations, at);
    }
    Ok(Signal { samples, guess, correlations, energy: (energy * f64::from(scale).powi(2)) as f32, scale })
}

#[inline(always)]
fn push_as_given(codes: &mut Codes, dictionary: &Dictionary, signal: &Signal<'_>, code: &[Entry]) {
    let (inverse_lengths, unscale) = (&*dictionary.inverse_lengths, signal.scale.recip());
    codes.push(
        code.iter().map(|&(atom, value)| (atom as usize, value * inverse_lengths[atom as usize] * unscale)),
    );
}

fn as_given(dictionary: &Dictionary, signal: &Signal<'_>, code: &[Entry]) -> Codes {
    let mut codes = Codes::empty(dictionary.atom_count());
    push_as_given(&mut codes, dictionary, signal, code);
    codes
}

fn state_so_far(solver: &impl Solver, dictionary: &Dictionary, signal: &Signal<'_>) -> (Codes, Insight) {
    let mut code = Vec::new();
    solver.code(0, &mut code);
    (as_given(dictionary, signal, &code), solver.insight())
}

/// The largest pull on any atom at z = 0, for an L1 method.
#[inline(always)]
fn largest_useful_lambda(coder: &Coder<'_>, signal: &Signal<'_>) -> f32 {
    if !coder.method.is_l1() {
        return 0.0;
    }
    let guesses = signal.guess.iter().copied().chain(std::iter::repeat(0.0));
    let pulls = signal.correlations.iter().zip(&*coder.dictionary.lengths).zip(guesses);
    let pulls =
        pulls.map(|((correlation, length), guess)| correlation * length / signal.scale + coder.alpha * guess);
    pulls.fold(
        0.0,
        |largest, pull| if coder.signs.pull(pull) > largest { coder.signs.pull(pull) } else { largest },
    )
}

/// ‖x − Dz‖² − ‖x‖², in the signal's own units.
#[inline(always)]
fn error_added(dictionary: &Dictionary, signal: &Signal<'_>, code: &[Entry]) -> f64 {
    let mut added = 0.0;
    for &(atom, value) in code {
        let cosines = dictionary.gram.row(atom as usize);
        let rebuilt: f32 = code.iter().map(|&(other, weight)| cosines[other as usize] * weight).sum();
        added += value * (rebuilt - 2.0 * signal.correlations[atom as usize]);
    }
    f64::from(added) / f64::from(signal.scale).powi(2)
}
