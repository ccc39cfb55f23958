//! Reading a table together with the columns that could hold its labels.

use ndarray::Array2;

use super::Table;
use super::read::read_delimited;
use crate::Result;
use crate::files::extensions::is_delimited;
use crate::files::label_columns;
use crate::files::label_columns::LabelColumn;
use crate::files::reading::ReadOptions;
use crate::files::source::Source;
use crate::files::table_info::{Needs, TableInfo};

/// Reads a table's numbers, and the candidates for its label column. These are the columns that are named as
/// labels. If none is, they are the columns of text, and the first and last columns of numbers.
pub fn read_with_labels(source: &Source) -> Result<(Array2<f64>, Vec<LabelColumn>, TableInfo)> {
    let reading = source.reading();
    let mut info = TableInfo::default();
    if is_delimited(source.file_name()) && !reading.transpose {
        let needs = Needs { labels: true, ..Needs::default() };
        let (table, columns) =
            read_delimited(source, needs, &mut info).map_err(|error| source.blame(error))?;
        return Ok((table, columns, info));
    }
    let table = Table::open(&source.read_as(ReadOptions { label: None, ..reading.clone() }))?;
    let info = table.info.clone();
    let table = table.read_precisely_without_gaps()?;
    let named = label_columns::named(&reading, table.ncols(), &[]).map_err(|error| source.blame(error))?;
    let column = |place: usize| LabelColumn {
        name: (place + 1).to_string(),
        is_named: !named.is_empty(),
        place: Some(place),
        cells: table.column(place).iter().map(|&cell| (cell as f32).to_string()).collect(),
        warning: None,
    };
    let columns =
        if named.is_empty() { [0, table.ncols() - 1].map(column).into() } else { vec![column(named[0])] };
    Ok((table, columns, info))
}
