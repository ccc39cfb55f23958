//! Table 4.3 of Mahnaz (2015): face recognition from a few training images of each person, over ten random splits.

use super::notebook::{Notebook, percent};
use crate::Result;
use crate::classify::{Classifier, Confusion};
use crate::data::{Examples, Labelled, PER_CLASS, SEED};
use crate::error::require;
use crate::figures::{Axis, Curve, Ink, Plot, Scale};
use crate::jobs::Recipe;
use crate::learning::Limit;

const TRAINING: [usize; 3] = [2, 4, 5];
const QUOTED: [(&str, [f64; 3]); 5] = [
    ("PCA", [34.94, 50.71, 56.13]),
    ("LPP", [55.07, 68.12, 71.58]),
    ("NPE", [40.45, 52.95, 61.12]),
    ("ONPP", [62.20, 77.25, 81.76]),
    ("EPP", [72.45, 83.86, 86.23]),
];
/// Each method's name, the flags for its features, and the recognition rates that Mahnaz (2015) reports for it on the
/// AR database.
const METHODS: [(&str, &str, Option<[f64; 3]>); 4] = [
    ("Sparse filtering + SVM", "--face-regions --features sparse-filtering", Some([58.83, 78.50, 82.22])),
    ("Triangle k-means + SVM", "--face-regions --features kmeans", Some([65.24, 82.25, 85.56])),
    (
        "FASE + SVM",
        "--face-regions --features encoder --activation soft-threshold",
        Some([72.83, 85.25, 89.12]),
    ),
    ("FASE + SVM, whole face", "--features encoder --activation soft-threshold", None),
];

pub fn run(notebook: &mut Notebook<'_>) -> Result<()> {
    let data =
        Labelled { test: Examples::default(), ..notebook.labelled(notebook.full_or_quick(112, 64), None)? };
    let fewest = data.training.by_class().iter().map(Vec::len).min().unwrap_or(0);
    require!(
        fewest > TRAINING[2],
        "each person needs at least {} images, and one has {fewest}: add some, or remove that folder",
        TRAINING[2] + 1
    );
    let (atoms, patches, steps, splits) =
        notebook.full_or_quick((256, 40_000, 400, 10), (64, 10_000, 100, 3));
    let shared = format!("--atoms {atoms} --cells 2 --patches {patches}");
    let add_row =
        |notebook: &mut Notebook<'_>, name: String, ours: [String; 3], published: Option<[f64; 3]>| {
            let theirs =
                published.map_or_else(Default::default, |rates| rates.map(|rate| format!("{rate:.2}")));
            notebook.row([name].into_iter().chain(ours).chain(theirs));
        };
    notebook.row([
        "Method",
        "2 train",
        "4 train",
        "5 train",
        "Thesis on AR, 2",
        "Thesis on AR, 4",
        "Thesis on AR, 5",
    ]);
    for (name, rates) in QUOTED {
        add_row(notebook, format!("{name} (quoted)"), Default::default(), Some(rates));
    }
    let mut curves = Vec::new();
    for (index, (name, own, published)) in METHODS.into_iter().enumerate() {
        let recipe = Recipe {
            limit: Limit::Steps(steps),
            ..Recipe::new(&data, &notebook.settings(&format!("{shared} {own}"))?)?
        };
        let rates: [f64; 3] = notebook.cell(name, (&recipe, splits), |watch| {
            let features = Labelled {
                training: recipe.extract(&data, watch)?.0.training,
                test: Examples::default(),
                shape: None,
                classes: data.classes.clone(),
            };
            let mut rates = [0.0; 3];
            for (rate, training) in rates.iter_mut().zip(TRAINING) {
                for split in 0..splits {
                    let seed = recipe.settings.get(&SEED).wrapping_add(split);
                    let settings = recipe.settings.clone().with(&SEED, seed)?.with(&PER_CLASS, training)?;
                    let Labelled { training, test, classes, .. } = features.clone().split(&settings)?;
                    let answers =
                        Classifier::Svm.classify(&training, test.signals.view(), &settings, watch)?;
                    *rate +=
                        (1.0 - Confusion::of(classes.len(), &test.labels, &answers).error()) / splits as f64;
                }
            }
            Ok(rates)
        })?;
        add_row(notebook, name.to_owned(), rates.map(percent), published);
        let points = TRAINING.iter().zip(rates).map(|(&training, rate)| [training as f64, 100.0 * rate]);
        curves.push(Curve::new(name.replace(" + SVM", ""), Ink::nth(index), points));
    }
    let axes = [
        Axis::counting("training images a person", TRAINING[0], TRAINING[2]),
        Axis::new("recognised, %", Scale::Linear),
    ];
    notebook.plot("rates", &Plot::new("Recognition, on faces that are not AR's", axes, curves))?;
    notebook.assume(format!(
        "This is the protocol of Mahnaz (2015) on {} images of {} people, and not the AR database, which may not be redistributed. The two sets of columns do not compare.",
        data.training.labels.len(),
        data.classes.len()
    ));
    notebook.assume(format!("Rates are in percent, as means over {splits} random splits. As in Mahnaz (2015), features are learned on all the images, without their labels."));
    notebook
        .assume("The eyes, nose and mouth are placed as shares of the image, so the faces must be aligned.");
    notebook.assume(format!("Mahnaz (2015) does not say how a region is coded. Here its 6×6 patches are pooled, with `{shared}`; FASE takes {steps} steps, and has a soft threshold as its encoder."));
    notebook
        .assume("Quoted rows are results that Mahnaz (2015) quotes from other papers, and are not run here.");
    Ok(())
}
