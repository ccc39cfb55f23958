//! Refusing an output path that would overwrite one of the job's inputs.

use std::fs;
use std::path::Path;

use crate::Result;
use crate::error::require;
use crate::files::atomic;
use crate::files::model::recorded_files;

/// Whether `path` is one of the `inputs`, or is data that a model or a scene among them was trained on.
pub(super) fn is_input(path: &Path, inputs: &[&Path]) -> bool {
    let Ok(output) = fs::canonicalize(path) else { return false };
    let is_output = |input: &Path| fs::canonicalize(input).is_ok_and(|input| input == output);
    inputs.iter().any(|input| is_output(input) || recorded_files(input).iter().any(|data| is_output(data)))
}

/// Fails if `path` is an input or cannot be written. A job calls this before its long work, so that it does
/// not fail only at the end.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<()> {
    let name = path.display();
    require!(
        !is_input(path, inputs),
        "{name}: it is also an input, or the data of one, and so is never overwritten: choose another name"
    );
    require!(!path.is_dir(), "{name}: it is a folder: give the name of a file");
    atomic::check_writable(path)
}
