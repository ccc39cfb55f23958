//! Version 7.3: an HDF5 file in which a struct is a group, and the axes are reversed.

use std::io;
use std::path::Path;

use hdf5_pure::{DType, File, Group};
use ndarray::{ArrayD, ShapeBuilder};

use super::DEEPEST;
use crate::files::npy::{self, invalid};
use crate::files::table::{SampleType, Stored, Values};

fn unreadable(error: hdf5_pure::Error) -> io::Error {
    invalid(format!("it cannot be read as version 7.3 ({error}): copy it again, or save it with -v7"))
}

pub(super) fn arrays(path: &Path) -> io::Result<Vec<Stored>> {
    let mut arrays = Vec::new();
    File::open(path).and_then(|file| collect(&file.root(), "", 0, &mut arrays)).map_err(unreadable)?;
    Ok(arrays)
}

fn sample_type(kind: &DType) -> Option<SampleType> {
    Some(match kind {
        DType::F32 => SampleType::Float(32),
        DType::F64 => SampleType::Float(64),
        DType::I8 => SampleType::Signed(8),
        DType::I16 => SampleType::Signed(16),
        DType::I32 => SampleType::Signed(32),
        DType::I64 => SampleType::Signed(64),
        DType::U8 => SampleType::Unsigned(8),
        DType::U16 => SampleType::Unsigned(16),
        DType::U32 => SampleType::Unsigned(32),
        DType::U64 => SampleType::Unsigned(64),
        _ => return None,
    })
}

fn collect(
    group: &Group,
    path: &str,
    depth: usize,
    arrays: &mut Vec<Stored>,
) -> Result<(), hdf5_pure::Error> {
    for name in group.datasets()? {
        let dataset = group.dataset(&name)?;
        let attributes = dataset.attrs()?;
        let class = attributes.get("MATLAB_class").and_then(|class| class.as_str()).unwrap_or("double");
        // Text, objects and empty arrays are stored as numbers too.
        let is_numeric =
            ["double", "single", "logical", "int", "uint"].iter().any(|start| class.starts_with(start));
        if let Some(sample_type) = sample_type(&dataset.dtype()?)
            && is_numeric
            && !attributes.contains_key("MATLAB_empty")
        {
            let shape: Vec<_> = dataset.shape()?.into_iter().rev().map(|extent| extent as usize).collect();
            let stored_shape = shape.clone();
            let read = move || {
                let shape = stored_shape.clone().f();
                let values = if sample_type.fits_single() {
                    npy::count_of::<f32>(&stored_shape)?;
                    ArrayD::from_shape_vec(shape, dataset.read_f32().map_err(unreadable)?).map(Values::Single)
                } else {
                    npy::count_of::<f64>(&stored_shape)?;
                    ArrayD::from_shape_vec(shape, dataset.read_f64().map_err(unreadable)?).map(Values::Double)
                };
                values.map_err(invalid)
            };
            arrays.push(Stored { name: format!("{path}{name}"), shape, sample_type, read: Box::new(read) });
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
