//! FSA's annealing schedule, as the stages that the solver runs.

use std::f64::consts::PI;

use super::FsaOptions;
use crate::dictionary::Dictionary;

/// The number of Chebyshev nodes at which a run of steps is sampled. Its series must have under half as many terms.
const NODES: usize = 64;

/// How the length of one gradient step is chosen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    /// The exact line search finds it.
    LineSearch,
    /// It is fixed, and might raise the loss, so the solver checks whether it does.
    Checked(f32),
    /// It is fixed, and too short ever to raise the loss, so the curvature need not be computed.
    Safe(f32),
}

/// How the coefficients move in a stage of [`Packed`](super::packed::Packed), which can take many steps at once.
#[derive(Debug, Clone, PartialEq)]
pub enum PackedStep {
    /// They take one gradient step.
    Single(Step),
    /// They take many safe steps on one support. The total move is a polynomial in the support's Gram matrix, times
    /// the gradient. These few Chebyshev `terms` on `0..=eigenvalue_bound` give that polynomial to single precision.
    Summed { terms: Vec<f32>, eigenvalue_bound: f32 },
}

/// A move of the coefficients, after which the smallest are dropped.
#[derive(Debug, Clone)]
pub struct Stage<Move = Step> {
    /// How the coefficients move.
    pub step: Move,
    /// The number of survivors before this stage.
    pub before: usize,
    /// The number of survivors after it.
    pub keep: usize,
    /// The number of iterations that are complete after it.
    pub done: usize,
}

/// FSA's annealing schedule: how many of `count` atoms survive after `done` of its `iterations`.
pub fn survivors(count: usize, k: usize, mu: f32, iterations: usize, done: usize) -> usize {
    let to_drop = (count - k) as f64;
    let total = iterations as f64;
    let done = done as f64;
    k + (to_drop * (total - 2.0 * done).max(0.0) / (2.0 * done * f64::from(mu) + total)) as usize
}

/// The slowest pace μ/N that `auto` chooses.
const SLOWEST_PACE: f32 = 0.1;

/// The pace μ/N that suits k non-zeros on this dictionary.
///
/// The first iterations keep about 1/(1 + 2eμ/N) of the atoms, so the pace alone sets what FSA costs. A code with
/// more non-zeros needs a slower one, because its weaker atoms show only once the stronger ones have been fitted.
/// So do atoms that crowd into few directions, because gradient steps take longer to tell them apart. The constants
/// were fitted to image patches, digits and heartbeats, and docs/performance.md has the result on other shapes.
fn auto_pace(dictionary: &Dictionary, k: usize) -> f32 {
    let spread = (dictionary.atom_count() * dictionary.effective_rank()).min(7000);
    let pace = (spread as f32 / (45.0 * (k as f32).powf(2.5))).min(1.5);
    // So small a gain in speed would not pay for the longer schedule that goes with it.
    if pace < 1.5 * SLOWEST_PACE { SLOWEST_PACE } else { pace }
}

/// The N that `auto` stands for in FSA. Further iterations are spent on few survivors, so they cost little, and they
/// make up for a quick pace.
pub fn auto_iterations(dictionary: &Dictionary, k: usize) -> usize {
    if k > 4 && auto_pace(dictionary, k) > SLOWEST_PACE { 400 } else { 200 }
}

/// The μ that `auto` stands for, in a schedule of this many `iterations`.
pub fn auto_mu(dictionary: &Dictionary, k: usize, iterations: usize) -> f32 {
    (auto_pace(dictionary, k) * iterations as f32).round()
}

/// Lists a stage for each iteration.
pub fn stages(dictionary: &Dictionary, options: &FsaOptions) -> Vec<Stage> {
    let FsaOptions { k, eta, mu, iterations, refit } = *options;
    let survivors = |done: usize| survivors(dictionary.atom_count(), k, mu, iterations, done);
    let step = |count: usize| match eta {
        None => Step::LineSearch,
        // A step is safe up to 2 over the largest eigenvalue of the survivors' Gram matrix. That eigenvalue is at
        // most the trace, which for unit atoms is their number.
        Some(eta) if eta * count as f32 <= 2.0 || eta <= dictionary.safe_step() => Step::Safe(eta),
        Some(eta) => Step::Checked(eta),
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

/// Converts `stages` for the packed solver. Each run of safe steps on one support becomes a single stage, where
/// that is less work.
pub fn summed(stages: &[Stage]) -> Vec<Stage<PackedStep>> {
    let single = |&Stage { step, before, keep, done }: &Stage| Stage {
        step: PackedStep::Single(step),
        before,
        keep,
        done,
    };
    let runs = stages.chunk_by(|one, next| one.before == next.before);
    runs.flat_map(|run| sum(run).map_or_else(|| run.iter().map(single).collect(), |stage| vec![stage]))
        .collect()
}

/// Replaces a run of n safe steps by one stage, if a short series can. Along an eigenvector of the Gram matrix with
/// eigenvalue h, the steps add up to (1 − (1 − ηh)ⁿ)/h times the gradient, and the series approximates that function.
fn sum(run: &[Stage]) -> Option<Stage<PackedStep>> {
    let Stage { step: Step::Safe(eta), before, keep, done } = *run.last().filter(|_| run.len() > 5)? else {
        return None;
    };
    let eigenvalue_bound = (before as f32).min(2.0 / eta);
    let eta = f64::from(eta);
    let mut terms = [0.0; NODES];
    for node in (0..NODES).map(|node| (PI * (node as f64 + 0.5) / NODES as f64).cos()) {
        let eigenvalue = f64::from(eigenvalue_bound) * (node + 1.0) / 2.0;
        let total_step = (1.0 - (1.0 - eta * eigenvalue).powi(run.len() as i32)) / eigenvalue;
        let (mut earlier, mut chebyshev) = (node, 1.0);
        for term in &mut terms {
            *term += 2.0 * total_step * chebyshev / NODES as f64;
            (earlier, chebyshev) = (chebyshev, 2.0 * node * chebyshev - earlier);
        }
    }
    terms[0] /= 2.0;
    let count = terms.iter().rposition(|term| term.abs() > 1e-7 * terms[0])? + 1;
    let step = PackedStep::Summed {
        terms: terms[..count].iter().map(|&term| term as f32).collect(),
        eigenvalue_bound,
    };
    (count < run.len().min(NODES / 2)).then_some(Stage { step, before, keep, done })
}
