//! The CSV reader and writer, which also serve for .tsv, .txt and other delimited text.
//!
//! Files are read as people save them, with titles, comments, index columns and footers. The first lines
//! decide how a file is interpreted. Every line is then checked against that, so that nothing is skipped or
//! misread without a message. The steps are:
//!
//! 1. `encoding` turns the bytes into text with one row on each line.
//! 2. `dialect` detects the separator and the decimal mark.
//! 3. `layout` finds the comments, the header and the columns to read, from the first lines.
//! 4. `body` parses all the rows, on several threads.

mod body;
mod cells;
mod columns;
mod comments;
mod dialect;
mod encoding;
mod header;
mod layout;
mod rows;
mod write;
mod x_axis;

use std::io::BufRead;

use ndarray::Array2;
use rayon::prelude::*;

use self::body::MissingValues;
use self::cells::Cells;
use self::dialect::Dialect;
use self::encoding::BREAK_IN_CELL;
use self::layout::Layout;
pub(super) use self::write::write_row;
pub use self::write::{write_csv, write_csv_to};
use crate::error::require;
use crate::files::label_columns::LabelColumn;
use crate::files::limits::check_count_of;
use crate::files::reading::ReadOptions;
use crate::files::table_info::{Needs, TableInfo};
use crate::files::values::SampleType;
use crate::{Error, Result};

/// The fewest and the most lines that are examined to detect the dialect and the layout.
const LINES_EXAMINED: [usize; 2] = [40, 500];
/// Once the fewest lines have been examined, no line that starts after this many bytes is.
const BYTES_EXAMINED: usize = 1 << 19;
const BYTES_PER_CHUNK: usize = 1 << 20;
/// The first cells of the rows that a spreadsheet's user adds below the data.
const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];

/// The number of a line, counted from 1, and its text.
type Line<'a> = (usize, &'a str);

/// The lines that are not blank, numbered as an editor would show them.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let numbered = text.lines().scan(1, |next, line| {
        let number = *next;
        *next += 1 + line.matches(BREAK_IN_CELL).count();
        Some((number, line))
    });
    numbered.filter(|(_, line)| !is_blank(line))
}

/// Whether a line has only spaces, separators and quotes. A lone `""` is not blank, because that is how a
/// missing value is written in a table of one column.
fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;|\"\x1a".contains(letter)) && line != "\"\""
}

/// Reads a CSV file of `size` bytes, which may be compressed with gzip. If the caller `needs` labels, it also returns
/// the columns that could hold them.
pub(super) fn read(
    bytes: impl BufRead,
    size: u64,
    reading: &ReadOptions,
    needs: Needs,
    info: &mut TableInfo,
) -> Result<(Array2<f64>, Vec<LabelColumn>)> {
    let bytes = encoding::decompressed(bytes, size)?;
    parse(&encoding::decoded(&bytes)?, None, reading, needs, info)
}

/// Parses decoded text, and returns what [`read`] does. The `separator` is detected unless it is given.
pub(super) fn parse(
    text: &str,
    separator: Option<u8>,
    reading: &ReadOptions,
    needs: Needs,
    info: &mut TableInfo,
) -> Result<(Array2<f64>, Vec<LabelColumn>)> {
    let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    let number_of = |line: &str| text[..offset(line)].matches(['\n', BREAK_IN_CELL]).count() + 1;
    let is_early =
        |(index, (_, line)): &(usize, Line<'_>)| *index < LINES_EXAMINED[0] || offset(line) < BYTES_EXAMINED;
    let first: Vec<_> =
        lines(text).take(LINES_EXAMINED[1]).enumerate().take_while(is_early).map(|(_, line)| line).collect();

    let dialect = Dialect::of(text, &first, separator, reading.decimal)?;
    let (layout, mut labels) = Layout::of(&first, dialect, reading, needs, info)?;
    let (_, top) = first[first.partition_point(|&(number, _)| number < layout.first_line)];
    // Words and totals below the last row are a footer.
    let mut cells = Cells::new(dialect);
    let is_row =
        |line: &&str| !layout.comments.is_comment(line, &mut cells) && cells.split(line).has_number();
    let mut from_end = text[offset(top)..].lines().rev().filter(is_row);
    let last = from_end.find(|line| !is_summary(line, &first)).unwrap_or(top);
    let (body, footer) = text[offset(top)..].split_at(offset(last) + last.len() - offset(top));
    if let Some((_, words)) = lines(footer).find(|(_, line)| !layout.comments.is_comment(line, &mut cells)) {
        info.warnings
            .push(format!("from line {} on there is only a footer, so that is skipped", number_of(words)));
    }

    let gaps = match layout.kinds.len() {
        _ if !needs.gaps => MissingValues::Refused,
        // In a single column, an empty line is a missing value, unless every other line is empty. Some
        // programs leave an empty line after each row.
        1 if body.lines().skip(1).step_by(2).any(|line| !is_blank(line)) => MissingValues::Lines,
        _ => MissingValues::Cells,
    };
    let parsed: Vec<_> = chunks(body).into_par_iter().map(|part| body::parse(&layout, part, gaps)).collect();
    let count = parsed.iter().flatten().map(|part| part.values.len()).sum();
    check_count_of::<f64>(count).map_err(Error::input)?;
    let mut values = Vec::with_capacity(count);
    let mut positions = Vec::new();
    let mut skipped = None;
    for part in parsed {
        let part =
            part.map_err(|(line, problem)| Error::Input(format!("line {}{problem}", number_of(line))))?;
        values.extend(part.values);
        positions.extend(part.axis);
        skipped = skipped.or(part.skipped);
        labels.iter_mut().zip(part.words).for_each(|(column, words)| column.cells.extend(words));
    }
    info.warnings.extend(
        skipped.map(|(line, what)| format!("{what} are skipped, the first on line {}", number_of(line))),
    );
    let shape = (count / layout.kept.len(), layout.kept.len());
    require!(count > 0, "it has no row of numbers below its header: give --header no");
    if positions.len() == shape.0 && x_axis::is_axis(&positions) {
        info.axis = Some(positions);
    }
    info.sample_type = SampleType::Float(64);
    info.set_shape(&<[_; 2]>::from(shape));
    info.label_columns(layout.kept.iter().copied());
    Ok((Array2::from_shape_vec(shape, values).map_err(Error::input)?, labels))
}

/// Whether a line begins with a word such as `Total`. It does not count if another of the `first` lines
/// begins with the same word, which is then just the name of a row.
fn is_summary(line: &str, first: &[Line<'_>]) -> bool {
    let name = |line: &str| {
        let cell = line.split([',', ';', '\t', '|']).next().unwrap_or_default();
        cell.trim_matches([' ', '"', ':']).to_lowercase()
    };
    let own = name(line);
    SUMMARIES.contains(&own.as_str())
        && first.iter().all(|&(_, other)| std::ptr::eq(other, line) || name(other) != own)
}

/// Splits `text` at line ends into chunks that threads can parse independently.
fn chunks(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let least = text.ceil_char_boundary(BYTES_PER_CHUNK);
        let part;
        (part, text) = text.split_at(text[least..].find('\n').map_or(text.len(), |at| least + at + 1));
        parts.push(part);
    }
    parts
}
