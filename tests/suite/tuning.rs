//! Sweeps and searches.

use atomscope::Cancel;
use atomscope::jobs::{Goal, Grid, Search, SweepFolder, Varied};

use crate::commands::Desk;
use crate::support::*;

const SWEEP: &str = "sweep scene.png --patch 5 --atoms 20 --steps 6 --vary k=1,2,3 --vary mu=50,500 --seeds 2 --iterations 30";

/// A sweep's table without its column of seconds, which differs from run to run.
fn rows(desk: &Desk, folder: &str) -> Vec<Vec<String>> {
    let mut reader = csv::Reader::from_path(desk.path(folder).join("results.csv")).unwrap();
    let seconds = reader.headers().unwrap().iter().position(|name| name == "seconds").unwrap();
    let row = |record: csv::StringRecord| {
        record.iter().enumerate().filter(|(at, _)| *at != seconds).map(|(_, cell)| cell.to_owned()).collect()
    };
    reader.records().map(Result::unwrap).map(row).collect()
}

#[test]
fn lists_and_ranges_give_their_values() {
    let cases = [
        ("k=2,4,2,8", "k=2,4,8"),
        ("k=1:4:7", "k=1,2,3,4"),
        ("mu=0:1:3,9", "mu=0,0.5,1,9"),
        ("eta=auto,0.001:1:4:log", "eta=auto,0.001,0.01,0.1,1"),
        ("Method=FSA,lars", "method=fsa,lars"),
    ];
    for (text, wanted) in cases {
        assert_eq!(text.parse::<Varied>().unwrap().to_string(), wanted);
    }
    for text in ["k", "k=", "k=0", "kk=1", "mu=0:1:3:log", "k=1:9", "method=fsa:lars:3", "k=1:9:99999"] {
        assert!(text.parse::<Varied>().is_err(), "{text}");
    }
    for spec in atomscope::catalogue::all() {
        assert!(Varied::new(spec, &Varied::usual(spec)).unwrap().values.len() > 1, "{}", spec.key);
    }
}

#[test]
fn the_posters_curves_vary_each_setting_alone() {
    let grid = Grid::poster();
    assert_eq!([0, 5, 11].map(|run| grid.label(run)), ["η 0.001", "N 50", "μ 1000"]);
    assert_eq!(
        (grid.runs(), grid.settings_of(5).only(&[&atomscope::coding::ETA.spec])),
        (12, settings("eta=0.01"))
    );
    let desk = Desk::new();
    desk.json("sweep scene.png --preset poster --patch 4 --atoms 12 --patches 200 --steps 2 --out out");
    let curves = std::fs::read_to_string(desk.path("out/figures/passes-by-eta.csv")).unwrap();
    assert!(curves.lines().count() == 1 + 4 * 3 && curves.contains("η 0.03,2,"), "{curves}");
}

#[test]
fn a_cell_scores_as_train_does_on_held_out_data() {
    let desk = Desk::new();
    let best = desk.json(&format!("{SWEEP} --out out"))["held_out_mse"].as_f64();
    let (rows, alone) = (rows(&desk, "out"), desk.json("train scene.png --patch 5 --atoms 20 --steps 6 --method fsa --k 2 --mu 500 --iterations 30 --seed 1 --out m.npz"));
    assert_eq!((rows.len(), &rows[9][..4]), (12, &["2", "500", "1", "ok"].map(String::from)[..]));
    assert_eq!((rows[9][4].parse().ok(), &alone["scored_on"]), (alone["mse"].as_f64(), &"held-out".into()));
    let error = |run: usize| rows[run][4].parse::<f64>().unwrap();
    assert_eq!((0..6).map(|point| (error(point) + error(point + 6)) / 2.0).reduce(f64::min), best);
    desk.json("sweep --dict m.npz --vary k=2,4 --out recoded");
    assert_eq!(self::rows(&desk, "recoded")[0][3], rows[9][4]);
}

#[test]
fn shards_that_write_at_the_same_time_fill_one_folder_as_the_whole_sweep_does() {
    let desk = Desk::new();
    desk.json(&format!("{SWEEP} --out whole"));
    for round in 0..3 {
        let shards: Vec<_> = (1..=5)
            .map(|shard| {
                desk.command(&format!("{SWEEP} --out parts{round} --shard {shard}/5")).spawn().unwrap()
            })
            .collect();
        shards
            .into_iter()
            .map(|shard| shard.wait_with_output().unwrap())
            .for_each(|output| assert!(output.status.success(), "{output:?}"));
        assert_eq!(rows(&desk, &format!("parts{round}")), rows(&desk, "whole"));
    }
}

#[test]
fn a_killed_sweep_resumes_without_redoing_a_run() {
    let (desk, line) = (Desk::new(), format!("{SWEEP} --out out").replace("--steps 6", "--steps 40"));
    let mut child = desk.command(&line).spawn().unwrap();
    while !desk.path("out/runs/2.json").exists() {
        assert!(child.try_wait().unwrap().is_none_or(|status| status.success()));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    let before = SweepFolder::open(&desk.path("out")).unwrap().results.cells;
    assert_eq!(desk.json(&line)["ran"], 12 - before.len());
    let after = SweepFolder::open(&desk.path("out")).unwrap().results.cells;
    assert!(
        before.iter().all(|(run, cell)| cell.seconds == after[run].seconds) && rows(&desk, "out").len() == 12
    );

    for (other, cause) in [
        (line.replace("k=1,2,3", "k=1,2"), "varies k=1,2,3"),
        (line.replace("--steps 40", "--steps 41"), "other settings"),
    ] {
        desk.assert_refused(&other, &["different sweep", cause]);
    }
    write_image(&desk.path("scene.png"), &scene(41, 52, 1));
    desk.assert_refused(&line, &["different sweep", "other data"]);
}

#[test]
fn cells_that_fail_are_rows_with_their_reasons() {
    let desk = Desk::new();
    let report = desk
        .json("sweep scene.png --patch 5 --atoms 20 --steps 3 --vary eta=0.01,50 --vary k=2,99 --out out");
    let rows = rows(&desk, "out");
    assert_eq!(
        (rows.iter().map(|row| row[3].as_str()).collect::<Vec<_>>(), &report["failed"]),
        (vec!["ok", "invalid", "diverged", "invalid"], &3.into())
    );
    assert!(
        rows[1][6].contains("only 20 atoms") && rows[2][6].contains("too large") && rows[2][4].is_empty()
    );
    assert!(std::fs::read_to_string(desk.path("out/figures/heat-map.svg")).unwrap().contains("diverged"));
    desk.assert_refused("sweep --vary eta=1,2 --method lars --out other", &["eta does not act"]);
    desk.assert_refused(
        "sweep signals.npy --dict eye.npy --vary atoms=1,2 --out other",
        &["retrain instead"],
    );
    desk.assert_refused("sweep --vary k=1,2 --shard 0/2 --out other", &["I from 1"]);
}

#[test]
fn the_best_trade_offs_are_those_that_nothing_beats() {
    let desk = Desk::new();
    desk.json(
        "sweep scene.png --patch 5 --atoms 20 --steps 3 --vary method=ormp,lars --vary k=1,2,4 --out out",
    );
    let [plot, _] = SweepFolder::open(&desk.path("out")).unwrap().results.trade_offs();
    let (best, others) = (&plot.curves[0].points, &plot.curves[2].points);
    let is_beaten = |point: &[f64; 2]| {
        best.iter().chain(others).any(|other| other != point && other[0] <= point[0] && other[1] <= point[1])
    };
    assert!(
        best.len() + others.len() == 6
            && !best.iter().any(is_beaten)
            && others.iter().all(is_beaten)
            && !others.is_empty()
    );
}

#[test]
fn each_search_finds_what_it_says() {
    let training = trained(&small_plan("method=lasso"), 30);
    let found = |goal| {
        let mut search = Search::new(training.clone(), goal).unwrap();
        atomscope::jobs::Job::run(&mut search, &Default::default()).unwrap();
        search.found.unwrap()
    };
    let coded = |settings| {
        training
            .trainer
            .model()
            .with_coder(settings)?
            .coder()?
            .encode(training.trainer.data().held_out.view())
    };
    let codes = coded(found(Goal::Lambda(6.0)).settings).unwrap().codes;
    assert!((codes.nonzeros() as f64 / codes.shape().0 as f64 - 6.0).abs() < 0.12);

    let eta = found(Goal::Eta).settings.get(&atomscope::coding::ETA).unwrap();
    let is_stable = |eta: f32| {
        coded(settings(&format!("method=fsa eta={eta}"))).is_ok_and(|coded| coded.diagnostics.overshot == 0)
    };
    assert!(is_stable(eta) && !is_stable(1.06 * eta));

    let best = found(Goal::Best(3, 0.0));
    assert!(
        best.scores[1] <= 3.0
            && best.scores[1] > 2.5
            && best.summary.contains("16 rivals")
            && !best.summary.contains("lars")
    );
}

#[test]
fn the_lambda_on_the_slider_is_where_the_last_code_vanishes() {
    for method in ["fase", "lasso"] {
        let mut training = trained(&small_plan(&format!("method={method}")), 5);
        let lambda = training.measure(&Cancel::default()).unwrap().lambda_max.unwrap();
        let nonzeros = [0.98, 1.001].map(|share| {
            training.follow(&format!("0:lambda={}", share * lambda).parse().unwrap()).unwrap();
            training.measure(&Cancel::default()).unwrap().measurement.score.nonzeros
        });
        assert!(nonzeros[0] > 0 && nonzeros[1] == 0, "{method}: {nonzeros:?}");
    }
}

#[test]
fn denser_codes_are_not_called_best_and_each_method_gets_a_curve() {
    let desk = Desk::new();
    desk.json("train scene.png --patch 5 --atoms 30 --steps 9 --out model.npz");
    let results = |varied: &str| {
        std::fs::remove_dir_all(desk.path("out")).ok();
        let report = desk.json(&format!("sweep --dict model.npz --out out {varied}"));
        (report, atomscope::jobs::SweepFolder::open(&desk.path("out")).unwrap().results)
    };
    let (report, of_lambda) = results("--vary lambda=0.1,1,3");
    assert!(of_lambda.best_at_equal_cost().is_empty() && report["trade_offs"][0] == "lambda");
    let (_, of_methods) = results("--vary method=lars,omp --vary k=2,4,8");
    assert_eq!(of_methods.best_at_equal_cost(), [3, 4, 5]);
    let (_, plot) = &of_methods.curves()[0];
    assert_eq!(
        Vec::from_iter(plot.curves.iter().map(|curve| (&*curve.name, curve.points.len()))),
        [("LARS (not refitted)", 3), ("OMP", 3)]
    );

    let (_, of_mu) = results("--method fsa --vary mu=auto,1000");
    let figure = std::fs::read_to_string(desk.path("out/figures/heat-map.svg")).unwrap();
    let reference =
        figure.split("auto ").nth(1).and_then(|rest| rest.split(['\n', '<']).next()?.parse::<f64>().ok());
    assert!((reference.unwrap() / of_mu.cells[&0].held_out_mse - 1.0).abs() < 0.005);
}
