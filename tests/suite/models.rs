//! Model files.

use std::path::Path;

use atomscope::documents::Scene;
use atomscope::files;
use atomscope::jobs::Plan;
use rand::RngExt;

use crate::commands::Desk;
use crate::support::*;

#[test]
fn a_saved_run_resumes_bit_for_bit() {
    let folder = tempfile::tempdir().unwrap();
    let [half, resumed, whole] =
        ["half.npz", "resumed.npz", "whole.npz"].map(|name| folder.path().join(name));
    for chosen in [
        "lambda=0.37 seed=18446744073709551615",
        "prepare=whiten method=omp",
        "method=fsa eta=0.013 update=gradient batch=77",
    ] {
        trained(&small_plan(chosen), 13).save(&half).unwrap();
        trained(&Plan::resuming(files::read_model(&half).unwrap()), 17).save(&resumed).unwrap();
        trained(&small_plan(chosen), 30).save(&whole).unwrap();
        assert!(std::fs::read(&resumed).unwrap() == std::fs::read(&whole).unwrap(), "{chosen}");
    }
}

/// The defaults of format version 1 that have since changed.
const OLD_DEFAULTS: &str = "alpha=1 mu=20 iterations=200 memory=1e9 schedule=poster scale-eta2=false outliers=keep own-range=false group-copies=false balance-columns=false";
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/model-v1.npz");

#[test]
fn a_model_of_format_version_1_opens_whole_and_goes_on() {
    let saved = files::read_model(Path::new(VERSION_1)).unwrap();
    assert_eq!(
        saved.model.settings,
        settings(&format!("patch=4 atoms=12 patches=500 prepare=whiten lambda=0.8 seed=3 {OLD_DEFAULTS}"))
    );
    assert_eq!(
        (saved.model.dictionary.atoms().dim(), saved.progress.steps, saved.sources.len()),
        ((12, 16), 20, 5)
    );
    assert!(
        saved.model.encoder.is_some()
            && saved.model.preprocessing.whitening.is_some()
            && saved.progress.statistics.is_some()
    );
    let objective = |steps| trained(&Plan::resuming(saved.clone()), steps).score().unwrap().0.objective();
    assert!((objective(1) / objective(0) - 1.0).abs() < 0.05);
}

#[test]
fn a_damaged_model_is_refused_or_read_as_it_was() {
    let (folder, original, mut generator) =
        (tempfile::tempdir().unwrap(), std::fs::read(VERSION_1).unwrap(), generator(1));
    let (path, good) = (folder.path().join("damaged.npz"), files::read_model(Path::new(VERSION_1)).unwrap());
    for round in 0..600 {
        let (mut bytes, place) = (original.clone(), generator.random_range(0..original.len()));
        if round % 10 == 0 {
            bytes.truncate(place)
        } else {
            bytes[place] = generator.random()
        }
        std::fs::write(&path, bytes).unwrap();
        match files::read_model(&path) {
            Ok(read) => {
                assert!(read.model.dictionary.atoms() == good.model.dictionary.atoms(), "byte {place}");
                assert!(
                    read.model.encoder == good.model.encoder
                        && read.progress.statistics == good.progress.statistics,
                    "byte {place}"
                );
            }
            Err(error) => assert!(error.to_string().contains("damaged.npz")),
        }
    }
}

/// A desk with the files that Atomscope 0.1.0 made from a table with mixed units, copies and a sentinel.
fn desk_of_version_1() -> Desk {
    let desk = Desk::new();
    std::fs::create_dir_all(desk.path("sweep/runs")).unwrap();
    for name in ["table.csv", "model.npz", "sweep/sweep.json", "sweep/runs/0.json"] {
        std::fs::copy(fixture("version-1").join(name), desk.path(name)).unwrap();
    }
    std::fs::copy(VERSION_1, desk.path("patches.npz")).unwrap();
    desk
}

fn assert_near(report: &serde_json::Value, key: &str, wanted: f64) {
    assert!((report[key].as_f64().unwrap() / wanted - 1.0).abs() < 1e-3, "{key} is not {wanted} in {report}");
}

/// The figures are those that Atomscope 0.1.0 prints for the same commands.
#[test]
fn a_model_of_format_version_1_does_what_it_did() {
    let desk = desk_of_version_1();
    desk.json("train --resume patches.npz --steps 0 --out saved-again.npz");
    for model in ["patches.npz", "saved-again.npz"] {
        let encode = format!("encode sample:camera --dict {model} --out codes.npz");
        assert_near(&desk.json(&format!("{encode} --stride 4")), "mse", 9.114457);
        assert_near(&desk.json(&format!("{encode} --stride 4 --method irls --k 3")), "mse", 6.13723);
        assert_near(
            &desk.json(&format!("train --resume {model} --steps 10 --out more.npz")),
            "objective",
            4.548079,
        );
    }
    assert_eq!(
        desk.json("train --resume model.npz --steps 5 --out more.npz")["warnings"],
        serde_json::json!([])
    );
    let [ours, theirs] = [desk.path("more.npz"), fixture("version-1/resumed.npz")]
        .map(|path| files::read_model(&path).unwrap().model);
    assert!(largest(wide((&ours.dictionary.atoms() - &theirs.dictionary.atoms()).view())) < 1e-4);
    let [ours, theirs] = [ours, theirs].map(|model| wide(model.encoder.unwrap().weights.view()));
    assert!(largest(&ours - &theirs) < 1e-3 * largest(theirs));
}

#[test]
fn a_sweep_of_format_version_1_is_finished_with_its_own_defaults() {
    let (desk, sweep) = (desk_of_version_1(), "sweep table.csv --steps 5 --vary atoms=3,4 --out sweep");
    let report = desk.json(sweep);
    assert!(report["ran"] == 1 && report["finished"] == 2);
    assert_near(&report, "held_out_mse", 98_683.83);
    desk.assert_refused(&format!("{sweep} --alpha 0.02"), &["different sweep"]);
}

#[test]
fn a_scene_of_format_version_1_keeps_its_defaults_even_when_saved_again() {
    let (folder, old) = (tempfile::tempdir().unwrap(), settings(OLD_DEFAULTS));
    let again = folder.path().join("again.atomscope");
    Scene::read(&fixture("scene-v1.atomscope")).unwrap().write(&again).unwrap();
    for Scene { runs, view } in [fixture("scene-v1.atomscope"), again].map(|path| Scene::read(&path).unwrap())
    {
        let of_view = ["/sweep/grid/settings", "/study/plane/settings"].map(|place| {
            let stored = view.pointer(place).unwrap().as_object().unwrap();
            let pairs: Vec<_> =
                stored.iter().map(|(key, value)| format!("{key}={value}").replace('"', "")).collect();
            crate::support::settings(&pairs.join(" "))
        });
        let of_runs = runs.iter().flat_map(|run| {
            run.saved
                .progress
                .changes
                .iter()
                .map(|change| &change.settings)
                .chain([&run.saved.model.settings])
        });
        assert!(of_runs.chain(&of_view).all(|settings| settings.clone().overlaid(&old) == *settings));
    }
}

#[test]
fn a_model_stores_every_effective_setting_and_still_knows_which_were_chosen() {
    let (folder, training) = (tempfile::tempdir().unwrap(), trained(&small_plan("atoms=5 method=omp"), 1));
    let path = folder.path().join("model.npz");
    training.save(&path).unwrap();
    let stored = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).replace('\0', "");
    let effective = training.trainer.model().effective_settings();
    assert!(stored.contains(&serde_json::to_string(&effective).unwrap()));
    assert_eq!(
        effective.clone().overlaid(&settings("k=5 alpha=0.02 mu=auto prepare=contrast refit=false")),
        effective
    );
    assert_eq!(files::read_model(&path).unwrap().model.settings, training.trainer.model().settings);
}
