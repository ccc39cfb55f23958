//! From sources to a pool of signals, holding only a few pictures at a time.

use rayon::prelude::*;

use crate::data::Pool;
use crate::experiment::Glimpse;
use crate::files::{Input, Source};
use crate::learning::Model;
use crate::settings::Settings;
use crate::{Cancel, Error, Result};

/// More would let memory grow with the number of threads.
const READ_TOGETHER: usize = 4;
const MOST_GLIMPSES: usize = 5;
const MOST_WARNINGS: usize = 8;

/// What there is to say about a run's data.
#[derive(Debug, Clone, Default)]
pub struct Loaded {
    /// Each source, and how many pictures or tables it holds.
    pub sources: Vec<(Source, usize)>,
    /// Of the first few, with their names.
    pub(crate) glimpses: Vec<(String, Glimpse)>,
    /// What was not read as it stands, a sentence each.
    pub warnings: Vec<String>,
}

/// With a `model`, the signals are laid out as its atoms are.
pub(super) fn load(
    sources: &[Source],
    settings: &Settings,
    model: Option<&Model>,
    cancel: &Cancel,
) -> Result<(Pool, Loaded)> {
    let row_length =
        model.filter(|model| model.shape.is_none()).map(|model| model.dictionary.signal_length());
    let (mut pools, mut all) = (Vec::new(), Loaded::default());
    for first in (0..sources.len()).step_by(READ_TOGETHER) {
        let some = (first..sources.len().min(first + READ_TOGETHER)).into_par_iter();
        let some: Vec<_> = some.map(|index| read(sources, index, row_length, settings, cancel)).collect();
        for read in some {
            let (own, loaded) = read?;
            pools.extend(own);
            all.sources.extend(loaded.sources);
            all.glimpses.extend(loaded.glimpses.into_iter().take(MOST_GLIMPSES - all.glimpses.len()));
            all.warnings.extend(loaded.warnings.into_iter().take(MOST_WARNINGS - all.warnings.len()));
        }
    }
    let channels = model.and_then(|model| model.shape).map(|shape| shape.channels);
    Ok((Pool::join(pools, channels, settings)?, all))
}

/// Each source gets an equal share of the patches, which the pages of a stack divide among them.
fn read(
    sources: &[Source],
    index: usize,
    row_length: Option<usize>,
    settings: &Settings,
    cancel: &Cancel,
) -> Result<(Vec<Pool>, Loaded)> {
    let (source, mut pools) = (&sources[index], Vec::new());
    cancel.check()?;
    let input = source.open(row_length)?;
    let warnings =
        input.warnings().iter().map(|warning| source.blame(Error::input(warning)).to_string()).collect();
    let mut loaded = Loaded { warnings, ..Loaded::default() };
    let name = if let Source::Sample(sample) = source {
        format!("{} ({})", sample.name, sample.credit)
    } else {
        source.name()
    };
    match input {
        Input::Table(table) => {
            let table = table.read_all()?;
            loaded.glimpses.push((name, Glimpse::of_rows(table.view())));
            pools.push(Pool::from_table(&table, index, settings).map_err(|error| source.blame(error))?);
        }
        Input::Pictures(pages) => {
            let count = sources.len() * pages.len();
            for (page, picture) in pages.enumerate() {
                let picture = cancel.check().and(picture)?;
                if index + page < MOST_GLIMPSES {
                    loaded.glimpses.push((name.clone(), Glimpse::of_picture(&picture)));
                }
                let pool = Pool::from_picture(&picture, index + page * sources.len(), count, settings);
                pools.push(pool.map_err(|error| source.blame(error))?);
            }
        }
    }
    loaded.sources.push((source.clone(), pools.len()));
    Ok((pools, loaded))
}
