//! Reading MNIST's pairs of IDX files and CIFAR's batches, under the names that they are published with.

use std::path::{Path, PathBuf};

use ndarray::{Array2, ArrayD};

use super::{Split, Splits};
use crate::data::PatchShape;
use crate::error::require;
use crate::files::cifar::Cifar;
use crate::files::extensions::{extension, lower_name};
use crate::files::idx;
use crate::files::listing::visible_entries;
use crate::files::samples::LABELLED_DIGITS;
use crate::files::source::Source;
use crate::files::table_info::TableInfo;
use crate::{Error, Result, linalg, memory};

/// A file's name in a form that can be compared: in lower case, without `.gz`, and with `.idx` spelled
/// `-idx`.
fn plain_name(path: &Path) -> String {
    lower_name(path).trim_end_matches(".gz").replace(".idx", "-idx")
}

pub fn is_cifar(path: &Path) -> bool {
    extension(path) == "bin"
}

pub fn is_idx(path: &Path) -> bool {
    plain_name(path).ends_with("ubyte") || plain_name(path).ends_with("-idx")
}

/// Picks out CIFAR's batches and MNIST's image files. A file that is there both compressed and not is listed
/// once.
pub fn among(paths: &[PathBuf]) -> Vec<PathBuf> {
    let is_wanted = |path: &&PathBuf| is_cifar(path) || (is_idx(path) && plain_name(path).contains("images"));
    let mut wanted: Vec<_> = paths.iter().filter(is_wanted).cloned().collect();
    wanted.sort_by_key(|path| plain_name(path));
    wanted.dedup_by_key(|path| plain_name(path));
    wanted
}

/// The files in the same folder as `path`.
fn beside(path: &Path) -> Result<Vec<PathBuf>> {
    visible_entries(path.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new(".")))
}

pub fn digits() -> Result<Splits> {
    idx_pairs(LABELLED_DIGITS.map(|pair| pair.map(Source::Sample)).to_vec())
}

/// Reads the training and the test images at `paths`, each with the label file that lies beside it.
pub fn mnist(paths: &[Vec<PathBuf>; 2]) -> Result<Splits> {
    let pair = |images: &PathBuf| {
        let name =
            plain_name(images).replace("images", "labels").replace("idx3", "idx1").replace("idx4", "idx1");
        require!(name != plain_name(images), "{}: name the file of images, or its folder", images.display());
        let labels = beside(images)?.into_iter().find(|path| plain_name(path) == name);
        let labels = labels.ok_or_else(|| {
            Error::in_file(images, format_args!("its labels are missing: put {name} beside it"))
        })?;
        Ok([Source::file(images), Source::file(labels)])
    };
    idx_pairs(paths.iter().flatten().map(pair).collect::<Result<_>>()?)
}

fn idx_pairs(pairs: Vec<[Source; 2]>) -> Result<Splits> {
    let read = |source: &Source| -> Result<ArrayD<f32>> {
        let array = source
            .bytes()
            .and_then(|(bytes, _)| idx::read(bytes, &mut TableInfo::default()))
            .map_err(|error| source.blame(error))?
            .into_single();
        let is_valid = !array.is_empty()
            && linalg::first_not_finite(array.as_slice().expect("stored by rows")).is_none();
        if is_valid {
            Ok(array)
        } else {
            Err(source.blame(Error::input("it is empty, or holds a value that is not a finite number")))
        }
    };
    let mut all = Splits::default();
    for ([images, labels], split) in pairs.iter().zip(&mut all.splits) {
        let signals = read(images)?;
        let labels = read(labels)?;
        let count = signals.shape()[0];
        if count != labels.len() {
            return Err(images.blame(Error::Input(format!(
                "it has {count} images, and there are {} labels",
                labels.len()
            ))));
        }
        all.shape = PatchShape::of_axes(&signals.shape()[1..]);
        let shape = (count, signals.len() / count);
        *split = Split {
            signals: signals.into_shape_with_order(shape).map_err(Error::input)?,
            labels: labels.iter().map(f32::to_string).collect(),
        };
    }
    Ok(all)
}

/// Reads the training and the test batches at `paths`, with the class names from the text file beside them.
pub fn cifar(paths: &[Vec<PathBuf>; 2]) -> Result<Splits> {
    let names = beside(&paths[0][0])?
        .into_iter()
        .find(|path| ["batches.meta.txt", "fine_label_names.txt"].contains(&plain_name(path).as_str()));
    let names = names.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
    let names: Vec<_> =
        names.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|name| !name.is_empty()).collect();
    cifar_batches(paths.each_ref().map(|paths| paths.iter().map(Source::file).collect()), &names)
}

/// Reads the training and the test batches. A class that has none of the `names` goes by its number.
pub fn cifar_batches(batches: [Vec<Source>; 2], names: &[&str]) -> Result<Splits> {
    let mut all = Splits { shape: Some(Cifar::SHAPE), ..Splits::default() };
    let length = Cifar::SHAPE.length();
    for (sources, split) in batches.iter().zip(&mut all.splits) {
        let size: u64 = sources.iter().filter_map(|source| source.bytes().ok()).map(|(_, size)| size).sum();
        memory::check(4 * size as usize, "these batches", "give fewer")?;
        let mut samples = Vec::with_capacity(size as usize);
        for source in sources {
            let batch = source
                .bytes()
                .and_then(|(bytes, size)| Cifar::read(bytes, size))
                .map_err(|error| source.blame(error))?;
            samples.extend(batch.samples());
            split.labels.extend(
                batch
                    .labels()
                    .map(|label| names.get(label).map_or(label.to_string(), |&name| name.to_owned())),
            );
        }
        split.signals = Array2::from_shape_vec((split.labels.len(), length), samples).expect("whole images");
    }
    Ok(all)
}
