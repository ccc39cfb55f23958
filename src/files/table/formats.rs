//! From a file in any format to its rows.

use std::io;
use std::path::Path;

use ndarray::{Axis, Ix2};

use super::values::in_either_precision;
use super::{
    Account, Cifar, Convention, Needs, Rows, SampleType, Stored, Values, arrays, axes, binary, text,
};
use crate::files::npz::Archive;
use crate::files::{Reading, SOUND_EXTENSIONS, Source, extension, hdf5, mat, npy};
use crate::{Error, Result};

/// The kinds of table that are read. MNIST's files often have no extension, and end in `ubyte`.
pub const TABLE_EXTENSIONS: &[&str] = &[
    "npy",
    "npz",
    "mat",
    "h5",
    "hdf5",
    "hdf",
    "xlsx",
    "xlsm",
    "csv",
    "tsv",
    "txt",
    "dat",
    "tab",
    "wav",
    "flac",
    "idx",
    "gz",
    "bin",
    "idx3-ubyte",
];

pub fn is_table(path: &Path) -> bool {
    TABLE_EXTENSIONS.contains(&extension(path).as_str())
        || path.as_os_str().to_string_lossy().to_ascii_lowercase().ends_with("ubyte")
}

/// Whether its cells are read as text: it is delimited, perhaps packed by gzip, or a workbook.
pub(super) fn is_text(path: &Path) -> bool {
    let unpacked = if extension(path) == "gz" { path.with_extension("") } else { path.to_owned() };
    matches!(extension(&unpacked).as_str(), "csv" | "tsv" | "txt" | "dat" | "tab") || text::is_workbook(path)
}

fn is_hdf5(path: &Path) -> bool {
    matches!(extension(path).as_str(), "h5" | "hdf5" | "hdf")
}

/// The flags that act on a file of this name.
pub fn choices_of(path: &Path) -> Vec<&'static str> {
    let own: &[_] = match extension(path).as_str() {
        _ if text::is_workbook(path) => &["array", "decimal", "header"],
        _ if is_text(path) => &["decimal", "header"],
        _ if is_hdf5(path) => &["array", "axes"],
        "npz" | "mat" => &["array", "axes"],
        name if SOUND_EXTENSIONS.contains(&name) => &[],
        _ => &["axes"],
    };
    [&["transpose", "columns"], own].concat()
}

/// The arrays of real numbers in a file, if its format holds several by name.
pub fn arrays_in(source: &Source) -> Result<Option<Vec<Stored>>> {
    let path = source.file_name();
    let arrays = match extension(path).as_str() {
        "npz" => Archive::new(source.bytes()?.0).and_then(Archive::into_arrays),
        "mat" => mat::arrays(path, source.bytes()?.0),
        _ if is_hdf5(path) => source.bytes().map(|_| hdf5::arrays(path, Convention::NumPy))?,
        _ => return Ok(None),
    };
    arrays.map(Some).map_err(Error::input)
}

/// Those of a file's lists of texts whose name `is_wanted`.
pub fn texts_in(path: &Path, is_wanted: impl Fn(&str) -> bool) -> io::Result<Vec<(String, Vec<String>)>> {
    match extension(path).as_str() {
        "npz" => Archive::open(path)?.texts(is_wanted),
        _ if is_hdf5(path) => hdf5::texts(path, is_wanted),
        _ => Ok(Vec::new()),
    }
}

pub(super) fn open_rows(source: &Source, needs: Needs, account: &mut Account) -> Result<Rows> {
    let reading = &source.reading();
    if let Some(planted) = source.planted() {
        account.notes.push(format!(
            "each is {} of {} known atoms, and a little noise",
            planted.nonzeros(),
            planted.atoms().nrows()
        ));
        return of_array(Values::Single(planted.signals().into_dyn()), source, needs, account);
    }
    if is_text(source.file_name()) {
        return of_text(source, needs, account);
    }
    if let Some(arrays) = arrays_in(source)? {
        return of_array(arrays::choose(arrays, reading, account)?, source, needs, account);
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
                && reading.axes.is_none()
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
        name if SOUND_EXTENSIONS.contains(&name) => Values::Double(binary::sound(bytes, reading, account)?),
        "bin" => {
            account.notes.push("a CIFAR batch, without its labels".to_owned());
            account.sample_type = SampleType::Unsigned(8);
            Values::Single(Cifar::read(bytes, size)?.images())
        }
        _ if source.is_table() => binary::idx(bytes, account)?,
        _ => {
            return Err(Error::input(
                "a table is needed here: give .npy, .npz, .mat, .h5, .xlsx, .csv, .tsv or .txt",
            ));
        }
    };
    of_array(array, source, needs, account)
}

fn of_text(source: &Source, needs: Needs, account: &mut Account) -> Result<Rows> {
    let reading = source.reading();
    let (mut table, _) = text::read(source, needs, account)?;
    // Where columns are signals, atoms with one more sample were learned with the header as a row.
    if reading.transpose && reading.header.is_none() && needs.length == Some(table.nrows() + 1) {
        *account = Account::default();
        (table, _) =
            text::read(&source.read_as(Reading { header: Some(false), ..reading.clone() }), needs, account)?;
    }
    Ok(oriented(Values::Double(table), &reading, account))
}

fn of_array(array: Values, source: &Source, needs: Needs, account: &mut Account) -> Result<Rows> {
    let reading = &source.reading();
    let convention =
        if extension(source.file_name()) == "mat" { Convention::Matlab } else { Convention::NumPy };
    let stated = reading.axes.as_deref();
    let mut table =
        in_either_precision!(map array, array => axes::flattened(array, stated, convention, needs, account)?);
    if let Some(columns) = reading.chosen_columns(table.shape()[1], &[])? {
        table = in_either_precision!(map table, table => table.select(Axis(1), &columns));
        account.image = None;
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
