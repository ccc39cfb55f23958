//! What is written out, and that nothing is lost on the way.

use std::process::Command;
use std::sync::Arc;

use atomscope::Cancel;
use atomscope::documents::{Opening, Scene};
use atomscope::export::repeating_command;
use atomscope::figures::{Axis, Curve, Figure, Ink, Look, Plot};
use atomscope::files::{self, ReadOptions, Source};
use atomscope::jobs::Plan;
use image::AnimationDecoder;
use ndarray::Axis as ArrayAxis;
use serde_json::json;

use crate::commands::Desk;
use crate::support::*;

const SMALL: &str = "--patch 5 --atoms 30 --patches 800";

#[test]
fn info_says_what_was_understood() {
    let desk = Desk::new();
    std::fs::write(desk.path("ecg.csv"), "time;lead\n0;1,5\n1;2\n2;0,5\n").unwrap();
    let report = desk.json("info ecg.csv --out read.npy");
    assert!(
        report["kind"] == "table"
            && report["shape"] == json!([3, 1])
            && report["warnings"][0].as_str().unwrap().contains("`time`")
    );
    assert_eq!(read_table(&desk.path("read.npy")), ndarray::array![[1.5], [2.0], [0.5]]);
    desk.json(&format!("train scene.png {SMALL} --steps 2 --out model.npz"));
    desk.json("train --resume model.npz --steps 2 --out run.atomscope");
    for (file, kind, shape) in [
        ("scene.png", "picture", [40, 52]),
        ("model.npz", "model", [30, 25]),
        ("run.atomscope", "scene", [30, 25]),
    ] {
        let report = desk.json(&format!("info {file}"));
        assert!(report["kind"] == kind && report["shape"] == json!(shape), "{report}");
    }
    desk.json("train signals.npy --atoms 2 --steps 1 --out rows.npz");
    desk.assert_refused(
        "train --resume rows.npz --transpose --steps 1 --out columns.npz",
        &["have 3 samples"],
    );
    assert!(
        desk.json("info signals.npy --page 2")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("--page=2 does not act")
    );
    desk.assert_refused("info ecg.csv --out ecg.csv", &["never overwritten"]);
}

#[test]
fn the_exported_arrays_give_the_mse_that_was_printed() {
    let desk = Desk::new();
    desk.json(&format!("train scene.png {SMALL} --steps 9 --out model.npz --export all"));
    for extension in ["npy", "mat", "csv"] {
        let report = desk.json(&format!(
            "encode scene.png --dict model.npz --stride 3 --out z.{extension} --prepared x.{extension}"
        ));
        let [codes, signals, atoms] =
            ["z", "x", "all/dictionary"].map(|name| read_table(&desk.path(&format!("{name}.{extension}"))));
        let mse = wide((signals - codes.dot(&atoms)).view()).pow2().sum_axis(ArrayAxis(1)).mean().unwrap();
        assert!((mse / report["mse"].as_f64().unwrap() - 1.0).abs() < 1e-5, "{extension}");
    }
}

#[test]
fn a_run_exports_its_figures_and_settings() {
    let desk = Desk::new();
    desk.json(&format!("train scene.png {SMALL} --steps 9 --then 4:lambda=0.5 --out run.atomscope"));
    desk.json("export run.atomscope --out all");
    let text = |name: &str| std::fs::read_to_string(desk.path("all").join(name)).unwrap();
    assert!(
        ["Objective", "step", "penalty", "λ 1.1 → 0.5"]
            .iter()
            .all(|label| text("objective.svg").contains(label))
    );
    assert!(
        text("sparsity.csv").starts_with("curve,step,")
            && text("sparsity.csv").lines().last().unwrap().starts_with("non-zeros,9,")
    );
    assert_eq!(image::open(desk.path("all/held-out-error.png")).unwrap().width(), 1920);
    let film = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(
        std::fs::read(desk.path("all/learning.gif")).unwrap(),
    ));
    let frames = film.unwrap().into_frames().collect_frames().unwrap();
    assert!(frames.len() == 10 && frames[0].buffer() != frames[9].buffer());
    assert_eq!(
        files::read_config(&desk.path("all/settings.toml")).unwrap().1,
        settings("patch=5 atoms=30 patches=800 lambda=0.5")
    );
    assert_eq!(desk.json("export run.atomscope --out sparsity.csv")["wrote"], "sparsity");
    desk.assert_refused("export run.atomscope --out codes.csv", &["encode"]);
    desk.assert_refused("export all/model.npz --out plot.svg", &["need a scene"]);
    desk.assert_refused("export all/model.npz --what model --out all/model.npz", &["never overwritten"]);
}

#[test]
fn a_users_name_stays_text_in_svg_and_csv() {
    let (folder, name) = (tempfile::tempdir().unwrap(), "=1+1,\"</text><script>&\u{7}");
    let plot = Plot::new(
        name,
        [Axis::default(), Axis::default()],
        [0, 1].map(|index| Curve::new(name, Ink::nth(index), [[0.0, -1.0]])),
    );
    let [svg, _, csv] = ["svg", "png", "csv"].map(|extension| {
        let path = folder.path().join("plot").with_extension(extension);
        plot.write(&path, &Look::default()).unwrap();
        String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned()
    });
    assert!(svg.contains("&lt;/text&gt;&lt;script&gt;&amp; ") && !svg.contains("<script"));
    assert_eq!(csv.lines().nth(1).unwrap(), "\"'=1+1,\"\"</text><script>&\u{7}\",0,-1");
}

#[cfg(unix)]
#[test]
fn the_command_repeats_a_steered_run_whatever_its_file_is_called() {
    let desk = Desk::new();
    let path = desk.path("-a 'b' $(touch c); `d`.npy");
    write_table(&path, &gaussian(7, 300, 1));
    let source = Source::File(path, ReadOptions { transpose: true, ..ReadOptions::default() });
    let mut training = trained(
        &Plan {
            sources: vec![source],
            settings: settings("atoms=12 method=omp k=2 mu=5"),
            ..Plan::default()
        },
        3,
    );
    for (changes, steps) in [
        ("method=fase", 0),
        ("method=fsa,refit=false", 4),
        ("eta=0.01", 0),
        ("eta=0.02", 0),
        ("eta=0.03", 2),
        ("method=fase,k=default", 3),
    ] {
        training.follow(&format!("0:{changes}").parse().unwrap()).unwrap();
        (0..steps).for_each(|_| training.step(&Cancel::default()).unwrap());
    }
    let line = repeating_command(&training.record().saved).unwrap().replacen("atomscope", "\"$0\"", 1);
    let shell = Command::new("sh")
        .args(["-c", &line, env!("CARGO_BIN_EXE_atomscope")])
        .current_dir(desk.path(""))
        .output()
        .unwrap();
    assert!(shell.status.success() && !desk.path("c").exists(), "{line}: {shell:?}");
    let (repeated, original) =
        (files::read_model(&desk.path("repeated.npz")).unwrap().model, training.trainer.model());
    assert!(
        repeated.dictionary.atoms() == original.dictionary.atoms() && repeated.encoder == original.encoder,
        "{line}"
    );
}

#[test]
fn a_scene_that_moves_with_its_data_goes_on_bit_for_bit() {
    let desk = Desk::new();
    std::fs::create_dir_all(desk.path("here/data")).unwrap();
    std::fs::rename(desk.path("scene.png"), desk.path("here/data/scene.png")).unwrap();
    desk.json(&format!("train here/data {SMALL} --steps 9 --out whole.npz"));
    desk.json(&format!("train here/data {SMALL} --steps 4 --out here/half.atomscope"));
    std::fs::rename(desk.path("here"), desk.path("there")).unwrap();
    assert_eq!(
        desk.json("train --resume there/half.atomscope --steps 5 --out rest.npz")["warnings"].to_string(),
        "[]"
    );
    let [whole, rest] =
        ["whole.npz", "rest.npz"].map(|name| files::read_model(&desk.path(name)).unwrap().model.dictionary);
    assert!(whole.atoms() == rest.atoms());

    write_image(&desk.path("there/data/scene.png"), &scene(40, 53, 1));
    assert!(
        desk.json("train --resume rest.npz --steps 1 --out other.npz")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("other data")
    );
    std::fs::remove_dir_all(desk.path("there/data")).unwrap();
    let opening =
        Opening::of(&[desk.path("there/half.atomscope")], &ReadOptions::default(), &settings("")).unwrap();
    assert!(opening.note.unwrap().contains("scene.png, is gone"));
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let desk = Desk::new();
    write_npy(&desk.path("version.npy"), "<i8", false, "()", &3_i64.to_le_bytes());
    for (name, kind) in [("new.npz", "model"), ("new.atomscope", "scene")] {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(desk.path(name)).unwrap());
        zip.start_file("format_version.npy", zip::write::SimpleFileOptions::default()).unwrap();
        std::io::copy(&mut std::fs::File::open(desk.path("version.npy")).unwrap(), &mut zip).unwrap();
        zip.finish().unwrap();
        desk.assert_refused(
            &format!("info {name}"),
            &[name, &format!("{kind} of format version 3"), "update Atomscope"],
        );
    }
}

#[test]
fn killing_the_process_during_a_save_leaves_the_old_file_whole() {
    let desk = Desk::new();
    Scene::of(Arc::new(trained(&small_plan(""), 1).record())).write(&desk.path("kept.atomscope")).unwrap();
    let (old, line) = (
        std::fs::read(desk.path("kept.atomscope")).unwrap(),
        "train scene.png --atoms 2000 --method omp --k 1 --steps 1 --out kept.atomscope",
    );
    let is_half_written = |entry: std::fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with(".atomscope-")
            && entry.metadata().is_ok_and(|facts| facts.len() > 0)
    };
    let was_caught = (0..20).any(|_| {
        std::fs::write(desk.path("kept.atomscope"), &old).unwrap();
        let mut child = desk.command(line).spawn().unwrap();
        let is_saving = || std::fs::read_dir(desk.path("")).unwrap().flatten().any(is_half_written);
        while !is_saving() && child.try_wait().unwrap().is_none() {}
        child.kill().and_then(|()| child.wait()).unwrap();
        is_saving()
    });
    assert!(was_caught && std::fs::read(desk.path("kept.atomscope")).unwrap() == old);
}

#[test]
fn a_file_that_is_marked_read_only_is_not_replaced() {
    let desk = Desk::new();
    let mut permissions = std::fs::metadata(desk.path("eye.npy")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(desk.path("eye.npy"), permissions).unwrap();
    desk.assert_refused("info signals.npy --out eye.npy", &["eye.npy", "cannot write there"]);
    assert_eq!(read_table(&desk.path("eye.npy")), ndarray::Array2::<f32>::eye(2));
}
