//! A dictionary, with what every coder needs of it computed once.

mod codes;
mod encoder;

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2, s};
use pulp::Simd;

pub use self::codes::{Code, Codes};
pub use self::encoder::{Activation, Encoder};
use crate::error::ensure;
use crate::linalg::{self, Buffer, Panels, Rows, Start, vectorized};
use crate::{Error, Result};

/// The most atoms a dictionary may have: their Gram matrix then takes 1 GB.
pub const MAX_ATOMS: usize = 16_384;
/// The most samples a signal may have.
pub const MAX_SIGNAL_LENGTH: usize = 65_536;

/// p atoms of length d, one a row. Atoms may have any length, zero included.
#[derive(Debug)]
pub struct Dictionary {
    atoms: Array2<f32>,
    /// The atoms scaled to unit length. Coders see only these.
    pub(crate) unit: Rows,
    /// `unit` again, laid out for the product with signals.
    pub(crate) panels: Panels,
    /// The Gram matrix of `unit`, whose entries are the cosines between atoms.
    pub(crate) gram: Rows,
    /// The length of each atom as it was given. It is 1 for a zero atom and in the padding, so that it is always
    /// safe to divide by.
    pub(crate) lengths: Buffer,
    /// The reciprocals of `lengths`.
    pub(crate) inverse_lengths: Buffer,
    /// ‖D‖₂² for the unit atoms, estimated when it is first needed.
    squared_norm: OnceLock<f32>,
    /// See [`effective_rank`](Self::effective_rank), which computes it when it is first needed.
    effective_rank: OnceLock<usize>,
}

impl Dictionary {
    /// Takes a p×d array of finite numbers.
    pub fn new(atoms: Array2<f32>) -> Result<Self> {
        let (count, length) = atoms.dim();
        ensure!(
            (1..=MAX_ATOMS).contains(&count),
            Error::Shape(format!("a dictionary has 1 to {MAX_ATOMS} atoms, not {count}"))
        );
        ensure!(
            (1..=MAX_SIGNAL_LENGTH).contains(&length),
            Error::Shape(format!("an atom has 1 to {MAX_SIGNAL_LENGTH} samples, not {length}"))
        );
        let atoms = if atoms.is_standard_layout() { atoms } else { atoms.as_standard_layout().into_owned() };
        let mut unit = Rows::zeros(count, length);
        unit.top_mut(count).slice_mut(s![.., ..length]).assign(&atoms);
        let mut lengths = Buffer::filled(count, 1.0);
        let mut inverse_lengths = Buffer::filled(count, 1.0);
        for atom in 0..count {
            let size = vectorized!(|simd| linalg::normalize(simd, unit.row_mut(atom)));
            ensure!(
                size.is_finite(),
                Error::NotFinite(format!("atom {atom} holds a value that is not a finite number"))
            );
            if size.is_normal() {
                lengths[atom] = size;
                inverse_lengths[atom] = size.recip();
            } else {
                unit.row_mut(atom).fill(0.0);
            }
        }
        let panels = Panels::new(&unit, count, length);
        let mut gram = Rows::zeros(count, count);
        linalg::map_row_blocks(gram.top_mut(count), 32, |rows, mut out| {
            let atoms = &unit.numbers[rows.start * unit.width..rows.end * unit.width];
            panels.multiply(atoms, unit.width, out.as_slice_mut().expect("stored by rows"));
        });
        let (squared_norm, effective_rank) = Default::default();
        Ok(Self { atoms, unit, panels, gram, lengths, inverse_lengths, squared_norm, effective_rank })
    }

    /// Scales each atom to unit length, and then makes a dictionary as [`new`](Self::new) does.
    pub fn normalized(atoms: Array2<f32>) -> Result<Self> {
        Self::new(linalg::unit_rows(atoms))
    }

    /// The atoms as given, p×d.
    pub fn atoms(&self) -> ArrayView2<'_, f32> {
        self.atoms.view()
    }

    /// p, the number of atoms.
    pub fn atom_count(&self) -> usize {
        self.atoms.nrows()
    }

    /// d, the number of samples in a signal.
    pub fn signal_length(&self) -> usize {
        self.atoms.ncols()
    }

    /// Fails unless signals of this `length` fit the atoms.
    pub fn check_length(&self, length: usize) -> Result<()> {
        let atoms = self.signal_length();
        ensure!(length == atoms, Error::SignalLength { signals: length, atoms });
        Ok(())
    }

    /// Reconstructs the n×d signals Dz that `codes` stand for. Panics if they are codes over another number of atoms.
    #[doc(alias = "reconstruct", alias = "decode")]
    pub fn rebuild(&self, codes: &Codes) -> Array2<f32> {
        assert_eq!(codes.shape().1, self.atom_count(), "these codes are from another dictionary");
        let mut signals = Array2::zeros((codes.shape().0, self.signal_length()));
        linalg::map_row_blocks(signals.view_mut(), 256, |rows, mut out| {
            let mut sum = Buffer::zeros(self.signal_length());
            for (signal, mut out) in rows.zip(out.rows_mut()) {
                vectorized!(|simd| self.add_up(simd, &mut sum, Start::Zero, 1.0, codes.row(signal)));
                out.assign(&ndarray::aview1(&sum[..self.signal_length()]));
            }
        });
        signals
    }

    /// `out = start + factor · Dz`, on a padded slice.
    #[inline(always)]
    pub(crate) fn add_up<S: Simd>(
        &self,
        simd: S,
        out: &mut [f32],
        start: Start<'_>,
        factor: f32,
        code: Code<'_>,
    ) {
        let unit = &*self.unit.numbers;
        let width = self.unit.width;
        let lengths = &*self.lengths;
        let terms =
            code.entries().map(|(atom, value)| (&unit[atom * width..], factor * value * lengths[atom]));
        linalg::combine(simd, out, start, terms);
    }

    /// The other atom that is most coherent with this one, and the absolute cosine between them.
    #[doc(alias = "duplicate atom", alias = "most coherent atom")]
    pub fn most_coherent_atom(&self, atom: usize) -> Option<(usize, f32)> {
        let cosines = self.gram.row(atom)[..self.atom_count()].iter().map(|cosine| cosine.abs().min(1.0));
        let others = cosines.enumerate().filter(|&(other, _)| other != atom);
        others.reduce(|best, next| if next.1 > best.1 { next } else { best })
    }

    /// The largest absolute cosine between two atoms.
    #[doc(alias = "mutual coherence")]
    pub fn coherence(&self) -> f32 {
        (0..self.atom_count()).map(|atom| self.coherence_with_earlier(atom)).fold(0.0, f32::max)
    }

    /// The largest absolute cosine between this atom and one with a lower index.
    pub(crate) fn coherence_with_earlier(&self, atom: usize) -> f32 {
        let (whole, rest) = self.gram.row(atom)[..atom].split_at(atom - atom % linalg::PADDING);
        let largest = vectorized!(|simd| linalg::largest_magnitude(simd, whole));
        rest.iter().fold(largest, |largest, cosine| largest.max(cosine.abs())).min(1.0)
    }

    /// How many directions the atoms spread over: (Σλ)²/Σλ² for the eigenvalues λ of the Gram matrix, rounded. It is
    /// d for a tight frame, and 1 if all atoms are parallel.
    #[doc(alias = "participation ratio")]
    pub(crate) fn effective_rank(&self) -> usize {
        *self.effective_rank.get_or_init(|| {
            let (mut trace, mut energy) = (0.0, 0.0);
            for atom in 0..self.atom_count() {
                trace += f64::from(self.gram.row(atom)[atom]);
                energy += vectorized!(|simd| linalg::energy(simd, self.gram.row(atom)));
            }
            (trace * trace / energy.max(1.0)).round() as usize
        })
    }

    /// The longest fixed gradient step that is sure not to raise the error. It is nine tenths of 2/‖D‖₂² for the
    /// unit atoms; the margin is there because power iteration approaches the norm from below.
    #[doc(alias = "Lipschitz constant")]
    pub fn safe_step(&self) -> f32 {
        1.8 / self.squared_norm.get_or_init(|| self.power_iteration()).max(1.0)
    }

    /// Estimates ‖D‖₂², the largest eigenvalue of the Gram matrix.
    fn power_iteration(&self) -> f32 {
        let all: Vec<u32> = (0..self.atom_count() as u32).collect();
        // The starting vector is irregular, because a regular one can be orthogonal to the leading eigenvector.
        let mut weights: Vec<f32> = all.iter().map(|&atom| 1.5 + (atom as f32 * 2.4).sin()).collect();
        let mut combination = Buffer::zeros(self.signal_length());
        let mut growth = 0.0;
        for _ in 0..24 {
            growth = vectorized!(|simd| {
                linalg::combine(simd, &mut combination, Start::Zero, self.unit.weighted(&all, &weights));
                linalg::dots(simd, &mut weights, &combination, &self.unit, &all);
                linalg::normalize(simd, &mut weights)
            });
        }
        growth
    }
}
