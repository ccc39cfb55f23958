//! Finding a text table's header, which says where its data begins and what its columns are called.

use super::dialect::Dialect;
use super::rows::{Kind, Row, commonest_kinds, first_data_row, is_index_or_time, steps_evenly};
use super::x_axis::{self, AxisLikelihood, Positions, SURELY_IN_ORDER};
use crate::error::require;
use crate::files::reading::ReadOptions;
use crate::files::table_info::TableInfo;
use crate::{Error, Result};

pub struct Header {
    /// What each column holds in the rows below the header.
    pub kinds: Vec<Kind>,
    /// The index of the first row of data among the lines that were examined.
    pub first_row: usize,
    /// A name for each column. It is empty if there is no header.
    pub names: Vec<String>,
    /// Whether the names come from a comment. They are then trusted less, since a comment may have one word
    /// for each column by chance.
    pub is_comment: bool,
    /// The x coordinates in the names, if they are numbers such as wavelengths.
    pub positions: Option<Positions>,
    /// The cells of the header's rows, so that they can be skipped where joined files repeat them.
    pub rows: Vec<Vec<String>>,
}

impl Header {
    /// Finds the header. `rows` are the first lines with their comments blanked out, and `comments` are those
    /// comments without their `#` or `%`.
    pub fn of(
        rows: &[Row],
        comments: &[Row],
        dialect: Dialect,
        reading: &ReadOptions,
        info: &mut TableInfo,
    ) -> Result<Self> {
        let mut kinds = commonest_kinds(rows)
            .ok_or_else(|| Error::input("it has no row of numbers near its top: save the table as CSV"))?;
        let top = first_data_row(rows, &kinds);
        let width = kinds.len();
        // A header may have two rows, with names above units. It may also be one cell short, since R gives
        // the index no name.
        let above = || rows[..top].iter().rev().filter(|row| !row.cells.is_empty()).take(width.min(2));
        let mut header: Vec<_> = above().take_while(|row| row.cells.len() == width).collect();
        header.reverse();
        if header.is_empty() {
            header.extend(above().next().filter(|row| width > 2 && row.cells.len() + 1 == width));
        }
        // NumPy writes a header as a comment.
        let comment = comments.iter().rfind(|row| row.line < rows[top].line && !row.cells.is_empty());
        let comment = comment.filter(|row| width > 1 && row.cells.len() == width);

        let mut first_row = top;
        let has_names = !header.is_empty() || comment.is_some();
        if is_top_a_header(&rows[top..], &kinds, has_names, reading)? {
            if reading.header.is_none() && rows[top].kinds() == kinds {
                let line = rows[top].line;
                info.warnings.push(format!("line {line} is taken for a header: --header no keeps it"));
            }
            header.push(&rows[top]);
            let below = &rows[top + 1..];
            kinds = commonest_kinds(below)
                .ok_or_else(|| Error::input("it has no row of numbers below its header: give --header no"))?;
            // Units may stand below the numbers.
            first_row += 1 + below.iter().take(1).filter(|row| width > 1 && !row.has_number()).count();
            require!(
                (kinds.len().saturating_sub(1)..=kinds.len()).contains(&rows[top].cells.len()),
                "line {} has {} cells, and the rows below have {}: fix it, or remove it",
                rows[top].line,
                rows[top].cells.len(),
                kinds.len()
            );
            header.retain(|row| row.cells.len() <= kinds.len());
        }
        let is_comment = header.is_empty();
        header.extend(comment.filter(|_| is_comment));
        let padded =
            |row: &&Row| [vec![String::new(); kinds.len() - row.cells.len()], row.cells.clone()].concat();
        let positions = header.iter().find_map(|row| Positions::of(&padded(row), dialect));
        // A short header of numbers could recur as real data, so its repeats must not be skipped.
        let is_distinct = |row: &&&Row| row.cells.len() >= SURELY_IN_ORDER || row.kinds() != kinds;
        Ok(Self {
            names: header.first().map(padded).unwrap_or_default(),
            rows: header.iter().filter(is_distinct).map(|row| row.cells.clone()).collect(),
            kinds,
            first_row,
            is_comment,
            positions,
        })
    }
}

/// Whether the first of these `rows`, which has numbers, names the columns.
fn is_top_a_header(rows: &[Row], kinds: &[Kind], has_names: bool, reading: &ReadOptions) -> Result<bool> {
    let could_be_data = rows[0].kinds() == kinds;
    // Below names, an empty first cell is a gap in the data, and not the corner above an index.
    if has_names
        && rows[0].cells.first().is_some_and(String::is_empty)
        && kinds[0] == Kind::Number
        && kinds.len() < SURELY_IN_ORDER
    {
        return Ok(false);
    }
    // If there are names above already, this row needs stronger evidence to count as a second header.
    let likelihood = match top_row_likelihood(rows, kinds) {
        AxisLikelihood::ProbablyAxis if has_names => AxisLikelihood::Unclear,
        AxisLikelihood::Unclear if has_names && reading.header.is_none() => AxisLikelihood::Signal,
        other => other,
    };
    match (reading.header, likelihood) {
        (Some(true), likelihood) => Ok(!has_names || likelihood != AxisLikelihood::Signal),
        (Some(false), _) if could_be_data => Ok(false),
        (_, AxisLikelihood::Signal) => Ok(false),
        _ if !could_be_data => Ok(true),
        _ if reading.keeps_all_columns() => Ok(false),
        (_, AxisLikelihood::Axis | AxisLikelihood::ProbablyAxis) => Ok(true),
        (_, AxisLikelihood::Unclear) => Err(Error::Ambiguous {
            problem: format!("line {} may be a header, such as wavelengths, or a signal", rows[0].line),
            flag: "header".to_owned(),
            choices: vec!["yes".to_owned(), "no".to_owned()],
        }),
    }
}

/// How likely the first of these `rows` is to be an x axis, and so a header.
fn top_row_likelihood(rows: &[Row], kinds: &[Kind]) -> AxisLikelihood {
    let [top, below @ ..] = rows else { return AxisLikelihood::Signal };
    if is_numbering(rows, kinds) {
        return AxisLikelihood::Axis;
    }
    // R writes no cell above a column of row names, so its header is one cell short.
    let shift = kinds.len().saturating_sub(top.cells.len());
    let has_row_names = || kinds[0] != Kind::Number || is_index_or_time(below, kinds, 0, None);
    if top.cells.len() > kinds.len()
        || shift > 1
        || (shift == 1 && (top.width == kinds.len() || !has_row_names()))
    {
        return AxisLikelihood::Signal;
    }
    let value = |column: usize| top.numbers[column - shift].filter(|value| value.is_finite());
    let mut columns: Vec<_> = (shift..kinds.len())
        .filter(|&column| kinds[column] == Kind::Number && value(column).is_some())
        .collect();
    // The cell above a column of row names may be a number too, so the first column is left out.
    if columns.len() > SURELY_IN_ORDER {
        columns.remove(0);
    }
    let first: Vec<_> = columns.iter().filter_map(|&column| value(column)).collect();
    if !x_axis::is_monotonic(&first) {
        return AxisLikelihood::Signal;
    }
    let values = |row: &Row| columns.iter().map(|&column| row.number(column).unwrap_or(f64::NAN)).collect();
    let others: Vec<_> =
        below.iter().filter(|row| row.has_number() && row.cells != top.cells).map(values).collect();
    x_axis::axis_likelihood(&first, &others)
}

/// Whether the first row numbers the columns so plainly that even a small table shows it. That is so for
/// pandas' 0, 1, 2, for evenly spaced integers above rows of fractions, and for evenly spaced numbers after a
/// word.
fn is_numbering(rows: &[Row], kinds: &[Kind]) -> bool {
    let [top, next, ..] = rows else { return false };
    let numbers = |row: &Row| row.numbers.iter().flatten().copied().collect::<Vec<_>>();
    let has_fraction = |row: &Row| numbers(row).iter().any(|number| number.fract() != 0.0);
    let is_integer = |cell: &String| cell.parse::<i64>().is_ok();
    let is_even = kinds.len() >= 3 && steps_evenly(&numbers(top)) && !steps_evenly(&numbers(next));
    match (top.numbers.first(), kinds[0]) {
        _ if top.cells.len() != kinds.len() => false,
        (Some(None), Kind::Number) if is_index_or_time(&rows[1..], kinds, 0, top.cells.first()) => true,
        (Some(None), _) => kinds.len() > 3 && is_even,
        // Two names are too few to step evenly. But pandas writes every float with a point, so integers above
        // floats are its header.
        _ if top.is_numbered() && kinds.len() < 3 => {
            let has_integer = |row: &Row| row.cells.iter().any(is_integer);
            rows.len() > 8 && !rows[1..].iter().any(has_integer) && !is_index_or_time(rows, kinds, 0, None)
        }
        _ if top.is_numbered() => is_even && (kinds.len() >= 8 || rows.iter().any(has_fraction)),
        // Other integers could well be data, unless there are many rows and all the others have fractions.
        _ => {
            is_even
                && top.cells.iter().all(is_integer)
                && rows.len() > 8
                && rows[1..].iter().all(has_fraction)
        }
    }
}
