//! What a table's first rows give away: their kinds, a header, a counter.

use std::collections::BTreeMap;

use super::dialect::Cells;

/// The first words of the names that an index or a time column goes by.
const COUNTERS: [&str; 16] = [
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
/// With no such name, it takes this many even steps to tell one from data.
const FEWEST_STEPS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Number,
    Text,
    Empty,
}

/// One of the first lines, without the empty cells at its end.
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    pub numbers: Vec<Option<f64>>,
}

impl Row {
    pub fn new(line: usize, cells: &Cells) -> Self {
        let mut texts: Vec<String> = cells.iter().map(str::to_owned).collect();
        texts.truncate(texts.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Self { line, numbers: texts.iter().map(|cell| cells.dialect.number(cell)).collect(), cells: texts }
    }

    pub fn kinds(&self) -> Vec<Kind> {
        let kind = |(cell, number): (&String, &Option<f64>)| match number {
            Some(_) => Kind::Number,
            None if cell.is_empty() => Kind::Empty,
            None => Kind::Text,
        };
        self.cells.iter().zip(&self.numbers).map(kind).collect()
    }

    /// As pandas names columns.
    fn is_numbered(&self) -> bool {
        !self.cells.is_empty()
            && self.cells.iter().enumerate().all(|(index, cell)| *cell == index.to_string())
    }

    fn has_number(&self) -> bool {
        self.numbers.iter().any(Option::is_some)
    }
}

/// The commonest width among the rows with a number, the earliest if it is a tie, and in each column
/// of those rows a number if it has any.
pub fn commonest_kinds(rows: &[Row]) -> Option<Vec<Kind>> {
    let mut widths = BTreeMap::<usize, (usize, usize)>::new();
    for (index, row) in rows.iter().enumerate().rev().filter(|(_, row)| row.has_number()) {
        let (weight, earliest) = widths.entry(row.cells.len()).or_default();
        (*weight, *earliest) = (*weight + row.numbers.iter().flatten().count(), rows.len() - index);
    }
    let (width, _) = widths.into_iter().max_by_key(|&(_, rank)| rank)?;
    let wide = rows.iter().filter(|row| row.has_number() && row.cells.len() == width);
    let alike: Vec<_> = wide.clone().map(Row::kinds).collect();
    let kind = |column: usize| {
        let count = |kind: Kind| alike.iter().filter(|kinds| kinds[column] == kind).count();
        // `None` among labels is a label.
        let has_value = wide.clone().any(|row| row.numbers[column].is_some_and(|number| !number.is_nan()));
        match [Kind::Number, Kind::Text].map(count) {
            [0, words] if 2 * words < alike.len() => Kind::Empty,
            [_, words] if has_value || words == 0 => Kind::Number,
            _ => Kind::Text,
        }
    };
    Some((0..width).map(kind).collect()).filter(|kinds: &Vec<_>| kinds.contains(&Kind::Number))
}

/// The row after the last that has only words, among those above the first two that fit. Rows in
/// between that begin with a word, such as `Rate,360`, are skipped too, if they are of another
/// width or a blank line sets them apart.
pub fn first_data_row(rows: &[Row], kinds: &[Kind]) -> usize {
    let fits = |row: &Row| row.kinds() == kinds;
    let settled = rows.windows(2).position(|two| two.iter().all(fits));
    let settled =
        settled.or(rows.iter().rposition(fits)).or(rows.iter().rposition(Row::has_number)).unwrap_or(0);
    let after_words = rows[..settled]
        .iter()
        .rposition(|row| !row.has_number() && !row.cells.is_empty())
        .map_or(0, |row| row + 1);
    // Words in the midst of data are a fault, and not a header.
    let after_words = if kinds.len() > 1 {
        after_words.min(rows.iter().position(fits).unwrap_or(settled))
    } else {
        after_words
    };
    let is_remark = |row: &&Row| {
        let is_apart =
            rows[..=settled].windows(2).any(|two| two[0].line >= row.line && two[1].line > two[0].line + 1);
        let is_named = row.numbers.first().is_none_or(|first| {
            first.is_none()
                && (row.cells.len() != kinds.len()
                    || (is_apart && kinds[0] == Kind::Number && !row.cells[0].is_empty()))
        });
        is_named || (row.is_numbered() && row.cells.len() + 1 == kinds.len())
    };
    after_words + rows[after_words..settled].iter().take_while(is_remark).count()
}

/// pandas names columns 0, 1, 2 and so on; a spectrum's are named by their wavelengths.
pub fn is_header_of_numbers(rows: &[Row], kinds: &[Kind], has_counter: impl Fn() -> bool) -> bool {
    let [top, next, ..] = rows else { return false };
    let numbers = |row: &Row| row.numbers.iter().flatten().copied().collect::<Vec<_>>();
    let has_fraction = |row: &Row| numbers(row).iter().any(|number| number.fract() != 0.0);
    let is_integer = |cell: &String| cell.parse::<i64>().is_ok();
    let is_even = kinds.len() >= 3 && steps_evenly(&numbers(top)) && !steps_evenly(&numbers(next));
    match (top.numbers.first(), kinds[0]) {
        _ if top.cells.len() != kinds.len() => false,
        (Some(None), Kind::Number) => has_counter(),
        (Some(None), _) => kinds.len() > 3 && is_even,
        // Too few names to step evenly, but pandas writes every float with its point.
        _ if top.is_numbered() && kinds.len() < 3 => {
            let has_integer = |row: &Row| row.cells.iter().any(is_integer);
            rows.len() > 8 && !rows[1..].iter().any(has_integer) && !is_counter(rows, kinds, 0, None)
        }
        _ if top.is_numbered() => is_even && (kinds.len() >= 8 || rows.iter().any(has_fraction)),
        // Other whole numbers could well be data, unless no other row of many is like them.
        _ => {
            is_even
                && top.cells.iter().all(is_integer)
                && rows.len() > 8
                && rows[1..].iter().all(has_fraction)
        }
    }
}

/// Whether a column only counts the rows or the time. Any but the first needs a name that says so.
pub fn is_counter(rows: &[Row], kinds: &[Kind], column: usize, name: Option<&String>) -> bool {
    let values = |column: usize| rows.iter().filter_map(|row| *row.numbers.get(column)?).collect::<Vec<_>>();
    let (is_first, name) = (!kinds[..column].contains(&Kind::Number), name.map(|name| name.to_lowercase()));
    let word = name.as_deref().map(|name| {
        name.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or(name)
    });
    let is_named = word.is_some_and(|word| COUNTERS.contains(&word));
    if !is_first && !is_named {
        return false;
    }
    let (own, next) = (values(column), (column + 1..kinds.len()).find(|&next| kinds[next] == Kind::Number));
    // pandas' index has no name, and may have been shuffled.
    let is_index = word == Some("") && own.iter().all(|value| value.fract() == 0.0);
    let is_even = own.len() > FEWEST_STEPS && steps_evenly(&own);
    (is_first && is_named && (own.is_sorted() || is_index))
        || (is_even && (is_named || next.is_some_and(|next| !steps_evenly(&values(next)))))
}

/// Times are often rounded, so a step may be off by less than half, or by a tenth in a short list.
fn steps_evenly(values: &[f64]) -> bool {
    let [first, .., last] = values else { return false };
    let (step, slack) =
        ((last - first) / (values.len() - 1) as f64, if values.len() < 10 { 0.1 } else { 0.45 });
    step != 0.0
        && values
            .iter()
            .zip(0..)
            .all(|(value, index)| (value - first - step * f64::from(index)).abs() < slack * step.abs())
}
