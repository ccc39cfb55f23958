//! Recognising the column of a table that holds class labels.

use crate::files::reading::ReadOptions;
use crate::{Error, Result};

/// The usual names for a column or an array of labels.
pub const LABEL_NAMES: &[&str] =
    &["label", "labels", "class", "classes", "target", "targets", "category", "y", "gnd"];

/// A column that could hold the labels.
pub struct LabelColumn {
    /// Its name or number, in the form that [`ReadOptions::label`] accepts.
    pub name: String,
    /// Whether the user or the header names it as the label column.
    pub is_named: bool,
    /// Its index among the numeric columns that were read, if it is one of them.
    pub place: Option<usize>,
    /// Its cells, as text.
    pub cells: Vec<String>,
    /// The warning that this column was left out. It is withdrawn if the column is used for the labels.
    pub warning: Option<String>,
}

/// Words that may accompany one of the [`LABEL_NAMES`] in a column's name, as in `class_id`.
const QUALIFIERS: [&str; 9] = ["id", "index", "idx", "no", "num", "number", "code", "name", "true"];

/// Returns a test of whether the column with a given index is named like a label in this `header`.
pub(super) fn in_header(header: &[String]) -> impl Fn(usize) -> bool {
    // A column named y is a coordinate, and not a label, if there is also one named x.
    let has_x = header.iter().any(|name| name.eq_ignore_ascii_case("x"));
    move |column| {
        let name = header.get(column).map(|name| name.to_lowercase()).unwrap_or_default();
        let words =
            name.split([' ', '_', '-', '.']).filter(|word| !word.is_empty() && !QUALIFIERS.contains(word));
        let mut words = words.peekable();
        let is_coordinate = name.starts_with('y') && (has_x || !["y", "y_true"].contains(&name.as_str()));
        words.peek().is_some() && words.all(|word| LABEL_NAMES.contains(&word)) && !is_coordinate
    }
}

/// The index of the column that `--label` names. Without that flag, the indices of the columns that the
/// `header` names like labels, in order.
pub(super) fn named(reading: &ReadOptions, count: usize, header: &[String]) -> Result<Vec<usize>> {
    let Some(label) = &reading.label else {
        let is_label = in_header(header);
        let (plain, qualified): (Vec<_>, Vec<_>) = (0..header.len())
            .filter(|&column| is_label(column))
            .partition(|&column| LABEL_NAMES.contains(&header[column].to_lowercase().as_str()));
        return Ok(if plain.is_empty() { qualified } else { plain });
    };
    let as_columns = ReadOptions { columns: Some(label.clone()), ..ReadOptions::default() };
    match as_columns.chosen_columns(count, header) {
        Ok(Some(columns)) if columns.len() == 1 => Ok(columns),
        Ok(_) => Err(Error::input("--label takes one column")),
        Err(error) => Err(Error::Input(error.to_string().replace("--columns", "--label"))),
    }
}
