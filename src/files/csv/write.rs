//! Writing rows of numbers or of text as CSV.

use std::io::{self, Write};
use std::path::Path;

use crate::Result;
use crate::files::atomic;
use crate::files::values::Real;

/// Writes one row of numbers, each with the fewest digits that read back as the same value.
pub fn write_row<T: Real>(out: &mut impl Write, row: &[T], separator: u8) -> io::Result<()> {
    for (column, value) in row.iter().enumerate() {
        if (*value).into() == 0.0 { out.write_all(b"0") } else { write!(out, "{value:?}") }?;
        out.write_all(&[if column + 1 == row.len() { b'\n' } else { separator }])?;
    }
    Ok(())
}

/// Writes rows of text as a CSV file. A cell that a spreadsheet would run as a formula gets a leading `'`.
pub fn write_csv(path: &Path, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    atomic::write(path, |out| write_csv_to(out, rows))
}

/// Writes rows of text to `out`, as [`write_csv`] does to a file.
pub fn write_csv_to(out: impl Write, rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    let inert = |cell: String| {
        let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
        if is_formula { format!("'{cell}") } else { cell }
    };
    let mut writer = csv::Writer::from_writer(out);
    rows.into_iter().try_for_each(|row| writer.write_record(row.into_iter().map(inert)))?;
    writer.flush()
}
