//! All the tests, as one program so that they link once.

mod cases;
mod fixed_k;
mod lasso;
mod support;
