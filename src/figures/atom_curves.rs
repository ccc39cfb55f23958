//! Plotting atoms as curves over the x axis that came from their table's header, such as wavelengths.

use super::{Axis, Curve, Ink, Plot, Scale};
use crate::learning::Model;

impl Plot {
    /// Plots the `chosen` atoms of a model. Returns `None` if the model has no x axis.
    pub fn of_atoms(model: &Model, chosen: &[usize]) -> Option<Self> {
        let axis = model.axis.as_deref()?;
        let atoms = model.dictionary.atoms();
        let curve = |(place, &atom): (usize, &usize)| {
            let points = axis.iter().zip(atoms.row(atom)).map(|(&x, &y)| [x, y.into()]);
            Curve::new(format!("atom {atom}"), Ink::nth(place), points)
        };
        let axes = [Axis::new("header", Scale::Linear), Axis::new("value", Scale::FromZero)];
        Some(Self::new("Atoms", axes, chosen.iter().enumerate().map(curve)))
    }
}
