//! Figures 3.1 and 3.2 of Mahnaz (2015): the time to converge as patches and dictionaries grow.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::notebook::Notebook;
use super::objects::caltech_images;
use crate::coding::{METHOD, Method};
use crate::data::{Dataset, Labelled, Pool};
use crate::figures::{self, Axis, Curve, Ink, Plot, Scale};
use crate::learning::{Model, new_trainer};
use crate::settings::Settings;
use crate::{Result, Watch};

const METHODS: [(&str, &str); 2] =
    [("FASE", "--method fase"), ("Feature-sign", "--method feature-sign --update dual")];
/// The side of a patch, the number of atoms, and the hours that the text of Mahnaz (2015) reports for each method.
type Shape = (usize, usize, Option<[f64; 2]>);
const SHAPES: &[Shape] = &[
    (32, 512, Some([1.04, 11.3])),
    (50, 512, Some([1.3, 36.0])),
    (64, 512, None),
    (80, 512, Some([3.1, 156.0])),
    (50, 768, None),
    (50, 1024, Some([3.4, 336.0])),
];
const QUICK_SHAPES: &[Shape] = &[(12, 128, None), (16, 128, None), (16, 256, None)];
/// The relative change in the objective, from one pass to the next, at which a run has converged.
const CONVERGED: f64 = 1e-3;
const PATCHES_SCORED: usize = 1000;

#[derive(Serialize, Deserialize)]
struct Timed {
    seconds: f64,
    passes: usize,
    /// The relative change in the objective over the last pass.
    change: f64,
    mean_nonzeros: f64,
}

fn converge(
    data: &Labelled,
    settings: &Settings,
    most_seconds: f64,
    watch: &Watch<'_>,
) -> Result<(Model, Timed)> {
    let shape = data.shape.expect("checked");
    let images = &data.training.signals;
    let pools = images
        .rows()
        .into_iter()
        .enumerate()
        .map(|(index, row)| Pool::from_image(&shape.image(row), index, images.nrows(), settings));
    let pool = Pool::join(pools.collect::<atomscope_core::Result<_>>()?, Some(1), settings)?;
    let started = Instant::now();
    let mut trainer = new_trainer(Dataset::fit(pool, settings)?, settings)?;
    let count = trainer.data().training.nrows();
    let mut last_objective = f64::INFINITY;
    let mut passes = 0;
    loop {
        passes += 1;
        while trainer.progress().signals_seen < passes * count {
            watch.tell("Learning", started.elapsed().as_secs_f64() / most_seconds)?;
            trainer.step_until(&watch.cancel)?;
        }
        let coder = trainer.coder()?;
        let patches = trainer.data().some_training(PATCHES_SCORED);
        let score = coder.score(patches, &coder.encode_until(patches, &watch.cancel)?.codes)?;
        let change = (last_objective / score.objective() - 1.0).abs();
        last_objective = score.objective();
        let seconds = started.elapsed().as_secs_f64();
        if change < CONVERGED || (seconds > most_seconds && passes > 1) {
            return Ok((
                trainer.model().clone(),
                Timed { seconds, passes, change, mean_nonzeros: score.mean_nonzeros() },
            ));
        }
    }
}

pub fn run(notebook: &mut Notebook<'_>) -> Result<()> {
    let mut data = caltech_images(notebook)?;
    data.training = data.training.at_most(notebook.full_or_quick(30, 3), &notebook.settings("")?);
    let (shapes, patches, most_seconds) =
        notebook.full_or_quick((SHAPES, 10_000, 90.0), (QUICK_SHAPES, 3000, 5.0));
    notebook.row([
        "Patch",
        "Atoms",
        "Method",
        "Seconds",
        "Hours, thesis",
        "Passes",
        "Last change, %",
        "Non-zeros",
    ]);
    let mut times = Vec::new();
    for (index, &(side, atoms, published)) in shapes.iter().enumerate() {
        for (which, (label, flags)) in METHODS.into_iter().enumerate() {
            let settings = notebook.settings(&format!(
                "{flags} --patch {side} --atoms {atoms} --patches {patches} --hold-out 0"
            ))?;
            let sheet = (atoms == shapes[0].1)
                .then(|| notebook.image(&format!("atoms-{}-{side}", settings.get(&METHOD).name())));
            let timed: Timed = notebook.cell(
                &format!("{label}, {side}×{side}, {atoms} atoms"),
                (&settings, most_seconds),
                |watch| {
                    let (model, timed) = converge(&data, &settings, most_seconds, watch)?;
                    if let Some(path) = sheet {
                        figures::write_sheet(&path, &model)?;
                    }
                    Ok(timed)
                },
            )?;
            let Timed { seconds, passes, change, mean_nonzeros } = timed;
            notebook.row([
                side.to_string(),
                atoms.to_string(),
                label.to_owned(),
                format!("{}{seconds:.1}", if change < CONVERGED { "" } else { "over " }),
                published.map_or(String::new(), |hours| hours[which].to_string()),
                passes.to_string(),
                format!("{:.3}", 100.0 * change),
                format!("{mean_nonzeros:.0}"),
            ]);
            if (index, which) == (0, 0) {
                notebook.target(format!("default FASE on 32×32 patches changes by under 0.1% a pass within a minute, in {seconds:.1} s"), change < CONVERGED && seconds <= 60.0);
            }
            times.push((settings.get(&METHOD), [side, atoms], seconds));
        }
    }
    let fixed = [shapes[shapes.len() - 1].0, shapes[0].1];
    for (axis, name, across) in [(0, "patch", "side of a patch"), (1, "atoms", "atoms")] {
        let curve = |&(method, ..): &(Method, _, _)| {
            let own = times
                .iter()
                .filter(|(other, shape, _)| *other == method && shape[1 - axis] == fixed[1 - axis]);
            Curve::new(
                method.label(),
                Ink::Of(method),
                own.map(|(_, shape, seconds)| [shape[axis] as f64, *seconds]),
            )
        };
        let title = [
            format!("Time to converge, with {} atoms", fixed[1]),
            format!("Time to converge, on {0}×{0} patches", fixed[0]),
        ];
        let axes = [Axis::new(across, Scale::Linear), Axis::new("seconds", Scale::FromZero)];
        notebook
            .plot(&format!("time-by-{name}"), &Plot::new(&title[axis], axes, times[..2].iter().map(curve)))?;
    }
    notebook.assume(format!(
        "Each run learns from {patches} patches of {} images, preprocessed with `contrast`.",
        data.training.labels.len()
    ));
    notebook.assume("Mahnaz (2015) gives no λ and no threshold for convergence. Both methods have the automatic λ. FASE is our default, with the online update; feature-sign updates by the dual once a pass.");
    notebook.assume(format!("A run has converged when the objective on {PATCHES_SCORED} of its patches changes by under 0.1% in a pass. It is stopped after the pass that takes it over {most_seconds} s."));
    notebook.assume(
        "The hours from Mahnaz (2015) were measured in MATLAB on a machine of that time, so only their ratios compare with ours.",
    );
    Ok(())
}
