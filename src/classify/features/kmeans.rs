//! Triangle k-means (Coates, Lee and Ng 2011): with zₖ the distance to centroid k, the response is
//! max(0, mean(z) − zₖ).

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::Result;
use crate::data::Dataset;
use crate::learning::initial_atoms;
use crate::linalg::{self, vectorized};
use crate::settings::Settings;

const ITERATIONS: usize = 30;
const BLOCK: usize = 480;

pub struct Centroids {
    pub centres: Array2<f32>,
    energies: Array1<f32>,
}

impl Centroids {
    fn new(centres: Array2<f32>) -> Self {
        Self { energies: centres.pow2().sum_axis(Axis(1)), centres }
    }

    /// Runs k-means by Lloyd's algorithm. A centroid that is nearest to no patch stays where it is.
    pub fn learn(patches: &Dataset, settings: &Settings, report: &dyn Fn(f64) -> Result<()>) -> Result<Self> {
        // The centroids start near the origin, because one that started at a patch could keep that patch alone as its
        // cluster.
        let mut centroids = Self::new(0.1 * initial_atoms(patches, settings)?);
        let patches = &patches.training;
        for iteration in 0..ITERATIONS {
            report(iteration as f64 / ITERATIONS as f64)?;
            let nearest = linalg::map_blocks(
                patches.nrows(),
                BLOCK,
                || (),
                |(), rows| {
                    let distances = centroids.distances(patches.slice(s![rows, ..]));
                    distances
                        .rows()
                        .into_iter()
                        .map(|row| linalg::argmax(row.iter().map(|distance| -distance)))
                        .collect::<Vec<_>>()
                },
            );
            let mut centres = centroids.centres;
            let mut counts = vec![0.0_f32; centroids.energies.len()];
            for (patch, centre) in patches.rows().into_iter().zip(nearest.concat()) {
                counts[centre] += 1.0;
                let share = counts[centre].recip();
                centres
                    .row_mut(centre)
                    .zip_mut_with(&patch, |mean, sample| *mean += share * (sample - *mean));
            }
            centroids = Self::new(centres);
        }
        Ok(centroids)
    }

    fn distances(&self, patches: ArrayView2<'_, f32>) -> Array2<f32> {
        let mut distances = Array2::zeros((patches.nrows(), self.energies.len()));
        linalg::product(distances.view_mut(), patches, self.centres.t());
        let energies = self.energies.as_slice().expect("a vector");
        vectorized!(|simd| {
            for row in 0..patches.nrows() {
                let own = linalg::energy(simd, linalg::row(&patches, row)) as f32;
                for (product, energy) in linalg::row_mut(&mut distances, row).iter_mut().zip(energies) {
                    *product = (own + energy - 2.0 * *product).abs().sqrt();
                }
            }
        });
        distances
    }

    pub fn respond(&self, patches: ArrayView2<'_, f32>) -> Array2<f32> {
        let mut responses = self.distances(patches);
        for mut row in responses.rows_mut() {
            let mean = row.sum() / row.len() as f32;
            row.mapv_inplace(|distance| (mean - distance).max(0.0));
        }
        responses
    }
}
