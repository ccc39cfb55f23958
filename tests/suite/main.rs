//! All the tests, as one program so that they link once.

mod cases;
mod commands;
mod exports;
mod fixed_k;
mod inputs;
mod lasso;
mod models;
mod pictures;
mod restoring;
mod support;
mod tables;
mod training;
#[cfg(feature = "gui")]
mod window;
