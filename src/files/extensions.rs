//! Which format a file's name stands for.

use std::path::Path;

/// The last part of `path`, in lower case.
pub(crate) fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension in lower case, or an empty string if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The extensions of the image files that can be read.
pub const IMAGE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "tif", "tiff", "bmp", "pgm", "ppm", "pbm", "pnm", "webp", "gif"];

/// The extensions of the sound files that can be read.
pub const SOUND_EXTENSIONS: &[&str] = &["wav", "flac"];

/// The extensions of the files that can be read as tables. MNIST's files often have no extension, so a name
/// that ends in `ubyte` counts as a table too.
pub const TABLE_EXTENSIONS: &[&str] = &[
    "npy",
    "npz",
    "mat",
    "h5",
    "hdf5",
    "hdf",
    "xlsx",
    "xlsm",
    "csv",
    "tsv",
    "txt",
    "dat",
    "tab",
    "wav",
    "flac",
    "idx",
    "gz",
    "bin",
    "idx3-ubyte",
];

pub fn is_table(path: &Path) -> bool {
    TABLE_EXTENSIONS.contains(&extension(path).as_str())
        || path.as_os_str().to_string_lossy().to_ascii_lowercase().ends_with("ubyte")
}

/// Whether a file is read as cells of text. That holds for CSV and its relatives, which may be compressed
/// with gzip, and for workbooks.
pub(super) fn is_delimited(path: &Path) -> bool {
    let unpacked = if extension(path) == "gz" { path.with_extension("") } else { path.to_owned() };
    matches!(extension(&unpacked).as_str(), "csv" | "tsv" | "txt" | "dat" | "tab") || is_workbook(path)
}

pub fn is_hdf5(path: &Path) -> bool {
    matches!(extension(path).as_str(), "h5" | "hdf5" | "hdf")
}

/// The names of the reading flags, such as `transpose`, that act on a table with this file name.
pub fn flags_for(path: &Path) -> Vec<&'static str> {
    let own: &[_] = match extension(path).as_str() {
        _ if is_workbook(path) => &["array", "decimal", "header"],
        _ if is_delimited(path) => &["decimal", "header"],
        _ if is_hdf5(path) => &["array", "axes"],
        "npz" | "mat" => &["array", "axes"],
        name if SOUND_EXTENSIONS.contains(&name) => &[],
        _ => &["axes"],
    };
    [&["transpose", "columns"], own].concat()
}

pub fn is_workbook(path: &Path) -> bool {
    matches!(extension(path).as_str(), "xlsx" | "xlsm")
}

/// The extension of a scene file.
pub const SCENE_EXTENSION: &str = "atomscope";

/// Whether `path` has the extension of a scene.
pub fn is_scene(path: &Path) -> bool {
    extension(path) == SCENE_EXTENSION
}
