//! Reconstructing an image by averaging the reconstructions of its overlapping patches.
//!
//! The first pass covers every pixel with as few patches as possible, which gives a coarse result quickly. Later passes
//! add the shifts in between, so no patch is coded twice.

use ndarray::{Array3, Axis, Zip};

use super::patch_coder::PatchCoder;
use super::residual::put_back_detail;
use crate::coding::Diagnostics;
use crate::data::{Cells, Image, PatchShape, Position, STRIDE};
use crate::{Cancel, Result, linalg, memory};

const PATCHES_PER_STEP: usize = 16_384;

/// One pass over the image. It has a patch at every combination of these rows and columns.
struct Pass {
    rows: Vec<usize>,
    columns: Vec<usize>,
}

impl Pass {
    fn len(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    fn position(&self, index: usize) -> Position {
        [self.rows[index / self.columns.len()], self.columns[index % self.columns.len()]]
    }
}

/// A reconstruction in progress.
pub(super) struct Rebuild {
    pub coder: PatchCoder,
    /// For each pixel, the total weight of the patches that have covered it.
    weights: Array3<f32>,
    /// For each sample, the weighted sum of the patches that have covered it.
    sums: Array3<f32>,
    /// For the first pixel of each of the `cells`, the weighted sum of the non-zeros of the patches that have covered
    /// it.
    nonzero_sums: Array3<f32>,
    cells: Cells,
    passes: Vec<Pass>,
    pub passes_done: usize,
    done_in_pass: usize,
    nonzeros: f64,
    pub diagnostics: Diagnostics,
}

impl Rebuild {
    /// The bytes that a reconstruction holds for each pixel of an image with this many `channels`.
    pub const fn bytes_per_pixel(channels: usize) -> usize {
        size_of::<f32>() * (channels + 1)
    }

    pub fn new(coder: PatchCoder) -> Result<Self> {
        let shape = coder.shape;
        let image = &coder.problem.observed;
        // Besides the sums, memory must hold the image itself and its copy in the output file.
        let bytes = Self::bytes_per_pixel(image.channels()) + 5 * image.channels();
        memory::check(
            bytes * image.height() * image.width() + Cells::MOST_BYTES,
            format_args!("rebuilding an image of {}×{}", image.width(), image.height()),
            "crop it or scale it down",
        )?;
        let stride = coder.settings.get(&STRIDE).min(widest_stride(shape));
        let [rows, columns] = shape.grid(image, stride)?;
        let (rows, columns) =
            (interleaved(&rows, shape.height / stride), interleaved(&columns, shape.width / stride));
        let mut order: Vec<_> =
            (0..rows.len()).flat_map(|row| (0..columns.len()).map(move |column| (row, column))).collect();
        // Diagonal shifts come first, because they hide the seams between patches in both directions.
        order.sort_by_key(|&(row, column)| (row.max(column).checked_ilog2(), row ^ column, row));
        let passes = order
            .into_iter()
            .map(|(row, column)| Pass { rows: rows[row].clone(), columns: columns[column].clone() });
        let cells = Cells::of(image);
        Ok(Self {
            weights: Array3::zeros((image.height(), image.width(), 1)),
            sums: Array3::zeros(image.samples().dim()),
            nonzero_sums: cells.zeros(),
            cells,
            passes: passes.filter(|pass| pass.len() > 0).collect(),
            passes_done: 0,
            done_in_pass: 0,
            nonzeros: 0.0,
            diagnostics: Diagnostics::default(),
            coder,
        })
    }

    pub fn share_done(&self) -> f64 {
        let patches = |passes: &[Pass]| passes.iter().map(Pass::len).sum::<usize>();
        (patches(&self.passes[..self.passes_done]) + self.done_in_pass) as f64 / patches(&self.passes) as f64
    }

    pub fn is_between_passes(&self) -> bool {
        self.done_in_pass == 0
    }

    /// Codes the next patches. On failure nothing changes.
    pub fn step(&mut self, cancel: &Cancel) -> Result<()> {
        let Some(pass) = self.passes.get(self.passes_done) else { return Ok(()) };
        let shape = self.coder.cut_shape();
        let end = pass.len().min(self.done_in_pass + PATCHES_PER_STEP);
        let positions = (self.done_in_pass..end).map(|index| pass.position(index));
        let positions: Vec<_> = positions.filter(|&position| self.coder.is_needed(position)).collect();
        let patches = self.coder.code(&positions, cancel)?;
        let weighted_nonzeros =
            patches.nonzeros.iter().zip(&patches.weights).map(|(nonzeros, weight)| nonzeros * weight);
        rayon::join(
            || shape.add_onto(&mut self.sums, patches.samples.view(), &patches.weights, &positions),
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
        self.nonzeros +=
            patches.nonzeros.iter().copied().map(f64::from).sum::<f64>() * self.coder.planes() as f64;
        self.diagnostics.add(&patches.diagnostics);
        if end == pass.len() {
            self.passes_done += 1;
            self.done_in_pass = 0;
        } else {
            self.done_in_pass = end;
        }
        Ok(())
    }

    pub fn mean_nonzeros(&self) -> f64 {
        self.nonzeros / self.diagnostics.signals.max(1) as f64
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

/// The greatest stride at which patches of this `shape` cover every pixel.
pub(super) fn widest_stride(shape: PatchShape) -> usize {
    if shape.height == 1 { shape.width } else { shape.width.min(shape.height) }
}

/// Deals the patch positions in `starts` into `period` lists. The first list alone covers the image, and each later one
/// is shifted as far as possible from those before it.
fn interleaved(starts: &[usize], period: usize) -> Vec<Vec<usize>> {
    let period = period.max(1);
    let mut lists = vec![Vec::new(); period];
    for (index, &start) in starts.iter().enumerate() {
        lists[if index + 1 == starts.len() { 0 } else { index % period }].push(start);
    }
    let mut order = Vec::from_iter(0..period);
    order.sort_by_key(|shift| shift.reverse_bits());
    order.into_iter().map(|shift| std::mem::take(&mut lists[shift])).collect()
}
