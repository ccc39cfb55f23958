//! Choosing the reader for a table's format, and arranging what it returns as one signal a row.

use std::io::{BufRead, Seek};

use ndarray::{Array2, ArrayD, Axis, Ix2};

use super::{Rows, axes, choose_array};
use crate::files::cifar::Cifar;
use crate::files::csv;
use crate::files::extensions::{SOUND_EXTENSIONS, extension, is_delimited, is_hdf5, is_workbook};
use crate::files::label_columns::LabelColumn;
use crate::files::npz::Archive;
use crate::files::reading::ReadOptions;
use crate::files::sound::Sound;
use crate::files::source::Source;
use crate::files::table_info::{Needs, TableInfo};
use crate::files::values::{Convention, NamedArray, SampleType, Values, in_either_precision};
use crate::files::{hdf5, idx, mat, npy, xlsx};
use crate::{Error, Result};

/// Lists the arrays of real numbers in a file. Returns `None` if its format does not hold named arrays.
pub fn arrays_in(source: &Source) -> Result<Option<Vec<NamedArray>>> {
    let path = source.file_name();
    let arrays = match extension(path).as_str() {
        "npz" => Archive::new(source.bytes()?.0).and_then(Archive::into_arrays),
        "mat" => mat::arrays(source.unbuffered()?),
        _ if is_hdf5(path) => hdf5::arrays(source.unbuffered()?, Convention::NumPy),
        _ => return Ok(None),
    };
    arrays.map(Some).map_err(Error::input)
}

/// Reads each of a file's arrays of strings whose name `is_wanted`.
pub fn texts_in(source: &Source, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, Vec<String>)>> {
    let name = source.file_name();
    let texts = match extension(name).as_str() {
        "npz" => Archive::open(source).and_then(|archive| archive.texts(is_wanted)),
        _ if is_hdf5(name) => hdf5::texts(source.unbuffered()?, is_wanted),
        _ => Ok(Vec::new()),
    };
    texts.map_err(Error::input)
}

pub(super) fn open_rows(source: &Source, needs: Needs, info: &mut TableInfo) -> Result<Rows> {
    let reading = &source.reading();
    if let Some(planted) = source.planted() {
        info.notes.push(format!(
            "each is {} of {} known atoms, and a little noise",
            planted.nonzeros(),
            planted.atoms().nrows()
        ));
        return of_array(Values::Single(planted.signals().into_dyn()), source, needs, info);
    }
    if is_delimited(source.file_name()) {
        return of_text(source, needs, info);
    }
    if let Some(arrays) = arrays_in(source)? {
        return of_array(choose_array::choose(arrays, reading, info)?, source, needs, info);
    }
    let (bytes, size) = source.bytes()?;
    let array = match extension(source.file_name()).as_str() {
        "npy" => {
            let reader = npy::Reader::new(bytes, size).map_err(Error::input)?;
            info.notes.push(format!("a NumPy array of type {}", reader.kind));
            info.sample_type = npy::sample_type(&reader.kind);
            if let [rows @ (1..), columns @ (1..)] = reader.shape[..]
                && reader.by_columns == reading.transpose
                && reading.columns.is_none()
                && reading.axes.is_none()
            {
                info.set_shape(&reader.shape);
                if reading.transpose {
                    info.transpose(rows);
                    return Ok(Rows::Streamed(reader, (columns, rows)));
                }
                info.label_columns(0..columns);
                return Ok(Rows::Streamed(reader, (rows, columns)));
            }
            reader.read_exactly().map_err(Error::input)?
        }
        name if SOUND_EXTENSIONS.contains(&name) => Values::Double(sound_as_table(bytes, reading, info)?),
        "bin" => {
            info.notes.push("a CIFAR batch, without its labels".to_owned());
            info.sample_type = SampleType::Unsigned(8);
            Values::Single(Cifar::read(bytes, size)?.images())
        }
        _ if source.is_table() => idx::read(bytes, info)?,
        _ => {
            return Err(Error::input(
                "a table is needed here: give .npy, .npz, .mat, .h5, .xlsx, .csv, .tsv or .txt",
            ));
        }
    };
    of_array(array, source, needs, info)
}

/// Reads a CSV file, or a sheet of a workbook. If the caller `needs` labels, it also returns the columns that could hold them.
pub(super) fn read_delimited(
    source: &Source,
    needs: Needs,
    info: &mut TableInfo,
) -> Result<(Array2<f64>, Vec<LabelColumn>)> {
    let (bytes, size) = source.bytes()?;
    let reading = source.reading();
    if is_workbook(source.file_name()) {
        let text = xlsx::sheet_as_text(bytes, &reading, info)?;
        return csv::parse(&text, Some(b'\t'), &reading, needs, info);
    }
    csv::read(bytes, size, &reading, needs, info)
}

fn of_text(source: &Source, needs: Needs, info: &mut TableInfo) -> Result<Rows> {
    let reading = source.reading();
    let (mut table, _) = read_delimited(source, needs, info)?;
    // With --transpose, a first row that is skipped as a header shortens every signal by one sample. If the
    // atoms are one sample longer than that, they were learned with this row as data, so read it that way
    // again.
    if reading.transpose && reading.header.is_none() && needs.length == Some(table.nrows() + 1) {
        *info = TableInfo::default();
        (table, _) = read_delimited(
            &source.read_as(ReadOptions { header: Some(false), ..reading.clone() }),
            needs,
            info,
        )?;
    }
    Ok(oriented(Values::Double(table), &reading, info))
}

fn of_array(array: Values, source: &Source, needs: Needs, info: &mut TableInfo) -> Result<Rows> {
    let reading = &source.reading();
    let convention =
        if extension(source.file_name()) == "mat" { Convention::Matlab } else { Convention::NumPy };
    let stated = reading.axes.as_deref();
    let mut table =
        in_either_precision!(map array, array => axes::flattened(array, stated, convention, needs, info)?);
    if let Some(columns) = reading.chosen_columns(table.shape()[1], &[])? {
        table = in_either_precision!(map table, table => table.select(Axis(1), &columns));
        info.image = None;
        info.set_shape(table.shape());
        info.label_columns(columns.into_iter());
    } else {
        info.label_columns(0..table.shape()[1]);
    }
    Ok(oriented(table, reading, info))
}

/// Transposes the table if the user asked for that.
fn oriented(table: Values<Ix2>, reading: &ReadOptions, info: &mut TableInfo) -> Rows {
    if !reading.transpose {
        return Rows::InMemory(table);
    }
    info.transpose(table.shape()[0]);
    Rows::InMemory(in_either_precision!(map table, table => table.reversed_axes()))
}

/// Reads a recording as one column in −1..1, which is the mean of its channels. If the user chooses columns,
/// each channel stays a column of its own.
fn sound_as_table(
    bytes: impl BufRead + Seek,
    reading: &ReadOptions,
    info: &mut TableInfo,
) -> Result<ArrayD<f64>> {
    let sound = Sound::read(bytes)?;
    info.notes.push(format!("{}, scaled to ±1", sound.describe()));
    // Scaled samples are no longer whole numbers.
    info.sample_type = SampleType::Float(if sound.sample_type().fits_single() { 32 } else { 64 });
    let channels = sound.samples.ncols();
    let table = sound.samples;
    if channels == 1 || reading.columns.is_some() {
        return Ok(table.into_dyn());
    }
    info.warnings.push(format!("its {channels} channels are averaged: --columns 1 takes the first alone"));
    info.columns = (1..=channels).map(|channel| format!("channel {channel}")).collect();
    Ok((table.sum_axis(Axis(1)) / channels as f64).insert_axis(Axis(1)).into_dyn())
}
