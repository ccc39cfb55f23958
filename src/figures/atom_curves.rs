//! Plotting atoms as curves, over their samples or over the x axis that came from their table's header.

use super::{Axis, Curve, Ink, Plot, Scale};
use crate::learning::Model;

impl Plot {
    /// Plots the `chosen` atoms of a model. Returns `None` if they are images.
    pub fn of_atoms(model: &Model, chosen: &[usize]) -> Option<Self> {
        let atoms = model.dictionary.atoms();
        let curve = |(place, &atom): (usize, &usize)| {
            Curve::new(format!("atom {atom}"), Ink::nth(place), Self::points_along(model, atoms.row(atom)))
        };
        let axes = [Self::axis_of(model), Axis::new("value", Scale::FromZero)];
        (model.axis.is_some() || model.layout().is_none())
            .then(|| Self::new("Atoms", axes, chosen.iter().enumerate().map(curve)))
    }

    /// The x axis of a model's atoms and signals.
    pub(crate) fn axis_of(model: &Model) -> Axis {
        match model.axis {
            Some(_) => Axis::new("header", Scale::Linear),
            None => Axis::counting("sample", 0, model.dictionary.signal_length() - 1),
        }
    }

    /// The points of one of a model's atoms or signals, on the axis that [`axis_of`](Self::axis_of) gives.
    pub(crate) fn points_along<'a>(
        model: &Model,
        samples: impl IntoIterator<Item = &'a f32>,
    ) -> Vec<[f64; 2]> {
        let x = |index: usize| model.axis.as_ref().map_or(index as f64, |axis| axis[index]);
        samples.into_iter().enumerate().map(|(index, &y)| [x(index), y.into()]).collect()
    }
}
