//! A plot of curves on labelled axes.

use std::borrow::Cow;

use super::{Axis, Ink, Ticks};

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
    /// Whether the window hides it until its name in the legend is clicked.
    pub is_hidden: bool,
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
            is_hidden: false,
        }
    }

    /// Returns this curve with another style.
    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Whether an unbroken part of the curve with this many `points` gets a dot on each. A short line does, since one
    /// through a single point would be invisible.
    pub fn has_dots(&self, points: usize) -> bool {
        match self.style {
            Style::Dots => true,
            Style::Line => points < 12,
            Style::Dashed => points == 1,
            Style::Bars => false,
        }
    }

    /// The points to draw on the x axis `across`, which is `columns` pixels wide. If there are far more points than
    /// pixels, only the lowest and the highest in each column are kept, so that drawing is fast and no peak is lost.
    pub fn outline(&self, across: &Axis, columns: usize) -> Cow<'_, [[f64; 2]]> {
        let is_few = |points: &[[f64; 2]]| points.len() <= 4 * columns.max(300);
        if is_few(&self.points) || self.style == Style::Dots {
            return Cow::Borrowed(&self.points);
        }
        let first = self.points.iter().position(|[x, _]| across.shows(*x)).unwrap_or(0);
        let last = self.points.iter().rposition(|[x, _]| across.shows(*x)).unwrap_or(self.points.len());
        let points = &self.points[first.saturating_sub(1)..self.points.len().min(last + 2)];
        if is_few(points) {
            return Cow::Borrowed(points);
        }
        let ends = |some: &[[f64; 2]]| {
            [f64::min, f64::max].map(|end| [some[0][0], some.iter().map(|[_, y]| *y).fold(f64::NAN, end)])
        };
        points.chunks(points.len().div_ceil(columns.max(1))).flat_map(ends).collect()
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
    pub const EXTENSIONS: &[&str] = &["svg", "pdf", "png", "csv"];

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
        let points = points.filter(|[x, _]| self.axes[0].shows(*x));
        [0, 1].map(|axis| self.axes[axis].fit(points.clone().map(|point| point[axis]), wanted[axis]))
    }

    /// The curves that a legend lists. It is empty if only one has a name, since the title then says enough.
    pub fn legend(&self) -> Vec<&Curve> {
        let named = self.curves.iter().filter(|curve| !curve.name.is_empty() && !curve.points.is_empty());
        Some(named.collect::<Vec<_>>()).filter(|named| named.len() > 1).unwrap_or_default()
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
}
