//! An orthogonal basis for the span of the active atoms, updated as atoms enter and leave. It does the job that an
//! updated Cholesky factor does in most implementations of OMP and LARS.
//!
//! The active atoms D_S are numbered by *slot*. Each basis vector is a combination of them, q = D_S u, and is
//! stored as one row in two parts:
//!
//! ```text
//! [ Dᵀq: its correlation with every atom | u: its weight on each active atom, by slot ]
//!                                        ^ split()
//! ```
//!
//! The vectors u are the rows of the *inverse factor* U, for which U (D_SᵀD_S) Uᵀ is diagonal. Until an atom
//! leaves, U is L⁻¹ in the Cholesky factorisation LΔLᵀ of that Gram matrix. Solvers keep their residual as a row of
//! the same layout. Adding a multiple of a basis row to it then updates the correlations and the coefficients
//! together, so no step solves a triangular system. Rows are not normalised, which saves a square root at each
//! step.

use pulp::Simd;

use super::solver::Termination;
use crate::dictionary::Dictionary;
use crate::linalg::{self, Buffer, PADDING, Rows, Start, outlined, padded};

/// An atom counts as linearly dependent on the active ones if its squared distance from their span is below this,
/// plus an allowance for rounding.
const DEPENDENT: f32 = 1e-5;
/// That allowance is this rounding error of the Gram matrix times ‖u‖², for the atom's row u of the inverse factor.
const GRAM_ROUNDING: f32 = 4e-7;
/// An atom within this factor of the threshold for dependence is accepted, but costs the result its last digits.
const ILL_CONDITIONED: f32 = 30.0;

/// The active atoms, with an orthogonal basis for their span.
pub struct Basis<'a> {
    /// H = DᵀD, for all the atoms.
    gram: &'a Rows,
    /// The active atoms, by slot.
    pub atoms: Vec<u32>,
    /// The most atoms that may be active: the number wanted, or the number that can be independent if that is less.
    capacity: usize,
    /// A row for each basis vector, laid out as the top of this file shows.
    rows: Rows,
    /// 1/‖q‖² for each basis vector q.
    inverse_squared_lengths: Vec<f32>,
    /// Scratch memory for the weights with which the rows are summed.
    multipliers: Vec<f32>,
    /// Whether an atom has left, which changes the earlier rows.
    has_shrunk: bool,
    /// Whether an atom that was offered lay in the span, or so near it as to cost the last digits.
    is_ill_conditioned: bool,
    /// The row made by [`dual_vector`](Self::dual_vector).
    dual_row: Buffer,
}

impl<'a> Basis<'a> {
    pub fn new(dictionary: &'a Dictionary, most_atoms: usize) -> Self {
        let capacity = most_atoms.min(dictionary.atom_count()).min(dictionary.signal_length());
        // A row has one extra slot, so that an atom can be tried when the basis is full. Rows are added as needed.
        let rows = Rows::zeros(0, (dictionary.gram.width + capacity + 1).next_multiple_of(16));
        Self {
            gram: &dictionary.gram,
            atoms: Vec::with_capacity(capacity),
            capacity,
            dual_row: Buffer::zeros(rows.width),
            rows,
            inverse_squared_lengths: Vec::with_capacity(capacity),
            multipliers: vec![0.0; capacity],
            has_shrunk: false,
            is_ill_conditioned: false,
        }
    }

    /// Allocates a vector with the layout of a row, such as a solver needs for its residual.
    pub fn zero_row(&self) -> Buffer {
        Buffer::zeros(self.rows.width)
    }

    pub fn termination(&self) -> Termination {
        if self.is_ill_conditioned { Termination::IllConditioned } else { Termination::Converged }
    }

    /// The index in a row at which the correlations end and the inverse factor begins. It is the padded number of
    /// atoms.
    #[inline(always)]
    pub fn split(&self) -> usize {
        self.gram.width
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.atoms.len()
    }

    /// How many more atoms fit.
    #[inline(always)]
    pub fn free_slots(&self) -> usize {
        self.capacity - self.len()
    }

    /// How many numbers at the start of a row are in use.
    #[inline(always)]
    pub fn used_width(&self) -> usize {
        self.split() + padded(self.len())
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.atoms.clear();
        self.inverse_squared_lengths.clear();
        self.has_shrunk = false;
        self.is_ill_conditioned = false;
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        // Two bases that have only grown, and that began with the same atoms, already agree in those atoms' rows.
        let can_share = !self.has_shrunk && !other.has_shrunk && self.used_width() == other.used_width();
        let shared =
            self.atoms.iter().zip(&other.atoms).take_while(|(one, other)| can_share && one == other).count();
        let rest = shared * self.rows.width..other.len() * self.rows.width;
        self.rows.numbers.grow_to(rest.end);
        self.rows.numbers[rest.clone()].copy_from_slice(&other.rows.numbers[rest]);
        self.atoms.clone_from(&other.atoms);
        self.inverse_squared_lengths.clone_from(&other.inverse_squared_lengths);
        self.has_shrunk = other.has_shrunk;
        self.is_ill_conditioned = other.is_ill_conditioned;
    }

    /// Adds an atom by one step of Gram–Schmidt, and returns 1 over its squared distance from the earlier span.
    /// Only the inverse factor of the new row is computed; [`correlate_newest`](Self::correlate_newest) does the
    /// rest.
    ///
    /// Returns `None` if the atom is dependent or the basis is full. See
    /// [`rejected_inverse_factor`](Self::rejected_inverse_factor).
    #[inline(always)]
    pub fn try_add<S: Simd>(&mut self, simd: S, atom: usize) -> Option<f32> {
        let slot = self.len();
        let split = self.split();
        let width = self.rows.width;
        self.rows.numbers.grow_to((slot + 1) * width);
        let (earlier, row) = self.rows.numbers.split_at_mut(slot * width);
        let mut squared_distance = self.gram.row(atom)[atom];
        let mut place = atom;
        for (multiplier, weight) in self.multipliers.iter_mut().zip(&self.inverse_squared_lengths) {
            let correlation = earlier[place];
            *multiplier = -correlation * weight;
            squared_distance += correlation * *multiplier;
            place += width;
        }
        // The inverse factor is about to grow by a block of columns, which may hold numbers from an earlier signal.
        if slot.is_multiple_of(PADDING) {
            for row in 0..slot {
                earlier[row * width + split + slot..][..PADDING].copy_from_slice(&[0.0; PADDING]);
            }
        }
        let inverse_factor = &mut row[split..split + padded(slot + 1)];
        linalg::combine(
            simd,
            inverse_factor,
            Start::Zero,
            terms(earlier, width, split, &self.multipliers[..slot]),
        );
        let threshold = DEPENDENT + GRAM_ROUNDING * linalg::dot(simd, inverse_factor, inverse_factor);
        inverse_factor[slot] = 1.0;
        self.is_ill_conditioned |= squared_distance <= ILL_CONDITIONED * threshold;
        if squared_distance <= threshold || slot == self.capacity {
            return None;
        }
        self.atoms.push(atom as u32);
        self.inverse_squared_lengths.push(squared_distance.recip());
        Some(squared_distance.recip())
    }

    /// The weights, by slot, with which the active atoms cancel the atom that was just rejected as dependent.
    #[inline(always)]
    pub fn rejected_inverse_factor(&self) -> &[f32] {
        &self.rows.row(self.len())[self.split()..][..self.len()]
    }

    /// Completes the row of the atom just added, by computing its correlations.
    #[inline(always)]
    pub fn correlate_newest<S: Simd>(&mut self, simd: S) {
        let slot = self.len() - 1;
        let split = self.split();
        let width = self.rows.width;
        let (earlier, row) = self.rows.numbers.split_at_mut(slot * width);
        let start = Start::From(self.gram.row(self.atoms[slot] as usize));
        let terms = terms(earlier, width, 0, &self.multipliers[..slot]);
        // The direction alternates, so that when the rows outgrow the cache a pass begins with the part that is
        // still in it.
        linalg::combine_in_order(simd, &mut row[..split], start, terms, slot % 2 == 1);
    }

    /// The row of the atom that was added last.
    #[inline(always)]
    pub fn newest(&self) -> &[f32] {
        &self.rows.row(self.len() - 1)[..self.used_width()]
    }

    /// Computes the row of the dual basis vector for `slot`: the vector in the span that has correlation 1 with
    /// that atom, and 0 with the other active atoms. Its weight on that atom equals its squared length.
    #[inline(always)]
    pub fn dual_vector<S: Simd>(&mut self, simd: S, slot: usize) -> &[f32] {
        let column = self.split() + slot;
        let used_width = self.used_width();
        let width = self.rows.width;
        let rows = &*self.rows.numbers;
        for (index, (multiplier, weight)) in
            self.multipliers.iter_mut().zip(&self.inverse_squared_lengths).enumerate()
        {
            *multiplier = rows[index * width + column] * weight;
        }
        let row = &mut self.dual_row[..used_width];
        linalg::combine(simd, row, Start::Zero, terms(rows, width, 0, &self.multipliers[..self.atoms.len()]));
        row
    }

    /// Takes the atom in `slot` out of the basis, and moves the last slot into its place. The `tracked` vectors,
    /// which have the layout of a row, are updated to match. So are `squared_distances`, each atom's from the span,
    /// unless that slice is empty.
    #[inline(always)]
    pub fn remove<S: Simd>(
        &mut self,
        simd: S,
        slot: usize,
        tracked: &mut [&mut [f32]],
        squared_distances: &mut [f32],
    ) {
        outlined(
            simd,
            #[inline(always)]
            || self.reflect_out(simd, slot, tracked, squared_distances),
        );
    }

    #[inline(always)]
    fn reflect_out<S: Simd>(
        &mut self,
        simd: S,
        slot: usize,
        tracked: &mut [&mut [f32]],
        squared_distances: &mut [f32],
    ) {
        let last = self.len() - 1;
        let split = self.split();
        let used_width = self.used_width();
        let width = self.rows.width;
        let columns = [split + slot, split + last];
        self.dual_vector(simd, slot);
        let removed_direction = &mut self.dual_row[..used_width];
        let squared_length = removed_direction[split + slot];
        for vector in tracked {
            eliminate(simd, vector, removed_direction, columns);
        }
        for (squared_distance, correlation) in squared_distances.iter_mut().zip(&*removed_direction) {
            *squared_distance += correlation * correlation / squared_length;
        }
        // A Householder reflection turns the direction that the span loses into the last row, which is then
        // dropped.
        let (kept, dropped) = self.rows.numbers.split_at_mut(last * width);
        let weight =
            (squared_length * self.inverse_squared_lengths[last]).sqrt().copysign(dropped[split + slot]);
        linalg::add_scaled(simd, removed_direction, weight, dropped);
        for index in 0..last {
            eliminate(simd, &mut kept[index * width..], removed_direction, columns);
        }
        self.inverse_squared_lengths.pop();
        self.has_shrunk = true;
        self.atoms.swap_remove(slot);
    }
}

/// Pairs consecutive rows, each from column `first` on, with their `multipliers`.
#[inline(always)]
fn terms<'a>(
    rows: &'a [f32],
    width: usize,
    first: usize,
    multipliers: &'a [f32],
) -> impl Iterator<Item = (&'a [f32], f32)> + Clone {
    multipliers.iter().enumerate().map(move |(index, &weight)| (&rows[index * width + first..], weight))
}

/// Subtracts the multiple of `with` that zeroes one column of `vector`, and then moves the last column there.
#[inline(always)]
fn eliminate<S: Simd>(simd: S, vector: &mut [f32], with: &[f32], [column, last]: [usize; 2]) {
    let weight = -vector[column] / with[column];
    linalg::add_scaled(simd, &mut vector[..with.len()], weight, with);
    vector[column] = vector[last];
    vector[last] = 0.0;
}
