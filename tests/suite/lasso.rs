//! The L1 coders, judged by the KKT conditions.

use atomscope::coding::Coder;
use atomscope::model::{Activation, Dictionary, Encoder};
use ndarray::Array1;

use crate::support::*;

const SHAPES: [(usize, usize); 8] = [(1, 1), (1, 5), (7, 1), (9, 3), (5, 11), (33, 8), (70, 13), (40, 40)];

#[test]
fn codes_meet_the_kkt_conditions_on_awkward_input() {
    for problem in awkward_problems(&SHAPES) {
        let atoms = wide(problem.atoms.view());
        for (method, tolerance) in [("smo", 1.01e-3), ("lasso", 1e-4), ("feature-sign", 1e-4)] {
            // The smaller λ leaves as many active atoms as there are dimensions.
            for (share, positive) in [(0.3, false), (0.01, false), (0.05, true)] {
                let lambda = f64::from((share * problem.typical_correlation()) as f32);
                let chosen = format!("method={method} lambda={lambda:e} non-negative={positive}");
                let (solved, diagnostics) = problem.solve(&chosen);
                assert_eq!(diagnostics.not_converged, 0, "{}, {chosen}", problem.name);
                for [signal, code] in solved {
                    let violation = kkt_violation(
                        &atoms.dot(&residual(atoms.view(), &signal, &code)),
                        &code,
                        lambda,
                        positive,
                    );
                    let scale = largest(atoms.dot(&signal));
                    assert!(
                        violation <= tolerance * scale,
                        "{}, {chosen}: {:e}",
                        problem.name,
                        violation / scale
                    );
                    assert!(
                        !positive || code.iter().all(|&value| value >= 0.0),
                        "{}, {chosen}",
                        problem.name
                    );
                }
            }
        }
    }
}

#[test]
fn with_no_penalty_the_fit_is_least_squares() {
    for problem in awkward_problems(&[(5, 11), (20, 6)]) {
        let (atoms, all) = (wide(problem.atoms.view()), Vec::from_iter(0..problem.atoms.nrows()));
        for method in ["lasso", "feature-sign"] {
            let ((solved, diagnostics), name) =
                (problem.solve(&format!("method={method} lambda=0")), &problem.name);
            let mut misses = 0;
            for [signal, code] in solved {
                let left = residual(atoms.view(), &signal, &code);
                misses += usize::from(largest(atoms.dot(&left)) > 1.01e-3 * largest(atoms.dot(&signal)));
                let excess = energy(left.view()) - least_squares_error(atoms.view(), &signal, &all);
                assert!(
                    !name.starts_with("general") || excess <= 1e-5 * energy(signal.view()),
                    "{name}, {method}"
                );
            }
            // Near duplicates can be too ill-conditioned for single precision, and then it must say so.
            assert!(
                misses <= diagnostics.not_converged && (misses == 0 || name.starts_with("near duplicates")),
                "{name}, {method}"
            );
        }
    }
}

#[test]
fn smo_the_homotopy_and_feature_sign_agree() {
    let (atoms, signals) = (unit_rows(gaussian(100, 30, 1)), gaussian(200, 30, 2));
    let codes =
        |chosen: &str| encode(&atoms, &signals, &format!("lambda=0.6 {chosen}")).unwrap().codes.to_dense();
    let exact = codes("method=lasso");
    assert!(exact.iter().filter(|&&value| value != 0.0).count() > 200 * 10);
    for chosen in ["method=smo tolerance=1e-6", "method=feature-sign"] {
        assert!(largest(wide((codes(chosen) - &exact).view())) < 1e-3, "{chosen}");
    }
}

#[test]
fn lars_is_the_lasso_where_the_next_atom_would_enter() {
    for problem in awkward_problems(&[(9, 3), (33, 8), (70, 13)]) {
        let lengths = wide(problem.atoms.view()).map_axis(ndarray::Axis(1), |atom| energy(atom).sqrt());
        let atoms = wide(unit_rows(problem.atoms.clone()).view());
        for (k, positive) in [(1, false), (2, true), (5, false), (9, false)] {
            for [signal, code] in problem.solve(&format!("method=lars k={k} non-negative={positive}")).0 {
                let (code, slack) = (code * &lengths, 3e-3 * energy(signal.view()).sqrt());
                let gradient = atoms.dot(&residual(atoms.view(), &signal, &code));
                let unused = (0..code.len()).filter(|&atom| code[atom] == 0.0);
                let lambda = largest(
                    unused.map(|atom| if positive { gradient[atom].max(0.0) } else { gradient[atom] }),
                );
                assert!(support(&code).len() <= k, "{}", problem.name);
                assert!(
                    kkt_violation(&gradient, &code, lambda, positive) <= slack,
                    "{}, k = {k}",
                    problem.name
                );
            }
        }
    }
}

#[test]
fn fase_meets_its_kkt_conditions_and_scores_as_written() {
    let (atoms, signals) = (gaussian(37, 10, 3) * 0.4, gaussian(30, 10, 4));
    let (dictionary, wide_atoms) = (Dictionary::new(atoms.clone()).unwrap(), wide(atoms.view()));
    let weights = gaussian(37, 10, 5) * 0.2;
    let encoder = Encoder { activation: Activation::Sigmoid, weights, bias: Array1::from_elem(37, -1.0) };
    for (warm_start, positive) in [(false, false), (true, false), (true, true)] {
        let chosen = settings(&format!("lambda=0.5 alpha=2 warm-start={warm_start} non-negative={positive}"));
        let coder = Coder::new(&dictionary, Some(&encoder), &chosen, Some(1.0)).unwrap();
        let codes = coder.encode(signals.view()).unwrap().codes;
        let (mut objective, mut worst, mut worst_at_guess) = (0.0, 0.0_f64, 0.0_f64);
        for (signal, code) in signals.rows().into_iter().zip(codes.to_dense().rows()) {
            let (signal, code) = (wide(signal), wide(code));
            let guess =
                wide(encoder.weights.view()).dot(&signal).mapv(|input| 1.0 / (1.0 + (1.0 - input).exp()));
            let gradient = |code: &Array1<f64>| {
                wide_atoms.dot(&residual(wide_atoms.view(), &signal, code)) + 2.0 * (&guess - code)
            };
            let violation = kkt_violation(&gradient(&code), &code, 0.5, positive);
            assert!(violation <= 1.01e-3 * largest(wide_atoms.dot(&signal)));
            (worst, worst_at_guess) = (
                worst.max(violation),
                worst_at_guess.max(kkt_violation(&gradient(&guess), &guess, 0.5, positive)),
            );
            objective += 0.5 * energy(residual(wide_atoms.view(), &signal, &code).view())
                + 0.5 * code.abs().sum()
                + energy((&code - &guess).view());
        }
        let score = coder.score_optimality(signals.view(), &codes).unwrap();
        assert!((score.objective() / (objective / 30.0) - 1.0).abs() < 1e-5);
        assert!((f64::from(score.violations.largest) - worst).abs() < 1e-5 && score.violations.count == 0);
        let at_start = coder.violations_at_start(signals.view()).unwrap();
        assert!((f64::from(at_start.largest) / worst_at_guess - 1.0).abs() < 1e-4 && at_start.count > 30);
    }
}
