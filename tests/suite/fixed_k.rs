//! The fixed-k coders, against slow transcriptions and exhaustive search.

use atomscope::catalogue::Preset;
use atomscope::coding::{Coder, K, survivors};
use atomscope::files::{ECG, Source};
use atomscope::model::Dictionary;
use ndarray::{Array1, Array2};

use crate::support::*;

const FITTED: [&str; 6] = ["omp", "ormp", "beam", "fsa", "irls", "lars refit=true"];

#[test]
fn codes_are_least_squares_fits_on_at_most_k_atoms() {
    for problem in awkward_problems(&[(1, 1), (1, 5), (7, 1), (9, 3), (5, 11), (33, 8), (70, 13)]) {
        let (atoms, units) = (wide(problem.atoms.view()), wide(unit_rows(problem.atoms.clone()).view()));
        for k in [1, 3, 9, 20].into_iter().filter(|&k| k <= atoms.nrows()) {
            let positive = ["omp", "ormp", "beam", "lars refit=true"]
                .map(|method| format!("{method} non-negative=true"));
            for method in FITTED.into_iter().chain(positive.iter().map(String::as_str)) {
                let name = format!("{}, {method}, k = {k}", problem.name);
                for [signal, code] in problem.solve(&format!("method={method} k={k}")).0 {
                    let (left, used) = (residual(atoms.view(), &signal, &code), support(&code));
                    let gradient = units.dot(&left);
                    assert!(
                        used.len() <= k && energy(left.view()) <= energy(signal.view()) * (1.0 + 1e-6),
                        "{name}"
                    );
                    assert!(
                        largest(used.iter().map(|&atom| gradient[atom]))
                            <= 1e-3 * energy(signal.view()).sqrt(),
                        "{name}"
                    );
                    assert!(
                        !method.contains("non-negative") || code.iter().all(|&value| value >= 0.0),
                        "{name}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_later_refit_is_the_coders_own_and_a_swap_gains_what_trying_each_would() {
    let (atoms, signals) = (gaussian(14, 9, 1) * 3.0, gaussian(150, 9, 2) * 40.0);
    let dictionary = Dictionary::new(atoms.clone()).unwrap();
    let wide_atoms = wide(atoms.view());
    for chosen in ["method=lars k=3", "method=lasso lambda=300", "method=omp k=4", "method=beam k=3"] {
        let coder = Coder::new(&dictionary, None, &settings(chosen), None).unwrap();
        let codes = coder.encode(signals.view()).unwrap().codes;
        let refitted = coder.refit(signals.view(), &codes).unwrap().to_dense();
        let (mut before, mut after) = (0.0, 0.0);
        for (row, code) in codes.to_dense().rows().into_iter().enumerate() {
            let (signal, used) = (wide(signals.row(row)), support(&wide(code)));
            let error = |atoms: &[usize]| least_squares_error(wide_atoms.view(), &signal, atoms);
            let left = residual(wide_atoms.view(), &signal, &wide(refitted.row(row)));
            assert!((energy(left.view()) - error(&used)).abs() < 1e-5 * energy(signal.view()), "{chosen}");
            let swaps = (0..used.len()).flat_map(|slot| (0..14).map(move |atom| (slot, atom)));
            let swapped = |(slot, atom): (usize, usize)| [&used[..slot], &[atom], &used[slot + 1..]].concat();
            let others = swaps.filter(|(_, atom)| !used.contains(atom)).map(swapped);
            before += error(&used);
            after += others.map(|other| error(&other)).fold(error(&used), f64::min);
        }
        let gain = coder.gain_from_a_swap(signals.view(), &codes).unwrap();
        assert!(
            (gain - (1.0 - after / before)).abs() < 1e-4 && (gain == 0.0) == chosen.contains("beam"),
            "{chosen}: {gain}"
        );
    }
}

fn supports(count: usize, k: usize) -> Vec<Vec<usize>> {
    let sets = (0_u32..1 << count).filter(|set| set.count_ones() as usize == k);
    sets.map(|set| (0..count).filter(|atom| set >> atom & 1 == 1).collect()).collect()
}

#[test]
fn exhaustive_search_is_never_beaten_and_a_wide_beam_matches_it() {
    for problem in
        awkward_problems(&[(8, 5), (9, 3)]).filter(|problem| !problem.name.starts_with("near duplicates"))
    {
        let atoms = wide(problem.atoms.view());
        for k in 1..=3 {
            let all = supports(atoms.nrows(), k);
            for method in FITTED.into_iter().chain(["beam width=64"]) {
                let is_exact =
                    method == "beam width=64" || (k == 1 && ["omp", "ormp", "beam"].contains(&method));
                for [signal, code] in problem.solve(&format!("method={method} k={k}")).0 {
                    let best = all
                        .iter()
                        .map(|set| least_squares_error(atoms.view(), &signal, set))
                        .fold(f64::MAX, f64::min);
                    let (excess, slack) = (
                        energy(residual(atoms.view(), &signal, &code).view()) - best,
                        1e-4 * energy(signal.view()),
                    );
                    assert!(
                        excess >= -slack && (excess <= slack || !is_exact),
                        "{}, {method}, k = {k}: {excess:e}",
                        problem.name
                    );
                }
            }
        }
    }
}

#[test]
fn the_pursuits_pick_as_their_definitions_say() {
    let problem = awkward_problems(&[(45, 14)]).find(|problem| problem.name.starts_with("coherent")).unwrap();
    let atoms = wide(problem.atoms.view());
    for k in 1..8 {
        let shorter = |method: &str| problem.solve(&format!("method={method} k={k}")).0;
        let longer = |method: &str| problem.solve(&format!("method={method} k={}", k + 1)).0;
        for method in ["omp", "ormp"] {
            for ([signal, before], [_, after]) in shorter(method).into_iter().zip(longer(method)).skip(2) {
                let gradient = atoms.dot(&residual(atoms.view(), &signal, &before));
                let with = |atom: usize| [support(&before), vec![atom]].concat();
                let merit = |atom: usize| {
                    if method == "omp" {
                        gradient[atom].abs()
                    } else {
                        -least_squares_error(atoms.view(), &signal, &with(atom))
                    }
                };
                let mut wanted =
                    with((0..45).max_by(|&one, &other| merit(one).total_cmp(&merit(other))).unwrap());
                wanted.sort_unstable();
                assert_eq!(support(&after), wanted, "{method}");
            }
        }
    }
}

#[test]
fn an_error_bound_is_met_with_no_atom_to_spare() {
    let problem = awkward_problems(&[(60, 20)]).next().unwrap();
    let atoms = wide(problem.atoms.view());
    for method in ["omp", "ormp"] {
        for (index, [signal, code]) in
            problem.solve(&format!("method={method} max-error=0.7")).0.iter().enumerate().skip(2)
        {
            let fewer = &problem.solve(&format!("method={method} k={}", support(code).len() - 1)).0[index][1];
            let length = |code| energy(residual(atoms.view(), signal, code).view()).sqrt();
            assert!(length(code) <= 0.7 && length(fewer) > 0.7);
        }
    }
}

/// Algorithm 2 of Mou and Barbu (2018), word for word. With no `eta`, each step is the exact line search.
fn plain_fsa(
    atoms: &Array2<f64>,
    signal: &Array1<f64>,
    k: usize,
    eta: Option<f64>,
    mu: f64,
    iterations: usize,
) -> Array1<f64> {
    let (count, total) = (atoms.nrows(), iterations as f64);
    let (mut code, mut survivors) = (Array1::zeros(count), Vec::from_iter(0..count));
    for done in (1..=iterations).map(|done| done as f64) {
        let (left, mut gradient) = (residual(atoms.view(), signal, &code), Array1::zeros(count));
        survivors.iter().for_each(|&atom| gradient[atom] = -atoms.row(atom).dot(&left));
        let step = eta.unwrap_or(energy(gradient.view()) / energy(gradient.dot(atoms).view()).max(1e-300));
        code.scaled_add(-step, &gradient);
        let keep = k
            + ((count - k) as f64 * (total - 2.0 * done).max(0.0) / (2.0 * done * mu + total)).floor()
                as usize;
        survivors.sort_by(|&one, &other| code[other].abs().total_cmp(&code[one].abs()));
        survivors.drain(keep..).for_each(|atom| code[atom] = 0.0);
    }
    code
}

#[test]
fn fsa_equals_a_plain_transcription() {
    // These reach both ways of holding a residual, and a k too large to be packed.
    for (count, length, k) in [(256, 16, 8), (61, 45, 5), (13, 7, 13), (150, 9, 140)] {
        let (atoms, signals) = (unit_rows(gaussian(count, length, 6)), gaussian(11, length, 7));
        let dictionary = Dictionary::new(atoms.clone()).unwrap();
        let line_search = settings("method=fsa refit=false mu=5 iterations=12");
        for (chosen, eta, mu, iterations) in
            [(Preset::Poster.settings(), Some(0.01), 200.0, 500), (line_search, None, 5.0, 12)]
        {
            let coder = Coder::new(&dictionary, None, &chosen.with(&K, k).unwrap(), Some(1.0)).unwrap();
            let codes = wide(coder.encode(signals.view()).unwrap().codes.to_dense().view());
            for (signal, code) in signals.rows().into_iter().zip(codes.rows()) {
                let wanted = plain_fsa(&wide(atoms.view()), &wide(signal), k, eta, mu, iterations);
                assert_eq!(support(&code.to_owned()), support(&wanted), "{count} atoms, η = {eta:?}");
                assert!(
                    largest(&code - &wanted) < 1e-4 * largest(wanted.clone()),
                    "{count} atoms, η = {eta:?}"
                );
            }
        }
    }
}

#[test]
fn every_coder_finds_a_planted_code() {
    let atoms = unit_rows(gaussian(90, 60, 8));
    let planted =
        Array2::from_shape_fn(
            (20, 90),
            |(signal, atom)| if atom % 30 == signal { 1.0 + atom as f32 / 90.0 } else { 0.0 },
        );
    for method in FITTED.into_iter().chain(["lasso refit=true", "smo refit=true non-negative=true"]) {
        let codes =
            encode(&atoms, &planted.dot(&atoms), &format!("method={method} k=3 lambda=0.2")).unwrap().codes;
        assert!(largest(wide((codes.to_dense() - &planted).view())) < 1e-4, "{method}");
    }
}

#[test]
fn the_automatic_schedule_of_fsa_does_less_work_than_a_slow_one_for_no_more_error() {
    let training = trained(&small_plan("method=omp k=4 patch=7 atoms=220 patches=3000"), 60);
    let (model, signals) = (training.trainer.model(), training.trainer.data().some_training(600));
    let error_and_work = |chosen: String| {
        let coder = Coder::new(&model.dictionary, None, &settings(&chosen), None).unwrap();
        let (k, iterations) = (coder.k().unwrap(), coder.iterations());
        let to_drop = (0..iterations).map(|done| survivors(220, k, coder.mu(), iterations, done) - k);
        (coder.score(signals, &coder.encode(signals).unwrap().codes).unwrap().mse(), to_drop.sum::<usize>())
    };
    for (k, saving) in [(1, 3), (3, 3), (8, 2), (24, 1)] {
        let (error, work) = error_and_work(format!("method=fsa k={k}"));
        let (slow_error, slow_work) = error_and_work(format!("method=fsa k={k} iterations=200 mu=20"));
        assert!(
            error <= slow_error && saving * work <= slow_work,
            "k = {k}: {error} {slow_error} {work} {slow_work}"
        );
    }
}

#[test]
fn the_automatic_schedule_of_fsa_slows_down_for_atoms_as_alike_as_those_of_heartbeats() {
    let mut plan = small_plan("");
    plan.sources = vec![Source::Sample(ECG)];
    plan.settings = settings("method=lasso atoms=256");
    let training = trained(&plan, 60);
    let (model, signals) = (training.trainer.model(), training.trainer.data().some_training(600));
    let error = |chosen: String| {
        let coder = Coder::new(&model.dictionary, None, &settings(&chosen), None).unwrap();
        coder.score(signals, &coder.encode(signals).unwrap().codes).unwrap().mse()
    };
    for k in [3, 5, 8, 12] {
        let ratio =
            error(format!("method=fsa k={k}")) / error(format!("method=fsa k={k} iterations=200 mu=20"));
        assert!(ratio <= 1.02, "k = {k}: {ratio}");
    }
}
