//! Choosing which of a file's named arrays is the table.

use super::axes::sizes;
use crate::error::require;
use crate::files::reading::ReadOptions;
use crate::files::table_info::TableInfo;
use crate::files::values::{NamedArray, Values};
use crate::{Error, Result};

/// Reads the array that the user names, or else the only likely one. Scalars are passed over, and so are
/// vectors beside a larger matrix, which are probably labels.
pub(super) fn choose(
    mut arrays: Vec<NamedArray>,
    reading: &ReadOptions,
    info: &mut TableInfo,
) -> Result<Values> {
    if arrays.iter().any(|array| array.count() > 1) {
        arrays.retain(|array| array.count() > 1);
    }
    require!(
        !arrays.is_empty(),
        "it holds no array of real numbers, and complex ones, cells and arrays of structs are not read: save the signals as a plain matrix"
    );
    info.arrays = arrays.iter().map(|array| array.name.clone()).collect();
    let outranks = |one: &NamedArray, other: &NamedArray| {
        one.is_matrix() && !other.is_matrix() && one.count() > other.count()
    };
    let chosen = arrays.iter().position(|one| match &reading.array {
        Some(name) => one.name == name.trim_start_matches('/'),
        None => arrays.iter().all(|other| std::ptr::eq(one, other) || outranks(one, other)),
    });
    let Some(chosen) = chosen else {
        let listed: Vec<_> =
            arrays.iter().map(|array| format!("`{}` ({})", array.name, sizes(&array.shape))).collect();
        let missing = reading.array.as_ref().map_or(String::new(), |name| format!(", but no `{name}`"));
        return Err(Error::Ambiguous {
            problem: format!("it holds {}{missing}", listed.join(", ")),
            flag: "array".to_owned(),
            choices: info.arrays.clone(),
        });
    };
    let NamedArray { name, sample_type, read, .. } = arrays.swap_remove(chosen);
    info.sample_type = sample_type;
    info.notes.push(format!("the array `{name}`"));
    if reading.array.is_none() && !arrays.is_empty() {
        info.warnings.push(format!("of its arrays, the matrix `{name}` is read: --array picks another"));
    }
    read().map_err(|error| Error::Input(format!("array `{name}`: {error}")))
}
