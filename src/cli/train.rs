//! `atomscope train`, and the flags of every command that learns.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};

use super::flags::{self, Choices};
use super::report::{Report, with_progress};
use crate::coding::METHOD;
use crate::error::require;
use crate::experiment::{Limit, Origin, Plan, Stopping, Training};
use crate::files::{self, Source};
use crate::learning::{UPDATE, catalogue};
use crate::settings::Settings;
use crate::{Cancel, Error, Result};

pub fn command() -> Command {
    Command::new("train")
        .about("Learn a dictionary from pictures or tables")
        .arg(flags::path("data", "DATA", "Pictures, folders of them, or .npy tables with one signal a row; the bundled photographs if none").num_args(0..))
        .arg(flags::path("out", "model.npz", "Where to write the model").long("out").required(true))
        .args([flags::transpose(), flags::json()])
        .args(learning_flags())
}

pub fn learning_flags() -> Vec<Arg> {
    let own = [
        Arg::new("steps")
            .long("steps")
            .value_name("T")
            .value_parser(value_parser!(usize))
            .help("Take this many steps; by default, train until the objective levels off"),
        Arg::new("seconds")
            .long("seconds")
            .value_name("S")
            .value_parser(flags::from_zero_up)
            .conflicts_with("steps")
            .help("Train for this long"),
        flags::path(
            "resume",
            "MODEL",
            "Go on from where this model stopped, on its own data unless other is given",
        )
        .long("resume"),
        flags::path("start-from", "FILE", "Start from the atoms of this model or table")
            .long("start-from")
            .conflicts_with_all(["resume", "start"]),
    ];
    [
        own.to_vec(),
        flags::choosing().to_vec(),
        flags::settings(&[catalogue::coding(), catalogue::training()].concat()),
    ]
    .concat()
}

/// The files that a command that learns reads, besides its data.
pub fn other_inputs(flags: &ArgMatches) -> Vec<&Path> {
    ["resume", "start-from", "config", "dict"]
        .iter()
        .filter_map(|name| flags.try_get_one::<PathBuf>(name).ok().flatten())
        .map(PathBuf::as_path)
        .collect()
}

/// The run that the flags ask for. With no `sources`, it takes the resumed model's or the samples.
pub fn plan(flags: &ArgMatches, choices: &Choices, sources: Vec<Source>) -> Result<Plan> {
    let mut plan = started_as_asked(
        flags,
        choices,
        Plan { sources, settings: choices.over(&Settings::default()), ..Plan::default() },
    )?;
    if plan.sources.is_empty() {
        plan.sources = plan.saved().map_or_else(Source::default_samples, |saved| saved.sources.clone());
    }
    Ok(plan)
}

/// `fresh`, or the same data with the start that `--resume` or `--start-from` gives.
pub fn started_as_asked(flags: &ArgMatches, choices: &Choices, fresh: Plan) -> Result<Plan> {
    let Some(path) = flags.get_one::<PathBuf>("resume") else {
        return Ok(Plan {
            origin: flags.get_one("start-from").cloned().map_or(Origin::Fresh, Origin::Atoms),
            ..fresh
        });
    };
    let resumed = Plan::resuming(files::read_model(path)?);
    Ok(Plan { sources: fresh.sources, settings: choices.over(&resumed.settings), ..resumed })
}

/// Trains to the limit that the flags set, or `otherwise`, and returns the seconds that took.
pub fn learn(
    training: &mut Training,
    flags: &ArgMatches,
    otherwise: Limit,
    cancel: &Cancel,
) -> (f64, Result<()>) {
    let limit = match (flags.get_one("steps"), flags.get_one("seconds")) {
        (Some(&steps), _) => Limit::Steps(steps),
        (_, Some(&seconds)) => Limit::Seconds(seconds),
        _ => otherwise,
    };
    let trainer = &mut training.trainer;
    let (setup, mut stopping) = (trainer.model().dictionary.setup_seconds(), Stopping::new(limit, trainer));
    let ended = with_progress("Learning", || {
        let share = stopping.share_done(trainer, cancel)?;
        if share < 1.0 {
            trainer.step_until(cancel)?;
        }
        Ok(share)
    });
    (setup + stopping.seconds(), ended)
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let (out, choices) = (flags.get_one::<PathBuf>("out").expect("required"), Choices::read(flags)?);
    let plan =
        plan(flags, &choices, Source::list(&flags::paths(flags, "data"), flags.get_flag("transpose"))?)?;
    let runs = format!(
        "{} with the {} update",
        plan.settings.get(&METHOD).name(),
        plan.settings.get(&UPDATE).name()
    );
    choices.check_all_apply(&plan.settings_in_use(), &runs)?;
    require!(
        files::has_extension(out, "npz"),
        "{}: a model is written as .npz: end --out in that",
        out.display()
    );
    files::check_output(
        out,
        &[plan.sources.iter().filter_map(Source::path).collect(), other_inputs(flags)].concat(),
    )?;

    let (cancel, mut report) = (Cancel::default(), Report::default());
    let mut training = Training::new(&plan, &cancel)?;
    let on_interrupt = cancel.clone();
    ctrlc::set_handler(move || on_interrupt.raise()).map_err(|error| Error::System(error.to_string()))?;
    let first_step = training.trainer.progress().steps;
    let (seconds, ended) = learn(&mut training, flags, Limit::LevelledOff, &cancel);
    let steps = training.trainer.progress().steps;
    match ended {
        Ok(()) => {}
        Err(Error::Cancelled) => report
            .warnings
            .push(format!("interrupted: the model of step {steps} is saved, and --resume goes on from it")),
        // With nothing learned, an earlier model of that name is worth more.
        Err(error) if steps == first_step => return Err(error),
        Err(error) => {
            training.save(out)?;
            return Err(Error::Input(format!(
                "{error}. The last good model, of step {steps}, is in {}",
                out.display()
            )));
        }
    }
    training.save(out)?;
    let (score, remarks) = training.score()?;
    report.add("steps", steps);
    report.add("seconds", seconds);
    report
        .add("scored_on", if training.trainer.data().held_out.is_empty() { "training" } else { "held-out" });
    report.add_score(&training.trainer.coder()?, &score, &remarks);
    Ok(report)
}
