//! Denoising and inpainting, in the library and the commands.

use std::sync::Arc;

use atomscope::data::{Image, Mask, Quality, Stroke};
use atomscope::files::{self, SAMPLES, Source};
use atomscope::jobs::{Atoms, Degradation, Problem, Task};
use atomscope::learning::Model;
use image::{ColorType, DynamicImage};
use ndarray::{Array2, Array3, s};

use crate::commands::Desk;
use crate::support::*;

/// The cameraman's head.
fn photograph() -> Arc<Image> {
    Image::new(
        Source::Sample(SAMPLES[0])
            .open_picture()
            .unwrap()
            .samples()
            .slice(s![80..176, 180..276, ..])
            .to_owned(),
    )
    .unwrap()
    .into()
}

fn damaged(image: Arc<Image>, task: Task) -> Problem {
    Problem::new(image, &Degradation { task, settings: settings(""), strokes: Vec::new(), mask: None })
        .unwrap()
}

fn psnr_as_given(problem: &Problem) -> f64 {
    Quality::of(&problem.observed, problem.truth.as_ref().unwrap()).psnr
}

#[test]
fn noise_is_estimated_closely() {
    // A photograph's own grain and finest texture count as noise too, which shows when little is added.
    let photograph = Source::Sample(SAMPLES[1]).open_picture().unwrap();
    for (image, grain) in
        [(photograph, 0.005), (scene(120, 90, 3).into(), 0.0), (scene(1, 9000, 1).into(), 0.0)]
    {
        for sigma in [0.04, 0.2] {
            let estimate =
                atomscope::data::estimate_noise(&image.with_noise(sigma, &settings("")).unwrap()).unwrap();
            assert!((0.95 * sigma..1.05 * sigma + grain).contains(&estimate), "{estimate} for {sigma}");
        }
    }
}

#[test]
fn denoising_gains_on_any_dictionary_and_most_on_its_own() {
    let whitened =
        Atoms::Given(trained(&small_plan("prepare=whiten method=lasso"), 100).trainer.model().clone());
    let gain = |atoms: Atoms| {
        let problem = damaged(photograph(), Task::Denoise);
        -psnr_as_given(&problem) + solved(problem, atoms, "method=ormp atoms=100").quality.unwrap().psnr
    };
    let (own, cosines) = (gain(Atoms::Learned), gain(Atoms::Fixed(atomscope::learning::Start::Dct)));
    assert!(own > cosines && cosines > 7.0 && gain(whitened) > 6.0, "{own}, {cosines}");
}

#[test]
fn inpainting_beats_the_smooth_fill_keeps_known_pixels_and_never_peeks() {
    for image in [photograph(), scene(40, 50, 3).into(), scene(1, 2000, 1).into()] {
        let problem = damaged(Arc::clone(&image), Task::Inpaint);
        let (mask, smooth, chosen) =
            (problem.mask.clone().unwrap(), psnr_as_given(&problem), "method=lasso atoms=100 stride=3");
        let outcome = solved(problem, Atoms::Learned, chosen);
        assert!(outcome.quality.unwrap().psnr > smooth, "{} against {smooth}", outcome.quality.unwrap().psnr);
        let spoiled = |samples: &Image| {
            Array3::from_shape_fn(samples.samples().dim(), |at| {
                if mask.missing()[[at.0, at.1]] { 9.0 } else { samples.samples()[at] }
            })
        };
        assert_eq!(spoiled(&outcome.picture), spoiled(&image));
        let blind = Problem::inpainting(Image::new(spoiled(&image)).unwrap().into(), mask.clone()).unwrap();
        assert_eq!(solved(blind, Atoms::Learned, chosen).picture, outcome.picture);
    }
}

#[test]
fn masked_coding_recovers_a_patch_that_two_atoms_make() {
    // The constant atom takes up whatever the first fill gets wrong about the mean.
    let mut atoms = unit_rows(gaussian(20, 36, 1));
    atoms.row_mut(0).fill(1.0 / 6.0);
    let patch = 0.5 + 0.3 * &atoms.row(3) - 0.2 * &atoms.row(11);
    let image = Arc::new(Image::new(patch.into_shape_with_order((6, 6, 1)).unwrap()).unwrap());
    let mut mask = Mask::empty(&image);
    mask.drop_at_random(0.3, &settings(""));
    for chosen in ["method=ormp k=3", "method=lasso lambda=1e-6"] {
        let problem = Problem::inpainting(Arc::clone(&image), mask.clone()).unwrap();
        assert!(
            solved(problem, Atoms::Given(Model::from_atoms(atoms.clone()).unwrap()), chosen)
                .quality
                .unwrap()
                .psnr
                > 80.0,
            "{chosen}"
        );
    }
}

#[test]
fn a_painted_hole_larger_than_a_patch_is_filled_from_its_rim() {
    let image =
        Arc::new(Image::new(Array3::from_shape_fn((60, 60, 1), |(row, ..)| row as f32 / 60.0)).unwrap());
    let mut mask = Mask::empty(&image);
    mask.paint(&Stroke { ends: [[25.0, 30.0], [35.0, 30.0]], radius: 12.0 });
    let area = mask.missing().iter().filter(|&&missing| missing).count() as f32;
    assert!((area / (std::f32::consts::PI * 144.0 + 240.0) - 1.0).abs() < 0.03);
    let outcome = solved(
        Problem::inpainting(image, mask).unwrap(),
        Atoms::Fixed(atomscope::learning::Start::Dct),
        "method=omp patch=6 atoms=36",
    );
    assert!(outcome.errors.flat().iter().all(|&error| error < 0.06));
}

#[test]
fn the_curves_fall_and_end_at_the_images_own_error() {
    let model = trained(&small_plan(""), 50).trainer.model().clone();
    for method in ["omp", "lasso"] {
        let outcome = solved(
            Problem::rebuilding(photograph()),
            Atoms::Given(model.clone()),
            &format!("method={method} k=4"),
        );
        let by_nonzeros = &outcome.error_by_nonzeros;
        assert!(
            by_nonzeros.len() == 8
                && by_nonzeros.is_sorted_by(|one, next| one[0] < next[0] && one[1] > next[1]),
            "{by_nonzeros:?}"
        );
        assert_eq!(outcome.error_by_time.last().unwrap()[1], outcome.quality.unwrap().pixel_mse);
        assert!(
            (f64::from(outcome.nonzero_map.samples().mean().unwrap()) / outcome.mean_nonzeros - 1.0).abs()
                < 0.1
        );
    }
}

const QUICK: &str = "--atoms 36 --patch 6 --steps 40";

#[test]
fn denoise_keeps_the_files_depth_colour_and_transparency() {
    let (desk, clean) = (Desk::new(), scene(40, 48, 3));
    let noisy = clean.with_noise(0.04, &settings("")).unwrap();
    let rgba = image::Rgba32FImage::from_fn(48, 40, |x, y| {
        let [red, green, blue] = [0, 1, 2].map(|channel| noisy.samples()[[y as usize, x as usize, channel]]);
        image::Rgba([red, green, blue, x as f32 / 47.0])
    });
    let rgba = DynamicImage::from(rgba);
    let forms: [(DynamicImage, &str, f64); 5] = [
        (rgba.to_rgba8().into(), "png", 255.0),
        (rgba.to_rgb16().into(), "tif", 65_535.0),
        (rgba.to_rgb32f().into(), "tiff", 1.0),
        (rgba.to_luma16().into(), "png", 0.75 * 65_535.0),
        (rgba.to_luma8().into(), "pgm", 0.75 * 255.0),
    ];
    for (before, extension, unit) in forms {
        before.save(desk.path(&format!("noisy.{extension}"))).unwrap();
        let report = desk.json(&format!("denoise noisy.{extension} --out clean.{extension} {QUICK}"));
        assert!((report["sigma"].as_f64().unwrap() / (0.04 * unit) - 1.0).abs() < 0.15, "{report}");
        let after = image::open(desk.path(&format!("clean.{extension}"))).unwrap();
        assert_eq!(after.color(), before.color());
        if before.color() == ColorType::Rgba8 {
            assert!(
                after
                    .to_rgba8()
                    .pixels()
                    .zip(before.to_rgba8().pixels())
                    .all(|(one, other)| one[3] == other[3])
            );
        }
        let error = |name: &str| {
            let image = files::RestorableFile::read(&atomscope::files::Source::file(
                desk.path(&format!("{name}.{extension}")),
            ))
            .and_then(|mut file| file.page(0))
            .unwrap()
            .image;
            Quality::pixel_mse(&image, &clean.with_channels(image.channels()))
        };
        assert!(error("clean") < error("noisy") / 3.0, "{:?}", before.color());
    }
    desk.assert_refused("denoise noisy.png --out clean.jpg", &["clean.jpg", "16-bit", ".png"]);
    desk.assert_refused("denoise noisy.png --out noisy.png", &["also an input"]);
    desk.assert_refused("denoise noisy.png --out clean.png --sigma -1", &["--sigma"]);
}

#[test]
fn inpaint_changes_only_what_the_mask_marks() {
    let desk = Desk::new();
    let is_missing = |x: u32, y: u32| (x * 7 + y * 3).is_multiple_of(5);
    let clean = image::open(desk.path("scene.png")).unwrap().to_luma8();
    image::GrayImage::from_fn(52, 40, |x, y| if is_missing(x, y) { [0].into() } else { clean[(x, y)] })
        .save(desk.path("holes.png"))
        .unwrap();
    let masks: [DynamicImage; 3] = [
        image::GrayImage::from_fn(52, 40, |x, y| [255 * u8::from(is_missing(x, y))].into()).into(),
        image::GrayImage::from_fn(52, 40, |x, y| [u8::from(is_missing(x, y))].into()).into(),
        image::RgbaImage::from_fn(52, 40, |x, y| [255, 255, 255, 255 * u8::from(is_missing(x, y))].into())
            .into(),
    ];
    for mask in masks {
        mask.save(desk.path("mask.png")).unwrap();
        assert_eq!(
            desk.json(&format!("inpaint holes.png --mask mask.png --out filled.png {QUICK}"))["missing"],
            416
        );
        for (x, y, pixel) in image::open(desk.path("filled.png")).unwrap().to_luma8().enumerate_pixels() {
            assert!(pixel[0].abs_diff(clean[(x, y)][0]) <= if is_missing(x, y) { 60 } else { 0 });
        }
    }
    write_image(&desk.path("small.png"), &scene(9, 9, 1));
    image::GrayImage::from_pixel(52, 40, [255].into()).save(desk.path("white.png")).unwrap();
    desk.assert_refused(
        "inpaint holes.png --mask small.png --out filled.png",
        &["small.png", "9×9", "52×40"],
    );
    desk.assert_refused("inpaint holes.png --mask white.png --out filled.png", &["white.png", "every pixel"]);
    desk.assert_refused("inpaint holes.png --mask mask.png --out mask.png", &["also an input"]);
}

#[test]
fn an_image_with_nothing_to_fix_comes_back_as_it_was() {
    let desk = Desk::new();
    image::GrayImage::from_pixel(52, 40, [0].into()).save(desk.path("black.png")).unwrap();
    image::GrayImage::from_pixel(52, 40, [90].into()).save(desk.path("flat.png")).unwrap();
    for (command, name) in [
        ("denoise scene.png --sigma 0", "scene.png"),
        ("inpaint scene.png --mask black.png", "scene.png"),
        ("denoise flat.png", "flat.png"),
    ] {
        desk.json(&format!("{command} --out same.png {QUICK}"));
        assert!(
            image::open(desk.path("same.png")).unwrap() == image::open(desk.path(name)).unwrap(),
            "{command}"
        );
    }
}

#[test]
fn a_long_signal_is_compared_and_denoised() {
    let (desk, clean) =
        (Desk::new(), Array2::from_shape_fn((1, 3000), |(_, at)| 100.0 * (at as f32 / 9.0).sin()));
    write_table(&desk.path("noisy.npy"), &(&clean + gaussian(1, 3000, 1) * 10.0));
    desk.json("denoise noisy.npy --out clean.npy --atoms 40 --steps 40");
    let denoised = read_table(&desk.path("clean.npy"));
    assert!((denoised - clean).pow2().mean().unwrap() < 25.0);
    assert!(
        desk.json("compare noisy.npy --out results --patch 24 --atoms 40 --steps 40")["results"][0]["psnr"]
            .as_f64()
            .unwrap()
            > 28.0
    );
    assert!(image::open(desk.path("results/compare.png")).unwrap().height() > 400);
}
