//! All the tests, as one program so that they link once.

mod cases;
mod commands;
mod fixed_k;
mod lasso;
mod models;
mod pictures;
mod restoring;
mod support;
mod training;
#[cfg(feature = "gui")]
mod window;
