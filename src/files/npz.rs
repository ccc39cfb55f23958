//! NumPy's archives: a zip file of arrays.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};
use std::path::Path;

use ndarray::{Array, ArrayRef, Dimension};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::npy::{self, invalid};

pub(super) struct Archive(ZipArchive<BufReader<File>>);

impl Archive {
    pub fn open(path: &Path) -> io::Result<Self> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?));
        archive.map(Self).map_err(|_| invalid("it is not a whole .npz file: save or copy it again"))
    }

    pub fn names(&self) -> Vec<String> {
        self.0
            .file_names()
            .flatten()
            .filter_map(|name| name.strip_suffix(".npy").map(str::to_owned))
            .collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.index_for_name(&format!("{name}.npy")).is_some()
    }

    pub fn array<D: Dimension>(&mut self, name: &str) -> io::Result<Array<f32, D>> {
        self.entry(name, |entry, size| {
            let array = npy::Reader::new(entry, size)?.read_all()?;
            Ok(array.into_dimensionality::<D>().map_err(invalid)?.as_standard_layout().into_owned())
        })
    }

    pub fn text(&mut self, name: &str) -> io::Result<String> {
        self.entry(name, |entry, size| npy::read_text(entry, size))
    }

    fn entry<T>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&mut dyn io::Read, u64) -> io::Result<T>,
    ) -> io::Result<T> {
        let read = || {
            let mut entry = self.0.by_name(&format!("{name}.npy"))?;
            let size = entry.size();
            let value = parse(&mut entry, size)?;
            // The checksum is tested only at the end.
            io::copy(&mut entry, &mut io::sink())?;
            Ok(value)
        };
        read().map_err(|error: io::Error| invalid(format!("array `{name}`: {error}")))
    }
}

pub(super) struct Writer<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> Writer<W> {
    pub fn new(out: W) -> Self {
        Self(ZipWriter::new(out))
    }

    /// Uncompressed, because deflating codes takes longer than computing them.
    pub fn entry(&mut self, name: &str) -> io::Result<impl Write> {
        let options =
            SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).large_file(true);
        self.0.start_file(format!("{name}.npy"), options)?;
        Ok(&mut self.0)
    }

    pub fn array<D: Dimension>(&mut self, name: &str, array: &ArrayRef<f32, D>) -> io::Result<()> {
        npy::write(
            self.entry(name)?,
            array.shape(),
            array.as_standard_layout().as_slice().expect("stored by rows"),
        )
    }

    pub fn finish(self) -> io::Result<W> {
        Ok(self.0.finish()?)
    }
}
