//! MSE, PSNR and SSIM, which measure how close a rebuilt image is to the original. They follow scikit-image's defaults.

use std::ops::Range;

use super::Image;
use crate::linalg;

/// The side of SSIM's square window.
const WINDOW: usize = 7;
/// For SSIM, a sample is clamped to lie no further outside the image's range than this many times that range.
const FARTHEST: f64 = 100.0;

/// The scores of a rebuilt image.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quality {
    /// The mean squared error of a sample.
    pub pixel_mse: f64,
    /// The peak signal-to-noise ratio in decibels, which is infinite for a perfect copy.
    pub psnr: f64,
    /// Structural similarity (Wang et al. 2004): 1 for a perfect copy.
    pub ssim: f64,
}

impl Quality {
    /// Scores `rebuilt` against an `original` of the same shape, whose [`Image::range`] is the peak.
    pub fn of(rebuilt: &Image, original: &Image) -> Self {
        let range = original.range().map(f64::from);
        let pixel_mse = Self::pixel_mse(rebuilt, original);
        Self { pixel_mse, psnr: decibels(pixel_mse, range), ssim: ssim(rebuilt, original, range) }
    }

    /// The PSNR alone.
    pub fn psnr(rebuilt: &Image, original: &Image) -> f64 {
        decibels(Self::pixel_mse(rebuilt, original), original.range().map(f64::from))
    }

    /// The mean squared error alone.
    pub fn pixel_mse(rebuilt: &Image, original: &Image) -> f64 {
        assert_eq!(rebuilt.samples().dim(), original.samples().dim(), "images of different shapes");
        let (one, other) = (rebuilt.flat(), original.flat());
        let squared_error = |(): &mut (), part: Range<usize>| -> f64 {
            one[part.clone()]
                .iter()
                .zip(&other[part])
                .map(|(one, other)| f64::from(one - other).powi(2))
                .sum()
        };
        linalg::map_blocks(one.len(), 1 << 16, || (), squared_error).iter().sum::<f64>() / one.len() as f64
    }
}

fn decibels(pixel_mse: f64, [low, high]: [f64; 2]) -> f64 {
    10.0 * ((high - low).powi(2) / pixel_mse).log10()
}

/// The mean SSIM over all the windows that lie inside the image. The window shrinks to fit a small image.
fn ssim(one: &Image, other: &Image, [black, white]: [f64; 2]) -> f64 {
    // Samples are bounded, because a sentinel value such as −3e38 would leave a lasting rounding error in the running
    // sums.
    let peak = white - black;
    let bounded = |sample: f32| f64::from(sample).max(black - FARTHEST * peak).min(white + FARTHEST * peak);
    let (height, width, channels) = one.samples().dim();
    let tall = WINDOW.min(height);
    let wide = WINDOW.min(width);
    let line = width * channels;
    let rows = height - tall + 1;
    let places = (width - wide + 1) * channels;
    let count = (tall * wide) as f64;
    let c1 = (0.01 * peak).powi(2);
    let c2 = (0.03 * peak).powi(2);
    let unbiased = count / (count - 1.0).max(1.0);
    let share = count.recip();
    let band = |(): &mut (), tops: Range<usize>| {
        // For each column: the sums of x, y, x² + y² and xy over the window's rows.
        let mut columns = vec![[0.0; 4]; line];
        let add_row = |columns: &mut [[f64; 4]], row: usize, sign: f64| {
            for ((sums, &x), &y) in
                columns.iter_mut().zip(&one.flat()[row * line..]).zip(&other.flat()[row * line..])
            {
                let (x, y) = (bounded(x), bounded(y));
                *sums = plus(*sums, [x, y, x * x + y * y, x * y].map(|moment| sign * moment));
            }
        };
        (tops.start..tops.start + tall - 1).for_each(|row| add_row(&mut columns, row, 1.0));
        let mut total = 0.0;
        for top in tops {
            add_row(&mut columns, top + tall - 1, 1.0);
            for channel in 0..channels {
                let mut entering = columns[channel..].iter().step_by(channels);
                let leaving = entering.clone();
                let mut window = entering.by_ref().take(wide - 1).copied().fold([0.0; 4], plus);
                for (&entering, &leaving) in entering.zip(leaving) {
                    let [x, y, squares, cross] = plus(window, entering).map(|sum| sum * share);
                    let variances = unbiased * (squares - x * x - y * y);
                    let covariance = unbiased * (cross - x * y);
                    total += (2.0 * x * y + c1) * (2.0 * covariance + c2)
                        / ((x * x + y * y + c1) * (variances + c2));
                    window = plus(window, plus(entering, leaving.map(|sum| -sum)));
                }
            }
            add_row(&mut columns, top, -1.0);
        }
        total
    };
    linalg::map_blocks(rows, 64, || (), band).iter().sum::<f64>() / (rows * places) as f64
}

fn plus(one: [f64; 4], other: [f64; 4]) -> [f64; 4] {
    std::array::from_fn(|index| one[index] + other[index])
}
