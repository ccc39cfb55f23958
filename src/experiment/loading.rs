//! From sources to a pool of signals, holding only a few pictures at a time.

use rayon::prelude::*;

use crate::data::{Picture, Pool};
use crate::files::{Input, Source};
use crate::learning::Model;
use crate::settings::Settings;
use crate::{Cancel, Result};

/// More would let memory grow with the number of threads.
const READ_TOGETHER: usize = 4;
const THUMBNAIL_SIDE: usize = 96;

/// A source, and a glimpse of it if it is a picture.
#[derive(Debug, Clone)]
pub struct Preview {
    /// Where it came from.
    pub source: Source,
    /// Its central square, small.
    pub thumbnail: Option<Picture>,
}

/// With a `model`, the signals are laid out as its atoms are.
pub(super) fn load(
    sources: &[Source],
    settings: &Settings,
    model: Option<&Model>,
    cancel: &Cancel,
) -> Result<(Pool, Vec<Preview>)> {
    let read = |index: usize| {
        cancel.check()?;
        let source = &sources[index];
        let row_length =
            model.filter(|model| model.shape.is_none()).map(|model| model.dictionary.signal_length());
        let (pool, thumbnail) = match source.open(row_length)? {
            Input::Table(table) => (Pool::from_table(&table.read_all()?, index, settings), None),
            Input::Picture(picture) => {
                let thumbnail = (picture.height() > 1).then(|| picture.thumbnail(THUMBNAIL_SIDE));
                (Pool::from_picture(&picture, index, sources.len(), settings), thumbnail)
            }
        };
        Ok((pool.map_err(|error| source.blame(error))?, Preview { source: source.clone(), thumbnail }))
    };
    let mut loaded = Vec::new();
    for first in (0..sources.len()).step_by(READ_TOGETHER) {
        let some: Vec<Result<_>> =
            (first..sources.len().min(first + READ_TOGETHER)).into_par_iter().map(read).collect();
        loaded.extend(some.into_iter().collect::<Result<Vec<_>>>()?);
    }
    let (pools, previews) = loaded.into_iter().unzip();
    let channels = model.and_then(|model| model.shape).map(|shape| shape.channels);
    Ok((Pool::join(pools, channels, settings)?, previews))
}
