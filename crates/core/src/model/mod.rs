//! What is learned and what coding gives: a dictionary, FASE's encoder, the model that holds both, and sparse codes.

mod bytes;
mod codes;
mod dictionary;
mod encoder;
mod trained;

pub use codes::{Code, Codes};
pub use dictionary::{Dictionary, MAX_ATOMS, MAX_SIGNAL_LENGTH};
pub use encoder::{Activation, Encoder};
pub use trained::Model;
