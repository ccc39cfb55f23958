//! Aligned, zero-padded storage, so that no kernel needs a scalar tail.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use ndarray::{ArrayRef2, ArrayView2, ArrayViewMut2};

/// Lengths are padded to a multiple of this, the widest vector in use.
pub const PADDING: usize = 16;

pub const fn padded(length: usize) -> usize {
    length.next_multiple_of(PADDING)
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Register([f32; PADDING]);

/// Numbers, [`padded`] in length and aligned.
#[derive(Debug)]
pub struct Buffer(Vec<Register>);

impl Buffer {
    pub fn zeros(length: usize) -> Self {
        let mut zeros = Self(Vec::new());
        zeros.grow_to(length);
        zeros
    }

    /// Adds zeros until it holds `length` numbers.
    #[inline(always)]
    pub fn grow_to(&mut self, length: usize) {
        if length > self.len() {
            self.0.resize(length.div_ceil(PADDING), Register::zeroed());
        }
    }

    pub fn filled(length: usize, value: f32) -> Self {
        let mut buffer = Self::zeros(length);
        buffer.fill(value);
        buffer
    }
}

impl Deref for Buffer {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// A matrix whose rows are each aligned and padded.
#[derive(Debug)]
pub struct Rows {
    pub numbers: Buffer,
    /// The padded length of a row.
    pub width: usize,
}

impl Rows {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = padded(columns);
        Self { numbers: Buffer::zeros(rows * width), width }
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.numbers[index * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.numbers[index * self.width..][..self.width]
    }

    /// Pairs the rows named by `indices` with `weights`, as [`combine`](super::combine) takes them.
    #[inline(always)]
    pub fn weighted<'a>(
        &'a self,
        indices: &'a [u32],
        weights: &'a [f32],
    ) -> impl Iterator<Item = (&'a [f32], f32)> + Clone {
        let numbers = &*self.numbers;
        let width = self.width;
        indices.iter().zip(weights).map(move |(&index, &weight)| (&numbers[index as usize * width..], weight))
    }

    /// The first `rows` rows, padding included.
    pub fn top(&self, rows: usize) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((rows, self.width), &self.numbers).expect("the rows exist")
    }

    pub fn top_mut(&mut self, rows: usize) -> ArrayViewMut2<'_, f32> {
        ArrayViewMut2::from_shape((rows, self.width), &mut self.numbers).expect("the rows exist")
    }
}

/// A row of a matrix that is stored by rows.
#[inline(always)]
pub fn row(matrix: &ArrayRef2<f32>, index: usize) -> &[f32] {
    matrix.row(index).to_slice().expect("stored by rows")
}

/// A mutable row of a matrix that is stored by rows.
#[inline(always)]
pub fn row_mut(matrix: &mut ArrayRef2<f32>, index: usize) -> &mut [f32] {
    matrix.row_mut(index).into_slice().expect("stored by rows")
}
