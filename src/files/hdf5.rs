//! Reading HDF5 files, including MATLAB's .mat files of version 7.3. In those, a struct is a group and the
//! order of the axes is reversed.

use std::collections::VecDeque;
use std::io::{self, Read, Seek};

use hdf5_pure::{DType, Dataset, Datatype, DatatypeByteOrder, File, ReadSeekSource};
use ndarray::{ArrayD, ShapeBuilder};

use crate::files::errors::invalid;
use crate::files::limits::count_of;
use crate::files::npy;
use crate::files::values::{Convention, NamedArray, SampleType, Values};

/// How many levels of nested groups are searched for arrays.
const DEEPEST: usize = 8;
/// The search gives up after this many groups, because links between groups may form a cycle.
const MOST_GROUPS: usize = 20_000;

fn unreadable(error: hdf5_pure::Error) -> io::Error {
    invalid(format!("it cannot be read as HDF5 ({error}): copy it again, or save it in another format"))
}

/// Lists every array of real numbers. An array in a group is named `group/name`, or `group.name` in a MATLAB
/// file.
pub(super) fn arrays(
    bytes: impl Read + Seek + Send + 'static,
    convention: Convention,
) -> io::Result<Vec<NamedArray>> {
    let arrays = datasets(bytes, convention)?
        .into_iter()
        .map(|(name, dataset)| named_array(name, dataset, convention));
    arrays.filter_map(Result::transpose).collect::<Result<_, _>>().map_err(unreadable)
}

/// Reads each dataset of strings whose name `is_wanted`.
pub(super) fn texts(
    bytes: impl Read + Seek + Send + 'static,
    is_wanted: impl Fn(&str) -> bool,
) -> io::Result<Vec<(String, Vec<String>)>> {
    let is_text =
        |dataset: &Dataset| matches!(dataset.dtype(), Ok(DType::String | DType::VariableLengthString));
    let wanted = datasets(bytes, Convention::NumPy)?
        .into_iter()
        .filter(|(name, dataset)| is_wanted(name) && is_text(dataset));
    wanted.map(|(name, dataset)| Ok((name, dataset.read_string().map_err(unreadable)?))).collect()
}

fn datasets(
    bytes: impl Read + Seek + Send + 'static,
    convention: Convention,
) -> io::Result<Vec<(String, Dataset)>> {
    let separator = if convention == Convention::Matlab { '.' } else { '/' };
    let source = ReadSeekSource::new(bytes).map_err(|error| unreadable(hdf5_pure::Error::Format(error)))?;
    let file = File::from_source(source).map_err(unreadable)?;
    let mut found = Vec::new();
    let mut groups = VecDeque::from([(String::new(), file.root(), 0)]);
    for _ in 0..MOST_GROUPS {
        let Some((path, group, depth)) = groups.pop_front() else { return Ok(found) };
        for name in group.datasets().map_err(unreadable)? {
            found.push((format!("{path}{name}"), group.dataset(&name).map_err(unreadable)?));
        }
        // MATLAB keeps the insides of cells and objects in groups such as `#refs#`.
        let names = group.groups().map_err(unreadable)?;
        for name in names.into_iter().filter(|name| !name.starts_with('#') && depth < DEEPEST) {
            let inner = group.group(&name).map_err(unreadable)?;
            if !inner.attrs().is_ok_and(|attributes| attributes.contains_key("MATLAB_sparse")) {
                groups.push_back((format!("{path}{name}{separator}"), inner, depth + 1));
            }
        }
        if groups.len() > MOST_GROUPS {
            break;
        }
    }
    Err(invalid(format!(
        "it has over {MOST_GROUPS} groups: save the signals as one array in a file of their own"
    )))
}

/// Describes a dataset without reading its values. Returns `None` unless it holds real numbers.
fn named_array(
    name: String,
    dataset: Dataset,
    convention: Convention,
) -> Result<Option<NamedArray>, hdf5_pure::Error> {
    let kind = dataset.dtype()?;
    let Some(sample_type) = sample_type(&kind) else { return Ok(None) };
    let mut shape: Vec<_> = dataset.shape()?.into_iter().map(|extent| extent as usize).collect();
    let is_matlabs = convention == Convention::Matlab;
    if is_matlabs {
        let attributes = dataset.attrs()?;
        let class = attributes.get("MATLAB_class").and_then(|class| class.as_str()).unwrap_or("double");
        // MATLAB stores text, objects and empty arrays as numbers too, so its attributes must tell them
        // apart.
        let is_numeric =
            ["double", "single", "logical", "int", "uint"].iter().any(|start| class.starts_with(start));
        if !is_numeric || attributes.contains_key("MATLAB_empty") {
            return Ok(None);
        }
        shape.reverse();
    }
    let extents = shape.clone();
    let read = move || {
        if let Some(half) = half_precision(&kind) {
            count_of::<f32>(&extents)?;
            return npy::Reader::without_header(&dataset.read_raw().map_err(unreadable)?[..], half, extents)
                .read_exactly();
        }
        let shape = extents.clone().set_f(is_matlabs);
        let values = if sample_type.fits_single() {
            count_of::<f32>(&extents)?;
            ArrayD::from_shape_vec(shape, dataset.read_f32().map_err(unreadable)?).map(Values::Single)
        } else {
            count_of::<f64>(&extents)?;
            ArrayD::from_shape_vec(shape, dataset.read_f64().map_err(unreadable)?).map(Values::Double)
        };
        values.map_err(invalid)
    };
    Ok(Some(NamedArray { name, shape, sample_type, read: Box::new(read) }))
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
        DType::Enum(names) if names == &["FALSE", "TRUE"] => SampleType::Bool,
        _ if half_precision(kind).is_some() => SampleType::Float(16),
        _ => return None,
    })
}

/// NumPy's name for the type, if it is half precision, which hdf5-pure does not convert.
fn half_precision(kind: &DType) -> Option<&'static str> {
    let DType::Other(kind) = kind else { return None };
    let Datatype::FloatingPoint(float) = **kind else { return None };
    let is_half = kind.type_size() == 2 && float.layout().exponent_size() == 5;
    is_half.then_some(if float.byte_order() == DatatypeByteOrder::BigEndian { ">f2" } else { "<f2" })
}
