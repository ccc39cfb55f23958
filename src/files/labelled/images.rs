//! Reading a folder that has a subfolder of images for each class.

use std::path::{Path, PathBuf};

use ndarray::{Array2, aview1};
use rayon::prelude::*;

use super::{Split, Splits};
use crate::data::{Image, PatchShape};
use crate::error::require;
use crate::files::listing::{Listing, visible_entries};
use crate::files::reading::ReadOptions;
use crate::files::source::Source;
use crate::{Result, Watch, memory};

fn class_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(visible_entries(folder)?.into_iter().filter(|path| path.is_dir()).collect())
}

pub fn has_classes(folder: &Path) -> bool {
    class_folders(folder).is_ok_and(|folders| folders.len() > 1)
}

/// Lists each image with the name of its class.
fn listed(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<(Source, String)>> {
    let mut images = Vec::new();
    let mut listing = Listing::default();
    for class in class_folders(folder)? {
        let name = class.file_name().unwrap_or_default().to_string_lossy();
        listing.add_folder(&class, &ReadOptions::default())?;
        if listing.sources.is_empty() {
            warnings.push(format!("{} has no images, so it is not a class", class.display()));
        }
        images.extend(listing.sources.drain(..).map(|source| (source, name.trim().to_owned())));
    }
    require!(!images.is_empty(), "{}: it has no folders of images, one for each class", folder.display());
    warnings.extend(listing.note());
    Ok(images)
}

/// Reads the training folder and, if there is one, the test folder. Images are scaled down to at most `side`
/// pixels, and are all fitted to one common shape.
pub fn read(folders: [Option<&Path>; 2], side: usize, watch: &Watch<'_>) -> Result<Splits> {
    let mut all = Splits::default();
    let lists = folders
        .iter()
        .flatten()
        .map(|folder| listed(folder, &mut all.warnings))
        .collect::<Result<Vec<_>>>()?;
    let sources: Vec<_> = lists.iter().flatten().map(|(source, _)| source).collect();
    let done = watch.stage("Reading the images", sources.len());
    let read = |source: &&Source| {
        let image = source.open_picture()?;
        let shape = image.shape();
        let image = if shape.height.max(shape.width) > side {
            crate::data::framed(&image, shape.scaled_to(side))
        } else {
            Image::clone(&image)
        };
        // Estimate the memory as if every image were this large. Each is held twice, at 4 bytes a sample.
        memory::check(
            8 * sources.len() * image.flat().len(),
            format_args!("{} images", sources.len()),
            "use a smaller --side",
        )?;
        done(1).map(|()| image)
    };
    let images = sources.par_iter().map(read).collect::<Result<Vec<_>>>()?;
    let shape = common_shape(&images);
    let mut images = &images[..];
    for (list, split) in lists.into_iter().zip(&mut all.splits) {
        let own = images.split_off(..list.len()).expect("one for each");
        let mut signals = Array2::zeros((own.len(), shape.length()));
        crate::linalg::map_row_blocks(signals.view_mut(), 16, |rows, mut out| {
            for (image, mut row) in own[rows].iter().zip(out.rows_mut()) {
                row.assign(&aview1(crate::data::framed(image, shape).flat()));
            }
        });
        *split = Split { signals, labels: list.into_iter().map(|(_, name)| name).collect() };
    }
    Ok(Splits { shape: Some(shape).filter(|shape| shape.height > 1), ..all })
}

/// The shape that nine in ten images have, or else a square whose side is the median of their longer sides.
/// It is in colour if most of the images are.
fn common_shape(images: &[Image]) -> PatchShape {
    let mut sizes: Vec<_> = images
        .iter()
        .map(|image| (image.height().max(image.width()), image.height(), image.width()))
        .collect();
    sizes.sort_unstable();
    let middle @ (longer, height, width) = sizes[sizes.len() / 2];
    let is_common = 10 * sizes.iter().filter(|&&size| size == middle).count() >= 9 * sizes.len();
    let channels =
        if 2 * images.iter().filter(|image| image.channels() == 3).count() > images.len() { 3 } else { 1 };
    if is_common {
        PatchShape { height, width, channels }
    } else {
        PatchShape { height: longer, width: longer, channels }
    }
}
