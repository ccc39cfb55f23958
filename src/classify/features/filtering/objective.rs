//! Sparse filtering's objective and its gradient.
//!
//! tests/suite includes this file to run its test, so it imports nothing from this crate.

use atomscope_core::linalg;
use ndarray::{Array2, ArrayView2, Axis};

/// The ε in √(x² + ε), which is a differentiable stand-in for |x|.
const EPSILON: f32 = 1e-8;

pub fn filtered(weights: &Array2<f32>, patches: ArrayView2<'_, f32>) -> Array2<f32> {
    let mut products = Array2::zeros((patches.nrows(), weights.nrows()));
    linalg::parallel_product(products.view_mut(), patches, weights.t());
    products
}

pub fn soft_abs(products: &Array2<f32>) -> Array2<f32> {
    products.mapv(|product| (product * product + EPSILON).sqrt())
}

/// Scales `values` to unit length along `axis`, and also returns their original lengths.
pub fn normalized(values: Array2<f32>, axis: Axis) -> (Array2<f32>, Array2<f32>) {
    let lengths = values.pow2().sum_axis(axis).sqrt().insert_axis(axis);
    (values / &lengths, lengths)
}

/// The gradient of the objective with respect to the weights, by backpropagation through both normalisations.
pub fn gradient(weights: &Array2<f32>, patches: ArrayView2<'_, f32>) -> Array2<f32> {
    let products = filtered(weights, patches);
    let sizes = soft_abs(&products);
    let by_filter = normalized(sizes.clone(), Axis(0));
    let by_patch = normalized(by_filter.0.clone(), Axis(1));
    let back_through = |gradients: Array2<f32>, (units, lengths): &(Array2<f32>, Array2<f32>), axis: Axis| {
        let along = (&gradients * units).sum_axis(axis).insert_axis(axis);
        (gradients - units * &along) / lengths
    };
    let gradients =
        back_through(back_through(Array2::ones(sizes.dim()), &by_patch, Axis(1)), &by_filter, Axis(0));
    let mut gradient = Array2::zeros(weights.dim());
    linalg::parallel_product(gradient.view_mut(), (gradients * products / sizes).t(), patches);
    gradient
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_the_objectives_slope() {
        let wave = |shape, rate: f32| {
            Array2::from_shape_fn(shape, |(row, column)| {
                (rate * (1 + 7 * row + column * column) as f32).sin()
            })
        };
        let weights = wave((3, 4), 1.3);
        let patches = wave((6, 4), 0.7);
        let objective = |weights: &Array2<f32>| {
            normalized(normalized(soft_abs(&filtered(weights, patches.view())), Axis(0)).0, Axis(1)).0.sum()
        };
        for (at, slope) in gradient(&weights, patches.view()).indexed_iter() {
            let [below, above] = [-1e-3, 1e-3].map(|change| {
                let mut moved = weights.clone();
                moved[at] += change;
                objective(&moved)
            });
            assert!((slope - (above - below) / 2e-3).abs() < 5e-3, "{at:?}");
        }
    }
}
