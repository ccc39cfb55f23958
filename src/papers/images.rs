//! The image experiments of Mou and Barbu (2018): dictionaries that are learned on all the 9×9 patches of one small
//! image.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::notebook::Notebook;
use crate::coding::{METHOD, Method};
use crate::data::{Dataset, Image, Pool, Region, STRIDE, framed};
use crate::figures::{self, Axis, Curve, Ink, Look, Plot, Scale, Style};
use crate::files::{self, Listing, ReadOptions, SAMPLES, Source};
use crate::jobs::{Atoms, Comparison, Entrant, Job, Problem};
use crate::learning::{BATCH, Model, new_trainer};
use crate::reports::{Compared, Label};
use crate::settings::Settings;
use crate::{Result, Watch};

const SIDE: usize = 128;
const SHARED: &str = "--patch 9 --prepare unit --update block --hold-out 0";
/// The error after 20 passes, and the seconds taken, in the authors' saved run on Lena with 1,024 atoms and k = 3.
const AUTHORS: [f64; 2] = [0.001203, 648.0];
const CODERS: [(&str, &str); 5] = [
    ("FSA", "--method fsa"),
    ("FSA, poster", "--method fsa --eta 0.01 --mu 200 --iterations 500 --refit=false --replace=false"),
    ("LARS", "--method lars"),
    ("LARS, refit", "--method lars --refit"),
    ("IRLS, subset", "--method irls"),
];

/// For each pass: the seconds so far, and the mean squared error of a pixel.
type Passes = Vec<[f64; 2]>;

/// Reads the test images, in grey and scaled down. Returns the name of the main image, that image (Boat, or a bundled
/// photograph if Boat is missing), and Lena if the data has it.
pub fn read(notebook: &mut Notebook<'_>) -> Result<(String, Arc<Image>, Option<Arc<Image>>)> {
    let sources = Listing::of(&Vec::from_iter(notebook.data_folder()?), &ReadOptions::default())?.sources;
    let named = |word: &str| {
        sources.iter().find(|source| source.path().is_some_and(|path| files::lower_name(path).contains(word)))
    };
    let read = |source: &Source| -> Result<Arc<Image>> {
        let image = source.open_picture()?.with_channels(1).into_owned();
        Ok(Arc::new(framed(&image, image.shape().scaled_to(SIDE))))
    };
    let camera = Source::Sample(SAMPLES[0]);
    let image = read(named("boat").unwrap_or(&camera))?;
    let lena = named("lena").map(read).transpose()?;
    notebook.resume_on([&image].into_iter().chain(&lena).map(|image| image.flat()));
    if named("boat").is_none() {
        notebook.assume("No image named boat was given, so the bundled photograph camera stands in.");
    }
    notebook.assume(format!(
        "Images are made grey, and scaled to {SIDE} pixels a side by bicubic interpolation, as MATLAB does."
    ));
    Ok((if named("boat").is_some() { "Boat" } else { "camera" }.to_owned(), image, lena))
}

fn learn(image: &Image, settings: &Settings, passes: usize, watch: &Watch<'_>) -> Result<(Model, Passes)> {
    let started = Instant::now();
    let data = Dataset::fit(Pool::from_image(image, 0, 1, settings)?, settings)?;
    let mut trainer = new_trainer(data, settings)?;
    let mut errors = Vec::new();
    let done = watch.stage("Learning", passes);
    for _ in 0..passes {
        let batch = trainer.code_batch(&watch.cancel)?;
        let error = trainer.coder()?.score(batch.signals.view(), &batch.encoded.codes)?.mse()
            / batch.signals.ncols() as f64;
        errors.push([started.elapsed().as_secs_f64(), error]);
        trainer.finish_step(&batch, &watch.cancel)?;
        done(1)?;
    }
    Ok((trainer.model().clone(), errors))
}

fn add_row(notebook: &mut Notebook<'_>, names: [String; 4], passes: &Passes, published: [String; 2]) {
    let [seconds, error] = passes[passes.len() - 1];
    let [their_error, their_seconds] = published;
    notebook.row(names.into_iter().chain([
        format!("{error:.6}"),
        their_error,
        format!("{seconds:.1}"),
        their_seconds,
    ]));
}

pub fn run(notebook: &mut Notebook<'_>) -> Result<()> {
    let (name, image, lena) = read(notebook)?;
    let (passes, irls_passes, irls_batch) = notebook.full_or_quick((20, 4, 600), (5, 2, 200));
    notebook.row(["Image", "Atoms", "k", "Method", "MSE", "MSE, authors", "Seconds", "Seconds, authors"]);
    for (lena, (label, flags)) in
        lena.iter().flat_map(|lena| CODERS[..2].iter().map(move |coder| (lena, coder)))
    {
        let settings = notebook.settings(&format!("{SHARED} {flags} --atoms 1024 --k 3"))?;
        let errors = notebook.cell(&format!("Lena, {label}"), (&settings, passes), |watch| {
            Ok(learn(lena, &settings, passes, watch)?.1)
        })?;
        add_row(
            notebook,
            ["Lena", "1024", "3", label].map(str::to_owned),
            &errors,
            AUTHORS.map(|number| number.to_string()),
        );
        if *label == CODERS[0].0 {
            let passed = errors.iter().zip(1..).find(|([_, error], _)| *error < AUTHORS[0]);
            let when = passed.map_or("never".to_owned(), |([seconds, _], pass)| {
                format!("at pass {pass}, after {seconds:.1} s")
            });
            notebook.target(
                format!("default FSA passes the authors' {} within 20 s: {when}", AUTHORS[0]),
                passed.is_some_and(|([seconds, _], _)| *seconds <= 20.0),
            );
        }
    }
    let shapes: &[(usize, usize)] =
        notebook.full_or_quick(&[(256, 3), (256, 4), (256, 5), (1024, 3), (1024, 4), (1024, 5)], &[(256, 3)]);
    for &(atoms, k) in shapes {
        let mut runs = Vec::new();
        for (label, flags) in
            CODERS.into_iter().filter(|(label, _)| atoms == 256 || !label.starts_with("IRLS"))
        {
            let settings = notebook.settings(&format!("{SHARED} {flags} --atoms {atoms} --k {k}"))?;
            let is_irls = settings.get(&METHOD) == Method::Irls;
            let (settings, passes) =
                if is_irls { (settings.with(&BATCH, irls_batch)?, irls_passes) } else { (settings, passes) };
            runs.push((label, settings, passes));
        }
        // Figures are drawn for the first dictionary size and k. They need all its models at once, so all the coders
        // share one cell.
        let figure_paths = ((atoms, k) == shapes[0]).then(|| FigurePaths::new(notebook, &runs));
        let curves = notebook.cell(&format!("{name}, {atoms} atoms, k = {k}"), &runs, |watch| {
            let learned = runs
                .iter()
                .map(|(label, settings, passes)| learn(&image, settings, *passes, &watch.within(label)));
            let (models, curves): (Vec<_>, Vec<Passes>) = learned.collect::<Result<_>>()?;
            if let Some(figure_paths) = figure_paths {
                figure_paths.write(&name, &image, &runs, models, watch)?;
            }
            Ok(curves)
        })?;
        for ((label, ..), errors) in runs.iter().zip(&curves) {
            add_row(
                notebook,
                [name.clone(), atoms.to_string(), k.to_string(), label.to_string()],
                errors,
                Default::default(),
            );
        }
        let curve = |((label, settings, _), errors): (&Run<'_>, &Passes)| {
            let points = errors.iter().zip(1..).map(|([_, error], pass)| [f64::from(pass), *error]);
            let style = if [CODERS[1].0, CODERS[3].0].contains(label) { Style::Dashed } else { Style::Line };
            Curve::new(*label, Ink::Of(settings.get(&METHOD)), points).styled(style)
        };
        let axes = [Axis::counting("pass", 1, passes), Axis::new("MSE of a pixel", Scale::FromZero)];
        notebook.plot(
            &format!("errors-{atoms}-k{k}"),
            &Plot::new(format!("{name}, {atoms} atoms, k = {k}"), axes, runs.iter().zip(&curves).map(curve)),
        )?;
    }
    notebook.assume(format!("Each run takes {passes} passes over all the patches, with `{SHARED}`. `FSA, poster` is the `poster` preset, and `FSA` our default."));
    notebook.assume("The MSE is that of the last pass, before its update. It is a mean over pixels, as in the authors' saved run; the formula in Mou and Barbu (2018) gives a value 81 times larger.");
    notebook.assume("Mou and Barbu (2018) show curves but give no numbers. The authors' figures are from their saved run, whose code adds momentum that the paper omits. Lena is used only to check against that run.");
    notebook.assume(format!("IRLS is too slow to run whole: it takes {irls_passes} steps, each on {irls_batch} other patches, with q = ½ and 256 atoms."));
    notebook.assume(format!("Images are rebuilt from patches {REBUILDING_STRIDE} pixels apart."));
    Ok(())
}

const REBUILDING_STRIDE: usize = 4;

/// One coder's run: its label, its settings and its number of passes.
type Run<'a> = (&'a str, Settings, usize);

/// The paths of the figures that show the dictionaries and the rebuilt images.
struct FigurePaths {
    sheets: Vec<PathBuf>,
    rebuilt: PathBuf,
}

impl FigurePaths {
    fn new(notebook: &mut Notebook<'_>, runs: &[Run<'_>]) -> Self {
        let sheets = runs
            .iter()
            .map(|(label, ..)| notebook.image(&format!("atoms-{}", label.to_lowercase().replace(", ", "-"))))
            .collect();
        Self { sheets, rebuilt: notebook.image("rebuilt") }
    }

    fn write(
        &self,
        name: &str,
        image: &Arc<Image>,
        runs: &[Run<'_>],
        models: Vec<Model>,
        watch: &Watch<'_>,
    ) -> Result<()> {
        let mut compared = Compared {
            name: name.to_owned(),
            problem: Arc::new(Problem::rebuilding(Arc::clone(image))),
            results: Vec::new(),
        };
        for (((label, settings, _), model), sheet) in runs.iter().zip(models).zip(&self.sheets) {
            figures::write_sheet(sheet, &model)?;
            let entrant = Entrant {
                atoms: Atoms::Given(model),
                settings: settings.clone().with(&STRIDE, REBUILDING_STRIDE)?,
            };
            let mut comparison = Comparison::new(Arc::clone(&compared.problem), entrant, &watch.cancel)?
                .with_refitted_score()?;
            comparison.run(watch)?;
            let label = Label { name: label.to_string(), ..Label::all(&[("", settings)]).remove(0) };
            compared.results.push((label, Arc::new(comparison.outcome()?)));
        }
        compared.write_figure(&self.rebuilt, Region::WHOLE, &Look::default())
    }
}
