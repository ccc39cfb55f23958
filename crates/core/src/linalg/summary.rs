//! Summaries of some numbers.

use ndarray::{Array1, ArrayRef2};

/// The index of the largest score, or of the first if several tie. It is 0 if there are none.
pub fn argmax<T: PartialOrd>(scores: impl IntoIterator<Item = T>) -> usize {
    let best = scores.into_iter().enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map_or(0, |(place, _)| place)
}

/// The mean and the variance of each column.
pub fn column_moments(table: &ArrayRef2<f32>) -> [Array1<f64>; 2] {
    let mean_of = |term: &(dyn Fn(&mut Array1<f64>, usize) + Sync)| {
        let sums = super::map_blocks(
            table.nrows(),
            1024,
            || (),
            |(), rows| {
                let mut sums = Array1::zeros(table.ncols());
                rows.for_each(|row| term(&mut sums, row));
                sums
            },
        );
        sums.into_iter().fold(Array1::<f64>::zeros(table.ncols()), |all, part| all + part)
            / table.nrows() as f64
    };
    let means =
        mean_of(&|sums, row| sums.zip_mut_with(&table.row(row), |sum, &value| *sum += f64::from(value)));
    let variances = mean_of(&|sums, row| {
        ndarray::azip!((sum in sums, &value in table.row(row), mean in &means) *sum += (f64::from(value) - mean).powi(2));
    });
    [means, variances]
}

/// The CRC-32 of the bits of all the `parts`, in order. Models and sweeps store it.
pub fn checksum<'a>(parts: impl IntoIterator<Item = &'a [f32]>) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    parts.into_iter().for_each(|numbers| sum.update(bytemuck::cast_slice(numbers)));
    sum.finalize()
}
