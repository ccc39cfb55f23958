//! Figures: plots, sheets of atoms and comparisons. The window draws the same plots and tiles.

mod atoms;
mod axis;
mod comparison;
mod drawing;
mod fonts;
mod heat;
mod ink;
mod plot;
mod sheet;
mod tiles;

pub use axis::Axis;
pub(crate) use axis::{Scale, Ticks};
pub(crate) use comparison::{Panel, write_comparison};
pub(crate) use fonts::FONTS;
pub(crate) use heat::{HeatCell, HeatMap, Painted};
pub use ink::Ink;
pub(crate) use ink::heat_colour;
pub(crate) use plot::Style;
pub use plot::{Curve, Plot};
pub(crate) use sheet::{write_film, write_sheet};
pub(crate) use tiles::{Tiles, waveform};
