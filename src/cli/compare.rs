//! `atomscope compare`, which reconstructs one image with several coders and scores each.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Command};
use serde_json::json;

use super::flags::{self, SettingFlags};
use super::progress::{with_progress_bar, with_spinner};
use super::report::{Report, chosen, shortest};
use super::{inputs, learning};
use crate::coding::{K, LAMBDA, METHOD, Method, REFIT};
use crate::data::{Image, PATCH, Quality, Region, SEED, STRIDE};
use crate::error::require;
use crate::files::{ResultsFolder, SAMPLES, Source};
use crate::jobs::{Atoms, Comparison, Entrant, Job, K_OR_ZERO, Outcome, Problem, Training};
use crate::learning::{ATOMS, Limit, Model};
use crate::reports::{Compared, Label, differences};
use crate::settings::{Settings, Spec, Value};
use crate::{Cancel, Error, Result};

/// An image with more pixels than this gets a default stride of 2. That takes a quarter of the time, and costs every
/// method about the same small part of a decibel.
const MOST_PIXELS_AT_STRIDE_1: usize = 1 << 20;
/// An image with more samples than this leaves too little of 2 GB for two reconstructions beside it.
const MOST_SAMPLES_REBUILT_TWICE_AT_ONCE: usize = 100_000_000;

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
        .mut_arg(K.spec.key, |_| flags::settings(&[&K_OR_ZERO.spec]).remove(0))
        .mut_arg(STRIDE.spec.key, |stride| stride.help("The distance between the patches. Overlaps are averaged, and the patch size gives none. By default it is 1, or 2 above a megapixel"))
        .arg(Arg::new("figure").long("figure").value_name("FORMAT").ignore_case(true).value_parser(["png", "pdf", "svg"]).default_value("png").help("The format of the figure that shows all the results").help_heading("Figures"))
        .args(flags::look_flags())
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
    let mut setting_flags = SettingFlags::read_with(flags, &[&K_OR_ZERO.spec])?;
    // Only the comparison takes a k of 0. A dictionary that is learned for it uses the default k.
    let of_coders = setting_flags.over(&Settings::default());
    if of_coders.get(&K) == 0 {
        setting_flags.typed.reset(&K.spec);
    }
    let look = flags::look(flags)?;
    let figure =
        format!("compare.{}", flags.get_one::<String>("figure").expect("it has a default").to_lowercase());
    let methods: Vec<Method> = flags.get_many("methods").expect("it has a default").copied().collect();
    let is_repeated = (1..methods.len()).any(|index| methods[..index].contains(&methods[index]));
    require!(!is_repeated, "--methods names a method twice, and each writes one METHOD.png: name it once");
    let source = inputs::source(flags, "image")?.unwrap_or(Source::Sample(SAMPLES[0]));
    let (image, origin) = with_spinner("Reading", || source.open_image_and_origin())?;
    let problem = Arc::new(Problem::rebuilding(image).with_origin(origin));

    let inputs = inputs::all(flags, std::slice::from_ref(&source));
    let png = |name: &str| folder.join(format!("{name}.png"));
    let names = methods.iter().map(|method| format!("{}.png", method.name())).chain([figure.clone()]);
    let results = ResultsFolder::claim(folder, "compare", names.collect(), &inputs)?;
    let model = match read_dictionary(flags, &setting_flags, &methods, &problem.observed)? {
        Some(model) => model,
        None => learn_dictionary(flags, &setting_flags, &methods, &problem, &source)?,
    };

    let mut report = Report::default();
    report.warnings.extend(Problem::warning_of(problem.outliers()));
    let is_large = problem.observed.height() * problem.observed.width() > MOST_PIXELS_AT_STRIDE_1;
    let usual = if is_large { Settings::default().with(&STRIDE, 2)? } else { Settings::default() };
    let settings_of = |&method: &Method| {
        let mut own = usual.clone().overlaid(&method.chosen_in(&model.settings));
        own.reset(&LAMBDA.spec);
        own.overlaid(&of_coders).with(&METHOD, method)
    };
    let settings = methods.iter().map(settings_of).collect::<atomscope_core::Result<Vec<_>>>()?;
    let labels = Label::all(&settings.iter().map(|settings| ("", settings)).collect::<Vec<_>>());
    let mut compared = Compared { name: source.name(), problem, results: Vec::new() };
    results.fill(|| {
        for (index, (&method, label)) in methods.iter().zip(labels).enumerate() {
            let outcome = outcome_with_refitted_score(&compared.problem, &model, &settings[index], &source)?;
            report.warnings.extend_from_slice(&outcome.warnings);
            compared.results.push((label, Arc::new(outcome)));
            with_spinner("Writing", || {
                compared.write_result(&png(method.name()), index)?;
                // A large image leaves no room for several results at full size.
                compared.reduce_results()
            })?;
        }
        with_spinner("Drawing", || compared.write_figure(&folder.join(&figure), Region::WHOLE, &look))
    })?;
    if let Some(verdict) = compared.verdict() {
        report.add("verdict", verdict);
    }
    let all = Vec::from_iter(&settings);
    let results = compared
        .results
        .iter()
        .zip(&settings)
        .map(|((label, outcome), own)| result(label, outcome, own, &all));
    report.add("results", results.collect::<Vec<_>>());
    Ok(report)
}

/// Runs one method, and also scores it after a refit if it shrinks. One pass gives both scores, except on an image so
/// large that the refit must have a pass of its own.
fn outcome_with_refitted_score(
    problem: &Arc<Problem>,
    model: &Model,
    settings: &Settings,
    source: &Source,
) -> Result<Outcome> {
    let start = |settings| start_method(problem, model.clone(), settings, source);
    let shrinks = settings.get(&METHOD).refits(settings) == Some(false) && settings.get(&K) > 0;
    if !shrinks || problem.observed.flat().len() <= MOST_SAMPLES_REBUILT_TWICE_AT_ONCE {
        return finish_method(start(settings.clone())?.with_refitted_score()?, None);
    }
    let refitted = finish_method(start(settings.clone().with(&REFIT, true)?)?, None)?.quality;
    let mut outcome = finish_method(start(settings.clone())?, None)?;
    outcome.psnr_refitted = refitted.map(|quality| quality.psnr);
    Ok(outcome)
}

/// Sets one method up on `problem`.
pub fn start_method(
    problem: &Arc<Problem>,
    model: Model,
    settings: Settings,
    source: &Source,
) -> Result<Comparison> {
    let label = settings.get(&METHOD).label();
    let image = &problem.observed;
    model
        .patch_shape(image)
        .and_then(|shape| shape.last_position(image))
        .map_err(|error| source.blame(error))?;
    let entrant = Entrant { atoms: Atoms::Given(model), settings };
    with_spinner(label, || Comparison::new(Arc::clone(problem), entrant, &Cancel::default()))
}

/// Runs a method to the end. The progress bar names the method, and the `page` of a stack.
pub fn finish_method(mut comparison: Comparison, page: Option<&str>) -> Result<Outcome> {
    with_progress_bar(&Cancel::default(), |watch| match page {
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

/// The JSON of one method, whose settings are `own` among `all` those that were compared.
fn result(label: &Label, outcome: &Outcome, own: &Settings, all: &[&Settings]) -> serde_json::Value {
    let Quality { pixel_mse, psnr, ssim } = outcome.quality.expect("the image is its own truth");
    // JSON has no infinity, so an exact result is reported as 200 dB, which is beyond single precision.
    let finite = |psnr: f64| psnr.min(200.0);
    let mut result = json!({
        "method": outcome.method.name(),
        "label": label.in_full(),
        "refit": outcome.method.refits(own) == Some(true),
        "psnr": finite(psnr),
        "ssim": ssim,
        "pixel_mse": pixel_mse,
        "mean_nonzeros": outcome.mean_nonzeros,
        "codes_per_patch": outcome.codes_per_patch(),
        "stride": outcome.stride(),
        "seconds": outcome.seconds,
    });
    if let Some(psnr) = outcome.psnr_refitted {
        result.as_object_mut().expect("an object").shift_insert(
            4,
            "psnr_refitted".to_owned(),
            finite(psnr).into(),
        );
    }
    let differences = chosen(own, differences(own, all));
    if !differences.is_empty() {
        result["settings"] = differences.into();
    }
    if let Some(lambda) = outcome.lambda {
        result["lambda"] = shortest(lambda);
    }
    result
}
