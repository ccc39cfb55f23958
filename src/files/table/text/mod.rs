//! Delimited text, as people save it. Its first lines settle the dialect and the layout; every
//! line is then held to those, so that nothing is skipped or misread in silence.

mod clues;
mod dialect;
mod layout;

use std::io::Read;

use ndarray::Array2;
use rayon::prelude::*;

use self::dialect::{Cells, Dialect};
use self::layout::Layout;
use super::{Account, LabelColumn, Needs, SampleType};
use crate::error::require;
use crate::files::{Reading, npy};
use crate::{Error, Result};

const LARGEST_FILE: u64 = 4 << 30;
/// The first lines end at whichever of these comes first, but are at least the fewest.
const LINES_EXAMINED: [usize; 2] = [40, 500];
const BYTES_EXAMINED: usize = 1 << 19;
const BYTES_A_PART: usize = 1 << 20;

/// A line with something on it, and its number from 1.
type Line<'a> = (usize, &'a str);

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    (1..).zip(text.lines()).filter(|(_, line)| !is_blank(line))
}

/// A lone `""` is how a missing value is written in a table of one column.
fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;|\"\x1a".contains(letter)) && line != "\"\""
}

/// Octave's own format is plain numbers only for one full matrix.
fn check_not_octaves(text: &str) -> Result<()> {
    let is_more = || {
        text.matches("\n# name: ").count() > 1
            || ["\n# type: sparse", "\n# ndims: "].iter().any(|mark| text.contains(mark))
    };
    require!(
        !(text.starts_with("# Created by Octave") && is_more()),
        "it is Octave's own text, with more than one plain matrix: save it with -v7"
    );
    Ok(())
}

/// If it `needs` labels, also the columns that could be those.
pub(super) fn read(
    mut source: impl Read,
    size: u64,
    reading: &Reading,
    needs: Needs,
    account: &mut Account,
) -> Result<(Array2<f64>, Vec<LabelColumn>)> {
    require!(size <= LARGEST_FILE, "it is over the limit of 4 GB for text: save it as .npy, or split it");
    let mut bytes = Vec::with_capacity(size as usize);
    source.read_to_end(&mut bytes).map_err(Error::input)?;
    let (mut text, ..) = encoding_rs::UTF_8.decode(&bytes);
    require!(!text.contains('\0'), "it is not text: give it its own extension, or save it as CSV");
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    let is_early =
        |(index, (_, line)): &(usize, Line<'_>)| *index < LINES_EXAMINED[0] || offset(line) < BYTES_EXAMINED;
    let first: Vec<_> =
        lines(&text).take(LINES_EXAMINED[1]).enumerate().take_while(is_early).map(|(_, line)| line).collect();

    check_not_octaves(&text)?;
    let dialect = Dialect::of(&text, &first, reading.decimal)?;
    let (layout, mut labels) = Layout::of(&first, dialect, reading, needs, account)?;
    let start = offset(first[layout.first_row].1);
    // Words below the last number are a footer.
    let mut cells = Cells::new(dialect);
    let last = text[start..]
        .lines()
        .rev()
        .find(|line| cells.split(line).has_number())
        .unwrap_or(first[layout.first_row].1);
    let body = &text[start..offset(last) + last.len()];

    let line_at = |place: usize| text[..place].matches('\n').count() + 1;
    if let Some((_, words)) =
        lines(&text[start + body.len()..]).find(|(_, line)| cells.split(line).iter().next().is_some())
    {
        account.warnings.push(format!(
            "from line {} on there are no numbers, so that is skipped",
            line_at(offset(words))
        ));
    }
    if let Some(empty) = body.lines().find(|line| is_blank(line) && !line.trim().is_empty()) {
        account
            .warnings
            .push(format!("rows of empty cells are skipped, the first on line {}", line_at(offset(empty))));
    }

    let parts = parts(body);
    let parsed: Vec<_> = parts.par_iter().map(|part| layout.parse(part)).collect();
    let count = parsed.iter().flatten().map(|(values, _)| values.len()).sum();
    npy::check_count_of::<f64>(count).map_err(Error::input)?;
    let mut values = Vec::with_capacity(count);
    for (part, parsed) in parts.into_iter().zip(parsed) {
        let (numbers, words) = parsed.map_err(|(line, problem)| {
            Error::Input(format!("line {}{problem}", line_at(offset(part)) + line - 1))
        })?;
        values.extend(numbers);
        labels.iter_mut().zip(words).for_each(|(column, words)| column.cells.extend(words));
    }
    let table = Array2::from_shape_vec((count / layout.kept.len(), layout.kept.len()), values);
    let table = table.map_err(Error::input)?;
    account.sample_type = SampleType::Float(64);
    account.set_shape(table.shape());
    account.label_columns(layout.kept.iter().copied());
    account.axis = layout.kept.iter().map(|&column| dialect.number(account.columns.get(column)?)).collect();
    Ok((table, labels))
}

/// Runs of whole lines, for the threads.
fn parts(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let least = text.ceil_char_boundary(BYTES_A_PART);
        let part;
        (part, text) = text.split_at(text[least..].find('\n').map_or(text.len(), |at| least + at + 1));
        parts.push(part);
    }
    parts
}
