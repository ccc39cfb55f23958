//! The pooled features of Mahnaz (2015), which follow Coates, Lee and Ng (2011). Every patch of an image gets a
//! response from each atom, and a feature is the square root of one atom's mean response in one cell of a grid.

use std::ops::Range as Span;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, aview1};
use rand::seq::{IndexedRandom, SliceRandom, index};

use super::response::Response;
use super::{Extract, Features, Sheet};
use crate::data::{
    Dataset, Labelled, PATCH, PATCHES, PREPARE, PatchShape, Position, Preprocess, Preprocessing, Purpose,
    STRIDE, framed,
};
use crate::error::require;
use crate::learning::Limit;
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Result, Watch, linalg, memory};

/// The side of the grid that responses are pooled on.
pub static CELLS: Setting<usize> = Setting::new(Spec {
    key: "cells",
    symbol: "",
    name: "pooling cells a side",
    meaning: "Responses are averaged in each cell of a grid with this many cells a side. A finer grid keeps more information about position.",
    range: Range::Count { allowed: [1, 12], usual: [1, 6] },
    default: Value::Count(3),
});

/// Whether features come only from the eyes, nose and mouth.
pub static FACE_REGIONS: Setting<bool> = Setting::new(Spec {
    key: "face-regions",
    symbol: "",
    name: "four face regions",
    meaning: "For aligned faces: learn and pool features separately on each eye, the nose and the mouth, as Mahnaz (2015) does.",
    range: Range::Switch,
    default: Value::Switch(false),
});

/// The rows and the columns of each region, as shares of the image.
const WHOLE: [[Span<f32>; 2]; 1] = [[0.0..1.0, 0.0..1.0]];
const FACE: [[Span<f32>; 2]; 4] =
    [[0.28..0.6, 0.06..0.54], [0.28..0.6, 0.46..0.94], [0.4..0.76, 0.27..0.73], [0.64..0.92, 0.19..0.81]];
const THUMBNAIL_SIDE: usize = 4;
const DEFAULT_PATCH: usize = 6;
const DEFAULT_PATCHES: usize = 100_000;
/// How many training patches are taken from one image. More are taken if there are too few images.
const PATCHES_PER_IMAGE: usize = 10;
/// Patches are processed in groups of this many, so that their responses stay in cache.
const PATCHES_PER_GROUP: usize = 192;

pub fn defaults(shape: PatchShape, settings: Settings, chosen: &Settings) -> Result<Settings> {
    let shorter = shape.height.min(shape.width) / if chosen.get(&FACE_REGIONS) { 4 } else { 1 };
    Ok(settings
        .with(&PATCH, DEFAULT_PATCH.min(shorter.div_ceil(2)).max(2))?
        .with(&PREPARE, Preprocess::Whiten)?)
}

/// A part of the image that has its own dictionary and pooling grid.
struct Region {
    /// The patches in groups. Each group has their positions, and the pooling weight of each patch in each cell.
    parts: Vec<(Vec<Position>, Array2<f32>)>,
    cells: usize,
    response: Response,
}

pub struct Pooling {
    image: PatchShape,
    patch: PatchShape,
    regions: Vec<Region>,
    /// The shape of a tiny copy of the image that is appended to the `threshold` features. It restores the brightness
    /// that preprocessing removes from patches.
    thumbnail: Option<PatchShape>,
}

impl Pooling {
    pub fn learn(
        data: &Labelled,
        features: Features,
        settings: &Settings,
        limit: Limit,
        watch: &Watch<'_>,
    ) -> Result<Self> {
        let image = data.shape.expect("checked with the settings");
        let side = settings.get(&PATCH);
        let mut pooling = Self {
            image,
            patch: PatchShape { height: side, width: side, ..image },
            regions: Vec::new(),
            thumbnail: (features == Features::Threshold).then(|| image.scaled_to(THUMBNAIL_SIDE)),
        };
        let regions: &[_] = if settings.get(&FACE_REGIONS) { &FACE } else { &WHOLE };
        for (index, [rows, columns]) in regions.iter().enumerate() {
            let (down, across) = (starts(rows, image.height, side)?, starts(columns, image.width, side)?);
            let mut patches =
                pooling.sample(&data.training.signals, &places(&down, &across), settings, index)?;
            let preprocessing = Preprocessing::fit(
                settings.get(&PREPARE).unwrap_or(Preprocess::Whiten),
                false,
                &mut patches,
            )?;
            let held_out = Array2::zeros((0, patches.ncols()));
            let patches = Dataset {
                training: patches,
                held_out,
                preprocessing,
                shape: Some(pooling.patch),
                axis: None,
            };
            let report =
                |share: f64| watch.tell("Learning the atoms", (index as f64 + share) / regions.len() as f64);
            let [(down, by_row), (across, by_column)] =
                [down, across].map(|starts| pooling_weights(&starts, settings));
            let places = places(&down, &across);
            let weights = ndarray::linalg::kron(&by_row, &by_column);
            let parts =
                places.chunks(PATCHES_PER_GROUP).zip(weights.axis_chunks_iter(Axis(1), PATCHES_PER_GROUP));
            pooling.regions.push(Region {
                parts: parts
                    .map(|(places, weights)| (places.to_vec(), weights.as_standard_layout().into_owned()))
                    .collect(),
                cells: weights.nrows(),
                response: Response::learn(features, patches, settings, limit, watch, &report)?,
            });
        }
        Ok(pooling)
    }

    /// Samples training patches at random `places` in random images, and returns them in a random order.
    fn sample(
        &self,
        images: &Array2<f32>,
        places: &[Position],
        settings: &Settings,
        index: usize,
    ) -> Result<Array2<f32>> {
        let wanted = settings.get(&PATCHES).unwrap_or(DEFAULT_PATCHES);
        let length = self.patch.length();
        let wanted = wanted.min(images.nrows() * places.len());
        memory::check(
            12 * wanted * length,
            format_args!("{wanted} patches of {length} samples"),
            "use fewer --patches",
        )?;
        let count = wanted.div_ceil(PATCHES_PER_IMAGE.min(places.len())).min(images.nrows());
        let mut generator = Purpose::Patches.generator(settings, index);
        let mut patches = Array2::zeros((wanted, length));
        let mut rows = Vec::from_iter(0..wanted);
        rows.shuffle(&mut generator);
        for (image, rows) in index::sample(&mut generator, images.nrows(), count)
            .into_iter()
            .zip(rows.chunks(wanted.div_ceil(count)))
        {
            let places: Vec<_> = places.sample(&mut generator, rows.len()).copied().collect();
            let cut = self.patch.cut(&self.image.image(images.row(image)), &places);
            rows.iter().zip(cut.rows()).for_each(|(&row, patch)| patches.row_mut(row).assign(&patch));
        }
        Ok(patches)
    }
}

/// The positions along one axis at which a patch of this `side` fits within a `share` of the image's `extent`.
fn starts(share: &Span<f32>, extent: usize, side: usize) -> Result<Vec<usize>> {
    let [first, end] = [share.start, share.end].map(|share| (share * extent as f32).round() as usize);
    require!(
        first + side <= end,
        "a patch of {side} does not fit in {} pixels: use a smaller --patch, or a larger --side",
        end - first
    );
    Ok((first..=end - side).collect())
}

/// Takes the `starts` that are a stride apart, and returns them with their pooling weights, which sum to 1 in each
/// cell. The weights are triangular and overlap, so that a small shift of the image makes only a small change in the
/// features.
fn pooling_weights(starts: &[usize], settings: &Settings) -> (Vec<usize>, Array2<f32>) {
    let stride = settings.get(&STRIDE);
    let starts: Vec<usize> =
        starts.iter().copied().skip((starts.len() - 1) % stride / 2).step_by(stride).collect();
    let count = starts.len();
    let cells = settings.get(&CELLS).min(starts.len());
    let weights = Array2::from_shape_fn((cells, count), |(cell, start)| {
        let distance = ((start as f32 + 0.5) * cells as f32 / count as f32 - 0.5 - cell as f32).abs();
        (1.0 - distance).max(0.0)
    });
    (starts, &weights / &weights.sum_axis(Axis(1)).insert_axis(Axis(1)))
}

fn places(rows: &[usize], columns: &[usize]) -> Vec<Position> {
    rows.iter().flat_map(|&row| columns.iter().map(move |&column| [row, column])).collect()
}

impl Extract for Pooling {
    fn width(&self) -> usize {
        self.regions.iter().map(|region| region.cells * region.response.width()).sum::<usize>()
            + self.thumbnail_width()
    }

    fn thumbnail_width(&self) -> usize {
        self.thumbnail.map_or(0, PatchShape::length)
    }

    fn block(&self) -> usize {
        8
    }

    fn extract(
        &self,
        signals: ArrayView2<'_, f32>,
        mut out: ArrayViewMut2<'_, f32>,
        watch: &Watch<'_>,
    ) -> Result<[usize; 2]> {
        let mut counts = [0; 2];
        for (signal, mut out) in signals.rows().into_iter().zip(out.rows_mut()) {
            let image = self.image.image(signal);
            for Region { parts, cells, response } in &self.regions {
                let mut means = Array2::zeros((*cells, response.width()));
                let mut part = means.clone();
                for (places, weights) in parts {
                    let (sizes, nonzeros) = response.sizes(self.patch.cut(&image, places), &watch.cancel)?;
                    linalg::product(part.view_mut(), weights.view(), sizes.view());
                    means += &part;
                    if let Some(nonzeros) = nonzeros {
                        counts[0] += nonzeros;
                        counts[1] += places.len();
                    }
                }
                // The overall strength of the responses says little about the class, so most of it is divided out.
                let scale = (means.sum() / means.len() as f32).max(1e-20).powf(-0.75);
                let own;
                (own, out) = out.split_at(Axis(0), means.len());
                own.into_iter().zip(&means).for_each(|(feature, mean)| *feature = (mean * scale).sqrt());
            }
            if let Some(shape) = self.thumbnail {
                out.assign(&aview1(framed(&image, shape).flat()));
            }
        }
        Ok(counts)
    }

    fn sheets(&self) -> Vec<Sheet> {
        self.regions.iter().map(|region| (region.response.atoms.clone(), Some(self.patch))).collect()
    }
}
