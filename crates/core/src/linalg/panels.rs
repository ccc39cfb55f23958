//! The product Dᵀx, which coding computes for every signal. A general library repacks the dictionary for each block
//! of signals, which costs up to a third more time. Here it is packed once.

use pulp::Simd;

use super::{Lanes, Rows, padded, vector_count, vectorized};

/// The number of signals that are multiplied at once by two vectors of atoms, which keeps eight sums in registers.
/// Twelve sums would need all of AVX2's registers, and the compiler would spill some.
const SIGNALS: usize = 4;

/// The number of atoms in a panel.
#[inline(always)]
fn panel_width<S: Simd>(_: S) -> usize {
    padded(2 * S::F32_LANES)
}

/// Atoms in panels, each stored sample by sample.
#[derive(Debug)]
pub struct Panels {
    panels: Vec<Rows>,
    length: usize,
    /// The number of atoms, padded.
    width: usize,
}

impl Panels {
    /// Packs the first `count` rows of `atoms`, which have `length` samples each.
    pub fn new(atoms: &Rows, count: usize, length: usize) -> Self {
        let most = vectorized!(|simd| panel_width(simd));
        let pack = |first: usize| {
            let mut panel = Rows::zeros(length, most.min(count - first));
            for (column, atom) in (first..count).take(most).enumerate() {
                for (row, &sample) in panel.numbers.chunks_exact_mut(panel.width).zip(atoms.row(atom)) {
                    row[column] = sample;
                }
            }
            panel
        };
        Self { panels: (0..count).step_by(most).map(pack).collect(), length, width: padded(count) }
    }

    /// Computes the dot product of every signal with every atom. A signal begins every `stride` numbers, and its
    /// products fill one padded row of `out`.
    pub fn multiply(&self, signals: &[f32], stride: usize, out: &mut [f32]) {
        vectorized!(|simd| self.multiply_with(simd, signals, stride, out));
    }

    #[inline(always)]
    fn multiply_with<S: Simd>(&self, simd: S, signals: &[f32], stride: usize, out: &mut [f32]) {
        let count = signals.len() / stride;
        let group = |first: usize| {
            // A last, short group repeats its last signal.
            let rows: [usize; SIGNALS] = std::array::from_fn(|row| (first + row).min(count - 1));
            Group {
                signals: rows.map(|row| &signals[row * stride..][..self.length]),
                places: rows.map(|row| row * self.width),
            }
        };
        let groups: Vec<_> = (0..count).step_by(SIGNALS).map(group).collect();
        for (index, panel) in self.panels.iter().enumerate() {
            let out = &mut out[index * panel_width(simd)..];
            let vectors = vector_count::<S>(panel.width);
            for at in (0..vectors).step_by(2) {
                for group in &groups {
                    match vectors - at {
                        1 => group.tile::<S, 1>(simd, panel, at * S::F32_LANES, out),
                        _ => group.tile::<S, 2>(simd, panel, at * S::F32_LANES, out),
                    }
                }
            }
        }
    }
}

/// Some signals, and where their rows of products begin.
struct Group<'a> {
    signals: [&'a [f32]; SIGNALS],
    places: [usize; SIGNALS],
}

impl Group<'_> {
    #[inline(always)]
    fn tile<S: Simd, const VECTORS: usize>(&self, simd: S, panel: &Rows, column: usize, out: &mut [f32]) {
        let span = VECTORS * S::F32_LANES;
        let length = self.signals[0].len();
        let signals = self.signals.map(|signal| &signal[..length]);
        let mut sums = [[simd.splat(0.0); VECTORS]; SIGNALS];
        // For a full panel the width is a compile-time constant, which saves a division.
        let width = if span == panel_width(simd) { span } else { panel.width };
        for (sample, atoms) in (0..length).zip(panel.numbers.chunks_exact(width)) {
            let atoms = &atoms[column..column + span];
            for (sums, signal) in sums.iter_mut().zip(signals) {
                for (at, sum) in sums.iter_mut().enumerate() {
                    *sum = simd.load(atoms, at).mul_add(simd.splat(signal[sample]), *sum);
                }
            }
        }
        for (sums, place) in sums.iter().zip(self.places) {
            for (at, sum) in sums.iter().enumerate() {
                sum.store(&mut out[place + column..][..span], at);
            }
        }
    }
}
