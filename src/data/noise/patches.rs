//! Splitting each patch's energy into texture and noise.
//!
//! An image's texture lies mostly in the leading principal components of its patches, while white noise is spread
//! equally over all of them. The last few components therefore measure the noise, and the rest measure the texture. The
//! noise in the two parts is independent, so choosing patches for their weak texture does not bias the estimate of the
//! noise.

use ndarray::{Array2, ArrayView2, Axis, s};

use crate::data::{Extent, Image, PatchShape, Position};
use crate::{Result, linalg};

const PATCHES_EXAMINED: usize = 20_000;
/// The most positions that are searched for usable patches, in case most of the image is blank.
const POSITIONS_TRIED: usize = 400_000;
const FEWEST_PATCHES: usize = 50;
/// One principal component in this many measures the noise.
const NOISE_COMPONENTS: usize = 4;

/// The brightness, texture and noise of one patch.
#[derive(Debug, Clone, Copy)]
pub struct Energy {
    /// The mean of the patch's samples.
    pub brightness: f64,
    /// The mean square of its leading components.
    pub texture: f64,
    /// The mean square of its last components, scaled so that its median is the noise's variance.
    pub noise: f64,
    /// Whether several of the patch's samples are at the image's lowest value, and whether several are at its highest.
    pub is_clipped: [bool; 2],
}

/// Measures patches from all over `image`. If `apart` is set, each channel of a patch is measured separately. Patches
/// that touch an outlier or a flat area are left out, unless too few would remain.
pub fn energies(image: &Image, extent: &Extent, apart: bool) -> Result<Vec<Energy>> {
    let channels = if apart { 1 } else { image.channels() };
    let side = match (image.height(), channels) {
        (1, _) => 32.min(image.width().div_ceil(4)),
        // A small image has too few patches to estimate many principal components, so its patches are made smaller.
        (height, 1) => {
            8.min(height.min(image.width()).div_ceil(2)).min((height * image.width()).isqrt().div_ceil(6))
        }
        (height, _) => {
            6.min(height.min(image.width()).div_ceil(2)).min((height * image.width()).isqrt().div_ceil(9))
        }
    };
    let shape = PatchShape::for_image(image, side);
    let [bottom, right] = shape.last_position(image)?;
    let count = (bottom + 1) * (right + 1);
    let wanted = PATCHES_EXAMINED * channels / image.channels();
    let spaced = |most: usize| {
        (0..count).step_by((count / most) | 1).map(|index| [index / (right + 1), index % (right + 1)])
    };
    let usable = |most| spaced(most).filter(|&at| is_usable(image, extent, shape, at)).collect::<Vec<_>>();
    let mut positions = usable(wanted);
    if positions.len() < wanted / 4 {
        positions = usable(POSITIONS_TRIED.min(wanted * wanted / positions.len().max(1)));
    }
    if positions.len() < FEWEST_PATCHES {
        positions = spaced(wanted).collect();
    }
    let mut patches = shape.cut(image, &positions);
    if apart {
        patches = shape.split_channels(patches);
    }
    Ok(split(patches.mapv(|sample| extent.clamped(sample).into()), extent.bounds))
}

/// Whether a patch can show the noise. One with a flat corner is rejected because it borders a flat area, one whose
/// neighbouring samples are mostly equal because it is part of a drawing, and so is one with an outlier.
fn is_usable(image: &Image, extent: &Extent, shape: PatchShape, [top, left]: Position) -> bool {
    let line = image.width() * shape.channels;
    let span = shape.width * shape.channels;
    let row = |row: usize| &image.flat()[(top + row) * line + left * shape.channels..][..span];
    let [tall, wide] = if shape.height == 1 { [1, 4] } else { [2, 2] };
    let is_flat_at = |first: usize, column: usize| {
        let pixels =
            (first..first + tall).flat_map(|at| row(at).chunks(shape.channels).skip(column).take(wide));
        pixels.into_iter().all(|pixel| *pixel == row(first)[column * shape.channels..][..shape.channels])
    };
    let corners = [0, shape.height - tall]
        .map(|first| [0, shape.width.saturating_sub(wide)].map(|column| (first, column)));
    if corners.as_flattened().iter().any(|&(first, column)| is_flat_at(first, column)) {
        return false;
    }
    let rows = (0..shape.height).map(row);
    let repeats =
        |row: &[f32]| row.iter().zip(&row[shape.channels..]).filter(|(one, next)| one == next).count();
    2 * rows.clone().map(repeats).sum::<usize>() < shape.length()
        && (extent.outliers == 0 || rows.flatten().all(|&sample| !extent.is_outlier(sample)))
}

/// Splits the energy of each patch into texture and noise. Each half of the `patches` is measured on the principal
/// components of the other half, because its own components would fit its noise and so underestimate it.
fn split(mut patches: Array2<f64>, bounds: [f64; 2]) -> Vec<Energy> {
    let length = patches.ncols();
    let mut energies = Vec::with_capacity(patches.nrows());
    for mut patch in patches.rows_mut() {
        let is_clipped = bounds.map(|bound| patch.iter().filter(|&&sample| sample == bound).count() > 1);
        let brightness = patch.sum() / length as f64;
        patch -= brightness;
        energies.push(Energy { brightness, texture: patch.dot(&patch), noise: 0.0, is_clipped });
    }
    let kept = (length / NOISE_COMPONENTS).max(1).min(length - 1);
    if kept == 0 || energies.len() < 2 {
        return energies;
    }
    let (first, second) = patches.view().split_at(Axis(0), energies.len() / 2);
    let noises =
        rayon::join(|| in_last_components(first, second, kept), || in_last_components(second, first, kept));
    // This approximates the median of χ² divided by its degrees of freedom (Wilson and Hilferty 1931).
    let median = (1.0 - 2.0 / (9.0 * kept as f64)).powi(3);
    for (energy, noise) in energies.iter_mut().zip(noises.0.into_iter().chain(noises.1)) {
        energy.texture = (energy.texture - noise) / (length - 1 - kept).max(1) as f64;
        energy.noise = noise / kept as f64 / median;
    }
    energies
}

/// The energy of each of the centred `patches` in the last `count` principal components of `others`.
fn in_last_components(patches: ArrayView2<'_, f64>, others: ArrayView2<'_, f64>, count: usize) -> Vec<f64> {
    // The patches are scaled to unit length, so that a few strong edges or hot pixels cannot dominate the components.
    let mut directions = others.to_owned();
    for mut direction in directions.rows_mut() {
        direction *= direction.dot(&direction).max(f64::MIN_POSITIVE).sqrt().recip();
    }
    let length = patches.ncols();
    let mut covariance = Array2::zeros((length, length));
    linalg::product(covariance.view_mut(), directions.t(), directions.view());
    // Centring removed the noise along the constant direction, so it must not be among the last components. Adding a
    // constant to the covariance makes it the first.
    covariance += others.nrows() as f64;
    let components = linalg::eigenvectors(covariance.view()).unwrap_or_else(|| Array2::eye(length));
    let last = components.slice(s![length - count.., ..]).as_standard_layout().into_owned();
    let mut projections = Array2::zeros((patches.nrows(), count));
    linalg::product(projections.view_mut(), patches, last.t());
    projections.rows().into_iter().map(|row| row.dot(&row)).collect()
}
