//! Images, tables, models, scenes and figures: the only code that knows a format.

pub(crate) mod atomic;
mod config;
mod editable;
mod hdf5;
pub(crate) mod image;
mod input;
mod json;
mod labelled;
mod lesson;
mod listing;
mod mat;
mod model;
mod npy;
mod npz;
mod reading;
mod results;
mod samples;
mod scene;
mod sound;
mod sparse;
mod stored;
mod table;

pub(crate) use atomic::{abandon_writes, check_output, create_folder, keep_copy, write_text};
pub use config::read_config;
pub(crate) use config::write_config;
pub use editable::{Editable, Page};
pub(crate) use image::{IMAGE_EXTENSIONS, to_byte};
pub use image::{Pages, write_png};
pub use input::{Input, Source};
pub(crate) use json::{read_json, write_json, write_json_unless_there};
pub use labelled::read_labelled;
pub(crate) use lesson::LessonFile;
pub use listing::Listing;
pub(crate) use listing::{SAMPLE_PREFIX, visible_entries};
pub(crate) use model::is_model;
pub use model::{Lineage, Saved, read_dictionary, read_model, write_model};
pub use reading::{Decimal, Reading};
pub(crate) use results::ResultsFolder;
pub use samples::{DIGITS, ECG, PLANTED, SAMPLES, Sample};
pub use scene::is_scene;
pub(crate) use scene::{SCENE_EXTENSION, read_scene, write_scene};
pub use sound::{SOUND_EXTENSIONS, Sound};
pub use table::{Account, SampleType, Table, TableFormat};
pub(crate) use table::{TABLE_EXTENSIONS, write_csv};

use std::path::Path;

/// The last part of `path`, in lower case.
pub(crate) fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
