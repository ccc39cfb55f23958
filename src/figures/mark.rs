//! The mark by which a figure that Atomscope drew is told from data.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use image::RgbImage;

use crate::Result;
use crate::files::extension;
use crate::files::image::write_bytes_as_png;

/// It is a PNG's first text, and a GIF's first comment.
pub(super) const MARK: &str = "A figure drawn by Atomscope";
/// Only a file's header stands before it.
const MARK_WITHIN: u64 = 128;

pub fn is_figure(path: &Path) -> bool {
    let mut start = Vec::new();
    matches!(extension(path).as_str(), "png" | "gif")
        && File::open(path).and_then(|file| file.take(MARK_WITHIN).read_to_end(&mut start)).is_ok()
        && start.windows(MARK.len()).any(|bytes| bytes == MARK.as_bytes())
}

/// Writes a marked PNG.
pub(super) fn write_image(path: &Path, image: &RgbImage) -> Result<()> {
    write_bytes_as_png(path, image, [image.width(), image.height()], 3, Some(MARK), None)
}
