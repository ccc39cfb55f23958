//! Sparse codes, with a row for each signal.

use ndarray::Array2;

/// The non-zeros of one signal's code, in no particular order.
#[derive(Debug, Clone, Copy)]
pub struct Code<'a> {
    /// The atoms in use.
    pub atoms: &'a [u32],
    /// Their coefficients.
    pub values: &'a [f32],
}

impl<'a> Code<'a> {
    /// Each atom in use, with its coefficient.
    pub fn entries(self) -> impl Iterator<Item = (usize, f32)> + Clone + 'a {
        self.atoms.iter().zip(self.values).map(|(&atom, &value)| (atom as usize, value))
    }
}

/// An n×p matrix of coefficients in compressed sparse rows.
#[derive(Debug, Clone, PartialEq)]
#[doc(alias = "CSR", alias = "coefficients")]
pub struct Codes {
    pub(crate) atom_count: usize,
    pub(crate) row_starts: Vec<usize>,
    pub(crate) atoms: Vec<u32>,
    pub(crate) values: Vec<f32>,
}

impl Codes {
    /// Makes a matrix with no rows, and a column for each of `atom_count` atoms.
    pub fn empty(atom_count: usize) -> Self {
        Self { atom_count, row_starts: vec![0], atoms: Vec::new(), values: Vec::new() }
    }

    /// The numbers of signals and of atoms.
    pub fn shape(&self) -> (usize, usize) {
        (self.row_starts.len() - 1, self.atom_count)
    }

    /// The non-zeros in all rows together.
    pub fn nonzeros(&self) -> usize {
        self.values.len()
    }

    /// The three arrays of the compressed sparse rows, which SciPy calls `indptr`, `indices` and `data`. Within a
    /// row, atoms come in the order that the coder left them in, unless they have been [sorted](Self::sort_indices).
    pub fn as_csr(&self) -> (&[usize], &[u32], &[f32]) {
        (&self.row_starts, &self.atoms, &self.values)
    }

    /// Puts the atoms of each row in ascending order, as some sparse matrix libraries require.
    pub fn sort_indices(&mut self) {
        // Transposing lists each row's entries in order.
        *self = self.by_atom().by_atom();
    }

    /// The code of one signal.
    #[inline(always)]
    pub fn row(&self, signal: usize) -> Code<'_> {
        let range = self.row_starts[signal]..self.row_starts[signal + 1];
        Code { atoms: &self.atoms[range.clone()], values: &self.values[range] }
    }

    /// The code of each signal in turn.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Code<'_>> {
        (0..self.shape().0).map(|signal| self.row(signal))
    }

    /// Converts the codes to a dense n×p array.
    pub fn to_dense(&self) -> Array2<f32> {
        let mut dense = Array2::zeros(self.shape());
        for (signal, code) in self.rows().enumerate() {
            for (atom, value) in code.entries() {
                dense[[signal, atom]] = value;
            }
        }
        dense
    }

    /// Returns the transpose, which has a row for each atom that lists the signals that use it, in order.
    #[doc(alias = "transpose")]
    pub fn by_atom(&self) -> Self {
        let mut row_starts = vec![0; self.atom_count + 1];
        self.atoms.iter().for_each(|&atom| row_starts[atom as usize + 1] += 1);
        (0..self.atom_count).for_each(|atom| row_starts[atom + 1] += row_starts[atom]);
        let mut signals = vec![0; self.nonzeros()];
        let mut values = vec![0.0; self.nonzeros()];
        let mut next = row_starts.clone();
        for (signal, code) in self.rows().enumerate() {
            for (atom, value) in code.entries() {
                signals[next[atom]] = signal as u32;
                values[next[atom]] = value;
                next[atom] += 1;
            }
        }
        Self { atom_count: self.shape().0, row_starts, atoms: signals, values }
    }

    /// Adds a row, leaving out its zeros.
    #[inline(always)]
    pub fn push(&mut self, entries: impl Iterator<Item = (usize, f32)>) {
        for (atom, value) in entries.filter(|&(_, value)| value != 0.0) {
            self.atoms.push(atom as u32);
            self.values.push(value);
        }
        self.row_starts.push(self.values.len());
    }

    /// Makes room for more rows and non-zeros.
    pub(crate) fn reserve(&mut self, rows: usize, nonzeros: usize) {
        self.row_starts.reserve(rows);
        self.atoms.reserve(nonzeros);
        self.values.reserve(nonzeros);
    }

    /// Adds all the rows of `later`. Panics if those are codes over another number of atoms.
    pub fn append(&mut self, later: &Self) {
        assert_eq!(later.atom_count, self.atom_count, "these codes are from another dictionary");
        let before = self.values.len();
        self.row_starts.extend(later.row_starts[1..].iter().map(|start| before + start));
        self.atoms.extend_from_slice(&later.atoms);
        self.values.extend_from_slice(&later.values);
    }
}
