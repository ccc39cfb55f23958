//! Work on codes that have been found already: refitting them, and measuring how much a swap of atoms would improve them.

use ndarray::{ArrayView2, s};

use super::Coder;
use super::beam::BeamSolver;
use super::coder::BLOCK;
use super::driver::{push_as_given, standardize};
use super::finishing::{Finishing, Solution};
use super::products::Products;
use super::solver::{Entry, Signal};
use crate::dictionary::Codes;
use crate::linalg::{self, Buffer, vectorized};
use crate::{Cancel, Result};

impl Coder<'_> {
    /// Fits the coefficients of `codes` again by least squares, on the atoms that each code uses. That undoes any
    /// shrinkage, and gives what coding with `refit` would have.
    #[doc(alias = "debias")]
    pub fn refit(&self, signals: ArrayView2<'_, f32>, codes: &Codes) -> Result<Codes> {
        let empty = || Codes::empty(self.dictionary.atom_count());
        let cancel = Cancel::default();
        let blocks = self.fold_codes(
            signals,
            codes,
            || Finishing::refit(self),
            empty,
            |refit, refitted, signal, solution| {
                refit.apply(self.dictionary, signal, solution, &cancel, None)?;
                push_as_given(refitted, self.dictionary, signal, &solution.code);
                Ok(())
            },
        )?;
        let mut all = empty();
        blocks.iter().for_each(|block| all.append(block));
        Ok(all)
    }

    /// The share of the least-squares error of `codes` that would go if each swapped one atom for the best other. It is
    /// zero for codes that are optimal among those with k non-zeros, so it does for them what KKT violations do for the
    /// lasso.
    pub fn gain_from_a_swap(&self, signals: ArrayView2<'_, f32>, codes: &Codes) -> Result<f64> {
        // With a slot to spare, the fit keeps every atom's correlation up to date, which finding a swap needs.
        let slots = 1 + codes.rows().map(|code| code.values.len()).max().unwrap_or(0);
        let blocks = self.fold_codes(
            signals,
            codes,
            || BeamSolver::new(self.dictionary, slots, 1, self.signs),
            || [0.0; 2],
            |beam, sums, signal, solution| {
                for (sum, error) in sums.iter_mut().zip(beam.errors_around_a_swap(signal, &mut solution.code))
                {
                    *sum += f64::from(error) / f64::from(signal.scale).powi(2);
                }
                Ok(())
            },
        )?;
        let [before, after] = [0, 1].map(|part| blocks.iter().map(|sums| sums[part]).sum::<f64>());
        Ok(if before > after { 1.0 - after / before } else { 0.0 })
    }

    /// Gives `work` each signal and its code in standard units, on all threads. Each thread has its own `scratch`, and
    /// each block of signals adds to its own total, which begins as `start`.
    fn fold_codes<Scratch, Total: Send>(
        &self,
        signals: ArrayView2<'_, f32>,
        codes: &Codes,
        scratch: impl Fn() -> Scratch + Sync,
        start: impl Fn() -> Total + Sync,
        work: impl Fn(&mut Scratch, &mut Total, &Signal<'_>, &mut Solution) -> Result<()> + Sync,
    ) -> Result<Vec<Total>> {
        self.check_codes(signals, codes)?;
        let signals = signals.as_standard_layout();
        let block = linalg::block_length(signals.nrows(), BLOCK);
        let lengths = &*self.dictionary.lengths;
        let totals = linalg::map_blocks(
            signals.nrows(),
            block,
            || (scratch(), Products::new(self, block), Buffer::zeros(lengths.len()), Solution::default()),
            |(scratch, products, correlations, solution), rows| {
                let signals = signals.slice(s![rows.clone(), ..]);
                products.correlate(self, signals);
                let mut total = start();
                for (index, row) in rows.enumerate() {
                    let samples = linalg::row(&signals, index);
                    let correlations = &mut **correlations;
                    let signal =
                        vectorized!(|simd| standardize(simd, samples, products.of(index), correlations))?;
                    let in_standard_units = |(atom, value): (usize, f32)| -> Entry {
                        (atom as u32, value * lengths[atom] * signal.scale)
                    };
                    solution.code.clear();
                    solution.code.extend(codes.row(row).entries().map(in_standard_units));
                    work(scratch, &mut total, &signal, solution)?;
                }
                Ok(total)
            },
        );
        totals.into_iter().collect()
    }
}
