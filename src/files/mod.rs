//! Reading and writing images, tables, sound, models and scenes. No other code knows a file format.
//!
//! Readers take a [`Source`], which is a file on disk, a bundled sample, or a name and bytes in memory.
//! Writers whose names end in `_to` take any [`Write`](std::io::Write). The functions that take a path are thin
//! wrappers around these, and replace a file only once its successor is complete.
//!
//! # Modules
//!
//! A module imports only those that are listed before it.
//!
//! | Group | Modules, in order |
//! |---|---|
//! | Shared helpers and value types | `errors`, `limits`, `extensions`, `values`, `atomic`, `figure_mark`, `relocate` |
//! | Where bytes come from, and how to read them | `reading`, `samples`, `source`, `table_info`, `label_columns` |
//! | One format each | `npy`, `sparse`, `npz`, `hdf5`, `mat`, `idx`, `cifar`, `csv`, `xlsx`, `sound`, `image`, `json`, `config`, `lesson` |
//! | What a source turns out to hold | `table`, `rewrite`, `input`, `listing`, `labelled` |
//! | Atomscope's own files, and where output goes | `model`, `scene`, `overwrite`, `results_folder` |

pub(crate) mod atomic;
mod cifar;
mod config;
mod csv;
mod errors;
mod extensions;
pub(crate) mod figure_mark;
mod hdf5;
mod idx;
pub(crate) mod image;
mod input;
mod json;
mod label_columns;
mod labelled;
mod lesson;
mod limits;
mod listing;
mod mat;
mod model;
mod npy;
mod npz;
mod overwrite;
mod reading;
mod relocate;
mod results_folder;
mod rewrite;
mod samples;
mod scene;
mod sound;
mod source;
mod sparse;
mod table;
mod table_info;
mod values;
mod xlsx;

pub(crate) use atomic::{abandon_writes, create_folder, keep_copy, write_text};
pub(crate) use config::write_config;
pub use config::{read_config, read_config_from, write_config_to};
pub use csv::{write_csv, write_csv_to};
pub use extensions::{IMAGE_EXTENSIONS, SCENE_EXTENSION, SOUND_EXTENSIONS, TABLE_EXTENSIONS, is_scene};
pub(crate) use extensions::{extension, lower_name};
pub(crate) use image::to_byte;
pub use image::{Pages, write_png, write_png_to};
pub use input::Input;
pub(crate) use json::{read_json, write_json, write_json_unless_there};
pub use labelled::read_labelled;
pub(crate) use lesson::LessonFile;
pub use listing::Listing;
pub(crate) use listing::visible_entries;
pub(crate) use model::is_model;
pub use model::{
    Provenance, SavedModel, holds_model, read_dictionary, read_model, read_model_from, write_model,
    write_model_to,
};
pub(crate) use overwrite::check_output;
pub use reading::{Decimal, ReadOptions};
pub(crate) use results_folder::ResultsFolder;
pub use rewrite::{Page, RestorableFile};
pub use samples::{DIGITS, ECG, PLANTED, SAMPLES, Sample};
pub(crate) use scene::{read_scene, write_scene};
pub use scene::{read_scene_from, write_scene_to};
pub use sound::Sound;
pub(crate) use source::SAMPLE_PREFIX;
pub use source::{MemoryFile, Source};
pub use table::{Table, TableFormat};
pub use table_info::TableInfo;
pub use values::SampleType;
