//! No work is lost: to a signal, to a name that is taken, or to a folder that is used again.

use std::fs;
use std::time::Duration;

use atomscope::coding::Coder;
use atomscope::documents::CheckpointFile;
use atomscope::model::Dictionary;
use atomscope::{Cancel, files};

use crate::commands::Desk;
use crate::support::*;

const TRAIN: &str = "train scene.png --patch 4 --atoms 8 --steps 3";

fn names_in(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(desk.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn steps_of(desk: &Desk, name: &str) -> usize {
    files::read_model(&desk.path(name)).unwrap().progress.steps
}

#[test]
fn a_checkpoint_keeps_the_earlier_model_until_the_run_is_finished() {
    let (desk, plan) = (Desk::new(), small_plan(""));
    trained(&plan, 7).save(&desk.path("model.npz")).unwrap();
    CheckpointFile::new(&desk.path("model.npz"), Duration::MAX).keep_up(&trained(&plan, 1)).unwrap();
    assert_eq!(steps_of(&desk, "model.npz"), 7);

    let mut checkpoints = CheckpointFile::new(&desk.path("model.npz"), Duration::ZERO);
    for steps in [1, 2] {
        checkpoints.keep_up(&trained(&plan, steps)).unwrap();
        assert_eq!([steps_of(&desk, "model.npz"), steps_of(&desk, "model.old.npz")], [steps, 7]);
    }
    checkpoints.save_finished(&trained(&plan, 3)).unwrap();
    assert!(steps_of(&desk, "model.npz") == 3 && !desk.path("model.old.npz").exists());
}

#[test]
fn a_result_that_cannot_take_its_name_is_kept_and_a_sweep_goes_on() {
    let desk = Desk::new();
    fs::create_dir(desk.path("model.npz")).unwrap();
    let error = trained(&small_plan(""), 2).save(&desk.path("model.npz")).unwrap_err();
    assert!(error.to_string().contains("model.new.npz") && steps_of(&desk, "model.new.npz") == 2, "{error}");

    let sweep = "sweep scene.png --patch 4 --steps 3 --vary atoms=4,5,6 --out grid";
    desk.json(&format!("{sweep} --shard 1/3"));
    fs::remove_file(desk.path("grid/results.csv")).unwrap();
    fs::create_dir(desk.path("grid/results.csv")).unwrap();
    let report = desk.json(sweep);
    assert!(report["finished"] == 3 && report["warnings"].to_string().contains("results.new.csv"));
    assert_eq!(fs::read_to_string(desk.path("grid/results.new.csv")).unwrap().matches(",ok,").count(), 3);
    assert_eq!(names_in(&desk, "grid"), ["figures", "results.csv", "results.new.csv", "runs", "sweep.json"]);
}

#[test]
fn nothing_is_written_over_a_models_data_or_a_file_that_was_not_named() {
    let desk = Desk::new();
    desk.json("train signals.npy --atoms 2 --steps 1 --out model.npz");
    desk.json("train signals.npy --atoms 2 --steps 1 --out run.atomscope");
    let before = ["signals.npy", "model.npz"].map(|name| fs::read(desk.path(name)).unwrap());
    for line in [
        "info model.npz",
        "info run.atomscope",
        "export model.npz --what dictionary",
        "encode eye.npy --dict model.npz",
    ] {
        desk.assert_refused(&format!("{line} --out signals.npy"), &["signals.npy", "never overwritten"]);
    }
    desk.assert_refused(&format!("{TRAIN} --out other.npz --export ."), &["model.npz", "in the way"]);
    desk.assert_refused("export run.atomscope --out .", &["model.npz", "in the way"]);
    desk.assert_refused(&format!("{TRAIN} --out new/dictionary.npz --export new"), &["dictionary.npz"]);
    assert!(before == ["signals.npy", "model.npz"].map(|name| fs::read(desk.path(name)).unwrap()));
    (0..2).for_each(|_| drop(desk.json(&format!("{TRAIN} --out new/model.npz --export new"))));
}

#[test]
fn a_folder_that_is_used_again_holds_only_the_new_results_and_loses_none() {
    let desk = Desk::new();
    let compare = "compare scene.png --patch 4 --atoms 8 --steps 3 --out results";
    desk.json(&format!("{compare} --methods omp,lars"));
    fs::write(desk.path("results/notes.txt"), "mine").unwrap();
    desk.json(&format!("{compare} --methods fsa,lars"));
    let wanted = [".results.json", "compare.png", "earlier", "fsa.png", "lars.png", "notes.txt"];
    assert_eq!(
        (names_in(&desk, "results"), names_in(&desk, "results/earlier")),
        (wanted.map(String::from).to_vec(), vec!["omp.old.png".into()])
    );

    desk.json("train sample:bars --steps 2 --out first.npz --export run");
    desk.json(&format!("{TRAIN} --out second.npz --export run"));
    assert!(!desk.path("run/recovery.svg").exists() && desk.path("run/earlier/recovery.old.svg").exists());
    assert_eq!([steps_of(&desk, "run/model.npz"), steps_of(&desk, "run/earlier/model.old.npz")], [3, 2]);
    fs::write(desk.path("run/settings.toml"), "k = 3 # edited").unwrap();
    desk.assert_refused("export first.npz --out run", &["settings.toml", "in the way"]);
}

#[test]
fn a_sweep_fails_only_if_no_run_succeeds() {
    let (desk, sweep) = (Desk::new(), "sweep scene.png --patch 4 --method omp --atoms 8 --steps 2");
    desk.assert_refused(&format!("{sweep} --vary k=20,30 --out none"), &["no run succeeded", "k is 20"]);
    assert_eq!(fs::read_to_string(desk.path("none/results.csv")).unwrap().matches(",invalid,").count(), 2);
    assert_eq!(desk.json(&format!("{sweep} --vary k=2,30 --out some"))["failed"], 1);
}

#[test]
fn shards_with_different_vector_instructions_share_a_sweep() {
    let desk = Desk::new();
    write_table(&desk.path("atoms.npy"), &gaussian(40, 36, 1));
    for (shard, instructions) in [(1, "scalar"), (2, "avx2"), (3, "")] {
        let line = format!(
            "sweep scene.png --start-from atoms.npy --steps 2 --vary lambda=1,2,3 --out grid --shard {shard}/3"
        );
        let output = desk.command(&line).env("ATOMSCOPE_SIMD", instructions).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn a_coder_heeds_a_cancellation_in_the_middle_of_a_signal() {
    let (dictionary, cancel) = (Dictionary::new(gaussian(2000, 300, 1)).unwrap(), Cancel::default());
    let coder = Coder::new(&dictionary, None, &settings("method=irls iterations=100000"), Some(1.0)).unwrap();
    let coded = std::thread::scope(|scope| {
        scope.spawn(|| (std::thread::sleep(Duration::from_millis(50)), cancel.raise()));
        coder.encode_until(gaussian(1, 300, 2).view(), &cancel)
    });
    std::assert_matches!(coded, Err(atomscope_core::Error::Cancelled));
}

#[test]
fn a_time_limit_abandons_a_step_that_would_take_far_longer() {
    let line = "train sample:camera --method irls --update block --seconds 0.1 --out model.npz";
    let report = Desk::new().json(line);
    assert!(report["steps"] == 0 && report["warnings"].to_string().contains("in time"), "{report}");
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command};

    use super::*;

    fn wait_until(holds: impl Fn() -> bool) {
        assert!((0..60_000).any(|_| holds() || (std::thread::sleep(Duration::from_millis(2)), false).1));
    }

    /// Waits for a third of a second of processor time, which is far more than reading the desk's files takes.
    fn wait_until_busy(job: &Child) {
        let statistics = || fs::read_to_string(format!("/proc/{}/stat", job.id())).unwrap();
        wait_until(|| statistics().split(' ').nth(13).unwrap().parse::<u32>().unwrap() > 33);
    }

    fn send(job: &Child, signal: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", job.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    /// The program, started by a shell that has first run `setup`.
    fn after(desk: &Desk, setup: &str, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup}; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_atomscope")]);
        shell.current_dir(desk.path("")).stdout(std::process::Stdio::null());
        shell
    }

    const ENDLESS: &str = "train scene.png --patch 4 --atoms 8 --steps 1000000000 --out model.npz";

    #[test]
    fn each_signal_saves_the_run_and_keeps_the_model_that_it_replaces() {
        for signals in [&["INT"][..], &["TERM"], &["TERM", "TERM"]] {
            let desk = Desk::new();
            desk.json(&format!("{TRAIN} --out model.npz"));
            let job = desk.command(ENDLESS).spawn().unwrap();
            wait_until_busy(&job);
            signals.iter().for_each(|signal| send(&job, signal));
            let output = job.wait_with_output().unwrap();
            assert!(
                output.status.success() && String::from_utf8_lossy(&output.stderr).contains("model.old.npz")
            );
            assert!(steps_of(&desk, "model.npz") > 3 && steps_of(&desk, "model.old.npz") == 3, "{signals:?}");
        }
    }

    #[test]
    fn a_hang_up_saves_the_run_unless_it_was_started_under_nohup() {
        let desk = Desk::new();
        let is_ignored = |id: &str| {
            let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap();
            let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap();
            u64::from_str_radix(mask.trim(), 16).unwrap() & 1 == 1
        };
        for setup in ["true", "trap '' HUP"] {
            let mut job = after(&desk, setup, ENDLESS).spawn().unwrap();
            wait_until_busy(&job);
            // These tests may themselves be under nohup.
            let is_nohup = setup != "true" || is_ignored("self");
            assert_eq!(is_ignored(&job.id().to_string()), is_nohup);
            send(&job, if is_nohup { "TERM" } else { "HUP" });
            assert!(job.wait().unwrap().success() && steps_of(&desk, "model.npz") > 0);
        }
    }

    #[test]
    fn a_signal_in_the_middle_of_writing_leaves_no_file_behind() {
        let desk = Desk::new();
        write_table(&desk.path("atoms.npy"), &gaussian(2000, 4, 1));
        let before = names_in(&desk, "");
        let line = "encode sample:camera --dict atoms.npy --method omp --k 1 --out codes.csv";
        let mut job = desk.command(line).spawn().unwrap();
        let is_being_written = |name: &String| fs::metadata(desk.path(name)).is_ok_and(|file| file.len() > 0);
        wait_until(|| {
            names_in(&desk, "").iter().any(|name| name.starts_with(".atomscope-") && is_being_written(name))
        });
        send(&job, "TERM");
        assert_eq!((job.wait().unwrap().signal(), names_in(&desk, "")), (Some(15), before));
    }

    #[test]
    fn a_full_or_closed_standard_error_stops_nothing() {
        for setup in ["exec 2>/dev/full", "exec 2>&-"] {
            let (desk, line) = (
                Desk::new(),
                "sweep scene.png --patch 4 --steps 2 --method omp --atoms 8 --vary k=2,30 --out grid",
            );
            assert!(after(&desk, setup, line).status().unwrap().success(), "{setup}");
            assert_eq!(
                after(&desk, setup, "train missing.png --out model.npz").status().unwrap().code(),
                Some(2)
            );
        }
    }

    #[test]
    fn the_memory_guard_sees_a_limit_on_the_address_space() {
        let line = "train scene.png --atoms 16000 --steps 1 --threads 1 --out model.npz";
        let output = after(&Desk::new(), "ulimit -v 2000000", line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains("fewer --atoms"), "{message}");
    }
}
