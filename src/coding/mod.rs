//! The coders: a file each, the driver that runs them all, and the scores of their codes.

mod basis;
mod beam;
mod coded;
mod coder;
mod driver;
mod feature_sign;
mod fsa;
mod homotopy;
mod irls;
mod method;
mod products;
mod projection;
mod pursuit;
mod score;
mod signed_set;
mod smo;
mod solver;
mod trace;

pub use beam::WIDTH;
pub use coded::{Coded, Remarks};
pub use coder::Coder;
pub use fsa::{ETA, MU, survivors};
pub use irls::{Q, SCHEDULE, Schedule};
pub use method::{ITERATIONS, K, LAMBDA, METHOD, Method, NON_NEGATIVE, REFIT};
pub use pursuit::MAX_ERROR;
pub use score::{Score, Violations};
pub use smo::{ALPHA, TOLERANCE, WARM_START};
pub use solver::{Event, Insight};
pub use trace::TracedStep;
