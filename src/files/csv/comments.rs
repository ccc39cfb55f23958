//! Telling a comment from a row of data that happens to begin with `#` or `%`, such as `#2,4.5,2.5`.

use super::Line;
use super::cells::Cells;
use super::rows::{Kind, Row, commonest_kinds};

const MARKS: [char; 2] = ['#', '%'];
/// The error values of spreadsheets that end in neither `!` nor `?`, in several languages.
const ERRORS: [&str; 7] = ["#N/A", "#NV", "#N/D", "#N/B", "#Н/Д", "#N/V", "#GETTING_DATA"];

/// The length of the spreadsheet's error, such as `#REF!` or `#NAME?`, that `text` begins with.
pub fn error_length(text: &str) -> Option<usize> {
    let is_in_name = |letter: char| letter.is_uppercase() || "/0_¡¿".contains(letter);
    let rest = text.strip_prefix('#')?.trim_start_matches(is_in_name);
    let name = &text[..text.len() - rest.len()];
    if name.len() > 3 && rest.starts_with(['!', '?']) {
        Some(name.len() + 1)
    } else {
        ERRORS.contains(&name).then_some(name.len())
    }
}

/// Whether a line begins with `#` or `%`, other than as part of a spreadsheet's error.
pub fn has_comment_mark(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(MARKS) && error_length(line).is_none()
}

pub fn without_comment_mark(line: &str) -> &str {
    line.trim_start().trim_start_matches(MARKS)
}

/// Whether a space follows the mark, as it does in most comments and in few names.
fn has_space_after_mark(line: &str) -> bool {
    has_comment_mark(line) && without_comment_mark(line).chars().next().is_none_or(char::is_whitespace)
}

/// The `lines` that are probably not comments. This is a rough test, for use before the dialect is known.
pub fn probable_rows<'a>(lines: impl Iterator<Item = Line<'a>> + Clone) -> impl Iterator<Item = Line<'a>> {
    let preamble = lines.clone().position(|(_, line)| !has_comment_mark(line)).unwrap_or(0);
    lines.skip(preamble).filter(|(_, line)| !has_space_after_mark(line))
}

/// What a table's data rows look like, so that a line with a comment mark can be compared with them.
pub struct Comments {
    kinds: Vec<Kind>,
    /// Whether the first column has only integers, in which case `#2` may be a mistyped row and not a
    /// comment.
    begins_whole: bool,
    /// The number of the first line that has no comment mark and is as wide as a row, and whether that line
    /// has only words.
    top: (usize, bool),
}

impl Comments {
    /// Learns what the data rows look like. `rows` are the `first` lines, split into cells.
    pub fn of(first: &[Line<'_>], rows: &[Row]) -> Self {
        let rows_where = |is_wanted: fn(&str) -> bool| -> Vec<&Row> {
            rows.iter().zip(first).filter(|(_, (_, line))| is_wanted(line)).map(|(row, _)| row).collect()
        };
        let plain = rows_where(|line| !has_comment_mark(line));
        let kinds = commonest_kinds(plain.iter().copied())
            .or_else(|| commonest_kinds(rows_where(|line| !has_space_after_mark(line))));
        let kinds = kinds.unwrap_or_default();
        let top = plain.iter().find(|row| row.cells.len() == kinds.len());
        Self {
            begins_whole: plain
                .iter()
                .filter_map(|row| *row.numbers.first()?)
                .all(|first| first.fract() == 0.0),
            top: top.map_or((0, false), |row| (row.line, !row.has_number())),
            kinds,
        }
    }

    /// Whether one of the first lines is a comment. Above a header, every line with a comment mark is one.
    pub fn is_early_comment(&self, (number, line): Line<'_>, cells: &mut Cells) -> bool {
        let (top, is_header) = self.top;
        (number < top && has_comment_mark(line) && (is_header || has_space_after_mark(line)))
            || self.is_comment(line, cells)
    }

    /// Whether a line among the rows is a comment.
    pub fn is_comment(&self, line: &str, cells: &mut Cells) -> bool {
        if !has_comment_mark(line) {
            return false;
        }
        let row = Row::new(0, cells.split(line));
        let name = without_comment_mark(row.cells.first().map_or("", String::as_str));
        let may_begin_row = if self.kinds.first() == Some(&Kind::Number) {
            // A spreadsheet fills a cell with # where its number does not fit.
            let is_overflow = name.is_empty() && row.cells[0].len() > 2 && cells.dialect.separator != b' ';
            is_overflow || (self.begins_whole && name.parse::<u64>().is_ok())
        } else {
            !name.is_empty() || cells.dialect.separator != b' '
        };
        !(may_begin_row && self.fits(&row))
    }

    /// Whether a comment is a row that was commented out.
    pub fn is_commented_out_row(&self, line: &str, cells: &mut Cells) -> bool {
        Row::new(0, cells.split(without_comment_mark(line))).kinds() == self.kinds
    }

    /// Whether `row` could be data: it has a number where other rows do, and neither too few cells nor too
    /// many.
    fn fits(&self, row: &Row) -> bool {
        let needed = self.kinds.iter().rposition(|&kind| kind == Kind::Number).map_or(0, |last| last + 1);
        let mut values = row.numbers.iter().zip(&self.kinds).filter(|(_, kind)| **kind == Kind::Number);
        row.width >= needed
            && row.cells.len() <= self.kinds.len()
            && values.any(|(number, _)| number.is_some())
    }
}
