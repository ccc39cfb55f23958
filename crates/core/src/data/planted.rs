//! Made-up data whose true atoms are known, and how well a dictionary has found them.

use std::f32::consts::PI;

use ndarray::{Array2, ArrayView2, Axis};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

const SIDE: usize = 8;
const SIGNALS: usize = 6000;

/// A dictionary, and signals that are sparse in it. They are the same whatever a run's seed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(alias = "synthetic", alias = "ground truth")]
pub enum Planted {
    /// 36 ripples of 8×8. Each signal is three of them, with a little noise.
    Ripples,
    /// The 16 rows and columns of an 8×8 square (Földiák 1990). Each signal is the sum of three.
    Bars,
    /// Points in the plane, each near one of three lines through the origin.
    Cloud,
}

/// How near a dictionary is to the planted one.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Recovery {
    /// How many planted atoms have a learned one with an absolute cosine of at least [`Recovery::COSINE`].
    pub found: usize,
    /// The number of planted atoms.
    pub planted: usize,
    /// The mean absolute cosine between each planted atom and the learned one most like it.
    pub mean_cosine: f32,
}

impl Recovery {
    /// The absolute cosine at which an atom counts as found.
    pub const COSINE: f32 = 0.99;

    /// Compares two dictionaries. Each has an atom in each row, of unit length or zero.
    pub fn of(learned: ArrayView2<'_, f32>, planted: ArrayView2<'_, f32>) -> Self {
        let best =
            planted.dot(&learned.t()).fold_axis(Axis(1), 0.0, |best: &f32, cosine| best.max(cosine.abs()));
        let found = best.iter().filter(|&&cosine| cosine >= Self::COSINE).count();
        Self { found, planted: best.len(), mean_cosine: best.sum() / best.len() as f32 }
    }
}

impl Planted {
    /// The true atoms, of unit length, one a row.
    pub fn atoms(self) -> Array2<f32> {
        let mut atoms = match self {
            Self::Ripples => Array2::from_shape_fn((36, SIDE * SIDE), |(atom, at)| {
                let place = atom / 4;
                let angle = PI * (atom % 4) as f32 / 4.0 + 0.2;
                let [x, y] = [(at % SIDE, place % 3), (at / SIDE, place / 3)]
                    .map(|(pixel, spot)| pixel as f32 - 1.2 - 2.3 * spot as f32);
                (-(x * x + y * y) / 5.0).exp() * (1.5 * (x * angle.cos() + y * angle.sin())).sin()
            }),
            Self::Bars => Array2::from_shape_fn((2 * SIDE, SIDE * SIDE), |(atom, at)| {
                f32::from([at / SIDE, SIDE + at % SIDE].contains(&atom))
            }),
            Self::Cloud => Array2::from_shape_fn((3, 2), |(atom, at)| {
                ([0.2, 1.1, 2.3][atom] - PI / 2.0 * at as f32).cos()
            }),
        };
        atoms.rows_mut().into_iter().for_each(|mut atom| atom /= atom.dot(&atom).sqrt());
        atoms
    }

    /// How many atoms make up each signal.
    pub const fn nonzeros(self) -> usize {
        if matches!(self, Self::Cloud) { 1 } else { 3 }
    }

    /// The signals, one a row.
    pub fn signals(self) -> Array2<f32> {
        let atoms = self.atoms();
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(self as u64);
        let noise = if self == Self::Cloud { 0.06 } else { 0.02 };
        let mut signals = Array2::from_shape_simple_fn((SIGNALS, atoms.ncols()), || {
            noise * generator.sample::<f32, _>(StandardNormal)
        });
        for mut signal in signals.rows_mut() {
            for atom in index::sample(&mut generator, atoms.nrows(), self.nonzeros()) {
                let sign = if self == Self::Bars || generator.random() { 1.0 } else { -1.0 };
                signal.scaled_add(sign * generator.random_range(0.4..1.6), &atoms.row(atom));
            }
        }
        signals
    }
}
