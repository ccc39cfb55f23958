//! Which of a text table's lines and columns are its data.

use super::clues::{Kind, Row, commonest_kinds, first_data_row, is_counter, is_header_of_numbers};
use super::dialect::{Cells, Dialect};
use super::{Line, lines};
use crate::error::require;
use crate::files::Reading;
use crate::files::table::{Account, LabelColumn, Needs, labels};
use crate::{Error, Result};

pub struct Layout {
    dialect: Dialect,
    kinds: Vec<Kind>,
    /// The columns that are read.
    pub kept: Vec<usize>,
    /// Among the first lines.
    pub first_row: usize,
    /// The header as it was split, since joined files repeat it.
    header: Vec<String>,
    /// The columns whose cells are also kept as text, since they could be labels.
    spelled: Vec<usize>,
    allows_gaps: bool,
}

/// Numbers row by row, and the cells of each spelled column.
type Parsed = (Vec<f64>, Vec<Vec<String>>);

impl Layout {
    pub fn of(
        first: &[Line<'_>],
        dialect: Dialect,
        reading: &Reading,
        needs: Needs,
        account: &mut Account,
    ) -> Result<(Self, Vec<LabelColumn>)> {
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

        let labels =
            if needs.labels { labels::named(reading, kinds.len(), &account.columns)? } else { Vec::new() };
        if let [label] = labels[..] {
            kinds[label] = Kind::Text;
        }

        let numeric = (0..kinds.len()).filter(|&column| kinds[column] == Kind::Number);
        let named = |column: usize| match account.columns.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {} (`{name}`)", column + 1),
            None => format!("column {}", column + 1),
        };
        let as_text = |column: usize| format!("{} is left out, since it is text", named(column));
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
                    Kind::Number => counters.contains(&column).then(|| {
                        format!("{} is left out as an index or a time: --columns all keeps it", named(column))
                    }),
                    Kind::Text => Some(as_text(column)),
                    Kind::Empty => {
                        is_named(column).then(|| format!("{} is left out, since it is empty", named(column)))
                    }
                };
                let warnings = (0..kinds.len()).filter_map(why);
                account.warnings.extend(warnings.take(5).collect::<Vec<_>>());
                kept
            }
        };
        require!(!kept.is_empty(), "the chosen columns hold no numbers: give --columns others");
        let could_be_label = |column: &usize| match labels[..] {
            [] => kinds[*column] == Kind::Text || [kept[0], kept[kept.len() - 1]].contains(column),
            _ => labels.contains(column),
        };
        let spelled: Vec<_> =
            (0..kinds.len()).filter(|column| needs.labels && could_be_label(column)).collect();
        let candidate = |&column: &usize| LabelColumn {
            name: account
                .columns
                .get(column)
                .filter(|name| name.contains(char::is_alphabetic))
                .cloned()
                .unwrap_or((column + 1).to_string()),
            is_named: !labels.is_empty(),
            place: kept.iter().position(|&kept| kept == column),
            cells: Vec::new(),
            warning: Some(as_text(column)),
        };
        let candidates = spelled.iter().map(candidate).collect();
        if reading.columns.is_some() {
            // What was not asked for may hold anything.
            let is_asked = |column: &usize| kept.contains(column);
            (0..kinds.len()).filter(|column| !is_asked(column)).for_each(|column| kinds[column] = Kind::Text);
        }
        account.notes.push(dialect.describe(kinds.len()));
        account.notes.push(format!("its numbers begin on line {}", first[first_row].0));
        Ok((Self { dialect, kinds, kept, first_row, header, spelled, allows_gaps: needs.gaps }, candidates))
    }

    /// What is kept of some whole lines, or a line's number among them and what is wrong with it.
    pub fn parse(&self, text: &str) -> std::result::Result<Parsed, (usize, String)> {
        let (mut cells, mut values, width) = (Cells::new(self.dialect), Vec::new(), self.kinds.len());
        let (mut row, mut is_kept) = (vec![0.0; width], vec![false; width]);
        self.kept.iter().for_each(|&column| is_kept[column] = true);
        let mut words = vec![Vec::new(); self.spelled.len()];
        for (number, line) in lines(text) {
            let (cells, mut count, mut fault) = (cells.split(line), 0, None);
            for (column, cell) in cells.iter().enumerate() {
                count = if cell.is_empty() && column >= width { count } else { column + 1 };
                let kind = self.kinds.get(column).copied().unwrap_or(Kind::Empty);
                let value = if kind == Kind::Number { self.dialect.number::<f64>(cell) } else { None };
                match (kind, value) {
                    (Kind::Number, Some(value)) if f32::is_finite(value as f32) || !is_kept[column] => {
                        row[column] = value
                    }
                    (Kind::Number, _) if self.allows_gaps && value.map_or(cell.is_empty(), f64::is_nan) => {
                        row[column] = f64::NAN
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
                    for (words, &column) in words.iter_mut().zip(&self.spelled) {
                        let cell = cells.iter().nth(column).unwrap_or_default();
                        // Only the decimal mark is made plain, since a long identifier would be rounded.
                        let number = self.dialect.number::<f64>(cell).filter(|_| cell.contains(','));
                        words.push(number.map_or_else(|| cell.to_owned(), |number| number.to_string()));
                    }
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
        Ok((values, words))
    }
}
