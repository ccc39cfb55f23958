//! The raw signals that a run draws on: a seeded, bounded sample, split for training and testing.

use ndarray::{Array2, Axis};
use rand::RngExt;
use rand::seq::{SliceRandom, index};

use super::picture::convert_channels;
use super::{PatchShape, Picture, Position, Purpose};
use crate::error::require;
use crate::model::MAX_SIGNAL_LENGTH;
use crate::settings::{Range, Setting, Settings, Spec, Value};
use crate::{Result, linalg, memory};

/// The share of the data that is never trained on.
pub static HOLD_OUT: Setting<f32> = Setting::new(Spec {
    key: "hold-out",
    symbol: "",
    name: "held-out share",
    meaning: "The share of the data that is only scored, never trained on. In a picture it is a band, so that it shares no pixel with the rest.",
    range: Range::Number { allowed: [0.0, 0.9], usual: [0.0, 0.5] },
    default: Value::Number(0.1),
});

/// How many patches are drawn from all the pictures together.
pub static PATCHES: Setting<Option<usize>> = Setting::new(Spec {
    key: "patches",
    symbol: "",
    name: "patches drawn",
    meaning: "How many patches are drawn from all the pictures together, in equal shares. Auto is 100,000, or fewer if they are large.",
    range: Range::Count { allowed: [1, 100_000_000], usual: [1000, 1_000_000] },
    default: Value::Auto,
});

const AUTO_PATCHES: usize = 100_000;
const AUTO_SAMPLES: usize = 1 << 25;
/// 8 GB of samples.
const MOST_SAMPLES: usize = 1 << 31;

/// Signals as they came, one a row.
#[derive(Debug, Clone)]
pub struct Pool {
    pub(super) training: Array2<f32>,
    pub(super) held_out: Array2<f32>,
    /// `None` for the rows of a table.
    pub(super) shape: Option<PatchShape>,
}

impl Pool {
    /// All the rows of an n×d table. `index` tells apart the tables of one run.
    pub fn from_table(table: &Array2<f32>, index: usize, settings: &Settings) -> Result<Self> {
        require!(!table.is_empty(), "the table is empty");
        require!(
            table.ncols() <= MAX_SIGNAL_LENGTH,
            "its rows have {} samples, and the limit is {MAX_SIGNAL_LENGTH}: if its signals are the columns, give --transpose",
            table.ncols()
        );
        let mut order: Vec<usize> = (0..table.nrows()).collect();
        order.shuffle(&mut Purpose::Patches.generator(settings, index));
        let held = (order.len() as f32 * settings.get(&HOLD_OUT)) as usize;
        let (held_out, training) = order.split_at(held);
        Ok(Self { training: gather(table, training), held_out: gather(table, held_out), shape: None })
    }

    /// The share of the patches that falls to picture number `index` of `count`.
    pub fn from_picture(picture: &Picture, index: usize, count: usize, settings: &Settings) -> Result<Self> {
        let shape = PatchShape::chosen(picture, settings);
        let (last, length) = (shape.last_position(picture)?, shape.length());
        require!(
            length <= MAX_SIGNAL_LENGTH,
            "a patch would have {length} samples, and the limit is {MAX_SIGNAL_LENGTH}: use a smaller --patch"
        );
        let total = settings.get(&PATCHES).unwrap_or(AUTO_PATCHES.min(AUTO_SAMPLES / length));
        require!(
            total * length <= MOST_SAMPLES,
            "{total} patches of {length} samples would take over 8 GB: use fewer --patches"
        );
        // Joining the pictures' shares copies them.
        memory::check(
            8 * total * length,
            format_args!("{total} patches of {length} samples"),
            "use fewer --patches",
        )?;
        let share = (total / count + usize::from(index < total % count)).max(1);
        let mut generator = Purpose::Patches.generator(settings, index);

        // The band lies across the longer side, and holds whole patches.
        let (axis, side) = if last[0] > last[1] { (0, shape.height) } else { (1, shape.width) };
        let (extent, hold_out) = (last[axis] + side, settings.get(&HOLD_OUT));
        let band = ((extent as f32 * hold_out) as usize).max(side);
        let (mut held, mut free) = (Vec::new(), Vec::from_iter(0..=last[axis]));
        if hold_out > 0.0 && extent >= band + 2 * side {
            let first = generator.random_range(0..=extent - band);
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
            shape.cut(picture, &picks.map(position).collect::<Vec<_>>())
        };
        let held_out = draw(&held, (share as f32 * hold_out) as usize);
        let training = draw(&free, share - held_out.nrows());
        Ok(Self { training, held_out, shape: Some(shape) })
    }

    /// Joins pools in a random order. Any mix of grey and colour becomes grey, unless `channels` says.
    pub fn join(mut pools: Vec<Self>, channels: Option<usize>, settings: &Settings) -> Result<Self> {
        require!(!pools.is_empty(), "there is no data to learn from");
        if let Some(fewest) = pools.iter().filter_map(|pool| pool.shape).map(|shape| shape.channels).min() {
            pools.iter_mut().for_each(|pool| pool.convert_channels(channels.unwrap_or(fewest)));
        }
        let (shape, length) = (pools[0].shape, pools[0].training.ncols());
        for pool in &pools {
            require!(pool.shape == shape, "pictures, tables and long signals cannot be mixed in one run");
            let other = pool.training.ncols();
            require!(other == length, "the tables differ in width: {length} and {other} columns");
        }
        if pools.len() == 1 {
            return Ok(pools.remove(0));
        }
        let mut generator = Purpose::Shuffle.generator(settings, 0);
        let mut shuffled = |part: fn(&Self) -> &Array2<f32>| {
            let mut rows: Vec<&[f32]> = pools.iter().flat_map(|pool| rows_of(part(pool))).collect();
            rows.shuffle(&mut generator);
            Array2::from_shape_vec((rows.len(), length), rows.concat()).expect("rows of one length")
        };
        Ok(Self {
            training: shuffled(|pool| &pool.training),
            held_out: shuffled(|pool| &pool.held_out),
            shape,
        })
    }

    /// The number of samples in a signal.
    pub fn signal_length(&self) -> usize {
        self.training.ncols()
    }

    /// A checksum of the training signals.
    pub(crate) fn digest(&self) -> u32 {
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

fn rows_of(signals: &Array2<f32>) -> impl Iterator<Item = &[f32]> {
    signals.as_slice().expect("stored by rows").chunks_exact(signals.ncols())
}

/// The chosen rows, stored by rows.
pub(crate) fn gather(table: &Array2<f32>, rows: &[usize]) -> Array2<f32> {
    let mut chosen = Array2::zeros((rows.len(), table.ncols()));
    for (mut out, &row) in chosen.axis_iter_mut(Axis(0)).zip(rows) {
        out.assign(&table.row(row));
    }
    chosen
}
