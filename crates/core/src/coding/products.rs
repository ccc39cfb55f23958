//! The matrix products that coding and scoring both begin with, for one block of signals.

use ndarray::{ArrayView2, ArrayViewMut2};

use super::Coder;
use crate::linalg::Rows;

pub struct Products {
    /// Each signal's correlations with the unit atoms, in a row of its own.
    correlations: Rows,
    /// The encoder's guess for each signal, one after another.
    guesses: Vec<f32>,
    /// The number of atoms for FASE, and otherwise zero.
    guess_length: usize,
}

impl Products {
    pub fn new(coder: &Coder<'_>, block: usize) -> Self {
        let count = coder.dictionary.atom_count();
        let guess_length = if coder.encoder.is_some() { count } else { 0 };
        Self {
            correlations: Rows::zeros(block, count),
            guesses: vec![0.0; block * guess_length],
            guess_length,
        }
    }

    /// Computes the correlations of `signals`, which must be contiguous.
    pub fn correlate(&mut self, coder: &Coder<'_>, signals: ArrayView2<'_, f32>) {
        let samples = signals.to_slice().expect("stored by rows");
        coder.dictionary.panels.multiply(samples, signals.ncols(), &mut self.correlations.numbers);
    }

    /// Computes the encoder's guesses for `signals`, which must be contiguous. It does nothing if there is no
    /// encoder.
    pub fn guess(&mut self, coder: &Coder<'_>, signals: ArrayView2<'_, f32>) {
        if let Some(encoder) = coder.encoder {
            let guesses = ArrayViewMut2::from_shape((signals.nrows(), self.guess_length), &mut self.guesses);
            encoder.guess_into(signals, guesses.expect("no more than a block"));
        }
    }

    /// One signal's correlations with the unit atoms, and the encoder's guess for it.
    #[inline(always)]
    pub fn of(&self, signal: usize) -> [&[f32]; 2] {
        [self.correlations.row(signal), &self.guesses[signal * self.guess_length..][..self.guess_length]]
    }
}
