//! Reading IDX files, the format of MNIST.

use std::io::{BufRead, Read};

use flate2::read::GzDecoder;

use crate::error::require;
use crate::files::errors::CUT_SHORT;
use crate::files::npy;
use crate::files::table_info::TableInfo;
use crate::files::values::Values;
use crate::{Error, Result};

/// Reads an IDX file, which may be compressed with gzip. It holds two zero bytes, a byte for the type, a byte
/// for the number of axes, the length of each axis, and then the values. All numbers are big-endian.
pub fn read(mut bytes: impl BufRead, info: &mut TableInfo) -> Result<Values> {
    let is_zipped = bytes.fill_buf().map_err(Error::input)?.starts_with(&[0x1f, 0x8b]);
    let mut bytes: Box<dyn Read> = if is_zipped { Box::new(GzDecoder::new(bytes)) } else { Box::new(bytes) };
    let mut word = || {
        let mut word = [0; 4];
        bytes.read_exact(&mut word).map(|()| word).map_err(|_| Error::input(CUT_SHORT))
    };
    let (kind, axes) = match word()? {
        [0, 0, kind @ (8 | 9 | 11..=14), axes @ 1..=4] => (kind, axes),
        _ => {
            return Err(Error::input(
                "it is not an IDX file, as MNIST's are: unpack it, or give it the extension of its real format",
            ));
        }
    };
    let shape = (0..axes).map(|_| Ok(u32::from_be_bytes(word()?) as usize)).collect::<Result<_>>()?;
    info.notes.push("an IDX file".to_owned());
    let kind = ["|u1", "|i1", "", ">i2", ">i4", ">f4", ">f8"][usize::from(kind) - 8];
    let reader = npy::Reader::without_header(&mut bytes, kind, shape);
    info.sample_type = npy::sample_type(&reader.kind);
    let array = reader.read_exactly().map_err(Error::input)?;
    // Reading to the end also tests gzip's checksum.
    require!(
        matches!(bytes.read(&mut [0]), Ok(0)),
        "it is damaged, or longer than its header says: copy it again"
    );
    Ok(array)
}
