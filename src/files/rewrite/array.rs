//! Treating a table or a recording as pages, and writing it back.

use std::path::Path;

use ndarray::{Array2, Axis};

use super::output::Output;
use crate::data::PatchShape;
use crate::files::extensions::{SOUND_EXTENSIONS, extension};
use crate::files::image::Pixels;
use crate::files::sound::Sound;
use crate::files::source::Source;
use crate::files::table::{Table, TableFormat};
use crate::files::table_info::TableInfo;
use crate::files::values::SampleType;
use crate::{Error, Result};

/// A matrix whose shorter side is under this is taken for the channels of a recording, since no patch would
/// fit in it.
const NARROWEST_IMAGE: usize = 8;
/// A matrix that is this many times longer than it is wide is taken for the channels of a recording too.
const LONGEST_IMAGE: usize = 64;

/// The kind of file that the array came from, with what is needed to write that kind again.
enum Origin {
    Table(Box<TableInfo>),
    /// The recording's format. Its samples have been moved to the table.
    Sound(Sound),
}

pub struct Array {
    /// The values in the shape in which they were read.
    table: Array2<f64>,
    /// The axis that counts the pages. Without one, the whole table is a single page.
    axis: Option<Axis>,
    shape: PatchShape,
    origin: Origin,
    pub warnings: Vec<String>,
}

fn signal(width: usize) -> PatchShape {
    PatchShape { height: 1, width, channels: 1 }
}

impl Array {
    pub fn read(source: &Source) -> Result<Self> {
        if SOUND_EXTENSIONS.contains(&extension(source.file_name()).as_str()) {
            return Self::of_sound(source);
        }
        let table = Table::open_with_gaps(source)?;
        let info = table.info.clone();
        let (rows, columns) = table.shape();
        let short = rows.min(columns);
        let long = rows.max(columns);
        let mut warnings = info.warnings.clone();
        let (axis, shape) = match info.image {
            Some(shape) => (Some(Axis(0)), shape),
            None if short < NARROWEST_IMAGE || long >= LONGEST_IMAGE * short => {
                let lines = if rows > columns { "columns" } else { "rows" };
                warnings.extend((short > 1).then(|| {
                    format!(
                        "each of its {short} {lines} is taken as a long signal: --axes hw makes it an image"
                    )
                }));
                (Some(Axis(usize::from(rows > columns))), signal(long))
            }
            None => (None, PatchShape { height: rows, width: columns, channels: 1 }),
        };
        Ok(Self {
            table: table.read_precisely()?,
            axis,
            shape,
            origin: Origin::Table(Box::new(info)),
            warnings,
        })
    }

    fn of_sound(source: &Source) -> Result<Self> {
        let mut sound = Sound::open(source)?;
        let reading = source.reading();
        let mut table = std::mem::take(&mut sound.samples);
        if let Some(chosen) =
            reading.chosen_columns(table.ncols(), &[]).map_err(|error| source.blame(error))?
        {
            table = table.select(Axis(1), &chosen);
        }
        let shape = signal(table.nrows());
        let warnings = reading.unused(&["columns"]);
        Ok(Self { table, axis: Some(Axis(1)), shape, origin: Origin::Sound(sound), warnings })
    }

    pub fn page_count(&self) -> usize {
        self.axis.map_or(1, |axis| self.table.len_of(axis))
    }

    pub fn page(&self, index: usize) -> Pixels {
        let page =
            self.axis.map_or(self.table.view(), |axis| self.table.slice_axis(axis, (index..=index).into()));
        let PatchShape { height, width, channels } = self.shape;
        Pixels::of_values(page.iter().copied(), [height, width, channels], SampleType::Float(64))
    }

    pub fn replace(&mut self, index: usize, pixels: &Pixels) {
        let page = match self.axis {
            Some(axis) => self.table.slice_axis_mut(axis, (index..=index).into()),
            None => self.table.view_mut(),
        };
        page.into_iter().enumerate().for_each(|(at, value)| *value = pixels.get(at));
    }

    /// Fails unless the format that `path` names can hold this array.
    pub fn check_format(&self, path: &Path) -> Result<()> {
        let problem = match (&self.origin, TableFormat::of(path)) {
            (Origin::Sound(_), Err(_)) if extension(path) != "wav" => {
                "sound is written as .wav, or as a table such as .npy: end --out in one of these"
            }
            (Origin::Table(_), Err(error)) => return Err(error),
            (Origin::Table(info), Ok(TableFormat::Text(_))) if info.shape.len() > 2 => {
                "text cannot hold an array of more than two axes: end --out in .npy"
            }
            _ => return Ok(()),
        };
        Err(Error::in_file(path, problem))
    }

    pub fn write(self, output: Output<'_>) -> Result<()> {
        let name = if self.shape.height == 1 { "signal" } else { "picture" };
        match (self.origin, TableFormat::of(output.name)) {
            (Origin::Table(info), format) => {
                let format = format?;
                let array = info.as_stored(self.table);
                output.write(|out| format.write_precisely_to(out, name, &array, info.sample_type))
            }
            (Origin::Sound(_), Ok(format)) => {
                let array = self.table.into_dyn().squeeze();
                output.write(|out| format.write_precisely_to(out, name, &array, SampleType::Float(32)))
            }
            (Origin::Sound(mut sound), Err(_)) => {
                sound.samples = self.table;
                output.write(|out| sound.write_to(out))
            }
        }
    }
}
