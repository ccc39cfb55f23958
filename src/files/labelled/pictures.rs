//! A folder of pictures for each class.

use std::path::{Path, PathBuf};

use ndarray::{Array2, aview1};
use rayon::prelude::*;

use super::{Part, Parts};
use crate::data::{PatchShape, Picture};
use crate::error::require;
use crate::files::listing::visible_entries;
use crate::files::{Listing, Reading, Source};
use crate::{Result, Watch, memory};

fn class_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(visible_entries(folder)?.into_iter().filter(|path| path.is_dir()).collect())
}

pub fn has_classes(folder: &Path) -> bool {
    class_folders(folder).is_ok_and(|folders| folders.len() > 1)
}

/// Each picture with the name of its class.
fn listed(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<(Source, String)>> {
    let (mut pictures, mut listing) = (Vec::new(), Listing::default());
    for class in class_folders(folder)? {
        let name = class.file_name().unwrap_or_default().to_string_lossy();
        listing.add_folder(&class, &Reading::default())?;
        if listing.sources.is_empty() {
            warnings.push(format!("{} has no pictures, so it is not a class", class.display()));
        }
        pictures.extend(listing.sources.drain(..).map(|source| (source, name.trim().to_owned())));
    }
    require!(!pictures.is_empty(), "{}: it has no folders of pictures, one for each class", folder.display());
    warnings.extend(listing.note());
    Ok(pictures)
}

/// The training folder, and perhaps the test folder. Pictures of several shapes are framed in one square.
pub fn read(folders: [Option<&Path>; 2], side: usize, watch: &Watch<'_>) -> Result<Parts> {
    let mut all = Parts::default();
    let lists = folders
        .iter()
        .flatten()
        .map(|folder| listed(folder, &mut all.warnings))
        .collect::<Result<Vec<_>>>()?;
    let sources: Vec<_> = lists.iter().flatten().map(|(source, _)| source).collect();
    let done = watch.stage("Reading the pictures", sources.len());
    let read = |source: &&Source| {
        let picture = source.open_picture()?;
        let shape = picture.shape();
        let picture = if shape.height.max(shape.width) > side {
            picture.framed(shape.scaled_to(side))
        } else {
            Picture::clone(&picture)
        };
        // Each is held twice, and the others are taken to be as large.
        memory::check(
            8 * sources.len() * picture.flat().len(),
            format_args!("{} pictures", sources.len()),
            "use a smaller --side",
        )?;
        done(1).map(|()| picture)
    };
    let pictures = sources.par_iter().map(read).collect::<Result<Vec<_>>>()?;
    let shape = common_shape(&pictures);
    let mut pictures = &pictures[..];
    for (list, part) in lists.into_iter().zip(&mut all.parts) {
        let own = pictures.split_off(..list.len()).expect("one for each");
        let mut signals = Array2::zeros((own.len(), shape.length()));
        crate::linalg::map_row_blocks(signals.view_mut(), 16, |rows, mut out| {
            for (picture, mut row) in own[rows].iter().zip(out.rows_mut()) {
                row.assign(&aview1(picture.framed(shape).flat()));
            }
        });
        *part = Part { signals, labels: list.into_iter().map(|(_, name)| name).collect() };
    }
    Ok(Parts { shape: Some(shape).filter(|shape| shape.height > 1), ..all })
}

/// The shape that nearly all have, or else a square of the middling longer side. It is in colour if most are.
fn common_shape(pictures: &[Picture]) -> PatchShape {
    let mut sizes: Vec<_> = pictures
        .iter()
        .map(|picture| (picture.height().max(picture.width()), picture.height(), picture.width()))
        .collect();
    sizes.sort_unstable();
    let middle @ (longer, height, width) = sizes[sizes.len() / 2];
    let is_common = 10 * sizes.iter().filter(|&&size| size == middle).count() >= 9 * sizes.len();
    let channels = if 2 * pictures.iter().filter(|picture| picture.channels() == 3).count() > pictures.len() {
        3
    } else {
        1
    };
    if is_common {
        PatchShape { height, width, channels }
    } else {
        PatchShape { height: longer, width: longer, channels }
    }
}
