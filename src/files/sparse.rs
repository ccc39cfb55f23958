//! Sparse matrices, as MATLAB and SciPy store them, made dense.

use std::io;

use ndarray::{Array2, ArrayD};

use crate::files::errors::invalid;
use crate::files::limits::count_of;
use crate::files::values::Real;

fn damaged() -> io::Error {
    invalid("its sparse matrix is damaged: save or copy it again")
}

/// The row or column of each entry, given where each of `lines` rows or columns `starts`, and the
/// `most` entries that there may be.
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

/// Entries in one place add up, as they do in SciPy.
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
