//! Seeded problems of every awkward kind, and plain double-precision truths to hold codes against.

use std::path::{Path, PathBuf};

use atomscope::Cancel;
use atomscope::catalogue;
use atomscope::coding::{Coder, Encoded};
use atomscope::data::Image;
use atomscope::files::{SAMPLES, Source, Table};
use atomscope::jobs::{Atoms, Comparison, Entrant, Outcome, Plan, Training};
use atomscope::model::Dictionary;
use atomscope::settings::Settings;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// Settings written as `key=value key=value`. Those that a method does not have are ignored.
pub fn settings(text: &str) -> Settings {
    let mut settings = Settings::default();
    for (key, value) in text.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        let spec = catalogue::find(key).unwrap();
        settings.set(spec, spec.parse(value).unwrap()).unwrap();
    }
    settings.where_applicable()
}

/// The `usual` number of seeds, unless `ATOMSCOPE_TEST_SEEDS` asks for another.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("ATOMSCOPE_TEST_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

pub fn generator(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub fn gaussian(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut generator = generator(seed);
    Array2::from_shape_simple_fn((rows, columns), || generator.sample(StandardNormal))
}

pub fn unit_rows(mut rows: Array2<f32>) -> Array2<f32> {
    for mut row in rows.rows_mut() {
        let length = energy(wide(row.view()).view()).sqrt() as f32;
        row.mapv_inplace(|value| if length > 0.0 { value / length } else { 0.0 });
    }
    rows
}

pub fn wide<D: ndarray::Dimension>(values: ndarray::ArrayView<'_, f32, D>) -> ndarray::Array<f64, D> {
    values.mapv(f64::from)
}

pub fn energy(values: ArrayView1<'_, f64>) -> f64 {
    values.dot(&values)
}

pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, |largest, value| {
        assert!(!value.is_nan());
        largest.max(value.abs())
    })
}

pub fn encode(atoms: &Array2<f32>, signals: &Array2<f32>, chosen: &str) -> atomscope::Result<Encoded> {
    Ok(Coder::new(&Dictionary::new(atoms.clone())?, None, &settings(chosen), Some(1.0))?
        .encode(signals.view())?)
}

pub struct Problem {
    pub name: String,
    pub atoms: Array2<f32>,
    pub signals: Array2<f32>,
}

impl Problem {
    /// Each signal, and its code under the `chosen` settings, with how the coding went.
    pub fn solve(&self, chosen: &str) -> (Vec<[Array1<f64>; 2]>, atomscope::coding::Diagnostics) {
        let coded = encode(&self.atoms, &self.signals, chosen)
            .unwrap_or_else(|error| panic!("{}, {chosen}: {error}", self.name));
        let codes = coded.codes.to_dense();
        let pairs = self
            .signals
            .rows()
            .into_iter()
            .zip(codes.rows())
            .map(|(signal, code)| [wide(signal), wide(code)]);
        (pairs.collect(), coded.diagnostics)
    }

    /// The typical size of ‖Dᵀx‖∞.
    pub fn typical_correlation(&self) -> f64 {
        let correlations = wide(self.signals.view()).dot(&wide(self.atoms.view()).t());
        correlations.map_axis(Axis(1), |row| largest(row.iter().copied())).mean().unwrap()
    }
}

const KINDS: [&str; 10] = [
    "general",
    "ties",
    "duplicates",
    "near duplicates",
    "dependent",
    "zero atoms",
    "any length",
    "tiny",
    "huge",
    "coherent",
];

/// Every kind of awkward input at each of the (p, d) `shapes`.
pub fn awkward_problems(shapes: &[(usize, usize)]) -> impl Iterator<Item = Problem> {
    let cases = shapes.iter().flat_map(|&shape| KINDS.map(|kind| (kind, shape)));
    cases.flat_map(move |(kind, shape)| seeds(2).map(move |seed| awkward(kind, shape, seed)))
}

fn awkward(kind: &str, (count, length): (usize, usize), seed: u64) -> Problem {
    let (mut atoms, mut signals) =
        (unit_rows(gaussian(count, length, 3 * seed)), gaussian(12, length, 3 * seed + 1));
    let (original, mut generator) = (atoms.clone(), generator(3 * seed + 2));
    match kind {
        "ties" => {
            atoms.mapv_inplace(|_| generator.random_range(-1..=1) as f32);
            signals.mapv_inplace(|value| value.round());
        }
        "duplicates" | "near duplicates" => {
            for atom in 1..count {
                let sign = if generator.random() { 1.0 } else { -1.0 };
                let apart =
                    if kind == "duplicates" { 0.0 } else { 10_f32.powi(-generator.random_range(2..6)) };
                let duplicate = &original.row(generator.random_range(0..count.div_ceil(3))) * sign
                    + &original.row(atom) * apart;
                atoms.row_mut(atom).assign(&duplicate);
            }
        }
        "dependent" => {
            atoms = unit_rows(gaussian(count, length.div_ceil(2), seed).dot(&gaussian(
                length.div_ceil(2),
                length,
                seed + 9,
            )))
        }
        "zero atoms" => atoms.rows_mut().into_iter().step_by(3).for_each(|mut atom| atom.fill(0.0)),
        "any length" => atoms
            .rows_mut()
            .into_iter()
            .for_each(|mut atom| atom *= 10_f32.powf(generator.random_range(-3.0..3.0))),
        "tiny" => signals *= 1e-28,
        "huge" => signals *= 1e28,
        "coherent" => atoms = unit_rows(atoms + 2.0 / (length as f32).sqrt()),
        _ => {}
    }
    // A flat signal, and one that a single atom fits.
    signals.row_mut(0).fill(0.0);
    let exact = &unit_rows(atoms.clone()).row(count - 1) * signals[[2, 0]];
    signals.row_mut(1).assign(&exact);
    Problem { name: format!("{kind}, {count} atoms of {length}, seed {seed}"), atoms, signals }
}

/// The largest KKT violation of `code` for ½‖x − Dz‖² + λ‖z‖₁, given the gradient of any other terms.
pub fn kkt_violation(gradient: &Array1<f64>, code: &Array1<f64>, lambda: f64, positive: bool) -> f64 {
    largest(gradient.iter().zip(code).map(|(&slope, &value)| match value {
        0.0 => (if positive { slope } else { slope.abs() } - lambda).max(0.0),
        _ => slope - lambda * value.signum(),
    }))
}

pub fn residual(atoms: ArrayView2<'_, f64>, signal: &Array1<f64>, code: &Array1<f64>) -> Array1<f64> {
    signal - code.dot(&atoms)
}

/// The squared error of the least-squares fit on `support`, by Gram-Schmidt.
pub fn least_squares_error(atoms: ArrayView2<'_, f64>, signal: &Array1<f64>, support: &[usize]) -> f64 {
    let (mut basis, mut left) = (Vec::<Array1<f64>>::new(), signal.clone());
    for &atom in support {
        let mut outside = atoms.row(atom).to_owned();
        basis.iter().for_each(|unit| outside = &outside - unit * unit.dot(&outside));
        if energy(outside.view()) > 1e-11 * energy(atoms.row(atom)) {
            outside /= energy(outside.view()).sqrt();
            left = &left - &outside * outside.dot(&left);
            basis.push(outside);
        }
    }
    energy(left.view())
}

pub fn support(code: &Array1<f64>) -> Vec<usize> {
    (0..code.len()).filter(|&atom| code[atom] != 0.0).collect()
}

/// A run on the bundled camera image, small enough to be quick.
pub fn small_plan(chosen: &str) -> Plan {
    let settings = settings(&format!("patch=6 atoms=40 patches=1500 {chosen}"));
    Plan { sources: vec![Source::Sample(SAMPLES[0])], settings, ..Plan::default() }
}

pub fn trained(plan: &Plan, steps: usize) -> Training {
    let mut training = Training::new(plan, &Cancel::default()).unwrap();
    for _ in 0..steps {
        training.trainer.step().unwrap();
    }
    training
}

/// One coder's final answer to an image's problem, with its curves.
pub fn solved(problem: atomscope::jobs::Problem, atoms: Atoms, chosen: &str) -> Outcome {
    let (entrant, cancel) = (Entrant { atoms, settings: settings(chosen) }, Cancel::default());
    finished(Comparison::new(problem.into(), entrant, &cancel).unwrap().with_previews().unwrap())
}

pub fn finished(mut comparison: Comparison) -> Outcome {
    let cancel = Cancel::default();
    while comparison.share_done() < 1.0 {
        comparison.step(&cancel).unwrap();
    }
    comparison.outcome().unwrap()
}

/// Writes a NumPy file by hand: `kind` is its dtype, and `shape` is as Python writes it.
pub fn write_npy(path: &Path, kind: &str, by_columns: bool, shape: &str, bytes: &[u8]) {
    let order = if by_columns { "True" } else { "False" };
    let header =
        format!("{:<117}\n", format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}"));
    std::fs::write(path, [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), bytes].concat()).unwrap();
}

pub fn write_table(path: &Path, table: &Array2<f32>) {
    let bytes: Vec<u8> = table.iter().flat_map(|value| value.to_le_bytes()).collect();
    write_npy(path, "<f4", false, &format!("{:?}", table.dim()), &bytes);
}

/// Waves and an edge in each channel, in 0..1.
pub fn scene(height: usize, width: usize, channels: usize) -> Image {
    let sample = |(row, column, channel): (usize, usize, usize)| {
        let wave = (0.4 * row as f32 + (0.2 + 0.1 * channel as f32) * column as f32).sin();
        0.35 + 0.2 * wave + if 2 * column > width + row / 2 { 0.3 } else { 0.0 }
    };
    Image::new(ndarray::Array3::from_shape_fn((height, width, channels), sample)).unwrap()
}

pub fn read_table(path: &Path) -> Array2<f32> {
    Table::open(&Source::file(path)).and_then(Table::read_all).unwrap()
}

/// Writes an image as an 8-bit PNG.
pub fn write_image(path: &Path, image: &Image) {
    let black = Image::new(ndarray::Array3::zeros((1, 1, 1))).unwrap();
    atomscope::files::write_png(path, image, &black).unwrap();
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

pub fn fixtures(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        std::fs::read_dir(fixture(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}
