//! Writing that leaves the old file whole until the new one is.

use std::fs::{self, File};
use std::io::{self, BufWriter, Cursor, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::require;
use crate::{Error, Result};

/// Writes beside `path` and then renames.
pub(super) fn write(
    path: &Path,
    contents: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let write = || {
        let (file, target) = temporary_beside(path)?;
        let mut writer = BufWriter::with_capacity(1 << 16, file.as_file());
        contents(&mut writer)?;
        writer.into_inner()?;
        file.persist(target)?;
        Ok(())
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// For what cannot be computed again in a moment, and so must outlast a power cut too.
pub(super) fn write_durably(
    path: &Path,
    contents: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    write(path, |out| {
        contents(out)?;
        out.flush()?;
        out.get_ref().sync_all()
    })
}

/// Leaves a file that is there already as it is, even if it appears meanwhile.
pub(super) fn write_unless_there(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let (mut file, target) = temporary_beside(path)?;
        file.write_all(bytes).and_then(|()| file.as_file().sync_all())?;
        file.persist_noclobber(target).map(drop).map_err(io::Error::from)
    };
    write().or_else(|error| if path.is_file() { Ok(()) } else { Err(cannot_write(path, &error)) })
}

/// For an encoder that would hide a full disk among its own errors.
pub(super) fn write_encoded<E: std::fmt::Display>(
    path: &Path,
    encode: impl FnOnce(&mut Cursor<Vec<u8>>) -> std::result::Result<(), E>,
) -> Result<()> {
    let mut bytes = Cursor::new(Vec::new());
    encode(&mut bytes).map_err(|error| Error::in_file(path, error))?;
    write(path, |out| out.write_all(bytes.get_ref()))
}

/// Writes a text file.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write(path, |out| out.write_all(text.as_bytes()))
}

/// Fails now, before any long work, if `path` is one of the `inputs` or cannot be written.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<()> {
    let name = path.display();
    let is_input = fs::canonicalize(path).is_ok_and(|output| {
        inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == output))
    });
    require!(!is_input, "{name}: it is also an input, which is never overwritten: choose another name");
    require!(!path.is_dir(), "{name}: it is a folder: give the name of a file");
    temporary_beside(path).map(drop).map_err(|error| cannot_write(path, &error))
}

/// Makes a folder and its parents, unless they are there.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| cannot_write(path, &error))
}

/// The new file, and the one it is to replace: a link's target, not the link.
fn temporary_beside(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    // Not the private mode that a temporary file usually has.
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let file = tempfile::Builder::new().prefix(".atomscope-").make_in(folder, create)?;
    if let Ok(old) = fs::metadata(&target) {
        // Renaming would get round both.
        if !old.is_file() || old.permissions().readonly() {
            return Err(ErrorKind::PermissionDenied.into());
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok((file, target))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => {
            Error::in_file(path, "its folder does not exist: make it, or choose another place")
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Error::System(format!(
            "{}: the disk is full: free some space, or choose another place",
            path.display()
        )),
        ErrorKind::InvalidData | ErrorKind::Other => Error::in_file(path, error),
        _ => {
            Error::in_file(path, format_args!("cannot write there ({}): choose another place", error.kind()))
        }
    }
}
