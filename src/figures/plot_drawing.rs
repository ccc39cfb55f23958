//! Laying out a [`Plot`] for a file.

use svg::Node;
use svg::node::element::Group;

use super::drawing::{Drawing, LEADING, MARGIN, Point, TEXT};
use super::{Axis, Curve, Figure, Ink, Look, Plot, Scale, Style, Ticks, place_mark_labels, text};

const SIZE: Point = [640.0, 400.0];
const MARK_TEXT: f64 = 11.0;
/// How far curves may reach beyond the frame before they are cut off, so that a dot on its edge stays whole.
const OVERHANG: f64 = 4.0;
/// A point is drawn no further outside the frame than this many times its size, since renderers mishandle huge
/// coordinates.
const FARTHEST: f64 = 1000.0;

impl Figure for Plot {
    fn numbers(&self) -> impl Iterator<Item = Vec<String>> {
        let width = if self.curves.iter().any(|curve| !curve.band.is_empty()) { 5 } else { 3 };
        let header =
            ["curve", &self.axes[0].name, &self.axes[1].name, "low", "high"].map(str::to_owned).to_vec();
        let rows = self.curves.iter().flat_map(move |curve| {
            let band = |x: f64| {
                curve
                    .band
                    .iter()
                    .find(|[at, ..]| *at == x)
                    .map_or(Default::default(), |&[_, low, high]| [low, high].map(|end| end.to_string()))
            };
            let points = curve.points.iter().filter(|[x, y]| !y.is_nan() && self.axes[0].shows(*x));
            points.map(move |&[x, y]| {
                [&[curve.name.clone(), self.axes[0].label_for(x), y.to_string()][..], &band(x)].concat()
            })
        });
        [header].into_iter().chain(rows).map(move |row| row[..width].to_vec())
    }

    fn drawing(&self, look: &Look) -> Drawing {
        let mut drawing = Drawing::of(look, SIZE.map(|side| side / look.scale()));
        let [width, height] = drawing.size;
        let [across, up] = self.ticks([width / 90.0, height / 66.0]);
        let left = 42.0 + up.marks.iter().map(|(_, label)| text::width(label, TEXT)).fold(0.0, f64::max);
        let right = width - 24.0;
        let bottom = height - 50.0;
        let along = |Ticks { ends: [low, high], .. }: &Ticks, place: f64, from: f64, to: f64| {
            from + (to - from) * ((place - low) / (high - low)).clamp(-FARTHEST, FARTHEST)
        };
        let x = |place| along(&across, place, left, right);
        let below_title = drawing.title(look.title_or(&self.title));
        let below_legend = self.draw_legend(&mut drawing, below_title);
        let top = self.draw_marks(&mut drawing, x, [[left, below_legend + 4.0], [right, bottom]]) + 6.0;
        let y = |place| along(&up, place, bottom, top);

        for (place, label) in &up.marks {
            drawing.add(Drawing::line([[left, y(*place)], [right, y(*place)]], Ink::Faint, 0.4));
            drawing.add(
                Drawing::text(label, [left - 8.0, y(*place) + 4.5], TEXT, Ink::Grey)
                    .set("text-anchor", "end"),
            );
        }
        let mut free_from = f64::MIN;
        for (place, label) in &across.marks {
            drawing.add(Drawing::line([[x(*place), bottom], [x(*place), bottom + 4.0]], Ink::Grey, 1.0));
            let half = text::width(label, TEXT) / 2.0 + 2.0;
            if x(*place) - half >= free_from {
                let centred = Drawing::text(label, [x(*place), bottom + 19.0], TEXT, Ink::Grey);
                drawing.add(centred.set("text-anchor", "middle"));
                free_from = x(*place) + half;
            }
        }
        drawing.add(Drawing::line([[left, top], [left, bottom], [right, bottom]], Ink::Grey, 1.0));
        let name = |axis: &Axis, at: Point| {
            Drawing::text(&axis.name, at, TEXT, Ink::Text).set("text-anchor", "middle")
        };
        drawing.add(name(&self.axes[0], [(left + right) / 2.0, height - 12.0]));
        drawing.add(name(&self.axes[1], [-(top + bottom) / 2.0, 22.0]).set("transform", "rotate(-90)"));

        let mut curves = Group::new();
        let on_page = |point: [f64; 2]| {
            let place = Some(self.place(point)).filter(|place| place.iter().all(|part| part.is_finite()));
            place.map(|[across, up]| [x(across), y(up)])
        };
        let base = if self.axes[1].scale == Scale::Logarithmic { bottom } else { y(0.0) };
        let unit = if self.axes[0].scale == Scale::Logarithmic { 0.0 } else { (x(1.0) - x(0.0)).abs() };
        for curve in self.curves.iter().rev() {
            self.draw_curve(&mut curves, curve, on_page, [unit, base]);
        }
        let size = [right - left, bottom - top].map(|side| side.max(0.0) + 2.0 * OVERHANG);
        drawing.add_clipped(curves, [left - OVERHANG, top - OVERHANG], size);
        drawing
    }
}

impl Plot {
    /// Draws the legend on as many lines as it needs below `top`, and returns the y below it.
    fn draw_legend(&self, drawing: &mut Drawing, top: f64) -> f64 {
        let (mut x, mut y) = (f64::MAX, top);
        for curve in self.legend() {
            let width = 38.0 + text::width(&curve.name, TEXT);
            if x + width > drawing.size[0] {
                (x, y) = (MARGIN, y + LEADING * TEXT);
            }
            let sample = Drawing::line([[x, y - 6.5], [x + 18.0, y - 6.5]], curve.ink, 2.5);
            match curve.style {
                Style::Line | Style::Bars => drawing.add(sample),
                Style::Dashed => drawing.add(sample.set("stroke-dasharray", "7 4")),
                Style::Dots => drawing.add(Drawing::dot([x + 12.0, y - 6.5], 3.2, curve.ink)),
            }
            drawing.add(Drawing::text(&curve.name, [x + 24.0, y - 2.0], TEXT, Ink::Text));
            x += width;
        }
        y
    }

    /// Draws the vertical marks within a frame, with their labels in rows at its top. Returns the y below the labels.
    fn draw_marks(
        &self,
        drawing: &mut Drawing,
        x: impl Fn(f64) -> f64,
        [[left, top], [right, bottom]]: [Point; 2],
    ) -> f64 {
        let on_page = self.marks.iter().map(|(at, label)| (x(self.axes[0].scale.place(*at)), label));
        let marks: Vec<_> = on_page.filter(|(x, _)| (left - 1.0..=right + 1.0).contains(x)).collect();
        let widths: Vec<_> = marks.iter().map(|(x, label)| [*x, text::width(label, MARK_TEXT)]).collect();
        let line = LEADING * MARK_TEXT;
        let places =
            place_mark_labels(&widths, [MARGIN, right], ((bottom - top) / 4.0 / line).max(1.0) as usize);
        let below = top + line * places.iter().flatten().map(|(_, row)| row + 1).max().unwrap_or(0) as f64;
        for ((x, label), place) in marks.into_iter().zip(places) {
            drawing.add(Drawing::line([[x, below], [x, bottom]], Ink::Grey, 0.8).set("stroke-dasharray", 3));
            if let Some((start, row)) = place {
                drawing.add(Drawing::text(
                    label,
                    [start, below - 2.0 - line * row as f64],
                    MARK_TEXT,
                    Ink::Text,
                ));
            }
        }
        below
    }

    /// Adds one curve to `shapes`. `on_page` maps a point to the drawing's coordinates. For bars, `unit` is the width
    /// of one step along x, and `base` is the y that they rise from.
    fn draw_curve(
        &self,
        shapes: &mut Group,
        curve: &Curve,
        on_page: impl Fn([f64; 2]) -> Option<Point>,
        [unit, base]: [f64; 2],
    ) {
        if !curve.band.is_empty() {
            let (lows, highs) = (
                curve.band.iter().map(|&[x, low, _]| [x, low]),
                curve.band.iter().map(|&[x, _, high]| [x, high]),
            );
            shapes.append(Drawing::area(lows.chain(highs.rev()).filter_map(&on_page), curve.ink));
        }
        let outline = curve.outline(&self.axes[0], 2 * SIZE[0] as usize);
        let points: Vec<_> = outline.iter().map(|&point| on_page(point)).collect();
        for part in points.split(Option::is_none) {
            let points = part.iter().flatten().copied();
            let line =
                || Drawing::line(points.clone(), curve.ink, if outline.len() > 2000 { 0.7 } else { 1.8 });
            match curve.style {
                Style::Line => shapes.append(line()),
                Style::Dashed => shapes.append(line().set("stroke-dasharray", "7 4")),
                Style::Dots => {}
                Style::Bars => points.clone().for_each(|[x, y]| {
                    shapes.append(Drawing::line(
                        [[x, base], [x, y]],
                        curve.ink,
                        (0.7 * unit).clamp(0.5, 24.0),
                    ))
                }),
            }
            if curve.has_dots(part.len()) {
                points.for_each(|point| shapes.append(Drawing::dot(point, 2.8, curve.ink)));
            }
        }
    }
}
