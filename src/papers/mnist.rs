//! Table 1 of Mou and Barbu (2018): three classifiers on MNIST, whose features are the codes on a dictionary for each
//! digit.

use super::notebook::{Notebook, Scored, percent};
use crate::Result;
use crate::classify::Classifier;
use crate::coding::Method;
use crate::data::Labelled;
use crate::figures::{Axis, Curve, Ink, Plot, Scale, Style};
use crate::files::{DIGITS, Source};
use crate::learning::Limit;
use crate::numbers::count;

const CLASSIFIERS: [Classifier; 3] = [Classifier::Svm, Classifier::Knn, Classifier::Forest];
const SPARSITIES: [usize; 4] = [5, 10, 20, 50];
/// The published test errors in percent, for each coder, sparsity and classifier.
const PUBLISHED: [(Method, [[f64; 3]; 4]); 3] = [
    (Method::Fsa, [[3.62, 9.15, 9.15], [2.57, 6.82, 3.94], [2.23, 5.61, 3.31], [2.39, 3.64, 2.70]]),
    (Method::Lars, [[3.72, 10.62, 5.64], [3.23, 13.12, 4.63], [3.00, 10.12, 3.97], [3.30, 8.02, 3.57]]),
    (Method::Irls, [[8.48, 15.85, 10.30], [7.59, 15.01, 9.04], [5.27, 14.65, 5.82], [5.03, 9.55, 5.39]]),
];
const PUBLISHED_ON_PIXELS: [f64; 3] = [5.62, 6.19, 3.52];
/// IRLS gets fewer atoms, because the cost of each iteration grows as the cube of their number.
const IRLS_ATOMS: usize = 100;
const FSA: &str = "--eta 0.01 --mu 200 --iterations 200 --refit=false";

pub fn run(notebook: &mut Notebook<'_>) -> Result<()> {
    let whole = notebook.labelled(28, Some(Source::Sample(DIGITS)))?;
    let seeded = notebook.settings("")?;
    let whole = whole.split(&seeded)?;
    let subset = |[training, test]: [usize; 2]| Labelled {
        training: whole.training.at_most(training, &seeded),
        test: whole.test.at_most(test, &seeded),
        classes: whole.classes.clone(),
        shape: whole.shape,
    };
    let most = subset(notebook.full_or_quick([usize::MAX; 2], [300, 100]));
    let for_irls = subset(notebook.full_or_quick([400, 100], [100, 30]));
    let (atoms, trees) = notebook.full_or_quick((256, 500), (64, 100));
    let is_mnist = (whole.training.labels.len(), whole.test.labels.len()) == (60_000, 10_000);
    let flags_for = |atoms: usize| {
        format!("--features class-codes --atoms {atoms} --update block --cost 1 --trees {trees}")
    };

    notebook.row([
        "Method",
        "k",
        "SVM",
        "SVM, poster",
        "KNN",
        "KNN, poster",
        "Forest",
        "Forest, poster",
        "Seconds with the SVM",
    ]);
    let row =
        |notebook: &mut Notebook<'_>, name: &str, k: String, scores: [Scored; 3], published: [f64; 3]| {
            let pairs = scores
                .iter()
                .zip(published)
                .flat_map(|(ours, theirs)| [percent(ours.error), format!("{theirs:.2}")]);
            notebook.row(
                [name.to_owned(), k].into_iter().chain(pairs).chain([format!("{:.1}", scores[0].seconds)]),
            );
        };
    let mut curves = Vec::new();
    for (method, published) in PUBLISHED {
        let (data, atoms, passes, name) = if method == Method::Irls {
            (&for_irls, atoms.min(IRLS_ATOMS), 2, "IRLS, subset")
        } else {
            (&most, atoms, 8, method.label())
        };
        let mut errors = Vec::new();
        for (k, published) in SPARSITIES.into_iter().zip(published) {
            let flags = format!(
                "{} --method {} --k {k} {}",
                flags_for(atoms),
                method.name(),
                if method == Method::Fsa { FSA } else { "" }
            );
            let sheet = (k == 20).then(|| format!("atoms-{}", method.name()));
            let scores = notebook.scores(
                &format!("{name}, k = {k}"),
                data,
                (&flags, Limit::Steps(passes)),
                CLASSIFIERS,
                sheet.as_deref(),
            )?;
            row(notebook, name, k.to_string(), scores, published);
            let error = 100.0 * scores[0].error;
            let seconds = scores[0].seconds;
            errors.push([k as f64, error]);
            if method == Method::Fsa && is_mnist {
                notebook.target(
                    format!("FSA and the SVM at k = {k}, {error:.2}% against {}%", published[0]),
                    error < published[0] + 0.005,
                );
                if k == 20 {
                    notebook.target(
                        format!("FSA and the SVM at k = 20 within a minute, in {seconds:.1} s"),
                        seconds <= 60.0,
                    );
                }
            }
        }
        let theirs = SPARSITIES.iter().zip(published).map(|(&k, errors)| [k as f64, errors[0]]);
        curves.push(Curve::new(name, Ink::Of(method), errors));
        curves.push(
            Curve::new(format!("{}, poster", method.label()), Ink::Of(method), theirs).styled(Style::Dashed),
        );
    }
    let scores = notebook.scores(
        "Pixels",
        &most,
        (&format!("--features pixels --trees {trees}"), Limit::LevelledOff),
        CLASSIFIERS,
        None,
    )?;
    row(notebook, "Pixels", String::new(), scores, PUBLISHED_ON_PIXELS);
    let axes = [Axis::new("non-zeros, k", Scale::FromZero), Axis::new("test error, %", Scale::FromZero)];
    notebook.plot("errors", &Plot::new("The SVM's error against sparsity", axes, curves))?;

    let sizes = |data: &Labelled| {
        format!(
            "{} training and {} test examples",
            count(data.training.labels.len()),
            count(data.test.labels.len())
        )
    };
    notebook.assume(format!(
        "Errors are in percent, on {}{}.",
        sizes(&most),
        if is_mnist { "" } else { ": this is not the whole of MNIST" }
    ));
    notebook.assume(format!("Digits are scaled to unit length and not centred. Each class's dictionary takes 8 passes: `{} --steps 8`.", flags_for(atoms)));
    notebook.assume(format!(
        "Mou and Barbu (2018) give no η, μ or N for this table. FSA has `{FSA}`; LARS has no refit."
    ));
    notebook.assume(format!("IRLS is too slow to run whole. It has {}, {} atoms a class, 2 passes, q = ½ and a refit, so its rows do not compare with the others.", sizes(&for_irls), atoms.min(IRLS_ATOMS)));
    notebook.assume(
        "The SVM is linear, one class against another; on pixels its C is automatic. KNN has 3 neighbours.",
    );
    notebook.assume(
        "In Mou and Barbu (2018), the forest's entry for FSA at k = 5 repeats the KNN entry beside it, and is probably a misprint.",
    );
    Ok(())
}
