//! Plots, heat maps and images of atoms, held as plain data.
//!
//! The window draws these types on screen, and this module writes them as SVG, PNG, GIF or CSV, so a figure looks
//! the same in both places. Each writer takes either a path or, if its name ends in `_to`, any
//! [`Write`](std::io::Write).
//!
//! ```
//! use atomscope::figures::{Axis, Curve, FigureFormat, Ink, Plot, Scale};
//!
//! let axes = [Axis::counting("step", 0, 2), Axis::new("loss", Scale::Logarithmic)];
//! let loss = Curve::new("OMP", Ink::Blue, [[0.0, 1.0], [1.0, 0.3], [2.0, 0.2]]);
//! let mut svg = Vec::new();
//! Plot::new("Training", axes, [loss]).write_to(&mut svg, FigureFormat::Svg)?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod atom_curves;
mod atom_sheet;
mod axis;
mod colours;
mod comparison;
mod drawing;
mod fonts;
mod format;
mod heat_map;
mod plot;
mod tiles;

pub use atom_sheet::{write_animation, write_animation_to, write_sheet, write_sheet_to};
pub use axis::{Axis, Scale, Ticks};
pub use colours::{Ink, heat_colour};
pub use comparison::{Panel, write_comparison, write_comparison_to};
pub use fonts::FONTS;
pub use format::FigureFormat;
pub use heat_map::{HeatCell, HeatMap, Painted};
pub use plot::{Curve, Plot, Style};
pub use tiles::{Tiles, waveform};
