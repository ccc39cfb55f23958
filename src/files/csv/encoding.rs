//! Turning a file's bytes into text that has each row on one line.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use flate2::bufread::MultiGzDecoder;

use super::comments::has_comment_mark;
use crate::error::require;
use crate::files::limits::check_text_size;
use crate::{Error, Result};

const BYTES_PER_SIZE_CHECK: u64 = 1 << 27;
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// Reads all the bytes, and decompresses them if they are in gzip's format.
pub fn decompressed(mut source: impl BufRead, size: u64) -> Result<Vec<u8>> {
    check_text_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    if !source.fill_buf().map_err(Error::input)?.starts_with(&[0x1f, 0x8b]) {
        source.read_to_end(&mut bytes).map_err(Error::input)?;
        return Ok(bytes);
    }
    let mut source = MultiGzDecoder::new(source);
    let damaged = |error| Error::Input(format!("it cannot be unpacked ({error}): copy it again"));
    while source.by_ref().take(BYTES_PER_SIZE_CHECK).read_to_end(&mut bytes).map_err(damaged)? > 0 {
        check_text_size(bytes.len() as u64)?;
    }
    Ok(bytes)
}

/// Decodes UTF-8, or UTF-16 with a byte order mark, and joins the lines of any row that spans several.
pub fn decoded(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (mut text, ..) = encoding_rs::UTF_8.decode(bytes);
    require!(
        !text.contains('\0'),
        "it is not text: give it the extension of its real format, or save it as CSV"
    );
    check_not_octaves(&text)?;
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    Ok(with_rows_joined(&text).map_or(text, Cow::Owned))
}

/// Fails for Octave's own text format, unless it holds one full matrix. Only then is it a plain table of
/// numbers.
fn check_not_octaves(text: &str) -> Result<()> {
    let is_more = || {
        text.matches("\n# name: ").count() > 1
            || ["\n# type: sparse", "\n# ndims: "].iter().any(|mark| text.contains(mark))
    };
    require!(
        !(text.starts_with("# Created by Octave") && is_more()),
        "it is Octave's own text format, and holds something other than one plain matrix: save it with -v7"
    );
    Ok(())
}

/// The character that stands in for a line break inside a quoted cell. It counts as white space, and is still
/// counted when lines are numbered.
pub const BREAK_IN_CELL: char = '\x0b';

/// Replaces each line break inside a quoted cell with [`BREAK_IN_CELL`]. Returns `None` if there is no such
/// break.
fn with_rows_joined(text: &str) -> Option<String> {
    let mut joined = String::new();
    let mut copied = 0;
    let mut at = 0;
    let mut line_start = 0;
    while let Some(open) = text[at..].find('"').map(|found| at + found) {
        line_start = text[at..open].rfind('\n').map_or(line_start, |found| at + found + 1);
        at = open + 1;
        let Some(length) = quoted_cell(&text[line_start..open], &text[at..]) else { continue };
        let cell = &text[at..at + length];
        if cell.contains('\n') {
            joined.push_str(&text[copied..at]);
            joined.extend(cell.chars().filter(|&letter| letter != '\r').map(|letter| match letter {
                '\n' => BREAK_IN_CELL,
                other => other,
            }));
            copied = at + length;
        }
        at += length + 1;
    }
    (copied > 0).then(|| joined + &text[copied..])
}

/// The length of the cell that a quote opens, given the text `before` it on its line and all the text `after`
/// it. Returns `None` for a stray quote, such as the mark for inches, which would otherwise swallow whole
/// rows.
fn quoted_cell(before: &str, after: &str) -> Option<usize> {
    let is_at_start = before.is_empty() || before.ends_with(SEPARATORS) || before.ends_with(' ');
    if !is_at_start {
        return None;
    }
    let mut length = after.find('"')?;
    while after[length + 1..].starts_with('"') {
        length += 2 + after[length + 2..].find('"')?;
    }
    let next = after[length + 1..].chars().next();
    let is_at_end = next.is_none_or(|next| SEPARATORS.contains(&next) || next.is_whitespace());
    // A quote after a space opens a cell only if spaces are the separator, and the line is not a comment.
    let is_in_comment = || {
        let words = before.trim_end();
        before.ends_with(' ')
            && !words.ends_with(SEPARATORS)
            && (has_comment_mark(words) || words.contains(SEPARATORS))
    };
    (is_at_end && !(after[..length].contains('\n') && is_in_comment())).then_some(length)
}
