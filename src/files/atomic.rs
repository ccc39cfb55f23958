//! Writing that leaves the old file whole until the new one is.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind};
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

/// Fails now, before any long work, if `path` is one of the `inputs` or cannot be written.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<()> {
    let name = path.display();
    let is_input = fs::canonicalize(path).is_ok_and(|output| {
        inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == output))
    });
    require!(!is_input, "{name}: it is also an input, which is never overwritten: choose another --out");
    require!(!path.is_dir(), "{name}: it is a folder: give --out the name of a file");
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
        _ => {
            Error::in_file(path, format_args!("cannot write there ({}): choose another place", error.kind()))
        }
    }
}
