//! Atoms or patches as small pictures, packed into one.

use ndarray::ArrayView1;

use crate::data::PatchShape;
use crate::files::to_byte;

/// The smallest texture limit among graphics drivers.
const LONGEST_SIDE: usize = 2048;

/// A grid of square tiles, row by row. Each has zero at mid-grey and its own contrast.
#[derive(Debug, Clone)]
pub struct Tiles {
    /// Tiles across, and down.
    pub columns: usize,
    /// Pixels across a tile: the patch's side, unless that would make the grid too large.
    pub side: usize,
    /// Red, green and blue for each pixel of the grid.
    pub pixels: Vec<u8>,
}

impl Tiles {
    /// `None` if the signals are not square patches, and so are better drawn as curves.
    pub fn of(signals: &[ArrayView1<'_, f32>], shape: Option<PatchShape>) -> Option<Self> {
        let shape = shape.or(PatchShape::square(signals.first()?.len())).filter(|shape| shape.height > 2)?;
        let columns = (signals.len() as f32).sqrt().ceil().max(1.0) as usize;
        let side = shape.width.min(LONGEST_SIDE / columns);
        let mut pixels = vec![0; 3 * (columns * side).pow(2)];
        for (index, signal) in signals.iter().enumerate() {
            let peak = signal.fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()));
            for row in 0..side {
                let first = ((index / columns * side + row) * columns + index % columns) * side;
                for (column, pixel) in
                    pixels[3 * first..][..3 * side].as_chunks_mut::<3>().0.iter_mut().enumerate()
                {
                    let at = (row * shape.height / side * shape.width + column * shape.width / side)
                        * shape.channels;
                    *pixel = std::array::from_fn(|part| {
                        to_byte(signal[at + part.min(shape.channels - 1)], [-peak, peak])
                    });
                }
            }
        }
        Some(Self { columns, side, pixels })
    }
}
