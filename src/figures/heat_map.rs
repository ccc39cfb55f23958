//! A heat map: a grid of values shown as colours, with labelled rows and columns.

use super::drawing::{Drawing, MARGIN, Point, TEXT};
use super::{Figure, Ink, Look, heat_colour, text};
use crate::numbers;

const SIZE: Point = [640.0, 480.0];
/// The colour scale ends at most this many times as far above the lowest value as the median is, so that a few very
/// large values do not make all the rest look alike.
const REACH: f64 = 3.0;

/// The contents of one cell of a [`HeatMap`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HeatCell {
    /// The value, or a word that says why there is none.
    pub value: std::result::Result<f64, &'static str>,
    /// A number by which the caller can tell what the cell stands for, such as the index of a run.
    pub tag: usize,
}

/// A filled cell of a [`HeatMap`] with its colour and text, ready to draw.
#[derive(Debug, Clone)]
pub struct Painted {
    /// The cell's column and row. Row 0 is at the bottom.
    pub place: [usize; 2],
    /// The cell's contents.
    pub cell: HeatCell,
    /// The background colour as red, green and blue.
    pub colour: [u8; 3],
    /// The value as a short text.
    pub text: String,
    /// Whether the background is so dark that the text must be white.
    pub is_dark: bool,
}

/// The colour scale of a [`HeatMap`], which is linear.
#[derive(Debug, Clone)]
pub struct ColourBar {
    ends: [f64; 2],
    /// The labels of the dark end and of the bright end.
    pub labels: [String; 2],
    /// How far along the bar the map's reference lies, from 0 to 1, and its label.
    pub reference: Option<(f32, String)>,
}

impl ColourBar {
    fn share(&self, value: f64) -> f32 {
        let [low, high] = self.ends;
        ((value - low) / (high - low).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0) as f32
    }
}

/// A grid of values in which a larger one is drawn brighter, as in every other map.
#[derive(Debug, Clone, PartialEq)]
pub struct HeatMap {
    /// The title, which says what the values are.
    pub title: String,
    /// The horizontal and then the vertical axis, each as a name and a label for every column or row.
    pub axes: [(String, Vec<String>); 2],
    /// A value to compare the cells with, and its name. It is marked on the colour bar.
    pub reference: Option<(String, f64)>,
    cells: Vec<Option<HeatCell>>,
}

impl HeatMap {
    /// A heat map whose cells are all empty.
    pub fn new(title: &str, axes: [(String, Vec<String>); 2]) -> Self {
        let cells = vec![None; axes[0].1.len() * axes[1].1.len()];
        Self { title: title.to_owned(), axes, reference: None, cells }
    }

    /// Fills the cell at this column and row, unless it already holds a value that is as low or lower.
    pub fn keep_least(&mut self, [column, row]: [usize; 2], cell: HeatCell) {
        let place = &mut self.cells[row * self.axes[0].1.len() + column];
        let value = |cell: &HeatCell| cell.value.unwrap_or(f64::INFINITY);
        if place.as_ref().is_none_or(|old| value(&cell) < value(old)) {
            *place = Some(cell);
        }
    }

    /// The scale of the colours, or `None` if no cell has a value.
    pub fn colour_bar(&self) -> Option<ColourBar> {
        let mut values = Vec::from_iter(self.cells.iter().flatten().flat_map(|cell| cell.value));
        values.sort_by(f64::total_cmp);
        let (lowest, highest) = (*values.first()?, *values.last()?);
        let reach = lowest + REACH * (values[values.len() / 2] - lowest);
        let reference = self.reference.as_ref().map_or(lowest, |(_, value)| *value);
        let top = if reach > lowest { highest.min(reach) } else { highest };
        let ends @ [low, high] = [lowest.min(reference), top.max(reference)];
        let labels = [
            numbers::figure(low),
            format!("{}{}", if high < highest { "≥ " } else { "" }, numbers::figure(high)),
        ];
        let bar = ColourBar { ends, labels, reference: None };
        let marked = |(name, value): &(String, f64)| {
            (bar.share(*value), format!("{name} {}", numbers::figure(*value)))
        };
        Some(ColourBar { reference: self.reference.as_ref().map(marked), ..bar })
    }

    /// The filled cells with their colours.
    pub fn painted(&self) -> Vec<Painted> {
        let bar = self.colour_bar();
        let across = self.axes[0].1.len();
        let paint = |(index, cell): (usize, &Option<HeatCell>)| {
            let cell = (*cell)?;
            let place = [index % across, index / across];
            let share = cell.value.ok().zip(bar.as_ref()).map(|(value, bar)| bar.share(value));
            let text = cell.value.map_or_else(str::to_owned, numbers::figure);
            Some(Painted {
                place,
                cell,
                colour: share.map_or([96, 100, 110], heat_colour),
                text,
                is_dark: share.unwrap_or(0.0) < 0.62,
            })
        };
        self.cells.iter().enumerate().filter_map(paint).collect()
    }
}

impl Figure for HeatMap {
    fn numbers(&self) -> impl Iterator<Item = Vec<String>> {
        let [(across, columns), (up, rows)] = &self.axes;
        let header = [across, up, &self.title].map(String::clone).to_vec();
        let lines = self.painted().into_iter().map(|Painted { place: [column, row], cell, .. }| {
            vec![
                columns[column].clone(),
                rows[row].clone(),
                cell.value.map_or_else(str::to_owned, |value| value.to_string()),
            ]
        });
        [header].into_iter().chain(lines)
    }

    fn drawing(&self, look: &Look) -> Drawing {
        let [(across, columns), (up, rows)] = &self.axes;
        let mut drawing = Drawing::of(look, SIZE.map(|side| side / look.scale()));
        let [width, height] = drawing.size;
        let left = 40.0 + rows.iter().map(|label| text::width(label, 12.0)).fold(0.0, f64::max);
        let mut top = drawing.title(look.title_or(&self.title)) + 6.0;
        if let Some(bar) = self.colour_bar() {
            top = draw_colour_bar(&mut drawing, &bar, top);
        }
        let bottom = height - 50.0;
        let pitch = [(width - 20.0 - left) / columns.len() as f64, (bottom - top) / rows.len() as f64];
        let middle = |[column, row]: [usize; 2]| {
            [left + (column as f64 + 0.5) * pitch[0], bottom - (row as f64 + 0.5) * pitch[1]]
        };
        let centred = |text: &str, [x, y]: [f64; 2], ink| {
            Drawing::text(text, [x, y + 4.0], 12.0, ink).set("text-anchor", "middle")
        };
        for Painted { place, colour: [red, green, blue], text, is_dark, .. } in self.painted() {
            let [x, y] = middle(place);
            drawing.rectangle(
                [x - pitch[0] / 2.0, y - pitch[1] / 2.0],
                pitch,
                &format!("#{red:02x}{green:02x}{blue:02x}"),
            );
            if pitch[0] > 6.5 * text.len() as f64 && pitch[1] > 13.0 {
                drawing.add(
                    centred(&text, [x, y], Ink::Text).set("fill", if is_dark { "white" } else { "black" }),
                );
            }
        }
        let widest = 8.0 + columns.iter().map(|label| text::width(label, 12.0)).fold(0.0, f64::max);
        for (column, label) in
            columns.iter().enumerate().step_by((widest / pitch[0]).ceil().max(1.0) as usize)
        {
            drawing.add(centred(label, [middle([column, 0])[0], bottom + 14.0], Ink::Grey));
        }
        for (row, label) in rows.iter().enumerate().step_by((15.0 / pitch[1]).ceil().max(1.0) as usize) {
            drawing
                .add(centred(label, [left - 8.0, middle([0, row])[1]], Ink::Grey).set("text-anchor", "end"));
        }
        drawing.add(centred(across, [(left + width - 20.0) / 2.0, height - 16.0], Ink::Text));
        drawing.add(centred(up, [-(top + bottom) / 2.0, 14.0], Ink::Text).set("transform", "rotate(-90)"));
        drawing
    }
}

/// Draws the colour bar between the labels of its ends, and returns the y below it.
fn draw_colour_bar(drawing: &mut Drawing, bar: &ColourBar, top: f64) -> f64 {
    let [low, high] = &bar.labels;
    let left = MARGIN + text::width(low, TEXT) + 8.0;
    let width = (0.4 * drawing.size[0]).min(260.0);
    drawing.add(Drawing::text(low, [MARGIN, top + 10.0], TEXT, Ink::Grey));
    drawing.colour_bar([left, top], [width, 11.0]);
    drawing.add(Drawing::text(high, [left + width + 6.0, top + 10.0], TEXT, Ink::Grey));
    let Some((share, label)) = &bar.reference else { return top + 22.0 };
    let x = left + width * f64::from(*share);
    drawing.add(Drawing::line([[x, top + 11.0], [x, top + 26.0]], Ink::Text, 1.5));
    drawing.add(Drawing::text(label, [x + 5.0, top + 26.0], TEXT, Ink::Text));
    top + 36.0
}
