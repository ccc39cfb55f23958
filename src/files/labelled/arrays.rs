//! Reading examples and labels that are arrays in one file, such as `X` and `y`, or `train/x`, `train/y`,
//! `test/x` and `test/y`.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::offsets::Offsets;
use super::{Split, Splits};
use crate::error::require;
use crate::files::label_columns::LABEL_NAMES;
use crate::files::reading::ReadOptions;
use crate::files::source::Source;
use crate::files::table::Table;
use crate::files::table::{arrays_in, texts_in};
use crate::files::table_info::Needs;
use crate::{Error, Result};

/// Turns an array's name into a file name, so that the rules for file names also see the names of its groups.
fn as_path(name: &str) -> PathBuf {
    name.replace('/', "_").into()
}

fn is_named_as_labels(name: &str) -> bool {
    let words = super::words(&as_path(name));
    // A list such as `target_names` has one entry for each class.
    words.iter().any(|word| LABEL_NAMES.contains(&word.as_str())) && !words.iter().any(|word| word == "names")
}

/// Reads the examples and their labels. Returns `None` if the file has no such pair of arrays.
pub fn read(source: &Source) -> Result<Option<Splits>> {
    let reading = source.reading();
    let Some(arrays) = arrays_in(source).map_err(|error| source.blame(error))? else { return Ok(None) };
    let mut names: Vec<_> =
        arrays.into_iter().filter(|array| array.count() > 1).map(|array| array.name).collect();
    let wanted = reading.label.as_deref().map(|name| name.trim_start_matches('/'));
    // Numbers are preferred, since texts beside them only name the classes.
    let has_numbers = names.iter().any(|name| is_named_as_labels(name));
    let texts = texts_in(source, |name| wanted == Some(name) || (!has_numbers && is_named_as_labels(name)));
    let texts = texts.map_err(|error| source.blame(error))?;
    names.extend(texts.iter().map(|(name, _)| name.clone()));
    let mut texts: HashMap<_, _> = texts.into_iter().collect();

    let wanted = wanted.filter(|wanted| names.iter().any(|name| name == wanted));
    let is_labels =
        |name: &&String| wanted.map_or_else(|| is_named_as_labels(name), |wanted| wanted == *name);
    let [_, tests] = super::by_role(&Vec::from_iter(names.iter().map(|name| as_path(name))));
    let tests: HashSet<_> = tests.into_iter().collect();
    let mut all = Splits::default();
    let mut offsets = Offsets::default();
    for (is_test, split) in [false, true].into_iter().zip(&mut all.splits) {
        let own = names.iter().filter(|name| tests.contains(&as_path(name)) == is_test);
        let (labels, mut tables): (Vec<_>, Vec<_>) = own.partition(is_labels);
        tables.retain(|name| {
            is_test || reading.array.as_ref().is_none_or(|wanted| wanted.trim_start_matches('/') == *name)
        });
        let (&[labels], &[table]) = (&labels[..], &tables[..]) else { continue };
        let labels = texts.remove(labels).map_or_else(|| numbers(source, labels), Ok)?;
        let own = ReadOptions { array: Some(table.clone()), columns: None, label: None, ..reading.clone() };
        let signals =
            Table::open_for(&source.read_as(own), Needs { count: Some(labels.len()), ..Needs::default() })?;
        all.shape = signals.info.image;
        let mut signals = signals.read_precisely_without_gaps()?;
        if signals.nrows() != labels.len() && signals.ncols() == labels.len() {
            signals = signals.reversed_axes();
            all.shape = None;
        }
        require!(
            signals.nrows() == labels.len(),
            "{}: `{table}` has {} examples, and there are {} labels",
            source.name(),
            signals.nrows(),
            labels.len()
        );
        *split = Split { signals: offsets.narrow(&signals), labels };
    }
    if all.splits[0].labels.is_empty() && names.len() > 1 && reading.array.is_none() {
        let (flag, role) = if names.iter().any(|name| is_labels(&name)) {
            ("array", "examples")
        } else {
            ("label", "labels")
        };
        return Err(source.blame(Error::Ambiguous {
            problem: format!("more than one of its arrays could be the {role}"),
            flag: flag.to_owned(),
            choices: names,
        }));
    }
    Ok(Some(all).filter(|all| !all.splits[0].labels.is_empty()))
}

/// Reads an array of numeric labels as text.
fn numbers(source: &Source, array: &str) -> Result<Vec<String>> {
    let table = Table::open(
        &source.read_as(ReadOptions { array: Some(array.to_owned()), ..ReadOptions::default() }),
    )?;
    Ok(table.read_all()?.iter().map(f32::to_string).collect())
}
