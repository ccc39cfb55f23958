//! Size checks that run before memory is allocated, so that a damaged header gives a message and not a crash.

use std::io;

use crate::error::require;
use crate::files::errors::invalid;
use crate::{Result, memory};

/// The most values in an array that is held in memory. In single precision they take 8 GB.
const MOST_VALUES: usize = 1 << 31;
const LARGEST_TEXT: u64 = 4 << 30;

/// Fails if `count` values of single precision are over the limit or do not fit in memory.
pub(super) fn check_count(count: usize) -> io::Result<()> {
    check_count_of::<f32>(count)
}

/// Fails if `count` values of type `T` are over the limit or do not fit in memory.
pub(super) fn check_count_of<T>(count: usize) -> io::Result<()> {
    if count > MOST_VALUES {
        return Err(invalid(format!("it has {count} values, and the limit is {MOST_VALUES}: split it")));
    }
    memory::check(size_of::<T>() * count, "its values", "split it").map_err(invalid)
}

/// The number of values in an array of this shape. Fails if they cannot be held as type `T`.
pub(super) fn count_of<T>(shape: &[usize]) -> io::Result<usize> {
    check_count_of::<T>(shape.iter().fold(1, |count, &extent| count.saturating_mul(extent.max(1))))?;
    Ok(shape.iter().product())
}

/// Fails if a text of `size` bytes is over the limit or does not fit in memory.
pub(super) fn check_text_size(size: u64) -> Result<()> {
    require!(size <= LARGEST_TEXT, "it is over the limit of 4 GB for text: save it as .npy, or split it");
    memory::check(size as usize, "its text", "save it as .npy, or split it")
}
