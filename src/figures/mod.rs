//! Plots, heat maps and images of atoms, held as plain data.
//!
//! The window draws these types on screen, and this module writes them as SVG, PDF, PNG, GIF or CSV, so a figure looks
//! the same in both places. Each writer takes either a path or, if its name ends in `_to`, any
//! [`Write`](std::io::Write).
//!
//! ```
//! use atomscope::figures::{Axis, Curve, Figure, FigureFormat, Ink, Look, Plot, Scale};
//!
//! let axes = [Axis::counting("step", 0, 2), Axis::new("loss", Scale::Logarithmic)];
//! let loss = Curve::new("OMP", Ink::Blue, [[0.0, 1.0], [1.0, 0.3], [2.0, 0.2]]);
//! let mut svg = Vec::new();
//! Plot::new("Training", axes, [loss]).write_to(&mut svg, FigureFormat::Svg, &Look::default())?;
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
mod pdf;
mod plot;
mod plot_drawing;
mod sum_of_atoms;
mod text;
mod tiles;

pub use atom_sheet::{write_animation, write_animation_to, write_sheet, write_sheet_to};
pub use axis::{Axis, Scale, Ticks};
pub use colours::{Ink, heat_colour};
pub use comparison::{Panel, SideBySide};
pub use fonts::FONTS;
pub use format::{Figure, FigureFormat, Look};
pub use heat_map::{ColourBar, HeatCell, HeatMap, Painted};
pub use plot::{Curve, Plot, Style};
pub use sum_of_atoms::SumOfAtoms;
pub use text::place_mark_labels;
pub use tiles::{Tiles, waveform};
