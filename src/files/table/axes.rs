//! Working out what the axes of an array mean, and flattening it to one image a row.
//!
//! The letters are those of `--axes`: `n` counts images, `h` and `w` are their height and width, and `c` is
//! the colour channel.

use ndarray::{Array2, ArrayD};

use crate::data::PatchShape;
use crate::error::require;
use crate::files::table_info::{Needs, TableInfo};
use crate::files::values::{Convention, Real};
use crate::{Error, Result};

/// The order of the axes once an array is flattened, from the slowest to the fastest.
const LETTERS: &str = "nhwc";
/// The orders in which stacks of images are commonly stored.
const STACKS: [&str; 5] = ["nhw", "hwn", "nhwc", "nchw", "hwcn"];

/// A shape as text for a message, such as 100×28×28.
pub(super) fn sizes(shape: &[usize]) -> String {
    shape.iter().map(usize::to_string).collect::<Vec<_>>().join("×")
}

/// Flattens `array` to one image a row. Its axes are those that the user has `stated`, or else are inferred
/// from its shape and the format's `convention`.
pub(super) fn flattened<T: Real>(
    array: ArrayD<T>,
    stated: Option<&str>,
    convention: Convention,
    needs: Needs,
    info: &mut TableInfo,
) -> Result<Array2<T>> {
    require!(!array.is_empty(), "the table is empty");
    let shape = array.shape().to_vec();
    let size = array.len();
    info.set_shape(&shape);
    let axes = match (stated, shape.len()) {
        (Some(axes), _) => checked(axes, &shape)?,
        (None, 0 | 1) => return array.into_shape_clone((1, size)).map_err(Error::input),
        (None, 2) => return array.into_dimensionality().map_err(Error::input),
        (None, _) => implied(&shape, convention, needs)?.to_owned(),
    };
    info.order = LETTERS.chars().filter_map(|letter| axes.find(letter)).collect();
    let array = array.permuted_axes(info.order.clone());
    let each = &array.shape()[usize::from(axes.contains('n'))..];
    let count = count(&shape, &axes);
    let what =
        if count > 1 { format!("each row is one of {count} arrays") } else { "it is one array".to_owned() };
    info.notes.push(format!("its axes are {axes}: {what} of {}", sizes(each)));
    info.image = PatchShape::of_axes(each);
    array.into_shape_clone((count, size / count)).map_err(Error::input)
}

fn count(shape: &[usize], axes: &str) -> usize {
    axes.find('n').map_or(1, |axis| shape[axis])
}

fn has_colours(shape: &[usize], axes: &str) -> bool {
    axes.find('c').is_none_or(|axis| matches!(shape[axis], 1 | 3))
}

/// Returns the user's `axes` in lower case, and fails unless they suit an array of this `shape`.
fn checked(axes: &str, shape: &[usize]) -> Result<String> {
    let axes = axes.trim().to_lowercase();
    let known = LETTERS.chars().filter(|&letter| axes.contains(letter)).count();
    require!(
        known == axes.len() && axes.contains('h') && axes.contains('w'),
        "--axes cannot be `{axes}`: give h and w for height and width, and any of n for the count and c for colour, as in nhw or hwc"
    );
    require!(
        axes.len() == shape.len(),
        "its shape is {}, and `{axes}` names {} axes: give --axes a letter for each",
        sizes(shape),
        axes.len()
    );
    require!(
        axes.contains('n') || has_colours(shape, &axes),
        "its shape is {}, and an image has 1 or 3 channels: fix --axes",
        sizes(shape)
    );
    Ok(axes)
}

/// Infers the axes from the shape. An order that gives the number of rows or the signal length that the
/// caller `needs` outweighs the convention.
fn implied(shape: &[usize], convention: Convention, needs: Needs) -> Result<&'static str> {
    let likely = likely(shape, convention);
    require!(!likely.is_empty(), "its shape is {}: reshape it to one signal a row", sizes(shape));
    let suits = |axes: &&str| {
        let count = count(shape, axes);
        needs.count == Some(count) || needs.length == Some(shape.iter().product::<usize>() / count)
    };
    let mut suited: Vec<_> = likely.iter().copied().filter(suits).collect();
    if suited.is_empty() && likely != ["hwc"] {
        suited.extend(
            STACKS
                .into_iter()
                .filter(|axes| axes.len() == shape.len() && has_colours(shape, axes))
                .find(suits),
        );
    }
    match (&suited[..], &likely[..]) {
        ([only], _) | (_, [only]) => Ok(only),
        _ => Err(Error::Ambiguous {
            problem: format!(
                "its shape, {}, is not one signal a row, and any of several axes may count its images",
                sizes(shape)
            ),
            flag: "axes".to_owned(),
            choices: likely.into_iter().map(str::to_owned).collect(),
        }),
    }
}

/// The orders that the axes may plausibly have. The convention decides, unless the shape speaks against it:
/// two axes of equal length are probably an image's sides.
fn likely(shape: &[usize], convention: Convention) -> Vec<&'static str> {
    let is_image =
        |height: usize, width: usize| height.max(width) <= 2 * height.min(width) && height.min(width) > 3;
    let fitting =
        |all: &[&'static str]| Vec::from_iter(all.iter().copied().filter(|axes| has_colours(shape, axes)));
    match (shape, convention) {
        ([_, _, 1], _) => vec!["nhw"],
        (&[height, width, 3], _) if is_image(height, width) => vec!["hwc"],
        ([_, _, 3], Convention::NumPy) => vec!["hwc", "nhw"],
        ([_, _, 3], Convention::Matlab) => vec!["hwc", "hwn"],
        (&[first, middle, last], Convention::NumPy) => {
            let is_doubtful = last == 2 || (first == middle && middle != last && first > 1);
            if is_doubtful { vec!["nhw", "hwn"] } else { vec!["nhw"] }
        }
        (&[first, middle, last], Convention::Matlab) => {
            let is_doubtful =
                (middle == last && first != middle) || (first > 4 * middle && is_image(middle, last));
            if is_doubtful { vec!["hwn", "nhw"] } else { vec!["hwn"] }
        }
        ([_, _, 1 | 3, _], Convention::Matlab) => vec!["hwcn"],
        ([_, 1, _, 1 | 3] | [_, 3, _, 1], _) => vec!["nhwc"],
        ([_, _, _, _], _) => {
            let found =
                [fitting(&["nhwc", "nchw"]), fitting(&["hwcn"])].into_iter().find(|found| !found.is_empty());
            found.unwrap_or(vec!["nhwc", "nchw", "hwcn"])
        }
        _ => Vec::new(),
    }
}
