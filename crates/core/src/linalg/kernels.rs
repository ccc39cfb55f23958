//! Sums of rows and dot products.

use pulp::Simd;

use super::{Lanes, vector_count, vectorized};

/// What [`combine`] adds its terms to.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    Zero,
    /// What the output already holds.
    Output,
    From(&'a [f32]),
}

/// `out = start + Σ weight · row`, on padded slices. A row may be longer than `out`.
#[inline(always)]
pub fn combine<'a, S: Simd>(
    simd: S,
    out: &mut [f32],
    start: Start<'_>,
    terms: impl Iterator<Item = (&'a [f32], f32)> + Clone,
) {
    combine_in_order(simd, out, start, terms, false);
}

/// Like [`combine`], but can work through the columns `backwards`. That changes the use of the cache, and not the
/// result.
#[inline(always)]
pub fn combine_in_order<'a, S: Simd>(
    simd: S,
    out: &mut [f32],
    start: Start<'_>,
    terms: impl Iterator<Item = (&'a [f32], f32)> + Clone,
    backwards: bool,
) {
    // Eight sums in registers keep both multipliers busy; narrower tiles take what is left.
    let lanes = S::F32_LANES;
    let vectors = vector_count::<S>(out.len());
    let tiles = vectors / 8;
    for tile in 0..tiles {
        let tile = if backwards { tiles - 1 - tile } else { tile };
        combine_tile::<S, 8>(simd, out, 8 * tile * lanes, start, terms.clone());
    }
    if vectors & 4 != 0 {
        combine_tile::<S, 4>(simd, out, (vectors & !7) * lanes, start, terms.clone());
    }
    if vectors & 2 != 0 {
        combine_tile::<S, 2>(simd, out, (vectors & !3) * lanes, start, terms.clone());
    }
    if vectors & 1 != 0 {
        combine_tile::<S, 1>(simd, out, (vectors & !1) * lanes, start, terms);
    }
}

#[inline(always)]
fn combine_tile<'a, S: Simd, const VECTORS: usize>(
    simd: S,
    out: &mut [f32],
    first_column: usize,
    start: Start<'_>,
    terms: impl Iterator<Item = (&'a [f32], f32)>,
) {
    let columns = first_column..first_column + VECTORS * S::F32_LANES;
    let tile = &mut out[columns.clone()];
    let mut sums = [simd.splat(0.0); VECTORS];
    let first = match start {
        Start::Zero => None,
        Start::Output => Some(&*tile),
        Start::From(first) => Some(&first[columns.clone()]),
    };
    if let Some(first) = first {
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum = simd.load(first, at);
        }
    }
    for (row, weight) in terms {
        let row = &row[columns.clone()];
        let weight = simd.splat(weight);
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum = simd.load(row, at).mul_add(weight, *sum);
        }
    }
    for (at, sum) in sums.iter().enumerate() {
        sum.store(tile, at);
    }
}

/// `out += weight · row`, for any length.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, out: &mut [f32], weight: f32, row: &[f32]) {
    let row = &row[..out.len()];
    let vectors = vector_count::<S>(out.len());
    for at in 0..vectors {
        simd.load(row, at).mul_add(simd.splat(weight), simd.load(out, at)).store(out, at);
    }
    for at in vectors * S::F32_LANES..out.len() {
        out[at] += weight * row[at];
    }
}

/// The dot product, for any length.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let right = &right[..left.len()];
    let mut sums = [simd.splat(0.0); 4];
    let span = sums.len() * S::F32_LANES;
    for (left, right) in left.chunks_exact(span).zip(right.chunks_exact(span)) {
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum = simd.load(left, at).mul_add(simd.load(right, at), *sum);
        }
    }
    let vectors = vector_count::<S>(left.len());
    for at in left.len() / span * sums.len()..vectors {
        sums[0] = simd.load(left, at).mul_add(simd.load(right, at), sums[0]);
    }
    let mut total = ((sums[0] + sums[1]) + (sums[2] + sums[3])).sum();
    for at in vectors * S::F32_LANES..left.len() {
        total += left[at] * right[at];
    }
    total
}

/// The sum, for any length.
#[inline(always)]
pub fn sum<S: Simd>(simd: S, numbers: &[f32]) -> f32 {
    let vectors = vector_count::<S>(numbers.len());
    let mut sums = simd.splat(0.0);
    for at in 0..vectors {
        sums = sums + simd.load(numbers, at);
    }
    sums.sum() + numbers[vectors * S::F32_LANES..].iter().sum::<f32>()
}

/// The dot product of `vector` with each of the `chosen` rows.
#[inline(always)]
pub fn dots<S: Simd>(simd: S, out: &mut [f32], vector: &[f32], rows: &super::Rows, chosen: &[u32]) {
    const TOGETHER: usize = 8;
    let numbers = &*rows.numbers;
    let width = rows.width;
    let vector = &vector[..width];
    let (groups, rest) = chosen.as_chunks::<TOGETHER>();
    for (group, out) in groups.iter().zip(out.as_chunks_mut::<TOGETHER>().0) {
        let mut rows = [vector; TOGETHER];
        for (row, &index) in rows.iter_mut().zip(group) {
            *row = &numbers[index as usize * width..][..width];
        }
        let mut sums = [simd.splat(0.0); TOGETHER];
        for at in 0..vector_count::<S>(width) {
            let part = simd.load(vector, at);
            for (sum, row) in sums.iter_mut().zip(rows) {
                *sum = simd.load(row, at).mul_add(part, *sum);
            }
        }
        for (out, sum) in out.iter_mut().zip(sums) {
            *out = sum.sum();
        }
    }
    for (out, &index) in out[chosen.len() - rest.len()..].iter_mut().zip(rest) {
        *out = dot(simd, vector, rows.row(index as usize));
    }
}

/// The squared length, right even where the squares leave the range of `f32`.
#[inline(always)]
pub fn energy<S: Simd>(simd: S, numbers: &[f32]) -> f64 {
    let quick = dot(simd, numbers, numbers);
    if (1e-25..1e35).contains(&quick) {
        quick.into()
    } else {
        numbers.iter().map(|&number| f64::from(number).powi(2)).sum()
    }
}

/// Scales `numbers` to unit length, unless they are all zero, and returns the length that they had.
#[inline(always)]
pub fn normalize<S: Simd>(simd: S, numbers: &mut [f32]) -> f32 {
    let length = energy(simd, numbers).sqrt() as f32;
    if length > 0.0 {
        for number in numbers {
            *number /= length;
        }
    }
    length
}

/// Where the first NaN or infinity is.
pub fn first_not_finite(numbers: &[f32]) -> Option<usize> {
    // A sum of squares is far quicker than a search, and if it is finite then so is every number.
    let is_plain = vectorized!(|simd| dot(simd, numbers, numbers)).is_finite();
    if is_plain { None } else { numbers.iter().position(|number| !number.is_finite()) }
}

/// The largest absolute value in a padded slice.
#[inline(always)]
pub fn largest_magnitude<S: Simd>(simd: S, numbers: &[f32]) -> f32 {
    let mut largest = simd.splat(0.0);
    for at in 0..vector_count::<S>(numbers.len()) {
        largest = largest.max(simd.load(numbers, at).abs());
    }
    largest.largest()
}

/// Each row scaled to unit length, unless it is zero.
pub fn unit_rows(mut rows: ndarray::Array2<f32>) -> ndarray::Array2<f32> {
    if !rows.is_standard_layout() {
        rows = rows.as_standard_layout().into_owned();
    }
    vectorized!(|simd| {
        for row in 0..rows.nrows() {
            normalize(simd, super::row_mut(&mut rows, row));
        }
    });
    rows
}
