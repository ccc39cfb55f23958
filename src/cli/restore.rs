//! `atomscope denoise` and `atomscope inpaint`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Arg, ArgMatches, Command};

use super::compare::{dictionary_flag, finish, read_dictionary};
use super::flags::{self, Choices};
use super::report::{Report, shortest};
use super::{inputs, train};
use crate::coding::METHOD;
use crate::data::{Mask, STRIDE};
use crate::experiment::{Problem, Training};
use crate::files::{self, Editable, Source};
use crate::learning::{Limit, catalogue};
use crate::settings::Settings;
use crate::{Cancel, Result};

/// Each patch with holes needs a Gram matrix of its own, and a finer stride gains little.
const INPAINTING_STRIDE: usize = 3;

fn command(name: &'static str, own: Arg) -> Command {
    Command::new(name)
        .arg(flags::path("picture", "PICTURE", "A picture, or a table with one long signal").required(true))
        .arg(
            flags::path(
                "out",
                "FILE",
                "Where to write the result, with the picture's own bit depth and colour",
            )
            .long("out")
            .required(true),
        )
        .args([own, dictionary_flag(), flags::json()])
        .args(train::learning_flags())
        .args(flags::settings(&[&STRIDE.spec]))
}

pub fn denoise_command() -> Command {
    let sigma = Arg::new("sigma")
        .long("sigma")
        .value_name("S")
        .allow_hyphen_values(true)
        .value_parser(flags::from_zero_up);
    command(
        "denoise",
        sigma.help(
            "The noise's standard deviation in the file's own units, such as 0 to 255; estimated if absent",
        ),
    )
    .about("Take Gaussian noise out of a picture, with a dictionary learned from it")
}

pub fn inpaint_command() -> Command {
    command(
        "inpaint",
        flags::path("mask", "PICTURE", "White where pixels are missing").long("mask").required(true),
    )
    .about("Fill in the missing pixels of a picture")
}

pub fn denoise(flags: &ArgMatches) -> Result<Report> {
    run(flags, |original, report| {
        let sigma = flags.get_one::<f64>("sigma").map(|&sigma| sigma as f32 / original.unit());
        let problem = Problem::denoising(Arc::clone(&original.picture), sigma)?;
        report.add("sigma", shortest(problem.sigma.unwrap_or_default() * original.unit()));
        Ok((problem, Settings::default()))
    })
}

pub fn inpaint(flags: &ArgMatches) -> Result<Report> {
    let path = flags.get_one::<PathBuf>("mask").expect("required");
    run(flags, |original, report| {
        let (source, mut mask) = (Source::file(path), Mask::empty(&original.picture));
        mask.add_white(&*source.open_mask()?).map_err(|error| source.blame(error))?;
        report.add("missing", mask.missing().iter().filter(|&&missing| missing).count());
        let problem =
            Problem::inpainting(Arc::clone(&original.picture), mask).map_err(|error| source.blame(error))?;
        Ok((problem, Settings::default().with(&STRIDE, INPAINTING_STRIDE)?))
    })
}

/// `pose` gives the problem, and any defaults of the command's own.
fn run(
    flags: &ArgMatches,
    pose: impl FnOnce(&Editable, &mut Report) -> Result<(Problem, Settings)>,
) -> Result<Report> {
    let (source, out) = (
        inputs::source(flags, "picture")?.expect("required"),
        flags.get_one::<PathBuf>("out").expect("required"),
    );
    let (choices, mut report) = (Choices::read(flags)?, Report::default());
    files::check_output(out, &inputs::all(flags, std::slice::from_ref(&source)))?;
    let original = Editable::read(&source)?;
    original.check_format(out)?;
    let (problem, defaults) = pose(&original, &mut report)?;
    let settings = choices.over(&problem.best_method().chosen_in(&defaults));
    let (method, plan) = (settings.get(&METHOD), problem.learning_plan(&settings)?);
    let given = read_dictionary(flags, &choices, &[method], &problem.observed)?;
    if given.is_none() {
        choices.check_all_apply(
            &[catalogue::in_training(&plan.settings, false), vec![&STRIDE.spec]].concat(),
            method.name(),
        )?;
    }

    report.add("method", method.name());
    if problem.has_nothing_to_mend() {
        original.write(out, &problem.observed)?;
        report.add("mean_nonzeros", 0);
        report.add("seconds", 0);
        return Ok(report);
    }
    let (model, learning_seconds) = match given {
        Some(model) => (model, 0.0),
        None => {
            let plan = train::started_as_asked(flags, &choices, plan)?;
            let cancel = Cancel::default();
            let mut training = Training::new(&plan, &cancel).map_err(|error| source.blame(error))?;
            let (seconds, ended) = train::learn(
                &mut training,
                flags,
                Limit::Steps(Problem::learning_steps(&plan.settings)),
                &cancel,
            );
            ended.map(|()| (training.trainer.model().clone(), seconds))?
        }
    };
    let outcome = finish(&Arc::new(problem), model, settings, &source)?;
    original.write(out, &outcome.picture)?;
    report.add("mean_nonzeros", outcome.mean_nonzeros);
    report.add("seconds", learning_seconds + outcome.seconds);
    report.warnings = outcome.warnings;
    Ok(report)
}
