//! Version 7.3: an HDF5 file in which a struct is a group, and the axes are reversed.

use std::io;
use std::path::Path;

use hdf5_pure::{DType, File, Group};
use ndarray::{ArrayD, ShapeBuilder};

use super::DEEPEST;
use crate::files::npy::{self, invalid};
use crate::files::table::Stored;

fn unreadable(error: hdf5_pure::Error) -> io::Error {
    invalid(format!("it cannot be read as version 7.3 ({error}): copy it again, or save it with -v7"))
}

pub(super) fn arrays(path: &Path) -> io::Result<Vec<Stored>> {
    let mut arrays = Vec::new();
    File::open(path).and_then(|file| collect(&file.root(), "", 0, &mut arrays)).map_err(unreadable)?;
    Ok(arrays)
}

fn collect(
    group: &Group,
    path: &str,
    depth: usize,
    arrays: &mut Vec<Stored>,
) -> Result<(), hdf5_pure::Error> {
    use DType::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    for name in group.datasets()? {
        let dataset = group.dataset(&name)?;
        let attributes = dataset.attrs()?;
        let class = attributes.get("MATLAB_class").and_then(|class| class.as_str()).unwrap_or("double");
        // Text, objects and empty arrays are stored as numbers too.
        let is_numeric =
            ["double", "single", "logical", "int", "uint"].iter().any(|start| class.starts_with(start));
        let is_real = matches!(dataset.dtype()?, F32 | F64 | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64);
        if is_numeric && is_real && !attributes.contains_key("MATLAB_empty") {
            let shape: Vec<_> = dataset.shape()?.into_iter().rev().map(|extent| extent as usize).collect();
            let stored_shape = shape.clone();
            let read = move || {
                npy::count_of(&stored_shape)?;
                ArrayD::from_shape_vec(stored_shape.f(), dataset.read_f32().map_err(unreadable)?)
                    .map_err(invalid)
            };
            arrays.push(Stored { name: format!("{path}{name}"), shape, read: Box::new(read) });
        }
    }
    for name in group.groups()?.into_iter().filter(|name| !name.starts_with('#') && depth < DEEPEST) {
        let inner = group.group(&name)?;
        if !inner.attrs()?.contains_key("MATLAB_sparse") {
            collect(&inner, &format!("{path}{name}."), depth + 1, arrays)?;
        }
    }
    Ok(())
}
