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
use crate::data::{PATCH, Picture, SEED, STRIDE};
use crate::error::require;
use crate::experiment::{Comparison, ERROR_SCALE, Entrant, Outcome, Training};
use crate::files::{self, Panel, SAMPLES, Source};
use crate::learning::{ATOMS, Model};
use crate::settings::{Settings, Spec, Value};
use crate::{Cancel, Result};

pub fn command() -> Command {
    let method =
        PossibleValuesParser::new(Method::NAMES).map(|name| Method::named(&name).expect("one of the names"));
    Command::new("compare")
        .about("Rebuild a picture with several methods at equal sparsity, and score each")
        .arg(flags::path("picture", "PICTURE", "The picture; a bundled photograph if none"))
        .arg(flags::path("out", "DIR", "The folder for METHOD.png and compare.png").long("out").required(true))
        .arg(Arg::new("methods").long("methods").value_name("NAMES").value_delimiter(',').ignore_case(true).value_parser(method).default_value("fsa,lars").help("The coders to compare. An L1 method is matched to a mean of k non-zeros, unless --lambda is given"))
        .arg(flags::path("dict", "FILE", "A model or a table of atoms; if none, one is first learned from the picture").long("dict").conflicts_with_all(["resume", "start-from", "steps", "seconds", "method"]))
        .arg(flags::json())
        .args(train::learning_flags())
        .args(flags::settings(&[&STRIDE.spec]))
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let (folder, choices) = (flags.get_one::<PathBuf>("out").expect("required"), Choices::read(flags)?);
    let methods: Vec<Method> = flags.get_many("methods").expect("it has a default").copied().collect();
    let is_repeated = (1..methods.len()).any(|index| methods[..index].contains(&methods[index]));
    require!(!is_repeated, "--methods names a method twice, and each writes one METHOD.png: name it once");
    let source = flags.get_one::<PathBuf>("picture").map_or(Source::Sample(SAMPLES[0]), Source::file);
    let original = Arc::new(source.open_picture()?);

    files::create_folder(folder)?;
    let dict = flags.get_one::<PathBuf>("dict").map(PathBuf::as_path);
    let inputs: Vec<&Path> =
        train::other_inputs(flags).into_iter().chain(source.path()).chain(dict).collect();
    let png = |name: &str| folder.join(format!("{name}.png"));
    for name in methods.iter().map(|method| method.name()).chain(["compare"]) {
        files::check_output(&png(name), &inputs)?;
    }

    let model = dictionary(flags, &choices, &methods, &source, &original)?;
    let (mut outcomes, mut report) = (Vec::new(), Report::default());
    for &method in &methods {
        let mut own = method.chosen_in(&model.settings);
        own.reset(&LAMBDA.spec);
        let settings = own.overlaid(&choices.over(&Settings::default())).with(&METHOD, method)?;
        let (entrant, cancel) = (Entrant { model: model.clone(), settings }, Cancel::default());
        model
            .patch_shape(&original)
            .and_then(|shape| shape.last_position(&original))
            .map_err(|error| source.blame(error))?;
        let mut comparison = Comparison::new(Arc::clone(&original), entrant, &cancel)?;
        with_progress(method.label(), || comparison.step(&cancel).map(|()| comparison.share_done()))?;
        outcomes.push(comparison.outcome()?);
    }
    for outcome in &outcomes {
        files::write_png(&png(outcome.method.name()), &outcome.picture, original.range())?;
        report.warnings.extend(outcome.warnings.iter().cloned());
    }
    write_figure(&png("compare"), &source, &original, &outcomes)?;
    report.add("results", outcomes.iter().map(result).collect::<Vec<_>>());
    Ok(report)
}

/// Reads `--dict`, or learns from the picture.
fn dictionary(
    flags: &ArgMatches,
    choices: &Choices,
    methods: &[Method],
    source: &Source,
    picture: &Picture,
) -> Result<Model> {
    let mut apply: Vec<&Spec> = methods.iter().flat_map(|method| method.settings().concat()).collect();
    apply.extend([&K.spec, &STRIDE.spec, &SEED.spec, &PATCH.spec, &ATOMS.spec]);
    let runs = methods.iter().map(|method| method.name()).collect::<Vec<_>>().join(" or ");
    if let Some(path) = flags.get_one::<PathBuf>("dict") {
        choices.check_all_apply(&apply, &runs)?;
        let model = files::read_dictionary(path)?;
        let shape = model.patch_shape(picture).map_err(|error| crate::Error::in_file(path, error))?;
        choices.check_matches(&PATCH.spec, Value::Count(shape.width))?;
        choices.check_matches(&ATOMS.spec, Value::Count(model.dictionary.atom_count()))?;
        return Ok(model);
    }
    let mut plan = train::plan(flags, choices, vec![source.clone()])?;
    choices.check_all_apply(&[apply, plan.settings_in_use()].concat(), &runs)?;
    if !methods.contains(&plan.settings.get(&METHOD)) {
        // A refit is meant for the methods compared.
        plan.settings.reset(&REFIT.spec);
    }
    let cancel = Cancel::default();
    let mut training = Training::new(&plan, &cancel)?;
    train::learn(&mut training, flags, &cancel).1?;
    Ok(training.trainer.model().clone())
}

fn result(outcome: &Outcome) -> serde_json::Value {
    let mut result = json!({
        "method": outcome.method.name(),
        // JSON has no infinity. This is the most that single precision can tell.
        "psnr": outcome.quality.psnr.min(200.0),
        "ssim": outcome.quality.ssim,
        "pixel_mse": outcome.quality.pixel_mse,
        "mean_nonzeros": outcome.mean_nonzeros,
        "seconds": outcome.seconds,
    });
    if let Some(lambda) = outcome.lambda {
        result["lambda"] = shortest(lambda);
    }
    result
}

fn write_figure(path: &Path, source: &Source, original: &Picture, outcomes: &[Outcome]) -> Result<()> {
    let caption = format!("{} × {}", original.width(), original.height());
    let mut panels = vec![Panel { title: source.name(), caption, picture: original, errors: None }];
    panels.extend(outcomes.iter().map(|outcome| Panel {
        title: format!("{}   {:.2} dB", outcome.method.label(), outcome.quality.psnr),
        caption: format!("SSIM {:.3} · {:.1} non-zeros", outcome.quality.ssim, outcome.mean_nonzeros),
        picture: &outcome.picture,
        errors: Some(&outcome.errors),
    }));
    let [black, white] = original.range();
    files::write_comparison(path, &panels, ERROR_SCALE * (white - black))
}
