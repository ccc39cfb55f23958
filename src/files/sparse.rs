//! Converting the sparse matrices of MATLAB and SciPy to dense ones.

use std::io;

use ndarray::{Array2, ArrayD};

use crate::files::errors::invalid;
use crate::files::limits::count_of;
use crate::files::values::Real;

fn damaged() -> io::Error {
    invalid("its sparse matrix is damaged: save or copy it again")
}

/// Expands the index pointers of a CSR or CSC matrix into the row or column of each entry. `starts` holds the
/// first entry of each of the `lines` rows or columns, and then the total, which may not exceed `most`.
pub(super) fn expanded(starts: &[usize], lines: usize, most: usize) -> io::Result<Vec<usize>> {
    if starts.len() != lines.saturating_add(1)
        || starts[0] != 0
        || !starts.is_sorted()
        || starts[lines] > most
    {
        return Err(damaged());
    }
    Ok((0..lines).flat_map(|line| std::iter::repeat_n(line, starts[line + 1] - starts[line])).collect())
}

/// Builds a dense matrix from the row, the column and the value of each entry. Duplicate entries are summed,
/// as they are in SciPy.
pub(super) fn dense<T: Real>(
    shape: [usize; 2],
    [rows, columns]: [&[usize]; 2],
    values: &ArrayD<T>,
) -> io::Result<ArrayD<T>> {
    count_of::<T>(&shape).map_err(|error| invalid(format!("made dense, {error}")))?;
    if values.len() < rows.len().min(columns.len()) {
        return Err(damaged());
    }
    let mut dense = Array2::from_elem(shape, T::default());
    for ((&row, &column), &value) in rows.iter().zip(columns).zip(values) {
        let sum = dense.get_mut([row, column]).ok_or_else(damaged)?;
        *sum = T::nearest((*sum).into() + value.into());
    }
    Ok(dense.into_dyn())
}
