//! Model files.

use std::path::Path;

use atomscope::experiment::Plan;
use atomscope::files;
use rand::RngExt;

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

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/model-v1.npz");

#[test]
fn a_model_of_format_version_1_opens_whole_and_goes_on() {
    let saved = files::read_model(Path::new(VERSION_1)).unwrap();
    assert_eq!(
        saved.model.settings,
        settings("patch=4 atoms=12 patches=500 prepare=whiten lambda=0.8 seed=3")
    );
    assert_eq!(
        (saved.model.dictionary.atoms().dim(), saved.progress.steps, saved.sources.len()),
        ((12, 16), 20, 5)
    );
    assert!(
        saved.model.encoder.is_some()
            && saved.model.preparation.whitening.is_some()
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
