//! Where a rewritten file goes.

use std::io::{self, Seek, Write};
use std::path::Path;

use crate::Result;
use crate::files::atomic;

pub trait WriteSeek: Write + Seek {}
impl<T: Write + Seek> WriteSeek for T {}

/// A file on disk or the caller's writer. The file is not created until there is something to write to it.
pub struct Output<'a> {
    /// Its extension decides the format. Without a `writer`, it is also the path of the file.
    pub name: &'a Path,
    pub writer: Option<&'a mut dyn WriteSeek>,
}

impl Output<'_> {
    pub fn write(self, contents: impl FnOnce(&mut dyn WriteSeek) -> io::Result<()>) -> Result<()> {
        match self.writer {
            Some(out) => contents(out).map_err(|error| atomic::cannot_write(self.name, &error)),
            None => atomic::write(self.name, |out| contents(out)),
        }
    }
}
