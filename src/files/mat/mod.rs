//! Reading and writing MATLAB's .mat files. Versions 5 to 7 have their own format, and version 7.3 is HDF5.
//!
//! The older format is implemented here because no crate covers it. matfile refuses int32 arrays, silently
//! drops structs and truncated variables, and prints on standard output. matrw refuses SciPy's files.

mod v5;
mod write;

use std::io::{self, Read, Seek};

use crate::files::errors::{CUT_SHORT, invalid};
use crate::files::hdf5;
use crate::files::values::{Convention, NamedArray};

pub(super) use self::write::{write_dense, write_sparse};

/// The length of the file's header in bytes. It ends with the version and the byte order.
const HEADER: usize = 128;
/// How many levels of nested structs are searched for arrays.
const DEEPEST: usize = 8;

// The codes of the data types that an element can have.
const INT8: u32 = 1;
const INT32: u32 = 5;
const UINT32: u32 = 6;
const DOUBLE: u32 = 9;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;

// The codes of the classes that a matrix can have. The other numeric classes follow `DOUBLE_CLASS`.
const STRUCT_CLASS: u32 = 2;
const SPARSE_CLASS: u32 = 5;
const DOUBLE_CLASS: u32 = 6;

/// Lists every array of real numbers. An array in a struct is named `struct.field`.
pub(super) fn arrays(mut bytes: impl Read + Seek + Send + 'static) -> io::Result<Vec<NamedArray>> {
    let mut header = [0; HEADER];
    let is_whole = bytes.read_exact(&mut header).is_ok();
    match header[HEADER - 4..] {
        [0, 1, b'I', b'M'] => v5::arrays(bytes, '<'),
        [1, 0, b'M', b'I'] => v5::arrays(bytes, '>'),
        [0, 2, b'I', b'M'] => hdf5::arrays(bytes, Convention::Matlab),
        _ if !is_whole && header.starts_with(b"MATLAB") => Err(invalid(CUT_SHORT)),
        _ => Err(invalid(
            "it is not a .mat file of version 5, 7 or 7.3: save it with -v7, which is not Octave's default",
        )),
    }
}
