//! A heat map: a grid of values shown as colours, with labelled rows and columns.

use std::io::{self, Write};
use std::path::Path;

use super::drawing::Drawing;
use super::{FigureFormat, Ink, heat_colour};
use crate::files::{atomic, write_csv_to};
use crate::{Result, numbers};

const SIZE: [usize; 2] = [640, 460];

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

/// A grid of values in which lower is better, and is drawn brighter.
#[derive(Debug, Clone, PartialEq)]
pub struct HeatMap {
    /// The title, which says what the values are.
    pub title: String,
    /// The horizontal and then the vertical axis, each as a name and a label for every column or row.
    pub axes: [(String, Vec<String>); 2],
    cells: Vec<Option<HeatCell>>,
}

impl HeatMap {
    /// A heat map whose cells are all empty.
    pub fn new(title: &str, axes: [(String, Vec<String>); 2]) -> Self {
        Self { title: title.to_owned(), cells: vec![None; axes[0].1.len() * axes[1].1.len()], axes }
    }

    /// Fills the cell at this column and row, unless it already holds a value that is as low or lower.
    pub fn keep_least(&mut self, [column, row]: [usize; 2], cell: HeatCell) {
        let place = &mut self.cells[row * self.axes[0].1.len() + column];
        let value = |cell: &HeatCell| cell.value.unwrap_or(f64::INFINITY);
        if place.as_ref().is_none_or(|old| value(&cell) < value(old)) {
            *place = Some(cell);
        }
    }

    /// The filled cells with their colours. A colour depends on the rank of the value, so that a few outliers
    /// do not make all the rest look alike.
    pub fn painted(&self) -> Vec<Painted> {
        let mut values = Vec::from_iter(self.cells.iter().flatten().flat_map(|cell| cell.value));
        let across = self.axes[0].1.len();
        values.sort_by(f64::total_cmp);
        let paint = |(index, cell): (usize, &Option<HeatCell>)| {
            let cell = (*cell)?;
            let place = [index % across, index / across];
            let share = cell.value.map(|value| {
                0.95 - 0.8 * values.partition_point(|&other| other < value) as f32
                    / (values.len().max(2) - 1) as f32
            });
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

    /// Writes a CSV row for each filled cell.
    fn write_numbers(&self, out: impl Write) -> io::Result<()> {
        let [(across, columns), (up, rows)] = &self.axes;
        let header = [across, up, &self.title].map(String::clone).to_vec();
        let lines = self.painted().into_iter().map(|Painted { place: [column, row], cell, .. }| {
            vec![
                columns[column].clone(),
                rows[row].clone(),
                cell.value.map_or_else(str::to_owned, |value| value.to_string()),
            ]
        });
        write_csv_to(out, [header].into_iter().chain(lines))
    }

    fn drawing(&self) -> Drawing {
        let [(across, columns), (up, rows)] = &self.axes;
        let mut drawing = Drawing::new(SIZE);
        let [width, height] = SIZE.map(|side| side as f64);
        let left = 104.0;
        let top = 42.0;
        let bottom = height - 52.0;
        let pitch = [(width - 20.0 - left) / columns.len() as f64, (bottom - top) / rows.len() as f64];
        let middle = |[column, row]: [usize; 2]| {
            [left + (column as f64 + 0.5) * pitch[0], bottom - (row as f64 + 0.5) * pitch[1]]
        };
        let centred = |text: &str, [x, y]: [f64; 2], ink| {
            Drawing::text(text, [x, y + 4.0], 12.0, ink).set("text-anchor", "middle")
        };
        drawing.add(Drawing::text(&self.title, [left, 26.0], 16.0, Ink::Text).set("font-weight", 600));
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
        for (column, label) in columns.iter().enumerate().step_by((56.0 / pitch[0]).ceil() as usize) {
            drawing.add(centred(label, [middle([column, 0])[0], bottom + 14.0], Ink::Grey));
        }
        for (row, label) in rows.iter().enumerate().step_by((15.0 / pitch[1]).ceil() as usize) {
            drawing
                .add(centred(label, [left - 8.0, middle([0, row])[1]], Ink::Grey).set("text-anchor", "end"));
        }
        drawing.add(centred(across, [(left + width - 20.0) / 2.0, height - 16.0], Ink::Text));
        drawing.add(centred(up, [-(top + bottom) / 2.0, 14.0], Ink::Text).set("transform", "rotate(-90)"));
        drawing
    }
}
