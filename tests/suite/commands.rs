//! The commands, run as a user runs them.

use std::process::{Command, Output, Stdio};

use atomscope::files::Source;
use ndarray::{Array2, array};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::*;

/// A scratch folder with a few inputs in it.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        write_table(&desk.path("eye.npy"), &Array2::eye(2));
        write_table(&desk.path("signals.npy"), &array![[3.0, 1.0], [0.25, -2.0], [0.0, 0.0]]);
        write_image(&desk.path("scene.png"), &scene(40, 52, 1));
        desk
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_atomscope"));
        command
            .args(line.split_whitespace())
            .current_dir(&self.0)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        let output = self.run(&format!("{line} --json"));
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn assert_refused(&self, line: &str, words: &[&str]) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && output.stdout.is_empty(), "{line}: {message}");
        assert!(words.iter().all(|word| message.contains(word)), "{line}: {message}");
    }
}

const SMALL: &str = "--patch 5 --atoms 30 --steps 20";

#[test]
fn encode_writes_the_codes_and_reports_their_scores() {
    let desk = Desk::new();
    let report = desk.json("encode signals.npy --dict eye.npy --out codes.npy --lambda 0.5");
    assert_eq!(read_table(&desk.path("codes.npy")), array![[2.5, 0.5], [0.0, -1.5], [0.0, 0.0]]);
    let wanted = [
        ("signals", 3.0),
        ("mse", 0.8125 / 3.0),
        ("objective", (0.40625 + 2.25) / 3.0),
        ("mean_nonzeros", 1.0),
        ("max_kkt_violation", 0.0),
    ];
    for (key, value) in wanted {
        assert!((report[key].as_f64().unwrap() - value).abs() < 1e-6, "{key}");
    }
    desk.json("encode signals.npy --dict eye.npy --out codes.csv --method omp --k 1");
    assert_eq!(std::fs::read_to_string(desk.path("codes.csv")).unwrap(), "3.0,0\n0,-2.0\n0,0\n");
}

#[test]
fn train_gives_the_librarys_numbers_and_its_model_encodes_and_compares() {
    let desk = Desk::new();
    let report = desk.json(&format!("train scene.png --out model.npz {SMALL}"));
    let plan = atomscope::jobs::Plan {
        sources: vec![Source::file(desk.path("scene.png"))],
        settings: settings("patch=5 atoms=30"),
        ..Default::default()
    };
    assert_eq!(report["objective"], trained(&plan, 20).score().unwrap().0.objective());
    assert!(report["max_kkt_violation"].as_f64().unwrap() < 0.01);
    assert_eq!(desk.json("train --resume model.npz --out more.npz --steps 5 --method fsa")["steps"], 25);
    assert_eq!(desk.json("encode scene.png --dict more.npz --out codes.npz")["signals"], 36 * 48);
    assert_eq!(
        desk.json("train scene.png --start-from model.npz --out again.npz --steps 0 --method smo")["steps"],
        0
    );

    let results = &desk.json("compare scene.png --dict model.npz --out results --k 3")["results"];
    assert!(results[0]["method"] == "fsa" && results[0]["psnr"].as_f64() > results[1]["psnr"].as_f64());
    let open = |name: &str| Source::file(desk.path(name)).open_picture().unwrap();
    let written = atomscope::data::Quality::of(&open("results/lars.png"), &open("scene.png"));
    assert!((written.psnr - results[1]["psnr"].as_f64().unwrap()).abs() < 0.1);
    assert!(open("results/compare.png").width() > 3 * 256);
}

#[test]
fn compare_learns_a_dictionary_when_given_none() {
    let results =
        &Desk::new().json(&format!("compare scene.png --out results --methods omp,fase {SMALL}"))["results"];
    assert!(results[0]["psnr"].as_f64().unwrap() > 35.0 && results[1]["lambda"].is_number());
}

#[test]
fn later_choices_win() {
    let desk = Desk::new();
    std::fs::write(
        desk.path("mine.toml"),
        "\u{feff}# mine\r\nPreset = 'Thesis'\r\n\r\nLAMBDA = 0.7\r\nhold_out = 0\r\n",
    )
    .unwrap();
    let lambda = |line: &str| desk.json(line)["lambda"].clone();
    assert_eq!(lambda(&format!("train scene.png --out a.npz --preset thesis {SMALL}")), 1.5);
    assert_eq!(lambda(&format!("train scene.png --out b.npz --config mine.toml {SMALL}")), 0.7);
    assert_eq!(lambda("encode scene.png --dict b.npz --out c.npz"), 0.7);
    assert_eq!(lambda("encode scene.png --dict b.npz --out c.npz --preset thesis"), 1.5);
    assert_eq!(lambda("encode scene.png --dict a.npz --out c.npz --config mine.toml --lambda 0.9"), 0.9);
}

#[test]
fn bad_usage_exits_with_2_and_names_the_cause() {
    let desk = Desk::new();
    std::fs::write(desk.path("notes.png"), "neither an image").unwrap();
    std::fs::write(desk.path("typo.toml"), "lamda = 1").unwrap();
    write_table(&desk.path("flat.npy"), &Array2::zeros((9, 4)));
    let encode = "encode signals.npy --dict eye.npy --out codes.npz";
    desk.assert_refused(&format!("{encode} --method fase"), &["encoder", "smo"]);
    desk.assert_refused(&format!("{encode} --method omp --lambda 1"), &["--lambda", "omp"]);
    desk.assert_refused(&format!("{encode} --method omp --k 3"), &["k is 3", "2 atoms"]);
    desk.assert_refused(&format!("{encode} --lambda -1"), &["--lambda", "from 0"]);
    desk.assert_refused(&format!("{encode} --lambda nan"), &["--lambda"]);
    desk.assert_refused(&format!("{encode} --method fsa --k 1 --eta 3"), &["eta", "safe"]);
    desk.assert_refused(&format!("{encode} --config typo.toml"), &["typo.toml", "lamda"]);
    desk.assert_refused(
        "encode flat.npy --dict eye.npy --out codes.npz",
        &["flat.npy", "4 samples", "have 2"],
    );
    desk.assert_refused("encode signals.npy --dict eye.npy --out ./signals.npy", &["also an input"]);
    desk.assert_refused(
        "encode signals.npy --dict eye.npy --out nowhere/codes.npz",
        &["nowhere", "does not exist"],
    );
    desk.assert_refused(
        "encode scene.png --dict flat.npy --patch 3 --out codes.npz",
        &["--patch is 3", "has 2"],
    );
    desk.assert_refused("train missing.png --out model.npz", &["missing.png"]);
    desk.assert_refused("train notes.png --out model.npz", &["notes.png", "neither an image"]);
    desk.assert_refused("train flat.npy --out model.npz", &["flat.npy", "flat"]);
    desk.assert_refused("train scene.png --patch 41 --out model.npz", &["scene.png", "smaller"]);
    desk.assert_refused("train scene.png signals.npy --out model.npz", &["mixed"]);
    desk.assert_refused("train scene.png --eta1 0.1 --out model.npz", &["--eta1", "online"]);
    desk.assert_refused("train --resume eye.npy --out model.npz", &["eye.npy"]);
    desk.assert_refused("compare signals.npy --out results", &["signals.npy", "image"]);
    assert!(!desk.path("codes.npz").exists() && !desk.path("model.npz").exists());
}

#[test]
fn completions_know_the_commands_and_the_settings_names() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Desk::new().json(&format!("completions {shell}"))["script"].to_string();
        assert!(["inpaint", "lambda", "feature-sign"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

#[test]
fn the_reference_lists_every_setting_as_it_is_declared() {
    let page = include_str!("../../docs/settings.md");
    let rows = atomscope::catalogue::all().into_iter().map(|spec| {
        format!(
            "| `{}` | {} | {} | {} | {} |",
            spec.key,
            spec.symbol,
            spec.default,
            spec.allowed(),
            spec.meaning
        )
    });
    let missing: Vec<_> = rows.filter(|row| !page.contains(row)).collect();
    assert!(missing.is_empty(), "docs/settings.md lacks:\n{}", missing.join("\n"));
}
