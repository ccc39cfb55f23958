//! Drawing atoms or patches as small images in a grid, or as small curves.

use ndarray::ArrayView1;

use crate::data::PatchShape;
use crate::files::to_byte;

/// The largest texture side, in pixels, that every graphics driver accepts.
const LONGEST_SIDE: usize = 2048;

/// An RGB image of square tiles, one for each signal, row by row. Zero is drawn as mid-grey.
#[derive(Debug, Clone)]
pub struct Tiles {
    /// The number of tiles in a row. The grid is square, so this is also the number of rows.
    pub columns: usize,
    /// The side of a tile in pixels. It is the patch's longer side, unless that would make the grid too
    /// large.
    pub side: usize,
    /// The red, green and blue of each pixel of the grid, row by row.
    pub pixels: Vec<u8>,
}

impl Tiles {
    /// Draws `signals` as images of this `shape`, in a grid that is small enough for any texture. The value
    /// `peak` is drawn as white. Without one, each tile is scaled to its own largest magnitude.
    pub fn of(signals: &[ArrayView1<'_, f32>], shape: PatchShape, peak: Option<f32>) -> Self {
        let columns = (signals.len() as f32).sqrt().ceil().max(1.0) as usize;
        let side = shape.width.max(shape.height).min(LONGEST_SIDE / columns);
        let mut pixels = vec![0; 3 * (columns * side).pow(2)];
        for (index, &signal) in signals.iter().enumerate() {
            let colour = tile(signal, shape, side, peak);
            for y in 0..side {
                let first = ((index / columns * side + y) * columns + index % columns) * side;
                let row = pixels[3 * first..][..3 * side].as_chunks_mut().0;
                row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = colour(x, y));
            }
        }
        Self { columns, side, pixels }
    }
}

fn own_peak(signal: ArrayView1<'_, f32>) -> f32 {
    signal.fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()))
}

/// Returns the colour at each x and y of a square tile with this `side`, in which `signal` is centred.
pub(super) fn tile(
    signal: ArrayView1<'_, f32>,
    shape: PatchShape,
    side: usize,
    peak: Option<f32>,
) -> impl Fn(usize, usize) -> [u8; 3] {
    let peak = peak.unwrap_or_else(|| own_peak(signal));
    let longer = shape.width.max(shape.height);
    move |x, y| {
        let within = |pixel: usize, extent: usize| {
            (pixel * longer / side).checked_sub((longer - extent) / 2).filter(|&at| at < extent)
        };
        let Some((row, column)) = within(y, shape.height).zip(within(x, shape.width)) else {
            return [128; 3];
        };
        let at = (row * shape.width + column) * shape.channels;
        std::array::from_fn(|part| to_byte(signal[at + part.min(shape.channels - 1)], [-peak, peak]))
    }
}

/// The points of `signal` as a curve in the unit square, with y pointing down, thinned to about `most`
/// points. The value `peak` reaches the top; without one, the signal's own largest magnitude does. An `axis`
/// gives each sample's x, and is laid out to rise from left to right.
pub fn waveform<'a>(
    signal: ArrayView1<'a, f32>,
    axis: Option<&'a [f64]>,
    most: usize,
    peak: Option<f32>,
) -> impl Iterator<Item = [f32; 2]> {
    let peak = peak.unwrap_or_else(|| own_peak(signal));
    let last = (signal.len().max(2) - 1) as f32;
    let places = (0..signal.len()).step_by((signal.len() / most.max(1)).max(1));
    let axis = axis.map(|axis| (axis, ends(axis)));
    let across = move |at: usize| {
        axis.map_or(at as f32 / last, |(axis, [low, high])| ((axis[at] - low) / (high - low)) as f32)
    };
    places.map(move |at| [across(at), 0.5 - 0.5 * (signal[at] / peak).clamp(-1.0, 1.0)])
}

/// The lowest and the highest value of an axis, which rises or falls throughout.
pub(super) fn ends(axis: &[f64]) -> [f64; 2] {
    [f64::min, f64::max].map(|pick| pick(axis[0], axis[axis.len() - 1]))
}
