//! Classifiers against scikit-learn's answers, features against planted classes, and the reproductions.

use std::sync::Mutex;

use atomscope::classify::features::Features;
use atomscope::classify::{Classifier, Confusion};
use atomscope::data::{Examples, Labelled, PatchShape};
use atomscope::files::{DIGITS, Source, read_labelled};
use atomscope::jobs::{Recipe, Study};
use atomscope::learning::Limit;
use atomscope::{Cancel, Error, Watch};
use ndarray::{Array2, array, s};

use crate::commands::Desk;
use crate::support::*;

fn digits() -> Labelled {
    read_labelled(&Source::Sample(DIGITS), &settings(""), &Watch::default()).unwrap().0
}

fn classify(classifier: Classifier, training: &Examples, unknown: &Array2<f32>, chosen: &str) -> Vec<usize> {
    classifier.classify(training, unknown.view(), &settings(chosen), &Watch::default()).unwrap()
}

/// Noisy stripes whose direction is the class. Their phase is random, so no linear rule on the pixels tells them apart.
pub fn stripes(each: usize) -> Labelled {
    let (side, noise) = (16, gaussian(3 * each, 16 * 16, 1));
    let pixel = |(row, at): (usize, usize)| {
        let along = [at / side, at % side, at / side + at % side][row % 3];
        0.5 + 0.3 * (1.3 * along as f32 + 2.4 * row as f32).sin() + 0.04 * noise[[row, at]]
    };
    Labelled {
        classes: ["across", "down", "slanted"].map(str::to_owned).to_vec(),
        shape: Some(PatchShape { height: side, width: side, channels: 1 }),
        training: Examples {
            signals: Array2::from_shape_fn(noise.dim(), pixel),
            labels: (0..3 * each).map(|row| row % 3).collect(),
        },
        test: Examples::default(),
    }
}

fn quick(data: &Labelled, chosen: &str) -> Recipe {
    let chosen = settings(&format!("atoms=24 patches=2000 cells=2 {chosen}"));
    Recipe { limit: Limit::Steps(40), ..Recipe::new(data, &chosen).unwrap() }
}

/// benches/classifying.py wrote its answers.
#[test]
fn the_classifiers_agree_with_scikit_learn() {
    let theirs: serde_json::Value =
        serde_json::from_str(include_str!("../data/scikit-learn-digits.json")).unwrap();
    let data = digits();
    for (classifier, chosen, least_shared) in [
        (Classifier::Svm, "cost=1.5379e-6", 975),
        (Classifier::Knn, "neighbours=1", 1000),
        (Classifier::Forest, "trees=100", 930),
        (Classifier::Dnn, "epochs=4", 910),
    ] {
        let theirs: Vec<_> = theirs[classifier.name()]
            .as_str()
            .unwrap()
            .bytes()
            .map(|digit| usize::from(digit - b'0'))
            .collect();
        let ours = classify(classifier, &data.training, &data.test.signals, chosen);
        let shared = ours.iter().zip(&theirs).filter(|(ours, theirs)| ours == theirs).count();
        let [ours, theirs] =
            [ours, theirs].map(|answers| Confusion::of(10, &data.test.labels, &answers).error());
        assert!(
            shared >= least_shared && ours < theirs + 0.025,
            "{classifier:?}: {shared} shared, {ours} against {theirs}"
        );
    }
}

#[test]
fn the_svm_cuts_midway_between_the_nearest_examples() {
    let training =
        Examples { signals: array![[90.0], [100.0], [104.0], [105.0], [150.0]], labels: vec![0, 0, 1, 1, 1] };
    assert_eq!(
        classify(Classifier::Svm, &training, &array![[0.0], [101.7], [102.3], [900.0]], "cost=1000"),
        [0, 0, 1, 1]
    );
}

#[test]
fn neighbours_vote_and_the_nearest_settles_a_tie() {
    let training = Examples { signals: array![[0.0], [1.0], [1.2], [5.0]], labels: vec![2, 1, 1, 0] };
    let answers =
        |voters| classify(Classifier::Knn, &training, &array![[0.1], [4.0]], &format!("neighbours={voters}"));
    assert_eq!([1, 2, 3, 50].map(answers), [[2, 0], [2, 0], [1, 1], [1, 1]]);
}

#[test]
fn every_classifier_finds_planted_clusters_at_any_scale_and_offset_with_a_class_missing() {
    for (classes, scale, offset) in [(3, 1e-9, 0.0), (25, 1e9, 0.0), (4, 1.0, 1e4)] {
        let (centres, labels) =
            (gaussian(classes, 12, 2), Vec::from_iter((0..12 * classes).map(|row| (row % classes).max(1))));
        let around = |seed| {
            (centres.select(ndarray::Axis(0), &labels) + 0.1 * gaussian(labels.len(), 12, seed)) * scale
                + offset
        };
        let training = Examples { signals: around(3), labels: labels.clone() };
        for &classifier in Classifier::ALL {
            assert_eq!(
                classify(classifier, &training, &around(4), "epochs=80 trees=50"),
                labels,
                "{classifier:?} at {scale}, {offset}"
            );
        }
    }
}

#[test]
fn learned_features_tell_apart_what_the_pixels_cannot() {
    let data = stripes(40).split(&settings("")).unwrap();
    for &features in Features::ALL {
        let own = if features == Features::ClassCodes { "classifier=knn k=3" } else { "" };
        let error = quick(&data, &format!("features={} {own}", features.name()))
            .run(&data, &Watch::default())
            .unwrap()
            .confusion
            .error();
        let expected = match features {
            Features::Pixels => 0.3..=1.0,
            // These miss up to two of the 30 test images, and which ones depends on the processor's rounding.
            Features::ClassCodes => 0.0..=0.11,
            _ => 0.0..=0.04,
        };
        assert!(expected.contains(&error), "{features:?}: {error}");
    }
    let faces = quick(&data, "face-regions=true patch=3").run(&data, &Watch::default()).unwrap();
    assert!(
        faces.confusion.error() < 0.04
            && faces.sheets.len() == 4
            && faces.feature_count == 4 * 4 * 2 * 24 + 16
    );
}

#[test]
fn the_default_is_not_blind_to_brightness_or_colour() {
    for (channels, tint) in [(1, [0.3; 3]), (3, [0.2, 0.0, -0.2])] {
        let (noise, labels) =
            (gaussian(60, 12 * 12 * channels, 5), Vec::from_iter((0..60).map(|row| row % 2)));
        let signals = Array2::from_shape_fn(noise.dim(), |(row, at)| {
            0.4 + 0.05 * noise[[row, at]] + labels[row] as f32 * tint[at % channels]
        });
        let shape = Some(PatchShape { height: 12, width: 12, channels });
        let data = Labelled { training: Examples { signals, labels }, shape, ..stripes(1) }
            .split(&settings(""))
            .unwrap();
        let recipe = Recipe::new(&data, &settings("patches=3000")).unwrap();
        assert_eq!(recipe.run(&data, &Watch::default()).unwrap().confusion.error(), 0.0, "{channels}");
    }
}

#[test]
fn mirror_images_are_added_to_the_training_part_alone() {
    let data = stripes(4).split(&settings("")).unwrap();
    let (extracted, _) =
        quick(&data, "features=pixels mirror=true").extract(&data, &Watch::default()).unwrap();
    let (plain, count) = (&data.training.signals, data.training.labels.len());
    assert_eq!(extracted.training.labels, data.training.labels.repeat(2));
    assert_eq!(extracted.training.signals.slice(s![count.., 16..32]), plain.slice(s![.., 16..32;-1]));
    assert_eq!(extracted.test, data.test.signals);
}

#[test]
fn the_test_part_teaches_nothing_and_threads_change_nothing() {
    let data = stripes(20).split(&settings("")).unwrap();
    let mut other = data.clone();
    other.test.signals.slice_mut(s![1.., ..]).fill(7.0);
    for chosen in
        ["classifier=forest trees=9", "features=class-codes k=2", "features=kmeans classifier=dnn epochs=2"]
    {
        let run = |data: &Labelled, threads| {
            let (recipe, watch) = (quick(data, chosen), Watch::default());
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let extracted = recipe.extract(data, &watch).unwrap();
                (recipe.run_on(&extracted, data, &watch).unwrap().answers, extracted.0)
            })
        };
        let (one, three, changed) = (run(&data, 1), run(&data, 3), run(&other, 2));
        assert!(one.0 == three.0 && one.1.test == three.1.test, "{chosen}");
        assert!(
            one.1.training == changed.1.training && one.1.test.row(0) == changed.1.test.row(0),
            "{chosen}"
        );
    }
}

#[test]
fn every_stage_can_be_cancelled() {
    let data = stripes(20).split(&settings("")).unwrap();
    for chosen in [
        "features=class-codes",
        "classifier=forest",
        "features=kmeans classifier=knn",
        "features=sparse-filtering classifier=dnn epochs=2",
    ] {
        let (recipe, stages) = (quick(&data, chosen), Mutex::new(std::collections::BTreeSet::new()));
        recipe
            .run(
                &data,
                &Watch::new(Cancel::default(), |stage, _| stages.lock().unwrap().extend([stage.to_owned()])),
            )
            .unwrap();
        for last in stages.into_inner().unwrap() {
            let cancel = Cancel::default();
            let watch = Watch::new(cancel.clone(), |stage, _| {
                if stage == last {
                    cancel.raise()
                }
            });
            assert!(matches!(recipe.run(&data, &watch), Err(Error::Cancelled)), "{last}");
        }
    }
}

#[test]
fn a_study_matches_an_l1_coder_to_each_sparsity() {
    let data = digits().split(&settings("per-class=100")).unwrap();
    let study = Study {
        settings: settings("features=class-codes atoms=24"),
        coders: vec![atomscope::coding::Method::Lasso],
    };
    let trial = Study::run(&study.recipes(&data).unwrap()[1], &data, &Watch::default()).unwrap();
    assert!(
        (trial.mean_nonzeros.unwrap() - 5.0).abs() < 1.5 && trial.confusion.error() < 0.2,
        "{:?}",
        trial.mean_nonzeros
    );
}

#[test]
fn classify_reports_its_error_and_refuses_what_does_not_apply() {
    let desk = Desk::new();
    let report = desk.json("classify --per-class 100 --atoms 64 --patches 10000 --out found");
    let confusion: Confusion = serde_json::from_value(report["confusion"].clone()).unwrap();
    assert!(confusion.0.iter().all(|row| row.iter().sum::<usize>() == 100));
    assert!(report["test_error"] == confusion.error() && confusion.error() < 0.04, "{report}");
    assert_eq!(std::fs::read_to_string(desk.path("found/answers.csv")).unwrap().lines().count(), 1001);
    let validated = desk.json("classify --features pixels --classifier knn --per-class 40 --validate");
    assert!(validated["training_examples"] == 300 && validated["test_examples"] == 100);
    desk.assert_refused("classify --trees 5", &["--trees", "svm"]);
    desk.assert_refused("classify --patch 40", &["patch of 40", "28 pixels"]);
    desk.assert_refused("classify sample:ecg", &["no labels"]);
}

#[test]
fn a_reproduction_resumes_and_starts_afresh_on_other_data() {
    let desk = Desk::new();
    assert_eq!(desk.json("reproduce")["reproductions"].as_array().unwrap().len(), 7);
    desk.assert_refused("reproduce thesis-cifar10 --out out", &["--data", "cifar-10-batches-bin"]);
    crate::labelled::write_folders(&desk.path("data/orl_faces"), &stripes(7));
    desk.assert_refused("reproduce thesis-cifar10 --data data --out out", &["has no cifar-10-batches-bin"]);

    let line = "reproduce thesis-faces --data data --out out --quick";
    let whole = desk.json(line);
    let fase = whole["rows"].as_array().unwrap().iter().find(|row| row["Method"] == "FASE + SVM").unwrap();
    assert!(fase["5 train"].as_f64().unwrap() > 90.0 && fase["Thesis on AR, 5"] == 89.12, "{fase}");
    assert!(
        std::fs::read_to_string(desk.path("out/thesis-faces-quick.md"))
            .unwrap()
            .contains("not the AR database")
    );

    // As if it had been killed after two cells.
    let record = desk.path("out/thesis-faces-quick-finished.json");
    let mut finished: serde_json::Value = serde_json::from_slice(&std::fs::read(&record).unwrap()).unwrap();
    finished["cells"].as_object_mut().unwrap().retain(|name, _| !name.starts_with("FASE"));
    std::fs::write(&record, finished.to_string()).unwrap();
    let resumed = desk.json(line);
    assert!(resumed["cells_resumed"] == 2 && resumed["rows"] == whole["rows"]);
    std::fs::remove_file(desk.path("data/orl_faces/down/1.png")).unwrap();
    assert_eq!(desk.json(line)["cells_resumed"], 0);
}
