//! Deciding which lines and columns of a text table are its data.

use super::Line;
use super::cells::Cells;
use super::columns::{self, Role};
use super::comments::{self, Comments};
use super::dialect::Dialect;
use super::header::Header;
use super::rows::{Kind, Row};
use crate::Result;
use crate::error::require;
use crate::files::label_columns;
use crate::files::label_columns::LabelColumn;
use crate::files::reading::ReadOptions;
use crate::files::table_info::{Needs, TableInfo};

const MOST_WARNINGS: usize = 5;

pub struct Layout {
    pub dialect: Dialect,
    pub comments: Comments,
    /// What each column must hold.
    pub kinds: Vec<Kind>,
    /// The indices of the columns that are read.
    pub kept: Vec<usize>,
    /// The column that holds the x axis, such as wavelengths. There is one only if the columns are the
    /// signals.
    pub axis_column: Option<usize>,
    /// The number of the first line of data.
    pub first_line: usize,
    /// The cells of the header's rows, which are skipped wherever they recur.
    pub header: Vec<Vec<String>>,
    /// The columns whose cells are also kept as text, since they could be labels.
    pub label_candidates: Vec<usize>,
}

impl Layout {
    /// Works out the layout from the `first` lines. If the caller `needs` labels, it also returns the columns
    /// that could hold them, with their cells still to be filled in.
    pub fn of(
        first: &[Line<'_>],
        dialect: Dialect,
        reading: &ReadOptions,
        needs: Needs,
        info: &mut TableInfo,
    ) -> Result<(Self, Vec<LabelColumn>)> {
        let mut cells = Cells::new(dialect);
        let all: Vec<_> = first.iter().map(|&(number, line)| Row::new(number, cells.split(line))).collect();
        let comments = Comments::of(first, &all);
        let mut rows = Vec::new();
        let mut comment_rows = Vec::new();
        for (row, &line) in all.into_iter().zip(first) {
            if comments.is_early_comment(line, &mut cells) {
                comment_rows.push(Row::new(row.line, cells.split(comments::without_comment_mark(line.1))));
                rows.push(Row::blank(row.line));
            } else {
                rows.push(row);
            }
        }
        let mut header = Header::of(&rows, &comment_rows, dialect, reading, info)?;
        let rows = &rows[header.first_row..];
        let width = header.kinds.len();

        let labels =
            if needs.labels { label_columns::named(reading, width, &header.names)? } else { Vec::new() };
        if let [label] = labels[..] {
            header.kinds[label] = Kind::Text;
        }
        let mut kept = Vec::new();
        let mut axis_column = None;
        if let Some(chosen) = reading.chosen_columns(width, &header.names)? {
            kept.extend(chosen.into_iter().filter(|&column| header.kinds[column] == Kind::Number));
        } else {
            let roles = columns::roles(rows, &header, reading.transpose, needs);
            kept.extend((0..width).filter(|&column| roles[column].is_read()));
            let is_axis =
                |role: &Role| reading.transpose && matches!(role, Role::IndexOrTime | Role::Wavelength);
            axis_column = roles.iter().rposition(is_axis);
            let warnings =
                roles.iter().zip(0..).filter_map(|(role, column)| role.warning(column, &header.names));
            info.warnings.extend(warnings.take(MOST_WARNINGS));
        }
        require!(!kept.is_empty(), "the chosen columns hold no numbers: choose others with --columns");

        let mut places = vec![None; width];
        kept.iter().enumerate().rev().for_each(|(place, &column)| places[column] = Some(place));
        let could_be_label = |column: &usize| match labels[..] {
            [] => header.kinds[*column] == Kind::Text || [kept[0], kept[kept.len() - 1]].contains(column),
            _ => labels.binary_search(column).is_ok(),
        };
        let label_candidates: Vec<_> =
            (0..width).filter(|column| needs.labels && could_be_label(column)).collect();
        let candidate = |&column: &usize| LabelColumn {
            name: header
                .names
                .get(column)
                .filter(|name| name.contains(char::is_alphabetic))
                .cloned()
                .unwrap_or((column + 1).to_string()),
            is_named: !labels.is_empty(),
            place: places[column],
            cells: Vec::new(),
            warning: Role::Text.warning(column, &header.names),
        };
        let candidates = label_candidates.iter().map(candidate).collect();

        let Header { mut kinds, names, positions, rows: header, .. } = header;
        if reading.columns.is_some() {
            // A column that the user did not choose may hold anything, so it is not checked.
            (0..width)
                .filter(|&column| places[column].is_none())
                .for_each(|column| kinds[column] = Kind::Text);
        }
        let first_line = rows[0].line;
        info.columns = names;
        info.axis = positions
            .filter(|_| !reading.transpose)
            .and_then(|positions| kept.iter().map(|&column| positions.of_columns[column]).collect());
        info.notes.push(dialect.describe(width));
        info.notes.push(format!("its numbers begin on line {first_line}"));
        Ok((
            Self { dialect, comments, kinds, kept, axis_column, first_line, header, label_candidates },
            candidates,
        ))
    }
}
