//! A problem with two atoms in two dimensions, small enough to draw the contours of the error and each penalty's
//! constraint set.

use std::f32::consts::TAU;

use ndarray::{Array2, array};
use serde::{Deserialize, Serialize};

use super::Trace;
use crate::coding::{ITERATIONS, K, LAMBDA, METHOD, MU, Method, Q};
use crate::learning::Model;
use crate::settings::{Settings, choices};
use crate::{Cancel, Result};

/// The number of points on a curve. It is a multiple of four, so that some points lie exactly on the axes.
const POINTS: usize = 1440;
const USUAL_LAMBDA: f32 = 0.6;

choices! {
    /// The penalty on the code, which decides the shape of the constraint set.
    Penalty {
        /// |z₁| + |z₂|: a diamond.
        L1 = "l1",
        /// z₁² + z₂²: a disc.
        L2 = "l2",
        /// |z₁|^q + |z₂|^q: a star.
        Lq = "lq",
        /// At most one non-zero: the two axes.
        L0 = "l0",
    }
}

impl Penalty {
    /// The coders that solve the problem with this penalty, and whose paths are drawn.
    pub(crate) fn solvers(self) -> &'static [Method] {
        match self {
            Self::L1 => &[Method::Smo, Method::Lasso, Method::FeatureSign],
            Self::L2 => &[],
            Self::Lq => &[Method::Irls],
            Self::L0 => &[Method::Fsa, Method::Omp],
        }
    }
}

type Point = [f32; 2];

/// A signal and two unit atoms.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plane {
    /// The signal x.
    pub signal: Point,
    /// The direction of each atom, in degrees.
    pub angles: [f32; 2],
    /// The penalty whose constraint set is shown.
    pub penalty: Penalty,
    /// The settings λ and q. Every constraint set has the radius ‖z‖₁ of the lasso's solution at this λ.
    #[serde(deserialize_with = "crate::catalogue::settings")]
    pub settings: Settings,
}

impl Default for Plane {
    fn default() -> Self {
        Self { signal: [1.5, 0.35], angles: [0.0, 65.0], penalty: Penalty::L1, settings: Settings::default() }
    }
}

/// Everything that is drawn, in the plane of the two coefficients.
#[derive(Debug, Clone)]
pub struct PlaneSolution {
    /// The code that fits exactly; `None` for parallel atoms.
    pub exact: Option<Point>,
    /// The code with the least error in the constraint set.
    pub best: Point,
    /// The boundary of the constraint set. It is empty for L0.
    pub edge: Vec<Point>,
    /// Contours of the error. The first passes through `best`.
    pub contours: Vec<Vec<Point>>,
    /// Each solver's codes, step by step.
    pub paths: Vec<(Method, Vec<Point>)>,
}

impl Plane {
    /// The problem's settings, with a default in place of an automatic λ.
    pub fn settings(&self) -> Settings {
        let lambda = self.settings.get(&LAMBDA).unwrap_or(USUAL_LAMBDA);
        self.settings.clone().with(&LAMBDA, lambda).expect("it was in range")
    }

    /// The two atoms, one a row.
    pub fn atoms(&self) -> Array2<f32> {
        Array2::from(self.angles.map(f32::to_radians).map(|angle| [angle.cos(), angle.sin()]).to_vec())
    }

    /// Finds the best code in the constraint set, and traces the coders that solve for it.
    pub fn solve(&self) -> Result<PlaneSolution> {
        let atoms = self.atoms();
        let model = Model::from_atoms(self.atoms())?;
        let settings = self.settings().with(&K, 1)?.with(&ITERATIONS, 40)?;
        let path = |method: Method| -> Result<Vec<Point>> {
            // With μ = 0 the annealing is slow, so FSA can be seen to move before it drops an atom.
            let settings = settings.clone().with(&METHOD, method)?.with(&MU, 0.0)?;
            let trace =
                Trace::new(&model, &settings, array![self.signal[0], self.signal[1]], &Cancel::default())?;
            Ok((0..=trace.last()).map(|at| trace.code(at)).map(|code| [code[0], code[1]]).collect())
        };
        let end = |method| path(method).map(|path| path[path.len() - 1]);
        let error = |code: &Point| {
            (0..2)
                .map(|at| (self.signal[at] - code[0] * atoms[[0, at]] - code[1] * atoms[[1, at]]).powi(2))
                .sum::<f32>()
        };
        let determinant = atoms[[0, 0]] * atoms[[1, 1]] - atoms[[0, 1]] * atoms[[1, 0]];
        let code_of = |[x, y]: Point| {
            [x * atoms[[1, 1]] - y * atoms[[1, 0]], y * atoms[[0, 0]] - x * atoms[[0, 1]]]
                .map(|part| part / determinant)
        };
        let exact = (determinant.abs() > 0.02).then(|| code_of(self.signal));

        let lasso = end(Method::Lasso)?;
        let radius = lasso[0].abs() + lasso[1].abs();
        let power = [1.0, 2.0, self.settings.get(&Q), 0.0][self.penalty as usize];
        let edge: Vec<_> = circle()
            .filter(|_| power > 0.0)
            .map(|point| point.map(|part| radius * part.abs().powf(2.0 / power).copysign(part)))
            .collect();
        let is_inside =
            |code: &Point| code.iter().map(|part| part.abs().powf(power)).sum::<f32>() <= radius.powf(power);
        let best = match self.penalty {
            Penalty::L1 => lasso,
            Penalty::L0 => end(Method::Omp)?,
            _ => edge
                .iter()
                .copied()
                .chain(exact.filter(is_inside))
                .min_by(|one, other| error(one).total_cmp(&error(other)))
                .unwrap_or_default(),
        };
        // A contour of the error is a circle around the signal, mapped to the codes that reconstruct its points.
        let contour = |share: f32| {
            let distance = share * error(&best).sqrt();
            circle()
                .step_by(12)
                .map(|[x, y]| code_of([self.signal[0] + distance * x, self.signal[1] + distance * y]))
                .collect()
        };
        Ok(PlaneSolution {
            contours: exact.map_or(Vec::new(), |_| [1.0, 0.66, 0.33].map(contour).to_vec()),
            paths: self
                .penalty
                .solvers()
                .iter()
                .map(|&method| Ok((method, path(method)?)))
                .collect::<Result<_>>()?,
            exact,
            best,
            edge,
        })
    }
}

/// Points around the unit circle. Those on the axes get exact zeros, which a fractional power would otherwise magnify.
fn circle() -> impl Iterator<Item = Point> {
    let turned = |index: usize| (TAU * index as f32 / POINTS as f32).sin_cos();
    (0..POINTS).map(turned).map(|(y, x)| [x, y].map(|part| if part.abs() < 1e-5 { 0.0 } else { part }))
}
