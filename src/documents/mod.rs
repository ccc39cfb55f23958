//! The files that the program opens and saves as a whole: scenes, lessons and checkpoints, and the description of any
//! file.

mod checkpoint_file;
mod file_info;
mod lesson;
mod opening;
mod scene;

pub use checkpoint_file::CheckpointFile;
pub use file_info::FileInfo;
pub use lesson::{Basis, Lesson, Page, Stage};
pub use opening::Opening;
pub use scene::Scene;
