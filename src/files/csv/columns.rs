//! Deciding which columns of a text table hold samples, when the user has not chosen any.

use super::header::Header;
use super::rows::{Kind, Row, first_word, is_index_or_time};
use super::x_axis::{self, AxisLikelihood, SURELY_IN_ORDER};
use crate::files::label_columns;
use crate::files::table_info::Needs;

/// The first words of the usual names for a spectrum's x axis.
const WAVELENGTHS: [&str; 7] =
    ["wavelength", "wavelengths", "wavenumber", "wavenumbers", "nm", "raman", "ppm"];

/// What a column is taken to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Samples,
    Text,
    Empty,
    IndexOrTime,
    Wavelength,
    Label,
    /// The column is named by a word, while the others are named by wavelengths.
    OffAxis,
    /// The column looks like `Wavelength`, `Label` or `OffAxis`, but is read because the dictionary's atoms
    /// have a sample for it.
    Needed,
}

impl Role {
    pub fn is_read(self) -> bool {
        matches!(self, Self::Samples | Self::Needed)
    }

    fn may_be_needed(self) -> bool {
        matches!(self, Self::Wavelength | Self::Label | Self::OffAxis)
    }

    /// The warning about a column with this role, or `None` if the user need not be told.
    pub fn warning(self, column: usize, names: &[String]) -> Option<String> {
        let name = names.get(column).filter(|name| !name.is_empty());
        let fate = match self {
            Self::Samples => return None,
            Self::Empty => name.map(|_| "is left out, since it is empty")?,
            Self::Text => "is left out, since it is text",
            Self::IndexOrTime => "is left out as an index or a time: --columns all keeps it",
            Self::Wavelength => "is left out as an axis: --columns all keeps it",
            Self::Label => "is left out as a label: --columns all keeps it",
            Self::OffAxis => {
                "is left out, since the other columns are named by numbers: --columns all keeps it"
            }
            Self::Needed => "looks like a label or an axis, but is read since the atoms have room for it",
        };
        Some(format!(
            "column {}{} {fate}",
            column + 1,
            name.map_or(String::new(), |name| format!(" (`{name}`)"))
        ))
    }
}

/// The role of each column of these `rows` of data. `are_signals` says whether each column is a signal, as it
/// is with `--transpose`.
pub fn roles(rows: &[Row], header: &Header, are_signals: bool, needs: Needs) -> Vec<Role> {
    let Header { kinds, names, .. } = header;
    let numeric: Vec<_> = (0..kinds.len()).filter(|&column| kinds[column] == Kind::Number).collect();
    let values = |column: usize| Vec::from_iter(rows.iter().filter_map(|row| row.number(column)));
    let is_wavelength = |column: usize| {
        let is_named = names.get(column).is_some_and(|name| WAVELENGTHS.contains(&first_word(name).as_str()));
        let is_unlike = || {
            let others: Vec<_> = numeric[1..].iter().take(100).map(|&other| values(other)).collect();
            others.iter().all(|other| other.len() == rows.len())
                && x_axis::axis_likelihood(&values(column), &others) >= AxisLikelihood::ProbablyAxis
        };
        x_axis::is_monotonic(&values(column)) && (is_named || (are_signals && is_unlike()))
    };
    let on_axis = header
        .positions
        .as_ref()
        .filter(|positions| positions.are_plain)
        .map(|positions| &positions.of_columns);
    let on_axis =
        on_axis.filter(|on| on.iter().flatten().count() >= SURELY_IN_ORDER.max(numeric.len() * 3 / 4));
    let is_label = label_columns::in_header(names);
    // A y in the midst of other columns is a coordinate, or yttrium.
    let is_in_place = |column: usize| {
        !names[column].eq_ignore_ascii_case("y")
            || column + 1 == kinds.len()
            || (names[column] == "y" && values(column).iter().all(|value| value.fract() == 0.0))
    };
    // Names such as t1, t2 and so on are those of samples, even where one column happens to step evenly.
    let is_in_series = |column: usize| {
        let others = (column.saturating_sub(4)..names.len().min(column + 5)).filter(|&other| other != column);
        column != numeric[0]
            && others.filter(|&other| first_word(&names[other]) == first_word(&names[column])).count() > 3
    };
    let counts = |column: usize| {
        is_index_or_time(rows, kinds, column, names.get(column).filter(|_| !header.is_comment))
            && !is_in_series(column)
    };
    let role = |column: usize| match kinds[column] {
        Kind::Text => Role::Text,
        Kind::Empty => Role::Empty,
        _ if counts(column) => Role::IndexOrTime,
        _ if column == numeric[0] && is_wavelength(column) => Role::Wavelength,
        _ if needs.labels => Role::Samples,
        _ if is_label(column) && is_in_place(column) => Role::Label,
        _ if on_axis.is_some_and(|on| on[column].is_none())
            && !names[column].starts_with(char::is_numeric) =>
        {
            Role::OffAxis
        }
        _ => Role::Samples,
    };
    let mut roles: Vec<_> = (0..kinds.len()).map(role).collect();

    let count = |is_counted: fn(Role) -> bool| roles.iter().filter(|&&role| is_counted(role)).count();
    let read = count(Role::is_read);
    let optional = count(Role::may_be_needed);
    for role in &mut roles {
        match *role {
            Role::IndexOrTime if read + optional == 0 => *role = Role::Samples,
            _ if !role.may_be_needed() => {}
            _ if read == 0 => *role = Role::Samples,
            _ if !are_signals && needs.length == Some(read + optional) => *role = Role::Needed,
            _ => {}
        }
    }
    roles
}
