//! Every setting at both ends of its range: a sound result, or a refusal that says why.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use atomscope::catalogue;
use atomscope::coding::{METHOD, Method};
use atomscope::data::Image;
use atomscope::files::Source;
use atomscope::jobs::{Atoms, Comparison, Entrant, Plan, Problem, Recipe, Training};
use atomscope::learning::{ATOMS, Limit};
use atomscope::settings::{Range, Settings, Spec, Value};
use atomscope::{Cancel, Error, Result, Watch};
use ndarray::{Array2, Axis, s};

use crate::classifying::stripes;
use crate::support::*;

fn ends(spec: &'static Spec) -> Vec<Value> {
    match spec.range {
        // The most atoms take several gigabytes.
        _ if *spec == ATOMS.spec => [1, 600].map(Value::Count).to_vec(),
        Range::Switch => [false, true].map(Value::Switch).to_vec(),
        Range::Count { allowed, .. } => allowed.map(Value::Count).to_vec(),
        Range::Number { allowed, .. } => allowed.map(Value::Number).to_vec(),
        Range::Amplitude { .. } => [0.0, f32::MAX].map(Value::Number).to_vec(),
        Range::Choice(names) => names.iter().map(|name| Value::Choice(name)).collect(),
    }
}

/// Runs `job` with each end of each setting that is `in_use` under `usual`. It is also told that end as `key=value`,
/// and returns an error and the bound on it. Most ends must be accepted, and not refused.
fn try_ends(usual: &Settings, in_use: Vec<&'static Spec>, job: impl Fn(&Settings, &str) -> Result<[f64; 2]>) {
    let mut passed = Vec::new();
    for (spec, value) in
        in_use.into_iter().flat_map(|spec| ends(spec).into_iter().map(move |end| (spec, end)))
    {
        let mut settings = usual.clone();
        settings.set(spec, value).unwrap();
        match job(&settings, &format!("{}={value}", spec.key)).inspect(|_| passed.push(true)) {
            Ok([error, bound]) => assert!(error <= bound, "{error} is over {bound} with {settings:?}"),
            Err(Error::Cancelled) => {}
            Err(error) => {
                assert!(error.to_string().contains([':', '.']), "no fix for {settings:?}: {error}");
                passed.push(false);
            }
        }
    }
    assert!(2 * passed.iter().filter(|&&passed| passed).count() > passed.len(), "{usual:?}");
}

/// The error of giving each pixel the average of the means of its 3×3 patches, as codes of zeros do.
fn error_of_means(image: &Image) -> f64 {
    let pixels = wide(image.samples().remove_axis(Axis(2)));
    let (mut sums, mut counts) = (Array2::<f64>::zeros(pixels.dim()), Array2::<f64>::zeros(pixels.dim()));
    for (top, left) in ndarray::indices((pixels.nrows() - 2, pixels.ncols() - 2)) {
        let patch = s![top..top + 3, left..left + 3];
        sums.slice_mut(patch).mapv_inplace(|sum| sum + pixels.slice(patch).mean().unwrap());
        counts.slice_mut(patch).mapv_inplace(|count| count + 1.0);
    }
    (sums / counts - pixels).pow2().mean().unwrap()
}

/// What the rebuilt image's error must not exceed at one `end` of a setting.
fn bound_on_error(image: &Image, end: &str) -> f64 {
    let black = wide(image.samples()).pow2().mean().unwrap();
    match end {
        // These leave each code at or near zero, or learn from a single patch.
        "lambda=3.4028235e38" | "max-error=3.4028235e38" | "alpha=1000000" | "patches=1" => {
            1.01 * error_of_means(image)
        }
        // With the means left in, L1 shrinks those too.
        "prepare=none" | "prepare=offsets" | "prepare=scale-columns" | "non-negative-atoms=true" => {
            0.6 * black
        }
        "prepare=center-columns" | "prepare=standardize" => 0.5 * f64::from(image.samples().var(0.0)),
        _ => 0.8 * error_of_means(image),
    }
}

#[test]
fn training_and_rebuilding() {
    let (image, cancel) = (Arc::new(scene(6, 8, 1)), Cancel::default());
    let updates = ["online", "block", "gradient", "dual", "ksvd"].into_iter().cycle();
    for (method, update) in Method::ALL.iter().zip(updates) {
        let usual = settings(&format!("patch=3 atoms=10 k=2 method={} update={update}", method.name()));
        let plan = Plan {
            sources: vec![Source::Image(Arc::clone(&image))],
            settings: usual.clone(),
            ..Plan::default()
        };
        let mut in_use = [plan.settings_in_use(), vec![catalogue::find("stride").unwrap()]].concat();
        in_use.retain(|spec| **spec != METHOD.spec && spec.key != "update");
        try_ends(&usual, in_use, |settings, end| {
            let mut training = Training::new(&Plan { settings: settings.clone(), ..plan.clone() }, &cancel)?;
            (0..2).try_for_each(|_| training.step(&cancel))?;
            let (score, model) = (training.measure(&cancel)?.measurement.score, training.trainer.model());
            let entrant = Entrant { atoms: Atoms::Given(model.clone()), settings: settings.clone() };
            let mut job = Comparison::new(Problem::rebuilding(Arc::clone(&image)).into(), entrant, &cancel)?;
            while job.share_done() < 1.0 {
                job.step(&cancel)?;
            }
            assert!(score.objective().is_finite(), "{settings:?}");
            Ok([job.outcome()?.quality.unwrap().pixel_mse, bound_on_error(&image, end)])
        });
    }
}

/// The share of the three test examples that may be wrong at one `end` of a setting.
fn bound_on_mistakes(end: &str) -> f64 {
    match end {
        // These hide the stripes, and every example gets one answer.
        "prepare=none" | "prepare=offsets" | "prepare=scale-columns" | "threshold=1000" => 0.67,
        _ => 0.34,
    }
}

#[test]
fn classifying() {
    for chosen in ["classifier=svm", "classifier=knn", "classifier=forest", "classifier=dnn epochs=2"] {
        let (usual, data) = (settings(&format!("atoms=6 patches=200 stride=3 {chosen}")), stripes(4));
        let mut in_use = Recipe::new(&data, &usual).unwrap().settings_in_use();
        in_use.retain(|spec| {
            chosen.ends_with("svm") || ["neighbours", "trees", "epochs", "per-class"].contains(&spec.key)
        });
        // The kinds of features need more examples than these, and have a test of their own.
        in_use.retain(|spec| spec.key != "features");
        try_ends(&usual, in_use, |settings, end| {
            // The most trees and epochs are stopped once they are well under way.
            let (cancel, reports) = (Cancel::default(), AtomicUsize::new(0));
            let watch = Watch::new(cancel.clone(), |_, _| {
                if reports.fetch_add(1, Ordering::Relaxed) > 700 {
                    cancel.raise();
                }
            });
            let data = data.clone().split(settings)?;
            let trial =
                Recipe { limit: Limit::Steps(2), ..Recipe::new(&data, settings)? }.run(&data, &watch)?;
            assert!(
                trial.answers.len() == data.test.labels.len() && trial.answers.iter().all(|&class| class < 3)
            );
            Ok([trial.confusion.error(), bound_on_mistakes(end)])
        });
    }
}
