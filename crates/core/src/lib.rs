//! Sparse coding and dictionary learning: arrays in, arrays out.
//!
//! Sparse coding writes a signal x as x ≈ Dz, a weighted sum of a few atoms of a dictionary D. Dictionary learning
//! finds the atoms for which that works best. Signals and atoms are the rows of [`ndarray`] arrays, as in
//! scikit-learn, and all the work is in single precision.
//!
//! To code with atoms that you already have, pick a coder such as [`Omp`], [`Lasso`] or [`Fsa`]:
//!
//! ```
//! use atomscope_core::{Dictionary, Omp};
//! use ndarray::array;
//!
//! let dictionary = Dictionary::new(array![[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]])?;
//! let encoded = Omp::new(2).encode(&dictionary, array![[3.0, 0.5, -2.0]].view())?;
//! assert_eq!(encoded.codes.to_dense(), array![[3.0, 0.0, -2.0]]);
//! assert_eq!(encoded.diagnostics.not_converged, 0);
//! # Ok::<(), atomscope_core::Error>(())
//! ```
//!
//! To learn the atoms, use a [`Learner`]. Its [`Model`] takes and gives signals in the data's own units:
//!
//! ```
//! use atomscope_core::{Lasso, Learner, Model};
//!
//! let signals = ndarray::Array2::from_shape_fn((500, 16), |(row, at)| ((row % 7 + 1) as f32 * at as f32).sin());
//! let model = Learner::new(24).coder(Lasso::new(0.01)).fit(signals.view())?;
//! let model = Model::from_bytes(&model.to_bytes())?;
//! let rebuilt = model.decode(&model.encode(signals.view())?);
//! assert!((&rebuilt - &signals).iter().all(|error| error.abs() < 0.05));
//! # Ok::<(), atomscope_core::Error>(())
//! ```
//!
//! [`Trainer`] learns a batch at a time, or from shards of the data whose statistics add up.
//!
//! | Module | What it holds |
//! |---|---|
//! | [`coding`] | The sparse coders: OMP, LARS, SMO, FSA and others, each in a file of its own |
//! | [`learning`] | The training loop, the dictionary updates such as K-SVD, and atom replacement |
//! | [`model`] | Dictionaries, codes and trained models |
//! | [`data`] | Patches, held-out splits and preprocessing |
//! | [`settings`] | How settings are declared, checked and stored |
//! | [`linalg`] | Vector kernels and repeatable threading |
//!
//! Work runs on rayon's current pool, and its result does not depend on the number of threads.

mod bytes;
mod cancel;
pub mod coding;
pub mod data;
mod dictionary;
mod error;
pub mod learning;
pub mod linalg;
pub mod model;
pub mod settings;

pub use cancel::Cancel;
pub use coding::{
    Beam, Diagnostics, Encoded, Fase, FeatureSign, Fsa, Irls, Lars, Lasso, Omp, Ormp, Smo, SparseCoder,
};
pub use error::{Anomaly, Error, Result};
pub use learning::{BatchStatistics, Learner, Trainer};
pub use model::{Codes, Dictionary, Model};
