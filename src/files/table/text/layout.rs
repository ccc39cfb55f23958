//! Which of a text table's lines and columns are its data.

use std::collections::BTreeMap;

use super::dialect::{Cells, Dialect};
use super::{Line, lines};
use crate::error::require;
use crate::files::Reading;
use crate::files::table::Account;
use crate::{Error, Result};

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
enum Kind {
    Number,
    Text,
    Empty,
}

/// One of the first lines, without the empty cells at its end.
struct Row {
    line: usize,
    cells: Vec<String>,
    numbers: Vec<Option<f64>>,
}

impl Row {
    fn new(line: usize, cells: &Cells) -> Self {
        let mut texts: Vec<String> = cells.iter().map(str::to_owned).collect();
        texts.truncate(texts.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Self { line, numbers: texts.iter().map(|cell| cells.dialect.number(cell)).collect(), cells: texts }
    }

    fn kinds(&self) -> Vec<Kind> {
        let kind = |(cell, number): (&String, &Option<f64>)| match number {
            Some(_) => Kind::Number,
            None if cell.is_empty() => Kind::Empty,
            None => Kind::Text,
        };
        self.cells.iter().zip(&self.numbers).map(kind).collect()
    }

    /// As pandas names columns.
    fn is_numbered(&self) -> bool {
        self.cells.len() > 1 && self.cells.iter().enumerate().all(|(index, cell)| *cell == index.to_string())
    }

    fn has_number(&self) -> bool {
        self.numbers.iter().any(Option::is_some)
    }
}

pub struct Layout {
    dialect: Dialect,
    kinds: Vec<Kind>,
    /// The columns that are read.
    pub kept: Vec<usize>,
    /// Among the first lines.
    pub first_row: usize,
    /// The header as it was split, since joined files repeat it.
    header: Vec<String>,
}

impl Layout {
    pub fn of(
        first: &[Line<'_>],
        dialect: Dialect,
        reading: &Reading,
        account: &mut Account,
    ) -> Result<Self> {
        let mut cells = Cells::new(dialect);
        let rows: Vec<_> = first.iter().map(|&(number, line)| Row::new(number, cells.split(line))).collect();
        let mut kinds = commonest_kinds(&rows)
            .ok_or_else(|| Error::input("it has no row of numbers near its top: save the table as CSV"))?;
        let mut first_row = first_data_row(&rows, &kinds);
        let has_counter = || is_counter(&rows[first_row + 1..], &kinds, 0, rows[first_row].cells.first());
        let keeps_all = reading.columns.as_deref().is_some_and(|list| list.eq_ignore_ascii_case("all"));
        if is_header_of_numbers(&rows[first_row..], &kinds, has_counter)
            && !(keeps_all && rows[first_row].kinds() == kinds)
        {
            let warning =
                format!("line {} is taken for a header: --columns all keeps it", rows[first_row].line);
            account.warnings.extend((rows[first_row].kinds() == kinds).then_some(warning));
            first_row += 1;
        }
        // The names stand above any units, and R leaves out the name of the index.
        let above = || rows[..first_row].iter().rev().filter(|row| !row.cells.is_empty()).take(2);
        let header = above().take_while(|row| row.cells.len() == kinds.len()).take(kinds.len()).last();
        let header =
            header.or(above().next().filter(|row| kinds.len() > 2 && row.cells.len() + 1 == kinds.len()));
        let header = header.map_or(Vec::new(), |row| row.cells.clone());
        if !header.is_empty() {
            account.columns = [vec![String::new(); kinds.len() - header.len()], header.clone()].concat();
        }

        let numeric = (0..kinds.len()).filter(|&column| kinds[column] == Kind::Number);
        let named = |column: usize| match account.columns.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {} (`{name}`)", column + 1),
            None => format!("column {}", column + 1),
        };
        let kept: Vec<_> = match reading.chosen_columns(kinds.len(), &account.columns)? {
            Some(chosen) => chosen.into_iter().filter(|&column| kinds[column] == Kind::Number).collect(),
            None => {
                let is_counter = |&column: &usize| {
                    is_counter(&rows[first_row..], &kinds, column, account.columns.get(column))
                };
                let (counters, kept): (Vec<_>, Vec<_>) = numeric.clone().partition(is_counter);
                let (counters, kept) = if kept.is_empty() { (kept, counters) } else { (counters, kept) };
                let is_named =
                    |column: usize| account.columns.get(column).is_some_and(|name| !name.is_empty());
                let why = |column: usize| match kinds[column] {
                    Kind::Number => {
                        counters.contains(&column).then_some(" as an index or a time: --columns all keeps it")
                    }
                    Kind::Text => Some(", since it is text"),
                    Kind::Empty => is_named(column).then_some(", since it is empty"),
                };
                let warnings = (0..kinds.len())
                    .filter_map(|column| Some(format!("{} is left out{}", named(column), why(column)?)));
                account.warnings.extend(warnings.take(5).collect::<Vec<_>>());
                kept
            }
        };
        require!(!kept.is_empty(), "the chosen columns hold no numbers: give --columns others");
        if reading.columns.is_some() {
            // What was not asked for may hold anything.
            let is_asked = |column: &usize| kept.contains(column);
            (0..kinds.len()).filter(|column| !is_asked(column)).for_each(|column| kinds[column] = Kind::Text);
        }
        account.notes.push(dialect.describe(kinds.len()));
        account.notes.push(format!("its numbers begin on line {}", first[first_row].0));
        Ok(Self { dialect, kinds, kept, first_row, header })
    }

    /// The kept numbers of some whole lines, or a line's number among them and what is wrong with it.
    pub fn parse(&self, text: &str) -> std::result::Result<Vec<f32>, (usize, String)> {
        let (mut cells, mut values, width) = (Cells::new(self.dialect), Vec::new(), self.kinds.len());
        let (mut row, mut is_kept) = (vec![0.0; width], vec![false; width]);
        self.kept.iter().for_each(|&column| is_kept[column] = true);
        for (number, line) in lines(text) {
            let (cells, mut count, mut fault) = (cells.split(line), 0, None);
            for (column, cell) in cells.iter().enumerate() {
                count = if cell.is_empty() && column >= width { count } else { column + 1 };
                let kind = self.kinds.get(column).copied().unwrap_or(Kind::Empty);
                let value = if kind == Kind::Number { self.dialect.number(cell) } else { None };
                match (kind, value) {
                    (Kind::Number, Some(value)) if f32::is_finite(value) || !is_kept[column] => {
                        row[column] = value
                    }
                    (Kind::Text, _) => {}
                    (Kind::Empty | Kind::Number, _)
                        if cell.is_empty() && (kind == Kind::Empty || !is_kept[column]) => {}
                    _ => fault = fault.or(Some((column, cell, kind))),
                }
            }
            let is_short = self.kinds[count.min(width)..].contains(&Kind::Number);
            let problem = match fault {
                _ if count == 0 => continue,
                None if !is_short && count <= width => {
                    values.extend(self.kept.iter().map(|&column| row[column]));
                    continue;
                }
                _ if Row::new(number, cells).cells == self.header => continue,
                Some((column, cell, kind)) if count == width => {
                    let shown: String = cell.chars().take(30).collect();
                    let what = match kind {
                        Kind::Empty => format!("holds `{shown}`, and is empty in other rows"),
                        _ if cell.is_empty() => "is empty".to_owned(),
                        _ => format!("is `{shown}`, not a finite number"),
                    };
                    format!(", column {} {what}: mend it, or remove the row", column + 1)
                }
                _ => format!(" has {count} cells, and other rows have {width}: mend it, or remove it"),
            };
            return Err((number, problem));
        }
        Ok(values)
    }
}

/// The commonest width among the rows with a number, the earliest if it is a tie, and in each column
/// of those rows a number if it has any.
fn commonest_kinds(rows: &[Row]) -> Option<Vec<Kind>> {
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
fn first_data_row(rows: &[Row], kinds: &[Kind]) -> usize {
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
fn is_header_of_numbers(rows: &[Row], kinds: &[Kind], has_counter: impl Fn() -> bool) -> bool {
    let [top, next, ..] = rows else { return false };
    let numbers = |row: &Row| row.numbers.iter().flatten().copied().collect::<Vec<_>>();
    let has_fraction = |row: &Row| numbers(row).iter().any(|number| number.fract() != 0.0);
    let is_even = kinds.len() >= 3 && steps_evenly(&numbers(top)) && !steps_evenly(&numbers(next));
    match (top.numbers.first(), kinds[0]) {
        _ if top.cells.len() != kinds.len() => false,
        (Some(None), Kind::Number) => has_counter(),
        (Some(None), _) => kinds.len() > 3 && is_even,
        _ if top.is_numbered() => is_even && (kinds.len() >= 8 || rows.iter().any(has_fraction)),
        // Other whole numbers could well be data, unless no other row of many is like them.
        _ => {
            is_even
                && top.cells.iter().all(|cell| cell.parse::<i64>().is_ok())
                && rows.len() > 8
                && rows[1..].iter().all(has_fraction)
        }
    }
}

/// Whether a column only counts the rows or the time. Any but the first needs a name that says so.
fn is_counter(rows: &[Row], kinds: &[Kind], column: usize, name: Option<&String>) -> bool {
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
