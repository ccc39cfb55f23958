//! An array's numbers, in a precision that loses none of their digits.

use std::io;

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

    /// What is stored for 0, and how much more for 1. Wide signed samples keep their zero, since
    /// single precision could not tell small values apart around a half.
    pub(super) fn scale(self) -> [f64; 2] {
        let count = |bits: u8| 2_f64.powi(bits.into());
        match self {
            Self::Unsigned(bits) => [0.0, count(bits) - 1.0],
            Self::Signed(bits @ ..=16) => [-count(bits - 1), count(bits) - 1.0],
            Self::Signed(bits) => [0.0, count(bits - 1)],
            Self::Bool | Self::Float(_) => [0.0, 1.0],
        }
    }

    /// The bytes that a sample takes in memory.
    pub(super) fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Unsigned(bits) | Self::Signed(bits) | Self::Float(bits) => bits.div_ceil(8).into(),
        }
    }

    pub(super) fn describe(self) -> String {
        match self {
            Self::Bool => "1-bit".to_owned(),
            Self::Unsigned(bits) => format!("{bits}-bit"),
            Self::Signed(bits) => format!("signed {bits}-bit"),
            Self::Float(_) => "floating-point".to_owned(),
        }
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
            $crate::files::values::Values::Single($array) => $crate::files::values::Values::Single($body),
            $crate::files::values::Values::Double($array) => $crate::files::values::Values::Double($body),
        }
    };
    ($values:expr, $array:ident => $body:expr) => {
        match $values {
            $crate::files::values::Values::Single($array) => $body,
            $crate::files::values::Values::Double($array) => $body,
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

/// An array of real numbers in a .npz, .mat or HDF5 file, perhaps not read yet.
pub struct NamedArray {
    pub name: String,
    pub shape: Vec<usize>,
    pub sample_type: SampleType,
    pub read: Box<dyn FnOnce() -> io::Result<Values>>,
}

impl NamedArray {
    pub fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, &extent| count.saturating_mul(extent))
    }

    pub fn is_matrix(&self) -> bool {
        self.shape.iter().filter(|&&extent| extent > 1).count() > 1
    }
}

/// Where a format's users put the axis that counts images.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// First.
    NumPy,
    /// Last.
    Matlab,
}
