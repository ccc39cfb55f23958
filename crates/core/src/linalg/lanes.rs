//! One vector register as a value with operators, on whatever instructions pulp finds at run time.
//!
//! Code that takes a `simd` argument must be `#[inline(always)]` all the way up to a
//! [`vectorized!`](crate::vectorized), or it is compiled without those instructions and runs many times slower.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};
use std::sync::LazyLock;

use pulp::{Arch, Simd};

/// The best instruction set of this processor, unless `ATOMSCOPE_SIMD` asks for `avx2` or `scalar`. The tests use
/// that to try every vector width. It also lets cluster nodes with different processors run the same kernels.
pub static INSTRUCTIONS: LazyLock<Arch> =
    LazyLock::new(|| match std::env::var("ATOMSCOPE_SIMD").unwrap_or_default().to_lowercase().as_str() {
        "scalar" => Arch::Scalar,
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        "avx2" => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
        _ => Arch::new(),
    });

/// Evaluates `$body` with `$simd` bound to the [`INSTRUCTIONS`].
#[macro_export]
macro_rules! vectorized {
    (|$simd:ident| $body:expr) => {
        match *$crate::linalg::INSTRUCTIONS {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            pulp::Arch::V3($simd) => $crate::linalg::outlined(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            pulp::Arch::V4($simd) => $crate::linalg::outlined(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => $crate::linalg::outlined(
                $simd,
                #[inline(always)]
                || $body,
            ),
            _ => {
                let $simd = pulp::Scalar::new();
                $body
            }
        }
    };
}

/// Runs `work`, an `#[inline(always)]` closure, as a function of its own that keeps the vector
/// instructions. One huge inlined function would spill the hot loops' registers. The `FnOnce` bound
/// matters: any other closure is called through a shim that the compiler may not inline.
#[inline(never)]
pub fn outlined<S: Simd, Out>(simd: S, work: impl FnOnce() -> Out) -> Out {
    simd.vectorize(work)
}

/// How many whole vectors `length` numbers fill.
#[inline(always)]
pub fn vector_count<S: Simd>(length: usize) -> usize {
    length / S::F32_LANES
}

/// Makes [`Vector`]s. An index `at` counts vectors, not numbers.
pub trait Lanes: Simd {
    #[inline(always)]
    fn splat(self, value: f32) -> Vector<Self> {
        Vector(self, self.splat_f32s(value))
    }

    #[inline(always)]
    fn load(self, numbers: &[f32], at: usize) -> Vector<Self> {
        Vector(self, Self::as_simd_f32s(numbers).0[at])
    }

    /// The bits of the integers 0, 1, 2, … across the lanes.
    #[inline(always)]
    fn lane_numbers(self) -> Vector<Self> {
        self.load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].map(f32::from_bits), 0)
    }
}

impl<S: Simd> Lanes for S {}

/// The numbers in one register. A comparison gives a mask: all bits set in the lanes where it holds.
#[derive(Clone, Copy)]
pub struct Vector<S: Simd>(S, S::f32s);

macro_rules! operators {
    ($($trait:ident::$method:ident = $instruction:ident),*) => {$(
        impl<S: Simd> $trait for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$instruction(self.1, other.1))
            }
        }
    )*};
}
operators!(
    Add::add = add_f32s,
    Sub::sub = sub_f32s,
    Mul::mul = mul_f32s,
    Div::div = div_f32s,
    BitAnd::bitand = and_f32s,
    BitOr::bitor = or_f32s,
    BitXor::bitxor = xor_f32s
);

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn store(self, numbers: &mut [f32], at: usize) {
        S::as_mut_simd_f32s(numbers).0[at] = self.1;
    }

    /// `self * factor + addend`, fused where the processor can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f32s(self.1, factor.1, addend.1))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        // pulp's own `abs_f32s` is not always inlined, and a call to it costs more than the rest of a solver's step.
        self & self.0.splat(f32::from_bits(u32::MAX >> 1))
    }

    /// The absolute value in the lanes where `mask` is set, and the value itself in the others.
    #[inline(always)]
    pub fn abs_where(self, mask: Self) -> Self {
        self.unless(mask.sign_bit())
    }

    /// Keeps only the sign bit, so that `x ^ y.sign_bit()` is x times the sign of y.
    #[inline(always)]
    pub fn sign_bit(self) -> Self {
        self & self.0.splat(-0.0)
    }

    /// The larger of two, of which at least one is not negative. Such floats order as their bits
    /// do, and the integer instruction runs on more of the processor's ports.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.with_bits(self.0.max_i32s(self.bits(), other.bits()))
    }

    /// The mask of `self > other`. As for [`max`](Self::max), at least one of the two must not be negative.
    #[inline(always)]
    pub fn above(self, other: Self) -> Self {
        let mask = self.0.greater_than_i32s(self.bits(), other.bits());
        self.with_bits(self.0.select_i32s(mask, self.0.splat_i32s(-1), self.0.splat_i32s(0)))
    }

    /// Clears the bits that are set in `mask`. With the mask of a comparison, that zeroes the lanes where it holds.
    #[inline(always)]
    pub fn unless(self, mask: Self) -> Self {
        self ^ (self & mask)
    }

    /// e to the power of each lane, to about one part in a million, for powers within ±87.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let simd = self.0;
        let power =
            Self(simd, simd.min_f32s(simd.max_f32s(self.1, simd.splat_f32s(-87.0)), simd.splat_f32s(87.0)));
        // Adding 1.5 · 2²³ rounds to a whole number and leaves it, with the exponent's bias, in the low bits.
        let rounder = simd.splat(12_582_912.0 + 127.0);
        let doublings = power.mul_add(simd.splat(std::f32::consts::LOG2_E), rounder);
        let rest = (doublings - rounder).mul_add(simd.splat(-std::f32::consts::LN_2), power);
        let mut series = simd.splat(1.0 / 720.0);
        for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
            series = series.mul_add(rest, simd.splat(coefficient));
        }
        series * self.with_bits(simd.mul_i32s(doublings.bits(), simd.splat_i32s(1 << 23)))
    }

    /// Adds the lanes' bits as integers.
    #[inline(always)]
    pub fn add_bits(self, other: Self) -> Self {
        self.with_bits(self.0.add_i32s(self.bits(), other.bits()))
    }

    /// The sum of the lanes' bits as integers.
    #[inline(always)]
    pub fn sum_bits(self) -> u32 {
        bytemuck::cast_slice(&[self.1]).iter().copied().fold(0, u32::wrapping_add)
    }

    /// The bits of the largest lane, where none is negative. NaN counts as the largest.
    #[inline(always)]
    pub fn largest_bits(self) -> u32 {
        bytemuck::cast_slice(&[self.1]).iter().copied().fold(0, u32::max)
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.0.reduce_sum_f32s(self.1)
    }

    #[inline(always)]
    pub fn largest(self) -> f32 {
        self.0.reduce_max_f32s(self.1)
    }

    #[inline(always)]
    fn bits(self) -> S::i32s {
        bytemuck::cast(self.1)
    }

    #[inline(always)]
    fn with_bits(self, bits: S::i32s) -> Self {
        Self(self.0, bytemuck::cast(bits))
    }
}

/// Finds the largest positive score and its index with one maximum for each vector, where [`Argmax`] also needs a
/// comparison and a second maximum.
///
/// Positive floats order as their bits do. Each score's lowest bits are therefore overwritten with its index, and
/// the maximum carries both. The price is those bits of precision: of scores that differ only in them, the last wins.
pub struct PackedArgmax<S: Simd> {
    /// The low bits of a score, which hold its index.
    index_bits: u32,
    /// The complement of `index_bits`, in every lane.
    score_bits: Vector<S>,
    /// The largest score so far in each lane, with its index.
    largest: Vector<S>,
    /// The indices of the next vector of scores, as integers.
    next_indices: Vector<S>,
}

impl<S: Simd> PackedArgmax<S> {
    /// Begins a pass over `count` scores.
    #[inline(always)]
    pub fn new(simd: S, count: usize) -> Self {
        let index_bits = count.next_power_of_two() as u32 - 1;
        Self {
            index_bits,
            score_bits: simd.splat(f32::from_bits(!index_bits)),
            largest: simd.splat(0.0),
            next_indices: simd.lane_numbers(),
        }
    }

    /// Takes the next vector of scores.
    #[inline(always)]
    pub fn offer(&mut self, scores: Vector<S>) {
        self.largest = self.largest.max((scores & self.score_bits) | self.next_indices);
        self.next_indices = self.next_indices.add_bits(scores.0.splat(f32::from_bits(S::F32_LANES as u32)));
    }

    /// Returns the index and its score. The score is rounded up, so it never passes a tolerance that it should fail.
    #[inline(always)]
    pub fn finish(self) -> (usize, f32) {
        let largest = self.largest.largest_bits();
        ((largest & self.index_bits) as usize, f32::from_bits(largest | self.index_bits))
    }
}

/// Finds the largest positive score and its first index, in a pass that offers the scores a vector at a time.
pub struct Argmax<S: Simd> {
    scores: Vector<S>,
    places: Vector<S>,
    next: Vector<S>,
}

impl<S: Simd> Argmax<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { scores: simd.splat(0.0), places: simd.splat(0.0), next: simd.lane_numbers() }
    }

    #[inline(always)]
    pub fn offer(&mut self, scores: Vector<S>) {
        self.places = self.places.max(self.next & scores.above(self.scores));
        self.scores = self.scores.max(scores);
        self.next = self.next.add_bits(scores.0.splat(f32::from_bits(S::F32_LANES as u32)));
    }

    /// Returns the index and its score. The score is 0 if none was positive.
    #[inline(always)]
    pub fn finish(self) -> (usize, f32) {
        let simd = self.scores.0;
        let score = f32::from_bits(self.scores.largest_bits());
        let beaten = simd.splat(score).above(self.scores);
        let places = self.places | beaten;
        (bytemuck::cast_slice(&[places.1]).iter().copied().fold(u32::MAX, u32::min) as usize, score)
    }
}
