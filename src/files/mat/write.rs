//! Writing one variable as a .mat file of version 5.
//!
//! Values are written in double precision, because MATLAB's sparse matrices have no other, and cannot be
//! multiplied by a matrix of single precision.

use std::io::{self, Write};

use ndarray::ArrayViewD;

use super::{DOUBLE, DOUBLE_CLASS, HEADER, INT8, INT32, MATRIX, SPARSE_CLASS, UINT32};
use crate::files::errors::invalid;
use crate::files::values::Real;
use crate::model::Codes;

pub fn write_dense<T: Real>(out: impl Write, name: &str, array: ArrayViewD<'_, T>) -> io::Result<()> {
    let shape = if let [length] = *array.shape() { vec![length, 1] } else { array.shape().to_vec() };
    write(out, name, [DOUBLE_CLASS as usize, 0], &shape, Vec::new(), array.t().iter())
}

pub fn write_sparse(out: impl Write, name: &str, codes: &Codes) -> io::Result<()> {
    let columns = codes.by_atom();
    let (starts, signals, values) = columns.as_csr();
    let places = vec![words(signals.iter().map(|&signal| signal as usize)), words(starts.iter().copied())];
    let flags = [SPARSE_CLASS as usize, codes.nonzeros().max(1)];
    write(out, name, flags, &<[_; 2]>::from(codes.shape()), places, values.iter())
}

fn words(numbers: impl IntoIterator<Item = usize>) -> Vec<u8> {
    numbers.into_iter().flat_map(|number| (number as u32).to_le_bytes()).collect()
}

fn write<'a, T: Real>(
    mut out: impl Write,
    name: &str,
    flags: [usize; 2],
    shape: &[usize],
    places: Vec<Vec<u8>>,
    mut values: impl ExactSizeIterator<Item = &'a T>,
) -> io::Result<()> {
    let mut parts = vec![(UINT32, words(flags)), (INT32, words(shape.iter().copied())), (INT8, name.into())];
    parts.extend(places.into_iter().map(|places| (INT32, places)));
    let size = parts.iter().map(|(_, bytes)| 8 + bytes.len().next_multiple_of(8)).sum::<usize>()
        + 8
        + 8 * values.len();
    if size > i32::MAX as usize {
        return Err(invalid("a variable in a .mat file holds at most 2 GB: write .npz instead"));
    }
    write!(out, "{:<1$}", "MATLAB 5.0 MAT-file, written by Atomscope", HEADER - 4)?;
    out.write_all(&[0, 1, b'I', b'M'])?;
    out.write_all(&words([MATRIX as usize, size]))?;
    for (kind, mut bytes) in parts {
        out.write_all(&words([kind as usize, bytes.len()]))?;
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        out.write_all(&bytes)?;
    }
    out.write_all(&words([DOUBLE as usize, 8 * values.len()]))?;
    values.try_for_each(|&value| out.write_all(&Into::<f64>::into(value).to_le_bytes()))
}
