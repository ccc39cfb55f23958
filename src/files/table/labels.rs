//! The columns of a table that could hold its labels.

use ndarray::Array2;

use super::{Account, Needs, Table, is_text, text};
use crate::files::{Reading, Source};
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

/// A table's numbers, and the columns that are named as its labels; or if none is, those of words and the two at its ends.
pub fn read_with_labels(source: &Source) -> Result<(Array2<f64>, Vec<LabelColumn>, Account)> {
    let (reading, mut account) = (source.reading(), Account::default());
    if is_text(source.file_name()) && !reading.transpose {
        let needs = Needs { labels: true, ..Needs::default() };
        let (table, columns) =
            text::read(source, needs, &mut account).map_err(|error| source.blame(error))?;
        return Ok((table, columns, account));
    }
    let table = Table::open(&source.read_as(Reading { label: None, ..reading.clone() }))?;
    let (account, table) = (table.account.clone(), table.read_whole_precisely()?);
    let named = named(&reading, table.ncols(), &[]).map_err(|error| source.blame(error))?;
    let column = |place: usize| LabelColumn {
        name: (place + 1).to_string(),
        is_named: !named.is_empty(),
        place: Some(place),
        cells: table.column(place).iter().map(|&cell| (cell as f32).to_string()).collect(),
        warning: None,
    };
    let columns =
        if named.is_empty() { [0, table.ncols() - 1].map(column).into() } else { vec![column(named[0])] };
    Ok((table, columns, account))
}
