//! Sparse coding: finding a code z with few non-zeros for a signal x, so that x ≈ Dz.
//!
//! Each coder's file begins with its source, its pseudocode and a table of its symbols.
//!
//! | Coder | File |
//! |---|---|
//! | [`Omp`], [`Ormp`] | `omp.rs` |
//! | [`Beam`] | `beam.rs` |
//! | [`Lasso`], [`Lars`] | `lars.rs` |
//! | [`FeatureSign`] | `feature_sign.rs` |
//! | [`Smo`], [`Fase`] | `smo.rs` |
//! | [`Fsa`] | `fsa/mod.rs` |
//! | [`Irls`] | `irls.rs` |
//!
//! All of them implement the trait in `solver.rs`, and `driver.rs` runs them. [`Coder`] binds one to a dictionary,
//! and scores its codes.
//!
//! Throughout, a signal has d samples, the dictionary D has p atoms, r = x − Dz is the residual, and H = DᵀD is the
//! Gram matrix. Formulas have the atoms as the columns of D, but arrays store them as rows.

mod basis;
mod beam;
mod builders;
mod coder;
mod driver;
mod encoded;
mod feature_sign;
mod finishing;
mod fsa;
mod given;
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
