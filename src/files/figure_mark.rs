//! The comment that marks an image as a figure that Atomscope drew. It keeps exported figures out of the
//! training data when they are saved in a folder of images.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::files::extensions::extension;

/// The mark is stored as the first text chunk of a PNG, and as the first comment of a GIF.
pub const MARK: &str = "A figure drawn by Atomscope";
/// How many bytes are searched for the mark. Only the file's header comes before it.
const MARK_WITHIN: u64 = 128;

pub fn is_figure(path: &Path) -> bool {
    let mut start = Vec::new();
    matches!(extension(path).as_str(), "png" | "gif")
        && File::open(path).and_then(|file| file.take(MARK_WITHIN).read_to_end(&mut start)).is_ok()
        && start.windows(MARK.len()).any(|bytes| bytes == MARK.as_bytes())
}
