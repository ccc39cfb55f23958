//! What is done to a code after its solver has stopped. [`Coder`] picks the steps for each method.

use super::Coder;
use super::driver::{as_given, step_to_the_end};
use super::projection::{Pick, Projection};
use super::smo::{SmoOptions, SmoSolver};
use super::solver::{Entry, Event, Signal, Solver, SolverState, Termination};
use super::trace::Recorder;
use crate::dictionary::Dictionary;
use crate::linalg::vectorized;
use crate::{Cancel, Result};

/// The tolerance to which SMO polishes a code.
const POLISH_TOLERANCE: f32 = 2e-5;

/// One signal's code in standard units, and how it came out.
#[derive(Default)]
pub struct Solution {
    pub code: Vec<Entry>,
    pub termination: Termination,
    /// ‖x − Dz‖² − ‖x‖², where [`Finishing::WatchForDivergence`] has measured it.
    pub error_added: f64,
}

impl Solution {
    /// Replaces this by what `solver` found for its signal number `index`.
    #[inline(always)]
    pub fn take_from(&mut self, solver: &impl Solver, index: usize) {
        self.code.clear();
        solver.code(index, &mut self.code);
        self.termination = solver.termination(index);
    }
}

/// One step that follows a solver.
pub enum Finishing<'a> {
    /// An exact lasso solver loses digits on nearly dependent atoms. SMO then goes on from its code until the KKT
    /// conditions hold.
    Polish(Box<SmoSolver<'a>>),
    /// Least squares on the support: always, or only where the solver met nearly dependent atoms.
    Refit { fit: Box<Projection<'a>>, is_unconditional: bool },
    /// Measures whether FSA's fixed steps have left the error above that of z = 0. A refit would hide that.
    WatchForDivergence,
}

impl<'a> Finishing<'a> {
    pub fn polish(coder: &Coder<'a>) -> Self {
        let options = SmoOptions { aim: POLISH_TOLERANCE, ..coder.smo_options() };
        Self::Polish(Box::new(SmoSolver::new(coder.dictionary, options)))
    }

    pub fn refit(coder: &Coder<'a>) -> Self {
        Self::Refit { fit: Self::least_squares(coder), is_unconditional: true }
    }

    pub fn refit_if_ill_conditioned(coder: &Coder<'a>) -> Self {
        Self::Refit { fit: Self::least_squares(coder), is_unconditional: false }
    }

    fn least_squares(coder: &Coder<'a>) -> Box<Projection<'a>> {
        let most_atoms = coder.k().unwrap_or(usize::MAX);
        Box::new(Projection::new(coder.dictionary, most_atoms, Pick::Correlation, coder.signs))
    }

    #[inline(always)]
    pub fn is_needed(&self, solution: &Solution) -> bool {
        match self {
            Self::Polish(_) => solution.termination != Termination::Converged,
            Self::Refit { is_unconditional, .. } => {
                *is_unconditional || solution.termination == Termination::IllConditioned
            }
            Self::WatchForDivergence => true,
        }
    }

    /// Applies this step to `solution`. It is never inlined, so that it is compiled once and not once for each
    /// solver.
    #[inline(never)]
    pub fn apply(
        &mut self,
        dictionary: &Dictionary,
        signal: &Signal<'_>,
        solution: &mut Solution,
        cancel: &Cancel,
        recorder: Option<&mut Recorder>,
    ) -> Result<()> {
        match self {
            Self::Polish(smo) => {
                vectorized!(|simd| {
                    smo.start_at(simd, signal, solution.code.drain(..));
                    step_to_the_end(simd, &mut **smo, dictionary, signal, cancel, recorder)
                })?;
                solution.take_from(&**smo, 0);
            }
            Self::Refit { fit, .. } => {
                vectorized!(|simd| fit.refit(simd, signal, &mut solution.code));
                if let Some(recorder) = recorder {
                    recorder.push(
                        Event::Refitted,
                        as_given(dictionary, signal, &solution.code),
                        SolverState::None,
                    );
                }
            }
            Self::WatchForDivergence => {
                solution.error_added = error_added(dictionary, signal, &solution.code)
            }
        }
        Ok(())
    }
}

/// ‖x − Dz‖² − ‖x‖², in the signal's own units.
fn error_added(dictionary: &Dictionary, signal: &Signal<'_>, code: &[Entry]) -> f64 {
    let mut added = 0.0;
    for &(atom, value) in code {
        let cosines = dictionary.gram.row(atom as usize);
        let rebuilt: f32 = code.iter().map(|&(other, weight)| cosines[other as usize] * weight).sum();
        added += value * (rebuilt - 2.0 * signal.correlations[atom as usize]);
    }
    f64::from(added) / f64::from(signal.scale).powi(2)
}
