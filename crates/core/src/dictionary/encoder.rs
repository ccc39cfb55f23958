//! FASE's encoder: a guess f(x) at the code, in one matrix product.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2};
use pulp::Simd;

use crate::linalg::{self, Lanes, Vector, vectorized};
use crate::settings::choices;

choices! {
    /// The form of f.
    Activation {
        /// σ(Wx + b).
        Sigmoid = "sigmoid",
        /// σ(Wx), as in Mahnaz (2015). It stays near ½, so it guesses sparse codes badly.
        PlainSigmoid = "plain-sigmoid",
        /// tanh(Wx).
        Tanh = "tanh",
        /// max(Wx + b, 0).
        Relu = "relu",
        /// sign(Wx) max(|Wx| + b, 0): a soft threshold at −b.
        SoftThreshold = "soft-threshold",
    }
}

impl Activation {
    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, input: Vector<S>, bias: Vector<S>) -> Vector<S> {
        let zero = simd.splat(0.0);
        let one = simd.splat(1.0);
        match self {
            Self::Sigmoid | Self::PlainSigmoid => one / (one + (zero - input - bias).exp()),
            Self::Tanh => one - simd.splat(2.0) / (one + (input + input).exp()),
            Self::Relu => (input + bias).max(zero),
            Self::SoftThreshold => (input.abs() + bias).max(zero) ^ input.sign_bit(),
        }
    }
}

/// f(x) = activation(Wx, b).
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Encoder {
    /// The form of f.
    pub activation: Activation,
    /// W, p×d.
    pub weights: Array2<f32>,
    /// b, one for each atom; zero where the activation has none.
    pub bias: Array1<f32>,
}

impl Encoder {
    /// The guesses for n×d signals, n×p.
    pub fn guess(&self, signals: ArrayView2<'_, f32>) -> Array2<f32> {
        let signals = signals.as_standard_layout();
        let mut guesses = Array2::zeros((signals.nrows(), self.bias.len()));
        linalg::map_row_blocks(guesses.view_mut(), 64, |rows, out| {
            self.guess_into(signals.slice(ndarray::s![rows, ..]), out);
        });
        guesses
    }

    /// Like [`guess`](Self::guess), but runs on this thread and writes to `out`. Both arrays must be contiguous.
    pub fn guess_into(&self, signals: ArrayView2<'_, f32>, mut out: ArrayViewMut2<'_, f32>) {
        linalg::product(out.view_mut(), signals, self.weights.t());
        let bias = self.bias.as_slice().expect("a vector is contiguous");
        for mut row in out.rows_mut() {
            let row = row.as_slice_mut().expect("stored by rows");
            vectorized!(|simd| self.activate(simd, row, bias));
        }
    }

    #[inline(always)]
    fn activate<S: Simd>(&self, simd: S, row: &mut [f32], bias: &[f32]) {
        let vectors = linalg::vector_count::<S>(row.len());
        for at in 0..vectors {
            self.activation.apply(simd, simd.load(row, at), simd.load(bias, at)).store(row, at);
        }
        for at in vectors * S::F32_LANES..row.len() {
            row[at] = self.activation.apply(simd, simd.splat(row[at]), simd.splat(bias[at])).largest();
        }
    }
}
