//! Flaws in an image must not decide its noise level, its scale or λ, and photon noise must be handled unasked.

use std::sync::Arc;

use atomscope::data::{Image, Mask, Quality};
use atomscope::files::{SAMPLES, Source};
use atomscope::jobs::{Atoms, Outcome, Problem};
use atomscope::learning::Start;
use ndarray::{Array3, ArrayView3, s};
use rand::RngExt;
use rand_distr::{Poisson, StandardNormal};

use crate::support::*;

/// The cameraman with his tripod and some grass, 192 pixels a side.
fn photograph() -> Array3<f32> {
    Source::Sample(SAMPLES[0]).open_picture().unwrap().samples().slice(s![140..332, 180..372, ..]).to_owned()
}

fn image(samples: Array3<f32>) -> Arc<Image> {
    Arc::new(Image::new(samples).unwrap())
}

fn noisy(clean: &Array3<f32>, sigma: f32) -> Array3<f32> {
    image(clean.clone()).with_noise(sigma, &settings("")).unwrap().samples().to_owned()
}

type Spoil = fn(&mut Array3<f32>);

/// Each spoils only what lies outside the rows and columns from 48 on.
const FLAWS: [(&str, Spoil); 8] = [
    ("a hot pixel", |samples| samples[[5, 5, 0]] = 1e4),
    ("a cluster", |samples| samples.slice_mut(s![4..7, 4..7, ..]).fill(160.0)),
    ("many hot pixels", |samples| {
        let hot = samples.slice_mut(s![..30;2, ..;5, ..]).into_iter();
        hot.enumerate().for_each(|(index, sample)| *sample = 20.0 + index as f32);
    }),
    ("a dead pixel", |samples| samples[[5, 5, 0]] = -40.0),
    ("scattered sentinels", |samples| samples.slice_mut(s![..30;3, ..;5, ..]).fill(-9999.0)),
    ("a margin of no data", |samples| samples.slice_mut(s![.., ..30, ..]).fill(f32::MIN)),
    ("a blank margin", |samples| samples.slice_mut(s![..30, .., ..]).fill(0.0)),
    ("a saturated margin", |samples| samples.slice_mut(s![..30, .., ..]).fill(1.5)),
];

/// The PSNR in decibels of the part of the image that no flaw touches.
fn error(result: ArrayView3<'_, f32>, clean: &Array3<f32>) -> f32 {
    10.0 * (&result - clean).slice(s![48.., 48.., ..]).pow2().mean().unwrap().log10()
}

fn denoised(samples: Array3<f32>, sigma: Option<f32>) -> Outcome {
    solved(
        Problem::denoising(image(samples), sigma).unwrap(),
        Atoms::Learned,
        "method=ormp atoms=100 stride=2",
    )
}

#[test]
fn texture_is_not_taken_for_noise() {
    let fine_stripes = Array3::from_shape_fn((128, 128, 1), |(row, column, _)| {
        0.3 * (2.9 * row as f32 + 2.6 * column as f32).sin()
    });
    let high_tone = Array3::from_shape_fn((1, 9000, 1), |(_, at, _)| (3.0 * at as f32).sin());
    for clean in [photograph(), fine_stripes, high_tone] {
        let problem = Problem::denoising(image(noisy(&clean, 0.02)), None).unwrap();
        assert!(
            (0.018..0.0225).contains(&problem.sigma.unwrap()) && problem.photon_gain().is_none(),
            "{:?}",
            problem.sigma
        );
    }
}

#[test]
fn a_small_island_in_a_blank_surround_has_its_own_noise_level() {
    let mut samples = Array3::zeros((900, 900, 1));
    samples.slice_mut(s![400..460, 300..360, ..]).assign(&noisy(&photograph(), 0.08).slice(s![
        ..60,
        ..60,
        ..
    ]));
    let sigma = atomscope::data::estimate_noise(&image(samples)).unwrap();
    assert!((0.072..0.088).contains(&sigma), "{sigma}");
}

#[test]
fn a_drawing_has_no_noise() {
    let drawing = Array3::from_shape_fn((200, 200, 1), |(row, column, _)| {
        ((row / 23 + column * column / 3000) % 3) as f32 / 2.0
    });
    assert!(atomscope::data::estimate_noise(&image(drawing)).unwrap() < 1e-3);
}

#[test]
fn no_flaw_changes_how_the_rest_is_denoised() {
    let clean = photograph();
    let told = error(denoised(noisy(&clean, 0.06), Some(0.06)).picture.samples(), &clean);
    for (name, spoil) in FLAWS {
        let mut samples = noisy(&clean, 0.06);
        spoil(&mut samples);
        let result = denoised(samples.clone(), None).picture;
        assert!(
            error(result.samples(), &clean) < told + 0.25,
            "{name}: {} against {told}",
            error(result.samples(), &clean)
        );
        let is_kept = |(before, after): (&f32, &f32)| {
            if before.abs() > 10.0 { before == after } else { after.abs() < 2.0 }
        };
        assert!(samples.iter().zip(result.flat()).all(is_kept), "{name}");
    }
}

#[test]
fn no_flaw_changes_how_the_rest_is_inpainted() {
    let clean = photograph().slice_move(s![..120, ..120, ..]);
    let mut mask = Mask::empty(&image(clean.clone()));
    mask.drop_at_random(0.3, &settings(""));
    let filled = |samples| {
        let problem = Problem::inpainting(image(samples), mask.clone()).unwrap();
        solved(problem, Atoms::Fixed(Start::Dct), "method=lasso patch=8 atoms=64 stride=4")
    };
    let plain = filled(clean.clone());
    for (name, spoil) in FLAWS {
        let mut samples = clean.clone();
        spoil(&mut samples);
        let outcome = filled(samples.clone());
        assert!((outcome.lambda.unwrap() / plain.lambda.unwrap() - 1.0).abs() < 0.1, "{name}");
        assert!(
            error(outcome.picture.samples(), &clean) < error(plain.picture.samples(), &clean) + 0.1,
            "{name}"
        );
        // A hole in a margin is a part of that margin.
        let pairs = samples.iter().zip(outcome.picture.flat()).step_by(120);
        assert!(
            pairs.filter(|(before, _)| **before == f32::MIN).all(|(_, after)| *after < 0.99 * f32::MIN),
            "{name}"
        );
    }
}

#[test]
fn no_flaw_changes_the_scale_or_the_lambda_of_a_comparison() {
    let compared = |samples| {
        solved(
            Problem::rebuilding(image(samples)),
            Atoms::Fixed(Start::Dct),
            "method=lasso k=4 atoms=64 stride=8 prepare=center",
        )
    };
    let plain = compared(photograph());
    for (name, spoil) in &FLAWS[..7] {
        let mut samples = photograph();
        spoil(&mut samples);
        let outcome = compared(samples);
        let (before, after) = (plain.quality.unwrap(), outcome.quality.unwrap());
        assert!((outcome.lambda.unwrap() / plain.lambda.unwrap() - 1.0).abs() < 0.3, "{name}");
        assert!(
            (after.psnr - before.psnr).abs() < 2.0 && (after.ssim - before.ssim).abs() < 0.06,
            "{name}: {after:?}"
        );
    }
}

#[test]
fn an_offset_changes_nothing() {
    let clean = photograph();
    let plain = error(denoised(noisy(&clean, 0.06), None).picture.samples(), &clean);
    let shifted = denoised(noisy(&clean, 0.06) + 50_000.0, None).picture;
    assert!(error((&shifted.samples() - 50_000.0).view(), &clean) < plain + 0.1);
    let psnr = |offset: f32| Quality::of(&image(noisy(&clean, 0.06) + offset), &image(&clean + offset)).psnr;
    assert!((psnr(500.0) - psnr(0.0)).abs() < 0.3);
}

#[test]
fn a_small_bright_object_is_no_outlier() {
    let mut clean = Array3::zeros((128, 128, 1));
    clean.slice_mut(s![60..80, 60..80, ..]).fill(1.0);
    let result = denoised(noisy(&clean, 0.01), None).picture;
    assert!((&result.samples() - &clean).slice(s![63..77, 63..77, ..]).pow2().mean().unwrap().sqrt() < 0.004);
}

#[test]
fn photon_noise_is_found_and_taken_out_with_no_bias() {
    let mut generator = generator(3);
    for (peak, gain, offset, read_noise) in [(4.0, 1.0, 0.0, 0.0), (60.0, 8.0, 100.0, 3.0)] {
        let photons = photograph().mapv(|level| 0.3 + peak * level * level);
        let samples = photons.mapv(|mean| {
            let count: f32 = generator.sample(Poisson::new(mean).unwrap());
            offset + gain * count + read_noise * generator.sample::<f32, _>(StandardNormal)
        });
        let (clean, problem) =
            (photons * gain + offset, Problem::denoising(image(samples.clone()), None).unwrap());
        assert!((problem.photon_gain().unwrap() / gain - 1.0).abs() < 0.12, "{:?}", problem.photon_gain());
        let (found, as_gaussian) =
            (denoised(samples.clone(), None).picture, denoised(samples, problem.sigma).picture);
        assert!(
            error(found.samples(), &clean) < error(as_gaussian.samples(), &clean) - 0.5,
            "{peak} photons"
        );
        // The algebraic inverse would be a quarter of a photon too dark.
        assert!((&found.samples() - &clean).mean().unwrap().abs() < 0.08 * gain, "{peak} photons");
    }
}

#[test]
fn clipped_gaussian_noise_is_not_taken_for_photon_noise() {
    let problem =
        Problem::denoising(image(noisy(&photograph(), 0.1).mapv(|sample| sample.clamp(0.0, 1.0))), None)
            .unwrap();
    assert!(
        problem.photon_gain().is_none() && (0.09..0.11).contains(&problem.sigma.unwrap()),
        "{:?}",
        problem.sigma
    );
}
