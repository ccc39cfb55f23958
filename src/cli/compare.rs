//! `atomscope compare`, which reconstructs one image with several coders and scores each.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Command};
use serde_json::json;

use super::flags::{self, SettingFlags};
use super::progress::{with_progress_bar, with_spinner};
use super::report::{Report, shortest};
use super::{inputs, learning};
use crate::coding::{K, LAMBDA, METHOD, Method, REFIT};
use crate::data::{Image, PATCH, Quality, Region, SEED, STRIDE};
use crate::error::require;
use crate::figures::Look;
use crate::files::{ResultsFolder, SAMPLES, Source};
use crate::jobs::{Atoms, Comparison, Entrant, Job, Outcome, Problem, Training};
use crate::learning::{ATOMS, Limit, Model};
use crate::reports::Compared;
use crate::settings::{Settings, Spec, Value};
use crate::{Cancel, Error, Result};

pub fn command() -> Command {
    let method =
        PossibleValuesParser::new(Method::NAMES).map(|name| Method::named(&name).expect("one of the names"));
    Command::new("compare")
        .about("Reconstruct an image with several methods at equal sparsity, and score each")
        .arg(flags::path("image", "IMAGE", "An image or a long signal. By default, a bundled photograph"))
        .arg(flags::path("out", "DIR", "The folder for METHOD.png and compare.png").long("out").required(true))
        .arg(Arg::new("methods").long("methods").value_name("NAMES").value_delimiter(',').ignore_case(true).value_parser(method).default_value("fsa,lars").help("The coders to compare. An L1 method is matched to a mean of k non-zeros, unless --lambda is given"))
        .arg(dictionary_flag().conflicts_with("method"))
        .arg(flags::json())
        .args(learning::learning_flags())
        .args(flags::settings(&[&STRIDE.spec]))
}

pub fn dictionary_flag() -> Arg {
    let help =
        "The dictionary, as a model or a table of atoms. By default, one is first learned from the image";
    flags::path("dict", "FILE", help).long("dict").conflicts_with_all([
        "resume",
        "start-from",
        "steps",
        "seconds",
    ])
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let folder = flags.get_one::<PathBuf>("out").expect("required");
    let setting_flags = SettingFlags::read(flags)?;
    let methods: Vec<Method> = flags.get_many("methods").expect("it has a default").copied().collect();
    let is_repeated = (1..methods.len()).any(|index| methods[..index].contains(&methods[index]));
    require!(!is_repeated, "--methods names a method twice, and each writes one METHOD.png: name it once");
    let source = inputs::source(flags, "image")?.unwrap_or(Source::Sample(SAMPLES[0]));
    let (image, origin) = with_spinner("Reading", || source.open_image_and_origin())?;
    let problem = Arc::new(Problem::rebuilding(image).with_origin(origin));

    let inputs = inputs::all(flags, std::slice::from_ref(&source));
    let png = |name: &str| folder.join(format!("{name}.png"));
    let names =
        methods.iter().map(|method| method.name()).chain(["compare"]).map(|name| format!("{name}.png"));
    let results = ResultsFolder::claim(folder, "compare", names.collect(), &inputs)?;
    let model = match read_dictionary(flags, &setting_flags, &methods, &problem.observed)? {
        Some(model) => model,
        None => learn_dictionary(flags, &setting_flags, &methods, &problem, &source)?,
    };

    let mut report = Report::default();
    report.warnings.extend(Problem::warning_of(problem.outliers()));
    let mut compared = Compared { name: source.name(), problem, results: Vec::new() };
    results.fill(|| {
        for (index, &method) in methods.iter().enumerate() {
            let mut own = method.chosen_in(&model.settings);
            own.reset(&LAMBDA.spec);
            let settings = own.overlaid(&setting_flags.over(&Settings::default())).with(&METHOD, method)?;
            let outcome = run_method(&compared.problem, model.clone(), settings, &source, None)?;
            report.warnings.extend_from_slice(&outcome.warnings);
            compared.results.push((method.label().to_owned(), Arc::new(outcome)));
            with_spinner("Writing", || {
                compared.write_result(&png(method.name()), index)?;
                // A large image leaves no room for several results at full size.
                compared.reduce_results()
            })?;
        }
        with_spinner("Drawing", || compared.write_figure(&png("compare"), Region::WHOLE, &Look::default()))
    })?;
    report.add("results", compared.results.iter().map(|(_, outcome)| result(outcome)).collect::<Vec<_>>());
    Ok(report)
}

/// Runs one method on `problem` to the end. The progress bar names the method, and the `page` of a stack.
pub fn run_method(
    problem: &Arc<Problem>,
    model: Model,
    settings: Settings,
    source: &Source,
    page: Option<&str>,
) -> Result<Outcome> {
    let label = settings.get(&METHOD).label();
    let cancel = Cancel::default();
    let image = &problem.observed;
    model
        .patch_shape(image)
        .and_then(|shape| shape.last_position(image))
        .map_err(|error| source.blame(error))?;
    let entrant = Entrant { atoms: Atoms::Given(model), settings };
    let mut comparison = with_spinner(label, || Comparison::new(Arc::clone(problem), entrant, &cancel))?;
    with_progress_bar(&cancel, |watch| match page {
        Some(page) => comparison.run(&watch.within(page)),
        None => comparison.run(watch),
    })?;
    with_spinner("Averaging", || comparison.into_outcome())
}

/// Returns the settings that apply to any of `methods`, and the methods' names for an error message.
fn settings_of(methods: &[Method]) -> (Vec<&'static Spec>, String) {
    let always = [&METHOD.spec, &K.spec, &STRIDE.spec, &SEED.spec, &PATCH.spec, &ATOMS.spec];
    let specs = methods.iter().flat_map(|method| method.settings().concat()).chain(always).collect();
    (specs, methods.iter().map(|method| method.name()).collect::<Vec<_>>().join(" or "))
}

/// Reads `--dict` if it is given, and checks that the other flags agree with that dictionary.
pub fn read_dictionary(
    flags: &ArgMatches,
    setting_flags: &SettingFlags,
    methods: &[Method],
    image: &Image,
) -> Result<Option<Model>> {
    let Some(model) = inputs::read_dictionary(flags)? else { return Ok(None) };
    let (specs, names) = settings_of(methods);
    setting_flags.check_all_apply(&specs, &names)?;
    let path = flags.get_one::<PathBuf>("dict").expect("it was read");
    let shape = model.patch_shape(image).map_err(|error| Error::in_file(path, error))?;
    setting_flags.check_matches(&PATCH.spec, Value::Count(shape.width))?;
    setting_flags.check_matches(&ATOMS.spec, Value::Count(model.dictionary.atom_count()))?;
    Ok(Some(model))
}

fn learn_dictionary(
    flags: &ArgMatches,
    setting_flags: &SettingFlags,
    methods: &[Method],
    problem: &Problem,
    source: &Source,
) -> Result<Model> {
    let mut plan = learning::plan(flags, setting_flags, vec![problem.as_source()?])?;
    let (specs, names) = settings_of(methods);
    setting_flags.check_all_apply(&[specs, plan.settings_in_use()].concat(), &names)?;
    if !methods.contains(&plan.settings.get(&METHOD)) {
        // `--refit` is meant for the methods that are compared, so it does not apply to training with another.
        plan.settings.reset(&REFIT.spec);
    }
    let cancel = Cancel::default();
    let mut training = Training::new(&plan, &cancel).map_err(|error| source.blame(error))?;
    learning::learn(&mut training, flags, Limit::LevelledOff, &cancel).1?;
    Ok(training.trainer.model().clone())
}

fn result(outcome: &Outcome) -> serde_json::Value {
    let Quality { pixel_mse, psnr, ssim } = outcome.quality.expect("the image is its own truth");
    let mut result = json!({
        "method": outcome.method.name(),
        // JSON has no infinity, so an exact result is reported as 200 dB, which is beyond single precision.
        "psnr": psnr.min(200.0),
        "ssim": ssim,
        "pixel_mse": pixel_mse,
        "mean_nonzeros": outcome.mean_nonzeros,
        "seconds": outcome.seconds,
    });
    if let Some(lambda) = outcome.lambda {
        result["lambda"] = shortest(lambda);
    }
    result
}
