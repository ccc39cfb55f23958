//! From a file in any format to its rows.

use std::path::Path;

use ndarray::{Axis, Ix2};

use super::values::in_either_precision;
use super::{Account, Cifar, Needs, Rows, SampleType, Values, arrays, binary, text};
use crate::files::npz::Archive;
use crate::files::{Reading, Source, extension, mat, npy};
use crate::{Error, Result};

/// The kinds of table that are read. MNIST's files often have no extension, and end in `ubyte`.
pub const TABLE_EXTENSIONS: &[&str] =
    &["npy", "npz", "mat", "csv", "tsv", "txt", "dat", "tab", "wav", "idx", "gz", "bin", "idx3-ubyte"];

pub fn is_table(path: &Path) -> bool {
    TABLE_EXTENSIONS.contains(&extension(path).as_str())
        || path.as_os_str().to_string_lossy().to_ascii_lowercase().ends_with("ubyte")
}

pub(super) fn is_text(path: &Path) -> bool {
    matches!(extension(path).as_str(), "csv" | "tsv" | "txt" | "dat" | "tab")
}

pub(super) fn open_rows(source: &Source, needs: Needs, account: &mut Account) -> Result<Rows> {
    let reading = &source.reading();
    if let Some(planted) = source.planted() {
        account.notes.push(format!(
            "each is {} of {} known atoms, and a little noise",
            planted.nonzeros(),
            planted.atoms().nrows()
        ));
        return of_array(Values::Single(planted.signals().into_dyn()), reading, account);
    }
    let (bytes, size) = source.bytes()?;
    let array = match extension(source.file_name()).as_str() {
        "npy" => {
            let reader = npy::Reader::new(bytes, size).map_err(Error::input)?;
            account.notes.push(format!("a NumPy array of type {}", reader.kind));
            account.sample_type = npy::sample_type(&reader.kind);
            if let [rows @ (1..), columns @ (1..)] = reader.shape[..]
                && reader.by_columns == reading.transpose
                && reading.columns.is_none()
            {
                account.set_shape(&reader.shape);
                if reading.transpose {
                    account.transpose(rows);
                    return Ok(Rows::OnDisk(reader, (columns, rows)));
                }
                account.label_columns(0..columns);
                return Ok(Rows::OnDisk(reader, (rows, columns)));
            }
            reader.read_exactly().map_err(Error::input)?
        }
        "npz" => arrays::choose(Archive::new(bytes).and_then(Archive::into_arrays), reading, account)?,
        "mat" => arrays::choose(mat::arrays(source.file_name(), bytes), reading, account)?,
        "wav" => Values::Single(binary::wav(bytes, reading, account)?),
        "bin" => {
            account.notes.push("a CIFAR batch, without its labels".to_owned());
            account.sample_type = SampleType::Unsigned(8);
            Values::Single(Cifar::read(bytes, size)?.pictures())
        }
        _ if is_text(source.file_name()) => {
            let (table, _) = text::read(bytes, size, reading, needs, account)?;
            return Ok(oriented(Values::Double(table), reading, account));
        }
        _ if source.is_table() => binary::idx(bytes, account)?,
        _ => return Err(Error::input("a table is needed here: give .npy, .npz, .mat, .csv, .tsv or .txt")),
    };
    of_array(array, reading, account)
}

fn of_array(array: Values, reading: &Reading, account: &mut Account) -> Result<Rows> {
    let mut table = in_either_precision!(map array, array => arrays::flattened(array, account)?);
    if let Some(columns) = reading.chosen_columns(table.shape()[1], &[])? {
        table = in_either_precision!(map table, table => table.select(Axis(1), &columns));
        account.picture = None;
        account.set_shape(table.shape());
        account.label_columns(columns.into_iter());
    } else {
        account.label_columns(0..table.shape()[1]);
    }
    Ok(oriented(table, reading, account))
}

fn oriented(table: Values<Ix2>, reading: &Reading, account: &mut Account) -> Rows {
    if !reading.transpose {
        return Rows::InMemory(table);
    }
    account.transpose(table.shape()[0]);
    Rows::InMemory(in_either_precision!(map table, table => table.reversed_axes()))
}
