//! The coders: a file each, the driver that runs them all, and the scores of their codes.

mod basis;
mod beam;
mod builders;
mod coder;
mod driver;
mod encoded;
mod feature_sign;
mod finishing;
mod fsa;
mod irls;
mod lars;
mod method;
mod omp;
mod products;
mod projection;
mod score;
mod signed_set;
mod smo;
mod solver;
mod trace;

pub use beam::WIDTH;
pub use builders::{Beam, Fase, FeatureSign, Fsa, Irls, Lars, Lasso, Omp, Ormp, Smo, SparseCoder};
pub use coder::Coder;
pub use encoded::{Diagnostics, Encoded, Scored};
pub use fsa::{ETA, MU, survivors};
pub use irls::{Q, SCHEDULE, Schedule};
pub(crate) use method::METHOD_SETTINGS;
pub use method::{ITERATIONS, K, LAMBDA, METHOD, Method, NON_NEGATIVE, REFIT};
pub use omp::MAX_ERROR;
pub use score::{Score, Violations};
pub use smo::{ALPHA, TOLERANCE, WARM_START};
pub use solver::{Event, SolverState};
pub use trace::TracedStep;
