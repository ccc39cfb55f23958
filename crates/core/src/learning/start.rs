//! The dictionaries that a run can start from.

use std::f32::consts::PI;

use ndarray::{Array1, Array2, ArrayViewMut2, Axis};
use rand::RngExt;
use rand::seq::index;
use rand_distr::StandardNormal;

use crate::data::{Dataset, PatchShape, Purpose};
use crate::error::ensure;
use crate::model::MAX_ATOMS;
use crate::settings::{Range, Setting, Settings, Spec, Value, choices};
use crate::{Error, Result, linalg};

/// The most numbers in a dictionary: 1 GB, of which training holds several copies.
const LARGEST_DICTIONARY: usize = 1 << 28;
const LONGEST_FOR_PCA: usize = 4096;

choices! {
    /// How the atoms are initialised.
    Start {
        /// Training signals picked at random, as in Mou and Barbu (2018).
        Signals = "signals",
        /// Random noise, as in Mahnaz (2015).
        Noise = "noise",
        /// Overcomplete discrete cosines.
        Dct = "dct",
        /// The principal components, and zero atoms beyond those.
        Pca = "pca",
    }
}

impl Start {
    /// Its name on screen, as a dictionary of its own.
    pub const fn label(self) -> &'static str {
        ["Samples", "Random", "DCT", "PCA"][self as usize]
    }
}

/// Which dictionary a run starts from.
pub static START: Setting<Start> = Setting::new(Spec {
    key: "start",
    symbol: "",
    name: "first atoms",
    meaning: "What the atoms start as: training signals picked at random, random noise, overcomplete cosines, or principal components.",
    range: Range::Choice(Start::NAMES),
    default: Value::Choice(Start::Signals.name()),
});

/// p, the number of atoms.
pub static ATOMS: Setting<usize> = Setting::new(Spec {
    key: "atoms",
    symbol: "",
    name: "atoms",
    meaning: "The number of atoms in the dictionary, p.",
    range: Range::Count { allowed: [1, MAX_ATOMS], usual: [16, 1024] },
    default: Value::Count(256),
});

/// Makes the initial atoms that `settings` ask for. They are not yet scaled to unit length.
pub fn initial_atoms(data: &Dataset, settings: &Settings) -> Result<Array2<f32>> {
    let count = settings.get(&ATOMS);
    let (signals, length) = data.training.dim();
    ensure!(
        count * length <= LARGEST_DICTIONARY,
        Error::SettingTooLarge {
            problem: format!("{count} atoms of {length} samples are over the limit of 1 GB for a dictionary"),
            setting: &ATOMS.spec,
        }
    );
    let mut generator = Purpose::Start.generator(settings, 0);
    let mut atoms = Array2::from_shape_simple_fn((count, length), || generator.sample(StandardNormal));
    match settings.get(&START) {
        Start::Noise => {}
        // If there are too few non-zero signals, the remaining atoms keep their random noise.
        Start::Signals => {
            let picks = index::sample(&mut generator, signals, signals.min(8 * count)).into_iter();
            let nonzero = picks
                .map(|pick| data.training.row(pick))
                .filter(|signal| signal.iter().any(|&sample| sample != 0.0));
            atoms.rows_mut().into_iter().zip(nonzero).for_each(|(mut atom, signal)| atom.assign(&signal));
        }
        Start::Pca => {
            let unsuitable = |problem| Error::SettingUnsuitable { problem, setting: &START.spec };
            ensure!(
                length <= LONGEST_FOR_PCA,
                unsuitable(format!("PCA takes signals of up to {LONGEST_FOR_PCA} samples, not {length}"))
            );
            let sample = data.some_training(20_000).mapv(f64::from);
            let mut moments = Array2::zeros((length, length));
            linalg::product(moments.view_mut(), sample.t(), sample.view());
            let components = linalg::eigenvectors(moments.view())
                .ok_or_else(|| unsuitable("the data has no principal components".into()))?;
            atoms.fill(0.0);
            atoms
                .rows_mut()
                .into_iter()
                .zip(components.rows())
                .for_each(|(mut atom, axis)| atom.assign(&axis.mapv(|part| part as f32)));
        }
        Start::Dct => {
            let shape = data.shape.unwrap_or(PatchShape { height: 1, width: length, channels: 1 });
            // In colour, half the atoms are for brightness and a quarter for each difference of colours.
            let quarter = if shape.channels == 3 { count / 4 } else { 0 };
            let (bright, hues) = atoms.view_mut().split_at(Axis(0), count - 2 * quarter);
            let (red_blue, green) = hues.split_at(Axis(0), quarter);
            for (part, colour) in
                [(bright, [1.0; 3]), (red_blue, [1.0, 0.0, -1.0]), (green, [-0.5, 1.0, -0.5])]
            {
                fill_with_cosines(part, shape, colour);
            }
        }
    }
    Ok(atoms)
}

/// Keeps the positive part of a new atom, or of its negative if that is the larger.
pub(super) fn make_non_negative(atom: &mut [f32]) {
    let balance: f64 = atom.iter().map(|&sample| f64::from(sample) * f64::from(sample.abs())).sum();
    let sign = if balance < 0.0 { -1.0 } else { 1.0 };
    atom.iter_mut().for_each(|sample| *sample = (sign * *sample).max(0.0));
}

/// Products of cosines down and across, lowest frequencies first (Elad and Aharon 2006).
fn fill_with_cosines(mut atoms: ArrayViewMut2<'_, f32>, shape: PatchShape, colour: [f32; 3]) {
    let count = atoms.nrows();
    let down = if shape.height == 1 { 1 } else { (count as f32).sqrt().ceil() as usize };
    let across = count.div_ceil(down.max(1));
    let mut frequencies: Vec<_> = (0..down * across).map(|index| (index / across, index % across)).collect();
    frequencies.sort_by_key(|&(vertical, horizontal)| vertical + horizontal);
    frequencies.truncate(count);
    frequencies.sort_unstable();
    for (mut atom, (vertical, horizontal)) in atoms.rows_mut().into_iter().zip(frequencies) {
        let (rows, columns) = (cosine(shape.height, vertical, down), cosine(shape.width, horizontal, across));
        for (index, sample) in atom.iter_mut().enumerate() {
            let pixel = index / shape.channels;
            *sample =
                rows[pixel / shape.width] * columns[pixel % shape.width] * colour[index % shape.channels];
        }
    }
}

/// Samples one cosine wave. Every wave but the constant one has its mean subtracted.
fn cosine(length: usize, frequency: usize, frequencies: usize) -> Array1<f32> {
    let rate = PI * frequency as f32 / frequencies.max(length) as f32;
    let wave = Array1::from_shape_fn(length, |sample| (rate * sample as f32).cos());
    let mean = if frequency > 0 && length > 1 { wave.sum() / length as f32 } else { 0.0 };
    wave - mean
}
