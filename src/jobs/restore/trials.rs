//! Trying a coder on a sample of an image's patches: to match its λ to k, and for its curve of error against sparsity.

use ndarray::{Array2, s};

use super::patch_coder::PatchCoder;
use crate::coding::{Coder, K, LAMBDA, MAX_ERROR, METHOD, Method};
use crate::data::{self, Image, Position};
use crate::jobs::tune::lambda_for;
use crate::{Cancel, Result, learning};

impl PatchCoder {
    /// Positions from all over the image that give about `count` signals, or fewer if few patches need coding. Patches
    /// that are flat or hold an outlier would bias the choice of λ, so they are used only if there are no others.
    pub fn sample_positions(&self, count: usize) -> Vec<Position> {
        let last = [
            self.problem.observed.height() - self.shape.height,
            self.problem.observed.width() - self.shape.width,
        ];
        // Multiples of these two irrational numbers form a low-discrepancy sequence, which covers a square more evenly
        // than random points do.
        let place = |index: usize, axis: usize| {
            ((index as f64 * [0.754_877_666, 0.569_840_291][axis]).fract() * (last[axis] + 1) as f64) as usize
        };
        let positions = (0..100 * count).map(|index| [place(index, 0), place(index, 1)]);
        let needed = positions.filter(|&position| self.is_needed(position));
        let wanted = count / self.planes();
        let detailed: Vec<_> =
            needed.clone().filter(|&position| self.is_typical(position)).take(wanted).collect();
        if detailed.is_empty() { needed.take(wanted).collect() } else { detailed }
    }

    /// Whether the patch at this position is not flat and holds no outlier.
    fn is_typical(&self, [top, left]: Position) -> bool {
        let samples = self.problem.observed.samples();
        let patch = samples.slice(s![top..top + self.shape.height, left..left + self.shape.width, ..]);
        patch.rows().into_iter().any(|pixel| pixel != patch.slice(s![0, 0, ..]))
            && !patch.iter().any(|&sample| self.problem.conditioning.extent.is_outlier(sample))
    }

    /// A copy of this coder with the λ that gives the patches at `positions` a mean of k non-zeros, to within 1% if
    /// possible.
    pub fn matched_to_k(&self, positions: &[Position], cancel: &Cancel) -> Result<Self> {
        // OMP is asked for k because an L1 coder does not report one.
        let omp = Method::Omp.chosen_in(&self.settings.only(&[&K.spec]));
        let k = learning::coder(&self.model, &omp, || Ok(1.0))?.k().unwrap_or(1) as f32;
        let mut patches = self.cut(positions);
        self.model.preprocessing.apply(&mut patches);
        let with_lambda = |lambda: f32| -> Result<Self> {
            Ok(Self { settings: self.settings.clone().with(&LAMBDA, lambda)?, ..self.clone() })
        };
        let nonzeros = |lambda| {
            let codes = with_lambda(lambda)?.code(positions, false, cancel)?.codes;
            Ok(codes.nonzeros() as f32 / codes.shape().0 as f32)
        };
        with_lambda(lambda_for(k, Coder::auto_lambda(data::root_mean_square(patches.view())), nonzeros)?)
    }

    /// One point of the curve of error against sparsity: the mean non-zeros of a patch and the mean squared error of a
    /// sample, for some patches that are coded with `k` atoms and not averaged. If the coder shrinks, a second point
    /// has the error after a refit. In inpainting, only the missing pixels are scored.
    pub fn trial(&self, k: usize, truth: &Image, cancel: &Cancel) -> Result<Vec<[f64; 2]>> {
        let mut coder = self.clone();
        let positions = self.sample_positions(if self.problem.mask.is_some() { 192 } else { 768 });
        if positions.is_empty() {
            return Ok(Vec::new());
        }
        coder.settings.reset(&MAX_ERROR.spec);
        coder.settings = coder.settings.with(&K, k)?;
        if coder.settings.get(&METHOD).is_l1() {
            coder = coder.matched_to_k(&positions, cancel)?;
        }
        let patches = coder.code(&positions, coder.shrinks(), cancel)?;
        let true_patches = self.cut_shape().cut(truth, &positions);
        let conditioning = self.problem.conditioning;
        let is_scored = |&((row, at), &sample): &((usize, usize), &f32)| {
            self.is_unknown(positions[row], at / truth.channels()) && !conditioning.extent.is_outlier(sample)
        };
        let nonzeros = patches.codes.nonzeros() as f64 / positions.len() as f64;
        let point = |samples: &Array2<f32>| {
            let error = |(at, truth): ((usize, usize), &f32)| {
                f64::from(conditioning.undo(samples[at]) - truth).powi(2)
            };
            let errors: Vec<f64> = true_patches.indexed_iter().filter(is_scored).map(error).collect();
            [nonzeros, errors.iter().sum::<f64>() / errors.len().max(1) as f64]
        };
        Ok([&patches.samples].into_iter().chain(&patches.refitted).map(point).collect())
    }
}
