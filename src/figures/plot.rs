//! A plot of curves on labelled axes, which can be written as SVG, PNG or CSV.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use super::drawing::{Drawing, Point};
use super::{Axis, FigureFormat, Ink, Ticks};
use crate::Result;
use crate::files::{atomic, write_csv_to};

const SIZE: [usize; 2] = [640, 400];
const TEXT: f64 = 13.0;
/// The approximate width of a letter, so that text can be laid out without measuring it in the font.
const LETTER: f64 = 7.0;
/// Characters from this code point on, which include Chinese, Japanese and Korean, are taken to be twice as
/// wide.
const FIRST_WIDE: char = '\u{2e80}';

/// How a curve's points are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// A solid line joins the points.
    Line,
    /// A dashed line joins the points.
    Dashed,
    /// Each point is a dot, and nothing joins them.
    Dots,
    /// Each point is a bar that rises from zero.
    Bars,
}

/// A series of points with one name and one colour.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// The name in the legend. A curve with an empty name is left out of the legend.
    pub name: String,
    /// The colour of the curve and of its band.
    pub ink: Ink,
    /// Whether the points are drawn as a line, as dots or as bars.
    pub style: Style,
    /// The x and y of each point. A y that is NaN leaves a gap in the line.
    pub points: Vec<[f64; 2]>,
    /// A shaded band behind the curve, as an x, a lower y and an upper y for each point. It may be empty.
    pub band: Vec<[f64; 3]>,
}

impl Curve {
    /// A solid line through `points`.
    pub fn new(name: impl Into<String>, ink: Ink, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self {
            name: name.into(),
            ink,
            style: Style::Line,
            points: points.into_iter().collect(),
            band: Vec::new(),
        }
    }

    /// Returns this curve with another style.
    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// The points to draw in a plot that is `columns` pixels wide. If there are far more points than pixels,
    /// only the lowest and the highest in each column are kept, so that drawing is fast and no peak is lost.
    pub fn outline(&self, columns: usize) -> Cow<'_, [[f64; 2]]> {
        if self.points.len() <= 4 * columns.max(300) || self.style == Style::Dots {
            return Cow::Borrowed(&self.points);
        }
        let ends = |some: &[[f64; 2]]| {
            [f64::min, f64::max].map(|end| [some[0][0], some.iter().map(|[_, y]| *y).fold(f64::NAN, end)])
        };
        self.points.chunks(self.points.len().div_ceil(columns.max(1))).flat_map(ends).collect()
    }
}

/// Everything that a plot shows, independent of how it is drawn.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plot {
    /// The title above the plot.
    pub title: String,
    /// The x axis and then the y axis.
    pub axes: [Axis; 2],
    /// The curves. The first is drawn on top of the others.
    pub curves: Vec<Curve>,
    /// Vertical lines that mark events such as a change of settings, each as an x and a label.
    pub marks: Vec<(f64, String)>,
}

impl Plot {
    /// The extensions of the formats that a plot can be written in.
    pub const EXTENSIONS: &[&str] = &["svg", "png", "csv"];

    /// A plot of these `curves`, with no vertical marks.
    pub fn new(title: impl Into<String>, axes: [Axis; 2], curves: impl IntoIterator<Item = Curve>) -> Self {
        Self { title: title.into(), axes, curves: curves.into_iter().collect(), marks: Vec::new() }
    }

    /// Fits both axes to the curves, each with about the `wanted` number of ticks.
    pub fn ticks(&self, wanted: [f64; 2]) -> [Ticks; 2] {
        let points = self.curves.iter().flat_map(|curve| {
            let band = curve.band.iter().flat_map(|&[x, low, high]| [[x, low], [x, high]]);
            curve.points.iter().copied().chain(band)
        });
        [0, 1].map(|axis| self.axes[axis].fit(points.clone().map(|point| point[axis]), wanted[axis]))
    }

    /// Adds a curve from another run's plot as a dashed line with this `name`. An x axis of whole numbers is
    /// widened to hold it.
    pub fn overlay(&mut self, curve: &Curve, name: &str, ink: Ink) {
        if let (Some([first, last]), [[start, _], .., [end, _]]) =
            (&mut self.axes[0].counts, &curve.points[..])
        {
            (*first, *last) = ((*first).min(*start as usize), (*last).max(*end as usize));
        }
        self.curves.push(Curve::new(name, ink, curve.points.clone()).styled(Style::Dashed));
    }

    /// The position of a point on the scales of the two axes. See [`Scale::place`](super::Scale::place).
    pub fn place(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.axes[axis].scale.place(point[axis]))
    }

    /// Writes it to a file, as SVG, PNG or CSV according to the extension of `path`.
    pub fn write(&self, path: &Path) -> Result<()> {
        atomic::write(path, |out| self.write_to(out, FigureFormat::of(path)))
    }

    /// Writes it to `out` in this `format`.
    pub fn write_to(&self, out: impl Write, format: FigureFormat) -> io::Result<()> {
        match format {
            FigureFormat::Svg => self.drawing().write_svg(out),
            FigureFormat::Png => self.drawing().write_png(out),
            FigureFormat::Csv => self.write_numbers(out),
        }
    }

    /// Writes a CSV row for each point.
    fn write_numbers(&self, out: impl Write) -> io::Result<()> {
        let width = if self.curves.iter().any(|curve| !curve.band.is_empty()) { 5 } else { 3 };
        let header =
            ["curve", &self.axes[0].name, &self.axes[1].name, "low", "high"].map(str::to_owned).to_vec();
        let rows = self.curves.iter().flat_map(|curve| {
            let band = |x: f64| {
                curve
                    .band
                    .iter()
                    .find(|[at, ..]| *at == x)
                    .map_or(Default::default(), |&[_, low, high]| [low, high].map(|end| end.to_string()))
            };
            let points = curve.points.iter().filter(|[_, y]| !y.is_nan());
            points.map(move |&[x, y]| {
                [&[curve.name.clone(), self.axes[0].label_for(x), y.to_string()][..], &band(x)].concat()
            })
        });
        write_csv_to(out, [header].into_iter().chain(rows).map(|row| row[..width].to_vec()))
    }

    fn drawing(&self) -> Drawing {
        let mut drawing = Drawing::new(SIZE);
        let [width, height] = SIZE.map(|side| side as f64);
        let [across, up] = self.ticks([7.0, 6.0]);
        let left = 44.0 + LETTER * up.marks.iter().map(|(_, label)| label.len()).max().unwrap_or(0) as f64;
        let right = width - 24.0;
        let bottom = height - 52.0;
        drawing.add(Drawing::text(&self.title, [left, 26.0], 16.0, Ink::Text).set("font-weight", 600));
        let top = self.legend(&mut drawing, [left, right]) + 16.0;
        let along = |Ticks { ends: [low, high], .. }: &Ticks, place: f64, from: f64, to: f64| {
            from + (to - from) * ((place - low) / (high - low)).clamp(-0.02, 1.02)
        };
        let x = |place| along(&across, place, left, right);
        let y = |place| along(&up, place, bottom, top);
        for (place, label) in &up.marks {
            drawing.add(Drawing::line([[left, y(*place)], [right, y(*place)]], Ink::Faint, 0.4));
            drawing.add(
                Drawing::text(label, [left - 8.0, y(*place) + 4.5], TEXT, Ink::Grey)
                    .set("text-anchor", "end"),
            );
        }
        for (place, label) in &across.marks {
            drawing.add(Drawing::line([[x(*place), bottom], [x(*place), bottom + 4.0]], Ink::Grey, 1.0));
            drawing.add(
                Drawing::text(label, [x(*place), bottom + 19.0], TEXT, Ink::Grey)
                    .set("text-anchor", "middle"),
            );
        }
        drawing.add(Drawing::line([[left, top], [left, bottom], [right, bottom]], Ink::Grey, 1.0));
        let name = |axis: &Axis, at: Point| {
            Drawing::text(&axis.name, at, TEXT, Ink::Text).set("text-anchor", "middle")
        };
        drawing.add(name(&self.axes[0], [(left + right) / 2.0, height - 12.0]));
        drawing.add(name(&self.axes[1], [-(top + bottom) / 2.0, 22.0]).set("transform", "rotate(-90)"));

        for curve in self.curves.iter().rev() {
            let on_page = |point: [f64; 2]| {
                Some(self.place(point)).filter(|[_, y]| y.is_finite()).map(|[across, up]| [x(across), y(up)])
            };
            draw_curve(&mut drawing, curve, on_page, y(0.0), (x(1.0) - x(0.0)).abs());
        }
        for (index, (at, label)) in self.marks.iter().enumerate() {
            let at = x(self.axes[0].scale.place(*at));
            let line = top + 12.0 + 14.0 * (index % 4) as f64;
            drawing.add(Drawing::line([[at, top], [at, bottom]], Ink::Grey, 0.8).set("stroke-dasharray", 3));
            let (shift, anchor) = if at < right - 120.0 { (5.0, "start") } else { (-5.0, "end") };
            drawing.add(Drawing::text(label, [at + shift, line], 11.0, Ink::Text).set("text-anchor", anchor));
        }
        drawing
    }

    /// Draws the legend, and returns the y of its last baseline. A plot with only one named curve gets no
    /// legend.
    fn legend(&self, drawing: &mut Drawing, [left, right]: [f64; 2]) -> f64 {
        let named: Vec<_> = self.curves.iter().filter(|curve| !curve.name.is_empty()).take(16).collect();
        let (mut x, mut y) = (right, 30.0);
        for curve in named.iter().filter(|_| named.len() > 1) {
            let width = 38.0
                + LETTER
                    * curve
                        .name
                        .chars()
                        .map(|letter| if letter < FIRST_WIDE { 1.0 } else { 2.0 })
                        .sum::<f64>();
            if x + width > right {
                (x, y) = (left, y + 19.0);
            }
            let sample = Drawing::line([[x, y - 4.5], [x + 18.0, y - 4.5]], curve.ink, 2.5);
            drawing.add(
                sample.set("stroke-dasharray", if curve.style == Style::Dashed { "7 4" } else { "none" }),
            );
            drawing.add(Drawing::text(&curve.name, [x + 24.0, y], TEXT, Ink::Text));
            x += width;
        }
        y
    }
}

/// Draws one curve. `on_page` maps a point to the drawing's coordinates. For bars, `zero` is the y of their
/// base and `unit` is the width of one step along x.
fn draw_curve(
    drawing: &mut Drawing,
    curve: &Curve,
    on_page: impl Fn([f64; 2]) -> Option<Point>,
    zero: f64,
    unit: f64,
) {
    if !curve.band.is_empty() {
        let (lows, highs) = (
            curve.band.iter().map(|&[x, low, _]| [x, low]),
            curve.band.iter().map(|&[x, _, high]| [x, high]),
        );
        drawing.area(lows.chain(highs.rev()).filter_map(&on_page), curve.ink);
    }
    let points: Vec<_> = curve.outline(2 * SIZE[0]).iter().map(|&point| on_page(point)).collect();
    for part in points.split(Option::is_none) {
        let points = part.iter().flatten().copied();
        let line = |width| Drawing::line(part.iter().flatten().copied(), curve.ink, width);
        let width = if curve.points.len() > 2000 { 0.7 } else { 1.8 };
        match curve.style {
            Style::Line => drawing.add(line(width)),
            Style::Dashed => drawing.add(line(width).set("stroke-dasharray", "7 4")),
            Style::Dots => {}
            Style::Bars => points.clone().for_each(|[x, y]| {
                drawing.add(Drawing::line([[x, zero], [x, y]], curve.ink, (0.7 * unit).clamp(0.5, 24.0)))
            }),
        }
        if curve.style == Style::Dots || (curve.style != Style::Bars && part.len() < 12) {
            points.for_each(|point| drawing.dot(point, 2.8, curve.ink));
        }
    }
}
