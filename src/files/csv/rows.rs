//! The first rows of a text table, and what they show: the kind of each column, where the data begins, and
//! which columns only count rows or time.

use std::collections::BTreeMap;

use super::cells::Cells;

/// The first words of the names that an index or a time column goes by.
const INDEX_OR_TIME_NAMES: [&str; 16] = [
    "",
    "index",
    "idx",
    "id",
    "row",
    "no",
    "nr",
    "unnamed",
    "sample",
    "frame",
    "t",
    "time",
    "timestamp",
    "elapsed",
    "seconds",
    "date",
];
/// A column without such a name needs this many even steps to be taken for an index or a time.
const FEWEST_STEPS: usize = 3;

/// What a cell or a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Number,
    Text,
    Empty,
}

/// One of the first lines, split into cells, without the empty cells at its end.
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    pub numbers: Vec<Option<f64>>,
    /// The number of cells, including the empty ones at the end.
    pub width: usize,
}

impl Row {
    pub fn new(line: usize, cells: &Cells) -> Self {
        let mut texts: Vec<String> = cells.iter().map(str::to_owned).collect();
        let width = texts.len();
        texts.truncate(texts.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Self {
            line,
            numbers: texts.iter().map(|cell| cells.dialect.number(cell)).collect(),
            cells: texts,
            width,
        }
    }

    /// An empty row that stands in for a comment, so that the comment is not mistaken for a blank line
    /// between rows.
    pub fn blank(line: usize) -> Self {
        Self { line, cells: Vec::new(), numbers: Vec::new(), width: 0 }
    }

    pub fn number(&self, column: usize) -> Option<f64> {
        *self.numbers.get(column)?
    }

    pub fn kinds(&self) -> Vec<Kind> {
        let kind = |(cell, number): (&String, &Option<f64>)| match number {
            Some(_) => Kind::Number,
            None if cell.is_empty() => Kind::Empty,
            None => Kind::Text,
        };
        self.cells.iter().zip(&self.numbers).map(kind).collect()
    }

    /// Whether the cells are 0, 1, 2 and so on, which is how pandas names columns by default.
    pub fn is_numbered(&self) -> bool {
        !self.cells.is_empty()
            && self.cells.iter().enumerate().all(|(index, cell)| *cell == index.to_string())
    }

    pub fn has_number(&self) -> bool {
        self.numbers.iter().any(Option::is_some)
    }
}

/// The kind of each column, judged from the rows that have the usual width. That is the width whose rows hold
/// the most numbers, or the earliest such width in a tie. A column is numeric if any of those rows has a
/// number in it. Returns `None` if no column is numeric.
pub fn commonest_kinds<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<Vec<Kind>> {
    let rows: Vec<_> = rows.into_iter().filter(|row| row.has_number()).collect();
    let mut widths = BTreeMap::<usize, (usize, usize)>::new();
    for (index, row) in rows.iter().enumerate().rev() {
        let (weight, earliest) = widths.entry(row.cells.len()).or_default();
        *weight += row.numbers.iter().flatten().count();
        *earliest = rows.len() - index;
    }
    let (width, _) = widths.into_iter().max_by_key(|&(_, rank)| rank)?;
    let wide: Vec<_> = rows.into_iter().filter(|row| row.cells.len() == width).collect();
    let alike: Vec<_> = wide.iter().map(|row| row.kinds()).collect();
    let kind = |column: usize| {
        let count = |kind: Kind| alike.iter().filter(|kinds| kinds[column] == kind).count();
        // A word such as `None` parses as NaN, but in a column of labels it is just another label.
        let has_value = wide.iter().any(|row| row.numbers[column].is_some_and(|number| !number.is_nan()));
        match [Kind::Number, Kind::Text].map(count) {
            [0, words] if 2 * words < alike.len() => Kind::Empty,
            [_, words] if has_value || words == 0 => Kind::Number,
            _ => Kind::Text,
        }
    };
    Some((0..width).map(kind).collect()).filter(|kinds: &Vec<_>| kinds.contains(&Kind::Number))
}

/// The index of the first row of data.
///
/// The data has certainly begun where two rows in succession match the `kinds`. It starts after the last row
/// above those that has only words. Metadata rows such as `Rate,360` are skipped as well, if they have
/// another width or a blank line sets them apart.
pub fn first_data_row(rows: &[Row], kinds: &[Kind]) -> usize {
    let fits = |row: &Row| row.kinds() == kinds;
    let settled = rows.windows(2).position(|two| two.iter().all(fits));
    let settled =
        settled.or(rows.iter().rposition(fits)).or(rows.iter().rposition(Row::has_number)).unwrap_or(0);
    let after_words = rows[..settled]
        .iter()
        .rposition(|row| !row.has_number() && !row.cells.is_empty())
        .map_or(0, |row| row + 1);
    // A row of words below a row of data is an error to report, and not a header.
    let after_words = if kinds.len() > 1 {
        after_words.min(rows.iter().position(fits).unwrap_or(settled))
    } else {
        after_words
    };
    let is_metadata = |row: &&Row| {
        let is_apart =
            rows[..=settled].windows(2).any(|two| two[0].line >= row.line && two[1].line > two[0].line + 1);
        let is_named = row.numbers.first().is_none_or(|first| {
            let is_out_of_place = kinds[0] == Kind::Number && !row.cells[0].is_empty();
            // A row of data that ends in empty cells is still as wide as the others.
            let is_misshapen =
                row.cells.len() != kinds.len() && (is_out_of_place || row.width != rows[settled].width);
            first.is_none() && (is_misshapen || (is_apart && is_out_of_place))
        });
        is_named || (row.is_numbered() && row.cells.len() + 1 == kinds.len())
    };
    after_words + rows[after_words..settled].iter().take_while(is_metadata).count()
}

/// The first word of a name in lower case, or the whole name if it has no letters.
pub fn first_word(name: &str) -> String {
    name.split(|letter: char| !letter.is_alphabetic())
        .find(|word| !word.is_empty())
        .unwrap_or(name)
        .to_lowercase()
}

/// Whether a column only counts the rows or the time. Any column but the first numeric one also needs a name
/// that says so.
pub fn is_index_or_time(rows: &[Row], kinds: &[Kind], column: usize, name: Option<&String>) -> bool {
    let values = |column: usize| rows.iter().filter_map(|row| row.number(column)).collect::<Vec<_>>();
    let is_first = !kinds[..column].contains(&Kind::Number);
    let word = name.map(|name| first_word(name));
    let is_named = word.as_ref().is_some_and(|word| INDEX_OR_TIME_NAMES.contains(&word.as_str()));
    if !is_first && !is_named {
        return false;
    }
    let own = values(column);
    let next = (column + 1..kinds.len()).find(|&next| kinds[next] == Kind::Number);
    // pandas' index has no name, and may have been shuffled.
    let is_index = word.as_deref() == Some("") && own.iter().all(|value| value.fract() == 0.0);
    let is_even = own.len() > FEWEST_STEPS && steps_evenly(&own);
    (is_first && is_named && (own.is_sorted() || is_index))
        || (is_even && (is_named || next.is_some_and(|next| !steps_evenly(&values(next)))))
}

/// Whether the values are evenly spaced. Times are often rounded, so a value may be off by nearly half a
/// step, or by a tenth of a step in a short list.
pub fn steps_evenly(values: &[f64]) -> bool {
    let [first, .., last] = values else { return false };
    let step = (last - first) / (values.len() - 1) as f64;
    let slack = if values.len() < 10 { 0.1 } else { 0.45 };
    step != 0.0
        && values
            .iter()
            .zip(0..)
            .all(|(value, index)| (value - first - step * f64::from(index)).abs() < slack * step.abs())
}
