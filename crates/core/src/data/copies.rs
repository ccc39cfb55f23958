//! Finding duplicate rows, and keeping them on one side of a split. A held-out row tests nothing if a copy of it
//! was trained on.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::linalg;
use crate::settings::{Range, Setting, Spec, Value};

/// Whether copies stay on one side of a split.
pub static GROUP_COPIES: Setting<bool> = Setting::new(Spec {
    key: "group-copies",
    symbol: "",
    name: "keep copies on one side",
    meaning: "Copies of a row or an image are all trained on or all held out. Images of one size hold out the same band.",
    range: Range::Switch,
    default: Value::Switch(true),
});

/// For each row, the index of the first that equals it.
pub fn first_copies(rows: &[&[f32]]) -> Vec<usize> {
    // A checksum of 32 bits alone would take some different rows for copies.
    let checksums: Vec<u32> = rows.par_iter().map(|row| linalg::checksum([*row])).collect();
    let mut distinct = HashMap::<u32, Vec<usize>>::with_capacity(rows.len());
    let first = |(index, checksum)| {
        let alike = distinct.entry(checksum).or_default();
        alike.iter().copied().find(|&earlier| rows[earlier] == rows[index]).unwrap_or_else(|| {
            alike.push(index);
            index
        })
    };
    checksums.into_iter().enumerate().map(first).collect()
}

/// Splits the rows in `order` into at most `wanted` of the first, and the rest. A row takes all its copies with it.
pub(super) fn split_between_copies(
    order: &[usize],
    first_copies: &[usize],
    wanted: usize,
) -> [Vec<usize>; 2] {
    let mut sizes = vec![0; first_copies.len()];
    order.iter().for_each(|&row| sizes[first_copies[row]] += 1);
    let mut is_taken = vec![None; first_copies.len()];
    let mut room = wanted;
    let mut parts = [Vec::new(), Vec::new()];
    for &row in order {
        let group = first_copies[row];
        let is_taken = *is_taken[group].get_or_insert_with(|| {
            let fits = sizes[group] <= room;
            room -= if fits { sizes[group] } else { 0 };
            fits
        });
        parts[usize::from(!is_taken)].push(row);
    }
    parts
}
