//! Which format a file's name stands for.

use std::path::Path;

/// The last part of `path`, in lower case.
pub(crate) fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The kinds of image that are read.
pub const IMAGE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "tif", "tiff", "bmp", "pgm", "ppm", "pbm", "pnm", "webp", "gif"];

/// The kinds of sound file that are read.
pub const SOUND_EXTENSIONS: &[&str] = &["wav", "flac"];

/// The kinds of table that are read. MNIST's files often have no extension, and end in `ubyte`.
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

/// Whether its cells are read as text: it is delimited, perhaps packed by gzip, or a workbook.
pub(super) fn is_delimited(path: &Path) -> bool {
    let unpacked = if extension(path) == "gz" { path.with_extension("") } else { path.to_owned() };
    matches!(extension(&unpacked).as_str(), "csv" | "tsv" | "txt" | "dat" | "tab") || is_workbook(path)
}

pub fn is_hdf5(path: &Path) -> bool {
    matches!(extension(path).as_str(), "h5" | "hdf5" | "hdf")
}

/// The flags that act on a file of this name.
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

/// What a scene's name ends in.
pub const SCENE_EXTENSION: &str = "atomscope";

/// Whether `path` is named as a scene.
pub fn is_scene(path: &Path) -> bool {
    extension(path) == SCENE_EXTENSION
}
