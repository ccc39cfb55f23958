//! The figure that shows restored images side by side, each above its error map.

use image::imageops::thumbnail;
use image::{Rgb, RgbImage};

use super::drawing::{Drawing, LEADING, MARGIN, TEXT};
use super::{Figure, Ink, Look, heat_colour, text};
use crate::data::{Image, Region};
use crate::files::to_byte;
use crate::settings::Value;

/// The width of a column, unless the figure's size is given.
const COLUMN: f64 = 290.0;
const GAP: f64 = 9.0;
const CAPTION: f64 = 11.5;
/// An image is reduced until neither side has more pixels than this.
const MOST_PIXELS: u32 = 2048;

/// One column of a comparison figure: an image with its labels and its error map.
pub struct Panel<'a> {
    /// The heading above the image.
    pub title: String,
    /// Smaller lines below the heading, such as the PSNR.
    pub captions: Vec<String>,
    /// The image to show. All the panels' images must have the same proportions.
    pub image: &'a Image,
    /// The absolute error of each pixel as a grey image, if the panel has an error map.
    pub errors: Option<&'a Image>,
}

/// Images in a row, with their error maps below. The first panel has no map, and the colour bar takes its place.
pub struct SideBySide<'a> {
    /// The title of the whole figure.
    pub title: String,
    /// A sentence below the title, or an empty string.
    pub verdict: String,
    /// The columns, of which there must be at least one.
    pub panels: Vec<Panel<'a>>,
    /// The part of the images that is shown.
    pub region: Region,
    /// The values that are shown as black and white.
    pub levels: [f32; 2],
    /// The top of the error maps' colour scale.
    pub largest_error: f32,
}

impl Panel<'_> {
    /// The lines above the image in a column of this `width`, each with its type size and its colour.
    fn lines(&self, width: f64) -> Vec<(String, f64, Ink)> {
        let captions = self.captions.iter().map(|caption| (caption, CAPTION, Ink::Grey));
        let wrap = |(words, size, ink): (&String, f64, Ink)| {
            text::wrapped(words, width, size).into_iter().map(move |line| (line, size, ink))
        };
        [(&self.title, TEXT, Ink::Text)].into_iter().chain(captions).flat_map(wrap).collect()
    }
}

impl SideBySide<'_> {
    /// The region of `image`, in which `colour` is given the samples of each pixel.
    fn raster(&self, image: &Image, colour: impl Fn(&[f32]) -> [u8; 3]) -> RgbImage {
        let [rows, columns] = self.region.pixels(image);
        let (samples, channels, width) = (image.flat(), image.channels(), image.width());
        let raster = RgbImage::from_fn(columns.len() as u32, rows.len() as u32, |x, y| {
            let pixel = (rows.start + y as usize) * width + columns.start + x as usize;
            Rgb(colour(&samples[pixel * channels..][..channels]))
        });
        match raster.width().max(raster.height()).div_ceil(MOST_PIXELS) {
            1 => raster,
            factor => thumbnail(&raster, raster.width().div_ceil(factor), raster.height().div_ceil(factor)),
        }
    }

    fn draw_scale(&self, drawing: &mut Drawing, [left, top]: [f64; 2], width: f64) {
        drawing.add(Drawing::text("Absolute error", [left, top + TEXT], CAPTION, Ink::Grey));
        drawing.colour_bar([left, top + 20.0], [width, 10.0]);
        drawing.add(Drawing::text("0", [left, top + 44.0], CAPTION, Ink::Grey));
        let largest = Value::rounded(self.largest_error, 2).to_string();
        drawing.add(
            Drawing::text(&largest, [left + width, top + 44.0], CAPTION, Ink::Grey).set("text-anchor", "end"),
        );
    }
}

impl Figure for SideBySide<'_> {
    fn numbers(&self) -> impl Iterator<Item = Vec<String>> {
        let rows = self.panels.iter().map(|panel| vec![panel.title.clone(), panel.captions.join(" · ")]);
        [vec!["panel".to_owned(), "scores".to_owned()]].into_iter().chain(rows)
    }

    fn drawing(&self, look: &Look) -> Drawing {
        let count = self.panels.len() as f64;
        let [rows, columns] = self.region.pixels(self.panels[0].image).map(|pixels| pixels.len() as f64);
        let width = look
            .size_in_units()
            .map_or(count * (COLUMN / look.scale() + GAP) - GAP + 2.0 * MARGIN, |[width, _]| width);
        let pitch = (width - 2.0 * MARGIN + GAP) / count;
        let column = pitch - GAP;
        let title = look.title_or(&self.title);
        let verdict = text::wrapped(&self.verdict, width - 2.0 * MARGIN, TEXT);
        let headings: Vec<_> = self.panels.iter().map(|panel| panel.lines(column)).collect();
        let height_of =
            |lines: &Vec<(String, f64, Ink)>| lines.iter().map(|(_, size, _)| LEADING * size).sum();
        let verdict_top = Drawing::title_height(title, width);
        let headings_top = verdict_top + LEADING * TEXT * verdict.len() as f64 + GAP;
        let top = headings_top + headings.iter().map(height_of).fold(0.0, f64::max) + 3.0;

        let usual_height = (column * rows / columns).clamp(50.0, 1.5 * column.max(50.0));
        let mut drawing = Drawing::of(look, [width, top + 2.0 * usual_height + GAP + MARGIN]);
        let room = ((drawing.size[1] - top - GAP - MARGIN) / 2.0).max(1.0);
        let zoom = (column / columns).min(room / rows);
        let size = [zoom * columns, zoom * rows];
        drawing.pixels_per_point = (zoom * look.scale()).recip().clamp(2.0, 4.0);
        drawing.title(title);
        for (index, line) in verdict.iter().enumerate() {
            let baseline = verdict_top + TEXT * (1.0 + LEADING * index as f64);
            drawing.add(Drawing::text(line, [MARGIN, baseline], TEXT, Ink::Text));
        }
        let maps_top = top + size[1] + GAP;
        for (index, (panel, heading)) in self.panels.iter().zip(headings).enumerate() {
            let left = MARGIN + index as f64 * pitch;
            let mut y = headings_top;
            for (line, size, ink) in heading {
                let weight = if ink == Ink::Text { 600 } else { 400 };
                drawing.add(Drawing::text(&line, [left, y + size], size, ink).set("font-weight", weight));
                y += LEADING * size;
            }
            let plain = |pixel: &[f32]| {
                std::array::from_fn(|channel| to_byte(pixel[channel.min(pixel.len() - 1)], self.levels))
            };
            drawing.image(self.raster(panel.image, plain), [left, top], size);
            if let Some(errors) = panel.errors {
                let map = self.raster(errors, |error| heat_colour(error[0] / self.largest_error));
                drawing.image(map, [left, maps_top], size);
            }
        }
        self.draw_scale(&mut drawing, [MARGIN, maps_top], size[0].max(0.6 * column));
        drawing
    }
}
