//! All the tests, as one program so that they link once.

mod arrays;
mod cases;
mod classifying;
mod commands;
mod exports;
mod extremes;
mod fairness;
mod fixed_k;
mod images;
mod in_memory;
mod inputs;
mod inspecting;
mod labelled;
mod lasso;
mod layers;
mod lessons;
mod models;
mod noise;
mod own_data;
mod references;
mod restoring;
mod safety;
mod sound;
#[path = "../../src/classify/features/filtering/objective.rs"]
mod sparse_filtering;
mod stacks;
mod support;
mod tables;
mod text_layouts;
mod tiff;
mod training;
mod tuning;
mod what_if;
mod widths;
#[cfg(feature = "gui")]
mod window;
