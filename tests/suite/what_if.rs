//! The figures that tuning by eye goes by, against coding with each setting directly.

use atomscope::Cancel;
use atomscope::coding::{Coder, ETA, LAMBDA, MU, Score};
use atomscope::figures::{Axis, Plot, Scale, place_mark_labels};
use atomscope::jobs::{Descent, Sensitivity, Span, Training};
use atomscope::reports::Curves;
use rand::RngExt;

use crate::support::*;

/// The score of `chosen` on the run's measured held-out signals, or `None` if the coder diverges.
fn score(training: &Training, chosen: &str) -> Option<(Score, usize)> {
    let (model, signals) = (training.trainer.model(), training.trainer.data().some_held_out(512));
    let coder = Coder::new(&model.dictionary, None, &settings(chosen), None).unwrap();
    let coded = coder.encode(signals).ok()?;
    Some((coder.score(signals, &coded.codes).unwrap(), coded.diagnostics.overshot))
}

#[test]
fn a_sliders_curve_finds_the_edges_of_stability_and_a_wanted_sparsity() {
    let curve = |training: &Training, spec, ends| {
        let signals = training.trainer.data().some_held_out(512);
        let span = Span { ends, is_count: false };
        Sensitivity::of(training.trainer.model(), spec, span, 19, signals, &Cancel::default()).unwrap()
    };
    let training = trained(&small_plan("method=fsa k=4"), 30);
    let of_eta = curve(&training, &ETA.spec, [0.001, 3.0]);
    let at = |eta: f64| score(&training, &format!("method=fsa k=4 eta={eta}"));
    let stable = of_eta.largest_stable().unwrap().number();
    assert!(at(stable).unwrap().1 == 0 && at(1.05 * stable).unwrap().1 > 0);
    for tried in &of_eta.tried {
        assert_eq!(tried.error, at(tried.number()).map_or(f64::INFINITY, |(score, _)| score.mse()));
    }
    assert!(of_eta.tried.last().unwrap().error.is_infinite());
    assert!(curve(&training, &MU.spec, [1.0, 3000.0]).best().is_some());

    let training = trained(&small_plan("method=lasso"), 30);
    let of_lambda = curve(&training, &LAMBDA.spec, [0.05, 10.0]);
    let (five, _) =
        score(&training, &format!("method=lasso lambda={}", of_lambda.value_for_nonzeros(5.0).unwrap()))
            .unwrap();
    assert!((five.mean_nonzeros() - 5.0).abs() < 0.1 && of_lambda.best().is_none());
}

#[test]
fn the_annealing_ends_at_the_coders_error_and_blows_up_when_it_diverges() {
    let mut training = trained(&small_plan("method=fsa k=4"), 30);
    let descent = |training: &Training| {
        let signals = training.trainer.data().some_held_out(512);
        let previous = settings("method=fsa k=4 eta=0.01 refit=false");
        Descent::of(training.trainer.model(), Some(&previous), signals, &Cancel::default()).unwrap()
    };
    let Descent { points, previous, omp_error, .. } = descent(&training);
    for (error, chosen) in [
        (points.last().unwrap()[1], "method=fsa k=4"),
        (previous.last().unwrap()[1], "method=fsa k=4 eta=0.01 refit=false"),
        (omp_error, "method=omp k=4"),
    ] {
        assert!((error / score(&training, chosen).unwrap().0.mse() - 1.0).abs() < 1e-3, "{chosen}");
    }
    training.follow(&"0:eta=2".parse().unwrap()).unwrap();
    let diverged = descent(&training);
    assert!(diverged.points.iter().any(|[_, error]| *error > 1e3 * points[0][1]));
    assert_eq!(diverged.plot().axes[1].scale, Scale::Logarithmic);
}

#[test]
fn the_plots_follow_the_present_regime_and_each_mark_gives_its_own_effect() {
    let mut training = trained(&small_plan("method=lasso lambda=3"), 0);
    let mut effect = 0.0;
    for (change, steps) in [("lambda=3", 40), ("method=fsa,k=6,mu=20", 150), ("mu=400", 30)] {
        let [old, new] =
            ["20", "400"].map(|mu| score(&training, &format!("method=fsa k=6 mu={mu}")).unwrap().0.mse());
        effect = 100.0 * (new / old - 1.0);
        training.follow(&format!("0:{change}").parse().unwrap()).unwrap();
        // The regime is also bounded in seconds, which must not depend on this machine's speed.
        for _ in 0..steps {
            training.past.seconds = 0.0;
            training.measure(&Cancel::default()).unwrap();
            training.step(&Cancel::default()).unwrap();
        }
    }
    let history = &training.past.history;
    let [whole, regime] =
        [Curves::of(history), Curves::of_regime(history)].map(|curves| curves.unwrap().held_out_error(&[]));
    let height = |plot: &Plot| {
        let [low, high] = plot.ticks([5.0, 4.0])[1].ends;
        high - low
    };
    assert!(regime.curves[0].points[0][0] >= 40.0 && 4.0 * height(&regime) < height(&whole));
    let said =
        whole.marks[1].1.strip_prefix("μ 20 → 400: error ").unwrap().trim_end_matches('%').replace('−', "-");
    assert!((said.parse::<f64>().unwrap() - effect).abs() <= 0.5, "{said}");
    assert!(whole.marks[0].1.starts_with("Lasso → FSA: error −") && regime.curves[1].name == "old settings");
}

#[test]
fn the_labels_of_marks_never_touch() {
    for mut generator in seeds(50).map(generator) {
        let marks: Vec<_> = (0..12)
            .map(|_| [generator.random_range(0.0..400.0), generator.random_range(20.0..150.0)])
            .collect();
        let places = place_mark_labels(&marks, [0.0, 400.0], 2);
        assert!(places[11].is_some());
        let labels: Vec<_> =
            places.iter().zip(&marks).filter_map(|(place, [_, width])| Some(((*place)?, width))).collect();
        for (index, &((left, row), width)) in labels.iter().enumerate() {
            let is_apart = |&((from, other), wide): &((f64, usize), &f64)| {
                other != row || from + wide < left || left + width < from
            };
            assert!(left >= 0.0 && left + width <= 400.0 + 1e-9 && labels[..index].iter().all(is_apart));
        }
    }
}

#[test]
fn an_axis_has_enough_ticks_to_give_its_scale_at_any_zoom() {
    let mut random = generator(0);
    for scale in [Scale::Linear, Scale::Logarithmic] {
        for _ in 0..2000 {
            let low = 10_f64.powf(random.random_range(-3.0..3.0));
            let high = low * 10_f64.powf(random.random_range(0.01..4.0));
            let mut axis = Axis::new("error", scale);
            axis.limits = Some([low, high]);
            let marks = axis.fit(std::iter::empty(), random.random_range(2.0..4.0)).marks;
            assert!((2..=7).contains(&marks.len()), "{scale:?} from {low} to {high}: {marks:?}");
        }
    }
}
