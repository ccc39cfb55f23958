//! From a file's named arrays to one table.

use std::io;

use ndarray::{Array2, ArrayD};

use super::{Account, Real, SampleType, Values};
use crate::data::PatchShape;
use crate::error::require;
use crate::files::Reading;
use crate::{Error, Result};

/// An array of real numbers in a .npz or .mat file, perhaps not read yet.
pub struct Stored {
    pub name: String,
    pub shape: Vec<usize>,
    pub sample_type: SampleType,
    pub read: Box<dyn FnOnce() -> io::Result<Values>>,
}

impl Stored {
    fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, &extent| count.saturating_mul(extent))
    }

    fn is_matrix(&self) -> bool {
        self.shape.iter().filter(|&&extent| extent > 1).count() > 1
    }
}

/// The named array, or the only likely one. Scalars, and labels beside a larger matrix, do not count.
pub(super) fn choose(
    arrays: io::Result<Vec<Stored>>,
    reading: &Reading,
    account: &mut Account,
) -> Result<Values> {
    let mut arrays = arrays.map_err(Error::input)?;
    if arrays.iter().any(|array| array.count() > 1) {
        arrays.retain(|array| array.count() > 1);
    }
    require!(
        !arrays.is_empty(),
        "it holds no array of real numbers, and complex ones, cells and arrays of structs are not read: save the signals as a plain matrix"
    );
    account.arrays = arrays.iter().map(|array| array.name.clone()).collect();
    let outranks =
        |one: &Stored, other: &Stored| one.is_matrix() && !other.is_matrix() && one.count() > other.count();
    let chosen = arrays.iter().position(|one| match &reading.array {
        Some(name) => one.name == *name,
        None => arrays.iter().all(|other| std::ptr::eq(one, other) || outranks(one, other)),
    });
    let Some(chosen) = chosen else {
        let listed: Vec<_> =
            arrays.iter().map(|array| format!("`{}` ({})", array.name, sizes(&array.shape))).collect();
        let missing = reading.array.as_ref().map_or(String::new(), |name| format!(", but no `{name}`"));
        return Err(Error::Ambiguous {
            problem: format!("it holds {}{missing}", listed.join(", ")),
            flag: "array".to_owned(),
            choices: account.arrays.clone(),
        });
    };
    let Stored { name, sample_type, read, .. } = arrays.swap_remove(chosen);
    account.sample_type = sample_type;
    account.notes.push(format!("the array `{name}`"));
    if reading.array.is_none() && !arrays.is_empty() {
        account.warnings.push(format!("of its arrays, the matrix `{name}` is read: --array picks another"));
    }
    read().map_err(|error| Error::Input(format!("array `{name}`: {error}")))
}

fn sizes(shape: &[usize]) -> String {
    shape.iter().map(usize::to_string).collect::<Vec<_>>().join("×")
}

/// A row for each picture of a stack. The pictures count along the first axis, or as in MATLAB
/// along the last, where the first two are alike and so must be the sides.
pub(super) fn flattened<T: Real>(mut array: ArrayD<T>, account: &mut Account) -> Result<Array2<T>> {
    require!(!array.is_empty(), "the table is empty");
    let shape = array.shape().to_vec();
    account.set_shape(&shape);
    let (rows, columns) = match shape[..] {
        [] | [_] => (1, array.len()),
        [_, _] => return array.into_dimensionality().map_err(Error::input),
        [height, width, count @ (4..)] | [height, width, 1 | 3, count @ (4..)]
            if height == width && count != width =>
        {
            account.order.rotate_right(1);
            array = array.permuted_axes(account.order.clone());
            (count, array.len() / count)
        }
        [count, _, (4..)] | [count, _, _, 1 | 3] | [count, 1, _, _] | [count, _, 1] => {
            (count, array.len() / count)
        }
        _ => {
            return Err(Error::Input(format!(
                "its shape is {}: reshape it to one signal a row",
                sizes(&shape)
            )));
        }
    };
    if shape.len() > 2 {
        account.notes.push(format!("each row is one of {rows} arrays of {}", sizes(&array.shape()[1..])));
        account.picture = PatchShape::of_axes(&array.shape()[1..]);
    }
    let array = if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() };
    array.into_shape_with_order((rows, columns)).map_err(Error::input)
}
