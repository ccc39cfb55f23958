//! Tables 4.1 and 4.2 of Mahnaz (2015): object recognition on CIFAR-10 and Caltech-101, with pooled features.

use super::notebook::{Notebook, Scored, percent};
use crate::classify::Classifier::{Dnn, Svm};
use crate::data::{Labelled, SIDE};
use crate::error::require;
use crate::figures::{Axis, Curve, Ink, Plot, Scale, Style};
use crate::learning::Limit;
use crate::numbers::count;
use crate::{Result, linalg};

const CALTECH_SIDE: usize = 143;
/// The flags for the features of FASE and of sparse coding. Their values were chosen on a validation split.
const ON_CIFAR: [&str; 2] = [
    "--features encoder --activation relu --non-negative --lambda 0.5",
    "--features codes --method lasso --non-negative --lambda 2",
];
const ON_CALTECH: [&str; 2] = [
    "--features encoder --activation soft-threshold --signs-apart=false",
    "--features codes --method lasso --signs-apart=false --lambda 1.2",
];
const KMEANS: &str = "--features kmeans";
const HEADER: [&str; 4] = ["Method", "Accuracy, %", "Thesis", "Seconds"];

fn quote(notebook: &mut Notebook<'_>, method: &str, published: f64) {
    notebook.row([format!("{method} (quoted)"), String::new(), format!("{published:.1}"), String::new()]);
}

fn add_row(notebook: &mut Notebook<'_>, method: &str, scored: Scored, published: Option<f64>) {
    let published = published.map_or(String::new(), |accuracy| format!("{accuracy:.1}"));
    notebook.row([
        method.to_owned(),
        percent(scored.class_accuracy),
        published,
        format!("{:.0}", scored.seconds),
    ]);
}

fn assume_shared(
    notebook: &mut Notebook<'_>,
    data: &Labelled,
    shared: &str,
    [fase, coding]: [&str; 2],
    steps: usize,
) {
    let sizes = [&data.training, &data.test].map(|part| count(part.labels.len()));
    notebook.assume(format!(
        "There are {} training and {} test images, of {} classes. Accuracy is the mean over the classes.",
        sizes[0],
        sizes[1],
        data.classes.len()
    ));
    notebook.assume(format!("The methods of Mahnaz (2015) are run with `{shared}`. Patches are contrast-normalised and whitened, and pooled in cells that fade into each other; a feature is the square root of a mean response."));
    notebook.assume(format!("FASE has `{fase}`, and sparse coding `{coding}`, whose codes are those of feature-sign. Each dictionary takes `--steps {steps}`."));
    notebook.assume("The network's hidden layers are 1.2 and 1.5 times its input, or those of 2,048 inputs if that is less. It learns by Adam on smoothed labels for a few epochs, not by momentum for 1,000.");
    notebook
        .assume("Quoted rows are results that Mahnaz (2015) quotes from other papers, and are not run here.");
}

pub fn cifar(notebook: &mut Notebook<'_>) -> Result<()> {
    let seeded = notebook.settings("")?;
    let mut data = notebook.labelled(32, None)?.split(&seeded)?;
    let is_cifar = (data.training.labels.len(), data.test.labels.len()) == (50_000, 10_000);
    if notebook.full_or_quick(false, true) {
        (data.training, data.test) = (data.training.at_most(200, &seeded), data.test.at_most(100, &seeded));
    }
    let (shared, steps) = notebook.full_or_quick(
        ("--patch 6 --patches 40000 --atoms 512 --cells 2 --epochs 10 --mirror", 500),
        ("--patch 6 --patches 20000 --atoms 128 --cells 2 --stride 2 --epochs 10 --mirror", 150),
    );
    let flags = |own: &str| format!("{shared} {own}");
    let limit = Limit::Steps(steps);
    notebook.row(HEADER);
    quote(notebook, "3-way factored RBM, 3 layers", 65.3);
    quote(notebook, "Sparse auto-encoder + SVM", 73.4);
    quote(notebook, "Sparse RBM + SVM", 72.4);
    let [fase_svm, fase] =
        notebook.scores("FASE", &data, (&flags(ON_CIFAR[0]), limit), [Svm, Dnn], Some("atoms-fase"))?;
    let unmirrored = flags(ON_CIFAR[0]).replace(" --mirror", "");
    let [unmirrored] = notebook.scores("FASE, no mirror", &data, (&unmirrored, limit), [Dnn], None)?;
    let [kmeans] = notebook.scores("K-means", &data, (&flags(KMEANS), limit), [Svm], Some("atoms-kmeans"))?;
    let [coding] = notebook.scores(
        "Sparse coding",
        &data,
        (&flags(ON_CIFAR[1]), limit),
        [Dnn],
        Some("atoms-sparse-coding"),
    )?;
    let [usual] = notebook.scores("Default", &data, ("", Limit::LevelledOff), [Svm], None)?;
    add_row(notebook, "Triangle k-means + SVM", kmeans, Some(77.9));
    add_row(notebook, "Sparse coding + DNN", coding, Some(73.3));
    add_row(notebook, "FASE + DNN", fase, Some(78.8));
    add_row(notebook, "FASE + DNN, no mirror images", unmirrored, None);
    add_row(notebook, "FASE + SVM", fase_svm, None);
    add_row(notebook, "The default of `classify`", usual, None);
    if is_cifar {
        notebook.target(
            format!("FASE and the DNN with 512 atoms, {}% against 78.8%", percent(fase.class_accuracy)),
            fase.class_accuracy >= 0.788,
        );
    }
    assume_shared(notebook, &data, shared, ON_CIFAR, steps);
    notebook.assume(
        "`--mirror` also trains on each image flipped left to right, which Mahnaz (2015) does not mention.",
    );
    notebook.assume("Mahnaz (2015) does not say how many centroids k-means has. Here it has as many as the others have atoms.");
    Ok(())
}

/// Reads the Caltech-101 images in grey, each with zero mean and unit variance, as in Mahnaz (2015).
pub fn caltech_images(notebook: &mut Notebook<'_>) -> Result<Labelled> {
    let mut data = notebook.labelled(CALTECH_SIDE, None)?.in_grey();
    require!(data.shape.is_some(), "this needs images, in a folder for each class: give those as --data");
    for part in [&mut data.training.signals, &mut data.test.signals] {
        linalg::map_row_blocks(part.view_mut(), 16, |_, mut images| {
            for mut image in images.rows_mut() {
                image -= image.sum() / image.len() as f32;
                image /= (image.dot(&image) / image.len() as f32).sqrt().max(1e-6);
            }
        });
    }
    notebook.assume(format!("Images are made grey, fitted into {CALTECH_SIDE}×{CALTECH_SIDE} pixels, padded with their mean, and given unit variance."));
    Ok(data)
}

pub fn caltech(notebook: &mut Notebook<'_>) -> Result<()> {
    let [training, test] = notebook.full_or_quick([30, 30], [8, 4]);
    let seeded = notebook.settings(&format!("--per-class {training}"))?;
    let mut data = caltech_images(notebook)?.split(&seeded)?;
    data.test = data.test.at_most(test, &seeded);
    let (shared, steps, samples) = notebook.full_or_quick(
        ("--patch 32 --atoms 256 --cells 4 --stride 4 --epochs 30", 400, [10_000, 50_000]),
        ("--patch 16 --atoms 48 --cells 3 --stride 8 --epochs 40", 100, [2000, 10_000]),
    );
    let mut curves = Vec::new();
    let mut rows = Vec::new();
    for (index, (name, own, published)) in [
        ("FASE", ON_CALTECH[0], [None, Some(54.6)]),
        ("Sparse coding", ON_CALTECH[1], [None, Some(51.1)]),
        ("Triangle k-means", KMEANS, [Some(48.1), None]),
    ]
    .into_iter()
    .enumerate()
    {
        let mut points = [Vec::new(), Vec::new()];
        for patches in samples {
            let flags = format!("{shared} {own} --patches {patches}");
            let is_tabled = patches == samples[1];
            let sheet = is_tabled.then(|| format!("atoms-{}", name.to_lowercase().replace(' ', "-")));
            let scores = notebook.scores(
                &format!("{name}, {patches} patches"),
                &data,
                (&flags, Limit::Steps(steps)),
                [Svm, Dnn],
                sheet.as_deref(),
            )?;
            for (which, (classifier, scored)) in [Svm, Dnn].into_iter().zip(scores).enumerate() {
                points[which].push([patches as f64, 100.0 * scored.class_accuracy]);
                rows.push((
                    format!("{name} + {}, {} patches", classifier.label(), count(patches)),
                    scored,
                    published[which].filter(|_| is_tabled),
                ));
            }
        }
        let [svm, dnn] = points;
        curves.push(Curve::new(format!("{name} + DNN"), Ink::nth(index), dnn));
        curves.push(Curve::new("SVM", Ink::nth(index), svm).styled(Style::Dashed));
    }
    let [usual] = notebook.scores(
        "Default",
        &data.clone().within(seeded.get(&SIDE)),
        ("", Limit::LevelledOff),
        [Svm],
        None,
    )?;
    notebook.row(HEADER);
    quote(notebook, "IPSD + PCA + kernel SVM", 54.0);
    rows.iter().for_each(|(name, scored, published)| add_row(notebook, name, *scored, *published));
    add_row(notebook, "The default of `classify`", usual, None);
    if let Some((_, fase, _)) =
        rows.iter().find(|(.., published)| *published == Some(54.6) && data.classes.len() >= 101)
    {
        notebook.target(
            format!("FASE and the DNN, {}% against 54.6%", percent(fase.class_accuracy)),
            fase.class_accuracy >= 0.546,
        );
    }
    let axes = [Axis::new("patches learned from", Scale::FromZero), Axis::new("accuracy, %", Scale::Linear)];
    notebook.plot("accuracy-by-patches", &Plot::new("Accuracy against patches", axes, curves))?;
    notebook.assume(format!(
        "One split by the seed has {training} training images of each class, and up to {test} test images."
    ));
    assume_shared(notebook, &data, shared, ON_CALTECH, steps);
    Ok(())
}
