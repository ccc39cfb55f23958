//! The raw signals that a run draws on: a seeded, bounded sample, split for training and testing.

use std::cell::LazyCell;

use ndarray::{Array2, ArrayRef2, Axis};
use rand::RngExt;
use rand::seq::{SliceRandom, index};

use super::image::convert_channels;
use super::{
    Columns, Extent, GROUP_COPIES, Heading, Image, OUTLIERS, OWN_RANGE, Outliers, PATCH, PatchShape,
    Position, Preprocess, Purpose, table,
};
use crate::dictionary::MAX_SIGNAL_LENGTH;
use crate::error::ensure;
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Anomaly, Error, Result, linalg};

/// The share of the data that is never trained on.
pub static HOLD_OUT: Setting<f32> = Setting::new(Spec {
    key: "hold-out",
    symbol: "",
    name: "held-out share",
    meaning: "The share of the data that is only scored, never trained on. In an image it is a band, so that it shares no pixel with the rest.",
    range: Range::Number { allowed: [0.0, 0.9], usual: [0.0, 0.5] },
    default: Value::Number(0.1),
});

/// How many patches are drawn from all the images together.
pub static PATCHES: Setting<Option<usize>> = Setting::new(Spec {
    key: "patches",
    symbol: "",
    name: "patches drawn",
    meaning: "How many patches are drawn from all the images together, in equal shares. Auto is 100,000, or fewer if they are large.",
    range: Range::Count { allowed: [1, 100_000_000], usual: [1000, 1_000_000] },
    default: Value::Auto,
});

const AUTO_PATCHES: usize = 100_000;
const AUTO_SAMPLES: usize = 1 << 25;
/// 8 GB of samples.
const MOST_SAMPLES: usize = 1 << 31;

/// Training and held-out signals before preprocessing, one in each row.
#[derive(Debug, Clone)]
pub struct Pool {
    pub(super) training: Array2<f32>,
    pub(super) held_out: Array2<f32>,
    /// The shape of a patch, or `None` if the signals are the rows of a table.
    pub(super) shape: Option<PatchShape>,
    /// What the table's file says of its columns. It is empty for patches.
    pub(super) heading: Heading,
    /// The span from the image's dark samples to its bright ones, if contrast is measured against each image's own
    /// range.
    pub(super) range: Option<f64>,
    /// How many signals were left out because of their outliers.
    pub dropped: usize,
}

impl Pool {
    /// How many patches of this shape are drawn from all the images together. Fails if they are too large or too many.
    pub fn patch_count(shape: PatchShape, settings: &Settings) -> Result<usize> {
        let length = shape.length();
        ensure!(
            length <= MAX_SIGNAL_LENGTH,
            Error::SettingTooLarge {
                problem: format!("a patch would have {length} samples, and the limit is {MAX_SIGNAL_LENGTH}"),
                setting: &PATCH.spec
            }
        );
        let total = settings.get(&PATCHES).unwrap_or(AUTO_PATCHES.min(AUTO_SAMPLES / length));
        ensure!(
            total * length <= MOST_SAMPLES,
            Error::SettingTooLarge {
                problem: format!("{total} patches of {length} samples would take over 8 GB"),
                setting: &PATCHES.spec
            }
        );
        Ok(total)
    }

    /// Draws the share of the patches that falls to `image`, which is number `index` of `count` images.
    pub fn from_image(image: &Image, index: usize, count: usize, settings: &Settings) -> Result<Self> {
        let shape = PatchShape::chosen(image, settings);
        let last = shape.last_position(image)?;
        let total = Self::patch_count(shape, settings)?;
        let share = (total / count + usize::from(index < total % count)).max(1);
        let mut generator = Purpose::Patches.generator(settings, index);

        // The held-out band lies across the longer side, and is wide enough for whole patches.
        let (axis, side) = if last[0] > last[1] { (0, shape.height) } else { (1, shape.width) };
        let extent = last[axis] + side;
        let hold_out = settings.get(&HOLD_OUT);
        let band = ((extent as f32 * hold_out) as usize).max(side);
        let (mut held, mut free) = (Vec::new(), Vec::from_iter(0..=last[axis]));
        if hold_out > 0.0 && extent >= band + 2 * side {
            // Copies of an image, and the frames of a film, must not train on what another holds out.
            let mut shared = Purpose::Band.generator(settings, 0);
            let chooser = if settings.get(&GROUP_COPIES) { &mut shared } else { &mut generator };
            let first = chooser.random_range(0..=extent - band);
            held.extend(first..=first + band - side);
            free.retain(|&start| start + side <= first || start >= first + band);
        }
        let across = last[1 - axis] + 1;
        let mut draw = |starts: &[usize], wanted: usize| {
            let available = starts.len() * across;
            let picks = index::sample(&mut generator, available, wanted.min(available)).into_iter();
            let position = |pick: usize| -> Position {
                if axis == 0 {
                    [starts[pick / across], pick % across]
                } else {
                    [pick % across, starts[pick / across]]
                }
            };
            shape.cut(image, &picks.map(position).collect::<Vec<_>>())
        };
        let held_out = draw(&held, (share as f32 * hold_out) as usize);
        let training = draw(&free, share - held_out.nrows());
        let mut pool = Self {
            training,
            held_out,
            shape: Some(shape),
            heading: Heading::default(),
            range: None,
            dropped: 0,
        };
        let extent = LazyCell::new(|| image.extent());
        if settings.get(&OWN_RANGE) && Preprocess::for_patches(shape, settings).normalises_contrast() {
            pool.range = Some(extent.central_span());
        }
        if settings.get(&OUTLIERS) != Some(Outliers::Keep) && extent.outliers > 0 {
            pool.drop_outliers(&extent);
        }
        Ok(pool)
    }

    fn drop_outliers(&mut self, extent: &Extent) {
        for part in [&mut self.training, &mut self.held_out] {
            let is_sound = |&row: &usize| part.row(row).iter().all(|&sample| !extent.is_outlier(sample));
            let sound: Vec<usize> = (0..part.nrows()).filter(is_sound).collect();
            self.dropped += part.nrows() - sound.len();
            *part = gather(part, &sound);
        }
    }

    /// Joins pools in a random order. Any mix of grey and colour becomes grey, unless `channels` says.
    pub fn join(mut pools: Vec<Self>, channels: Option<usize>, settings: &Settings) -> Result<Self> {
        ensure!(!pools.is_empty(), Error::Shape("there is no data to learn from".into()));
        if let Some(fewest) = pools.iter().filter_map(|pool| pool.shape).map(|shape| shape.channels).min() {
            pools.iter_mut().for_each(|pool| pool.convert_channels(channels.unwrap_or(fewest)));
        }
        let shape = pools[0].shape;
        let length = pools[0].training.ncols();
        for pool in &pools {
            ensure!(
                pool.shape == shape,
                Error::Shape("images, tables and long signals cannot be mixed in one run".into())
            );
            let other = pool.training.ncols();
            ensure!(
                other == length,
                Error::Shape(format!("the tables differ in width: {length} and {other} columns"))
            );
        }
        let (dropped, kept) = pools
            .iter()
            .fold((0, 0), |(dropped, kept), pool| (dropped + pool.dropped, kept + pool.training.nrows()));
        if shape.is_some() && kept < dropped.div_ceil(100) {
            let problem =
                "nearly every patch has a hot pixel or a sentinel, so too few are left to learn from".into();
            return Err(Error::Anomalous { problem, anomaly: Anomaly::OutliersInEveryPatch });
        }
        if pools.len() == 1 {
            return Ok(pools.remove(0));
        }
        let range = pools.iter().filter_map(|pool| pool.range).reduce(f64::max);
        let heading = pools[0].heading.clone();
        pools.iter_mut().for_each(|pool| pool.convert_units(range, heading.origin.as_deref()));
        let mut generator = Purpose::Shuffle.generator(settings, 0);
        let mut shuffled = |part: fn(&Self) -> &Array2<f32>| {
            let mut rows: Vec<&[f32]> = pools.iter().flat_map(|pool| rows_of(part(pool))).collect();
            rows.shuffle(&mut generator);
            Array2::from_shape_vec((rows.len(), length), rows.concat()).expect("rows of one length")
        };
        let mut training = shuffled(|pool| &pool.training);
        let mut held_out = shuffled(|pool| &pool.held_out);
        if shape.is_none() && settings.get(&GROUP_COPIES) {
            // One table may repeat the rows of another, so they are split again as one.
            held_out.append(Axis(0), training.view()).expect("rows of one length");
            [held_out, training] = table::split(&held_out, &Vec::from_iter(0..held_out.nrows()), settings);
        }
        Ok(Self { training, held_out, shape, heading, range, dropped })
    }

    /// Scales patches to an image of this `range`, and moves rows to this `origin`.
    fn convert_units(&mut self, range: Option<f64>, origin: Option<&[f64]>) {
        let zoom =
            range.zip(self.range).filter(|&(_, own)| own > 0.0).map_or(1.0, |(range, own)| range / own);
        let own_origin = self.heading.origin.as_deref();
        if zoom != 1.0 || origin != own_origin {
            let offsets = origin.map_or(vec![0.0; self.signal_length()], <[f64]>::to_vec);
            let change = Columns { scales: vec![zoom.recip(); offsets.len()], offsets };
            change.apply(self.training.view_mut(), own_origin);
            change.apply(self.held_out.view_mut(), own_origin);
        }
    }

    /// The number of samples in a signal.
    pub fn signal_length(&self) -> usize {
        self.training.ncols()
    }

    /// A checksum of the training signals.
    pub fn digest(&self) -> u32 {
        linalg::checksum([self.training.as_slice().expect("stored by rows")])
    }

    fn convert_channels(&mut self, channels: usize) {
        let Some(shape) = self.shape.as_mut().filter(|shape| shape.channels != channels) else { return };
        shape.channels = channels;
        for part in [&mut self.training, &mut self.held_out] {
            let samples = convert_channels(part.as_slice().expect("stored by rows"), channels);
            *part = Array2::from_shape_vec((part.nrows(), shape.length()), samples).expect("whole patches");
        }
    }
}

pub(super) fn rows_of(signals: &ArrayRef2<f32>) -> impl Iterator<Item = &[f32]> {
    signals.as_slice().expect("stored by rows").chunks_exact(signals.ncols())
}

/// The chosen rows, stored by rows.
pub fn gather(table: &ArrayRef2<f32>, rows: &[usize]) -> Array2<f32> {
    let mut chosen = Array2::zeros((rows.len(), table.ncols()));
    for (mut out, &row) in chosen.axis_iter_mut(Axis(0)).zip(rows) {
        out.assign(&table.row(row));
    }
    chosen
}
