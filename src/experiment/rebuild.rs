//! Rebuilding a picture from the codes of its patches, coarse first. The first pass covers every
//! pixel with as few patches as can; later passes add the shifts in between, so no work is redone.

use std::time::Instant;

use ndarray::{Array2, Array3, Axis, Zip};

use crate::coding::{Coder, Remarks};
use crate::data::{PatchShape, Picture, Position};
use crate::learning::Model;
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
    shape: PatchShape,
    /// What is coded: the picture, or each of its channels if the atoms are grey.
    planes: Vec<Picture>,
    channels: usize,
    sums: Vec<Array3<f32>>,
    /// How many patches have covered each pixel.
    cover: Array3<f32>,
    passes: Vec<Pass>,
    pass: usize,
    done_in_pass: usize,
    pub nonzeros: usize,
    pub remarks: Remarks,
    pub seconds: f64,
}

impl Rebuild {
    pub fn new(picture: &Picture, model: &Model, stride: usize) -> Result<Self> {
        let shape = model.patch_shape(picture)?;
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
        let planes = if shape.channels < picture.channels() {
            picture.split_channels()
        } else {
            vec![picture.with_channels(shape.channels).into_owned()]
        };
        Ok(Self {
            shape,
            channels: picture.channels(),
            sums: planes.iter().map(|plane| Array3::zeros(plane.samples().dim())).collect(),
            cover: Array3::zeros((picture.height(), picture.width(), 1)),
            planes,
            passes: passes.filter(|pass| pass.len() > 0).collect(),
            pass: 0,
            done_in_pass: 0,
            nonzeros: 0,
            remarks: Remarks::default(),
            seconds: 0.0,
        })
    }

    /// Whether every pixel has been covered.
    pub fn is_whole(&self) -> bool {
        self.pass > 0
    }

    pub fn share_done(&self) -> f64 {
        let patches = |passes: &[Pass]| passes.iter().map(Pass::len).sum::<usize>();
        (patches(&self.passes[..self.pass]) + self.done_in_pass) as f64 / patches(&self.passes) as f64
    }

    /// About `wanted` prepared patches from all over the picture.
    pub fn sample(&self, model: &Model, wanted: usize) -> Array2<f32> {
        let (pass, each) = (&self.passes[0], wanted.div_ceil(self.planes.len()));
        // Steps of the golden ratio spread evenly, and never fall into one column.
        let spread = (0..each.min(pass.len())).map(|index| match pass.len() {
            count if count <= each => index,
            count => ((index as f64 * 0.618_033_988_749_895).fract() * count as f64) as usize,
        });
        let positions: Vec<_> = spread.map(|index| pass.position(index)).collect();
        let mut patches = Array2::zeros((0, self.shape.length()));
        for plane in &self.planes {
            patches.append(Axis(0), self.shape.cut(plane, &positions).view()).expect("patches of one length");
        }
        model.preparation.apply(&mut patches);
        patches
    }

    /// Codes the next patches. On failure nothing changes.
    pub fn step(&mut self, model: &Model, coder: &Coder<'_>, cancel: &Cancel) -> Result<()> {
        let Some(pass) = self.passes.get(self.pass) else { return Ok(()) };
        let (started, end) = (Instant::now(), pass.len().min(self.done_in_pass + PATCHES_A_STEP));
        let positions: Vec<_> = (self.done_in_pass..end).map(|index| pass.position(index)).collect();
        let rebuild_plane = |plane| {
            let mut patches = self.shape.cut(plane, &positions);
            let removed = model.preparation.apply(&mut patches);
            let coded = coder.encode_until(patches.view(), cancel)?;
            let mut rebuilt = model.dictionary.rebuild(&coded.codes);
            model.preparation.undo(&mut rebuilt, &removed);
            Ok((rebuilt, coded))
        };
        let planes = self.planes.iter().map(rebuild_plane).collect::<Result<Vec<_>>>()?;
        for ((rebuilt, coded), sums) in planes.iter().zip(&mut self.sums) {
            self.shape.add_onto(sums, rebuilt.view(), &positions);
            self.nonzeros += coded.codes.nonzeros();
            self.remarks.add(&coded.remarks);
        }
        self.shape.add_levels_onto(&mut self.cover, std::iter::repeat(1.0), &positions);
        (self.pass, self.done_in_pass) =
            if end == pass.len() { (self.pass + 1, 0) } else { (self.pass, end) };
        self.seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// The mean of the patches so far, clipped to `range`.
    pub fn picture(&self, [black, white]: [f32; 2]) -> Result<Picture> {
        let (height, width, _) = self.cover.dim();
        let mut samples = Array3::zeros((height, width, self.planes.len() * self.shape.channels));
        for (part, sums) in samples.axis_chunks_iter_mut(Axis(2), self.shape.channels).zip(&self.sums) {
            Zip::from(part).and(sums).and_broadcast(&self.cover).for_each(|sample, sum, cover| {
                *sample = (sum / cover.max(1.0)).clamp(black, white);
            });
        }
        let picture = Picture::new(samples)?;
        Ok(if picture.channels() == self.channels {
            picture
        } else {
            picture.with_channels(self.channels).into_owned()
        })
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
