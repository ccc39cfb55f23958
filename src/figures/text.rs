//! Laying out labels so that they fit and do not collide.

/// Characters from this code point on, which include Chinese, Japanese and Korean, are a full em wide.
const FIRST_WIDE: char = '\u{2e80}';
/// The distance between a mark's line and its label, and the least distance between two labels.
const MARK_GAP: f64 = 5.0;

/// About how wide `text` is in type of this `size`. With it, text is laid out without being shaped.
pub(super) fn width(text: &str, size: f64) -> f64 {
    let ems = |letter: char| match letter {
        ' ' | '.' | ',' | ':' | '·' | 'i' | 'j' | 'l' => 0.29,
        '(' | ')' | 'f' | 'r' | 't' => 0.39,
        'm' | 'w' | 'M' | 'W' | '%' | '→' | FIRST_WIDE.. => 1.0,
        'a'..='z' => 0.59,
        _ => 0.68,
    };
    size * text.chars().map(ems).sum::<f64>()
}

/// Breaks `text` into lines that fit in `room`. A list whose items are joined by ` · ` is broken between its items
/// where it can be, and any other text between its words.
pub(super) fn wrapped(text: &str, room: f64, size: f64) -> Vec<String> {
    let fill = |pieces: Vec<String>, joint: &str| {
        let mut lines = Vec::<String>::new();
        for piece in pieces {
            let longer = lines.last().map(|line| format!("{line}{joint}{piece}"));
            match longer.filter(|longer| width(longer, size) <= room).zip(lines.last_mut()) {
                Some((longer, line)) => *line = longer,
                None => lines.push(piece),
            }
        }
        lines
    };
    let items =
        text.split(" · ").flat_map(|item| fill(item.split_whitespace().map(str::to_owned).collect(), " "));
    fill(items.collect(), " · ")
}

/// Places the labels of a plot's vertical marks in rows above it, so that none touches another.
///
/// Each mark is given as its x and the width of its label. The result has the left edge and the row of each label.
/// Later marks choose first, and a label gets `None` if it has no width or if no room is left in `most_rows`.
pub fn place_mark_labels(
    marks: &[[f64; 2]],
    [left, right]: [f64; 2],
    most_rows: usize,
) -> Vec<Option<(f64, usize)>> {
    let mut taken = Vec::<(f64, f64, usize)>::new();
    let mut place = |&[x, width]: &[f64; 2]| {
        let beside = [x + MARK_GAP, x - MARK_GAP - width].into_iter();
        let mut starts: Vec<_> = beside.filter(|&start| start >= left && start + width <= right).collect();
        if starts.is_empty() {
            starts.push((right - width).max(left));
        }
        let is_free = |&(start, row): &(f64, usize)| {
            let touches = |&(from, to, other): &(f64, f64, usize)| {
                other == row && start < to + MARK_GAP && from < start + width + MARK_GAP
            };
            width > 0.0 && !taken.iter().any(touches)
        };
        let (start, row) =
            (0..most_rows).flat_map(|row| starts.iter().map(move |&start| (start, row))).find(is_free)?;
        taken.push((start, start + width, row));
        Some((start, row))
    };
    let mut places: Vec<_> = marks.iter().rev().map(&mut place).collect();
    places.reverse();
    places
}
