//! Pictures, tables, models and figures: the only code that knows a format.

mod atomic;
mod codes;
mod config;
mod edit;
mod figure;
mod input;
mod model;
mod npy;
mod npz;
mod picture;
mod samples;
mod table;

pub use atomic::{check_output, create_folder};
pub use codes::CodesFormat;
pub use config::read_config;
pub use edit::Editable;
pub use figure::{FONT, Panel, error_colour, write_comparison, write_curves};
pub use input::{Input, Source};
pub use model::{Saved, is_model, read_dictionary, read_model, write_model};
pub use picture::{PICTURE_EXTENSIONS, to_byte, write_png};
pub use samples::{SAMPLES, Sample};
pub use table::Table;

use std::path::Path;

/// The extension in lower case, or nothing.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether `path` ends in this extension, in any letter case.
pub fn has_extension(path: &Path, wanted: &str) -> bool {
    extension(path) == wanted
}
