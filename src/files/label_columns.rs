//! Recognising the column of a table that holds class labels.

use crate::files::reading::Reading;
use crate::{Error, Result};

/// What a column or an array of labels is usually called.
pub const LABEL_NAMES: &[&str] =
    &["label", "labels", "class", "classes", "target", "targets", "category", "y", "gnd"];

/// A column that could hold the labels.
pub struct LabelColumn {
    /// As [`Reading::label`] would give it.
    pub name: String,
    /// Whether the user or the header says that it does.
    pub is_named: bool,
    /// Where it is among the table's numbers, if it is one of them.
    pub place: Option<usize>,
    pub cells: Vec<String>,
    /// The account's warning that it is left out.
    pub warning: Option<String>,
}

/// What may stand beside one of those in a name, as in `class_id`.
const QUALIFIERS: [&str; 9] = ["id", "index", "idx", "no", "num", "number", "code", "name", "true"];

/// Tells whether a column is named like a label in this `header`.
pub(super) fn in_header(header: &[String]) -> impl Fn(usize) -> bool {
    // Beside an x, a y is a coordinate.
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

/// The column that the user names, or else those that the header does, in order.
pub(super) fn named(reading: &Reading, count: usize, header: &[String]) -> Result<Vec<usize>> {
    let Some(label) = &reading.label else {
        let is_label = in_header(header);
        let (plain, qualified): (Vec<_>, Vec<_>) = (0..header.len())
            .filter(|&column| is_label(column))
            .partition(|&column| LABEL_NAMES.contains(&header[column].to_lowercase().as_str()));
        return Ok(if plain.is_empty() { qualified } else { plain });
    };
    let as_columns = Reading { columns: Some(label.clone()), ..Reading::default() };
    match as_columns.chosen_columns(count, header) {
        Ok(Some(columns)) if columns.len() == 1 => Ok(columns),
        Ok(_) => Err(Error::input("--label takes one column")),
        Err(error) => Err(Error::Input(error.to_string().replace("--columns", "--label"))),
    }
}
