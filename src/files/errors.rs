//! The errors that every reader and writer shares.
//!
//! A format's code does not know the name of its file, so its messages say "it". The caller puts the name in
//! front, as in "photo.png: it is cut short".

use std::io;

/// The message for a file that ends before its header says it should.
pub(super) const CUT_SHORT: &str = "it is cut short: save or copy it again";

/// An I/O error for data that is wrong, with `problem` as its message.
pub(super) fn invalid(problem: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.to_string())
}
