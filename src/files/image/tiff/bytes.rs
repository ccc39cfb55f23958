//! The bytes of a TIFF file, in the form in which tiff-reader's threads can share them.

use std::sync::Arc;

use tiff_reader::TiffError;
use tiff_reader::source::{FileSource, SharedSource, TiffSource};

use crate::files::source::Source;

/// A file on disk is opened by its path, because only then does tiff-reader read its strips on several threads at
/// once. They would have to take turns at a `Read + Seek`.
pub fn of(source: &Source) -> Result<SharedSource, TiffError> {
    Ok(match source.shared_bytes() {
        Some(bytes) => Arc::new(InMemory(bytes)),
        None => Arc::new(FileSource::open(source.file_name())?),
    })
}

/// Bytes that stay shared with their source. tiff-reader's own type for this would need a copy of them.
struct InMemory(Arc<[u8]>);

impl TiffSource for InMemory {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_exact_at(&self, offset: u64, length: usize) -> Result<Vec<u8>, TiffError> {
        let bytes = usize::try_from(offset).ok().and_then(|start| self.0.get(start..)?.get(..length));
        bytes.map(<[u8]>::to_vec).ok_or_else(|| TiffError::OffsetOutOfBounds {
            offset,
            length: length as u64,
            data_len: self.len(),
        })
    }
}
