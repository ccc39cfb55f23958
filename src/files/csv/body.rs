//! Parsing the data rows of a text table, and checking each against the layout.

use super::cells::Cells;
use super::layout::Layout;
use super::rows::Kind;
use super::{comments, is_blank};

/// What happens when a number is missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MissingValues {
    /// A missing number is an error.
    Refused,
    /// An empty cell is NaN.
    Cells,
    /// An empty cell is NaN, and so is an empty line. That is how a spreadsheet saves an empty cell of its
    /// only column.
    Lines,
}

/// The data in one chunk of lines.
#[derive(Default)]
pub struct Parsed<'a> {
    /// The numbers in the columns that are read, row by row.
    pub values: Vec<f64>,
    /// The cells of each column that could hold labels, as text.
    pub words: Vec<Vec<String>>,
    /// The numbers in the column that is the x axis, if there is one.
    pub axis: Vec<f64>,
    /// The first line that was skipped although it may be a row, and a phrase for the warning about such
    /// lines.
    pub skipped: Option<(&'a str, &'static str)>,
}

/// Parses whole lines. On failure it returns the first bad line, and a message that is to follow its line
/// number.
pub fn parse<'a>(
    layout: &Layout,
    text: &'a str,
    gaps: MissingValues,
) -> Result<Parsed<'a>, (&'a str, String)> {
    let Layout { dialect, kinds, kept, label_candidates, .. } = layout;
    let mut cells = Cells::new(*dialect);
    let mut parsed = Parsed { words: vec![Vec::new(); label_candidates.len()], ..Parsed::default() };
    let mut row = vec![0.0; kinds.len()];
    let mut is_kept = vec![false; kinds.len()];
    kept.iter().for_each(|&column| is_kept[column] = true);
    for line in text.lines() {
        if is_blank(line) {
            let has_cells = !line.trim().is_empty();
            if gaps == MissingValues::Lines || (gaps == MissingValues::Cells && has_cells) {
                parsed.values.extend(kept.iter().map(|_| f64::NAN));
            } else if has_cells {
                parsed.skipped.get_or_insert((line, "rows of empty cells"));
            }
            continue;
        }
        if layout.comments.is_comment(line, &mut cells) {
            if layout.comments.is_commented_out_row(line, &mut cells) {
                parsed.skipped.get_or_insert((line, "rows that are commented out"));
            }
            continue;
        }
        let cells = cells.split(line);
        if layout.header.iter().any(|header| is_repeated(header, cells)) {
            continue;
        }
        read_row(kinds, &is_kept, cells, gaps, &mut row).map_err(|problem| (line, problem))?;
        parsed.values.extend(kept.iter().map(|&column| row[column]));
        parsed.axis.extend(layout.axis_column.map(|column| row[column]));
        let mut rest = cells.iter();
        let mut next = 0;
        for (words, &column) in parsed.words.iter_mut().zip(label_candidates) {
            let cell = rest.nth(column - next).unwrap_or_default();
            next = column + 1;
            // Only a number with a comma is rewritten, since parsing would round a long numeric identifier.
            let number = dialect.number::<f64>(cell).filter(|_| cell.contains(','));
            words.push(number.map_or_else(|| cell.to_owned(), |number| number.to_string()));
        }
    }
    Ok(parsed)
}

/// Whether `cells` repeat the header, as they do where several files were joined.
fn is_repeated(header: &[String], cells: &Cells) -> bool {
    let mut cells = cells.iter();
    header.iter().all(|name| cells.next() == Some(name)) && cells.all(str::is_empty)
}

/// Fills `row` with the numbers in `cells`, or says what is wrong with them.
fn read_row(
    kinds: &[Kind],
    is_kept: &[bool],
    cells: &Cells,
    gaps: MissingValues,
    row: &mut [f64],
) -> Result<(), String> {
    let width = kinds.len();
    let mut count = 0;
    let mut fault = None;
    for (column, cell) in cells.iter().enumerate() {
        count = if cell.is_empty() && column >= width { count } else { column + 1 };
        let kind = kinds.get(column).copied().unwrap_or(Kind::Empty);
        let is_right = match kind {
            Kind::Text => true,
            Kind::Empty => cell.is_empty(),
            Kind::Number => {
                let value = cells.dialect.number(cell).or(cell.is_empty().then_some(f64::NAN));
                row[column] = value.unwrap_or_default();
                value.is_some_and(|value| {
                    (value as f32).is_finite()
                        || !is_kept[column]
                        || (value.is_nan() && gaps != MissingValues::Refused)
                })
            }
        };
        if !is_right {
            fault.get_or_insert((column, cell, kind));
        }
    }
    if count > width || kinds[count..].contains(&Kind::Number) {
        return Err(format!(" has {count} cells, and other rows have {width}: fix it, or remove it"));
    }
    let Some((column, cell, kind)) = fault else { return Ok(()) };
    let shown: String = cell.chars().take(30).collect();
    let what = match kind {
        Kind::Empty => format!("holds `{shown}`, and is empty in other rows"),
        _ if cell.is_empty() => "is empty".to_owned(),
        _ => format!("is `{shown}`, not a finite number"),
    };
    let has_comment_mark = column == 0 && comments::has_comment_mark(cell);
    let or_else = if has_comment_mark { ", or make it a comment with a space after the mark" } else { "" };
    Err(format!(", column {} {what}: fix it, or remove the row{or_else}", column + 1))
}
