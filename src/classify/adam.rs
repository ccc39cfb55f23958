//! Adam (Kingma and Ba 2015), for the few things here that are learned by plain gradient steps.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::linalg::vectorized;

const FADING: [f32; 2] = [0.9, 0.999];
const PART: usize = 1 << 14;
/// Keeps the moments of a weight whose gradient stays zero out of the slow denormal numbers.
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

    /// Moves each weight by about `rate` at most.
    pub fn step(&mut self, gradient: ArrayView2<'_, f32>, rate: f32) {
        self.steps += 1;
        let [first, second] = FADING.map(|fading| 1.0 - fading.powi(self.steps));
        let (rate, [means, squares]) = (rate * second.sqrt() / first, &mut self.moments);
        let weights = self.weights.as_slice_mut().expect("stored by rows").par_chunks_mut(PART);
        let gradient = gradient.to_slice().expect("stored by rows").par_chunks(PART);
        (weights, gradient, means.par_chunks_mut(PART), squares.par_chunks_mut(PART))
            .into_par_iter()
            .for_each(|(weights, gradient, means, squares)| {
                let parts = weights.iter_mut().zip(gradient).zip(means).zip(squares);
                vectorized!(|_simd| {
                    for (((weight, slope), mean), square) in parts {
                        *mean = FADING[0] * *mean + (1.0 - FADING[0]) * slope + TINY;
                        *square = FADING[1] * *square + (1.0 - FADING[1]) * slope * slope + TINY;
                        *weight -= rate * *mean / square.sqrt();
                    }
                });
            });
    }
}
