//! The objective and the optimality of codes. They are computed from the codes alone, in the same way for every
//! coder.

use ndarray::{ArrayView2, s};
use pulp::Simd;

use super::coder::BLOCK;
use super::products::Products;
use super::{Coder, TOLERANCE};
use crate::dictionary::{Code, Codes};
use crate::error::ensure;
use crate::linalg::{self, Buffer, Lanes, Start, vector_count, vectorized};
use crate::{Error, Result};

/// How far codes are from optimal. For the L1 methods these are the KKT violations. For the fixed-k methods they
/// are the magnitudes of the gradient of ½‖x − Dz‖² on the support.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[doc(alias = "KKT")]
pub struct Violations {
    /// The largest violation over all signals and atoms.
    pub largest: f32,
    /// How many violations are above the tolerance, over all signals and atoms.
    pub count: usize,
}

/// The terms of the objective, each summed over the signals. Divide by `signals` for means.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Score {
    /// How many signals were scored.
    pub signals: usize,
    /// The non-zeros in their codes.
    pub nonzeros: usize,
    /// ‖x − Dz‖².
    pub squared_error: f64,
    /// λ‖z‖₁, for the L1 methods.
    pub penalty: f64,
    /// ½α‖z − f(x)‖², for FASE.
    pub encoder_term: f64,
    /// How far the codes are from optimal. It is zero unless optimality was scored.
    pub violations: Violations,
}

impl Score {
    /// The mean of a sum over the signals.
    pub fn mean(&self, sum: f64) -> f64 {
        sum / self.signals.max(1) as f64
    }

    /// The mean of ‖x − Dz‖².
    pub fn mse(&self) -> f64 {
        self.mean(self.squared_error)
    }

    /// The mean of ½‖x − Dz‖² and the method's other terms.
    pub fn objective(&self) -> f64 {
        self.mean(0.5 * self.squared_error + self.penalty + self.encoder_term)
    }

    /// The mean number of non-zeros in a code.
    pub fn mean_nonzeros(&self) -> f64 {
        self.mean(self.nonzeros as f64)
    }

    /// Adds the score of more signals.
    pub fn add(&mut self, more: &Self) {
        self.signals += more.signals;
        self.nonzeros += more.nonzeros;
        self.squared_error += more.squared_error;
        self.penalty += more.penalty;
        self.encoder_term += more.encoder_term;
        self.violations.largest = self.violations.largest.max(more.violations.largest);
        self.violations.count += more.violations.count;
    }
}

impl Coder<'_> {
    /// The objective of `codes` for `signals`, without the violations, which cost more.
    pub fn score(&self, signals: ArrayView2<'_, f32>, codes: &Codes) -> Result<Score> {
        self.score_all(signals, codes, false)
    }

    /// Like [`score`](Self::score), but also computes the violations.
    pub fn score_optimality(&self, signals: ArrayView2<'_, f32>, codes: &Codes) -> Result<Score> {
        self.score_all(signals, codes, true)
    }

    /// The KKT violations before SMO: at the encoder's guess for FASE, and otherwise at zero.
    pub fn violations_at_start(&self, signals: ArrayView2<'_, f32>) -> Result<Violations> {
        self.dictionary.check_length(signals.ncols())?;
        let mut codes = Codes::empty(self.dictionary.atom_count());
        match self.encoder {
            Some(encoder) => encoder
                .guess(signals)
                .rows()
                .into_iter()
                .for_each(|guess| codes.push(guess.iter().copied().enumerate())),
            None => (0..signals.nrows()).for_each(|_| codes.push(std::iter::empty())),
        }
        Ok(self.score_optimality(signals, &codes)?.violations)
    }

    /// Fails unless `codes` have a row for each of `signals`, and both fit the dictionary.
    pub(super) fn check_codes(&self, signals: ArrayView2<'_, f32>, codes: &Codes) -> Result<()> {
        self.dictionary.check_length(signals.ncols())?;
        ensure!(
            codes.shape() == (signals.nrows(), self.dictionary.atom_count()),
            Error::Shape("the codes do not belong to these signals and this dictionary".into())
        );
        Ok(())
    }

    fn score_all(&self, signals: ArrayView2<'_, f32>, codes: &Codes, optimality: bool) -> Result<Score> {
        self.check_codes(signals, codes)?;
        let signals = signals.as_standard_layout();
        let block = linalg::block_length(signals.nrows(), BLOCK);
        let blocks = linalg::map_blocks(
            signals.nrows(),
            block,
            || (Scorer::new(self, optimality), Products::new(self, block)),
            |(scorer, products), rows| {
                let signals = signals.slice(s![rows.clone(), ..]);
                products.guess(self, signals);
                if optimality {
                    products.correlate(self, signals);
                }
                scorer.score(signals, products, codes, rows.start)
            },
        );
        let mut total = Score::default();
        blocks.iter().for_each(|block| total.add(block));
        Ok(total)
    }
}

/// One thread's scratch memory for scoring.
pub(super) struct Scorer<'a> {
    coder: &'a Coder<'a>,
    /// Whether violations are computed.
    optimality: bool,
    tolerance: f32,
    residual: Buffer,
    /// f − z, the encoder's guess less the code. It stays zero if there is no encoder.
    guess_error: Buffer,
    /// Dᵀr + α(f − z), the negative gradient of the smooth terms of the objective.
    negative_gradient: Buffer,
}

impl<'a> Scorer<'a> {
    pub fn new(coder: &'a Coder<'a>, optimality: bool) -> Self {
        let (count, length) = coder.dictionary.atoms().dim();
        let tolerance = coder.settings.get(&TOLERANCE);
        Self {
            coder,
            optimality,
            tolerance,
            residual: Buffer::zeros(length),
            guess_error: Buffer::zeros(count),
            negative_gradient: Buffer::zeros(count),
        }
    }

    /// Scores a block of contiguous `signals`, whose codes begin at row `first`.
    pub fn score(
        &mut self,
        signals: ArrayView2<'_, f32>,
        products: &Products,
        codes: &Codes,
        first: usize,
    ) -> Score {
        vectorized!(|simd| self.run(simd, signals, products, codes, first))
    }

    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        signals: ArrayView2<'_, f32>,
        products: &Products,
        codes: &Codes,
        first: usize,
    ) -> Score {
        let dictionary = self.coder.dictionary;
        let (count, length) = dictionary.atoms().dim();
        let mut score = Score { signals: signals.nrows(), ..Score::default() };
        for (index, samples) in signals.to_slice().expect("stored by rows").chunks_exact(length).enumerate() {
            let code = codes.row(first + index);
            let residual = &mut *self.residual;
            let [correlations, guess] = products.of(index);
            residual[..length].copy_from_slice(samples);
            dictionary.add_up(simd, residual, Start::Output, -1.0, code);
            score.squared_error += linalg::energy(simd, residual);
            score.nonzeros += code.values.len();
            if let Some(lambda) = self.coder.lambda() {
                score.penalty +=
                    f64::from(lambda) * f64::from(code.values.iter().map(|value| value.abs()).sum::<f32>());
            }
            if self.coder.encoder.is_some() {
                self.guess_error[..count].copy_from_slice(guess);
                code.entries().for_each(|(atom, value)| self.guess_error[atom] -= value);
                score.encoder_term +=
                    0.5 * f64::from(self.coder.alpha) * linalg::energy(simd, &self.guess_error);
            }
            if self.optimality {
                self.add_violations(simd, correlations, code, &mut score.violations);
            }
        }
        score
    }

    #[inline(always)]
    fn add_violations<S: Simd>(
        &mut self,
        simd: S,
        correlations: &[f32],
        code: Code<'_>,
        total: &mut Violations,
    ) {
        let dictionary = self.coder.dictionary;
        let signs = self.coder.signs;
        let lengths = &*dictionary.lengths;
        let negative_gradient = &mut *self.negative_gradient;
        let terms = code.entries().map(|(atom, value)| (dictionary.gram.row(atom), -value * lengths[atom]));
        linalg::combine(simd, negative_gradient, Start::From(correlations), terms);
        let mut largest_correlation = simd.splat(0.0);
        for at in 0..vector_count::<S>(negative_gradient.len()) {
            let length = simd.load(lengths, at);
            largest_correlation = largest_correlation.max(simd.load(correlations, at).abs() * length);
            simd.load(&self.guess_error, at)
                .mul_add(simd.splat(self.coder.alpha), simd.load(negative_gradient, at) * length)
                .store(negative_gradient, at);
        }
        // The tolerance is widened a little, since SMO stops right at it and rounds differently.
        let allowed = (self.tolerance + 1e-5) * largest_correlation.largest();
        let lambda = self.coder.lambda().unwrap_or(0.0);
        for (atom, value) in code.entries() {
            let violation = (negative_gradient[atom] - lambda.copysign(value)).abs();
            total.largest = total.largest.max(violation);
            total.count += usize::from(violation > allowed);
            negative_gradient[atom] = 0.0;
        }
        if self.coder.method.is_l1() {
            let mut largest = simd.splat(0.0);
            let mut tally = simd.splat(0.0);
            for at in 0..vector_count::<S>(negative_gradient.len()) {
                let violation = (simd.load(negative_gradient, at) & signs.mask(simd)) - simd.splat(lambda);
                largest = largest.max(violation);
                tally = tally.add_bits(violation.above(simd.splat(allowed)));
            }
            total.largest = total.largest.max(largest.largest());
            // A true comparison is −1 as an integer, so the tally is the negative of the count.
            total.count += tally.sum_bits().wrapping_neg() as usize;
        }
    }
}
