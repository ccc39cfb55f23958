//! Matrix products and factorisations. They take and return ndarray's types, and faer does the work.

use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{Accum, MatMut, MatRef, Par, Side};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, s};
use rayon::prelude::*;

/// Views a contiguous matrix, stored by rows or by columns.
fn borrowed<T>(matrix: ArrayView2<'_, T>) -> MatRef<'_, T> {
    let (rows, columns) = matrix.dim();
    match matrix.to_slice() {
        Some(numbers) => MatRef::from_row_major_slice(numbers, rows, columns),
        None => {
            let numbers = matrix.reversed_axes().to_slice().expect("the matrix is contiguous");
            MatRef::from_column_major_slice(numbers, rows, columns)
        }
    }
}

fn owned(matrix: MatRef<'_, f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |at| matrix[at])
}

fn writable<T>(matrix: ArrayViewMut2<'_, T>) -> MatMut<'_, T> {
    let (rows, columns) = matrix.dim();
    MatMut::from_row_major_slice_mut(matrix.into_slice().expect("stored by rows"), rows, columns)
}

fn multiply<T: faer::traits::RealField>(out: MatMut<'_, T>, left: MatRef<'_, T>, right: MatRef<'_, T>) {
    faer::linalg::matmul::matmul(out, Accum::Replace, left, right, T::one_impl(), Par::Seq);
}

/// `out = left · right` on this thread. All three are contiguous.
pub fn product<T: faer::traits::RealField>(
    out: ArrayViewMut2<'_, T>,
    left: ArrayView2<'_, T>,
    right: ArrayView2<'_, T>,
) {
    multiply(writable(out), borrowed(left), borrowed(right));
}

/// `out = left · right` on all threads.
pub fn parallel_product(out: ArrayViewMut2<'_, f32>, left: ArrayView2<'_, f32>, right: ArrayView2<'_, f32>) {
    let block = out.nrows().max(out.ncols()).div_ceil(16).next_multiple_of(12).clamp(48, 192);
    multiply_in_blocks(writable(out), borrowed(left), borrowed(right), block);
}

/// Multiplies in parallel over blocks of the output. Each block repacks the whole of one factor, so the output is
/// cut along its longer side.
fn multiply_in_blocks(out: MatMut<'_, f32>, left: MatRef<'_, f32>, right: MatRef<'_, f32>, block: usize) {
    let is_wide = out.ncols() > out.nrows().max(4 * block);
    let mut rest = out;
    let mut blocks = Vec::new();
    let mut first = 0;
    while rest.nrows() > 0 && rest.ncols() > 0 {
        let size = block.min(if is_wide { rest.ncols() } else { rest.nrows() });
        let out;
        (out, rest) = if is_wide { rest.split_at_col_mut(size) } else { rest.split_at_row_mut(size) };
        blocks.push(if is_wide {
            (out, left, right.subcols(first, size))
        } else {
            (out, left.subrows(first, size), right)
        });
        first += size;
    }
    blocks.into_par_iter().for_each(|(out, left, right)| multiply(out, left, right));
}

/// The Cholesky factor of a symmetric, positive definite matrix.
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    /// Factorises `matrix`, or returns `None` if it is not positive definite.
    pub fn of(matrix: ArrayView2<'_, f64>) -> Option<Self> {
        // faer would thread this only with its `rayon` feature, which is off.
        borrowed(matrix).transpose().llt(Side::Lower).ok().map(Self)
    }

    /// Solves for each column of `right`.
    pub fn solve(&self, right: ArrayView2<'_, f64>) -> Array2<f64> {
        owned(self.0.solve(borrowed(right)).as_ref())
    }

    pub fn inverse(&self) -> Array2<f64> {
        owned(self.0.inverse().as_ref())
    }
}

/// The eigenvectors of a symmetric matrix, one in each row, in descending order of eigenvalue.
pub fn eigenvectors(matrix: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
    let columns = owned(borrowed(matrix).self_adjoint_eigen(Side::Lower).ok()?.U());
    Some(columns.reversed_axes().slice_move(s![..;-1, ..]))
}

/// Each of `functions` applied to the eigenvalues of a symmetric matrix.
pub fn spectral_functions<const N: usize>(
    matrix: ArrayView2<'_, f64>,
    functions: [fn(f64) -> f64; N],
) -> Option<[Array2<f32>; N]> {
    let eigen = borrowed(matrix).self_adjoint_eigen(Side::Lower).ok()?;
    let vectors = owned(eigen.U());
    Some(functions.map(|function| {
        let mut scaled = vectors.clone();
        for (column, &value) in eigen.S().column_vector().iter().enumerate() {
            scaled.slice_mut(s![.., column]).mapv_inplace(|entry| entry * function(value));
        }
        scaled.dot(&vectors.t()).mapv(|entry| entry as f32)
    }))
}
