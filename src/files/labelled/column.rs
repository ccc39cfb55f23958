//! Reading a table whose labels are one of its columns.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ndarray::Array2;

use super::offsets::Offsets;
use super::{Split, Splits, arrays, label_key};
use crate::error::require;
use crate::files::label_columns::LabelColumn;
use crate::files::reading::ReadOptions;
use crate::files::source::Source;
use crate::files::table::read_with_labels;
use crate::{Error, Result};

pub fn read(training: &Source, test: Option<&PathBuf>) -> Result<Splits> {
    if let Some(splits) = arrays::read(training)? {
        return Ok(splits);
    }
    let mut all = Splits::default();
    let mut offsets = Offsets::default();
    let (column, header, split) = read_one(training, &mut offsets, &mut all.warnings)?;
    all.splits[0] = split;
    if let Some(test) = test {
        let source = Source::File(test.clone(), ReadOptions { label: Some(column), ..training.reading() });
        let (_, test_header, split) = read_one(&source, &mut offsets, &mut Vec::new()).map_err(|error| {
            Error::Input(format!("{error}. To split the training table instead, name it alone"))
        })?;
        all.splits[1] = split;
        let is_alike =
            header.iter().zip(&test_header).all(|(one, other)| one.to_lowercase() == other.to_lowercase());
        require!(
            is_alike,
            "{}: its columns are not those of the training table, in the same order: give both tables the same header",
            test.display()
        );
    }
    Ok(all)
}

/// Reads one table. Returns the name of its label column, its header and its examples.
fn read_one(
    source: &Source,
    offsets: &mut Offsets,
    warnings: &mut Vec<String>,
) -> Result<(String, Vec<String>, Split)> {
    let (table, candidates, info) = read_with_labels(source)?;
    let LabelColumn { name, place, cells, warning, is_named } =
        choose(candidates).map_err(|error| source.blame(error))?;
    if let Some(row) = cells.iter().position(|cell| cell.is_empty() || cell.eq_ignore_ascii_case("nan")) {
        return Err(source.blame(Error::Input(format!(
            "example {} has no label in column {name}: give it one, or remove the row",
            row + 1
        ))));
    }
    warnings.extend(info.warnings.into_iter().filter(|other| Some(other) != warning.as_ref()));
    warnings
        .extend((!is_named).then(|| format!("column {name} is taken for the labels: --label picks another")));
    let features: Vec<_> = (0..table.ncols()).filter(|&column| Some(column) != place).collect();
    require!(!features.is_empty(), "{}: it has no column of numbers besides the labels", source.name());
    let signals = Array2::from_shape_fn((table.nrows(), features.len()), |(row, column)| {
        table[[row, features[column]]]
    });
    Ok((name, info.columns, Split { signals: offsets.narrow(&signals), labels: cells }))
}

/// Picks the column that is named as the labels, or else the only one whose values look like classes.
fn choose(mut candidates: Vec<LabelColumn>) -> Result<LabelColumn> {
    let could_be = |column: &LabelColumn| {
        let kinds: BTreeSet<&str> = column.cells.iter().map(String::as_str).collect();
        let is_whole = |cell: &&str| cell.parse::<f64>().is_ok_and(|number| number.fract() == 0.0);
        let count = kinds.iter().map(|cell| label_key(cell)).collect::<BTreeSet<_>>().len();
        (2..=column.cells.len() / 2).contains(&count)
            && (column.place.is_none() || kinds.iter().all(is_whole))
    };
    candidates.retain(|column| column.is_named || could_be(column));
    match candidates.len() {
        0 => Err(Error::input("none of its columns looks like labels: name one with --label")),
        1 => Ok(candidates.remove(0)),
        _ => Err(Error::Ambiguous {
            problem: "more than one of its columns could be the labels".to_owned(),
            flag: "label".to_owned(),
            choices: candidates.into_iter().map(|column| column.name).collect(),
        }),
    }
}
