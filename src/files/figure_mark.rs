//! The mark by which a figure that Atomscope drew is told from data.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::files::extensions::extension;

/// It is a PNG's first text, and a GIF's first comment.
pub const MARK: &str = "A figure drawn by Atomscope";
/// Only a file's header stands before it.
const MARK_WITHIN: u64 = 128;

pub fn is_figure(path: &Path) -> bool {
    let mut start = Vec::new();
    matches!(extension(path).as_str(), "png" | "gif")
        && File::open(path).and_then(|file| file.take(MARK_WITHIN).read_to_end(&mut start)).is_ok()
        && start.windows(MARK.len()).any(|bytes| bytes == MARK.as_bytes())
}
