//! That a comparison says what differs between its coders, and scores them on equal terms.

use std::sync::Arc;

use atomscope::Cancel;
use atomscope::data::{Image, PatchShape, Quality, Region};
use atomscope::jobs::{Atoms, Comparison, Entrant, Problem};
use atomscope::model::Model;
use atomscope::reports::Label;
use ndarray::{Array3, s};
use serde_json::Value as Json;

use crate::commands::Desk;
use crate::support::*;

#[test]
fn a_coder_that_shrinks_reports_what_its_refit_would_score() {
    let desk = Desk::new();
    desk.json("train scene.png --patch 5 --atoms 40 --steps 30 --out model.npz");
    let compare = |more: &str| {
        desk.json(&format!(
            "compare scene.png --dict model.npz --k 3 --lambda 1 --methods fsa,lars,smo,omp --out out {more}"
        ))
    };
    let (usual, refitted) = (compare(""), compare("--refit"));
    let each =
        |report: &Json, key: &str| Vec::from_iter((0..4).map(|index| report["results"][index][key].clone()));
    assert_eq!(each(&usual, "refit"), [true, false, false, false]);
    assert_eq!(
        each(&usual, "label"),
        ["FSA (refitted, k 3)", "LARS (not refitted, k 3)", "SMO (not refitted, λ 1)", "OMP (k 3)"]
    );
    assert!(each(&refitted, "psnr_refitted").iter().all(Json::is_null));
    let number = |report: &Json, index: usize, key: &str| report["results"][index][key].as_f64();
    assert_eq!([0, 3].map(|index| number(&usual, index, "psnr_refitted")), [None; 2]);
    for index in [1, 2] {
        let promised = number(&usual, index, "psnr_refitted").unwrap();
        assert!((promised - number(&refitted, index, "psnr").unwrap()).abs() < 0.01);
    }
    let [fsa, lars] = [0, 1].map(|index| number(&usual, index, "psnr").unwrap());
    let (gap, choice) = (fsa - lars, fsa - number(&refitted, 1, "psnr").unwrap());
    let verdict = usual["verdict"].as_str().unwrap();
    assert!(verdict.starts_with(&format!("FSA leads LARS by {gap:.1} dB: ")), "{verdict}");
    assert!(verdict.ends_with(&format!("and {choice:.1} dB is the choice of atoms.")), "{verdict}");

    let report = compare("--eta 0.01 --figure svg --title <b>&");
    assert_eq!(report["results"][0]["settings"].to_string(), r#"{"k":3,"eta":0.01}"#);
    let figure = std::fs::read_to_string(desk.path("out/compare.svg")).unwrap();
    for words in ["refitted · k 3 · η 0.01", "not refitted", "with a refit", "shrinkage", "&lt;b&gt;&amp;"]
    {
        assert!(figure.contains(words), "{words}");
    }
}

#[test]
fn labels_name_only_what_differs() {
    let labels = |coders: &[(&str, &str)]| {
        let all: Vec<_> = coders.iter().map(|(_, chosen)| settings(chosen)).collect();
        let labels = Label::all(&coders.iter().map(|(atoms, _)| *atoms).zip(&all).collect::<Vec<_>>());
        assert!(
            (1..labels.len()).all(|index| labels[..index].iter().all(|other| other.ink != labels[index].ink))
        );
        labels.iter().map(Label::in_full).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(
        labels(&[("", "method=omp k=3 stride=2"), ("", "method=lasso k=3 stride=2")]),
        "OMP; Lasso (not refitted)"
    );
    assert_eq!(
        labels(&[("DCT", "method=omp"), ("PCA", "method=omp k=2")]),
        "OMP (DCT, k 8); OMP 2 (PCA, k 2)"
    );
    assert_eq!(
        labels(&[("", "method=fsa mu=5 k=3"), ("", "method=smo lambda=2 refit=true")]),
        "FSA (refitted, k 3, μ 5); SMO (refitted, λ 2)"
    );
}

#[test]
fn with_no_atoms_and_no_overlap_each_block_is_its_mean() {
    let desk = Desk::new();
    let report = desk.json(
        "compare scene.png --patch 4 --atoms 20 --steps 2 --k 0 --stride 4 --methods fsa,lasso --out out",
    );
    let image = atomscope::files::Source::file(desk.path("scene.png")).open_picture().unwrap();
    let means = Array3::from_shape_fn(image.samples().dim(), |(row, column, _)| {
        image
            .samples()
            .slice(s![row / 4 * 4..row / 4 * 4 + 4, column / 4 * 4..column / 4 * 4 + 4, ..])
            .mean()
            .unwrap()
    });
    let psnr = Quality::psnr(&Image::new(means).unwrap(), &image);
    for result in report["results"].as_array().unwrap() {
        assert!(
            result["mean_nonzeros"] == 0.0 && (result["psnr"].as_f64().unwrap() - psnr).abs() < 1e-3,
            "{result}"
        );
    }
    desk.assert_refused("train scene.png --method omp --k 0 --out model.npz", &["from 1"]);
}

#[test]
fn the_codes_of_a_colour_image_on_grey_atoms_are_all_counted_and_rebuild_it() {
    let (image, atoms) = (Arc::new(scene(8, 12, 3)), unit_rows(gaussian(30, 16, 1)));
    let given = Atoms::Given(Model::from_atoms(atoms.clone()).unwrap());
    let outcome = solved(Problem::rebuilding(image), given, "method=omp k=5 stride=4");
    let codes = outcome.codes(&Cancel::default()).unwrap();
    assert_eq!((outcome.mean_nonzeros, codes.shape(), codes.nonzeros()), (15.0, (18, 30), 90));
    let shape = PatchShape { height: 4, width: 4, channels: 3 };
    let positions: Vec<_> = (0..6).map(|patch| [patch / 3 * 4, patch % 3 * 4]).collect();
    let from_codes = shape.join_channels(codes.to_dense().dot(&atoms)).mapv(|sample| sample.clamp(0.0, 1.0));
    assert!(
        largest((from_codes - shape.cut(&outcome.picture, &positions)).iter().map(|&gap| gap.into())) < 1e-5
    );
}

#[test]
fn the_part_in_view_is_finished_first_and_the_whole_comes_out_the_same() {
    let problem = Arc::new(Problem::rebuilding(Arc::new(scene(500, 500, 1))));
    let model = Model::from_atoms(unit_rows(gaussian(20, 16, 1))).unwrap();
    let start = || {
        let entrant = Entrant { atoms: Atoms::Given(model.clone()), settings: settings("method=omp k=2") };
        Comparison::new(Arc::clone(&problem), entrant, &Cancel::default()).unwrap()
    };
    let (whole, mut zoomed) = (finished(start()).picture, start());
    let region = Region { from: [0.8, 0.55], to: [0.95, 0.7] };
    zoomed.prefer(region);
    while zoomed.share_done() < 0.15 {
        zoomed.step(&Cancel::default()).unwrap();
    }
    let so_far = zoomed.outcome().unwrap().picture;
    assert!(
        Quality::psnr(&region.cut(&so_far), &region.cut(&whole)) > 100.0
            && Quality::psnr(&so_far, &whole) < 60.0
    );
    assert!(Quality::psnr(&finished(zoomed).picture, &whole) > 100.0);
}
