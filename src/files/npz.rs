//! NumPy's archives: a zip file of arrays.

use std::cell::RefCell;
use std::io::{self, Seek, Write};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::rc::Rc;

use ndarray::{Array, ArrayRef, Dimension};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Source;
use super::input::Bytes;
use super::npy::{self, invalid};
use super::table::Stored;

pub(super) struct Archive {
    zip: ZipArchive<Box<dyn Bytes>>,
    /// What the names that are asked for begin with.
    pub folder: String,
}

impl Archive {
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::new(Source::file(path).bytes().map_err(invalid)?.0)
    }

    pub fn new(bytes: Box<dyn Bytes>) -> io::Result<Self> {
        let zip = ZipArchive::new(bytes)
            .map_err(|_| invalid("it is cut short, or not a .npz file: save or copy it again"))?;
        Ok(Self { zip, folder: String::new() })
    }

    /// Those of its arrays that hold real numbers.
    pub fn into_arrays(self) -> io::Result<Vec<Stored>> {
        if ["format", "shape", "data"].iter().all(|name| self.has(name)) {
            return Err(invalid("it is a SciPy sparse matrix: save it dense, with toarray() and numpy.save"));
        }
        let names =
            self.zip.file_names().flatten().filter_map(|name| name.strip_suffix(".npy").map(str::to_owned));
        let (names, archive, mut arrays) = (Vec::from_iter(names), Rc::new(RefCell::new(self)), Vec::new());
        for name in names {
            let header = npy::header(archive.borrow_mut().zip.by_name(&format!("{name}.npy"))?)?;
            if let Ok(kind) = npy::real_kind(&header) {
                let (archive, key) = (Rc::clone(&archive), name.clone());
                let read = Box::new(move || {
                    archive
                        .borrow_mut()
                        .entry(&key, |entry, size| npy::Reader::new(entry, size)?.read_exactly())
                });
                arrays.push(Stored {
                    name,
                    shape: header.shape().iter().map(|&extent| extent as usize).collect(),
                    sample_type: npy::sample_type(&kind),
                    read,
                });
            }
        }
        Ok(arrays)
    }

    pub fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(&format!("{}{name}.npy", self.folder)).is_some()
    }

    pub fn array<D: Dimension>(&mut self, name: &str) -> io::Result<Array<f32, D>> {
        let array = self.entry(name, |entry, size| {
            let array = npy::Reader::new(entry, size)?.read_all::<f32>()?;
            Ok(array.into_dimensionality::<D>().map_err(invalid)?.as_standard_layout().into_owned())
        });
        array.map_err(|error| invalid(format!("array `{name}`: {error}")))
    }

    pub fn text(&mut self, name: &str) -> io::Result<String> {
        self.entry(name, |entry, size| npy::read_text(entry, size))
            .map_err(|error| invalid(format!("array `{name}`: {error}")))
    }

    fn entry<T>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&mut dyn io::Read, u64) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut entry = self.zip.by_name(&format!("{}{name}.npy", self.folder))?;
        let size = entry.size();
        let value = parse(&mut entry, size)?;
        // The checksum is tested only at the end.
        io::copy(&mut entry, &mut io::sink())?;
        Ok(value)
    }
}

pub(super) struct Writer<W: Write + Seek> {
    /// Dropped after a failure, it would try to finish, and print that it cannot.
    zip: ManuallyDrop<ZipWriter<W>>,
    /// What the names that are given begin with.
    pub folder: String,
}

impl<W: Write + Seek> Writer<W> {
    pub fn new(out: W) -> Self {
        Self { zip: ManuallyDrop::new(ZipWriter::new(out)), folder: String::new() }
    }

    /// Uncompressed, because deflating codes takes longer than computing them.
    pub fn entry(&mut self, name: &str) -> io::Result<impl Write> {
        let options =
            SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).large_file(true);
        self.zip.start_file(format!("{}{name}.npy", self.folder), options)?;
        Ok(&mut *self.zip)
    }

    pub fn array<D: Dimension>(&mut self, name: &str, array: &ArrayRef<f32, D>) -> io::Result<()> {
        npy::write(
            self.entry(name)?,
            array.shape(),
            array.as_standard_layout().as_slice().expect("stored by rows"),
        )
    }

    pub fn finish(self) -> io::Result<W> {
        Ok(ManuallyDrop::into_inner(self.zip).finish()?)
    }
}
