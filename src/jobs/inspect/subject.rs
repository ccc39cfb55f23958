//! Choosing the signal that the Inspect tab codes.

use std::sync::Arc;

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::data::{Dataset, Image, PatchShape, Position};
use crate::learning::Model;

/// Where the signal is taken from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SignalLocation {
    /// The patch around this point of an image or a long signal, given as fractions of its width and height.
    Point([f32; 2]),
    /// The training signal in this row.
    Row(usize),
}

impl Default for SignalLocation {
    fn default() -> Self {
        Self::Point([0.46, 0.29])
    }
}

/// A signal to inspect.
#[derive(Debug, Clone)]
pub struct Subject {
    /// The signal, preprocessed as the model's training signals were.
    pub signal: Array1<f32>,
    /// The position and shape of the patch, if the signal was cut from an image.
    pub patch: Option<(Position, PatchShape)>,
}

impl Subject {
    /// The signal at `spot`. If there is no `image`, a point's horizontal fraction picks one of the training signals.
    pub fn at(
        spot: SignalLocation,
        image: Option<&Arc<Image>>,
        model: &Model,
        data: &Dataset,
    ) -> Result<Self> {
        let rows = data.training.nrows();
        let row = match (spot, image) {
            (SignalLocation::Point(point), Some(image)) => return Self::cut(point, image, model),
            (SignalLocation::Point([share, _]), None) => (share * rows as f32) as usize,
            (SignalLocation::Row(row), _) => row,
        };
        Ok(Self { signal: data.training.row(row.min(rows - 1)).to_owned(), patch: None })
    }

    fn cut([x, y]: [f32; 2], image: &Image, model: &Model) -> Result<Self> {
        let shape = model.patch_shape(image)?;
        let [bottom, right] = shape.last_position(image)?;
        let first = |share: f32, extent: usize, side: usize| {
            ((share * extent as f32) as usize).saturating_sub(side / 2)
        };
        let position = [
            first(y, image.height(), shape.height).min(bottom),
            first(x, image.width(), shape.width).min(right),
        ];
        // Only the patch is converted to the atoms' channels, because converting a large image would be slow.
        let own = PatchShape { channels: image.channels(), ..shape }.cut(image, &[position]);
        let patch = Image::new(
            own.into_shape_with_order((shape.height, shape.width, image.channels())).expect("a whole patch"),
        )?;
        let mut signal = shape.cut(&patch.with_channels(shape.channels), &[[0, 0]]);
        model.preprocessing.for_image(image).apply(&mut signal);
        Ok(Self { signal: signal.into_flat(), patch: Some((position, shape)) })
    }
}
