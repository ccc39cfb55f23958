//! Traces, the plane, and going back in a run.

use atomscope::Cancel;
use atomscope::coding::{Event, Method};
use atomscope::jobs::{HalfStep, Penalty, Plane, Trace};
use ndarray::Axis;
use rand::RngExt;

use crate::support::*;

fn traces(chosen: &str) -> Vec<Trace> {
    let training = trained(&small_plan(""), 30);
    let trace = |row| {
        let signal = training.trainer.data().training.row(row).to_owned();
        Trace::new(training.trainer.model(), &settings(chosen), signal, &Cancel::default()).unwrap()
    };
    (0..6).map(trace).collect()
}

#[test]
fn every_coders_trace_ends_in_the_batch_result_and_explains_each_step() {
    let training = trained(&small_plan(""), 30);
    let signals = training.trainer.data().some_training(6);
    let variants = ["refit=true", "refit=false lambda=0.3 eta=0.01 iterations=60 warm-start=true"];
    for (method, variant) in Method::NAMES.iter().flat_map(|method| variants.map(|variant| (method, variant)))
    {
        let chosen = format!("method={method} k=4 {variant}");
        let batch = training
            .trainer
            .model()
            .with_coder(settings(&chosen))
            .unwrap()
            .coder()
            .unwrap()
            .encode(signals)
            .unwrap()
            .codes
            .to_dense();
        for (trace, wanted) in traces(&chosen).iter().zip(batch.axis_iter(Axis(0))) {
            assert!(largest(wide((trace.code(trace.last()) - wanted).view())) < 1e-5, "{chosen}");
            assert_eq!(trace.steps[0].event, Event::Started);
            for at in (0..=trace.last()).step_by(trace.last() / 20 + 1) {
                let sentence = trace.sentence(at);
                assert!(
                    sentence.ends_with('.') && !sentence.contains("NaN") && !trace.plots(at).is_empty(),
                    "{chosen}: {sentence}"
                );
            }
        }
    }
}

#[test]
fn the_atom_that_a_sentence_names_is_the_one_that_it_describes() {
    for method in ["smo", "fase", "omp", "lasso"] {
        for trace in traces(&format!("method={method} lambda=0.4 alpha=1")) {
            let (atoms, signal) = (wide(trace.model.dictionary.atoms()), wide(trace.signal.view()));
            for at in 0..trace.last() {
                let (Event::Solved(atom) | Event::Entered(atom)) = trace.steps[at + 1].event else {
                    continue;
                };
                assert!(trace.sentence(at).to_lowercase().contains(&format!("atom {atom} ")));
                // The homotopy's atom is the most correlated where it enters, which is after the step.
                let code = wide(trace.code(at + usize::from(method == "lasso")).view());
                let mut gradient = atoms.dot(&residual(atoms.view(), &signal, &code));
                trace.guess.iter().for_each(|guess| gradient += &(wide(guess.view()) - &code));
                let size = |atom: usize| match method {
                    "smo" | "fase" => kkt_violation(
                        &ndarray::array![gradient[atom]],
                        &ndarray::array![code[atom]],
                        0.4,
                        false,
                    ),
                    _ => gradient[atom].abs(),
                };
                assert!(size(atom) > largest((0..gradient.len()).map(size)) - 1e-3, "{method}, step {at}");
            }
        }
    }
}

#[test]
fn a_very_long_trace_is_cut_but_still_ends_in_the_result() {
    let trace = traces("method=fsa iterations=5000 mu=0 k=30 refit=false").remove(0);
    assert!(trace.last() == 3001 && trace.steps[3001].event == Event::Skipped(2000));
    assert!(trace.sentence(3000).contains("2,000 more steps"));
}

#[test]
fn in_the_plane_no_code_in_the_set_beats_the_best() {
    let mut generator = generator(1);
    for round in 0..40 {
        let mut number = |reach: f32| generator.random_range(-reach..reach);
        let (first, penalty) = (number(180.0), Penalty::ALL[round % 4]);
        let plane = Plane {
            signal: [number(2.0), number(2.0)],
            angles: [first, first + 90.0 + number(70.0)],
            penalty,
            ..Plane::default()
        };
        let (solution, lasso) =
            (plane.solve().unwrap(), Plane { penalty: Penalty::L1, ..plane.clone() }.solve().unwrap().best);
        let error = |code: [f32; 2]| {
            (ndarray::aview1(&code).dot(&plane.atoms()) - ndarray::aview1(&plane.signal)).pow2().sum()
        };
        let power = [1.0, 2.0, 0.5, 0.0][round % 4];
        let is_inside = |[one, other]: &[f32; 2]| match penalty {
            Penalty::L0 => one * other == 0.0,
            _ => {
                one.abs().powf(power) + other.abs().powf(power)
                    <= (lasso[0].abs() + lasso[1].abs()).powf(power)
            }
        };
        let grid =
            (0..121 * 121).map(|index| [index / 121 - 60, index % 121 - 60].map(|step| step as f32 / 20.0));
        assert!(grid.filter(is_inside).all(|code| error(code) > error(solution.best) - 1e-3), "{plane:?}");
        for (method, path) in solution.paths.iter().filter(|_| penalty == Penalty::L1) {
            assert!((error(path[path.len() - 1]) - error(solution.best)).abs() < 0.01, "{method:?}");
        }
    }
}

#[test]
fn a_rewound_run_is_the_run_as_it_was_at_any_step() {
    let (mut training, cancel, mut seen) = (trained(&small_plan(""), 0), Cancel::default(), Vec::new());
    for step in 0..400 {
        if step % 3 == 0 {
            training.measure(&cancel).unwrap();
        }
        seen.push(training.trainer.model().dictionary.atoms().to_owned());
        for (_, change) in
            [(99, "0:lambda=0.6"), (200, "0:method=omp"), (200, "0:k=2")].iter().filter(|(at, _)| *at == step)
        {
            training.follow(&change.parse().unwrap()).unwrap();
        }
        training.step(&cancel).unwrap();
    }
    for goal in [0, 1, 98, 99, 100, 101, 200, 201, 205, 398] {
        let mut rewound = training.rewound(goal).unwrap();
        assert!(goal - rewound.trainer.progress().steps < 30);
        while rewound.trainer.progress().steps < goal {
            rewound.replay(&training, &cancel).unwrap();
        }
        assert!(rewound.trainer.model().dictionary.atoms() == seen[goal], "step {goal}");
    }
    let kept: std::collections::HashSet<_> = (0..400).map(|step| training.checkpoint_step(step)).collect();
    assert_eq!(kept.len(), 64);
}

#[test]
fn the_first_half_of_a_step_changes_nothing_and_the_second_lowers_its_error() {
    let (mut training, whole) = (
        trained(&small_plan("method=omp update=block"), 2),
        trained(&small_plan("method=omp update=block"), 3),
    );
    let (batch, old) = (
        training.trainer.code_batch(&Cancel::default()).unwrap(),
        training.trainer.model().dictionary.clone(),
    );
    training.trainer.step().unwrap();
    assert!(training.trainer.model().dictionary.atoms() == whole.trainer.model().dictionary.atoms());
    let (before, after) = HalfStep::of(&batch, &old, Some(&training.trainer.model().dictionary)).errors;
    assert!(after.unwrap() < before);
}

#[test]
fn the_principal_components_are_orthogonal_and_in_order() {
    let training = trained(&small_plan("start=pca"), 0);
    let (atoms, signals) = (training.trainer.model().dictionary.atoms(), &training.trainer.data().training);
    let (gram, energies) = (atoms.dot(&atoms.t()), signals.dot(&atoms.t()).pow2().sum_axis(Axis(0)));
    assert!(
        gram.indexed_iter()
            .all(|((row, column), cosine)| (cosine - f32::from(row == column && row < 36)).abs() < 1e-5)
    );
    assert!(energies.iter().is_sorted_by(|one, next| one >= next));
}
