//! The Adam optimiser (Kingma and Ba 2015), which trains the neural network and sparse filtering.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::linalg::vectorized;

/// β₁ and β₂, the decay rates of the first and second moments.
const BETAS: [f32; 2] = [0.9, 0.999];
/// The number of weights that one thread updates at a time.
const CHUNK: usize = 1 << 14;
/// This is added to both moments at each step. Without it, a weight whose gradient stays zero would decay into denormal
/// numbers, which are slow.
const TINY: f32 = 1e-20;

/// A matrix of weights, with running moments of its gradient.
pub struct Adam {
    pub weights: Array2<f32>,
    moments: [Vec<f32>; 2],
    steps: i32,
}

impl Adam {
    pub fn new(weights: Array2<f32>) -> Self {
        Self { moments: [0, 1].map(|_| vec![0.0; weights.len()]), weights, steps: 0 }
    }

    /// Takes one step with the learning `rate`, which is about the most that any weight moves.
    pub fn step(&mut self, gradient: ArrayView2<'_, f32>, rate: f32) {
        self.steps += 1;
        let [first_correction, second_correction] = BETAS.map(|beta| 1.0 - beta.powi(self.steps));
        let rate = rate * second_correction.sqrt() / first_correction;
        let [means, squares] = &mut self.moments;
        let weights = self.weights.as_slice_mut().expect("stored by rows").par_chunks_mut(CHUNK);
        let gradient = gradient.to_slice().expect("stored by rows").par_chunks(CHUNK);
        (weights, gradient, means.par_chunks_mut(CHUNK), squares.par_chunks_mut(CHUNK))
            .into_par_iter()
            .for_each(|(weights, gradient, means, squares)| {
                let parts = weights.iter_mut().zip(gradient).zip(means).zip(squares);
                vectorized!(|_simd| {
                    for (((weight, gradient), mean), square) in parts {
                        *mean = BETAS[0] * *mean + (1.0 - BETAS[0]) * gradient + TINY;
                        *square = BETAS[1] * *square + (1.0 - BETAS[1]) * gradient * gradient + TINY;
                        *weight -= rate * *mean / square.sqrt();
                    }
                });
            });
    }
}
