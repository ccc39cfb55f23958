//! `atomscope train`, and the flags of every command that learns.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::flags::{self, Choices};
use super::inputs;
use super::progress::{self, with_progress};
use super::report::{Report, shortest};
use crate::coding::METHOD;
use crate::data::PATCH;
use crate::error::require;
use crate::experiment::{Checkpoints, Export, Origin, Plan, Scene, Steering, Training};
use crate::files::{self, Listing, Source};
use crate::learning::{Limit, Stopping, UPDATE, catalogue};
use crate::settings::Settings;
use crate::{Cancel, Error, Result, interrupt};

/// A run whose curves are wanted is measured each time its steps have grown by one part in this many.
const MEASURED_EVERY: usize = 16;
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(60);
/// The seconds that scoring may take when the run was to end on time, or at once.
const HURRIED_SCORING: f64 = 0.4;

pub fn command() -> Command {
    Command::new("train")
        .about("Learn a dictionary from pictures or tables")
        .arg(flags::path("data", "DATA", "Pictures, folders, long signals, tables with one signal a row, or sample:NAME; the bundled photographs if none").num_args(0..))
        .arg(flags::path("out", "model.npz", "Where to write the model; or as .atomscope, a scene with its curves too").long("out").required(true))
        .arg(flags::path("export", "DIR", "Also write the dictionary, plots, atom sheet, film, settings and command there").long("export"))
.arg(flags::json())
        .args(learning_flags())
}

pub fn limit_flags() -> [Arg; 2] {
    [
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
    ]
}

pub fn learning_flags() -> Vec<Arg> {
    let own = [
        flags::path(
            "resume",
            "MODEL",
            "Go on from where this model stopped, on its own data unless other is given",
        )
        .long("resume"),
        flags::path("start-from", "FILE", "Start from the atoms of this model or table")
            .long("start-from")
            .conflicts_with_all(["resume", "start"]),
 Arg::new("then").long("then").value_name("STEP:KEY=VALUE,...").action(ArgAction::Append).value_parser(Steering::from_str).help("Change settings once so many steps have been taken, as in 500:lambda=0.5. It may be repeated"),
    ];
    [
        limit_flags().to_vec(),
        own.to_vec(),
        inputs::reading_flags().to_vec(),
        inputs::dictionary_flags().to_vec(),
        flags::choosing().to_vec(),
        flags::settings(&[catalogue::coding(), catalogue::training()].concat()),
    ]
    .concat()
}

/// The run that the flags ask for. With no `sources`, it takes the resumed model's or the samples.
pub fn plan(flags: &ArgMatches, choices: &Choices, sources: Vec<Source>) -> Result<Plan> {
    let mut plan = started_as_asked(
        flags,
        choices,
        Plan { sources, settings: choices.over(&Settings::default()), ..Plan::default() },
    )?;
    if plan.sources.is_empty() {
        plan.sources = plan.saved().map_or_else(Source::default_samples, |saved| {
            Source::reread(&saved.sources, &inputs::reading(flags))
        });
    }
    Ok(plan)
}

/// `fresh`, or the same data with the start that `--resume` or `--start-from` gives.
pub fn started_as_asked(flags: &ArgMatches, choices: &Choices, fresh: Plan) -> Result<Plan> {
    let Some(path) = flags.get_one::<PathBuf>("resume") else {
        return Ok(Plan {
            origin: inputs::dictionary(flags, "start-from").map_or(Origin::Fresh, Origin::Atoms),
            ..fresh
        });
    };
    let resumed = Plan::going_on(Scene::read(path)?.runs.swap_remove(0));
    Ok(Plan { sources: fresh.sources, settings: choices.over(&resumed.settings), ..resumed })
}

pub fn limit(flags: &ArgMatches) -> Option<Limit> {
    flags
        .get_one("steps")
        .copied()
        .map(Limit::Steps)
        .or(flags.get_one("seconds").copied().map(Limit::Seconds))
}

/// Trains to the limit that the flags set, or `otherwise`, and returns the seconds that took.
pub fn learn(
    training: &mut Training,
    flags: &ArgMatches,
    otherwise: Limit,
    cancel: &Cancel,
) -> (f64, Result<()>) {
    learn_and(training, flags, otherwise, cancel, |_| {})
}

/// The same, calling `after_step` between steps.
fn learn_and(
    training: &mut Training,
    flags: &ArgMatches,
    otherwise: Limit,
    cancel: &Cancel,
    mut after_step: impl FnMut(&Training),
) -> (f64, Result<()>) {
    let limit = limit(flags).unwrap_or(otherwise);
    let mut steerings: Vec<&Steering> = flags.get_many("then").into_iter().flatten().collect();
    steerings.sort_by_key(|steering| steering.step);
    let (mut steerings, mut next_measurement) =
        (steerings.into_iter().peekable(), wants_curves(flags).then_some(0));
    let mut seconds = training.trainer.model().dictionary.setup_seconds();
    let mut stopping = Stopping::new(limit, &training.trainer);
    let ended = with_progress("Learning", || {
        let steps = training.trainer.progress().steps;
        while let Some(steering) = steerings.next_if(|steering| steering.step <= steps) {
            training.follow(steering)?;
            stopping.forget_objective();
            next_measurement = next_measurement.and(Some(steps));
        }
        let is_waiting = limit == Limit::LevelledOff && steerings.peek().is_some();
        let share = if is_waiting { 0.0 } else { stopping.share_done(&training.trainer, cancel)? };
        if next_measurement.is_some_and(|next| steps >= next || share >= 1.0) {
            let started = Instant::now();
            stopping.in_time(cancel, |cancel| training.measure(cancel).map(drop))?;
            (seconds, next_measurement) =
                (seconds - started.elapsed().as_secs_f64(), Some(steps + 1 + steps / MEASURED_EVERY));
        }
        if share < 1.0 {
            stopping.in_time(cancel, |cancel| training.step(cancel))?;
            after_step(training);
        }
        Ok(share)
    });
    (seconds + stopping.seconds(), ended)
}

fn wants_curves(flags: &ArgMatches) -> bool {
    let path = |name| flags.try_get_one::<PathBuf>(name).ok().flatten();
    path("export").is_some() || path("out").is_some_and(|out| files::is_scene(out))
}

pub fn run(flags: &ArgMatches) -> Result<Report> {
    let (out, choices) = (flags.get_one::<PathBuf>("out").expect("required"), Choices::read(flags)?);
    let (listing, mut report) =
        (Listing::of(&inputs::paths(flags, "data"), &inputs::reading(flags))?, Report::default());
    report.warnings.extend(listing.note());
    let plan = plan(flags, &choices, listing.sources)?;
    let runs = format!(
        "{} with the {} update",
        plan.settings.get(&METHOD).name(),
        plan.settings.get(&UPDATE).name()
    );
    choices.check_all_apply(&plan.settings_in_use(), &runs)?;
    let is_named_well = files::is_scene(out) || files::extension(out) == "npz";
    require!(
        is_named_well,
        "{}: a model is written as .npz, and a scene as .atomscope: end --out in one of these",
        out.display()
    );
    let (inputs, folder) = (inputs::all(flags, &plan.sources), flags.get_one::<PathBuf>("export"));
    folder.map_or(Ok(()), |folder| files::create_folder(folder))?;
    files::check_output(out, &inputs)?;

    let mut training = Training::new(&plan, &Cancel::default())?;
    report.warnings.extend_from_slice(&training.loaded.warnings);
    if choices.typed.is_chosen(&PATCH.spec) && training.trainer.data().shape.is_none() {
        report
            .warnings
            .push("--patch does not act on a table: --columns picks one column as a long signal".to_owned());
    }
    // Whatever stands in the way of the exports is named now, and not after hours of training.
    let spared = [&inputs[..], &[out.as_path()]].concat();
    if let Some(folder) = folder {
        Export::claim_folder(folder, &exports(&training, out, folder)?, &spared)?;
    }

    let cancel = interrupt::defer_to_flag();
    let seconds = learn_and_save(&mut training, flags, out, &cancel, &mut report)?;
    if let Some(folder) = folder {
        progress::stage("Exporting");
        Export::Folder(exports(&training, out, folder)?).write(folder, &spared, &cancel)?;
    }
    progress::stage("Scoring");
    let whole =
        if flags.contains_id("seconds") { Err(Error::Cancelled) } else { training.score_until(&cancel) };
    let (score, remarks) = match whole {
        Err(Error::Cancelled) => training.score_within(HURRIED_SCORING),
        scored => scored,
    }?;
    let steps = training.trainer.progress().steps;
    report.add("steps", steps);
    report.add("seconds", seconds);
    report
        .add("scored_on", if training.trainer.data().held_out.is_empty() { "training" } else { "held-out" });
    if let Some(recovery) = training.recovery() {
        report.add("planted_atoms", recovery.planted);
        report.add("found", recovery.found);
        report.add("mean_cosine", shortest(recovery.mean_cosine));
    }
    match score.signals {
        0 => report.warnings.push("there was no time to score the model: `atomscope encode` does".to_owned()),
        _ => report.add_score(&training.trainer.coder()?, &score, &remarks),
    }
    Ok(report)
}

/// Saves the run however it ends, and returns the seconds of training.
fn learn_and_save(
    training: &mut Training,
    flags: &ArgMatches,
    out: &Path,
    cancel: &Cancel,
    report: &mut Report,
) -> Result<f64> {
    let (first_step, mut checkpoints) =
        (training.trainer.progress().steps, Checkpoints::new(out, BETWEEN_CHECKPOINTS));
    let (seconds, ended) = learn_and(training, flags, Limit::LevelledOff, cancel, |training| {
        if let Err(error) = checkpoints.keep_up(training) {
            progress::say(format_args!("warning: a checkpoint failed, and training goes on: {error}"));
        }
    });
    progress::stage("Saving");
    let steps = training.trainer.progress().steps;
    let is_timed_out =
        steps == first_step && flags.get_one::<f64>("seconds").is_some_and(|&limit| limit > 0.0);
    let how = match ended {
        Ok(()) if !is_timed_out => return checkpoints.save_finished(training).map(|()| seconds),
        Ok(()) => Ok("no step was finished in time"),
        Err(Error::Cancelled) => Ok("interrupted"),
        // With nothing learned, an earlier model of that name is worth more.
        Err(error) if steps == first_step => return Err(error),
        Err(error) => Err(error),
    };
    checkpoints.save_unfinished(training)?;
    let earlier =
        checkpoints.earlier.map(|copy| format!(". The file that had its name is now {}", copy.display()));
    let (earlier, out) = (earlier.unwrap_or_default(), out.display());
    let how = how.map_err(|error| {
        Error::Input(format!("{error}. The last good model, of step {steps}, is in {out}{earlier}"))
    })?;
    report
        .warnings
        .push(format!("{how}: the model of step {steps} is saved, and --resume goes on from it{earlier}"));
    Ok(seconds)
}

/// All that the run gives, but for its model if `--out` has written that in the `folder` already.
fn exports(training: &Training, out: &Path, folder: &Path) -> Result<Vec<Export>> {
    let mut exports = Export::of_run(&Arc::new(training.record()));
    let place = |folder: &Path| std::path::absolute(folder).and_then(std::fs::canonicalize).ok();
    if place(&out.with_file_name(".")) == place(folder) {
        let is_out = |export: &Export| {
            out.file_stem().is_some_and(|stem| stem == export.naming().0) && export.suits(out)
        };
        require!(
            exports.iter().all(|export| !is_out(export) || matches!(export, Export::Model(_))),
            "{}: --export would write another file of that name: give the model another",
            out.display()
        );
        exports.retain(|export| !is_out(export));
    }
    Ok(exports)
}
