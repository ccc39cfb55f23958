//! Replacing a file atomically, so that the old one stays whole until the new one is complete.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// The temporary files that have been created. No destructor runs when a signal ends the process, so the
/// signal handler needs this list to delete them.
static TEMPORARIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn temporaries() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARIES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every half-written file and then calls `end`. No other thread can begin a file in between.
pub fn abandon_writes(end: impl FnOnce()) {
    let temporaries = temporaries();
    temporaries.iter().for_each(|path| drop(fs::remove_file(path)));
    end();
}

/// Writes `contents` to a temporary file beside `path`, and then renames that to `path`. If only the renaming
/// fails, the result is kept under another name, which the error gives.
pub fn write(path: &Path, contents: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let write = || {
        let (file, target) = temporary_beside(path)?;
        let mut writer = BufWriter::with_capacity(1 << 16, file.as_file());
        contents(&mut writer)?;
        writer.into_inner()?;
        let (file, cause) = match check_replaceable(&target) {
            Err(error) => (file, error.kind()),
            Ok(()) => match file.persist(&target) {
                Ok(_) => return Ok(None),
                Err(failure) => (failure.file, failure.error.kind()),
            },
        };
        let kept = free_name(&target, "new");
        file.persist_noclobber(&kept)?;
        Ok(Some(Error::SavedElsewhere { wanted: path.to_owned(), kept, cause }))
    };
    write().map_err(|error| cannot_write(path, &error))?.map_or(Ok(()), Err)
}

/// A name that no file has yet, such as `model.old.npz` for `model.npz` and the tag `old`. A number is added
/// if that name is taken.
pub(super) fn free_name(path: &Path, tag: &str) -> PathBuf {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let tags = std::iter::once(tag.to_owned()).chain((2..).map(|number| format!("{tag}-{number}")));
    let mut names = tags.map(|tag| path.with_extension(format!("{tag}.{extension}")));
    names.find(|name| name.symlink_metadata().is_err()).expect("the numbers do not run out")
}

/// Copies a file that is about to be replaced to a free name beside it, and returns that name.
pub fn keep_copy(path: &Path) -> Result<PathBuf> {
    let copy = free_name(path, "old");
    write_durably(&copy, |out| io::copy(&mut File::open(path)?, out).map(drop)).map(|()| copy)
}

/// Writes a file as [`write()`] does, and waits until it is on the disk. This is for results that took long
/// to compute, and so must survive a power cut.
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

/// Writes `bytes` to `path` only if no file is there. A file that another process creates meanwhile is left
/// alone too.
pub(super) fn write_unless_there(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let (mut file, target) = temporary_beside(path)?;
        file.write_all(bytes).and_then(|()| file.as_file().sync_all())?;
        file.persist_noclobber(target).map(drop).map_err(io::Error::from)
    };
    write().or_else(|error| if path.is_file() { Ok(()) } else { Err(cannot_write(path, &error)) })
}

/// Writes a text file.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write(path, |out| out.write_all(text.as_bytes()))
}

/// Fails unless a file can be created beside `path` and then take its place.
pub(super) fn check_writable(path: &Path) -> Result<()> {
    temporary_beside(path)
        .and_then(|(_, target)| check_replaceable(&target))
        .map_err(|error| cannot_write(path, &error))
}

/// Creates a folder and its parents, unless they exist.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| cannot_write(path, &error))
}

/// Creates a temporary file, and also returns the path that it is to replace. If `path` is a link, that is
/// the link's target, so that the link survives.
fn temporary_beside(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    // A temporary file is usually readable only by its owner, but this one becomes the result.
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let mut temporaries = temporaries();
    let file = tempfile::Builder::new().prefix(".atomscope-").make_in(folder, create)?;
    temporaries.retain(|earlier| earlier.exists());
    temporaries.push(file.path().to_owned());
    if let Some(old) = fs::metadata(&target).ok().filter(fs::Metadata::is_file) {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok((file, target))
}

/// Fails if `target` is a device or is marked read-only, since renaming would replace it without complaint.
fn check_replaceable(target: &Path) -> io::Result<()> {
    match fs::metadata(target) {
        Ok(old) if !old.is_file() || old.permissions().readonly() => Err(ErrorKind::PermissionDenied.into()),
        _ => Ok(()),
    }
}

/// Turns a failure to write `path` into a message that says what the user can do about it.
pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Error {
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
