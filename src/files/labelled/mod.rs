//! Reading labelled data for classification, in the forms in which data sets are published.

mod arrays;
mod column;
mod images;
mod mnist_cifar;
mod offsets;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ndarray::{Array2, s};
use unicode_normalization::UnicodeNormalization;

use crate::data::{Examples, Labelled, PICTURE_WIDTH, PatchShape, SIDE};
use crate::error::require;
use crate::files::extensions::{is_table, lower_name};
use crate::files::listing::visible_entries;
use crate::files::reading::ReadOptions;
use crate::files::samples::DIGITS;
use crate::files::source::Source;
use crate::settings::Settings;
use crate::{Error, Result, Watch};

const MOST_CLASSES: usize = 2000;
/// Rows are guessed to be images only if both sides would be this long, because a few columns of measurements
/// can pass for a smaller image.
const SMALLEST_GUESSED: usize = 7;
const TRAINING_WORDS: &[&str] = &["train", "training", "data"];
/// The words that name a test set. A validation set is used only if there is no test set.
const TEST_WORDS: &[&[&str]] = &[&["test", "testing", "t10k"], &["val", "valid", "validation"]];

/// The training or the test examples, with their labels still as text.
#[derive(Default)]
struct Split {
    signals: Array2<f32>,
    labels: Vec<String>,
}

/// The training split and then the test split, which may be empty.
#[derive(Default)]
struct Splits {
    splits: [Split; 2],
    /// The shape of the images, if the file states it. Otherwise it is guessed from the rows.
    shape: Option<PatchShape>,
    warnings: Vec<String>,
}

/// Reads MNIST-style IDX files, CIFAR's batches, a folder of images for each class, or a table with
/// a label column. `settings` decide the shape of its images. Also returns warnings.
pub fn read_labelled(
    source: &Source,
    settings: &Settings,
    watch: &Watch<'_>,
) -> Result<(Labelled, Vec<String>)> {
    let side = settings.get(&SIDE);
    let Splits { splits, shape, mut warnings } = match source {
        Source::File(path, reading) if path.is_dir() => folder(path, reading, side, watch)?,
        Source::File(path, reading) => files([vec![path.clone()], Vec::new()], reading)?,
        Source::Memory(..) => in_memory(source)?,
        Source::Sample(sample) if *sample == DIGITS => mnist_cifar::digits()?,
        _ => {
            return Err(
                source.blame(Error::input("it has no labels: the only sample with labels is sample:digits"))
            );
        }
    };
    let labelled = image_shape(&splits[0].signals, shape, settings).and_then(|shape| numbered(splits, shape));
    let labelled = labelled.map_err(|error| source.blame(error))?;
    warnings.extend(stray_class(&labelled));
    warnings.extend(labelled.leak());
    Ok((labelled.within(side), warnings))
}

/// Warns of a class with only one example, which is what a misspelt label produces.
fn stray_class(Labelled { classes, training, test, .. }: &Labelled) -> Option<String> {
    let mut sizes = vec![0; classes.len()];
    training.labels.iter().chain(&test.labels).for_each(|&class| sizes[class] += 1);
    let (stray, _) = classes.iter().zip(&sizes).find(|(_, size)| **size == 1)?;
    (training.labels.len() >= 10 * classes.len())
        .then(|| format!("the class `{stray}` has only one example: fix its label, if that is misspelt"))
}

/// The words of a file's name, in lower case.
fn words(path: &Path) -> Vec<String> {
    lower_name(path).split(|letter: char| !letter.is_alphanumeric()).map(str::to_owned).collect()
}

/// Picks out the `paths` that are named as training data, and those that are named as test data.
fn by_role(paths: &[PathBuf]) -> [Vec<PathBuf>; 2] {
    let named = |names: &[&str]| -> Vec<PathBuf> {
        paths
            .iter()
            .filter(|path| words(path).iter().any(|word| names.contains(&word.as_str())))
            .cloned()
            .collect()
    };
    let test =
        TEST_WORDS.iter().map(|names| named(names)).find(|paths| !paths.is_empty()).unwrap_or_default();
    let others = named(&TEST_WORDS.concat());
    [named(TRAINING_WORDS).into_iter().filter(|path| !others.contains(path)).collect(), test]
}

fn folder(path: &Path, reading: &ReadOptions, side: usize, watch: &Watch<'_>) -> Result<Splits> {
    let (folders, others): (Vec<_>, Vec<_>) =
        visible_entries(path)?.into_iter().partition(|path| path.is_dir());
    let tables: Vec<_> = others.into_iter().filter(|path| is_table(path)).collect();
    let published = mnist_cifar::among(&tables);
    let tables = if published.is_empty() { &tables } else { &published };
    match (by_role(&folders), by_role(tables)) {
        _ if !published.is_empty() && folders.len() < 2 => {}
        ([training, test], _)
            if training.len() == 1
                && test.len() <= 1
                && folders.len() <= 3
                && images::has_classes(&training[0]) =>
        {
            return images::read(
                [training.first(), test.first()].map(|path| path.map(PathBuf::as_path)),
                side,
                watch,
            );
        }
        _ if folders.len() > 1 && published.is_empty() => {
            return images::read([Some(path), None], side, watch);
        }
        // An archive often unpacks into a single folder, so look inside it. A link is not followed, because
        // it could form a cycle.
        (_, [training, _]) if training.is_empty() && folders.len() == 1 && !folders[0].is_symlink() => {
            return folder(&folders[0], reading, side, watch);
        }
        _ => {}
    }
    match by_role(tables) {
        _ if tables.len() == 1 => files([tables.clone(), Vec::new()], reading),
        [training, test]
            if (training.len() == 1 && test.len() <= 1)
                || training.first().is_some_and(|path| mnist_cifar::is_cifar(path)) =>
        {
            files([training, test], reading)
        }
        _ if tables.is_empty() => Err(Error::in_file(
            path,
            "it holds no labelled data: give a folder with a folder of images for each class, MNIST's or CIFAR's files, or a table with a label column",
        )),
        _ => Err(Error::in_file(
            path,
            "it holds several tables, and not one named `train` and one `test`: name the one to use",
        )),
    }
}

fn files(paths: [Vec<PathBuf>; 2], reading: &ReadOptions) -> Result<Splits> {
    let first = &paths[0][0];
    if mnist_cifar::is_cifar(first) {
        mnist_cifar::cifar(&paths)
    } else if mnist_cifar::is_idx(first) {
        mnist_cifar::mnist(&paths)
    } else {
        column::read(&Source::File(first.clone(), reading.clone()), paths[1].first())
    }
}

/// Reads a file that has no folder around it, and so must hold its own labels.
fn in_memory(source: &Source) -> Result<Splits> {
    if mnist_cifar::is_cifar(source.file_name()) {
        mnist_cifar::cifar_batches([vec![source.clone()], Vec::new()], &[])
    } else if mnist_cifar::is_idx(source.file_name()) {
        Err(source.blame(Error::input(
            "an IDX file has its labels in a second file: give a table with a label column",
        )))
    } else {
        column::read(source, None)
    }
}

/// A key that is equal for labels that mean the same: `1.0` equals `1` and `Cat` equals `cat`, but the single
/// letters `A` and `a` differ. Keys sort in natural order, with 2 before 10 and s2 before s10.
fn label_key(label: &str) -> (String, i64) {
    if let Some(number) = number(label) {
        // Flipping the bits of a negative float makes the integers sort as the floats do.
        let bits = number.to_bits() as i64;
        return (String::new(), if bits < 0 { bits ^ i64::MAX } else { bits });
    }
    // macOS stores an accented letter as a letter and a combining accent, so normalise first.
    let label: String = label.nfc().collect();
    let label = if label.chars().count() == 1 { label } else { label.to_lowercase() };
    let stem = label.trim_end_matches(|letter: char| letter.is_ascii_digit());
    match label[stem.len()..].parse::<u32>() {
        Ok(number) => (stem.to_owned(), (label.len() as i64) << 32 | i64::from(number)),
        Err(_) => (label, 0),
    }
}

fn number(label: &str) -> Option<f64> {
    // An identifier of over 15 digits stays text, since rounding could merge two of them. Adding zero turns
    // −0 into 0.
    label.parse().ok().filter(|number: &f64| number.abs() < 1e15).map(|number| number + 0.0)
}

/// The shape of the image in each row, if the rows are images. The user's `--picture-width` comes first, then
/// the shape that the file has `stated`, and then a guess from the values.
fn image_shape(
    rows: &Array2<f32>,
    stated: Option<PatchShape>,
    settings: &Settings,
) -> Result<Option<PatchShape>> {
    let (count, length) = rows.dim();
    match settings.get(&PICTURE_WIDTH) {
        Some(0) => Ok(None),
        Some(width) => {
            let channels =
                stated.map_or(if length == 3 * width * width { 3 } else { 1 }, |shape| shape.channels);
            let shape = PatchShape { height: length / channels / width, width, channels };
            require!(
                shape.length() == length,
                "its examples have {length} values, which do not fill rows of {width} pixels: fix --picture-width"
            );
            Ok(Some(shape))
        }
        // The guess uses rows from the whole table, because a sorted table begins with a single class.
        None => Ok(stated.or_else(|| {
            let guess = PatchShape::of_rows(rows.slice(s![..;(count / 100).max(1), ..]));
            guess.filter(|shape| shape.width.min(shape.height) >= SMALLEST_GUESSED)
        })),
    }
}

/// Replaces each label with the index of its class.
fn numbered(splits: [Split; 2], shape: Option<PatchShape>) -> Result<Labelled> {
    let [training, test] = &splits;
    let mut classes = BTreeMap::new();
    require!(
        test.labels.is_empty() || test.signals.ncols() == training.signals.ncols(),
        "its training examples have {} values each, and its test examples {}",
        training.signals.ncols(),
        test.signals.ncols()
    );
    for label in training.labels.iter().chain(&test.labels) {
        let name = || number(label).map_or(label.clone(), |number| number.to_string());
        classes.entry(label_key(label)).or_insert_with(name);
    }
    require!(
        classes.len() <= MOST_CLASSES,
        "it has {} classes, and the limit is {MOST_CLASSES}: check that --label names the right column",
        classes.len()
    );
    let places: BTreeMap<_, _> = classes.keys().zip(0..).collect();
    let [training, test] = splits.map(|Split { signals, labels }| Examples {
        signals: if signals.is_standard_layout() {
            signals
        } else {
            signals.as_standard_layout().into_owned()
        },
        labels: labels.iter().map(|label| places[&label_key(label)]).collect(),
    });
    Ok(Labelled { shape, classes: classes.into_values().collect(), training, test })
}
