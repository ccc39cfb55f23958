//! `atomscope compare`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Command};
use serde_json::json;

use super::flags::{self, Choices};
use super::report::{Report, shortest, with_progress};
use super::train;
use crate::coding::{K, LAMBDA, METHOD, Method, REFIT};
use crate::data::{PATCH, Picture, Quality, SEED, STRIDE};
use crate::error::require;
use crate::experiment::{Atoms, Comparison, ERROR_SCALE, Entrant, Limit, Outcome, Problem, Training};
use crate::files::{self, Panel, SAMPLES, Source};
use crate::learning::{ATOMS, Model};
use crate::settings::{Settings, Spec, Value};
use crate::{Cancel, Error, Result};

pub fn command() -> Command {
    let method =
        PossibleValuesParser::new(Method::NAMES).map(|name| Method::named(&name).expect("one of the names"));
    Command::new("compare")
        .about("Rebuild a picture with several methods at equal sparsity, and score each")
        .arg(flags::path("picture", "PICTURE", "The picture; a bundled photograph if none"))
        .arg(flags::path("out", "DIR", "The folder for METHOD.png and compare.png").long("out").required(true))
        .arg(Arg::new("methods").long("methods").value_name("NAMES").value_delimiter(',').ignore_case(true).value_parser(method).default_value("fsa,lars").help("The coders to compare. An L1 method is matched to a mean of k non-zeros, unless --lambda is given"))
        .arg(dictionary_flag().conflicts_with("method"))
        .arg(flags::json())
        .args(train::learning_flags())
        .args(flags::settings(&[&STRIDE.spec]))
}

pub fn dictionary_flag() -> Arg {
    let help = "A model or a table of atoms; if none, one is first learned from the picture";
    flags::path("dict", "FILE", help).long("dict").conflicts_with_all([
        "resume",
        "start-from",
        "steps",
        "seconds",
    ])
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let (folder, choices) = (flags.get_one::<PathBuf>("out").expect("required"), Choices::read(flags)?);
    let methods: Vec<Method> = flags.get_many("methods").expect("it has a default").copied().collect();
    let is_repeated = (1..methods.len()).any(|index| methods[..index].contains(&methods[index]));
    require!(!is_repeated, "--methods names a method twice, and each writes one METHOD.png: name it once");
    let source = flags.get_one::<PathBuf>("picture").map_or(Source::Sample(SAMPLES[0]), Source::file);
    let problem = Arc::new(Problem::rebuilding(source.open_picture()?));

    files::create_folder(folder)?;
    let inputs: Vec<&Path> = train::other_inputs(flags).into_iter().chain(source.path()).collect();
    let png = |name: &str| folder.join(format!("{name}.png"));
    for name in methods.iter().map(|method| method.name()).chain(["compare"]) {
        files::check_output(&png(name), &inputs)?;
    }
    let model = match read_dictionary(flags, &choices, &methods, &problem.observed)? {
        Some(model) => model,
        None => learn_dictionary(flags, &choices, &methods, &source)?,
    };

    let (mut outcomes, mut report) = (Vec::new(), Report::default());
    for &method in &methods {
        let mut own = method.chosen_in(&model.settings);
        own.reset(&LAMBDA.spec);
        let settings = own.overlaid(&choices.over(&Settings::default())).with(&METHOD, method)?;
        outcomes.push(finish(&problem, model.clone(), settings, &source)?);
    }
    let panels: Vec<_> = outcomes.iter().map(panel).collect();
    let original =
        Panel { title: source.name(), caption: String::new(), picture: &problem.observed, errors: None };
    for (outcome, panel) in outcomes.iter().zip(&panels) {
        let path = png(outcome.method.name());
        if outcome.picture.height() == 1 {
            files::write_curves(&path, &original, std::slice::from_ref(panel))?;
        } else {
            files::write_png(&path, &outcome.picture, problem.range)?;
        }
        report.warnings.extend(outcome.warnings.iter().cloned());
    }
    files::write_comparison(&png("compare"), &original, &panels, ERROR_SCALE * problem.peak())?;
    report.add("results", outcomes.iter().map(result).collect::<Vec<_>>());
    Ok(report)
}

/// Runs one method to the end.
pub fn finish(problem: &Arc<Problem>, model: Model, settings: Settings, source: &Source) -> Result<Outcome> {
    let (label, cancel, picture) = (settings.get(&METHOD).label(), Cancel::default(), &problem.observed);
    model
        .patch_shape(picture)
        .and_then(|shape| shape.last_position(picture))
        .map_err(|error| source.blame(error))?;
    let mut comparison =
        Comparison::new(Arc::clone(problem), Entrant { atoms: Atoms::Given(model), settings }, &cancel)?;
    with_progress(label, || comparison.step(&cancel).map(|()| comparison.share_done()))?;
    comparison.outcome()
}

/// The settings that `methods` can be given, and their names for a message.
fn settings_of(methods: &[Method]) -> (Vec<&'static Spec>, String) {
    let always = [&METHOD.spec, &K.spec, &STRIDE.spec, &SEED.spec, &PATCH.spec, &ATOMS.spec];
    let specs = methods.iter().flat_map(|method| method.settings().concat()).chain(always).collect();
    (specs, methods.iter().map(|method| method.name()).collect::<Vec<_>>().join(" or "))
}

/// Reads `--dict`, if it is given.
pub fn read_dictionary(
    flags: &ArgMatches,
    choices: &Choices,
    methods: &[Method],
    picture: &Picture,
) -> Result<Option<Model>> {
    let Some(path) = flags.get_one::<PathBuf>("dict") else { return Ok(None) };
    let (specs, names) = settings_of(methods);
    choices.check_all_apply(&specs, &names)?;
    let model = files::read_dictionary(path)?;
    let shape = model.patch_shape(picture).map_err(|error| Error::in_file(path, error))?;
    choices.check_matches(&PATCH.spec, Value::Count(shape.width))?;
    choices.check_matches(&ATOMS.spec, Value::Count(model.dictionary.atom_count()))?;
    Ok(Some(model))
}

fn learn_dictionary(
    flags: &ArgMatches,
    choices: &Choices,
    methods: &[Method],
    source: &Source,
) -> Result<Model> {
    let (mut plan, (specs, names)) =
        (train::plan(flags, choices, vec![source.clone()])?, settings_of(methods));
    choices.check_all_apply(&[specs, plan.settings_in_use()].concat(), &names)?;
    if !methods.contains(&plan.settings.get(&METHOD)) {
        // A refit is meant for the methods compared.
        plan.settings.reset(&REFIT.spec);
    }
    let cancel = Cancel::default();
    let mut training = Training::new(&plan, &cancel)?;
    train::learn(&mut training, flags, Limit::LevelledOff, &cancel).1?;
    Ok(training.trainer.model().clone())
}

fn quality(outcome: &Outcome) -> Quality {
    outcome.quality.expect("the picture is its own truth")
}

fn result(outcome: &Outcome) -> serde_json::Value {
    let Quality { pixel_mse, psnr, ssim } = quality(outcome);
    let mut result = json!({
        "method": outcome.method.name(),
        // JSON has no infinity, and this is more than single precision can tell.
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

fn panel(outcome: &Outcome) -> Panel<'_> {
    Panel {
        title: format!("{}   {:.2} dB", outcome.method.label(), quality(outcome).psnr),
        caption: format!("SSIM {:.3} · {:.1} non-zeros", quality(outcome).ssim, outcome.mean_nonzeros),
        picture: &outcome.picture,
        errors: Some(&outcome.errors),
    }
}
