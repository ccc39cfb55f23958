//! Default settings on data as users bring it: each case has a planted answer.

use atomscope::data::{Dataset, Examples, Image, Labelled, Preprocess};
use atomscope::files::{self, SAMPLES, Source};
use atomscope::jobs::{Plan, Recipe};
use atomscope::learning::{Limit, Stopping, Trainer, Update};
use atomscope::{Cancel, Watch};
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use rand::RngExt;

use crate::commands::Desk;
use crate::support::*;
use crate::training::planted;

/// Four spectra of 120 samples with five peaks each, and noisy mixtures in which none is pure.
fn spectra() -> (Array2<f32>, Array2<f32>) {
    let (mut pure, mut generator) = (Array2::<f32>::zeros((4, 120)), generator(5));
    for mut spectrum in pure.rows_mut() {
        for _ in 0..5 {
            let (height, place) = (generator.random_range(0.2..1.0), generator.random_range(0.0..120.0));
            spectrum +=
                &Array1::from_shape_fn(120, |at| height / (1.0 + ((at as f32 - place) / 1.5).powi(2)));
        }
    }
    let mut shares = Array2::from_shape_simple_fn((1500, 4), || -generator.random::<f32>().ln());
    shares /= &shares.sum_axis(Axis(1)).insert_axis(Axis(1));
    let mixtures = shares.dot(&pure) * 1000.0 + gaussian(1500, 120, 6) * 5.0;
    (unit_rows(pure), mixtures)
}

/// Trains as a command does, until the run has levelled off.
fn levelled(signals: &Array2<f32>, chosen: &str) -> Trainer {
    let settings = settings(chosen);
    let mut trainer = Trainer::new(Dataset::from_table(signals, &settings).unwrap(), &settings).unwrap();
    let mut stopping = Stopping::new(Limit::LevelledOff, &trainer);
    while stopping.share_done(&trainer, &Cancel::default()).unwrap() < 1.0 {
        trainer.step().unwrap();
    }
    trainer
}

/// How many of the `truth` have an atom within this cosine.
fn found(truth: &Array2<f32>, atoms: ArrayView2<'_, f32>, cosine: f32) -> usize {
    let cosines = truth.dot(&unit_rows(atoms.to_owned()).t());
    cosines.rows().into_iter().filter(|row| row.iter().any(|other| other.abs() > cosine)).count()
}

fn preprocessing_of(signals: &Array2<f32>) -> Preprocess {
    Dataset::from_table(signals, &settings("")).unwrap().preprocessing.kind
}

fn write_doubles(desk: &Desk, name: &str, table: &Array2<f64>) {
    let bytes: Vec<u8> = table.iter().flat_map(|value| value.to_le_bytes()).collect();
    write_npy(&desk.path(name), "<f8", false, &format!("{:?}", table.dim()), &bytes);
}

#[test]
fn default_fase_finds_what_the_lasso_does_and_its_encoder_learns() {
    let (truth, signals) = planted();
    let [fase, lasso] = ["atoms=50", "atoms=50 method=lasso"].map(|chosen| levelled(&signals, chosen));
    let count = |trainer: &Trainer| found(&truth, trainer.model().dictionary.atoms(), 0.99);
    assert!(
        count(&fase) >= 46 && count(&fase) + 2 >= count(&lasso),
        "{} and {}",
        count(&fase),
        count(&lasso)
    );

    for alpha in ["", "alpha=0"] {
        let training = trained(&small_plan(&format!("non-negative=true {alpha}")), 300);
        let (model, signals) = (training.trainer.model(), training.trainer.data().held_out.view());
        let codes = training.trainer.coder().unwrap().encode(signals).unwrap().codes.to_dense();
        let miss = (model.encoder.as_ref().unwrap().guess(signals) - &codes).pow2().sum();
        assert!(miss < 0.8 * codes.pow2().sum(), "{alpha}: {}", miss / codes.pow2().sum());
    }
}

#[test]
fn a_lambda_is_found_for_any_alpha() {
    let desk = Desk::new();
    for alpha in [0.02, 1.0, 5.0] {
        desk.json(&format!("train sample:camera --atoms 64 --steps 40 --alpha {alpha} --out model.npz"));
        let nonzeros = desk.json("find lambda --k 5 --dict model.npz")["mean_nonzeros"].as_f64().unwrap();
        assert!((nonzeros - 5.0).abs() < 0.1, "{alpha}: {nonzeros}");
    }
}

#[test]
fn non_negative_atoms_unmix_spectra_and_training_soon_stops() {
    let (pure, mixtures) = spectra();
    let trainer =
        levelled(&mixtures, "atoms=4 method=lasso lambda=10 non-negative=true non-negative-atoms=true");
    assert_eq!(found(&pure, trainer.model().dictionary.atoms(), 0.98), 4);
    for trainer in
        [trainer, levelled(&mixtures, "atoms=4 method=omp k=2"), levelled(&mixtures, "atoms=4 lambda=10")]
    {
        assert!(trainer.progress().steps < 10_000, "{}", trainer.progress().steps);
    }
}

#[test]
fn non_negative_atoms_stay_so_through_every_start_update_and_replacement() {
    let starts = ["signals", "noise", "dct", "pca"].into_iter().cycle();
    for (update, start) in Update::NAMES.iter().zip(starts) {
        let plan =
            small_plan(&format!("non-negative-atoms=true method=omp k=3 update={update} start={start}"));
        let mut trainer = trained(&plan, 0).trainer;
        for _ in 0..40 {
            trainer.step().unwrap();
            assert!(trainer.model().dictionary.atoms().iter().all(|&sample| sample >= 0.0), "{update}");
        }
        assert!(trainer.progress().atom_usage.replaced > 0, "{update}");
    }
}

#[test]
fn mixed_units_are_standardised_and_spectra_are_left_alone() {
    let (truth, signals) = planted();
    let units = Array1::from_shape_fn(20, |column| 10_f32.powi(column as i32 % 5 - 2));
    let trainer = levelled(&(&signals * &units), "atoms=50");
    let scales = &trainer.model().preprocessing.columns.as_ref().unwrap().scales;
    let atoms = &trainer.model().dictionary.atoms()
        * &(Array1::from_iter(scales.iter().map(|&scale| scale as f32)) / units);
    assert!(found(&truth, atoms.view(), 0.98) >= 45);

    let mixtures = spectra().1;
    let lines = Array2::from_shape_fn((1500, 120), |(row, column)| match column % 9 {
        0 => 500.0 * signals[[row, column / 9]].abs(),
        _ => 0.0,
    }) + gaussian(1500, 120, 8);
    for table in [&mixtures, &(&mixtures + 300.0), &lines, &signals] {
        assert_eq!(preprocessing_of(table), Preprocess::None);
    }
    let years = Array2::from_shape_fn((2000, 1), |(row, _)| 2019.0 + (row % 6) as f32);
    assert_eq!(preprocessing_of(&concatenate![Axis(1), signals, years]), Preprocess::Standardize);
    let dates = gaussian(1500, 1, 7) * 1e5;
    let error = atomscope::Error::from(
        Dataset::from_table(&concatenate![Axis(1), mixtures, dates], &settings("")).unwrap_err(),
    );
    assert!(
        ["column 121", "--columns", "--prepare"].iter().all(|word| error.to_string().contains(word)),
        "{error}"
    );
}

#[test]
fn preprocessing_by_column_is_stored_and_undone() {
    let (desk, table) = (Desk::new(), gaussian(300, 3, 1) * ndarray::aview1(&[0.01, 5.0, 300.0]) + 40.0);
    write_table(&desk.path("table.npy"), &table);
    for (kind, deviations) in
        [("standardize", Array1::ones(3)), ("center-columns", table.std_axis(Axis(0), 0.0))]
    {
        desk.json(&format!(
            "train table.npy --prepare {kind} --hold-out 0 --atoms 3 --steps 1 --out model.npz"
        ));
        desk.json("encode table.npy --dict model.npz --out codes.npz --prepared preprocessed.npy");
        let preprocessed = read_table(&desk.path("preprocessed.npy"));
        assert!(
            largest(wide((preprocessed.mean_axis(Axis(0)).unwrap() / &deviations).view())) < 1e-4,
            "{kind}"
        );
        assert!(
            largest(wide((preprocessed.std_axis(Axis(0), 0.0) / &deviations - 1.0).view())) < 1e-3,
            "{kind}"
        );

        let (preprocessing, mut again) =
            (files::read_model(&desk.path("model.npz")).unwrap().model.preprocessing, table.clone());
        let removed = preprocessing.apply(&mut again);
        preprocessing.undo(&mut again, &removed);
        assert!(largest(wide((again - &table).view())) < 1e-3, "{kind}");
    }
}

#[test]
fn an_offset_or_a_constant_column_does_not_hide_the_atoms() {
    let ((truth, signals), desk) = (planted(), Desk::new());
    let exact = wide(signals.view());
    let tables = [
        concatenate![Axis(1), exact, Array2::from_elem((2000, 1), 2024.0)],
        &exact + 1.0,
        &exact + 1e9,
        &exact + &Array1::from_shape_fn(20, |column| 1e8 * column as f64),
    ];
    for (index, table) in tables.iter().enumerate() {
        write_doubles(&desk, "table.npy", table);
        let trained = desk.json("train table.npy --atoms 50 --out model.npz");
        let model = files::read_model(&desk.path("model.npz")).unwrap().model;
        let count = found(&truth, model.dictionary.atoms().slice(ndarray::s![.., ..20]), 0.98);
        assert!(count >= 45, "table {index}: {count}");
        let coded = desk.json("encode table.npy --dict model.npz --out codes.npz");
        let ratio = coded["mse"].as_f64().unwrap() / trained["mse"].as_f64().unwrap();
        assert!((ratio - 1.0).abs() < 0.15, "table {index}: {ratio}");
    }
}

#[test]
fn a_recording_on_a_large_offset_learns_as_it_does_without() {
    let (desk, wave) = (
        Desk::new(),
        Array2::from_shape_fn((1, 4000), |(_, at)| {
            0.01 * (at as f64 / 9.0).sin() * (at as f64 / 150.0).sin()
        }),
    );
    let errors = [0.0, 1e7].map(|offset| {
        write_doubles(&desk, "wave.npy", &(&wave + offset));
        desk.json("train wave.npy --atoms 8 --steps 30 --out model.npz");
        desk.json("encode wave.npy --dict model.npz --out codes.npz")["mse"].as_f64().unwrap()
    });
    assert!((errors[1] / errors[0] - 1.0).abs() < 0.01, "{errors:?}");
}

#[test]
fn a_sentinel_in_a_table_is_named_and_settled() {
    let (desk, mut signals) = (Desk::new(), planted().1);
    write_table(&desk.path("clean.npy"), &signals);
    write_table(&desk.path("atoms.npy"), &planted().0);
    let lambda = |line: &str| desk.json(line)["lambda"].as_f64().unwrap();
    let clean = lambda("train clean.npy --atoms 9 --steps 1 --out model.npz");
    for (sentinel, every) in [(-9999.0, 5000), (999.0, 7), (3.4e38, 5000)] {
        signals.column_mut(3).iter_mut().skip(776).step_by(every).for_each(|cell| *cell = sentinel);
        write_table(&desk.path("table.npy"), &signals);
        let train = "train table.npy --atoms 9 --steps 1 --out model.npz";
        desk.assert_refused(train, &["table.npy", "row 777, column 4", "--outliers drop"]);
        assert!((lambda(&format!("{train} --outliers drop")) / clean - 1.0).abs() < 0.02);
        if sentinel < 1e30 {
            assert!(lambda(&format!("{train} --outliers keep --prepare none")) > 10.0 * clean);
            assert!((lambda("encode table.npy --dict atoms.npy --out codes.npz") / clean - 1.0).abs() < 0.02);
        }
        signals = planted().1;
    }
    // Flags of 0 and 1, and a code for what is missing.
    let flags = signals.mapv(|cell| if cell > 0.5 { -9999.0 } else { f32::from(cell > 0.0) });
    assert!(
        atomscope::Error::from(Dataset::from_table(&flags, &settings("")).unwrap_err())
            .to_string()
            .contains("--outliers")
    );
    // Beside a column of thousands, only its own column shows that 999 is out of place.
    signals.column_mut(0).mapv_inplace(|cell| 5000.0 * cell);
    signals[[40, 6]] = 999.0;
    let error = Dataset::from_table(&signals, &settings("")).unwrap_err().to_string();
    assert!(error.contains("row 41, column 7"), "{error}");
}

#[test]
fn sparse_and_heavy_tailed_tables_are_not_taken_for_damaged() {
    let noise = gaussian(600, 30, 3);
    let tables = [
        noise.mapv(|cell| (1.5 * cell).exp()),
        noise.mapv(|cell| if cell > 1.5 { 100.0 + cell } else { 0.0 }),
        noise.mapv(|cell| f32::from(cell > 2.0)),
        noise.mapv(|cell| if cell > 2.0 { cell } else { 1e-3 * cell }),
    ];
    for table in tables {
        assert_eq!(Dataset::from_table(&table, &settings("hold-out=0")).unwrap().training.nrows(), 600);
    }
}

fn changed(image: &Image, change: impl Fn(usize, usize, f32) -> f32) -> Source {
    let samples = image.samples();
    let changed = ndarray::Array3::from_shape_fn(samples.dim(), |at| change(at.0, at.1, samples[at]));
    Source::Image(Image::new(changed).unwrap().into())
}

#[test]
fn hot_pixels_sentinels_and_a_blank_surround_decide_no_scale() {
    let (image, noise) = (scene(90, 90, 1), gaussian(90, 90, 1));
    let inside = |row: usize, column: usize| row < 45 && column < 45;
    for preprocess in ["contrast", "center"] {
        // How large the patches that count are beside λ, and how faint one may be before it counts as flat.
        let scales = |change: &dyn Fn(usize, usize, f32) -> f32| {
            let source = changed(&image, |row, column, sample| {
                change(row, column, 5.0 + sample + 0.02 * noise[[row, column]])
            });
            let plan =
                Plan { sources: vec![source], ..small_plan(&format!("prepare={preprocess} patches=5000")) };
            let preprocessing = trained(&plan, 0).trainer.model().preprocessing.clone();
            [
                f64::from(preprocessing.sample_rms.unwrap()) / preprocessing.gain,
                preprocessing.variance_floor.sqrt() + 1e-9,
            ]
        };
        let clean = scales(&|_, _, sample| sample);
        let damages: [&dyn Fn(usize, usize, f32) -> f32; 3] = [
            &|row, column, sample| if (row, column) == (40, 40) { 65_535.0 } else { sample },
            &|row, column, sample| if (7 * row + 13 * column) % 101 == 0 { -9999.0 } else { sample },
            &|row, column, sample| if inside(row, column.saturating_sub(20)) { sample } else { 0.0 },
        ];
        for (index, damage) in damages.into_iter().enumerate() {
            let damaged = scales(damage);
            assert!(
                (0..2).all(|at| (damaged[at] / clean[at] - 1.0).abs() < 0.2),
                "{preprocess} {index}: {damaged:?}, {clean:?}"
            );
        }
    }
}

#[test]
fn a_dim_copy_codes_and_trains_as_the_bright_one_does() {
    let bright = Source::Sample(SAMPLES[0]).open_picture().unwrap();
    let sources = [1.0, 4095.0 / 65_535.0].map(|gain| changed(&bright, |_, _, sample| gain * sample));
    let model = trained(&small_plan(""), 20).trainer.model().clone();
    let nonzeros = sources.each_ref().map(|source| {
        let settings = model.settings.clone().overlaid(&settings("stride=8"));
        let mut encoding = atomscope::jobs::Encoding::new(source, &model, &settings).unwrap();
        atomscope::jobs::Job::run(&mut encoding, &Default::default()).unwrap();
        encoding.score.mean_nonzeros()
    });
    assert!((nonzeros[1] / nonzeros[0] - 1.0).abs() < 0.01, "{nonzeros:?}");

    let data = |sources: Vec<Source>| {
        trained(&Plan { sources, ..small_plan("") }, 0).trainer.data().training.clone()
    };
    let (mixed, alike) = (data(sources.to_vec()), data(vec![sources[0].clone(); 2]));
    assert!(largest(wide((mixed - alike).view())) < 1e-3);
}

#[test]
fn a_stride_above_the_patch_leaves_gaps() {
    let desk = Desk::new();
    let ramp = Array2::from_shape_fn((1, 3600), |(_, at)| at as f32);
    write_table(&desk.path("ramp.npy"), &ramp);
    desk.json("encode ramp.npy --dict eye.npy --stride 360 --out codes.npz --prepared windows.npy");
    let starts = read_table(&desk.path("windows.npy")).column(0).to_vec();
    assert_eq!(starts, Vec::from_iter((0..10).map(|window| 360.0 * window as f32)));
}

fn shared_rows(one: &Array2<f32>, other: &Array2<f32>) -> usize {
    one.rows().into_iter().filter(|row| other.rows().into_iter().any(|again| again == row)).count()
}

#[test]
fn copies_stay_on_one_side_of_a_held_out_split() {
    let (desk, rows) = (Desk::new(), gaussian(200, 6, 1));
    write_table(&desk.path("repeated.npy"), &concatenate![Axis(0), rows, rows, rows]);
    ["one.npy", "other.npy"].iter().for_each(|name| write_table(&desk.path(name), &rows));
    let noise = gaussian(60, 60, 2).insert_axis(Axis(2)) * 0.1 + 0.5;
    ["one.png", "other.png"]
        .iter()
        .for_each(|name| write_image(&desk.path(name), &Image::new(noise.clone()).unwrap()));
    for names in [&["repeated.npy"][..], &["one.npy", "other.npy"], &["one.png", "other.png"]] {
        let sources = names.iter().map(|name| Source::file(desk.path(name))).collect();
        let plan = Plan { sources, ..small_plan("atoms=4 hold-out=0.2") };
        let training = trained(&plan, 0);
        let Dataset { training: learned, held_out, .. } = &**training.trainer.data();
        let share = held_out.nrows() as f32 / (held_out.nrows() + learned.nrows()) as f32;
        assert!(shared_rows(held_out, learned) == 0 && (0.18..0.22).contains(&share), "{names:?}: {share}");
    }
}

fn labelled(signals: Array2<f32>, label: impl Fn(usize) -> usize) -> Labelled {
    let training = Examples { labels: (0..signals.nrows()).map(label).collect(), signals };
    Labelled { classes: vec!["a".into(), "b".into()], training, ..Labelled::default() }
}

#[test]
fn copies_stay_on_one_side_of_a_test_split_and_a_given_leak_is_told() {
    let rows = gaussian(101, 6, 1);
    // An odd count gives the copies of a row different labels.
    let data = labelled(concatenate![Axis(0), rows, rows, rows], |row| row % 2);
    for chosen in ["", "per-class=20"] {
        let split = data.clone().split(&settings(chosen)).unwrap();
        assert!(shared_rows(&split.test.signals, &split.training.signals) == 0 && split.leak().is_none());
        assert!(split.test.labels.len() > 40 && (chosen.is_empty() || split.training.labels.len() == 40));
    }
    let leaky = Labelled { test: data.training.select(&[3, 4]), ..data };
    assert!(leaky.leak().unwrap().starts_with("2 of the 2"));
}

#[test]
fn classifying_sees_the_small_columns_beside_a_large_one_and_a_sentinel() {
    let mut table = gaussian(400, 6, 1);
    table.rows_mut().into_iter().enumerate().for_each(|(row, mut cells)| cells[1] += [-4.0, 4.0][row % 2]);
    table.column_mut(0).mapv_inplace(|cell| 1000.0 + 300.0 * cell);
    table.column_mut(1).iter_mut().step_by(97).for_each(|cell| *cell = -9999.0);
    for chosen in ["features=class-codes atoms=4 k=2", "classifier=knn", "classifier=svm"] {
        let data = labelled(table.clone(), |row| row % 2).split(&settings("")).unwrap();
        let trial = Recipe::new(&data, &settings(chosen)).unwrap().run(&data, &Watch::default()).unwrap();
        assert!(trial.confusion.error() < 0.1, "{chosen}: {}", trial.confusion.error());
    }
}

#[test]
fn classifying_sees_detail_beyond_a_columns_seventh_digit() {
    let (desk, noise) = (Desk::new(), gaussian(200, 2, 1));
    let row = |row: usize| {
        let [first, second] = [0, 1].map(|column| 1e9 + f64::from(noise[[row, column]]));
        format!("{},{second},{}\n", first + 8.0 * (row % 2) as f64, ["low", "high"][row % 2])
    };
    std::fs::write(desk.path("table.csv"), format!("a,b,label\n{}", String::from_iter((0..200).map(row))))
        .unwrap();
    assert_eq!(desk.json("classify table.csv")["test_error"], 0.0);
}
