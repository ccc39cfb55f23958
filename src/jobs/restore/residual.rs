//! Restoring the coarse detail that denoising removed along with the noise.
//!
//! Under heavy noise a patch's faint, broad features fall below the error bound. They then show in the
//! residual as more energy at coarse scales than white noise has. Each band of the residual's à trous
//! wavelet transform is added back by Wiener's factor, 1 − noise/energy, with the finest band as
//! the measure of the noise. Where only noise was taken out, every factor is about 0.

use ndarray::{Array1, Array2, ArrayViewMut2, Zip, s};

/// The energy of white noise in each band, for the kernel [1 2 1]/4 along both axes.
const WHITE_NOISE: [f64; 5] = [6.4062e-01, 7.4463e-02, 1.4347e-02, 3.3370e-03, 8.1889e-04];

/// Adds to one channel of a `result` what its `residual` holds besides white noise.
pub(super) fn put_back_detail(mut result: ArrayViewMut2<'_, f32>, mut residual: Array2<f32>) {
    let mut variance = 0.0;
    for (scale, white) in WHITE_NOISE.into_iter().enumerate() {
        let coarser = smoothed(&residual, 1 << scale);
        let band = residual - &coarser;
        let energy: f64 = band.rows().into_iter().map(|row| f64::from(row.dot(&row))).sum();
        if scale == 0 {
            variance = energy / white;
        } else if energy > white * variance {
            result.scaled_add((1.0 - white * variance / energy) as f32, &band);
        }
        residual = coarser;
    }
}

/// Smooths `plane` along both axes with the kernel [1 2 1]/4, whose taps are `distance` apart. The edges are mirrored.
fn smoothed(plane: &Array2<f32>, distance: usize) -> Array2<f32> {
    let (height, width) = plane.dim();
    let mirrored = |place: usize, extent: usize| {
        // `place` counts from `distance` before the first sample.
        let place = (place + 2 * extent * distance - distance) % (2 * extent);
        place.min(2 * extent - 1 - place)
    };
    let mut smooth = Array2::zeros((height, width));
    let mut padded = Array1::zeros(width + 2 * distance);
    for (row, out) in smooth.rows_mut().into_iter().enumerate() {
        let [above, below] = [row, row + 2 * distance].map(|place| plane.row(mirrored(place, height)));
        Zip::from(padded.slice_mut(s![distance..distance + width]))
            .and(above)
            .and(plane.row(row))
            .and(below)
            .for_each(|sum, above, middle, below| *sum = above + 2.0 * middle + below);
        for place in (0..distance).chain(distance + width..width + 2 * distance) {
            padded[place] = padded[distance + mirrored(place, width)];
        }
        let [left, middle, right] =
            [0, distance, 2 * distance].map(|first| padded.slice(s![first..first + width]));
        Zip::from(out)
            .and(left)
            .and(middle)
            .and(right)
            .for_each(|out, left, middle, right| *out = (left + 2.0 * middle + right) / 16.0);
    }
    smooth
}
