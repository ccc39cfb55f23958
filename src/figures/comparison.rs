//! The figure that shows restored images side by side, each above its error map.

use std::io::{self, Write};
use std::path::Path;

use image::imageops::replace;
use image::{Rgb, RgbImage};

use super::drawing::{Drawing, fill, write_marked_png};
use super::{Ink, heat_colour};
use crate::Result;
use crate::data::Image;
use crate::files::{atomic, to_byte};
use crate::settings::Value;

/// Panels are enlarged, by a whole factor, until they are at least this wide.
const NARROWEST: usize = 256;

/// One column of a comparison figure: an image with its labels and its error map.
pub struct Panel<'a> {
    /// The heading above the image.
    pub title: String,
    /// A smaller line below the heading, such as the PSNR.
    pub caption: String,
    /// The image to show. All the panels' images must have the same size.
    pub image: &'a Image,
    /// The absolute error of each pixel as a grey image, if the panel has an error map.
    pub errors: Option<&'a Image>,
}

/// Writes a PNG with the `panels` in a row and their error maps below. `levels` holds the values that are
/// shown as black and white, and `largest_error` is the top of the error maps' colour scale.
///
/// # Panics
/// If there are no panels.
pub fn write_comparison(
    path: &Path,
    panels: &[Panel<'_>],
    levels: [f32; 2],
    largest_error: f32,
) -> Result<()> {
    atomic::write(path, |out| write_comparison_to(out, panels, levels, largest_error))
}

/// Writes the figure to `out`, as [`write_comparison`] does to a file.
pub fn write_comparison_to(
    out: impl Write,
    panels: &[Panel<'_>],
    levels: [f32; 2],
    largest_error: f32,
) -> io::Result<()> {
    let original = panels[0].image;
    let zoom = NARROWEST.div_ceil(original.width().max(original.height()));
    let (width, height) = (original.width() * zoom, original.height() * zoom);
    let column = width.max(NARROWEST);
    let text = (column / 28).clamp(12, 170);
    let gap = text * 3 / 4;
    let top = text * 4;
    let maps_top = top + height + gap;
    let size = [panels.len() * (column + gap) + gap, maps_top + height.max(4 * text) + gap];
    let mut figure = RgbImage::from_pixel(size[0] as u32, size[1] as u32, Rgb([255; 3]));
    let write = |figure: &mut RgbImage, line: &str, [left, top]: [usize; 2], size: f64, ink: Ink| {
        let mut strip = Drawing::new([column, (1.35 * size) as usize]);
        strip.add(Drawing::text(line, [0.0, size], size, ink));
        replace(figure, &strip.render(1.0), left as i64, top as i64);
    };
    for (index, panel) in panels.iter().enumerate() {
        let left = gap + index * (column + gap);
        write(&mut figure, &panel.title, [left, text / 2], 1.25 * text as f64, Ink::Text);
        write(&mut figure, &panel.caption, [left, text * 9 / 4], text as f64, Ink::Grey);
        let samples = panel.image.flat();
        let channels = panel.image.channels();
        let pixel = |x: usize, y: usize| (y / zoom) * original.width() + x / zoom;
        fill(&mut figure, [left, top], [width, height], |x, y| {
            std::array::from_fn(|channel| {
                to_byte(samples[pixel(x, y) * channels + channel.min(channels - 1)], levels)
            })
        });
        if let Some(errors) = panel.errors.map(Image::flat) {
            fill(&mut figure, [left, maps_top], [width, height], |x, y| {
                heat_colour(errors[pixel(x, y)] / largest_error)
            });
        }
    }
    let scale = format!("Absolute error, 0 to {}", Value::rounded(largest_error, 2));
    write(&mut figure, &scale, [gap, maps_top], text as f64, Ink::Grey);
    fill(&mut figure, [gap, maps_top + 2 * text], [column, text], |x, _| {
        heat_colour(x as f32 / column as f32)
    });
    write_marked_png(out, &figure)
}
