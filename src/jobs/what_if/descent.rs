//! How the mean error falls through a fixed-k coder's steps, such as those of FSA's annealing.

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use crate::coding::{Event, K, METHOD, Method, SolverState};
use crate::jobs::Trace;
use crate::learning::{self, Model};
use crate::settings::Settings;
use crate::{Cancel, Result};

/// A coder's mean error after each of its steps.
#[derive(Debug, Clone)]
pub struct Descent {
    /// The coder.
    pub method: Method,
    /// Each point is a step, or for FSA an iteration, and the mean of ‖x − Dz‖² after it. A refit adds a second point
    /// at the last step.
    pub points: Vec<[f64; 2]>,
    /// The same for the previous settings. It is empty if there are none.
    pub previous: Vec<[f64; 2]>,
    /// For FSA, each iteration with the number of atoms that survive it.
    pub survivors: Vec<[usize; 2]>,
    /// OMP's mean error on the same signals, at the same k.
    pub omp_error: f64,
}

impl Descent {
    /// Traces the model's coder on each of `signals`, and does the same with the `previous` settings.
    pub fn of(
        model: &Model,
        previous: Option<&Settings>,
        signals: ArrayView2<'_, f32>,
        cancel: &Cancel,
    ) -> Result<Self> {
        let omp = Method::Omp.chosen_in(&model.settings.only(&[&K.spec]));
        let omp = learning::coder(model, &omp, || Ok(1.0))?;
        let first = Trace::new(model, &model.settings, signals.row(0).to_owned(), cancel)?;
        let survivors = first.steps.iter().filter_map(|step| match (step.event, &step.solver_state) {
            (Event::Iterated(kept), &SolverState::Iterations(done)) => Some([done, kept]),
            _ => None,
        });
        Ok(Self {
            method: model.settings.get(&METHOD),
            points: mean_errors(model, &model.settings, signals, cancel)?,
            previous: previous
                .map(|settings| mean_errors(model, settings, signals, cancel))
                .transpose()?
                .unwrap_or_default(),
            survivors: survivors.collect(),
            omp_error: omp.score(signals, &omp.encode_until(signals, cancel)?.codes)?.mse(),
        })
    }
}

/// One signal's way to its code.
struct Path {
    /// Each step before any refit, with the error after it.
    points: Vec<[f64; 2]>,
    final_error: f64,
}

impl Path {
    fn of(trace: &Trace) -> Self {
        let steps = trace
            .steps
            .iter()
            .zip(&trace.errors)
            .enumerate()
            .filter(|(_, (step, _))| step.event != Event::Refitted);
        let points = steps.map(|(index, (step, &error))| match step.solver_state {
            // FSA takes a run of iterations at once where it can.
            SolverState::Iterations(done) => [done as f64, error],
            _ => [index as f64, error],
        });
        Self { points: points.collect(), final_error: trace.errors[trace.last()] }
    }
}

fn mean_errors(
    model: &Model,
    settings: &Settings,
    signals: ArrayView2<'_, f32>,
    cancel: &Cancel,
) -> Result<Vec<[f64; 2]>> {
    let rows: Vec<_> = signals.axis_iter(Axis(0)).collect();
    let paths =
        rows.par_iter().map(|signal| Ok(Path::of(&Trace::new(model, settings, signal.to_owned(), cancel)?)));
    let paths: Vec<Path> = paths.collect::<Result<_>>()?;
    let longest = &paths.iter().max_by_key(|path| path.points.len()).expect("there is a signal").points;
    let mean = |error: &dyn Fn(&Path) -> f64| paths.iter().map(error).sum::<f64>() / paths.len() as f64;
    // A signal that has finished keeps its last error.
    let point =
        |index: usize| [longest[index][0], mean(&|path| path.points[index.min(path.points.len() - 1)][1])];
    let mut points: Vec<_> = (0..longest.len()).map(point).collect();
    points.push([longest[longest.len() - 1][0], mean(&|path| path.final_error)]);
    points.dedup();
    Ok(points)
}
