//! An orthogonal basis of the chosen atoms, which atoms can join and leave.
//!
//! A basis vector is kept as one row in two parts: its correlation with every atom, and then its
//! recipe, the weight of each chosen atom in it, by slot. Any vector in the span can be *tracked*
//! in the same layout, so one pass updates both the correlations and the coefficients, and no step
//! solves a triangular system. Rows are not normalised, which saves a square root a step.

use pulp::Simd;

use super::solver::Termination;
use crate::linalg::{self, Buffer, PADDING, Rows, Start, outlined, padded};
use crate::model::Dictionary;

/// An atom depends on the chosen ones if the squared length of its part outside their span is below
/// this, plus the rounding in the Gram matrix, which grows with the squared length of its recipe.
const DEPENDENT: f32 = 1e-5;
const GRAM_ROUNDING: f32 = 4e-7;
/// Within this factor of being dependent, an atom costs the result its last digits.
const ILL_CONDITIONED: f32 = 30.0;

pub struct Basis<'a> {
    gram: &'a Rows,
    /// The chosen atoms, by slot.
    pub atoms: Vec<u32>,
    /// No more atoms than this can be independent, or are wanted.
    capacity: usize,
    rows: Rows,
    /// 1 over each basis vector's squared length.
    weights: Vec<f32>,
    mix: Vec<f32>,
    has_shrunk: bool,
    /// Whether it has met an atom that is in the span, or so near it as to cost the last digits.
    is_doubtful: bool,
    /// The row made by [`isolate`](Self::isolate).
    isolated: Buffer,
}

impl<'a> Basis<'a> {
    pub fn new(dictionary: &'a Dictionary, most_atoms: usize) -> Self {
        let capacity = most_atoms.min(dictionary.atom_count()).min(dictionary.signal_length());
        // One spare slot, for trying an atom when the basis is full. Rows are added as they are needed.
        let rows = Rows::zeros(0, (dictionary.gram.width + capacity + 1).next_multiple_of(16));
        Self {
            gram: &dictionary.gram,
            atoms: Vec::with_capacity(capacity),
            capacity,
            isolated: Buffer::zeros(rows.width),
            rows,
            weights: Vec::with_capacity(capacity),
            mix: vec![0.0; capacity],
            has_shrunk: false,
            is_doubtful: false,
        }
    }

    /// Room for a tracked vector.
    pub fn tracked(&self) -> Buffer {
        Buffer::zeros(self.rows.width)
    }

    pub fn termination(&self) -> Termination {
        if self.is_doubtful { Termination::IllConditioned } else { Termination::Converged }
    }

    /// Where the recipe starts in a row.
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
    pub fn room(&self) -> usize {
        self.capacity - self.len()
    }

    /// How much of a row is in use.
    #[inline(always)]
    pub fn live(&self) -> usize {
        self.split() + padded(self.len())
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.atoms.clear();
        self.weights.clear();
        (self.has_shrunk, self.is_doubtful) = (false, false);
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        // Bases that only grew, and began with the same atoms, have those rows in common already.
        let are_alike = !self.has_shrunk && !other.has_shrunk && self.live() == other.live();
        let shared =
            self.atoms.iter().zip(&other.atoms).take_while(|(one, other)| are_alike && one == other).count();
        let rest = shared * self.rows.width..other.len() * self.rows.width;
        self.rows.numbers.grow_to(rest.end);
        self.rows.numbers[rest.clone()].copy_from_slice(&other.rows.numbers[rest]);
        self.atoms.clone_from(&other.atoms);
        self.weights.clone_from(&other.weights);
        (self.has_shrunk, self.is_doubtful) = (other.has_shrunk, other.is_doubtful);
    }

    /// Adds an atom, and returns 1 over the squared length of its part outside the span. Only the
    /// new row's recipe is ready: [`correlate_newest`](Self::correlate_newest) does the rest.
    /// A dependent atom is refused, and leaves the [`refused_recipe`](Self::refused_recipe).
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, simd: S, atom: usize) -> Option<f32> {
        let (slot, split, width) = (self.len(), self.split(), self.rows.width);
        self.rows.numbers.grow_to((slot + 1) * width);
        let (earlier, row) = self.rows.numbers.split_at_mut(slot * width);
        let (mut outside, mut place) = (self.gram.row(atom)[atom], atom);
        for (mix, weight) in self.mix.iter_mut().zip(&self.weights) {
            let along = earlier[place];
            *mix = -along * weight;
            (outside, place) = (outside + along * *mix, place + width);
        }
        if slot % PADDING == 0 {
            for row in 0..slot {
                earlier[row * width + split + slot..][..PADDING].copy_from_slice(&[0.0; PADDING]);
            }
        }
        let recipe = &mut row[split..split + padded(slot + 1)];
        linalg::combine(simd, recipe, Start::Zero, terms(earlier, width, split, &self.mix[..slot]));
        let doubt = DEPENDENT + GRAM_ROUNDING * linalg::dot(simd, recipe, recipe);
        recipe[slot] = 1.0;
        self.is_doubtful |= outside <= ILL_CONDITIONED * doubt;
        if outside <= doubt || slot == self.capacity {
            return None;
        }
        self.atoms.push(atom as u32);
        self.weights.push(outside.recip());
        Some(outside.recip())
    }

    /// The weights, by slot, with which the chosen atoms cancel the atom just refused.
    #[inline(always)]
    pub fn refused_recipe(&self) -> &[f32] {
        &self.rows.row(self.len())[self.split()..][..self.len()]
    }

    /// Completes the row of the atom just admitted.
    #[inline(always)]
    pub fn correlate_newest<S: Simd>(&mut self, simd: S) {
        let (slot, split, width) = (self.len() - 1, self.split(), self.rows.width);
        let (earlier, row) = self.rows.numbers.split_at_mut(slot * width);
        let start = Start::From(self.gram.row(self.atoms[slot] as usize));
        let terms = terms(earlier, width, 0, &self.mix[..slot]);
        // To and fro, so that rows too many for the cache still begin with the part that is in it.
        linalg::combine_in_order(simd, &mut row[..split], start, terms, slot % 2 == 1);
    }

    #[inline(always)]
    pub fn newest(&self) -> &[f32] {
        &self.rows.row(self.len() - 1)[..self.live()]
    }

    /// The row of the vector in the span that has correlation 1 with the atom in `slot`, and 0 with
    /// the other chosen atoms. Its recipe at `slot` is its squared length.
    #[inline(always)]
    pub fn isolate<S: Simd>(&mut self, simd: S, slot: usize) -> &[f32] {
        let (column, live, width) = (self.split() + slot, self.live(), self.rows.width);
        let rows = &*self.rows.numbers;
        for (index, (mix, weight)) in self.mix.iter_mut().zip(&self.weights).enumerate() {
            *mix = rows[index * width + column] * weight;
        }
        let row = &mut self.isolated[..live];
        linalg::combine(simd, row, Start::Zero, terms(rows, width, 0, &self.mix[..self.atoms.len()]));
        row
    }

    /// Takes the atom in `slot` out of the basis and of the `tracked` vectors; the last slot moves
    /// into its place. `outside`, if not empty, follows each atom's squared length outside the span.
    #[inline(always)]
    pub fn remove<S: Simd>(&mut self, simd: S, slot: usize, tracked: &mut [&mut [f32]], outside: &mut [f32]) {
        outlined(
            simd,
            #[inline(always)]
            || self.reflect_out(simd, slot, tracked, outside),
        );
    }

    #[inline(always)]
    fn reflect_out<S: Simd>(
        &mut self,
        simd: S,
        slot: usize,
        tracked: &mut [&mut [f32]],
        outside: &mut [f32],
    ) {
        let (last, split, live, width) = (self.len() - 1, self.split(), self.live(), self.rows.width);
        let columns = [split + slot, split + last];
        self.isolate(simd, slot);
        let lost = &mut self.isolated[..live];
        let squared_length = lost[split + slot];
        for vector in tracked {
            eliminate(simd, vector, lost, columns);
        }
        for (outside, along) in outside.iter_mut().zip(&*lost) {
            *outside += along * along / squared_length;
        }
        // A Householder reflection turns the lost direction into the last row, which is then dropped.
        let (kept, dropped) = self.rows.numbers.split_at_mut(last * width);
        let weight = (squared_length * self.weights[last]).sqrt().copysign(dropped[split + slot]);
        linalg::add_scaled(simd, lost, weight, dropped);
        for index in 0..last {
            eliminate(simd, &mut kept[index * width..], lost, columns);
        }
        self.weights.pop();
        self.has_shrunk = true;
        self.atoms.swap_remove(slot);
    }
}

/// Consecutive rows, each from column `first` on, paired with `mix`.
#[inline(always)]
fn terms<'a>(
    rows: &'a [f32],
    width: usize,
    first: usize,
    mix: &'a [f32],
) -> impl Iterator<Item = (&'a [f32], f32)> + Clone {
    mix.iter().enumerate().map(move |(index, &weight)| (&rows[index * width + first..], weight))
}

/// Subtracts the multiple of `with` that zeroes one column of `vector`, and moves the last there.
#[inline(always)]
fn eliminate<S: Simd>(simd: S, vector: &mut [f32], with: &[f32], [column, last]: [usize; 2]) {
    let weight = -vector[column] / with[column];
    linalg::add_scaled(simd, &mut vector[..with.len()], weight, with);
    vector[column] = vector[last];
    vector[last] = 0.0;
}
