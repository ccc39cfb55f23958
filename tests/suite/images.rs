//! Patches, preprocessing, and rebuilding images.

use std::collections::HashSet;
use std::sync::Arc;

use atomscope::data::{Dataset, Image, Pool, Preprocess, Preprocessing, Quality};
use atomscope::jobs::{Atoms, Outcome, Problem};
use atomscope::learning::Model;
use ndarray::{Array2, Array3, Axis};

use crate::support::*;

#[test]
fn every_preprocessing_of_a_signal_does_what_it_says_and_is_undone() {
    let mut raw = gaussian(300, 9, 1) * 0.1 + 0.5;
    raw.row_mut(0).fill(0.3);
    for (&kind, is_colour) in Preprocess::ALL[..5].iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let mut fitted_on = raw.clone();
        let (preprocessing, mut signals) =
            (Preprocessing::fit(kind, is_colour, &mut fitted_on).unwrap(), raw.clone());
        let removed = preprocessing.apply(&mut signals);
        assert_eq!(signals, fitted_on);
        if kind != Preprocess::None {
            assert!(
                largest(wide(signals.sum_axis(Axis(1)).view())) < 1e-4
                    && signals.row(0).iter().all(|&sample| sample == 0.0),
                "{kind:?}"
            );
        }
        let reds = signals.slice(ndarray::s![.., ..;3]).sum_axis(Axis(1));
        assert_eq!(largest(wide(reds.view())) < 1e-4, is_colour && kind != Preprocess::None, "{kind:?}");
        match kind {
            Preprocess::Unit => assert!((signals.row(1).pow2().sum() - 1.0).abs() < 1e-5),
            Preprocess::Contrast => assert!((signals.pow2().mean().unwrap() - 1.0).abs() < 1e-4),
            _ => {}
        }
        preprocessing.undo(&mut signals, &removed);
        assert!(largest(wide((signals - &raw).view())) < 1e-5, "{kind:?}");
    }
}

#[test]
fn contrast_treats_a_dim_image_as_it_does_a_bright_one() {
    let (mut bright, mut dim) = (gaussian(300, 9, 2), gaussian(300, 9, 2) / 4096.0);
    [&mut bright, &mut dim]
        .into_iter()
        .for_each(|signals| drop(Preprocessing::fit(Preprocess::Contrast, false, signals).unwrap()));
    assert!(largest(wide((bright - dim).view())) < 1e-4);
}

#[test]
fn held_out_patches_share_no_pixel_with_training_patches() {
    for (height, width) in [(40, 70), (70, 40), (1, 500)] {
        let numbered = Image::new(Array3::from_shape_fn((height, width, 1), |(row, column, _)| {
            (row * width + column) as f32
        }))
        .unwrap();
        let settings = settings("patch=5 prepare=none");
        let data = Dataset::fit(Pool::from_image(&numbered, 0, 1, &settings).unwrap(), &settings).unwrap();
        let pixels =
            |signals: &Array2<f32>| signals.iter().map(|&pixel| pixel as usize).collect::<HashSet<_>>();
        assert!(!data.held_out.is_empty() && pixels(&data.held_out).is_disjoint(&pixels(&data.training)));
    }
}

#[test]
fn psnr_and_ssim_match_scikit_image() {
    // From skimage.metrics with data_range=1, on the same two arrays.
    let original = scene(30, 41, 3);
    let quality = Quality::of(
        &Image::new(original.samples().mapv(|sample| (sample * 6.0).round() / 6.0)).unwrap(),
        &original,
    );
    assert!((quality.psnr - 27.6791).abs() < 1e-3 && (quality.ssim - 0.94166).abs() < 1e-4, "{quality:?}");
}

fn rebuilt(image: &Image, model: &Model, chosen: &str) -> Outcome {
    solved(Problem::rebuilding(Arc::new(image.clone())), Atoms::Given(model.clone()), chosen)
}

#[test]
fn a_complete_basis_rebuilds_every_pixel_at_any_size_and_stride() {
    for (height, width, channels, length) in
        [(4, 4, 1, 16), (13, 22, 1, 16), (13, 22, 3, 16), (9, 5, 3, 48), (9, 5, 1, 48), (1, 90, 1, 7)]
    {
        let (image, model) =
            (scene(height, width, channels), Model::from_atoms(Array2::eye(length)).unwrap());
        for stride in [1, 2, 3, 4, 9] {
            let outcome = rebuilt(&image, &model, &format!("method=omp k={length} stride={stride}"));
            assert!(outcome.quality.unwrap().psnr > 100.0, "{height}×{width}×{channels}, stride {stride}");
        }
    }
}

#[test]
fn the_cosines_span_every_grey_and_colour_patch() {
    for (channels, length) in [(1, 16), (3, 48)] {
        let problem = Problem::rebuilding(Arc::new(scene(13, 22, channels)));
        let outcome = solved(
            problem,
            Atoms::Fixed(atomscope::learning::Start::Dct),
            &format!("method=ormp patch=4 atoms=64 k={length}"),
        );
        assert!(outcome.quality.unwrap().psnr > 80.0, "{channels} channels");
    }
}

#[test]
fn l1_methods_are_matched_to_k_and_fsa_beats_lars() {
    let (image, training) = (scene(70, 90, 1), trained(&small_plan(""), 60));
    let outcome = |method: &str| rebuilt(&image, training.trainer.model(), &format!("method={method} k=4"));
    for method in ["fase", "smo", "lasso", "feature-sign", "lars", "fsa"] {
        assert!(
            (outcome(method).mean_nonzeros - 4.0).abs() < 0.2,
            "{method}: {}",
            outcome(method).mean_nonzeros
        );
    }
    assert!(outcome("fsa").quality.unwrap().psnr > outcome("lars").quality.unwrap().psnr + 1.0);
}
