//! Rebuilding a picture from the codes of its patches, coarse first. The first pass covers every
//! pixel with as few patches as can; later passes add the shifts in between, so no work is redone.

use ndarray::{Array3, Axis, Zip};

use super::patch_coder::PatchCoder;
use crate::coding::Remarks;
use crate::data::{Picture, Position, STRIDE};
use crate::{Cancel, Result};

const PATCHES_A_STEP: usize = 16_384;

/// Every combination of these rows and columns.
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

pub(super) struct Rebuild {
    pub coder: PatchCoder,
    /// For each pixel, over the patches that have covered it: their weights, and the weighted sums
    /// of each plane and of their non-zeros.
    weights: Array3<f32>,
    sums: Vec<Array3<f32>>,
    nonzero_sums: Array3<f32>,
    passes: Vec<Pass>,
    pub passes_done: usize,
    done_in_pass: usize,
    nonzeros: f64,
    pub remarks: Remarks,
}

impl Rebuild {
    pub fn new(coder: PatchCoder) -> Result<Self> {
        let (shape, picture, stride) = (coder.shape, &coder.problem.observed, coder.settings.get(&STRIDE));
        let [rows, columns] = shape.grid(picture, stride)?;
        let (rows, columns) =
            (interleaved(&rows, shape.height / stride), interleaved(&columns, shape.width / stride));
        let mut order: Vec<_> =
            (0..rows.len()).flat_map(|row| (0..columns.len()).map(move |column| (row, column))).collect();
        // Diagonal shifts first, since they hide the seams in both directions.
        order.sort_by_key(|&(row, column)| (row.max(column).checked_ilog2(), row ^ column, row));
        let passes = order
            .into_iter()
            .map(|(row, column)| Pass { rows: rows[row].clone(), columns: columns[column].clone() });
        let zeros = |channels| Array3::zeros((picture.height(), picture.width(), channels));
        Ok(Self {
            weights: zeros(1),
            sums: coder.problem.planes(shape.channels).iter().map(|_| zeros(shape.channels)).collect(),
            nonzero_sums: zeros(1),
            passes: passes.filter(|pass| pass.len() > 0).collect(),
            passes_done: 0,
            done_in_pass: 0,
            nonzeros: 0.0,
            remarks: Remarks::default(),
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
        let (shape, end) = (self.coder.shape, pass.len().min(self.done_in_pass + PATCHES_A_STEP));
        let positions = (self.done_in_pass..end).map(|index| pass.position(index));
        let positions: Vec<_> = positions.filter(|&position| self.coder.is_needed(position)).collect();
        let patches = self.coder.code(&positions, cancel)?;
        let weighted_nonzeros =
            patches.nonzeros.iter().zip(&patches.weights).map(|(nonzeros, weight)| nonzeros * weight);
        let add_planes = || {
            for (plane, sums) in patches.planes.iter().zip(&mut self.sums) {
                shape.add_onto(sums, plane.view(), &patches.weights, &positions);
            }
        };
        rayon::join(add_planes, || {
            shape.add_levels_onto(&mut self.weights, patches.weights.iter().copied(), &positions);
            shape.add_levels_onto(&mut self.nonzero_sums, weighted_nonzeros, &positions);
        });
        self.nonzeros +=
            patches.nonzeros.iter().copied().map(f64::from).sum::<f64>() * patches.planes.len() as f64;
        self.remarks.add(&patches.remarks);
        (self.passes_done, self.done_in_pass) =
            if end == pass.len() { (self.passes_done + 1, 0) } else { (self.passes_done, end) };
        Ok(())
    }

    pub fn mean_nonzeros(&self) -> f64 {
        self.nonzeros / self.remarks.signals.max(1) as f64
    }

    /// For each pixel, the mean non-zeros of the patches that cover it.
    pub fn nonzero_map(&self) -> Result<Picture> {
        Picture::new(
            Zip::from(&self.nonzero_sums)
                .and(&self.weights)
                .map_collect(|sum, weight| sum / weight.max(f32::MIN_POSITIVE)),
        )
    }

    /// The weighted mean of the patches so far, clipped.
    pub fn picture(&self) -> Result<Picture> {
        let (problem, shape, (height, width, _)) =
            (&self.coder.problem, self.coder.shape, self.weights.dim());
        let [black, white] = problem.range;
        // K-SVD's share for the noisy picture itself: 30/σ against one for each patch, with white at 255.
        let trust = problem.sigma.map_or(0.0, |sigma| {
            30.0 / (30.0 + (shape.height * shape.width) as f32 * 255.0 * sigma / problem.peak())
        });
        let channels = self.sums.len() * shape.channels;
        let mut samples = Array3::zeros((height, width, channels));
        let weights = self.weights.as_slice().expect("stored by rows");
        for (index, (sums, plane)) in self.sums.iter().zip(problem.planes(shape.channels)).enumerate() {
            let out =
                samples.as_slice_mut().expect("stored by rows")[index..].iter_mut().step_by(self.sums.len());
            let sums = sums.as_slice().expect("stored by rows").iter().zip(plane.flat());
            for (at, (sample, (sum, seen))) in out.zip(sums).enumerate() {
                let coded =
                    sum / weights[if shape.channels == 1 { at } else { at / 3 }].max(f32::MIN_POSITIVE);
                *sample = (coded + trust * (seen - coded)).clamp(black, white);
            }
        }
        if shape.channels > problem.observed.channels() {
            samples = samples.mean_axis(Axis(2)).expect("three channels").insert_axis(Axis(2));
        }
        if let Some(mask) = &problem.mask {
            mask.restore_known(&mut samples, &problem.observed);
        }
        Picture::new(samples)
    }
}

/// Deals `starts` into `period` lists. The first alone covers the picture, and each later one
/// falls as far from those before it as it can.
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
