//! A canvas for lines, text and images on white. It is built as SVG, and converted from that for PNG and PDF.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::imageops::{FilterType, replace, resize};
use image::{Rgb, RgbImage};
use resvg::{tiny_skia, usvg};
use svg::node::element::{Circle, ClipPath, Group, Image, Polygon, Polyline, Rectangle, Text};
use svg::node::{Blob, Text as Letters};
use svg::{Document, Node};

use super::fonts::{FAMILIES, Fonts, runs};
use super::{Ink, Look, heat_colour, pdf, text};
use crate::files::figure_mark::MARK;
use crate::files::image::write_bytes_as_png;

/// The size of labels, in the units of a drawing. A figure gets another type size by scaling the whole drawing.
pub const TEXT: f64 = 13.0;
pub const MARGIN: f64 = 14.0;
const TITLE: f64 = 16.0;
/// The distance between lines of text, as a multiple of its size.
pub const LEADING: f64 = 1.35;

pub type Point = [f64; 2];

/// A shape's colour, as SVG spells it.
pub fn paint(ink: Ink) -> String {
    let [red, green, blue] = ink.rgb(false);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// An image with the top left corner and the size of its place in a drawing.
pub struct Placed {
    pub image: RgbImage,
    pub corner: Point,
    pub size: Point,
}

pub struct Drawing {
    document: Document,
    /// The images, which lie over the shapes. They are kept apart from the SVG, so that they are encoded only for a
    /// file that needs it.
    images: Vec<Placed>,
    /// The width and the height, in units.
    pub size: Point,
    /// The points that one unit covers.
    scale: f64,
    /// The number of PNG pixels for each point. Three makes a plot sharp in print.
    pub pixels_per_point: f64,
}

impl Drawing {
    pub fn new(size: [usize; 2]) -> Self {
        Self::scaled(size.map(|side| side as f64), 1.0)
    }

    /// A drawing with the size and the type size that `look` asks for. Unless it gives a size, the drawing has the `usual` one, in units.
    pub fn of(look: &Look, usual: Point) -> Self {
        Self::scaled(look.size_in_units().unwrap_or(usual), look.scale())
    }

    fn scaled(size @ [width, height]: Point, scale: f64) -> Self {
        let document = Document::new()
            .set("width", (scale * width) as f32)
            .set("height", (scale * height) as f32)
            .set("viewBox", (0, 0, width as f32, height as f32))
            .set("font-family", FAMILIES);
        let mut drawing = Self { document, images: Vec::new(), size, scale, pixels_per_point: 3.0 };
        drawing.rectangle([0.0; 2], size, "white");
        drawing
    }

    /// The height that [`title`](Self::title) takes in a drawing of this `width`, with the margin above it.
    pub fn title_height(title: &str, width: f64) -> f64 {
        MARGIN / 2.0 + LEADING * TITLE * text::wrapped(title, width - 2.0 * MARGIN, TITLE).len() as f64
    }

    /// Writes the title at the top, on as many lines as it needs, and returns the y below it.
    pub fn title(&mut self, title: &str) -> f64 {
        for (index, line) in text::wrapped(title, self.size[0] - 2.0 * MARGIN, TITLE).iter().enumerate() {
            let baseline = MARGIN / 2.0 + TITLE * (1.0 + LEADING * index as f64);
            self.add(Self::text(line, [MARGIN, baseline], TITLE, Ink::Text).set("font-weight", 600));
        }
        Self::title_height(title, self.size[0])
    }

    /// Adds `shapes`, cut off at the edges of a rectangle. A drawing may have only one such rectangle.
    pub fn add_clipped(&mut self, shapes: Group, [x, y]: Point, [width, height]: Point) {
        let frame = Rectangle::new().set("x", x).set("y", y).set("width", width).set("height", height);
        self.add(ClipPath::new().set("id", "frame").add(frame));
        self.add(shapes.set("clip-path", "url(#frame)"));
    }

    pub fn image(&mut self, image: RgbImage, corner: Point, size: Point) {
        self.images.push(Placed { image, corner, size });
    }

    /// Draws a curve whose `points` lie in the unit square, on a shaded square with this `side`.
    pub fn waveform(&mut self, points: impl Iterator<Item = [f32; 2]>, corner: Point, side: f64) {
        self.rectangle(corner, [side; 2], "#f1f3f7");
        let points = points
            .map(|point| [0, 1].map(|axis| corner[axis] + side * (0.05 + 0.9 * f64::from(point[axis]))));
        self.add(Self::line(points, Ink::Blue, (side / 60.0).clamp(1.0, 3.0)));
    }

    /// Draws the scale of [`heat_colour`], rising from left to right.
    pub fn colour_bar(&mut self, corner: Point, size: Point) {
        self.image(RgbImage::from_fn(256, 1, |x, _| Rgb(heat_colour(x as f32 / 255.0))), corner, size);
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

    pub fn dot([x, y]: Point, radius: f64, ink: Ink) -> Circle {
        Circle::new().set("cx", x as f32).set("cy", y as f32).set("r", radius).set("fill", paint(ink))
    }

    pub fn area(points: impl IntoIterator<Item = Point>, ink: Ink) -> Polygon {
        Polygon::new().set("points", listed(points)).set("fill", paint(ink)).set("fill-opacity", 0.16)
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

    /// The shapes as paths, with the text turned into outlines.
    fn tree(&self) -> usvg::Tree {
        let resolvers = usvg::Resolvers { font: &Fonts, ..Default::default() };
        usvg::Tree::from_str(&self.document.to_string(), &usvg::Options::default(), &resolvers)
            .expect("valid SVG")
    }

    pub fn render(&self, pixels_per_point: f64) -> RgbImage {
        let in_pixels =
            |units: Point| units.map(|part| (part * self.scale * pixels_per_point).round() as u32);
        let [width, height] = in_pixels(self.size);
        let mut pixmap = tiny_skia::Pixmap::new(width, height).expect("a drawing has an area");
        pixmap.fill(tiny_skia::Color::WHITE);
        let zoom = tiny_skia::Transform::from_scale(pixels_per_point as f32, pixels_per_point as f32);
        resvg::render(&self.tree(), zoom, &mut pixmap.as_mut());
        let pixels = pixmap.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
        let mut page = RgbImage::from_vec(width, height, pixels.collect()).expect("a colour for each pixel");
        for Placed { image, corner, size } in &self.images {
            let ([left, top], [width, height]) = (in_pixels(*corner), in_pixels(*size));
            // An enlarged image keeps its square pixels, since smoothing would hide what a coder did to them.
            let filter = if width >= image.width() { FilterType::Nearest } else { FilterType::Triangle };
            replace(&mut page, &resize(image, width.max(1), height.max(1), filter), left.into(), top.into());
        }
        page
    }

    pub fn write_svg(mut self, mut out: impl Write) -> io::Result<()> {
        for Placed { image, corner: [x, y], size: [width, height] } in self.images {
            let mut png = Vec::new();
            write_marked_png(&mut png, &image)?;
            let placed = Image::new().set("x", x).set("y", y).set("width", width).set("height", height);
            self.document.append(
                placed
                    .set("preserveAspectRatio", "none")
                    .set("style", "image-rendering:pixelated")
                    .set("href", format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))),
            );
        }
        out.write_all(self.document.to_string().as_bytes())
    }

    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        write_marked_png(out, &self.render(self.pixels_per_point))
    }

    pub fn pdf(&self) -> Vec<u8> {
        pdf::page(&self.tree(), &self.images, self.scale as f32)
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
