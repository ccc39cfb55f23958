//! Images and folders as they are read, and what damaged files of any kind come to.

use std::path::Path;

use atomscope::Cancel;
use atomscope::data::{Image, PatchShape};
use atomscope::documents::FileInfo;
use atomscope::files::{DIGITS, ECG, Listing, ReadOptions, RestorableFile, SAMPLES, Source, Table};
use atomscope::jobs::{Plan, Training};
use ndarray::{Array2, ArrayD};
use rand::RngExt;

use crate::commands::Desk;
use crate::support::*;

fn values(path: &Path) -> ArrayD<f32> {
    FileInfo::of(&Source::file(path), true).unwrap().values.unwrap()
}

/// Each file of tests/data/forms was made by tifffile from the numbers 0 to 47, in 6 rows.
#[test]
fn tiffs_of_every_sample_type_and_layout_keep_their_values() {
    type Sample = fn(f32, usize) -> f32;
    let cases: [(&str, &[usize], Sample); 8] = [
        ("12-in-16", &[6, 8], |number, _| 80.0 * number / 65_535.0),
        ("signed", &[6, 8], |number, _| (80.0 * number - 2000.0 + 32_768.0) / 65_535.0),
        ("float", &[6, 8], |number, _| 0.5 * number - 3.0),
        ("turned", &[6, 8], |number, _| number / 255.0),
        ("bilevel", &[6, 8], |number, _| f32::from(number % 3.0 != 0.0)),
        ("planar", &[6, 8, 3], |number, channel| (number + 100.0 * channel as f32) / 255.0),
        ("planar-tiles", &[6, 8, 3], |number, channel| (number + 100.0 * channel as f32) / 255.0),
        ("stack", &[4, 6, 8], |number, page| (number + 50.0 * page as f32) / 255.0),
    ];
    for (name, shape, sample) in cases {
        let wanted = ArrayD::from_shape_fn(shape, |at| match name {
            "planar" | "planar-tiles" => sample((8 * at[0] + at[1]) as f32, at[2]),
            "stack" => sample((8 * at[1] + at[2]) as f32, at[0]),
            _ => sample((8 * at[0] + at[1]) as f32, 0),
        });
        assert_eq!(values(&fixture(&format!("forms/{name}.tif"))), wanted, "{name}");
    }
}

#[test]
fn a_restored_tiff_is_written_with_its_own_sample_type() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["12-in-16.tif", "signed.tif", "float.tif", "planar.tif"] {
        let (path, out) = (fixture("forms").join(name), folder.path().join(name));
        let original = RestorableFile::read(&Source::file(&path)).unwrap();
        original.rewrite(&out, |pages| Ok(pages.iter().map(|page| page.image.clone()).collect())).unwrap();
        let [before, after] = [&path, &out].map(|path| FileInfo::of(&Source::file(path), true).unwrap());
        assert_eq!((before.values, before.info.notes), (after.values, after.info.notes));
    }
    let refusal = Source::file(fixture("forms/stack.tif")).open_picture().unwrap_err();
    assert!(refusal.to_string().contains("--page"));
}

#[test]
fn every_page_of_a_stack_is_learned_from() {
    let plan = Plan { sources: vec![Source::file(fixture("forms/stack.tif"))], ..small_plan("prepare=none") };
    let mut firsts: Vec<_> = trained(&plan, 0)
        .trainer
        .data()
        .training
        .column(0)
        .iter()
        .map(|first| (255.0 * first).round() as u8)
        .collect();
    firsts.sort_unstable();
    assert_eq!(firsts, [0, 1, 2, 50, 51, 52, 100, 101, 102, 150, 151, 152]);
}

#[test]
fn a_dim_image_learns_and_shows_as_a_bright_one_does() {
    let bright = Source::Sample(SAMPLES[0]).open_picture().unwrap();
    let mut samples = bright.samples().mapv(|sample| sample / 16.0);
    let objective = |image: Image| {
        let plan = Plan { sources: vec![Source::Image(image.into())], ..small_plan("") };
        trained(&plan, 20).score().unwrap().0.objective()
    };
    assert!(
        (objective(Image::new(samples.clone()).unwrap()) / objective((*bright).clone()) - 1.0).abs() < 1e-3
    );
    samples[[0, 0, 0]] = 1.0;
    let [black, white] = Image::new(samples).unwrap().levels();
    assert!(black < 0.002 && (0.06..0.063).contains(&white) && bright.levels() == [0.0, 1.0]);
}

#[test]
fn a_folder_gives_each_image_once_and_counts_the_strays() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("inner")).unwrap();
    ["inner/b.PNG", "inner/a.png"].iter().for_each(|name| write_image(&path(name), &scene(9, 9, 1)));
    ["notes.txt", "inner/Thumbs.db", "inner/._a.png"]
        .iter()
        .for_each(|name| std::fs::write(path(name), "x").unwrap());
    let listing = Listing::of(&[path(""), path("inner/../inner/a.png")], &ReadOptions::default()).unwrap();
    assert_eq!(
        (listing.sources.iter().map(Source::name).collect::<Vec<_>>(), listing.skipped),
        (vec!["a.png".to_owned(), "b.PNG".to_owned()], 2)
    );
}

#[test]
fn a_folders_thumbnail_and_our_own_figures_are_no_data() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("set")).unwrap();
    for (name, height, width) in [("a-thumb", 5, 5), ("b", 40, 40), ("c", 40, 30), ("spacer", 1, 60)] {
        write_image(&desk.path(&format!("set/{name}.png")), &scene(height, width, 1));
    }
    std::fs::copy(fixture("sound/i16.flac"), desk.path("i16.flac")).unwrap();
    desk.json("train set --atoms 4 --steps 2 --out m.npz --export set");
    desk.json("denoise set/b.png --sigma 5 --out set/denoised.png");
    assert!(desk.path("set/atoms.png").exists() && desk.path("set/learning.gif").exists());

    let listing = Listing::of(&[desk.path("set")], &ReadOptions::default()).unwrap();
    assert_eq!(Vec::from_iter(listing.sources.iter().map(Source::name)), ["b.png", "c.png", "denoised.png"]);
    let note = listing.note().unwrap();
    assert!(
        note.contains("2 thumbnails (a-thumb.png, spacer.png)") && note.contains("figures (atoms.png"),
        "{note}"
    );
    let larger = desk.command("train set --patch 32 --atoms 2 --steps 1 --out larger.npz").output().unwrap();
    assert!(larger.status.success() && String::from_utf8_lossy(&larger.stderr).contains("c.png: at 30×40"));
    desk.assert_refused("train set --patch 48 --out largest.npz", &["smaller --patch"]);
    assert_eq!(desk.json("info set/atoms.png")["kind"], "picture");
    assert_eq!(Listing::of(&[desk.path("")], &ReadOptions::default()).unwrap().sources[0].name(), "i16.flac");
}

#[test]
fn rows_that_are_images_are_told_from_rows_that_are_signals() {
    let rows = |sample| Table::open(&Source::Sample(sample)).unwrap().read_all().unwrap();
    assert_eq!(
        PatchShape::of_rows(rows(DIGITS).view()),
        Some(PatchShape { height: 28, width: 28, channels: 1 })
    );
    for length in [64, 100, 144, 256, 784] {
        let ecg = rows(ECG);
        let windows = Array2::from_shape_fn((100, length), |(row, at)| ecg[[0, row * length + at]]);
        assert_eq!(
            (PatchShape::of_rows(windows.view()), PatchShape::of_rows(gaussian(100, length, 1).view())),
            (None, None)
        );
    }
    let camera = Source::Sample(SAMPLES[0]).open_picture().unwrap();
    for (height, width, channels) in [(8, 8, 1), (14, 10, 1), (8, 8, 3)] {
        let (shape, places) = (
            PatchShape { height, width, channels },
            Vec::from_iter((0..100).map(|at| [4 * at, (97 * at) % 490])),
        );
        assert_eq!(
            PatchShape::of_rows(shape.cut(&camera.with_channels(channels), &places).view()),
            Some(shape)
        );
    }
}

#[test]
fn a_long_signal_is_cut_into_longer_windows_by_default() {
    let plan = Plan {
        sources: vec![Source::Sample(ECG)],
        settings: settings("atoms=20 patches=500"),
        ..Plan::default()
    };
    let model = trained(&plan, 1).trainer.model().clone();
    assert_eq!((model.dictionary.signal_length(), model.layout()), (64, None));
}

#[test]
fn settings_too_big_for_memory_are_refused() {
    for (chosen, fix) in
        [("patches=100000000", "fewer --patches"), ("patch=200 atoms=16384 patches=10", "fewer --atoms")]
    {
        let error = Training::new(&small_plan(chosen), &Cancel::default()).unwrap_err();
        assert!(error.to_string().contains(fix), "{error}");
    }
}

/// A file of each kind that is read.
fn specimens(folder: &Path) -> Vec<std::path::PathBuf> {
    let image = image::RgbaImage::from_fn(24, 20, |x, y| {
        image::Rgba([10 * x as u8, 12 * y as u8, (x * y) as u8, 255])
    });
    let image = image::DynamicImage::from(image).into_rgb8();
    let images = ["png", "jpg", "bmp", "ppm", "webp", "gif", "tif"]
        .map(|extension| folder.join("picture").with_extension(extension));
    images.iter().for_each(|path| image.save(path).unwrap());
    [
        images.to_vec(),
        fixtures("tables"),
        fixtures("forms"),
        fixtures("tiff"),
        fixtures("containers"),
        vec![fixture("model-v1.npz"), fixture("scene-v1.atomscope")],
    ]
    .concat()
}

#[test]
fn no_mutation_of_a_valid_file_makes_a_reader_panic() {
    let (folder, mut generator) = (tempfile::tempdir().unwrap(), generator(5));
    let rounds = 100 * std::env::var("ATOMSCOPE_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    for specimen in specimens(folder.path()) {
        let (original, path) = (
            std::fs::read(&specimen).unwrap(),
            folder.path().join(format!("mutant-{}", specimen.file_name().unwrap().display())),
        );
        for _ in 0..rounds {
            let mut bytes = original.clone();
            for _ in 0..generator.random_range(1..4) {
                // Headers do the most harm.
                let reach = if generator.random() { bytes.len().min(300) } else { bytes.len() };
                let place = generator.random_range(0..reach);
                match generator.random_range(0..6) {
                    0 => bytes.truncate(place + 1),
                    1 => bytes.insert(place, b",;\t\n\". -"[generator.random_range(0..8)]),
                    2 => bytes[place] = [0, 1, 0x7f, 0xff][generator.random_range(0..4)],
                    _ => bytes[place] = generator.random(),
                }
            }
            std::fs::write(&path, bytes).unwrap();
            match FileInfo::of(&Source::file(&path), true) {
                Ok(file_info) => assert!(file_info.values.unwrap().iter().all(|value| value.is_finite())),
                Err(error) => assert!(error.to_string().contains("mutant-"), "{error}"),
            }
        }
    }
}

#[test]
fn half_a_file_is_never_read_as_if_it_were_whole() {
    let folder = tempfile::tempdir().unwrap();
    let is_text = |path: &Path| matches!(path.extension().unwrap().to_str(), Some("csv" | "txt"));
    for specimen in specimens(folder.path()).into_iter().filter(|path| !is_text(path)) {
        let (bytes, path) = (
            std::fs::read(&specimen).unwrap(),
            folder.path().join(format!("half-{}", specimen.file_name().unwrap().display())),
        );
        for tenths in [0, 1, 5, 9] {
            std::fs::write(&path, &bytes[..bytes.len() * tenths / 10]).unwrap();
            assert!(FileInfo::of(&Source::file(&path), false).is_err(), "{tenths} tenths of {specimen:?}");
        }
    }
}
