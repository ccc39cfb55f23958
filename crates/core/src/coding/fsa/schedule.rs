//! FSA's annealing schedule, as the stages that the solver runs.

use std::f64::consts::PI;

use super::FsaOptions;
use crate::model::Dictionary;

/// Points at which a run of steps is matched by a series, which may then have half as many terms.
const NODES: usize = 64;

/// How the values move in one stage.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// One step, by the exact line search.
    Searched,
    /// One fixed step, watched in case it raises the loss.
    Watched(f32),
    /// One fixed step that is too short ever to raise the loss, so the curvature is not needed.
    Safe(f32),
    /// Many safe steps on one support. Together they move by a polynomial in the Gram block times
    /// the gradient, and these few Chebyshev terms on `0..=reach` give it to single precision.
    Summed { terms: Vec<f32>, reach: f32 },
}

/// A step, after which so many atoms are kept.
#[derive(Debug, Clone)]
pub struct Stage {
    pub step: Step,
    pub before: usize,
    pub keep: usize,
    /// The iterations that are done after it.
    pub done: usize,
}

/// How many of `count` atoms FSA keeps once so many of its iterations are `done`.
pub fn survivors(count: usize, k: usize, mu: f32, iterations: usize, done: usize) -> usize {
    let (spare, total, done) = ((count - k) as f64, iterations as f64, done as f64);
    k + (spare * (total - 2.0 * done).max(0.0) / (2.0 * done * f64::from(mu) + total)) as usize
}

/// A stage for each iteration.
pub fn stages(dictionary: &Dictionary, options: &FsaOptions) -> Vec<Stage> {
    let FsaOptions { k, eta, mu, iterations, refit } = *options;
    let survivors = |done: usize| survivors(dictionary.atom_count(), k, mu, iterations, done);
    let step = |count: usize| match eta {
        None => Step::Searched,
        // No eigenvalue of a Gram block is above its trace.
        Some(eta) if eta * count as f32 <= 2.0 || eta <= dictionary.safe_step() => Step::Safe(eta),
        Some(eta) => Step::Watched(eta),
    };
    let stages = (0..iterations).map(|done| Stage {
        step: step(survivors(done)),
        before: survivors(done),
        keep: survivors(done + 1),
        done: done + 1,
    });
    // Once the support is final, a line search only approaches what the refit gives exactly.
    let is_needed =
        |(done, stage): &(usize, Stage)| *done == 0 || stage.before > k || eta.is_some() || !refit;
    stages.enumerate().take_while(is_needed).map(|(_, stage)| stage).collect()
}

/// The same iterations, with each run of safe steps on one support summed where that is less work.
pub fn summed(stages: &[Stage]) -> Vec<Stage> {
    let runs = stages.chunk_by(|one, next| one.before == next.before);
    runs.flat_map(|run| sum(run).map_or_else(|| run.to_vec(), |stage| vec![stage])).collect()
}

fn sum(run: &[Stage]) -> Option<Stage> {
    let Stage { step: Step::Safe(eta), before, keep, done } = *run.last().filter(|_| run.len() > 5)? else {
        return None;
    };
    let (eta, reach) = (f64::from(eta), (before as f32).min(2.0 / eta));
    let mut terms = [0.0; NODES];
    for node in (0..NODES).map(|node| (PI * (node as f64 + 0.5) / NODES as f64).cos()) {
        let eigenvalue = f64::from(reach) * (node + 1.0) / 2.0;
        let total_step = (1.0 - (1.0 - eta * eigenvalue).powi(run.len() as i32)) / eigenvalue;
        let (mut earlier, mut chebyshev) = (node, 1.0);
        for term in &mut terms {
            *term += 2.0 * total_step * chebyshev / NODES as f64;
            (earlier, chebyshev) = (chebyshev, 2.0 * node * chebyshev - earlier);
        }
    }
    terms[0] /= 2.0;
    let count = terms.iter().rposition(|term| term.abs() > 1e-7 * terms[0])? + 1;
    let step = Step::Summed { terms: terms[..count].iter().map(|&term| term as f32).collect(), reach };
    (count < run.len().min(NODES / 2)).then_some(Stage { step, before, keep, done })
}
