//! The plot of the error through a coder's steps.

use crate::coding::Method;
use crate::figures::{Axis, Curve, Ink, Plot, Scale, Style};
use crate::jobs::Descent;
use crate::numbers;

/// A curve that has risen to this many times its start is not drawn any further.
const BLOWN_UP: f64 = 1e6;
/// The annealing is drawn up to this many times the final error, so that its end is large enough to read.
const REACH: f64 = 1.4;

impl Descent {
    /// The error at the end, or that there is none, and then in a few words the errors that it is to be compared with.
    pub fn summary(&self) -> [String; 2] {
        let end =
            |points: &[[f64; 2]]| match points.iter().any(|[_, error]| *error > BLOWN_UP * self.points[0][1])
            {
                true => Some("diverges".to_owned()),
                false => points.last().map(|[_, error]| numbers::figure(*error)),
            };
        let before = end(&self.previous).map(|error| format!("before {error}"));
        let omp = (self.method != Method::Omp).then(|| format!("OMP {}", numbers::figure(self.omp_error)));
        [end(&self.points).unwrap_or_default(), Vec::from_iter(before.into_iter().chain(omp)).join(" · ")]
    }

    /// The plot of the error through the coder's steps, beside the previous settings and OMP.
    pub fn plot(&self) -> Plot {
        let is_annealing = self.method == Method::Fsa;
        // FSA drops most atoms in its first few iterations, so they get a logarithmic axis, which has no place for 0.
        let first = f64::from(is_annealing);
        let last = [&self.points, &self.previous]
            .iter()
            .filter_map(|points| points.last())
            .fold(first + 1.0, |last, [x, _]| last.max(*x));
        let curve = |name: &str, ink, points: &[[f64; 2]]| {
            let [_, error] = *points.last()?;
            let shown = points.iter().copied().filter(|[x, _]| *x >= first);
            Some(match shown.clone().position(|[_, error]| error > BLOWN_UP * self.points[0][1]) {
                Some(at) => Curve::new(name, ink, shown.take(at + 1)),
                None => Curve::new(name, ink, shown.chain([[last, error]])),
            })
        };
        let curves: Vec<_> = [
            curve("now", Ink::Blue, &self.points),
            curve("before", Ink::Grey, &self.previous).map(|curve| curve.styled(Style::Dashed)),
            curve("OMP", Ink::Of(Method::Omp), &[[first, self.omp_error]])
                .filter(|_| self.method != Method::Omp),
        ]
        .into_iter()
        .flatten()
        .collect();
        let has_blown_up = self.points.iter().any(|[_, error]| *error > 1.5 * self.points[0][1]);
        let up = Axis::new("mean ‖x − Dz‖²", if has_blown_up { Scale::Logarithmic } else { Scale::Linear });
        if !is_annealing {
            return Plot::new("The coder's steps", [Axis::counting("step", 0, last as usize), up], curves);
        }
        let across = Axis { limits: Some([first, last]), ..Axis::new("iteration", Scale::Logarithmic) };
        let lowest =
            curves.iter().flat_map(|curve| &curve.points).map(|[_, error]| *error).fold(f64::MAX, f64::min);
        let highest_end = curves
            .iter()
            .filter_map(|curve| curve.points.last())
            .map(|[_, error]| *error)
            .fold(0.0, f64::max);
        let up = Axis {
            limits: (!has_blown_up).then_some([lowest, REACH * highest_end.min(self.points[0][1])]),
            ..up
        };
        let fewest = self.survivors.last().map_or(0, |[_, kept]| *kept);
        let mut marks: Vec<_> = [64, 16]
            .into_iter()
            .filter(|&most| most > fewest)
            .chain([fewest])
            .filter_map(|most| self.survivors.iter().find(|[_, kept]| *kept <= most))
            .collect();
        marks.dedup();
        marks.retain(|_| !has_blown_up);
        let marks =
            marks.into_iter().map(|[done, kept]| (*done as f64, format!("{kept} atoms left"))).collect();
        Plot { marks, ..Plot::new("Annealing", [across, up], curves) }
    }
}
