//! The trainer, against planted answers, finite differences and optimality conditions.

use atomscope::catalogue::Preset;
use atomscope::coding::{METHOD, Method};
use atomscope::data::Dataset;
use atomscope::files::Source;
use atomscope::jobs::Plan;
use atomscope::learning::{Limit, Start, Stopping, Trainer, Update};
use atomscope::model::Activation;
use atomscope::{Cancel, Error};
use ndarray::{Array2, Axis};
use rand::RngExt;

use crate::support::*;

/// 50 atoms of 20 samples, and signals that each mix three of them, with a little noise.
pub fn planted() -> (Array2<f32>, Array2<f32>) {
    let (atoms, mut generator) = (unit_rows(gaussian(50, 20, 1)), generator(2));
    let mut signals = gaussian(2000, 20, 3) * 0.01;
    for mut signal in signals.rows_mut() {
        for atom in rand::seq::index::sample(&mut generator, 50, 3) {
            signal.scaled_add(
                generator.random_range(0.5..1.5) * if generator.random() { 1.0 } else { -1.0 },
                &atoms.row(atom),
            );
        }
    }
    (atoms, signals)
}

fn trained_on(signals: &Array2<f32>, chosen: &str, steps: usize) -> Trainer {
    let settings = settings(&format!("hold-out=0 {chosen}"));
    let mut trainer = Trainer::new(Dataset::from_table(signals, &settings).unwrap(), &settings).unwrap();
    for _ in 0..steps {
        trainer.step().unwrap();
    }
    trainer
}

#[test]
fn training_recovers_a_planted_dictionary() {
    let (atoms, signals) = planted();
    let recipes = [
        // FASE's α term is a ridge, which pulls neighbouring atoms a little towards each other.
        ("method=fase", 3000, 0.95),
        ("method=fase alpha=0.1", 500, 0.99),
        ("method=lasso", 500, 0.99),
        ("method=fsa k=3", 500, 0.99),
        ("method=omp k=3 update=ksvd", 60, 0.99),
        ("method=ormp k=3 update=block", 60, 0.99),
        ("method=feature-sign update=dual", 60, 0.99),
        ("method=smo update=gradient", 600, 0.99),
    ];
    for (chosen, steps, least_cosine) in recipes {
        let trainer = trained_on(&signals, &format!("atoms=50 {chosen}"), steps);
        let cosines = atoms.dot(&trainer.model().dictionary.atoms().t());
        let found = cosines
            .rows()
            .into_iter()
            .filter(|row| row.iter().any(|cosine| cosine.abs() > least_cosine))
            .count();

        assert!(found >= 45, "{chosen}: found {found} of 50");
    }
}

#[test]
fn data_of_any_size_is_learned_alike() {
    let (_, signals) = planted();
    for update in Update::NAMES {
        let error_left = |scale: f32| {
            let trainer = trained_on(
                &(&signals * scale),
                &format!("atoms=30 method=lasso batch=200 update={update}"),
                15,
            );
            let (coder, signals) = (trainer.coder().unwrap(), trainer.data().training.view());
            coder.score(signals, &coder.encode(signals).unwrap().codes).unwrap().objective()
                / f64::from(scale).powi(2)
        };
        for scale in [1e-20, 1e20] {
            assert!((error_left(scale) / error_left(1.0) - 1.0).abs() < 0.01, "{update} at {scale}");
        }
    }
}

#[test]
fn default_fase_gives_sparse_codes_on_small_and_large_data() {
    for scale in [1e-6, 1.0, 255.0, 1e6] {
        let signals = planted().1 * scale;
        let codes = trained_on(&signals, "atoms=50", 60).model().encode(signals.view()).unwrap();
        assert!((2..12).contains(&(codes.nonzeros() / 2000)), "at {scale}: {}", codes.nonzeros() / 2000);
    }
}

/// The central difference of `loss` by each entry of `at`.
fn finite_differences(at: &Array2<f64>, loss: impl Fn(&Array2<f64>) -> f64) -> Array2<f64> {
    Array2::from_shape_fn(at.dim(), |entry| {
        let moved = |by: f64| {
            let mut moved = at.clone();
            moved[entry] += by;
            loss(&moved)
        };
        (moved(1e-6) - moved(-1e-6)) / 2e-6
    })
}

#[test]
fn fase_steps_down_the_gradients_that_finite_differences_give() {
    for &activation in Activation::ALL {
        let chosen = format!(
            "atoms=7 update=gradient replace=false lambda=0.4 alpha=0.7 alpha1=0.2 alpha2=0.3 eta1=0.1 eta2=0.05 activation={}",
            activation.name()
        );
        let mut trainer = trained_on(&gaussian(9, 5, 4), &chosen, 3);
        let before = trainer.model().clone();
        let (signals, encoder) = (wide(trainer.data().training.view()), before.encoder.as_ref().unwrap());
        let codes = wide(before.encode(trainer.data().training.view()).unwrap().to_dense().view());
        trainer.step().unwrap();

        // Equation 3.10 of Mahnaz (2015), as a mean over the batch.
        let loss = |atoms: &Array2<f64>, weights: &Array2<f64>, bias: &Array2<f64>| {
            let mut guesses = signals.dot(&weights.t());
            guesses.zip_mut_with(bias, |input, bias| {
                *input = match activation {
                    Activation::Sigmoid => 1.0 / (1.0 + (-*input - bias).exp()),
                    Activation::PlainSigmoid => 1.0 / (1.0 + (-*input).exp()),
                    Activation::Tanh => input.tanh(),
                    Activation::Relu => (*input + bias).max(0.0),
                    Activation::SoftThreshold => (input.abs() + bias).max(0.0).copysign(*input),
                }
            });
            let data_terms =
                (&signals - codes.dot(atoms)).pow2().sum() + 0.7 * (&codes - guesses).pow2().sum();
            0.5 * (data_terms / 9.0 + 0.2 * atoms.pow2().sum() + 0.3 * weights.pow2().sum())
        };
        let (atoms, weights) = (wide(before.dictionary.atoms()), wide(encoder.weights.view()));
        let bias = wide(encoder.bias.view()).insert_axis(Axis(0));
        let new_atoms = &atoms - 0.1 * finite_differences(&atoms, |atoms| loss(atoms, &weights, &bias));
        let new_weights =
            &weights - 0.05 * finite_differences(&weights, |weights| loss(&atoms, weights, &bias));
        let mut new_bias = &bias - 0.05 * finite_differences(&bias, |bias| loss(&atoms, &weights, bias));
        if activation == Activation::SoftThreshold {
            new_bias.mapv_inplace(|bias| bias.min(1e-3 * f64::from(trainer.data().sample_rms())));
        }

        let (after, encoder) = (trainer.model(), trainer.model().encoder.as_ref().unwrap());
        assert!(
            largest(wide(
                (unit_rows(new_atoms.mapv(|value| value as f32)) - after.dictionary.atoms()).view()
            )) < 1e-6,
            "{activation:?}"
        );
        assert!(
            largest(&new_weights - wide(encoder.weights.view())) < 1e-6
                && largest(new_weights - weights) > 1e-4,
            "{activation:?}"
        );
        assert!(largest(new_bias - wide(encoder.bias.view())) < 1e-6, "{activation:?}");
    }
}

#[test]
fn block_and_dual_reach_the_same_constrained_optimum() {
    let (signals, chosen) = (gaussian(400, 10, 5), "atoms=16 method=lasso replace=false");
    let start = trained_on(&signals, chosen, 0);
    let (signals_in_order, codes) =
        (&start.data().training, start.model().encode(start.data().training.view()).unwrap().to_dense());
    for update in ["block", "dual"] {
        let atoms = trained_on(&signals, &format!("{chosen} update={update}"), 1)
            .model()
            .dictionary
            .atoms()
            .to_owned();
        // At the optimum, the error pulls each atom straight out of the unit ball.
        let gradient = unit_rows(codes.t().dot(&(signals_in_order - codes.dot(&atoms))));
        assert!(largest(wide((gradient - atoms).view())) < 2e-3, "{update}");
    }
}

#[test]
fn every_coder_goes_with_every_update_and_start() {
    for (index, (method, update)) in Method::NAMES
        .iter()
        .flat_map(|method| Update::NAMES.iter().map(move |update| (method, update)))
        .enumerate()
    {
        let start = Start::NAMES[index % 3];
        let plan = small_plan(&format!(
            "patch=4 atoms=20 patches=300 hold-out=0 k=3 method={method} update={update} start={start}"
        ));
        let objective = |steps| trained(&plan, steps).score().unwrap().0.objective();
        assert!(objective(8) < objective(0), "{method}, {update}, {start}");
    }
}

#[test]
fn every_activation_learns_to_guess_the_codes() {
    for activation in Activation::NAMES {
        let miss = |steps| {
            trained(&small_plan(&format!("activation={activation}")), steps).score().unwrap().0.encoder_term
        };
        assert!(miss(200) < 0.97 * miss(0), "{activation}");
    }
}

#[test]
fn unused_and_twin_atoms_are_replaced() {
    let (mut atoms, signals) = planted();
    let first = atoms.row(0).to_owned();
    atoms.row_mut(1).assign(&first);
    atoms.row_mut(2).fill(0.0);
    for replace in [true, false] {
        let settings = settings(&format!("method=smo update=gradient eta1=0 replace={replace}"));
        let mut trainer = Trainer::starting_from(
            atoms.clone(),
            Dataset::from_table(&signals, &settings).unwrap(),
            &settings,
        )
        .unwrap();
        while trainer.progress().atom_usage.unused == 0 {
            trainer.step().unwrap();
        }
        let (atom_usage, dictionary) = (&trainer.progress().atom_usage, &trainer.model().dictionary);
        assert_eq!(
            (atom_usage.unused + atom_usage.duplicates, atom_usage.replaced),
            (2, if replace { 2 } else { 0 })
        );
        assert_eq!(dictionary.coherence() < 0.99 && dictionary.atoms()[[2, 0]] != 0.0, replace);
    }
}

#[test]
fn a_lambda_that_zeroes_every_code_leaves_the_atoms_alone() {
    let mut trainer = trained(&small_plan(""), 30).trainer;
    let before = trainer.model().dictionary.atoms().to_owned();
    trainer.steer(&small_plan("lambda=1000").settings).unwrap();
    for _ in 0..2000 {
        trainer.step().unwrap();
    }
    let cosines = (&before * &trainer.model().dictionary.atoms()).sum_axis(Axis(1));
    assert!(cosines.iter().all(|&cosine| cosine > 0.95), "{cosines}");
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let mut plans =
        ["", "prepare=whiten method=lasso update=dual", "method=beam update=ksvd", "method=fsa atoms=100"]
            .map(small_plan)
            .to_vec();
    plans.extend(Preset::ALL.iter().map(|preset| Plan {
        settings: small_plan("").settings.overlaid(&preset.settings()),
        ..Plan::default()
    }));
    for plan in plans {
        let run = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let training = trained(&plan, 4);
                let model = training.trainer.model();
                (model.dictionary.atoms().to_owned(), model.encoder.clone(), training.score().unwrap())
            })
        };
        assert!(run(1) == run(2) && run(1) == run(7), "{:?}", plan.settings);
    }
}

#[test]
fn switching_method_keeps_the_dictionary_and_the_run_replays() {
    let plan = small_plan("method=fsa");
    let mut steered = trained(&plan, 5).trainer;
    for chosen in ["lambda=0.5", "method=fsa k=3"] {
        let before = steered.model().dictionary.atoms().to_owned();
        steered.steer(&small_plan(chosen).settings).unwrap();
        assert_eq!(steered.model().dictionary.atoms(), before);
        let encoder = steered.model().encoder.clone();
        for _ in 0..5 {
            steered.step().unwrap();
        }
        assert!(encoder.is_some() && encoder != steered.model().encoder, "the encoder learns from any coder");
    }
    let mut replayed = trained(&plan, 0).trainer;
    for step in 0..15 {
        for change in steered.progress().changes.iter().filter(|change| change.step == step) {
            replayed.steer(&change.settings).unwrap();
        }
        replayed.step().unwrap();
    }
    assert_eq!(replayed.model().dictionary.atoms(), steered.model().dictionary.atoms());
    assert!(
        steered.steer(&small_plan("atoms=41").settings).is_err()
            && steered.model().settings.get(&METHOD) == Method::Fsa
    );
}

#[test]
fn divergence_keeps_the_last_good_model_and_names_a_fix() {
    for (chosen, key) in [("method=fsa eta=5", "eta"), ("eta2=1e5", "eta2")] {
        let mut trainer = trained(&small_plan("activation=relu"), 5).trainer;
        let (good, mut settings) =
            (trainer.model().clone(), small_plan(&format!("activation=relu {chosen}")).settings);
        trainer.steer(&settings).unwrap();
        let Err(Error::Diverged { setting, safe, .. }) = trainer.step().map_err(Error::from) else {
            panic!("{chosen} did not diverge")
        };
        assert!(setting.key == key && trainer.progress().steps == 5);
        assert!(
            trainer.model().dictionary.atoms() == good.dictionary.atoms()
                && trainer.model().encoder == good.encoder
        );
        settings.set(setting, safe).unwrap();
        trainer.steer(&settings).unwrap();
        trainer.step().unwrap();
    }
}

#[test]
fn default_fase_settles_on_a_colour_photograph() {
    let coffee = Source::file(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/images/coffee.png"));
    let mut training = trained(&Plan { sources: vec![coffee], ..small_plan("atoms=100") }, 600);
    let objectives = (0..20).map(|_| {
        training.trainer.step().unwrap();
        training.score().unwrap().0.objective()
    });
    let objectives: Vec<f64> = objectives.collect();
    assert!(
        objectives.iter().all(|objective| (objective / objectives[0] - 1.0).abs() < 0.002),
        "{objectives:?}"
    );
}

#[test]
fn a_run_left_alone_stops_once_it_has_levelled_off() {
    let mut training = trained(&small_plan("method=lasso"), 0);
    let mut stopping = Stopping::new(Limit::LevelledOff, &training.trainer);
    while stopping.share_done(&training.trainer, &Cancel::default()).unwrap() < 1.0 {
        training.trainer.step().unwrap();
    }
    let (steps, objective) = (training.trainer.progress().steps, training.score().unwrap().0.objective());
    assert!(
        objective < 1.02 * trained(&small_plan("method=lasso"), 3 * steps).score().unwrap().0.objective()
    );
}
