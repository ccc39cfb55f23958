//! Atoms as curves along the axis that their table's header gave, such as its wavelengths.

use super::{Axis, Curve, Ink, Plot, Scale};
use crate::learning::Model;

impl Plot {
    /// These atoms of a model, if it has such an axis.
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
