//! Reading Excel's .xlsx workbooks. A sheet can have titles, headers and footers just as a CSV file can, so
//! it is converted to tab-separated text, which the CSV reader then interprets.

use std::fmt::Write;
use std::io::{Read, Seek};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use crate::error::require;
use crate::files::limits::check_text_size;
use crate::files::reading::ReadOptions;
use crate::files::table_info::TableInfo;
use crate::{Error, Result};

fn unreadable(error: XlsxError) -> Error {
    Error::Input(format!("it cannot be read as a workbook ({error}): save it again, or as CSV"))
}

/// Converts the sheet that the user names, or else the only visible sheet that has numbers. Line n of the
/// text is row n of the sheet, so that the line numbers in messages are right.
pub fn sheet_as_text(bytes: impl Read + Seek, reading: &ReadOptions, info: &mut TableInfo) -> Result<String> {
    let mut workbook = Xlsx::new(bytes).map_err(unreadable)?;
    for sheet in workbook.sheets_metadata().to_vec() {
        let is_shown = sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible;
        if reading.array.as_ref() == Some(&sheet.name)
            || (is_shown && has_number(&mut workbook, &sheet.name)?)
        {
            info.arrays.push(sheet.name);
        }
    }
    let name = match (&reading.array, &info.arrays[..]) {
        (Some(name), names) if names.contains(name) => name,
        (None, [only]) => only,
        (_, []) => return Err(Error::input("none of its sheets has numbers")),
        (wanted, names) => {
            let missing = wanted.as_ref().map_or(String::new(), |name| format!(", but no `{name}`"));
            return Err(Error::Ambiguous {
                problem: format!("it has the sheets `{}`{missing}", names.join("`, `")),
                flag: "array".to_owned(),
                choices: names.to_vec(),
            });
        }
    };
    info.notes.push(format!("the sheet `{name}`"));
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let mut text = String::new();
    let mut place = (0, 0);
    let mut width = 0;
    let tabs = |count: u32| std::iter::repeat_n('\t', count as usize);
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        require!(
            (row, column) >= place && row < 1 << 20 && column < 1 << 14,
            "its cells are out of order: save it again"
        );
        if row > place.0 {
            // Pad the row that has ended with empty cells, so that it is as wide as the rows above it.
            text.extend(tabs(width - place.1).chain(std::iter::repeat_n('\n', (row - place.0) as usize)));
            place.1 = 0;
            check_text_size(text.len() as u64)?;
        }
        text.extend(tabs(column - place.1));
        place = (row, column);
        width = width.max(column);
        write_cell(&mut text, cell.get_value()).expect("a string takes any text");
    }
    text.extend(tabs(width - place.1));
    Ok(text)
}

/// Whether a cell is a number, though it may be stored as text.
fn is_number(cell: &DataRef<'_>) -> bool {
    let is_spelled = |text: &str| text.trim().replace(',', ".").parse::<f64>().is_ok();
    match cell {
        DataRef::Int(_) | DataRef::Float(_) => true,
        DataRef::String(text) => is_spelled(text),
        DataRef::SharedString(text) => is_spelled(text),
        _ => false,
    }
}

fn has_number(workbook: &mut Xlsx<impl Read + Seek>, sheet: &str) -> Result<bool> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        if is_number(cell.get_value()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn write_cell(text: &mut String, cell: &DataRef<'_>) -> std::fmt::Result {
    let words = match cell {
        DataRef::Int(number) => return write!(text, "{number}"),
        DataRef::Float(number) => return write!(text, "{number}"),
        DataRef::Bool(is_true) => return write!(text, "{is_true}"),
        DataRef::Error(error) => return write!(text, "{error}"),
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            return write!(text, "{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
        }
        DataRef::String(words) | DataRef::DateTimeIso(words) | DataRef::DurationIso(words) => words.as_str(),
        DataRef::SharedString(words) => words,
        DataRef::Empty => "",
    };
    let words = words.replace(char::is_control, " ");
    if words.starts_with('"') {
        write!(text, "\"{}\"", words.replace('"', "\"\""))
    } else {
        text.write_str(&words)
    }
}
