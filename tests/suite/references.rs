//! IRLS and the dictionary updates, against their formulas written out plainly in double precision.

use atomscope::data::Dataset;
use atomscope::learning::Trainer;
use ndarray::{Array1, Array2, Axis};
use rand::RngExt;

use crate::support::*;

/// Gaussian elimination, which needs no pivoting on a positive definite matrix.
fn solve(mut matrix: Array2<f64>, mut right: Array1<f64>) -> Array1<f64> {
    for pivot in 0..right.len() {
        for row in (0..right.len()).filter(|&row| row != pivot) {
            let (factor, above) =
                (matrix[[row, pivot]] / matrix[[pivot, pivot]], matrix.row(pivot).to_owned());
            matrix.row_mut(row).scaled_add(-factor, &above);
            right[row] -= factor * right[pivot];
        }
    }
    right / matrix.diag()
}

#[test]
fn irls_takes_the_steps_of_its_formula_on_either_schedule() {
    for ((count, length), schedule) in [(14, 8), (5, 8)]
        .into_iter()
        .flat_map(|shape| ["poster", "adaptive"].map(|schedule| (shape, schedule)))
    {
        let (atoms, signal) = (unit_rows(gaussian(count, length, 1)), unit_rows(gaussian(1, length, 2)));
        let (dictionary, mut code, mut smoothing) = (wide(atoms.view()), Array1::<f64>::ones(count), 1.0_f64);
        for iteration in 1..=30 {
            let weighted =
                &dictionary * &code.mapv(|value| (value * value + smoothing).powf(0.75)).insert_axis(Axis(1));
            let system = dictionary.t().dot(&weighted) + Array2::<f64>::eye(length) * 1e-5;
            let next = weighted.dot(&solve(system, wide(signal.row(0))));
            let change = energy((&next - &code).view()).sqrt();
            code = next;

            let chosen =
                format!("method=irls k={count} refit=false schedule={schedule} iterations={iteration}");
            let coded = encode(&atoms, &signal, &chosen).unwrap();
            assert!(largest(wide(coded.codes.to_dense().row(0)) - &code) < 1e-5, "{chosen}");
            match schedule {
                "poster" if change < 1e-3 => break,
                "poster" => smoothing = 1.0 / f64::from(iteration + 1),
                _ if change < smoothing.sqrt() / 100.0 => smoothing /= 10.0,
                _ => {}
            }
        }
    }
}

#[test]
fn irls_solves_compressed_sensing() {
    let (atoms, mut codes, mut generator) =
        (gaussian(240, 60, 1), Array2::<f32>::zeros((12, 240)), generator(2));
    for mut code in codes.rows_mut() {
        for atom in rand::seq::index::sample(&mut generator, 240, 9) {
            code[atom] = generator.random_range(1.0..2.0) * if generator.random() { 1.0 } else { -1.0 };
        }
    }
    let coded = encode(&atoms, &codes.dot(&atoms), "method=irls k=9").unwrap();
    assert!(
        largest(wide((coded.codes.to_dense() - codes).view())) < 1e-3 && coded.diagnostics.not_converged == 0
    );
}

/// A run on 60 signals, each of whose steps takes them all.
fn trainer(update: &str) -> Trainer {
    let settings =
        settings(&format!("atoms=30 method=omp k=3 hold-out=0 replace=false start=noise update={update}"));
    Trainer::new(Dataset::from_table(&(gaussian(60, 7, 1) * 3.0), &settings).unwrap(), &settings).unwrap()
}

/// Takes a step, and returns the signals, the atoms and the codes from before it.
fn step(trainer: &mut Trainer) -> [Array2<f64>; 3] {
    let (model, signals) = (trainer.model().clone(), trainer.data().training.clone());
    trainer.step().unwrap();
    [signals.view(), model.dictionary.atoms(), model.encode(signals.view()).unwrap().to_dense().view()]
        .map(wide)
}

fn assert_atoms(trainer: &Trainer, wanted: &Array2<f64>) {
    let wanted = unit_rows(wanted.mapv(|sample| sample as f32));
    assert!(largest(wide((wanted - trainer.model().dictionary.atoms()).view())) < 2e-5);
}

#[test]
fn an_online_step_is_one_sweep_of_block_descent_on_faded_statistics() {
    let mut trainer = trainer("online");
    let variance = f64::from(trainer.data().sample_rms()).powi(2);
    // The first atoms count as a tenth of an atom's share of the energy.
    let faith = 0.1 * variance * 7.0 / 30.0;
    let mut code_products = Array2::<f64>::eye(30) * faith;
    let mut signal_products = wide(trainer.model().dictionary.atoms()) * faith;
    for seen in [0.0, 60.0, 120.0] {
        let [signals, mut atoms, codes] = step(&mut trainer);
        // The memory spans an eighth of the signals so far, and one more for each atom.
        let share = 60.0 / (60.0 + seen / 8.0 + 30.0);
        code_products = code_products * (1.0 - share) + codes.t().dot(&codes) * (share / 60.0);
        signal_products = signal_products * (1.0 - share) + codes.t().dot(&signals) * (share / 60.0);
        for atom in 0..30 {
            let gradient = &signal_products.row(atom) - code_products.row(atom).dot(&atoms);
            let moved = &atoms.row(atom) + gradient / code_products[[atom, atom]];
            atoms.row_mut(atom).assign(&(&moved / energy(moved.view()).sqrt().max(1.0)));
        }
        assert_atoms(&trainer, &atoms);
    }
}

#[test]
fn a_ksvd_step_is_one_power_iteration_on_each_atoms_error() {
    let mut trainer = trainer("ksvd");
    let [signals, mut atoms, mut codes] = step(&mut trainer);
    for atom in 0..30 {
        let users = support(&codes.column(atom).to_owned());
        if users.is_empty() {
            continue;
        }
        let weights = codes.column(atom).select(Axis(0), &users);
        codes.column_mut(atom).fill(0.0);
        let errors = (&signals - codes.dot(&atoms)).select(Axis(0), &users);
        let direction = weights.dot(&errors);
        atoms.row_mut(atom).assign(&(&direction / energy(direction.view()).sqrt()));
        users
            .iter()
            .zip(errors.dot(&atoms.row(atom)))
            .for_each(|(&user, weight)| codes[[user, atom]] = weight);
    }
    assert_atoms(&trainer, &atoms);
}
