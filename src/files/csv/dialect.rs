//! Detecting a text table's separator and decimal mark, and parsing numbers accordingly.

use std::str::FromStr;

use super::cells::Cells;
use super::comments::{error_length, probable_rows};
use super::{Line, lines};
use crate::files::reading::Decimal;
use crate::{Error, Result};

/// The separators that are tried, with their names. If several fit equally well, the first wins.
const SEPARATORS: [(u8, &str); 5] =
    [(b',', "commas"), (b';', "semicolons"), (b'\t', "tabs"), (b'|', "bars"), (b' ', "spaces")];
/// The words that programs write for a missing number. A spreadsheet's errors count as missing too.
const MISSING: [&str; 5] = ["na", "n/a", "#n/a", "null", "none"];
/// A file with fewer lines than this is not taken for a long signal in a single column.
const SHORTEST_RECORDING: usize = 8;

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    decimal: Decimal,
    /// Whether a space may separate thousands, as in `1 234`. That is allowed only if semicolons or tabs
    /// separate the cells.
    has_spaced_groups: bool,
}

/// The dialect of a single column of numbers with decimal commas.
const ONE_COLUMN: Dialect = Dialect { separator: b';', decimal: Decimal::Comma, has_spaced_groups: false };

impl Dialect {
    /// Detects the dialect. The separator is the `known` one, or else the one that leaves the most digits of
    /// the `first` lines inside valid numbers. The decimal mark is the user's, or else is detected from the
    /// whole `text`.
    pub fn of(text: &str, first: &[Line<'_>], known: Option<u8>, decimal: Option<Decimal>) -> Result<Self> {
        let first = &Vec::from_iter(probable_rows(first.iter().copied()));
        let known = known.or(has_names_between_tabs(first).then_some(b'\t'));
        let separators =
            SEPARATORS.iter().filter(|(separator, _)| known.is_none_or(|known| known == *separator));
        let marks = decimal.as_ref().map_or(Decimal::ALL, std::slice::from_ref);
        let dialects = separators.flat_map(|&(separator, _)| {
            let has_spaced_groups = b";\t".contains(&separator)
                && first.last().is_some_and(|(_, line)| line.trim().contains(char::from(separator)));
            marks.iter().map(move |&decimal| Self { separator, decimal, has_spaced_groups })
        });
        let mut scored: Vec<_> =
            dialects.map(|dialect| (dialect.digits_outside_numbers(first), dialect)).collect();
        scored.sort_by_key(|&(unread, dialect)| {
            (unread, dialect.separator == b',' && dialect.decimal == Decimal::Comma)
        });
        let mut best = scored[0].1;
        if best.separator == b',' && marks.contains(&Decimal::Comma) && is_one_column(first, decimal)? {
            best = ONE_COLUMN;
        } else if decimal.is_none() {
            best.decimal = best.detect_decimal_mark(text)?;
        }
        Ok(best)
    }

    pub fn describe(self, width: usize) -> String {
        let (_, separators) =
            SEPARATORS.iter().find(|(known, _)| *known == self.separator).expect("one of them");
        let separated = if width > 1 { format!(" separated by {separators}") } else { String::new() };
        format!("text{separated}, with a decimal {}", self.decimal.name())
    }

    /// Counts the digits that do not end up in a valid number under this dialect. The best dialect has the
    /// fewest.
    fn digits_outside_numbers(self, first: &[Line<'_>]) -> usize {
        let mut cells = Cells::new(self);
        let digits = |cell: &str| cell.bytes().filter(u8::is_ascii_digit).count();
        // Only the beginning of a long line is examined, since the rest would add time and no evidence.
        let unread = |(_, line): &Line<'_>| -> usize {
            let cells = cells.split(&line[..line.floor_char_boundary(2000)]);
            cells.iter().filter(|cell| self.number::<f32>(cell).is_none()).map(digits).sum()
        };
        first.iter().map(unread).sum()
    }

    /// Looks for a number that is valid with only one of the two marks. `1,234` and `1.234` are valid with
    /// both. If all numbers are like `1.234`, the point is taken, unless semicolons separate them, which
    /// suggests a country with a decimal comma. In that case, and for numbers like `1,234`, the user is
    /// asked.
    fn detect_decimal_mark(self, text: &str) -> Result<Decimal> {
        let has_commas = text.contains(if self.separator == b',' { '"' } else { ',' });
        if !has_commas && self.separator != b';' {
            return Ok(Decimal::Point);
        }
        let mut cells = Cells::new(self);
        let mut doubt = None;
        for (number, line) in probable_rows(lines(text)).filter(|(_, line)| line.contains([',', '.'])) {
            for cell in cells.split(line).iter() {
                match [Decimal::Point, Decimal::Comma]
                    .map(|decimal| Self { decimal, ..self }.number::<f64>(cell))
                {
                    [Some(_), None] => return Ok(Decimal::Point),
                    [None, Some(_)] => return Ok(Decimal::Comma),
                    [Some(one), Some(other)]
                        if one.is_finite()
                            && one != other
                            && (self.separator == b';' || cell.contains(',')) =>
                    {
                        doubt.get_or_insert_with(|| {
                            format!("line {number}: `{cell}` may be {one} or {other}")
                        });
                    }
                    _ => {}
                }
            }
        }
        doubt.map_or(Ok(Decimal::Point), |problem| Err(ask_for_mark(problem)))
    }

    /// Parses a cell. Returns NaN for a word that marks a missing number, and `None` for any other text.
    pub fn number<T: FromStr>(self, cell: &str) -> Option<T> {
        if let (Decimal::Point, Ok(number)) = (self.decimal, cell.parse()) {
            return Some(number);
        }
        if MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
            || error_length(cell) == Some(cell.len())
        {
            return "NaN".parse().ok();
        }
        let (mark, grouping) = if self.decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
        let (sign, cell) =
            cell.strip_prefix(['-', '−']).map_or(('+', cell.trim_start_matches('+')), |rest| ('-', rest));
        let (whole, fraction) =
            cell.split_once(mark).map_or((cell, None), |(whole, fraction)| (whole, Some(fraction)));
        let mut groups = whole.split([
            grouping,
            if self.has_spaced_groups { ' ' } else { grouping },
            '\u{a0}',
            '\u{202f}',
            '\'',
            '’',
        ]);
        let leading = groups.next()?;
        let mut plain = String::with_capacity(cell.len() + 1);
        plain.push(sign);
        plain.push_str(leading);
        for group in groups {
            if group.len() != 3 || !(1..=3).contains(&leading.len()) || leading.starts_with('0') {
                return None;
            }
            plain.push_str(group);
        }
        // "1," and ",5" are cells of a list that was split at the wrong separator.
        if let Some(fraction) = fraction {
            if mark == ',' && (whole.is_empty() || fraction.is_empty()) {
                return None;
            }
            plain.push('.');
            // Fortran writes the exponent with a D, as in 1.5D3.
            plain.extend(fraction.chars().map(|letter| if letter == 'D' { 'e' } else { letter }));
        }
        plain.parse().ok()
    }
}

/// Whether most lines have names such as `Sample 1` between tabs. Splitting those at spaces would turn the
/// digits in the names into a column.
fn has_names_between_tabs(first: &[Line<'_>]) -> bool {
    let spaced = |line: &str| {
        line.split('\t')
            .map(str::trim)
            .filter(|cell| cell.contains(' '))
            .map(|cell| cell.starts_with(char::is_alphabetic))
            .collect::<Vec<_>>()
    };
    let has_names = |(_, line): &Line<'_>| {
        let are_names = spaced(line);
        line.trim().contains('\t') && !are_names.is_empty() && !are_names.contains(&false)
    };
    2 * first.iter().filter(|line| has_names(line)).count() > first.len()
}

fn ask_for_mark(problem: String) -> Error {
    Error::Ambiguous {
        problem,
        flag: "decimal".to_owned(),
        choices: Decimal::NAMES.iter().map(|&name| name.to_owned()).collect(),
    }
}

/// Whether lines such as `62,25` are one number with a decimal comma, and not two numbers. If the lines do
/// not settle it, the error asks the user.
fn is_one_column(first: &[Line<'_>], decimal: Option<Decimal>) -> Result<bool> {
    let is_numeric =
        |line: &str| line.split(',').all(|cell| cell.trim().trim_matches('"').parse::<f64>().is_ok());
    let (body, words): (Vec<_>, Vec<_>) =
        first.iter().map(|&(number, line)| (number, line.trim())).partition(|(_, line)| is_numeric(line));
    let pairs: Vec<_> = body.iter().filter_map(|(_, line)| line.split_once(',')).collect();
    let is_possible = body.len() > words.len()
        && body.iter().all(|(_, line)| !line.contains('.') && ONE_COLUMN.number::<f64>(line).is_some());
    if !is_possible || pairs.is_empty() || decimal.is_some() {
        return Ok(is_possible && decimal.is_some());
    }
    let header = words.iter().rfind(|(number, line)| *number < body[0].0 && !line.starts_with('#'));
    let is_counted = |(one, _): (&str, &str), (next, _): (&str, &str)| {
        one.parse::<i64>().ok().and_then(|one| one.checked_add(1)) == next.parse().ok()
    };
    if pairs
        .iter()
        .any(|(whole, fraction)| *whole == "-0" || (fraction.len() > 1 && fraction.starts_with('0')))
    {
        Ok(true)
    } else if header.is_some_and(|(_, line)| line.contains(','))
        || body.len() < SHORTEST_RECORDING
        || pairs.windows(2).all(|two| is_counted(two[0], two[1]))
    {
        Ok(false)
    } else {
        let (number, line) = body.iter().find(|(_, line)| line.contains(',')).expect("there is a pair");
        Err(ask_for_mark(format!("line {number}: `{line}` may be two numbers, or one with a decimal comma")))
    }
}
