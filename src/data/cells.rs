//! The coarser grid on which a large image's maps and figures are drawn.

use ndarray::{Array2, Array3, ArrayView3, s};

use super::{Image, PatchShape, Position};
use crate::{Result, linalg};

const MOST_CELLS: usize = 2048 * 2048;

/// A grid of square cells over an image. A cell is a single pixel unless the image is large.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cells {
    side: usize,
    /// The image's height and width.
    pixels: [usize; 2],
}

impl Cells {
    /// Roughly the most memory that the maps of one result take, however large the image is.
    pub const MOST_BYTES: usize = 4 * size_of::<f32>() * MOST_CELLS;

    /// The finest grid over `image` that has at most `MOST_CELLS` cells.
    pub fn of(image: &Image) -> Self {
        let mut cells = Self::pixels(image);
        while cells.size().iter().product::<usize>() > MOST_CELLS {
            cells.side += 1;
        }
        cells
    }

    /// A grid with a cell for each pixel.
    pub fn pixels(image: &Image) -> Self {
        Self { side: 1, pixels: [image.height(), image.width()] }
    }

    /// The number of cells down and across.
    fn size(self) -> [usize; 2] {
        self.pixels.map(|extent| extent.div_ceil(self.side))
    }

    /// A map with one channel and a zero in each cell.
    pub fn zeros(self) -> Array3<f32> {
        Array3::zeros((self.size()[0], self.size()[1], 1))
    }

    /// Adds each patch's value in `levels` to `sums`, in every cell whose first pixel the patch covers.
    pub fn add(
        self,
        sums: &mut Array3<f32>,
        shape: PatchShape,
        levels: impl Iterator<Item = f32>,
        positions: &[Position],
    ) {
        let line = self.size()[1];
        let sums = sums.as_slice_mut().expect("stored by rows");
        let covered =
            |first: usize, length: usize| first.div_ceil(self.side)..(first + length).div_ceil(self.side);
        for (level, &[top, left]) in levels.zip(positions) {
            let columns = covered(left, shape.width);
            for row in covered(top, shape.height) {
                sums[row * line..][columns.clone()].iter_mut().for_each(|sum| *sum += level);
            }
        }
    }

    /// The first pixel of each cell.
    pub fn first_pixels<'a>(self, samples: ArrayView3<'a, f32>) -> ArrayView3<'a, f32> {
        samples.slice_move(s![..;self.side, ..;self.side, ..])
    }

    /// The mean in each cell of `value(pixel, channel)`, where pixels count row by row.
    pub fn means(self, channels: usize, value: impl Fn(usize, usize) -> f32 + Sync) -> Result<Image> {
        let [down, across] = self.size();
        let [height, width] = self.pixels;
        let mut means = Array2::zeros((down, across * channels));
        linalg::map_row_blocks(means.view_mut(), 64, |some, mut means| {
            for (cell_row, mut means) in some.zip(means.rows_mut()) {
                let rows = cell_row * self.side..height.min((cell_row + 1) * self.side);
                let cells = means.as_slice_mut().expect("stored by rows").chunks_exact_mut(channels);
                for (left, means) in (0..width).step_by(self.side).zip(cells) {
                    let columns = left..width.min(left + self.side);
                    let share = ((rows.len() * columns.len()) as f32).recip();
                    for pixel in
                        rows.clone().flat_map(|row| columns.clone().map(move |column| row * width + column))
                    {
                        (0..channels).for_each(|channel| means[channel] += share * value(pixel, channel));
                    }
                }
            }
        });
        means.mapv_inplace(|mean| mean.clamp(f32::MIN, f32::MAX));
        Ok(Image::new(means.into_shape_with_order((down, across, channels)).expect("a mean for each place"))?)
    }
}

/// A copy of `image` that is reduced, if it is large, to the mean of each of its [`Cells`].
pub fn reduced(image: &Image) -> Result<Image> {
    let samples = image.flat();
    let channels = image.channels();
    Cells::of(image).means(channels, |pixel, channel| samples[pixel * channels + channel])
}
