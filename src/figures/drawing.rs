//! A canvas for lines and text on white. It is built as SVG, and rendered from that for PNG.

use std::io::{self, Write};

use image::RgbImage;
use resvg::{tiny_skia, usvg};
use svg::node::element::{Circle, Polygon, Polyline, Rectangle, Text};
use svg::node::{Blob, Text as Letters};
use svg::{Document, Node};

use super::Ink;
use super::fonts::{FAMILIES, Fonts, runs};
use crate::files::figure_mark::MARK;
use crate::files::image::write_bytes_as_png;

/// The number of PNG pixels for each SVG unit. Three makes a plot sharp in print.
const PRINT_SCALE: f32 = 3.0;

pub type Point = [f64; 2];

/// A shape's colour, as SVG spells it.
pub fn paint(ink: Ink) -> String {
    let [red, green, blue] = ink.rgb(false);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub struct Drawing {
    document: Document,
    size: [usize; 2],
}

impl Drawing {
    pub fn new(size @ [width, height]: [usize; 2]) -> Self {
        let document =
            Document::new().set("width", width).set("height", height).set("viewBox", (0, 0, width, height));
        let mut drawing = Self { document: document.set("font-family", FAMILIES), size };
        drawing.rectangle([0.0; 2], [width as f64, height as f64], "white");
        drawing
    }

    pub fn add(&mut self, shape: impl Node) {
        self.document.append(shape);
    }

    pub fn rectangle(&mut self, [x, y]: Point, [width, height]: Point, fill: &str) {
        self.add(
            Rectangle::new()
                .set("x", x)
                .set("y", y)
                .set("width", width)
                .set("height", height)
                .set("fill", fill),
        );
    }

    pub fn dot(&mut self, [x, y]: Point, radius: f64, ink: Ink) {
        self.add(
            Circle::new().set("cx", x as f32).set("cy", y as f32).set("r", radius).set("fill", paint(ink)),
        );
    }

    pub fn area(&mut self, points: impl IntoIterator<Item = Point>, ink: Ink) {
        self.add(
            Polygon::new().set("points", listed(points)).set("fill", paint(ink)).set("fill-opacity", 0.16),
        );
    }

    /// Makes a line through `points`. The caller may set further attributes, and then passes it to
    /// [`add`](Self::add).
    pub fn line(points: impl IntoIterator<Item = Point>, ink: Ink, width: f64) -> Polyline {
        let line =
            Polyline::new().set("points", listed(points)).set("fill", "none").set("stroke-linejoin", "round");
        line.set("stroke", paint(ink)).set("stroke-width", width)
    }

    /// Makes a text whose baseline begins at the given point. The caller may set further attributes, and then
    /// passes it to [`add`](Self::add).
    pub fn text(text: &str, [x, y]: Point, size: f64, ink: Ink) -> Text {
        // XML cannot hold control characters or these two code points.
        let text = text
            .replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ");
        // The runs are joined into one piece of markup, because the svg crate would put line breaks between
        // separate nodes.
        let markup = runs(&text).into_iter().map(|(run, families)| match families {
            Some(families) => format!(r#"<tspan font-family="{families}">{run}</tspan>"#),
            None => Letters::new(run).to_string(),
        });
        Text::new("")
            .add(Blob::new(markup.collect::<String>()))
            .set("x", x as f32)
            .set("y", y as f32)
            .set("font-size", size)
            .set("fill", paint(ink))
    }

    pub fn render(&self, scale: f32) -> RgbImage {
        let resolvers = usvg::Resolvers { font: &Fonts, ..Default::default() };
        let tree = usvg::Tree::from_str(&self.document.to_string(), &usvg::Options::default(), &resolvers);
        let [width, height] = self.size.map(|side| (side as f32 * scale) as u32);
        let mut pixmap = tiny_skia::Pixmap::new(width, height).expect("a drawing has an area");
        resvg::render(
            &tree.expect("valid SVG"),
            tiny_skia::Transform::from_scale(scale, scale),
            &mut pixmap.as_mut(),
        );
        let pixels = pixmap.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
        RgbImage::from_vec(width, height, pixels.collect()).expect("a colour for each pixel")
    }

    pub fn write_svg(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(self.document.to_string().as_bytes())
    }

    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        write_marked_png(out, &self.render(PRINT_SCALE))
    }
}

fn listed(points: impl IntoIterator<Item = Point>) -> String {
    points.into_iter().map(|[x, y]| format!("{x:.2},{y:.2} ")).collect()
}

/// Fills a rectangle of `image`. `colour` is given the x and y of each pixel, measured from the rectangle's
/// corner.
pub fn fill(
    image: &mut RgbImage,
    [left, top]: [usize; 2],
    [width, height]: [usize; 2],
    colour: impl Fn(usize, usize) -> [u8; 3],
) {
    for (y, row) in image.rows_mut().skip(top).take(height).enumerate() {
        row.skip(left).take(width).enumerate().for_each(|(x, pixel)| pixel.0 = colour(x, y));
    }
}

/// Writes a PNG with the mark that keeps it from being read as training data.
pub(super) fn write_marked_png(out: impl Write, image: &RgbImage) -> io::Result<()> {
    write_bytes_as_png(out, image, [image.width(), image.height()], 3, Some(MARK), None)
}
