//! Reconstructing an image by averaging the reconstructions of its overlapping patches.

use ndarray::{Array3, Axis, Zip};

use super::passes::Passes;
use super::patch_coder::PatchCoder;
use super::residual::put_back_detail;
use crate::coding::Diagnostics;
use crate::data::{Cells, Image, PatchShape};
use crate::{Cancel, Result, linalg, memory};

/// A reconstruction in progress.
pub(super) struct Rebuild {
    pub coder: PatchCoder,
    /// For each pixel, the total weight of the patches that have covered it.
    weights: Array3<f32>,
    /// For each sample, the weighted sum of the patches that have covered it.
    sums: Array3<f32>,
    /// The same for the patches after a refit, if that result is wanted too.
    refitted_sums: Option<Array3<f32>>,
    /// For the first pixel of each of the `cells`, the weighted sum of the non-zeros of the patches that have covered
    /// it.
    nonzero_sums: Array3<f32>,
    cells: Cells,
    pub passes: Passes,
    /// The patches that have been coded, and the non-zeros in all their codes.
    coded: [usize; 2],
    pub diagnostics: Diagnostics,
}

impl Rebuild {
    /// The bytes that a reconstruction holds for each pixel of an image with this many `channels`.
    pub const fn bytes_per_pixel(channels: usize, also_refits: bool) -> usize {
        size_of::<f32>() * (channels * (1 + also_refits as usize) + 1)
    }

    /// If `wants_refit` and the coder shrinks, the image that a refit would give is built up beside its own.
    pub fn new(coder: PatchCoder, wants_refit: bool) -> Result<Self> {
        let also_refits = wants_refit && coder.shrinks();
        let image = &coder.problem.observed;
        // Besides the sums, memory must hold the image itself and its copy in the output file.
        let bytes = Self::bytes_per_pixel(image.channels(), also_refits) + 5 * image.channels();
        memory::check(
            bytes * image.height() * image.width() + Cells::MOST_BYTES,
            format_args!("rebuilding an image of {}×{}", image.width(), image.height()),
            "crop it or scale it down",
        )?;
        let cells = Cells::of(image);
        Ok(Self {
            weights: Array3::zeros((image.height(), image.width(), 1)),
            sums: Array3::zeros(image.samples().dim()),
            refitted_sums: also_refits.then(|| Array3::zeros(image.samples().dim())),
            nonzero_sums: cells.zeros(),
            cells,
            passes: Passes::new(coder.grid()?, coder.shape, coder.stride()),
            coded: [0; 2],
            diagnostics: Diagnostics::default(),
            coder,
        })
    }

    /// Codes the next patches. On failure nothing changes.
    pub fn step(&mut self, cancel: &Cancel) -> Result<()> {
        let shape = self.coder.cut_shape();
        let positions: Vec<_> =
            self.passes.next().filter(|&position| self.coder.is_needed(position)).collect();
        let patches = self.coder.code(&positions, self.refitted_sums.is_some(), cancel)?;
        let weighted_nonzeros =
            patches.nonzeros.iter().zip(&patches.weights).map(|(nonzeros, weight)| nonzeros * weight);
        rayon::join(
            || {
                let refitted = self.refitted_sums.as_mut().zip(patches.refitted.as_ref());
                for (sums, samples) in [(&mut self.sums, &patches.samples)].into_iter().chain(refitted) {
                    shape.add_onto(sums, samples.view(), &patches.weights, &positions);
                }
            },
            || {
                Cells::pixels(&self.coder.problem.observed).add(
                    &mut self.weights,
                    shape,
                    patches.weights.iter().copied(),
                    &positions,
                );
                self.cells.add(&mut self.nonzero_sums, shape, weighted_nonzeros, &positions);
            },
        );
        self.coded = [self.coded[0] + positions.len(), self.coded[1] + patches.codes.nonzeros()];
        self.diagnostics.add(&patches.diagnostics);
        self.passes.advance();
        Ok(())
    }

    /// The mean number of non-zeros in all the codes of a patch together.
    pub fn mean_nonzeros(&self) -> f64 {
        self.coded[1] as f64 / self.coded[0].max(1) as f64
    }

    /// The mean non-zeros of the patches that cover each cell.
    pub fn nonzero_map(&self) -> Result<Image> {
        let weights = self.cells.first_pixels(self.weights.view());
        Ok(Image::new(&self.nonzero_sums / &weights.mapv(|weight| weight.max(f32::MIN_POSITIVE)))?)
    }

    /// The weighted mean of the patches coded so far, clipped to the image's range.
    pub fn image(&self) -> Result<Image> {
        self.averaged(self.sums.clone())
    }

    /// The image that a refit would give, if it is being built.
    pub fn refitted_image(&self) -> Result<Option<Image>> {
        self.refitted_sums.clone().map(|sums| self.averaged(sums)).transpose()
    }

    /// Like [`refitted_image`](Self::refitted_image), but it reuses the memory of the sums.
    pub fn take_refitted_image(&mut self) -> Result<Option<Image>> {
        self.refitted_sums.take().map(|sums| self.averaged(sums)).transpose()
    }

    /// Like [`image`](Self::image), but it reuses the memory of the sums.
    pub fn into_image(mut self) -> Result<Image> {
        let sums = std::mem::take(&mut self.sums);
        self.averaged(sums)
    }

    fn averaged(&self, mut sums: Array3<f32>) -> Result<Image> {
        let problem = &self.coder.problem;
        let PatchShape { height, width, .. } = self.coder.shape;
        let conditioning = problem.conditioning;
        let [black, white] = problem.range;
        let channels = sums.dim().2;
        // As in K-SVD denoising (Elad and Aharon 2006), the noisy image joins the average with a weight of 30/σ against
        // 1 for each patch, where σ is on a scale of 0 to 255.
        let observed_weight =
            problem.noise_of_255().map_or(0.0, |noise| 30.0 / (30.0 + (height * width) as f32 * noise));
        let weights = self.weights.as_slice().expect("stored by rows");
        let pixels =
            sums.view_mut().into_shape_with_order((weights.len(), channels)).expect("stored by rows");
        linalg::map_row_blocks(pixels, 1 << 14, |some, mut sums| {
            let mut seen = problem.observed.flat()[some.start * channels..some.end * channels].to_vec();
            conditioning.apply(&mut seen, channels);
            let pixels = sums.as_slice_mut().expect("stored by rows").chunks_exact_mut(channels);
            for ((sums, seen), weight) in pixels.zip(seen.chunks_exact(channels)).zip(&weights[some]) {
                for (sum, seen) in sums.iter_mut().zip(seen) {
                    let coded = *sum / weight.max(f32::MIN_POSITIVE);
                    *sum = conditioning.undo(coded + observed_weight * (seen - coded));
                }
            }
        });
        let observed = problem.observed.samples();
        let is_outlier = |sample| conditioning.extent.is_outlier(sample);
        if problem.has_white_noise && height > 1 {
            for (result, seen) in sums.axis_iter_mut(Axis(2)).zip(observed.axis_iter(Axis(2))) {
                let residual = Zip::from(&result)
                    .and(seen)
                    .map_collect(|result, &seen| if is_outlier(seen) { 0.0 } else { seen - result });
                put_back_detail(result, residual);
            }
        }
        Zip::from(&mut sums).and(observed).for_each(|sample, &seen| {
            *sample = if is_outlier(seen) { seen } else { sample.clamp(black, white) };
        });
        if let Some(mask) = &problem.mask {
            mask.restore_known(&mut sums, &problem.observed);
        }
        Ok(Image::new(sums)?)
    }
}
