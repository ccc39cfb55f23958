//! Reading and writing NumPy's .npy files. An array of any real type is read in single or double precision.

use std::io::{self, Read, Write};

use bytemuck::Pod;
use ndarray::{ArrayD, ShapeBuilder};
use npyz::half::f16;
use npyz::{AutoSerialize, DType, Endianness, NpyFile, NpyHeader, Order, TypeChar, TypeStr, WriterBuilder};

use crate::files::errors::{CUT_SHORT, invalid};
use crate::files::limits::count_of;
use crate::files::values::{Real, SampleType, Values};

pub(super) fn header(source: impl Read) -> io::Result<NpyHeader> {
    NpyHeader::from_reader(source).map_err(|error| {
        let cause = error.to_string().lines().next().unwrap_or_default().chars().take(80).collect::<String>();
        invalid(format!("it is not a whole NumPy array of numbers ({cause}): save it again with numpy.save"))
    })
}

/// The array's dtype. Fails unless it is a float, an integer or a boolean of up to 64 bits.
pub(super) fn real_dtype(header: &NpyHeader) -> io::Result<TypeStr> {
    use TypeChar::{Bool, Float, Int, Uint};
    match header.dtype() {
        DType::Plain(kind)
            if matches!(kind.type_char(), Float | Int | Uint | Bool) && kind.size_field() <= 8 =>
        {
            Ok(kind)
        }
        other => Err(invalid(format!(
            "it holds values of type {}: save it as real numbers of up to 64 bits",
            other.descr()
        ))),
    }
}

/// The sample type for a dtype that [`real_dtype`] has accepted.
pub(super) fn sample_type(kind: &TypeStr) -> SampleType {
    let bits = 8 * kind.size_field() as u8;
    match kind.type_char() {
        TypeChar::Bool => SampleType::Bool,
        TypeChar::Uint => SampleType::Unsigned(bits),
        TypeChar::Int => SampleType::Signed(bits),
        _ => SampleType::Float(bits),
    }
}

/// Reads an array's values in their stored order, a part at a time.
pub(super) struct Reader<R> {
    pub source: R,
    pub kind: TypeStr,
    pub shape: Vec<usize>,
    /// Whether the values are in Fortran order.
    pub by_columns: bool,
}

impl<R: Read> Reader<R> {
    /// Reads the header. `size` is the number of bytes in `source`, so that a shape that the file cannot hold
    /// is refused before memory is allocated.
    pub fn new(mut source: R, size: u64) -> io::Result<Self> {
        let header = header(&mut source)?;
        let kind = real_dtype(&header)?;
        let shape = header.shape();
        let needed =
            shape.iter().try_fold(kind.size_field(), |bytes, &extent| bytes.checked_mul(extent.max(1)));
        if needed.is_none_or(|needed| needed > size) {
            return Err(invalid(format!("its header claims a shape of {shape:?}, but {CUT_SHORT}")));
        }
        let shape = shape.iter().map(|&extent| extent as usize).collect();
        Ok(Self { source, kind, shape, by_columns: header.order() == Order::Fortran })
    }

    /// Reads bare values in row-major order, such as those inside an IDX or .mat file. `kind` is NumPy's name
    /// for their type, such as `<f4`.
    pub fn without_header(source: R, kind: &str, shape: Vec<usize>) -> Self {
        Self { source, kind: kind.parse().expect("a type of NumPy's"), shape, by_columns: false }
    }

    /// Fills `values` with the next values of the array.
    pub fn read<T: Real>(&mut self, values: &mut [T]) -> io::Result<()> {
        let read = match (self.kind.type_char(), self.kind.size_field()) {
            (TypeChar::Float, size) if size == size_of::<T>() as u64 => self.read_raw(values),
            (TypeChar::Float, 4) => self.read_as::<f32, T>(values, f64::from),
            (TypeChar::Float, 8) => self.read_as::<f64, T>(values, f64::from),
            (TypeChar::Float, _) => self.read_as(values, |bits| f16::from_bits(bits).to_f64()),
            (TypeChar::Int, 1) => self.read_as::<i8, T>(values, f64::from),
            (TypeChar::Int, 2) => self.read_as::<i16, T>(values, f64::from),
            (TypeChar::Int, 4) => self.read_as::<i32, T>(values, f64::from),
            (TypeChar::Int, _) => self.read_as(values, |value: i64| value as f64),
            (_, 1) => self.read_as::<u8, T>(values, f64::from),
            (_, 2) => self.read_as::<u16, T>(values, f64::from),
            (_, 4) => self.read_as::<u32, T>(values, f64::from),
            _ => self.read_as(values, |value: u64| value as f64),
        };
        read.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => invalid(CUT_SHORT),
            _ => error,
        })
    }

    /// Reads values that need no conversion but for byte order. It reads in bulk, because npyz reads one
    /// value at a time and would take longer than the sparse coding itself.
    fn read_raw<T: Pod>(&mut self, values: &mut [T]) -> io::Result<()> {
        let bytes = bytemuck::cast_slice_mut(values);
        self.source.read_exact(bytes)?;
        if self.kind.endianness() != Endianness::of_machine() {
            bytes.chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
        }
        Ok(())
    }

    fn read_as<Raw: Pod, T: Real>(&mut self, values: &mut [T], widen: impl Fn(Raw) -> f64) -> io::Result<()> {
        let mut raw = vec![Raw::zeroed(); values.len().min(1 << 14)];
        for part in values.chunks_mut(1 << 14) {
            self.read_raw(&mut raw[..part.len()])?;
            part.iter_mut().zip(&raw).for_each(|(value, &raw)| *value = T::nearest(widen(raw)));
        }
        Ok(())
    }

    /// Reads all the values, in single precision if that holds them exactly and otherwise in double.
    pub fn read_exactly(self) -> io::Result<Values> {
        if sample_type(&self.kind).fits_single() {
            self.read_all().map(Values::Single)
        } else {
            self.read_all().map(Values::Double)
        }
    }

    pub fn read_all<T: Real>(mut self) -> io::Result<ArrayD<T>> {
        let mut values = vec![T::default(); count_of::<T>(&self.shape)?];
        self.read(&mut values)?;
        ArrayD::from_shape_vec(self.shape.set_f(self.by_columns), values).map_err(invalid)
    }
}

/// Writes the header of an array of type `T`. The caller then writes the values as bytes, row by row.
pub(super) fn write_header<T: AutoSerialize>(out: impl Write, shape: &[usize]) -> io::Result<()> {
    let shape: Vec<u64> = shape.iter().map(|&extent| extent as u64).collect();
    npyz::WriteOptions::<T>::new().default_dtype().shape(&shape).writer(out).write_header_only().map(drop)
}

pub(super) fn write<T: AutoSerialize + Pod>(
    mut out: impl Write,
    shape: &[usize],
    values: &[T],
) -> io::Result<()> {
    write_header::<T>(&mut out, shape)?;
    out.write_all(bytemuck::cast_slice(values))
}

/// Writes `values`, each converted to the nearest value of the `sample_type`. Integers saturate.
pub(super) fn write_as<T: Real>(
    out: impl Write,
    shape: &[usize],
    values: &[T],
    sample_type: SampleType,
) -> io::Result<()> {
    fn converted<Raw: AutoSerialize + Pod, T: Real>(
        mut out: impl Write,
        shape: &[usize],
        values: &[T],
        convert: impl Fn(f64) -> Raw,
    ) -> io::Result<()> {
        write_header::<Raw>(&mut out, shape)?;
        values.chunks(1 << 14).try_for_each(|part| {
            let part: Vec<_> = part.iter().map(|&value| convert(value.into())).collect();
            out.write_all(bytemuck::cast_slice(&part))
        })
    }
    match sample_type {
        SampleType::Bool | SampleType::Unsigned(..=8) => {
            converted(out, shape, values, |value| value.round() as u8)
        }
        SampleType::Unsigned(..=16) => converted(out, shape, values, |value| value.round() as u16),
        SampleType::Unsigned(..=32) => converted(out, shape, values, |value| value.round() as u32),
        SampleType::Unsigned(_) => converted(out, shape, values, |value| value.round() as u64),
        SampleType::Signed(..=8) => converted(out, shape, values, |value| value.round() as i8),
        SampleType::Signed(..=16) => converted(out, shape, values, |value| value.round() as i16),
        SampleType::Signed(..=32) => converted(out, shape, values, |value| value.round() as i32),
        SampleType::Signed(_) => converted(out, shape, values, |value| value.round() as i64),
        SampleType::Float(..=32) => converted(out, shape, values, f32::nearest),
        SampleType::Float(_) => converted(out, shape, values, f64::nearest),
    }
}

/// Writes text as a Unicode array with no axes, which NumPy can open without pickle.
pub(super) fn write_text(out: impl Write, text: &str) -> io::Result<()> {
    let kind = format!("<U{}", text.chars().count()).parse().map_err(invalid)?;
    let mut writer =
        npyz::WriteOptions::<str>::new().dtype(DType::Plain(kind)).shape(&[]).writer(out).begin_nd()?;
    writer.push(text)?;
    writer.finish()
}

pub(super) fn is_text(header: &NpyHeader) -> bool {
    matches!(header.dtype(), DType::Plain(kind) if matches!(kind.type_char(), TypeChar::UnicodeStr | TypeChar::ByteStr))
}

/// Reads an array of strings. `size` is the number of bytes in `source`, so that a length that the file
/// cannot hold is refused before memory is allocated.
pub(super) fn read_texts(source: impl Read, size: u64) -> io::Result<Vec<String>> {
    let array = NpyFile::new(source)?;
    let needed = array.dtype().num_bytes().and_then(|bytes| array.len().checked_mul(bytes.max(1) as u64));
    if needed.is_none_or(|needed| needed > size) {
        return Err(invalid(CUT_SHORT));
    }
    array.into_vec()
}

pub(super) fn read_text(source: impl Read, size: u64) -> io::Result<String> {
    let [text] = read_texts(source, size)?.try_into().map_err(|_| invalid("it is not a single string"))?;
    Ok(text)
}
