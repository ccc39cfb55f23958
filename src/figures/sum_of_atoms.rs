//! The figure that writes a signal out as a weighted sum of atoms plus a residual.

use image::{Rgb, RgbImage};
use ndarray::{Array1, ArrayView1};

use super::drawing::{Drawing, MARGIN, Point, TEXT};
use super::tiles::{tile, waveform};
use super::{Figure, Ink, Look};
use crate::learning::Model;
use crate::numbers;

/// The width of the space for a sign between two tiles.
const SIGN: f64 = 22.0;
/// The height of the space for a caption below a tile.
const CAPTION: f64 = 26.0;
/// The side of a tile and the most tiles in a row, unless the figure's size is given.
const USUAL_SIDE: f64 = 72.0;
const USUAL_COLUMNS: usize = 10;

/// A signal, the atoms that its code uses with their coefficients, and what is left over.
#[derive(Debug, Clone)]
pub struct SumOfAtoms {
    /// The title above the strip.
    pub title: String,
    /// The model whose atoms are summed.
    pub model: Model,
    /// The preprocessed signal x.
    pub signal: Array1<f32>,
    /// The index and the coefficient of each atom, in the order that they are drawn.
    pub terms: Vec<(usize, f32)>,
    /// The signal less the sum of the terms.
    pub residual: Array1<f32>,
}

impl SumOfAtoms {
    /// Draws `signal` in a square, as an image or as a curve. The value `peak` is white, or the top of the square.
    fn draw_tile(
        &self,
        drawing: &mut Drawing,
        signal: ArrayView1<'_, f32>,
        peak: Option<f32>,
        corner: Point,
        side: f64,
    ) {
        if let Some(shape) = self.model.layout() {
            let pixels = shape.width.max(shape.height);
            let colour = tile(signal, shape, pixels, peak);
            let image =
                RgbImage::from_fn(pixels as u32, pixels as u32, |x, y| Rgb(colour(x as usize, y as usize)));
            drawing.image(image, corner, [side; 2]);
        } else {
            drawing.waveform(waveform(signal, self.model.axis.as_deref(), 400, peak), corner, side);
        }
    }
}

impl Figure for SumOfAtoms {
    fn numbers(&self) -> impl Iterator<Item = Vec<String>> {
        let rows = self.terms.iter().map(|(atom, value)| vec![atom.to_string(), value.to_string()]);
        [vec!["atom".to_owned(), "coefficient".to_owned()]].into_iter().chain(rows)
    }

    fn drawing(&self, look: &Look) -> Drawing {
        let atoms = self.model.dictionary.atoms();
        // The signal and the residual share one scale, so that a small residual looks small.
        let peak = Some(self.signal.fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs())));
        let mut tiles = vec![(self.signal.view(), peak, "signal".to_owned())];
        let caption = |value: f32| format!("× {}", numbers::figure(value.into()).replace('-', "−"));
        tiles.extend(self.terms.iter().map(|&(atom, value)| (atoms.row(atom), None, caption(value))));
        tiles.push((self.residual.view(), peak, "residual".to_owned()));

        let title = look.title_or(&self.title);
        let rows = |columns: usize| tiles.len().div_ceil(columns) as f64;
        let usual_columns = tiles.len().min(USUAL_COLUMNS);
        let usual_width = 2.0 * MARGIN + usual_columns.max(5) as f64 * (USUAL_SIDE + SIGN);
        let usual_height =
            Drawing::title_height(title, usual_width) + 8.0 + rows(usual_columns) * (USUAL_SIDE + CAPTION);
        let mut drawing = Drawing::of(look, [usual_width, usual_height]);
        let top = drawing.title(title) + 8.0;
        let [width, height] = [drawing.size[0] - 2.0 * MARGIN, drawing.size[1] - top];
        let side_with =
            |columns: usize| (width / columns as f64 - SIGN).min(height / rows(columns) - CAPTION);
        let columns = (1..=tiles.len()).max_by(|&one, &other| side_with(one).total_cmp(&side_with(other)));
        let columns = columns.expect("there is a tile");
        let side = side_with(columns).max(1.0);
        for (index, (signal, peak, caption)) in tiles.iter().enumerate() {
            let corner @ [left, top] = [
                MARGIN + (index % columns) as f64 * (side + SIGN),
                top + (index / columns) as f64 * (side + CAPTION),
            ];
            self.draw_tile(&mut drawing, signal.view(), *peak, corner, side);
            let centred =
                |text: &str, at, ink| Drawing::text(text, at, TEXT, ink).set("text-anchor", "middle");
            drawing.add(centred(caption, [left + side / 2.0, top + side + 16.0], Ink::Grey));
            if index + 1 < tiles.len() {
                let sign = if index == 0 { "=" } else { "+" };
                drawing.add(centred(sign, [left + side + SIGN / 2.0, top + side / 2.0 + 4.0], Ink::Text));
            }
        }
        drawing
    }
}
