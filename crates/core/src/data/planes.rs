//! Taking the channels of patches apart, and putting them together again.

use ndarray::Array2;

use super::PatchShape;

impl PatchShape {
    /// A grey patch for each channel of each of the `patches`, which have this shape.
    pub fn split_channels(self, patches: Array2<f32>) -> Array2<f32> {
        let pixels = self.height * self.width;
        transposed_rows(patches, [pixels, self.channels], pixels)
    }

    /// The reverse of [`split_channels`](Self::split_channels).
    pub fn join_channels(self, planes: Array2<f32>) -> Array2<f32> {
        transposed_rows(planes, [self.channels, self.height * self.width], self.length())
    }
}

/// Transposes each run of samples that makes a matrix of this size, and cuts all into rows of `length`.
fn transposed_rows(samples: Array2<f32>, [rows, columns]: [usize; 2], length: usize) -> Array2<f32> {
    if rows == 1 || columns == 1 {
        return samples;
    }
    let mut transposed = Array2::zeros((samples.len() / length, length));
    let matrices = samples.as_slice().expect("stored by rows").chunks_exact(rows * columns);
    for (to, from) in
        transposed.as_slice_mut().expect("stored by rows").chunks_exact_mut(rows * columns).zip(matrices)
    {
        for (column, to) in to.chunks_exact_mut(rows).enumerate() {
            to.iter_mut().zip(from[column..].iter().step_by(columns)).for_each(|(to, from)| *to = *from);
        }
    }
    transposed
}
