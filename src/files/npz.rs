//! Reading and writing NumPy's .npz files, which are zip archives of .npy arrays.

use std::cell::RefCell;
use std::io::{self, Seek, Write};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use ndarray::{Array, ArrayRef, Dimension};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::files::errors::invalid;
use crate::files::source::{Bytes, Source};
use crate::files::values::{NamedArray, in_either_precision};
use crate::files::{npy, sparse};

pub(super) struct Archive {
    zip: ZipArchive<Box<dyn Bytes>>,
    /// A prefix for every name that is looked up, such as `0/` for the first model in a scene.
    pub folder: String,
}

impl Archive {
    pub fn open(source: &Source) -> io::Result<Self> {
        Self::new(source.bytes().map_err(invalid)?.0)
    }

    pub fn new(bytes: Box<dyn Bytes>) -> io::Result<Self> {
        let zip = ZipArchive::new(bytes)
            .map_err(|_| invalid("it is cut short, or not a .npz file: save or copy it again"))?;
        Ok(Self { zip, folder: String::new() })
    }

    /// Lists the arrays that hold real numbers. An archive that SciPy wrote for a sparse matrix gives that
    /// one matrix.
    pub fn into_arrays(self) -> io::Result<Vec<NamedArray>> {
        if ["format", "shape", "data"].iter().all(|name| self.has(name)) {
            return Ok(vec![self.into_sparse_matrix()?]);
        }
        let names = self.names();
        let archive = Rc::new(RefCell::new(self));
        let mut arrays = Vec::new();
        for name in names {
            let header = npy::header(archive.borrow_mut().zip.by_name(&format!("{name}.npy"))?)?;
            if let Ok(kind) = npy::real_dtype(&header) {
                let archive = Rc::clone(&archive);
                let key = name.clone();
                let read = Box::new(move || {
                    archive
                        .borrow_mut()
                        .entry(&key, |entry, size| npy::Reader::new(entry, size)?.read_exactly())
                });
                arrays.push(NamedArray {
                    name,
                    shape: header.shape().iter().map(|&extent| extent as usize).collect(),
                    sample_type: npy::sample_type(&kind),
                    read,
                });
            }
        }
        Ok(arrays)
    }

    /// Interprets the archive as `scipy.sparse.save_npz` writes it. The matrix is made dense when it is read.
    fn into_sparse_matrix(mut self) -> io::Result<NamedArray> {
        let format = self.entry("format", |entry, size| npy::read_texts(entry, size))?.concat();
        let (&[rows, columns], "csr" | "csc" | "coo") = (&self.indices("shape")?[..], format.as_str()) else {
            return Err(invalid(format!(
                "it is a SciPy sparse array in the {format} format, and csr, csc and coo with two axes are read: convert it with tocsr()"
            )));
        };
        let sample_type = npy::sample_type(&npy::real_dtype(&npy::header(self.zip.by_name("data.npy")?)?)?);
        let read = move || {
            let values = self.entry("data", |entry, size| npy::Reader::new(entry, size)?.read_exactly())?;
            let count = values.shape().iter().product();
            let [down, across] = match format.as_str() {
                "csr" => [sparse::expanded(&self.indices("indptr")?, rows, count)?, self.indices("indices")?],
                "csc" => {
                    [self.indices("indices")?, sparse::expanded(&self.indices("indptr")?, columns, count)?]
                }
                _ => [self.indices("row")?, self.indices("col")?],
            };
            Ok(
                in_either_precision!(map values, values => sparse::dense([rows, columns], [&down, &across], &values)?),
            )
        };
        Ok(NamedArray {
            name: "sparse".to_owned(),
            shape: vec![rows, columns],
            sample_type,
            read: Box::new(read),
        })
    }

    /// Reads an array of indices. A negative index becomes `usize::MAX`, so that the range check refuses it
    /// later.
    fn indices(&mut self, name: &str) -> io::Result<Vec<usize>> {
        let indices = self.entry(name, |entry, size| npy::Reader::new(entry, size)?.read_all::<f64>())?;
        Ok(indices.iter().map(|&index| if index < 0.0 { usize::MAX } else { index as usize }).collect())
    }

    /// Reads each array of strings whose name `is_wanted`.
    pub fn texts(mut self, is_wanted: impl Fn(&str) -> bool) -> io::Result<Vec<(String, Vec<String>)>> {
        let mut texts = Vec::new();
        for name in self.names().into_iter().filter(|name| is_wanted(name)) {
            if npy::is_text(&npy::header(self.zip.by_name(&format!("{name}.npy"))?)?) {
                let list = self.entry(&name, |entry, size| npy::read_texts(entry, size))?;
                texts.push((name, list));
            }
        }
        Ok(texts)
    }

    fn names(&self) -> Vec<String> {
        self.zip
            .file_names()
            .flatten()
            .filter_map(|name| name.strip_suffix(".npy").map(str::to_owned))
            .collect()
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
        // The zip crate verifies an entry's checksum only once it has been read to the end.
        io::copy(&mut entry, &mut io::sink())?;
        Ok(value)
    }
}

pub(super) struct Writer<W: Write + Seek> {
    /// This is never dropped, because after a failure its destructor would try to finish the archive and
    /// print an error.
    zip: ManuallyDrop<ZipWriter<W>>,
    /// A prefix for every name that is written, such as `0/` for the first model in a scene.
    pub folder: String,
}

impl<W: Write + Seek> Writer<W> {
    pub fn new(out: W) -> Self {
        Self { zip: ManuallyDrop::new(ZipWriter::new(out)), folder: String::new() }
    }

    /// Begins the array with this `name`. It is stored uncompressed, because deflating codes takes longer
    /// than computing them.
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
