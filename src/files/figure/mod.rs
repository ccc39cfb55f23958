//! Figures: plots, sheets of atoms and comparisons. The window draws the same [`Plot`]s and [`Tiles`].

mod axis;
mod comparison;
mod drawing;
mod heat;
mod ink;
mod plot;
mod sheet;
mod tiles;

pub use axis::{Axis, Scale, Ticks};
pub use comparison::{Panel, write_comparison};
#[cfg(feature = "gui")]
pub(crate) use drawing::FONTS;
pub use heat::{HeatCell, HeatMap, Painted};
pub use ink::{Ink, heat_colour};
pub use plot::{Curve, Plot, Style};
pub use sheet::{write_film, write_sheet};
pub use tiles::{Tiles, waveform};
