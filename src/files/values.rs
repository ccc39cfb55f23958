//! The types in which readers hand over numbers, without losing any of their digits.

use std::io;

use bytemuck::Pod;
use ndarray::{Array, Dimension, IxDyn};

/// The type that a file stores its numbers in, with its size in bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SampleType {
    /// True or false, read as 1 or 0.
    Bool,
    /// An unsigned integer.
    Unsigned(u8),
    /// A signed integer.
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

    /// The stored value that stands for 0, and the stored difference that stands for 1. Signed samples of
    /// over 16 bits keep their own zero, because single precision could not tell small values apart if they
    /// were shifted to around 0.5.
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

    /// The type in words for a message, such as "signed 16-bit".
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

/// An array in single precision if that holds its values exactly, and otherwise in double precision, which
/// takes twice the memory.
pub enum Values<D = IxDyn> {
    Single(Array<f32, D>),
    Double(Array<f64, D>),
}

/// Evaluates an expression on the array inside a [`Values`], whichever its precision. In the form that begins
/// with `map`, the expression gives another array, which is wrapped as `Values` of the same precision.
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

/// One of the arrays of real numbers in a .npz, .mat or HDF5 file.
pub struct NamedArray {
    pub name: String,
    pub shape: Vec<usize>,
    pub sample_type: SampleType,
    /// Reads the values. Where the format allows it, arrays that are not chosen are never read.
    pub read: Box<dyn FnOnce() -> io::Result<Values>>,
}

impl NamedArray {
    /// The number of values.
    pub fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, &extent| count.saturating_mul(extent))
    }

    /// Whether at least two of its axes are longer than 1.
    pub fn is_matrix(&self) -> bool {
        self.shape.iter().filter(|&&extent| extent > 1).count() > 1
    }
}

/// Where a format's users put the axis that counts images.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// The first axis counts the images.
    NumPy,
    /// The last axis counts the images.
    Matlab,
}
