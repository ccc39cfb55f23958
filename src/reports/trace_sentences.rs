//! The Inspect tab's sentences, which describe a coder's next step with the numbers from its trace.

use crate::coding::{ETA, Event, Method, SolverState};
use crate::jobs::Trace;
use crate::numbers::{count, figure, plural};

impl Trace {
    /// A sentence that describes the step after `at`, or how the coder ended if `at` is its last step.
    pub fn sentence(&self, at: usize) -> String {
        let Some(next) = self.steps.get(at + 1) else { return self.ending() };
        let number = |value: f32| figure(value.into());
        let error =
            format!("the error goes from {} to {}", figure(self.errors[at]), figure(self.errors[at + 1]));
        let used = next.code.nonzeros();
        let level = || number(self.path_lambda(at + 1));
        match (self.method, next.event) {
            (_, Event::Refitted) => format!("Finally, least squares refits the {} chosen, and {error}.", plural(used, "atom")),
            (_, Event::Skipped(steps)) => format!("{} of the same kind follow, which are not shown: {error}.", plural(steps, "more step")),
            (_, Event::Solved(atom)) => self.smo_step(at, atom),
            (Method::Lasso | Method::Lars, Event::Entered(atom)) => {
                format!("The penalty falls to {}, where atom {atom} is as correlated with the residual as any other, so it enters the support.", level())
            }
            (Method::Lasso | Method::Lars, Event::Left(atom)) => {
                format!("The penalty falls to {}, where the coefficient of atom {atom} reaches zero, so it leaves the support.", level())
            }
            (Method::Lars, _) => format!("The penalty falls to {}, and the path stops with {} in use.", level(), plural(used, "atom")),
            (Method::Lasso, _) => "No other atom enters or leaves the support before the penalty reaches λ, so the coefficients move in a straight line to the solution.".to_owned(),
            (Method::FeatureSign, Event::Entered(atom)) => {
                let sign = if self.guessed_sign(at + 1, atom) > 0.0 { "positive" } else { "negative" };
                format!("The coefficients are optimal for the signs guessed so far. The gradient of atom {atom} lies furthest outside the ±λ band, so it enters with its sign guessed {sign}.")
            }
            (Method::FeatureSign, Event::Left(atom)) => format!("On the way to the solution for the guessed signs, the coefficient of atom {atom} reaches zero, so it leaves the support."),
            (Method::FeatureSign, Event::Iterated(_)) => "Some coefficients cross zero on the way to the solution for the guessed signs, so those guesses are flipped.".to_owned(),
            (Method::FeatureSign, _) => "The coefficients are optimal for the guessed signs, and no other atom has a gradient outside the ±λ band.".to_owned(),
            (Method::Omp, Event::Entered(atom)) => {
                format!("Atom {atom} is most correlated with the residual, at {}, so it joins the support. All the coefficients are refitted, and {error}.", number(self.negative_gradient(at)[atom]))
            }
            (Method::Ormp, Event::Entered(atom)) => format!("Atom {atom} lowers the error most once all the coefficients are refitted, so it joins the support: {error}."),
            (_, Event::Swapped { out, into }) => format!("Swapping atom {out} for atom {into} improves the fit: {error}."),
            (Method::Fsa, Event::Iterated(kept)) => self.fsa_step(at, kept),
            (Method::Irls, _) => format!("Iteration {} solves least squares again, with each atom weighted by its last coefficient, so that large ones grow and small ones fade.", at + 1),
            _ => format!("Each support in the beam grows by an atom and the best few are kept. For the best support, {error}."),
        }
    }

    fn smo_step(&self, at: usize, atom: usize) -> String {
        let violations = self.violations(at);
        let others = violations
            .indexed_iter()
            .filter(|&(other, &size)| other != atom && size > self.tolerance)
            .count();
        let who = match others {
            0 => format!("Atom {atom} is furthest from the KKT conditions"),
            _ => {
                format!("{} atoms break the KKT conditions. Atom {atom} breaks them most", count(others + 1))
            }
        };
        let [size, from, to] = [violations[atom], self.code(at)[atom], self.code(at + 1)[atom]]
            .map(|value| figure(value.into()));
        format!("{who}, by {size}, so SMO solves for it alone: its coefficient goes from {from} to {to}.")
    }

    fn fsa_step(&self, at: usize, kept: usize) -> String {
        let [(done, before), (then, _)] = [at, at + 1].map(|at| self.annealed(at));
        let steps = match (then - done, self.settings.get(&ETA)) {
            (1, None) => format!("Iteration {then} takes a gradient step of the best length"),
            (1, Some(eta)) => format!("Iteration {then} takes a gradient step of η = {eta}"),
            _ => format!("Iterations {} to {then} take gradient steps", done + 1),
        };
        let cut = if kept < before {
            format!(
                ", and the {} smallest coefficients fall under the cut-off, leaving {kept}",
                before - kept
            )
        } else {
            String::new()
        };
        format!("{steps} on {}{cut}.", plural(before, "atom"))
    }

    /// For FSA, the number of iterations done by step `at`, and the number of atoms that survive them.
    pub(super) fn annealed(&self, at: usize) -> (usize, usize) {
        let known = self.steps[..=at].iter().rev().find_map(|step| match (step.event, &step.solver_state) {
            (Event::Iterated(kept), SolverState::Iterations(done)) => Some((*done, kept)),
            _ => None,
        });
        known.unwrap_or((0, self.model.dictionary.atom_count()))
    }

    fn guessed_sign(&self, at: usize, atom: usize) -> f32 {
        let SolverState::Signs(signs) = &self.steps[at].solver_state else { return 0.0 };
        signs.iter().find(|(known, _)| *known == atom).map_or(0.0, |&(_, sign)| sign)
    }

    fn ending(&self) -> String {
        let used = plural(self.steps[self.last()].code.nonzeros(), "atom");
        let error = figure(self.errors[self.last()]);
        let is_optimal =
            self.method.is_l1() && self.violations(self.last()).iter().all(|&size| size <= self.tolerance);
        let why = if is_optimal {
            "No atom breaks the KKT conditions, so this code is optimal"
        } else {
            "That is the end"
        };
        format!("{why}: {used}, and an error of {error}.")
    }
}
