//! Which signal is inspected.

use std::sync::Arc;

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::data::{Dataset, PatchShape, Picture, Position};
use crate::learning::Model;

/// Where the signal is taken from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Spot {
    /// Around this point of a picture or long signal, as shares of its width and its height.
    Point([f32; 2]),
    /// One of the training signals.
    Row(usize),
}

impl Default for Spot {
    fn default() -> Self {
        Self::Point([0.46, 0.29])
    }
}

/// A signal to inspect.
#[derive(Debug, Clone)]
pub struct Subject {
    /// Prepared as the model's own were.
    pub signal: Array1<f32>,
    /// Where in the picture it is, if it is from one.
    pub patch: Option<(Position, PatchShape)>,
}

impl Subject {
    /// With no `picture`, a point stands for a place among the training signals.
    pub fn at(spot: Spot, picture: Option<&Arc<Picture>>, model: &Model, data: &Dataset) -> Result<Self> {
        let rows = data.training.nrows();
        let row = match (spot, picture) {
            (Spot::Point(point), Some(picture)) => return Self::cut(point, picture, model),
            (Spot::Point([share, _]), None) => (share * rows as f32) as usize,
            (Spot::Row(row), _) => row,
        };
        Ok(Self { signal: data.training.row(row.min(rows - 1)).to_owned(), patch: None })
    }

    fn cut([x, y]: [f32; 2], picture: &Picture, model: &Model) -> Result<Self> {
        let shape = model.patch_shape(picture)?;
        let [bottom, right] = shape.last_position(picture)?;
        let first = |share: f32, extent: usize, side: usize| {
            ((share * extent as f32) as usize).saturating_sub(side / 2)
        };
        let position = [
            first(y, picture.height(), shape.height).min(bottom),
            first(x, picture.width(), shape.width).min(right),
        ];
        // Converting the patch alone spares converting a large picture.
        let own = PatchShape { channels: picture.channels(), ..shape }.cut(picture, &[position]);
        let patch = Picture::new(
            own.into_shape_with_order((shape.height, shape.width, picture.channels()))
                .expect("a whole patch"),
        )?;
        let mut signal = shape.cut(&patch.with_channels(shape.channels), &[[0, 0]]);
        model.preparation.for_picture(picture).apply(&mut signal);
        Ok(Self { signal: signal.into_flat(), patch: Some((position, shape)) })
    }
}
