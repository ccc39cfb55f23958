//! An array's numbers, in a precision that loses none of their digits.

use bytemuck::Pod;
use ndarray::{Array, Dimension, IxDyn};

/// The type that a file stores its numbers in, with its size in bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SampleType {
    /// True or false, read as 1 or 0.
    Bool,
    /// A whole number from 0.
    Unsigned(u8),
    /// A whole number with a sign.
    Signed(u8),
    /// A floating-point number. Text counts as 64 bits.
    Float(u8),
}

impl Default for SampleType {
    fn default() -> Self {
        Self::Float(32)
    }
}

impl SampleType {
    /// Whether `f32` holds every value of this type exactly.
    pub(crate) fn fits_single(self) -> bool {
        matches!(self, Self::Bool | Self::Unsigned(..=24) | Self::Signed(..=24) | Self::Float(..=32))
    }
}

/// `f32` or `f64`.
pub trait Real: Pod + Default + Into<f64> + std::fmt::Debug {
    /// The nearest value of this type.
    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    fn nearest(value: f64) -> Self {
        value
    }
}

/// Single precision wherever that is exact, since it takes half the memory.
pub enum Values<D = IxDyn> {
    Single(Array<f32, D>),
    Double(Array<f64, D>),
}

/// Evaluates an expression on the array in some [`Values`], whichever its precision. After `map`,
/// the expression gives another array of that precision.
macro_rules! in_either_precision {
    (map $values:expr, $array:ident => $body:expr) => {
        match $values {
            Values::Single($array) => Values::Single($body),
            Values::Double($array) => Values::Double($body),
        }
    };
    ($values:expr, $array:ident => $body:expr) => {
        match $values {
            Values::Single($array) => $body,
            Values::Double($array) => $body,
        }
    };
}
pub(crate) use in_either_precision;

impl<D: Dimension> Values<D> {
    pub fn shape(&self) -> &[usize] {
        in_either_precision!(self, array => array.shape())
    }

    pub fn into_single(self) -> Array<f32, D> {
        match self {
            Self::Single(array) => array,
            Self::Double(array) => array.mapv(f32::nearest),
        }
    }
}
