//! What is learned and what coding gives: a dictionary, FASE's encoder, and sparse codes.

mod codes;
mod dictionary;
mod encoder;

pub use codes::{Code, Codes};
pub use dictionary::{Dictionary, MAX_ATOMS, MAX_SIGNAL_LENGTH};
pub use encoder::{Activation, Encoder};
