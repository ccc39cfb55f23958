//! Reading .mat files of versions 5 to 7. A file is a sequence of tagged elements, each of which may be
//! compressed. A matrix is an element whose flags, shape, name and values are elements inside it.

use std::io::{self, Read};

use flate2::read::ZlibDecoder;

use super::{COMPRESSED, DEEPEST, DOUBLE_CLASS, MATRIX, SPARSE_CLASS, STRUCT_CLASS};
use crate::files::errors::{CUT_SHORT, invalid};
use crate::files::values::{NamedArray, SampleType, Values, in_either_precision};
use crate::files::{npy, sparse};

const IS_COMPLEX: u32 = 0x800;
/// NumPy's name for each type of element.
const TYPES: [&str; 14] = ["", "i1", "u1", "i2", "u2", "i4", "u4", "f4", "", "f8", "", "", "i8", "u8"];

fn damaged() -> io::Error {
    invalid("it is damaged: save or copy it again")
}

/// Reads the elements that follow the header. `order` is the file's byte order as NumPy writes it, `<` or
/// `>`.
pub(super) fn arrays(mut source: impl Read, order: char) -> io::Result<Vec<NamedArray>> {
    let mut bytes = Vec::new();
    let mut arrays = Vec::new();
    source.read_to_end(&mut bytes)?;
    let mut elements = Elements { bytes: &bytes, order };
    while !elements.bytes.is_empty() {
        match elements.next()? {
            (COMPRESSED, packed) => {
                let mut bytes = Vec::new();
                // An element's size is stored in 32 bits, so a stream that inflates to more than that is
                // damaged.
                ZlibDecoder::new(packed.bytes)
                    .take(1 << 32)
                    .read_to_end(&mut bytes)
                    .map_err(|_| damaged())?;
                Elements { bytes: &bytes, order }.next()?.1.collect_matrix("", 0, &mut arrays)?;
            }
            (MATRIX, matrix) => matrix.collect_matrix("", 0, &mut arrays)?,
            _ => return Err(damaged()),
        }
    }
    Ok(arrays)
}

#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    order: char,
}

impl Elements<'_> {
    fn words(self) -> Vec<usize> {
        let word = if self.order == '<' { u32::from_le_bytes } else { u32::from_be_bytes };
        self.bytes.as_chunks().0.iter().map(|&bytes| word(bytes) as usize).collect()
    }

    /// The next element's type and contents.
    fn next(&mut self) -> io::Result<(u32, Self)> {
        let tag = Self { bytes: self.bytes.get(..8).ok_or_else(|| invalid(CUT_SHORT))?, ..*self }.words();
        // In the small element format, up to four bytes of contents are packed into the eight bytes of the
        // tag.
        let (kind, start, size) =
            if tag[0] >> 16 == 0 { (tag[0], 8, tag[1]) } else { (tag[0] & 0xffff, 4, tag[0] >> 16) };
        let bytes = self.bytes.get(start..start + size).ok_or_else(|| invalid(CUT_SHORT))?;
        let end = if kind as u32 == COMPRESSED { start + size } else { (start + size).next_multiple_of(8) };
        self.bytes = &self.bytes[end.min(self.bytes.len())..];
        Ok((kind as u32, Self { bytes, ..*self }))
    }

    /// Reads the next element as a column-major array of this `shape`, or as a flat list if there is no
    /// `shape`.
    fn numbers(&mut self, shape: Option<&[usize]>) -> io::Result<Values> {
        let (kind, Self { bytes, order }) = self.next()?;
        let kind = TYPES.get(kind as usize).filter(|kind| !kind.is_empty()).ok_or_else(damaged)?;
        let count = bytes.len() / usize::from(kind.as_bytes()[1] - b'0');
        let shape = shape.map_or(vec![count], <[_]>::to_vec);
        if shape.iter().try_fold(1_usize, |count, &extent| count.checked_mul(extent)) != Some(count) {
            return Err(damaged());
        }
        npy::Reader {
            by_columns: true,
            ..npy::Reader::without_header(bytes, &format!("{order}{kind}"), shape)
        }
        .read_exactly()
    }

    /// Adds this matrix to `arrays` if it holds real numbers, or adds its fields if it is a struct. `path` is
    /// the prefix of its name.
    fn collect_matrix(mut self, path: &str, depth: usize, arrays: &mut Vec<NamedArray>) -> io::Result<()> {
        if self.bytes.is_empty() {
            return Ok(());
        }
        let flags = *self.next()?.1.words().first().ok_or_else(damaged)? as u32;
        let class = flags & 0xff;
        if flags & IS_COMPLEX != 0 || !matches!(class, STRUCT_CLASS | SPARSE_CLASS..=15) {
            return Ok(());
        }
        let shape = self.next()?.1.words();
        let name = format!("{path}{}", String::from_utf8_lossy(self.next()?.1.bytes));
        let read: Box<dyn FnOnce() -> _> = match (class, &shape[..]) {
            // MATLAB keeps the insides of objects in a variable with no name.
            _ if name.is_empty() => return Ok(()),
            (STRUCT_CLASS, [1, 1]) if depth < DEEPEST => {
                let length = self.next()?.1.words().first().map_or(1, |&length| length.max(1));
                for field in self.next()?.1.bytes.chunks(length) {
                    let field = format!("{name}.{}", String::from_utf8_lossy(field).trim_end_matches('\0'));
                    self.next()?.1.collect_matrix(&field, depth + 1, arrays)?;
                }
                return Ok(());
            }
            (SPARSE_CLASS, &[rows, columns]) => {
                let places = self.next()?.1.words();
                let starts = self.next()?.1.words();
                let values = self.numbers(None)?;
                Box::new(move || {
                    let across = sparse::expanded(&starts, columns, places.len())?;
                    Ok(
                        in_either_precision!(map values, values => sparse::dense([rows, columns], [&places, &across], &values)?),
                    )
                })
            }
            (DOUBLE_CLASS.., _) => {
                let array = self.numbers(Some(&shape))?;
                Box::new(|| Ok(array))
            }
            _ => return Ok(()),
        };
        arrays.push(NamedArray { name, shape, sample_type: sample_type(class), read });
        Ok(())
    }
}

/// The type of a matrix of this `class`. The type of its element would mislead, because MATLAB stores whole
/// numbers in fewer bits than their class has. The integer classes come in signed and unsigned pairs of each
/// size.
fn sample_type(class: u32) -> SampleType {
    match class {
        7 => SampleType::Float(32),
        8 | 10 | 12 | 14 => SampleType::Signed(8 << ((class - 8) / 2)),
        9 | 11 | 13 | 15 => SampleType::Unsigned(8 << ((class - 8) / 2)),
        _ => SampleType::Float(64),
    }
}
