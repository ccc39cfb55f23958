//! Loading a run's sources into one pool of signals, with only a few images in memory at a time.

use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use crate::data::{self, Heading, Image, PREPARE, PatchShape, Pool, Preprocess, Thumbnail};
use crate::files::{Input, Source, Table};
use crate::learning::Model;
use crate::numbers::plural;
use crate::settings::Settings;
use crate::{Cancel, Error, Result, memory};

/// How many sources are read in parallel. It is fixed, so that peak memory does not grow with the number of threads.
const READ_TOGETHER: usize = 4;
const MOST_THUMBNAILS: usize = 5;
const MOST_WARNINGS: usize = 8;

/// A summary of the data that a run has loaded.
#[derive(Debug, Clone, Default)]
pub struct DataSummary {
    /// Each source, and how many images or tables it holds.
    pub sources: Vec<(Source, usize)>,
    /// Thumbnails of the first few images or tables, with their names.
    pub(crate) thumbnails: Vec<(String, Thumbnail)>,
    /// Warnings about anything that was skipped or altered as it was read.
    pub warnings: Vec<String>,
    /// The error from the first image that was too small for a patch. It is reported only if no image was large enough.
    too_small: Option<Error>,
}

/// Reads `sources` into one pool. If a `model` is given, the signals get the length and channels of its atoms.
pub(super) fn load(
    sources: &[Source],
    settings: &Settings,
    model: Option<&Model>,
    cancel: &Cancel,
) -> Result<(Pool, DataSummary)> {
    let row_length =
        model.filter(|model| model.shape.is_none()).map(|model| model.dictionary.signal_length());
    // A bare table of atoms does not record any preprocessing, so its signals get none.
    let is_bare = model.is_some_and(|model| model.preprocessing.sample_rms.is_none());
    let settings =
        &if is_bare { settings.clone().with(&PREPARE, Preprocess::None)? } else { settings.clone() };
    let mut pools = Vec::new();
    let mut all = DataSummary::default();
    for first in (0..sources.len()).step_by(READ_TOGETHER) {
        let some = (first..sources.len().min(first + READ_TOGETHER)).into_par_iter();
        let some: Vec<_> = some.map(|index| read(sources, index, row_length, settings, cancel)).collect();
        for read in some {
            let (own, loaded) = read?;
            pools.extend(own);
            all.sources.extend(loaded.sources);
            all.too_small = all.too_small.or(loaded.too_small);
            all.thumbnails.extend(loaded.thumbnails.into_iter().take(MOST_THUMBNAILS - all.thumbnails.len()));
            all.warnings.extend(loaded.warnings.into_iter().take(MOST_WARNINGS - all.warnings.len()));
        }
    }
    let too_small = all.too_small.take();
    if pools.is_empty()
        && let Some(error) = too_small
    {
        return Err(error);
    }
    let channels = model.and_then(|model| model.shape).map(|shape| shape.channels);
    let pool = Pool::join(pools, channels, settings)?;
    if pool.dropped > 0 {
        let signals = plural(pool.dropped, "signal");
        all.warnings.push(format!(
            "left out {signals} with a hot pixel or a sentinel value: --outliers keep keeps them"
        ));
    }
    Ok((pool, all))
}

/// Reads the source at `index`. Each source gets an equal share of the patches, and the pages of a stack divide their
/// source's share among them.
fn read(
    sources: &[Source],
    index: usize,
    row_length: Option<usize>,
    settings: &Settings,
    cancel: &Cancel,
) -> Result<(Vec<Pool>, DataSummary)> {
    let source = &sources[index];
    let mut pools = Vec::new();
    cancel.check()?;
    let input = source.open(row_length)?;
    let warnings =
        input.warnings().iter().map(|warning| source.blame(Error::input(warning)).to_string()).collect();
    let mut loaded = DataSummary { warnings, ..DataSummary::default() };
    let name = if let Source::Sample(sample) = source {
        format!("{} ({})", sample.name, sample.credit)
    } else {
        source.name()
    };
    match input {
        Input::Table(table) => {
            let (table, heading) = read_table(*table, source, row_length, settings)?;
            loaded.thumbnails.push((name, Thumbnail::of_rows(table.view())));
            let pool = Pool::from_headed_table(&table, heading, index, settings);
            pools.push(pool.map_err(|error| source.blame(error))?);
        }
        Input::Images(pages) => {
            let count = sources.len() * pages.len();
            for (page, image) in pages.enumerate() {
                cancel.check()?;
                let mut image = image?;
                if let Err(error) = PatchShape::chosen(&image, settings).last_position(&image) {
                    let size = format!("{}×{}", image.width(), image.height());
                    loaded
                        .warnings
                        .push(format!("{name}: at {size} it is smaller than a patch, so it is skipped"));
                    loaded.too_small.get_or_insert(source.blame(error));
                    continue;
                }
                if source.is_table()
                    && has_large_offset(&image, settings)
                    && let Input::Images(mut centered) = source.open_centered(row_length)?
                {
                    image = centered.next().expect("a long signal is one image")?;
                }
                if index + page < MOST_THUMBNAILS {
                    loaded.thumbnails.push((name.clone(), Thumbnail::of_image(&image)));
                }
                let shape = PatchShape::chosen(&image, settings);
                let patches = Pool::patch_count(shape, settings).map_err(|error| source.blame(error))?;
                // Joining the images' shares copies them, so they take twice their size.
                let what = format_args!("{patches} patches of {} samples", shape.length());
                memory::check(2 * size_of::<f32>() * patches * shape.length(), what, "use fewer --patches")?;
                let pool = Pool::from_image(&image, index + page * sources.len(), count, settings);
                pools.push(pool.map_err(|error| source.blame(error))?);
            }
        }
    }
    loaded.sources.push((source.clone(), pools.len()));
    Ok((pools, loaded))
}

/// Reads a whole table. If its columns have offsets so large that `f32` lost their detail, it is read a second time
/// with the offsets subtracted before rounding.
fn read_table(
    mut table: Table,
    source: &Source,
    row_length: Option<usize>,
    settings: &Settings,
) -> Result<(Array2<f32>, Heading)> {
    let medians = table.column_medians()?;
    let info = table.info.clone();
    let mut cells = table.read_all()?;
    let origin = Heading::origin_for(&cells, &medians, settings);
    if let Some(origin) = &origin
        && let Input::Table(mut again) = source.open(row_length)?
    {
        again.subtract(origin);
        drop(cells);
        cells = again.read_all()?;
    }
    Ok((cells, Heading { labels: info.column_labels, axis: info.axis.map(Arc::from), origin }))
}

/// Whether a long signal has an offset so large that `f32` lost its detail. This counts only if its windows are to be
/// centred, since the offset can then be subtracted without changing the result.
fn has_large_offset(signal: &Image, settings: &Settings) -> bool {
    let column = signal.samples().into_shape_with_order((signal.flat().len(), 1)).expect("stored by rows");
    let mut first = signal.flat()[..signal.flat().len().min(255)].to_vec();
    first.sort_by(f32::total_cmp);
    Preprocess::for_patches(PatchShape::chosen(signal, settings), settings).centers_signals()
        && data::origin(column, &[first[first.len() / 2].into()], true).is_some()
}
